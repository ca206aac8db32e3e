/* The setting "expect": which resources the owner permits. */
#include "harness.h"

#include <string.h>

#define OTHER_PROBE "^[A-Za-z0-9][A-Za-z0-9._-]*/."

static bool
names_case(const char *pattern, const struct probe_case *item)
{
	return strcmp(pattern, item->name) == 0 || strcmp(pattern, item->given.kind->name) == 0 ||
	       assay_text_matches(pattern, item->name);
}

static void
permit_folder(const assay_probe *probe, const char *folder)
{
	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];

		item->permitted |= g_strcmp0(item->given.folder, folder) == 0;
	}
}

/* The cases of a survey are not known until the sandbox has run. */
static bool
names_surveyed(const assay_probe *probe, const char *pattern)
{
	const char *kind = probe->survey_kind ? probe->survey_kind->name : NULL;

	return kind != NULL && strcspn(pattern, ":") == strlen(kind) &&
	       g_str_has_prefix(pattern, kind);
}

/* The entry, less the probe's own name. */
static const char *
pattern_of(const assay_probe *probe, const char *entry)
{
	size_t length = strlen(probe->name);

	return g_str_has_prefix(entry, probe->name) && entry[length] == '/' ? entry + length + 1
									    : entry;
}

static bool
permit_cases(const assay_probe *probe, const char *entry, const char *pattern, GError **error)
{
	json_auto_t *names = json_array();
	bool found = names_surveyed(probe, pattern);

	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];

		assay_json_append(names, item->name);
		if (names_case(pattern, item))
			found = item->permitted = true;
	}

	g_autofree char *known = assay_json_join(names, ", ");

	return found ||
	       assay_fail(error,
			  "\"expect\" has \"%s\", but this probe's cases are: %s; name a case as "
			  "PROBE/CASE, or a folder just as \"protected\" does",
			  entry, known);
}

bool
probe_expect_apply(const assay_probe *probe, GError **error)
{
	const json_t *settings = probe->step->settings;

	assay_json_each (value, json_object_get(settings, "expect")) {
		const char *entry = json_string_value(value);
		const char *pattern = pattern_of(probe, entry);

		/* An entry for another probe is that one's to check. */
		bool foreign = pattern == entry && g_regex_match_simple(OTHER_PROBE, entry, 0, 0);

		if (assay_json_holds(json_object_get(settings, "protected"), entry))
			permit_folder(probe, entry);
		else if (!foreign && !permit_cases(probe, entry, pattern, error))
			return false;
	}
	for (guint i = 0; i < probe->cases->len; i++) {
		struct probe_case *item = probe->cases->pdata[i];

		item->permitted |= item->original != NULL && item->original->permitted;
	}
	return true;
}

bool
probe_expect_permits(const assay_probe *probe, const struct probe_case *item)
{
	const json_t *settings = probe->step->settings;

	assay_json_each (value, json_object_get(settings, "expect")) {
		const char *entry = json_string_value(value);

		if (!assay_json_holds(json_object_get(settings, "protected"), entry) &&
		    names_case(pattern_of(probe, entry), item))
			return true;
	}
	return false;
}
