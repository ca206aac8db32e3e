/* Which of a check's targets an observation speaks for, other than its own. */
#ifndef GAP_MAP_SCOPE_H
#define GAP_MAP_SCOPE_H

#include "checks.h"

/* Once all the results of a check are read and its targets are numbered. */
void scope_find(const struct subject *subject, struct check *check);

/* Whether an observation also speaks for the target of another result of the same check. */
bool scope_includes(struct subject *subject, const struct check *check,
		    const struct check_result *observation, const struct check_result *other);

/* Whether any in a list of globs matches a target's name or its workload's. */
bool scope_lists(const json_t *globs, const struct target_names *names);

/* A new array of the workloads that run the image with this digest, once for each replica. */
json_t *scope_workloads_running(struct subject *subject, const char *digest);

#endif
