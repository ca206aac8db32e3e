#include "targets.h"

#include <common/report/sandboxes.h>
#include <common/report/sections.h>
#include <string.h>

/* Worst first. A target's results are a text with one of these marks for each check. */
static const struct outcome {
	char mark;
	const char *label;
	enum report_tone tone;
} outcomes[] = {
	{ 'a', "Fails", REPORT_TONE_BAD },
	{ 'b', "Unknown", REPORT_TONE_DOUBT },
	{ 'c', "Holds", REPORT_TONE_GOOD },
};
#define NOT_CHECKED 'd'

struct target {
	char *spelling; /* its name, workload and subjects, as the text of a JSON array */
	GString *results;
};

struct index {
	GPtrArray *checks;   /* names */
	GHashTable *numbers; /* each name's place among those, from 1 */
	GPtrArray *targets;
	GHashTable *by_spelling;
	GString *spelling;
};

static void
target_free(void *data)
{
	struct target *target = data;

	g_free(target->spelling);
	g_string_free(target->results, TRUE);
	g_free(target);
}

static void
append_member(GString *text, const assay_members *members, const char *key, char next)
{
	const struct assay_member *member = assay_members_find(members, key);

	g_string_append_len(text, member ? member->value : "null",
			    member ? (gssize)member->length : -1);
	g_string_append_c(text, next);
}

static const char *
spell_target(GString *text, assay_raw_record *record)
{
	if (record->split) {
		append_member(g_string_assign(text, "["), &record->data, "target", ',');
		append_member(text, &record->data, "workload", ',');
		append_member(text, &record->head, "subjects", ']');
		return text->str;
	}

	const json_t *tree = assay_raw_record_tree(record);
	json_auto_t *parts =
		json_pack("[O?,O?,O?]", assay_json_at(tree, "/data/target"),
			  assay_json_at(tree, "/data/workload"), json_object_get(tree, "subjects"));
	g_autofree char *dumped = assay_json_dump(parts, 0);

	return g_string_assign(text, dumped ?: "")->str;
}

static void
take_check(void *state, const char *check, enum assay_outcome outcome, assay_raw_record *record)
{
	struct index *index = state;
	const char *spelling = spell_target(index->spelling, record);
	struct target *target = g_hash_table_lookup(index->by_spelling, spelling);
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(index->numbers, check));
	char mark = outcomes[outcome == ASSAY_FAILS ? 0 : outcome == ASSAY_HOLDS ? 2 : 1].mark;

	if (target == NULL) {
		target = g_new(struct target, 1);
		*target = (struct target){ g_strdup(spelling), g_string_new(NULL) };
		g_ptr_array_add(index->targets, target);
		g_hash_table_insert(index->by_spelling, target->spelling, target);
	}
	if (number == 0) {
		g_ptr_array_add(index->checks, (char *)check);
		number = index->checks->len;
		g_hash_table_insert(index->numbers, (char *)check, GSIZE_TO_POINTER(number));
	}
	while (target->results->len < number)
		g_string_append_c(target->results, NOT_CHECKED);
	target->results->str[number - 1] = MIN(target->results->str[number - 1], mark);
}

static char *
results_of(const void *target)
{
	return g_strdup(((const struct target *)target)->results->str);
}

static int
count_marks(const GPtrArray *group, char mark)
{
	const struct target *first = report_item(group, 0);
	int count = 0;

	for (const char *at = first->results->str; *at != '\0'; at++)
		count += *at == mark;
	return count;
}

static int
worst_first(const void *one, const void *other)
{
	int order = 0;

	for (size_t i = 0; order == 0 && i < G_N_ELEMENTS(outcomes); i++)
		order = count_marks(*(GPtrArray *const *)other, outcomes[i].mark) -
			count_marks(*(GPtrArray *const *)one, outcomes[i].mark);
	return order;
}

static void
append_name(json_t *names, const struct target *target, bool with_subjects)
{
	json_auto_t *parts = json_loads(target->spelling, 0, NULL);
	const char *name = json_string_value(json_array_get(parts, 0)) ?: "all";
	const char *workload = json_string_value(json_array_get(parts, 1));
	g_autofree char *subjects = assay_json_join(json_array_get(parts, 2), ", ");
	g_autoptr(GString) text = g_string_new(name);

	if (workload != NULL && strcmp(workload, name) != 0)
		g_string_append_printf(text, " of %s", workload);
	if (with_subjects && *subjects != '\0')
		g_string_append_printf(text, " (%s)", subjects);

	g_autofree char *printable = assay_text_printable(text->str, false);

	assay_json_append(names, printable);
}

static json_t *
group_new(const report *run, const struct index *index, const GPtrArray *group)
{
	bool with_subjects = assay_json_at(run->step->engagement, "/scope/subjects") != NULL;
	const GString *results = ((const struct target *)report_item(group, 0))->results;
	g_autofree char *count = report_count(group->len, "target", "targets");
	json_t *view = json_pack("{s:s,s:b}", "count", count, "many", group->len > 1);
	json_t *names = assay_json_ensure(view, "names", json_array);

	report_each (const struct target, target, group)
		append_name(names, target, with_subjects);
	for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
		json_auto_t *checks = json_array();

		for (size_t at = 0; at < results->len; at++)
			if (results->str[at] == outcomes[i].mark)
				assay_json_append(checks, report_item(index->checks, at));
		if (json_array_size(checks) > 0)
			json_array_append_new(assay_json_ensure(view, "outcomes", json_array),
					      json_pack("{s:s,s:s,s:O}", "label", outcomes[i].label,
							"tone", report_tone_name(outcomes[i].tone),
							"checks", checks));
	}
	return view;
}

static bool
has_replicas(const report *run)
{
	report_each (const struct report_sandbox, sandbox, run->sandboxes)
		if (sandbox->replicas > 1)
			return true;
	return false;
}

json_t *
targets_new(report *run, size_t few)
{
	g_autoptr(GPtrArray) checks = g_ptr_array_new();
	g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(target_free);
	g_autoptr(GHashTable) by_spelling = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) spelling = g_string_new(NULL);
	struct index index = { checks, numbers, targets, by_spelling, spelling };

	run->watcher = take_check;
	run->watcher_state = &index;
	report_rows(run, REPORT_CHECKS);
	run->watcher = NULL;
	run->watcher_state = NULL;
	if (targets->len <= few && !has_replicas(run))
		return NULL;

	g_autoptr(GPtrArray) groups = report_groups(targets, results_of);
	json_t *views = json_array();

	g_ptr_array_sort(groups, worst_first);
	report_each (const GPtrArray, group, groups)
		json_array_append_new(views, group_new(run, &index, group));
	return views;
}
