/* The gap map: each finding in a reader's words. */
#include "internal.h"

const struct report_status_words report_statuses[REPORT_STATUSES] = {
	[REPORT_CONTROL_GAP] = { "control-gap", "Control gap", "Control gaps", REPORT_TONE_BAD,
				 true, "Evidence shows that the control is missing or fails." },
	[REPORT_INCONCLUSIVE] = { "inconclusive", "Inconclusive", "Inconclusive", REPORT_TONE_DOUBT,
				  true,
				  "There is evidence, but it is incomplete or does not settle the "
				  "question." },
	[REPORT_EVIDENCE_GAP] = { "evidence-gap", "Evidence gap", "Evidence gaps",
				  REPORT_TONE_MISSING, true,
				  "The evidence was not supplied, is out of date, or lacks an "
				  "owner, revision or date." },
	[REPORT_EXTERNAL_OPINION] = { "external-opinion", "External opinion",
				      "External opinions needed", REPORT_TONE_OUTSIDE, true,
				      "Only a qualified outside reviewer can settle it." },
	[REPORT_DOCUMENTED] = { "documented", "Documented", "Documented", REPORT_TONE_STATED, false,
				"Met, but partly by documents or statements that were not "
				"tested." },
	[REPORT_DEMONSTRATED] = { "demonstrated", "Demonstrated", "Demonstrated", REPORT_TONE_GOOD,
				  false,
				  "Met by current configuration, observation or test records." },
	[REPORT_NOT_APPLICABLE] = { "not-applicable", "Not applicable", "Not applicable",
				    REPORT_TONE_NEUTRAL, false,
				    "Someone decided that it does not apply, or it is asked only "
				    "of other kinds of sandbox." },
};

const char *const report_field_labels[REPORT_FIELDS] = {
	[REPORT_FIELD_FIRST_SEEN] = "First seen", [REPORT_FIELD_DECISION] = "Decision",
	[REPORT_FIELD_REVIEW] = "Review",	  [REPORT_FIELD_LOCATION] = "Lies in",
	[REPORT_FIELD_ACTION] = "Calls for",	  [REPORT_FIELD_OWNER] = "Owner",
	[REPORT_FIELD_LIMIT] = "Limit",		  [REPORT_FIELD_REVISIT] = "Revisit when",
};

/* Each is a format that takes the need's name. */
static const struct term need_kinds[] = {
	{ "check", "The check %s" },
	{ "document", "A document of kind \"%s\"" },
	{ "opinion", "An outside opinion from a %s" },
	{ "test", "Passing tests that match %s" },
	{ "record", "Records of type %s" },
	{ "any", "Any one of: %s" },
	{ NULL, "%s" },
};

static const struct term locations[] = {
	{ "worker", "the worker" },
	{ "shared-service", "a shared service" },
	{ "policy-rollout", "the rollout of policy" },
	{ "cleanup", "cleanup after a run" },
	{ "image", "the image" },
	{ "process", "the organisation's process" },
	{ NULL },
};

static const struct term actions[] = {
	{ "configuration-change", "a configuration change" },
	{ "narrower-exposure", "narrower exposure" },
	{ "investigation", "a specialist's investigation" },
	{ NULL },
};

static const struct term decisions[] = {
	{ "not-applicable", "Declared not applicable" },
	{ "deficient", "Found deficient" },
	{ "accepted", "Accepted" },
	{ "deferred", "Deferred" },
	{ "disputed", "Disputed" },
	{ "resolved", "Dispute resolved" },
	{ "verified", "Verified" },
	{ NULL, "Decided" },
};

/* A status that is not known must not read as a pass. */
static enum report_status
status_of(const json_t *object)
{
	for (enum report_status status = 0; status < REPORT_STATUSES; status++)
		if (assay_json_is(object, "status", report_statuses[status].name))
			return status;
	return REPORT_INCONCLUSIVE;
}

