#include "changes.h"

#include "namesakes.h"
#include "needs.h"

#define NO_CHANGE CHANGE_KINDS
#define INCOMPLETE "Part of the evidence could not be read, so this does not show a mend."
#define WITHDRAWN "The kind of evidence that showed the gap was not supplied again."
#define SET_ASIDE "The check still fails, but a decision sets that aside."
#define NEVER_SHOWN "A step of the earlier run failed, so there may have been nothing to mend."
#define MORE_IMAGES "The check fails for more images than before."
#define NOW_FAILING "This did not fail in the earlier run."
#define LAST_FAILED "This failed in the earlier run, and has no result in this one."
#define NAMESAKE "Several files have a workload of this name. This is the one in %s."
#define FEWER_FILES "Fewer files have a workload of this name than before."
#define ASKS_LESS "The requirement no longer asks for the same."

const char *const changes_kind_names[CHANGE_KINDS] = { "new", "gone", "changed", "mended" };

/* What the needs on the two sides make of a control's results. */
struct terms {
	bool was_open; /* so what did not hold was a gap */
	bool is_open;
	bool is_met; /* so what is still unknown has been settled some other way */
	bool doubtful;
	bool all_accepted;
	GHashTable *accepted; /* workloads; or NULL */
	GStringChunk *names;  /* keeps the sentences */
};

static void
free_change(void *pointer)
{
	g_ptr_array_unref(((struct change *)pointer)->workloads);
	g_free(pointer);
}

static struct change *
add_change(GPtrArray *changes, struct change change)
{
	change.workloads = g_ptr_array_new();
	g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
	return changes->pdata[changes->len - 1];
}

/* Adds a workload to the like change from an index on, or else to a new one. */
static void
add_workload(GPtrArray *changes, guint from, const struct change *like, const char *workload)
{
	struct change *change = NULL;

	for (guint i = from; i < changes->len && change == NULL; i++) {
		struct change *each = changes->pdata[i];

		if (each->kind == like->kind && each->was == like->was && each->now == like->now &&
		    each->why == like->why && each->accepted == like->accepted &&
		    each->subject == like->subject &&
		    (each->workloads->len > 0) == (*workload != 0))
			change = each;
	}
	change = change ?: add_change(changes, *like);
	if (*workload != '\0')
		g_ptr_array_add(change->workloads, (char *)workload);
}

/* A configuration that holds does not mend what a probe saw, nor the other way round. */
static bool
is_withdrawn(unsigned was, unsigned now)
{
	for (int observed = 0; observed <= 1; observed++)
		if ((was & SEEN(standing_worst(was), observed)) &&
		    !(now & (SEEN(OUTCOME_FAILS, observed) | SEEN(OUTCOME_UNKNOWN, observed) |
			     SEEN(OUTCOME_HOLDS, observed))))
			return true;
	return false;
}

static enum change_kind
judge_result(unsigned before, unsigned after, const struct terms *terms, const char **why)
{
	enum outcome was = standing_worst(before);
	enum outcome now = standing_worst(after);

	if (now == OUTCOME_UNKNOWN && terms->is_met)
		now = OUTCOME_HOLDS;
	if (now < OUTCOME_HOLDS && now < was)
		return terms->is_open ? CHANGE_NEW : NO_CHANGE;
	if (was == now || was >= OUTCOME_HOLDS || !terms->was_open)
		return NO_CHANGE;
	if (now == OUTCOME_ABSENT)
		return CHANGE_GONE;
	if (is_withdrawn(before, after)) {
		*why = WITHDRAWN;
		return CHANGE_GONE;
	}
	if (now == OUTCOME_UNKNOWN)
		return CHANGE_OTHER;
	*why = terms->doubtful ? INCOMPLETE : NULL;
	return terms->doubtful ? CHANGE_OTHER : CHANGE_MENDED;
}

