/* The assessor's own words: a summary, and findings that belong to no scheme. */
#include <assay/kit.h>
#include <assay/table.h>
#include <assay/withhold.h>

#include <string.h>

#define SUMMARY_LIMIT ((size_t)64 * 1024)
#define TEXT_LIMIT 10000
#define FINDING_LIMIT 1000

static const struct assay_option finding_options[] = {
	{ "id", ASSAY_STRING },
	{ "title", ASSAY_STRING, ASSAY_REQUIRED, "what was found, in a line" },
	{ "severity", ASSAY_STRING, ASSAY_REQUIRED, "how much it matters", NULL,
	  ASSAY_LIST("critical", "high", "medium", "low", "informational") },
	{ "description", ASSAY_STRING },
	{ "recommendation", ASSAY_STRING, ASSAY_REQUIRED, "what to do about it" },
	{ "evidence", ASSAY_STRING, ASSAY_REQUIRED | ASSAY_MANY, "what shows it" },
	{ "status", ASSAY_STRING, 0, NULL, "\"open\"", ASSAY_LIST("open", "accepted", "fixed") },
	{ "by", ASSAY_STRING },
	{ NULL },
};

static const struct assay_table_column columns[] = {
	{ "id", false, ASSAY_LIST("finding id", "ref", "reference", "no") },
	{ "title", true, ASSAY_LIST("finding", "issue", "observation") },
	{ "severity", true, ASSAY_LIST("risk", "rating", "risk rating") },
	{ "description", false, ASSAY_LIST("detail", "details") },
	{ "recommendation", true, ASSAY_LIST("recommendations", "remediation") },
	{ "evidence", true },
	{ "status" },
	{ "by", false, ASSAY_LIST("assessor", "found by") },
	{ NULL },
};

static const struct {
	const char *written;
	const char *word;
} synonyms[] = {
	{ "moderate", "medium" },
	{ "info", "informational" },
	{ "risk-accepted", "accepted" },
	{ "remediated", "fixed" },
};

struct work {
	assay_step *step;
	const char *by;
	json_t *ids; /* of the findings so far, as a set */
	size_t count;
};

static bool
starts_an_item(const char *line)
{
	size_t digits = strspn(line, "0123456789");

	return g_str_has_prefix(line, "- ") || g_str_has_prefix(line, "* ") ||
	       g_str_has_prefix(line, "• ") ||
	       (digits > 0 && g_str_has_prefix(line + digits, ". "));
}

/* Appends a text's paragraphs to an array, each as one line. A blank line or an item of a list
 * starts a new one; with every_line, so does any line. */
static void
add_paragraphs(json_t *paragraphs, const char *text, bool every_line)
{
	g_autofree char *safe = assay_withhold(text);
	g_auto(GStrv) lines = g_strsplit(safe, "\n", -1);
	g_autoptr(GString) paragraph = g_string_new(NULL);

	for (char **line = lines;; line++) {
		const char *words = *line ? g_strstrip(g_strdelimit(*line, "\t\r", ' ')) : "";

		if (paragraph->len > 0 && (every_line || *words == '\0' || starts_an_item(words))) {
			assay_json_append(paragraphs, paragraph->str);
			g_string_truncate(paragraph, 0);
		}
		if (*line == NULL)
			return;
		g_string_append_printf(paragraph, "%s%s", paragraph->len ? " " : "", words);
	}
}

/* Sets a member of data to the paragraphs of a field that is one text or several. */
static bool
copy_text(json_t *data, const char *key, const json_t *entry, const char *field, GError **error)
{
	json_t *value = json_object_get(entry, field);
	json_auto_t *texts = json_is_array(value) ? json_incref(value) : json_pack("[O*]", value);
	json_t *paragraphs = assay_json_ensure(data, key, json_array);
	size_t length = 0;

	assay_json_each (text, texts) {
		length += json_string_length(text);
		if (length > TEXT_LIMIT)
			return assay_fail(error,
					  "\"%s\" is longer than %d bytes; put the rest in a file, "
					  "and name that",
					  field, TEXT_LIMIT);
		add_paragraphs(paragraphs, json_string_value(text), json_is_array(value));
	}
	if (json_array_size(paragraphs) == 0 && strcmp(field, "description") != 0)
		return assay_fail(error, "a finding needs \"%s\", and it is blank", field);
	return true;
}

/* A new record's data, or NULL. A record's "evidence" lists other records, hence "shown_by". */
static json_t *
describe(struct work *work, json_t *entry, GError **error)
{
	json_auto_t *data = json_object();

	if (!assay_config_check(NULL, entry, "a finding", finding_options, error) ||
	    !copy_text(data, "title", entry, "title", error) ||
	    !copy_text(data, "description", entry, "description", error) ||
	    !copy_text(data, "recommendation", entry, "recommendation", error) ||
	    !copy_text(data, "shown_by", entry, "evidence", error))
		return NULL;

	const char *id = assay_json_string_or(entry, "id", "");
	const char *by = assay_json_string_or(entry, "by", "");
	g_autofree char *title = assay_json_join(json_object_get(data, "title"), " ");

	if (json_object_get(work->ids, id) != NULL) {
		assay_fail(error, "duplicate id \"%s\"; rename one of the findings", id);
		return NULL;
	}
	if (*id != '\0') {
		json_object_set_new(work->ids, id, json_true());
		assay_json_set(data, "reference", id);
	}
	assay_json_set(data, "title", title);
	assay_json_copy(data, entry, "severity");
	assay_json_copy(data, entry, "status");
	assay_json_set(data, "by", by[strspn(by, " \t\n")] ? by : work->by);
	return json_incref(data);
}

