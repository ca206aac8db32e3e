/* The needs of a stored finding, in a form by which two runs can be matched. */
#ifndef CORE_COMPARE_NEEDS_H
#define CORE_COMPARE_NEEDS_H

#include <assay/json.h>

/* A new object from a key that is the same in every run to each need of a finding, which may be
 * NULL. */
json_t *needs_by_key(const json_t *finding);

/* A new array of the names of the checks in a need and its branches. */
json_t *needs_checks(const json_t *need);

/* Whether two needs ask for the same, however they word it. */
bool needs_ask_alike(const json_t *one, const json_t *other);

/* Each takes a need, a finding or NULL. */
bool needs_open(const json_t *judged);
bool needs_met(const json_t *judged);
bool needs_waived(const json_t *judged);

#endif
