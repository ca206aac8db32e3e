/* What a reader needs before the gap map: the frame of the engagement, and what may be concluded.
 */
#include "internal.h"

#include <string.h>

static const char *const statements[] = {
	"Acceptance is the assessor's decision. This report is not a certification.",
	"Untested surfaces are outside the conclusion.",
	"Bounded tests cannot show escape to be impossible.",
	NULL,
};

/* Each name is a pointer into the engagement. */
static const struct term decision[] = {
	{ "/decision", "Decision" },
	{ "/trigger", "Prompted by" },
	{ NULL },
};

static const struct term examined[] = {
	{ "/scope/workflow", "Workflow" },
	{ "/scope/boundary", "Boundary" },
	{ "/scope/environment", "Environment" },
	{ "/scope/excluded", "Excluded" },
	{ "/scope/exceptions", "Exceptions" },
	{ "/scope/selection", "Why these cases" },
	{ NULL },
};

static const struct term framing[] = {
	{ "/owner", "Owner" },
	{ "/assessor", "Assessor" },
	{ "/eligible_reviewers", "Eligible reviewers" },
	{ "/hypothesis", "Hypothesis" },
	{ "/consequence", "Cost of a wrong decision" },
	{ "/tradeoff", "Tradeoff" },
	{ NULL },
};

static const struct term terms[] = {
	{ "/handling", "Handling" },
	{ "/retention", "Retention" },
	{ NULL },
};

/* Each follows a count of requirements. */
static const struct {
	enum report_status status;
	const char *one;
	const char *many;
} claims[] = {
	{ REPORT_CONTROL_GAP, "requirement has a control gap", "requirements have a control gap" },
	{ REPORT_INCONCLUSIVE, "requirement is inconclusive", "requirements are inconclusive" },
	{ REPORT_EVIDENCE_GAP, "requirement lacks evidence", "requirements lack evidence" },
	{ REPORT_EXTERNAL_OPINION, "requirement needs an outside opinion",
	  "requirements need an outside opinion" },
	{ REPORT_DEMONSTRATED, "requirement is demonstrated", "requirements are demonstrated" },
	{ REPORT_DOCUMENTED, "requirement is documented, but not demonstrated",
	  "requirements are documented, but not demonstrated" },
};

static size_t
count_of(const report *run, enum report_status status)
{
	return report_length(run->by_status[status]);
}

static void
quote_engagement(report *run, GPtrArray **facts, const struct term *settings)
{
	for (const struct term *setting = settings; setting->name; setting++) {
		g_autofree char *text = records_join(
			assay_json_at(run->state->engagement, setting->name), "; ", SIZE_MAX);

		wording_fact(run, facts, setting->label, *g_strstrip(text) ? text : NOT_STATED);
	}
}

static void
write_frame(report *run)
{
	const json_t *subjects = assay_json_at(run->state->engagement, "/scope/subjects");
	const json_t *permit = json_object_get(run->state->engagement, "authorisation");

	quote_engagement(run, &run->decision, decision);
	quote_engagement(run, &run->examined, examined);
	quote_engagement(run, &run->framing, framing);
	quote_engagement(run, &run->terms, terms);
	if (json_array_size(subjects) > 0) {
		g_autofree char *text = records_join(subjects, ", ", SIZE_MAX);

		wording_fact(run, &run->examined, "Subjects, judged separately", text);
	}
	wording_fact(run, &run->examined, "Compared with the run", run->baseline);
	if (permit != NULL) {
		const char *where = assay_json_string(permit, "environment");
		g_autofree char *text = g_strdup_printf(
			"%s%s%s, until %s", report_text(permit, "by"), where ? ", in " : "",
			where ? where : "", report_text(permit, "until"));

		wording_fact(run, &run->framing, "Probes authorised by", text);
	}
}

static void
write_schemes(report *run)
{
	records_each (record, run, "scheme") {
		const json_t *data = assay_record_data(record);
		struct report_scheme *scheme = report_new(run, struct report_scheme);

		scheme->id = records_line(run, data, "id");
		scheme->notice = records_string(run, data, "notice");
		report_add(run, &run->schemes, scheme);

		gint64 number;
		g_autofree char *reading =
			assay_json_integer(data, "reading", &number)
				? g_strdup_printf(", reading %" G_GINT64_FORMAT, number)
				: NULL;
		g_autofree char *name = g_strdup_printf(
			"%s (%s), revision %s; as read by: %s%s",
			assay_json_string_or(data, "title", "Untitled scheme"), scheme->id,
			assay_json_string_or(data, "revision", NOT_STATED),
			assay_json_string_or(data, "interpreter", NOT_STATED), reading ?: "");

		wording_fact(run, &run->examined, "Scheme", name);
	}
}

static void
add_claim(report *run, GPtrArray **list, struct report_claim claim)
{
	struct report_claim *kept = report_new(run, struct report_claim);

	*kept = claim;
	report_add(run, list, kept);
}

static void
write_claims(report *run)
{
	for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
		const struct report_status_words *status = &report_statuses[claims[i].status];
		size_t count = count_of(run, claims[i].status);
		char *text = report_count(count, claims[i].one, claims[i].many);
		struct report_claim claim = { status->tone, report_take(run, text),
					      run->by_status[claims[i].status] };

		if (count > 0)
			add_claim(run, status->open ? &run->unsupported : &run->supported, claim);
	}
	if (run->supported == NULL)
		add_claim(run, &run->supported,
			  (struct report_claim){ REPORT_TONE_NEUTRAL,
						 "No requirement is shown to be met" });
	if (run->unsupported == NULL)
		add_claim(run, &run->unsupported,
			  (struct report_claim){
				  REPORT_TONE_NEUTRAL,
				  run->findings ? "Anything beyond the requirements judged here"
						: "Any conclusion about any requirement" });
}

