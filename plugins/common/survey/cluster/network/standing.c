#include "standing.h"

#include "kinds.h"

#include <string.h>

#define UNEVALUATED(...)                                                                           \
	(&(const struct policy_kind){ { __VA_ARGS__ }, DIALECT_OTHER, NULL, read_other })

/* It may govern any pod of its namespace, or of the cluster, and may come before every other. */
static void
read_other(struct reading *reading, const json_t *resource)
{
	struct policy *policy = reading_start(reading, json_object_get(resource, "spec"));

	policy->tier = "";
	policy->tier_order = 0;
	reading_doubt(reading, resource, "kind",
		      "is a kind of policy that assay does not evaluate");
}

const struct policy_kind *const policy_kinds[] = {
	&network_policy_kind,
	&admin_policy_kind,
	&baseline_policy_kind,
	&cluster_policy_kind,
	&cilium_kind,
	&cilium_clusterwide_kind,
	&calico_kinds[0],
	&calico_kinds[1],
	&calico_global_kinds[0],
	&calico_global_kinds[1],
	&calico_tier_kinds[0],
	&calico_tier_kinds[1],
	&calico_set_kinds[0],
	&calico_set_kinds[1],
	&calico_global_set_kinds[0],
	&calico_global_set_kinds[1],
	UNEVALUATED("crd.antrea.io", "NetworkPolicy", "networkpolicies", true),
	UNEVALUATED("crd.antrea.io", "ClusterNetworkPolicy", "clusternetworkpolicies"),
	UNEVALUATED("k8s.ovn.org", "EgressFirewall", "egressfirewalls", true),
	UNEVALUATED("networking.gke.io", "FQDNNetworkPolicy", "fqdnnetworkpolicies", true),
	UNEVALUATED("networking.k8s.aws", "ApplicationNetworkPolicy", "applicationnetworkpolicies",
		    true),
	UNEVALUATED("networking.k8s.aws", "ClusterNetworkPolicy", "clusternetworkpolicies"),
	NULL,
};

/* Calico's API server only shows what is stored, and asks for permissions of its own. */
static enum cluster_coverage
coverage_of(const struct standing *standing, const struct policy_kind *kind, const char *space)
{
	const struct cluster_kind *listed = &kind->listed;
	bool view = standing->calico_stored && strcmp(listed->group, CALICO) == 0;

	return cluster_coverage(standing->cluster, view ? CALICO_STORE : listed->group,
				listed->kind,
				listed->namespaced && !listed->everywhere ? space : NULL);
}

bool
standing_is_complete(const struct standing *standing, const char *space)
{
	for (const struct policy_kind *const *kind = policy_kinds; *kind; kind++)
		if (coverage_of(standing, *kind, space) != CLUSTER_COMPLETE)
			return false;
	return true;
}

static void
add_forbidden(const struct standing *standing, const char *space)
{
	for (const struct policy_kind *const *kind = policy_kinds; *kind; kind++) {
		if (coverage_of(standing, *kind, space) != CLUSTER_FORBIDDEN)
			continue;

		g_autofree char *why = g_strdup_printf(
			"The %s of %s could not be listed, and may allow or deny its traffic",
			(*kind)->listed.plural, (*kind)->listed.group);
		struct policy *policy = policy_new_blank(*kind, space, why);

		if (*kind != &network_policy_kind) {
			policy->tier = "";
			policy->tier_order = 0;
		}
		g_ptr_array_add(standing->policies, policy);
	}
}

static char *
identity_of(const struct policy *policy)
{
	const struct cluster_kind *kind =
		&(policy->generated ? &network_policy_kind : policy->kind)->listed;

	return g_strdup_printf("%s/%s/%s/%s/%s/%u", kind->group, kind->kind, policy->space ?: "",
			       policy->tier, policy->name, policy->part);
}

static void
set_aside(struct policy *policy)
{
	policy->governs[INGRESS] = policy->governs[EGRESS] = false;
}

/* Of two with one name, the cluster has only one. A policy that was supplied is that one, and not
 * what a template is expected to give. */
static void
settle_repeats(const struct standing *standing)
{
	g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	each_of (struct policy, policy, standing->policies) {
		g_autofree char *identity = identity_of(policy);
		struct policy *other = g_hash_table_lookup(named, identity);

		if (other == NULL || (other->generated && !policy->generated))
			g_hash_table_insert(named, g_steal_pointer(&identity), policy);
		if (other == NULL || *policy->name == '\0')
			continue;
		if (other->generated != policy->generated) {
			set_aside(policy->generated ? policy : other);
		} else if (policy->spec == other->spec || json_equal(policy->spec, other->spec)) {
			set_aside(policy);
		} else {
			for (struct policy **each = (struct policy *[]){ policy, other, NULL };
			     *each; each++)
				assay_sandbox_doubt(
					(*each)->notes, FACTS_NETWORK,
					"it was supplied twice, with different contents");
		}
	}
}

