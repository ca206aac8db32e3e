#include "internal.h"

#include <string.h>

const char *
report_text(const json_t *object, const char *key)
{
	return assay_json_string_or(object, key, "");
}

char *
report_count(size_t count, const char *one, const char *many)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%zu", count);
	for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
		g_string_insert_c(text, at, ',');
	g_string_append_printf(text, " %s", count == 1 ? one : many);
	return g_string_free(text, FALSE);
}

char *
report_shorten(const char *text, size_t most)
{
	if (strlen(text) <= most || (size_t)g_utf8_strlen(text, -1) <= most)
		return g_strdup(text);

	const char *end = g_utf8_offset_to_pointer(text, (glong)most - 1);

	return g_strdup_printf("%.*s…", (int)(end - text), text);
}

char *
report_join(const json_t *value, const char *separator, size_t most)
{
	GString *text = g_string_new(json_string_value(value));
	size_t count = json_array_size(value);

	for (size_t i = 0; i < MIN(count, most); i++) {
		const char *item = json_string_value(json_array_get(value, i));

		g_string_append(g_string_append(text, i ? separator : ""), item ? item : "");
	}
	if (count > most) {
		g_autofree char *rest = report_count(count - most, "more", "more");

		g_string_append_printf(text, "%sand %s", separator, rest);
	}
	return g_string_free(text, FALSE);
}

const struct term *
wording_find(const struct term *terms, const char *name)
{
	while (terms->name != NULL && g_strcmp0(terms->name, name) != 0)
		terms++;
	return terms;
}

void
wording_set(json_t *object, const char *key, const struct term *terms, const char *name)
{
	const struct term *term = wording_find(terms, name);

	assay_json_set(object, key, term->label ? term->label : name);
	assay_json_set(object, "tone", term->tone);
}

void
wording_fact(json_t *facts, const char *label, const char *text)
{
	if (text != NULL)
		json_array_append_new(facts, json_pack("{s:s,s:s}", "label", label, "text", text));
}
