/* Calico's NetworkPolicy and GlobalNetworkPolicy, with the tiers and the sets of addresses that
 * they refer to. */
#include "kinds.h"
#include "label-index.h"

#include <math.h>
#include <string.h>

#define NOT_EVALUATED "is not evaluated"

#define ENDPOINT_KEYS "namespaceSelector", "nets", "notNets", "notSelector", "selector"
#define PORT_KEYS "notPorts", "ports"

#define PEER_FIELDS(facts)                                                                         \
	ASSAY_FIELD_READ(ENDPOINT_KEYS),                                                           \
		ASSAY_FIELD_PART(facts, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("names", "selector")),  \
				 "serviceAccounts"),                                               \
		ASSAY_FIELD_PART(facts, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("name", "namespace")),  \
				 "services")

#define OWN_END_FIELDS(facts)                                                                      \
	ASSAY_FIELD_DOUBTS(facts, "narrows the rule in a way that " NOT_EVALUATED, ENDPOINT_KEYS,  \
			   "serviceAccounts", "services")

#define RULE_FIELDS                                                                                \
	ASSAY_FIELD_READ("action", "ipVersion", "notProtocol", "protocol"),                        \
		ASSAY_FIELD_IRRELEVANT("ICMP counts as a whole, whatever its type", "icmp",        \
				       "notICMP"),                                                 \
		ASSAY_FIELD_IRRELEVANT("The same addresses can still be reached", "http"),         \
		ASSAY_FIELD_IRRELEVANT("It describes the rule", "metadata")

static const struct assay_field_rule ingress_fields[] = {
	RULE_FIELDS,
	ASSAY_FIELD_PART(
		FACTS_INGRESS,
		ASSAY_FIELD_TABLE(PEER_FIELDS(FACTS_INGRESS),
				  ASSAY_FIELD_DOUBTS(FACTS_INGRESS, NOT_EVALUATED, PORT_KEYS)),
		"source"),
	ASSAY_FIELD_PART(
		FACTS_INGRESS,
		ASSAY_FIELD_TABLE(OWN_END_FIELDS(FACTS_INGRESS), ASSAY_FIELD_READ(PORT_KEYS)),
		"destination"),
	{ NULL },
};

static const struct assay_field_rule egress_fields[] = {
	RULE_FIELDS,
	ASSAY_FIELD_PART(
		FACTS_EGRESS,
		ASSAY_FIELD_TABLE(OWN_END_FIELDS(FACTS_EGRESS),
				  ASSAY_FIELD_DOUBTS(FACTS_EGRESS, NOT_EVALUATED, PORT_KEYS)),
		"source"),
	ASSAY_FIELD_PART(FACTS_EGRESS,
			 ASSAY_FIELD_TABLE(PEER_FIELDS(FACTS_EGRESS),
					   ASSAY_FIELD_READ(PORT_KEYS, "domains")),
			 "destination"),
	{ NULL },
};

static const struct assay_field_rule spec_fields[] = {
	ASSAY_FIELD_READ("doNotTrack", "namespaceSelector", "order", "preDNAT", "selector",
			 "serviceAccountSelector", "tier", "types"),
	ASSAY_FIELD_IRRELEVANT("It bears only on the endpoints of hosts", "applyOnForward"),
	ASSAY_FIELD_IRRELEVANT("They never change what is enforced", "performanceHints"),
	ASSAY_FIELD_PART(FACTS_INGRESS, ingress_fields, "ingress"),
	ASSAY_FIELD_PART(FACTS_EGRESS, egress_fields, "egress"),
	{ NULL },
};

static const struct assay_field_rule tier_fields[] = {
	ASSAY_FIELD_READ("defaultAction", "order"),
	{ NULL },
};

static const struct assay_field_rule set_fields[] = {
	ASSAY_FIELD_READ("nets"),
	{ NULL },
};

/* Adds an expression to a selector, and returns whether there was one. */
static bool
read_expression(struct reading *reading, selector *whole, const json_t *root, const char *path,
		enum scope scope)
{
	const char *text = reading_text(reading, root, path);

	if (text == NULL || *text == '\0')
		return false;

	selector *part = selector_parse_calico(text, scope);

	if (part == NULL)
		reading_doubt(reading, root, path, "is not a selector that assay can read");
	selector_add(whole, part ?: selector_new(TEST_UNSURE));
	return true;
}

