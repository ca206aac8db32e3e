/* Did change control authorise the deployed digest, and before it started? */
#include "log.h"
#include "map.h"
#include "questions.h"

#define CHECK "image.change-approved"

/* The container that started first. Sets *undated if one that has run gives no time. */
static const json_t *
first_started(const struct build *build, gint64 *started, bool *undated)
{
	const json_t *first = NULL;

	assay_json_each (container, build->containers) {
		gint64 time;

		if (!assay_time_parse(field(container, "started"), &time)) {
			*undated |= !g_strv_contains(ASSAY_LIST("created", "waiting"),
						     field_or(container, "state", ""));
		} else if (first == NULL || time < *started) {
			first = container;
			*started = time;
		}
	}
	return first;
}

/* Returns whether the order of approval and start is known. */
static bool
judge_timing(const struct build *build, const json_t *approval, struct verdict *verdict)
{
	g_autofree char *decided = log_describe(approval);
	gint64 started = 0, first = 0, last = 0;
	bool undated = false;
	const json_t *container = first_started(build, &started, &undated);
	const char *name = field_or(container, "name", "a worker");
	const char *time = field(container, "started");

	verdict_cite(verdict, approval);
	verdict_cite(verdict, container);
	log_span(approval, &first, &last);
	if (container != NULL && started < first)
		verdict_set(verdict, BROKEN, "It was %s, after %s had started, at %s", decided,
			    name, time);
	else if (container != NULL && started < last)
		verdict_set(
			verdict, UNPROVED,
			"It was %s, the day on which %s started, at %s; give the approval's time",
			decided, name, time);
	else if (undated)
		verdict_set(verdict, UNPROVED,
			    "It was %s, but not every worker says when it started", decided);
	else if (container != NULL)
		verdict_set(verdict, PROVED, "It was %s, before any worker on record started",
			    decided);
	else
		verdict_set(verdict, PROVED, "It was %s; nothing shows when it started", decided);
	return container != NULL;
}

static bool
may_be_decided(const struct review *review, const struct build *build)
{
	const struct image *reviewed = build->match == UNDECIDED ? build->reviewed : NULL;
	json_auto_t *others = json_array();
	const char *digest;
	json_t *rows;

	if (build->addressable)
		return reviewed && log_standing_of_image(review, reviewed).state == PROVED;
	json_object_foreach (review->decisions, digest, rows) {
		if (*digest == '\0')
			continue;
		json_array_clear(others);
		assay_json_append(others, digest);
		if (build_coverage(review, build, others) == COVERS_PERHAPS)
			return true;
	}
	return false;
}

static void
judge_absence(const struct review *review, const struct build *build, struct verdict *verdict)
{
	const json_t *tagged = json_array_get(json_object_get(review->decisions, ""), 0);

	if (review_doubts(review, "approval"))
		verdict_set(verdict, UNSEEN,
			    "No decision on this digest was found, but the log was not read whole");
	else if (may_be_decided(review, build))
		verdict_set(verdict, UNPROVED,
			    "The log has no decision on this digest, but approves another that may "
			    "name the same image; supply the image or index that each names");
	else if (tagged == NULL)
		verdict_set(verdict, LACKING, "The change log has no decision on this digest");
	else
		verdict_set(verdict, LACKING,
			    "The change log has no decision on this digest. A row for a tag, such "
			    "as %s, approves no digest",
			    field_or(tagged, "tag", field_or(tagged, "image", "one")));
	verdict_cite(verdict, tagged);
}

/* A rollback decides only on the digest returned to, but a reader should know of a later one. */
static void
mention_rollback(const struct review *review, const json_t *approval, struct verdict *verdict)
{
	images_each (image, review) {
		const json_t *latest = log_standing_of_image(review, image).latest;

		if (!assay_json_is(assay_record_data(latest), "decision", "rollback") ||
		    !log_precedes(approval, latest))
			continue;
		verdict_set(verdict, verdict->state,
			    "%s. On %s the log returns to the %s image, %s", verdict->detail,
			    field(latest, "decided"), image->role, image_digest(image));
		verdict_cite(verdict, latest);
		return;
	}
}

static void
judge_build(struct review *review, const struct build *build)
{
	g_auto(verdict_t) verdict = build_verdict(build, "stated");
	struct standing standing = log_standing(review, build);
	g_autofree char *decided = log_describe(standing.latest);
	bool timed = false;

	verdict_cite(&verdict, standing.latest);
	if (standing.state == PROVED)
		timed = judge_timing(build, standing.since, &verdict);
	else if (standing.state == BROKEN)
		verdict_set(&verdict, BROKEN, "It was %s", decided);
	else if (standing.state == UNPROVED)
		verdict_set(&verdict, UNPROVED, "It was %s, but %s", decided, standing.why);
	else
		judge_absence(review, build, &verdict);
	build_doubt_name(build, &verdict);
	if (standing.state == PROVED)
		mention_rollback(review, standing.latest, &verdict);
	review_check(review, CHECK, build->digest, &verdict);

	/* The log is only stated, but here it was held against what the workers report. */
	if (timed)
		verdict.basis = NULL;
	map_note(review, LINK_SIGNATURE, &verdict);
	map_label(review, "approval", standing.latest ? decided : NULL);
}

void
approved_judge(struct review *review)
{
	if (review_sought(review, "approval") || json_object_size(review->decisions) > 0)
		builds_each (build, review)
			if (build->source != FROM_REVIEWED)
				judge_build(review, build);
}
