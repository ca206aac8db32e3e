/* Writes report.xlsx: a summary, the gap map, and a sheet for each section. */
#include "table.h"

#include <common/report/trace.h>

#define MOST_LEADS 5
#define LARGEST_WORKBOOK (1024 * ASSAY_MIB)

/* A row of the gap map. */
struct gap {
	struct report_row row;
	struct report_finding finding;
	const char *needs;
	const char *places;
};

static const struct report_column gap_columns[] = {
	REPORT_COLUMN(gap, finding.scheme, "Scheme", REPORT_WORD),
	REPORT_COLUMN(gap, finding.requirement, "Requirement", REPORT_WORD),
	REPORT_COLUMN(gap, finding.title, "Title", REPORT_PROSE),
	REPORT_COLUMN(gap, row.state, "Status", REPORT_STATE),
	REPORT_COLUMN(gap, finding.detail, "Why", REPORT_PROSE),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_OWNER], "Owner", REPORT_WORD),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_DECISION], "Decision", REPORT_PROSE),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_REVIEW], "Review", REPORT_WORD),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_LOCATION], "Lies in", REPORT_WORD),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_ACTION], "Calls for", REPORT_WORD),
	REPORT_COLUMN(gap, needs, "Needs", REPORT_PROSE),
	REPORT_COLUMN(gap, places, "Evidence", REPORT_LIST),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_LIMIT], "Limit", REPORT_PROSE),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_REVISIT], "Revisit when", REPORT_PROSE),
	REPORT_COLUMN(gap, finding.fields[REPORT_FIELD_FIRST_SEEN], "First seen", REPORT_PROSE),
	{ NULL },
};

static void
summary_add(struct sheet *summary, const char *label, const char *text, const char *style)
{
	sheet_write(summary, 0, label, style);
	sheet_write(summary, 1, text, g_str_equal(style, "title") ? style : "plain");
	sheet_end_row(summary, false);
}

static void
summary_add_facts(struct sheet *summary, const GPtrArray *facts)
{
	sheet_end_row(summary, false);
	report_each (const struct report_fact, fact, facts)
		summary_add(summary, fact->label, fact->text, "label");
}

static void
add_summary(struct book *book, const report *run)
{
	struct sheet summary = sheet_new(book, "Summary");

	sheet_set_width(&summary, 0, 30);
	sheet_set_width(&summary, 1, 110);
	summary_add(&summary, run->kind, run->title, "title");
	report_each (const struct report_alert, obstacle, run->obstacles)
		summary_add(&summary, obstacle->title, obstacle->text, "bad");
	summary_add(&summary, "As of", run->date, "label");
	summary_add_facts(&summary, run->decision);
	summary_add_facts(&summary, run->notices);
	sheet_end_row(&summary, false);
	for (enum report_status status = 0; run->findings && status < REPORT_STATUSES; status++) {
		g_autofree char *count =
			report_count(report_length(run->by_status[status]), "finding", "findings");
		g_autofree char *text =
			g_strdup_printf("%s. %s", count, report_statuses[status].meaning);

		summary_add(&summary, report_statuses[status].label, text,
			    report_tone_name(report_statuses[status].tone));
	}
	summary_add_facts(&summary, run->examined);
	summary_add_facts(&summary, run->framing);
}

static struct gap *
gap_new(report *run, const struct report_finding *finding)
{
	const struct report_status_words *status = &report_statuses[finding->status];
	g_autoptr(GPtrArray) leads = report_finding_leads(run, finding, MOST_LEADS);
	g_autoptr(GPtrArray) places = report_place_lines(leads);
	g_autoptr(GPtrArray) needs = report_need_lines(finding);
	struct gap *gap = report_new(run, struct gap);

	*gap = (struct gap){ .row = { .id = "", .state = status->label, .tone = status->tone },
			     .finding = *finding,
			     .needs = report_take(run, report_join(needs, "\n", SIZE_MAX)),
			     .places = report_take(run, report_join(places, "\n", MOST_LEADS)) };
	return gap;
}

static void
add_tables(struct book *book, report *run)
{
	g_autoptr(GPtrArray) gaps = g_ptr_array_new();

	for (enum report_status status = 0; status < REPORT_STATUSES; status++)
		report_each (const struct report_finding, finding, run->by_status[status])
			g_ptr_array_add(gaps, gap_new(run, finding));
	table_add(book, "Gap map", gap_columns, gaps);
	for (enum report_section_id id = 0; id < REPORT_SECTIONS; id++) {
		const struct report_section *section = &report_sections[id];
		const GPtrArray *rows = report_rows(run, id);

		if (report_length(rows) > 0 || section->whole || id == REPORT_SOURCES)
			table_add(book, id == REPORT_PLAN ? "Plan" : section->title,
				  section->columns, rows);
	}
}

/* The library would take the clock's time, and also takes a time of 0 to mean that. */
static void
set_properties(struct book *book, const report *run)
{
	g_autofree char *title = report_shorten(run->title, 200);
	gint64 created = 0;

	assay_time_parse(assay_json_string(run->step->context, "time"), &created);

	lxw_doc_properties properties = { .title = title, .created = (time_t)MAX(created, 1) };

	book->error = workbook_set_properties(book->workbook, &properties);
}

static bool
write_workbook(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);
	g_autoptr(GHashTable) formats =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *scratch = g_strdup(report_text(step->context, "scratch"));
	g_autofree char *path = g_build_filename(scratch, "report.xlsx", NULL);
	lxw_workbook_options options = { .tmpdir = scratch };
	struct book book = { workbook_new_opt(path, &options), formats };

	if (book.workbook == NULL)
		return assay_fail(error, "report.xlsx could not be started");
	set_properties(&book, run);
	add_summary(&book, run);
	if (!report_only_asks(run))
		add_tables(&book, run);

	lxw_error closed = workbook_close(book.workbook);

	if (book.error != LXW_NO_ERROR || closed != LXW_NO_ERROR)
		return assay_fail(error, "cannot write report.xlsx: %s",
				  lxw_strerror(book.error ? book.error : closed));

	g_autoptr(GBytes) bytes = assay_file_read(path, LARGEST_WORKBOOK, error);

	return bytes != NULL &&
	       assay_output_write(step, "report.xlsx", g_bytes_get_data(bytes, NULL),
				  g_bytes_get_size(bytes), error);
}

ASSAY_ENTRY(write_workbook)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "xlsx", .version = PACKAGE_VERSION,
	     .summary = "Writes report.xlsx, a workbook to sort and filter",
	     .consumes = ASSAY_LIST("*"), .run = write_workbook_entry);