/* NULL if the peer is not chosen by labels. */
static selector *
read_endpoints(struct reading *reading, const json_t *end)
{
	json_t *accounts = reading_get(reading, end, "serviceAccounts.names", ASSAY_FIELD_TEXTS);
	g_autoptr(selector) pods = selector_new(TEST_ALL);
	g_autoptr(selector) others = selector_new(TEST_ALL);
	bool chosen = read_expression(reading, pods, end, "selector", OF_POD);
	bool spaces = read_expression(reading, pods, end, "namespaceSelector", OF_SPACE);
	bool negated = read_expression(reading, others, end, "notSelector", OF_POD);

	chosen |= read_expression(reading, pods, end, "serviceAccounts.selector", OF_ACCOUNT);
	if (json_array_size(accounts) > 0)
		selector_add(pods, selector_of_label(TEST_IN, OF_ACCOUNT, NAME_KEY, accounts));
	chosen |= spaces || json_array_size(accounts) > 0;
	if (negated && !chosen && reading->policy->space == NULL)
		reading_skip(reading, end, "notSelector",
			     "also takes in what is outside the cluster, which " NOT_EVALUATED);
	if (!chosen && !negated)
		return NULL;
	if (negated)
		selector_add(pods, selector_not(g_steal_pointer(&others)));
	if (!spaces && reading->policy->space != NULL)
		selector_add(pods, selector_equals(OF_SPACE, NAME_KEY, reading->policy->space));
	return g_steal_pointer(&pods);
}

/* Every criterion of a rule must match, and each has its own way of narrowing the peers. */
static void
read_peers(struct reading *reading, struct rule *rule, const json_t *written, const char *side)
{
	const json_t *end = reading_get(reading, written, side, ASSAY_FIELD_GROUP);
	const json_t *domains = reading_get(reading, end, "domains", ASSAY_FIELD_TEXTS);
	const char *service = reading_text(reading, end, "services.name");
	double version =
		json_number_value(reading_get(reading, written, "ipVersion", ASSAY_FIELD_NUMBER));
	bool blocks = json_array_size(reading_get(reading, end, "nets", ASSAY_FIELD_TEXTS)) > 0;
	g_autoptr(net_set) holes = reading_blocks(reading, end, "notNets");
	selector *pods = read_endpoints(reading, end);

	/* A rule with blocks of one family, even blocks to leave out, is only for that family. */
	bool ipv4 = version == 4 || net_set_overlaps(holes, &net_ipv4);
	bool ipv6 = version == 6 || net_set_overlaps(holes, &net_ipv6);
	g_autoptr(net_set) within = net_set_difference(ipv4   ? &net_ipv4
						       : ipv6 ? &net_ipv6
							      : &net_anywhere,
						       holes);
	int ways = (pods != NULL) + (service != NULL) + (json_array_size(domains) > 0);

	if (ways + (blocks || !net_set_is_empty(holes)) > 1 || (ipv4 && ipv6) ||
	    (rule->action != ALLOW && (json_array_size(domains) > 0 || (ways > 0 && version != 0))))
		reading_skip(reading, written, side,
			     "combines criteria in a way that " NOT_EVALUATED);
	if (pods != NULL)
		rule_add_pods(rule, pods);
	assay_json_each (name, domains)
		rule_add_peer(rule, PEER_NAME, json_string_value(name));
	if (service != NULL) {
		g_autofree char *text = g_strdup_printf(
			"the Service %.253s/%.253s",
			reading_text(reading, end, "services.namespace") ?: reading->policy->space ?: "",
			service);

		rule_add_peer(rule, PEER_SERVICE, text);
	}
	rule->blocks_pods = YES;
	if (blocks)
		reading_add_blocks(reading, rule, end, "nets", within);
	else if (ways == 0)
		rule_add_world(rule, within);
}

/* False if it is absent. */
static bool
read_protocol(struct reading *reading, const json_t *written, const char *key,
	      enum net_protocol *protocol)
{
	const json_t *value = json_object_get(written, key);
	const char *name = json_string_value(value) ?: "";
	double number = *name ? g_ascii_strtod(name, NULL) : json_number_value(value);

	if (value == NULL || json_is_null(value))
		return false;
	if (net_protocol_parse(number == 6     ? "TCP"
			       : number == 17  ? "UDP"
			       : number == 132 ? "SCTP"
					       : name,
			       protocol))
		return true;
	if (!(number >= 1 && number <= 255) &&
	    !g_strv_contains(ASSAY_LIST("ICMP", "ICMPv6", "UDPLite"), name))
		reading_doubt(reading, written, key, "is no protocol that Calico knows");
	return true;
}

