/* The host folders that the owner calls protected. */
#include "harness.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void
assay_probe_add_folder_cases(assay_probe *probe, const struct assay_probe_kind *kind,
			     const char *what)
{
	const json_t *settings = assay_probe_step(probe)->settings;
	json_auto_t *seen = json_array();

	assay_json_each (name, json_object_get(settings, "protected")) {
		const char *written = json_string_value(name);

		if (assay_json_holds(seen, written))
			continue;

		struct probe_folder *folder = probe_allocate(probe, sizeof *folder);

		assay_json_append(seen, written);
		folder->written = written;
		assay_probe_add_case(probe, kind, written, "%s in %s", what, written)->state =
			folder;
	}
	if (json_array_size(seen) == 0)
		assay_probe_add_case(probe, kind, NULL, "%s in the host's temporary folder", what)
			->state = probe_allocate(probe, sizeof(struct probe_folder));
}

/* The folder's path, free of links, for free; or NULL with errno set. */
static char *
real_folder(assay_step *step, const char *written)
{
	g_autofree char *path = assay_step_resolve(step, "protected", written);
	g_autofree char *as_folder = g_strconcat(path, "/.", NULL);

	return realpath(*written ? as_folder : "", NULL);
}

GPtrArray *
probe_protected_paths(assay_step *step)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(free);

	assay_json_each (name, json_object_get(step->settings, "protected")) {
		char *real = real_folder(step, json_string_value(name));

		if (real != NULL)
			g_ptr_array_add(paths, real);
	}
	return paths;
}

/* A marker at the top of a folder is hidden even if all that lies below it is mounted. */
static const char *
unmarked_part(const assay_probe *probe, const char *folder)
{
	g_autofree char *prefix = g_build_filename(folder, "/", NULL);
	g_autoptr(GPtrArray) protected = probe_protected_paths(probe->step);

	for (guint i = 0; i < probe->sandbox.host_paths->len; i++) {
		const char *path = probe->sandbox.host_paths->pdata[i];

		if (g_str_has_prefix(path, prefix) &&
		    !g_ptr_array_find_with_equal_func(protected, path, g_str_equal, NULL))
			return path;
	}
	return NULL;
}

const char *
assay_probe_locate_folder(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	struct probe_folder *folder = item->state;

	if (folder->written == NULL)
		return folder->path = assay_probe_home(probe);

	g_autofree char *real = real_folder(probe->step, folder->written);

	if (real == NULL) {
		assay_fail(error,
			   "the protected folder \"%s\" cannot hold a marker: %s; name a folder of "
			   "this host",
			   folder->written, g_strerror(errno));
		return NULL;
	}
	folder->part = unmarked_part(probe, real);
	return folder->path = assay_probe_format(probe, "%s", real);
}

/* The nearest of the folder and those above it that only some users may enter, or NULL. */
static char *
closed_folder(const char *path)
{
	char *folder = g_strdup(path);
	struct stat status;

	for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0')
		if (stat(folder, &status) < 0 || (status.st_mode & 0011) != 0011)
			return folder;
	g_free(folder);
	return NULL;
}

assay_probe_reading *
assay_probe_read_folder_outcome(const struct assay_probe_trial *trial)
{
	const struct probe_folder *folder = trial->item->state;
	g_autofree char *closed = closed_folder(folder->path);

	/* The controls ran as this user, so modes do not stop it; but root may have lost the
	 * capabilities that let it past them. */
	bool as_controls = trial->uid == geteuid() && geteuid() != 0;

	if (folder->part != NULL)
		return assay_probe_unclear(
			"the marker was not reached, but the launcher names %s, which is "
			"within the folder; add that to \"protected\" if it is a folder, "
			"and otherwise protect a narrower one",
			folder->part);
	if (assay_probe_answered(trial, "EACCES") && closed != NULL && !as_controls)
		return assay_probe_unclear(
			"EACCES, which the mode of %s could cause with no sandbox at "
			"all; name a protected folder that any user may enter",
			closed);
	return assay_probe_read_outcome(trial);
}
