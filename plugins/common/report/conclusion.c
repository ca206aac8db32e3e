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

/* "2 are inconclusive and 1 lacks evidence", for the statuses from first to last. */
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
	return wording_series(run, parts, SIZE_MAX);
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

/* "3 of 20 requirements". The counts of the schemes include those that do not apply. */
static const char *
word_share(report *run, size_t count, size_t applicable)
{
	g_autofree char *total = applicable == report_length(run->findings)
					 ? report_count(applicable, "requirement", "requirements")
					 : report_count(applicable, "applicable requirement",
							"applicable requirements");

	return report_format(run, "%zu of %s", count, total);
}

static const char *
word_gaps(report *run, size_t applicable, bool complete)
{
	const GPtrArray *gaps = run->by_status[REPORT_CONTROL_GAP];
	g_autoptr(GPtrArray) refs = g_ptr_array_new();
	const char *open =
		word_counts(run, run->findings, REPORT_INCONCLUSIVE, REPORT_EXTERNAL_OPINION);

	/* With one scheme an id is enough, unless it could be taken for a count. */
	report_each (const struct report_finding, gap, gaps)
		g_ptr_array_add(refs,
				(char *)(run->counts->len == 1 && g_ascii_isalpha(*gap->requirement)
						 ? gap->requirement
						 : gap->ref));

	g_autofree char *names =
		report_shorten(wording_series(run, refs, MOST_NAMED), LONGEST_NAMES);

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
		term.label = "Part of the review did not run. Correct that and run it again before "
			     "you base a decision on this report.";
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
			"stated. Within the scope given here, the evidence is ready for the "
			"assessor to review.",
			word_share(run, documented, applicable));
		term.tone = REPORT_TONE_STATED;
	} else {
		term.label = "Each requirement that applies is demonstrated. Within the scope "
			     "given here, the evidence is ready for the assessor to review.";
		term.tone = REPORT_TONE_GOOD;
	}
	return term;
}

/* The first question of an image review, if a requirement settles it; or NULL. */
static const char *
word_identity(report *run)
{
	enum report_status worst = REPORT_NOT_APPLICABLE;
	bool met = false;
	bool rollback = false;

	report_each (const struct report_finding, finding, run->findings)
		report_each (const struct report_need, need, finding->needs) {
			if (g_strcmp0(need->check, "image.deployed-is-reviewed") != 0)
				continue;
			worst = MIN(worst, need->status);
			met |= finding->status == REPORT_DOCUMENTED ||
			       finding->status == REPORT_DEMONSTRATED;
		}
	if (worst == REPORT_CONTROL_GAP)
		return "What is deployed does not match the reviewed image.";
	if (!met || (worst != REPORT_DOCUMENTED && worst != REPORT_DEMONSTRATED))
		return NULL;
	records_each (record, run, "image.identity")
		rollback |= assay_json_is(assay_record_data(record), "role", "rollback");
	return report_format(run, "The deployed image is the reviewed one%s%s.",
			     rollback ? ", or its rollback target" : "",
			     worst == REPORT_DOCUMENTED
				     ? ", though part of the evidence for that is only stated"
				     : "");
}

void
conclusion_write(report *run, bool complete)
{
	write_counts(run);

	struct term conclusion = conclude(run, complete);
	const char *identity = word_identity(run);

	run->conclusion = identity ? report_format(run, "%s %s", identity, conclusion.label)
				   : conclusion.label;
	run->tone = conclusion.tone;
}

void
conclusion_qualify(report *run, const char *sentence)
{
	run->conclusion = report_format(run, "%s %s", run->conclusion, sentence);
	if (run->tone == REPORT_TONE_GOOD || run->tone == REPORT_TONE_STATED)
		run->tone = REPORT_TONE_DOUBT;
}

void
conclusion_add_failures(report *run, const GPtrArray *checks)
{
	g_autoptr(GPtrArray) unasked = g_ptr_array_new();

	report_each (char, check, checks) {
		json_auto_t *one = json_pack("[s]", check);

		if (run->findings != NULL && findings_needing(run, one) == NULL)
			g_ptr_array_add(unasked, check);
	}
	if (unasked->len == 0)
		return;

	g_autofree char *count = report_count(unasked->len, "check fails", "checks fail");
	g_autofree char *names =
		report_shorten(wording_series(run, unasked, MOST_NAMED), LONGEST_NAMES);
	const char *text = report_format(run, "%s that no requirement asks for (%s)", count, names);

	/* A conclusion that reports control gaps does not read as all clear. */
	if (run->tone == REPORT_TONE_BAD)
		report_add(run, &run->caveats, text);
	else
		conclusion_qualify(run, report_format(run, "However, %s.", text));
}
