/* CiliumNetworkPolicy and CiliumClusterwideNetworkPolicy. The API server stores a policy that
 * Cilium finds invalid, and Cilium then ignores all of it. */
#include "kinds.h"

#include <string.h>

#define SPACE_KEY "io.kubernetes.pod.namespace"
#define SPACE_LABELS "io.cilium.k8s.namespace.labels."
#define IGNORED ", so Cilium may ignore the policy"

#define BLOCK_FIELDS(facts)                                                                        \
	ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("cidr", "except"),                                      \
			  ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"\""), facts,                     \
						    "names a group of blocks, which is not read",  \
						    "cidrGroupRef", "cidrGroupSelector"))

#define RULE_FIELDS(facts, side)                                                                   \
	ASSAY_FIELD_READ(side "CIDR", side "Entities"),                                            \
		ASSAY_FIELD_PART(facts, BLOCK_FIELDS(facts), side "CIDRSet"),                      \
		ASSAY_FIELD_PART(facts, selector_fields, side "Endpoints", side "Nodes"),          \
		ASSAY_FIELD_DOUBTS(facts, "takes addresses from a cloud provider", side "Groups"), \
		ASSAY_FIELD_DOUBTS(facts, "changes what other rules mean", side "Requires"),       \
		ASSAY_FIELD_IRRELEVANT("The same peers can still be reached", "authentication"),   \
		ASSAY_FIELD_IRRELEVANT("ICMP counts as a whole, whatever its type", "icmps"),      \
		ASSAY_FIELD_PART(facts, port_fields, "toPorts")

static const struct assay_field_rule port_fields[] = {
	ASSAY_FIELD_PART(FACTS_NETWORK,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("endPort", "port", "protocol")),
			 "ports"),
	ASSAY_FIELD_PART(FACTS_NETWORK,
			 ASSAY_FIELD_TABLE(
				 ASSAY_FIELD_IRRELEVANT("Any resolver is a limit of a pass", "dns"),
				 ASSAY_FIELD_IRRELEVANT("The same addresses can still be reached",
							"http", "kafka", "l7", "l7proto")),
			 "rules"),
	ASSAY_FIELD_IRRELEVANT("The same addresses can still be reached", "originatingTLS",
			       "serverNames", "terminatingTLS"),
	ASSAY_FIELD_DOUBTS(FACTS_NETWORK, "hands its traffic to a proxy that may send it anywhere",
			   "listener"),
	{ NULL },
};

static const struct assay_field_rule ingress_fields[] = {
	RULE_FIELDS(FACTS_INGRESS, "from"),
	{ NULL },
};

static const struct assay_field_rule egress_fields[] = {
	RULE_FIELDS(FACTS_EGRESS, "to"),
	ASSAY_FIELD_PART(FACTS_EGRESS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("matchName", "matchPattern")),
			 "toFQDNs"),
	ASSAY_FIELD_PART(
		FACTS_EGRESS,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_PART(
				FACTS_EGRESS,
				ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("namespace", "serviceName")),
				"k8sService"),
			ASSAY_FIELD_DOUBTS(FACTS_EGRESS, "selects Services, which are not read",
					   "k8sServiceSelector")),
		"toServices"),
	{ NULL },
};

static const struct assay_field_rule spec_fields[] = {
	ASSAY_FIELD_PART(FACTS_NETWORK, selector_fields, "endpointSelector", "nodeSelector"),
	ASSAY_FIELD_PART(FACTS_NETWORK, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("egress", "ingress")),
			 "enableDefaultDeny"),
	ASSAY_FIELD_PART(FACTS_INGRESS, ingress_fields, "ingress", "ingressDeny"),
	ASSAY_FIELD_PART(FACTS_EGRESS, egress_fields, "egress", "egressDeny"),
	ASSAY_FIELD_IRRELEVANT("They describe the policy", "description", "labels", "log"),
	{ NULL },
};

static const struct assay_field_rule fields[] = {
	ASSAY_FIELD_READ("apiVersion", "kind", "metadata", "status"),
	ASSAY_FIELD_PART(FACTS_POLICY, spec_fields, "spec", "specs"),
	{ NULL },
};

/* A key may start with its source. Cilium adds labels for a pod's namespace and service account,
 * and by default leaves out those that differ between replicas, and most of Kubernetes' own. */
