/* A check need: the fact must hold for every target. */
#include "checks.h"
#include "need.h"

#include <string.h>

/* What the results that may count say of one target. */
struct target {
	const struct result *best; /* of those that hold */
	const struct result *unknown[BASES];
};

static const char *
declared_text(const struct verdict *verdict, const char *name, const char *key)
{
	return assay_json_string(json_object_get(verdict->subject->review->declared, name), key);
}

/* What the check is about, as a clause to follow "that". */
static const char *
fact_of(const struct verdict *verdict, const char *name)
{
	struct review *review = verdict->subject->review;
	g_autofree char *fact = g_strdup(declared_text(verdict, name, "summary"));

	if (fact == NULL || *fact == '\0')
		return review_format(review, "the check %s holds", name);
	if (g_ascii_islower(fact[1]) || fact[1] == ' ')
		*fact = g_ascii_tolower(*fact);
	if (g_str_has_suffix(fact, "."))
		fact[strlen(fact) - 1] = '\0';
	return review_format(review, "%s (%s)", fact, name);
}

/* Whether the image alone would give the check, and none was supplied. All such checks then wait
 * for one thing, however each words its advice. */
static bool
awaits_the_image(const struct subject *subject, const char *name)
{
	const json_t *declared = json_object_get(subject->review->declared, name);
	const json_t *rests_on = json_object_get(declared, "rests_on");

	assay_json_each (type, rests_on)
		if (!g_str_has_prefix(json_string_value(type), "image.") &&
		    strcmp(json_string_value(type), "deployment.container") != 0)
			return false;
	return assay_json_is(declared, "location", "image") &&
	       assay_json_holds(rests_on, "image.identity") && checks_find(subject, name) == NULL;
}

/* The plugin's own requests say more than its check's general advice. */
static bool
ask_as_plugin_does(struct verdict *verdict, const char *name, const char *kind)
{
	const json_t *requests = json_object_get(verdict->subject->requests, name);

	assay_json_each (record, requests) {
		const json_t *data = assay_record_data(record);
		json_t *ask = verdict_ask(verdict, assay_json_string_or(data, "kind", kind), "%s",
					  assay_json_string_or(data, "what", name));

		assay_json_copy(ask, data, "owner");
		assay_json_copy(ask, data, "revisit_when");
		assay_json_copy(ask, data, "evidence");
	}
	return requests != NULL;
}

static void
ask_for_evidence(struct verdict *verdict, const json_t *need)
{
	const char *name = assay_json_string(need, "check");
	const char *advice = declared_text(verdict, name, "evidence");

	if (ask_as_plugin_does(verdict, name, "evidence"))
		return;
	if (assay_json_is(need, "basis", "observed") && verdict->status == EVIDENCE_GAP)
		verdict_ask(
			verdict, "evidence",
			"Observe the running sandbox, with probes or with records "
			"from its runtime: configuration alone does not show what is enforced.");
	else if (verdict->status == INCONCLUSIVE)
		verdict_ask(verdict, "evidence",
			    "Show that %s, which the evidence so far leaves open. %s",
			    fact_of(verdict, name),
			    advice ? advice : "Supply evidence that can decide it.");
	else if (awaits_the_image(verdict->subject, name))
		verdict_ask(
			verdict, "evidence",
			"Supply the deployed image, with all its layers, in an \"image\" step.");
	else if (advice != NULL)
		verdict_ask(verdict, "evidence", "%s", advice);
	else
		verdict_ask_for(
			verdict, need,
			review_format(verdict->subject->review, "evidence for the check %s", name));
}

static void
judge_failure(struct verdict *verdict, struct check *check)
{
	struct review *review = verdict->subject->review;
	const struct result *first = (const struct result *)(void *)check->results->data;
	const char *remedy = declared_text(verdict, check->name, "remedy");
	guint others = check->counts[FAILS] - 1;

	while (first->outcome != FAILS)
		first++;
	verdict_set(verdict, CONTROL_GAP, "%s%s", checks_describe(review, first),
		    others ? review_format(review, " %u more %s.", others,
					   others == 1 ? "result fails" : "results fail")
			   : "");
	verdict->declared = json_object_get(review->declared, check->name);
	checks_cite(verdict->subject, check, FAILS, verdict->evidence);
	json_array_extend(verdict->counterevidence, check->counterevidence);
	if (ask_as_plugin_does(verdict, check->name, "change"))
		return;
	if (remedy == NULL)
		remedy =
			review_format(review, "Correct what makes the check %s fail.", check->name);
	json_object_set(verdict_ask(verdict, "change", "%s", remedy), "evidence",
			verdict->evidence);
}

/* Whatever is configured or observed is at least stated. */
static bool
may_count(const json_t *need, const struct result *result)
{
	const char *basis = assay_json_string_or(need, "basis", "stated");

	return strcmp(basis, "stated") == 0 || strcmp(basis, checks_basis_name(result->basis)) == 0;
}

static const struct result *
better(const struct result *one, const struct result *other)
{
	return one == NULL || (other && other->standing.best > one->standing.best) ? other : one;
}

static void
take_result(struct target *target, const struct result *result)
{
	if (result->outcome == HOLDS)
		target->best = better(target->best, result);
	else
		target->unknown[result->basis] = better(target->unknown[result->basis], result);
}

static bool
is_current(const struct result *result)
{
	return result != NULL && status_is_met(result->standing.best);
}

/* The unknown result that keeps a target undecided, or NULL. observed is the best observation that
 * holds for it. A stale unknown gives way to anything current. */
