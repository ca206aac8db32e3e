/* What to change for one failure, in the terms of the sandbox's own format. */
#ifndef RUNTIME_REMEDIES_H
#define RUNTIME_REMEDIES_H

#include "rule.h"

/* A new object with the fields of a failure's record that say what to change, and where. It has no
 * "remedy" if the check's declared one is the best that there is. A remedy names no workload, so
 * that the plan can merge equal ones. */
json_t *remedy_fields(const assay_sandbox *sandbox, const struct rule *rule,
		      const struct answer *answer);

/* Gives a probe's observation a "remedy", if its case has one that is narrower than its check's. */
void remedy_add_to_observation(json_t *observation);

#endif
