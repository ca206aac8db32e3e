/* The changes that a failing check calls for, each with the workloads and settings to change. */
#ifndef GAP_MAP_FIXES_H
#define GAP_MAP_FIXES_H

#include "checks.h"
#include "judgement.h"

/* Adds a request for each different remedy among the failures. general is for those that give none.
 */
void fixes_request(struct judgement *judgement, const struct check *check, const char *general);

/* Adds the fixes of what a judgement asks for to a request of the plan. */
void fixes_merge(json_t *request, const json_t *ask);

/* Gives a request's fixes the form in which they are stored. */
void fixes_finish(json_t *request);

#endif
