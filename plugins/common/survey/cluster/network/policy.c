#include "policy.h"

#include <string.h>

#define BLOCK_TEXT "is not an address or a block of them"

const struct assay_field_rule selector_fields[] = {
	ASSAY_FIELD_READ("matchLabels"),
	ASSAY_FIELD_PART(FACTS_NETWORK,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("key", "operator", "values")),
			 "matchExpressions"),
	{ NULL },
};

static void
peer_free(void *data)
{
	struct peer *peer = data;

	g_free(peer->text);
	net_set_unref(peer->addresses);
	selector_free(peer->pods);
	g_free(peer);
}

static void
rule_free(void *data)
{
	struct rule *rule = data;

	g_ptr_array_unref(rule->peers);
	g_array_unref(rule->named_ports);
	net_set_unref(rule->ports);
	net_set_unref(rule->addresses);
	g_free(rule);
}

static struct policy *
policy_new(const struct policy_kind *kind, const char *space)
{
	struct policy policy = {
		.kind = kind,
		.space = space,
		.space_given = true,
		.name = "",
		.tier = "default",
		.tier_order = TIER_DEFAULT,
		.order = ORDER_DEFAULT,
		.subject = selector_new(TEST_ALL),
		.rules = { g_ptr_array_new_with_free_func(rule_free),
			   g_ptr_array_new_with_free_func(rule_free) },
		.notes = assay_sandbox_new("", "", NULL),
	};

	return g_memdup2(&policy, sizeof policy);
}

struct policy *
policy_new_blank(const struct policy_kind *kind, const char *space, const char *why)
{
	struct policy *policy = policy_new(kind, space);

	policy->governs[INGRESS] = policy->governs[EGRESS] = true;
	if (why != NULL)
		assay_sandbox_doubt(policy->notes, FACTS_NETWORK, "%s", why);
	return policy;
}

void
policy_free(struct policy *policy)
{
	selector_free(policy->subject);
	g_ptr_array_unref(policy->rules[INGRESS]);
	g_ptr_array_unref(policy->rules[EGRESS]);
	json_decref(policy->spec);
	assay_sandbox_free(policy->notes);
	g_free(policy);
}

unsigned
direction_facts(enum direction direction)
{
	return direction == EGRESS ? FACTS_EGRESS : FACTS_INGRESS;
}

const char *
policy_doubt(const struct policy *policy, enum direction direction)
{
	return assay_sandbox_doubt_of(policy->notes, direction_facts(direction));
}

/* Pods have addresses from an internal range, from a public one of IPv6, or now and then from a
 * large public one of IPv4. They never have link-local ones. */
static bool
may_hold_pods(const net_set *addresses)
{
	if (net_addresses_are_one(addresses) || net_set_covers(&net_link_local, addresses))
		return false;
	return net_set_overlaps(addresses, &net_internal) ||
	       net_addresses_exceed(addresses, 16, 128);
}

void
policy_settle(struct policy *policy)
{
	for (enum direction direction = INGRESS; direction <= EGRESS; direction++)
		each_of (struct rule, rule, policy->rules[direction]) {
			g_autoptr(GPtrArray) blocks = g_ptr_array_new();

			each_of (struct peer, peer, rule->peers)
				if (peer->kind == PEER_ADDRESSES) {
					g_ptr_array_add(blocks, peer->addresses);
					rule->may_hold_pods |= may_hold_pods(peer->addresses);
				}
			rule->addresses = net_sets_union(blocks);
		}
}

void
policy_read(const struct policy_kind *kind, struct cluster *cluster,
	    const struct capture_item *item, GPtrArray *policies)
{
	struct reading reading = { reader_start(cluster_survey(cluster), item, "", "kubernetes"),
				   cluster,
				   kind,
				   policies,
				   NULL,
				   FACTS_POLICY };
	guint first = policies->len;

	kind->read(&reading, item->value);
	if (kind->fields != NULL)
		reader_account(&reading.reader, kind->fields, item->value, FACTS_POLICY);
	for (guint i = first; i < policies->len; i++) {
		struct policy *policy = policies->pdata[i];

		policy->part = i - first;
		sandbox_copy_remarks(policy->notes, reading.reader.sandbox);
		if (assay_sandbox_doubt_of(policy->notes, ASSAY_FACT_NETWORK) != NULL)
			policy->governs[INGRESS] = policy->governs[EGRESS] = true;
	}
	reader_clear(&reading.reader);
}

