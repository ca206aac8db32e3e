/* From a reference to one image's manifest and config. */
#include "choose.h"
#include "graph.h"
#include "platform.h"
#include "saved.h"

#include <assay/digest.h>
#include <assay/text.h>

#include <string.h>

void
oci_image_clear(oci_image *image)
{
	g_free(image->index_digest);
	g_free(image->manifest_digest);
	g_free(image->config_digest);
	g_free(image->platform);
	json_decref(image->index_digests);
	json_decref(image->siblings);
	json_decref(image->manifest);
	json_decref(image->config);
	g_clear_pointer(&image->layers, g_ptr_array_unref);
	g_clear_pointer(&image->diff_ids, g_ptr_array_unref);
	*image = (oci_image){ 0 };
}

static char *
platform_in_config(oci_store *store, const json_t *manifest)
{
	g_autoptr(oci_descriptor) blob =
		oci_descriptor_parse(json_object_get(manifest, "config"), NULL);
	g_autoptr(GBytes) bytes =
		blob ? oci_blob_load(store, blob, OCI_DOCUMENT_LIMIT, NULL) : NULL;
	json_auto_t *config = bytes ? oci_json_parse(bytes, blob->digest, NULL) : NULL;

	return oci_platform_text(config);
}

/* Adds a node to the choices, or to those absent: an engine saves the whole index, but only the
 * platforms that it pulled. What cannot be read stays a choice, and fails if it is chosen. */
static void
consider(oci_store *store, const oci_node *node, GArray *choices, GArray *absent)
{
	g_autoptr(GError) problem = NULL;
	bool worth_reading = node->failure == NULL && (store->tree || node->platform == NULL);
	const json_t *manifest =
		worth_reading ? oci_store_document(store, node->descriptor, &problem) : NULL;

	if (manifest != NULL && !oci_manifest_is_image(manifest))
		return;

	oci_choice choice = {
		.item = node,
		.name = oci_entry_name(oci_node_root(node)->descriptor->json),
		.platform = node->platform ? g_strdup(node->platform)
					   : platform_in_config(store, manifest),
		.digests = json_array(),
	};

	for (const oci_node *at = node; at != NULL; at = at->parent)
		assay_json_append(choice.digests, at->descriptor->digest);
	json_array_append(choice.digests, assay_json_at(manifest, "/config/digest"));
	if (node->parent && g_error_matches(problem, OCI_ERROR, OCI_ERROR_MISSING))
		g_array_append_val(absent, choice);
	else
		g_array_append_val(choices, choice);
}

static bool
may_be_image(const oci_node *node)
{
	return (!node->is_index || node->failure) && !oci_node_is_accessory(node);
}

/* Each image once. oras lists an index's manifests again at the top, so those within go first. */
static GPtrArray *
list_candidates(const GPtrArray *nodes)
{
	GPtrArray *candidates = g_ptr_array_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for (int at_top = 0; at_top <= 1; at_top++) {
		for (guint i = 0; i < nodes->len; i++) {
			oci_node *node = nodes->pdata[i];

			if ((node->parent == NULL) == at_top && may_be_image(node) &&
			    g_hash_table_add(seen, node->descriptor->digest))
				g_ptr_array_add(candidates, node);
		}
	}
	return candidates;
}

static const oci_node *
choose_node(oci_store *store, const GPtrArray *nodes, const char *platform, const char *digest,
	    GError **error)
{
	g_autoptr(GPtrArray) candidates = list_candidates(nodes);
	g_autoptr(GArray) choices = oci_choices_new();
	g_autoptr(GArray) absent = oci_choices_new();

	if (candidates->len == 1 && platform == NULL)
		return candidates->pdata[0];
	for (guint i = 0; i < candidates->len; i++)
		consider(store, candidates->pdata[i], choices, absent);

	g_autoptr(GError) problem = NULL;
	const oci_node *node = oci_choose(choices, platform, digest, &problem);

	if (node == NULL && (platform || choices->len == 0))
		node = oci_choose(absent, platform, digest, NULL);
	if (node == NULL)
		g_propagate_error(error, g_steal_pointer(&problem));
	return node;
}

static void
note_lineage(oci_image *image, const GPtrArray *nodes, const oci_node *node)
{
	const oci_node *root = oci_node_root(node);

	if (!node->is_index)
		image->manifest_digest = g_strdup(node->descriptor->digest);
	image->platform = g_strdup(node->platform);
	if (!root->is_index)
		return;
	image->index_digest = g_strdup(root->descriptor->digest);
	image->index_digests = json_array();
	image->siblings = json_array();
	for (const oci_node *at = node; at != NULL; at = at->parent)
		if (at->is_index)
			json_array_insert_new(image->index_digests, 0,
					      json_string(at->descriptor->digest));
	for (guint i = 0; i < nodes->len; i++) {
		const oci_node *other = nodes->pdata[i];

		if (oci_node_root(other) == root && !other->is_index && may_be_image(other))
			json_array_append_new(image->siblings,
					      json_pack("{s:s,s:s*}", "digest",
							other->descriptor->digest, "platform",
							other->platform));
	}
}

