#include "internal.h"

static const struct report_column baseline_columns[] = {
	REPORT_COLUMN(report_since, row.state, "Change", REPORT_STATE),
	REPORT_COLUMN(report_since, findings, "Requirement", REPORT_REFS),
	REPORT_COLUMN(report_since, workloads, "Workloads", REPORT_LITERAL),
	REPORT_COLUMN(report_since, row.subjects, "Subject", REPORT_WORD),
	REPORT_COLUMN(report_since, need, "Need", REPORT_WORD),
	REPORT_COLUMN(report_since, was, "Was", REPORT_WORD),
	REPORT_COLUMN(report_since, now, "Now", REPORT_WORD),
	REPORT_COLUMN(report_since, detail, "Why", REPORT_PROSE),
	{ NULL },
};

static const struct report_column own_finding_columns[] = {
	REPORT_COLUMN(report_own_finding, row.state, "Severity", REPORT_STATE),
	REPORT_COLUMN(report_own_finding, heading, "Finding", REPORT_PROSE),
	REPORT_COLUMN(report_own_finding, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_own_finding, description, "Description", REPORT_PROSE),
	REPORT_COLUMN(report_own_finding, evidence, "Evidence", REPORT_PROSE),
	REPORT_COLUMN(report_own_finding, recommendation, "Recommendation", REPORT_PROSE),
	REPORT_COLUMN(report_own_finding, by, "By", REPORT_WORD),
	{ NULL },
};

static const struct report_column request_columns[] = {
	REPORT_COLUMN(report_request, number, "No.", REPORT_NUMBER),
	REPORT_COLUMN(report_request, what, "What to do", REPORT_PROSE),
	REPORT_COLUMN(report_request, kind_label, "Kind", REPORT_WORD),
	REPORT_COLUMN(report_request, owner, "Owner", REPORT_WORD),
	REPORT_COLUMN(report_request, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_request, place, "See", REPORT_LITERAL),
	REPORT_COLUMN(report_request, further, "Further places", REPORT_FOLDED),
	REPORT_COLUMN(report_request, blocks, "Blocks", REPORT_REFS),
	REPORT_COLUMN(report_request, revisit_when, "Revisit when", REPORT_PROSE),
	{ NULL },
};

static const struct report_column chain_columns[] = {
	REPORT_COLUMN(report_link, row.state, "Status", REPORT_STATE),
	REPORT_COLUMN(report_link, title, "Link", REPORT_WORD),
	REPORT_COLUMN(report_link, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_link, detail, "Why", REPORT_PROSE),
	REPORT_COLUMN(report_link, to.value, "Leads to", REPORT_LITERAL),
	REPORT_COLUMN(report_link, findings, "Findings", REPORT_REFS),
	REPORT_COLUMN(report_link, places, "Evidence", REPORT_LITERAL),
	{ NULL },
};

static const struct report_column change_columns[] = {
	REPORT_COLUMN(report_change, row.state, "Change", REPORT_STATE),
	REPORT_COLUMN(report_change, name, "Name", REPORT_LITERAL),
	REPORT_COLUMN(report_change, kind, "Kind", REPORT_WORD),
	REPORT_COLUMN(report_change, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_change, before, "Reviewed", REPORT_LITERAL),
	REPORT_COLUMN(report_change, after, "Deployed", REPORT_LITERAL),
	REPORT_COLUMN(report_change, notes, "Notes", REPORT_PROSE),
	REPORT_COLUMN(report_change, files, "Files", REPORT_FOLDED),
	{ NULL },
};

static const struct report_column retest_columns[] = {
	REPORT_COLUMN(report_retest, row.state, "Retest", REPORT_STATE),
	REPORT_COLUMN(report_retest, changes, "Changes", REPORT_LITERAL),
	REPORT_COLUMN(report_retest, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_retest, behaviour, "Behaviour", REPORT_PROSE),
	REPORT_COLUMN(report_retest, privileges, "Privileges", REPORT_PROSE),
	REPORT_COLUMN(report_retest, passed, "Passed on this digest", REPORT_WORD),
	REPORT_COLUMN(report_retest, probes, "Probes to repeat", REPORT_WORD),
	REPORT_COLUMN(report_retest, checks, "Checks to repeat", REPORT_LITERAL),
	REPORT_COLUMN(report_retest, findings, "Findings to revisit", REPORT_REFS),
	{ NULL },
};

