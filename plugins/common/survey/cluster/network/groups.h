/* The judged pods of a step, in groups that no policy can tell apart, so that each is judged once.
 */
#ifndef NETWORK_GROUPS_H
#define NETWORK_GROUPS_H

#include "flow.h"
#include "label-index.h"

struct group {
	GPtrArray *pods;		/* of struct cluster_pod */
	const struct cluster_pod *like; /* the first of them */
	struct labelled labelled;
	net_set *addresses; /* of all its pods; NULL unless each has one */
	GPtrArray *keys;    /* under which the index has it */
	GArray *chains[2];  /* by direction; empty on the host's network */
};

struct groups {
	GPtrArray *all;
	GHashTable *index;  /* an array of groups for each key */
	net_set *addresses; /* those that are known */
};

/* The key for the groups on the host's network. */
#define KEY_HOST "host"

/* spaces has the labels of each namespace. The policies are in order. */
void groups_make(struct groups *groups, struct cluster *cluster, const GPtrArray *pods,
		 const GPtrArray *policies, const json_t *spaces);
void groups_clear(struct groups *groups);

#endif
