/* What people must do or settle: the plan, the evidence request and the disagreement log. */
#include "internal.h"

#define MOST_REQUEST_LEADS 8
#define MOST_FIXES 4
#define MOST_SIDE_LEADS 4

static const struct {
	const char *name;
	const char *label;
} request_kinds[] = {
	[REPORT_ASKS_OTHER] = { NULL, "Action" },
	[REPORT_ASKS_CHANGE] = { "change", "Change" },
	[REPORT_ASKS_EVIDENCE] = { "evidence", "Evidence" },
	[REPORT_ASKS_OPINION] = { "opinion", "Outside opinion" },
	[REPORT_ASKS_DECISION] = { "decision", "Decision" },
};

static const struct term disagreement_kinds[] = {
	{ "dispute", "Open dispute", REPORT_TONE_DOUBT },
	{ "verified-failure", "Fails, though said to be verified", REPORT_TONE_BAD },
	{ "not-applicable-failure", "Fails, though declared not applicable", REPORT_TONE_BAD },
	{ "conflict", "Configuration and observation differ", REPORT_TONE_BAD },
	{ "answer", "The evidence contradicts the answer", REPORT_TONE_BAD },
	{ NULL, "Disagreement", REPORT_TONE_DOUBT },
};

static enum report_request_kind
kind_of(const json_t *request)
{
	for (enum report_request_kind kind = 0; kind < G_N_ELEMENTS(request_kinds); kind++)
		if (assay_json_is(request, "kind", request_kinds[kind].name))
			return kind;
	return REPORT_ASKS_OTHER;
}

/* Where to start on a request, or NULL. */
static const char *
place_of(report *run, const json_t *request)
{
	g_autoptr(GPtrArray) leads =
		report_trace(run, records_list(run, request, "evidence"), MOST_REQUEST_LEADS, NULL);
	g_autoptr(GPtrArray) places = report_places(leads);
	const struct report_lead *first = report_item(leads, 0);

	/* The failure often names the file at fault where the request does not. */
	g_autofree char *text =
		g_strjoin(" ", report_text(request, "what"),
			  first && first->tone == REPORT_TONE_BAD ? first->text : NULL, NULL);
	const struct report_origin *nearest = trace_nearest(places, text);

	return nearest ? nearest->place : NULL;
}

/* "WORKLOAD (FILE:LINE, FIELD)", as far as those are known. */
static const char *
word_fix(report *run, const json_t *fix)
{
	const char *workload = assay_json_string(fix, "workload");
	const char *setting = trace_word_setting(run, fix);

	if (workload == NULL || setting == NULL)
		return report_keep(run, workload ?: setting ?: "");
	return report_format(run, "%s (%s)", workload, setting);
}

static void
add_fixes(report *run, struct report_request *request, const json_t *fixes)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new();

	assay_json_each (fix, fixes) {
		g_ptr_array_add(all, (char *)word_fix(run, fix));
		if (fix_index >= MOST_FIXES)
			report_add(run, &request->further, all->pdata[fix_index]);
		if (assay_json_string(fix, "file") != NULL)
			request->place = NULL;
	}

	g_autofree char *first = report_join(all, "; ", MOST_FIXES);

	request->what =
		all->len == 0
			? request->instruction
			: report_format(run, "%s This applies to %s%s.", request->instruction,
					first,
					request->further ? ", all listed in the JSON report" : "");
}

GPtrArray *
rows_of_plan(report *run)
{
	bool with_subjects = assay_json_at(run->state->engagement, "/scope/subjects") != NULL;
	GPtrArray *rows = NULL;

	records_each (record, run, "request") {
		const json_t *data = assay_record_data(record);
		struct report_request *request = report_new(run, struct report_request);

		*request = (struct report_request){
			.row = records_row(run, record),
			.number = report_format(run, "%zu", report_length(rows) + 1),
			.kind = kind_of(data),
			.kind_name = records_line(run, data, "kind"),
			.kind_label = request_kinds[kind_of(data)].label,
			.instruction = records_line(run, data, "what"),
			.owner = records_string(run, data, "owner") ?: NOT_STATED,
			.place = place_of(run, data),
			.blocks = records_list(run, data, "blocks"),
			.revisit_when = records_string(run, data, "revisit_when") ?: NOT_STATED,
		};
		add_fixes(run, request, json_object_get(data, "fixes"));
		if (!with_subjects)
			request->row.subjects = NULL;
		else if (json_object_get(data, "subjects") != NULL)
			request->row.subjects = records_list(run, data, "subjects");
		report_add(run, &rows, request);
	}
	return rows;
}

GPtrArray *
rows_of_evidence_request(report *run)
{
	GPtrArray *rows = NULL;

	report_each (const struct report_request, request, report_rows(run, REPORT_PLAN))
		if (request->kind != REPORT_ASKS_CHANGE && request->kind != REPORT_ASKS_DECISION)
			report_add(run, &rows, request);
	return rows;
}

/* Either side may be the configured one, so each record goes to the column of its basis. */
static void
add_side(report *run, struct report_disagreement *entry, const GPtrArray *ids, bool by_basis)
{
	g_autoptr(GPtrArray) leads = report_trace(run, ids, MOST_SIDE_LEADS, NULL);
	GPtrArray **columns[] = { [ASSAY_STATED] = &entry->other,
				  [ASSAY_CONFIGURED] = &entry->configured,
				  [ASSAY_OBSERVED] = &entry->observed };

	report_each (const struct report_lead, lead, leads) {
		const struct report_origin *origin = report_item(lead->origins, 0);
		g_autofree char *what = report_lead_line(lead);
		g_autofree char *from = origin ? report_origin_line(origin, false) : NULL;

		report_add(run, by_basis ? columns[lead->basis] : &entry->other,
			   from ? report_format(run, "%s, from %s", what, from)
				: report_keep(run, what));
	}
}

size_t
disagreements_count_contradictions(report *run)
{
	size_t count = 0;

	records_each (record, run, "disagreement") {
		const json_t *data = assay_record_data(record);

		count += wording_find(disagreement_kinds, assay_json_string(data, "kind"))->tone ==
			 REPORT_TONE_BAD;
	}
	return count;
}

GPtrArray *
rows_of_disagreements(report *run)
{
	GPtrArray *rows = NULL;

	records_each (record, run, "disagreement") {
		const json_t *data = assay_record_data(record);
		bool conflict = assay_json_is(data, "kind", "conflict");
		struct report_grounds grounds = records_grounds(run, data);
		struct report_disagreement *entry = report_new(run, struct report_disagreement);

		entry->row = records_row(run, record);
		if (json_object_get(data, "subjects") != NULL)
			entry->row.subjects = records_list(run, data, "subjects");
		wording_state(run, &entry->row, disagreement_kinds,
			      assay_json_string(data, "kind"));
		if (assay_json_true(data, "resolved")) {
			entry->row.state = "Resolved dispute";
			entry->row.tone = REPORT_TONE_NEUTRAL;
		}
		entry->about = records_string(run, data, "requirement")
				       ?: records_string(run, data, "check");
		entry->by = records_line(run, data, "by");
		add_side(run, entry, grounds.evidence, conflict);
		add_side(run, entry, grounds.counterevidence, conflict);

		/* The record's own words would repeat both sides. */
		entry->what = entry->configured && entry->observed
				      ? "They disagree, so the failing result counts."
				      : records_line(run, data, "what");
		report_add(run, &rows, entry);
	}
	return rows;
}
