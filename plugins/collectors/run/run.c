/* Imports the evidence of runs that were made elsewhere: by a customer, or by a fleet's jobs. */
#include "import.h"
#include "unpack.h"

#include <string.h>

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY, "the runs: folders, tars or zips" },
	{ "key", ASSAY_PATH, 0, "a PEM public key that must have signed each run" },
	{ "expect", ASSAY_INTEGER, 0, "how many different runs there should be" },
	{ "decisions", ASSAY_BOOLEAN, 0,
	  "whether to adopt the sender's decisions that excuse a gap", "false" },
	{ NULL },
};

/* An archive holds one run or several, at any depth. */
static bool
import_unpacked(struct importer *importer, const char *folder, const char *path, GError **error)
{
	g_autoptr(GPtrArray) files = assay_tree_list(folder, error);
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; files && i < files->len; i++) {
		g_autofree char *base = g_path_get_basename(files->pdata[i]);
		g_autofree char *parent = g_path_get_dirname(files->pdata[i]);

		/* Either file marks a run, so that one which lost the other is not passed over. */
		if ((strcmp(base, "run.json") == 0 || strcmp(base, "SHA256SUMS") == 0) &&
		    !g_ptr_array_find_with_equal_func(runs, parent, g_str_equal, NULL))
			g_ptr_array_add(runs, g_steal_pointer(&parent));
	}
	for (guint i = 0; i < runs->len; i++) {
		g_autofree char *run = g_build_filename(folder, runs->pdata[i], NULL);
		g_autofree char *name = runs->len > 1 ? g_build_filename(path, runs->pdata[i], NULL)
						      : g_strdup(path);
		g_autofree char *text = assay_text_escape(name, -1);

		if (!import_run(importer, run, text, error))
			return false;
	}
	return files != NULL && (runs->len > 0 || assay_fail(error, "it holds no run.json"));
}

static bool
import_path(struct importer *importer, const char *path, GError **error)
{
	const assay_host *host = importer->step->host;
	g_autofree char *raw = assay_text_unescape(path);

	if (g_file_test(raw, G_FILE_TEST_IS_DIR))
		return import_run(importer, raw, path, error);

	assay_autofd int fd = host->open_input(host, path, NULL, NULL);
	g_autofree char *folder = g_build_filename(
		assay_json_string(importer->step->context, "scratch"), "unpacked", NULL);
	bool imported = fd < 0 || (unpack_archive(fd, folder, error) &&
				   import_unpacked(importer, folder, path, error));

	assay_tree_remove(folder);
	return imported;
}

static bool
collect(assay_step *step, GError **error)
{
	json_auto_t *seals = json_object();
	json_auto_t *subjects = json_array();
	struct importer importer = { step, 0, seals, subjects };
	const json_t *paths = json_object_get(step->settings, "path");
	gint64 expected = 0;

	assay_json_each (item, paths) {
		const char *path = json_string_value(item);
		g_autoptr(GError) problem = NULL;

		step->host->progress(step->host, "importing", item_index, json_array_size(paths));
		if (import_path(&importer, path, &problem))
			continue;

		/* The scratch folder's name differs from run to run, and means nothing to a reader.
		 */
		g_autoptr(GString) message = g_string_new(problem->message);

		g_string_replace(message, assay_json_string(step->context, "scratch"), "", 0);
		assay_step_fail(step, "%s: %s", path, message->str);
	}
	if (assay_json_integer(step->settings, "expect", &expected) &&
	    (gint64)json_object_size(seals) < expected)
		return assay_fail(
			error,
			"only %zu of the %" G_GINT64_FORMAT " expected runs were imported%s; "
			"what the others would have shown is unexamined",
			json_object_size(seals), expected,
			importer.count > json_object_size(seals) ? ", not counting copies" : "");
	return true;
}

ASSAY_ENTRY(collect)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "run", .version = PACKAGE_VERSION,
	     .summary = "Verifies and imports the evidence of runs that were made elsewhere",
	     .options = options, .produces = ASSAY_LIST("*"), .run = collect_entry);
