/* The sandboxes as rows: all of them, where a summary has room for only a few. */
#include "internal.h"

#include <string.h>

/* Each takes a record to be fetched, and only a format that lists everything shows more rows. */
#define MOST_FIXES 500

bool
report_is_outweighed(const struct report_sandbox *sandbox, const struct report_verdict *verdict)
{
	const struct report_verdict *other =
		report_verdict(sandbox, verdict->check, !verdict->probed);

	if (other == NULL)
		return false;
	if (other->outcome == verdict->outcome)
		return verdict->probed;
	return other->outcome == ASSAY_FAILS || verdict->outcome == ASSAY_HOLDS;
}

static const char *
first_fix(report *run, const struct report_verdict *verdict)
{
	struct report_fix fix = report_fix_of(run, verdict);
	const char *text =
		fix.remedy ? report_format(run, "%s. %s.", fix.problem, fix.remedy) : fix.problem;

	if (fix.place == NULL)
		return text;
	return report_format(run, "%s%s%s: %s", fix.place, fix.field ? ", " : "", fix.field ?: "",
			     text);
}

static struct report_workload *
read_workload(report *run, const struct report_sandbox *sandbox, bool with_fix)
{
	struct report_workload *workload = report_new(run, struct report_workload);
	g_autofree char *replicas = report_count(sandbox->replicas, "replica", "replicas");

	*workload = (struct report_workload){
		.row = { .id = "", .state = "" },
		.name = sandbox->replicas > 1
				? report_format(run, "%s (%s)", sandbox->name, replicas)
				: sandbox->name,
		.file = g_strcmp0(sandbox->file, sandbox->name) != 0 ? sandbox->file : NULL,
		.boundary = report_take(run, report_trait_line(&sandbox->boundary, false)),
		.reach = report_take(run, report_trait_line(&sandbox->reach, false)),
	};
	report_each (const struct report_verdict, verdict, sandbox->verdicts) {
		bool fails = verdict->outcome == ASSAY_FAILS;

		if (verdict->outcome == ASSAY_HOLDS || report_is_outweighed(sandbox, verdict))
			continue;
		if (fails && with_fix && workload->fix == NULL)
			workload->fix = first_fix(run, verdict);
		report_add(run, fails ? &workload->failing : &workload->unknown,
			   strchr(verdict->check, '.') + 1);
	}
	return workload;
}

GPtrArray *
rows_of_workloads(report *run)
{
	GPtrArray *rows = NULL;

	report_each (const struct report_sandbox, sandbox, run->sandboxes)
		report_add(run, &rows,
			   read_workload(run, sandbox,
					 run->lists_replicas || sandbox_index < MOST_FIXES));
	return rows;
}
