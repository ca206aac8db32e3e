/* What RBAC lets a pod's token do, beyond the discovery and self-review that every account has. */
#include "parts.h"

#include <common/kube/select.h>

#include <string.h>

#define RIGHTS ASSAY_FACT_CLUSTER_RIGHTS
#define RBAC "rbac.authorization.k8s.io"
#define ACCOUNT_USER "User system:serviceaccount:"
#define ACCOUNT_GROUP "Group system:serviceaccounts:"
#define SOME_ACCOUNTS "Accounts of a namespace"

/* A few rights are enough to fail an account, and to show why. */
#define LISTED_LIMIT 8

static const struct assay_field_rule role_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(RIGHTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("apiGroups", "nonResourceURLs",
							    "resourceNames", "resources", "verbs")),
			 "rules"),
	ASSAY_FIELD_PART(RIGHTS, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("clusterRoleSelectors")),
			 "aggregationRule"),
	{ NULL },
};

static const struct assay_field_rule binding_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(RIGHTS, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("apiGroup", "kind", "name")),
			 "roleRef"),
	ASSAY_FIELD_PART(
		RIGHTS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("apiGroup", "kind", "name", "namespace")),
		"subjects"),
	{ NULL },
};

static void
check_role(struct reader *reader, const json_t *role)
{
	assay_json_each (rule, reader_get(reader, RIGHTS, role, "rules", ASSAY_FIELD_GROUPS))
		for (const char *const *key =
			     ASSAY_LIST("apiGroups", "nonResourceURLs", "resources", "verbs");
		     *key; key++)
			reader_get(reader, RIGHTS, rule, *key, ASSAY_FIELD_TEXTS);
	reader_each (selector, reader,
		     reader_get(reader, RIGHTS, role, "aggregationRule.clusterRoleSelectors",
				ASSAY_FIELD_LIST))
		if (!kube_selector_is_sound(selector))
			reader_doubt(reader, RIGHTS, "is not a label selector");
}

static void
check_binding(struct reader *reader, const json_t *binding)
{
	reader_each (subject, reader,
		     reader_get(reader, RIGHTS, binding, "subjects", ASSAY_FIELD_GROUPS))
		if (!g_strv_contains(ASSAY_LIST("ServiceAccount", "User", "Group"),
				     assay_json_string_or(subject, "kind", "")) ||
		    assay_json_string(subject, "name") == NULL)
			reader_doubt(reader, RIGHTS,
				     "is not an account, user or group with a name");
}

enum {
	ROLE,
	CLUSTER_ROLE,
	BINDING,
	CLUSTER_BINDING,
	KIND_COUNT
};

static const struct cluster_kind kinds[] = {
	[ROLE] = { RBAC, "Role", "roles", true, true, role_fields, RIGHTS, "rules", check_role },
	[CLUSTER_ROLE] = { RBAC, "ClusterRole", "clusterroles", false, false, role_fields, RIGHTS,
			   "rules", check_role },
	[BINDING] = { RBAC, "RoleBinding", "rolebindings", true, true, binding_fields, RIGHTS,
		      "roleRef", check_binding },
	[CLUSTER_BINDING] = { RBAC, "ClusterRoleBinding", "clusterrolebindings", false, false,
			      binding_fields, RIGHTS, "roleRef", check_binding },
	{ NULL },
};

/* The roles that every cluster has, for when they are named but not supplied. */
static const char *const harmless_roles[] = {
	"system:basic-user",	     "system:cluster-trust-bundle-discovery",	"system:discovery",
	"system:public-info-viewer", "system:service-account-issuer-discovery", NULL
};
static const char *const strong_roles[] = { "admin", "cluster-admin",	      "edit",
					    "view",  "system:auth-delegator", NULL };

/* What those harmless roles allow. */
static const char *const discovery_paths[] = {
	"/.well-known/openid-configuration",
	"/.well-known/openid-configuration/",
	"/api",
	"/apis",
	"/healthz",
	"/livez",
	"/openapi",
	"/openid/v1/jwks",
	"/openid/v1/jwks/",
	"/readyz",
	"/version",
	"/version/",
	NULL,
};
static const char *const discovery_trees[] = { "/api/", "/apis/", "/openapi/", NULL };
static const char *const harmless_requests[] = {
	"create authentication.k8s.io selfsubjectreviews",
	"create authorization.k8s.io selfsubjectaccessreviews",
	"create authorization.k8s.io selfsubjectrulesreviews",
	"get certificates.k8s.io clustertrustbundles",
	"list certificates.k8s.io clustertrustbundles",
	"watch certificates.k8s.io clustertrustbundles",
	NULL,
};

