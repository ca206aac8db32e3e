#include "finding.h"

#include "answers.h"
#include "decisions.h"
#include "doubt.h"
#include "need.h"
#include "relief.h"
#include "requests.h"

struct finding {
	struct review *review;
	const char *name;
	const json_t *requirement;
	json_t *plan;
	json_t *subjects; /* the names of those that the requirement is about */
	json_t *needs;
	json_t *evidence;	 /* as a set */
	json_t *counterevidence; /* likewise */
	struct judgement *deciding;
	struct strength strength;
	json_t *applied;   /* as for decisions_note */
	json_t *workloads; /* each open one -> whether all its gaps are accepted */
	const json_t *lapsed;
	const json_t *early;
	bool decided_on; /* for any subject; if not, its many targets need not be listed */
	bool unreviewed;
	bool unaccepted; /* a subject has a gap that no one accepted */
};

static void
add_ids(json_t *set, const json_t *ids)
{
	assay_json_each (id, ids)
		json_object_set_new(set, json_string_value(id), json_true());
}

/* Whether a judgement says more about the finding than the one that decides it so far. */
static bool
outweighs(const struct judgement *judgement, const struct judgement *deciding)
{
	if (deciding == NULL || judgement->status != deciding->status)
		return deciding == NULL || judgement->status < deciding->status;
	return judgement->unreviewed && !deciding->unreviewed;
}

/* Finds who accepted or deferred a gap for one target, or for NULL the rest of the gap. */
static void
take_gap(struct finding *finding, const struct target_names *target,
	 const struct decisions_in_force *decided)
{
	const json_t *accepted = decisions_covering(decided->accepted, target);
	const json_t *decision = accepted ?: decisions_covering(decided->deferred, target);

	finding->unaccepted |= accepted == NULL;
	if (decision != NULL)
		decisions_note(finding->applied, decision, target);
	if (target != NULL && !json_is_false(json_object_get(finding->workloads, target->workload)))
		json_object_set_new(finding->workloads, target->workload, json_boolean(accepted));
}

static void
take_gaps(struct finding *finding, const struct judgement *judgement,
	  const struct decisions_in_force *decided)
{
	if (!finding->decided_on) {
		finding->unaccepted = true;
		return;
	}
	for (guint i = 0; i < judgement->open->len; i++)
		take_gap(finding, g_array_index(judgement->open, struct open_result, i).names,
			 decided);
	if (judgement->open->len == 0 || judgement->open_elsewhere)
		take_gap(finding, NULL, decided);
}

static void
take_judgement(struct finding *finding, struct judgement *judgement, const json_t *need,
	       const struct decisions_in_force *decided)
{
	add_ids(finding->evidence, judgement->evidence);
	add_ids(finding->counterevidence, judgement->counterevidence);
	strength_merge(&finding->strength, &judgement->strength);
	requests_add(finding->plan, judgement, finding->name,
		     assay_json_string_or(need, "owner",
					  assay_json_string(finding->requirement, "owner")));
	finding->unreviewed |= judgement->unreviewed;
	if (judgement->status < DOCUMENTED)
		take_gaps(finding, judgement, decided);

	/* The notes are copied, since later needs may add to them. */
	json_auto_t *applied = json_deep_copy(judgement->applied);

	json_object_update_recursive(finding->applied, applied);
	if (outweighs(judgement, finding->deciding)) {
		g_clear_pointer(&finding->deciding, judgement_unref);
		finding->deciding = judgement_ref(judgement);
	}
}

/* A judgement that comes of a decision, not of a need. */
static struct judgement *
judge_by_decision(struct finding *finding, struct subject *subject, const json_t *decision,
		  enum status status, const char *verb)
{
	struct judgement *judgement = judgement_new(subject);

	judgement_set(judgement, status, "%s by %s", verb,
		      decisions_quote(finding->review, decision));
	assay_json_append(judgement->evidence, assay_record_id(decision));
	decisions_note(finding->applied, decision, NULL);
	return judgement;
}

static void
waive(struct finding *finding, const struct judgement *judgement, const json_t *decision)
{
	for (guint i = 0; i < judgement->open->len; i++)
		decisions_note(finding->applied, decision,
			       g_array_index(judgement->open, struct open_result, i).names);
	if (judgement->status != CONTROL_GAP)
		return;
	add_ids(finding->counterevidence, judgement->evidence);
	decisions_log_failure(finding->review, finding->name, decision, judgement->detail,
			      judgement->evidence);
}

