#include "standing.h"

#include "namesakes.h"
#include "origins.h"
#include "store/saved-run.h"

#include <assay/scanner.h>
#include <assay/step.h>

#include <string.h>

/* By the bits of a set of outcomes. */
static const char *const seen_names[] = { "fails",	    "unknown",		"holds",
					  "observed_fails", "observed_unknown", "observed_holds" };

enum outcome
standing_worst(unsigned seen)
{
	enum outcome outcome = OUTCOME_FAILS;

	while (outcome < OUTCOME_ABSENT && !(seen & SEEN_EITHER_WAY(outcome)))
		outcome++;
	return outcome;
}

const char *
standing_outcome_name(enum outcome outcome)
{
	return outcome == OUTCOME_ABSENT ? NULL : seen_names[outcome];
}

static void
free_result(void *pointer)
{
	g_clear_pointer(&((struct result *)pointer)->parts, g_tree_unref);
	g_free(pointer);
}

static void
free_control(void *pointer)
{
	struct control *control = pointer;

	g_ptr_array_unref(control->results);
	g_hash_table_unref(control->by_workload);
	json_decref(control->failing_digests);
	g_free(control);
}

static struct standing *
standing_new(GStringChunk *names)
{
	struct standing *standing = g_new(struct standing, 1);

	*standing = (struct standing){
		.findings = json_object(),
		.gaps = json_object(),
		.controls = g_ptr_array_new_with_free_func(free_control),
		.by_name = g_hash_table_new(g_str_hash, g_str_equal),
		.workloads = g_hash_table_new(NULL, NULL),
		.passed = g_hash_table_new(g_str_hash, g_str_equal),
		.names = names,
	};
	return standing;
}

void
standing_free(struct standing *standing)
{
	json_decref(standing->findings);
	json_decref(standing->gaps);
	g_ptr_array_unref(standing->controls);
	g_hash_table_unref(standing->by_name);
	g_hash_table_unref(standing->workloads);
	g_hash_table_unref(standing->passed);
	g_free(standing);
}

static const char *
keep(const struct standing *standing, const char *text)
{
	return g_string_chunk_insert_const(standing->names, text ?: "");
}

static char *
control_name(const char *check, const char *subject)
{
	return g_strconcat(check, *subject ? ", for " : "", subject, NULL);
}

const struct control *
standing_control(const struct standing *standing, const char *check, const char *subject)
{
	g_autofree char *name = control_name(check ?: "", subject ?: "");

	/* A record that names no subject is about all of them. */
	return g_hash_table_lookup(standing->by_name, name)
		       ?: g_hash_table_lookup(standing->by_name, check ?: "");
}

static struct control *
ensure_control(struct standing *standing, const char *check, const char *subject)
{
	g_autofree char *name = subject && *subject ? control_name(check, subject) : NULL;
	struct control *control = g_hash_table_lookup(standing->by_name, name ?: check);

	if (control != NULL)
		return control;
	control = g_new(struct control, 1);
	*control = (struct control){ keep(standing, name ?: check),
				     keep(standing, check),
				     keep(standing, subject),
				     .results = g_ptr_array_new_with_free_func(free_result),
				     .names = standing->names,
				     .by_workload = g_hash_table_new(NULL, NULL),
				     .failing_digests = json_object() };
	g_ptr_array_add(standing->controls, control);
	g_hash_table_insert(standing->by_name, (char *)control->name, control);
	return control;
}

const struct result *
standing_result(const struct control *control, const char *workload)
{
	return control ? g_hash_table_lookup(control->by_workload, workload) : NULL;
}

json_t *
standing_fetch(const struct result *result)
{
	if (result == NULL || result->record == NULL)
		return NULL;
	return assay_json_parse(result->record, result->length, "a record", 0, NULL);
}

