/* What runs a pod. A class counts by its handler, since anyone can give it any name. */
#include "../confinement.h"
#include "parts.h"

#define RUNTIME (ASSAY_FACT_ISOLATION | ASSAY_FACT_SYSCALL_FILTER)

static const struct assay_field_rule fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_READ("handler"),
	ASSAY_FIELD_IRRELEVANT("They say where its pods run, and what they cost", "overhead",
			       "scheduling"),
	{ NULL },
};

static const struct cluster_kind kinds[] = {
	{ "node.k8s.io", "RuntimeClass", "runtimeclasses", .fields = fields, .facts = RUNTIME,
	  .cited = "handler" },
	{ NULL },
};

static void
read_class(struct cluster *cluster, const struct cluster_pod *pod, assay_sandbox *sandbox)
{
	const struct stored *class = stored_find(cluster, kinds, NULL, pod->runtime_class);
	const char *handler = class ? assay_json_string(class->value, "handler") : NULL;

	cluster_cite(sandbox, &pod->class_place);
	if (pod->runtime_class == NULL) {
		assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_SHARED_KERNEL);
		return;
	}
	if (handler == NULL) {
		assay_sandbox_doubt(sandbox, RUNTIME,
				    "The RuntimeClass %.253s %s, so what runs it is not known",
				    pod->runtime_class,
				    class ? "has no handler"
					  : stored_absence(cluster, kinds, NULL));

		/* Its name can still cast doubt on the rest. */
		confinement_read_runtime(&(struct reader){ .sandbox = sandbox },
					 pod->runtime_class);
		return;
	}
	stored_cite(sandbox, class);
	confinement_read_runtime(&(struct reader){ .sandbox = sandbox }, handler);
	confinement_set_runtime(sandbox, handler);
	if (!assay_sandbox_get(sandbox, ASSAY_FACT_ISOLATION, NULL))
		assay_sandbox_doubt(sandbox, RUNTIME,
				    "Its runtime may not apply the seccomp profile");

	g_autofree char *caveat = g_strdup_printf(
		"Its class has the handler %.253s; the node decides what that name starts",
		handler);

	assay_sandbox_caveat(sandbox, ASSAY_FACT_ISOLATION, caveat);
}

static void
apply(G_GNUC_UNUSED void *state, struct cluster *cluster, const GPtrArray *pods)
{
	cluster_each_pod (pod, pods)
		cluster_each_container (container, pod)
			read_class(cluster, pod, container->sandbox);
}

const struct cluster_part runtime_class_part = { kinds, .apply = apply };
