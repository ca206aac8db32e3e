/* The gap map: each finding in a reader's words. */
#include "internal.h"

#include <string.h>

static const struct status {
	const char *name;
	const char *label;
	const char *heading;
	const char *tone;
	bool open;
	const char *meaning;
} statuses[] = {
	{ "control-gap", "Control gap", "Control gaps", "bad", true,
	  "Evidence shows that the control is missing or fails." },
	{ "inconclusive", "Inconclusive", "Inconclusive", "doubt", true,
	  "Evidence was sought, but is incomplete or cannot decide." },
	{ "evidence-gap", "Evidence gap", "Evidence gaps", "missing", true,
	  "The evidence was not supplied, is out of date or lacks its custody." },
	{ "external-opinion", "External opinion", "External opinions needed", "outside", true,
	  "Only a qualified outside reviewer can settle it." },
	{ "documented", "Documented", "Documented", "stated", false,
	  "Met, but in part by something stated, which was not tested." },
	{ "demonstrated", "Demonstrated", "Demonstrated", "good", false,
	  "Met by current configuration, observation or test records." },
	{ "not-applicable", "Not applicable", "Not applicable", "neutral", false,
	  "Someone decided that it does not apply." },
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
	{ NULL, "Decided" },
};

/* A status that is not known must not read as a pass. */
static const struct status *
status_of(const json_t *object)
{
	for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
		if (assay_json_is(object, "status", statuses[i].name))
			return &statuses[i];
	return &statuses[1];
}

static void
word_status(json_t *object)
{
	const struct status *status = status_of(object);

	assay_json_set(object, "status", status->name);
	assay_json_set(object, "label", status->label);
	assay_json_set(object, "tone", status->tone);
	json_object_set_new(object, "open", json_boolean(status->open));
}

static void
word_needs(json_t *needs, bool with_subjects)
{
	assay_json_each (need, needs) {
		const struct term *kind = wording_find(need_kinds, assay_json_string(need, "kind"));
		g_autofree char *named = g_strdup_printf(kind->label, report_text(need, "name"));
		const char *what = assay_json_string_or(need, "what", named);
		const char *subject = with_subjects ? assay_json_string(need, "subject") : NULL;

		word_status(need);
		json_object_set_new(need, "heading",
				    subject ? assay_json_format("%s (%s)", what, subject)
					    : json_string(what));
		word_needs(json_object_get(need, "branches"), false);
	}
}

/* The needs that decide a finding come first. */
static void
sort_needs(json_t *finding)
{
	json_t *sorted = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++)
		assay_json_each (need, json_object_get(finding, "needs"))
			if (status_of(need) == &statuses[i])
				json_array_append(sorted, need);
	json_object_set_new(finding, "needs", sorted);
}

static void
word_decision(json_t *finding, json_t *facts)
{
	const json_t *decision = json_object_get(finding, "decision");
	const char *until = assay_json_string(decision, "until");

	if (decision == NULL)
		return;

	const char *label = wording_find(decisions, assay_json_string(decision, "kind"))->label;
	g_autofree char *text = g_strdup_printf(
		"%s by %s%s%s: %s", label, assay_json_string_or(decision, "by", "someone unnamed"),
		until ? " until " : "", until ? until : "",
		assay_json_string_or(decision, "reason", "no reason was given"));

	assay_json_set(finding, "decided", label);
	assay_json_set(finding, "decided_text", text);
	wording_fact(facts, "Decision", text);
}

static void
word_facts(json_t *finding)
{
	json_t *facts = json_array();

	json_object_set_new(finding, "facts", facts);
	word_decision(finding, facts);
	if (assay_json_is(finding, "status", "documented") && !assay_json_true(finding, "reviewed"))
		wording_fact(facts, "Review", "no one is named as having reviewed what is stated");
	wording_fact(facts, "Lies in",
		     wording_find(locations, assay_json_string(finding, "location"))->label);
	wording_fact(facts, "Calls for",
		     wording_find(actions, assay_json_string(finding, "action"))->label);
	wording_fact(facts, "Owner", assay_json_string_or(finding, "owner", NOT_STATED));
	wording_fact(facts, "Limit", assay_json_string(finding, "limit"));
	wording_fact(facts, "Revisit when", assay_json_string(finding, "revisit_when"));
}

void
findings_read(report *run)
{
	json_auto_t *records = records_load(run, "finding");
	bool with_subjects = json_array_size(assay_json_at(run->engagement, "/scope/subjects")) > 0;

	assay_json_each (record, records) {
		json_t *finding = assay_record_data(record);
		const char *title = assay_json_string(finding, "title");
		g_autofree char *ref = g_strdup_printf("%s/%s", report_text(finding, "scheme"),
						       report_text(finding, "requirement"));

		assay_json_copy(finding, record, "id");
		assay_json_set(finding, "ref", ref);
		json_object_set_new(finding, "anchor",
				    json_sprintf("finding-%zu", record_index + 1));
		json_object_set_new(finding, "heading",
				    title ? json_sprintf("%s: %s", ref, title) : json_string(ref));
		word_status(finding);
		word_needs(json_object_get(finding, "needs"), with_subjects);
		sort_needs(finding);
		word_facts(finding);
		json_array_append(run->findings, finding);
		json_object_set(run->by_ref, ref, finding);
	}
}

json_t *
findings_by_status(const report *run)
{
	json_t *groups = json_array();

	for (const struct status *status = statuses; status < statuses + G_N_ELEMENTS(statuses);
	     status++) {
		json_t *findings = json_array();

		assay_json_each (finding, run->findings)
			if (status_of(finding) == status)
				json_array_append(findings, finding);

		json_t *group =
			json_pack("{s:s,s:s,s:s,s:I,s:o}", "status", status->name, "heading",
				  status->heading, "meaning", status->meaning, "count",
				  (json_int_t)json_array_size(findings), "findings", findings);

		word_status(group);
		json_array_append_new(groups, group);
	}
	return groups;
}
