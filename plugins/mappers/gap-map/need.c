#include "need.h"

#include "digests.h"
#include "documents.h"
#include "doubt.h"
#include "relief.h"
#include "requests.h"

#include <string.h>

static const struct kind {
	const char *name;
	need_rule *rule;
	const char *rests_on; /* NULL where the need itself says */
	/* For a need that documents meet: those among which it looks. */
	const json_t *(*shelf)(const struct subject *subject, const char *name);
} kinds[] = {
	{ "check", need_check },
	{ "document", need_document, "document", documents_of_kind },
	{ "opinion", need_opinion, "document", documents_from_role },
	{ "test", need_test, "test.result" },
	{ "record", need_record },
};

static void
adopt(struct judgement *judgement, const struct judgement *branch)
{
	judgement->status = branch->status;
	judgement->detail = branch->detail;
	judgement->declared = branch->declared;
	judgement->doubt = branch->doubt;
	judgement->strength = branch->strength;
	judgement->unreviewed = branch->unreviewed;
	judgement->unread = branch->unread;
	judgement->of_benchmark = branch->of_benchmark;
	judgement->applied = json_incref(branch->applied);
	json_array_extend(judgement->evidence, branch->evidence);
	json_array_extend(judgement->counterevidence, branch->counterevidence);
	json_array_extend(judgement->requests, branch->requests);
}

/* A benchmark tool does not say which containers it saw, and passes over the settings that it does
 * not know. So it cannot settle what a check found and could not decide. */
static bool
is_overruled(const struct judgement *branch, bool undecided)
{
	return undecided && branch->of_benchmark && !branch->undecided;
}

/* A control gap stands. A branch in doubt might hide one, so it comes next. */
static int
rank(const struct judgement *branch, bool undecided)
{
	if (branch->status == CONTROL_GAP)
		return G_MAXINT;
	if (branch->doubt != NULL)
		return G_MAXINT - 1;
	return is_overruled(branch, undecided) ? -1 : 2 * (int)branch->status + !branch->unreviewed;
}

static const struct judgement *
choose_branch(const GPtrArray *branches, bool undecided)
{
	const struct judgement *chosen = branches->pdata[0];

	for (guint i = 1; i < branches->len; i++)
		if (rank(branches->pdata[i], undecided) > rank(chosen, undecided))
			chosen = branches->pdata[i];
	return chosen;
}

/* The owner may take any branch, so neither the finding nor its request should insist on one. */
static void
offer_alternatives(struct judgement *judgement, const GPtrArray *branches,
		   const struct judgement *chosen)
{
	struct review *review = judgement->subject->review;
	json_auto_t *details = json_array();
	json_auto_t *ways = json_array();
	bool passed = false;

	for (guint i = 0; i < branches->len; i++) {
		const struct judgement *branch = branches->pdata[i];

		if (is_overruled(branch, judgement->undecided)) {
			passed |= status_is_met(branch->status);
			continue;
		}
		assay_json_append_once(details, branch->detail);
		if (branch != chosen && json_array_size(branch->requests) == 1)
			assay_json_append_once(
				ways,
				assay_json_string(json_array_get(branch->requests, 0), "what"));
	}

	g_autofree char *detail = assay_json_join(details, " ");
	g_autofree char *instead = assay_json_join(ways, " Or: ");

	if (json_array_size(details) > 1)
		judgement->detail =
			review_format(review, "None of the alternatives is met. %s", detail);
	if (passed)
		judgement->detail =
			review_format(review,
				      "%s The benchmark's pass does not settle this, because it "
				      "does not show that the benchmark examined the same thing.",
				      judgement->detail);
	if (*instead == '\0' || json_array_size(judgement->requests) != 1)
		return;

	/* The branch's own ask may be shared with requirements that have no such choice. */
	json_t *ask = json_copy(json_array_get(judgement->requests, 0));

	assay_json_set(ask, "instead", instead);
	json_array_set_new(judgement->requests, 0, ask);
}

/* A failure in any branch stands, so each that fails keeps the need open. */
static void
gather_open(struct judgement *judgement, const GPtrArray *branches, const struct judgement *chosen)
{
	for (guint i = 0; i < branches->len; i++) {
		const struct judgement *branch = branches->pdata[i];

		judgement->open_elsewhere |= branch->doubt != NULL;
		if (branch != chosen && branch->status != CONTROL_GAP)
			continue;
		g_array_append_vals(judgement->open, branch->open->data, branch->open->len);
		judgement->open_elsewhere |= branch->open_elsewhere || branch->open->len == 0;
	}
}

