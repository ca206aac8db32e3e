/* SARIF 2.1.0. A log lists problems, not tests, so a run that found none gives one pass. */
#include "results.h"

#include <assay/digest.h>
#include <assay/plugin.h>
#include <assay/text.h>

static const struct outcome_word kinds[] = {
	{ "fail", FAILED },	      { "pass", PASSED }, { "notApplicable", SKIPPED },
	{ "informational", SKIPPED }, { NULL },
};

static const char *
rule_of(const json_t *run, const json_t *finding)
{
	const char *id =
		assay_json_string_or(finding, "ruleId", assay_json_string_at(finding, "/rule/id"));
	const json_t *rule = json_object_get(finding, "rule");
	const json_t *component = assay_json_at(run, "/tool/driver");
	gint64 index;

	if (assay_json_integer(json_object_get(rule, "toolComponent"), "index", &index))
		component = json_array_get(assay_json_at(run, "/tool/extensions"), (size_t)index);
	if (id == NULL && (assay_json_integer(finding, "ruleIndex", &index) ||
			   assay_json_integer(rule, "index", &index)))
		id = assay_json_string(
			json_array_get(json_object_get(component, "rules"), (size_t)index), "id");
	return id && *id ? id : "result";
}

static bool
is_suppressed(const json_t *finding)
{
	assay_json_each (suppression, json_object_get(finding, "suppressions"))
		if (!json_object_get(suppression, "status") ||
		    assay_json_is(suppression, "status", "accepted"))
			return true;
	return false;
}

static void
judge(const json_t *finding, struct result *result)
{
	const json_t *kind = json_object_get(finding, "kind");

	result->outcome = results_outcome(kinds, kind ? json_string_value(kind) : "fail");
	result->detail = assay_json_string_at(finding, "/message/text");
	if (result->outcome != FAILED)
		return;
	if (assay_json_is(finding, "baselineState", "absent")) {
		result->outcome = PASSED;
		result->detail = "an earlier run found this, and this run did not";
	} else if (is_suppressed(finding)) {
		result->outcome = INCONCLUSIVE;
		result->detail = "the tool found a problem, and someone suppressed it";
	}
}

static void
weigh_invocation(struct results *results, const json_t *invocation, const char *tool)
{
	if (!assay_json_true(invocation, "executionSuccessful"))
		results_doubt(results, "%s does not report that it ran successfully", tool);
	for (const char *const *key =
		     ASSAY_LIST("toolExecutionNotifications", "toolConfigurationNotifications");
	     *key; key++)
		assay_json_each (notice, json_object_get(invocation, *key))
			if (assay_json_is(notice, "level", "error"))
				results_doubt(results, "%s reported an error while it ran", tool);
}

/* Trivy names the image that it scanned. NULL if the run names none. */
static json_t *
digests_of(const json_t *run)
{
	json_auto_t *digests = json_array();

	for (const char *const *at = ASSAY_LIST("/properties/repoDigests/0", "/properties/imageID");
	     *at; at++) {
		g_autofree char *digest = assay_digest_normal(assay_json_string_at(run, *at));

		assay_json_append(digests, digest);
	}
	return json_array_size(digests) ? json_incref(digests) : NULL;
}

static bool
add(struct results *results, struct result result, const char *tool, const char *rule,
    GError **error)
{
	g_autofree char *name = g_strconcat(tool, ".", rule, NULL);

	result.name = name;
	return results_add(results, result, error);
}

static bool
read_run(struct results *results, const json_t *run, GError **error)
{
	const char *tool = assay_json_string_at(run, "/tool/driver/name");
	const json_t *findings = json_object_get(run, "results");
	json_auto_t *digests = digests_of(run);
	struct result result = { .outcome = PASSED, .applies_to = digests };

	if (tool == NULL) {
		tool = UNNAMED;
		if (json_array_size(findings) > 0)
			results_doubt(results, "a run has results, and names no tool");
	}
	assay_json_each (invocation, json_object_get(run, "invocations")) {
		weigh_invocation(results, invocation, tool);
		if (result.date == NULL)
			result.date =
				assay_json_string_or(invocation, "endTimeUtc",
						     assay_json_string(invocation, "startTimeUtc"));
	}
	if (!json_is_array(findings))
		results_doubt(results, "%s gives no list of results, not even an empty one", tool);
	if (assay_json_at(run, "/externalPropertyFileReferences/results") != NULL)
		results_doubt(results, "%s keeps results in other files", tool);
	assay_json_each (finding, findings) {
		if (!json_is_object(finding)) {
			results_doubt(results, "result %zu of %s is not an object",
				      finding_index + 1, tool);
			continue;
		}
		judge(finding, &result);
		if (!add(results, result, tool, rule_of(run, finding), error))
			return false;
	}
	if (json_array_size(findings) > 0)
		return true;
	result.detail = "the tool ran and found nothing";
	return add(results, result, tool, "run", error);
}

bool
sarif_read(struct results *results, const json_t *log, GError **error)
{
	const json_t *runs = json_object_get(log, "runs");

	if (!assay_json_is(log, "version", "2.1.0") || runs == NULL)
		return assay_fail(
			error,
			"%s: this JSON is not SARIF 2.1.0; have the tool write that, JUnit "
			"XML or TAP. The JSON of kube-bench and docker-bench is also read",
			results->file);
	if (!json_is_array(runs))
		results_doubt(results, "the tool could not start a run");
	assay_json_each (run, runs)
		if (!read_run(results, run, error))
			return false;
	return true;
}
