#include "checks.h"

#include "digests.h"
#include "judgement.h"
#include "scope.h"

#include <assay/writer.h>

#include <string.h>

static const char *const outcomes[OUTCOMES] = { "fails", "unknown", "holds" };
static const char *const bases[BASES] = { "configured", "observed", "stated" };

struct numbered_target {
	struct target_names names;
	guint number; /* among those of all checks */
};

const char *
checks_basis_name(enum basis basis)
{
	return bases[basis];
}

/* The core has made sure that it is one of them. */
static int
index_of(const char *const *names, int count, const char *name)
{
	while (--count > 0 && g_strcmp0(name, names[count]) != 0)
		continue;
	return count;
}

static void
free_check(void *pointer)
{
	struct check *check = pointer;

	g_array_unref(check->results);
	g_ptr_array_unref(check->scoped);
	json_decref(check->scopes);
	json_decref(check->counterevidence);
	g_free(check);
}

struct check *
checks_find(const struct subject *subject, const char *name)
{
	return g_hash_table_lookup(subject->checks, name);
}

bool
checks_have_target(const struct subject *subject, const json_t *globs)
{
	GHashTableIter iterator;
	struct check *check;

	g_hash_table_iter_init(&iterator, subject->checks);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&check))
		for (guint i = 0; i < check->results->len; i++)
			if (scope_lists(globs,
					g_array_index(check->results, struct check_result, i).own))
				return true;
	return false;
}

static struct check *
ensure_check(struct subject *subject, const char *name, GPtrArray *order)
{
	struct check *check = checks_find(subject, name);

	if (check != NULL)
		return check;
	check = g_new0(struct check, 1);
	check->name = review_keep(subject->review, name);
	check->results = g_array_new(FALSE, FALSE, sizeof(struct check_result));
	check->scoped = g_ptr_array_new();
	check->scopes = json_array();
	check->counterevidence = json_array();
	g_hash_table_insert(subject->checks, (char *)check->name, check);
	g_ptr_array_add(order, subject);
	g_ptr_array_add(order, check);
	return check;
}

/* The running digest that a result is about, if it leaves the others to results of their own. */
static const char *
only_for(const struct brief *brief)
{
	return assay_json_string(assay_record_data(brief->common->record), "only_for");
}

static struct strength
weigh(struct subject *subject, const struct brief *brief)
{
	const json_t *record = brief->common->record;
	bool needs_deployed = assay_json_true(assay_record_data(record), "needs_deployed");
	struct strength strength =
		strength_of_brief(digests_narrow(subject, only_for(brief)), brief);

	if (strength.at_best == DOCUMENTED && strength.why == NULL)
		strength.why = CHECKS_ONLY_STATED;
	if (*brief->evidence == '\0' && !json_object_get(record, "source") &&
	    !assay_json_is(review_step_of(subject->review, record), "kind", "collector") &&
	    !assay_json_is(review_step_of(subject->review, record), "kind", "probe"))
		strength_lower(&strength, INCONCLUSIVE, "The check cites no evidence.",
			       "Have the plugin that gave the check cite its evidence.");
	if (needs_deployed && json_object_size(subject->deployed.running) == 0)
		strength_lower(
			&strength, INCONCLUSIVE, "Which image is deployed is not known.",
			"Show which image is deployed, with a \"deployment\" or \"image\" step.");
	strength.on_image |= needs_deployed;
	return strength;
}

static void
add_counterevidence(struct check *check, const char *id)
{
	if (json_array_size(check->counterevidence) < MAX_CITATIONS)
		assay_json_append_once(check->counterevidence, id);
}

static const struct numbered_target *
number_target(struct review *review, const struct brief *brief)
{
	/* Whatever image it names, such a check matters only as one of the deployed image. */
	const char *name =
		assay_json_true(assay_record_data(brief->common->record), "needs_deployed")
			? only_for(brief) ?: "the deployed image"
			: brief->target;
	struct numbered_target *target = g_hash_table_lookup(review->targets, name);

	if (target == NULL) {
		target = g_new(struct numbered_target, 1);
		name = review_keep(review, name);
		*target = (struct numbered_target){ { name, name },
						    g_hash_table_size(review->targets) };
		g_hash_table_insert(review->targets, (char *)name, target);
	}
	if (*brief->workload != '\0' && target->names.workload == target->names.target &&
	    strcmp(brief->workload, name) != 0)
		target->names.workload = review_keep(review, brief->workload);
	return target;
}

