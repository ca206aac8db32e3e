#include "stored.h"

struct store {
	struct cluster *cluster;
	GPtrArray *resources;
	GHashTable *by_name; /* of struct stored */
	GHashTable *lists;   /* of arrays of them */
	GPtrArray *none;
};

static void
stored_free(void *data)
{
	struct stored *resource = data;

	json_decref(resource->value);
	g_clear_pointer(&resource->notes, assay_sandbox_free);
	g_free(resource);
}

struct store *
store_new(struct cluster *cluster)
{
	struct store store = {
		cluster,
		g_ptr_array_new_with_free_func(stored_free),
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)g_ptr_array_unref),
		g_ptr_array_new(),
	};

	return g_memdup2(&store, sizeof store);
}

void
store_free(struct store *store)
{
	g_hash_table_unref(store->by_name);
	g_hash_table_unref(store->lists);
	g_ptr_array_unref(store->resources);
	g_ptr_array_unref(store->none);
	g_free(store);
}

static char *
key_of(const struct cluster_kind *kind, const char *space, const char *name)
{
	return g_strconcat(kind->kind, "\n", space ?: "", "\n", name, NULL);
}

static json_t *
essence_of(const json_t *resource)
{
	json_t *value = json_copy((json_t *)resource);
	json_t *metadata = json_object();

	assay_json_copy(metadata, json_object_get(resource, "metadata"), "labels");
	json_object_set_new(value, "metadata", metadata);
	json_object_del(value, "status");
	if (assay_json_at(value, "/spec/podTemplate") != NULL) {
		json_object_set_new(value, "spec", json_copy(json_object_get(value, "spec")));
		json_object_del(json_object_get(value, "spec"), "podTemplate");
	}
	return value;
}

static void
list_in(struct store *store, struct stored *resource, const char *space)
{
	g_autofree char *key = key_of(resource->kind, space, "");
	GPtrArray *list = g_hash_table_lookup(store->lists, key);

	if (list == NULL) {
		list = g_ptr_array_new_null_terminated(1, NULL, TRUE);
		g_hash_table_insert(store->lists, g_steal_pointer(&key), list);
	}
	g_ptr_array_add(list, resource);
}

static void
doubt_twin(struct stored *resource, const struct stored *other)
{
	if (resource->notes == NULL)
		resource->notes = assay_sandbox_new("", "", resource->place.file);
	cluster_cite(resource->notes, &resource->place);
	assay_sandbox_doubt(resource->notes, resource->kind->facts,
			    "The %s %.253s is also given at %s:%d, and differs there",
			    resource->kind->kind, resource->name, other->place.file,
			    other->place.line);
}

static bool
has_remarks(const assay_sandbox *notes)
{
	for (unsigned fact = 1; fact <= ASSAY_FACT_LAST; fact *= 2)
		if (assay_sandbox_doubt_of(notes, fact) || assay_sandbox_word_of(notes, fact))
			return true;
	return false;
}

void
store_add(struct store *store, const struct cluster_kind *kind, const struct capture_item *item)
{
	struct cluster *cluster = store->cluster;
	reader_auto reader = reader_start(cluster_survey(cluster), item, "", "");
	struct stored *resource = g_new0(struct stored, 1);

	reader_account(&reader, kind->fields, item->value, kind->facts);
	if (kind->check != NULL)
		kind->check(&reader, item->value);
	*resource = (struct stored){
		.kind = kind,
		.space = kind->namespaced ? cluster_space_of(cluster, item->value) : "",
		.space_given =
			json_string_length(assay_json_at(item->value, "/metadata/namespace")) > 0,
		.name = cluster_name_of(cluster, item->value),
		.value = essence_of(item->value),
		.place = cluster_place_at(cluster, item, item->value, kind->cited),
		.notes = has_remarks(reader.sandbox) ? g_steal_pointer(&reader.sandbox) : NULL,
	};
	resource->has_strange_fields = resource->notes != NULL;
	g_ptr_array_add(store->resources, resource);

	g_autofree char *key = key_of(kind, resource->space, resource->name);
	struct stored *first = *resource->name ? g_hash_table_lookup(store->by_name, key) : NULL;

	if (first == NULL) {
		g_hash_table_insert(store->by_name, g_steal_pointer(&key), resource);
	} else if (json_equal(first->value, resource->value)) {
		return;
	} else {
		doubt_twin(first, resource);
		doubt_twin(resource, first);
	}
	list_in(store, resource, NULL);
	if (kind->namespaced)
		list_in(store, resource, resource->space);
}

const struct stored *
stored_find(const struct cluster *cluster, const struct cluster_kind *kind, const char *space,
	    const char *name)
{
	const struct store *store = cluster_store(cluster);

	if (name == NULL || *name == '\0' || store->resources->len == 0)
		return NULL;

	g_autofree char *key = key_of(kind, space, name);

	return g_hash_table_lookup(store->by_name, key);
}

const GPtrArray *
stored_all(const struct cluster *cluster, const struct cluster_kind *kind, const char *space)
{
	const struct store *store = cluster_store(cluster);
	g_autofree char *key = store->resources->len ? key_of(kind, space, "") : NULL;

	return (key ? g_hash_table_lookup(store->lists, key) : NULL) ?: store->none;
}

void
stored_cite(assay_sandbox *sandbox, const struct stored *resource)
{
	if (resource->notes != NULL)
		sandbox_copy_remarks(sandbox, resource->notes);
	cluster_cite(sandbox, &resource->place);
}

enum cluster_coverage
stored_coverage(const struct cluster *cluster, const struct cluster_kind *kind, const char *space)
{
	return cluster_coverage(cluster, kind->group, kind->kind, space);
}

const char *
stored_absence(const struct cluster *cluster, const struct cluster_kind *kind, const char *space)
{
	static const char *const phrases[] = {
		[CLUSTER_SUPPLIED] = "was not supplied",
		[CLUSTER_COMPLETE] = "is not in the cluster",
		[CLUSTER_FORBIDDEN] = "could not be listed",
	};

	return phrases[stored_coverage(cluster, kind, space)];
}