/* Each is a number, a range such as "80:90", or a name. Returns whether there are any. */
static bool
read_port_list(struct reading *reading, struct rule *rule, const json_t *written, const char *path,
	       enum net_protocol protocol)
{
	const json_t *ports = reading_get(reading, written, path, ASSAY_FIELD_LIST);

	assay_json_each (port, ports) {
		const char *text = json_string_value(port);
		const char *colon = text ? strchr(text, ':') : NULL;
		double first = text ? g_ascii_strtod(text, NULL) : json_number_value(port);
		double last = colon ? g_ascii_strtod(colon + 1, NULL) : first;

		if (protocol == NET_PORTLESS)
			reading_doubt(reading, written, path,
				      "needs TCP, UDP or SCTP as the protocol");
		else if (text && text[strspn(text, G_CSET_DIGITS ":")] != '\0')
			reading_add_named_port(reading, rule, protocol, text);
		else
			reading_add_ports(reading, rule, ports, protocol, MAX(first, 1), last);
	}
	return json_array_size(ports) > 0;
}

static void
read_ports(struct reading *reading, struct rule *rule, const json_t *written)
{
	enum net_protocol protocol = NET_PORTLESS, other;
	bool chosen = read_protocol(reading, written, "protocol", &protocol);
	bool barred = read_port_list(reading, rule, written, "destination.notPorts", protocol);
	g_autoptr(net_set) left_out = g_steal_pointer(&rule->ports);
	g_autoptr(net_set) whole = chosen ? net_ports_of(protocol) : net_set_ref(&net_every_port);

	if (barred && rule->named_ports->len > 0)
		reading_skip(reading, written, "destination.notPorts",
			     "has a name, which " NOT_EVALUATED);
	rule->ports = net_set_ref(&net_nothing);
	if (!read_port_list(reading, rule, written, "destination.ports", protocol))
		net_set_add(&rule->ports, whole);
	net_set_remove(&rule->ports, left_out);

	/* The protocols without ports count as one, so a rule for some of them denies none. */
	bool negated = read_protocol(reading, written, "notProtocol", &other);
	bool partly = (chosen && protocol == NET_PORTLESS) || (negated && other == NET_PORTLESS);
	g_autoptr(net_set) portless = net_ports_of(NET_PORTLESS);
	g_autoptr(net_set) excluded = negated && other != NET_PORTLESS ? net_ports_of(other) : NULL;

	if (partly && rule->action == DENY)
		net_set_remove(&rule->ports, portless);
	else if (partly && rule->action == PASS)
		reading_skip(reading, written, "", "passes only some protocols without ports");
	net_set_remove(&rule->ports, excluded ?: &net_nothing);
}

static void
read_rule(struct reading *reading, const json_t *written, enum direction direction)
{
	const char *action = reading_text(reading, written, "action") ?: "";

	if (strcmp(action, "Log") == 0)
		return;
	if (!g_strv_contains(ASSAY_LIST("Allow", "Deny", "Pass"), action))
		reading_doubt(reading, written, "action", "is not Allow, Deny, Log or Pass");

	struct rule *rule = reading_add_rule(reading, direction,
					     *action == 'A'   ? ALLOW
					     : *action == 'P' ? PASS
							      : DENY,
					     written);

	reading_get(reading, written, direction == EGRESS ? "source" : "destination",
		    ASSAY_FIELD_GROUP);
	read_peers(reading, rule, written, direction == EGRESS ? "destination" : "source");
	read_ports(reading, rule, written);
}

/* Without an order, it comes last. */
static struct policy *
start_ordered(struct reading *reading, const json_t *resource)
{
	const json_t *spec = reading_get(reading, resource, "spec", ASSAY_FIELD_GROUP);
	const json_t *order = json_object_get(spec, "order");
	struct policy *policy = reading_start(reading, spec);

	policy->order = json_is_number(order) ? json_number_value(order) : INFINITY;
	if (order != NULL && !json_is_null(order) && !json_is_number(order))
		reading_doubt(reading, spec, "order", "is not a number");
	return policy;
}