static void
judge_needs(struct finding *finding, struct subject *subject,
	    const struct decisions_in_force *decided)
{
	const json_t *needs = json_object_get(finding->requirement, "needs");

	assay_json_each (need, needs) {
		g_autoptr(judgement_t) judgement =
			need_judge(subject, finding->requirement, need, decided);
		json_t *entry = need_entry(need, judgement);

		json_array_append_new(finding->needs, entry);
		if (decided->not_applicable == NULL) {
			take_judgement(finding, judgement, need, decided);
			continue;
		}
		assay_json_set(entry, "status", status_name(NOT_APPLICABLE));
		waive(finding, judgement, decided->not_applicable);
	}
	if (json_array_size(needs) > 0 || decided->not_applicable)
		return;

	g_autoptr(judgement_t) unmapped = judgement_new(subject);

	judgement_set(unmapped, EVIDENCE_GAP,
		      "Nothing is mapped to this requirement, so no evidence can meet it yet.");
	judgement_request(
		unmapped, "decision",
		"Agree with the assessor what evidence meets the unmapped requirements of %s, "
		"and add it to the scheme as needs.",
		assay_json_string(finding->requirement, "scheme"));

	g_autoptr(judgement_t) relieved = relief_apply(unmapped, NULL, decided);

	take_judgement(finding, relieved, NULL, decided);
}

static void
apply_decisions(struct finding *finding, struct subject *subject,
		const struct decisions_in_force *decided)
{
	if (decided->not_applicable != NULL) {
		g_autoptr(judgement_t) judgement =
			judge_by_decision(finding, subject, decided->not_applicable, NOT_APPLICABLE,
					  "Ruled not applicable");

		take_judgement(finding, judgement, NULL, decided);
	}
	if (decided->disputed != NULL) {
		g_autoptr(judgement_t) judgement = judge_by_decision(
			finding, subject, decided->disputed, INCONCLUSIVE, "Disputed");

		judgement_request(judgement, "decision",
				  "Settle the dispute over %s, and record it as resolved.",
				  finding->name);
		take_judgement(finding, judgement, NULL, decided);
	}
	if (decided->deficient != NULL) {
		g_autoptr(judgement_t) judgement = judge_by_decision(
			finding, subject, decided->deficient, CONTROL_GAP, "Found deficient");

		judgement_request(judgement, "change",
				  "Correct what was found deficient in %s by %s", finding->name,
				  decisions_quote(finding->review, decided->deficient));
		take_judgement(finding, judgement, NULL, decided);
	}
}

static void
judge_subject(struct finding *finding, struct subject *subject, const json_t *record)
{
	g_auto(decisions_in_force_t) decided = decisions_in_force(subject, finding->name);
	g_autoptr(judgement_t) unsure = judgement_new(subject);

	finding->requirement = assay_record_data(record);
	assay_json_append(finding->subjects, subject->name);
	judge_needs(finding, subject, &decided);
	apply_decisions(finding, subject, &decided);
	if (decided.lapsed != NULL)
		finding->lapsed = decided.lapsed;
	if (decided.early != NULL)
		finding->early = decided.early;

	/* An unread decision may find against the requirement, and an unread mapping add a need. */
	judgement_doubt(unsure, doubt_of_type(subject, "decision"));
	judgement_doubt(unsure, doubt_of_scheme(subject, record));
	if (unsure->doubt != NULL)
		take_judgement(finding, unsure, NULL, &decided);
}

static json_t *
keys_of(json_t *set)
{
	json_t *keys = json_array();
	const char *key;
	json_t *unused;

	json_object_foreach (set, key, unused)
		assay_json_append(keys, key);
	return keys;
}

static const char *
revisit_when(const struct finding *finding, const json_t *decision)
{
	struct review *review = finding->review;
	const struct strength *strength = &finding->strength;
	const char *until = assay_json_string(decision, "until");
	enum status status = finding->deciding->status;

	if (status == NOT_APPLICABLE)
		return until ? review_format(review, "The scope changes, or %s has passed.", until)
			     : "The scope changes.";
	if (!status_is_met(status))
		return until ? review_format(review,
					     "The actions that the plan lists for it are done, or "
					     "%s has passed.",
					     until)
			     : "The actions that the plan lists for it are done.";
	return review_format(
		review, "The configuration, image or document that it relies on changes%s%s%s%s.",
		strength->refresh_when ? "; or: " : "",
		strength->refresh_when ? strength->refresh_when : "",
		strength->expires ? "; at the latest after " : "",
		strength->expires ? strength->expires : "");
}

/* Of several decisions that took effect, the one that says most about a finding comes first. */
static const char *const precedence[] = { "accepted",	    "deferred", "deficient", "disputed",
					  "not-applicable", "verified", NULL };

static void
add_decisions(const struct finding *finding, json_t *data)
{
	const char *id;
	json_t *note;

	for (const char *const *kind = precedence; *kind; kind++)
		json_object_foreach (finding->applied, id, note) {
			if (!assay_json_is(assay_json_at(note, "/record/data"), "kind", *kind))
				continue;
			if (json_object_get(data, "decision") == NULL)
				json_object_set_new(data, "decision", decisions_describe(note));
			else
				json_array_append_new(
					assay_json_ensure(data, "other_decisions", json_array),
					decisions_describe(note));
			assay_json_append_once(json_object_get(data, "evidence"), id);
		}
	assay_json_set(data, "revisit_when",
		       revisit_when(finding, json_object_get(data, "decision")));
}