static struct report_need *
read_need(report *run, const json_t *data, bool with_subject)
{
	struct report_need *need = report_new(run, struct report_need);
	const struct term *kind = wording_find(need_kinds, assay_json_string(data, "kind"));
	g_autofree char *named = g_strdup_printf(kind->label, report_text(data, "name"));
	const char *what = assay_json_string_or(data, "what", named);
	const char *subject = with_subject ? assay_json_string(data, "subject") : NULL;

	need->status = status_of(data);
	need->check = assay_json_is(data, "kind", "check") ? records_line(run, data, "name") : NULL;
	need->heading =
		subject ? report_format(run, "%s (%s)", what, subject) : report_keep(run, what);
	need->detail = records_line(run, data, "detail");
	need->grounds = records_grounds(run, data);
	assay_json_each (branch, json_object_get(data, "branches"))
		report_add(run, &need->branches, read_need(run, branch, false));
	return need;
}

static int
by_status(const void *one, const void *other)
{
	return (int)(*(struct report_need *const *)one)->status -
	       (int)(*(struct report_need *const *)other)->status;
}

static void
read_needs(report *run, struct report_finding *finding, const json_t *needs)
{
	bool with_subjects =
		json_array_size(assay_json_at(run->state->engagement, "/scope/subjects")) > 0;

	assay_json_each (need, needs)
		report_add(run, &finding->needs, read_need(run, need, with_subjects));

	/* GLib's sort is stable. */
	if (finding->needs != NULL)
		g_ptr_array_sort(finding->needs, by_status);
}

/* A decision without targets also covers workloads that came after it, so they are all named. */
static char *
describe_decision(const json_t *decision, const char *label)
{
	const char *until = assay_json_string(decision, "until");
	const char *reason = assay_json_string_or(decision, "reason", "no reason was given");
	const char *method = assay_json_string_or(decision, "method", reason);
	g_autofree char *targets = assay_json_join(json_object_get(decision, "targets"), ", ");
	g_autofree char *covers = assay_json_join(json_object_get(decision, "covers"), ", ");
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s by %s%s%s%s%s: %s", label,
			assay_json_string_or(decision, "by", "someone unnamed"),
			*targets ? " for " : "", targets, until ? " until " : "", until ?: "",
			reason);
	if (!g_str_equal(method, reason))
		g_string_append_printf(text, " (method: %s)", method);
	if (*covers != '\0')
		g_string_append_printf(text, " (covers %s)", covers);
	return g_string_free(text, FALSE);
}

/* The label must not suggest that a decision about some of a gap is about all of it. */
static const char *
label_decision(report *run, const struct report_finding *finding, const json_t *decision)
{
	const char *kind = report_text(decision, "kind");
	const char *label = wording_find(decisions, kind)->label;
	bool partial =
		(g_str_equal(kind, "accepted") && !finding->accepted) ||
		(g_str_equal(kind, "verified") && report_statuses[finding->status].open) ||
		(g_str_equal(kind, "not-applicable") && finding->status != REPORT_NOT_APPLICABLE);

	return partial ? report_format(run, "%s in part", label) : label;
}

static void
read_decisions(report *run, struct report_finding *finding, const json_t *data)
{
	const json_t *decision = json_object_get(data, "decision");

	if (decision == NULL)
		return;
	finding->accepted_workloads = records_list(run, data, "accepted_workloads");
	finding->decided = label_decision(run, finding, decision);
	finding->decision_reason = records_string(run, decision, "reason");

	g_autofree char *first = describe_decision(decision, finding->decided);
	g_autoptr(GString) text = g_string_new(first);

	assay_json_each (other, json_object_get(data, "other_decisions")) {
		g_autofree char *next =
			describe_decision(other, label_decision(run, finding, other));

		g_string_append_printf(text, "; %s", next);
	}
	finding->fields[REPORT_FIELD_DECISION] = report_format(run, "%s", text->str);
}