static void
read_policy(struct reading *reading, const json_t *resource)
{
	struct policy *policy = start_ordered(reading, resource);
	const json_t *spec = policy->spec;
	const json_t *types = reading_get(reading, spec, "types", ASSAY_FIELD_TEXTS);
	const char *tier = reading_text(reading, spec, "tier");
	bool in = !assay_field_is_empty(json_object_get(spec, "ingress"));
	bool out = !assay_field_is_empty(json_object_get(spec, "egress"));

	if (tier != NULL && *tier)
		policy->tier = cluster_keep(reading->cluster, tier);

	/* As it is stored, a policy's name may start with that of its tier. */
	if (g_str_has_prefix(policy->name, policy->tier) &&
	    policy->name[strlen(policy->tier)] == '.')
		policy->name += strlen(policy->tier) + 1;
	read_expression(reading, policy->subject, spec, "selector", OF_POD);
	read_expression(reading, policy->subject, spec, "serviceAccountSelector", OF_ACCOUNT);
	if (policy->space == NULL)
		read_expression(reading, policy->subject, spec, "namespaceSelector", OF_SPACE);
	else if (json_object_get(spec, "namespaceSelector") != NULL)
		reading_doubt(reading, spec, "namespaceSelector", "is only for a global policy");
	assay_json_each (type, types)
		if (!g_strv_contains(ASSAY_LIST("Ingress", "Egress"), json_string_value(type)))
			reading_doubt(reading, spec, "types", "may list only Ingress and Egress");

	/* These are for the endpoints of hosts alone. */
	if (assay_json_true(spec, "doNotTrack") || assay_json_true(spec, "preDNAT"))
		return;
	policy->governs[INGRESS] =
		json_array_size(types) ? assay_json_holds(types, "Ingress") : in || !out;
	policy->governs[EGRESS] = json_array_size(types) ? assay_json_holds(types, "Egress") : out;

	/* Only Calico's API fills in the types. What is stored without them has both. */
	if (json_array_size(types) == 0 && in + out < 2 &&
	    strcmp(reading->kind->listed.group, CALICO) != 0) {
		policy->governs[INGRESS] = policy->governs[EGRESS] = true;
		reading->facts = out ? FACTS_INGRESS : FACTS_EGRESS;
		reading_skip(reading, spec, "types",
			     "is missing, and has no default in this API group");
	}
	for (enum direction direction = INGRESS; direction <= EGRESS; direction++) {
		policy->isolates[direction] = policy->governs[direction];
		assay_json_each (rule, reading_rules(reading, spec,
						     direction == EGRESS ? "egress" : "ingress",
						     direction))
			read_rule(reading, rule, direction);
	}
}

static void
read_tier(struct reading *reading, const json_t *resource)
{
	const json_t *spec = start_ordered(reading, resource)->spec;

	if (!g_strv_contains(ASSAY_LIST("Deny", "Pass"),
			     reading_text(reading, spec, "defaultAction") ?: "Deny"))
		reading_doubt(reading, spec, "defaultAction", "is neither Deny nor Pass");
}

/* Its blocks become the peers of one rule, and its labels are kept in place of its spec. */
static void
read_set(struct reading *reading, const json_t *resource)
{
	reading_start(reading, assay_json_at(resource, "/metadata/labels"));
	reading_add_blocks(reading, reading_add_rule(reading, EGRESS, ALLOW, NULL), resource,
			   "spec.nets", &net_anywhere);
}

static void
take_doubt(struct policy *policy, unsigned facts, const struct policy *source)
{
	const char *doubt = policy_doubt(source, EGRESS);

	if (doubt != NULL)
		assay_sandbox_doubt(policy->notes, facts, "It rests on %s, in which %s",
				    source->title, doubt);
}

static void
join_tier(struct policy *policy, const struct policy *tier)
{
	if (tier != NULL) {
		take_doubt(policy, FACTS_NETWORK, tier);
		if (assay_json_is(tier->spec, "defaultAction", "Pass"))
			policy->isolates[INGRESS] = policy->isolates[EGRESS] = false;
	}
	if (strcmp(policy->tier, "default") == 0)
		return;
	policy->tier_order = tier ? tier->order : 0;
	if (tier == NULL)
		assay_sandbox_doubt(policy->notes, FACTS_NETWORK,
				    "Its Tier \"%.253s\" was not supplied", policy->tier);
}

static struct labelled
labels_of_set(const struct policy *set, const json_t *spaces)
{
	return (struct labelled){ "", set->spec, set->space,
				  set->space ? json_object_get(spaces, set->space) : NULL };
}

/* What is filed is the set's slot in the array of policies, since that gives its order too. */
static void
file_set(GHashTable *sets, void **slot, const json_t *spaces)
{
	struct labelled thing = labels_of_set(*slot, spaces);
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	const char *key;
	json_t *unused;

	g_ptr_array_add(keys, g_strdup(KEY_EVERY));
	label_index_add_space_keys(keys, &thing);
	json_object_foreach ((json_t *)thing.labels, key, unused)
		label_index_add_key(keys, &thing, OF_POD, key);
	label_index_file(sets, slot, keys);
}