struct rbac {
	struct cluster *cluster;
	GHashTable *bindings; /* arrays of them, by "User NAME", "Group NAME" or "Account NAME" */
	GPtrArray *unclear;   /* those whose fields are in doubt, so that they may bind anyone */
	GHashTable *grants;   /* an assay_sandbox with what each binding gives, by the binding */
	GHashTable *accounts; /* the same for all the bindings of an account, by its name */
};

static bool
is_discovery(const char *verb, const char *path)
{
	for (const char *const *tree = discovery_trees; *tree; tree++)
		if (g_str_has_prefix(path, *tree))
			return g_str_equal(verb, "get");
	return g_str_equal(verb, "get") && g_strv_contains(discovery_paths, path);
}

/* The rule's list of paths or resources, if it allows more of those than every account has. */
static const json_t *
beyond_defaults(const json_t *rule, bool everywhere)
{
	const json_t *paths = everywhere ? json_object_get(rule, "nonResourceURLs") : NULL;
	const json_t *resources = json_object_get(rule, "resources");

	assay_json_each (verb, json_object_get(rule, "verbs")) {
		assay_json_each (path, paths)
			if (!is_discovery(json_string_value(verb) ?: "",
					  json_string_value(path) ?: ""))
				return paths;
		assay_json_each (group, json_object_get(rule, "apiGroups"))
			assay_json_each (resource, resources) {
				g_autofree char *request =
					g_strjoin(" ", json_string_value(verb) ?: "",
						  json_string_value(group) ?: "",
						  json_string_value(resource) ?: "", NULL);

				if (!g_strv_contains(harmless_requests, request))
					return resources;
			}
	}
	return NULL;
}

static void
add_right(assay_sandbox *grant, const struct stored *binding, const char *what)
{
	g_autofree char *right = g_strdup_printf(
		"%.300s %s%.253s (%s %.253s)", what, *binding->space ? "in " : "everywhere",
		binding->space, binding->kind->kind, binding->name);

	cluster_cite(grant, &binding->place);
	if (assay_sandbox_item(grant, RIGHTS, LISTED_LIMIT - 1) == NULL)
		assay_sandbox_add(grant, RIGHTS, right);
}

static void
add_rules(assay_sandbox *grant, const struct stored *binding, const struct stored *role)
{
	stored_cite(grant, role);
	assay_json_each (rule, json_object_get(role->value, "rules")) {
		const json_t *things =
			beyond_defaults(rule, binding->kind == &kinds[CLUSTER_BINDING]);

		if (things == NULL)
			continue;

		g_autofree char *verbs = assay_json_join(json_object_get(rule, "verbs"), "/");
		g_autofree char *names = assay_json_join(things, "/");
		g_autofree char *what = g_strdup_printf(
			"%s %s%s", strchr(verbs, '*') ? "do anything to" : verbs,
			json_array_size(json_object_get(rule, "resourceNames")) > 0 ? "certain "
										    : "",
			assay_json_holds(things, "*") ? "everything" : names);

		add_right(grant, binding, what);
	}
}

/* Files seldom hold the cluster's own roles, which a selector takes in all the same. */
static void
add_default_roles(const struct rbac *rbac, assay_sandbox *grant, const struct stored *binding,
		  const json_t *selector)
{
	if (stored_coverage(rbac->cluster, &kinds[CLUSTER_ROLE], NULL) == CLUSTER_COMPLETE)
		return;
	for (const char *const *name = ASSAY_LIST("view", "edit", "admin"); *name; name++) {
		g_autofree char *role = g_strconcat("system:aggregate-to-", *name, NULL);
		g_autofree char *key = g_strconcat(RBAC "/aggregate-to-", *name, NULL);
		g_autofree char *what = g_strconcat("act as the role ", role, NULL);
		json_auto_t *labels = json_pack("{s:s,s:s}", key, "true",
						"kubernetes.io/bootstrapping", "rbac-defaults");

		if (kube_selector_fits(selector, labels) &&
		    !stored_find(rbac->cluster, &kinds[CLUSTER_ROLE], NULL, role))
			add_right(grant, binding, what);
	}
}

/* A role that aggregates is given the rules of the roles that it selects, which may aggregate too.
 */
static void
add_role(const struct rbac *rbac, assay_sandbox *grant, const struct stored *binding,
	 const struct stored *role)
{
	g_autoptr(GPtrArray) roles = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	g_ptr_array_add(roles, (void *)role);
	for (guint i = 0; i < roles->len && !assay_sandbox_item(grant, RIGHTS, LISTED_LIMIT - 1);
	     i++) {
		role = roles->pdata[i];
		add_rules(grant, binding, role);
		assay_json_each (selector, assay_json_at(role->value,
							 "/aggregationRule/clusterRoleSelectors")) {
			if (!kube_selector_is_sound(selector))
				continue;
			add_default_roles(rbac, grant, binding, selector);
			stored_each (other, stored_all(rbac->cluster, &kinds[CLUSTER_ROLE], NULL))
				if (kube_selector_fits(
					    selector,
					    assay_json_at(other->value, "/metadata/labels")) &&
				    g_hash_table_add(seen, (void *)other))
					g_ptr_array_add(roles, (void *)other);
		}
	}
}

