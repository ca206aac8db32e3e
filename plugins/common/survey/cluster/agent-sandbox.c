/* kubernetes-sigs/agent-sandbox, at v1alpha1 and v1beta1: what its controllers change in a pod, and
 * what a claim adds to the sandboxes of a template. The network part reads a template's policy. */
#include "../confinement.h"
#include "parts.h"

#include <string.h>

#define CORE "agents.x-k8s.io"
#define EXTENSIONS "extensions." CORE
#define NETWORK (ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS)
#define EVERYTHING (ASSAY_FACTS_ALL | ASSAY_FACT_CLUSTER_RIGHTS)
#define CLAIMED (FACTS_SECRETS | ASSAY_FACT_MOUNTS | NETWORK)

#define BLUEPRINT_FIELDS                                                                           \
	ASSAY_FIELD_PART(EVERYTHING, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("metadata", "spec")),      \
			 "podTemplate"),                                                           \
		ASSAY_FIELD_READ("volumeClaimTemplates"),                                          \
		ASSAY_FIELD_IRRELEVANT("A name gives no route to it", "service")

static const struct assay_field_rule sandbox_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(EVERYTHING,
			 ASSAY_FIELD_TABLE(BLUEPRINT_FIELDS,
					   ASSAY_FIELD_IRRELEVANT(
						   "They say when it runs", "operatingMode",
						   "replicas", "shutdownPolicy", "shutdownTime")),
			 "spec"),
	{ NULL },
};

static const struct assay_field_rule template_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(
		EVERYTHING,
		ASSAY_FIELD_TABLE(
			BLUEPRINT_FIELDS,
			ASSAY_FIELD_READ("networkPolicy", "networkPolicyManagement"),
			ASSAY_FIELD_DOUBTS_UNLESS(
				ASSAY_LIST("\"Disallowed\"", "\"\""), ASSAY_FACT_ENVIRONMENT,
				"lets a claim add variables", "envVarsInjectionPolicy"),
			ASSAY_FIELD_DOUBTS_UNLESS(
				ASSAY_LIST("\"Disallowed\"", "\"\""), ASSAY_FACT_MOUNTS,
				"lets a claim choose its volumes", "volumeClaimTemplatesPolicy")),
		"spec"),
	{ NULL },
};

static const struct assay_field_rule pool_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(
		CLAIMED,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_READ("sandboxTemplateRef"),
			ASSAY_FIELD_IRRELEVANT("They say how many wait, and when they are replaced",
					       "replicas", "updateStrategy")),
		"spec"),
	{ NULL },
};

static const struct assay_field_rule added_metadata_fields[] = {
	ASSAY_FIELD_PART(0, annotation_fields, "annotations"),
	ASSAY_FIELD_DOUBTS(NETWORK, "adds labels, by which other policies may select it", "labels"),
	{ NULL },
};

static const struct assay_field_rule claim_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(
		CLAIMED,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_READ("sandboxTemplateRef", "warmPoolRef"),
			ASSAY_FIELD_PART(CLAIMED, added_metadata_fields, "additionalPodMetadata"),
			ASSAY_FIELD_PART(FACTS_SECRETS,
					 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("containerName", "name",
									    "value")),
					 "env"),
			ASSAY_FIELD_IRRELEVANT("The template's own setting allows these or not",
					       "volumeClaimTemplates"),
			ASSAY_FIELD_IRRELEVANT("They say when it starts and ends", "lifecycle",
					       "warmpool")),
		"spec"),
	{ NULL },
};

enum {
	SANDBOX,
	TEMPLATE,
	POOL,
	CLAIM
};

static const struct cluster_kind kinds[] = {
	[SANDBOX] = { CORE, "Sandbox", "sandboxes", true, .fields = sandbox_fields,
		      .facts = EVERYTHING, .cited = "spec" },
	[TEMPLATE] = { EXTENSIONS, "SandboxTemplate", "sandboxtemplates", true,
		       .fields = template_fields, .facts = EVERYTHING, .cited = "spec" },
	[POOL] = { EXTENSIONS, "SandboxWarmPool", "sandboxwarmpools", true, .fields = pool_fields,
		   .facts = CLAIMED, .cited = "spec" },
	[CLAIM] = { EXTENSIONS, "SandboxClaim", "sandboxclaims", true, .fields = claim_fields,
		    .facts = CLAIMED, .cited = "spec.env" },
	{ NULL },
};

/* The 32-bit FNV-1a hash, by which its labels stand for a name. */
json_t *
agent_sandbox_hash(const char *name)
{
	guint32 hash = 2166136261U;

	for (; *name; name++)
		hash = (guint32)(((guint64)(hash ^ (guchar)*name) * 16777619U) & G_MAXUINT32);
	return assay_json_format("%08x", hash);
}

static bool
is_managed(const json_t *sandbox)
{
	assay_json_each (owner, assay_json_at(sandbox, "/metadata/ownerReferences"))
		if (assay_json_true(owner, "controller") &&
		    g_str_has_prefix(assay_json_string_or(owner, "apiVersion", ""), EXTENSIONS "/"))
			return true;
	return false;
}

