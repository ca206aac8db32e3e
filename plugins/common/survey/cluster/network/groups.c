#include "groups.h"

#include <string.h>

/* What the policies look at. */
struct sight {
	GHashTable *labels;   /* the keys of pods' labels */
	GPtrArray *keys;      /* the same, in order */
	GPtrArray *generated; /* those that a known controller may add */
	bool accounts, named_ports;
};

static void
note_test(const selector *test, void *state)
{
	struct sight *sight = state;

	sight->accounts |= test->scope == OF_ACCOUNT;
	if (test->scope != OF_POD || !g_hash_table_add(sight->labels, test->key))
		return;
	g_ptr_array_add(sight->keys, test->key);
	if (label_is_generated(test->key))
		g_ptr_array_add(sight->generated, test->key);
}

static void
note_policy(struct sight *sight, const struct policy *policy)
{
	selector_visit(policy->subject, note_test, sight);
	for (enum direction direction = INGRESS; direction <= EGRESS; direction++)
		each_of (const struct rule, rule, policy->rules[direction]) {
			sight->named_ports |= rule->named_ports->len > 0;
			each_of (const struct peer, peer, rule->peers)
				if (peer->pods != NULL)
					selector_visit(peer->pods, note_test, sight);
		}
}

static void
sign_with(GString *signature, const char *text)
{
	g_string_append_printf(signature, "%zu:%s", text ? strlen(text) + 1 : 0, text ?: "");
}

static void
sign(GString *signature, const struct cluster_pod *pod, const struct sight *sight)
{
	const char *key;
	json_t *value;

	g_string_printf(signature, "%d%d", pod->space_given, pod->host_network);
	sign_with(signature, pod->space);
	sign_with(signature,
		  sight->generated->len > 0 || !controller_is_known(pod->kind) ? pod->kind : NULL);
	sign_with(signature, sight->accounts ? pod->account : NULL);
	json_object_foreach (pod->labels, key, value)
		if (g_hash_table_contains(sight->labels, key)) {
			sign_with(signature, key);
			sign_with(signature, json_string_value(value));
		}
	assay_json_each (port, sight->named_ports ? pod->ports : NULL)
		if (assay_json_string(port, "name") != NULL) {
			g_string_append_printf(
				signature, "#%g#",
				json_number_value(json_object_get(port, "containerPort")));
			sign_with(signature, assay_json_string(port, "name"));
			sign_with(signature, assay_json_string(port, "protocol"));
		}
}

static void
file_group(struct groups *groups, struct group *group, const struct sight *sight)
{
	const struct cluster_pod *pod = group->like;
	const char *key;
	json_t *unused;

	g_ptr_array_add(group->keys, g_strdup(KEY_EVERY));
	if (pod->host_network)
		g_ptr_array_add(group->keys, g_strdup(KEY_HOST));
	label_index_add_space_keys(group->keys, &group->labelled);
	if (!pod->space_given)
		g_ptr_array_add(group->keys, label_index_key(OF_SPACE, NAME_KEY, NULL));
	if (sight->accounts)
		label_index_add_key(group->keys, &group->labelled, OF_ACCOUNT, NAME_KEY);
	json_object_foreach (pod->labels, key, unused)
		if (g_hash_table_contains(sight->labels, key))
			label_index_add_key(group->keys, &group->labelled, OF_POD, key);

	const GPtrArray *added = controller_is_known(pod->kind) ? sight->generated : sight->keys;

	each_of (const char, generated, added)
		if (json_object_get(pod->labels, generated) == NULL)
			label_index_add_key(group->keys, &group->labelled, OF_POD, generated);
	label_index_file(groups->index, group, group->keys);
}

static void
group_free(void *data)
{
	struct group *group = data;

	g_ptr_array_unref(group->pods);
	net_set_unref(group->addresses);
	g_ptr_array_unref(group->keys);
	g_array_unref(group->chains[INGRESS]);
	g_array_unref(group->chains[EGRESS]);
	g_free(group);
}

static struct group *
group_new(const struct cluster_pod *pod, const json_t *spaces)
{
	struct group group = {
		.pods = g_ptr_array_new(),
		.like = pod,
		.labelled = { pod->kind, pod->labels, pod->space,
			      json_object_get(spaces, pod->space), pod->account },
		.keys = g_ptr_array_new_with_free_func(g_free),
		.chains = { g_array_new(FALSE, FALSE, sizeof(struct link)),
			    g_array_new(FALSE, FALSE, sizeof(struct link)) },
	};

	return g_memdup2(&group, sizeof group);
}

