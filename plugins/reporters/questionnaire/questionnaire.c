/* Gives a questionnaire back, with what the evidence shows beside each answer. */
#include <common/asks/asks.h>

#include <common/report/trace.h>
#include <common/workbook/sheet.h>

#include <string.h>

#define NARROWEST 6
#define WIDEST 56
#define MOST_PLACES 3
#define LONGEST_REASON 220
#define LAST_LINE 1048576

enum added {
	STATUS,
	EVIDENCE,
	MISSING,
	ADDED
};

static const struct sheet_column added[] = {
	[STATUS] = { "Assessed status", 18 },
	[EVIDENCE] = { "Evidence examined", 36 },
	[MISSING] = { "What is missing", 64 },
};

struct questionnaire {
	report *run;
	const json_t *sheets;
	json_t *contradicted; /* a set of SCHEME/ID */
	json_t *missing;      /* SCHEME/ID -> what the client is asked for */
};

static size_t
number(const json_t *object, const char *key, size_t most)
{
	return (size_t)CLAMP(json_integer_value(json_object_get(object, key)), 0, (json_int_t)most);
}

static lxw_col_t
column_of(const json_t *cell, const char *key)
{
	return (lxw_col_t)number(cell, key, SHEET_COLUMNS - ADDED - 1);
}

/* Fits each column to its cells, and returns how many there are. */
static lxw_col_t
set_widths(struct sheet *sheet, const json_t *data)
{
	size_t widths[SHEET_COLUMNS] = { 0 };
	lxw_col_t count = 0;

	assay_json_each (row, json_object_get(data, "rows"))
		assay_json_each (cell, json_object_get(row, "cells")) {
			lxw_col_t column = column_of(cell, "column");
			bool fits = column_of(cell, "last_column") <= column &&
				    (json_object_get(row, "requirement") ||
				     number(row, "line", LAST_LINE) ==
					     number(data, "heading", LAST_LINE) ||
				     json_object_get(data, "heading") == NULL);

			count = MAX(count, MAX(column, column_of(cell, "last_column")) + 1);
			widths[column] = MAX(widths[column], MIN(strlen(report_text(cell, "text")),
								 fits ? WIDEST : WIDEST / 3));
		}
	for (lxw_col_t column = 0; column < count; column++)
		sheet_set_width(sheet, column, MAX(widths[column], NARROWEST));
	for (int i = 0; i < ADDED && json_object_get(data, "heading"); i++)
		sheet_set_width(sheet, (lxw_col_t)(count + i), added[i].width);
	return count;
}

static char *
missing_from(const struct questionnaire *questionnaire, const struct report_finding *finding)
{
	g_autoptr(GPtrArray) lines = report_lines_new();

	if (json_object_get(questionnaire->contradicted, finding->ref))
		g_ptr_array_add(lines, g_strdup("The evidence contradicts this answer."));
	if (report_length(finding->needs) == 0 && finding->status == REPORT_EVIDENCE_GAP)
		return g_strdup("It has not been agreed what evidence would answer this.");

	/* A failure or a doubt comes first, since sending more files would not mend it. */
	if (finding->status < REPORT_EVIDENCE_GAP || finding->status == REPORT_NOT_APPLICABLE ||
	    (finding->status == REPORT_DOCUMENTED && !finding->reviewed) ||
	    (report_statuses[finding->status].open &&
	     !json_object_get(questionnaire->missing, finding->ref)))
		g_ptr_array_add(lines, report_shorten(finding->detail ?: "", LONGEST_REASON));
	assay_json_each (what, json_object_get(questionnaire->missing, finding->ref))
		g_ptr_array_add(lines, g_strdup(json_string_value(what)));
	if (finding->fields[REPORT_FIELD_DECISION] != NULL &&
	    finding->status != REPORT_NOT_APPLICABLE)
		g_ptr_array_add(lines, report_shorten(finding->fields[REPORT_FIELD_DECISION],
						      LONGEST_REASON));
	return report_join(lines, "\n", MOST_PLACES + 1);
}

