/* Takes records from an in-house program that prints JSON Lines. */
#include <assay/kit.h>
#include <common/program/program.h>

#include <string.h>

#define LINE_LIMIT (4 * ASSAY_MIB)
#define ANY_TYPE 0

/* id, step and source are in what "assay collect" prints; the host gives new ones. */
static const struct assay_option line_members[] = {
	{ "type", ASSAY_STRING, ASSAY_REQUIRED, "a record type such as \"acme.pool\"" },
	{ "data", ASSAY_GROUP, ASSAY_REQUIRED, "an object with the record's fields" },
	{ "subjects", ASSAY_STRING, ASSAY_MANY },
	{ "id", ANY_TYPE },
	{ "step", ANY_TYPE },
	{ "source", ANY_TYPE },
	{ NULL },
};

static const struct assay_option unexamined_members[] = {
	{ "what", ASSAY_STRING, ASSAY_REQUIRED, "the thing that was not examined" },
	{ "why", ASSAY_STRING, ASSAY_REQUIRED, "the cause" },
	{ "affects", ASSAY_STRING, ASSAY_MANY },
	{ NULL },
};

static bool
take_unexamined(assay_step *step, json_t *data, GError **error)
{
	if (!assay_config_check(NULL, data, "\"unexamined\"", unexamined_members, error))
		return false;

	const json_t *affects = json_object_get(data, "affects");
	g_autofree const char **types = affects ? assay_json_strings(affects) : NULL;

	assay_unexamined(step, types, assay_json_string(data, "what"), "%s",
			 assay_json_string(data, "why"));
	return true;
}

static bool
take_line(assay_step *step, const char *line, const char *input, int number, GError **error)
{
	json_error_t problem;

	if (strlen(line) > LINE_LIMIT)
		return assay_fail(error, "it is longer than %zu MiB", LINE_LIMIT / ASSAY_MIB);

	json_auto_t *record = json_loads(line, JSON_REJECT_DUPLICATES, &problem);

	if (!json_is_object(record))
		return assay_fail(error,
				  "it cannot be read as a JSON object (%s); print one {\"type\", "
				  "\"data\"} to a "
				  "line, and anything else to standard error",
				  record ? "it is an array" : problem.text);
	if (!assay_config_check(NULL, record, "a record", line_members, error))
		return false;
	if (assay_json_is(record, "type", "unexamined"))
		return take_unexamined(step, assay_record_data(record), error);

	json_auto_t *about = json_pack("{s:s,s:i,s:O*}", "input", input, "line", number, "subjects",
				       json_object_get(record, "subjects"));
	g_autofree char *about_text = assay_json_dump(about, 0);
	g_autofree char *data = assay_json_dump(assay_record_data(record), 0);

	return step->host->emit(step->host, assay_json_string(record, "type"), data, about_text) ||
	       assay_fail(error, "this is the line that was refused");
}

/* Records that a failing program did print are kept, since they can still show a control gap. */
static bool
take_output(assay_step *step, const char *name, const GString *output, GError **error)
{
	g_autofree char *sha256 = assay_sha256(output->str, output->len);
	const char *input = step->host->declare_input(step->host, name, sha256, NULL);
	g_autofree char *text = assay_text_decode(output->str, output->len, name, 0, error);
	char *rest = text;
	bool printed = false;

	if (text == NULL || input == NULL)
		return false;
	for (int number = 1; rest != NULL; number++) {
		const char *line = g_strstrip(strsep(&rest, "\n"));
		g_autoptr(GError) problem = NULL;

		printed |= *line != '\0';
		if (*line && !take_line(step, line, input, number, &problem))
			assay_step_fail(step, "%s, line %d: %s", name, number, problem->message);
	}
	if (!printed) {
		assay_step_warn(step, "%s is empty, so it shows nothing", name);
		assay_unexamined(step, ASSAY_LIST(NULL), name, "it is empty, so it shows nothing");
	}
	return true;
}

static bool
collect(assay_step *step, GError **error)
{
	const json_t *words = json_object_get(step->settings, "argv");
	g_autofree const char **argv = assay_json_strings(words);
	g_autofree char *program = strchr(argv[0], '/') ? assay_step_resolve(step, "argv", argv[0])
							: g_strdup(argv[0]);
	g_autofree char *command = assay_json_join(words, " ");
	g_autofree char *name = g_strconcat("the output of ", command, NULL);
	g_auto(GStrv) environment = g_environ_setenv(
		g_get_environ(), "ASSAY_AS_OF", assay_json_string(step->context, "date"), TRUE);
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) failure = NULL;

	argv[0] = program;
	if (!program_run(argv, (const char *const *)environment, output, &failure))
		assay_step_fail(step, "%s", failure->message);
	return (failure != NULL && output->len == 0) || take_output(step, name, output, error);
}

ASSAY_ENTRY(collect)

static const struct assay_option options[] = {
	{ "argv", ASSAY_STRING, ASSAY_REQUIRED | ASSAY_MANY | ASSAY_PROGRAM,
	  "the program and its arguments, as a list" },
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "command", .version = PACKAGE_VERSION,
	     .summary = "Takes records from your own program, as JSON Lines", .options = options,
	     .produces = ASSAY_LIST("*"), .run = collect_entry);
