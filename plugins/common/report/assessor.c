/* The assessor's own summary and findings. They are always shown with their author's name. */
#include "internal.h"

#include <string.h>

/* Worst first. A word that is not known must not read as harmless. */
static const struct term severities[] = {
	{ "critical", "Critical", REPORT_TONE_BAD },
	{ "high", "High", REPORT_TONE_BAD },
	{ "medium", "Medium", REPORT_TONE_DOUBT },
	{ "low", "Low", REPORT_TONE_MISSING },
	{ "informational", "Informational", REPORT_TONE_NEUTRAL },
	{ NULL, "Unrated", REPORT_TONE_DOUBT },
};

/* Whoever sent a run could have written any name into it. */
static const char *
author_of(report *run, const json_t *record)
{
	const char *by = assay_json_string_or(assay_record_data(record), "by", "someone unnamed");
	const char *step = report_text(record, "step");
	g_autofree char *origin = imports_name_step(run, step);

	return strchr(step, '+') ? report_format(run, "%s (imported from step %s)", by, origin)
				 : report_keep(run, by);
}

static struct report_own_finding *
read_finding(report *run, const json_t *record)
{
	const json_t *data = assay_record_data(record);
	const struct term *severity = wording_find(severities, assay_json_string(data, "severity"));
	const char *reference = assay_json_string(data, "reference");
	struct report_own_finding *finding = report_new(run, struct report_own_finding);

	*finding = (struct report_own_finding){
		.row = records_row(run, record),
		.heading = report_format(run, "%s%s%s", reference ?: "", reference ? ": " : "",
					 report_text(data, "title")),
		.description = report_take(
			run, records_join(json_object_get(data, "description"), " ", SIZE_MAX)),
		.recommendation = report_take(
			run, records_join(json_object_get(data, "recommendation"), " ", SIZE_MAX)),
		.evidence = report_take(
			run, records_join(json_object_get(data, "shown_by"), "; ", SIZE_MAX)),
		.by = author_of(run, record),
		.rank = (int)(severity - severities),
		.accepted = assay_json_is(data, "status", "accepted"),
		.fixed = assay_json_is(data, "status", "fixed"),
		.informational = assay_json_is(data, "severity", "informational"),
	};
	finding->row.tone = finding->fixed ? REPORT_TONE_NEUTRAL : severity->tone;
	finding->row.state = report_format(run, "%s%s", severity->label,
					   finding->fixed      ? ", fixed"
					   : finding->accepted ? ", accepted"
							       : "");
	return finding;
}

static int
worst_first(const void *one, const void *other)
{
	const struct report_own_finding *a = *(const struct report_own_finding *const *)one;
	const struct report_own_finding *b = *(const struct report_own_finding *const *)other;

	return a->fixed != b->fixed ? a->fixed - b->fixed : a->rank - b->rank;
}

GPtrArray *
rows_of_own_findings(report *run)
{
	GPtrArray *rows = NULL;

	records_each (record, run, "assessor.finding")
		report_add(run, &rows, read_finding(run, record));
	if (rows != NULL)
		g_ptr_array_sort(rows, worst_first); /* stable */
	return rows;
}

GPtrArray *
report_own_account(const struct report_own_finding *finding)
{
	GPtrArray *lines = report_lines_new();

	g_ptr_array_add(lines, g_strdup_printf("%s: %s", finding->row.state, finding->heading));
	g_ptr_array_add(lines, g_strdup_printf("The assessor's own finding, by %s", finding->by));
	if (*finding->description != '\0')
		g_ptr_array_add(lines, g_strdup_printf("Description: %s", finding->description));
	g_ptr_array_add(lines, g_strdup_printf("Evidence: %s", finding->evidence));
	g_ptr_array_add(lines, g_strdup_printf("Recommendation: %s", finding->recommendation));
	return lines;
}

/* A scheme may ask about none of it, and then the conclusion alone would read as all clear. */
static void
qualify_conclusion(report *run)
{
	const struct report_own_finding *worst = NULL;
	size_t open = 0;

	report_each (const struct report_own_finding, finding,
		     report_rows(run, REPORT_OWN_FINDINGS))
		if (!finding->fixed && !finding->accepted && !finding->informational && open++ == 0)
			worst = finding;
	if (worst == NULL)
		return;

	g_autofree char *count = report_count(open, "open finding", "open findings");
	g_autofree char *severity = g_ascii_strdown(worst->row.state, -1);

	conclusion_qualify(
		run, report_format(run, "Outside the schemes, the assessor reports %s (%s%s).",
				   count, open > 1 ? "the worst is " : "severity: ", severity));
}

void
assessor_summarise(report *run)
{
	qualify_conclusion(run);
	records_each (record, run, "assessor.summary") {
		struct report_summary *summary = report_new(run, struct report_summary);

		summary->heading =
			report_format(run, "Assessor's summary, by %s", author_of(run, record));
		summary->paragraphs = records_list(run, assay_record_data(record), "paragraphs");
		summary->text = report_take(run, report_join(summary->paragraphs, " ", SIZE_MAX));
		report_add(run, &run->summaries, summary);
	}
}
