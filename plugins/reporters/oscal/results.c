/* The assessment results: a finding, an observation and perhaps a risk for each requirement. */
#include "parts.h"

#include <common/report/trace.h>

#include <string.h>

#define MOST_LEADS 10

/* A token cannot start with a digit, nor hold a slash. Other bytes are spelt out, and so is the
 * underscore, so that no two requirements share a token. */
static void
append_token(GString *token, const char *text)
{
	for (; *text != '\0'; text++)
		if (g_ascii_isalnum(*text) || *text == '.' || *text == '-')
			g_string_append_c(token, *text);
		else
			g_string_append_printf(token, "_%02X", (guchar)*text);
}

static json_t *
target_new(const char *scheme, const char *id, bool satisfied, const char *reason)
{
	g_autoptr(GString) token = g_string_new(g_ascii_isalpha(*scheme) ? "" : "_");

	append_token(token, scheme);
	g_string_append(token, "__");
	append_token(token, id);
	return json_pack("{s:s,s:s,s:{s:s,s:s}}", "type", "objective-id", "target-id", token->str,
			 "status", "state", satisfied ? "satisfied" : "not-satisfied", "reason",
			 reason);
}

/* Takes the references to description and target. */
static json_t *
add_entry(struct assessment *assessment, const char *key, const char *title, json_t *description,
	  json_t *target)
{
	const report *run = assessment->run;
	json_t *observation =
		json_pack("{s:o,s:o,s:o,s:[s],s:s}", "uuid", parts_uuid(run, "observation", key),
			  "title", parts_line(title), "description", description, "methods",
			  "EXAMINE", "collected", assessment->time);
	json_t *finding = json_pack(
		"{s:o,s:o,s:O,s:o,s:[{s:O}]}", "uuid", parts_uuid(run, "finding", key), "title",
		parts_line(title), "description", description, "target", target,
		"related-observations", "observation-uuid", json_object_get(observation, "uuid"));
	json_t *entry = json_pack("{s:o,s:o}", "finding", finding, "observation", observation);

	json_object_set_new(assessment->entries, key, entry);
	return entry;
}

static void
add_risk(const report *run, json_t *entry, const char *key, const char *statement,
	 const char *status)
{
	json_t *finding = json_object_get(entry, "finding");
	json_t *risk = json_pack("{s:o,s:s,s:s}", "uuid", parts_uuid(run, "risk", key), "statement",
				 statement, "status", status);

	assay_json_copy(risk, finding, "title");
	assay_json_copy(risk, finding, "description");
	assay_json_copy(risk, finding, "related-observations");
	json_object_set_new(finding, "related-risks",
			    json_pack("[{s:O}]", "risk-uuid", json_object_get(risk, "uuid")));
	json_object_set_new(entry, "risk", risk);
}

static void
add_evidence(report *run, json_t *observation, const json_t *finding)
{
	json_auto_t *leads = report_finding_leads(run, finding, MOST_LEADS);
	bool tested = false;

	assay_json_each (lead, leads) {
		g_autofree char *line = report_lead_line(lead);
		json_t *evidence = json_pack("{s:o}", "description", parts_line(line));

		parts_add_property(evidence, "record", report_text(lead, "id"));
		assay_json_each (origin, json_object_get(lead, "origins")) {
			g_autofree char *source = report_origin_line(origin, true);

			parts_add_property(evidence, "source", source);
			tested |= g_strv_contains(ASSAY_LIST("probe.observation", "test.result"),
						  report_text(origin, "type"));
		}
		json_array_append_new(
			assay_json_ensure(observation, "relevant-evidence", json_array), evidence);
	}
	if (tested)
		assay_json_append(json_object_get(observation, "methods"), "TEST");
}

static bool
is_satisfied(const json_t *finding)
{
	return assay_json_is(finding, "status", "demonstrated") ||
	       (assay_json_is(finding, "status", "documented") &&
		assay_json_true(finding, "reviewed"));
}

