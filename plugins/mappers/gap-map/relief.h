/* The decisions that act on a single need: "verified", and "not-applicable" for some targets. */
#ifndef GAP_MAP_RELIEF_H
#define GAP_MAP_RELIEF_H

#include "decisions.h"
#include "judgement.h"

/* A new reference to the judgement as the decisions leave it. The original does not change, since
 * requirements share it. need is not an "any", and is NULL for a requirement without needs. */
struct judgement *relief_apply(struct judgement *original, const json_t *need,
			       const struct decisions_in_force *decided);

#endif
