/* Whether the pods of one group can reach those of another. That takes the consent of both: the
 * egress policies of the first, and the ingress policies of the second. */
#ifndef NETWORK_PAIRS_H
#define NETWORK_PAIRS_H

#include "groups.h"

struct reach {
	enum truth truth;
	net_set *ports;		 /* that it surely reaches; the caller's, or NULL */
	const struct rule *rule; /* that lets it out, or else in; NULL if none had to */
	const char *doubt;	 /* if the truth is MAYBE, why */
};

struct reach pair_reach(const struct group *from, const struct group *to);

/* To try every pair would take too long, so an index finds those that the rules make possible. */
struct pairs *pairs_new(const struct groups *groups);
void pairs_free(struct pairs *pairs);

/* Offers each group that one may be able to reach, once, until visit returns false. */
typedef bool pair_visitor(const struct group *to, void *state);
void pairs_visit(const struct pairs *pairs, const struct group *from, pair_visitor *visit,
		 void *state);

/* Whether its egress policies may let it reach some pod that is not among the groups. */
bool pair_may_reach_stranger(const struct group *from);

#endif