static void
add_result(struct control *control, struct result more)
{
	struct result *result = g_hash_table_lookup(control->by_workload, more.workload);

	control->seen |= more.seen;
	if (result == NULL) {
		result = g_memdup2(&more, sizeof more);
		result->parts = more.parts ? g_tree_ref(more.parts) : NULL;
		g_ptr_array_add(control->results, result);
		g_hash_table_insert(control->by_workload, (char *)more.workload, result);
		return;
	}
	namesakes_take(result, &more);
	if (standing_worst(more.seen) < standing_worst(result->seen)) {
		result->record = more.record;
		result->length = more.length;
	}
	result->seen |= more.seen;
}

/* The string under a key of the data, which is given as members or else as a tree; or "". */
static const char *
text_of(const struct standing *standing, const assay_members *members, const json_t *tree,
	const char *key)
{
	const struct assay_member *member = tree ? NULL : assay_members_find(members, key);
	char plain[256];

	if (member == NULL || *member->value != '"')
		return keep(standing, assay_json_string(tree, key));
	if (member->length < sizeof plain && !memchr(member->value, '\\', member->length)) {
		memcpy(plain, member->value + 1, member->length - 2);
		plain[member->length - 2] = '\0';
		return keep(standing, plain);
	}

	json_auto_t *string = json_loadb(member->value, member->length, JSON_DECODE_ANY, NULL);

	return keep(standing, json_string_value(string));
}

/* A target with no workload stands for itself. A digest does not, since every build has a new one.
 */
static const char *
workload_of(struct standing *standing, const char *target, const char *workload)
{
	if (*workload == '\0')
		return strstr(target, "sha256:") ? workload : target;
	if (*target != '\0' && !g_hash_table_contains(standing->workloads, target))
		g_hash_table_insert(standing->workloads, (char *)target, (char *)workload);
	if (!g_hash_table_contains(standing->workloads, workload) || target == workload)
		g_hash_table_insert(standing->workloads, (char *)workload, (char *)workload);
	return workload;
}

static void
take_result(struct control *control, struct result result, const char *target)
{
	if (*result.workload == '\0' && *target != '\0' &&
	    standing_worst(result.seen) == OUTCOME_FAILS)
		json_object_set_new(control->failing_digests, target, json_true());
	add_result(control, result);
}

static bool
take_check(struct standing *standing, struct origins *origins, const assay_line *line,
	   GError **error)
{
	assay_members record;
	assay_members data;
	const struct assay_member *member = assay_scanner_members(line->text, line->length, &record)
						    ? assay_members_find(&record, "data")
						    : NULL;
	bool scanned = member && assay_scanner_members(member->value, member->length, &data);
	json_auto_t *whole =
		scanned ? NULL : assay_json_parse(line->text, line->length, "a record", 0, error);

	if (!scanned && whole == NULL)
		return false;
	data.count = scanned ? data.count : 0;
	member = scanned ? assay_members_find(&record, "subjects") : NULL;

	const json_t *tree = assay_record_data(whole);
	const char *check = text_of(standing, &data, tree, "check");
	const char *said = text_of(standing, &data, tree, "outcome");
	enum outcome outcome = strcmp(said, "holds") == 0     ? OUTCOME_HOLDS
			       : strcmp(said, "unknown") == 0 ? OUTCOME_UNKNOWN
							      : OUTCOME_FAILS;
	bool observed = strcmp(text_of(standing, &data, tree, "basis"), "observed") == 0;
	const char *target = text_of(standing, &data, tree, "target");
	const char *workload =
		workload_of(standing, target, text_of(standing, &data, tree, "workload"));
	const char *file = *workload && !observed ? origins_file_of(origins, line) : NULL;
	struct result result = { workload, SEEN(outcome, observed), line->text, line->length, file,
				 target };
	json_auto_t *subjects =
		member ? assay_json_parse(member->value, member->length, "", 0, NULL)
		       : json_incref(json_object_get(whole, "subjects"));

	if (subjects == NULL)
		take_result(ensure_control(standing, check, NULL), result, target);
	assay_json_each (subject, subjects)
		take_result(ensure_control(standing, check, json_string_value(subject)), result,
			    target);
	return true;
}

