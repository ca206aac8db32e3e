/* Every check of the run with the targets that do not hold, whether or not a scheme needs it. */
#include "internal.h"

static const struct {
	const char *outcome;
	const char *label;
	const char *tone;
	const char *one;
	const char *many;
} outcomes[] = {
	{ "fails", "Fails", "bad", "fails", "fail" },
	{ "unknown", "Unknown", "doubt", "is unknown", "are unknown" },
	{ "holds", "Holds", "good", "holds", "hold" },
};

static void
add_check(json_t *groups, json_t *record)
{
	json_t *check = assay_record_data(record);
	g_autofree char *subjects = report_join(json_object_get(record, "subjects"), ",", SIZE_MAX);
	g_autofree char *key = g_strconcat(subjects, "\n", report_text(check, "check"), NULL);

	if (json_object_get(groups, key) == NULL)
		json_object_set_new(groups, key,
				    records_clean(records_row(record, ASSAY_LIST("check"))));

	json_t *targets = assay_json_ensure(json_object_get(groups, key),
					    report_text(check, "outcome"), json_array);

	/* Those that hold are only counted. */
	if (assay_json_is(check, "outcome", "holds"))
		json_array_append_new(targets, json_null());
	else
		json_array_append_new(
			targets,
			records_clean(json_sprintf(
				"%s: %s (%s, %s)", assay_json_string_or(check, "target", "all"),
				report_text(check, "detail"), report_text(check, "outcome"),
				report_text(check, "basis"))));
}

static void
word_check(json_t *row)
{
	json_t *counts = assay_json_ensure(row, "counts", json_array);
	json_t *targets = assay_json_ensure(row, "targets", json_array);

	for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
		json_t *these = json_object_get(row, outcomes[i].outcome);
		g_autofree char *count =
			report_count(json_array_size(these), outcomes[i].one, outcomes[i].many);

		if (these == NULL)
			continue;
		if (json_array_size(counts) == 0) {
			assay_json_set(row, "state", outcomes[i].label);
			assay_json_set(row, "tone", outcomes[i].tone);
		}
		assay_json_append(counts, count);
		if (!g_str_equal(outcomes[i].outcome, "holds"))
			json_array_extend(targets, these);
	}
}

json_t *
rows_of_checks(report *run)
{
	json_auto_t *groups = json_object();
	json_auto_t *rows = json_array();
	const char *key;
	json_t *row;

	assay_records_each (record, run->step, "check")
		add_check(groups, record);
	json_object_foreach (groups, key, row) {
		word_check(row);
		json_array_append(rows, row);
	}
	return sections_worst_first(rows);
}