static selector *
test_label(enum test test, enum scope scope, const char *key, json_t *values)
{
	if (g_str_has_prefix(key, "k8s:") || g_str_has_prefix(key, "any:"))
		key += strlen("k8s:");
	if (strcmp(key, SPACE_KEY) == 0)
		return selector_of_label(test, OF_SPACE, NAME_KEY, values);
	if (g_str_has_prefix(key, SPACE_LABELS))
		return selector_of_label(test, OF_SPACE, key + strlen(SPACE_LABELS), values);
	if (strcmp(key, "io.cilium.k8s.policy.serviceaccount") == 0)
		return selector_of_label(test, OF_ACCOUNT, NAME_KEY, values);
	if (strchr(key, ':') == NULL &&
	    (g_str_has_prefix(key, "io.cilium.") || g_str_has_prefix(key, "io.kubernetes") ||
	     (strstr(key, "kubernetes.io") && !g_str_has_prefix(key, "app.kubernetes.io")) ||
	     g_strv_contains(ASSAY_LIST("controller-revision-hash", "controller-uid",
					"pod-template-generation", "pod-template-hash"),
			     key)))
		return selector_new(TEST_UNSURE);
	return selector_of_label(test, scope, key, values);
}

/* Cilium puts a policy's own namespace in place of any that its subject names. */
static selector *
test_subject_label(enum test test, enum scope scope, const char *key, json_t *values)
{
	return test == TEST_IN && strcmp(key, "k8s:" SPACE_KEY) == 0
		       ? selector_new(TEST_ALL)
		       : test_label(test, scope, key, values);
}

struct keys {
	bool name_space, label_space, foreign;
};

static void
note_key(const selector *test, void *state)
{
	struct keys *keys = state;

	keys->label_space |= test->scope == OF_SPACE;
	keys->name_space |= test->scope == OF_SPACE && strcmp(test->key, NAME_KEY) == 0;
	keys->foreign |= strchr(test->key, ':') != NULL;
}

static void
read_endpoints(struct reading *reading, struct rule *rule, const json_t *written)
{
	selector *pods = reading_selector(reading, written, "", OF_POD, test_label);
	struct keys keys = { 0 };

	selector_visit(pods, note_key, &keys);
	if (reading->policy->space != NULL && !keys.label_space)
		selector_add(pods, selector_equals(OF_SPACE, NAME_KEY, reading->policy->space));
	if (keys.foreign || ((reading->policy->space != NULL || keys.name_space) &&
			     selector_matches(pods, &(struct labelled){ .kind = "" }) != NO))
		reading_skip(reading, written, "", "may also select what is outside the cluster");
	rule_add_pods(rule, pods);
}

static void
read_entity(struct reading *reading, struct rule *rule, const json_t *written, const char *key,
	    const char *entity)
{
	if (strcmp(entity, "all") == 0) {
		rule_add_everyone(rule);
	} else if (g_strv_contains(ASSAY_LIST("world", "world-ipv4", "world-ipv6"), entity)) {
		rule_add_world(rule, strchr(entity, '4')   ? &net_ipv4
				     : strchr(entity, '6') ? &net_ipv6
							   : &net_anywhere);
	} else if (g_strv_contains(ASSAY_LIST("cluster", "cluster-mesh"), entity)) {
		rule_add_pods(rule, selector_new(TEST_ALL));
		rule_add_peer(rule, PEER_NODES, "every node")->broad = true;
	} else if (strcmp(entity, "remote-node") == 0) {
		rule_add_peer(rule, PEER_NODES, "every other node")->broad = true;
	} else if (g_strv_contains(ASSAY_LIST("host", "kube-apiserver"), entity)) {
		rule_add_peer(rule, PEER_NODES, *entity == 'h' ? "its own node" : "the API server");
	} else if (g_strv_contains(ASSAY_LIST("health", "ingress", "init", "unmanaged"), entity)) {
		g_autofree char *text = g_strdup_printf("Cilium's %s endpoints", entity);

		/* No sandbox that runs under a policy is among these. */
		rule_add_peer(rule, PEER_NODES, text);
	} else if (strcmp(entity, "none") != 0) {
		reading_doubt(reading, written, key, "names an unknown entity" IGNORED);
	}
}

