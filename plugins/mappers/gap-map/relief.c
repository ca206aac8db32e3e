#include "relief.h"

#include "digests.h"
#include "need.h"
#include "requests.h"

#include <string.h>

struct relief {
	struct review *review;
	const struct judgement *original;
	const struct decisions_in_force *decided;
	json_t *verified;  /* the verifications that are current */
	const char *stale; /* why another one is not */
	json_t *applied;   /* as for decisions_note */
	json_t *contrary;  /* id -> a decision that covers a failure */
};

/* Why the assessor cannot have been looking at this run's files, or NULL. */
static const char *
other_files_of(const struct judgement *original, const json_t *decision)
{
	struct review *review = original->subject->review;
	const json_t *digests = json_object_get(decision, "sha256");
	const char *decided = assay_json_string(decision, "date");
	const char *written =
		assay_json_string_at(review_input_of(review, original->unread), "/custody/date");

	assay_json_each (digest, digests)
		if (json_object_get(original->subject->files, json_string_value(digest) ?: "") ==
		    NULL)
			return review_format(review,
					     "it is about the file with the digest %.19s, and no "
					     "file of this run has that digest.",
					     json_string_value(digest) ?: "");
	if (digests == NULL && decided != NULL && written != NULL &&
	    strncmp(decided, written, strlen("YYYY-MM-DD")) < 0)
		return review_format(review, "it is dated %.10s, and %s is dated %.10s.", decided,
				     review_source_of(review, original->unread), written);
	return NULL;
}

/* A verification ages, and is tied to digests, as any other evidence is. */
static void
weigh_verifications(struct relief *relief)
{
	struct subject *subject = relief->original->subject;

	assay_json_each (record, relief->decided->verified) {
		struct strength strength = strength_of(subject, record);
		const char *why =
			status_is_met(strength.at_best)
				? other_files_of(relief->original, assay_record_data(record))
				: strength.why;

		if (why != NULL || !status_is_met(strength.at_best))
			relief->stale = review_format(
				relief->review, "The verification by %s does not count: %s",
				assay_json_string_at(record, "/data/by"), why);
		else if (!strength.on_image || digests_doubt(subject) == NULL)
			json_array_append(relief->verified, record);
	}
}

static void
note_contrary(struct relief *relief, const json_t *decision)
{
	if (decision != NULL)
		json_object_set(relief->contrary, assay_record_id(decision), (json_t *)decision);
}

/* The open results that the decisions take out of the need: a new set of their ids' addresses. */
static GHashTable *
set_aside(struct relief *relief)
{
	const struct judgement *original = relief->original;
	GHashTable *ids = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < original->open->len; i++) {
		const struct open_result *open =
			&g_array_index(original->open, struct open_result, i);
		const json_t *excluded = decisions_covering(relief->decided->excluded, open->names);
		const json_t *decision =
			excluded ?: decisions_covering(relief->verified, open->names);

		if (open->fails)
			note_contrary(relief, decision);
		if (decision == NULL || (open->fails && excluded == NULL))
			continue;
		g_hash_table_add(ids, (char *)open->id);
		decisions_note(relief->applied, decision, open->names);
	}
	return ids;
}

static const char *
account_of(struct review *review, const json_t *decision)
{
	const json_t *data = assay_record_data(decision);
	g_autofree char *targets = assay_json_join(json_object_get(data, "targets"), ", ");
	const char *method = assay_json_string_or(data, "method", "");

	if (assay_json_is(data, "kind", "not-applicable"))
		return review_format(review, "Ruled not applicable to %s by %s", targets,
				     decisions_quote(review, decision));
	return review_format(review, "Verified%s%s by %s: %s%s", *targets ? " for " : "", targets,
			     assay_json_string(data, "by"), method,
			     g_str_has_suffix(method, ".") ? "" : ".");
}