static struct change
change_between(struct change change, struct namesake_pair pair, const char *workload,
	       const struct terms *terms)
{
	change.kind = judge_result(pair.old.seen, pair.new.seen, terms, &change.why);
	change.was = standing_outcome_name(standing_worst(pair.old.seen));
	change.now = standing_outcome_name(standing_worst(pair.new.seen));
	change.first = pair.new.part;
	change.accepted = change.kind == CHANGE_NEW &&
			  (terms->all_accepted ||
			   (terms->accepted && g_hash_table_contains(terms->accepted, workload)));
	return change;
}

static void
compare_result(GPtrArray *changes, guint from, struct change like, const struct result *old,
	       const struct result *new, const struct terms *terms)
{
	const char *workload = (new ?: old)->workload;
	struct namesake_pair both = { { old, old ? old->seen : 0 }, { new, new ? new->seen : 0 } };
	struct change whole = change_between(like, both, workload, terms);
	g_autoptr(GArray) pairs =
		old && new && (old->parts || new->parts) ? namesakes_pair(old, new) : NULL;

	/* The worst result for a name hides a second failure, and one that was only taken away. */
	for (guint i = 0; pairs != NULL && i < pairs->len; i++) {
		struct namesake_pair pair = g_array_index(pairs, struct namesake_pair, i);
		struct change part = change_between(like, pair, workload, terms);

		if ((part.kind != CHANGE_NEW && part.kind != CHANGE_GONE) ||
		    part.kind == whole.kind)
			continue;

		g_autofree char *why =
			g_strdup_printf(NAMESAKE, (pair.new.part ?: pair.old.part)->file);

		part.why = g_string_chunk_insert_const(terms->names, why);
		add_workload(changes, from, &part, workload);
		whole.kind = whole.kind == CHANGE_MENDED ? NO_CHANGE : whole.kind;
	}
	if (whole.kind != NO_CHANGE)
		add_workload(changes, from, &whole, workload);
}

static void
compare_controls(GPtrArray *changes, struct change like, const struct control *old,
		 const struct control *new, const struct terms *terms)
{
	guint from = changes->len;

	standing_each (const struct result, result, new ? new->results : NULL)
		compare_result(changes, from, like, standing_result(old, result->workload), result,
			       terms);
	standing_each (const struct result, result, old ? old->results : NULL)
		if (standing_result(new, result->workload) == NULL)
			compare_result(changes, from, like, result, NULL, terms);
}

GPtrArray *
changes_of_control(const struct control *old, const struct control *new, bool doubtful)
{
	GPtrArray *changes = g_ptr_array_new_with_free_func(free_change);

	compare_controls(changes, (struct change){ .check = (new ?: old)->check }, old, new,
			 &(struct terms){ .was_open = true,
					  .is_open = true,
					  .doubtful = doubtful,
					  .names = (new ?: old)->names });
	return changes;
}

/* For a need or a finding, by its status alone. */
static enum change_kind
judge_status(const json_t *old, const json_t *new)
{
	bool failed = assay_json_is(old, "status", "control-gap");

	if (assay_json_is(new, "status", "control-gap"))
		return failed ? NO_CHANGE : CHANGE_NEW;
	if (!needs_open(old))
		return needs_open(new) ? CHANGE_NEW : NO_CHANGE;
	if (new == NULL)
		return CHANGE_GONE;
	if (needs_met(new))
		return CHANGE_MENDED;
	if (needs_waived(new) || (failed && assay_json_is(new, "status", "inconclusive")))
		return CHANGE_OTHER;
	return failed ? CHANGE_GONE : NO_CHANGE;
}

