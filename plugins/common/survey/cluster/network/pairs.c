#include "pairs.h"

#include "destinations.h"

#define BLOCK_DOUBT                                                                                \
	"a block of addresses may hold that pod, and network plugins differ in whether blocks "    \
	"apply to pods"
#define PEER_DOUBT "the evidence does not show whether a rule's peer takes in that pod"

/* One end of a connection, as the other's policies see it. */
struct end {
	const struct group *peer, *to;
	net_set *ports;
	const struct rule *rule;
	const char *doubt;
};

static enum truth
blocks_hold(const struct rule *rule, const struct group *group)
{
	const net_set *addresses = rule->addresses;

	if (group->addresses != NULL)
		return net_set_covers(addresses, group->addresses)     ? YES
		       : net_set_overlaps(addresses, group->addresses) ? MAYBE
								       : NO;

	/* A pod is taken to have an IPv4 address, and may have one of IPv6 too. */
	if (net_set_covers(addresses, rule->action == ALLOW ? &net_ipv4 : &net_anywhere))
		return YES;
	return rule->may_hold_pods ? MAYBE : NO;
}

/* Network plugins differ in whether a pod on the host's network counts as a pod or as its node. */
static enum truth
peer_holds(const struct peer *peer, const struct group *group)
{
	enum truth most = group->like->host_network ? MAYBE : YES;

	if (peer->kind == PEER_PODS)
		return MIN(most, selector_matches(peer->pods, &group->labelled));
	return peer->kind == PEER_SERVICE || (peer->kind == PEER_NODES && most == MAYBE) ? MAYBE
											 : NO;
}

static net_set *
ports_at(const struct rule *rule, const struct cluster_pod *pod)
{
	net_set *ports = net_set_ref(rule->ports);

	for (guint i = 0; i < rule->named_ports->len; i++) {
		const struct named_port *named =
			&g_array_index(rule->named_ports, struct named_port, i);

		assay_json_each (port, pod->ports) {
			enum net_protocol protocol;
			gint64 number;

			if (!assay_json_is(port, "name", named->name) ||
			    !assay_json_integer(port, "containerPort", &number) ||
			    !net_protocol_parse(assay_json_string_or(port, "protocol", "TCP"),
						&protocol) ||
			    (named->protocol != NET_PORTLESS && named->protocol != protocol))
				continue;

			g_autoptr(net_set) one = net_ports_range(protocol, number, number);

			net_set_add(&ports, one ?: &net_nothing);
		}
	}
	return ports;
}

static enum truth
match_end(const struct rule *rule, struct traffic *traffic, void *state)
{
	struct end *end = state;
	enum truth by_block = rule->blocks_pods == NO ? NO : blocks_hold(rule, end->peer);
	enum truth truth = by_block = MIN(by_block, rule->blocks_pods);

	each_of (const struct peer, peer, rule->peers) {
		enum truth holds = peer_holds(peer, end->peer);

		truth = MAX(truth, holds);
	}
	if (truth == MAYBE && end->doubt == NULL)
		end->doubt = by_block == MAYBE ? BLOCK_DOUBT : PEER_DOUBT;
	if (truth != NO)
		*traffic = (struct traffic){ net_set_ref(&net_anywhere),
					     ports_at(rule, end->to->like) };
	return truth;
}

static void
allow_end(const struct rule *rule, const struct traffic *traffic, void *state)
{
	struct end *end = state;

	net_set_add(&end->ports, traffic->ports);
	end->rule = end->rule ?: rule;
}

/* Returns the ports, and notes the first rule and the first doubt. */
static net_set *
follow_end(const struct group *from, const struct group *to, enum direction direction,
	   bool generous, struct reach *reach)
{
	const GArray *chain = (direction == EGRESS ? from : to)->chains[direction];
	struct end end = { direction == EGRESS ? to : from, to, net_set_ref(&net_nothing) };

	for (guint i = 0; i < chain->len; i++)
		end.doubt = end.doubt ?: chain_link(chain, i)->doubt;
	if (!flow_follow(
		    &(struct flow){ direction, generous, generous, match_end, allow_end, &end },
		    chain)) {
		end.doubt = FLOW_TOO_LONG;
		net_set_add(&end.ports, generous ? &net_every_port : &net_nothing);
	}
	reach->rule = reach->rule ?: end.rule;
	reach->doubt = reach->doubt ?: end.doubt;
	return end.ports;
}

