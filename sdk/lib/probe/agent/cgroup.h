/* The agent's own control group. Nothing here writes to it. */
#ifndef AGENT_CGROUP_H
#define AGENT_CGROUP_H

#include "agent.h"

#define CGROUP_UNSEEN (-1)
#define CGROUP_UNLIMITED (-2)

struct cgroup {
	char folder[PATH_MAX]; /* empty if the sandbox does not show it */
	size_t mount_length;
	bool unified; /* version 2 */
};

bool cgroup_find(struct cgroup *group, const char *controller);

/* The number after a key in one of its files, or the file's only number if the key is "". */
long long cgroup_count(struct cgroup group, const char *file, const char *key);

/* The lowest limit in that file of the group and of those above it, as far as they are shown. */
long long cgroup_limit(struct cgroup group, const char *file, bool *liftable);

#endif
