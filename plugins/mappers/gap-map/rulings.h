/* What people decided about one requirement, for one subject. */
#ifndef GAP_MAP_RULINGS_H
#define GAP_MAP_RULINGS_H

#include "review.h"

/* Each is the "decision" record of that kind that is in force, or NULL. */
struct rulings {
	const json_t *not_applicable;
	const json_t *deficient;
	const json_t *accepted;
	const json_t *deferred;
	const json_t *disputed;
	const json_t *lapsed; /* one whose last day has passed */
};

struct rulings rulings_for(const struct subject *subject, const char *finding);

/* "BY: REASON" */
const char *rulings_quote(struct review *review, const json_t *decision);

/* Enters every dispute in the disagreement log, settled or not. */
void rulings_log_disputes(struct review *review);

#endif
