#include "destinations.h"

/* The model takes 4,095 bytes of exceptions, and a block of IPv6 up to 44. */
#define EXCEPTION_LIMIT 90

static void
cite_rule(assay_sandbox *found, const struct rule *rule)
{
	cluster_cite(found, rule ? &rule->place : &(struct assay_place){ 0 });
}

/* As a block with exceptions, if that is the shorter way to say it. */
static void
add_part(assay_sandbox *found, const char *block, const net_set *part, const char *ports)
{
	g_autoptr(net_set) whole = net_addresses_parse(block);
	g_autoptr(net_set) rest = net_set_difference(whole, part);
	g_autoptr(GPtrArray) holes = net_addresses_blocks(rest);
	g_autoptr(GPtrArray) pieces = holes->len > 0 ? net_addresses_blocks(part) : NULL;

	if (pieces == NULL || (holes->len <= pieces->len && holes->len <= EXCEPTION_LIMIT)) {
		g_autofree char *except = g_strjoinv(" ", (char **)holes->pdata);

		assay_sandbox_add_destination(found, ASSAY_TO_ADDRESSES, block, except, ports);
		return;
	}
	each_of (const char, piece, pieces)
		assay_sandbox_add_destination(found, ASSAY_TO_ADDRESSES, piece, NULL, ports);
}

static void
add_block(assay_sandbox *found, const char *block, const net_set *addresses,
	  const struct traffic *traffic, bool lookups_only)
{
	g_autoptr(net_set) part = net_set_intersection(addresses, traffic->addresses);
	g_autofree char *ports = net_ports_format(traffic->ports);
	g_autofree char *servers =
		lookups_only ? g_strconcat("DNS servers in ", block, NULL) : NULL;

	if (net_set_is_empty(part))
		return;
	if (lookups_only)
		assay_sandbox_add_destination(found, ASSAY_TO_RESOLVER, servers, NULL, ports);
	else
		add_part(found, block, part, ports);
}

static enum truth
match_addresses(const struct rule *rule, struct traffic *traffic, G_GNUC_UNUSED void *state)
{
	*traffic = (struct traffic){ net_set_ref(rule->addresses), net_set_ref(rule->ports) };
	return YES;
}

static void
allow_addresses(const struct rule *rule, const struct traffic *traffic, void *found)
{
	cite_rule(found, rule);
	if (rule == NULL) {
		add_block(found, "0.0.0.0/0", &net_ipv4, traffic, false);
		add_block(found, "::/0", &net_ipv6, traffic, false);
		return;
	}
	each_of (const struct peer, peer, rule->peers)
		if (peer->kind == PEER_ADDRESSES)
			add_block(found, peer->text, peer->addresses, traffic, rule->lookups_only);
}

static bool
has_peer(const struct rule *rule, enum peer_kind kind)
{
	each_of (const struct peer, peer, rule->peers)
		if (peer->kind == kind)
			return true;
	return false;
}

/* A name, a node or a service may have any address. */
static enum truth
match_others(const struct rule *rule, struct traffic *traffic, G_GNUC_UNUSED void *state)
{
	*traffic = (struct traffic){ net_set_ref(&net_anywhere), net_set_ref(rule->ports) };
	return net_set_covers(rule->addresses, &net_anywhere) && rule->blocks_pods == YES ? YES
											  : MAYBE;
}

static void
allow_others(const struct rule *rule, const struct traffic *traffic, void *found)
{
	if (rule == NULL)
		return;

	g_autofree char *ports = net_ports_format(traffic->ports);

	cite_rule(found, rule);
	each_of (const struct peer, peer, rule->peers)
		if (peer->kind != PEER_ADDRESSES && peer->kind != PEER_PODS)
			assay_sandbox_add_destination(found,
						      rule->lookups_only	? ASSAY_TO_RESOLVER
						      : peer->kind == PEER_NAME ? ASSAY_TO_NAME
						      : peer->broad		? ASSAY_TO_NETWORK
								    : ASSAY_TO_WORKLOADS,
						      peer->text, NULL, ports);
}

enum truth
destinations_match_pods(const struct rule *rule, struct traffic *traffic, G_GNUC_UNUSED void *state)
{
	bool named = rule->named_ports->len > 0;
	enum truth truth =
		MIN(rule->blocks_pods, net_set_covers(rule->addresses, &net_anywhere) ? YES
				       : net_set_is_empty(rule->addresses)	      ? NO
										      : MAYBE);

	each_of (const struct peer, peer, rule->peers)
		if (peer->kind == PEER_PODS && selector_takes_every_pod(peer->pods))
			truth = YES;
		else if (peer->kind == PEER_PODS || peer->kind == PEER_SERVICE)
			truth = MAX(truth, MAYBE);

	/* A name may stand for any port. */
	*traffic = (struct traffic){ net_set_ref(&net_anywhere),
				     net_set_ref(named ? &net_numbered_ports : rule->ports) };
	if (named)
		net_set_add(&traffic->ports, rule->ports);
	return named ? MIN(truth, MAYBE) : truth;
}

