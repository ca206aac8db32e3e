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
records_fetch(report *run, const char *id)
{
	if (id == NULL)
		return NULL;
	if (json_object_get(run->records, id) == NULL)
		json_object_set_new(run->records, id,
				    records_clean(assay_record_fetch(run->step, id)));
	return json_object_get(run->records, id);
}

json_t *
records_row(const json_t *record, const char *const *fields)
{
	json_t *row = json_object();

	assay_json_copy(row, record, "id");
	assay_json_copy(row, record, "subjects");
	for (; *fields; fields++)
		assay_json_copy(row, assay_record_data(record), *fields);
	return row;
}
