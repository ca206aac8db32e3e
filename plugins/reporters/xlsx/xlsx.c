/* Writes report.xlsx: a summary, the gap map, and a sheet for each section. */
#include "table.h"

#include <common/report/trace.h>

#define MOST_LEADS 5
#define LARGEST_WORKBOOK (1024 * ASSAY_MIB)

static const struct report_column gap_columns[] = {
	{ "scheme", "Scheme", REPORT_WORD },
	{ "requirement", "Requirement", REPORT_WORD },
	{ "title", "Title", REPORT_PROSE },
	{ "label", "Status", REPORT_STATE },
	{ "detail", "Why", REPORT_PROSE },
	{ "Owner", "Owner", REPORT_WORD },
	{ "Decision", "Decision", REPORT_PROSE },
	{ "Review", "Review", REPORT_WORD },
	{ "Lies in", "Lies in", REPORT_WORD },
	{ "Calls for", "Calls for", REPORT_WORD },
	{ "need_lines", "Needs", REPORT_PROSE },
	{ "places", "Evidence", REPORT_LIST },
	{ "Limit", "Limit", REPORT_PROSE },
	{ "Revisit when", "Revisit when", REPORT_PROSE },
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
summary_add_facts(struct sheet *summary, const json_t *facts)
{
	sheet_end_row(summary, false);
	assay_json_each (fact, facts)
		summary_add(summary, report_text(fact, "label"), report_text(fact, "text"),
			    "label");
}

static void
add_summary(struct book *book, const report *run)
{
	struct sheet summary = sheet_new(book, "Summary");
	json_auto_t *notices = report_notices(run);
	json_auto_t *obstacles = report_obstacles(run);

	sheet_set_width(&summary, 0, 30);
	sheet_set_width(&summary, 1, 110);
	summary_add(&summary, report_text(run->front, "kind"), report_text(run->front, "title"),
		    "title");
	assay_json_each (obstacle, obstacles)
		summary_add(&summary, report_text(obstacle, "title"), report_text(obstacle, "text"),
			    "bad");
	summary_add(&summary, "As of", report_text(run->front, "date"), "label");
	summary_add_facts(&summary, report_part(run, "decision"));
	summary_add_facts(&summary, notices);
	sheet_end_row(&summary, false);
	assay_json_each (group,
			 json_array_size(run->findings) ? report_part(run, "statuses") : NULL) {
		g_autofree char *count = report_count(
			json_array_size(json_object_get(group, "findings")), "finding", "findings");
		g_autofree char *text =
			g_strdup_printf("%s. %s", count, report_text(group, "meaning"));

		summary_add(&summary, report_text(group, "label"), text,
			    report_text(group, "tone"));
	}
	summary_add_facts(&summary, report_part(run, "examined"));
	summary_add_facts(&summary, report_part(run, "framing"));
}

static json_t *
gap_row(report *run, json_t *finding)
{
	json_t *row = json_copy(finding);
	json_auto_t *leads = report_finding_leads(run, finding, MOST_LEADS);
	json_auto_t *places = report_place_lines(leads);
	json_auto_t *needs = report_need_lines(finding);
	g_autofree char *need_lines = assay_json_join(needs, "\n");
	g_autofree char *place_lines = report_join(places, "\n", MOST_LEADS);

	assay_json_each (fact, json_object_get(finding, "facts"))
		json_object_set(row, report_text(fact, "label"), json_object_get(fact, "text"));
	assay_json_set(row, "need_lines", need_lines);
	assay_json_set(row, "places", place_lines);
	return row;
}

static void
add_tables(struct book *book, report *run)
{
	json_auto_t *gaps = json_array();

	assay_json_each (group, report_part(run, "statuses"))
		assay_json_each (finding, json_object_get(group, "findings"))
			json_array_append_new(gaps, gap_row(run, finding));
	table_add(book, "Gap map", gap_columns, gaps);
	for (enum report_section_id id = 0; id < REPORT_SECTIONS; id++) {
		const struct report_section *section = &report_sections[id];
		const json_t *rows = report_rows(run, id);

		if (json_array_size(rows) > 0 || section->whole || id == REPORT_SOURCES)
			table_add(book, id == REPORT_PLAN ? "Plan" : section->title,
				  section->columns, rows);
	}
}

/* The library would take the clock's time, and also takes a time of 0 to mean that. */
static void
set_properties(struct book *book, const report *run)
{
	g_autofree char *title = report_shorten(report_text(run->front, "title"), 200);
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