static struct judgement *
judge_any(struct subject *subject, const json_t *requirement, const json_t *need,
	  const struct decisions_in_force *decided)
{
	struct judgement *judgement = judgement_new(subject);
	g_autoptr(GPtrArray) branches =
		g_ptr_array_new_with_free_func((GDestroyNotify)judgement_unref);
	bool undecided = false;
	json_auto_t *support = json_array();

	judgement->branches = json_array();
	assay_json_each (alternative, json_object_get(need, "any")) {
		struct judgement *branch = need_judge(subject, requirement, alternative, decided);

		g_ptr_array_add(branches, branch);
		json_array_append_new(judgement->branches, need_entry(alternative, branch));
		if (status_is_met(branch->status))
			json_array_extend(support, branch->evidence);
		undecided |= branch->undecided;
	}

	const struct judgement *chosen = choose_branch(branches, undecided);

	adopt(judgement, chosen);
	judgement->undecided = undecided && !status_is_met(chosen->status);
	gather_open(judgement, branches, chosen);
	if (judgement->status == CONTROL_GAP)
		json_array_extend(judgement->counterevidence, support);
	else if (!status_is_met(judgement->status) && judgement->doubt == NULL)
		offer_alternatives(judgement, branches, chosen);
	if (judgement->strength.on_image)
		judgement_doubt(judgement, digests_doubt(subject));
	return judgement;
}

static const json_t *
doubt_of(const struct subject *subject, const struct kind *kind, const json_t *need)
{
	if (kind->rule == need_check)
		return doubt_of_check(subject, assay_json_string(need, "check"));
	if (kind->rule == need_record)
		return doubt_of_type(subject, assay_json_string(need, "record"));
	return kind->rests_on ? doubt_of_type(subject, kind->rests_on) : NULL;
}

static struct judgement *
judge(struct subject *subject, const struct kind *kind, const json_t *requirement,
      const json_t *need)
{
	struct judgement *judgement = judgement_new(subject);

	kind->rule(judgement, requirement, need);
	judgement_doubt(judgement, doubt_of(subject, kind, need));
	if (judgement->strength.on_image)
		judgement_doubt(judgement, digests_doubt(subject));
	requests_note_need(judgement, need);
	return judgement;
}

/* Needs with the same key have the same judgement, whichever requirement has them. */
static char *
key_of(const struct subject *subject, const struct kind *kind, const json_t *requirement,
       const json_t *need)
{
	if (kind->shelf == NULL)
		return assay_json_dump(need, JSON_SORT_KEYS);

	const json_t *shelf = kind->shelf(subject, assay_json_string(need, kind->name));
	json_auto_t *key = documents_patterns(subject->review, shelf, requirement);

	json_array_append(key, (json_t *)need);
	return assay_json_dump(key, 0);
}

struct judgement *
need_judge(struct subject *subject, const json_t *requirement, const json_t *need,
	   const struct decisions_in_force *decided)
{
	const struct kind *kind = kinds;

	if (strcmp(assay_need_kind(need), "any") == 0)
		return judge_any(subject, requirement, need, decided);
	while (strcmp(kind->name, assay_need_kind(need)) != 0)
		kind++;
	if (subject->judgements == NULL)
		subject->judgements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)judgement_unref);

	g_autofree char *key = key_of(subject, kind, requirement, need);
	struct judgement *judgement = g_hash_table_lookup(subject->judgements, key);

	if (judgement == NULL) {
		judgement = judge(subject, kind, requirement, need);
		g_hash_table_insert(subject->judgements, g_steal_pointer(&key), judgement);
	}
	return relief_apply(judgement, need, decided);
}

static char *
name_of(const json_t *need)
{
	json_auto_t *names = json_array();

	if (json_object_get(need, "any") == NULL)
		return g_strdup(assay_json_string(need, assay_need_kind(need)));
	assay_json_each (alternative, json_object_get(need, "any")) {
		g_autofree char *name = name_of(alternative);

		assay_json_append(names, name);
	}
	return assay_json_join(names, " or ");
}

json_t *
need_entry(const json_t *need, const struct judgement *judgement)
{
	const json_t *declared = json_object_get(judgement->subject->review->declared,
						 assay_json_string_or(need, "check", ""));
	g_autofree char *name = name_of(need);
	json_t *failing = judgement->failing ? json_array() : NULL;
	const char *each;
	json_t *unused;

	json_object_foreach (judgement->failing, each, unused)
		assay_json_append(failing, each);
	return json_pack("{s:s,s:s,s:s,s:s,s:s*,s:O,s:s,s:O,s:O,s:O*,s:o*}", "subject",
			 judgement->subject->name, "status", status_name(judgement->status), "kind",
			 assay_need_kind(need), "name", name, "what",
			 assay_json_string_or(need, "what", assay_json_string(declared, "summary")),
			 "need", need, "detail", judgement->detail, "evidence", judgement->evidence,
			 "counterevidence", judgement->counterevidence, "branches",
			 judgement->branches, "failing", failing);
}
