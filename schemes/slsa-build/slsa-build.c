/* The SLSA Build track, cut to the level that is sought. */
#include "../bundled.h"

#define TOP_LEVEL 3

static const struct assay_option options[] = {
	{ "revision", ASSAY_STRING, 0, "the version of SLSA", NULL, ASSAY_LIST("v1.2", "1.2") },
	{ "level", ASSAY_INTEGER, 0, "the Build level sought: 1, 2 or 3", "3" },
	BUNDLED_READING,
	{ NULL },
};

static bool
emit_level(assay_step *step, GError **error)
{
	gint64 level = 0;

	assay_json_integer(step->settings, "level", &level);
	if (level < 1 || level > TOP_LEVEL)
		return assay_fail(error, "\"level\" must be 1, 2 or 3");

	json_auto_t *scheme = assay_scheme_load(step, "schemes/slsa-build/scheme.cfg", error);

	if (scheme == NULL)
		return false;

	json_t *head = json_object_get(scheme, "scheme");
	json_t *wanted = json_array();

	assay_json_each (requirement, json_object_get(scheme, "requirements"))
		if (g_ascii_strtoll(assay_json_string_or(requirement, "level", ""), NULL, 10) <=
		    level)
			json_array_append(wanted, requirement);
	json_object_set_new(scheme, "requirements", wanted);
	json_object_set_new(head, "title",
			    assay_json_format("%s, level %d",
					      assay_json_string_or(head, "title", ""), (int)level));
	assay_scheme_emit(step, scheme, NULL);
	return true;
}

ASSAY_ENTRY(emit_level)

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "slsa-build", .version = PACKAGE_VERSION,
	     .summary = "The SLSA Build track, levels 1 to 3", .options = options,
	     .produces = ASSAY_LIST("scheme", "requirement"), .check = emit_level_entry,
	     .run = emit_level_entry);