/* The workload that the other standing gives to a name which is no workload here; or NULL. */
static const char *
better_name(const struct standing *standing, const struct standing *other, const char *name)
{
	const char *workload = g_hash_table_lookup(other->workloads, name);

	return workload != name && g_hash_table_lookup(standing->workloads, name) != name ? workload
											  : NULL;
}

void
standing_align(struct standing *standing, const struct standing *other)
{
	standing_each (struct control, control, standing->controls) {
		bool differs = false;

		standing_each (const struct result, result, control->results)
			differs |= better_name(standing, other, result->workload) != NULL;
		if (!differs)
			continue;

		g_autoptr(GPtrArray) results = control->results;

		control->results = g_ptr_array_new_with_free_func(free_result);
		g_hash_table_remove_all(control->by_workload);
		standing_each (struct result, result, results) {
			result->workload =
				better_name(standing, other, result->workload) ?: result->workload;
			add_result(control, *result);
		}
	}
}

void
standing_rename(struct standing *standing, const char *from, const char *to)
{
	g_hash_table_insert(standing->workloads, (char *)from, (char *)to);
	standing_align(standing, standing);
}

static void
add_by_finding(json_t *all, json_t *data)
{
	g_autofree char *name = saved_run_finding_name(data);

	json_object_set(all, name, data);
}

static bool
take_records(struct standing *standing, assay_run *run, GError **error)
{
	for (const char *const *type = ASSAY_LIST("finding", "baseline.gap", "step"); *type;
	     type++) {
		json_auto_t *records = assay_run_load(run, *type, error);

		if (records == NULL)
			return false;
		assay_json_each (record, records) {
			json_t *data = assay_record_data(record);

			if (assay_json_is(record, "type", "finding"))
				add_by_finding(standing->findings, data);
			else if (assay_json_is(record, "type", "baseline.gap"))
				add_by_finding(standing->gaps, data);
			else if (!assay_json_is(data, "kind", "reporter"))
				standing->failed |= !assay_json_true(data, "complete");
		}
	}
	return true;
}

static bool
take_tests(struct standing *standing, assay_run *run, GError **error)
{
	assay_run_cursor cursor = { .type = "test.result" };
	assay_line line;
	int found;

	while ((found = assay_run_next(run, &cursor, &line, error)) == 1) {
		json_auto_t *record =
			assay_json_parse(line.text, line.length, "a record", 0, error);
		const json_t *data = assay_record_data(record);

		if (record == NULL)
			return false;
		if (assay_json_is(data, "outcome", "passed"))
			g_hash_table_add(standing->passed,
					 (char *)keep(standing, assay_json_string(data, "name")));
	}
	return found == 0;
}

struct standing *
standing_load(assay_run *run, GStringChunk *names, GError **error)
{
	g_autoptr(standing_t) standing = standing_new(names);
	g_auto(origins_t) origins = origins_open(run, names);
	assay_run_cursor cursor = { .type = "check" };
	assay_line line;
	int found;

	while ((found = assay_run_next(run, &cursor, &line, error)) == 1)
		if (!take_check(standing, &origins, &line, error))
			return NULL;
	if (found < 0 || !take_tests(standing, run, error) || !take_records(standing, run, error))
		return NULL;
	standing_align(standing, standing);
	return g_steal_pointer(&standing);
}

/* A finding or a need, without its wording and its citations. */
static json_t *
outline_of(const json_t *whole)
{
	json_t *outline = json_object();

	for (const char *const *key =
		     ASSAY_LIST("scheme", "requirement", "title", "subject", "kind", "name", "need",
				"status", "accepted", "failing");
	     *key; key++)
		assay_json_copy(outline, whole, *key);
	for (const char *const *key = ASSAY_LIST("needs", "branches"); *key; key++)
		assay_json_each (part, json_object_get(whole, *key))
			json_array_append_new(assay_json_ensure(outline, *key, json_array),
					      outline_of(part));
	return outline;
}

