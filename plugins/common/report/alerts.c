/* Why a run cannot be relied on as it stands. */
#include "internal.h"

#define INCOMPLETE "This run is incomplete"
#define MOST_REASONS 4
#define MOST_NAMES 8

static json_t *
alert_new(const char *kind, const char *about, const char *title, json_t *text)
{
	return json_pack("{s:s,s:s,s:s,s:o}", "kind", kind, "about", about, "title", title, "text",
			 text);
}

/* The steps that failed, in groups of {first, kind, reason, names}. */
static json_t *
failures_by_reason(const report *run)
{
	json_t *reasons = json_object();
	const char *id;
	json_t *record;

	json_object_foreach (run->steps, id, record) {
		const json_t *step = assay_record_data(record);

		if (assay_json_true(step, "complete"))
			continue;

		const char *reason = assay_json_string_or(step, "error", "no reason given");
		g_autofree char *key = g_strjoin("\n", report_text(step, "kind"), reason, NULL);
		json_t *group = assay_json_ensure(reasons, key, json_object);

		if (json_object_size(group) == 0) {
			assay_json_set(group, "first", id);
			assay_json_set(group, "kind", report_text(step, "kind"));
			assay_json_set(group, "reason", reason);
		}
		json_array_append_new(assay_json_ensure(group, "names", json_array),
				      imports_name_step(run, id));
	}
	return reasons;
}

static json_t *
failure_alert(const json_t *group)
{
	const json_t *names = json_object_get(group, "names");
	g_autofree char *list = report_join(names, ", ", MOST_NAMES);

	return alert_new("incomplete", report_text(group, "first"), INCOMPLETE,
			 json_sprintf("The %s step%s %s failed: %s", report_text(group, "kind"),
				      json_array_size(names) > 1 ? "s" : "", list,
				      report_text(group, "reason")));
}

/* A fleet's failures must not push the conclusion off the first screen. */
static void
add_failures(const report *run, json_t *alerts)
{
	json_auto_t *reasons = failures_by_reason(run);
	json_auto_t *others = json_array();
	const char *key;
	json_t *group;

	json_object_foreach (reasons, key, group)
		if (json_array_size(alerts) < MOST_REASONS ||
		    json_object_size(reasons) == MOST_REASONS + 1)
			json_array_append_new(alerts, failure_alert(group));
		else
			json_array_extend(others, json_object_get(group, "names"));
	if (json_array_size(others) == 0)
		return;

	g_autofree char *count = report_count(json_array_size(others), "more step", "more steps");
	g_autofree char *list = report_join(others, ", ", MOST_NAMES);

	json_array_append_new(alerts, alert_new("incomplete", "other steps", INCOMPLETE,
						json_sprintf("%s failed: %s. The reasons are "
							     "listed under Untested surfaces.",
							     count, list)));
}

bool
alerts_write(report *run)
{
	json_t *alerts = assay_json_ensure(run->front, "alerts", json_array);

	add_failures(run, alerts);

	bool complete = json_array_size(alerts) == 0;

	if (!report_only_asks(run) && json_array_size(run->findings) == 0)
		json_array_append_new(
			alerts,
			alert_new(
				"no-findings", "run", "This run has no findings",
				json_string("That is not a pass. Findings need a scheme with "
					    "requirements, and a mapper such as gap-map that runs "
					    "to its end.")));
	return complete;
}