static void
add_acceptance(const struct finding *finding, json_t *data)
{
	const char *workload;
	json_t *accepted;

	if (finding->deciding->status < DOCUMENTED && !finding->unaccepted) {
		json_object_set_new(data, "accepted", json_true());
		return;
	}
	json_object_foreach (finding->workloads, workload, accepted)
		if (json_is_true(accepted))
			assay_json_append(assay_json_ensure(data, "accepted_workloads", json_array),
					  workload);
}

static const char *
detail_of(const struct finding *finding)
{
	const struct judgement *deciding = finding->deciding;
	const json_t *lapsed = assay_record_data(finding->lapsed);
	const json_t *early = assay_record_data(finding->early);
	const char *detail = deciding->detail;
	g_autofree char *subjects = assay_json_join(finding->subjects, ", ");

	if (deciding->status == DEMONSTRATED && json_array_size(finding->needs) > 1)
		detail = "Every need is met by current evidence.";
	if (status_is_met(deciding->status) &&
	    json_array_size(finding->subjects) < finding->review->subjects->len)
		detail = review_format(finding->review, "The scheme is applied to %s only. %s",
				       subjects, detail);
	else if (deciding->status != DEMONSTRATED && finding->review->subjects->len > 1)
		detail = review_format(finding->review, "For %s: %s", deciding->subject->name,
				       detail);
	if (!finding->unaccepted || deciding->status >= DOCUMENTED)
		return detail;
	if (early != NULL)
		detail = review_format(
			finding->review,
			"%s The decision \"%s\" does not apply yet, because it is dated %s.",
			detail, assay_json_string_or(early, "kind", ""),
			decisions_date(finding->review, finding->early));
	if (lapsed == NULL)
		return detail;
	return review_format(finding->review, "%s The decision \"%s\" lapsed after %s.", detail,
			     assay_json_string_or(lapsed, "kind", ""),
			     assay_json_string(lapsed, "until"));
}

/* For a requirement whose scheme does not say what its finding leaves open. */
static const char *
general_limit(enum status status)
{
	if (status == NOT_APPLICABLE)
		return "This shows nothing about the control.";
	if (status == CONTROL_GAP)
		return "It shows the failures cited; there may be others.";
	return status_is_met(status) ? "It covers only what the cited evidence describes."
				     : "It does not show that the control is missing.";
}

static json_t *
describe(const struct finding *finding)
{
	const struct judgement *deciding = finding->deciding;
	const json_t *requirement = finding->requirement;
	json_t *data = json_pack("{s:O,s:O,s:O*,s:s,s:s,s:O,s:o,s:o}", "scheme",
				 json_object_get(requirement, "scheme"), "requirement",
				 json_object_get(requirement, "id"), "title",
				 json_object_get(requirement, "title"), "status",
				 status_name(deciding->status), "detail", detail_of(finding),
				 "needs", finding->needs, "evidence", keys_of(finding->evidence),
				 "counterevidence", keys_of(finding->counterevidence));

	if (deciding->status == CONTROL_GAP) {
		assay_json_set(data, "location",
			       assay_json_string_or(deciding->declared, "location", "process"));
		assay_json_set(data, "action",
			       assay_json_string_or(deciding->declared, "action", "investigation"));
	}
	if (deciding->status == DOCUMENTED)
		json_object_set_new(data, "reviewed", json_boolean(!finding->unreviewed));
	assay_json_set(data, "owner",
		       assay_json_string_or(
			       requirement, "owner",
			       assay_json_string(finding->review->step->engagement, "owner")));
	assay_json_set(data, "limit",
		       assay_json_string_or(requirement, "limit", general_limit(deciding->status)));
	add_decisions(finding, data);
	add_acceptance(finding, data);
	return data;
}

void
finding_emit(struct review *review, const char *name, const json_t *records, json_t *plan)
{
	json_auto_t *subjects = json_array();
	json_auto_t *needs = json_array();
	json_auto_t *evidence = json_object();
	json_auto_t *counterevidence = json_object();
	json_auto_t *applied = json_object();
	json_auto_t *workloads = json_object();
	struct finding finding = { .review = review,
				   .name = name,
				   .plan = plan,
				   .subjects = subjects,
				   .needs = needs,
				   .applied = applied,
				   .workloads = workloads,
				   .evidence = evidence,
				   .counterevidence = counterevidence,
				   .strength = { .at_best = DEMONSTRATED } };

	review_each_subject (subject, review, NULL)
		finding.decided_on |= json_object_get(subject->decisions, name) != NULL;
	review_each_subject (subject, review, NULL) {
		const json_t *own = NULL;

		assay_json_each (record, records)
			own = assay_record_covers(record, subject->name) ? record : own;

		/* A scheme that failed for one subject must not drop that subject. */
		if (own == NULL && doubt_of_scheme(subject, json_array_get(records, 0)))
			own = json_array_get(records, 0);
		if (own != NULL)
			judge_subject(&finding, subject, own);
	}
	if (finding.deciding == NULL)
		return;
	assay_emit(review->step, "finding", describe(&finding), NULL, 0);
	answers_log(name, json_array_get(records, 0), finding.deciding);
	judgement_unref(finding.deciding);
}