/* A decision about one workload must not reach another whose target has the same name. */
static const struct target_names *
own_names(struct review *review, const struct brief *brief, const struct target_names *shared)
{
	const char *workload = *brief->workload ? brief->workload : brief->target;

	if (strcmp(brief->target, shared->target) == 0 && strcmp(workload, shared->workload) == 0)
		return shared;

	struct target_names *names = g_new(struct target_names, 1);

	*names = (struct target_names){ review_keep(review, brief->target),
					review_keep(review, workload) };
	g_ptr_array_add(review->other_names, names);
	return names;
}

static void
take_record(struct subject *subject, GPtrArray *order, const struct brief *brief)
{
	struct review *review = subject->review;
	const json_t *data = assay_record_data(brief->common->record);
	struct check *check = ensure_check(subject, assay_json_string(data, "check"), order);
	const struct numbered_target *target = number_target(review, brief);
	struct check_result result = {
		.id = g_string_chunk_insert(review->strings, brief->id),
		.names = &target->names,
		.own = own_names(review, brief, &target->names),
		.target = target->number,
		.outcome = index_of(outcomes, OUTCOMES, assay_json_string(data, "outcome")),
		.basis = index_of(bases, BASES, assay_json_string(data, "basis")),
		.alone = only_for(brief) != NULL,
		.beyond_probes = assay_json_true(data, "beyond_probes"),
	};

	if (result.basis == CONFIGURED && *brief->workload != '\0') {
		subject->many_workloads |=
			subject->workload && subject->workload != result.names->workload;
		subject->workload = result.names->workload;
	}
	if (result.basis == OBSERVED &&
	    (json_object_get(data, "workloads") || json_object_get(data, "images"))) {
		json_array_append(check->scopes, (json_t *)data);
		result.scope = data;
	}
	if (result.outcome != FAILS) {
		struct strength strength = weigh(subject, brief);

		result.strength = strength_keep(review, &strength);
	} else {
		brief_each_id (id, brief->counterevidence)
			add_counterevidence(check, id);
	}
	check->counts[result.outcome]++;
	g_array_append_val(check->results, result);
}

/* What a target's number among those of all checks stands for in one check. */
struct own_number {
	const struct check *check;
	guint number;
};

/* So that an array by target is no longer than the check's results. */
static void
renumber_targets(struct check *check, struct own_number *numbers)
{
	for (guint i = 0; i < check->results->len; i++) {
		guint *target = &g_array_index(check->results, struct check_result, i).target;

		if (numbers[*target].check != check)
			numbers[*target] = (struct own_number){ check, check->targets++ };
		*target = numbers[*target].number;
	}
}

/* A replica's name is gone after the next rollout, so its workload stands for it, unless the
 * replicas differ. A sandbox that is named after its file keeps that name. */
static const char *
name_for_reader(const struct review *review, const struct check *check,
		const struct check_result *result, const json_t *data)
{
	const char *target = assay_json_string_or(data, "target", "");
	const char *id;
	json_t *input;

	for (guint i = 0; i < check->results->len; i++) {
		const struct check_result *other =
			&g_array_index(check->results, struct check_result, i);

		if (other->outcome != result->outcome &&
		    other->own->workload == result->own->workload)
			return target;
	}
	json_object_foreach (review->inputs, id, input)
		if (assay_json_is(input, "path", target))
			return target;
	return assay_json_string_or(data, "workload", target);
}

const char *
checks_describe(struct review *review, const struct check *check, const struct check_result *result)
{
	json_auto_t *record = assay_record_fetch(review->step, result->id);
	const char *target = name_for_reader(review, check, result, assay_record_data(record));
	const char *detail =
		assay_json_string_or(assay_record_data(record), "detail", "no detail is given");

	return review_format(review, "%s%s%s%s", target, *target ? ": " : "", detail,
			     g_str_has_suffix(detail, ".") ? "" : ".");
}

static void
log_conflict(struct subject *subject, const struct check *check, const struct check_result *fails,
	     const struct check_result *holds)
{
	struct review *review = subject->review;
	json_t *entry = json_pack("{s:s,s:s,s:[s],s:[s]}", "kind", "conflict", "check", check->name,
				  "evidence", fails->id, "counterevidence", holds->id);

	json_object_set_new(
		entry, "what",
		assay_json_format("%s fails as %s but passes as %s. The failure counts. %s %s",
				  check->name, bases[fails->basis], bases[holds->basis],
				  checks_describe(review, check, fails),
				  checks_describe(review, check, holds)));
	if (subject->named)
		json_object_set_new(entry, "subjects", json_pack("[s]", subject->name));
	assay_emit(review->step, "disagreement", entry, NULL, 0);
}

