/* Prints the report when the run ends. */
#include "brief.h"

#include <common/report/sandboxes.h>
#include <common/report/sections.h>
#include <common/report/trace.h>

#include <string.h>

#define NARROWEST 40
#define WIDEST 120
#define MOST_ROWS 60
#define MOST_ITEMS 6
#define MOST_LEADS 3

static const struct assay_option options[] = {
	{ "brief", ASSAY_BOOLEAN, 0, "Print a summary of at most 60 lines", "false" },
	{ NULL },
};

static void
print_heading(struct screen *screen, const char *title)
{
	screen_end(screen);
	screen_paragraph(screen, 0, "strong", title);
	for (glong i = g_utf8_strlen(title, -1); i > 0; i--)
		g_string_append_c(screen->text, '-');
	screen_end(screen);
}

static void
print_labelled(struct screen *screen, int indent, const char *style, const char *label,
	       const char *text)
{
	g_autofree char *lead = g_strconcat(label, ":", NULL);

	screen_begin(screen, indent, indent + 2);
	screen_words(screen, style, lead);
	screen_words(screen, NULL, text);
	screen_end(screen);
}

static void
print_facts(struct screen *screen, int indent, const GPtrArray *facts)
{
	report_each (const struct report_fact, fact, facts)
		print_labelled(screen, indent, "faint", fact->label, fact->text);
}

static void
print_bullet(struct screen *screen, const char *style, const char *text)
{
	screen_begin(screen, 2, 4);
	screen_words(screen, NULL, "-");
	screen_words(screen, style, text);
	screen_end(screen);
}

static void
print_opening(struct screen *screen, const report *run)
{
	g_autofree char *line = g_strdup_printf("%s, as of %s", run->kind, run->date);

	report_each (const struct report_alert, alert, run->alerts)
		print_labelled(screen, 0, "bad", alert->title, alert->text);
	if (screen->text->len > 0)
		screen_end(screen);
	screen_paragraph(screen, 0, "strong", run->title);
	screen_paragraph(screen, 0, NULL, line);
	screen_end(screen);
	print_facts(screen, 0, run->decision);
	screen_end(screen);
	screen_paragraph(screen, 0, report_tone_name(run->tone), run->conclusion);
	print_facts(screen, 2, run->counts);
	if (run->since != NULL)
		screen_paragraph(screen, 0, report_tone_name(run->since_tone), run->since);
	if (run->boundary != NULL)
		screen_paragraph(screen, 0, NULL, run->boundary);
	report_each (const struct report_summary, summary, run->summaries) {
		print_heading(screen, summary->heading);
		report_each (const char, paragraph, summary->paragraphs)
			screen_paragraph(screen, 2, NULL, paragraph);
	}
}

static void
print_questions(struct screen *screen, const report *run)
{
	print_heading(screen, "Questions");
	report_each (const struct report_question, question, run->questions)
		print_labelled(screen, 2, "strong", question->missing, question->question);
	report_each (const struct report_offer, offer, run->offers) {
		print_heading(screen, offer->title);
		screen_paragraph(screen, 0, NULL, offer->text);
		report_each (const struct report_fact, scheme, offer->schemes)
			print_labelled(screen, 2, "strong", scheme->label, scheme->text);
	}
}

static void
print_summary(struct screen *screen, const report *run)
{
	print_heading(screen, "What the evidence supports");
	report_each (const struct report_claim, claim, run->supported)
		print_bullet(screen, report_tone_name(claim->tone), claim->text);
	print_heading(screen, "What fails or is uncertain");
	report_each (const struct report_claim, claim, run->unsupported)
		print_bullet(screen, report_tone_name(claim->tone), claim->text);
	report_each (const char, caveat, run->caveats)
		print_bullet(screen, NULL, caveat);
	print_heading(screen, "What was examined");
	print_facts(screen, 2, run->examined);
}

static void
print_places(struct screen *screen, report *run, const struct report_finding *finding)
{
	g_autoptr(GPtrArray) leads = report_finding_leads(run, finding, MOST_LEADS);
	g_autoptr(GPtrArray) lines = report_place_lines(leads);
	g_autofree char *text = report_join(lines, ", ", MOST_LEADS);

	if (*text != '\0')
		print_labelled(screen, 6, "faint", "From", text);
}

static void
print_finding(struct screen *screen, report *run, const struct report_finding *finding)
{
	const char *detail = finding->detail ?: "";
	g_autofree char *title = report_verdict_title(finding);

	screen_begin(screen, 2, 4);
	screen_words(screen, report_tone_name(report_statuses[finding->status].tone), finding->ref);
	screen_words(screen, NULL, title ?: "");
	screen_end(screen);
	if (finding->status != REPORT_DEMONSTRATED && *detail != '\0')
		screen_paragraph(screen, 6, NULL, detail);
	if (finding->decision_reason != NULL && strstr(detail, finding->decision_reason) == NULL)
		screen_paragraph(screen, 6, "strong", finding->fields[REPORT_FIELD_DECISION]);
	if (report_statuses[finding->status].open)
		print_places(screen, run, finding);
}

