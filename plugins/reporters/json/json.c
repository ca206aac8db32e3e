/* Writes result.json, one entry to a line, without holding the run in memory. */
#include <assay/kit.h>
#include <assay/raw-record.h>

#include <errno.h>
#include <string.h>

#define RESULT_FORMAT 1
#define BUFFER_SIZE (256 * 1024)

static const struct {
	const char *name;
	const char *type;
} arrays[] = {
	{ "steps", "step" },
	{ "schemes", "scheme" },
	{ "findings", "finding" },
	{ "assessor_summaries", "assessor.summary" },
	{ "assessor_findings", "assessor.finding" },
	{ "checks", "check" },
	{ "summaries", "check.summary" },
	{ "evidence_summaries", "evidence.summary" },
	{ "requests", "request" },
	{ "clarifications", "clarification" },
	{ "disagreements", "disagreement" },
	{ "changes", "change" },
	{ "links", "chain.link" },
	{ "observations", "probe.observation" },
	{ "sources", "input" },
	{ "unexamined", "unexamined" },
	{ "baseline_changes", "baseline.change" },
	{ "baseline_gaps", "baseline.gap" },
};

static void
append_value(GString *text, const char *before, const json_t *value)
{
	g_autofree char *dumped = assay_json_dump(value, 0);

	g_string_append(g_string_append(text, before), dumped ?: "null");
}

static void
append_built(GString *text, const json_t *record, const char *type)
{
	json_auto_t *entry = json_pack("{s:s}", "id", assay_record_id(record));
	json_t *data = assay_record_data(record);

	/* A scheme's own id would give way to the record's. */
	if (json_object_get(data, "id") != NULL)
		json_object_set(entry, type, json_object_get(data, "id"));
	assay_json_copy(entry, record, "subjects");
	json_object_update_missing(entry, data);
	append_value(text, "", entry);
}

/* The next three tell whether sound JSON is written just as assay_json_dump would write it. */
static bool
has_usual_escapes(const char *text, const char *end)
{
	for (const char *at = text; (at = memchr(at, '\\', (size_t)(end - at))); at += 2)
		if (at[1] == 'u' || at[1] == '/')
			return false;
	return true;
}

/* A number other than a natural one is taken not to be. */
static bool
is_compact(const struct assay_member *member)
{
	assay_scanner scanner = { member->value, member->value + member->length, 1 };

	if (*member->value == '"')
		return true;
	while (scanner.at < scanner.end) {
		char next = *scanner.at;

		if (next == '"')
			assay_scanner_string(&scanner, NULL);
		else if (next <= ' ' || next == '-' || next == '.' || next == 'E' ||
			 (next == 'e' && g_ascii_isdigit(scanner.at[-1])))
			return false;
		else
			scanner.at++;
	}
	return true;
}

/* length is from the first member's quotation mark to the end of the last one's value. */
static bool
are_compact(const assay_members *members, size_t length)
{
	size_t least = members->count - 1;

	for (size_t i = 0; i < members->count; i++) {
		if (!is_compact(&members->each[i]))
			return false;
		least += members->each[i].key_length + strlen("\"\":") + members->each[i].length;
	}
	return length == least;
}

/* Nearly every entry is a record's own text in a new order. Returns false if this one is not. */
static bool
append_copied(GString *text, const assay_raw_record *record)
{
	if (!record->split || record->data.count == 0 || assay_members_find(&record->data, "id"))
		return false;

	const struct assay_member *id = assay_members_find(&record->head, "id");
	const struct assay_member *subjects = assay_members_find(&record->head, "subjects");
	size_t start = text->len;

	if (id == NULL || (subjects != NULL && assay_members_find(&record->data, "subjects")))
		return false;

	const struct assay_member *last = &record->data.each[record->data.count - 1];
	const char *members = record->data.each[0].key - 1;
	gssize length = last->value + last->length - members;

	if (!are_compact(&record->data, (size_t)length) || (subjects && !is_compact(subjects)))
		return false;
	g_string_append_len(g_string_append(text, "{\"id\":"), id->value, (gssize)id->length);
	if (subjects != NULL)
		g_string_append_len(g_string_append(text, ",\"subjects\":"), subjects->value,
				    (gssize)subjects->length);
	g_string_append_len(g_string_append_c(text, ','), members, length);
	g_string_append_c(text, '}');
	if (has_usual_escapes(text->str + start, text->str + text->len))
		return true;
	g_string_truncate(text, start);
	return false;
}

static bool
flush(int fd, GString *text, GError **error)
{
	if (!assay_fd_write(fd, text->str, text->len))
		return assay_fail(error, "cannot write result.json: %s", g_strerror(errno));
	g_string_truncate(text, 0);
	return true;
}

static bool
write_entries(assay_step *step, int fd, GString *text, const char *type, GError **error)
{
	g_autoptr(assay_raw_record) record = assay_raw_record_open(step, type);

	for (const char *separator = "\n  "; assay_raw_record_next(record); separator = ",\n  ") {
		if (!append_copied(g_string_append(text, separator), record))
			append_built(text, assay_raw_record_tree(record), type);
		if (text->len >= BUFFER_SIZE && !flush(fd, text, error))
			return false;
	}
	return true;
}

static bool
report(assay_step *step, GError **error)
{
	assay_autofd int fd = step->host->open_output(step->host, "result.json");
	g_autoptr(GString) text = g_string_new(NULL);

	/* The host has failed the step, and said why. */
	if (fd < 0)
		return true;
	g_string_printf(text, "{\n\"format\": %d", RESULT_FORMAT);
	append_value(text, ",\n\"date\": ", json_object_get(step->context, "date"));
	append_value(text, ",\n\"engagement\": ", step->engagement);
	assay_records_each (record, step, "baseline.summary")
		append_value(text, ",\n\"since\": ", assay_record_data(record));
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
		g_string_append_printf(text, ",\n\"%s\": [", arrays[i].name);
		if (!write_entries(step, fd, text, arrays[i].type, error))
			return false;
		g_string_append(text, "\n]");
	}
	return flush(fd, g_string_append(text, "\n}\n"), error);
}

ASSAY_ENTRY(report)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "json", .version = PACKAGE_VERSION,
	     .summary = "Writes result.json, for scripts", .consumes = ASSAY_LIST("*"),
	     .run = report_entry);
