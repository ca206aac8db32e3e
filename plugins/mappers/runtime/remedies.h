/* What to change for one failure, in the terms of the sandbox's own format. */
#ifndef RUNTIME_REMEDIES_H
#define RUNTIME_REMEDIES_H

#include "rule.h"

/* Endings that several instructions share. */
#define IN_THE_ENGAGEMENT                                                                          \
	" in the engagement file's \"runtime\" step (\"assay review --write FILE\" saves such a "  \
	"file)"
#define OR_PERMIT "; if it is meant to be shared, add it to \"permitted\"" IN_THE_ENGAGEMENT

/* A new object with the fields of a failure's record that say what to change, and where. It has no
 * "remedy" if the check's declared one is the best that there is. A remedy names no workload, so
 * that the plan can merge equal ones. */
json_t *remedy_fields(const assay_sandbox *sandbox, const struct rule *rule,
		      const struct answer *answer);

/* The same for a pass or an unknown, or NULL. An unknown's "remedy" is what would settle it, and
 * ends with offer, which may be NULL. */
json_t *remedy_fields_unfailed(const assay_sandbox *sandbox, const struct rule *rule,
			       const struct answer *answer, const char *offer);

/* Gives a probe's observation a "remedy", if its case has one that is narrower than its check's. */
void remedy_add_to_observation(json_t *observation);

#endif
