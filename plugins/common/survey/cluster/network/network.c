/* Where each pod can connect, by the network policies of its cluster. */
#include "../parts.h"
#include "destinations.h"
#include "kinds.h"
#include "neighbours.h"
#include "standing.h"

#define NOT_COMPLETE "that these are all the policies"
#define NOT_ENFORCED "that a network plugin enforces them"

struct network {
	GPtrArray *policies;
	json_t *spaces; /* the labels of each Namespace */
	struct enforcers enforcers;
	bool supplied; /* some policy was, other than in a template */
	bool calico_stored;
};

static void *
create(void)
{
	struct network *network = g_new0(struct network, 1);

	network->policies = g_ptr_array_new_with_free_func((GDestroyNotify)policy_free);
	network->spaces = json_object();
	enforcers_init(&network->enforcers);
	return network;
}

static void
destroy(void *state)
{
	struct network *network = state;

	g_ptr_array_unref(network->policies);
	json_decref(network->spaces);
	enforcers_clear(&network->enforcers);
	g_free(network);
}

/* A Namespace that is supplied twice with different labels counts as not supplied. */
static void
take_space(struct network *network, struct cluster *cluster, const json_t *resource)
{
	const char *name = cluster_name_of(cluster, resource);
	json_t *written = assay_json_at(resource, "/metadata/labels");
	json_auto_t *labels = json_is_object(written) ? json_copy(written) : json_object();
	const json_t *before = json_object_get(network->spaces, name);

	json_object_del(labels, NAME_KEY);
	json_object_set(network->spaces, name,
			!before || json_equal(before, labels) ? labels : json_null());
}

static bool
take(void *state, struct cluster *cluster, const struct capture_item *item)
{
	struct network *network = state;
	const char *name = kube_kind(item->value);

	if (cluster_is(item->value, "", "Namespace")) {
		take_space(network, cluster, item->value);
		return true;
	}
	if (cluster_is(item->value, template_kind.listed.group, template_kind.listed.kind))
		policy_read(&template_kind, cluster, item, network->policies);
	for (const struct policy_kind *const *kind = policy_kinds; *kind; kind++) {
		const struct cluster_kind *listed = &(*kind)->listed;

		if (!g_str_equal(name, listed->kind) ||
		    !cluster_is(item->value, listed->group, name))
			continue;
		policy_read(*kind, cluster, item, network->policies);
		network->supplied |= !g_str_equal(name, "Tier") && !g_str_has_suffix(name, "Set");
		network->calico_stored |= g_str_equal(listed->group, CALICO_STORE);
		return true;
	}
	return enforcers_take(&network->enforcers, cluster, item);
}

/* In Cilium's "always" mode, a pod that no policy selects is isolated too. */
static void
add_cilium_default(struct network *network)
{
	struct policy *policy = policy_new_blank(&cilium_clusterwide_kind, NULL, NULL);

	policy->title = "Cilium's default denial";
	policy->place = network->enforcers.cilium_place;
	policy->isolates[INGRESS] = policy->isolates[EGRESS] = true;
	g_ptr_array_add(network->policies, policy);
	network->supplied = true;
}

/* Where no policy was supplied at all, that a pod has none shows nothing. */
static void
review_chains(const struct network *network, const struct standing *standing, struct group *group,
	      const struct link *absent)
{
	const struct enforcers *enforcers = &network->enforcers;
	bool known = network->supplied || group->like->host_network ||
		     cluster_coverage(standing->cluster, "networking.k8s.io", "NetworkPolicy",
				      group->like->space) == CLUSTER_COMPLETE;

	for (enum direction direction = INGRESS; direction <= EGRESS; direction++) {
		GArray *chain = group->chains[direction];

		standing_review(standing, chain, direction);
		if (enforcers->cilium_off && enforcers->somewhere == 0)
			g_array_set_size(chain, 0);
		else if (chain->len == 0 && !known)
			g_array_append_val(chain, *absent);
	}
}

/* What a pass has to take the owner's word for. */
enum gap {
	GAP_COMPLETE = 1,
	GAP_ENFORCED = 2,
};

static const char *const gap_words[] = {
	[GAP_COMPLETE] = "Nothing shows " NOT_COMPLETE,
	[GAP_ENFORCED] = "Nothing shows that a network plugin enforces the policies",
	[GAP_COMPLETE | GAP_ENFORCED] = "Nothing shows " NOT_COMPLETE ", or " NOT_ENFORCED,
};

static unsigned
gaps_of(const struct standing *standing, const struct group *group, enum direction direction)
{
	const GArray *chain = group->chains[direction];
	unsigned gaps = standing_is_complete(standing, group->like->space) ? 0 : GAP_COMPLETE;
	unsigned dialects = 0;

	for (guint i = 0; i < chain->len; i++)
		dialects |= 1U << chain_link(chain, i)->policy->kind->dialect;
	each_of (const struct cluster_pod, pod, group->pods)
		if (dialects & ~enforcers_of(standing->enforcers, pod))
			return gaps | GAP_ENFORCED;
	return gaps;
}

/* Calico knows a pod by its interface. kube-router knows it by the address that it sends from. */
static bool
may_forge_address(const struct enforcers *enforcers, const struct cluster_pod *pod)
{
	if (enforcers_of(enforcers, pod) != 1U << DIALECT_KUBERNETES)
		return false;
	cluster_each_container (container, pod)
		for (const char *const *name = ASSAY_LIST("ALL", "NET_ADMIN", "NET_RAW"); *name;
		     name++)
			if (assay_sandbox_find(container->sandbox, ASSAY_FACT_CAPABILITIES, *name))
				return true;
	return false;
}

