/* What a reader needs before the gap map: the frame of the engagement, and what may be concluded.
 */
#include "internal.h"

#include <string.h>

static const char *const standing[] = {
	"Acceptance is the assessor's decision. This report is not a certification.",
	"Untested surfaces are outside the conclusion.",
	"Bounded tests cannot show escape to be impossible.",
	NULL,
};

static const struct {
	const char *part;
	const char *label;
	const char *pointer;
} frame[] = {
	{ "decision", "Decision", "/decision" },
	{ "decision", "Prompted by", "/trigger" },
	{ "examined", "Workflow", "/scope/workflow" },
	{ "examined", "Boundary", "/scope/boundary" },
	{ "examined", "Environment", "/scope/environment" },
	{ "examined", "Excluded", "/scope/excluded" },
	{ "examined", "Exceptions", "/scope/exceptions" },
	{ "examined", "Why these cases", "/scope/selection" },
	{ "framing", "Owner", "/owner" },
	{ "framing", "Assessor", "/assessor" },
	{ "framing", "Eligible reviewers", "/eligible_reviewers" },
	{ "framing", "Hypothesis", "/hypothesis" },
	{ "framing", "Cost of a wrong decision", "/consequence" },
	{ "framing", "Tradeoff", "/tradeoff" },
	{ "terms", "Handling", "/handling" },
	{ "terms", "Retention", "/retention" },
};

/* Each follows a count of requirements. */
static const struct {
	const char *status;
	const char *one;
	const char *many;
} claims[] = {
	{ "control-gap", "requirement has a control gap", "requirements have a control gap" },
	{ "inconclusive", "requirement is inconclusive", "requirements are inconclusive" },
	{ "evidence-gap", "requirement lacks evidence", "requirements lack evidence" },
	{ "external-opinion", "requirement needs an outside opinion",
	  "requirements need an outside opinion" },
	{ "demonstrated", "requirement is demonstrated", "requirements are demonstrated" },
	{ "documented", "requirement is documented, but not demonstrated",
	  "requirements are documented, but not demonstrated" },
};

static json_t *
part_list(report *run, const char *name)
{
	return assay_json_ensure(run->front, name, json_array);
}

static const json_t *
status_group(const report *run, const char *status)
{
	assay_json_each (group, report_part(run, "statuses"))
		if (assay_json_is(group, "status", status))
			return group;
	g_assert_not_reached();
}

static size_t
count_of(const report *run, const char *status)
{
	return json_array_size(json_object_get(status_group(run, status), "findings"));
}

static void
write_frame(report *run)
{
	const json_t *subjects = assay_json_at(run->engagement, "/scope/subjects");
	const json_t *permit = json_object_get(run->engagement, "authorisation");

	for (size_t i = 0; i < G_N_ELEMENTS(frame); i++) {
		g_autofree char *text = report_join(
			assay_json_at(run->engagement, frame[i].pointer), "; ", SIZE_MAX);

		wording_fact(part_list(run, frame[i].part), frame[i].label,
			     *g_strstrip(text) ? text : NOT_STATED);
	}
	if (json_array_size(subjects) > 0) {
		g_autofree char *text = report_join(subjects, ", ", SIZE_MAX);

		wording_fact(part_list(run, "examined"), "Subjects, each judged alone", text);
	}
	if (permit != NULL) {
		const char *where = assay_json_string(permit, "environment");
		g_autofree char *text = g_strdup_printf(
			"%s%s%s, until %s", report_text(permit, "by"), where ? ", in " : "",
			where ? where : "", report_text(permit, "until"));

		wording_fact(part_list(run, "framing"), "Probes authorised by", text);
	}
}

static void
write_schemes(report *run)
{
	json_auto_t *records = records_load(run, "scheme");
	json_t *schemes = part_list(run, "schemes");

	assay_json_each (record, records) {
		json_t *scheme = assay_record_data(record);
		g_autofree char *name =
			g_strdup_printf("%s (%s), revision %s; as read by: %s",
					assay_json_string_or(scheme, "title", "Untitled scheme"),
					report_text(scheme, "id"),
					assay_json_string_or(scheme, "revision", NOT_STATED),
					assay_json_string_or(scheme, "interpreter", NOT_STATED));

		assay_json_set(scheme, "name", name);
		json_array_append(schemes, scheme);
		wording_fact(part_list(run, "examined"), "Scheme", name);
	}
}

static void
write_claims(report *run)
{
	json_t *supported = part_list(run, "supported");
	json_t *unsupported = part_list(run, "unsupported");

	for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
		const json_t *group = status_group(run, claims[i].status);
		size_t count = count_of(run, claims[i].status);
		g_autofree char *text = report_count(count, claims[i].one, claims[i].many);

		if (count > 0)
			json_array_append_new(
				assay_json_true(group, "open") ? unsupported : supported,
				json_pack("{s:s,s:s,s:O}", "tone", report_text(group, "tone"),
					  "text", text, "findings",
					  json_object_get(group, "findings")));
	}
	if (json_array_size(supported) == 0)
		json_array_append_new(supported, json_pack("{s:s,s:s}", "tone", "neutral", "text",
							   "No requirement is shown to be met"));
	if (json_array_size(unsupported) == 0)
		json_array_append_new(
			unsupported,
			json_pack("{s:s,s:s}", "tone", "neutral", "text",
				  json_array_size(run->findings)
					  ? "Anything beyond the requirements judged here"
					  : "Any conclusion about any requirement"));
}

