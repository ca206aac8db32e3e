/* Kubernetes' own NetworkPolicy, and the one that agent-sandbox makes for a SandboxTemplate. */
#include "kinds.h"

#include "../parts.h"

#include <string.h>

#define RULE_FIELDS(facts, peers)                                                                  \
	ASSAY_FIELD_TABLE(                                                                         \
		ASSAY_FIELD_PART(                                                                  \
			facts, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("endPort", "port", "protocol")), \
			"ports"),                                                                  \
		ASSAY_FIELD_PART(                                                                  \
			facts,                                                                     \
			ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(facts,                                  \
							   ASSAY_FIELD_TABLE(ASSAY_FIELD_READ(     \
								   "cidr", "except")),             \
							   "ipBlock"),                             \
					  ASSAY_FIELD_PART(facts, selector_fields,                 \
							   "namespaceSelector", "podSelector")),   \
			peers))

static const struct assay_field_rule spec_fields[] = {
	ASSAY_FIELD_PART(FACTS_NETWORK, selector_fields, "podSelector"),
	ASSAY_FIELD_READ("policyTypes"),

	/* A SandboxTemplate has only these. */
	ASSAY_FIELD_PART(FACTS_INGRESS, RULE_FIELDS(FACTS_INGRESS, "from"), "ingress"),
	ASSAY_FIELD_PART(FACTS_EGRESS, RULE_FIELDS(FACTS_EGRESS, "to"), "egress"),
	{ NULL },
};

static const struct assay_field_rule *const template_policy_fields = spec_fields + 2;

static void
read_port(struct reading *reading, struct rule *rule, const json_t *port)
{
	enum net_protocol protocol = reading_protocol(reading, port);
	const json_t *last = reading_get(reading, port, "endPort", ASSAY_FIELD_NUMBER);
	const char *name = assay_json_string(port, "port");
	const json_t *first = name ? NULL : reading_get(reading, port, "port", ASSAY_FIELD_NUMBER);

	if ((last && !first) || (name && name[strspn(name, G_CSET_DIGITS "-")] == '\0'))
		reading_doubt(reading, port, "port", "is not a number, so the policy is refused");
	else if (name != NULL)
		reading_add_named_port(reading, rule, protocol, name);
	else
		reading_add_ports(reading, rule, port, protocol,
				  first ? json_number_value(first) : 1,
				  first ? json_number_value(last ?: first) : NET_LAST_PORT);
}

static void
read_peer(struct reading *reading, struct rule *rule, const json_t *peer)
{
	const json_t *block = reading_get(reading, peer, "ipBlock", ASSAY_FIELD_GROUP);
	const json_t *spaces = reading_get(reading, peer, "namespaceSelector", ASSAY_FIELD_GROUP);
	const json_t *pods = reading_get(reading, peer, "podSelector", ASSAY_FIELD_GROUP);

	if ((block != NULL) == (spaces || pods))
		reading_doubt(reading, peer, "",
			      "must have either a block or selectors, or the policy is refused");
	else if (block != NULL)
		reading_add_block(reading, rule, block);
	else
		rule_add_pods(rule, selector_add(reading_selector(reading, pods, "", OF_POD, NULL),
						 spaces ? reading_selector(reading, spaces, "",
									   OF_SPACE, NULL)
							: selector_equals(OF_SPACE, NAME_KEY,
									  reading->policy->space)));
}

static void
read_rules(struct reading *reading, const json_t *spec, enum direction direction)
{
	assay_json_each (written,
			 reading_rules(reading, spec, direction == EGRESS ? "egress" : "ingress",
				       direction)) {
		struct rule *rule = reading_add_rule(reading, direction, ALLOW, written);
		const json_t *ports = reading_get(reading, written, "ports", ASSAY_FIELD_GROUPS);
		const json_t *peers = reading_get(
			reading, written, direction == EGRESS ? "to" : "from", ASSAY_FIELD_GROUPS);

		/* Some network plugins apply a block to pods, and others only to what is outside.
		 */
		rule->blocks_pods = MAYBE;
		assay_json_each (port, ports)
			read_port(reading, rule, port);
		assay_json_each (peer, peers)
			read_peer(reading, rule, peer);
		if (json_array_size(ports) == 0)
			net_set_add(&rule->ports, &net_every_port);
		if (json_array_size(peers) == 0)
			rule_add_everyone(rule);
	}
}

