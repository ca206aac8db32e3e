#include "flow.h"

#include <string.h>

/* In ranges of addresses and ports that are compared. */
#define WORK_LIMIT 20000000

/* A region is a GArray of struct traffic. */
struct walk {
	const struct flow *flow;
	GArray *denied;
	GArray *unallowed,
		*undenied; /* passed on by this tier, so that its rules leave them alone */
	size_t work;
};

static void
traffic_clear(void *data)
{
	struct traffic *traffic = data;

	net_set_unref(traffic->addresses);
	net_set_unref(traffic->ports);
}

static GArray *
region_new(void)
{
	GArray *region = g_array_new(FALSE, FALSE, sizeof(struct traffic));

	g_array_set_clear_func(region, traffic_clear);
	return region;
}

/* Takes over the sets. */
static void
region_add(GArray *region, net_set *addresses, net_set *ports)
{
	struct traffic traffic = { addresses, ports };

	if (net_set_is_empty(addresses) || net_set_is_empty(ports))
		traffic_clear(&traffic);
	else
		g_array_append_val(region, traffic);
}

static void
region_share(GArray *region, const struct traffic *traffic)
{
	region_add(region, net_set_ref(traffic->addresses), net_set_ref(traffic->ports));
}

static void
cut(struct walk *walk, GArray *region, const struct traffic *hole)
{
	for (guint i = region->len; i-- > 0;) {
		struct traffic old = g_array_index(region, struct traffic, i);

		walk->work += net_set_ranges(old.addresses) + net_set_ranges(old.ports) +
			      net_set_ranges(hole->addresses) + net_set_ranges(hole->ports);
		if (!net_set_overlaps(old.ports, hole->ports) ||
		    !net_set_overlaps(old.addresses, hole->addresses))
			continue;
		region_add(region, net_set_ref(old.addresses),
			   net_set_difference(old.ports, hole->ports));
		region_add(region, net_set_difference(old.addresses, hole->addresses),
			   net_set_intersection(old.ports, hole->ports));
		g_array_remove_index_fast(region, i);
	}
}

static void
subtract(struct walk *walk, GArray *region, const GArray *holes)
{
	for (guint i = 0; i < holes->len && region->len > 0; i++) {
		cut(walk, region, &g_array_index(holes, struct traffic, i));
		if (walk->work > WORK_LIMIT)
			g_array_set_size(region, 0);
	}
}

static void
act(struct walk *walk, enum action action, const struct rule *rule, const struct traffic *traffic)
{
	g_autoptr(GArray) left = region_new();

	region_share(left, traffic);
	subtract(walk, left, action == ALLOW ? walk->unallowed : walk->undenied);
	if (action == ALLOW)
		subtract(walk, left, walk->denied);
	for (guint i = 0; i < left->len && walk->work <= WORK_LIMIT; i++) {
		const struct traffic *piece = &g_array_index(left, struct traffic, i);

		if (action != ALLOW) {
			region_share(walk->denied, piece);
			continue;
		}
		walk->work += rule ? rule->peers->len * net_set_ranges(piece->addresses) : 0;
		if (walk->work <= WORK_LIMIT)
			walk->flow->allow(rule, piece, walk->flow->state);
	}
}

static void
follow_rule(struct walk *walk, const struct rule *rule)
{
	const struct flow *flow = walk->flow;
	struct traffic traffic = { 0 };
	enum truth truth = flow->match(rule, &traffic, flow->state);
	bool opens = truth == YES || (truth == MAYBE && flow->generous);
	bool closes = truth == YES || (truth == MAYBE && !flow->generous);

	if (rule->action != PASS && (rule->action == ALLOW ? opens : closes))
		act(walk, rule->action, rule, &traffic);
	if (rule->action == PASS && opens)
		region_share(walk->undenied, &traffic);
	if (rule->action == PASS && closes)
		region_share(walk->unallowed, &traffic);
	traffic_clear(&traffic);
}

static bool
may_deny(const struct policy *policy, enum direction direction)
{
	each_of (const struct rule, rule, policy->rules[direction])
		if (rule->action != ALLOW)
			return true;
	return policy->kind->dialect != DIALECT_KUBERNETES && policy_doubt(policy, direction);
}

static const struct traffic everything = { (net_set *)&net_anywhere, (net_set *)&net_every_port };

/* Vetoes are followed in one round, and the other rules in the next. Cilium's policies have them.
 */
static void
follow_link(struct walk *walk, const struct link *link, bool vetoes)
{
	const struct policy *policy = link->policy;
	enum direction direction = walk->flow->direction;

	if (link->doubt == NULL) {
		each_of (const struct rule, rule, policy->rules[direction])
			if ((rule->action == VETO) == vetoes)
				follow_rule(walk, rule);
	} else if (walk->flow->trusting) {
		if (!vetoes)
			act(walk, ALLOW, NULL, &everything);
	} else if (vetoes == (policy->kind->dialect == DIALECT_CILIUM) &&
		   may_deny(policy, direction)) {
		region_share(walk->denied, &everything);
	}
}

/* Returns the index at which the next tier starts. */
static guint
follow_tier(struct walk *walk, const GArray *chain, guint first)
{
	const char *tier = chain_link(chain, first)->policy->tier;
	bool isolated = false;
	guint end = first;

	for (; end < chain->len && strcmp(chain_link(chain, end)->policy->tier, tier) == 0; end++) {
		const struct link *link = chain_link(chain, end);

		isolated |= link->doubt || link->policy->isolates[walk->flow->direction];
		follow_link(walk, link, true);
	}
	for (guint i = first; i < end; i++)
		follow_link(walk, chain_link(chain, i), false);
	if (isolated)
		act(walk, DENY, NULL, &everything);
	g_array_set_size(walk->unallowed, 0);
	g_array_set_size(walk->undenied, 0);
	return end;
}

bool
flow_follow(const struct flow *flow, const GArray *chain)
{
	g_autoptr(GArray) denied = region_new();
	g_autoptr(GArray) unallowed = region_new();
	g_autoptr(GArray) undenied = region_new();
	struct walk walk = { flow, denied, unallowed, undenied };

	for (guint i = 0; i < chain->len;)
		i = follow_tier(&walk, chain, i);
	act(&walk, ALLOW, NULL, &everything);
	return walk.work <= WORK_LIMIT;
}