static void
add_finding(const struct questionnaire *questionnaire, struct sheet *sheet, lxw_col_t first,
	    const char *scheme, const char *id)
{
	g_autofree char *raw = g_strconcat(scheme, "/", id, NULL);
	g_autofree char *ref = assay_text_printable(raw, false);
	const struct report_finding *finding = report_find(questionnaire->run, ref);

	if (finding == NULL) {
		sheet_write(sheet, first + STATUS, "Not assessed", "plain");
		return;
	}

	const struct report_status_words *status = &report_statuses[finding->status];
	g_autoptr(GPtrArray) leads =
		report_finding_leads(questionnaire->run, finding, (size_t)2 * MOST_PLACES);
	g_autoptr(GPtrArray) origins = report_places(leads);
	g_autoptr(GPtrArray) places = g_ptr_array_new();

	report_each (const struct report_origin, origin, origins)
		g_ptr_array_add(places, (char *)origin->place);

	g_autofree char *evidence = report_join(places, "\n", MOST_PLACES);
	g_autofree char *missing = missing_from(questionnaire, finding);

	sheet_write(sheet, first + STATUS, status->label, report_tone_name(status->tone));
	sheet_write(sheet, first + EVIDENCE, evidence, "plain");
	sheet_write(sheet, first + MISSING, missing, "plain");
}

static void
write_cell(struct sheet *sheet, const json_t *cell, const char *style)
{
	g_autofree char *text = assay_text_printable(report_text(cell, "text"), true);
	lxw_col_t column = column_of(cell, "column");
	lxw_col_t last_column = MAX(column, column_of(cell, "last_column"));
	lxw_row_t last_row =
		(lxw_row_t)MAX(sheet->row + 1, number(cell, "last_line", sheet->row + 1000)) - 1;

	if (last_column > column || last_row > sheet->row)
		sheet_merge(sheet, column, last_row, last_column, text, style);
	else
		sheet_write(sheet, column, text, style);
}

/* A title or an instruction that is alone in its row is not squeezed into its column. */
static const char *
style_of(const json_t *row, const json_t *cell)
{
	if (assay_json_true(row, "section"))
		return "label";
	return json_array_size(json_object_get(row, "cells")) == 1 &&
			       !json_object_get(row, "requirement") &&
			       !json_object_get(cell, "last_column")
		       ? "line"
		       : "plain";
}

static void
add_sheet(const struct questionnaire *questionnaire, struct book *book, const json_t *data,
	  bool *any_shown)
{
	struct sheet sheet = sheet_new(book, assay_json_string_or(data, "name", "Questionnaire"));
	lxw_col_t count = set_widths(&sheet, data);
	bool hidden = assay_json_true(data, "hidden") && json_object_get(data, "heading") == NULL;

	if (hidden)
		worksheet_hide(sheet.worksheet);
	else if (!*any_shown)
		worksheet_activate(sheet.worksheet);
	*any_shown |= !hidden;
	assay_json_each (row, json_object_get(data, "rows")) {
		size_t line = MAX(number(row, "line", LAST_LINE), 1);
		bool heading = line == number(data, "heading", LAST_LINE);

		sheet.row = (lxw_row_t)line - 1;
		assay_json_each (cell, json_object_get(row, "cells"))
			write_cell(&sheet, cell, heading ? "header" : style_of(row, cell));
		for (int i = 0; heading && i < ADDED; i++)
			sheet_write(&sheet, (lxw_col_t)(count + i), added[i].heading, "header");
		if (assay_json_string(row, "requirement") != NULL)
			add_finding(questionnaire, &sheet, count, report_text(data, "scheme"),
				    report_text(row, "requirement"));
		sheet_end_row(&sheet, false);
	}
}