static void
add_finding(struct assessment *assessment, const json_t *finding)
{
	report *run = assessment->run;
	const char *ref = report_text(finding, "ref");
	bool satisfied = is_satisfied(finding);
	bool failed = assay_json_is(finding, "status", "control-gap");
	const char *unsatisfied = failed ? "fail" : "other";
	json_auto_t *lines = report_account(run, finding, 0);
	json_t *entry = add_entry(
		assessment, ref, report_text(finding, "heading"), parts_paragraphs(lines),
		target_new(report_text(finding, "scheme"), report_text(finding, "requirement"),
			   satisfied, satisfied ? "pass" : unsatisfied));

	for (const char *const *key = ASSAY_LIST("status", "scheme", "requirement", "owner"); *key;
	     key++)
		parts_add_property(json_object_get(entry, "finding"), *key,
				   assay_json_string(finding, *key));
	add_evidence(run, json_object_get(entry, "observation"), finding);
	if (assay_json_true(finding, "open"))
		add_risk(run, entry, ref,
			 failed ? "A control that the requirement needs is missing or fails."
				: "The requirement cannot be shown to be met.",
			 assay_json_true(finding, "accepted") ? "deviation-approved" : "open");
}

/* Tools count unsatisfied findings and read no remarks, so each obstacle is such a finding. */
static void
add_obstacle(struct assessment *assessment, const json_t *obstacle)
{
	g_autofree char *name = g_strconcat(report_text(obstacle, "kind"), ".",
					    report_text(obstacle, "about"), NULL);
	json_t *entry = add_entry(assessment, name, report_text(obstacle, "title"),
				  parts_line(report_text(obstacle, "text")),
				  target_new("assay", name, false, "other"));

	parts_add_property(json_object_get(entry, "finding"), "status",
			   report_text(obstacle, "kind"));
	add_risk(assessment->run, entry, name, "The results cannot be relied on as they stand.",
		 "open");
}

static json_t *
result_new(const struct assessment *assessment)
{
	const report *run = assessment->run;
	json_t *controls = json_array();
	json_t *result = json_pack("{s:o,s:s,s:o,s:s,s:{s:[{s:o}]}}", "uuid",
				   parts_uuid(run, "result", assessment->time), "title",
				   report_text(run->front, "kind"), "description",
				   parts_line(report_text(run->front, "conclusion")), "start",
				   assessment->time, "reviewed-controls", "control-selections",
				   "include-controls", controls);
	const char *key;
	json_t *entry;

	json_object_foreach (assessment->entries, key, entry) {
		parts_gather(result, entry);
		json_array_append_new(controls,
				      json_pack("{s:O}", "control-id",
						assay_json_at(entry, "/finding/target/target-id")));
	}
	return result;
}

/* Results must name their plan. Here that is the engagement, of which the run keeps a copy. */
static json_t *
engagement_resource(const report *run)
{
	json_auto_t *lines = json_array();

	for (const char *const *part = ASSAY_LIST("decision", "examined", "framing"); *part; part++)
		assay_json_each (fact, report_part(run, *part))
			json_array_append_new(lines,
					      json_sprintf("%s: %s", report_text(fact, "label"),
							   report_text(fact, "text")));
	return json_pack("{s:o,s:s,s:o,s:[{s:s}]}", "uuid", parts_uuid(run, "engagement", ""),
			 "title", "The engagement, which stands for an assessment plan",
			 "description", parts_paragraphs(lines), "rlinks", "href",
			 "engagement.cfg");
}

json_t *
results_new(struct assessment *assessment)
{
	json_auto_t *obstacles = report_obstacles(assessment->run);
	json_t *resource = engagement_resource(assessment->run);

	assay_json_each (obstacle, obstacles)
		add_obstacle(assessment, obstacle);
	assay_json_each (finding, assessment->run->findings)
		add_finding(assessment, finding);
	return parts_document(assessment, "assessment-results", "Assessment results",
			      json_pack("{s:{s:s+},s:[o],s:{s:[o]}}", "import-ap", "href", "#",
					report_text(resource, "uuid"), "results",
					result_new(assessment), "back-matter", "resources",
					resource));
}
