/* Does a trusted builder vouch for the deployed digest? */
#include "builders.h"
#include "map.h"
#include "questions.h"
#include "vouching.h"

static bool
is_verified(const json_t *provenance)
{
	return assay_json_true(assay_record_data(provenance), "verified");
}

static void
judge_existence(const struct review *review, const json_t *provenance, struct answer *answer)
{
	g_autofree char *subjects = assay_json_some(assay_json_at(provenance, "/data/subjects"));
	const char *builder = field_or(provenance, "builder_id", "");
	const char *type = field_or(provenance, "build_type", "");

	if (assay_json_is(assay_record_data(provenance), "verdict", "refused"))
		vouching_verified(provenance, answer);
	else if (*builder == '\0' && *type == '\0')
		answer_set(answer, UNPROVED, "Its provenance does not say how it was built");
	else
		answer_set(answer, PROVED, "Provenance says that %s was built with %s", subjects,
			   *builder ? builder : type);
	if (answer->state == PROVED && !is_verified(provenance))
		answer->basis = ASSAY_STATED;
}

static void
judge_builder(const struct review *review, const json_t *provenance, struct answer *answer)
{
	g_autofree char *subjects = assay_json_some(assay_json_at(provenance, "/data/subjects"));
	const char *builder = field_or(provenance, "builder_id", "");

	if (assay_json_is(assay_record_data(provenance), "verdict", "refused"))
		vouching_verified(provenance, answer);
	else if (*builder == '\0')
		answer_set(answer, FORGEABLE, "Its provenance names no builder");
	else if (!builders_given(review))
		answer_set(answer, UNPROVED,
			   "Its provenance names the builder %s, and the mapper has no "
			   "\"trusted_builders\" to compare it with",
			   builder);
	else if (!builders_trust(review, builder))
		answer_set(
			answer, BROKEN,
			"Its provenance names the builder %s, which is not in \"trusted_builders\"",
			builder);
	else
		answer_set(answer, PROVED, "Provenance for %s names the trusted builder %s",
			   subjects, builder);
	if (answer->state == PROVED &&
	    (!is_verified(provenance) || builders_voice(review, provenance) != VOICE_BUILDER))
		answer->basis = ASSAY_STATED;
}

static void
judge_binding(const struct review *review, const json_t *provenance, struct answer *answer)
{
	const char *signer =
		field_or(provenance, "key", field_or(provenance, "signer", "its signer"));

	judge_builder(review, provenance, answer);
	answer->basis = ASSAY_OBSERVED;
	if (answer_fails(answer) || !vouching_verified(provenance, answer) ||
	    answer->state != PROVED)
		return;
	switch (builders_voice(review, provenance)) {
	case VOICE_OTHER:
		answer_set(answer, BROKEN,
			   "%s, but its signer, %s, is not paired with that builder in "
			   "\"trusted_builders\"",
			   answer->detail, signer);
		break;
	case VOICE_ASSUMED:
		answer->basis = ASSAY_STATED;
		answer_set(
			answer, PROVED,
			"%s, and its signature verifies. Several signers are trusted, and nothing "
			"says that %s may sign for that builder; pair them in \"trusted_builders\"",
			answer->detail, signer);
		break;
	case VOICE_BUILDER:
		answer_set(answer, PROVED, "%s, and its signature verifies", answer->detail);
	}
}

const json_t *
provenance_of(const struct review *review, const struct build *build, bool *stated)
{
	g_auto(answer_t) answer = { .basis = ASSAY_OBSERVED };
	const json_t *best = vouching_best(review, build, "provenance", judge_binding, &answer);

	*stated = answer.state == PROVED && answer.basis == ASSAY_STATED;
	return answer.state == PROVED ? best : NULL;
}

static void
judge_build(struct review *review, const struct build *build, const char *check,
	    vouching_judge *judge)
{
	g_auto(answer_t) answer = build_answer(build, ASSAY_OBSERVED);
	const json_t *best = vouching_best(review, build, "provenance", judge, &answer);

	review_check(review, check, build->digest, &answer);
	if (judge == judge_binding)
		map_label(review, "build", field(best, "builder_id"));
}

void
provenance_judge(struct review *review)
{
	if (!vouching_sought(review))
		return;
	builds_each (build, review) {
		judge_build(review, build, "image.provenance-exists", judge_existence);
		judge_build(review, build, "image.builder-trusted", judge_builder);
		judge_build(review, build, "image.provenance-bound", judge_binding);
	}
}
