#include "compare.h"

#include "compare/changes.h"
#include "compare/needs.h"
#include "console.h"
#include "trail.h"

#include <assay/kit.h>

#include <stdio.h>
#include <string.h>

#define MAX_TARGETS 5

enum {
	OLD,
	NEW,
	SIDES
};

struct side {
	assay_run *run;
	struct standing *standing;
	json_t *scope;	 /* a label -> text */
	json_t *sources; /* a path -> its digest */
};

/* In the order in which they are printed. */
enum section {
	CONTROLS_REMOVED,
	SCOPE_CHANGED,
	NOT_EXAMINED,
	NARROWED,
	OPENED,
	CLOSED,
	CHANGED,
	UNDECIDED,
	CONTROLS_GAINED,
	SECTIONS,
};

static const char *const headings[SECTIONS] = {
	"Controls removed",   "Scope changed",
	"No longer examined", "Requirements dropped, waived or asking less",
	"Findings opened",    "Findings closed",
	"Findings changed",   "Checks that are now undecided",
	"Controls gained",
};

/* A control or a requirement, with what happened to it. */
struct entry {
	const char *name;
	const struct control *controls[SIDES];
	const json_t *findings[SIDES];
	GPtrArray *changes;
};

struct comparison {
	struct side sides[SIDES];
	GPtrArray *controls; /* of entries */
	GPtrArray *findings;
	GPtrArray *departed; /* the changes of scope */
	const char *heading; /* yet to be printed */
	size_t entries;
};

static void
take_record(struct side *side, const json_t *record)
{
	const json_t *data = assay_record_data(record);

	if (assay_json_is(record, "type", "input")) {
		assay_json_set(side->sources, assay_json_string_or(data, "path", ""),
			       assay_json_string(data, "sha256"));
	} else if (assay_json_is(record, "type", "scheme")) {
		g_autofree char *label =
			g_strdup_printf("scheme %s", assay_json_string_or(data, "id", ""));

		assay_json_set(side->scope, label,
			       assay_json_string_or(data, "revision", "of no stated revision"));
	}
}

static void
take_scope(struct side *side)
{
	const json_t *frame = json_object_get(assay_run_manifest(side->run), "engagement");
	json_auto_t *stated = json_object();
	const char *key;
	json_t *value;

	json_object_update(stated, json_object_get(frame, "scope"));
	assay_json_copy(stated, frame, "purpose");
	assay_json_copy(stated, frame, "assessor");
	json_object_foreach (stated, key, value) {
		g_autofree char *list = assay_json_join(value, "; ");

		if (json_is_string(value) || *list != '\0')
			assay_json_set(side->scope, key,
				       json_is_string(value) ? json_string_value(value) : list);
	}
}

static bool
load_side(struct side *side, assay_run *run, GStringChunk *names, GError **error)
{
	*side = (struct side){ run, standing_load(run, names, error), json_object(),
			       json_object() };
	if (side->standing == NULL)
		return false;
	take_scope(side);
	for (const char *const *type = ASSAY_LIST("scheme", "input"); *type; type++) {
		json_auto_t *records = assay_run_load(run, *type, error);

		if (records == NULL)
			return false;
		assay_json_each (record, records)
			take_record(side, record);
	}
	return true;
}

static void
begin_entry(struct comparison *comparison)
{
	if (comparison->heading != NULL)
		printf("\n%s\n", g_steal_pointer(&comparison->heading));
	comparison->entries++;
}

static void
print_texts(struct comparison *comparison, const json_t *old, const json_t *new)
{
	json_auto_t *names = changes_union(old, new);
	const char *name;
	json_t *unused;

	json_object_foreach (names, name, unused) {
		const char *was = assay_json_string_or(old, name, "(none)");
		const char *now = assay_json_string_or(new, name, "(none)");

		if (strcmp(was, now) == 0)
			continue;
		begin_entry(comparison);
		console_print("  %s: %s -> %s", name, was, now);
	}
}

/* Each is the data of a check or a finding, or NULL. What reads the same on both sides is given
 * once. */
static void
print_details(const struct comparison *comparison, const json_t *old, const json_t *new)
{
	const json_t *both[SIDES] = { old, new };
	bool alike = json_equal(json_object_get(old, "detail"), json_object_get(new, "detail"));

	for (int side = alike ? NEW : OLD; side < SIDES; side++) {
		if (assay_json_string(both[side], "detail") != NULL)
			console_print("    %s %s", side == OLD ? "was:" : "now:",
				      assay_json_string(both[side], "detail"));
		trail_print_sources(comparison->sides[side].run,
				    json_object_get(both[side], "evidence"), "         from ");
	}
}