static void
read_fields(report *run, struct report_finding *finding, const json_t *data)
{
	const char **fields = finding->fields;

	read_decisions(run, finding, data);
	if (finding->status == REPORT_DOCUMENTED && !finding->reviewed)
		fields[REPORT_FIELD_REVIEW] = "no one is named as having reviewed what is stated";
	fields[REPORT_FIELD_LOCATION] =
		wording_find(locations, assay_json_string(data, "location"))->label;
	fields[REPORT_FIELD_ACTION] =
		wording_find(actions, assay_json_string(data, "action"))->label;
	fields[REPORT_FIELD_OWNER] = finding->owner ?: NOT_STATED;
	fields[REPORT_FIELD_LIMIT] = records_string(run, data, "limit");
	fields[REPORT_FIELD_REVISIT] = records_string(run, data, "revisit_when");
}

static struct report_finding *
read_finding(report *run, const json_t *data)
{
	struct report_finding *finding = report_new(run, struct report_finding);

	*finding = (struct report_finding){
		.index = report_length(run->findings),
		.scheme = records_line(run, data, "scheme"),
		.requirement = records_line(run, data, "requirement"),
		.status = status_of(data),
		.accepted = assay_json_true(data, "accepted"),
		.reviewed = assay_json_true(data, "reviewed"),
		.grounds = records_grounds(run, data),
		.title = records_string(run, data, "title"),
		.detail = records_string(run, data, "detail"),
		.owner = records_string(run, data, "owner"),
	};
	finding->ref = report_format(run, "%s/%s", finding->scheme, finding->requirement);
	finding->heading = finding->title
				   ? report_format(run, "%s: %s", finding->ref, finding->title)
				   : finding->ref;
	read_needs(run, finding, json_object_get(data, "needs"));
	read_fields(run, finding, data);
	return finding;
}

void
findings_read(report *run)
{
	records_each (record, run, "finding") {
		struct report_finding *finding = read_finding(run, assay_record_data(record));

		report_add(run, &run->findings, finding);
		report_add(run, &run->by_status[finding->status], finding);
		g_hash_table_insert(run->state->findings, (char *)finding->ref, finding);
	}
}

char *
report_verdict_title(const struct report_finding *finding)
{
	const char *lead = finding->status == REPORT_CONTROL_GAP   ? "Not met: "
			   : report_statuses[finding->status].open ? "Not established: "
								   : "";

	return finding->title ? g_strconcat(lead, finding->title, NULL) : NULL;
}

const struct report_finding *
report_find(const report *run, const char *ref)
{
	return g_hash_table_lookup(run->state->findings, ref);
}

static bool
needs_any(const GPtrArray *needs, const json_t *checks)
{
	report_each (const struct report_need, need, needs)
		if (assay_json_holds(checks, need->check) || needs_any(need->branches, checks))
			return true;
	return false;
}

GPtrArray *
findings_needing(report *run, const json_t *checks)
{
	GPtrArray *refs = NULL;

	report_each (const struct report_finding, finding, run->findings)
		if (needs_any(finding->needs, checks))
			report_add(run, &refs, finding->ref);
	return refs;
}

static bool
needs_observation(const json_t *requirement)
{
	assay_json_each (need, json_object_get(requirement, "needs"))
		if (assay_json_is(need, "basis", "observed") &&
		    g_str_has_prefix(report_text(need, "check"), "runtime."))
			return true;
	return false;
}

GPtrArray *
report_unprobed(report *run)
{
	GPtrArray *findings = g_ptr_array_new();

	if (report_length(report_rows(run, REPORT_BOUNDARY)) > 0)
		return findings;
	records_each (record, run, "requirement") {
		const json_t *data = assay_record_data(record);
		g_autofree char *ref =
			g_strjoin("/", report_text(data, "scheme"), report_text(data, "id"), NULL);
		const struct report_finding *finding = report_find(run, ref);

		if (finding != NULL && report_statuses[finding->status].open &&
		    needs_observation(data) && !g_ptr_array_find(findings, finding, NULL))
			g_ptr_array_add(findings, (void *)finding);
	}
	return findings;
}
