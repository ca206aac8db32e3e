/* A check need: the fact must hold for every target. */
#include "checks.h"
#include "fixes.h"
#include "need.h"
#include "probed.h"
#include "scope.h"

#include <string.h>

/* What the results that may count say of one target. */
struct target {
	const struct check_result *best;     /* of those that hold */
	const struct check_result *observed; /* likewise, of the observations */
	const struct check_result *unknown[BASES];
	const struct check_result *untried; /* an unknown that no observation settles */
	bool to_count;
	bool open; /* it fails, or has no current result that holds */
};

static const char *
declared_text(const struct judgement *judgement, const char *name, const char *key)
{
	return assay_json_string(json_object_get(judgement->subject->review->declared, name), key);
}

/* What the check is about, as a clause to follow "that". */
static const char *
fact_of(const struct judgement *judgement, const char *name)
{
	struct review *review = judgement->subject->review;
	g_autofree char *fact = g_strdup(declared_text(judgement, name, "summary"));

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
ask_as_plugin_does(struct judgement *judgement, const char *name, const char *kind)
{
	const json_t *requests = json_object_get(judgement->subject->requests, name);

	assay_json_each (record, requests) {
		const json_t *data = assay_record_data(record);
		json_t *ask = judgement_request(judgement, assay_json_string_or(data, "kind", kind),
						"%s", assay_json_string_or(data, "what", name));

		assay_json_copy(ask, data, "owner");
		assay_json_copy(ask, data, "revisit_when");
		assay_json_copy(ask, data, "evidence");
	}
	return requests != NULL;
}

/* A configuration that left the check open is not asked for again. */
static void
ask_to_settle(struct judgement *judgement, const char *name, const char *advice,
	      const struct check_result *unknown)
{
	struct subject *subject = judgement->subject;
	json_auto_t *record =
		unknown ? assay_record_fetch(subject->review->step, unknown->id) : NULL;
	const char *remedy = assay_json_string(assay_record_data(record), "remedy");

	if (remedy == NULL && unknown != NULL && unknown->basis != OBSERVED && advice != NULL &&
	    strstr(advice, "(runtime-config)") != NULL)
		remedy = review_format(subject->review,
			"Change the setting that causes this or supply what the file leaves out%s",
			unknown->beyond_probes ? "" : strstr(advice, ", or run the ") ?: "");
	if (remedy != NULL)
		judgement_request(
			judgement, "evidence",
			"Show that %s. The evidence does not decide this for %s %s",
			fact_of(judgement, name),
			checks_describe(subject->review, checks_find(subject, name), unknown),
			probed_trim(subject, remedy));
	else
		judgement_request(judgement, "evidence",
				  "Show that %s. The evidence so far does not decide this. %s",
				  fact_of(judgement, name),
				  probed_trim(subject, advice)
					  ?: "Supply evidence that can decide it.");
}

/* unknown is the result that leaves the need undecided, or NULL. */
static void
ask_for_evidence(struct judgement *judgement, const json_t *need,
		 const struct check_result *unknown)
{
	const char *name = assay_json_string(need, "check");
	const char *advice = declared_text(judgement, name, "evidence");

	if (ask_as_plugin_does(judgement, name, "evidence"))
		return;

	bool unobserved =
		assay_json_is(need, "basis", "observed") && judgement->status == EVIDENCE_GAP;

	if ((unobserved || (unknown == NULL && probed_as_advised(judgement->subject, advice))) &&
	    probed_ask(judgement, advice, fact_of(judgement, name)))
		return;
	if (unknown && unknown->basis == OBSERVED && probed_as_advised(judgement->subject, advice))
		judgement_request(
			judgement, "evidence",
			"The probe could not show that %s. Fix the cause and run it again. %s",
			fact_of(judgement, name),
			checks_describe(judgement->subject->review,
					checks_find(judgement->subject, name), unknown));
	else if (unobserved)
		judgement_request(
			judgement, "evidence",
			"Observe the running sandbox, with probes or with records "
			"from its runtime: configuration alone does not show what is enforced.");
	else if (judgement->status == INCONCLUSIVE)
		ask_to_settle(judgement, name, advice, unknown);
	else if (awaits_the_image(judgement->subject, name))
		judgement_request(judgement, "evidence",
				  "Send a copy of the deployed image (skopeo copy --all "
				  "--preserve-digests docker://IMAGE oci-archive:deployed.tar), or "
				  "give read access to its registry.");
	else if (advice != NULL)
		judgement_request(judgement, "evidence", "%s", advice);
	else
		judgement_request_for(judgement, need,
				      review_format(judgement->subject->review,
						    "evidence for the check %s", name));
}

/* A digest changes with each build, so a failing image goes by the workloads that run it. */
static void
note_failing_images(struct judgement *judgement, const struct check *check)
{
	for (guint i = 0; i < check->results->len; i++) {
		const struct check_result *result =
			&g_array_index(check->results, struct check_result, i);
		const char *digest = strstr(result->own->workload, "sha256:");
		json_auto_t *workloads =
			result->outcome == FAILS && digest
				? scope_workloads_running(judgement->subject, digest)
				: NULL;

		assay_json_each (workload, workloads)
			judgement_note_failing(judgement, json_string_value(workload));
	}
}

/* A sentence on what fails besides the first, with replicas counted as one; or "". */
static const char *
describe_other_failures(struct review *review, const struct check *check, const char *first)
{
	const char *other = NULL;
	g_autoptr(GHashTable) failing = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < check->results->len; i++) {
		const struct check_result *result =
			&g_array_index(check->results, struct check_result, i);

		if (result->outcome == FAILS && !g_str_equal(result->own->workload, first) &&
		    g_hash_table_add(failing, (char *)result->own->workload))
			other = result->own->workload;
	}

	guint others = g_hash_table_size(failing);

	if (others == 1 && *other != '\0')
		return review_format(review, " The check also fails for %s.", other);
	return others ? review_format(review, " The check also fails for %u %s.", others,
				      others == 1 ? "other target" : "other targets")
		      : "";
}