/* The first few workloads after a word, or "" if there are none. For g_free. */
static char *
name_workloads(const char *opening, const GPtrArray *workloads)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < MIN(workloads->len, MAX_TARGETS); i++)
		g_string_append_printf(text, "%s%s", i ? ", " : opening,
				       (const char *)workloads->pdata[i]);
	if (workloads->len > MAX_TARGETS)
		g_string_append_printf(text, " and %u more", workloads->len - MAX_TARGETS);
	return g_string_free(text, FALSE);
}

static const char *
verb_of(const struct change *change)
{
	bool held = g_strcmp0(change->was, "holds") == 0;
	bool fails = g_strcmp0(change->now, "fails") == 0;

	if (change->kind == CHANGE_MENDED)
		return "now holds";
	if (change->kind == CHANGE_GONE)
		return g_strcmp0(change->was, "fails") == 0
			       ? "is no longer examined, and last failed"
			       : "is no longer examined, and was last unknown";
	if (change->kind == CHANGE_OTHER)
		return "is now undecided";
	if (held)
		return "no longer holds";
	if (change->was != NULL)
		return "was unknown, and now fails";
	return fails ? "newly fails" : "is newly unknown";
}

static enum section
section_of_change(const struct change *change)
{
	static const enum section sections[CHANGE_KINDS] = {
		[CHANGE_NEW] = CONTROLS_REMOVED,
		[CHANGE_GONE] = NOT_EXAMINED,
		[CHANGE_OTHER] = UNDECIDED,
		[CHANGE_MENDED] = CONTROLS_GAINED,
	};

	/* Nothing was lost where nothing was known before, and nothing is known now. */
	if (change->was == NULL && g_strcmp0(change->now, "unknown") == 0)
		return UNDECIDED;
	return sections[change->kind];
}

static const char *
outcome_of(const struct control *control)
{
	return control ? standing_outcome_name(standing_worst(control->seen)) : "not assessed";
}

static void
print_control_change(struct comparison *comparison, const struct entry *entry,
		     const struct change *change)
{
	g_autofree char *workloads = name_workloads(" for ", change->workloads);
	const char *first =
		change->workloads->len > 0
			? change->workloads->pdata[0]
			: g_string_chunk_insert_const(comparison->sides[OLD].standing->names, "");
	json_auto_t *old = standing_fetch(standing_result(entry->controls[OLD], first));
	json_auto_t *new = standing_fetch(change->first);
	const char *was = outcome_of(entry->controls[OLD]);
	const char *now = outcome_of(entry->controls[NEW]);

	begin_entry(comparison);
	if (change->kind != CHANGE_GONE && change->why == NULL &&
	    strcmp(change->was ?: "holds", was) == 0 && g_strcmp0(change->now, now) == 0)
		console_print("  %s: %s -> %s%s", entry->name, was, now, workloads);
	else
		console_print("  %s: %s%s", entry->name, verb_of(change), workloads);
	if (change->why != NULL)
		console_print("    %s", change->why);
	else if (change->kind != CHANGE_GONE)
		print_details(comparison, assay_record_data(old), assay_record_data(new));
}

static void
print_control(struct comparison *comparison, const struct entry *entry, enum section section)
{
	const struct control *old = entry->controls[OLD];
	const struct control *new = entry->controls[NEW];

	standing_each (const struct change, change, entry->changes)
		if (section_of_change(change) == section)
			print_control_change(comparison, entry, change);

	/* A control that holds throughout has no gap to change, but may have come or gone. */
	if (entry->changes->len > 0 || (old && new) ||
	    section != (old ? NOT_EXAMINED : CONTROLS_GAINED))
		return;
	begin_entry(comparison);
	console_print("  %s: %s -> %s", entry->name, outcome_of(old), outcome_of(new));
}

/* A gap that goes away because less is asked was not closed. */
static bool
is_narrowed(const json_t *old, const json_t *new)
{
	if (old == NULL || needs_waived(old))
		return false;
	assay_json_each (need, json_object_get(old, "needs")) {
		bool kept = false;

		assay_json_each (other, json_object_get(new, "needs"))
			kept = kept || needs_ask_alike(need, other);
		if (!kept)
			return true;
	}
	return new == NULL || needs_waived(new);
}

