/* A test need: every test that matches must have a current pass, and none a failure. */
#include "need.h"

enum ending {
	FAILED,
	UNDECIDED,
	PASSED,
	ENDINGS
};

struct run {
	const char *id;
	enum ending ending;
	struct standing standing;
};

/* Every run of the test of one name. */
struct test {
	const char *name;
	GArray *runs;
};

struct tally {
	json_t *ids[ENDINGS];
	const char *first[ENDINGS]; /* a test's name */
	guint counts[ENDINGS];
	json_t *contrary; /* passes of tests that also failed */
	struct standing standing;
};

static void
clear_test(void *pointer)
{
	g_array_unref(((struct test *)pointer)->runs);
}

static GArray *
load_tests(struct subject *subject)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	GArray *tests = g_array_new(FALSE, FALSE, sizeof(struct test));

	g_array_set_clear_func(tests, clear_test);
	assay_records_each (record, subject->review->step, "test.result") {
		const json_t *data = assay_record_data(record);

		if (!assay_record_covers(record, subject->name))
			continue;

		const char *name =
			review_keep(subject->review, assay_json_string_or(data, "name", ""));
		struct test test = { name, g_hash_table_lookup(by_name, name) };
		struct run run = { review_keep(subject->review, assay_record_id(record)), UNDECIDED,
				   standing_of(subject, record) };

		if (assay_json_is(data, "outcome", "passed"))
			run.ending = PASSED;
		else if (assay_json_is(data, "outcome", "failed"))
			run.ending = FAILED;
		if (test.runs == NULL) {
			test.runs = g_array_new(FALSE, FALSE, sizeof run);
			g_hash_table_insert(by_name, (char *)name, test.runs);
			g_array_append_val(tests, test);
		}
		g_array_append_val(test.runs, run);
	}
	return tests;
}

/* A current pass replaces stale passes and stale skips of the same test, but never a failure. */
static void
count_test(struct tally *tally, const struct test *test)
{
	const struct run *runs = (const struct run *)(void *)test->runs->data;
	const struct run *best[ENDINGS] = { NULL };

	for (const struct run *run = runs; run < runs + test->runs->len; run++)
		if (best[run->ending] == NULL ||
		    run->standing.best > best[run->ending]->standing.best)
			best[run->ending] = run;

	enum ending ending = best[FAILED] ? FAILED : best[UNDECIDED] ? UNDECIDED : PASSED;

	if (ending == UNDECIDED && best[UNDECIDED]->standing.best == EVIDENCE_GAP && best[PASSED] &&
	    status_is_met(best[PASSED]->standing.best))
		ending = PASSED;
	if (tally->counts[ending]++ == 0)
		tally->first[ending] = test->name;
	assay_json_append(tally->ids[ending], best[ending]->id);
	if (ending == PASSED)
		standing_merge(&tally->standing, &best[PASSED]->standing);
	if (ending == FAILED && best[PASSED] &&
	    json_array_size(tally->contrary) < VERDICT_CITATIONS)
		assay_json_append(tally->contrary, best[PASSED]->id);
}

static void
conclude(struct verdict *verdict, const struct tally *tally, const json_t *need)
{
	struct review *review = verdict->subject->review;
	const char *glob = assay_json_string(need, "test");
	const char *tests = review_format(review, "tests that match \"%s\"", glob);
	guint total = tally->counts[FAILED] + tally->counts[UNDECIDED] + tally->counts[PASSED];
	enum ending ending = tally->counts[FAILED]	? FAILED
			     : tally->counts[UNDECIDED] ? UNDECIDED
							: PASSED;
	const char *share = total > 1 ? review_format(review, " (%u of %u %s)",
						      tally->counts[ending], total, tests)
				      : "";

	verdict_cite(verdict, tally->ids[ending], tests);
	if (total == 0) {
		verdict_set(verdict, EVIDENCE_GAP, "No test record matches \"%s\".", glob);
		verdict_ask_for(verdict, need, review_format(review, "results of %s", tests));
	} else if (ending == FAILED) {
		verdict_set(verdict, CONTROL_GAP, "The test %s failed%s.", tally->first[FAILED],
			    share);
		json_object_set(verdict_ask(verdict, "change",
					    "Correct what makes the %s fail, and run them again.",
					    tests),
				"evidence", verdict->evidence);
	} else if (ending == UNDECIDED) {
		verdict_set(verdict, INCONCLUSIVE,
			    "The test %s was skipped or reached no result%s.",
			    tally->first[UNDECIDED], share);
		json_object_set(verdict_ask(verdict, "evidence",
					    "Run the %s to their end, skipping none.", tests),
				"evidence", verdict->evidence);
	} else {
		verdict_meet(verdict, &tally->standing,
			     total == 1 ? review_format(review, "The test %s passed.",
							tally->first[PASSED])
					: review_format(review, "All %u %s passed.", total, tests));
	}
}

void
need_test(struct verdict *verdict, const json_t *requirement, const json_t *need)
{
	struct subject *subject = verdict->subject;
	json_auto_t *lists = json_pack("[[],[],[]]");
	struct tally tally = { .contrary = verdict->counterevidence,
			       .standing = { .best = DEMONSTRATED } };

	for (enum ending ending = FAILED; ending < ENDINGS; ending++)
		tally.ids[ending] = json_array_get(lists, ending);
	if (subject->tests == NULL)
		subject->tests = load_tests(subject);
	for (guint i = 0; i < subject->tests->len; i++) {
		const struct test *test = &g_array_index(subject->tests, struct test, i);

		if (g_str_equal(assay_json_string(need, "test"), test->name) ||
		    assay_text_matches(assay_json_string(need, "test"), test->name))
			count_test(&tally, test);
	}
	conclude(verdict, &tally, need);
}
