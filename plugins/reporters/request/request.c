/* Writes request.xlsx, which the client fills in and sends back with their files. */
#include <common/asks/asks.h>

#include <common/report/report.h>
#include <common/workbook/sheet.h>

#include <string.h>

#define LONGEST_QUOTE 90
#define MOST_NOTES 2
#define MOST_BLOCKS 2

enum column {
	KEY,
	OWNER,
	WHAT,
	COMMAND,
	FILE_NAME,
	REVISION,
	DATE,
	ANSWER,
	BLOCKS,
	COLUMNS
};

/* None but File, Owner, Revision and Date may be a heading of a register. */
static const struct sheet_column columns[] = {
	[KEY] = { "Request", 28, "plain" },	  [OWNER] = { "Owner", 13, "input" },
	[WHAT] = { "What we need", 58, "plain" }, [COMMAND] = { "Command", 40, "literal" },
	[FILE_NAME] = { "File", 14, "input" },	  [REVISION] = { "Revision", 9, "input" },
	[DATE] = { "Date", 9, "input-date" },	  [ANSWER] = { "Answer", 22, "input" },
	[BLOCKS] = { "Needed for", 24, "plain" }, [COLUMNS] = { NULL },
};

struct request {
	report *run;
	json_t *things;
};

/* A file that no step has read waits for the assessor, not for the client. */
static void
note_file(const struct request *request, const char *key, const json_t *file, const json_t *read,
	  json_t *notes)
{
	const char *path = report_text(file, "path");
	const char *plugin = assay_json_string(json_object_get(request->things, key), "read_by");
	g_autofree char *name = g_path_get_basename(path);

	if (json_object_get(read, report_text(file, "sha256")) != NULL)
		return;
	json_array_append_new(
		notes, assay_json_format("We have received %s, and have yet to examine it.", name));
	if (g_str_has_prefix(key, "opinion:"))
		assay_step_warn(request->run->step,
				"%s came back for %s; read it, and record its conclusion in a "
				"\"document\" step",
				path, key);
	else
		assay_step_warn(request->run->step, "%s came back for %s, and no step reads it%s%s",
				path, key, plugin ? "; add a step with the plugin " : "",
				plugin ?: "");
}

static void
note_answers(const struct request *request)
{
	json_auto_t *read = json_object();
	json_auto_t *latest = json_object();
	const char *key;
	json_t *answer;

	assay_records_each (record, request->run->step, "answer")
		if (json_object_get(request->things,
				    report_text(assay_record_data(record), "request")))
			json_object_set(latest, report_text(assay_record_data(record), "request"),
					assay_record_data(record));
	if (json_object_size(latest) == 0)
		return;
	assay_records_each (record, request->run->step, "input")
		json_object_set_new(read, report_text(assay_record_data(record), "sha256"),
				    json_true());
	json_object_foreach (latest, key, answer) {
		json_t *notes = assay_json_ensure(json_object_get(request->things, key), "notes",
						  json_array);
		g_autofree char *quote = report_shorten(report_text(answer, "text"), LONGEST_QUOTE);

		assay_json_each (file, json_object_get(answer, "files"))
			note_file(request, key, file, read, notes);
		if (json_object_get(answer, "files") != NULL)
			continue;
		json_array_insert_new(notes, 0,
				      *quote ? assay_json_format("You answered \"%s\", but we have "
								 "no file that we can use.",
								 g_strdelimit(quote, "\n", ' '))
					     : json_string("We could not use the file that you "
							   "named. Check its name and its date."));
	}
}

static char *
note_of(const json_t *thing)
{
	g_autoptr(GPtrArray) notes = report_lines_new();
	g_autofree char *subjects = assay_json_some(json_object_get(thing, "subjects"));

	if (json_object_get(thing, "subjects") != NULL)
		g_ptr_array_add(notes, g_strdup_printf("For %s.", subjects));
	assay_json_each (note, json_object_get(thing, "notes"))
		g_ptr_array_add(notes, g_strdup(json_string_value(note)));
	return report_join(notes, " ", MOST_NOTES);
}

static char *
blocks_of(const json_t *thing)
{
	g_autoptr(GPtrArray) refs = g_ptr_array_new();
	const char *ref;
	json_t *unused;

	json_object_foreach (json_object_get(thing, "blocks"), ref, unused)
		g_ptr_array_add(refs, (char *)ref);
	return report_join(refs, ", ", MOST_BLOCKS);
}

static void
add_thing(struct sheet *sheet, const char *key, const json_t *thing)
{
	g_autofree char *note = note_of(thing);
	g_autofree char *what =
		g_strconcat(report_text(thing, "what"), *note ? "\n" : "", note, NULL);
	g_autofree char *blocks = blocks_of(thing);
	const char *texts[COLUMNS] = { [KEY] = key,
				       [OWNER] = report_text(thing, "owner"),
				       [WHAT] = what,
				       [COMMAND] = report_text(thing, "command"),
				       [BLOCKS] = blocks };

	sheet_add_row(sheet, columns, texts);
}

/* Until the scheme and the scope are known, they are all that there is to ask for. */
static void
add_question(struct sheet *sheet, const struct report_question *question)
{
	g_autofree char *key = g_strconcat("question:", question->missing, NULL);
	const char *texts[COLUMNS] = { [KEY] = key, [WHAT] = question->question };

	sheet_add_row(sheet, columns, texts);
}

static void
fill(struct book *book, void *state)
{
	const struct request *request = state;
	struct sheet sheet = sheet_new(book, "Request");
	g_autofree char *about =
		g_strdup_printf("%s, as of %s.", request->run->title, request->run->date);
	const char *key;
	json_t *thing;

	sheet_start_table(&sheet, columns);
	report_each (const struct report_question, question, request->run->questions)
		add_question(&sheet, question);
	json_object_foreach (request->things, key, thing)
		add_thing(&sheet, key, thing);
	sheet_end_table(&sheet, COLUMNS);
	sheet_add_notes(
		book, "How to answer",
		ASSAY_LIST(
			"What this is for", about, "Your rows",
			"Filter the column Owner to see what falls to you, and fill in the yellow "
			"cells. Correct the owner if it is someone else. Leave the first column as "
			"it is.",
			"Sending files",
			"Put your files in one folder with this workbook, write each file's name "
			"under File, and send us the whole folder. Put a semicolon between several "
			"names. One file may answer several rows. We cannot follow links.",
			"Revision and date",
			"A document counts only with its owner, its revision and the date of that "
			"revision. Write dates like 2026-11-25.",
			"Commands",
			"Replace the words in capitals. The commands change nothing in your "
			"systems. Look through their output for passwords and tokens before you "
			"send it.",
			"If you have no file",
			"Say so under Answer. We record what you write, but only a file is "
			"evidence."));
}

static bool
write_request(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);
	json_auto_t *things = asks_gather(step, error);
	struct request request = { run, things };

	if (things == NULL)
		return false;
	note_answers(&request);
	return book_write(step, "request.xlsx", run->title, fill, &request, error);
}

ASSAY_ENTRY(write_request)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "request", .version = PACKAGE_VERSION,
	     .summary = "Writes request.xlsx, which the client fills in and sends back",
	     .consumes = ASSAY_LIST("*"), .run = write_request_entry);