static void
judge_failure(struct judgement *judgement, struct check *check)
{
	struct review *review = judgement->subject->review;
	const struct check_result *first =
		(const struct check_result *)(void *)check->results->data;
	const char *remedy = declared_text(judgement, check->name, "remedy");

	while (first->outcome != FAILS)
		first++;
	judgement_set(judgement, CONTROL_GAP, "%s%s", checks_describe(review, check, first),
		      describe_other_failures(review, check, first->own->workload));
	judgement->declared = json_object_get(review->declared, check->name);
	checks_cite(judgement->subject, check, FAILS, judgement->evidence);
	note_failing_images(judgement, check);
	json_array_extend(judgement->counterevidence, check->counterevidence);
	if (ask_as_plugin_does(judgement, check->name, "change"))
		return;
	if (remedy == NULL)
		remedy =
			review_format(review, "Correct what makes the check %s fail.", check->name);
	fixes_request(judgement, check, remedy);
}

/* Whatever is configured or observed is at least stated. */
static bool
may_count(const char *basis, const struct check_result *result)
{

	return strcmp(basis, "stated") == 0 || strcmp(basis, checks_basis_name(result->basis)) == 0;
}

static const struct check_result *
better(const struct check_result *one, const struct check_result *other)
{
	return one == NULL || (other && other->strength->at_best > one->strength->at_best) ? other
											   : one;
}

static void
take_result(struct target *target, const struct check_result *result)
{
	if (result->outcome == HOLDS)
		target->best = better(target->best, result);
	else
		target->unknown[result->basis] = better(target->unknown[result->basis], result);
}

static bool
is_current(const struct check_result *result)
{
	return result != NULL && status_is_met(result->strength->at_best);
}

/* The unknown result that keeps a target undecided, or NULL. observed is the best observation that
 * holds for it. A stale unknown gives way to anything current. */
static const struct check_result *
open_question(const struct target *target, const struct check_result *best,
	      const struct check_result *observed)
{
	if (observed != NULL && target->untried != NULL &&
	    target->untried->strength->at_best != EVIDENCE_GAP)
		return target->untried;
	for (enum basis basis = CONFIGURED; basis < BASES; basis++) {
		const struct check_result *unknown = target->unknown[basis];

		if (unknown != NULL && !(basis == CONFIGURED && is_current(observed)) &&
		    !(unknown->strength->at_best == EVIDENCE_GAP && is_current(best)))
			return unknown;
	}
	return NULL;
}

/* The sum over all targets. */
struct tally {
	guint targets;
	guint undecided;
	guint uncovered;
	const struct check_result *unknown;
	bool unplaced; /* an observation does not say which of the workloads it is about */
	bool bases[BASES];
	struct strength strength;
};

static void
count_target(struct tally *tally, struct target *target, const struct check_result *observed)
{
	bool needs_settling =
		target->unknown[CONFIGURED] && is_current(target->unknown[CONFIGURED]);
	const struct check_result *best =
		needs_settling ? observed : better(observed, target->best);
	const struct check_result *unknown = open_question(target, best, observed);

	tally->targets++;
	target->open |= unknown != NULL || !is_current(best);
	if (unknown != NULL) {
		tally->undecided++;
		if (tally->unknown == NULL || (tally->unknown->strength->at_best == EVIDENCE_GAP &&
					       unknown->strength->at_best != EVIDENCE_GAP))
			tally->unknown = unknown;
	} else if (best == NULL) {
		tally->uncovered++;
	} else {
		tally->bases[best->basis] = true;
		strength_merge(&tally->strength, best->strength);
	}
}