/* Adds a change of status, unless those from an index on already account for it. */
static void
add_status(GPtrArray *changes, guint from, struct change change, const json_t *old,
	   const json_t *new)
{
	if (change.kind == NO_CHANGE)
		return;
	for (guint i = from; i < changes->len; i++)
		if ((((struct change *)changes->pdata[i])->kind == CHANGE_NEW) ==
		    (change.kind == CHANGE_NEW))
			return;
	change.was = assay_json_string(old, "status");
	change.now = assay_json_string(new, "status");
	change.accepted = change.kind == CHANGE_NEW && assay_json_true(change.finding, "accepted");
	add_change(changes, change);
}

struct comparison {
	const struct standing *old;
	const struct standing *new;
	const json_t *finding;
	GHashTable *accepted;
	GPtrArray *changes;
};

/* Two images run side by side in a rollout too, but then every workload was there before. */
static bool
fails_for_more_images(const struct comparison *comparison, const struct control *old,
		      const struct control *new)
{
	size_t before = old ? json_object_size(old->failing_digests) : 0;

	if (before == 0 || new == NULL || json_object_size(new->failing_digests) <= before)
		return false;

	g_autoptr(GPtrArray) arrived = changes_of_scope(comparison->new, comparison->old);

	return arrived->len > 0 || g_hash_table_size(comparison->new->workloads) == 0;
}

static void
compare_check(const struct comparison *comparison, struct change like, const json_t *old,
	      const json_t *new)
{
	/* Results that no need weighed before are all new to this one. */
	const struct control *before =
		old && !needs_waived(old)
			? standing_control(comparison->old, like.check, like.subject)
			: NULL;
	const struct control *after = standing_control(comparison->new, like.check, like.subject);
	bool undecided = after && (after->seen & SEEN_EITHER_WAY(OUTCOME_UNKNOWN));

	/* A need is not met while evidence that bears on it is unread. An open one may hide that.
	 */
	struct terms terms = {
		.was_open = needs_open(old),
		.is_open = needs_open(new),
		.is_met = needs_met(new),
		.doubtful = !needs_met(new) &&
			    (comparison->new->failed ||
			     (assay_json_is(new, "status", "inconclusive") && !undecided)),
		.all_accepted = assay_json_true(comparison->finding, "accepted"),
		.accepted = comparison->accepted,
		.names = comparison->new->names,
	};

	compare_controls(comparison->changes, like, before, after, &terms);
	if (terms.is_open && fails_for_more_images(comparison, before, after))
		add_change(comparison->changes,
			   (struct change){ CHANGE_NEW, like.finding, like.need, like.subject,
					    .was = assay_json_string(old, "status"),
					    .now = assay_json_string(new, "status"),
					    .why = MORE_IMAGES, .accepted = terms.all_accepted });
}

/* A new set of the strings in an array. */
static json_t *
set_of(const json_t *names)
{
	json_t *set = json_object();

	assay_json_each (name, names)
		json_object_set_new(set, json_string_value(name) ?: "", json_true());
	return set;
}

/* A new set of the workloads of which no check says anything any more. */
static json_t *
departed_from(const struct comparison *comparison)
{
	g_autoptr(GPtrArray) changes = changes_of_scope(comparison->old, comparison->new);
	json_t *set = json_object();

	standing_each (const struct change, change, changes)
		standing_each (const char, workload, change->workloads)
			json_object_set_new(set, workload, json_true());
	return set;
}

