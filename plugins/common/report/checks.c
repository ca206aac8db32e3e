/* Every check of the run with the targets that do not hold, whether or not a scheme needs it. */
#include "internal.h"

static const struct outcome {
	enum assay_outcome outcome;
	const char *label;
	enum report_tone tone;
	const char *one;
	const char *many;
} outcomes[] = {
	{ ASSAY_FAILS, "Fails", REPORT_TONE_BAD, "fails", "fail" },
	{ ASSAY_UNKNOWN, "Unknown", REPORT_TONE_DOUBT, "is unknown", "are unknown" },
	{ ASSAY_HOLDS, "Holds", REPORT_TONE_GOOD, "holds", "hold" },
};

/* The records of one check for the same subjects. The arrays go by outcome. */
struct tally {
	struct report_check check;
	size_t counts[G_N_ELEMENTS(outcomes)];
	size_t stated; /* of those that hold, how many rest only on someone's word */
	size_t listed[G_N_ELEMENTS(outcomes)]; /* less the replicas that are folded away */
	GPtrArray *targets[G_N_ELEMENTS(outcomes)];
};

struct tallies {
	report *run;
	GPtrArray *in_order;
	GHashTable *by_name;	 /* the subjects and the check */
	GHashTable *by_spelling; /* the same as JSON text, which is found without a tree */
	GString *spelling;
};

static struct tally *
tally_by_name(struct tallies *all, json_t *record)
{
	g_autofree char *subjects =
		records_join(json_object_get(record, "subjects"), ",", SIZE_MAX);
	g_autofree char *name =
		g_strconcat(subjects, "\n", report_text(assay_record_data(record), "check"), NULL);
	struct tally *tally = g_hash_table_lookup(all->by_name, name);

	if (tally != NULL)
		return tally;
	tally = report_new(all->run, struct tally);
	tally->check.row = records_row(all->run, records_clean(record));
	tally->check.name = records_line(all->run, assay_record_data(record), "check");
	g_hash_table_insert(all->by_name, g_steal_pointer(&name), tally);
	g_ptr_array_add(all->in_order, tally);
	return tally;
}

static void
append_member(GString *text, const assay_members *members, const char *key)
{
	const struct assay_member *member = assay_members_find(members, key);

	if (member != NULL)
		g_string_append_len(text, member->value, (gssize)member->length);
	g_string_append_c(text, '\n');
}

static struct tally *
tally_of(struct tallies *all, assay_raw_record *record)
{
	if (!record->split)
		return tally_by_name(all, assay_raw_record_tree(record));
	append_member(g_string_truncate(all->spelling, 0), &record->head, "subjects");
	append_member(all->spelling, &record->data, "check");

	struct tally *tally = g_hash_table_lookup(all->by_spelling, all->spelling->str);

	if (tally == NULL) {
		tally = tally_by_name(all, assay_raw_record_tree(record));
		g_hash_table_insert(all->by_spelling, g_strdup(all->spelling->str), tally);
	}
	return tally;
}

enum assay_outcome
checks_outcome(assay_raw_record *record)
{
	if (assay_raw_record_is(record, "outcome", assay_outcome_name(ASSAY_HOLDS)))
		return ASSAY_HOLDS;
	return assay_raw_record_is(record, "outcome", assay_outcome_name(ASSAY_FAILS))
		       ? ASSAY_FAILS
		       : ASSAY_UNKNOWN;
}

static bool
is_folded_away(const report *run, assay_raw_record *record)
{
	if (g_hash_table_size(run->state->folds) == 0)
		return false;

	const struct assay_member *member =
		record->split ? assay_members_find(&record->head, "id") : NULL;
	g_autofree char *id = member ? g_strndup(member->value + 1, member->length - 2)
				     : g_strdup(assay_record_id(assay_raw_record_tree(record)));

	return !g_str_equal(sandboxes_first_alike(run, id), id);
}

static void
count_record(struct tallies *all, assay_raw_record *record)
{
	struct tally *tally = tally_of(all, record);
	enum assay_outcome outcome = checks_outcome(record);

	tally->counts[outcome]++;
	tally->stated += outcome == ASSAY_HOLDS && assay_raw_record_is(record, "basis", "stated");
	if (all->run->watcher != NULL)
		all->run->watcher(all->run->watcher_state, tally->check.name, outcome, record);
	if (outcome == ASSAY_HOLDS || is_folded_away(all->run, record) ||
	    ++tally->listed[outcome] > all->run->most_targets)
		return;

	const json_t *check = records_clean(assay_record_data(assay_raw_record_tree(record)));

	report_add(all->run, &tally->targets[outcome],
		   report_format(all->run, "%s: %s (%s, %s)",
				 sandboxes_name_target(
					 all->run, assay_record_id(assay_raw_record_tree(record)),
					 assay_json_string_or(check, "target", "all")),
				 records_line(all->run, check, "detail"),
				 report_text(check, "outcome"), report_text(check, "basis")));
}

static void
word_tally(report *run, struct tally *tally)
{
	struct report_check *check = &tally->check;

	for (const struct outcome *kind = outcomes; kind < outcomes + G_N_ELEMENTS(outcomes);
	     kind++) {
		size_t count = tally->counts[kind->outcome];

		if (count == 0)
			continue;
		if (check->counts == NULL) {
			check->row.state = kind->label;
			check->row.tone = kind->tone;
		}
		report_add(run, &check->counts,
			   report_take(run, report_count(count, kind->one, kind->many)));
		report_each (const char, target, tally->targets[kind->outcome])
			if (report_length(check->targets) < run->most_targets)
				report_add(run, &check->targets, target);
	}
	if (tally->stated > 0) {
		const char *passes = g_ptr_array_steal_index(check->counts, check->counts->len - 1);

		report_add(run, &check->counts,
			   report_format(run, "%s (%zu only as stated)", passes, tally->stated));
	}
	check->row.left_out = tally->listed[ASSAY_FAILS] + tally->listed[ASSAY_UNKNOWN] -
			      report_length(check->targets);
}

GPtrArray *
rows_of_checks(report *run)
{
	g_autoptr(assay_raw_record) record = assay_raw_record_open(run->step, "check");
	g_autoptr(GPtrArray) in_order = g_ptr_array_new();
	g_autoptr(GHashTable) by_name =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_spelling =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) spelling = g_string_new(NULL);
	struct tallies all = { run, in_order, by_name, by_spelling, spelling };

	while (assay_raw_record_next(record))
		count_record(&all, record);
	report_each (struct tally, tally, in_order)
		word_tally(run, tally);

	GPtrArray *rows = sections_worst_first(run, in_order);

	report_each (struct tally, tally, rows)
		if (tally->check.row.tone == REPORT_TONE_GOOD && tally->stated > 0) {
			tally->check.row.state = "Holds, as stated";
			tally->check.row.tone = REPORT_TONE_STATED;
		}
	return rows;
}
