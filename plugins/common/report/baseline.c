/* What is new, mended and no longer examined since an earlier run. The core has compared them. */
#include "internal.h"

#define MOST_NAMES 3

/* In the order of the rows. */
static const struct term kinds[] = {
	[REPORT_SINCE_NEW] = { "new", "New", REPORT_TONE_BAD },
	[REPORT_SINCE_GONE] = { "gone", "No longer examined", REPORT_TONE_MISSING },
	[REPORT_SINCE_CHANGED] = { "changed", "Changed, not mended", REPORT_TONE_DOUBT },
	[REPORT_SINCE_MENDED] = { "mended", "Mended", REPORT_TONE_GOOD },
	{ NULL },
};

static size_t
count_of(const json_t *summary, const char *key)
{
	return (size_t)MAX(json_integer_value(json_object_get(summary, key)), 0);
}

static const char *
count_line(report *run, const json_t *summary)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *new = report_count(count_of(summary, "new"), "new gap", "new gaps");
	g_autofree char *accepted =
		report_count(count_of(summary, "accepted"), "accepted", "accepted");
	g_autofree char *mended = report_count(count_of(summary, "mended"), "mended", "mended");
	g_autofree char *gone =
		report_count(count_of(summary, "gone"), "no longer examined", "no longer examined");
	g_autofree char *changed = report_count(count_of(summary, "changed"), "changed", "changed");
	const json_t *baseline = json_object_get(summary, "baseline");

	g_string_printf(line, "Since the %sbaseline of %s: %s",
			assay_json_true(baseline, "complete") ? "" : "incomplete ",
			assay_json_string_or(baseline, "date", "no stated day"), new);
	if (count_of(summary, "accepted") > 0)
		g_string_append_printf(line, " (%s)", accepted);
	g_string_append_printf(line, ", %s, %s", mended, gone);
	if (count_of(summary, "changed") > 0)
		g_string_append_printf(line, ", %s but not mended", changed);
	return report_format(run, "%s.", line->str);
}

static const char *
signer_of(report *run, const json_t *baseline)
{
	const char *signer = assay_json_string(baseline, "signer");

	if (signer == NULL)
		return assay_json_true(baseline, "signed")
			       ? "signed, but by whom was not checked (--baseline-key does that)"
			       : "not signed";
	return report_format(run, "signed by the key %s, %s", signer,
			     assay_json_true(baseline, "signer_required")
				     ? "as required"
				     : "which the baseline itself names");
}

/* The finding's own day, and then those of the workloads that came later. */
static const char *
first_seen_of(report *run, const json_t *gap)
{
	const char *day = report_text(gap, "first_seen");
	g_autoptr(GString) text = g_string_new(day);
	json_auto_t *later = json_object();
	const char *key;
	json_t *names;

	assay_json_each (need, json_object_get(gap, "needs"))
		assay_json_each (group, json_object_get(need, "since")) {
			if (assay_json_is(group, "first_seen", day))
				continue;
			names = assay_json_ensure(later, report_text(group, "first_seen"),
						  json_object);
			assay_json_each (name, json_object_get(group, "workloads"))
				json_object_set(names, json_string_value(name), name);
		}
	json_object_foreach (later, key, names) {
		g_autofree char *some = assay_json_some(names);

		g_string_append_printf(text, "; %s for %s", key, some);
	}
	return report_keep(run, text->str);
}

static void
date_findings(report *run)
{
	records_each (record, run, "baseline.gap") {
		const json_t *gap = assay_record_data(record);
		g_autofree char *ref = g_strjoin("/", report_text(gap, "scheme"),
						 report_text(gap, "requirement"), NULL);
		struct report_finding *finding = g_hash_table_lookup(run->state->findings, ref);

		if (finding != NULL)
			finding->fields[REPORT_FIELD_FIRST_SEEN] = first_seen_of(run, gap);
	}
}

void
baseline_read(report *run)
{
	records_each (record, run, "baseline.summary") {
		const json_t *summary = assay_record_data(record);
		const json_t *baseline = json_object_get(summary, "baseline");

		run->since = count_line(run, summary);
		if (count_of(summary, "new") > count_of(summary, "accepted"))
			run->since_tone = REPORT_TONE_BAD;
		else if (count_of(summary, "new") + count_of(summary, "gone") +
			 count_of(summary, "changed"))
			run->since_tone = REPORT_TONE_DOUBT;
		else
			run->since_tone = REPORT_TONE_NEUTRAL;
		run->baseline = report_format(run, "%s, %s", report_text(baseline, "digest"),
					      signer_of(run, baseline));
	}
	if (run->since != NULL)
		date_findings(run);
}

