/* A table of tests that people carried out by hand. */
#include "results.h"

#include <assay/kit.h>
#include <assay/table.h>
#include <assay/withhold.h>

#include <string.h>

const struct assay_table_column manual_columns[] = {
	{ "name", true, ASSAY_LIST("test id", "test name", "id", "test", "test case") },
	{ "outcome", true, ASSAY_LIST("result", "test result", "pass/fail", "verdict", "status") },
	{ "detail", false, ASSAY_LIST("actual result", "observed", "notes", "comments") },
	{ "by", false, ASSAY_LIST("tested by", "tester") },
	{ "date", false, ASSAY_LIST("tested on", "date tested", "test date") },
	{ "applies_to", false, ASSAY_LIST("digest") },
	{ NULL },
};

/* Not "yes", "success" or "blocked": of an attempt to escape, those could mean either outcome. */
static const struct outcome_word words[] = {
	{ "pass", PASSED },
	{ "passed", PASSED },
	{ "ok", PASSED },
	{ "not-ok", FAILED },
	{ "nok", FAILED },
	{ "not-passed", FAILED },
	{ "skip", SKIPPED },
	{ "skipped", SKIPPED },
	{ "not-run", SKIPPED },
	{ "not-tested", SKIPPED },
	{ "n/a", SKIPPED },
	{ "not-applicable", SKIPPED },
	{ NULL },
};

/* "Failed (see notes)" is a failure, but "Pass with exceptions" is no pass. */
static enum outcome
outcome_of(const char *cell)
{
	g_autofree char *word = assay_table_word(cell ?: "");

	return g_str_has_prefix(word, "fail") ? FAILED : results_outcome(words, word);
}

static char *
detail_of(const struct assay_table *table, size_t row, enum outcome outcome)
{
	const char *written = assay_table_cell(table, row, "outcome");
	const char *notes = assay_table_cell(table, row, "detail");
	const char *by = assay_table_value(table, row, "by");
	g_autoptr(GString) detail = g_string_new("Tested by hand");

	if (by != NULL)
		g_string_append_printf(detail, " by %s", by);
	if (outcome == INCONCLUSIVE)
		g_string_append_printf(detail,
				       "; the result \"%s\" is neither \"pass\" nor \"fail\"",
				       written ?: "");
	if (notes != NULL)
		g_string_append_printf(detail, ": %s", notes);
	return assay_withhold(detail->str);
}

static bool
read_custody(const struct assay_table *table, size_t row, json_t *into, GError **error)
{
	json_auto_t *digests = assay_table_list(table, row, "applies_to");

	assay_json_each (written, assay_table_value(table, row, "applies_to") ? digests : NULL) {
		g_autofree char *digest = assay_digest_normal(json_string_value(written));

		if (digest == NULL)
			return assay_table_fail(
				table, row, error,
				"\"%s\" is not a digest; write sha256: and 64 hexadecimal digits",
				json_string_value(written));
		assay_json_append(assay_json_ensure(into, "applies_to", json_array), digest);
	}
	return assay_table_day(table, row, "date", into, error);
}

static bool
add_row(struct results *results, const struct assay_table *table, size_t row, const json_t *custody,
	GError **error)
{
	const char *name = assay_table_cell(table, row, "name");
	const char *written = assay_table_cell(table, row, "outcome");
	enum outcome outcome = outcome_of(written);
	g_autofree char *detail = detail_of(table, row, outcome);
	int line = assay_table_line(table, row);

	/* A note under the table. */
	if (name == NULL && written == NULL)
		return true;

	/* It may be a further step of the test above, whose name is in a merged cell. */
	if (name == NULL && outcome != PASSED)
		results_doubt(results, "the result on line %d is not a pass, and names no test",
			      line);
	return results_add(results,
			   (struct result){ .name = name ?: UNNAMED,
					    .outcome = outcome,
					    .line = line,
					    .detail = detail,
					    .date = assay_json_string(custody, "date"),
					    .applies_to = json_object_get(custody, "applies_to"),
					    .stated = true },
			   error);
}

bool
manual_read(struct results *results, const struct assay_table *table, GError **error)
{
	g_autoptr(GError) first = NULL;

	/* The rows after a bad one are read too, since their failures stand. */
	for (size_t row = 0; row < assay_table_rows(table); row++) {
		json_auto_t *custody = json_object();
		g_autoptr(GError) problem = NULL;

		if (!read_custody(table, row, custody, &problem) && first == NULL)
			first = g_steal_pointer(&problem);
		if (!add_row(results, table, row, custody, error))
			return false;
	}
	return first == NULL || assay_fail(error, "%s", first->message);
}