/* Adds a result to the entries for its files. With one file and no gap, any later gap is new. */
static void
add_to_files(json_t *files, const struct result *result)
{
	if (result->parts == NULL && standing_worst(result->seen) == OUTCOME_HOLDS)
		return;

	g_autoptr(GArray) all = namesakes_of(result);

	for (guint i = 0; i < all->len; i++) {
		const struct namesake *each = &g_array_index(all, struct namesake, i);
		json_t *entry = assay_json_ensure(files, each->part->file, json_object);
		const char *outcome = standing_outcome_name(standing_worst(each->seen));

		if (json_object_size(entry) == 0)
			assay_json_set(entry, "file", each->part->file);
		if (each->replicas)
			entry = assay_json_ensure(entry, "replicas", json_object);
		assay_json_append(assay_json_ensure(entry, outcome, json_array), result->workload);
	}
}

static json_t *
control_to_json(const struct control *control)
{
	json_t *data = json_pack("{s:s,s:s*}", "check", control->check, "subject",
				 *control->subject ? control->subject : NULL);
	json_auto_t *files = json_object();
	const char *key;
	json_t *value;

	json_object_foreach (control->failing_digests, key, value)
		assay_json_append(assay_json_ensure(data, "failing_digests", json_array), key);
	standing_each (const struct result, result, control->results)
		for (size_t bit = 0; bit < G_N_ELEMENTS(seen_names); bit++)
			if (result->seen & (1U << bit))
				assay_json_append(
					assay_json_ensure(data, seen_names[bit], json_array),
					result->workload);
	standing_each (const struct result, result, control->results)
		add_to_files(files, result);
	json_object_foreach (files, key, value)
		json_array_append(assay_json_ensure(data, "files", json_array), value);
	return data;
}

json_t *
standing_to_json(const struct standing *standing)
{
	json_t *data = json_pack("{s:b,s:[],s:[],s:[]}", "failed", standing->failed, "findings",
				 "gaps", "checks");
	const char *name;
	json_t *each;

	json_object_foreach (standing->findings, name, each)
		json_array_append_new(json_object_get(data, "findings"), outline_of(each));
	json_object_foreach (standing->gaps, name, each)
		json_array_append(json_object_get(data, "gaps"), each);
	standing_each (const struct control, control, standing->controls)
		json_array_append_new(json_object_get(data, "checks"), control_to_json(control));
	return data;
}

/* lists has the workloads with each outcome. file may be NULL. */
static void
take_lists(struct standing *standing, struct control *control, const json_t *lists,
	   const char *file, bool replicas)
{
	for (size_t bit = 0; bit < G_N_ELEMENTS(seen_names); bit++)
		assay_json_each (name, json_object_get(lists, seen_names[bit])) {
			const char *workload = keep(standing, json_string_value(name));

			add_result(control,
				   (struct result){ workload, 1U << bit, .file = file,
						    .target = replicas ? NULL : workload });
		}
}

struct standing *
standing_from_json(const json_t *data, GStringChunk *names)
{
	struct standing *standing = standing_new(names);

	standing->failed = assay_json_true(data, "failed");
	assay_json_each (finding, json_object_get(data, "findings"))
		add_by_finding(standing->findings, finding);
	assay_json_each (gap, json_object_get(data, "gaps"))
		add_by_finding(standing->gaps, gap);
	assay_json_each (check, json_object_get(data, "checks")) {
		struct control *control =
			ensure_control(standing, assay_json_string_or(check, "check", ""),
				       assay_json_string(check, "subject"));

		assay_json_each (digest, json_object_get(check, "failing_digests"))
			json_object_set_new(control->failing_digests, json_string_value(digest),
					    json_true());

		/* These come first, or the first file would take the outcomes of all. */
		assay_json_each (entry, json_object_get(check, "files")) {
			const char *file = keep(standing, assay_json_string(entry, "file"));

			take_lists(standing, control, entry, file, false);
			take_lists(standing, control, json_object_get(entry, "replicas"), file,
				   true);
		}
		take_lists(standing, control, check, NULL, false);
	}
	return standing;
}