/* A status or an outcome, in a reader's words. */
static const char *
state_of(report *run, const json_t *data, const char *key)
{
	static const struct term outcomes[] = {
		{ "fails", "Fails" },
		{ "unknown", "Unknown" },
		{ "holds", "Holds" },
		{ NULL },
	};

	for (enum report_status status = 0; status < REPORT_STATUSES; status++)
		if (assay_json_is(data, key, report_statuses[status].name))
			return report_statuses[status].label;
	if (assay_json_string(data, key) != NULL)
		return wording_label(run, outcomes, assay_json_string(data, key));
	return g_str_equal(key, "was") && assay_json_is(data, "change", "gone") ? "No gap"
										: "Not examined";
}

static const char *
line_of(report *run, const struct report_since *since)
{
	g_autofree char *names = report_join(since->workloads, ", ", MOST_NAMES);
	const char *ref = report_item(since->findings, 0) ?: "";

	return report_format(run, "%s%s%s%s%s", ref, *ref && *names ? " for " : "", names,
			     *since->detail ? ": " : "", since->detail);
}

/* One need, or one workload, can be mended while others keep the requirement open. */
static const char *
qualify_mended(report *run, const struct report_since *since)
{
	const struct report_finding *finding =
		report_find(run, report_item(since->findings, 0) ?: "");

	if (finding == NULL || !report_statuses[finding->status].open)
		return since->detail;
	return report_format(run, "%s%s(the requirement is still open: %s)", since->detail,
			     *since->detail ? " " : "", report_statuses[finding->status].label);
}

static struct report_since *
read_change(report *run, const json_t *record)
{
	const json_t *data = assay_record_data(record);
	const struct term *kind = wording_find(kinds, assay_json_string(data, "change"));
	bool accepted = assay_json_true(data, "accepted");
	struct report_since *since = report_new(run, struct report_since);

	kind = kind->name ? kind : &kinds[REPORT_SINCE_CHANGED];
	*since = (struct report_since){
		.row = { records_line(run, record, "id"),
			 .state = accepted ? "New, accepted" : kind->label,
			 .tone = accepted ? REPORT_TONE_DOUBT : kind->tone },
		.kind = (enum report_since_kind)(kind - kinds),
		.title = records_line(run, data, "title"),
		.need = records_line(run, data, json_object_get(data, "check") ? "check" : "need"),
		.workloads = records_list(run, data, "workloads"),
		.was = state_of(run, data, "was"),
		.now = state_of(run, data, "now"),
		.detail = records_line(run, data, "detail"),
		.fails = assay_json_is(data, "now", "fails") ||
			 assay_json_is(data, "now", "control-gap"),
		.was_met = assay_json_is(data, "was", "demonstrated") ||
			   assay_json_is(data, "was", "documented"),
	};
	if (assay_json_at(run->state->engagement, "/scope/subjects") != NULL)
		since->row.subjects = records_list(run, data, "subject");
	if (json_object_get(data, "requirement") != NULL)
		report_add(run, &since->findings,
			   report_format(run, "%s/%s", report_text(data, "scheme"),
					 report_text(data, "requirement")));
	if (*since->detail == '\0' && since->kind == REPORT_SINCE_GONE)
		since->detail = "This run has no result for it";
	if (since->kind == REPORT_SINCE_MENDED)
		since->detail = qualify_mended(run, since);
	since->line = line_of(run, since);
	return since;
}

static int
by_urgency(const void *one, const void *other)
{
	const struct report_since *first = *(struct report_since *const *)one;
	const struct report_since *second = *(struct report_since *const *)other;

	if (first->kind != second->kind)
		return (int)first->kind - (int)second->kind;
	if (first->row.tone != second->row.tone)
		return (int)first->row.tone - (int)second->row.tone;
	return second->fails - first->fails;
}

GPtrArray *
rows_of_baseline(report *run)
{
	GPtrArray *rows = NULL;

	records_each (record, run, "baseline.change")
		report_add(run, &rows, read_change(run, record));

	/* GLib's sort is stable. */
	if (rows != NULL)
		g_ptr_array_sort(rows, by_urgency);
	return rows;
}
