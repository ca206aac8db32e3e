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

static void
judge_timing(const struct build *build, const json_t *approval, struct answer *answer)
{
	g_autofree char *decided = log_describe(approval);
	gint64 started = 0, first = 0, last = 0;
	bool undated = false;
	const json_t *container = first_started(build, &started, &undated);
	const char *name = field_or(container, "name", "a worker");
	const char *time = field(container, "started");

	answer_cite(answer, approval);
	answer_cite(answer, container);
	log_span(approval, &first, &last);
	if (container != NULL && started < first)
		answer_set(answer, BROKEN, "It was %s, after %s had started, at %s", decided, name,
			   time);
	else if (container != NULL && started < last)
		answer_set(
			answer, UNPROVED,
			"It was %s, the day on which %s started, at %s; give the approval's time",
			decided, name, time);
	else if (undated)
		answer_set(answer, UNPROVED, "It was %s, but not every worker says when it started",
			   decided);
	else if (container != NULL)
		answer_set(answer, PROVED, "It was %s, before any of the captured workers started",
			   decided);
	else
		answer_set(answer, PROVED, "It was %s; nothing shows when it started", decided);
}

static bool
may_be_decided(const struct review *review, const struct build *build)
{
	const struct image *reviewed = build->match == UNDECIDED ? build->reviewed : NULL;
	json_auto_t *others = json_array();
	const char *digest;
	json_t *rows;

	if (build->addressable)
		return reviewed && log_status_of_image(review, reviewed).state == PROVED;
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

/* The files in which a decision was looked for. */
static void
cite_logs(const struct review *review, struct answer *answer)
{
	assay_records_each (input, review->step, "input")
		if (assay_json_holds(json_object_get(review_step_of(review, input), "produces"),
				     "approval"))
			answer_cite(answer, input);
}

static void
judge_absence(const struct review *review, const struct build *build, struct answer *answer)
{
	const json_t *tagged = json_array_get(json_object_get(review->decisions, ""), 0);

	if (review_doubts(review, "approval"))
		answer_set(answer, UNSEEN,
			   "No decision on this digest was found, but part of the change log could "
			   "not be read");
	else if (may_be_decided(review, build))
		answer_set(answer, UNPROVED,
			   "The log has no decision on this digest, but approves another that may "
			   "name the same image; supply the image or index that each names");
	else if (tagged == NULL)
		answer_set(answer, LACKING, "The change log has no decision on this digest");
	else
		answer_set(answer, LACKING,
			   "The change log has no decision on this digest. A row for a tag, such "
			   "as %s, approves no digest",
			   field_or(tagged, "tag", field_or(tagged, "image", "one")));
	answer_cite(answer, tagged);
	if (answer->state == LACKING)
		cite_logs(review, answer);
}

/* A rollback decides only on the digest returned to, but a reader should know of a later one. */
static void
mention_rollback(const struct review *review, const json_t *approval, struct answer *answer)
{
	images_each (image, review) {
		const json_t *latest = log_status_of_image(review, image).latest;

		if (!assay_json_is(assay_record_data(latest), "decision", "rollback") ||
		    !log_precedes(approval, latest))
			continue;
		answer_set(answer, answer->state,
			   "%s. On %s the log records a rollback to the %s image, %s",
			   answer->detail, field(latest, "decided"), image->role,
			   image_digest(image));
		answer_cite(answer, latest);
		return;
	}
}

static void
judge_build(struct review *review, const struct build *build)
{
	g_auto(answer_t) answer = build_answer(build, ASSAY_STATED);
	struct log_status status = log_status_of_build(review, build);
	g_autofree char *decided = log_describe(status.latest);

	answer_cite(&answer, status.latest);
	if (status.state == PROVED)
		judge_timing(build, status.since, &answer);
	else if (status.state == BROKEN)
		answer_set(&answer, BROKEN, "It was %s", decided);
	else if (status.state == UNPROVED)
		answer_set(&answer, UNPROVED, "It was %s, but %s", decided, status.why);
	else
		judge_absence(review, build, &answer);
	build_doubt_name(build, &answer);
	if (status.state == PROVED)
		mention_rollback(review, status.latest, &answer);
	review_check(review, CHECK, build->digest, &answer);
	map_label(review, "approval", status.latest ? decided : NULL);
}

void
approved_judge(struct review *review)
{
	if (review_sought(review, "approval") || json_object_size(review->decisions) > 0)
		builds_each (build, review)
			if (build->source != FROM_REVIEWED)
				judge_build(review, build);
}
