/* Following traffic through the policies that select a pod. */
#ifndef NETWORK_FLOW_H
#define NETWORK_FLOW_H

#include "policy.h"

/* A chain is a GArray of these, in order, for one direction. */
struct link {
	const struct policy *policy;
	const char *doubt; /* why its rules cannot be relied on for this pod, or NULL */
};

#define chain_link(chain, index) (&g_array_index(chain, struct link, index))

/* Some ports of some addresses. */
struct traffic {
	net_set *addresses, *ports;
};

struct flow {
	enum direction direction;

	/* Whether to find all that may get through, and not only what surely does: where a rule may
	 * or may not match, and where a whole policy is in doubt. */
	bool generous, trusting;

	/* Whether a rule matches, and its traffic, whose sets are given over. To follow traffic to
	 * one destination, use net_anywhere as its addresses. */
	enum truth (*match)(const struct rule *rule, struct traffic *traffic, void *state);

	/* Is given what gets through, in pieces. rule is NULL if no rule decided. */
	void (*allow)(const struct rule *rule, const struct traffic *traffic, void *state);
	void *state;
};

/* False if the rules are so many that it gave up. */
bool flow_follow(const struct flow *flow, const GArray *chain);

#define FLOW_TOO_LONG "Its network policies have too many rules to evaluate"

#endif
