/* A test need: every test that matches must have a current pass, and none a failure. */
#include "need.h"

#include <string.h>

enum test_outcome {
	FAILED,
	UNDECIDED,
	PASSED,
	TEST_OUTCOMES
};

struct run {
	const char *id; /* NULL if there is no such run */
	const struct strength *strength;
};

/* The runs of the test of one name and title. */
struct test {
	const char *name;
	const char *title; /* or NULL */
	struct run best[TEST_OUTCOMES];
};

struct tally {
	GPtrArray *ids[TEST_OUTCOMES];
	const char *first[TEST_OUTCOMES]; /* a test's name */
	json_t *failed;			  /* the names of the tests that did */
	json_t *contrary;		  /* passes of tests that also failed */
	const struct test *other;	  /* one with the right name and another title */
	struct strength strength;
};

/* The benchmark tool that gives a test of this name, or NULL. One run of it gives all its tests. */
static const char *
benchmark_of(const char *name)
{
	static const char *const tools[] = { "kube-bench", "docker-bench" };

	for (size_t i = 0; name != NULL && i < G_N_ELEMENTS(tools); i++)
		if (g_str_has_prefix(name, tools[i]) && name[strlen(tools[i])] == '/')
			return tools[i];
	return NULL;
}

static void
take_run(struct subject *subject, struct test *test, const struct brief *brief)
{
	const json_t *data = assay_record_data(brief->common->record);
	struct strength strength = strength_of_brief(subject, brief);
	struct run *best = &test->best[assay_json_is(data, "outcome", "passed")	  ? PASSED
				       : assay_json_is(data, "outcome", "failed") ? FAILED
										  : UNDECIDED];

	if (best->id == NULL || strength.at_best > best->strength->at_best)
		*best = (struct run){ g_string_chunk_insert(subject->review->strings, brief->id),
				      strength_keep(subject->review, &strength) };
}

static void
load_tests(struct subject *subject)
{
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	subject->tests = g_array_new(FALSE, FALSE, sizeof(struct test));
	brief_each (brief, subject->review, "test.result", subject) {
		struct review *review = subject->review;
		const char *title =
			assay_json_string(assay_record_data(brief->common->record), "title");
		const char *key =
			title ? review_format(review, "%s\n%s", brief->name, title) : brief->name;
		void *place = GUINT_TO_POINTER(names->len);

		if (!g_hash_table_contains(places, key)) {
			char *name = g_string_chunk_insert(review->strings, brief->name);

			g_hash_table_insert(places, title ? (char *)key : name, place);
			g_ptr_array_add(names, name);
			g_array_append_vals(subject->tests,
					    &(struct test){ name, review_keep(review, title) }, 1);
		} else {
			place = g_hash_table_lookup(places, key);
		}
		take_run(subject,
			 &g_array_index(subject->tests, struct test, GPOINTER_TO_UINT(place)),
			 brief);
	}
	subject->test_names = glob_index_new(names);
}

/* A current pass replaces stale passes and stale skips of the same test, but never a failure. */
static void
count_test(struct tally *tally, const struct test *test)
{
	const struct run *best = test->best;
	enum test_outcome outcome = best[FAILED].id	 ? FAILED
				    : best[UNDECIDED].id ? UNDECIDED
							 : PASSED;

	if (outcome == UNDECIDED && best[UNDECIDED].strength->at_best == EVIDENCE_GAP &&
	    best[PASSED].id && status_is_met(best[PASSED].strength->at_best))
		outcome = PASSED;
	if (tally->ids[outcome]->len == 0)
		tally->first[outcome] = test->name;
	g_ptr_array_add(tally->ids[outcome], (char *)best[outcome].id);
	if (outcome == FAILED)
		assay_json_append(tally->failed, test->name);
	if (outcome == PASSED)
		strength_merge(&tally->strength, best[PASSED].strength);
	if (outcome == FAILED && json_array_size(tally->contrary) < MAX_CITATIONS)
		assay_json_append(tally->contrary, best[PASSED].id);
}

