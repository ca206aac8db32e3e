/* Was what changed tested again, on the new digest? An approval does not answer this. */
#include "effects.h"
#include "questions.h"

#include <common/custody/custody.h>

#include <string.h>

#define CHECK "image.change-retested"

/* How a result bears on a build. */
enum tie {
	TIED_ELSEWHERE,
	UNTIED,
	TIED_ONCE,    /* to the build, but it is past its validity */
	TIED_BY_WORD, /* a probe of a sandbox that only the engagement says runs the build */
	TIED,
};

/* What the results on one item of the list come to. The records are borrowed. */
struct item {
	const json_t *failed;
	const json_t *undecided;
	const json_t *outdated;
	json_t *passed;
	bool stated;
	bool stale;
	bool unowned; /* a result that passed lacks the custody that a finding needs */
};

/* Whether the name has the word in it, between characters that are not letters. */
static bool
has_word(const char *name, const char *word)
{
	for (const char *at = name; (at = strcasestr(at, word)) != NULL; at++)
		if ((at == name || !g_ascii_isalpha(at[-1])) && !g_ascii_isalpha(at[strlen(word)]))
			return true;
	return false;
}

/* Whether a test's name has the probe's in it, or another form of that word. */
static bool
names_probe(const char *name, const char *probe)
{
	static const char *const forms[][2] = {
		{ "network", "networking" }, { "privileges", "privilege" },
		{ "process", "processes" },  { "residue", "residual" },
		{ "secrets", "secret" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		if (strcmp(probe, forms[i][0]) == 0 && has_word(name, forms[i][1]))
			return true;
	return has_word(name, probe);
}

static bool
bears_on(const struct review *review, const json_t *result, const char *probe)
{
	const json_t *globs =
		json_object_get(json_object_get(review->step->settings, "retests"), probe);
	const char *name = field_or(result, "name", "");

	if (!assay_json_is(result, "type", "test.result"))
		return assay_json_is(assay_record_data(result), "probe", probe);
	if (json_is_string(globs))
		return assay_text_matches(json_string_value(globs), name);
	assay_json_each (glob, globs)
		if (assay_text_matches(json_string_value(glob), name))
			return true;
	return globs == NULL && names_probe(name, probe);
}

/* The digests that a result and its input are stated to apply to, and each on which a probe is
 * shown to have run: a list of lists. */
static json_t *
ties_of(const struct review *review, const json_t *result)
{
	const json_t *holders[] = { assay_record_data(result), review_custody(review, result) };
	json_t *ties = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(holders); i++)
		if (json_array_size(json_object_get(holders[i], "applies_to")) > 0)
			json_array_append(ties, json_object_get(holders[i], "applies_to"));
	assay_json_each (image, assay_json_at(result, "/data/images"))
		json_array_append_new(ties, json_pack("[O]", image));
	return ties;
}

static enum custody_flaw
flaw_of(const struct review *review, const json_t *result)
{
	g_auto(custody_weight_t) weight =
		custody_weigh(review->step, result, review_custody(review, result));

	return weight.flaw;
}

static enum tie
tie_of(const struct review *review, const struct build *build, const json_t *result)
{
	const json_t *ties = json_object_get(result, "ties");
	bool test = assay_json_is(result, "type", "test.result");
	bool shown = test || json_array_size(assay_json_at(result, "/data/images")) > 0;

	assay_json_each (digests, ties)
		if (build_coverage(review, build, digests) < COVERS_COPY)
			return TIED_ELSEWHERE;
	if (json_array_size(ties) > 0)
		return flaw_of(review, result) >= CUSTODY_MISDATED ? TIED_ONCE
		       : shown					   ? TIED
								   : TIED_BY_WORD;
	return !test && review->builds->len == 1 &&
			       g_strcmp0(field(result, "date"),
					 assay_json_string(review->step->context, "date")) == 0
		       ? TIED_BY_WORD
		       : UNTIED;
}

static enum state
outcome_of(const json_t *result)
{
	const json_t *data = assay_record_data(result);

	if (assay_json_is(data, "outcome", "failed") ||
	    (assay_json_is(data, "result", "reached") && assay_json_is(data, "expected", "denied")))
		return BROKEN;
	if (assay_json_is(data, "outcome", "passed") || assay_json_is(data, "result", "denied") ||
	    (assay_json_is(data, "result", "reached") &&
	     assay_json_is(data, "expected", "reached")))
		return PROVED;
	return UNPROVED;
}

/* Whether it is a case that cannot be tried in this sandbox, and that its check can hold without.
 * No retest would ever decide it. */
static bool
is_dispensable(const json_t *result)
{
	const json_t *needed = assay_json_at(result, "/data/claim/cases");
	const char *name = field_or(result, "case", "");
	g_autofree char *kind = g_strndup(name, strcspn(name, ":"));

	return assay_json_is(assay_record_data(result), "code", "untried") &&
	       json_array_size(needed) > 0 && !assay_json_holds(needed, kind);
}

static void
take_result(const struct review *review, struct item *item, const json_t *result, enum tie tie)
{
	enum state outcome = outcome_of(result);

	if (outcome == BROKEN && tie != TIED_ELSEWHERE) {
		item->failed = result;
	} else if (tie < TIED_BY_WORD) {
		item->outdated = result;
		item->stale |= tie == TIED_ONCE;
	} else if (outcome == UNPROVED) {
		item->undecided = result;
	} else {
		assay_json_append(item->passed, assay_record_id(result));
		item->stated |= tie == TIED_BY_WORD || field(result, "stated") != NULL;
		item->unowned |= flaw_of(review, result) >= CUSTODY_UNSTATED;
	}
}

/* Adds a phrase about an item that is still open, or fails, and files it in progress. Returns its
 * state. */
static enum state
judge_item(const struct review *review, const struct build *build, const json_t *results,
	   const char *probe, json_t *phrases, json_t *progress, struct answer *answer)
{
	json_auto_t *passed = json_array();
	struct item item = { .passed = passed };

	assay_json_each (result, json_object_get(results, probe))
		if (outcome_of(result) != UNPROVED || !is_dispensable(result))
			take_result(review, &item, result, tie_of(review, build, result));

	const json_t *culprit = item.failed ? item.failed : item.undecided;
	bool done = culprit == NULL && json_array_size(passed) > 0;

	assay_json_append(json_object_get(progress, item.failed		    ? "failed"
						    : done && !item.unowned ? "passed"
									    : "open"),
			  probe);
	if (done) {
		answer_cite_all(answer, passed);
		answer->basis = item.stated ? ASSAY_STATED : answer->basis;
		return PROVED;
	}
	answer_cite(answer, culprit ? culprit : item.outdated);
	if (culprit != NULL)
		json_array_append_new(
			phrases, assay_json_format("%s (%s %s)", probe,
						   field_or(culprit, "name",
							    field_or(culprit, "case", "a case")),
						   item.failed ? "failed" : "did not decide"));
	else
		json_array_append_new(phrases,
				      assay_json_format("%s (%s)", probe,
							item.stale ? "its result is not current"
							: item.outdated ? "not run on this digest"
									: "no result"));
	return item.failed ? BROKEN : UNPROVED;
}

static void
judge_change(struct review *review, const struct build *build, const json_t *results)
{
	g_auto(answer_t) answer = build_answer(build, ASSAY_OBSERVED);
	bool known = build->retest != NULL && build->match == DIFFERENT &&
		     !review_doubts(review, "image.file");
	json_auto_t *list = known ? json_incref(build->retest) : effects_probes(~0U);
	json_auto_t *phrases = json_array();
	json_auto_t *open = json_array();
	json_auto_t *progress = json_pack("{s:[],s:[],s:[]}", "passed", "failed", "open");
	enum state worst = PROVED;

	answer_cite(&answer, build->reviewed->record);
	assay_json_each (probe, list) {
		enum state state = judge_item(review, build, results, json_string_value(probe),
					      phrases, progress, &answer);

		worst = MIN(worst, state);
		if (state != PROVED)
			json_array_append(open, probe);
	}

	g_autofree char *names = assay_json_some(worst == PROVED ? list : open);
	g_autofree char *reasons = assay_json_some(phrases);

	if (worst == PROVED)
		answer_set(&answer, PROVED, "The retest list passed on this digest: %s%s", names,
			   answer.basis == ASSAY_STATED && build->source != FROM_REVIEWED
				   ? ". This relies partly on the owner's statement, because no "
				     "launch shows the digest or a denial is only stated"
				   : "");
	else
		answer_set(&answer, worst, "Still open on the retest list: %s", reasons);
	if (json_object_size(results) > 0 || build->match == UNDECIDED || review->builds->len > 1)
		review_check(review, CHECK, build->digest, &answer);
	assay_json_set(progress, "target",
		       build->image ? image_digest(build->image) : build->digest);
	json_object_set(progress, "evidence", answer.evidence);
	assay_emit(review->step, "retest", json_incref(progress), NULL, 0);
	if (worst != PROVED)
		review_request(
			review, CHECK,
			assay_json_format(
				"Retest %s: run the probes %s, or tests of those "
				"names, and give that digest as their "
				"\"applies_to\".%s",
				build->digest, names,
				known ? ""
				      : " What changed is not known, so every probe is listed."),
			"Runtime owner", "The deployed digest changes again.", answer.evidence);
}

static bool
needs_retest(const struct review *review, const struct build *build, struct answer *answer)
{
	if (build->image != NULL && build->image->corrupt)
		answer_set(answer, UNSEEN,
			   "What changed is not known: the image does not match its digests");
	else if (build->match == SAME)
		answer_set(answer, PROVED, "Nothing has changed since the review");
	else if (rollback_of(review, build, answer) != NULL)
		answer_set(answer, PROVED, "It is the approved rollback target");
	else
		return true;
	return false;
}

/* By the name of a probe, the results that bear on it, each with its "ties". */
static json_t *
load_results(const struct review *review)
{
	json_auto_t *probes = effects_probes(~0U);
	json_t *results = json_object();

	for (const char *const *type = ASSAY_LIST("probe.observation", "test.result"); *type;
	     type++) {
		assay_records_each (result, review->step, *type) {
			json_object_set_new(result, "ties", ties_of(review, result));
			assay_json_each (probe, probes) {
				const char *name = json_string_value(probe);
				json_t *own = assay_json_ensure(results, name, json_array);

				if (bears_on(review, result, name))
					json_array_append(own, result);
			}
		}
	}
	return results;
}

void
retested_judge(struct review *review)
{
	json_auto_t *results = NULL;

	builds_each (build, review) {
		g_auto(answer_t) answer = build_answer(
			build, build->source == FROM_WORKERS ? ASSAY_OBSERVED : ASSAY_STATED);

		if (build->reviewed == NULL)
			continue;
		answer_cite(&answer, build->reviewed->record);
		if (!needs_retest(review, build, &answer)) {
			review_check(review, CHECK, build->digest, &answer);
			continue;
		}
		if (results == NULL)
			results = load_results(review);
		judge_change(review, build, results);
	}
}

bool
retests_check(const json_t *retests, GError **error)
{
	json_auto_t *probes = effects_probes(~0U);
	g_autofree const char **names = assay_json_strings(probes);
	const char *name;
	json_t *globs;

	json_object_foreach ((json_t *)retests, name, globs) {
		g_autofree const char **texts = assay_json_strings(globs);

		if (!g_strv_contains(names, name))
			return assay_fail(
				error, "\"retests\" has no setting \"%s\"; the nearest is \"%s\"",
				name, assay_text_nearest(name, names));
		if (!json_is_string(globs) &&
		    (*texts == NULL || g_strv_length((char **)texts) != json_array_size(globs)))
			return assay_fail(error,
					  "\"%s\" in \"retests\" must be a glob of test names in "
					  "quotes, or a list of them",
					  name);
	}
	return true;
}
