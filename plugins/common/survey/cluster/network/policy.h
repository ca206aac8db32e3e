/* A network policy of any kind, and what the readers of the kinds share.
 *
 * Policies lie in ordered tiers, and in order within a tier. The first rule that matches a
 * connection allows it, denies it or passes it to the next tier. If no rule of a tier matches, it
 * is denied if one of that tier's policies isolates the pod, and otherwise goes on. Whatever gets
 * through every tier is allowed. */
#ifndef NETWORK_POLICY_H
#define NETWORK_POLICY_H

#include "../cluster.h"
#include "selector.h"

#include <common/net/net.h>

enum direction {
	INGRESS,
	EGRESS,
};

/* In a field table, these say which direction of a policy a field bears on. */
#define FACTS_INGRESS ASSAY_FACT_NEIGHBOURS
#define FACTS_EGRESS ASSAY_FACT_EGRESS
#define FACTS_NETWORK (FACTS_INGRESS | FACTS_EGRESS)
#define FACTS_POLICY (FACTS_NETWORK | ASSAY_FACT_NETWORK) /* and on which of them it governs */

/* Loops over a GPtrArray of pointers to a type, declaring item. */
#define each_of(type, item, array)                                                                 \
	for (guint item##_index = 0, item##_going = 1; item##_going; item##_going = 0)             \
		for (__typeof__(type) *(item) = NULL;                                              \
		     item##_index < (array)->len && ((item) = (array)->pdata[item##_index]);       \
		     item##_index++)

enum peer_kind {
	PEER_ADDRESSES,
	PEER_NAME,
	PEER_PODS,
	PEER_NODES,
	PEER_SERVICE, /* whose pods or addresses the policy does not show */
};

struct peer {
	enum peer_kind kind;
	char *text; /* the block, the name or a description */
	bool broad; /* it is a whole network, and not a service that was picked out */
	net_set *addresses;
	selector *pods;
};

enum action {
	ALLOW,
	DENY,
	PASS,
	VETO, /* a denial that comes before every other rule of its tier */
};

struct named_port {
	const char *name;
	enum net_protocol protocol; /* NET_PORTLESS if the pod's own port says which */
};

struct rule {
	enum action action;
	struct assay_place place;
	GPtrArray *peers;
	net_set *ports;
	GArray *named_ports;
	bool lookups_only;	/* a proxy lets through nothing but DNS */
	enum truth blocks_pods; /* whether its blocks apply to the addresses of pods too */

	/* From policy_settle. */
	net_set *addresses;
	bool may_hold_pods; /* its blocks are such as pods get their addresses from */
};

/* What has to be installed for a policy to count. */
enum dialect {
	DIALECT_KUBERNETES,
	DIALECT_ADMIN,
	DIALECT_CILIUM,
	DIALECT_CALICO,
	DIALECT_OTHER,
};

/* These are Calico's numbers, which say where its own tiers and policies fit in. */
#define TIER_ADMIN 1e3
#define TIER_DEFAULT 1e6
#define TIER_BASELINE 1e7
#define ORDER_DEFAULT 1e3

struct policy {
	const struct policy_kind *kind;
	const char *space; /* NULL if it is for the whole cluster */
	bool space_given;
	const char *name, *title;
	struct assay_place place;
	json_t *spec;
	guint part;	/* its number among those of one resource */
	bool generated; /* a controller is expected to make it */

	const char *tier;
	double tier_order, order;
	selector *subject;

	/* By direction. */
	bool governs[2], isolates[2];
	GPtrArray *rules[2];

	assay_sandbox *notes; /* what is in doubt, and what the owner has set aside */
};

struct reading {
	struct reader reader;
	struct cluster *cluster;
	const struct policy_kind *kind;
	GPtrArray *policies; /* to which each is added */
	struct policy *policy;
	unsigned facts; /* of the direction that is being read */
};

struct policy_kind {
	struct cluster_kind listed;
	enum dialect dialect;
	const struct assay_field_rule *fields; /* of the whole resource */
	void (*read)(struct reading *reading, const json_t *resource);
};

#define POLICY_FIELDS(spec)                                                                        \
	ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("apiVersion", "kind", "metadata"),                      \
			  ASSAY_FIELD_IRRELEVANT("It says what came of the rest", "status"),       \
			  ASSAY_FIELD_PART(FACTS_POLICY, spec, "spec"))

extern const struct assay_field_rule selector_fields[];

/* Reads a resource into one policy or more, or none. */
void policy_read(const struct policy_kind *kind, struct cluster *cluster,
		 const struct capture_item *item, GPtrArray *policies);

/* A policy with no rules for every pod of a namespace, or of the cluster. It is in doubt unless why
 * is NULL. */
struct policy *policy_new_blank(const struct policy_kind *kind, const char *space, const char *why);

void policy_free(struct policy *policy);

/* Is called once the rules are complete. */
void policy_settle(struct policy *policy);

unsigned direction_facts(enum direction direction);
const char *policy_doubt(const struct policy *policy, enum direction direction);

/* Starts a policy in the default tier that selects every pod and governs nothing. */
struct policy *reading_start(struct reading *reading, const json_t *spec);

/* As assay_field_get. A field of the wrong type puts the policy in doubt. */
json_t *reading_get(struct reading *reading, const json_t *root, const char *path,
		    enum assay_field_type type);
const char *reading_text(struct reading *reading, const json_t *root, const char *path);

/* These cast doubt with a sentence that starts with the field. A field that is not evaluated doubts
 * its direction. One that is wrong doubts both, since the policy may be refused whole. */
void reading_skip(struct reading *reading, const json_t *root, const char *path,
		  const char *predicate);
void reading_doubt(struct reading *reading, const json_t *root, const char *path,
		   const char *predicate);

/* The rules under a key. What is read next bears only on their direction. */
json_t *reading_rules(struct reading *reading, const json_t *spec, const char *key,
		      enum direction direction);

/* Adds a rule with no peer and no port. */
struct rule *reading_add_rule(struct reading *reading, enum direction direction, enum action action,
			      const json_t *written);

/* A LabelSelector; everything if it is absent. test, if given, makes the test for each key. */
typedef selector *label_tester(enum test test, enum scope scope, const char *key, json_t *values);
selector *reading_selector(struct reading *reading, const json_t *root, const char *path,
			   enum scope scope, label_tester *tester);

/* The union of a list of blocks. */
net_set *reading_blocks(struct reading *reading, const json_t *root, const char *path);

/* Adds the "cidr" of a mapping, without its "except". */
void reading_add_block(struct reading *reading, struct rule *rule, const json_t *block);

/* Adds each of a list of blocks, as far as it lies in a set. */
void reading_add_blocks(struct reading *reading, struct rule *rule, const json_t *root,
			const char *path, const net_set *within);

/* "protocol", which is TCP if it is absent. */
enum net_protocol reading_protocol(struct reading *reading, const json_t *root);

void reading_add_ports(struct reading *reading, struct rule *rule, const json_t *root,
		       enum net_protocol protocol, double first, double last);
void reading_add_named_port(struct reading *reading, struct rule *rule, enum net_protocol protocol,
			    const char *name);

struct peer *rule_add_peer(struct rule *rule, enum peer_kind kind, const char *text);
void rule_add_addresses(struct rule *rule, const char *block, const net_set *addresses);
void rule_add_pods(struct rule *rule, selector *pods);

/* Both kinds of address, as far as they lie in a set. */
void rule_add_world(struct rule *rule, const net_set *within);

/* Every address and every pod. */
void rule_add_everyone(struct rule *rule);

#endif
