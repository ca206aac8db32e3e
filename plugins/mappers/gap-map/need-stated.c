/* Needs that only a person's word can meet: documents and outside opinions. */
#include "documents.h"
#include "need.h"

#include <common/custody/custody.h>

static bool
names_someone(const json_t *record, const char *key)
{
	return custody_stated(assay_record_data(record), key) != NULL;
}

/* The record that goes furthest towards meeting a need. */
struct candidate {
	const json_t *record;
	struct strength strength;
	int merit;
};

static void
consider(struct candidate *best, struct subject *subject, const json_t *record, bool vouched)
{
	struct strength strength = strength_of(subject, record);
	int merit = 2 * (int)strength.at_best + vouched;

	if (best->record == NULL || merit > best->merit)
		*best = (struct candidate){ record, strength, merit };
}

static void
meet(struct judgement *judgement, const struct candidate *best, const char *reason, bool reviewed)
{
	assay_json_append(judgement->evidence, assay_record_id(best->record));
	judgement_meet(judgement, &best->strength, reason);
	judgement->unreviewed = !reviewed;
}

void
need_document(struct judgement *judgement, const json_t *requirement, const json_t *need)
{
	struct review *review = judgement->subject->review;
	const char *kind = assay_json_string(need, "document");
	const json_t *documents = documents_of_kind(judgement->subject, kind);
	json_auto_t *covering = documents_covering(review, documents, requirement);
	struct candidate best = { NULL };

	assay_json_each (record, covering)
		consider(&best, judgement->subject, record, names_someone(record, "reviewed_by"));
	if (best.record == NULL) {
		judgement_set(judgement, EVIDENCE_GAP,
			      documents ? "No document of kind \"%s\" covers this requirement."
					: "No document of kind \"%s\" was supplied.",
			      kind);
		judgement_request_for(judgement, need,
				      review_format(review, "a document of kind \"%s\"", kind));
		return;
	}

	const char *source = review_source_of(review, best.record);
	bool reviewed = names_someone(best.record, "reviewed_by");

	meet(judgement, &best,
	     reviewed ? review_format(
				review, "%s was supplied, and reviewed by %s.", source,
				assay_json_string(assay_record_data(best.record), "reviewed_by"))
		      : review_format(review,
				      "%s was supplied, but no one is named as having reviewed it.",
				      source),
	     reviewed);
	if (reviewed || !assay_json_true(review->step->settings, "require_review"))
		return;

	/* A review of a stale document would be wasted, so that is asked about first. */
	if (status_is_met(judgement->status)) {
		judgement->status = EVIDENCE_GAP;
		judgement->unread = best.record;
		judgement_request(judgement, "decision",
				  "Have the assessor review %s. If it meets the need, record a "
				  "\"verified\" decision with the file's \"sha256\".",
				  source);
	}
}

static void
judge_adverse(struct judgement *judgement, const json_t *record, const char *role)
{
	const char *source = review_source_of(judgement->subject->review, record);

	judgement_set(judgement, CONTROL_GAP, "The %s's opinion in %s is adverse.", role, source);
	assay_json_append(judgement->evidence, assay_record_id(record));
	json_object_set(
		judgement_request(
			judgement, "change",
			"Correct what the adverse opinion in %s found, and have it reviewed again.",
			source),
		"evidence", judgement->evidence);
}

/* other is an opinion from the role that is neither adverse nor enough, or NULL. */
static void
judge_unsettled(struct judgement *judgement, const json_t *other, const json_t *need)
{
	struct review *review = judgement->subject->review;
	const char *role = assay_json_string(need, "opinion");
	const char *source = other ? review_source_of(review, other) : NULL;

	assay_json_append(judgement->evidence, assay_record_id(other));
	if (other == NULL) {
		judgement_set(judgement, EXTERNAL_OPINION,
			      "This needs the opinion of an outside %s, and none was supplied.",
			      role);
		judgement_request_for(
			judgement, need,
			review_format(review,
				      "the opinion of an outside %s, with a verified credential",
				      role));
	} else if (assay_json_is(assay_record_data(other), "conclusion", "favourable")) {
		judgement_set(
			judgement, EXTERNAL_OPINION,
			"The opinion in %s is favourable, but no one has verified a credential "
			"of its author.",
			source);
		judgement_request(judgement, "opinion",
				  "Verify the credential of the author of %s, and say who did.",
				  source);
	} else {
		judgement_set(judgement, INCONCLUSIVE,
			      "The opinion in %s is neither favourable nor adverse.", source);
		judgement_request(judgement, "opinion", "Have the author of %s reach a conclusion.",
				  source);
	}
}

void
need_opinion(struct judgement *judgement, const json_t *requirement, const json_t *need)
{
	struct review *review = judgement->subject->review;
	const char *role = assay_json_string(need, "opinion");
	struct candidate best = { NULL };
	const json_t *adverse = NULL;
	const json_t *other = NULL;
	json_auto_t *covering = documents_covering(
		review, documents_from_role(judgement->subject, role), requirement);

	assay_json_each (record, covering) {
		const json_t *opinion = assay_record_data(record);

		if (assay_json_is(opinion, "conclusion", "adverse"))
			adverse = record;
		else if (assay_json_is(opinion, "conclusion", "favourable") &&
			 names_someone(record, "credential") &&
			 names_someone(record, "verified_by"))
			consider(&best, judgement->subject, record, true);
		else
			other = record;
	}
	if (adverse != NULL) {
		judge_adverse(judgement, adverse, role);
		assay_json_append(judgement->counterevidence, assay_record_id(best.record));
	} else if (best.record != NULL) {
		meet(judgement, &best,
		     review_format(
			     review,
			     "The %s's opinion in %s is favourable; %s verified the credential.",
			     role, review_source_of(review, best.record),
			     assay_json_string(assay_record_data(best.record), "verified_by")),
		     true);
		if (!assay_json_is(assay_record_data(other), "conclusion", "favourable"))
			assay_json_append(judgement->counterevidence, assay_record_id(other));
	} else {
		judge_unsettled(judgement, other, need);
	}
	judgement_doubt(judgement, documents_misplaced(judgement->subject, role));
}