/* Compares the tests or workloads that a need, or one of its branches, names as failing. */
static void
compare_failing(const struct comparison *comparison, struct change like, const json_t *old,
		const json_t *new)
{
	guint from = comparison->changes->len;
	const json_t *before = json_object_get(old, "failing");
	const json_t *after = json_object_get(new, "failing");
	bool of_check = assay_json_is(new, "kind", "check");

	assay_json_each (branch, json_object_get(new, "branches"))
		compare_failing(comparison, like,
				json_array_get(json_object_get(old, "branches"), branch_index),
				branch);

	/* A check's results, or a whole need's status, show its first failure. The first release
	 * gave no names. */
	if (before == NULL &&
	    (of_check || new == like.need || assay_json_is(old, "status", "control-gap")))
		return;

	json_auto_t *failed = set_of(before);
	json_auto_t *fails = set_of(after);
	json_auto_t *departed =
		before && assay_json_is(new, "kind", "record") ? departed_from(comparison) : NULL;
	const char *name;
	json_t *unused;

	like.kind = CHANGE_NEW;
	like.why = NOW_FAILING;
	like.was = assay_json_string(old, "status");
	like.now = assay_json_string(new, "status");
	like.accepted = assay_json_true(comparison->finding, "accepted");
	assay_json_each (each, after)
		if (json_is_string(each) && !json_object_get(failed, json_string_value(each)))
			add_workload(comparison->changes, from, &like, json_string_value(each));
	like.kind = CHANGE_GONE;
	like.why = LAST_FAILED;
	like.accepted = false;
	json_object_foreach (failed, name, unused)
		if (json_object_get(fails, name) == NULL &&
		    (assay_json_is(new, "kind", "test")
			     ? !g_hash_table_contains(comparison->new->passed, name)
			     : json_object_get(departed, name) != NULL))
			add_workload(comparison->changes, from, &like,
				     g_string_chunk_insert_const(comparison->new->names, name));
}

/* Why it is no mend that an open need is now met; or NULL. */
static const char *
reason_against_mend(const struct comparison *comparison, const json_t *old, const json_t *new)
{
	json_auto_t *checks = needs_checks(new);

	assay_json_each (name, checks) {
		const struct control *control =
			standing_control(comparison->new, json_string_value(name),
					 assay_json_string(new, "subject"));

		if (control != NULL && standing_worst(control->seen) == OUTCOME_FAILS)
			return SET_ASIDE;
	}
	if (comparison->old->failed && assay_json_is(old, "status", "inconclusive"))
		return NEVER_SHOWN;
	return needs_ask_alike(old, new) ? NULL : ASKS_LESS;
}

static void
compare_need(const struct comparison *comparison, const json_t *old, const json_t *new)
{
	guint from = comparison->changes->len;
	json_auto_t *checks = needs_checks(new);
	struct change change = { judge_status(old, new), comparison->finding, new ?: old,
				 assay_json_string(new ?: old, "subject") };

	assay_json_each (name, checks) {
		struct change like = change;

		/* The name must outlast the list. */
		like.check = g_string_chunk_insert_const(comparison->new->names,
							 json_string_value(name));

		/* A need that is set aside because its check is given no more has lost its
		 * workloads. */
		if (!needs_waived(new) ||
		    !standing_control(comparison->new, like.check, like.subject))
			compare_check(comparison, like, old, new);
	}
	if (new != NULL && !needs_waived(new))
		compare_failing(comparison, change, needs_waived(old) ? NULL : old, new);
	if (change.kind == CHANGE_MENDED)
		change.why = reason_against_mend(comparison, old, new);
	if (change.why != NULL)
		change.kind = CHANGE_OTHER;
	add_status(comparison->changes, from, change, old, new);
}

/* Whether someone has found against it, while all that is new in its needs is accepted. */
static bool
hides_a_decision(const struct comparison *comparison, const json_t *finding)
{
	standing_each (const struct change, change, comparison->changes)
		if (change->kind == CHANGE_NEW && !change->accepted)
			return false;
	assay_json_each (decision, json_object_get(finding, "other_decisions"))
		if (assay_json_is(decision, "kind", "deficient") ||
		    assay_json_is(decision, "kind", "disputed"))
			return !assay_json_true(finding, "accepted");
	return false;
}