static assay_sandbox *
read_binding(const struct rbac *rbac, const struct stored *binding)
{
	const json_t *reference = json_object_get(binding->value, "roleRef");
	const char *name = assay_json_string_or(reference, "name", "");
	bool shared = assay_json_is(reference, "kind", "ClusterRole");
	const struct cluster_kind *kind = &kinds[shared ? CLUSTER_ROLE : ROLE];
	const struct stored *role =
		stored_find(rbac->cluster, kind, shared ? NULL : binding->space, name);
	assay_sandbox *grant = assay_sandbox_new("", "", binding->place.file);
	g_autofree char *whole = g_strdup_printf("act as the role %.253s", name);

	stored_cite(grant, binding);
	if (role != NULL)
		add_role(rbac, grant, binding, role);
	else if (stored_coverage(rbac->cluster, kind, NULL) == CLUSTER_COMPLETE)
		return grant;
	else if (shared && g_strv_contains(strong_roles, name))
		add_right(grant, binding, whole);
	else if (!shared || !g_strv_contains(harmless_roles, name))
		assay_sandbox_doubt(grant, RIGHTS, "It is bound to the %s %.253s, which %s",
				    kind->kind, name, stored_absence(rbac->cluster, kind, NULL));
	return grant;
}

static const assay_sandbox *
grant_of(struct rbac *rbac, const struct stored *binding)
{
	if (!g_hash_table_contains(rbac->grants, binding))
		g_hash_table_insert(rbac->grants, (void *)binding, read_binding(rbac, binding));
	return g_hash_table_lookup(rbac->grants, binding);
}

static void
index_under(struct rbac *rbac, char *subject, const struct stored *binding)
{
	GPtrArray *list = g_hash_table_lookup(rbac->bindings, subject);

	list = list ? g_ptr_array_ref(list) : g_ptr_array_new_null_terminated(1, NULL, TRUE);
	g_ptr_array_add(list, (void *)binding);
	g_hash_table_insert(rbac->bindings, subject, list);
}

/* A pod that names no namespace may be in the one that such a user or group names. */
static void
index_unplaced(struct rbac *rbac, const char *subject, const struct stored *binding)
{
	if (g_str_has_prefix(subject, ACCOUNT_USER))
		index_under(rbac, g_strconcat("Account ", strrchr(subject, ':') + 1, NULL),
			    binding);
	else if (g_str_has_prefix(subject, ACCOUNT_GROUP))
		index_under(rbac, g_strdup(SOME_ACCOUNTS), binding);
}

static void
index_binding(struct rbac *rbac, const struct stored *binding)
{
	if (binding->has_strange_fields)
		g_ptr_array_add(rbac->unclear, (void *)binding);
	assay_json_each (subject, json_object_get(binding->value, "subjects")) {
		const char *name = assay_json_string_or(subject, "name", "");
		const char *space = assay_json_string_or(subject, "namespace", "");

		if (!assay_json_is(subject, "kind", "ServiceAccount")) {
			char *key = g_strconcat(assay_json_string_or(subject, "kind", ""), " ",
						name, NULL);

			index_unplaced(rbac, key, binding);
			index_under(rbac, key, binding);
			continue;
		}
		index_under(
			rbac,
			g_strconcat(ACCOUNT_USER, *space ? space : binding->space, ":", name, NULL),
			binding);
		index_under(rbac, g_strconcat("Account ", name, NULL), binding);
		if (*space == '\0' && (!binding->space_given || !*binding->space))
			index_under(rbac, g_strconcat("Unplaced ", name, NULL), binding);
	}
}

static void
copy_rights(assay_sandbox *sandbox, const assay_sandbox *from)
{
	const struct assay_item *right;

	sandbox_copy_remarks(sandbox, from);
	for (size_t i = 0; (right = assay_sandbox_item(from, RIGHTS, i)) &&
			   !assay_sandbox_item(sandbox, RIGHTS, LISTED_LIMIT - 1);
	     i++) {
		cluster_cite(sandbox, &right->place);
		assay_sandbox_add(sandbox, RIGHTS, right->name);
	}
}

/* For rights that may be another's. why is followed by the first of them. */
static void
suspect_rights(assay_sandbox *sandbox, const assay_sandbox *from, const char *why)
{
	const struct assay_item *right = assay_sandbox_item(from, RIGHTS, 0);

	sandbox_copy_remarks(sandbox, from);
	if (right == NULL)
		return;
	cluster_cite(sandbox, &right->place);
	assay_sandbox_doubt(sandbox, RIGHTS, "%s %s", why, right->name);
}