static void
print_gap_map(struct screen *screen, report *run)
{
	print_heading(screen, "Gap map");
	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		const GPtrArray *findings = run->by_status[status];
		g_autofree char *title = g_strdup_printf(
			"%s (%zu)", report_statuses[status].heading, report_length(findings));

		if (report_length(findings) == 0)
			continue;
		if (!g_str_has_suffix(screen->text->str, "--\n"))
			screen_end(screen);
		print_labelled(screen, 0, report_tone_name(report_statuses[status].tone), title,
			       report_statuses[status].meaning);
		report_each (const struct report_finding, finding, findings)
			print_finding(screen, run, finding);
	}
}

/* A row opens with its state or number and its name; the other columns follow as labelled text. */
static void
print_row(struct screen *screen, const struct report_column *column, const struct report_row *row)
{
	screen_begin(screen, 2, 6);
	if (column->style == REPORT_STATE || column->style == REPORT_NUMBER) {
		g_autofree char *text = report_cell_line(row, column, 1);
		g_autofree char *lead =
			g_strconcat(text, column->style == REPORT_STATE ? ":" : ".", NULL);

		screen_words(screen, row->tone ? report_tone_name(row->tone) : "strong", lead);
		column++;
	}

	g_autofree char *name = report_cell_line(row, column, MOST_ITEMS);

	screen_words(screen, NULL, name);
	screen_end(screen);
	screen_begin(screen, 6, 6);
	for (const char *comma = ""; (++column)->title != NULL;) {
		g_autofree char *text = report_cell_line(row, column, MOST_ITEMS);
		g_autofree char *label = g_strconcat(column->title, ":", NULL);

		if (*text == '\0' || column->style == REPORT_FOLDED)
			continue;
		if (*comma &&
		    screen->column + 4 + (int)(strlen(label) + strlen(text)) > screen->width) {
			screen_end(screen);
			screen_begin(screen, 6, 8);
		} else {
			screen_words(screen, "faint", comma);
			screen->indent = 8;
		}
		screen_words(screen, "faint", label);
		screen_words(screen, NULL, text);
		comma = "|";
	}
	screen_end(screen);
}

static void
print_section(struct screen *screen, report *run, enum report_section_id id)
{
	const struct report_section *section = &report_sections[id];
	const GPtrArray *rows = report_rows(run, id);
	size_t count = report_length(rows);
	size_t most = section->whole ? SIZE_MAX : MOST_ROWS;

	print_heading(screen,
		      id == REPORT_PLAN ? "Preparation plan and evidence request" : section->title);
	screen_paragraph(screen, 0, "faint", count ? section->introduction : section->none);
	for (size_t i = 0; i < MIN(count, most); i++)
		print_row(screen, section->columns, report_item(rows, i));
	if (count > most) {
		g_autofree char *note = report_omission(count - most);

		screen_paragraph(screen, 2, "strong", note);
	}
}

static void
print_closing(struct screen *screen, const report *run)
{
	print_heading(screen, "About this report");
	print_facts(screen, 2, run->framing);
	print_facts(screen, 2, run->terms);
	report_each (const struct report_scheme, scheme, run->schemes)
		if (scheme->notice != NULL)
			print_labelled(screen, 2, "faint", scheme->id, scheme->notice);
	screen_end(screen);
	report_each (const char, statement, run->statements)
		screen_paragraph(screen, 0, NULL, statement);
}

static void
print_in_full(struct screen *screen, report *run)
{
	print_opening(screen, run);
	if (report_only_asks(run))
		print_questions(screen, run);
	else
		print_summary(screen, run);
	if (report_shows(run, REPORT_BASELINE))
		print_section(screen, run, REPORT_BASELINE);
	if (report_length(run->findings) > 0)
		print_gap_map(screen, run);
	for (enum report_section_id id = 0; id < REPORT_SECTIONS; id++)
		if (id != REPORT_EVIDENCE_REQUEST && id != REPORT_BASELINE && report_shows(run, id))
			print_section(screen, run, id);
	print_closing(screen, run);
	if (report_only_asks(run))
		return;

	/* The end of a long report is all that stays on the screen. */
	screen_end(screen);
	if (run->since != NULL)
		screen_paragraph(screen, 0, report_tone_name(run->since_tone), run->since);
	brief_print_tally(screen, run);
}

static bool
print_report(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);
	g_autoptr(GString) text = g_string_new(NULL);
	const json_t *terminal = json_object_get(step->context, "terminal");
	gint64 columns = WIDEST;
	bool wraps = assay_json_integer(terminal, "columns", &columns);
	struct screen screen = { .text = text,
				 .wraps = wraps,
				 .colour = assay_json_true(terminal, "colour"),
				 .width = (int)CLAMP(columns, NARROWEST, WIDEST) };

	run->most_targets = MOST_ITEMS;
	report_read_sandboxes(run);
	if (assay_json_true(step->settings, "brief"))
		brief_print(&screen, run);
	else
		print_in_full(&screen, run);
	return assay_output_write(step, "-", text->str, text->len, error);
}

ASSAY_ENTRY(print_report)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "terminal", .version = PACKAGE_VERSION,
	     .summary = "Prints the report when the run ends", .options = options,
	     .consumes = ASSAY_LIST("*"), .run = print_report_entry);
