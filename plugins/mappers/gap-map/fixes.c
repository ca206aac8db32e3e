/* Until the plan is stored, a request's "fixes" is an object, so that each is there once. */
#include "fixes.h"

/* Each takes a record to be fetched. The workloads past these are counted. */
#define MOST_WORKLOADS 500

static json_t *
ask_for(struct judgement *judgement, json_t *asks, const char *remedy)
{
	json_t *ask = json_object_get(asks, remedy);

	if (ask == NULL) {
		ask = judgement_request(judgement, "change", "%s", remedy);
		json_object_set(asks, remedy, ask);
	}
	return ask;
}

/* source has the "place", if there is one. */
static void
add_fix(json_t *ask, const struct check_result *result, const json_t *source)
{
	json_t *fix = json_object();
	json_t *evidence = assay_json_ensure(ask, "evidence", json_array);

	if (*result->own->workload != '\0')
		assay_json_set(fix, "workload", result->own->workload);
	for (const char *const *key = ASSAY_LIST("file", "line", "field"); *key; key++)
		assay_json_copy(fix, json_object_get(source, "place"), *key);
	if (json_array_size(evidence) < MAX_CITATIONS)
		assay_json_append_once(evidence, result->id);

	g_autofree char *key = assay_json_dump(fix, 0);

	if (json_object_size(fix) > 0)
		json_object_set(assay_json_ensure(ask, "fixes", json_object), key, fix);
	json_decref(fix);
}

static void
add_fixes(struct judgement *judgement, json_t *asks, const struct check_result *result,
	  const char *general)
{
	json_auto_t *record = assay_record_fetch(judgement->subject->review->step, result->id);
	const json_t *data = assay_record_data(record);

	add_fix(ask_for(judgement, asks, assay_json_string_or(data, "remedy", general)), result,
		data);
	assay_json_each (other, json_object_get(data, "other_fixes"))
		add_fix(ask_for(judgement, asks, assay_json_string_or(other, "remedy", general)),
			result, other);
}

void
fixes_request(struct judgement *judgement, const struct check *check, const char *general)
{
	g_autoptr(GHashTable) first_targets = g_hash_table_new(g_str_hash, g_str_equal);
	json_auto_t *asks = json_object();
	guint count = 0;

	for (guint i = 0; i < check->results->len; i++) {
		const struct check_result *result =
			&g_array_index(check->results, struct check_result, i);

		if (result->outcome != FAILS)
			continue;

		/* Another target of a workload is a replica. The same one is from another file. */
		const char *first = g_hash_table_lookup(first_targets, result->own->workload);

		if (first != NULL && !g_str_equal(first, result->own->target))
			continue;
		g_hash_table_insert(first_targets, (char *)result->own->workload,
				    (char *)result->own->target);
		if (count++ < MOST_WORKLOADS)
			add_fixes(judgement, asks, result, general);
	}
	if (count > MOST_WORKLOADS)
		json_object_set(judgement_request(
					judgement, "change",
					"Correct the other %u workloads that fail %s. The check's "
					"records in the run give the place and remedy for each.",
					count - MOST_WORKLOADS, check->name),
				"evidence", judgement->evidence);
}

void
fixes_merge(json_t *request, const json_t *ask)
{
	json_t *fixes = json_object_get(ask, "fixes");

	if (fixes != NULL)
		json_object_update_missing(assay_json_ensure(request, "fixes", json_object), fixes);
}

void
fixes_finish(json_t *request)
{
	json_auto_t *list = json_array();
	const char *key;
	json_t *fix;

	json_object_foreach (json_object_get(request, "fixes"), key, fix)
		json_array_append(list, fix);
	if (json_array_size(list) > 0)
		json_object_set(request, "fixes", list);
}
