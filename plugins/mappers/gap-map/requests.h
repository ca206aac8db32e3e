/* The preparation plan: what all findings ask for, merged and put in order. */
#ifndef GAP_MAP_REQUESTS_H
#define GAP_MAP_REQUESTS_H

#include "judgement.h"

/* Marks the judgement's asks as coming from a need, unless a branch of that need made them. */
void requests_note_need(struct judgement *judgement, const json_t *need);

/* Merges a judgement's asks into plan, an object, as blocking the finding SCHEME/ID. owner, which
 * may be NULL, answers for those that name no owner of their own. */
void requests_add(json_t *plan, const struct judgement *judgement, const char *finding,
		  const char *owner);

void requests_emit(json_t *plan, struct review *review);

#endif
