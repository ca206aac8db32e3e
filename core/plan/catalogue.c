#include "catalogue.h"

#include "worker/supervisor.h"

#include <assay/text.h>

#include <string.h>

#define LOAD_TIMEOUT 20

static struct plugin *
plugin_named(const GPtrArray *catalogue, const char *name)
{
	for (guint i = 0; i < catalogue->len; i++)
		if (strcmp(((struct plugin *)catalogue->pdata[i])->name, name) == 0)
			return catalogue->pdata[i];
	return NULL;
}

static bool
scan_folder(GPtrArray *catalogue, const char *folder, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
	g_autoptr(GDir) entries = g_dir_open(absolute, 0, error);

	for (const char *file; entries && (file = g_dir_read_name(entries));) {
		if (!g_str_has_suffix(file, ".so"))
			continue;

		g_autofree char *name = g_strndup(file, strlen(file) - strlen(".so"));
		g_autofree char *path = g_build_filename(absolute, file, NULL);

		if (assay_text_is_name(name) && plugin_named(catalogue, name) == NULL)
			g_ptr_array_add(catalogue, plugin_new(name, path));
	}
	return entries != NULL;
}

GPtrArray *
catalogue_scan(char *const *folders, GError **error)
{
	const char *search_path = g_getenv("ASSAY_PLUGIN_PATH");
	g_auto(GStrv) listed = g_strsplit(search_path ? search_path : "", ":", -1);
	g_autoptr(GPtrArray) catalogue =
		g_ptr_array_new_with_free_func((GDestroyNotify)plugin_free);

	for (; folders && *folders; folders++)
		if (!scan_folder(catalogue, *folders, error)) {
			assay_fail_within(error, "--plugin-dir: ");
			return NULL;
		}

	/* An empty entry does not mean the working folder, as it would in PATH. */
	for (char **folder = listed; *folder; folder++)
		if (**folder != '\0')
			scan_folder(catalogue, *folder, NULL);
	scan_folder(catalogue, PLUGIN_DIR, NULL);
	return g_steal_pointer(&catalogue);
}

struct plugin *
catalogue_find(const GPtrArray *catalogue, const char *name, GError **error)
{
	struct plugin *plugin = plugin_named(catalogue, name);

	if (plugin != NULL)
		return plugin;

	g_autofree const char **names = g_new0(const char *, catalogue->len + 1);
	const char *longer = NULL; /* "cis" is nearer to "cis-docker" than to "scan" */

	for (guint i = 0; i < catalogue->len; i++) {
		names[i] = ((struct plugin *)catalogue->pdata[i])->name;
		if (longer == NULL && *name != '\0' && g_str_has_prefix(names[i], name))
			longer = names[i];
	}
	if (*names == NULL)
		assay_fail(error, "no plugin is installed in %s; set ASSAY_PLUGIN_PATH",
			   PLUGIN_DIR);
	else
		assay_fail(
			error,
			"there is no plugin \"%s\"; the nearest is \"%s\". 'assay plugins' lists "
			"them, and --plugin-dir adds a folder",
			name, longer ?: assay_text_nearest(name, names));
	return NULL;
}

static void
take_description(struct plugin *plugin, const struct job *job)
{
	json_t *description = json_object_get(job->end, "descriptor");

	if (job->error != NULL)
		plugin->problem = g_strdup(job->error);
	else if (!assay_json_is(description, "name", plugin->name))
		plugin->problem =
			g_strdup_printf("calls itself \"%s\"; its file must have that name",
					assay_json_string_or(description, "name", ""));
	else
		plugin_describe(plugin, description);
}

void
catalogue_describe(const GPtrArray *plugins, int width)
{
	g_autoptr(GPtrArray) waiting = g_ptr_array_new();
	g_autofree struct job *jobs = g_new0(struct job, plugins->len);

	for (guint i = 0; i < plugins->len; i++) {
		struct plugin *plugin = plugins->pdata[i];

		if (plugin->description || plugin->problem ||
		    g_ptr_array_find(waiting, plugin, NULL))
			continue;
		jobs[waiting->len] = (struct job){
			.label = plugin->name,
			.timeout = LOAD_TIMEOUT,
			.request = json_pack("{s:s,s:s}", "mode", "describe", "path", plugin->path),
		};
		g_ptr_array_add(waiting, plugin);
	}
	supervisor_run(jobs, waiting->len, &(struct supervision){ width, .janitor_fd = -1 });
	for (guint i = 0; i < waiting->len; i++) {
		take_description(waiting->pdata[i], &jobs[i]);
		job_clear(&jobs[i]);
	}
}

struct plugin *
catalogue_load(const GPtrArray *catalogue, const char *name, GError **error)
{
	struct plugin *plugin = catalogue_find(catalogue, name, error);
	g_autoptr(GPtrArray) one = g_ptr_array_new();

	if (plugin != NULL)
		g_ptr_array_add(one, plugin);
	catalogue_describe(one, 1);
	return plugin;
}

char *
catalogue_data_folder(void)
{
	const char *folder = g_getenv("ASSAY_DATA_DIR");

	return g_canonicalize_filename(folder && *folder ? folder : DATA_DIR, NULL);
}