static void
read_name(struct reading *reading, struct rule *rule, const json_t *written)
{
	const char *name = reading_text(reading, written, "matchName");
	const char *pattern = reading_text(reading, written, "matchPattern");
	const char *text = name ?: pattern ?: "";

	if ((name && (pattern || strchr(name, '*'))) || !*text || rule->action != ALLOW ||
	    text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.*")] != '\0')
		reading_doubt(reading, written, "", "is not valid" IGNORED);
	else
		rule_add_peer(rule, PEER_NAME, text);
}

static void
read_service(struct reading *reading, struct rule *rule, const json_t *written)
{
	g_autofree char *text =
		g_strdup_printf("the Service %.253s/%.253s",
				reading_text(reading, written, "k8sService.namespace") ?: "*",
				reading_text(reading, written, "k8sService.serviceName") ?: "*");

	rule_add_peer(rule, PEER_SERVICE, text);
}

/* Returns how many of the fields that name peers the rule has, empty ones included. */
static int
read_peers(struct reading *reading, struct rule *rule, const json_t *written, const char *side)
{
	enum {
		BLOCKS,
		ENTITIES,
		BLOCK_SETS,
		ENDPOINTS,
		NODES,
		NAMES,
		SERVICES,
		GROUPS
	};
	static const char *const suffixes[] = { "CIDR",	 "Entities", "CIDRSet",	 "Endpoints",
						"Nodes", "FQDNs",    "Services", "Groups" };
	int count = 0;

	for (int field = BLOCKS; field <= GROUPS; field++) {
		g_autofree char *key = g_strconcat(side, suffixes[field], NULL);
		const json_t *list =
			reading_get(reading, written, key,
				    field <= ENTITIES ? ASSAY_FIELD_TEXTS : ASSAY_FIELD_GROUPS);

		count += list != NULL;
		if (list != NULL && json_array_size(list) == 0 &&
		    json_object_get(written, "toPorts"))
			reading_skip(reading, written, key,
				     "is empty, which some versions of Cilium take for every peer");
		if (field == BLOCKS)
			reading_add_blocks(reading, rule, written, key, &net_anywhere);
		assay_json_each (item, list)
			if (field == ENTITIES)
				read_entity(reading, rule, written, key, json_string_value(item));
			else if (field == BLOCK_SETS && json_object_get(item, "cidr"))
				reading_add_block(reading, rule, item);
			else if (field == ENDPOINTS)
				read_endpoints(reading, rule, item);
			else if (field == NODES)
				rule_add_peer(rule, PEER_NODES, "nodes of the cluster")->broad =
					true;
			else if (field == NAMES)
				read_name(reading, rule, item);
			else if (field == SERVICES)
				read_service(reading, rule, item);
	}
	return count;
}

static void
read_port(struct reading *reading, struct rule *rule, const json_t *written)
{
	const char *port = reading_text(reading, written, "port") ?: "0";
	const char *name = reading_text(reading, written, "protocol") ?: "";
	double last =
		json_number_value(reading_get(reading, written, "endPort", ASSAY_FIELD_NUMBER));
	bool any = g_strv_contains(ASSAY_LIST("", "ANY"), name);
	enum net_protocol only = any ? NET_PORTLESS : reading_protocol(reading, written);
	double first = g_ascii_strtod(port, NULL);

	if (port[strspn(port, G_CSET_DIGITS)] != '\0') {
		/* The name stands for its number on any pod, and that number then holds anywhere.
		 */
		each_of (struct peer, peer, rule->peers)
			if (peer->kind == PEER_ADDRESSES)
				reading_skip(reading, written, "port",
					     "is a name, whose number is not shown");
		reading_add_named_port(reading, rule, only, port);
		return;
	}
	if (first == 0 && any)
		net_set_add(&rule->ports, &net_every_port);
	for (enum net_protocol protocol = NET_TCP; protocol < NET_PORTLESS; protocol++)
		if (any || protocol == only)
			reading_add_ports(reading, rule, written, protocol, MAX(first, 1),
					  first == 0 ? NET_LAST_PORT
					  : last > 0 ? last
						     : first);
}

/* One rule is made for each item of "toPorts", which may have a DNS proxy of its own. */
static void
read_rule(struct reading *reading, const json_t *written, enum direction direction,
	  enum action action)
{
	const json_t *entries = reading_get(reading, written, "toPorts", ASSAY_FIELD_GROUPS);
	bool icmp = json_array_size(reading_get(reading, written, "icmps", ASSAY_FIELD_GROUPS)) > 0;
	struct rule *first = reading_add_rule(reading, direction, action, written);
	int fields_used = read_peers(reading, first, written, direction == EGRESS ? "to" : "from");

	if (fields_used == 0 && (icmp || json_array_size(entries) > 0))
		rule_add_everyone(first);
	if (fields_used > 1 || (icmp && json_array_size(entries) > 0))
		reading_doubt(reading, written, "", "has fields that cannot be combined" IGNORED);

	/* To deny some types of ICMP leaves the other protocols without ports. */
	if (icmp && action == ALLOW)
		first->ports = net_ports_of(NET_PORTLESS);
	else if (!icmp && json_array_size(entries) == 0)
		first->ports = net_set_ref(&net_every_port);
	assay_json_each (entry, entries) {
		struct rule *rule =
			entry_index ? reading_add_rule(reading, direction, action, written) : first;
		const json_t *ports = reading_get(reading, entry, "ports", ASSAY_FIELD_GROUPS);
		GPtrArray *own = rule->peers;

		rule->peers = g_ptr_array_ref(first->peers);
		g_ptr_array_unref(own);
		rule->blocks_pods = first->blocks_pods;
		rule->lookups_only = json_array_size(reading_get(reading, entry, "rules.dns",
								 ASSAY_FIELD_LIST)) > 0;
		assay_json_each (port, ports)
			read_port(reading, rule, port);
		if (json_array_size(ports) == 0)
			net_set_add(&rule->ports, &net_every_port);
		if (rule->lookups_only && (json_array_size(ports) == 0 || action != ALLOW))
			reading_doubt(reading, entry, "rules.dns", "is not valid here" IGNORED);
	}
}

static void
read_spec(struct reading *reading, const json_t *spec)
{
	static const char *const allowing[] = { "ingress", "egress" };
	static const char *const denying[] = { "ingressDeny", "egressDeny" };

	/* A policy for nodes governs no pod. */
	if (json_is_object(json_object_get(spec, "nodeSelector")) &&
	    json_object_get(spec, "endpointSelector") == NULL && !reading->kind->listed.namespaced)
		return;

	struct policy *policy = reading_start(reading, spec);
	const json_t *defaults = reading_get(reading, spec, "enableDefaultDeny", ASSAY_FIELD_GROUP);

	if (!json_is_object(json_object_get(spec, "endpointSelector")) ||
	    json_object_get(spec, "nodeSelector") != NULL)
		reading_doubt(reading, spec, "endpointSelector",
			      "must be its only selector" IGNORED);
	selector_add(policy->subject,
		     reading_selector(reading, spec, "endpointSelector", OF_POD,
				      policy->space ? test_subject_label : test_label));
	for (enum direction direction = INGRESS; direction <= EGRESS; direction++) {
		assay_json_each (rule, reading_rules(reading, spec, allowing[direction], direction))
			read_rule(reading, rule, direction, ALLOW);
		assay_json_each (rule, reading_rules(reading, spec, denying[direction], direction))
			read_rule(reading, rule, direction, VETO);
		policy->governs[direction] = policy->rules[direction]->len > 0;
		policy->isolates[direction] =
			policy->governs[direction] &&
			!json_is_false(reading_get(reading, defaults, allowing[direction],
						   ASSAY_FIELD_FLAG));
	}
}

static void
read_policy(struct reading *reading, const json_t *resource)
{
	const json_t *spec = reading_get(reading, resource, "spec", ASSAY_FIELD_GROUP);
	const json_t *specs = reading_get(reading, resource, "specs", ASSAY_FIELD_GROUPS);
	guint first = reading->policies->len;

	if (spec != NULL || json_array_size(specs) == 0)
		read_spec(reading, spec);
	assay_json_each (one, specs)
		read_spec(reading, one);
	reading->facts = FACTS_NETWORK;
	for (guint i = first; reading->policies->len > first + 1 && i < reading->policies->len;
	     i++) {
		const struct policy *policy = reading->policies->pdata[i];

		if (!policy->governs[INGRESS] && !policy->governs[EGRESS])
			reading_doubt(reading, policy->spec, "", "has no rule" IGNORED);
	}
	assay_json_each (condition, assay_json_at(resource, "/status/conditions"))
		if (assay_json_is(condition, "type", "Valid") &&
		    assay_json_is(condition, "status", "False"))
			reading_doubt(reading, condition, "",
				      "says that Cilium finds the policy invalid");
}

const struct policy_kind cilium_kind = {
	{ "cilium.io", "CiliumNetworkPolicy", "ciliumnetworkpolicies", true },
	DIALECT_CILIUM,
	fields,
	read_policy,
};

const struct policy_kind cilium_clusterwide_kind = {
	{ "cilium.io", "CiliumClusterwideNetworkPolicy", "ciliumclusterwidenetworkpolicies" },
	DIALECT_CILIUM,
	fields,
	read_policy,
};
