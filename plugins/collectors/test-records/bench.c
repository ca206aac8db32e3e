/* The JSON of kube-bench and docker-bench, which run the CIS benchmarks. */
#include "results.h"

#include <assay/date.h>
#include <assay/text.h>

#include <string.h>

#define UNSCORED "PASS, but the benchmark leaves this recommendation for a person to judge"

/* The latest time that has a four-digit year. */
#define LATEST_TIME G_GINT64_CONSTANT(253402300799)

static const char *const kube_totals[] = { "total_pass", "total_fail", "total_warn", "total_info",
					   NULL };
static const char *const kube_states[] = { "PASS", "FAIL", "WARN", "INFO", NULL };

static bool
add(struct results *results, struct result result, const char *tool, const char *id, GError **error)
{
	bool named = id != NULL && *id != '\0';
	g_autofree char *name = g_strdup_printf("%s/%s", tool, named ? id : UNNAMED);

	if (!named)
		results_doubt(results, "a result of %s has no number", tool);
	result.name = name;
	return results_add(results, result, error);
}

/* Go writes an empty list as null. */
static const json_t *
list_in(struct results *results, const json_t *object, const char *key)
{
	const json_t *list = json_object_get(object, key);

	if (!json_is_array(list) && !json_is_null(list))
		results_doubt(results, "a part of it has no list of \"%s\"", key);
	return list;
}

/* kube-bench's WARN means that a check is manual, could not run, or is unscored and did not hold.
 */
static enum outcome
kube_outcome(const json_t *check)
{
	bool not_run =
		assay_json_is(check, "type", "manual") || assay_json_is(check, "type", "skip");

	if (assay_json_is(check, "status", "FAIL"))
		return FAILED;
	if (not_run || assay_json_is(check, "status", "INFO"))
		return SKIPPED;
	return assay_json_is(check, "status", "PASS") && assay_json_true(check, "scored")
		       ? PASSED
		       : INCONCLUSIVE;
}

/* "actual_value" is left out: it holds whole command lines and files of the node. */
static char *
kube_detail(const json_t *check, enum outcome outcome)
{
	const char *status = assay_json_string_or(check, "status", "no status");
	const char *reason = assay_json_string_or(check, "reason", "");
	const char *expected = assay_json_string_or(check, "expected_result", "");

	if (strcmp(status, "PASS") == 0)
		return g_strdup(outcome == PASSED ? status : UNSCORED);
	if (*reason != '\0' || *expected == '\0')
		return g_strdup_printf("%s%s%s", status, *reason ? ": " : "", reason);
	return g_strdup_printf("%s: it expected %s", status, expected);
}

static void
compare_totals(struct results *results, const json_t *totals, const gint64 *listed)
{
	gint64 counted;

	for (size_t i = 0; kube_totals[i] != NULL; i++)
		if (assay_json_integer(totals, kube_totals[i], &counted) && counted > listed[i])
			results_doubt(results,
				      "it counts %" G_GINT64_FORMAT
				      " results as %s and lists %" G_GINT64_FORMAT,
				      counted, kube_states[i], listed[i]);
}

/* One part of the benchmark, such as that for worker nodes. Adds its counts to all. */
static bool
read_controls(struct results *results, const json_t *controls, gint64 *all, GError **error)
{
	gint64 listed[G_N_ELEMENTS(kube_states)] = { 0 };

	assay_json_each (group, list_in(results, controls, "tests"))
		assay_json_each (check, list_in(results, group, "results")) {
			enum outcome outcome = kube_outcome(check);
			g_autofree char *detail = kube_detail(check, outcome);
			struct result result = {
				.outcome = outcome,
				.detail = detail,
				.title = assay_json_string_or(check, "test_desc", ""),
				.benchmark = assay_json_string(controls, "version")
			};

			for (size_t i = 0; kube_states[i] != NULL; i++) {
				listed[i] += assay_json_is(check, "status", kube_states[i]);
				all[i] += assay_json_is(check, "status", kube_states[i]);
			}
			if (!add(results, result, "kube-bench",
				 assay_json_string(check, "test_number"), error))
				return false;
		}
	compare_totals(results, controls, listed);
	return true;
}

bool
kube_bench_sniff(const json_t *document)
{
	const json_t *first = json_is_array(document) ? json_array_get(document, 0) : document;

	return json_object_get(document, "Controls") || json_object_get(first, "node_type");
}

/* With --noTotals it writes a bare list, and old versions wrote one part to a file. */
bool
kube_bench_read(struct results *results, const json_t *document, GError **error)
{
	gint64 listed[G_N_ELEMENTS(kube_states)] = { 0 };

	if (json_object_get(document, "node_type") != NULL)
		return read_controls(results, document, listed, error);
	assay_json_each (controls, json_is_array(document) ? document
							   : list_in(results, document, "Controls"))
		if (!read_controls(results, controls, listed, error))
			return false;
	compare_totals(results, json_object_get(document, "Totals"), listed);
	return true;
}

/* WARN is docker-bench's word for a failure. Only a title says whether a check is scored. */
static bool
add_docker_check(struct results *results, struct result result, const json_t *check, GError **error)
{
	static const struct outcome_word words[] = {
		{ "PASS", PASSED },  { "WARN", FAILED }, { "INFO", INCONCLUSIVE },
		{ "NOTE", SKIPPED }, { NULL },
	};
	const char *word = assay_json_string_or(check, "result", "no result");
	const char *details = assay_json_string_or(check, "details", "");
	g_autofree char *detail = g_strdup_printf("%s%s%s", word, *details ? ": " : "", details);

	result.title = assay_json_string_or(check, "desc", "");
	result.outcome = results_outcome(words, word);
	result.detail = detail;
	if (result.outcome == PASSED && !g_str_has_suffix(result.title, "(Automated)") &&
	    !g_str_has_suffix(result.title, "(Scored)")) {
		result.outcome = INCONCLUSIVE;
		result.detail = UNSCORED;
	}
	return add(results, result, "docker-bench", assay_json_string(check, "id"), error);
}

bool
docker_bench_sniff(const json_t *document)
{
	return json_object_get(document, "dockerbenchsecurity") != NULL;
}

bool
docker_bench_read(struct results *results, const json_t *document, GError **error)
{
	gint64 start = 0;
	gint64 counted;
	bool dated =
		assay_json_integer(document, "start", &start) && start >= 0 && start <= LATEST_TIME;
	g_autofree char *date = dated ? assay_date_format(start) : NULL;
	struct result result = { .date = date,
				 .benchmark = assay_json_string(document, "dockerbenchsecurity") };

	assay_json_each (section, list_in(results, document, "tests"))
		assay_json_each (check, list_in(results, section, "results"))
			if (!add_docker_check(results, result, check, error))
				return false;
	if (!dated)
		results_doubt(results, "it has no readable start time");
	if (!assay_json_integer(document, "checks", &counted))
		results_doubt(results, "it has no count of its checks, which is written last");
	else if (counted > results->all->len)
		results_doubt(results, "it counts %" G_GINT64_FORMAT " checks and lists %u",
			      counted, results->all->len);
	return true;
}
