/* The one way by which text from a run enters a report. */
#include "internal.h"

static bool
is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return *text == '\0';
}

json_t *
records_clean(json_t *value)
{
	const char *key;
	json_t *member;

	if (json_is_string(value) && !is_plain(json_string_value(value))) {
		g_autofree char *text = assay_text_printable(json_string_value(value), false);

		json_string_set_nocheck(value, text);
	} else if (json_is_array(value)) {
		assay_json_each (item, value)
			records_clean(item);
	} else if (json_is_object(value)) {
		json_object_foreach (value, key, member)
			records_clean(member);
	}
	return value;
}

json_t *
records_load(report *run, const char *type)
{
	return records_clean(assay_records_load(run->step, type));
}

json_t *
records_input(report *run, const char *id)
{
	json_t *inputs = run->state->inputs;

	if (id == NULL)
		return NULL;
	if (json_object_get(inputs, id) == NULL)
		json_object_set_new(inputs, id, records_clean(assay_record_fetch(run->step, id)));
	return json_object_get(inputs, id);
}

char *
records_join(const json_t *value, const char *separator, size_t most)
{
	if (!json_is_array(value))
		return g_strdup(json_string_value(value) ?: "");

	g_autoptr(GPtrArray) texts = g_ptr_array_new();

	assay_json_each (item, value)
		g_ptr_array_add(texts, (char *)(json_string_value(item) ?: ""));
	return report_join(texts, separator, most);
}

const char *
records_string(report *run, const json_t *object, const char *key)
{
	return alerts_abridge(run, assay_json_string(object, key));
}

const char *
records_line(report *run, const json_t *object, const char *key)
{
	return records_string(run, object, key)
		       ?: report_take(run,
				      records_join(json_object_get(object, key), ", ", SIZE_MAX));
}

GPtrArray *
records_list(report *run, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	GPtrArray *list = NULL;

	if (json_is_string(value))
		report_add(run, &list, report_keep(run, json_string_value(value)));
	assay_json_each (item, value)
		if (json_is_string(item))
			report_add(run, &list, report_keep(run, json_string_value(item)));
	return list;
}

struct report_grounds
records_grounds(report *run, const json_t *object)
{
	return (struct report_grounds){ records_list(run, object, "evidence"),
					records_list(run, object, "counterevidence") };
}

struct report_row
records_row(report *run, const json_t *record)
{
	return (struct report_row){ .id = records_line(run, record, "id"),
				    .subjects = records_list(run, record, "subjects"),
				    .state = "" };
}