static net_set *
addresses_of(const struct group *group)
{
	g_autoptr(GPtrArray) all = net_sets_new();

	each_of (const struct cluster_pod, pod, group->pods) {
		if (json_array_size(pod->addresses) == 0)
			return NULL;
		assay_json_each (entry, pod->addresses) {
			net_set *address =
				net_addresses_parse(assay_json_string_or(entry, "ip", ""));

			if (address == NULL)
				return NULL;
			g_ptr_array_add(all, address);
		}
	}
	return net_sets_union(all);
}

/* Why a policy may or may not select a group, or NULL if it surely does. */
static const char *
doubt_of_selection(struct cluster *cluster, const struct policy *policy, const struct group *group,
		   enum truth truth)
{
	const char *why = policy->space != NULL && policy->space != group->like->space
				  ? "one of the two names no namespace"
			  : truth == YES ? NULL
			  : group->labelled.space_labels == NULL && policy->space == NULL
				  ? "the labels of its Namespace, or others that the policy tests, "
				    "were not supplied"
				  : "the labels that the policy tests are not all shown";
	g_autofree char *sentence =
		why ? g_strdup_printf("%s may select it: %s", policy->title, why) : NULL;

	return cluster_keep(cluster, sentence);
}

static const char *
own_doubt(struct cluster *cluster, const struct policy *policy, enum direction direction)
{
	const char *doubt = policy_doubt(policy, direction);
	g_autofree char *sentence =
		doubt && policy->title ? g_strdup_printf("%s: %s", policy->title, doubt) : NULL;

	return cluster_keep(cluster, sentence ?: doubt);
}

/* A manifest with no namespace goes into whichever one it is applied to. */
static void
select_group(struct cluster *cluster, const struct policy *policy, struct group *group)
{
	const struct cluster_pod *pod = group->like;

	if (pod->host_network || (policy->space != NULL && policy->space != pod->space &&
				  policy->space_given && pod->space_given))
		return;

	enum truth truth = selector_matches(policy->subject, &group->labelled);

	for (enum direction direction = INGRESS; truth != NO && direction <= EGRESS; direction++) {
		GArray *chain = group->chains[direction];

		if (!policy->governs[direction] ||
		    (chain->len > 0 && chain_link(chain, chain->len - 1)->policy == policy))
			continue;

		struct link link = { policy,
				     own_doubt(cluster, policy, direction)
					     ?: doubt_of_selection(cluster, policy, group, truth) };

		g_array_append_val(chain, link);
	}
}

static void
select_groups(const struct groups *groups, struct cluster *cluster, const struct policy *policy)
{
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);

	label_index_narrow(groups->index, policy->subject,
			   policy->space_given ? policy->space : NULL, keys);
	each_of (const char, key, keys) {
		const GPtrArray *candidates = label_index_under(groups->index, key);

		each_of (struct group, group, candidates)
			select_group(cluster, policy, group);
	}
}

void
groups_make(struct groups *groups, struct cluster *cluster, const GPtrArray *pods,
	    const GPtrArray *policies, const json_t *spaces)
{
	g_autoptr(GHashTable) signed_as =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) keys = g_ptr_array_new();
	g_autoptr(GPtrArray) generated = g_ptr_array_new();
	g_autoptr(GPtrArray) known = g_ptr_array_new();
	g_autoptr(GString) signature = g_string_new(NULL);
	struct sight sight = { labels, keys, generated };

	groups->all = g_ptr_array_new_with_free_func(group_free);
	groups->index = label_index_new();
	each_of (const struct policy, policy, policies)
		note_policy(&sight, policy);
	each_of (struct cluster_pod, pod, pods) {
		if (pod->sandboxes->len == 0)
			continue;
		sign(signature, pod, &sight);

		struct group *group = g_hash_table_lookup(signed_as, signature->str);

		if (group == NULL) {
			group = group_new(pod, spaces);
			g_hash_table_insert(signed_as, g_strdup(signature->str), group);
			g_ptr_array_add(groups->all, group);
			file_group(groups, group, &sight);
		}
		g_ptr_array_add(group->pods, pod);
	}
	each_of (struct group, group, groups->all)
		if ((group->addresses = addresses_of(group)) != NULL)
			g_ptr_array_add(known, group->addresses);
	groups->addresses = net_sets_union(known);
	each_of (const struct policy, policy, policies)
		if (policy->governs[INGRESS] || policy->governs[EGRESS])
			select_groups(groups, cluster, policy);
}

void
groups_clear(struct groups *groups)
{
	net_set_unref(groups->addresses);
	g_hash_table_unref(groups->index);
	g_ptr_array_unref(groups->all);
}
