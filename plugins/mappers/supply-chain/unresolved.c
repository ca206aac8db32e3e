/* What holds for one running image says nothing of another, nor of a container without a digest. */
#include "map.h"
#include "questions.h"

#include <string.h>

#define IDENTITY "image.deployed-is-reviewed"
#define INPUTS "image.inputs-verified"

/* Whether the check has been given, and its results are by digest and not by container. */
static bool
is_by_digest(const struct review *review, const char *check)
{
	return json_object_get(review->given, check) != NULL && review_is_by_digest(check) &&
	       strcmp(check, IDENTITY) != 0;
}

static void
leave_open(struct review *review, const char *check, const char *target,
	   const struct answer *answer)
{
	review_check(review, check, target, answer);
	if (strcmp(check, INPUTS) == 0)
		map_note(review, LINK_RECIPE, answer);
}

static void
judge_unresolved(struct review *review)
{
	g_auto(answer_t) all = { .basis = ASSAY_OBSERVED };
	json_auto_t *names = json_array();

	assay_json_each (container, review->containers) {
		g_auto(answer_t) own = { .basis = ASSAY_OBSERVED,
					 .workload = field(container, "workload") };

		if (field(container, "digest") != NULL)
			continue;
		answer_cite(&own, container);
		answer_set(&own, UNSEEN, "What it runs is not known: %s",
			   field_or(container, "why", "its runtime reports no digest"));
		if (images_have_role(review, "reviewed") &&
		    !image_find(review, field(container, "ref_digest"), NULL))
			reviewed_judge_drift(container, &own);
		review_check(review, IDENTITY, field(container, "name"), &own);
		answer_cite(&all, container);
		assay_json_append(names, field_or(container, "name", "a container"));
	}
	if (json_array_size(names) == 0)
		return;

	g_autofree char *some = assay_json_some(names);

	answer_set(&all, UNSEEN, "It is not known what runs in %s", some);
	for (const struct assay_check *check = review->checks; check->name; check++)
		if (is_by_digest(review, check->name))
			leave_open(review, check->name, "containers without a digest", &all);
}

/* A question may stay silent for want of evidence, but not while it answers for another digest. */
static void
judge_unanswered(struct review *review, const char *check)
{
	builds_each (build, review) {
		if (json_object_get(json_object_get(review->given, check), build->digest) != NULL)
			continue;

		g_auto(answer_t) answer = build_answer(build, ASSAY_OBSERVED);

		answer_set(&answer, UNSEEN,
			   "No evidence for this check was supplied for this digest");
		leave_open(review, check, build->digest, &answer);
	}
}

/* Unless it is only for one digest, an observation speaks for the whole subject, which would raise
 * what is only stated of another target. A result that rests on those statements keeps their
 * standing. */
static void
judge_together(struct review *review, const char *check)
{
	g_auto(answer_t) answer = { .basis = ASSAY_OBSERVED };
	const json_t *stated = json_object_get(review->stated, check);

	if (stated == NULL || json_object_get(review->observed, check) == NULL)
		return;
	answer_cite_all(&answer, stated);
	answer_set(&answer, PROVED,
		   "This is observed for some of the images, and only stated for others");
	review_check(review, check, "the images together", &answer);
}

void
unresolved_judge(struct review *review)
{
	judge_unresolved(review);
	for (const struct assay_check *check = review->checks; check->name; check++) {
		/* image.intact names each copy that was read, and sees to the others itself. */
		if (review->builds->len > 1 && is_by_digest(review, check->name) &&
		    strcmp(check->name, "image.intact") != 0)
			judge_unanswered(review, check->name);
		judge_together(review, check->name);
	}
}