static net_set *
follow_both(const struct group *from, const struct group *to, bool generous, struct reach *reach)
{
	g_autoptr(net_set) out = follow_end(from, to, EGRESS, generous, reach);
	g_autoptr(net_set) in =
		net_set_is_empty(out) ? NULL : follow_end(from, to, INGRESS, generous, reach);

	return net_set_intersection(out, in ?: &net_nothing);
}

struct reach
pair_reach(const struct group *from, const struct group *to)
{
	struct reach reach = { NO };

	reach.ports = follow_both(from, to, true, &reach);
	if (net_set_is_empty(reach.ports))
		return reach;
	if (reach.doubt != NULL) {
		net_set_unref(reach.ports);
		reach.rule = NULL;
		reach.ports = follow_both(from, to, false, &reach);
	}
	reach.truth = net_set_is_empty(reach.ports) ? MAYBE : YES;
	return reach;
}

static void
note_stranger(const struct rule *rule, const struct traffic *traffic, void *reaches)
{
	bool pods = rule == NULL ||
		    (rule->blocks_pods != NO &&
		     (rule->may_hold_pods || net_set_overlaps(rule->addresses, &net_internal)));

	for (guint i = 0; rule != NULL && i < rule->peers->len; i++) {
		enum peer_kind kind = ((const struct peer *)rule->peers->pdata[i])->kind;

		pods |= kind == PEER_PODS || kind == PEER_SERVICE;
	}
	*(bool *)reaches |= pods && !net_set_is_empty(traffic->ports);
}

bool
pair_may_reach_stranger(const struct group *from)
{
	bool reaches = false;

	return !flow_follow(&(struct flow){ EGRESS, true, true, destinations_match_pods,
					    note_stranger, &reaches },
			    from->chains[EGRESS]) ||
	       reaches;
}

/* The groups under a key of their index, to or from which a chain may let some ports through. */
struct opening {
	char *key;
	net_set *ports;
};

struct pairs {
	const struct groups *groups;

	/* By the key of the groups that it comes from, and then by its ports as text. */
	GHashTable *entrances;
};

/* The groups that may let in the same pods on the same ports. */
struct entrance {
	net_set *ports;
	GPtrArray *groups;
};

struct survey_of_chain {
	const struct groups *groups;
	GArray *openings;
};

static void
opening_clear(void *data)
{
	struct opening *opening = data;

	g_free(opening->key);
	net_set_unref(opening->ports);
}

static void
note_opening(const struct rule *rule, const struct traffic *traffic, void *state)
{
	struct survey_of_chain *survey = state;
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	bool anyone =
		rule == NULL || (rule->blocks_pods != NO && !net_set_is_empty(rule->addresses) &&
				 (rule->may_hold_pods ||
				  net_set_overlaps(rule->addresses, survey->groups->addresses)));

	for (guint i = 0; !anyone && i < rule->peers->len; i++) {
		const struct peer *peer = rule->peers->pdata[i];

		anyone = peer->kind == PEER_SERVICE;
		if (peer->kind == PEER_PODS)
			label_index_narrow(survey->groups->index, peer->pods, NULL, keys);
	}
	if (anyone)
		g_ptr_array_add(keys, g_strdup(KEY_EVERY));
	each_of (const char, key, keys) {
		if (label_index_under(survey->groups->index, key)->len == 0)
			continue;

		struct opening opening = { g_strdup(key), net_set_ref(traffic->ports) };

		g_array_append_val(survey->openings, opening);
	}
}

static GArray *
openings_of(const struct groups *groups, const struct group *group, enum direction direction)
{
	struct survey_of_chain survey = { groups,
					  g_array_new(FALSE, FALSE, sizeof(struct opening)) };

	g_array_set_clear_func(survey.openings, opening_clear);
	if (!flow_follow(&(struct flow){ direction, true, true, destinations_match_pods,
					 note_opening, &survey },
			 group->chains[direction]))
		note_opening(NULL, &(struct traffic){ NULL, (net_set *)&net_every_port }, &survey);
	return survey.openings;
}

