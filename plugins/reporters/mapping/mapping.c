/* Writes mapping.xlsx, in which a person says what would meet each requirement that has no needs.
 */
#include "search.h"

#include <common/report/report.h>
#include <common/workbook/sheet.h>

#define MOST_SUGGESTIONS 3

enum column {
	ID,
	QUESTION,
	NEEDS,
	SUGGESTED,
	REASON,
	EXPECTED,
	SCHEME,
	COLUMNS
};

static const struct sheet_column mapping_columns[] = {
	[ID] = { "id", 12, "plain" },
	[QUESTION] = { "question", 50, "plain" },
	[NEEDS] = { "needs", 38, "input" },
	[SUGGESTED] = { "suggested", 42, "plain" },
	[REASON] = { "reason", 66, "plain" },
	[EXPECTED] = { "expected answer", 9, "input" },
	[SCHEME] = { "scheme id", 16, "plain" },
	[COLUMNS] = { NULL },
};

static const struct sheet_column meaning_columns[] = {
	{ "Need", 42, "plain" },
	{ "What it means", 110, "plain" },
	{ NULL },
};

struct mapping {
	search *index;
	json_t *unmapped; /* the data of each requirement, by SCHEME/ID */
	bool several;	  /* they are of more than one scheme */
};

static char *
join_lines(const json_t *suggestions, const char *key)
{
	json_auto_t *lines = json_array();

	assay_json_each (suggestion, suggestions)
		json_array_append(lines, json_object_get(suggestion, key));
	return assay_json_join(lines, "\n");
}

static void
add_requirement(const struct mapping *mapping, struct sheet *sheet,
		const struct sheet_column *columns, const json_t *requirement)
{
	json_auto_t *suggestions =
		search_suggest(mapping->index, report_text(requirement, "title"),
			       assay_json_string(requirement, "text"), MOST_SUGGESTIONS);
	g_autofree char *suggested = join_lines(suggestions, "need");
	g_autofree char *reasons = join_lines(suggestions, "reason");
	const char *texts[COLUMNS] = {
		[ID] = report_text(requirement, "id"),
		[QUESTION] = report_text(requirement, "title"),
		[SUGGESTED] = suggested,
		[REASON] = *reasons ? reasons : "Nothing that assay knows matches its words.",
		[SCHEME] = report_text(requirement, "scheme")
	};

	sheet_add_row(sheet, columns, texts);
}

static void
add_meanings(struct book *book, json_t *meanings)
{
	struct sheet sheet = sheet_new(book, "All needs");
	const char *need;
	json_t *meaning;

	sheet_start_table(&sheet, meaning_columns);
	json_object_foreach (meanings, need, meaning)
		sheet_add_row(&sheet, meaning_columns,
			      ASSAY_LIST(need, json_string_value(meaning)));
	sheet_end_table(&sheet, G_N_ELEMENTS(meaning_columns) - 1);
}

static void
fill(struct book *book, void *state)
{
	const struct mapping *mapping = state;
	g_autofree struct sheet_column *columns =
		g_memdup2(mapping_columns, sizeof mapping_columns);
	struct sheet sheet = sheet_new(book, "Mapping");
	lxw_col_t count = mapping->several ? COLUMNS : SCHEME;
	const char *ref;
	json_t *requirement;

	columns[count].heading = NULL;
	sheet_start_table(&sheet, columns);
	json_object_foreach (mapping->unmapped, ref, requirement)
		add_requirement(mapping, &sheet, columns, requirement);
	sheet_end_table(&sheet, count);
	add_meanings(book, search_meanings(mapping->index));
	sheet_add_notes(
		book, "How to map",
		ASSAY_LIST("Suggestions",
			   "They come from a search for the question's words, and are often wrong. "
			   "None counts until you copy it into the column of needs.",
			   "Several needs",
			   "Put each on its own line, or a semicolon between them. All must be "
			   "met. Write \"or\" between two if either will do. Where a check covers "
			   "only part of a question, add the document, test or opinion that covers "
			   "the rest.",
			   "Questions that ask for a No",
			   "Where the good answer is No, as in \"Do containers run as root?\", "
			   "write no as the expected answer. That answer is then held against the "
			   "evidence, in place of a Yes.",
			   "Using this file",
			   "Save it outside the run, and name it as the \"mapping\" of the "
			   "questionnaire's \"scheme-file\" step. A later run lists only what is "
			   "still unmapped, so keep adding to your own copy."));
}

static bool
write_mapping(assay_step *step, GError **error)
{
	g_autoptr(search) index = search_new(step, error);
	json_auto_t *unmapped = json_object();
	json_auto_t *schemes = json_object();

	assay_records_each (record, step, "requirement") {
		json_t *data = assay_record_data(record);
		g_autofree char *ref = g_strconcat(report_text(data, "scheme"), "/",
						   report_text(data, "id"), NULL);

		if (json_array_size(json_object_get(data, "needs")) > 0)
			continue;
		json_object_set(unmapped, ref, data);
		json_object_set_new(schemes, report_text(data, "scheme"), json_true());
	}
	return index != NULL &&
	       book_write(step, "mapping.xlsx", "Mapping", fill,
			  &(struct mapping){ index, unmapped, json_object_size(schemes) > 1 },
			  error);
}

ASSAY_ENTRY(write_mapping)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "mapping", .version = PACKAGE_VERSION,
	     .summary =
		     "Writes mapping.xlsx, with suggested needs for each requirement that has none",
	     .consumes = ASSAY_LIST("requirement", "step"), .run = write_mapping_entry);