/* The best observation that holds for a result's target, other than the target's own. general is
 * the best of those with no scope. */
static const struct check_result *
observed_elsewhere(struct subject *subject, const struct check *check,
		   const struct check_result *general, const struct check_result *result)
{
	const struct check_result *best =
		general && scope_includes(subject, check, general, result) ? general : NULL;

	for (guint i = 0; i < check->scoped->len; i++) {
		const struct check_result *scoped = check->scoped->pdata[i];

		if (scoped->outcome == HOLDS && scope_includes(subject, check, scoped, result))
			best = better(best, scoped);
	}
	return best;
}

static void
note_open(struct judgement *judgement, const struct check_result *result)
{
	struct open_result open = { result->id, result->own, result->outcome == FAILS };

	g_array_append_val(judgement->open, open);
}

/* It also notes, in the judgement, the results of each target that is open. */
static struct tally
count_targets(struct judgement *judgement, const struct check *check, const json_t *need)
{
	struct subject *subject = judgement->subject;
	const char *basis = assay_json_string_or(need, "basis", "stated");
	g_autofree struct target *targets = g_new0(struct target, check->targets);
	const struct check_result *results =
		(const struct check_result *)(void *)check->results->data;
	const struct check_result *end = results + check->results->len;
	const struct check_result *general = NULL;
	bool observations_count = strcmp(basis, "configured") != 0;
	struct tally tally = { .strength = { .at_best = DEMONSTRATED } };

	for (const struct check_result *result = results; result < end; result++) {
		struct target *target = &targets[result->target];
		bool counts = may_count(basis, result);

		target->open |= result->outcome == FAILS;
		if (result->outcome == FAILS)
			continue;
		target->to_count |= counts || !result->general;
		if (result->outcome == UNKNOWN && result->beyond_probes)
			target->untried = better(target->untried, result);
		if (!counts)
			continue;
		take_result(target, result);
		if (result->outcome != HOLDS || result->basis != OBSERVED)
			continue;
		target->observed = better(target->observed, result);
		general = result->general && !result->scope ? better(general, result) : general;
		tally.unplaced |= result->general && check->many_workloads &&
				  !json_object_get(result->scope, "workloads");
	}
	for (const struct check_result *result = results; result < end; result++) {
		struct target *target = &targets[result->target];

		if (target->to_count && observations_count)
			target->observed =
				better(target->observed,
				       observed_elsewhere(subject, check, general, result));
		if (target->to_count)
			count_target(&tally, target, target->observed);
		target->to_count = false;
		if (target->open)
			note_open(judgement, result);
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

	/* The reason for the weaker status follows, and says the rest. */
	if (tally->targets == 1 && count == 1 && tally->bases[STATED] &&
	    g_strcmp0(tally->strength.why, CHECKS_ONLY_STATED) == 0)
		return "The check passes.";
	if (tally->targets == 1)
		return review_format(review, "The check passes, as %s.", list);
	return review_format(review, "The check passes for all %u targets, as %s.", tally->targets,
			     list);
}

static void
judge_results(struct judgement *judgement, struct check *check, const json_t *need)
{
	struct review *review = judgement->subject->review;
	struct tally tally = count_targets(judgement, check, need);

	if (check->counts[FAILS] > 0) {
		judge_failure(judgement, check);
		return;
	}
	checks_cite(judgement->subject, check, UNKNOWN, judgement->evidence);
	checks_cite(judgement->subject, check, HOLDS, judgement->evidence);
	if (tally.unknown != NULL && tally.unknown->strength->at_best == EVIDENCE_GAP) {
		/* What stale evidence leaves open, current evidence may well settle. */
		judgement_meet(judgement, tally.unknown->strength, "");
		ask_as_plugin_does(judgement, check->name, "evidence");
	} else if (tally.unknown != NULL) {
		judgement_set(judgement, INCONCLUSIVE, "%s%s",
			      checks_describe(review, check, tally.unknown),
			      tally.undecided > 1
				      ? review_format(review,
						      " In all, %u of %u targets are undecided.",
						      tally.undecided, tally.targets)
				      : "");
		judgement->undecided = true;
		ask_for_evidence(judgement, need, tally.unknown);
	} else if (tally.uncovered > 0 || tally.targets == 0) {
		judgement_set(judgement, EVIDENCE_GAP, "This must be %s, but %s.",
			      assay_json_string(need, "basis"),
			      tally.uncovered < tally.targets
				      ? review_format(review, "for %u of %u targets it was not",
						      tally.uncovered, tally.targets)
				      : "no such evidence was supplied");
		ask_for_evidence(judgement, need, NULL);
	} else {
		judgement_meet(judgement, &tally.strength, describe_support(review, &tally));
		return;
	}
	if (tally.unplaced)
		judgement_request(judgement, "evidence",
				  "Say which of the configured workloads the probed sandbox stands "
				  "for, with \"workloads\" in the engagement's \"sandbox\".");
}

static struct strength
strength_of_result(struct subject *subject, const struct check_result *result)
{
	if (result->strength != NULL)
		return *result->strength;

	json_auto_t *record = assay_record_fetch(subject->review->step, result->id);

	return strength_of(subject, record);
}

/* The weakest result that a check of the same family, such as "runtime.", gave from a
 * configuration; or NULL. Its plugin has seen what kind of thing it judges, and found that this
 * check is not about it. Failures are not weighed, so one serves only if there is nothing else. */
static const struct check_result *
weakest_of_family(const struct subject *subject, const char *name)
{
	size_t length = strcspn(name, ".") + 1;
	const struct check_result *weakest = NULL;

	if (subject->checks == NULL)
		return NULL;

	g_autoptr(GList) names =
		g_list_sort(g_hash_table_get_keys(subject->checks), (GCompareFunc)strcmp);

	for (const GList *each = names; each != NULL; each = each->next) {
		const GArray *results = checks_find(subject, each->data)->results;

		for (guint i = 0; i < results->len && strncmp(each->data, name, length) == 0; i++) {
			const struct check_result *result =
				&g_array_index(results, struct check_result, i);

			if (result->basis == CONFIGURED &&
			    (weakest == NULL ||
			     (result->strength &&
			      (weakest->strength == NULL ||
			       result->strength->at_best < weakest->strength->at_best))))
				weakest = result;
		}
	}
	return weakest;
}

/* A stale configuration does not show what kind of sandbox runs now. */
static void
judge_inapplicable(struct judgement *judgement, const char *name, const struct check_result *basis)
{
	struct strength strength = strength_of_result(judgement->subject, basis);
	json_auto_t *record = assay_record_fetch(judgement->subject->review->step, basis->id);

	/* That result is about another check. What shows the kind of sandbox is its configuration.
	 */
	assay_json_append(judgement->evidence,
			  assay_json_string_at(record, "/data/evidence/0") ?: basis->id);
	if (status_is_met(strength.at_best))
		judgement_set(
			judgement, NOT_APPLICABLE,
			"The check %s does not apply to any kind of sandbox that was supplied.",
			name);
	else
		judgement_meet(judgement, &strength, "");
}

void
need_check(struct judgement *judgement, const json_t *requirement, const json_t *need)
{
	const char *name = assay_json_string(need, "check");
	struct check *check = checks_find(judgement->subject, name);
	bool optional = check == NULL && assay_json_true(need, "if_applicable") &&
			declared_text(judgement, name, "summary") != NULL;
	const struct check_result *basis =
		optional ? weakest_of_family(judgement->subject, name) : NULL;

	if (basis != NULL) {
		judge_inapplicable(judgement, name, basis);
	} else if (check == NULL) {
		if (declared_text(judgement, name, "summary") != NULL)
			judgement_set(judgement, EVIDENCE_GAP,
				      "Nothing was supplied to show that %s.",
				      fact_of(judgement, name));
		else
			judgement_set(
				judgement, EVIDENCE_GAP,
				"No step of this engagement produced a result for the check %s.",
				name);
		ask_for_evidence(judgement, need, NULL);
	} else {
		judge_results(judgement, check, need);
	}
}

void
need_check_without(struct judgement *judgement, const json_t *need, GHashTable *ids)
{
	const struct check *whole =
		checks_find(judgement->subject, assay_json_string(need, "check"));
	g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(struct check_result));
	struct check rest = *whole;
	bool left = false;

	rest.results = results;
	rest.summary = NULL;
	for (guint i = 0; i < whole->results->len; i++) {
		const struct check_result *result =
			&g_array_index(whole->results, struct check_result, i);

		if (g_hash_table_contains(ids, result->id)) {
			rest.counts[result->outcome]--;
			continue;
		}
		g_array_append_vals(results, result, 1);
		left |= result->outcome == FAILS || !result->general ||
			may_count(assay_json_string_or(need, "basis", "stated"), result);
	}
	if (left)
		judge_results(judgement, &rest, need);
}