static const struct report_column boundary_columns[] = {
	REPORT_COLUMN(report_case, row.state, "Result", REPORT_STATE),
	REPORT_COLUMN(report_case, name, "Case", REPORT_WORD),
	REPORT_COLUMN(report_case, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_case, sandbox, "Tried in", REPORT_PROSE),
	REPORT_COLUMN(report_case, resource, "Resource", REPORT_PROSE),
	REPORT_COLUMN(report_case, zone_label, "Zone", REPORT_WORD),
	REPORT_COLUMN(report_case, reason, "What was seen", REPORT_PROSE),
	REPORT_COLUMN(report_case, findings, "Findings", REPORT_REFS),
	REPORT_COLUMN(report_case, design, "The test", REPORT_FOLDED),
	{ NULL },
};

static const struct report_column disagreement_columns[] = {
	REPORT_COLUMN(report_disagreement, row.state, "Kind", REPORT_STATE),
	REPORT_COLUMN(report_disagreement, about, "About", REPORT_REFS),
	REPORT_COLUMN(report_disagreement, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_disagreement, what, "Disagreement", REPORT_PROSE),
	REPORT_COLUMN(report_disagreement, by, "By", REPORT_WORD),
	REPORT_COLUMN(report_disagreement, configured, "Configured", REPORT_LIST),
	REPORT_COLUMN(report_disagreement, observed, "Observed", REPORT_LIST),
	REPORT_COLUMN(report_disagreement, other, "Evidence", REPORT_LIST),
	{ NULL },
};

static const struct report_column workload_columns[] = {
	REPORT_COLUMN(report_workload, name, "Workload", REPORT_LITERAL),
	REPORT_COLUMN(report_workload, file, "File", REPORT_LITERAL),
	REPORT_COLUMN(report_workload, boundary, "Boundary", REPORT_PROSE),
	REPORT_COLUMN(report_workload, reach, "Reach", REPORT_PROSE),
	REPORT_COLUMN(report_workload, fix, "Fix first", REPORT_PROSE),
	REPORT_COLUMN(report_workload, failing, "Fails", REPORT_WORD),
	REPORT_COLUMN(report_workload, unknown, "Unknown", REPORT_WORD),
	{ NULL },
};

static const struct report_column check_columns[] = {
	REPORT_COLUMN(report_check, row.state, "Outcome", REPORT_STATE),
	REPORT_COLUMN(report_check, name, "Check", REPORT_LITERAL),
	REPORT_COLUMN(report_check, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_check, counts, "Records", REPORT_WORD),
	REPORT_COLUMN(report_check, targets, "Does not hold for", REPORT_LIST),
	{ NULL },
};

static const struct report_column source_columns[] = {
	REPORT_COLUMN(report_source, path, "Source", REPORT_LITERAL),
	REPORT_COLUMN(report_source, step, "Step", REPORT_WORD),
	REPORT_COLUMN(report_source, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_source, caveats.texts, "Caution", REPORT_LIST),
	REPORT_COLUMN(report_source, custody, "Custody", REPORT_PROSE),
	REPORT_COLUMN(report_source, sha256, "SHA-256", REPORT_LITERAL),
	{ NULL },
};

static const struct report_column untested_columns[] = {
	REPORT_COLUMN(report_untested, row.state, "Status", REPORT_STATE),
	REPORT_COLUMN(report_untested, what, "Surface", REPORT_PROSE),
	REPORT_COLUMN(report_untested, row.subjects, "Subjects", REPORT_WORD),
	REPORT_COLUMN(report_untested, why, "Why", REPORT_PROSE),
	{ NULL },
};

