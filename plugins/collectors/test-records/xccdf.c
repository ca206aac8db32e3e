/* The TestResult of XCCDF 1.1 and 1.2, wherever it is in the file. */
#include "results.h"

#include <assay/text.h>

static const struct outcome_word words[] = {
	{ "pass", PASSED },	      { "fixed", PASSED },
	{ "fail", FAILED },	      { "notchecked", SKIPPED },
	{ "notapplicable", SKIPPED }, { "notselected", SKIPPED },
	{ "informational", SKIPPED }, { NULL },
};

bool
xccdf_visit(struct results *results, const struct xml_element *element, GError **error)
{
	if (xml_is(element, "TestResult") && xml_attribute(element, "end-time") == NULL)
		results_doubt(results, "the scan on line %d has no end-time", element->line);
	if (!xml_is(element, "rule-result"))
		return true;

	const char *word = xml_text(xml_child(element, "result"));
	struct result result = { .name = xml_attribute(element, "idref"),
				 .outcome = results_outcome(words, word),
				 .line = element->line,
				 .detail = word,
				 .date = xml_attribute(element->parent, "end-time") };

	if (result.outcome == PASSED && xml_child(element, "override") != NULL) {
		result.outcome = INCONCLUSIVE;
		result.detail = "someone overrode the scanner's result";
	}
	if (result.name == NULL || *result.name == '\0') {
		result.name = UNNAMED;
		if (result.outcome != PASSED)
			results_doubt(results,
				      "the result on line %d is not a pass, and names no rule",
				      element->line);
	}
	return results_add(results, result, error);
}
