/* Is there an approved, readable image to return to? */
#include "log.h"
#include "questions.h"

#define CHECK "image.rollback-known"

static void
judge_target(const struct review *review, const struct image *image, struct verdict *verdict)
{
	const struct image *read = image->config ? image : image_find(review, image->stated, NULL);
	struct standing standing = log_standing_of_image(review, read ? read : image);
	g_autofree char *decided = log_describe(standing.latest);
	bool logged = review_sought(review, "approval") && !review_doubts(review, "approval");

	verdict_cite(verdict, image->record);
	verdict_cite(verdict, read ? read->record : NULL);
	verdict_cite(verdict, standing.latest);
	if (standing.state == BROKEN)
		verdict_set(verdict, BROKEN, "The rollback target was %s", decided);
	else if (read != NULL && read->corrupt)
		verdict_set(verdict, BROKEN, "The rollback target does not match its digests");
	else if (json_is_false(json_object_get(image->data, "digest_matches")))
		verdict_set(verdict, BROKEN,
			    "Its reference no longer leads to the rollback target");
	else if (read == NULL || !read->examined)
		verdict_set(verdict, UNSEEN, "The rollback target was not read whole");
	else if (standing.state == UNPROVED)
		verdict_set(verdict, UNPROVED, "The rollback target was %s, but %s", decided,
			    standing.why);
	else if (standing.state == PROVED)
		verdict_set(verdict, PROVED, "The rollback target, %s, is readable and was %s",
			    image_digest(read), decided);
	else if (logged && read->manifest != NULL)
		verdict_set(verdict, LACKING,
			    "The change log has no decision on the rollback target");
	else
		verdict_set(verdict, UNSEEN, "Nothing shows that the rollback target is approved");
}

const struct image *
rollback_of(const struct review *review, const struct build *build, struct verdict *verdict)
{
	images_each (image, review) {
		g_auto(verdict_t) target = { 0 };

		if (!image_has_role(image, "rollback") || review_doubts(review, "approval") ||
		    build_compare(review, build, image) != SAME)
			continue;
		judge_target(review, image, &target);
		if (target.state == PROVED) {
			verdict_cite_all(verdict, target.evidence);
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
		g_auto(verdict_t) verdict = { .basis = "stated" };

		assay_json_each (row, *digest ? rows : NULL)
			if (assay_json_is(assay_record_data(row), "decision", "rollback"))
				verdict_cite(&verdict, row);
		if (verdict.evidence == NULL)
			continue;
		verdict_set(
			&verdict, UNPROVED,
			"The log returns to this digest, but no image has the role \"rollback\"");
		review_check(review, CHECK, digest, &verdict);
	}
}

void
rollback_judge(struct review *review)
{
	bool any = false;

	images_each (image, review) {
		if (!image_has_role(image, "rollback"))
			continue;

		g_auto(verdict_t) verdict = { .basis = "stated" };
		g_autofree char *target = image_describe(image);

		judge_target(review, image, &verdict);
		review_check(review, CHECK, target, &verdict);
		any = true;
	}
	if (!any)
		judge_log_alone(review);
}
