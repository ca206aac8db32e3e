/* The admin and baseline tiers: AdminNetworkPolicy and BaselineAdminNetworkPolicy at v1alpha1, and
 * ClusterNetworkPolicy, which succeeds both, at v1alpha2. */
#include "kinds.h"

#include <string.h>

#define GROUP "policy.networking.k8s.io"

#define PODS_FIELDS(facts)                                                                         \
	ASSAY_FIELD_PART(facts, selector_fields, "namespaces"),                                    \
		ASSAY_FIELD_PART(                                                                  \
			facts,                                                                     \
			ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(facts, selector_fields,                 \
							   "namespaceSelector", "podSelector")),   \
			"pods")

static const struct assay_field_rule number_fields[] = {
	ASSAY_FIELD_READ("end", "port", "protocol", "start"),
	{ NULL },
};

static const struct assay_field_rule port_fields[] = {
	ASSAY_FIELD_READ("namedPort"),
	ASSAY_FIELD_PART(FACTS_NETWORK, number_fields, "portNumber", "portRange"),
	{ NULL },
};

static const struct assay_field_rule destination_port_fields[] = {
	ASSAY_FIELD_READ("number"),
	ASSAY_FIELD_PART(FACTS_NETWORK, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("end", "start")),
			 "range"),
	{ NULL },
};

static const struct assay_field_rule protocol_fields[] = {
	ASSAY_FIELD_READ("destinationNamedPort"),
	ASSAY_FIELD_PART(FACTS_NETWORK,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(FACTS_NETWORK, destination_port_fields,
							    "destinationPort")),
			 "sctp", "tcp", "udp"),
	{ NULL },
};

#define RULE_FIELDS(facts)                                                                         \
	ASSAY_FIELD_READ("action"), ASSAY_FIELD_IRRELEVANT("It is for people to read", "name"),    \
		ASSAY_FIELD_PART(facts, port_fields, "ports"),                                     \
		ASSAY_FIELD_PART(facts, protocol_fields, "protocols")

static const struct assay_field_rule ingress_fields[] = {
	RULE_FIELDS(FACTS_INGRESS),
	ASSAY_FIELD_PART(FACTS_INGRESS, ASSAY_FIELD_TABLE(PODS_FIELDS(FACTS_INGRESS)), "from"),
	{ NULL },
};

static const struct assay_field_rule egress_fields[] = {
	RULE_FIELDS(FACTS_EGRESS),
	ASSAY_FIELD_PART(FACTS_EGRESS,
			 ASSAY_FIELD_TABLE(PODS_FIELDS(FACTS_EGRESS),
					   ASSAY_FIELD_PART(FACTS_EGRESS, selector_fields, "nodes"),
					   ASSAY_FIELD_READ("domainNames", "networks")),
			 "to"),
	{ NULL },
};

static const struct assay_field_rule spec_fields[] = {
	ASSAY_FIELD_READ("priority", "tier"),
	ASSAY_FIELD_PART(FACTS_NETWORK, ASSAY_FIELD_TABLE(PODS_FIELDS(FACTS_NETWORK)), "subject"),
	ASSAY_FIELD_PART(FACTS_INGRESS, ingress_fields, "ingress"),
	ASSAY_FIELD_PART(FACTS_EGRESS, egress_fields, "egress"),
	{ NULL },
};

static double
number(struct reading *reading, const json_t *root, const char *path)
{
	return json_number_value(reading_get(reading, root, path, ASSAY_FIELD_NUMBER));
}

/* A subject, a peer and a port each have exactly one of their fields. */
static void
expect_one_field(struct reading *reading, const json_t *choice)
{
	size_t count = 0;
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)choice, key, value)
		count += !json_is_null(value);
	if (count != 1)
		reading_doubt(reading, choice, choice ? "" : "spec.subject",
			      "must have exactly one field, or the policy is refused");
}

/* NULL if it has neither "namespaces" nor "pods". */
static selector *
read_pods(struct reading *reading, const json_t *choice)
{
	const json_t *spaces = reading_get(reading, choice, "namespaces", ASSAY_FIELD_GROUP);
	const json_t *pods = reading_get(reading, choice, "pods", ASSAY_FIELD_GROUP);

	expect_one_field(reading, choice);
	if (pods == NULL)
		return spaces ? reading_selector(reading, spaces, "", OF_SPACE, NULL) : NULL;
	return selector_add(reading_selector(reading, pods, "podSelector", OF_POD, NULL),
			    reading_selector(reading, pods, "namespaceSelector", OF_SPACE, NULL));
}

static void
read_peer(struct reading *reading, struct rule *rule, const json_t *peer)
{
	const json_t *nodes = reading_get(reading, peer, "nodes", ASSAY_FIELD_GROUP);
	selector *pods = read_pods(reading, peer);

	if (pods != NULL)
		rule_add_pods(rule, pods);
	if (nodes != NULL)
		rule_add_peer(rule, PEER_NODES, "nodes of the cluster")->broad = true;
	reading_add_blocks(reading, rule, peer, "networks", &net_anywhere);
	assay_json_each (name, reading_get(reading, peer, "domainNames", ASSAY_FIELD_TEXTS)) {
		rule_add_peer(rule, PEER_NAME, json_string_value(name));
		if (rule->action != ALLOW)
			reading_doubt(reading, peer, "domainNames",
				      "is only for a rule that allows");
	}
}

