#include "gofer.h"

#include <string.h>

#define SPEC_OPTION "--spec-fd="
#define LARGEST_SPEC ((size_t)4 << 20)

/* It keeps config.json open, so this is the very file that it was started with. */
static json_t *
read_spec(int pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
	g_autofree char *line = NULL;
	gsize size = 0;

	g_file_get_contents(path, &line, &size, NULL);
	for (gsize at = 0; at < size; at += strlen(line + at) + 1) {
		if (!g_str_has_prefix(line + at, SPEC_OPTION))
			continue;

		g_autofree char *link =
			g_strdup_printf("/proc/%d/fd/%s", pid, line + at + strlen(SPEC_OPTION));
		g_autoptr(GBytes) bytes = g_file_test(link, G_FILE_TEST_IS_REGULAR)
						  ? assay_file_read(link, LARGEST_SPEC, NULL)
						  : NULL;

		return bytes ? assay_json_parse(g_bytes_get_data(bytes, NULL),
						g_bytes_get_size(bytes), link, 0, NULL)
			     : NULL;
	}
	return NULL;
}

json_t *
probe_gofer_read_only(int pid)
{
	json_auto_t *spec = read_spec(pid);
	json_auto_t *writable = json_array();
	json_t *points = json_array();

	assay_json_each (mount, json_object_get(spec, "mounts")) {
		const json_t *options = json_object_get(mount, "options");

		if (!assay_json_holds(options, "ro") || assay_json_holds(options, "rw"))
			assay_json_append(writable, assay_json_string_or(mount, "destination", ""));
	}
	assay_json_each (mount, json_object_get(spec, "mounts")) {
		const char *point = assay_json_string_or(mount, "destination", "");

		if (!assay_json_holds(writable, point))
			assay_json_append(points, point);
	}
	return points;
}
