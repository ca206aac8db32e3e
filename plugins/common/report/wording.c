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
report_cell_join(struct report_cell cell, const char *separator, size_t most)
{
	GString *text = g_string_new(NULL);
	size_t shown = MIN(cell.count, most);

	for (size_t i = 0; i < shown; i++)
		g_string_append(g_string_append(text, i ? separator : ""), cell.items[i]);
	if (cell.total > shown) {
		g_autofree char *rest = report_count(cell.total - shown, "more", "more");

		g_string_append_printf(text, "%sand %s", separator, rest);
	}
	return g_string_free(text, FALSE);
}

char *
report_join(const GPtrArray *texts, const char *separator, size_t most)
{
	return report_cell_join(report_cell_of_list(texts), separator, most);
}

const char *
wording_series(report *run, const GPtrArray *texts, size_t most)
{
	GString *text = g_string_new(NULL);
	size_t count = report_length(texts);
	g_autofree char *rest = report_count(count - MIN(count, most), "more", "more");

	for (size_t i = 0; i < count && i <= most; i++) {
		if (i > 0)
			g_string_append(text, i + 1 == count || i == most ? " and " : ", ");
		g_string_append(text, i == most ? rest : texts->pdata[i]);
	}
	return report_take(run, g_string_free(text, FALSE));
}

const char *
report_tone_name(enum report_tone tone)
{
	static const char *const names[] = {
		[REPORT_TONE_NONE] = "",	   [REPORT_TONE_BAD] = "bad",
		[REPORT_TONE_DOUBT] = "doubt",	   [REPORT_TONE_MISSING] = "missing",
		[REPORT_TONE_OUTSIDE] = "outside", [REPORT_TONE_STATED] = "stated",
		[REPORT_TONE_GOOD] = "good",	   [REPORT_TONE_NEUTRAL] = "neutral",
		[REPORT_TONE_PLAIN] = "plain",
	};

	return names[tone];
}

const struct term *
wording_find(const struct term *terms, const char *name)
{
	while (terms->name != NULL && g_strcmp0(terms->name, name) != 0)
		terms++;
	return terms;
}

const char *
wording_label(report *run, const struct term *terms, const char *name)
{
	return wording_find(terms, name)->label ?: report_keep(run, name ?: "");
}

void
wording_state(report *run, struct report_row *row, const struct term *terms, const char *name)
{
	row->state = wording_label(run, terms, name);
	row->tone = wording_find(terms, name)->tone;
}

void
wording_fact(report *run, GPtrArray **facts, const char *label, const char *text)
{
	if (text == NULL)
		return;

	struct report_fact *fact = report_new(run, struct report_fact);

	*fact = (struct report_fact){ report_keep(run, label), report_keep(run, text) };
	report_add(run, facts, fact);
}

json_t *
report_facts_json(const GPtrArray *facts)
{
	json_t *array = json_array();

	report_each (const struct report_fact, fact, facts)
		json_array_append_new(
			array, json_pack("{s:s,s:s}", "label", fact->label, "text", fact->text));
	return array;
}