/* Whoever gets only this file must still learn what the statuses mean, and what they do not. */
static void
add_key(struct book *book, report *run)
{
	g_autoptr(GPtrArray) notes = g_ptr_array_new_null_terminated(0, NULL, TRUE);

	g_ptr_array_add(notes, (char *)run->title);
	g_ptr_array_add(
		notes,
		(char *)report_take(
			run, g_strdup_printf(
				     "As of %s. The last three columns of each sheet of questions "
				     "were added by the assessment. An answer is not evidence.",
				     run->date)));
	report_each (const struct report_alert, obstacle, run->obstacles) {
		g_ptr_array_add(notes, (char *)obstacle->title);
		g_ptr_array_add(notes, (char *)obstacle->text);
	}
	report_each (const struct report_fact, fact, run->notices) {
		g_ptr_array_add(notes, (char *)fact->label);
		g_ptr_array_add(notes, (char *)fact->text);
	}
	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		g_ptr_array_add(notes, (char *)report_statuses[status].label);
		g_ptr_array_add(notes, (char *)report_statuses[status].meaning);
	}
	sheet_add_notes(book, "About this assessment", (const char *const *)notes->pdata);
}

static void
fill(struct book *book, void *state)
{
	const struct questionnaire *questionnaire = state;
	bool shown = false;
	const char *name;
	json_t *data;

	json_object_foreach ((json_t *)questionnaire->sheets, name, data)
		add_sheet(questionnaire, book, data, &shown);
	add_key(book, questionnaire->run);
}

static bool
learn_gaps(const struct questionnaire *questionnaire, GError **error)
{
	assay_step *step = questionnaire->run->step;
	json_auto_t *things = asks_gather(step, error);
	const char *key;
	const char *ref;
	json_t *thing;
	json_t *unused;

	assay_records_each (record, step, "disagreement")
		if (assay_json_is(assay_record_data(record), "kind", "answer"))
			json_object_set_new(questionnaire->contradicted,
					    report_text(assay_record_data(record), "requirement"),
					    json_true());
	json_object_foreach (things, key, thing) {
		const char *note = assay_json_string_at(thing, "/notes/0");
		const char *what = report_text(thing, "what");
		const char *end = strpbrk(what, ":") ?: strstr(what, ". ");
		g_autofree char *line = note  ? g_strdup(note)
					: end ? g_strdup_printf("%.*s.", (int)(end - what), what)
					      : g_strdup(what);
		g_autofree char *printable = assay_text_printable(line, false);

		json_object_foreach (json_object_get(thing, "blocks"), ref, unused)
			assay_json_append_once(
				assay_json_ensure(questionnaire->missing, ref, json_array),
				printable);
	}
	return things != NULL;
}

static bool
write_questionnaires(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);
	json_auto_t *schemes = json_object();
	json_auto_t *contradicted = json_object();
	json_auto_t *missing = json_object();
	struct questionnaire questionnaire = { run, NULL, contradicted, missing };
	const char *scheme;
	json_t *sheets;

	assay_records_each (record, step, "questionnaire.sheet") {
		json_t *data = assay_record_data(record);

		json_object_set(
			assay_json_ensure(schemes, report_text(data, "scheme"), json_object),
			report_text(data, "name"), data);
	}
	if (report_only_asks(run))
		return true;
	if (json_object_size(schemes) == 0)
		assay_step_warn(step, "there is no questionnaire to give back; set copy = true in "
				      "the \"scheme-file\" step that reads it");
	if (!learn_gaps(&questionnaire, error))
		return false;
	json_object_foreach (schemes, scheme, sheets) {
		g_autofree char *name = json_object_size(schemes) > 1
						? g_strdup_printf("questionnaire-%s.xlsx", scheme)
						: g_strdup("questionnaire.xlsx");

		questionnaire.sheets = sheets;
		if (!book_write(step, name, run->title, fill, &questionnaire, error))
			return false;
	}
	return true;
}

ASSAY_ENTRY(write_questionnaires)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "questionnaire", .version = PACKAGE_VERSION,
	     .summary = "Writes questionnaire.xlsx: the customer's sheets, with the findings "
			"beside the answers",
	     .consumes = ASSAY_LIST("*"), .run = write_questionnaires_entry);