static bool
has_room(struct work *work, size_t more, const char *source, GError **error)
{
	work->count += more;
	return work->count <= FINDING_LIMIT ||
	       assay_fail(error, "%s: a step takes at most %d findings; split them between steps",
			  source, FINDING_LIMIT);
}

static json_t *
entry_of(const struct assay_table *table, size_t row)
{
	json_t *entry = json_object();

	for (const char *const *key =
		     ASSAY_LIST("id", "title", "description", "recommendation", "evidence");
	     *key; key++)
		assay_json_set(entry, *key, assay_table_cell(table, row, *key));
	assay_json_set(entry, "by", assay_table_value(table, row, "by"));
	for (const char *const *key = ASSAY_LIST("severity", "status"); *key; key++) {
		g_autofree char *written = assay_withhold(assay_table_cell(table, row, *key));
		g_autofree char *word = written ? assay_table_word(written) : NULL;

		assay_json_set(entry, *key, word);
		for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
			if (g_strcmp0(word, synonyms[i].written) == 0)
				assay_json_set(entry, *key, synonyms[i].word);
	}
	return entry;
}

static bool
read_table(assay_step *step, const assay_input *input, void *work, GError **error)
{
	g_autoptr(assay_table) table = assay_table_read(input->bytes, input->length, input->path,
							columns, step->settings, error);

	if (table == NULL || !has_room(work, assay_table_rows(table), input->path, error))
		return false;
	assay_table_warn_unread(table, step);
	for (size_t row = 0; row < assay_table_rows(table); row++) {
		json_auto_t *entry = entry_of(table, row);
		g_autoptr(GError) problem = NULL;
		json_t *data = describe(work, entry, &problem);
		int line = assay_table_line(table, row);

		if (data != NULL)
			assay_emit(step, "assessor.finding", data, input->id, line);
		else
			assay_step_fail(step, "%s:%d: %s", input->path, line, problem->message);
	}
	return true;
}

static bool
emit_summary(const struct work *work, const char *text, const assay_input *input, GError **error)
{
	const char *source = input ? input->path : "\"summary\"";
	json_auto_t *paragraphs = json_array();

	if (strlen(text) > SUMMARY_LIMIT)
		return assay_fail(error, "%s: a summary is at most %zu KiB; shorten it", source,
				  SUMMARY_LIMIT / 1024);
	add_paragraphs(paragraphs, text, false);
	if (json_array_size(paragraphs) == 0)
		return assay_fail(error, "%s is blank; write the summary, or leave the setting out",
				  source);
	assay_emit(work->step, "assessor.summary",
		   json_pack("{s:s,s:O}", "by", work->by, "paragraphs", paragraphs),
		   input ? input->id : NULL, 0);
	return true;
}

static bool
read_summary(assay_step *step, const assay_input *input, void *work, GError **error)
{
	g_autofree char *text = assay_input_text(input, ASSAY_TEXT_LEGACY, error);

	return text != NULL && emit_summary(work, text, input, error);
}

/* This is the check too, so that an incomplete finding is caught before anything runs. */
static bool
collect(assay_step *step, GError **error)
{
	const json_t *settings = step->settings;
	const json_t *findings = json_object_get(settings, "findings");
	const char *summary = assay_json_string(settings, "summary");
	json_auto_t *ids = json_object();
	struct work work = { step, assay_json_string(settings, "by"), ids };

	if (!summary && !findings && !json_object_get(settings, "summary_file") &&
	    !json_object_get(settings, "path"))
		return assay_fail(error, "give a \"summary\" or \"summary_file\", a list of "
					 "\"findings\", or \"path\", a table of them");
	if ((summary != NULL && !emit_summary(&work, summary, NULL, error)) ||
	    !has_room(&work, json_array_size(findings), "\"findings\"", error))
		return false;
	assay_json_each (entry, findings) {
		json_t *data = describe(&work, entry, error);

		if (data == NULL)
			return assay_fail_within(error, "finding %zu: ", entry_index + 1);
		assay_emit(step, "assessor.finding", data, NULL, 0);
	}
	assay_inputs_read(step, "summary_file", 4 * SUMMARY_LIMIT, read_summary, &work);
	assay_inputs_read(step, "path", ASSAY_TABLE_LIMIT, read_table, &work);
	return true;
}

ASSAY_ENTRY(collect)

static const struct assay_option options[] = {
	{ "by", ASSAY_STRING, ASSAY_REQUIRED, "the assessor's name, which the reports give" },
	{ "summary", ASSAY_STRING, 0, "their summary, as plain text" },
	{ "summary_file", ASSAY_PATH, 0, "a text file that holds it" },
	{ "findings", ASSAY_GROUP, ASSAY_MANY,
	  "their findings, each with title, severity, recommendation and evidence" },
	{ "path", ASSAY_PATH, ASSAY_MANY, "a table with those columns" },
	ASSAY_TABLE_OPTIONS,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "assessor", .version = PACKAGE_VERSION,
	     .summary = "Records the assessor's summary and their own findings", .options = options,
	     .produces = ASSAY_LIST("assessor.summary", "assessor.finding"), .check = collect_entry,
	     .run = collect_entry);
