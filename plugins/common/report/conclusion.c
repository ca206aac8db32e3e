/* What this run's findings add up to, in words and as a count for each scheme. */
#include "internal.h"

#define MOST_NAMED 3
#define LONGEST_NAMES 160

/* Each follows a count. */
static const struct {
	const char *one;
	const char *many;
} counted[REPORT_STATUSES] = {
	[REPORT_CONTROL_GAP] = { "has a control gap", "have a control gap" },
	[REPORT_INCONCLUSIVE] = { "is inconclusive", "are inconclusive" },
	[REPORT_EVIDENCE_GAP] = { "lacks evidence", "lack evidence" },
	[REPORT_EXTERNAL_OPINION] = { "needs an outside opinion", "need an outside opinion" },
	[REPORT_DOCUMENTED] = { "is only documented", "are only documented" },
	[REPORT_DEMONSTRATED] = { "is demonstrated", "are demonstrated" },
	[REPORT_NOT_APPLICABLE] = { "does not apply", "do not apply" },
};

/* "2 are inconclusive, 1 lacks evidence", for the statuses from first to last. */
static const char *
word_counts(report *run, const GPtrArray *findings, enum report_status first,
	    enum report_status last)
{
	g_autoptr(GPtrArray) parts = report_lines_new();
	size_t counts[REPORT_STATUSES] = { 0 };

	report_each (const struct report_finding, finding, findings)
		counts[finding->status]++;
	for (enum report_status status = first; status <= last; status++)
		if (counts[status] > 0)
			g_ptr_array_add(parts, report_count(counts[status], counted[status].one,
							    counted[status].many));
	return report_take(run, report_join(parts, ", ", SIZE_MAX));
}

static char *
scheme_of(const void *finding)
{
	return g_strdup(((const struct report_finding *)finding)->scheme);
}

static void
write_counts(report *run)
{
	g_autoptr(GPtrArray) schemes = report_groups(run->findings, scheme_of);

	report_each (const GPtrArray, findings, schemes) {
		const struct report_finding *first = report_item(findings, 0);
		g_autofree char *total = report_count(findings->len, "requirement", "requirements");

		wording_fact(run, &run->counts, first->scheme,
			     report_format(run, "Of %s, %s.", total,
					   word_counts(run, findings, 0, REPORT_STATUSES - 1)));
	}
}

/* "3 of 20 requirements" */
static const char *
word_share(report *run, size_t count, size_t applicable)
{
	g_autofree char *total = report_count(applicable, "requirement", "requirements");

	return report_format(run, "%zu of %s", count, total);
}

static const char *
word_gaps(report *run, size_t applicable, bool complete)
{
	const GPtrArray *gaps = run->by_status[REPORT_CONTROL_GAP];
	g_autoptr(GPtrArray) refs = g_ptr_array_new();
	const char *open =
		word_counts(run, run->findings, REPORT_INCONCLUSIVE, REPORT_EXTERNAL_OPINION);

	report_each (const struct report_finding, gap, gaps)
		g_ptr_array_add(refs, (char *)gap->ref);

	g_autofree char *all = report_join(refs, ", ", MOST_NAMED);
	g_autofree char *names = report_shorten(all, LONGEST_NAMES);

	return report_format(
		run, "A control is missing or fails for %s (%s). Correct %s first.%s%s%s%s",
		word_share(run, gaps->len, applicable), names, gaps->len == 1 ? "it" : "these",
		*open ? " Of the rest, " : "", open, *open ? "." : "",
		complete ? "" : " The run is incomplete, so there may be more.");
}

static struct term
conclude(report *run, bool complete)
{
	size_t documented = report_length(run->by_status[REPORT_DOCUMENTED]);
	size_t met = report_length(run->by_status[REPORT_DEMONSTRATED]) + documented;
	size_t applicable =
		report_length(run->findings) - report_length(run->by_status[REPORT_NOT_APPLICABLE]);
	struct term term = { .tone = REPORT_TONE_DOUBT };

	if (report_only_asks(run)) {
		term.label = "The review cannot begin until these questions are answered. Nothing "
			     "has been assessed.";
	} else if (applicable == 0) {
		term.label = "No requirement was judged against evidence, so this report supports "
			     "no decision.";
	} else if (report_length(run->by_status[REPORT_CONTROL_GAP]) > 0) {
		term.label = word_gaps(run, applicable, complete);
		term.tone = REPORT_TONE_BAD;
	} else if (!complete) {
		term.label =
			"Part of the review did not run. The evidence supports only a decision "
			"to correct that and run it again.";
	} else if (met < applicable) {
		term.label = report_format(
			run,
			"No control is shown to fail, but the evidence leaves %s open: %s. Gather "
			"what is missing before claiming that they are met.",
			word_share(run, applicable - met, applicable),
			word_counts(run, run->findings, REPORT_INCONCLUSIVE,
				    REPORT_EXTERNAL_OPINION));
	} else if (documented > 0) {
		term.label = report_format(
			run,
			"Each requirement that applies has evidence, though for %s it is only "
			"stated. That supports a decision to put it before the assessor, within "
			"the "
			"scope given here.",
			word_share(run, documented, applicable));
		term.tone = REPORT_TONE_STATED;
	} else {
		term.label = "Each requirement that applies is demonstrated. That supports a "
			     "decision to put the evidence before the assessor, within the scope "
			     "given here.";
		term.tone = REPORT_TONE_GOOD;
	}
	return term;
}

void
conclusion_write(report *run, bool complete)
{
	struct term conclusion = conclude(run, complete);

	run->conclusion = conclusion.label;
	run->tone = conclusion.tone;
	write_counts(run);
}
