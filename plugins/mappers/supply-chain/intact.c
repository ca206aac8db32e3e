/* Are the bytes those that the digests name? */
#include "questions.h"

static void
judge_image(struct review *review, const struct image *image)
{
	g_auto(answer_t) answer = { .basis = ASSAY_OBSERVED };
	g_autofree char *target = image_describe(image);
	g_autofree char *problems = assay_json_join(json_object_get(image->data, "problems"), "; ");

	answer_cite(&answer, image->record);
	if (image->corrupt)
		answer_set(&answer, BROKEN, "The %s does not match its digests: %s", target,
			   problems);
	else if (json_is_false(json_object_get(image->data, "digest_matches")))
		answer_set(&answer, UNSEEN,
			   "The reference leads to another image than %s, which was not read",
			   field_or(image->record, "digest", "the one stated"));
	else if (assay_json_true(image->data, "intact"))
		answer_set(&answer, PROVED, "Every byte of %s matches the digest that names it",
			   image_digest(image) ? image_digest(image) : "the image");
	else
		answer_set(&answer, UNSEEN, "Not every byte could be checked: %s",
			   *problems ? problems : "part of the image could not be read");
	review_check(review, "image.intact", target, &answer);
}

void
intact_judge(struct review *review)
{
	bool any = false;

	images_each (image, review) {
		if (image_has_role(image, "found") || field(image->record, "ref") == NULL)
			continue;
		judge_image(review, image);
		any = true;
	}

	/* Sound copies of other images say nothing of one that runs and was never read. */
	builds_each (build, review) {
		g_auto(answer_t) answer = build_answer(build, ASSAY_OBSERVED);

		if (any && !build_was_read(build) && !build_examined(build, &answer))
			review_check(review, "image.intact", build->digest, &answer);
	}
}