static void
entrance_free(void *data)
{
	struct entrance *entrance = data;

	net_set_unref(entrance->ports);
	g_ptr_array_unref(entrance->groups);
	g_free(entrance);
}

static void
add_entrance(struct pairs *pairs, const struct opening *opening, const struct group *group)
{
	GHashTable *by_ports = g_hash_table_lookup(pairs->entrances, opening->key);
	g_autofree char *ports = net_ports_format(opening->ports) ?: g_strdup("");

	if (by_ports == NULL) {
		by_ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entrance_free);
		g_hash_table_insert(pairs->entrances, g_strdup(opening->key), by_ports);
	}

	struct entrance *entrance = g_hash_table_lookup(by_ports, ports);

	if (entrance == NULL) {
		entrance = g_new(struct entrance, 1);
		*entrance = (struct entrance){ net_set_ref(opening->ports), g_ptr_array_new() };
		g_hash_table_insert(by_ports, g_steal_pointer(&ports), entrance);
	}
	g_ptr_array_add(entrance->groups, (void *)group);
}

struct pairs *
pairs_new(const struct groups *groups)
{
	struct pairs *pairs = g_new(struct pairs, 1);

	*pairs =
		(struct pairs){ groups, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      (GDestroyNotify)g_hash_table_unref) };
	each_of (const struct group, group, groups->all) {
		g_autoptr(GArray) openings = openings_of(groups, group, INGRESS);

		for (guint i = 0; i < openings->len; i++)
			add_entrance(pairs, &g_array_index(openings, struct opening, i), group);
	}
	return pairs;
}

void
pairs_free(struct pairs *pairs)
{
	g_hash_table_unref(pairs->entrances);
	g_free(pairs);
}

/* Adds the arrays of groups that may let one in on some of these ports, while they are fewer than a
 * limit. Returns whether that is all of them. */
static bool
find_entrances(const struct pairs *pairs, const struct group *from, const net_set *ports,
	       size_t limit, GPtrArray *lists)
{
	size_t count = 0;

	each_of (const char, key, from->keys) {
		GHashTable *by_ports = g_hash_table_lookup(pairs->entrances, key);
		GHashTableIter each;
		void *value;

		if (by_ports == NULL)
			continue;
		for (g_hash_table_iter_init(&each, by_ports);
		     g_hash_table_iter_next(&each, NULL, &value);) {
			const struct entrance *entrance = value;

			if (net_set_overlaps(entrance->ports, ports))
				g_ptr_array_add(lists, entrance->groups);
			count += net_set_overlaps(entrance->ports, ports) ? entrance->groups->len
									  : 1;
			if (count > limit)
				return false;
		}
	}
	return true;
}

void
pairs_visit(const struct pairs *pairs, const struct group *from, pair_visitor *visit, void *state)
{
	g_autoptr(GArray) openings = openings_of(pairs->groups, from, EGRESS);
	g_autoptr(GPtrArray) outward = g_ptr_array_new();
	g_autoptr(GPtrArray) inward = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(net_set) ports = net_set_ref(&net_nothing);
	size_t count = 0;

	for (guint i = 0; i < openings->len; i++) {
		const struct opening *opening = &g_array_index(openings, struct opening, i);
		const GPtrArray *groups = label_index_under(pairs->groups->index, opening->key);

		g_ptr_array_add(outward, (void *)groups);
		count += groups->len;
		net_set_add(&ports, opening->ports);
	}

	/* Either end's list has every group that counts, so the shorter will do. A pod on the
	 * host's network is reached by rules about nodes too. */
	GPtrArray *lists = find_entrances(pairs, from, ports, count, inward) ? inward : outward;

	g_ptr_array_add(lists, (void *)label_index_under(pairs->groups->index, KEY_HOST));
	each_of (const GPtrArray, groups, lists)
		each_of (const struct group, to, groups)
			if (g_hash_table_add(seen, (void *)to) && !visit(to, state))
				return;
}
