/* Faults that show only when schemes, decisions and plugins are seen together. */
#ifndef GAP_MAP_LINT_H
#define GAP_MAP_LINT_H

#include "review.h"

/* A new object from SCHEME/ID to its "requirement" records, or NULL if an id is used twice. */
json_t *lint_requirements(struct review *review, GError **error);

/* Refuses a decision about a requirement that does not exist. Once the run is under way, as for
 * an imported decision, it is reported as unexamined. */
bool lint_decisions(struct review *review, json_t *requirements, GError **error);

/* Warns of each needed check that no listed plugin gives. */
void lint_checks(struct review *review, json_t *requirements);

/* Reports each document that claims to cover a requirement that does not exist. Call it after
 * documents_load. */
void lint_covers(struct review *review, json_t *requirements);

/* Warns of each kind of document that no requirement needs. Call it after documents_load. */
void lint_kinds(struct review *review, json_t *requirements);

/* Warns of each glob in a decision's "targets" that matches nothing. Call it after checks_load. */
void lint_targets(struct review *review);

#endif
