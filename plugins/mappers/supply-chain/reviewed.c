/* Is the image that runs the one that was reviewed? */
#include "map.h"
#include "questions.h"

#include <string.h>

/* A reference without what only spells it: the transport, and "./" or doubled slashes. */
static char *
place_of(const char *ref)
{
	for (const char *const *transport =
		     ASSAY_LIST("oci:", "oci-archive:", "docker-archive:", "docker:");
	     *transport; transport++)
		if (g_str_has_prefix(ref, *transport))
			return g_canonicalize_filename(ref + strlen(*transport), NULL);
	return g_canonicalize_filename(ref, NULL);
}

/* Whether one names the other's folder or archive, whose only image it then is. */
static bool
is_within(const char *place, const char *whole)
{
	return g_str_has_prefix(place, whole) && strchr(":", place[strlen(whole)]) != NULL;
}

static bool
is_deployed_ref(const struct review *review, const char *ref)
{
	g_autofree char *place = place_of(ref);

	images_each (image, review) {
		const char *deployed =
			image_has_role(image, "deployed") ? field(image->record, "ref") : NULL;
		g_autofree char *other = deployed ? place_of(deployed) : NULL;

		if (other != NULL && (is_within(place, other) || is_within(other, place)))
			return true;
	}
	return false;
}

/* Why the image cannot say what was reviewed, or NULL. */
static const char *
why_unfixed(const struct review *review, const struct build *build, const struct image *image)
{
	const char *ref = field(image->record, "ref");

	if (image->corrupt && image->stated == NULL)
		return "The reviewed image does not match its own digests, so it cannot say what "
		       "was reviewed";
	if (ref == NULL)
		return NULL;
	if (image->stated == NULL && assay_json_is(image->data, "origin", "registry"))
		return "A registry tag cannot say what was reviewed, since it may have moved; give "
		       "the reviewed image's digest";
	if (image->stated == NULL && is_deployed_ref(review, ref))
		return "The reviewed and deployed images have the same reference, so comparing "
		       "them shows nothing; give "
		       "the reviewed image's digest";
	if (build->source == FROM_DEPLOYED && strchr(ref, '@') && is_deployed_ref(review, ref))
		return "The reviewed and deployed images have the same reference, so comparing "
		       "them shows nothing; "
		       "supply a record of the workers";
	return NULL;
}

/* Sets the build's match and reviewed. Returns the reason if no comparison could count. */
static const char *
compare(const struct review *review, struct build *build)
{
	const char *reason = NULL;

	images_each (image, review) {
		if (!image_has_role(image, "reviewed"))
			continue;

		const char *why = why_unfixed(review, build, image);
		enum match match = why ? UNDECIDED : build_compare(review, build, image);
		bool nearer = build->image && image->examined &&
			      platforms_agree(field(image->record, "platform"),
					      field(build->image->record, "platform"));

		if (build->reviewed == NULL || match > build->match ||
		    (match == build->match && nearer)) {
			build->reviewed = image;
			build->match = match;
			reason = why;
		}
	}
	return reason;
}

/* Which of the reviewed image's digests the build has; digest is the one that was reported. */
static void
explain_match(const struct review *review, const struct build *build, const char *digest,
	      struct answer *answer)
{
	const struct image *reviewed = build->reviewed;
	const char *shared[] = { image_names(reviewed, digest) ? digest : NULL, reviewed->manifest,
				 reviewed->stated, reviewed->config, build->config };
	size_t first = 0;

	while (first + 1 < G_N_ELEMENTS(shared) && !build_is_named(build, shared[first]))
		first++;

	const char *name = shared[first];
	const struct image *read = image_find(review, name, NULL);
	const char *kind = image_names(read ? read : reviewed, name);
	const char *platform = build->image ? field(build->image->record, "platform") : NULL;

	if (kind == NULL)
		kind = "config";
	answer_set(answer, PROVED, "It is the reviewed image: the %s digest matches, %s", kind,
		   name ? name : digest);
	if (build->source == FROM_WORKERS && platform &&
	    g_strcmp0(digest, build->image->index) == 0 && g_strcmp0(digest, reviewed->stated) != 0)
		answer_set(answer, PROVED,
			   "%s. The worker reports an index, which lists that image for %s%s",
			   answer->detail, platform,
			   build->platform ? "" : "; its record does not show its own platform");
	answer->extra = json_pack("{s:s}", "matched", kind);
}

static void
judge_digest(const struct review *review, const struct build *build, const char *digest,
	     const char *reason, struct answer *answer)
{
	const char *reviewed = image_digest(build->reviewed);

	answer_cite(answer, build->reviewed->record);
	if (build->image != NULL && build->image->corrupt && build->match != DIFFERENT)
		answer_set(answer, UNPROVED,
			   "It is stored as %s, but its contents do not match that digest", digest);
	else if (build->match == SAME)
		explain_match(review, build, digest, answer);
	else if (rollback_of(review, build, answer) != NULL)
		answer_set(answer, PROVED, "It is %s, the approved rollback target", digest);
	else if (reason != NULL || reviewed == NULL)
		answer_set(answer, UNPROVED, "%s",
			   reason ? reason : "The reviewed image could not be identified");
	else if (build->match == UNDECIDED)
		answer_set(answer, UNPROVED,
			   "It is %s, and %s was reviewed. The link is unproven: one may be an "
			   "index or a recompressed copy of the other. Supply the image or index "
			   "that each names",
			   digest, reviewed);
	else
		answer_set(answer, BROKEN, "It is %s, not the reviewed image, %s%s", digest,
			   reviewed,
			   image_find(review, reviewed, NULL)
				   ? ""
				   : ". If it is only another copy of that, supply the reviewed "
				     "image to show it");
}

const char *
reviewed_compare(const struct review *review, struct build *build, struct answer *answer)
{
	const char *reason = compare(review, build);

	if (build->reviewed != NULL)
		judge_digest(review, build, build->digest, reason, answer);
	return reason;
}

void
reviewed_judge_drift(const json_t *container, struct answer *answer)
{
	if (answer->state != PROVED && field(container, "drift") != NULL)
		answer_set(answer, BROKEN, "It has drifted: %s. %s", field(container, "drift"),
			   answer->detail);
}

static void
judge_build(struct review *review, struct build *build)
{
	g_auto(answer_t) whole =
		build_answer(build, build->source == FROM_WORKERS ? ASSAY_OBSERVED : ASSAY_STATED);
	const char *reason = reviewed_compare(review, build, &whole);

	if (build->reviewed != NULL && build->source == FROM_DEPLOYED)
		review_check(review, "image.deployed-is-reviewed",
			     build_was_read(build) && image_has_role(build->image, "deployed")
				     ? field_or(build->image->record, "ref", build->digest)
				     : build->digest,
			     &whole);
	assay_json_each (container, build->reviewed ? build->containers : NULL) {
		g_auto(answer_t) answer = { .basis = ASSAY_OBSERVED,
					    .workload = field(container, "workload"),
					    .digest = build->digest };

		answer_cite(&answer, container);
		answer_cite(&answer, build->image ? build->image->record : NULL);
		judge_digest(review, build, field(container, "digest"), reason, &answer);
		if (reason == NULL)
			reviewed_judge_drift(container, &answer);
		review_check(review, "image.deployed-is-reviewed", field(container, "name"),
			     &answer);
	}
}

void
reviewed_judge(struct review *review)
{
	builds_each (build, review) {
		map_label(review, "digest", build->digest);
		if (build->source != FROM_REVIEWED)
			judge_build(review, build);
	}
}
