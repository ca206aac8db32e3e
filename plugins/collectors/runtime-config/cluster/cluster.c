#include "cluster.h"

#include <assay/text.h>

#include <string.h>

static const struct cluster_part *const parts[] = {
	NULL,
};

static const struct cluster_kind workload_kinds[] = {
	{ "", "Pod", "pods", true },
	{ "", "ReplicationController", "replicationcontrollers", true },
	{ "apps", "Deployment", "deployments", true },
	{ "apps", "ReplicaSet", "replicasets", true },
	{ "apps", "StatefulSet", "statefulsets", true },
	{ "apps", "DaemonSet", "daemonsets", true },
	{ "batch", "Job", "jobs", true },
	{ "batch", "CronJob", "cronjobs", true },
	{ NULL },
};

struct cluster {
	struct survey *survey;
	void *states[G_N_ELEMENTS(parts)];
	GPtrArray *pods;
	GStringChunk *texts;
	GHashTable *coverage; /* one more than an enum cluster_coverage, by coverage_key */
};

static void
pod_free(void *data)
{
	struct cluster_pod *pod = data;

	json_decref(pod->labels);
	json_decref(pod->ports);
	json_decref(pod->addresses);
	g_ptr_array_unref(pod->sandboxes);
	g_free(pod);
}

struct cluster *
cluster_new(struct survey *survey)
{
	struct cluster *cluster = g_new0(struct cluster, 1);

	cluster->survey = survey;
	cluster->pods = g_ptr_array_new_with_free_func(pod_free);
	cluster->texts = g_string_chunk_new(4096);
	cluster->coverage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (size_t i = 0; parts[i]; i++)
		cluster->states[i] = parts[i]->create();
	return cluster;
}

void
cluster_free(struct cluster *cluster)
{
	for (size_t i = 0; parts[i]; i++)
		parts[i]->destroy(cluster->states[i]);
	g_ptr_array_unref(cluster->pods);
	g_string_chunk_free(cluster->texts);
	g_hash_table_unref(cluster->coverage);
	g_free(cluster);
}

struct survey *
cluster_survey(const struct cluster *cluster)
{
	return cluster->survey;
}

bool
cluster_take(struct cluster *cluster, const struct capture_item *item)
{
	bool read = false;

	for (size_t i = 0; parts[i]; i++)
		read |= parts[i]->take(cluster->states[i], cluster, item);
	return read;
}

static json_t *
ports_of(const json_t *spec)
{
	json_t *ports = NULL;

	for (const char *const *list = ASSAY_LIST("initContainers", "containers"); *list; list++)
		assay_json_each (container, json_object_get(spec, *list))
			assay_json_each (port, json_object_get(container, "ports"))
				json_array_append(ports = ports ?: json_array(), port);
	return ports;
}

struct cluster_pod *
cluster_add_pod(struct cluster *cluster, const struct capture_item *item,
		const struct kube_pod *found)
{
	const json_t *resource = item->value, *spec = found->spec;
	const json_t *labels = json_object_get(found->metadata, "labels");
	const char *account =
		assay_json_string_or(spec, "serviceAccountName",
				     assay_json_string_or(spec, "serviceAccount", "default"));
	g_autofree char *workload = kube_workload(resource, found);
	bool single = g_str_equal(kube_kind(resource), "Pod");
	struct cluster_pod pod = {
		.space = cluster_space_of(cluster, resource),
		.space_given =
			json_string_length(assay_json_at(resource, "/metadata/namespace")) > 0,
		.kind = cluster_keep(cluster, kube_kind(resource)),
		.name = cluster_name_of(cluster, resource),
		.workload = cluster_keep(cluster, workload),
		.labels = json_is_object(labels) ? json_copy((json_t *)labels) : json_object(),
		.ports = ports_of(spec),
		.addresses = json_incref(assay_json_at(resource, "/status/podIPs")),
		.account = cluster_keep(cluster, *account ? account : "default"),
		.node = cluster_keep(cluster, assay_json_string(spec, "nodeName")),
		.host_network = assay_json_true(spec, "hostNetwork"),
		.running = single &&
			   assay_json_is(json_object_get(resource, "status"), "phase", "Running"),
		.replicated = !single,
		.sandboxes = g_ptr_array_new_null_terminated(1, (GDestroyNotify)assay_sandbox_free,
							     TRUE),
		.place = cluster_place(cluster, item, found->holder, "metadata"),
		.input = cluster_keep(cluster, item->input->id),
		.line = item->line,
	};

	g_ptr_array_add(cluster->pods, g_memdup2(&pod, sizeof pod));
	return cluster->pods->pdata[cluster->pods->len - 1];
}

