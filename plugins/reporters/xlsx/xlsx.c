/* Writes report.xlsx: a summary, the gap map, and a sheet for each section. */
#include "table.h"

#include <common/report/sandboxes.h>
#include <common/report/trace.h>

#define MOST_LEADS 5
#define MOST_PLACES 2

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

/* One line of what a finding rests on. In the gap map they would make its rows too tall to scan. */
struct ground {
	struct report_row row;
	const char *ref;
	const char *need;
	const char *place;
};

static const struct report_column ground_columns[] = {
	REPORT_COLUMN(ground, ref, "Finding", REPORT_PROSE),
	REPORT_COLUMN(ground, row.state, "Status", REPORT_STATE),
	REPORT_COLUMN(ground, need, "Need", REPORT_PROSE),
	REPORT_COLUMN(ground, place, "Evidence", REPORT_LITERAL),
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

static void
add_ground(report *run, GPtrArray *grounds, const struct gap *gap, const char *need,
	   const char *place)
{
	struct ground *ground = report_new(run, struct ground);

	*ground = (struct ground){ gap->row, gap->finding.ref, report_keep(run, need),
				   report_keep(run, place) };
	g_ptr_array_add(grounds, ground);
}

static const char *
count_needs(report *run, const struct report_finding *finding)
{
	size_t open = 0;

	report_each (const struct report_need, need, finding->needs)
		open += report_statuses[need->status].open;
	return report_take(run,
			   g_strdup_printf("%zu of %zu open", open, report_length(finding->needs)));
}

static struct gap *
gap_new(report *run, const struct report_finding *finding, GPtrArray *grounds)
{
	const struct report_status_words *status = &report_statuses[finding->status];
	g_autoptr(GPtrArray) leads = report_finding_leads(run, finding, MOST_LEADS);
	g_autoptr(GPtrArray) places = report_place_lines(leads);
	g_autoptr(GPtrArray) needs = report_need_lines(finding);
	g_autoptr(GPtrArray) origins = report_places(leads);
	g_autoptr(GPtrArray) files = g_ptr_array_new();
	struct gap *gap = report_new(run, struct gap);

	report_each (const struct report_origin, origin, origins)
		g_ptr_array_add(files, (char *)origin->place);
	*gap = (struct gap){ .row = { .id = "", .state = status->label, .tone = status->tone },
			     .finding = *finding,
			     .needs = needs->len ? count_needs(run, finding) : NULL,
			     .places = report_take(run, report_join(files, "\n", MOST_PLACES)) };
	report_each (const char, need, needs)
		add_ground(run, grounds, gap, need, NULL);
	for (guint i = 0; i < MIN(places->len, MOST_LEADS); i++)
		add_ground(run, grounds, gap, NULL, places->pdata[i]);
	return gap;
}

static void
add_tables(struct book *book, report *run)
{
	g_autoptr(GPtrArray) gaps = g_ptr_array_new();
	g_autoptr(GPtrArray) grounds = g_ptr_array_new();

	for (enum report_status status = 0; status < REPORT_STATUSES; status++)
		report_each (const struct report_finding, finding, run->by_status[status])
			g_ptr_array_add(gaps, gap_new(run, finding, grounds));
	table_add(book, "Gap map", gap_columns, gaps);
	for (enum report_section_id id = 0; id < REPORT_SECTIONS; id++) {
		const struct report_section *section = &report_sections[id];
		const GPtrArray *rows = report_rows(run, id);

		if (report_length(rows) > 0 || (section->whole && id != REPORT_OWN_FINDINGS) ||
		    id == REPORT_SOURCES)
			table_add(book, id == REPORT_PLAN ? "Plan" : section->title,
				  section->columns, rows);
	}
	if (grounds->len > 0)
		table_add(book, "Needs and evidence", ground_columns, grounds);
}

static void
fill(struct book *book, void *run)
{
	add_summary(book, run);
	if (!report_only_asks(run))
		add_tables(book, run);
}

static bool
write_workbook(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);

	run->lists_replicas = true;
	report_read_sandboxes(run);
	return book_write(step, "report.xlsx", run->title, fill, run, error);
}

ASSAY_ENTRY(write_workbook)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "xlsx", .version = PACKAGE_VERSION,
	     .summary = "Writes report.xlsx, a workbook to sort and filter",
	     .consumes = ASSAY_LIST("*"), .run = write_workbook_entry);
