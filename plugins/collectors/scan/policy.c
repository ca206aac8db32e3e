#include "policy.h"

#include "report.h"
#include "vex.h"

#include <assay/kit.h>

/* Beyond the highest if the severity is not known. */
static int
rank(const char *severity)
{
	int place = 0;

	while (severities[place] != NULL && !g_str_equal(severities[place], severity))
		place++;
	return place;
}

static const char *
status_of(const assay_step *step, const json_t *finding, bool excused)
{
	if (rank(assay_json_string(finding, "severity")) <
	    rank(assay_json_string(step->settings, "severity")))
		return "below-threshold";
	if (assay_json_true(step->settings, "ignore_unfixed") &&
	    !json_object_get(finding, "fixed_in"))
		return "unfixed";
	if (excused)
		return "excused";
	return assay_json_is(finding, "severity", "unknown") ? "unrated" : "violation";
}

/* What one scan's findings come to. */
struct tally {
	json_t *violations; /* has a key for each, as people name it */
	json_t *excuses;    /* has a key for each statement's id */
	size_t unrated;
};

static void
judge_finding(const assay_step *step, json_t *finding, const json_t *excuse, struct tally *tally)
{
	const char *status = status_of(step, finding, excuse != NULL);
	g_autofree char *name = g_strjoin(" in ", assay_json_string(finding, "vulnerability"),
					  assay_json_string(finding, "package"), NULL);

	assay_json_set(finding, "status", status);
	tally->unrated += g_str_equal(status, "unrated");
	if (g_str_equal(status, "violation"))
		json_object_set_new(tally->violations, name, json_true());
	if (g_str_equal(status, "excused")) {
		assay_json_set(finding, "statement", assay_json_string(excuse, "id"));
		json_object_set_new(tally->excuses, assay_json_string(excuse, "id"), json_true());
	}
}

static void
doubt_age(const assay_step *step, const char *what, const char *time, json_t *doubts)
{
	const char *limit = assay_json_string(step->settings, "max_age");
	gint64 today = 0, then, longest = 0;

	if (!assay_time_parse(time, &then))
		return;
	assay_time_parse(assay_json_string(step->context, "date"), &today);
	assay_duration_parse(limit, &longest);

	/* The review has only a day, and in the east that starts before it does in UTC. */
	if (today - then > longest)
		json_array_append_new(doubts, assay_json_format("%s is of %.10s, more than %s ago",
								what, time, limit));
	else if (then >= today + 2 * ASSAY_DAY)
		json_array_append_new(doubts,
				      assay_json_format("%s is dated after this review", what));
}

static void
add_doubts(const assay_step *step, const json_t *scan, const struct tally *tally, json_t *doubts)
{
	if (json_object_get(scan, "applies_to") == NULL)
		assay_json_append(doubts, "it names no image digest");
	if (json_object_get(scan, "date") == NULL)
		assay_json_append(doubts, "it has no date");
	doubt_age(step, "it", assay_json_string(scan, "date"), doubts);
	doubt_age(step, "its database", assay_json_string(scan, "database"), doubts);
	if (json_array_size(json_object_get(scan, "covered")) == 0)
		assay_json_append(doubts, "it shows no package or operating system as examined");
	if (tally->unrated > 0)
		json_array_append_new(
			doubts,
			assay_json_format("%zu of its findings have no severity", tally->unrated));
}

static void
doubt_image(const struct deployed *deployed, const json_t *digests, json_t *doubts)
{
	const char *uncovered = deployed_uncovered(deployed, digests);

	if (json_object_size(deployed->running) == 0)
		assay_json_append(
			doubts,
			"no \"deployment\" or \"image\" step shows which image is deployed");
	else if (digests != NULL && uncovered != NULL)
		json_array_append_new(
			doubts,
			assay_json_format("it is not of the deployed image, %s", uncovered));
	else if (deployed->unidentified != NULL)
		json_array_append_new(doubts,
				      assay_json_format("%s does not say which image it runs",
							deployed->unidentified));
}

static json_t *
describe_violations(json_t *violations, const char *severity)
{
	g_autofree char *names = assay_json_some(violations);

	return assay_json_format("Rated %s or above: %s", severity, names);
}

static void
set_outcome(const assay_step *step, json_t *check, const struct tally *tally, const json_t *doubts,
	    const char *digest)
{
	const char *severity = assay_json_string(step->settings, "severity");
	g_autofree char *reasons = assay_json_join(doubts, "; ");
	bool excused = json_object_size(tally->excuses) > 0;
	json_t *detail;

	if (json_object_size(tally->violations) > 0) {
		assay_json_set(check, "outcome", "fails");
		detail = describe_violations(tally->violations, severity);
	} else if (*reasons != '\0') {
		assay_json_set(check, "outcome", "unknown");
		detail = assay_json_format("The scan cannot decide: %s", reasons);
	} else {
		assay_json_set(check, "outcome", "holds");
		assay_json_set(check, "basis", excused ? "stated" : "observed");
		detail = assay_json_format(
			"The scan of %s reports nothing rated %s or above%s%s", digest, severity,
			assay_json_true(step->settings, "ignore_unfixed") ? " that has a fix" : "",
			excused ? ", apart from what VEX statements excuse" : "");
	}
	json_object_set_new(check, "detail", detail);
}

void
policy_judge(assay_step *step, const json_t *report, const json_t *statements,
	     const struct deployed *deployed)
{
	const char *input = assay_json_string(report, "input");
	json_t *scan = json_object_get(report, "scan");
	json_t *doubts = json_object_get(report, "doubts");
	const json_t *digests = json_object_get(scan, "applies_to");
	const char *digest = json_string_value(json_array_get(digests, 0));
	const char *id = assay_emit(step, "scan", json_incref(scan), input, 0);
	json_auto_t *violations = json_object();
	json_auto_t *excuses = json_object();
	struct tally tally = { violations, excuses };
	json_t *check = json_pack("{s:s,s:s,s:b,s:[s*]}", "check", POLICY_CHECK, "basis",
				  "observed", "needs_deployed", true, "evidence", id);
	const char *excuse;
	json_t *unused;

	assay_json_each (finding, json_object_get(report, "findings")) {
		judge_finding(step, finding, vex_excuse(statements, finding, digests), &tally);
		assay_json_set(finding, "scan", id);
		assay_emit(step, "scan.finding", json_incref(finding), input, 0);
	}
	json_object_foreach (excuses, excuse, unused)
		assay_json_append(json_object_get(check, "evidence"), excuse);
	assay_json_set(check, "target",
		       assay_json_string_or(scan, "target", digest ? digest : "an unnamed image"));
	add_doubts(step, scan, &tally, doubts);
	doubt_image(deployed, digests, doubts);
	set_outcome(step, check, &tally, doubts, digest);
	assay_emit(step, "check", check, input, 0);
}