static bool
has_change(const struct entry *entry, enum change_kind kind)
{
	standing_each (const struct change, change, entry->changes)
		if (change->kind == kind)
			return true;
	return false;
}

static enum section
section_of_finding(const struct comparison *comparison, const struct entry *entry)
{
	const json_t *old = entry->findings[OLD];
	const json_t *new = entry->findings[NEW];

	if (new == NULL && comparison->sides[NEW].standing->failed)
		return NOT_EXAMINED;
	if (is_narrowed(old, new))
		return NARROWED;
	if (!needs_open(old) && needs_open(new))
		return OPENED;
	if (has_change(entry, CHANGE_GONE) && !has_change(entry, CHANGE_NEW))
		return NOT_EXAMINED;
	return needs_open(old) && !needs_open(new) && !has_change(entry, CHANGE_OTHER) ? CLOSED
										       : CHANGED;
}

static char *
status_of(const json_t *judged)
{
	return g_strconcat(assay_json_string_or(judged, "status", "not assessed"),
			   assay_json_true(judged, "accepted") ? " (accepted)" : "", NULL);
}

/* A new array with a line for each thing that the finding's own status does not tell. */
static json_t *
lines_of_finding(const struct entry *entry, bool with_needs)
{
	json_auto_t *old = needs_by_key(entry->findings[OLD]);
	json_auto_t *new = needs_by_key(entry->findings[NEW]);
	json_auto_t *needs = with_needs ? changes_union(new, old) : NULL;
	json_t *lines = json_array();
	const char *key;
	json_t *need;

	standing_each (const struct change, change, entry->changes) {
		g_autofree char *workloads = name_workloads(" for ", change->workloads);
		g_autofree char *line =
			change->check ? g_strconcat(change->check, " ", verb_of(change), workloads,
						    change->accepted ? " (accepted)" : "", NULL)
				      : g_strdup(change->why);

		if (line != NULL && change->check == NULL && change->workloads->len > 0)
			json_array_append_new(
				lines,
				assay_json_format("%s%s: %s",
						  assay_json_string_or(change->need, "name", ""),
						  workloads, line));
		else if (line != NULL)
			assay_json_append_once(lines, line);
	}
	json_object_foreach (needs, key, need) {
		g_autofree char *was = status_of(json_object_get(old, key));
		g_autofree char *now = status_of(json_object_get(new, key));
		bool named = !assay_json_is(need, "subject", "default");

		if (strcmp(was, now) != 0)
			json_array_append_new(
				lines,
				assay_json_format("%s %s%s%s: %s -> %s",
						  assay_json_string_or(need, "kind", "need"),
						  assay_json_string_or(need, "name", ""),
						  named ? ", for " : "",
						  named ? assay_json_string_or(need, "subject", "")
							: "",
						  was, now));
	}
	return lines;
}

static void
print_finding(struct comparison *comparison, const struct entry *entry, enum section section)
{
	const json_t *old = entry->findings[OLD];
	const json_t *new = entry->findings[NEW];
	const char *title = assay_json_string(new ?: old, "title");
	g_autofree char *was = status_of(old);
	g_autofree char *now = status_of(new);
	bool alike = strcmp(was, now) == 0;
	json_auto_t *lines = lines_of_finding(entry, alike);

	if (alike && json_array_size(lines) == 0 && section != NARROWED)
		return;
	begin_entry(comparison);
	console_print("  %s%s%s: %s %s%s", entry->name, title ? " " : "", title ?: "",
		      alike ? "still" : was, alike ? "" : "-> ", now);
	assay_json_each (line, lines)
		console_print("    %s", json_string_value(line));
	if (!alike && section != NOT_EXAMINED)
		print_details(comparison, old, new);
}

static void
print_departed(struct comparison *comparison)
{
	standing_each (const struct change, change, comparison->departed) {
		g_autofree char *workloads = name_workloads("", change->workloads);

		begin_entry(comparison);
		console_print("  %s%s%s: %s",
			      change->workloads->len == 1 ? "workload" : "workloads",
			      change->subject ? " of " : "", change->subject ?: "", workloads);
		if (change->why != NULL)
			console_print("    %s", change->why);
	}
}

static void
print_tradeoff(struct comparison *comparison)
{
	const char *stated[SIDES];

	for (int side = OLD; side < SIDES; side++)
		stated[side] = assay_json_string_at(assay_run_manifest(comparison->sides[side].run),
						    "/engagement/tradeoff");

	bool alike = g_strcmp0(stated[OLD], stated[NEW]) == 0;

	comparison->heading = "The tradeoff, as stated";
	for (int side = alike ? NEW : OLD; side < SIDES; side++) {
		if (stated[side] == NULL)
			continue;
		begin_entry(comparison);
		console_print("  %s %s",
			      alike	    ? "both:"
			      : side == OLD ? "old:"
					    : "new:",
			      stated[side]);
	}
}