void
front_add_caveat(report *run, size_t count, const char *one, const char *many)
{
	g_autofree char *text = report_count(count, one, many);

	if (count > 0)
		assay_json_append(part_list(run, "caveats"), text);
}

static size_t
count_rows(report *run, enum report_section_id id, const char *tone)
{
	size_t count = 0;

	assay_json_each (row, report_rows(run, id))
		count += assay_json_is(row, "tone", tone);
	return count;
}

static void
write_caveats(report *run)
{
	size_t accepted = 0;
	size_t changes = 0;

	assay_json_each (row, report_rows(run, REPORT_CHANGES))
		changes += 1 + json_array_size(json_object_get(row, "files"));

	/* A scheme may ask about none of these, and a reader must still hear of them. */
	front_add_caveat(run, changes, "change sets the deployed image apart from the reviewed one",
			 "changes set the deployed image apart from the reviewed one");
	front_add_caveat(run, count_rows(run, REPORT_CHAIN, "bad"),
			 "link of the supply chain is contradicted",
			 "links of the supply chain are contradicted");
	front_add_caveat(run, count_rows(run, REPORT_BOUNDARY, "bad"),
			 "probe case reached what should be denied",
			 "probe cases reached what should be denied");
	front_add_caveat(run, count_rows(run, REPORT_UNTESTED, "doubt"),
			 "thing could not be examined", "things could not be examined");
	assay_json_each (finding, run->findings)
		accepted += assay_json_true(finding, "accepted");
	front_add_caveat(run, accepted, "gap is accepted by its owner, and is still a gap",
			 "gaps are accepted by their owners, and are still gaps");
	front_add_caveat(run, count_of(run, "not-applicable"),
			 "requirement was declared not applicable",
			 "requirements were declared not applicable");
	boundary_summarise(run);
	sources_summarise(run);
	imports_summarise(run);
}

static struct term
conclude(const report *run, bool complete)
{
	size_t met = count_of(run, "demonstrated") + count_of(run, "documented");
	size_t applicable = json_array_size(run->findings) - count_of(run, "not-applicable");

	if (report_only_asks(run))
		return (struct term){ NULL,
				      "The review cannot begin until these questions are answered. "
				      "Nothing has been assessed.",
				      "doubt" };
	if (applicable == 0)
		return (struct term){ NULL,
				      "No requirement was judged against evidence, so this report "
				      "supports no decision.",
				      "doubt" };
	if (count_of(run, "control-gap") > 0)
		return (struct term){ NULL,
				      "The evidence shows controls that are missing or fail. It "
				      "supports a decision to correct them, not a claim that the "
				      "requirements are met.",
				      "bad" };
	if (!complete)
		return (struct term){
			NULL,
			"Part of the review did not run. The evidence supports only a "
			"decision to correct that and run it again.",
			"doubt"
		};
	if (met < applicable)
		return (struct term){
			NULL,
			"The evidence leaves requirements open. It supports a decision "
			"to gather what is missing, not a claim that they are met.",
			"doubt"
		};
	if (count_of(run, "documented") > 0)
		return (struct term){
			NULL,
			"Each requirement that applies has evidence, though some of it "
			"is only stated. That supports a decision to put it before the "
			"assessor, within the scope given here.",
			"stated"
		};
	return (struct term){
		NULL,
		"Each requirement that applies is demonstrated. That supports a decision "
		"to put the evidence before the assessor, within the scope given here.",
		"good"
	};
}

static const char *
kind_of(const report *run)
{
	if (report_only_asks(run))
		return "Clarification request";
	return assay_json_is(run->engagement, "purpose", "readiness") ? "Readiness review"
								      : "Technical review";
}

void
front_write(report *run)
{
	const char *name = report_text(run->engagement, "name");
	bool complete = alerts_write(run);

	assay_json_set(run->front, "title", name[strspn(name, " ")] ? name : "Unnamed engagement");
	assay_json_set(run->front, "kind", kind_of(run));
	assay_json_copy(run->front, run->step->context, "date");
	assay_json_copy(run->front, run->step->context, "version");
	json_object_set_new(run->front, "standing", assay_json_list(standing));
	json_object_set_new(run->front, "statuses", findings_by_status(run));
	write_frame(run);
	write_schemes(run);

	struct term conclusion = conclude(run, complete);

	assay_json_set(run->front, "conclusion", conclusion.label);
	assay_json_set(run->front, "tone", conclusion.tone);
	if (report_only_asks(run))
		return;
	write_claims(run);
	write_caveats(run);
}
