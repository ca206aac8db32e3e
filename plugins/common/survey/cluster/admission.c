/* Whether Pod Security refuses a privileged pod in a workload's namespace. */
#include "parts.h"

#define BASELINE ASSAY_FACT_BASELINE_ENFORCED
#define ENFORCE "pod-security.kubernetes.io/enforce"

static const struct assay_field_rule fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(
		BASELINE,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_IRRELEVANT("They delay its removal", "finalizers")),
		"spec"),
	{ NULL },
};

static const struct cluster_kind kinds[] = {
	{ "", "Namespace", "namespaces", .fields = fields, .facts = BASELINE,
	  .cited = "metadata.labels" },
	{ NULL },
};

/* admitted is a pod that the namespace has let in though the baseline bars it, or NULL. */
static void
judge(struct cluster *cluster, const struct cluster_pod *pod, const struct cluster_pod *admitted,
      assay_sandbox *sandbox)
{
	const struct stored *space = stored_find(cluster, kinds, NULL, pod->space);
	const char *level =
		space ? assay_json_string(assay_json_at(space->value, "/metadata/labels"), ENFORCE)
		      : NULL;
	bool refuses = level && g_strv_contains(ASSAY_LIST("baseline", "restricted"), level);

	if (space != NULL)
		stored_cite(sandbox, space);
	else
		assay_sandbox_cite(sandbox, NULL, 0, NULL);

	g_autofree char *remark =
		admitted ? g_strdup_printf(
				   "Its namespace has the pod %.253s, which %s", admitted->name,
				   admitted->privileged ? "is privileged"
							: "has a namespace or folder of the node")
			 : NULL;

	if (admitted != NULL && admitted->privileged)
		assay_sandbox_take_word(sandbox, BASELINE, remark);
	if (refuses && admitted != NULL) {
		assay_sandbox_doubt(
			sandbox, BASELINE,
			"%s. The %s level bars that, so the pod is exempt or older than the label",
			remark, level);
	} else if (refuses) {
		assay_sandbox_set(sandbox, BASELINE, true);
		assay_sandbox_caveat(sandbox, BASELINE,
				     "The API server's own settings can exempt a namespace, user "
				     "or RuntimeClass");
		if (!pod->space_given)
			assay_sandbox_take_word(
				sandbox, BASELINE,
				"It names no namespace, and is taken to run in \"default\"");
	} else if (g_strcmp0(level, "privileged") == 0 ||
		   (space != NULL && admitted != NULL && admitted->privileged)) {
		assay_sandbox_set(sandbox, BASELINE, false);
	} else if (space != NULL) {
		assay_sandbox_doubt(sandbox, BASELINE,
				    "Its namespace has no valid label " ENFORCE
				    ", so only a default of "
				    "the cluster or another policy could refuse a privileged pod");
	} else if (pod->space_given) {
		assay_sandbox_doubt(sandbox, BASELINE, "The Namespace %.253s %s", pod->space,
				    stored_absence(cluster, kinds, NULL));
	} else {
		assay_sandbox_doubt(sandbox, BASELINE, "It names no namespace");
	}
}

static void
apply(G_GNUC_UNUSED void *state, struct cluster *cluster, const GPtrArray *pods)
{
	g_autoptr(GHashTable) admitted = g_hash_table_new(NULL, NULL);

	cluster_each_pod (pod, pods)
		if (pod->admitted && !pod->idle && !pod->mirror &&
		    (pod->privileged ||
		     (pod->uses_node && !g_hash_table_contains(admitted, pod->space))))
			g_hash_table_insert(admitted, (void *)pod->space, pod);
	cluster_each_pod (pod, pods)
		cluster_each_container (container, pod)
			judge(cluster, pod, g_hash_table_lookup(admitted, pod->space),
			      container->sandbox);
}

const struct cluster_part admission_part = { kinds, .apply = apply };