struct policy *
reading_start(struct reading *reading, const json_t *spec)
{
	const struct capture_item *item = reading->reader.item;
	const struct cluster_kind *kind = &reading->kind->listed;
	struct policy *policy = policy_new(
		reading->kind,
		kind->namespaced ? cluster_space_of(reading->cluster, item->value) : NULL);

	policy->space_given =
		json_string_length(assay_json_at(item->value, "/metadata/namespace")) > 0;
	policy->name = cluster_name_of(reading->cluster, item->value);

	g_autofree char *title =
		g_strdup_printf("%s %.253s%s%.253s", kind->kind, policy->space ?: "",
				policy->space ? "/" : "", policy->name);

	policy->title = cluster_keep(reading->cluster, title);
	policy->place = cluster_place(reading->cluster, item, item->value, "spec");
	policy->spec = json_incref((json_t *)spec);
	g_ptr_array_add(reading->policies, policy);
	reading->facts = FACTS_POLICY;
	return reading->policy = policy;
}

json_t *
reading_get(struct reading *reading, const json_t *root, const char *path,
	    enum assay_field_type type)
{
	bool mistyped = false;
	json_t *value = assay_field_get(root, path, type, &mistyped);

	return mistyped ? reader_get(&reading->reader, reading->facts | FACTS_NETWORK, root, path,
				     type)
			: value;
}

const char *
reading_text(struct reading *reading, const json_t *root, const char *path)
{
	return json_string_value(reading_get(reading, root, path, ASSAY_FIELD_TEXT));
}

void
reading_doubt(struct reading *reading, const json_t *root, const char *path, const char *predicate)
{
	reading_skip(reading, root, path, predicate);
	reader_doubt(&reading->reader, FACTS_NETWORK, predicate);
}

void
reading_skip(struct reading *reading, const json_t *root, const char *path, const char *predicate)
{
	reader_cite(&reading->reader, root ?: reading->reader.item->value, path);
	reader_doubt(&reading->reader, reading->facts, predicate);
}

json_t *
reading_rules(struct reading *reading, const json_t *spec, const char *key,
	      enum direction direction)
{
	reading->facts = FACTS_POLICY;

	json_t *rules = reading_get(reading, spec, key, ASSAY_FIELD_GROUPS);

	reading->facts = direction_facts(direction);
	return rules;
}

struct rule *
reading_add_rule(struct reading *reading, enum direction direction, enum action action,
		 const json_t *written)
{
	struct rule rule = {
		.action = action,
		.place =
			written ? cluster_place(reading->cluster, reading->reader.item, written, "")
				: reading->policy->place,
		.peers = g_ptr_array_new_with_free_func(peer_free),
		.ports = net_set_ref(&net_nothing),
		.named_ports = g_array_new(FALSE, FALSE, sizeof(struct named_port)),
	};
	struct rule *added = g_memdup2(&rule, sizeof rule);

	g_ptr_array_add(reading->policy->rules[direction], added);
	return added;
}

static selector *
unreadable(struct reading *reading, const json_t *root, const char *path)
{
	reading_doubt(reading, root, path, "is not a valid part of a selector");
	return selector_new(TEST_UNSURE);
}

static selector *
read_expression(struct reading *reading, const json_t *expression, enum scope scope,
		label_tester *tester)
{
	const char *key = reading_text(reading, expression, "key");
	const char *sign = reading_text(reading, expression, "operator") ?: "";
	json_t *values = reading_get(reading, expression, "values", ASSAY_FIELD_TEXTS);
	bool lists = json_array_size(values) > 0;

	if (key == NULL ||
	    !g_strv_contains(
		    lists ? ASSAY_LIST("In", "NotIn") : ASSAY_LIST("Exists", "DoesNotExist"), sign))
		return unreadable(reading, expression, "");

	selector *test = tester(lists ? TEST_IN : TEST_HAS, scope, key, lists ? values : NULL);

	return strstr(sign, "Not") ? selector_not(test) : test;
}

selector *
reading_selector(struct reading *reading, const json_t *root, const char *path, enum scope scope,
		 label_tester *tester)
{
	const json_t *written = reading_get(reading, root, path, ASSAY_FIELD_GROUP);
	json_t *labels = reading_get(reading, written, "matchLabels", ASSAY_FIELD_GROUP);
	selector *whole = selector_new(TEST_ALL);
	const char *key;
	json_t *value;

	tester = tester ?: selector_of_label;
	json_object_foreach (labels, key, value) {
		json_auto_t *values = json_is_string(value) ? json_pack("[O]", value) : NULL;

		selector_add(whole, values ? tester(TEST_IN, scope, key, values)
					   : unreadable(reading, written, "matchLabels"));
	}
	assay_json_each (expression,
			 reading_get(reading, written, "matchExpressions", ASSAY_FIELD_GROUPS))
		selector_add(whole, read_expression(reading, expression, scope, tester));
	return whole;
}