bool
cluster_finish(struct cluster *cluster, G_GNUC_UNUSED GError **error)
{
	for (size_t i = 0; parts[i]; i++)
		parts[i]->apply(cluster->states[i], cluster, cluster->pods);
	for (guint i = 0; i < cluster->pods->len; i++) {
		const struct cluster_pod *pod = cluster->pods->pdata[i];

		cluster->survey->sandboxes += pod->sandboxes->len;
		cluster_each_sandbox (sandbox, pod)
			assay_sandbox_emit(cluster->survey->step, sandbox, pod->input, pod->line);
	}
	return true;
}

static void
add_kinds(GPtrArray *all, const struct cluster_kind *kinds)
{
	for (const struct cluster_kind *kind = kinds; kind->kind; kind++) {
		guint i = 0;

		while (i < all->len &&
		       (strcmp(((struct cluster_kind *)all->pdata[i])->kind, kind->kind) != 0 ||
			strcmp(((struct cluster_kind *)all->pdata[i])->group, kind->group) != 0))
			i++;
		if (i == all->len)
			g_ptr_array_add(all, (void *)kind);
		else if (kind->everywhere)
			all->pdata[i] = (void *)kind;
	}
}

GPtrArray *
cluster_kinds(void)
{
	GPtrArray *all = g_ptr_array_new();

	add_kinds(all, workload_kinds);
	for (size_t i = 0; parts[i]; i++)
		add_kinds(all, parts[i]->kinds);
	return all;
}

static char *
coverage_key(const char *group, const char *kind, const char *space)
{
	return g_strconcat(group, "/", kind, "/", space, NULL);
}

void
cluster_set_coverage(struct cluster *cluster, const char *group, const char *kind,
		     const char *space, enum cluster_coverage coverage)
{
	g_hash_table_insert(cluster->coverage, coverage_key(group, kind, space),
			    GINT_TO_POINTER(coverage + 1));
}

enum cluster_coverage
cluster_coverage(const struct cluster *cluster, const char *group, const char *kind,
		 const char *space)
{
	if (g_hash_table_size(cluster->coverage) == 0)
		return CLUSTER_SUPPLIED;

	g_autofree char *key = coverage_key(group, kind, space);
	int known = GPOINTER_TO_INT(g_hash_table_lookup(cluster->coverage, key));

	if (known != 0)
		return (enum cluster_coverage)(known - 1);
	return space ? cluster_coverage(cluster, group, kind, NULL) : CLUSTER_SUPPLIED;
}

bool
cluster_is(const json_t *resource, const char *group, const char *kind)
{
	if (!assay_json_is(resource, "kind", kind))
		return false;

	const char *version = assay_json_string(resource, "apiVersion");
	const char *slash = version ? strchr(version, '/') : NULL;
	size_t length = slash ? (size_t)(slash - version) : 0;

	return version == NULL || (strlen(group) == length && strncmp(version, group, length) == 0);
}

const char *
cluster_keep(struct cluster *cluster, const char *text)
{
	return text ? g_string_chunk_insert_const(cluster->texts, text) : NULL;
}

const char *
cluster_space_of(struct cluster *cluster, const json_t *resource)
{
	const char *space = assay_json_string(json_object_get(resource, "metadata"), "namespace");

	return cluster_keep(cluster, space && *space ? space : "default");
}

const char *
cluster_name_of(struct cluster *cluster, const json_t *resource)
{
	return cluster_keep(
		cluster, assay_json_string_or(json_object_get(resource, "metadata"), "name", ""));
}

struct assay_place
cluster_place(struct cluster *cluster, const struct capture_item *item, const json_t *mapping,
	      const char *key)
{
	g_autoptr(GString) field = g_string_new(NULL);

	assay_document_append_path(item->document, mapping, field);
	field_append_key(field, key);
	return (struct assay_place){ cluster_keep(cluster, item->input->path),
				     assay_document_key_line(item->document, mapping, key),
				     cluster_keep(cluster, field->str) };
}

void
cluster_cite(assay_sandbox *sandbox, const struct assay_place *place)
{
	assay_sandbox_cite(sandbox, place->file, place->line, place->field);
}