static void
read_policy(struct reading *reading, const json_t *resource)
{
	const json_t *spec = reading_get(reading, resource, "spec", ASSAY_FIELD_GROUP);
	struct policy *policy = reading_start(reading, spec);
	const json_t *types = reading_get(reading, spec, "policyTypes", ASSAY_FIELD_TEXTS);
	bool typed = json_array_size(types) > 0;

	selector_add(policy->subject, reading_selector(reading, spec, "podSelector", OF_POD, NULL));
	assay_json_each (type, types)
		if (!g_strv_contains(ASSAY_LIST("Ingress", "Egress"), json_string_value(type)))
			reading_doubt(reading, spec, "policyTypes",
				      "may list only Ingress and Egress");
	read_rules(reading, spec, INGRESS);
	read_rules(reading, spec, EGRESS);
	policy->governs[INGRESS] = policy->isolates[INGRESS] =
		!typed || assay_json_holds(types, "Ingress");
	policy->governs[EGRESS] = policy->isolates[EGRESS] =
		typed ? assay_json_holds(types, "Egress") : policy->rules[EGRESS]->len > 0;
}

/* In from the router; out to anywhere but most internal ranges. */
static void
add_template_defaults(struct reading *reading)
{
	struct rule *in = reading_add_rule(reading, INGRESS, ALLOW, NULL);
	struct rule *out = reading_add_rule(reading, EGRESS, ALLOW, NULL);
	g_autoptr(net_set) shared = net_addresses_parse("100.64.0.0/10");
	g_autoptr(net_set) open = net_set_difference(&net_anywhere, &net_internal);

	rule_add_pods(in,
		      selector_add(selector_add(selector_new(TEST_ALL),
						selector_equals(OF_POD, "app", "sandbox-router")),
				   selector_equals(OF_SPACE, NAME_KEY, "agent-sandbox-system")));
	net_set_add(&open, shared);
	rule_add_world(out, open);
	out->blocks_pods = MAYBE;
	net_set_add(&in->ports, &net_every_port);
	net_set_add(&out->ports, &net_every_port);
}

static void
read_template(struct reading *reading, const json_t *resource)
{
	const char *management = reading_text(reading, resource, "spec.networkPolicyManagement");

	if (g_strcmp0(management, "Unmanaged") == 0)
		return;

	const json_t *spec =
		reading_get(reading, resource, "spec.networkPolicy", ASSAY_FIELD_GROUP);
	struct policy *policy = reading_start(reading, spec);
	json_auto_t *hash = agent_sandbox_hash(policy->name);
	g_autofree char *name = g_strconcat(policy->name, "-network-policy", NULL);

	if (!g_strv_contains(ASSAY_LIST("", "Managed"), management ?: ""))
		reading_doubt(reading, resource, "spec.networkPolicyManagement",
			      "is neither Managed nor Unmanaged");
	policy->name = cluster_keep(reading->cluster, name);
	policy->place =
		cluster_place(reading->cluster, reading->reader.item,
			      json_object_get(resource, "spec") ?: resource, "networkPolicy");
	policy->generated = true;
	selector_add(policy->subject, selector_equals(OF_POD, AGENT_SANDBOX_TEMPLATE_LABEL,
						      json_string_value(hash)));
	for (enum direction direction = INGRESS; direction <= EGRESS; direction++) {
		policy->governs[direction] = policy->isolates[direction] = true;
		read_rules(reading, spec, direction);
	}
	if (spec == NULL)
		add_template_defaults(reading);
	reader_account(&reading->reader, template_policy_fields, spec, FACTS_POLICY);
}

const struct policy_kind network_policy_kind = {
	{ "networking.k8s.io", "NetworkPolicy", "networkpolicies", true },
	DIALECT_KUBERNETES,
	POLICY_FIELDS(spec_fields),
	read_policy,
};

const struct policy_kind template_kind = {
	{ "extensions.agents.x-k8s.io", "SandboxTemplate", "sandboxtemplates", true },
	DIALECT_KUBERNETES,
	NULL,
	read_template,
};