/* With every internal range denied, no pod is within reach at an internal address. */
static enum truth
match_internal_pods(const struct rule *rule, struct traffic *traffic, void *state)
{
	enum truth truth = destinations_match_pods(rule, traffic, state);
	bool bars = rule->action == DENY && rule->blocks_pods == YES &&
		    rule->named_ports->len == 0 && net_set_covers(rule->addresses, &net_internal);

	return bars ? YES : truth;
}

static char *
ports_with_names(const struct rule *rule, const net_set *allowed, bool *only_dns)
{
	g_autoptr(net_set) numbered = net_set_intersection(rule->ports, allowed);
	g_autofree char *numbers = net_ports_format(numbered);

	*only_dns = net_set_covers(&net_dns_ports, numbered);
	if (numbers == NULL)
		return NULL;

	GString *text = g_string_new(numbers);

	for (guint i = 0; i < rule->named_ports->len; i++) {
		const char *name = g_array_index(rule->named_ports, struct named_port, i).name;

		g_string_append_printf(text, "%sthe port named %.63s", text->len ? ", " : "", name);
		*only_dns &= g_strv_contains(ASSAY_LIST("dns", "dns-tcp"), name);
	}
	return g_string_free(text, FALSE);
}

static void
allow_pods(const struct rule *rule, const struct traffic *traffic, void *found)
{
	bool only_dns = false;

	if (rule != NULL && !has_peer(rule, PEER_PODS))
		return;

	g_autofree char *ports = rule ? ports_with_names(rule, traffic->ports, &only_dns)
				      : net_ports_format(traffic->ports);

	cite_rule(found, rule);
	if (rule == NULL) {
		assay_sandbox_add_destination(found, ASSAY_TO_NETWORK, "every pod", NULL, ports);
		return;
	}
	each_of (const struct peer, peer, rule->peers) {
		if (peer->kind != PEER_PODS)
			continue;

		/* The cluster's DNS is often allowed by its namespace alone. */
		bool resolver = rule->lookups_only ||
				(only_dns &&
				 (!peer->broad || selector_requires(peer->pods, OF_SPACE, NULL)));

		assay_sandbox_add_destination(found,
					      resolver	    ? ASSAY_TO_RESOLVER
					      : peer->broad ? ASSAY_TO_NETWORK
							    : ASSAY_TO_WORKLOADS,
					      peer->text, NULL, ports);
	}
}

void
link_cite(assay_sandbox *sandbox, const struct link *link, enum direction direction)
{
	const struct policy *policy = link->policy;
	const struct assay_place *place =
		policy_doubt(policy, direction)
			? assay_sandbox_place_of(policy->notes, direction_facts(direction))
			: NULL;

	cluster_cite(sandbox, place ?: &policy->place);
}

static void
add_remarks(assay_sandbox *found, const GArray *chain)
{
	json_auto_t *kinds = json_array();

	for (guint i = 0; i < chain->len; i++) {
		const struct link *link = chain_link(chain, i);
		const struct policy *policy = link->policy;
		const char *word = assay_sandbox_word_of(policy->notes, FACTS_EGRESS);

		assay_json_append_once(kinds, policy->generated ? "NetworkPolicy"
								: policy->kind->listed.kind);
		link_cite(found, link, EGRESS);
		if (i == 0)
			assay_sandbox_set(found, ASSAY_FACT_EGRESS, true);
		if (word != NULL)
			assay_sandbox_take_word(found, ASSAY_FACT_EGRESS, word);
		if (link->doubt != NULL)
			assay_sandbox_doubt(found, ASSAY_FACT_EGRESS, "%s", link->doubt);
	}

	g_autofree char *enforcers = assay_json_join(kinds, ", ");

	assay_sandbox_set_label(found, ASSAY_LABEL_ENFORCER, chain->len ? enforcers : "nothing");
}

assay_sandbox *
destinations_find(const GArray *chain)
{
	assay_sandbox *found = assay_sandbox_new("", "", NULL);
	const struct flow flows[] = {
		{ EGRESS, true, false, match_addresses, allow_addresses, found },
		{ EGRESS, true, false, match_others, allow_others, found },
		{ EGRESS, true, false, match_internal_pods, allow_pods, found },
	};

	add_remarks(found, chain);
	for (size_t i = 0; i < G_N_ELEMENTS(flows); i++)
		if (!flow_follow(&flows[i], chain))
			assay_sandbox_doubt(found, ASSAY_FACT_EGRESS, FLOW_TOO_LONG);
	return found;
}

void
destinations_give(assay_sandbox *sandbox, const assay_sandbox *found,
		  const struct assay_place *place)
{
	const struct assay_item *to;

	cluster_cite(sandbox, assay_sandbox_place_of(found, ASSAY_FACT_EGRESS) ?: place);
	assay_sandbox_set(sandbox, ASSAY_FACT_EGRESS, true);
	assay_sandbox_set_label(sandbox, ASSAY_LABEL_ENFORCER,
				assay_sandbox_label(found, ASSAY_LABEL_ENFORCER));
	sandbox_copy_remarks(sandbox, found);
	for (size_t i = 0; (to = assay_sandbox_item(found, ASSAY_FACT_EGRESS, i)); i++) {
		cluster_cite(sandbox, to->place.field ? &to->place : place);
		assay_sandbox_add_destination(sandbox, to->destination, to->name, to->except,
					      to->ports);
	}
}
