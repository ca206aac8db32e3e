/* Judges needs. */
#ifndef GAP_MAP_NEED_H
#define GAP_MAP_NEED_H

#include "decisions.h"
#include "judgement.h"

/* A new reference to the judgement on a need of a requirement, which is given by its data. */
struct judgement *need_judge(struct subject *subject, const json_t *requirement, const json_t *need,
			     const struct decisions_in_force *decided);

/* A new entry for a finding's "needs". */
json_t *need_entry(const json_t *need, const struct judgement *judgement);

/* One for each kind of need. It fills in a new judgement; need_judge then applies any doubt. */
typedef void need_rule(struct judgement *judgement, const json_t *requirement, const json_t *need);

need_rule need_check, need_document, need_opinion, need_test, need_record;

/* As need_check, but without the results whose ids' addresses are in a set. If there are no others,
 * it leaves the judgement as it is. */
void need_check_without(struct judgement *judgement, const json_t *need, GHashTable *ids);

/* Call it before any need is judged, so that one reading of a type serves all its needs. */
void need_record_note_fields(struct review *review, json_t *requirements);

#endif