void
front_add_caveat(report *run, size_t count, const char *one, const char *many)
{
	if (count > 0)
		report_add(run, &run->caveats, report_take(run, report_count(count, one, many)));
}

static size_t
count_rows(report *run, enum report_section_id id, enum report_tone tone)
{
	size_t count = 0;

	report_each (const struct report_row, row, report_rows(run, id))
		count += row->tone == tone;
	return count;
}

static void
write_selections(report *run)
{
	records_each (record, run, "scheme") {
		const json_t *data = assay_record_data(record);
		gint64 outside, total;

		if (assay_json_integer(data, "outside", &outside) &&
		    assay_json_integer(data, "total", &total))
			report_add(run, &run->statements,
				   report_format(
					   run,
					   "The selection for %s leaves out %lld of the %lld %s.",
					   report_text(data, "id"), (long long)outside,
					   (long long)total,
					   assay_json_string_or(data, "counted", "requirements")));
	}
}

static void
write_caveats(report *run)
{
	size_t accepted = 0;
	size_t declared = 0;
	size_t changes = 0;

	report_each (const struct report_change, change, report_rows(run, REPORT_CHANGES))
		changes += 1 + report_length(change->files);

	/* A scheme may ask about none of these, and a reader must still hear of them. */
	front_add_caveat(run, changes,
			 "difference was found between the deployed image and the reviewed one",
			 "differences were found between the deployed image and the reviewed one");
	front_add_caveat(run, count_rows(run, REPORT_CHAIN, REPORT_TONE_BAD),
			 "link of the supply chain is contradicted",
			 "links of the supply chain are contradicted");
	front_add_caveat(run, count_rows(run, REPORT_BOUNDARY, REPORT_TONE_BAD),
			 "probe case reached what should be denied",
			 "probe cases reached what should be denied");
	front_add_caveat(run, count_rows(run, REPORT_UNTESTED, REPORT_TONE_DOUBT),
			 "item could not be examined", "items could not be examined");
	front_add_caveat(run, disagreements_count_contradictions(run),
			 "claim or setting is contradicted by the evidence",
			 "claims or settings are contradicted by the evidence");
	report_each (const struct report_finding, finding, run->findings)
		accepted += finding->accepted;
	front_add_caveat(run, accepted, "gap is accepted by its owner, and is still a gap",
			 "gaps are accepted by their owners, and are still gaps");
	report_each (const struct report_finding, finding, run->by_status[REPORT_NOT_APPLICABLE])
		declared += finding->decided != NULL;
	front_add_caveat(run, declared, "requirement was declared not applicable",
			 "requirements were declared not applicable");
	boundary_summarise(run);
	sources_summarise(run);
	imports_summarise(run);
}

static const char *
kind_of(const report *run)
{
	if (report_only_asks(run))
		return "Clarification request";
	return assay_json_is(run->state->engagement, "purpose", "readiness") ? "Readiness review"
									     : "Technical review";
}

void
front_write_notices(report *run)
{
	g_autofree char *caveats = report_join(run->caveats, ". ", SIZE_MAX);
	g_autofree char *caution = *caveats ? g_strconcat(caveats, ".", NULL) : NULL;
	g_autofree char *limits = report_join(run->statements, " ", SIZE_MAX);

	run->notices = NULL;
	wording_fact(run, &run->notices, "Conclusion", run->conclusion);
	wording_fact(run, &run->notices, "The boundary", run->boundary);
	report_add_all(run, &run->notices, run->counts);
	wording_fact(run, &run->notices, "What changed", run->since);
	wording_fact(run, &run->notices, "Baseline", run->baseline);
	report_each (const struct report_summary, summary, run->summaries)
		wording_fact(run, &run->notices, summary->heading, summary->text);
	wording_fact(run, &run->notices, "Caution", caution);
	wording_fact(run, &run->notices, "Limits", limits);
	report_each (const struct report_offer, offer, run->offers) {
		wording_fact(run, &run->notices, offer->title, offer->text);
		report_add_all(run, &run->notices, offer->schemes);
	}
	report_each (const struct report_scheme, scheme, run->schemes) {
		g_autofree char *label = g_strconcat("About ", scheme->id, NULL);

		wording_fact(run, &run->notices, label, scheme->notice);
	}
	report_add_all(run, &run->notices, run->terms);
}

void
front_write(report *run)
{
	const char *name = report_text(run->state->engagement, "name");

	conclusion_write(run, alerts_write(run));
	run->title = name[strspn(name, " ")] ? name : "Unnamed engagement";
	run->kind = kind_of(run);
	run->date = report_text(run->step->context, "date");
	run->version = report_text(run->step->context, "version");
	for (const char *const *statement = statements; *statement; statement++)
		report_add(run, &run->statements, *statement);
	write_frame(run);
	write_schemes(run);
	if (!report_only_asks(run)) {
		write_claims(run);
		write_selections(run);
		write_caveats(run);
		assessor_summarise(run);
	}
	front_write_notices(run);
}
