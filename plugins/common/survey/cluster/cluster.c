#include "cluster.h"

#include "parts.h"
#include "pod-siblings.h"
#include "workloads.h"

#include <assay/text.h>

#include <string.h>

static const struct cluster_part *const parts[] = {
	&workloads_part, &agent_sandbox_part, &runtime_class_part, &accounts_part, &storage_part,
	&limits_part,	 &admission_part,     &rights_part,	   &network_part,  NULL,
};

struct cluster {
	struct survey *survey;
	void *states[G_N_ELEMENTS(parts)];
	struct store *store;
	GPtrArray *pods;
	GStringChunk *texts;
	GHashTable *coverage; /* one more than an enum cluster_coverage, by coverage_key */
	bool misses_workloads;
};

struct cluster *
cluster_new(struct survey *survey)
{
	struct cluster *cluster = g_new0(struct cluster, 1);

	cluster->survey = survey;
	cluster->pods = g_ptr_array_new_null_terminated(0, workloads_free_pod, TRUE);
	cluster->store = store_new(cluster);
	cluster->texts = g_string_chunk_new(4096);
	cluster->coverage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (size_t i = 0; parts[i]; i++)
		cluster->states[i] = parts[i]->create ? parts[i]->create() : NULL;
	return cluster;
}

void
cluster_free(struct cluster *cluster)
{
	for (size_t i = 0; parts[i]; i++)
		if (parts[i]->destroy != NULL)
			parts[i]->destroy(cluster->states[i]);
	store_free(cluster->store);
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

struct store *
cluster_store(const struct cluster *cluster)
{
	return cluster->store;
}

bool
cluster_take(struct cluster *cluster, const struct capture_item *item)
{
	const char *name = kube_kind(item->value);
	bool read = false;

	for (size_t i = 0; parts[i]; i++) {
		for (const struct cluster_kind *kind = parts[i]->kinds; kind->kind; kind++)
			if (kind->fields && strcmp(name, kind->kind) == 0 &&
			    cluster_is(item->value, kind->group, kind->kind)) {
				store_add(cluster->store, kind, item);
				read = true;
			}
		read |= parts[i]->take && parts[i]->take(cluster->states[i], cluster, item);
	}
	return read;
}

struct cluster_pod *
cluster_add_pod(struct cluster *cluster, const struct capture_item *item,
		const struct kube_pod *found)
{
	struct cluster_pod *pod = workloads_new_pod(cluster, item, found);

	agent_sandbox_adjust(pod, item->value);
	g_ptr_array_add(cluster->pods, pod);
	return pod;
}

void
cluster_finish(struct cluster *cluster)
{
	assay_step *step = cluster->survey->step;

	for (size_t i = 0; parts[i]; i++)
		parts[i]->apply(cluster->states[i], cluster, cluster->pods);
	cluster_each_pod (pod, cluster->pods) {
		pod_siblings_doubt(pod);
		if (pod->extract != NULL)
			assay_emit(step, "runtime.pod", g_steal_pointer(&pod->extract), pod->input,
				   pod->line);
		cluster->survey->sandboxes += pod->sandboxes->len;
		cluster_each_sandbox (sandbox, pod)
			assay_sandbox_emit(step, sandbox, pod->input, pod->line);
	}
}

static void
add_kind(GPtrArray *all, const struct cluster_kind *kind)
{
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

static void
add_kinds(GPtrArray *all, const struct cluster_part *part)
{
	for (const struct cluster_kind *kind = part->kinds; kind->kind; kind++)
		add_kind(all, kind);
	for (size_t i = 0; part->further_kind && part->further_kind(i); i++)
		add_kind(all, part->further_kind(i));
}

GPtrArray *
cluster_kinds(void)
{
	GPtrArray *all = g_ptr_array_new();

	for (size_t i = 0; parts[i]; i++)
		add_kinds(all, parts[i]);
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

void
cluster_miss_workloads(struct cluster *cluster)
{
	cluster->misses_workloads = true;
}

bool
cluster_misses_workloads(const struct cluster *cluster)
{
	return cluster->misses_workloads;
}

bool
cluster_has_field(const char *const *path)
{
	for (size_t i = 0; parts[i]; i++)
		for (const struct cluster_kind *kind = parts[i]->kinds; kind->kind; kind++)
			if (kind->fields != NULL && assay_field_table_names(kind->fields, path))
				return true;
	return network_has_field(path);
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

struct assay_place
cluster_place_at(struct cluster *cluster, const struct capture_item *item, const json_t *root,
		 const char *path)
{
	g_autoptr(GString) field = g_string_sized_new(100);
	int line = field_locate(item->document, root, path, field);

	return (struct assay_place){ cluster_keep(cluster, item->input->path), line,
				     cluster_keep(cluster, field->str) };
}

void
cluster_cite(assay_sandbox *sandbox, const struct assay_place *place)
{
	assay_sandbox_cite(sandbox, place->file, place->line, place->field);
}
