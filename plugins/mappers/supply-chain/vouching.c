#include "vouching.h"

bool
vouching_sought(const struct review *review)
{
	return json_array_size(review->attestations) + json_array_size(review->searches) > 0;
}

bool
vouching_verified(const json_t *attestation, struct answer *answer)
{
	const json_t *data = assay_record_data(attestation);
	const char *kind = field_or(attestation, "kind", "attestation");
	const char *why = field_or(attestation, "why", "no reason is given");

	if (assay_json_true(data, "verified"))
		return true;
	if (assay_json_is(data, "verdict", "refused"))
		answer_set(answer, BROKEN, "Its %s was refused: %s", kind, why);
	else if (assay_json_is(data, "verdict", "unsigned"))
		answer_set(answer, FORGEABLE, "Its %s is unsigned, so anyone could have written it",
			   kind);
	else
		answer_set(answer, UNPROVED, "Its %s was not verified: %s", kind, why);
	return false;
}

/* A file was given for this review; a reference may have led to another image. */
static const json_t *
search_for(const struct review *review, const struct build *build)
{
	assay_json_each (search, review->searches) {
		const json_t *digests = assay_json_at(search, "/data/image_digests");

		if (digests == NULL || build_coverage(review, build, digests) == COVERS_BUILD)
			return search;
	}
	return NULL;
}

static bool
is_attached(const struct build *build, const json_t *attestation)
{
	return json_array_size(assay_json_at(attestation, "/data/subjects")) == 0 &&
	       build_is_named(build, field(attestation, "attached_to"));
}

static void
explain_absence(const struct review *review, const struct build *build, const char *kind,
		struct answer *answer)
{
	const json_t *search = search_for(review, build);
	const json_t *nearest = NULL;
	enum coverage best = COVERS_OTHER;

	assay_json_each (attestation, review->attestations) {
		if (!assay_json_is(assay_record_data(attestation), "kind", kind))
			continue;

		enum coverage coverage =
			is_attached(build, attestation)
				? COVERS_BUILD
				: build_coverage(review, build,
						 assay_json_at(attestation, "/data/subjects"));

		if (nearest == NULL || coverage > best) {
			nearest = attestation;
			best = coverage;
		}
	}

	const char *subject = assay_json_string_at(nearest, "/data/subjects/0");
	const struct image *other = image_find(review, subject, NULL);

	answer_cite(answer, nearest ? nearest : search);
	if (best == COVERS_BUILD)
		answer_set(answer, UNPROVED, "The %s is stored beside it, but names no subject",
			   kind);
	else if (best != COVERS_OTHER)
		answer_set(answer, UNPROVED, "The %s names %s, which %s", kind, subject,
			   best == COVERS_COPY ? "is another copy of the image, not this digest"
					       : "could not be tied to this digest");
	else if (subject != NULL && other && image_has_role(other, "reviewed"))
		answer_set(answer, LACKING,
			   "The %s is for the reviewed image, %s, and does not cover this digest",
			   kind, subject);
	else if (subject != NULL && (search != NULL || json_array_size(review->searches) == 0))
		answer_set(answer, LACKING, "The %s is for %s, and does not cover this digest",
			   kind, subject);
	else if (search != NULL)
		answer_set(answer, LACKING, "No %s for this digest is in %s", kind,
			   field_or(search, "location", "what was supplied"));
	else
		answer_set(answer, UNSEEN, "No step looked for any %s for this digest", kind);
}

const json_t *
vouching_best(const struct review *review, const struct build *build, const char *kind,
	      vouching_judge *judge, struct answer *answer)
{
	const json_t *best = NULL;
	enum assay_basis basis = ASSAY_OBSERVED;

	assay_json_each (attestation, review->attestations) {
		g_auto(answer_t) own = { .basis = ASSAY_OBSERVED };

		if (!assay_json_is(assay_record_data(attestation), "kind", kind) ||
		    build_coverage(review, build, assay_json_at(attestation, "/data/subjects")) !=
			    COVERS_BUILD)
			continue;
		judge(review, attestation, &own);

		/* Of two that hold, one that is proved outranks one that is stated. */
		if (best != NULL &&
		    (own.state < answer->state ||
		     (own.state == answer->state &&
		      (own.basis < basis ||
		       !assay_json_true(assay_record_data(attestation), "verified")))))
			continue;
		best = attestation;
		basis = own.basis;
		answer_set(answer, own.state, "%s", own.detail);
	}
	if (best == NULL)
		explain_absence(review, build, kind, answer);
	answer->basis = MIN(answer->basis, basis);
	answer_cite(answer, best);
	build_doubt_name(build, answer);

	/* A sound one may be among those that were not read. */
	if (answer_fails(answer) && review_doubts(review, "attestation"))
		answer_set(answer, UNSEEN, "%s; not every attestation could be read",
			   answer->detail);
	return best;
}
