#include "fix.h"

#include <assay/plugin.h>

#include <string.h>

#define MOST_FIXES 50

/* By the end of a field's name. The standards allow any other field to be left out. */
static const struct {
	const char *ending;
	const char *value;
} values[] = {
	{ "hostNetwork", "false" },
	{ "hostPID", "false" },
	{ "hostIPC", "false" },
	{ ".privileged", "false" },
	{ ".hostProcess", "false" },
	{ ".allowPrivilegeEscalation", "false" },
	{ ".runAsNonRoot", "true" },
	{ ".runAsUser", "a uid other than 0, such as 10001" },
	{ "Profile.type", "RuntimeDefault" },
	{ ".procMount", "Default" },
	{ ".capabilities.drop", "[ALL]" },
};

static json_t *
remedy_of(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		if (g_str_has_suffix(name, values[i].ending))
			return assay_json_format("Set %s to %s", name, values[i].value);
	if (g_str_has_suffix(name, ".add") || g_str_has_suffix(name, ".sysctls"))
		return assay_json_format("Remove the entries that the standard forbids from %s",
					 name);
	if (strcmp(name, "volumes") == 0)
		return json_string("Replace the volume with an emptyDir, or with a "
				   "persistentVolumeClaim if its contents must last");
	return assay_json_format("Remove %s", name);
}

/* The way from the spec to a field, for g_free. */
static char *
path_of(const json_t *spec, const json_t *holder, const char *field)
{
	for (const char *const *list =
		     ASSAY_LIST("containers", "initContainers", "ephemeralContainers");
	     *list; list++)
		assay_json_each (container, json_object_get(spec, *list))
			if (container == holder)
				return g_strdup_printf("%s[%zu].%s", *list, container_index, field);
	return g_strdup(field);
}

/* A field that is not set has the line of the nearest that would hold it. */
static json_t *
line_of(const json_t *lines, const char *path)
{
	for (size_t length = strlen(path); length > 0; length--)
		if (strchr(".", path[length]) && json_object_getn(lines, path, length))
			return json_object_getn(lines, path, length);
	return json_object_get(lines, "");
}

void
fix_add(struct audit *audit, const json_t *holder, const char *field, const char *name)
{
	if (json_array_size(audit->fixes) == MOST_FIXES)
		return;

	g_autofree char *path = path_of(json_object_get(audit->pod, "spec"), holder, field);
	const char *spec = assay_json_string_or(audit->pod, "field", "spec");
	json_t *line = line_of(json_object_get(audit->pod, "lines"), path);
	json_auto_t *fix = json_pack("{s:{s:s*,s:O*,s:o},s:o}", "place", "file",
				     assay_json_string(audit->pod, "file"), "line",
				     json_integer_value(line) > 0 ? line : NULL, "field",
				     assay_json_format("%s%s%s", spec, *spec ? "." : "", path),
				     "remedy", remedy_of(name));

	if (!json_equal(fix, json_array_get(audit->fixes, json_array_size(audit->fixes) - 1)))
		json_array_append(audit->fixes, fix);
}

json_t *
fix_fields(const struct audit *audit)
{
	json_t *fields = json_copy(json_array_get(audit->fixes, 0));

	assay_json_each (fix, audit->fixes)
		if (fix_index > 0)
			json_array_append(assay_json_ensure(fields, "other_fixes", json_array),
					  fix);
	return fields;
}
