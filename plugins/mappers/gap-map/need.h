/* Judges needs. */
#ifndef GAP_MAP_NEED_H
#define GAP_MAP_NEED_H

#include "verdict.h"

/* A new reference to the verdict on a need of a requirement, which is given by its data. */
struct verdict *need_judge(struct subject *subject, const json_t *requirement, const json_t *need);

/* A new entry for a finding's "needs". */
json_t *need_entry(const json_t *need, const struct verdict *verdict);

/* One for each kind of need. It fills in a new verdict; need_judge then applies any doubt. */
typedef void need_rule(struct verdict *verdict, const json_t *requirement, const json_t *need);

need_rule need_check, need_document, need_opinion, need_test, need_record;

#endif
