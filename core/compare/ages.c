#include "ages.h"

#include "needs.h"

/* A new object from each workload in a stored need to its day. */
static json_t *
days_by_workload(const json_t *need)
{
	json_t *days = json_object();

	assay_json_each (group, json_object_get(need, "since"))
		assay_json_each (workload, json_object_get(group, "workloads"))
			json_object_set(days, json_string_value(workload),
					json_object_get(group, "first_seen"));
	return days;
}

/* The other way round. */
static json_t *
groups_by_day(json_t *days)
{
	json_auto_t *lists = json_object();
	json_t *groups = json_array();
	const char *key;
	json_t *value;

	json_object_foreach (days, key, value)
		assay_json_append(
			assay_json_ensure(lists, json_string_value(value) ?: "", json_array), key);
	json_object_foreach (lists, key, value)
		json_array_append_new(
			groups, json_pack("{s:s,s:O}", "first_seen", key, "workloads", value));
	return groups;
}

static json_t *
age_of_need(const struct standing *standing, const char *key, const json_t *need,
	    const json_t *earlier, const char *today)
{
	json_auto_t *known = days_by_workload(earlier);
	json_auto_t *days = standing->failed ? json_copy(known) : json_object();
	json_auto_t *checks = needs_checks(need);

	assay_json_each (check, checks) {
		const struct control *control = standing_control(
			standing, json_string_value(check), assay_json_string(need, "subject"));

		standing_each (const struct result, result, control ? control->results : NULL)
			if (*result->workload && standing_worst(result->seen) < OUTCOME_HOLDS)
				assay_json_set(
					days, result->workload,
					assay_json_string_or(known, result->workload, today));
	}
	return json_pack("{s:s,s:s,s:o}", "need", key, "first_seen",
			 assay_json_string_or(earlier, "first_seen", today), "since",
			 groups_by_day(days));
}

json_t *
ages_of_finding(const struct standing *standing, const char *name, const json_t *earlier,
		const char *today)
{
	const json_t *finding = json_object_get(standing->findings, name);

	/* A run that had to ask a question first has no findings, and no step that failed. */
	if (finding == NULL && (standing->failed || json_object_size(standing->findings) == 0))
		return json_incref((json_t *)earlier);
	if (!needs_open(finding))
		return NULL;

	json_auto_t *needs = needs_by_key(finding);
	json_auto_t *known = json_object();
	json_t *ages = json_array();
	const char *key;
	json_t *need;

	assay_json_each (age, json_object_get(earlier, "needs"))
		json_object_set(known, assay_json_string_or(age, "need", ""), age);
	json_object_foreach (needs, key, need)
		if (needs_open(need))
			json_array_append_new(ages,
					      age_of_need(standing, key, need,
							  json_object_get(known, key), today));
	return json_pack("{s:s,s:s,s:s,s:o}", "scheme", assay_json_string_or(finding, "scheme", ""),
			 "requirement", assay_json_string_or(finding, "requirement", ""),
			 "first_seen", assay_json_string_or(earlier, "first_seen", today), "needs",
			 ages);
}