/* Makes a judgement on what is left of the need rest on the decisions too. */
static void
add_decisions(const struct relief *relief, struct judgement *judgement)
{
	g_autoptr(GString) detail = g_string_new(NULL);
	bool nothing_left = judgement->detail == NULL;
	const char *id;
	json_t *note;

	json_object_foreach (relief->applied, id, note) {
		const json_t *decision = json_object_get(note, "record");
		struct strength strength = strength_of(judgement->subject, decision);

		g_string_append_printf(detail, "%s ", account_of(relief->review, decision));
		assay_json_append(judgement->evidence, id);
		if (assay_json_is(assay_record_data(decision), "kind", "verified")) {
			strength_merge(&judgement->strength, &strength);
			judgement->status = MIN(judgement->status, DOCUMENTED);
		} else if (!nothing_left) {
			judgement->status = MIN(judgement->status, DOCUMENTED);
		}
		strength_merge(&judgement->strength,
			       &(struct strength){
				       .at_best = DOCUMENTED,
				       .expires = assay_json_string_at(decision, "/data/until") });
	}
	if (!nothing_left)
		g_string_append_printf(detail, "For the rest: %s", judgement->detail);
	judgement->detail = review_keep(relief->review, g_strchomp(detail->str));
	judgement->applied = json_incref(relief->applied);
}

/* The verification stands for the review of a document, so the finding must lead to that too. */
static void
add_document(const struct relief *relief, struct judgement *judgement, const json_t *verification)
{
	const json_t *document = relief->original->unread;
	struct strength strength = strength_of(judgement->subject, document);
	g_autofree char *digest = assay_digest_normal(
		assay_json_string(review_input_of(relief->review, document), "sha256"));

	assay_json_append(judgement->evidence, assay_record_id(document));
	strength_merge(&judgement->strength, &strength);
	if (digest == NULL ||
	    !assay_json_holds(assay_json_at(verification, "/data/sha256"), digest))
		judgement->detail = review_format(relief->review,
						  "%s The decision does not give the digest of %s, "
						  "so nothing shows that this "
						  "is the version that was read.",
						  judgement->detail,
						  review_source_of(relief->review, document));
}

/* A new judgement, or NULL if no decision bears on the need. */
static struct judgement *
relieve(struct relief *relief, const json_t *need)
{
	const struct judgement *original = relief->original;
	const json_t *whole = decisions_covering(relief->verified, NULL);
	g_autoptr(GHashTable) aside = set_aside(relief);
	g_autoptr(judgement_t) judgement = judgement_new(original->subject);

	/* So it stays if nothing is left of the need, and no one verified any of it. */
	judgement->status = NOT_APPLICABLE;
	if (g_hash_table_size(aside) > 0) {
		need_check_without(judgement, need, aside);
		judgement_doubt(judgement, original->doubt ?: original->hidden_doubt);
		if (judgement->strength.on_image)
			judgement_doubt(judgement, digests_doubt(original->subject));
		requests_note_need(judgement, need);
	} else if (original->status == CONTROL_GAP) {
		note_contrary(relief, whole);
		return NULL;
	} else if (whole != NULL) {
		decisions_note(relief->applied, whole, NULL);
	} else {
		return NULL;
	}
	add_decisions(relief, judgement);
	if (original->unread != NULL && g_hash_table_size(aside) == 0)
		add_document(relief, judgement, whole);
	return g_steal_pointer(&judgement);
}

struct judgement *
relief_apply(struct judgement *original, const json_t *need,
	     const struct decisions_in_force *decided)
{
	/* What was not read may hold a failure, which no verification could override. */
	if ((decided->verified == NULL && decided->excluded == NULL) || decided->not_applicable ||
	    original->status >= DOCUMENTED || original->doubt != NULL ||
	    json_object_get(need, "opinion") != NULL)
		return judgement_ref(original);

	json_auto_t *verified = json_array();
	json_auto_t *applied = json_object();
	json_auto_t *contrary = json_object();
	struct relief relief = {
		original->subject->review, original, decided, verified, NULL, applied, contrary
	};
	const char *id;
	json_t *decision;

	weigh_verifications(&relief);

	struct judgement *judgement = relieve(&relief, need) ?: judgement_copy(original);

	if (relief.stale != NULL && judgement->status > CONTROL_GAP &&
	    judgement->status < DOCUMENTED)
		judgement->detail =
			review_format(relief.review, "%s %s", judgement->detail, relief.stale);
	json_object_foreach (contrary, id, decision) {
		decisions_log_failure(relief.review, decided->finding, decision, original->detail,
				      original->evidence);
		if (json_object_get(applied, id) == NULL)
			assay_json_append(judgement->counterevidence, id);
	}
	if (judgement->status != CONTROL_GAP && original->status == CONTROL_GAP)
		json_array_extend(judgement->counterevidence, original->evidence);
	return judgement;
}
