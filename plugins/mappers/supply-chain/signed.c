/* Did a trusted key or identity sign the deployed digest? An attestation is no such signature. */
#include "map.h"
#include "questions.h"
#include "vouching.h"

static const char *
signer_of(const json_t *signature)
{
	return field_or(signature, "key", field_or(signature, "signer", "a trusted signer"));
}

static void
judge_signature(const struct review *review, const json_t *signature, struct verdict *verdict)
{
	g_autofree char *subjects = assay_json_some(assay_json_at(signature, "/data/subjects"));

	if (vouching_verified(signature, verdict))
		verdict_set(verdict, PROVED, "A signature on %s verifies with %s", subjects,
			    signer_of(signature));
}

static bool
is_attested(const struct review *review, const struct build *build)
{
	assay_json_each (attestation, review->attestations)
		if (build_coverage(review, build, assay_json_at(attestation, "/data/subjects")) ==
		    COVERS_BUILD)
			return true;
	return false;
}

void
signed_judge(struct review *review)
{
	if (!vouching_sought(review))
		return;
	builds_each (build, review) {
		g_auto(verdict_t) verdict = build_verdict(build, NULL);
		const json_t *signature =
			vouching_best(review, build, "signature", judge_signature, &verdict);

		if (signature == NULL && is_attested(review, build))
			verdict_set(
				&verdict, verdict.state,
				"%s. It has an attestation, which is not a signature of approval",
				verdict.detail);
		review_check(review, "image.signed", build->digest, &verdict);
		map_note(review, LINK_DIGEST, &verdict);
		map_label(review, "signature",
			  verdict.state == PROVED ? signer_of(signature) : NULL);
	}
}
