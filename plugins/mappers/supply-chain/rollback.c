/* Is there an approved, readable image to return to? */
#include "log.h"
#include "questions.h"

#define CHECK "image.rollback-known"

static void
judge_target(const struct review *review, const struct image *image, struct answer *answer)
{
	const struct image *read = image->config ? image : image_find(review, image->stated, NULL);
	struct log_status status = log_status_of_image(review, read ? read : image);
	g_autofree char *decided = log_describe(status.latest);
	bool logged = review_sought(review, "approval") && !review_doubts(review, "approval");

	answer_cite(answer, image->record);
	answer_cite(answer, read ? read->record : NULL);
	answer_cite(answer, status.latest);
	if (status.state == BROKEN)
		answer_set(answer, BROKEN, "The rollback target was %s", decided);
	else if (read != NULL && read->corrupt)
		answer_set(answer, BROKEN, "The rollback target does not match its digests");
	else if (json_is_false(json_object_get(image->data, "digest_matches")))
		answer_set(answer, BROKEN, "Its reference no longer leads to the rollback target");
	else if (read == NULL || !read->examined)
		answer_set(answer, UNSEEN, "Part of the rollback target could not be read");
	else if (status.state == UNPROVED)
		answer_set(answer, UNPROVED, "The rollback target was %s, but %s", decided,
			   status.why);
	else if (status.state == PROVED)
		answer_set(answer, PROVED, "The rollback target, %s, is readable and was %s",
			   image_digest(read), decided);
	else if (logged && read->manifest != NULL)
		answer_set(answer, LACKING,
			   "The change log has no decision on the rollback target");
	else
		answer_set(answer, UNSEEN, "Nothing shows that the rollback target is approved");
}

const struct image *
rollback_of(const struct review *review, const struct build *build, struct answer *answer)
{
	images_each (image, review) {
		g_auto(answer_t) target = { .basis = ASSAY_OBSERVED };

		if (!image_has_role(image, "rollback") || review_doubts(review, "approval") ||
		    build_compare(review, build, image) != SAME)
			continue;
		judge_target(review, image, &target);
		if (target.state == PROVED) {
			answer_cite_all(answer, target.evidence);
			return image;
		}
	}
	return NULL;
}

/* A log that names a target is evidence of one, though not that it can still be had. */
static void
judge_log_alone(struct review *review)
{
	const char *digest;
	json_t *rows;

	json_object_foreach (review->decisions, digest, rows) {
		g_auto(answer_t) answer = { .basis = ASSAY_STATED };

		assay_json_each (row, *digest ? rows : NULL)
			if (assay_json_is(assay_record_data(row), "decision", "rollback"))
				answer_cite(&answer, row);
		if (answer.evidence == NULL)
			continue;
		answer_set(&answer, UNPROVED,
			   "The change log records a rollback to this digest, but no image has the "
			   "role \"rollback\"");
		review_check(review, CHECK, digest, &answer);
	}
}

void
rollback_judge(struct review *review)
{
	bool any = false;

	images_each (image, review) {
		if (!image_has_role(image, "rollback"))
			continue;

		g_auto(answer_t) answer = { .basis = ASSAY_STATED };
		g_autofree char *target = image_describe(image);

		judge_target(review, image, &answer);
		review_check(review, CHECK, target, &answer);
		any = true;
	}
	if (!any)
		judge_log_alone(review);
}
