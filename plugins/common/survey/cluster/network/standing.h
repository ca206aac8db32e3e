/* Which of a step's policies count, in what order, and which of them cannot be relied on. */
#ifndef NETWORK_STANDING_H
#define NETWORK_STANDING_H

#include "enforcers.h"
#include "groups.h"

/* Every kind that is read but the SandboxTemplate, and then NULL. */
extern const struct policy_kind *const policy_kinds[];

struct standing {
	struct cluster *cluster;
	GPtrArray *policies;
	const struct enforcers *enforcers;
	bool calico_stored; /* something was seen in the group in which Calico keeps its resources
			     */
};

/* Drops repeats, adds a policy in doubt for each kind that could not be listed, and sorts.
 * labels has those of each namespace. */
void standing_settle(const struct standing *standing, const GPtrArray *pods, const json_t *labels);

/* Doubts the links of a chain whose order is not defined, or which no one plugin enforces. */
void standing_review(const struct standing *standing, GArray *chain, enum direction direction);

/* Whether every kind that can govern a namespace was listed whole. */
bool standing_is_complete(const struct standing *standing, const char *space);

#endif