static bool
read_config(oci_store *store, const oci_descriptor *config, oci_image *image, GError **error)
{
	image->config_digest = g_strdup(config->digest);

	g_autoptr(GBytes) bytes = oci_blob_load(store, config, OCI_DOCUMENT_LIMIT, error);

	if (bytes == NULL)
		return assay_fail_within(error, "the config: ");
	if (image->config_digest == NULL) {
		g_autofree char *hex =
			assay_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

		image->config_digest = g_strconcat("sha256:", hex, NULL);
	}
	image->config = oci_json_parse(bytes, image->config_digest, error);
	if (image->config == NULL)
		return assay_fail_within(error, "the config: ");
	if (image->platform == NULL)
		image->platform = oci_platform_text(image->config);
	if (!json_is_object(json_object_get(image->config, "rootfs")))
		return oci_fail(error, OCI_ERROR_MALFORMED, "the config has no \"rootfs\"");
	assay_json_each (diff_id, assay_json_at(image->config, "/rootfs/diff_ids")) {
		if (!oci_digest_valid(json_string_value(diff_id)))
			return oci_fail(error, OCI_ERROR_MALFORMED,
					"diff_id %zu of the config is not a digest",
					diff_id_index + 1);
		g_ptr_array_add(image->diff_ids, g_strdup(json_string_value(diff_id)));
	}
	return image->diff_ids->len == image->layers->len ||
	       oci_fail(error, OCI_ERROR_CORRUPT,
			"the manifest lists %u layers, but the config has diff_ids for %u",
			image->layers->len, image->diff_ids->len);
}

static bool
read_manifest(oci_store *store, const oci_node *node, oci_image *image, GError **error)
{
	if (node->failure != NULL)
		return oci_fail(error, node->failure->code, "%s", node->failure->message);
	image->manifest = json_incref(oci_store_document(store, node->descriptor, error));
	if (image->manifest == NULL)
		return assay_fail_within(error, "the manifest: ");
	if (!oci_manifest_is_image(image->manifest))
		return oci_fail(error, OCI_ERROR_REFERENCE, "%s is not a container image",
				node->descriptor->digest);
	assay_json_each (entry, json_object_get(image->manifest, "layers")) {
		oci_descriptor *layer = oci_descriptor_parse(entry, error);

		if (layer == NULL)
			return assay_fail_within(error, "the manifest: ");
		g_ptr_array_add(image->layers, layer);
	}

	g_autoptr(oci_descriptor) config =
		oci_descriptor_parse(json_object_get(image->manifest, "config"), error);

	return config != NULL && read_config(store, config, image, error);
}

/* Docker's classic store loads what manifest.json lists, which is one platform of each index. */
static bool
is_also_saved(oci_store *store, const GPtrArray *nodes, const oci_node *root)
{
	for (guint i = 0; i < nodes->len; i++) {
		const oci_node *node = nodes->pdata[i];

		if (oci_node_root(node) != root || !may_be_image(node))
			continue;

		const json_t *manifest = oci_store_document(store, node->descriptor, NULL);
		const char *config = assay_json_string_at(manifest, "/config/digest");

		if (config != NULL && oci_saved_lists(store, config))
			return true;
	}
	return false;
}

static bool
resolve_indexed(oci_store *store, const char *platform, const char *digest, oci_image *image,
		GError **error)
{
	json_auto_t *roots = oci_graph_roots(store, error);
	g_autoptr(GPtrArray) nodes = roots ? oci_graph_walk(store, roots, error) : NULL;
	const oci_node *node = nodes ? choose_node(store, nodes, platform, digest, error) : NULL;

	if (node == NULL)
		return false;
	note_lineage(image, nodes, node);
	if (!read_manifest(store, node, image, error))
		return false;

	return store->saved == NULL || is_also_saved(store, nodes, oci_node_root(node)) ||
	       oci_fail(error, OCI_ERROR_MALFORMED,
			"index.json and manifest.json describe different images, so what is loaded "
			"depends on the engine; save the image again");
}

static bool
resolve_saved(oci_store *store, const char *platform, const char *digest, oci_image *image,
	      GError **error)
{
	g_autoptr(oci_descriptor) config =
		oci_saved_resolve(store, platform, digest, image->layers, error);

	return config != NULL && read_config(store, config, image, error);
}

static bool
check_platform(const oci_image *image, const char *platform, GError **error)
{
	return platform == NULL ||
	       (image->platform && oci_platform_fit(image->platform, platform) != OCI_FITS_NOT) ||
	       oci_fail(error, OCI_ERROR_REFERENCE, "the image does not state that it is for %s",
			platform);
}

bool
oci_image_resolve(oci_store *store, const char *platform, const char *digest, oci_image *image,
		  GError **error)
{
	bool indexed = store->registry != NULL || store->index != NULL;

	image->layers = g_ptr_array_new_with_free_func((GDestroyNotify)oci_descriptor_free);
	image->diff_ids = g_ptr_array_new_with_free_func(g_free);
	return (oci_platform_check(platform, error) &&
		(indexed ? resolve_indexed : resolve_saved)(store, platform, digest, image,
							    error) &&
		check_platform(image, platform, error)) ||
	       assay_fail_within(error, "%s: ", store->ref->text);
}
