/* What a pod gets when it does not say: a memory limit from its namespace, and a process limit and
 * a seccomp profile from the kubelet. */
#include "parts.h"

#include <string.h>

#define MEMORY ASSAY_FACT_MEMORY_LIMIT
#define PROCESSES ASSAY_FACT_PROCESS_LIMIT
#define FILTER ASSAY_FACT_SYSCALL_FILTER
#define KUBELETS_WORD "The kubelet settings that were supplied are taken to be those of its node"

static const struct assay_field_rule range_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(MEMORY,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(
				 MEMORY,
				 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("default", "max", "type"),
						   ASSAY_FIELD_IRRELEVANT(
							   "They give no limit", "defaultRequest",
							   "maxLimitRequestRatio", "min")),
				 "limits")),
			 "spec"),
	{ NULL },
};

static const struct cluster_kind kinds[] = {
	{ "", "LimitRange", "limitranges", true, .fields = range_fields, .facts = MEMORY,
	  .cited = "spec.limits" },
	{ NULL },
};

/* Of the kubelets that were supplied. No other setting of theirs can weaken these two. */
struct kubelets {
	size_t count, limiting, filtering;
	double processes; /* the highest limit */
	struct assay_place processes_place, filter_place;
};

double
kube_quantity(const json_t *value)
{
	static const char *const suffixes[] = { "",   "",  "k",	 "Ki", "M",  "Mi", "G",
						"Gi", "T", "Ti", "P",  "Pi", "E",  "Ei" };
	const char *text = json_string_value(value);
	char *suffix;

	if (text == NULL)
		return json_is_number(value) ? json_number_value(value) : -1;

	double decimal = g_ascii_strtod(text, &suffix);
	double binary = decimal;

	if (suffix == text)
		return -1;
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i += 2) {
		if (strcmp(suffix, suffixes[i]) == 0)
			return decimal;
		if (strcmp(suffix, suffixes[i + 1]) == 0)
			return binary;
		decimal *= 1000;
		binary *= 1024;
	}
	return strcmp(suffix, "m") == 0 ? g_ascii_strtod(text, NULL) / 1000 : -1;
}

bool
limits_is_configz(const json_t *value)
{
	return json_object_size(value) == 1 &&
	       json_is_object(json_object_get(value, "kubeletconfig"));
}

static void *
create(void)
{
	return g_new0(struct kubelets, 1);
}

static bool
take(void *state, struct cluster *cluster, const struct capture_item *item)
{
	struct kubelets *kubelets = state;
	bool configz = limits_is_configz(item->value);

	if (!configz && !cluster_is(item->value, "kubelet.config.k8s.io", "KubeletConfiguration"))
		return false;

	const json_t *settings =
		configz ? json_object_get(item->value, "kubeletconfig") : item->value;
	double limit = json_number_value(json_object_get(settings, "podPidsLimit"));

	kubelets->count++;
	kubelets->limiting +=
		limit >= 1 && !json_is_false(json_object_get(settings, "cgroupsPerQOS"));
	kubelets->filtering += assay_json_true(settings, "seccompDefault");
	if (kubelets->count == 1 || limit > kubelets->processes) {
		kubelets->processes = limit;
		kubelets->processes_place = cluster_place(cluster, item, settings, "podPidsLimit");
	}
	kubelets->filter_place = cluster_place(cluster, item, settings, "seccompDefault");
	return true;
}

/* A range's maximum is also its default. If several give one, any of them may come first. */
static void
apply_ranges(struct cluster *cluster, const struct cluster_pod *pod, assay_sandbox *sandbox)
{
	const struct stored *loosest = NULL;
	double limit = 0;

	stored_each (range, stored_all(cluster, kinds, pod->space))
		assay_json_each (entry, assay_json_at(range->value, "/spec/limits")) {
			double amount =
				kube_quantity(assay_json_at(entry, "/default/memory")
						      ?: assay_json_at(entry, "/max/memory"));

			if (assay_json_is(entry, "type", "Container") && amount > limit) {
				limit = amount;
				loosest = range;
			}
		}
	if (loosest == NULL && stored_coverage(cluster, kinds, pod->space) == CLUSTER_FORBIDDEN) {
		/* A doubt leaves a failure standing, so that is withdrawn first. */
		assay_sandbox_set(sandbox, MEMORY, 1);
		assay_sandbox_doubt(
			sandbox, MEMORY,
			"It sets no limit on memory, and the LimitRanges could not be listed");
	}
	if (loosest == NULL)
		return;
	cluster_cite(sandbox, &loosest->place);
	sandbox_set_limit(sandbox, MEMORY, limit);
	stored_cite(sandbox, loosest);
}

static void
apply_process_limit(const struct kubelets *kubelets, assay_sandbox *sandbox)
{
	cluster_cite(sandbox, &kubelets->processes_place);
	if (kubelets->count == 0)
		assay_sandbox_doubt(
			sandbox, PROCESSES,
			"The node sets the process limit (podPidsLimit); a pod does not show it");
	else if (!assay_sandbox_is(sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_SHARED_KERNEL))
		assay_sandbox_doubt(sandbox, PROCESSES,
				    "podPidsLimit counts the node's processes, and its runtime may "
				    "keep its own");
	else if (kubelets->limiting == 0)
		assay_sandbox_set(sandbox, PROCESSES, 0);
	else if (kubelets->limiting < kubelets->count)
		assay_sandbox_doubt(sandbox, PROCESSES,
				    "Only some of the kubelets set podPidsLimit");
	else
		sandbox_set_limit(sandbox, PROCESSES, kubelets->processes);
	if (kubelets->count > 0)
		assay_sandbox_take_word(sandbox, PROCESSES, KUBELETS_WORD);
}

static void
apply_profile(const struct kubelets *kubelets, const struct cluster_container *container)
{
	bool all = kubelets->count > 0 && kubelets->filtering == kubelets->count &&
		   !container->unconfined;

	cluster_cite(container->sandbox, all ? &kubelets->filter_place : &container->profile_place);
	if (!all && !container->unconfined)
		assay_sandbox_doubt(
			container->sandbox, FILTER,
			"No seccompProfile is set, so it has none unless the node has a default");
	assay_sandbox_set(container->sandbox, FILTER, all);
	if (all)
		assay_sandbox_take_word(container->sandbox, FILTER, KUBELETS_WORD);
}

static void
apply(void *kubelets, struct cluster *cluster, const GPtrArray *pods)
{
	cluster_each_pod (pod, pods)
		cluster_each_container (container, pod) {
			/* A pod that was admitted already shows the defaults that it was given. */
			if (!pod->admitted && g_strcmp0(container->role, "ephemeral") != 0 &&
			    container->lacks_memory_limit)
				apply_ranges(cluster, pod, container->sandbox);
			apply_process_limit(kubelets, container->sandbox);
			if (container->profile_place.file != NULL)
				apply_profile(kubelets, container);
		}
}

const struct cluster_part limits_part = { kinds, create, g_free, take, apply };