/* What its needs do not show: it may have none, and decisions can open or close it. */
static void
compare_whole(const struct comparison *comparison, const json_t *old, const json_t *new)
{
	struct change change = { judge_status(old, new), comparison->finding };

	if (new == NULL && !needs_waived(old)) {
		change.kind = CHANGE_GONE;
	} else if (change.kind == CHANGE_MENDED && assay_json_is(old, "status", "control-gap")) {
		change.kind = CHANGE_OTHER;
		change.why = "The decision against it is no longer there.";
	} else if (change.kind == CHANGE_MENDED && comparison->old->failed) {
		change.kind = CHANGE_OTHER;
		change.why = NEVER_SHOWN;
	} else if (change.kind == NO_CHANGE && needs_open(new) && comparison->changes->len == 0 &&
		   assay_json_true(old, "accepted") && !assay_json_true(new, "accepted")) {
		change.kind = CHANGE_OTHER;
		change.why = "The gap is no longer accepted.";
	}

	bool hidden = change.kind == CHANGE_NEW && hides_a_decision(comparison, new);

	add_status(comparison->changes, hidden ? comparison->changes->len : 0, change, old, new);
}

GPtrArray *
changes_of_finding(const struct standing *old, const struct standing *new, const char *name)
{
	const json_t *before = json_object_get(old->findings, name);
	const json_t *after = json_object_get(new->findings, name);
	json_auto_t *old_needs = needs_by_key(before);
	json_auto_t *new_needs = needs_by_key(after);
	json_auto_t *needs = changes_union(new_needs, old_needs);
	g_autoptr(GHashTable) accepted = g_hash_table_new(g_str_hash, g_str_equal);
	struct comparison comparison = { old, new, after ?: before, accepted,
					 g_ptr_array_new_with_free_func(free_change) };
	const char *key;
	json_t *unused;

	assay_json_each (workload, json_object_get(after, "accepted_workloads"))
		if (json_is_string(workload))
			g_hash_table_add(accepted, (char *)json_string_value(workload));
	if (after != NULL)
		json_object_foreach (needs, key, unused)
			compare_need(&comparison, json_object_get(old_needs, key),
				     json_object_get(new_needs, key));
	compare_whole(&comparison, before, after);
	return comparison.changes;
}

/* A subject's workloads, each with the number that have its name. It is borrowed. */
static GHashTable *
workloads_of(GHashTable *subjects, const char *subject)
{
	if (!g_hash_table_contains(subjects, subject))
		g_hash_table_insert(subjects, (char *)subject, g_hash_table_new(NULL, NULL));
	return g_hash_table_lookup(subjects, subject);
}

/* Raises the number that is known for a result's name to its own. Returns what it was. */
static guint
count_workload(GHashTable *known, const struct result *result, guint count)
{
	guint before = GPOINTER_TO_UINT(g_hash_table_lookup(known, result->workload));

	if (count > before)
		g_hash_table_insert(known, (char *)result->workload, GUINT_TO_POINTER(count));
	return before;
}

GPtrArray *
changes_of_scope(const struct standing *old, const struct standing *new)
{
	g_autoptr(GHashTable) subjects =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	GPtrArray *changes = g_ptr_array_new_with_free_func(free_change);

	standing_each (const struct control, control, new->controls) {
		GHashTable *known = workloads_of(subjects, control->subject);

		standing_each (const struct result, result, control->results)
			count_workload(known, result, namesakes_count(result));
	}
	standing_each (const struct control, control, old->controls) {
		GHashTable *known = workloads_of(subjects, control->subject);
		struct change like = { CHANGE_GONE,
				       .subject = *control->subject ? control->subject : NULL };

		standing_each (const struct result, result, control->results) {
			guint count = namesakes_count(result);
			guint left =
				*result->workload ? count_workload(known, result, count) : count;

			if (left >= count)
				continue;
			like.why = left > 0 ? FEWER_FILES : NULL;
			add_workload(changes, 0, &like, result->workload);
			count_workload(known, result, G_MAXUINT);
		}
	}
	return changes;
}

json_t *
changes_union(const json_t *one, const json_t *other)
{
	json_t *both = json_object();

	json_object_update(both, (json_t *)one);
	json_object_update_missing(both, (json_t *)other);
	return both;
}
