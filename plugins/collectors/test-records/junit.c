/* JUnit XML has no one specification; this follows what Ant, Surefire, pytest, CTest and
 * GoogleTest write. */
#include "results.h"

#include <string.h>

/* The children that decide a case, the worst first. A flaky one failed and then passed. */
static const struct outcome_word verdicts[] = {
	{ "failure", FAILED },
	{ "error", FAILED },
	{ "rerunFailure", FAILED },
	{ "rerunError", FAILED },
	{ "flakyFailure", INCONCLUSIVE },
	{ "flakyError", INCONCLUSIVE },
	{ "skipped", SKIPPED },
	{ NULL },
};

/* The values of the attributes "status" and "result". */
static const struct outcome_word statuses[] = {
	{ "run", PASSED },
	{ "completed", PASSED },
	{ "passed", PASSED },
	{ "pass", PASSED },
	{ "success", PASSED },
	{ "ok", PASSED },
	{ "fail", FAILED },
	{ "failed", FAILED },
	{ "failure", FAILED },
	{ "error", FAILED },
	{ "notrun", SKIPPED },
	{ "disabled", SKIPPED },
	{ "skipped", SKIPPED },
	{ "suppressed", SKIPPED },
	{ "pending", SKIPPED },
	{ "ignored", SKIPPED },
	{ NULL },
};

/* A suite's totals, and the outcomes of which it must then list some. The numbers themselves cannot
 * be held to the cases, since pytest counts subtests in them. */
static const struct {
	const char *name;
	guint outcomes;
} totals[] = {
	{ "tests", G_MAXUINT },
	{ "failures", 1U << FAILED },
	{ "errors", 1U << FAILED },
	{ "skipped", 1U << SKIPPED },
};

static const char *
stated(const struct xml_element *element, const char *name)
{
	const char *value = xml_attribute(element, name);

	return value && *value ? value : NULL;
}

static void
judge(const struct xml_element *test, struct result *result)
{
	for (const struct outcome_word *verdict = verdicts; verdict->word; verdict++) {
		const struct xml_element *child = xml_child(test, verdict->word);

		if (child != NULL) {
			result->outcome = verdict->outcome;
			result->detail = stated(child, "message") ? stated(child, "message")
								  : xml_text(child);
			return;
		}
	}
	for (const char *const *name = (const char *const[]){ "status", "result", NULL }; *name;
	     name++) {
		const char *status = stated(test, *name);

		if (status != NULL && result->outcome == PASSED) {
			result->outcome = results_outcome(statuses, status);
			result->detail = result->outcome == PASSED ? NULL : status;
		}
	}
}

/* CLASSNAME.NAME, unless the name already starts so. */
static char *
name_of(const struct xml_element *test)
{
	const char *group = stated(test, "classname");
	const char *name = stated(test, "name");

	if (group == NULL || name == NULL)
		return g_strdup(name ? name : group);
	if (g_str_has_prefix(name, group) && strchr(".", name[strlen(group)]))
		return g_strdup(name);
	return g_strconcat(group, ".", name, NULL);
}

static bool
take_case(struct results *results, const struct xml_element *test, GHashTable *listed,
	  GError **error)
{
	g_autofree char *name = name_of(test);
	struct result result = { name ? name : "unnamed", PASSED, test->line };

	judge(test, &result);
	if (name == NULL)
		results_doubt(results, "the test on line %d has no name", test->line);
	for (const struct xml_element *holder = test; holder && !result.date;
	     holder = holder->parent)
		result.date = stated(holder, "timestamp");
	for (struct xml_element *suite = test->parent; suite; suite = suite->parent) {
		guint before = GPOINTER_TO_UINT(g_hash_table_lookup(listed, suite));

		g_hash_table_insert(listed, suite, GUINT_TO_POINTER(before | 1U << result.outcome));
	}
	return results_add(results, result, error);
}

bool
junit_visit(struct results *results, const struct xml_element *element, GHashTable *listed,
	    GError **error)
{
	guint outcomes = GPOINTER_TO_UINT(g_hash_table_lookup(listed, element));

	g_hash_table_remove(listed, element);
	if (xml_is(element, "testcase"))
		return take_case(results, element, listed, error);
	if (xml_is(element, "error") || xml_is(element, "failure"))
		results_doubt(results, "a suite failed outside any test, on line %d",
			      element->line);
	for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
		const char *total = stated(element, totals[i].name);

		if (total && g_ascii_strtoull(total, NULL, 10) > 0 &&
		    !(outcomes & totals[i].outcomes))
			results_doubt(results,
				      "the suite on line %d has %s=\"%s\" and lists no such case",
				      element->line, totals[i].name, total);
	}
	return true;
}
