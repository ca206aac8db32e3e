/* What people must do or settle: the plan, the evidence request and the disagreement log. */
#include "internal.h"

#define MOST_REQUEST_LEADS 8
#define MOST_SIDE_LEADS 4

static const struct term request_kinds[] = {
	{ "change", "Change" },	    { "evidence", "Evidence" }, { "opinion", "Outside opinion" },
	{ "decision", "Decision" }, { NULL, "Action" },
};

static const struct term disagreement_kinds[] = {
	{ "dispute", "Open dispute", "doubt" },
	{ "not-applicable-failure", "Fails, though declared not applicable", "bad" },
	{ "conflict", "Configuration and observation differ", "bad" },
	{ NULL, "Disagreement", "doubt" },
};

/* Where to start on a request, or NULL. */
static json_t *
place_of(report *run, const json_t *request)
{
	json_auto_t *trace =
		report_trace(run, json_object_get(request, "evidence"), MOST_REQUEST_LEADS);
	json_auto_t *places = report_places(json_object_get(trace, "leads"));
	json_auto_t *origins = trace_nearest_first(places, report_text(request, "what"));

	return json_incref(json_object_get(json_array_get(origins, 0), "place"));
}

json_t *
rows_of_plan(report *run)
{
	json_auto_t *records = records_load(run, "request");
	json_t *rows = json_array();

	assay_json_each (record, records) {
		const json_t *request = assay_record_data(record);
		json_t *row = records_row(record, ASSAY_LIST("what", "kind", "blocks", "subjects"));

		if (assay_json_at(run->engagement, "/scope/subjects") == NULL)
			json_object_del(row, "subjects");
		json_object_set_new(row, "number", json_sprintf("%zu", record_index + 1));
		wording_set(row, "label", request_kinds, assay_json_string(request, "kind"));
		assay_json_set(row, "owner", assay_json_string_or(request, "owner", NOT_STATED));
		assay_json_set(row, "revisit_when",
			       assay_json_string_or(request, "revisit_when", NOT_STATED));
		json_object_set_new(row, "place", place_of(run, request));
		json_array_append_new(rows, row);
	}
	return rows;
}

json_t *
rows_of_evidence_request(report *run)
{
	json_t *rows = json_array();

	assay_json_each (row, report_rows(run, REPORT_PLAN))
		if (!assay_json_is(row, "kind", "change") &&
		    !assay_json_is(row, "kind", "decision"))
			json_array_append(rows, row);
	return rows;
}

/* Either side may be the configured one, so each record goes to the column of its basis. */
static void
add_side(report *run, json_t *row, const json_t *ids, bool by_basis)
{
	json_auto_t *trace = report_trace(run, ids, MOST_SIDE_LEADS);

	assay_json_each (lead, json_object_get(trace, "leads")) {
		const char *basis = report_text(lead, "basis");
		bool sided =
			by_basis && g_strv_contains(ASSAY_LIST("configured", "observed"), basis);
		const json_t *origin = json_array_get(json_object_get(lead, "origins"), 0);
		g_autofree char *what = report_lead_line(lead);
		g_autofree char *from = report_origin_line(origin, false);

		json_array_append_new(assay_json_ensure(row, sided ? basis : "other", json_array),
				      origin ? json_sprintf("%s, from %s", what, from)
					     : json_string(what));
	}
}

json_t *
rows_of_disagreements(report *run)
{
	json_auto_t *records = records_load(run, "disagreement");
	json_t *rows = json_array();

	assay_json_each (record, records) {
		const json_t *entry = assay_record_data(record);
		bool conflict = assay_json_is(entry, "kind", "conflict");
		json_t *row = records_row(record, ASSAY_LIST("what", "by", "subjects"));

		wording_set(row, "state", disagreement_kinds, assay_json_string(entry, "kind"));
		if (assay_json_true(entry, "resolved")) {
			assay_json_set(row, "state", "Resolved dispute");
			assay_json_set(row, "tone", "neutral");
		}
		assay_json_set(row, "about",
			       assay_json_string_or(entry, "requirement",
						    assay_json_string(entry, "check")));
		add_side(run, row, json_object_get(entry, "evidence"), conflict);
		add_side(run, row, json_object_get(entry, "counterevidence"), conflict);

		/* The record's own words would repeat both sides. */
		if (json_object_get(row, "configured") && json_object_get(row, "observed"))
			assay_json_set(row, "what", "The two disagree, and the failure stands.");
		json_array_append_new(rows, row);
	}
	return rows;
}