const struct report_section report_sections[REPORT_SECTIONS] = {
	[REPORT_BASELINE] = { "baseline", "Since the baseline",
			      "What differs from the earlier run, by requirement and workload. If "
			      "something is no longer examined, that does not mean it was fixed.",
			      NULL, baseline_columns, rows_of_baseline },
	[REPORT_OWN_FINDINGS] = { "assessor", "Assessor's own findings",
				  "What the assessor found outside the schemes, in their own words "
				  "and with their own ratings. assay has not checked these, and "
				  "they change no requirement's status.",
				  NULL, own_finding_columns, rows_of_own_findings, true },
	[REPORT_PLAN] = { "plan", "Preparation plan",
			  "The numbers give the order of work: changes first, then evidence and "
			  "decisions, each starting with what unblocks the most requirements.",
			  "This run makes no requests.", request_columns, rows_of_plan, true },
	[REPORT_EVIDENCE_REQUEST] = { "request", "Evidence request",
				      "The actions in the plan that ask for evidence or an outside "
				      "opinion.",
				      NULL, request_columns, rows_of_evidence_request, true },
	[REPORT_CHAIN] = { "chain", "Supply-chain map",
			   "The links from the build's inputs to the running workers. Only a "
			   "verified link is proved. A link's status is the worst result of the "
			   "checks behind it.",
			   NULL, chain_columns, rows_of_chain },
	[REPORT_CHANGES] = { "changes", "Changes between images",
			     "How the deployed image differs from the reviewed one. A package's "
			     "files are folded under it; files that need a look come first.",
			     NULL, change_columns, rows_of_changes },
	[REPORT_RETEST] = { "retest", "Retest list",
			    "What the changes can affect, and what to repeat before earlier "
			    "results are relied on.",
			    NULL, retest_columns, rows_of_retest },
	[REPORT_WORKLOADS] = { "workloads", "Workloads",
			       "The check results for each sandbox, worst first. Unlike findings, "
			       "they "
			       "do not take account of the age or source of the evidence.",
			       NULL, workload_columns, rows_of_workloads },
	[REPORT_BOUNDARY] = { "boundary", "Boundary map",
			      "What code in the sandbox tried to reach. A denial counts only if "
			      "the test reached its target; an incomplete case proves nothing.",
			      NULL, boundary_columns, rows_of_boundary },
	[REPORT_DISAGREEMENTS] = { "disagreements", "Disagreement log",
				   "Where people disagree, or where the evidence contradicts a "
				   "claim or "
				   "other evidence.",
				   "No disagreement was recorded.", disagreement_columns,
				   rows_of_disagreements },
	[REPORT_CHECKS] = { "checks", "Checks",
			    "The result of every check, whether or not a requirement asks for it. "
			    "Unlike findings, these results do not take account of the age, source "
			    "or completeness of the evidence.",
			    NULL, check_columns, rows_of_checks },
	[REPORT_SOURCES] = { "sources", "Sources",
			     "Everything that was read, with its owner, date and digest.",
			     "No source was read.", source_columns, rows_of_sources },
	[REPORT_UNTESTED] = { "untested", "Untested surfaces",
			      "What was left out or could not be examined. The list is not "
			      "complete: anything that the sources do not cover is also untested.",
			      "None was recorded, but anything that the sources do not cover is "
			      "untested.",
			      untested_columns, rows_of_untested },
};

GPtrArray *
sections_worst_first(report *run, const GPtrArray *rows)
{
	static const enum report_tone tones[] = { REPORT_TONE_BAD, REPORT_TONE_DOUBT,
						  REPORT_TONE_GOOD };
	GPtrArray *sorted = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(tones); i++)
		report_each (const struct report_row, row, rows)
			if (row->tone == tones[i])
				report_add(run, &sorted, row);
	return sorted;
}

GPtrArray *
report_rows(report *run, enum report_section_id id)
{
	struct report_state *state = run->state;

	if (!state->has_rows[id] && !report_only_asks(run))
		state->rows[id] = report_sections[id].read(run);
	state->has_rows[id] = true;
	return state->rows[id];
}

bool
report_shows(report *run, enum report_section_id id)
{
	/* Findings say all that the checks do, and better. */
	if (report_only_asks(run) || (id == REPORT_CHECKS && report_length(run->findings) > 0))
		return false;
	return report_sections[id].none != NULL || report_length(report_rows(run, id)) > 0;
}

static bool
is_used(const struct report_column *column, const GPtrArray *rows)
{
	report_each (const struct report_row, row, rows)
		if (report_cell(row, column).total > 0)
			return true;
	return false;
}

GPtrArray *
report_columns_used(const struct report_column *columns, const GPtrArray *rows)
{
	GPtrArray *used = g_ptr_array_new();

	for (const struct report_column *column = columns; column->title; column++)
		if (report_length(rows) == 0 || is_used(column, rows))
			g_ptr_array_add(used, (void *)column);
	return used;
}

struct report_cell
report_cell_of_list(const GPtrArray *texts)
{
	size_t count = report_length(texts);

	return (struct report_cell){ count ? (const char *const *)texts->pdata : NULL, count,
				     count };
}

struct report_cell
report_cell(const struct report_row *row, const struct report_column *column)
{
	const void *member = (const char *)row + column->offset;

	if (!column->is_list) {
		const char *const *text = member;
		size_t count = *text != NULL && **text != '\0';

		return (struct report_cell){ text, count, count };
	}

	struct report_cell cell = report_cell_of_list(*(GPtrArray *const *)member);

	if (column->style == REPORT_LIST)
		cell.total += row->left_out;
	return cell;
}

char *
report_cell_line(const struct report_row *row, const struct report_column *column, size_t most)
{
	return report_cell_join(report_cell(row, column),
				column->style == REPORT_LIST ? "; " : ", ", most);
}

char *
report_omission(size_t count)
{
	g_autofree char *rows = report_count(count, "more entry is", "more entries are");

	return g_strdup_printf("%s not shown here. The workbook lists them all: run 'assay report "
			       "RUN xlsx -o FOLDER'.",
			       rows);
}