/* An observed failure that speaks for a configured result, or NULL. general has no scope. */
static const struct check_result *
observed_failure(struct subject *subject, const struct check *check,
		 const struct check_result *general, const struct check_result *configured)
{
	if (general != NULL && scope_includes(subject, check, general, configured))
		return general;
	for (guint i = 0; i < check->scoped->len; i++) {
		const struct check_result *scoped = check->scoped->pdata[i];

		if (scoped->outcome == FAILS && scope_includes(subject, check, scoped, configured))
			return scoped;
	}
	return NULL;
}

/* A configured failure, from first on, for which an observation speaks; or NULL. */
static const struct check_result *
configured_failure(struct subject *subject, const struct check *check,
		   const struct check_result *first, const struct check_result *observation)
{
	const struct check_result *end =
		observation->scope
			? &g_array_index(check->results, struct check_result, check->results->len)
			: first + 1;

	for (const struct check_result *each = first; each < end; each++)
		if (each->outcome == FAILS && each->basis == CONFIGURED &&
		    scope_includes(subject, check, observation, each))
			return each;
	return NULL;
}

static void
find_conflicts(struct subject *subject, struct check *check)
{
	g_autofree const struct check_result **failed =
		g_new0(const struct check_result *, check->targets);
	struct check_result *results = (struct check_result *)(void *)check->results->data;
	const struct check_result *first = NULL;
	const struct check_result *general = NULL;
	bool logged = false;

	for (guint i = check->results->len; i-- > 0;) {
		if (results[i].outcome != FAILS)
			continue;
		failed[results[i].target] = &results[i];
		first = results[i].basis == CONFIGURED ? &results[i] : first;
		general = results[i].general && !results[i].scope ? &results[i] : general;
	}
	for (guint i = 0; i < check->results->len; i++) {
		const struct check_result *holds = &results[i];
		const struct check_result *fails = failed[holds->target];

		if (holds->outcome != HOLDS)
			continue;
		if (fails == NULL && holds->basis == CONFIGURED)
			fails = observed_failure(subject, check, general, holds);
		else if (fails == NULL && first != NULL)
			fails = configured_failure(subject, check, first, holds);
		if (fails == NULL)
			continue;
		add_counterevidence(check, holds->id);
		if (!logged && fails->basis != holds->basis) {
			log_conflict(subject, check, fails, holds);
			logged = true;
		}
	}
}

void
checks_load(struct review *review)
{
	g_autoptr(GPtrArray) order = g_ptr_array_new();

	review->targets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	review->other_names = g_ptr_array_new_with_free_func(g_free);
	review_each_subject (subject, review, NULL)
		subject->checks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_check);
	brief_each (brief, review, "check", NULL)
		review_each_subject (subject, review, brief->common->record)
			take_record(subject, order, brief);

	g_autofree struct own_number *numbers =
		g_new0(struct own_number, g_hash_table_size(review->targets));

	for (guint i = 0; i < order->len; i += 2) {
		renumber_targets(order->pdata[i + 1], numbers);
		scope_find(order->pdata[i], order->pdata[i + 1]);
		find_conflicts(order->pdata[i], order->pdata[i + 1]);
	}
}

static void
append_ids(const struct check *check, enum outcome outcome, json_t *ids)
{
	for (guint i = 0; i < check->results->len; i++)
		if (g_array_index(check->results, struct check_result, i).outcome == outcome)
			assay_json_append(ids,
					  g_array_index(check->results, struct check_result, i).id);
}

static const char *
emit_summary(struct subject *subject, const struct check *check)
{
	const struct check_result *results =
		(const struct check_result *)(void *)check->results->data;
	g_autoptr(GString) summary = g_string_new(NULL);

	assay_write_open(summary, NULL, '{');
	assay_write_text(summary, "check", check->name);
	for (enum outcome outcome = FAILS; outcome < OUTCOMES; outcome++)
		assay_write_integer(summary, outcomes[outcome], check->counts[outcome]);
	assay_write_open(summary, "evidence", '[');
	for (enum outcome outcome = FAILS; outcome < OUTCOMES; outcome++)
		for (guint i = 0; i < check->results->len; i++)
			if (results[i].outcome == outcome)
				assay_write_text(summary, NULL, results[i].id);
	assay_write_close(summary, ']');
	if (subject->named) {
		assay_write_open(summary, "subjects", '[');
		assay_write_text(summary, NULL, subject->name);
		assay_write_close(summary, ']');
	}
	assay_write_close(summary, '}');
	return assay_emit_text(subject->review->step, "check.summary", summary->str, NULL, 0);
}

void
checks_cite(struct subject *subject, struct check *check, enum outcome outcome, json_t *ids)
{
	if (check->results->len <= MAX_CITATIONS) {
		append_ids(check, outcome, ids);
		return;
	}
	if (check->summary == NULL)
		check->summary = emit_summary(subject, check);
	assay_json_append_once(ids, check->summary);
}