static void
read_port(struct reading *reading, struct rule *rule, const json_t *port)
{
	const char *name = reading_text(reading, port, "namedPort");
	const json_t *one = reading_get(reading, port, "portNumber", ASSAY_FIELD_GROUP);
	const json_t *range = reading_get(reading, port, "portRange", ASSAY_FIELD_GROUP);

	if (name != NULL)
		reading_add_named_port(reading, rule, NET_PORTLESS, name);
	else
		reading_add_ports(reading, rule, port, reading_protocol(reading, one ?: range),
				  number(reading, one ?: range, one ? "port" : "start"),
				  number(reading, one ?: range, one ? "port" : "end"));
}

static void
read_protocol(struct reading *reading, struct rule *rule, const json_t *choice)
{
	static const char *const keys[] = {
		[NET_TCP] = "tcp", [NET_UDP] = "udp", [NET_SCTP] = "sctp"
	};
	const char *name = reading_text(reading, choice, "destinationNamedPort");

	if (name != NULL)
		reading_add_named_port(reading, rule, NET_PORTLESS, name);
	for (enum net_protocol protocol = NET_TCP; protocol < NET_PORTLESS; protocol++) {
		const json_t *match =
			reading_get(reading, choice, keys[protocol], ASSAY_FIELD_GROUP);
		const json_t *port =
			reading_get(reading, match, "destinationPort", ASSAY_FIELD_GROUP);
		bool ranges = reading_get(reading, port, "range", ASSAY_FIELD_GROUP);

		if (port != NULL)
			reading_add_ports(reading, rule, port, protocol,
					  number(reading, port, ranges ? "range.start" : "number"),
					  number(reading, port, ranges ? "range.end" : "number"));
		else if (match != NULL)
			reading_add_ports(reading, rule, match, protocol, 1, NET_LAST_PORT);
	}
}

static enum action
read_action(struct reading *reading, const json_t *written)
{
	const char *action = reading_text(reading, written, "action") ?: "";

	if (strcmp(action, reading->kind == &cluster_policy_kind ? "Accept" : "Allow") == 0)
		return ALLOW;
	if (strcmp(action, "Pass") == 0 && reading->kind != &baseline_policy_kind)
		return PASS;
	if (strcmp(action, "Deny") != 0)
		reading_doubt(reading, written, "action", "is no action of this kind of policy");
	return DENY;
}

static void
read_rule(struct reading *reading, const json_t *written, enum direction direction)
{
	const char *side = direction == EGRESS ? "to" : "from";
	struct rule *rule =
		reading_add_rule(reading, direction, read_action(reading, written), written);
	const json_t *peers = reading_get(reading, written, side, ASSAY_FIELD_GROUPS);
	const json_t *ports = reading_get(reading, written, "ports", ASSAY_FIELD_GROUPS);
	const json_t *protocols = reading_get(reading, written, "protocols", ASSAY_FIELD_GROUPS);

	rule->blocks_pods = YES;
	if (json_array_size(peers) == 0)
		reading_doubt(reading, written, side, "is empty, so the policy is refused");
	assay_json_each (peer, peers)
		read_peer(reading, rule, peer);
	assay_json_each (port, ports ?: protocols) {
		expect_one_field(reading, port);
		(ports ? read_port : read_protocol)(reading, rule, port);
	}
	if (ports == NULL && protocols == NULL)
		net_set_add(&rule->ports, &net_every_port);
	else if (json_array_size(ports ?: protocols) == 0 ||
		 (protocols && (ports || reading->kind != &cluster_policy_kind)))
		reading_doubt(reading, written, protocols ? "protocols" : "ports",
			      "is not valid here, so the policy is refused");
}

static void
read_policy(struct reading *reading, const json_t *resource)
{
	const json_t *spec = reading_get(reading, resource, "spec", ASSAY_FIELD_GROUP);
	struct policy *policy = reading_start(reading, spec);
	const char *tier = reading->kind == &admin_policy_kind ? "Admin"
			   : reading->kind == &baseline_policy_kind
				   ? "Baseline"
				   : reading_text(reading, spec, "tier");
	selector *subject =
		read_pods(reading, reading_get(reading, spec, "subject", ASSAY_FIELD_GROUP));
	bool baseline = g_strcmp0(tier, "Baseline") == 0;

	if (!baseline && g_strcmp0(tier, "Admin") != 0)
		reading_doubt(reading, resource, "spec.tier", "is neither Admin nor Baseline");
	policy->tier = baseline ? "kube-baseline" : "kube-admin";
	policy->tier_order = baseline ? TIER_BASELINE : TIER_ADMIN;
	policy->order = number(reading, spec, "priority");
	if (reading->kind != &baseline_policy_kind &&
	    (!json_object_get(spec, "priority") || policy->order < 0 || policy->order > 1000))
		reading_doubt(reading, resource, "spec.priority", "is not from 0 to 1000");
	if (subject != NULL)
		selector_add(policy->subject, subject);
	for (enum direction direction = INGRESS; direction <= EGRESS; direction++)
		assay_json_each (written, reading_rules(reading, spec,
							direction == EGRESS ? "egress" : "ingress",
							direction)) {
			policy->governs[direction] = true;
			read_rule(reading, written, direction);
		}
}

const struct policy_kind admin_policy_kind = {
	{ GROUP, "AdminNetworkPolicy", "adminnetworkpolicies" },
	DIALECT_ADMIN,
	POLICY_FIELDS(spec_fields),
	read_policy,
};

const struct policy_kind baseline_policy_kind = {
	{ GROUP, "BaselineAdminNetworkPolicy", "baselineadminnetworkpolicies" },
	DIALECT_ADMIN,
	POLICY_FIELDS(spec_fields),
	read_policy,
};

const struct policy_kind cluster_policy_kind = {
	{ GROUP, "ClusterNetworkPolicy", "clusternetworkpolicies" },
	DIALECT_ADMIN,
	POLICY_FIELDS(spec_fields),
	read_policy,
};
