/* The results of tests that a team already runs. */
#include "results.h"

#include <assay/kit.h>

#include <string.h>

#define FILE_LIMIT (256 * ASSAY_MIB)
#define JSON_MIB 64

static const char *const outcomes[] = { [PASSED] = "passed",
					[FAILED] = "failed",
					[SKIPPED] = "skipped",
					[INCONCLUSIVE] = "inconclusive" };

struct xml_state {
	struct results *results;
	GHashTable *listed;
};

static bool
visit(const struct xml_element *element, void *context, GError **error)
{
	const struct xml_state *state = context;
	const struct xml_element *root = xml_root(element);

	if (xml_is(root, "testsuites") || xml_is(root, "testsuite"))
		return junit_visit(state->results, element, state->listed, error);
	if (g_strv_contains(ASSAY_LIST("Benchmark", "TestResult", "asset-report-collection",
				       "data-stream-collection"),
			    root->name))
		return xccdf_visit(state->results, element, error);
	return assay_fail(error,
			  "%s:%d: <%s> starts neither JUnit XML nor XCCDF; have the tool write one "
			  "of those",
			  state->results->file, root->line, root->name);
}

static bool
read_xml(struct results *results, const assay_input *input, GError **error)
{
	g_autoptr(GHashTable) listed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct xml_state state = { results, listed };

	return xml_read(input->bytes, input->length, input->path,
			ASSAY_LIST("testcase", "rule-result"), visit, &state, error);
}

static bool
read_json(struct results *results, const char *text, GError **error)
{
	if (strlen(text) > JSON_MIB * ASSAY_MIB)
		return assay_fail(error,
				  "%s: a SARIF log or other JSON file is at most %d MiB; split it",
				  results->file, JSON_MIB);

	json_auto_t *document =
		assay_json_parse(text, strlen(text), results->file, ASSAY_JSON_BIG_NUMBERS, error);

	if (document == NULL)
		return false;
	if (kube_bench_sniff(document))
		return kube_bench_read(results, document, error);
	if (docker_bench_sniff(document))
		return docker_bench_read(results, document, error);
	return sarif_read(results, document, error);
}

/* A log of TAP may well start with a bracket, as in "[12:00] starting". */
static bool
is_json(const char *text)
{
	text += strspn(text, " \t\n");
	if (*text == '[')
		text += 1 + strspn(text + 1, " \t\n");
	return *text == '{';
}

static bool
read_text(struct results *results, const assay_input *input, GError **error)
{
	g_autofree char *text = assay_input_text(input, ASSAY_TEXT_LEGACY, error);

	if (text == NULL)
		return false;
	return is_json(text) ? read_json(results, text, error) : tap_read(results, text, error);
}

/* TAP passes over what it does not know, so only its name can tell a text table from it. */
static bool
is_table(const assay_input *input)
{
	return (input->length >= 4 && memcmp(input->bytes, "PK\3\4", 4) == 0) ||
	       g_regex_match_simple("\\.(csv|tsv|xlsx?|ods)$", input->path, G_REGEX_CASELESS, 0);
}

static bool
read_table(assay_step *step, struct results *results, const assay_input *input, GError **error)
{
	if (input->length > ASSAY_TABLE_LIMIT)
		return assay_fail(error, "%s: a table is at most %zu MiB; split it", input->path,
				  ASSAY_TABLE_LIMIT / ASSAY_MIB);

	g_autoptr(assay_table) table = assay_table_read(input->bytes, input->length, input->path,
							manual_columns, step->settings, error);

	if (table == NULL)
		return false;
	assay_table_warn_unread(table, step);
	return manual_read(results, table, error);
}

static void
emit_result(assay_step *step, const assay_input *input, const struct result *result)
{
	json_t *data = json_pack(
		"{s:o,s:s}", "name",
		assay_json_format("%s%s", assay_json_string_or(step->settings, "prefix", ""),
				  result->name),
		"outcome", outcomes[result->outcome]);

	assay_json_set(data, "detail", result->detail);
	assay_json_set(data, "date", result->date);
	assay_json_set(data, "title", result->title);
	assay_json_set(data, "benchmark", result->benchmark);
	assay_json_set(data, "basis", result->stated ? "stated" : NULL);
	if (result->applies_to != NULL)
		json_object_set(data, "applies_to", (json_t *)result->applies_to);
	assay_emit(step, "test.result", data, input->id, result->line);
}

/* In a run that did not finish a failure stands, but a pass counts for nothing. */
static void
emit_results(assay_step *step, const assay_input *input, const struct results *results)
{
	g_autofree char *doubt =
		results->unfinished
			? g_strconcat("the run is not whole: ", results->unfinished, NULL)
			: NULL;

	for (guint i = 0; i < results->all->len; i++) {
		struct result result = g_array_index(results->all, struct result, i);

		if (doubt != NULL && result.outcome == PASSED) {
			result.outcome = INCONCLUSIVE;
			result.detail = doubt;
		}
		emit_result(step, input, &result);
	}
}

/* Of a file that cannot be read to its end, only the failures are kept. */
static bool
read_file(assay_step *step, const assay_input *input, void *unused, GError **error)
{
	g_autoptr(results_t) results = results_new(input->path);
	bool read = xml_sniff(input->bytes, input->length) ? read_xml(results, input, error)
		    : is_table(input)			   ? read_table(step, results, input, error)
							   : read_text(results, input, error);
	g_autofree char *what = g_strconcat("the tests in ", input->path, NULL);

	if (!read) {
		for (guint i = 0; i < results->all->len; i++)
			if (g_array_index(results->all, struct result, i).outcome == FAILED)
				emit_result(step, input,
					    &g_array_index(results->all, struct result, i));
		return false;
	}
	emit_results(step, input, results);

	/* The tests that never reported have no names, so any test need might be waiting on one. */
	if (results->unfinished != NULL)
		assay_unexamined(step, NULL, what, "the run is not whole: %s", results->unfinished);
	else if (results->all->len == 0)
		assay_unexamined(step, ASSAY_LIST(NULL), what,
				 "no test ran, so the file shows nothing");
	return true;
}

static bool
collect(assay_step *step, GError **error)
{
	assay_inputs_read(step, "path", FILE_LIMIT, read_file, NULL);
	return true;
}

ASSAY_ENTRY(collect)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY,
	  "JUnit XML, TAP, SARIF, XCCDF or ARF files, the JSON of kube-bench or docker-bench, or "
	  "tables of manual tests" },
	{ "prefix", ASSAY_STRING, 0, "put before each test's name, to match what a scheme needs" },
	ASSAY_TABLE_OPTIONS,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "test-records", .version = PACKAGE_VERSION,
	     .summary =
		     "Reads test results: JUnit XML, TAP, SARIF, XCCDF, CIS benchmarks and tables",
	     .options = options, .produces = ASSAY_LIST("test.result"), .run = collect_entry);