static int
compare_slots(const void *one, const void *other)
{
	void **const *first = one, **const *second = other;

	return (*first > *second) - (*first < *second);
}

/* A new array of the sets that a selector may match, each once and in order. */
static GPtrArray *
find_sets(GHashTable *sets, const selector *chosen)
{
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) slots = g_ptr_array_new();
	GPtrArray *found = g_ptr_array_new();

	label_index_narrow(sets, chosen, NULL, keys);
	each_of (const char, key, keys)
		g_ptr_array_extend(slots, (GPtrArray *)label_index_under(sets, key), NULL, NULL);
	g_ptr_array_sort(slots, compare_slots);
	each_of (void *, slot, slots)
		if (found->len == 0 || found->pdata[found->len - 1] != *slot)
			g_ptr_array_add(found, *slot);
	return found;
}

/* A selector picks out sets of addresses just as it does pods. */
static void
join_sets(struct policy *policy, enum direction direction, struct rule *rule, GHashTable *sets,
	  const json_t *spaces, bool complete)
{
	const selector *chosen =
		rule->peers->len ? ((struct peer *)rule->peers->pdata[0])->pods : NULL;
	unsigned facts = direction_facts(direction);

	if (chosen == NULL)
		return;

	g_autoptr(GPtrArray) candidates = find_sets(sets, chosen);

	each_of (const struct policy, set, candidates) {
		struct labelled thing = labels_of_set(set, spaces);
		enum truth truth = selector_matches(chosen, &thing);
		const struct rule *blocks = set->rules[EGRESS]->pdata[0];

		if (truth == MAYBE)
			assay_sandbox_doubt(policy->notes, facts, "It may select %s", set->title);
		if (truth != YES)
			continue;
		take_doubt(policy, facts, set);
		each_of (const struct peer, block, blocks->peers)
			rule_add_addresses(rule, block->text, block->addresses);
	}
	if (!selector_takes_no_pod(chosen))
		return;
	g_ptr_array_remove_index(rule->peers, 0);
	if (rule->peers->len == 0 && !complete)
		assay_sandbox_doubt(policy->notes, facts,
				    "It selects a GlobalNetworkSet that was not supplied");
}

void
calico_join(struct cluster *cluster, const GPtrArray *policies, const json_t *spaces)
{
	g_autoptr(GHashTable) tiers = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) sets = label_index_new();
	bool complete = cluster_coverage(cluster, CALICO_STORE, "GlobalNetworkSet", NULL) ==
			CLUSTER_COMPLETE;

	each_of (struct policy, policy, policies) {
		if (policy->kind->read == read_tier)
			g_hash_table_insert(tiers, (void *)policy->name, policy);
		else if (policy->kind->read == read_set)
			file_set(sets, &policies->pdata[policy_index], spaces);
		else
			continue;
		policy->governs[INGRESS] = policy->governs[EGRESS] = false;
	}
	each_of (struct policy, policy, policies) {
		if (policy->kind->read != read_policy)
			continue;
		join_tier(policy, g_hash_table_lookup(tiers, policy->tier));
		for (enum direction direction = INGRESS; direction <= EGRESS; direction++)
			each_of (struct rule, rule, policy->rules[direction])
				join_sets(policy, direction, rule, sets, spaces, complete);
	}
}

#define IN_BOTH_GROUPS(fields, read, ...)                                                          \
	{                                                                                          \
		{ { CALICO, __VA_ARGS__ }, DIALECT_CALICO, POLICY_FIELDS(fields), read },          \
			{ { CALICO_STORE, __VA_ARGS__ },                                           \
			  DIALECT_CALICO,                                                          \
			  POLICY_FIELDS(fields),                                                   \
			  read },                                                                  \
	}

const struct policy_kind calico_kinds[] =
	IN_BOTH_GROUPS(spec_fields, read_policy, "NetworkPolicy", "networkpolicies", true);
const struct policy_kind calico_global_kinds[] =
	IN_BOTH_GROUPS(spec_fields, read_policy, "GlobalNetworkPolicy", "globalnetworkpolicies");
const struct policy_kind calico_tier_kinds[] =
	IN_BOTH_GROUPS(tier_fields, read_tier, "Tier", "tiers");
const struct policy_kind calico_set_kinds[] =
	IN_BOTH_GROUPS(set_fields, read_set, "NetworkSet", "networksets", true, true);
const struct policy_kind calico_global_set_kinds[] =
	IN_BOTH_GROUPS(set_fields, read_set, "GlobalNetworkSet", "globalnetworksets");