static void
give_destinations(const struct standing *standing, const struct group *group, GHashTable *known)
{
	const GArray *chain = group->chains[EGRESS];
	g_autoptr(GBytes) key = g_bytes_new(chain->data, chain->len * sizeof(struct link));
	assay_sandbox *found = g_hash_table_lookup(known, key);
	const char *word = gap_words[gaps_of(standing, group, EGRESS)];
	const struct enforcers *enforcers = standing->enforcers;

	if (found == NULL)
		g_hash_table_insert(known, g_steal_pointer(&key), found = destinations_find(chain));
	each_of (const struct cluster_pod, pod, group->pods) {
		bool forges = may_forge_address(enforcers, pod);

		cluster_each_sandbox (sandbox, pod) {
			const char *outside = assay_sandbox_doubt_of(sandbox, ASSAY_FACT_EGRESS);

			/* What gets round its policies, such as a second network, leads to others
			 * too. */
			if (outside != NULL)
				assay_sandbox_doubt(sandbox, ASSAY_FACT_NEIGHBOURS, "%s", outside);
			destinations_give(sandbox, found,
					  enforcers->cilium_off ? &enforcers->cilium_place
								: &pod->place);
			if (word != NULL)
				assay_sandbox_take_word(sandbox, ASSAY_FACT_EGRESS, word);
			if (forges)
				assay_sandbox_take_word(sandbox, FACTS_NETWORK,
							"With NET_ADMIN or NET_RAW it can send "
							"from another address, and nothing shows "
							"that its network plugin stops that");
			assay_sandbox_caveat(
				sandbox, ASSAY_FACT_EGRESS,
				"Some network plugins always let a pod reach its own node");
		}
	}
}

/* Whether a sandbox has neighbours rests on the policies of all the others as well. */
static const char *
word_on_neighbours(const struct standing *standing, const struct groups *groups)
{
	unsigned gaps = 0;

	each_of (const struct group, group, groups->all)
		for (enum direction direction = INGRESS; direction <= EGRESS; direction++) {
			const GArray *chain = group->chains[direction];
			const char *word = NULL;

			gaps |= gaps_of(standing, group, direction);
			for (guint i = 0; word == NULL && i < chain->len; i++)
				word = assay_sandbox_word_of(chain_link(chain, i)->policy->notes,
							     direction_facts(direction));
			if (word != NULL)
				return word;
		}
	return gap_words[gaps];
}

static void
give_all(const struct standing *standing, const struct groups *groups)
{
	g_autoptr(GHashTable) known =
		g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				      (GDestroyNotify)assay_sandbox_free);
	const char *word = word_on_neighbours(standing, groups);

	each_of (const struct group, group, groups->all) {
		if (group->like->host_network)
			continue;
		give_destinations(standing, group, known);
		each_of (const struct cluster_pod, pod, group->pods)
			cluster_each_sandbox (sandbox, pod) {
				if (word != NULL)
					assay_sandbox_take_word(sandbox, ASSAY_FACT_NEIGHBOURS,
								word);
				assay_sandbox_caveat(sandbox, ASSAY_FACT_NEIGHBOURS,
						     "Only the sandboxes of this step count");
			}
	}
	neighbours_give(standing->cluster, groups);
}

static bool
was_listed(struct cluster *cluster, const GPtrArray *pods)
{
	each_of (const struct cluster_pod, pod, pods)
		if (cluster_coverage(cluster, "networking.k8s.io", "NetworkPolicy", pod->space) !=
		    CLUSTER_SUPPLIED)
			return true;
	return false;
}

static void
apply(void *state, struct cluster *cluster, const GPtrArray *pods)
{
	struct network *network = state;
	const struct standing standing = { cluster, network->policies, &network->enforcers,
					   network->calico_stored };
	struct groups groups;
	const char *name;
	json_t *labels;
	void *next;

	if (network->enforcers.cilium_always)
		add_cilium_default(network);
	if (network->policies->len == 0 && !network->supplied && !network->enforcers.cilium_off &&
	    !was_listed(cluster, pods))
		return;
	json_object_foreach_safe (network->spaces, next, name, labels)
		if (json_is_null(labels))
			json_object_del(network->spaces, name);
	standing_settle(&standing, pods, network->spaces);
	groups_make(&groups, cluster, pods, network->policies, network->spaces);

	struct policy *unknown = policy_new_blank(&network_policy_kind, NULL, NULL);
	const struct link absent = { unknown, "No network policy was supplied for it" };

	each_of (struct group, group, groups.all)
		review_chains(network, &standing, group, &absent);
	give_all(&standing, &groups);
	groups_clear(&groups);
	policy_free(unknown);
}

static const struct cluster_kind kinds[] = {
	{ "", "Namespace", "namespaces" },
	{ NULL },
};

static const struct cluster_kind *
further_kind(size_t index)
{
	return policy_kinds[index] ? &policy_kinds[index]->listed : NULL;
}

bool
network_has_field(const char *const *path)
{
	for (const struct policy_kind *const *kind = policy_kinds; *kind; kind++)
		if ((*kind)->fields != NULL && assay_field_table_names((*kind)->fields, path))
			return true;
	return false;
}

const struct cluster_part network_part = { kinds, create, destroy, take, apply, further_kind };
