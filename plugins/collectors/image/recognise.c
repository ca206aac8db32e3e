/* Finds the images for "assay review". No registry is contacted here. */
#include "recognise.h"

#include <assay/kit.h>
#include <assay/recognise.h>
#include <common/oci/oci.h>

#include <string.h>

#define HEAD_LIMIT 4096

/* A host and then a tag or digest, which a mistyped path is unlikely to have. */
#define FULL_NAME "^(localhost|[\\w-]+(\\.[\\w-]+)+)(:\\d+)?/[^:@]+(:[\\w.-]+|(:[\\w.-]+)?@.+)$"

const char *const image_file_names[] = { "oci-layout", "manifest.json", "*.tar",
					 "*.tar.gz",   "*.tgz",		NULL };

static void
propose(assay_step *step, const char *ref, const char *given)
{
	json_auto_t *covers = json_pack("[s]", given);

	assay_propose(step, json_pack("{s:s}", "ref", ref), covers);
}

static void
recognise_reference(assay_step *step, const char *text)
{
	for (const char *const *prefix = ASSAY_LIST("oci:", "oci-archive:", "docker-archive:");
	     *prefix; prefix++) {
		if (!g_str_has_prefix(text, *prefix))
			continue;

		g_autofree char *path =
			assay_step_resolve(step, "references", text + strlen(*prefix));
		g_autofree char *ref = g_strconcat(*prefix, path, NULL);

		propose(step, ref, text);
	}

	g_autofree char *remote = g_strconcat("docker://", text, NULL);

	if (g_str_has_prefix(text, "docker://"))
		propose(step, text, text);
	else if (g_regex_match_simple(FULL_NAME, text, 0, 0))
		propose(step, remote, text);
}

/* An archive that is cut short is still told by the name of its first member. */
static bool
starts_as_image(const char *path)
{
	g_autofree char *head = assay_file_head(path, HEAD_LIMIT, NULL);

	return head != NULL &&
	       g_regex_match_simple("^(\\./)?(blobs/|oci-layout|[0-9a-f]{64}[./])", head, 0, 0);
}

static bool
holds_images(assay_step *step, const char *path)
{
	g_autofree char *written = g_strconcat("oci:", path, NULL);
	g_autoptr(oci_ref) ref = oci_ref_parse(step, "files", written, NULL);
	g_autoptr(oci_store) store = ref ? oci_store_open(step, ref, NULL) : NULL;

	return store != NULL;
}

/* Many other things are called manifest.json. */
static bool
lists_layers(const char *path)
{
	g_autofree char *head = assay_file_head(path, HEAD_LIMIT, NULL);

	return head != NULL && strstr(head, "\"Config\"") && strstr(head, "\"Layers\"");
}

/* The folder or archive that a file shows to be an image's, for g_free; or NULL. */
static char *
image_of(assay_step *step, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	if (strcmp(name, "oci-layout") == 0 ||
	    (strcmp(name, "manifest.json") == 0 && lists_layers(path)))
		return g_path_get_dirname(path);
	return starts_as_image(path) || holds_images(step, path) ? g_strdup(path) : NULL;
}

static void
recognise_file(assay_step *step, const char *path, json_t *seen)
{
	g_autofree char *image = image_of(step, path);

	if (image == NULL || json_object_get(seen, image) != NULL)
		return;
	json_object_set_new(seen, image, json_true());
	propose(step, image, path);
}

bool
image_recognise(assay_step *step, G_GNUC_UNUSED GError **error)
{
	json_auto_t *seen = json_object();

	assay_json_each (reference, json_object_get(step->settings, "references"))
		recognise_reference(step, json_string_value(reference));
	for (const char *const *list = ASSAY_LIST("named", "files"); *list; list++)
		assay_json_each (path, json_object_get(step->settings, *list))
			recognise_file(step, json_string_value(path), seen);
	return true;
}
