/* Why a run cannot be relied on as it stands. */
#include "internal.h"

#include <string.h>

#define INCOMPLETE "This run is incomplete"
#define MOST_REASONS 4
#define MOST_NAMES 8

static void
add_alert(report *run, GPtrArray **list, struct report_alert alert)
{
	struct report_alert *kept = report_new(run, struct report_alert);

	*kept = alert;
	report_add(run, list, kept);
}

static const char *
reason_of(const json_t *step)
{
	return assay_json_string_or(assay_record_data(step), "error", "no reason given");
}

static char *
kind_and_reason(const void *step)
{
	return g_strjoin("\n", report_text(assay_record_data(step), "kind"), reason_of(step), NULL);
}

/* A new list of lists of the records of the steps that failed. */
static GPtrArray *
failures_by_reason(const report *run)
{
	g_autoptr(GPtrArray) failed = g_ptr_array_new();
	const char *id;
	json_t *step;

	json_object_foreach (run->state->steps, id, step)
		if (!assay_json_true(assay_record_data(step), "complete"))
			g_ptr_array_add(failed, step);
	return report_groups(failed, kind_and_reason);
}

static char *
name_steps(const report *run, const GPtrArray *steps)
{
	g_autoptr(GPtrArray) names = report_lines_new();

	report_each (const json_t, step, steps)
		g_ptr_array_add(names, imports_name_step(run, report_text(step, "step")));
	return report_join(names, ", ", MOST_NAMES);
}

static void
add_failure(report *run, const GPtrArray *steps)
{
	const json_t *first = report_item(steps, 0);
	g_autofree char *names = name_steps(run, steps);
	const char *text = report_format(run, "The %s step%s %s failed: %s",
					 report_text(assay_record_data(first), "kind"),
					 steps->len > 1 ? "s" : "", names, reason_of(first));

	add_alert(run, &run->alerts,
		  (struct report_alert){ "incomplete", report_text(first, "step"), INCOMPLETE,
					 text });
}

/* A fleet's failures must not push the conclusion off the first screen. */
static void
add_failures(report *run)
{
	g_autoptr(GPtrArray) reasons = failures_by_reason(run);
	GPtrArray *others = NULL;

	report_each (const GPtrArray, steps, reasons)
		if (steps_index < MOST_REASONS || reasons->len == MOST_REASONS + 1)
			add_failure(run, steps);
		else
			report_add_all(run, &others, steps);
	if (others == NULL)
		return;

	g_autofree char *count = report_count(others->len, "more step", "more steps");
	g_autofree char *names = name_steps(run, others);
	const char *text =
		report_format(run, "%s failed: %s. The reasons are listed under Untested surfaces.",
			      count, names);

	add_alert(run, &run->alerts,
		  (struct report_alert){ "incomplete", "other steps", INCOMPLETE, text });
}

static void
list_obstacles(report *run)
{
	report_add_all(run, &run->obstacles, run->alerts);
	report_each (const struct report_question, asked, run->questions) {
		const char *about = report_format(run, "%s-%zu", asked->missing, asked_index + 1);

		add_alert(run, &run->obstacles,
			  (struct report_alert){ "clarification", about, "Clarification needed",
						 asked->question });
	}
}

void
alerts_find_launch_errors(report *run)
{
	g_autoptr(GPtrArray) reasons = failures_by_reason(run);
	json_auto_t *found = json_array();

	/* With more reasons than these, some have no alert. */
	if (report_length(reasons) == 0 || reasons->len > MOST_REASONS)
		return;
	records_each (record, run, "probe.observation") {
		const json_t *data = assay_record_data(record);
		const json_t *step =
			json_object_get(run->state->steps, report_text(record, "step"));
		const char *error = report_text(data, "reason");

		if (assay_json_is(data, "code", "launch") && *error != '\0' &&
		    strstr(report_text(assay_record_data(step), "error"), error) != NULL)
			assay_json_append_once(found, error);
	}
	assay_json_each (error, found)
		report_add(run, &run->state->launch_errors,
			   report_keep(run, json_string_value(error)));
}

const char *
alerts_abridge(report *run, const char *text)
{
	if (text == NULL || run->state->launch_errors == NULL)
		return report_keep(run, text);

	g_autoptr(GString) abridged = g_string_new(text);

	report_each (const char, error, run->state->launch_errors)
		g_string_replace(abridged, error, "the launcher failed, as the run's alert says",
				 0);
	return report_keep(run, abridged->str);
}

bool
alerts_write(report *run)
{
	static const struct report_alert no_findings = {
		"no-findings", "run", "This run has no findings",
		"That is not a pass. Findings need a scheme with requirements, and a mapper such "
		"as "
		"gap-map that runs to its end."
	};

	add_failures(run);

	bool complete = run->alerts == NULL;

	if (!report_only_asks(run) && run->findings == NULL)
		report_add(run, &run->alerts, &no_findings);
	list_obstacles(run);
	return complete;
}
