#include "saved.h"
#include "choose.h"
#include "platform.h"
#include "tree.h"

#include <assay/digest.h>

#include <string.h>

/* Configs are called HEX.json, sha256:HEX or blobs/sha256/HEX. */
static char *
digest_in_name(const char *member)
{
	g_autofree char *name = g_path_get_basename(member);

	if (g_str_has_suffix(name, ".json"))
		name[strlen(name) - strlen(".json")] = '\0';
	return assay_digest_normal(name);
}

static oci_descriptor *
describe(oci_store *store, const char *member, bool named_by_digest)
{
	oci_descriptor *descriptor = g_new0(oci_descriptor, 1);

	descriptor->member = g_strdup(member);
	descriptor->digest = named_by_digest ? digest_in_name(member) : NULL;
	descriptor->size = -1;

	/* A missing file is reported when it is read. */
	oci_stream *stream = oci_tree_read(store->tree, member, &descriptor->size, NULL);

	g_clear_pointer(&stream, oci_stream_free);
	return descriptor;
}

static bool
is_named(const json_t *entry, size_t position, const oci_ref *ref)
{
	g_autofree char *numbered = g_strdup_printf("@%zu", position);
	g_autofree char *digest = digest_in_name(assay_json_string_or(entry, "Config", ""));

	if (ref->digest != NULL)
		return g_strcmp0(digest, ref->digest) == 0;
	if (ref->tag == NULL || strcmp(ref->tag, numbered) == 0)
		return true;
	assay_json_each (name, json_object_get(entry, "RepoTags"))
		if (oci_name_matches(json_string_value(name), ref->tag))
			return true;
	return false;
}

static oci_choice
choice_of(oci_store *store, const json_t *entry)
{
	g_autoptr(oci_descriptor) file =
		describe(store, assay_json_string_or(entry, "Config", ""), true);
	g_autoptr(GBytes) bytes = oci_blob_load(store, file, OCI_DOCUMENT_LIMIT, NULL);
	json_auto_t *config = bytes ? oci_json_parse(bytes, file->member, NULL) : NULL;

	return (oci_choice){ entry, assay_json_string_at(entry, "/RepoTags/0"),
			     oci_platform_text(config), json_pack("[s*]", file->digest) };
}

static bool
fail_not_named(const oci_store *store, GError **error)
{
	json_auto_t *names = json_array();

	assay_json_each (entry, store->saved)
		json_array_extend(names, json_object_get(entry, "RepoTags"));

	g_autofree char *listed = assay_json_join(names, ", ");

	return oci_fail(error, OCI_ERROR_REFERENCE,
			"no image in the archive is called %s; %s%.2000s",
			store->ref->digest ? store->ref->digest : store->ref->tag,
			*listed ? "it holds " : "none has a name", listed);
}

static const json_t *
choose_entry(oci_store *store, const char *platform, const char *digest, GError **error)
{
	g_autoptr(GArray) choices = oci_choices_new();
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	assay_json_each (entry, store->saved) {
		if (is_named(entry, entry_index, store->ref) &&
		    g_hash_table_add(seen, (char *)assay_json_string_or(entry, "Config", ""))) {
			oci_choice choice = choice_of(store, entry);

			g_array_append_val(choices, choice);
		}
	}
	if (choices->len == 0) {
		fail_not_named(store, error);
		return NULL;
	}
	return oci_choose(choices, platform, digest, error);
}

oci_descriptor *
oci_saved_resolve(oci_store *store, const char *platform, const char *digest, GPtrArray *layers,
		  GError **error)
{
	const json_t *entry = choose_entry(store, platform, digest, error);
	const char *config = assay_json_string(entry, "Config");

	if (entry == NULL)
		return NULL;
	assay_json_each (layer, json_object_get(entry, "Layers")) {
		const char *member = json_string_value(layer);

		if (member == NULL)
			config = NULL;
		else
			g_ptr_array_add(
				layers,
				describe(store, member, g_str_has_prefix(member, "blobs/sha256/")));
	}
	if (config != NULL)
		return describe(store, config, true);
	oci_fail(error, OCI_ERROR_MALFORMED,
		 "manifest.json does not give the paths of a config and of layers");
	return NULL;
}

bool
oci_saved_lists(const oci_store *store, const char *config_digest)
{
	assay_json_each (entry, store->saved) {
		g_autofree char *digest = digest_in_name(assay_json_string_or(entry, "Config", ""));

		if (g_strcmp0(digest, config_digest) == 0)
			return true;
	}
	return false;
}