static assay_sandbox *
read_account(struct rbac *rbac, const struct cluster_pod *pod)
{
	assay_sandbox *account = assay_sandbox_new("", "", pod->place.file);
	g_autofree char *user = g_strconcat(ACCOUNT_USER, pod->space, ":", pod->account, NULL);
	g_autofree char *group = g_strconcat(ACCOUNT_GROUP, pod->space, NULL);
	g_autofree char *namesake =
		g_strconcat(pod->space_given ? "Unplaced " : "Account ", pod->account, NULL);
	const GPtrArray *bindings;

	for (const char *const *subject = ASSAY_LIST(user, group, "Group system:serviceaccounts",
						     "Group system:authenticated");
	     *subject; subject++)
		if ((bindings = g_hash_table_lookup(rbac->bindings, *subject)) != NULL)
			stored_each (binding, bindings)
				copy_rights(account, grant_of(rbac, binding));
	for (const char *const *subject =
		     ASSAY_LIST(namesake, pod->space_given ? NULL : SOME_ACCOUNTS);
	     *subject; subject++)
		if ((bindings = g_hash_table_lookup(rbac->bindings, *subject)) != NULL)
			stored_each (binding, bindings)
				suspect_rights(
					account, grant_of(rbac, binding),
					"The files do not give every namespace, and an account of "
					"the same name may");
	stored_each (binding, rbac->unclear)
		sandbox_copy_remarks(account, binding->notes);
	for (size_t i = BINDING; i < KIND_COUNT; i++)
		if (stored_coverage(rbac->cluster, &kinds[i], NULL) == CLUSTER_FORBIDDEN)
			assay_sandbox_doubt(account, RIGHTS,
					    "The cluster's %ss could not all be listed",
					    kinds[i].kind);
		else if (stored_coverage(rbac->cluster, &kinds[i], NULL) == CLUSTER_SUPPLIED)
			assay_sandbox_take_word(
				account, RIGHTS,
				"The files are taken to hold the bindings of every namespace");
	return account;
}

/* These need no token. Clusters that kubeadm makes publish their own address in kube-public. */
static assay_sandbox *
read_anonymous(struct rbac *rbac)
{
	assay_sandbox *anyone = assay_sandbox_new("", "", NULL);
	const GPtrArray *bindings;

	for (const char *const *subject =
		     ASSAY_LIST("User system:anonymous", "Group system:unauthenticated");
	     *subject; subject++)
		if ((bindings = g_hash_table_lookup(rbac->bindings, *subject)) != NULL)
			stored_each (binding, bindings)
				if (strcmp(binding->space, "kube-public") != 0)
					suspect_rights(anyone, grant_of(rbac, binding),
						       "If the API server takes requests without a "
						       "token, it may");
	return anyone;
}

static void
judge(struct rbac *rbac, const struct cluster_pod *pod, const struct cluster_container *container)
{
	cluster_cite(container->sandbox, &pod->token_place);
	assay_sandbox_set(container->sandbox, RIGHTS, true);
	if (container->token == CLUSTER_TOKEN_NONE)
		return;

	g_autofree char *key =
		g_strconcat(pod->space_given ? pod->space : "", "/", pod->account, NULL);
	assay_sandbox *account = g_hash_table_lookup(rbac->accounts, key);

	if (account == NULL)
		g_hash_table_insert(rbac->accounts, g_steal_pointer(&key),
				    account = read_account(rbac, pod));
	if (container->token == CLUSTER_TOKEN_HELD)
		copy_rights(container->sandbox, account);
	else
		suspect_rights(
			container->sandbox, account,
			"Whether it has a token for the cluster is not shown; with one it may");
}

static void
apply(G_GNUC_UNUSED void *state, struct cluster *cluster, const GPtrArray *pods)
{
	g_autoptr(GHashTable) bindings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							       (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) unclear = g_ptr_array_new_null_terminated(0, NULL, TRUE);
	g_autoptr(GHashTable) grants =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)assay_sandbox_free);
	g_autoptr(GHashTable) accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							       (GDestroyNotify)assay_sandbox_free);
	struct rbac rbac = { cluster, bindings, unclear, grants, accounts };

	for (size_t i = BINDING; i < KIND_COUNT; i++)
		stored_each (binding, stored_all(cluster, &kinds[i], NULL))
			index_binding(&rbac, binding);

	g_autoptr(assay_sandbox) anyone = read_anonymous(&rbac);
	bool open = assay_sandbox_doubt_of(anyone, RIGHTS) != NULL;

	cluster_each_pod (pod, pods)
		cluster_each_container (container, pod) {
			judge(&rbac, pod, container);
			if (open)
				sandbox_copy_remarks(container->sandbox, anyone);
		}
}

const struct cluster_part rights_part = { kinds, .apply = apply };