static const struct result *
open_question(const struct target *target, const struct result *best, const struct result *observed)
{
	for (enum basis basis = CONFIGURED; basis < BASES; basis++) {
		const struct result *unknown = target->unknown[basis];

		if (unknown != NULL && !(basis == CONFIGURED && is_current(observed)) &&
		    !(unknown->standing.best == EVIDENCE_GAP && is_current(best)))
			return unknown;
	}
	return NULL;
}

/* The sum over all targets. */
struct tally {
	guint targets;
	guint undecided;
	guint uncovered;
	const struct result *unknown;
	bool bases[BASES];
	struct standing standing;
};

static void
count_target(struct tally *tally, const struct target *target, const struct result *observed)
{
	bool needs_settling =
		target->unknown[CONFIGURED] && is_current(target->unknown[CONFIGURED]);
	const struct result *best = needs_settling ? observed : better(observed, target->best);
	const struct result *unknown = open_question(target, best, observed);

	tally->targets++;
	if (unknown != NULL) {
		tally->undecided++;
		if (tally->unknown == NULL || (tally->unknown->standing.best == EVIDENCE_GAP &&
					       unknown->standing.best != EVIDENCE_GAP))
			tally->unknown = unknown;
	} else if (best == NULL) {
		tally->uncovered++;
	} else {
		tally->bases[best->basis] = true;
		standing_merge(&tally->standing, &best->standing);
	}
}

static struct tally
count_targets(const struct check *check, const json_t *need)
{
	g_autoptr(GHashTable) targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) observed = g_hash_table_new(NULL, NULL);
	const struct result *results = (const struct result *)(void *)check->results->data;
	const struct result *general = NULL;
	struct tally tally = { .standing = { .best = DEMONSTRATED } };

	for (const struct result *result = results; result < results + check->results->len;
	     result++) {
		char *name = (char *)result->target;

		if (!g_hash_table_contains(targets, name) &&
		    (may_count(need, result) || !result->general))
			g_hash_table_insert(targets, name, g_new0(struct target, 1));
		if (!may_count(need, result))
			continue;
		take_result(g_hash_table_lookup(targets, name), result);
		if (result->outcome != HOLDS || result->basis != OBSERVED)
			continue;
		g_hash_table_insert(observed, name,
				    (void *)better(g_hash_table_lookup(observed, name), result));
		general = result->general ? better(general, result) : general;
	}
	for (const struct result *result = results; result < results + check->results->len;
	     result++) {
		const struct target *target = g_hash_table_lookup(targets, result->target);
		const struct result *own = g_hash_table_lookup(observed, result->target);

		/* What is observed of the whole covers configured targets, not other observed ones.
		 */
		if (target != NULL)
			count_target(&tally, target, result->general ? own : better(own, general));
		g_hash_table_remove(targets, result->target);
	}
	return tally;
}

static const char *
describe_support(struct review *review, const struct tally *tally)
{
	const char *names[BASES + 1] = { NULL };
	size_t count = 0;

	for (enum basis basis = CONFIGURED; basis < BASES; basis++)
		if (tally->bases[basis])
			names[count++] = checks_basis_name(basis);

	g_autofree char *list = assay_text_join(names, "and");

	if (tally->targets == 1)
		return review_format(review, "It holds, as %s.", list);
	return review_format(review, "It holds for all %u targets, as %s.", tally->targets, list);
}

static void
judge_results(struct verdict *verdict, struct check *check, const json_t *need)
{
	struct review *review = verdict->subject->review;
	struct tally tally = count_targets(check, need);

	checks_cite(verdict->subject, check, UNKNOWN, verdict->evidence);
	checks_cite(verdict->subject, check, HOLDS, verdict->evidence);
	if (tally.unknown != NULL && tally.unknown->standing.best == EVIDENCE_GAP) {
		/* What stale evidence leaves open, current evidence may well settle. */
		verdict_meet(verdict, &tally.unknown->standing, "");
		ask_as_plugin_does(verdict, check->name, "evidence");
	} else if (tally.unknown != NULL) {
		verdict_set(verdict, INCONCLUSIVE, "%s%s", checks_describe(review, tally.unknown),
			    tally.undecided > 1
				    ? review_format(review,
						    " In all, %u of %u targets are undecided.",
						    tally.undecided, tally.targets)
				    : "");
		ask_for_evidence(verdict, need);
	} else if (tally.uncovered > 0 || tally.targets == 0) {
		verdict_set(verdict, EVIDENCE_GAP, "It must be %s, and %s.",
			    assay_json_string(need, "basis"),
			    tally.uncovered < tally.targets
				    ? review_format(review, "for %u of %u targets it was not",
						    tally.uncovered, tally.targets)
				    : "no such evidence was supplied");
		ask_for_evidence(verdict, need);
	} else {
		verdict_meet(verdict, &tally.standing, describe_support(review, &tally));
	}
}

void
need_check(struct verdict *verdict, const json_t *requirement, const json_t *need)
{
	const char *name = assay_json_string(need, "check");
	struct check *check = checks_find(verdict->subject, name);

	if (check == NULL) {
		if (declared_text(verdict, name, "summary") != NULL)
			verdict_set(verdict, EVIDENCE_GAP, "Nothing was supplied to show that %s.",
				    fact_of(verdict, name));
		else
			verdict_set(verdict, EVIDENCE_GAP,
				    "No step of this engagement gave the check %s.", name);
		ask_for_evidence(verdict, need);
	} else if (check->counts[FAILS] > 0) {
		judge_failure(verdict, check);
	} else {
		judge_results(verdict, check, need);
	}
}