static void
conclude(struct judgement *judgement, const struct tally *tally, const json_t *need)
{
	struct review *review = judgement->subject->review;
	const char *glob = assay_json_string(need, "test");
	const char *tests = review_format(review, "tests that match \"%s\"", glob);
	const char *tool = benchmark_of(glob);
	guint total =
		tally->ids[FAILED]->len + tally->ids[UNDECIDED]->len + tally->ids[PASSED]->len;
	enum test_outcome outcome = tally->ids[FAILED]->len	 ? FAILED
				    : tally->ids[UNDECIDED]->len ? UNDECIDED
								 : PASSED;
	const char *share = total > 1 ? review_format(review, " (%u of %u %s)",
						      tally->ids[outcome]->len, total, tests)
				      : "";

	judgement_cite(judgement, tally->ids[outcome], tests);
	judgement->of_benchmark = tool != NULL || benchmark_of(tally->first[PASSED]) != NULL;
	if (total == 0) {
		judgement_set(judgement, EVIDENCE_GAP, "No test record matches \"%s\"%s.", glob,
			      tally->other
				      ? review_format(review,
						      ". The supplied %s is about something else, "
						      "perhaps from another revision: \"%s\"",
						      tally->other->name, tally->other->title)
				      : "");
		if (tool != NULL)
			judgement_request(judgement, "evidence", "Supply the JSON results of %s%s.",
					  tool,
					  tally->other ? ", for the revision of the benchmark that "
							 "the scheme names"
						       : "");
		else
			judgement_request_for(judgement, need,
					      review_format(review, "results of %s", tests));
	} else if (outcome == FAILED) {
		g_autofree char *names = assay_json_some(tally->failed);
		bool several = json_array_size(tally->failed) > 1;

		judgement_set(judgement, CONTROL_GAP, "The test %s failed%s.", tally->first[FAILED],
			      share);
		json_object_set(judgement_request(
					judgement, "change",
					"Correct what makes the %s %s fail, and run %s again.",
					several ? "tests" : "test", names, several ? "them" : "it"),
				"evidence", judgement->evidence);
	} else if (outcome == UNDECIDED) {
		judgement_set(judgement, INCONCLUSIVE,
			      "The test %s was skipped or reached no result%s.",
			      tally->first[UNDECIDED], share);

		json_t *ask = tool ? judgement_request(
					     judgement, "decision",
					     "%s gave no verdict on some recommendations, which "
					     "are manual or could not run. Check them by hand, and "
					     "record each as \"verified\" or \"deficient\".",
					     tool)
				   : judgement_request(
					     judgement, "evidence",
					     "Run the %s again, and let every one finish.", tests);

		json_object_set(ask, "evidence", judgement->evidence);
	} else {
		judgement_meet(
			judgement, &tally->strength,
			total == 1
				? review_format(review, "The test %s passed.", tally->first[PASSED])
				: review_format(review, "All %u %s passed.", total, tests));
	}
}

void
need_test(struct judgement *judgement, const json_t *requirement, const json_t *need)
{
	struct subject *subject = judgement->subject;
	g_autoptr(GPtrArray) failed = g_ptr_array_new();
	g_autoptr(GPtrArray) undecided = g_ptr_array_new();
	g_autoptr(GPtrArray) passed = g_ptr_array_new();
	json_auto_t *names = json_array();
	struct tally tally = { .ids = { failed, undecided, passed },
			       .failed = names,
			       .contrary = judgement->counterevidence,
			       .strength = { .at_best = DEMONSTRATED } };

	if (subject->tests == NULL)
		load_tests(subject);

	g_autoptr(GArray) found =
		glob_index_find(subject->test_names, assay_json_string(need, "test"));
	const char *title = assay_json_string(need, "title");

	for (guint i = 0; i < found->len; i++) {
		const struct test *test =
			&g_array_index(subject->tests, struct test, g_array_index(found, guint, i));

		if (title == NULL || test->title == NULL || assay_text_matches(title, test->title))
			count_test(&tally, test);
		else
			tally.other = test;
		if (tally.other != test && test->best[FAILED].id != NULL)
			judgement_note_failing(judgement, test->name);
	}
	conclude(judgement, &tally, need);
}