void
agent_sandbox_adjust(struct cluster_pod *pod, const json_t *resource)
{
	bool template = cluster_is(resource, EXTENSIONS, "SandboxTemplate");
	const json_t *own = assay_json_at(resource, "/metadata/labels");
	const char *key;
	json_t *value;
	void *next;

	if (!template && !cluster_is(resource, CORE, "Sandbox"))
		return;
	json_object_foreach_safe (pod->labels, next, key, value)
		if (g_str_has_prefix(key, CORE "/") || g_str_has_prefix(key, EXTENSIONS "/"))
			json_object_del(pod->labels, key);
	pod->several = pod->replicated = template;
	if (template) {
		json_object_set_new(pod->labels, AGENT_SANDBOX_TEMPLATE_LABEL,
				    agent_sandbox_hash(pod->name));

		/* Each of its sandboxes has this label, with a value of its own. */
		json_object_set_new(pod->labels, CORE "/sandbox-name-hash", json_string(""));
		if (pod->token == CLUSTER_TOKEN_UNKNOWN)
			pod->token = CLUSTER_TOKEN_NONE;
		return;
	}
	json_object_set_new(pod->labels, CORE "/sandbox-name-hash", agent_sandbox_hash(pod->name));
	assay_json_copy(pod->labels, own, CORE "/created-by");
	if (is_managed(resource)) {
		assay_json_copy(pod->labels, own, AGENT_SANDBOX_TEMPLATE_LABEL);
		assay_json_copy(pod->labels, own, CORE "/warm-pool-sandbox");
	}
}

/* A variable goes to the container that it names, or else to the first. */
static void
add_variables(const struct stored *claim, const struct cluster_pod *pod, struct survey *survey)
{
	assay_json_each (variable, assay_json_at(claim->value, "/spec/env")) {
		const char *wanted = assay_json_string_or(variable, "containerName", "");

		cluster_each_container (container, pod) {
			if (*wanted ? strcmp(wanted, container->name) != 0
				    : container->role != NULL)
				continue;
			cluster_cite(container->sandbox, &claim->place);
			if (!assay_field_is_empty(json_object_get(variable, "value")))
				reader_add_variable(
					&(struct reader){ survey, .sandbox = container->sandbox },
					assay_json_string_or(variable, "name", ""));
			break;
		}
	}
}

static void
apply_claim(struct cluster *cluster, const struct stored *claim, GHashTable *templates)
{
	const struct stored *pool =
		stored_find(cluster, &kinds[POOL], claim->space,
			    assay_json_string_at(claim->value, "/spec/warmPoolRef/name"));
	const char *name =
		assay_json_string_at((pool ?: claim)->value, "/spec/sandboxTemplateRef/name");
	const struct stored *template = stored_find(cluster, &kinds[TEMPLATE], claim->space, name);
	const GPtrArray *pods = g_hash_table_lookup(templates, template);

	if (pods == NULL) {
		g_autofree char *what = g_strdup_printf("The SandboxClaim %.253s in %s",
							claim->name, claim->place.file);

		/* A live cluster shows the sandbox that the claim was given. */
		if (stored_coverage(cluster, &kinds[SANDBOX], claim->space) != CLUSTER_COMPLETE)
			assay_unexamined(cluster_survey(cluster)->step, NULL, what,
					 "its warm pool or template was not supplied; add them to "
					 "this step");
		return;
	}
	cluster_each_pod (pod, pods) {
		cluster_each_container (container, pod) {
			if (pool != NULL)
				stored_cite(container->sandbox, pool);
			stored_cite(container->sandbox, claim);
		}
		if (g_strv_contains(
			    ASSAY_LIST("Allowed", "Overrides"),
			    assay_json_string_at(template->value, "/spec/envVarsInjectionPolicy")
				    ?: ""))
			add_variables(claim, pod, cluster_survey(cluster));
	}
}

static void
apply(G_GNUC_UNUSED void *state, struct cluster *cluster, const GPtrArray *pods)
{
	g_autoptr(GHashTable) templates =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

	cluster_each_pod (pod, pods) {
		bool template = g_str_equal(pod->kind, kinds[TEMPLATE].kind);
		const struct stored *holder =
			template || g_str_equal(pod->kind, kinds[SANDBOX].kind)
				? stored_find(cluster, &kinds[template ? TEMPLATE : SANDBOX],
					      pod->space, pod->name)
				: NULL;

		if (holder == NULL)
			continue;
		cluster_each_container (container, pod)
			stored_cite(container->sandbox, holder);
		if (!g_hash_table_contains(templates, holder))
			g_hash_table_insert(templates, (void *)holder,
					    g_ptr_array_new_null_terminated(1, NULL, TRUE));
		g_ptr_array_add(g_hash_table_lookup(templates, holder), pod);
	}
	stored_each (claim, stored_all(cluster, &kinds[CLAIM], NULL))
		apply_claim(cluster, claim, templates);
}

const struct cluster_part agent_sandbox_part = { kinds, .apply = apply };
