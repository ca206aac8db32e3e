/* Whether a pod is given its service account's token, and which Secrets are such tokens. */
#include "parts.h"

#include <string.h>

#define TOKEN (ASSAY_FACT_SECRETS | ASSAY_FACT_CLUSTER_RIGHTS)

static const struct assay_field_rule fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_READ("automountServiceAccountToken"),
	ASSAY_FIELD_IRRELEVANT("A pod gets one of these only by naming it", "secrets"),
	ASSAY_FIELD_IRRELEVANT("Only the node sees these credentials", "imagePullSecrets"),
	{ NULL },
};

/* For these, a cloud's admission hook or metadata service hands the pod credentials. */
static const char *const cloud_identities[] = { "eks.amazonaws.com/role-arn",
						"iam.gke.io/gcp-service-account", NULL };

static void
check(struct reader *reader, const json_t *account)
{
	const json_t *annotations = assay_json_at(account, "/metadata/annotations");

	reader_flag(reader, TOKEN, account, "automountServiceAccountToken");
	for (const char *const *key = cloud_identities; *key; key++)
		if (!assay_field_is_empty(json_object_get(annotations, *key))) {
			reader_cite_key(reader, annotations, *key);
			reader_doubt(reader, ASSAY_FACT_SECRETS,
				     "gives the pods of its account credentials for a cloud");
		}
}

static const struct cluster_kind kinds[] = {
	{ "", "ServiceAccount", "serviceaccounts", true, .fields = fields, .facts = TOKEN,
	  .cited = "automountServiceAccountToken", .check = check },
	{ NULL },
};

static void *
create(void)
{
	return json_object();
}

static void
destroy(void *tokens)
{
	json_decref(tokens);
}

/* Secrets are never asked for, but one among the files says what it is. */
static bool
take(void *tokens, G_GNUC_UNUSED struct cluster *cluster, const struct capture_item *item)
{
	if (cluster_is(item->value, "", "Secret") &&
	    assay_json_is(item->value, "type", "kubernetes.io/service-account-token"))
		json_object_set_new(tokens,
				    assay_json_string_at(item->value, "/metadata/name") ?: "",
				    json_true());
	return false;
}

/* The pod's own setting comes before its account's. With neither, the token is mounted. */
static void
mount_token(struct cluster *cluster, const struct cluster_pod *pod,
	    struct cluster_container *container)
{
	const struct stored *account = stored_find(cluster, kinds, pod->space, pod->account);
	assay_sandbox *sandbox = container->sandbox;
	enum cluster_token token = pod->token;

	if (account != NULL)
		stored_cite(sandbox, account);
	else if (stored_coverage(cluster, kinds, pod->space) == CLUSTER_FORBIDDEN)
		assay_sandbox_doubt(
			sandbox, ASSAY_FACT_SECRETS,
			"Its ServiceAccount could not be listed, and may give it credentials");
	if (token == CLUSTER_TOKEN_UNKNOWN && account != NULL &&
	    account->space_given != pod->space_given)
		assay_sandbox_take_word(sandbox, TOKEN,
					"Either it or its account names no namespace, and is taken "
					"to be in \"default\"");
	if (token == CLUSTER_TOKEN_UNKNOWN && account != NULL) {
		token = json_is_false(
				json_object_get(account->value, "automountServiceAccountToken"))
				? CLUSTER_TOKEN_NONE
				: CLUSTER_TOKEN_HELD;
		if (token == CLUSTER_TOKEN_HELD)
			cluster_cite(sandbox, &pod->token_place);
	} else {
		cluster_cite(sandbox, &pod->token_place);
	}
	if (token == CLUSTER_TOKEN_HELD)
		assay_sandbox_add(sandbox, ASSAY_FACT_SECRETS, "a service account token");
	if (token == CLUSTER_TOKEN_UNKNOWN)
		assay_sandbox_doubt(
			sandbox, ASSAY_FACT_SECRETS,
			"It gets a service account token unless the account says otherwise; "
			"set automountServiceAccountToken to false");
	container->token = MAX(container->token, token);
}

static bool
names_the_cluster(const char *lower)
{
	return strstr(lower, "kube") || strstr(lower, "k8s");
}

/* A Secret can hold another account's token, or a kubeconfig. Only its name can hint at that. */
static void
doubt_secrets(const json_t *tokens, const struct cluster_container *container)
{
	assay_json_each (secret, container->secrets) {
		const char *name = assay_json_string_or(secret, "name", "");
		const char *key = assay_json_string(secret, "key");
		g_autofree char *words = g_strconcat(
			name, " ", assay_json_string_or(secret, "use", ""), " ", key, NULL);
		g_autofree char *lower = g_ascii_strdown(words, -1);

		if (json_object_get(tokens, name) || names_the_cluster(lower) ||
		    (key ? g_str_equal(key, "token") : strstr(lower, "token") != NULL)) {
			assay_sandbox_cite(container->sandbox, NULL, 0, NULL);
			assay_sandbox_doubt(
				container->sandbox, ASSAY_FACT_CLUSTER_RIGHTS,
				"The Secret %.253s may hold a credential for the cluster", name);
		}
		assay_sandbox_caveat(container->sandbox, ASSAY_FACT_CLUSTER_RIGHTS,
				     "The Secrets that it is given were not read, and one could "
				     "hold another credential");
	}
}

static void
doubt_variables(assay_sandbox *sandbox)
{
	const struct assay_item *variable;

	for (size_t i = 0; (variable = assay_sandbox_item(sandbox, ASSAY_FACT_ENVIRONMENT, i));
	     i++) {
		g_autofree char *lower = g_ascii_strdown(variable->name, -1);

		if (!names_the_cluster(lower) ||
		    !(strstr(lower, "config") || strstr(lower, "token") || strstr(lower, "key")))
			continue;
		cluster_cite(sandbox, &variable->place);
		assay_sandbox_doubt(sandbox, ASSAY_FACT_CLUSTER_RIGHTS,
				    "The variable %.253s may give it a credential for the cluster",
				    variable->name);
	}
}

static void
apply(void *tokens, struct cluster *cluster, const GPtrArray *pods)
{
	cluster_each_pod (pod, pods)
		cluster_each_container (container, pod) {
			mount_token(cluster, pod, container);
			doubt_secrets(tokens, container);
			doubt_variables(container->sandbox);
		}
}

const struct cluster_part accounts_part = { kinds, create, destroy, take, apply };