net_set *
reading_blocks(struct reading *reading, const json_t *root, const char *path)
{
	g_autoptr(GPtrArray) blocks = net_sets_new();

	assay_json_each (text, reading_get(reading, root, path, ASSAY_FIELD_TEXTS)) {
		net_set *block = net_addresses_parse(json_string_value(text));

		if (block == NULL)
			reading_doubt(reading, root, path, "has an item that " BLOCK_TEXT);
		else
			g_ptr_array_add(blocks, block);
	}
	return net_sets_union(blocks);
}

void
reading_add_block(struct reading *reading, struct rule *rule, const json_t *block)
{
	const char *text = reading_text(reading, block, "cidr") ?: "";
	g_autoptr(net_set) addresses = net_addresses_parse(text);
	g_autoptr(net_set) holes = reading_blocks(reading, block, "except");

	if (addresses == NULL) {
		reading_doubt(reading, block, "cidr", BLOCK_TEXT);
		return;
	}
	if (!net_set_covers(addresses, holes))
		reading_doubt(reading, block, "except",
			      "lies outside its block, so the policy may be refused");
	net_set_remove(&addresses, holes);
	rule_add_addresses(rule, text, addresses);
}

void
reading_add_blocks(struct reading *reading, struct rule *rule, const json_t *root, const char *path,
		   const net_set *within)
{
	assay_json_each (text, reading_get(reading, root, path, ASSAY_FIELD_TEXTS)) {
		g_autoptr(net_set) block = net_addresses_parse(json_string_value(text));
		g_autoptr(net_set) part = block ? net_set_intersection(block, within) : NULL;

		if (part == NULL)
			reading_doubt(reading, root, path, "has an item that " BLOCK_TEXT);
		else
			rule_add_addresses(rule, json_string_value(text), part);
	}
}

enum net_protocol
reading_protocol(struct reading *reading, const json_t *root)
{
	enum net_protocol protocol;

	if (!net_protocol_parse(reading_text(reading, root, "protocol") ?: "TCP", &protocol))
		reading_doubt(reading, root, "protocol", "is not TCP, UDP or SCTP");
	return protocol;
}

void
reading_add_ports(struct reading *reading, struct rule *rule, const json_t *root,
		  enum net_protocol protocol, double first, double last)
{
	g_autoptr(net_set) ports = net_ports_range(protocol, (gint64)CLAMP(first, 0, 1e6),
						   (gint64)CLAMP(last, 0, 1e6));

	if (ports == NULL)
		reading_doubt(reading, root, "", "is not a port or a range of ports");
	else
		net_set_add(&rule->ports, ports);
}

void
reading_add_named_port(struct reading *reading, struct rule *rule, enum net_protocol protocol,
		       const char *name)
{
	struct named_port port = { cluster_keep(reading->cluster, name), protocol };

	g_array_append_val(rule->named_ports, port);
}

struct peer *
rule_add_peer(struct rule *rule, enum peer_kind kind, const char *text)
{
	struct peer *peer = g_new0(struct peer, 1);

	peer->kind = kind;
	peer->text = g_strdup(text);
	g_ptr_array_add(rule->peers, peer);
	return peer;
}

void
rule_add_addresses(struct rule *rule, const char *block, const net_set *addresses)
{
	if (!net_set_is_empty(addresses))
		rule_add_peer(rule, PEER_ADDRESSES, block)->addresses = net_set_ref(addresses);
}

void
rule_add_pods(struct rule *rule, selector *pods)
{
	bool broad = !selector_requires(pods, OF_POD, NULL) &&
		     !selector_requires(pods, OF_ACCOUNT, NULL);
	g_autofree char *labels = selector_describe(pods);
	g_autofree char *text =
		g_strconcat(broad ? "every pod" : "pods", *labels ? " with " : "", labels, NULL);
	struct peer *peer = rule_add_peer(rule, PEER_PODS, text);

	peer->broad = broad;
	peer->pods = pods;
}

void
rule_add_world(struct rule *rule, const net_set *within)
{
	g_autoptr(net_set) ipv4 = net_set_intersection(within, &net_ipv4);
	g_autoptr(net_set) ipv6 = net_set_intersection(within, &net_ipv6);

	rule_add_addresses(rule, "0.0.0.0/0", ipv4);
	rule_add_addresses(rule, "::/0", ipv6);
}

void
rule_add_everyone(struct rule *rule)
{
	rule->blocks_pods = YES;
	rule_add_world(rule, &net_anywhere);
	rule_add_pods(rule, selector_new(TEST_ALL));
}