static void
print_comparison(struct comparison *comparison, size_t *changes)
{
	const struct side *sides = comparison->sides;

	for (enum section section = 0; section < SECTIONS; section++) {
		comparison->heading = headings[section];
		if (section == SCOPE_CHANGED)
			print_texts(comparison, sides[OLD].scope, sides[NEW].scope);
		if (section == NOT_EXAMINED)
			print_departed(comparison);
		standing_each (const struct entry, entry, comparison->controls)
			print_control(comparison, entry, section);
		standing_each (const struct entry, entry, comparison->findings)
			if (section_of_finding(comparison, entry) == section)
				print_finding(comparison, entry, section);
	}
	*changes = comparison->entries;
	comparison->heading = "Sources changed (SHA-256)";
	print_texts(comparison, sides[OLD].sources, sides[NEW].sources);
	if (*changes > 0)
		print_tradeoff(comparison);
}

static void
free_entry(void *entry)
{
	g_ptr_array_unref(((struct entry *)entry)->changes);
	g_free(entry);
}

static void
add_control(struct comparison *comparison, const struct control *old, const struct control *new)
{
	struct entry entry = {
		(old ?: new)->name,
		{ old, new },
		.changes = changes_of_control(old, new, comparison->sides[NEW].standing->failed),
	};

	g_ptr_array_add(comparison->controls, g_memdup2(&entry, sizeof entry));
}

/* The one workload that a standing has and another lacks, or NULL. */
static const char *
only_in(const struct standing *standing, const struct standing *other)
{
	g_autoptr(GPtrArray) changes = changes_of_scope(standing, other);
	const struct change *change = changes->len == 1 ? changes->pdata[0] : NULL;

	return change && change->workloads->len == 1 ? change->workloads->pdata[0] : NULL;
}

/* Two designs of one sandbox are in two files, and a sandbox is often named after its file. */
static void
pair_designs(struct standing *old, const struct standing *new)
{
	const char *from = only_in(old, new);
	const char *to = only_in(new, old);

	if (from == NULL || to == NULL)
		return;
	console_print("%s is taken to be another design of %s.", to, from);
	standing_rename(old, from, to);
}

static void
compare_sides(struct comparison *comparison, bool designs, size_t *changes)
{
	struct standing *old = comparison->sides[OLD].standing;
	struct standing *new = comparison->sides[NEW].standing;

	standing_align(old, new);
	standing_align(new, old);
	if (designs)
		pair_designs(old, new);

	json_auto_t *names = changes_union(old->findings, new->findings);
	g_autoptr(GPtrArray) controls = g_ptr_array_new_with_free_func(free_entry);
	g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(free_entry);
	g_autoptr(GPtrArray) departed = changes_of_scope(old, new);
	const char *name;
	json_t *unused;

	comparison->controls = controls;
	comparison->findings = findings;
	comparison->departed = departed;
	standing_each (const struct control, control, old->controls)
		add_control(comparison, control, g_hash_table_lookup(new->by_name, control->name));
	standing_each (const struct control, control, new->controls)
		if (!g_hash_table_contains(old->by_name, control->name))
			add_control(comparison, NULL, control);
	json_object_foreach (names, name, unused) {
		struct entry entry = { name,
				       .findings = { json_object_get(old->findings, name),
						     json_object_get(new->findings, name) },
				       .changes = changes_of_finding(old, new, name) };

		g_ptr_array_add(findings, g_memdup2(&entry, sizeof entry));
	}
	print_comparison(comparison, changes);
}

bool
compare_runs(assay_run *old, assay_run *new, bool designs, size_t *changes, GError **error)
{
	g_autoptr(GStringChunk) names = g_string_chunk_new(65536);
	struct comparison comparison = { 0 };
	bool loaded = load_side(&comparison.sides[OLD], old, names, error) &&
		      load_side(&comparison.sides[NEW], new, names, error);

	if (loaded)
		compare_sides(&comparison, designs, changes);
	for (struct side *side = comparison.sides; side < comparison.sides + SIDES; side++) {
		g_clear_pointer(&side->standing, standing_free);
		json_decref(side->scope);
		json_decref(side->sources);
	}
	return loaded;
}