static void
doubt_unenforced(const struct standing *standing, struct policy *policy)
{
	const struct enforcers *enforcers = standing->enforcers;
	enum dialect dialect = policy->kind->dialect;
	const char *why = NULL;

	if ((dialect == DIALECT_CILIUM || dialect == DIALECT_CALICO) && enforcers->installed != 0 &&
	    !(enforcers->installed & 1U << dialect))
		why = "the cluster runs another network plugin, which does not enforce it";
	else if (dialect == DIALECT_KUBERNETES && enforcers->cilium_only)
		why = "Cilium is set to ignore this kind of policy";
	else if (policy->generated &&
		 coverage_of(standing, &network_policy_kind, policy->space) == CLUSTER_COMPLETE)
		why = "the cluster does not have the NetworkPolicy that is to be made for it";
	if (why != NULL)
		assay_sandbox_doubt(policy->notes, FACTS_NETWORK, "%s", why);
}

static int
compare_numbers(double one, double other)
{
	return (one > other) - (one < other);
}

static int
compare_policies(const void *first, const void *second)
{
	const struct policy *one = *(struct policy *const *)first;
	const struct policy *other = *(struct policy *const *)second;

	return compare_numbers(one->tier_order, other->tier_order)
		       ?: strcmp(one->tier, other->tier)
		       ?: compare_numbers(one->order, other->order)
		       ?: strcmp(one->name, other->name);
}

void
standing_settle(const struct standing *standing, const GPtrArray *pods, const json_t *labels)
{
	g_autoptr(GHashTable) spaces = g_hash_table_new(NULL, NULL);

	settle_repeats(standing);
	calico_join(standing->cluster, standing->policies, labels);
	each_of (struct policy, policy, standing->policies) {
		doubt_unenforced(standing, policy);
		policy_settle(policy);
	}
	each_of (const struct cluster_pod, pod, pods)
		if (pod->sandboxes->len > 0 && g_hash_table_add(spaces, (void *)pod->space))
			add_forbidden(standing, pod->space);
	g_ptr_array_sort(standing->policies, compare_policies);
}

static unsigned
actions_of(const struct policy *policy, enum direction direction)
{
	unsigned actions = 0;

	each_of (const struct rule, rule, policy->rules[direction])
		actions |= rule->action == VETO ? 0 : 1U << rule->action;
	return actions;
}

static void
doubt_link(const struct standing *standing, struct link *link, const char *predicate)
{
	if (link->doubt != NULL)
		return;

	g_autofree char *sentence = g_strconcat(link->policy->title, " ", predicate, NULL);

	link->doubt = cluster_keep(standing->cluster, sentence);
}

/* Only Calico breaks a tie, by name, and its versions differ in how for policies of two kinds.
 * Returns the index at which the next order starts. */
static guint
review_tie(const struct standing *standing, GArray *chain, enum direction direction, guint first)
{
	const struct policy *head = chain_link(chain, first)->policy;
	bool by_name = head->kind->dialect == DIALECT_CALICO;
	unsigned actions = 0, acting = 0;
	guint end = first;

	for (; end < chain->len; end++) {
		const struct policy *policy = chain_link(chain, end)->policy;
		unsigned own = actions_of(policy, direction);

		if (strcmp(policy->tier, head->tier) != 0 || policy->order != head->order)
			break;
		by_name &= policy->kind->dialect == DIALECT_CALICO && policy->space == head->space;
		actions |= own;
		acting += own != 0;
	}
	for (guint i = first; acting > 1 && !by_name && (actions & (actions - 1)) && i < end; i++)
		doubt_link(standing, chain_link(chain, i),
			   "has the same priority as another policy, and which comes first is not "
			   "defined");
	return end;
}

void
standing_review(const struct standing *standing, GArray *chain, enum direction direction)
{
	const unsigned rivals = 1U << DIALECT_CILIUM | 1U << DIALECT_CALICO;
	unsigned dialects = 0;

	for (guint i = 0; i < chain->len;)
		i = review_tie(standing, chain, direction, i);
	for (guint i = 0; i < chain->len; i++)
		dialects |= 1U << chain_link(chain, i)->policy->kind->dialect;
	for (guint i = 0; (dialects & rivals) == rivals && i < chain->len; i++)
		if (1U << chain_link(chain, i)->policy->kind->dialect & rivals)
			doubt_link(standing, chain_link(chain, i),
				   "may not be enforced, since both Cilium's and Calico's policies "
				   "select it");
}
