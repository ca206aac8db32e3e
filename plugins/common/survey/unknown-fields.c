#include "unknown-fields.h"

#include "cluster/cluster.h"

#include <assay/text.h>

#include <string.h>

/* Past this many, a field is named only by the checks that it keeps from holding. */
#define LISTED_LIMIT 100

/* "/spec/containers/0/x", "spec.containers[0].x" and "spec.containers.*.x" are the same. */
static char *
without_indexes(const char *path)
{
	g_auto(GStrv) parts = g_strsplit_set(path, "./[]", -1);
	GString *keys = g_string_new(NULL);

	for (char **part = parts; *part; part++)
		if ((*part)[strspn(*part, G_CSET_DIGITS "*")] != '\0')
			g_string_append_printf(keys, "%s%s", keys->len ? "." : "", *part);
	return g_string_free(keys, FALSE);
}

static const struct format *
format_that_has(const char *keys, const struct format *const *formats)
{
	/* A pod's spec lies at any depth of its resource. */
	const char *spec = g_strrstr(keys, ".spec.");
	g_auto(GStrv) path = g_strsplit(spec ? spec + 1 : keys, ".", -1);

	for (; *formats; formats++) {
		if (*formats == &pod_format && cluster_has_field((const char *const *)path))
			return *formats;
		for (const struct assay_field_rule *const *table = (*formats)->tables; *table;
		     table++)
			if (assay_field_table_names(*table, (const char *const *)path))
				return *formats;
	}
	return NULL;
}

GPtrArray *
unknown_fields_ignored(const assay_step *step, const struct format *const *formats, GError **error)
{
	g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);

	assay_json_each (entry, json_object_get(step->settings, "ignore_fields")) {
		char *keys = without_indexes(json_string_value(entry));
		const struct format *known = *keys ? format_that_has(keys, formats) : NULL;

		g_ptr_array_add(ignored, keys);
		if (*keys == '\0')
			assay_fail(error, "\"ignore_fields\" takes the names of fields, not \"%s\"",
				   json_string_value(entry));
		else if (known != NULL)
			assay_fail(
				error,
				"\"ignore_fields\" names \"%s\", which assay knows as a field of "
				"the %s format; remove it, or put the parent of the new field "
				"before it, as in PARENT.FIELD",
				json_string_value(entry), known->name);
		else
			continue;
		return NULL;
	}
	return g_steal_pointer(&ignored);
}

static bool
is_ignored(const struct survey *survey, const char *keys)
{
	for (guint i = 0; i < survey->ignored->len; i++) {
		const char *entry = survey->ignored->pdata[i];

		if (g_str_has_suffix(keys, entry) &&
		    (strlen(keys) == strlen(entry) ||
		     keys[strlen(keys) - strlen(entry) - 1] == '.'))
			return true;
	}
	return false;
}

/* A no-break space or a letter of another alphabet would look like the field that was meant. */
static char *
spelt_out(const char *field)
{
	g_autofree char *valid = g_utf8_make_valid(field, -1);
	GString *text = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at))
		if (g_ascii_isprint(*at))
			g_string_append_c(text, *at);
		else
			g_string_append_printf(text, "<U+%04X>", g_utf8_get_char(at));
	return g_string_free(text, FALSE);
}

char *
unknown_field_meet(struct survey *survey, const char *file, const char *field, const char *nearest,
		   bool *ignored)
{
	g_autofree char *keys = without_indexes(field);
	g_autofree char *name = spelt_out(field);
	g_autofree char *hint =
		nearest ? g_strdup_printf("; the nearest that it knows is \"%s\"", nearest)
			: g_strdup("");

	*ignored = is_ignored(survey, keys);
	if (g_hash_table_size(survey->named) < LISTED_LIMIT &&
	    g_hash_table_add(survey->named, g_steal_pointer(&keys))) {
		g_autofree char *what = g_strdup_printf("The field \"%s\" in %s", name, file);

		assay_unexamined(survey->step, (const char *const[]){ NULL }, what,
				 "assay does not know it%s. %s", hint,
				 *ignored
					 ? "The owner has set it aside with ignore_fields"
					 : "Correct it, or name it in ignore_fields if it is newer "
					   "than assay and harmless");
	}
	if (*ignored)
		return g_strdup_printf("The owner says that \"%s\" does not matter", name);
	return g_strdup_printf("assay does not know the field \"%s\"%s", name, hint);
}
