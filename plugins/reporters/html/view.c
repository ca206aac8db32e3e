#include "view.h"

#include "diagrams.h"
#include "gap-map.h"
#include "tables.h"

#include <common/report/sandboxes.h>

#define NEXT_ACTIONS 3
#define EXAMPLES 3

/* Printed, the gap map runs to many pages, so what the client must act on comes before it. */
#define BEFORE_GAP_MAP 4

static const enum report_section_id order[] = {
	REPORT_OWN_FINDINGS, REPORT_BASELINE,	   REPORT_PLAN,	    REPORT_EVIDENCE_REQUEST,
	REPORT_WORKLOADS,    REPORT_CHAIN,	   REPORT_BOUNDARY, REPORT_CHANGES,
	REPORT_RETEST,	     REPORT_DISAGREEMENTS, REPORT_CHECKS,   REPORT_SOURCES,
	REPORT_UNTESTED,
};

static json_t *
texts_new(const GPtrArray *texts)
{
	return tables_texts(report_cell_of_list(texts), 0, SIZE_MAX);
}

/* Those that the engagement leaves out share one row. */
static json_t *
facts_new(const GPtrArray *facts)
{
	g_autoptr(GPtrArray) given = g_ptr_array_new();
	g_autoptr(GPtrArray) absent = g_ptr_array_new();

	report_each (struct report_fact, fact, facts)
		if (g_str_equal(fact->text, NOT_STATED))
			g_ptr_array_add(absent, (char *)fact->label);
		else
			g_ptr_array_add(given, fact);

	g_autofree char *labels = report_join(absent, ", ", SIZE_MAX);
	struct report_fact rest = { "Not stated", labels };

	if (absent->len > 0)
		g_ptr_array_add(given, &rest);
	return report_facts_json(given);
}

static void
set_examples(json_t *view, const GPtrArray *findings)
{
	size_t shown = MIN(report_length(findings), EXAMPLES);

	for (size_t i = 0; i < shown; i++) {
		const struct report_finding *finding = report_item(findings, i);
		g_autofree char *title = report_verdict_title(finding);

		json_array_append_new(assay_json_ensure(view, "examples", json_array),
				      json_pack("{s:o,s:s,s:s*}", "anchor", tables_anchor(finding),
						"requirement", finding->requirement, "title",
						title));
	}
	if (shown > 0) {
		const struct report_finding *first = report_item(findings, 0);

		assay_json_set(view, "status", report_statuses[first->status].name);
	}
	json_object_set_new(view, "others",
			    json_integer((json_int_t)(report_length(findings) - shown)));
}

/* Findings are named under the first so many claims. */
static json_t *
claims_new(const GPtrArray *claims, size_t with_examples)
{
	json_t *views = json_array();

	report_each (const struct report_claim, claim, claims) {
		json_t *view = json_pack("{s:s,s:s}", "tone", report_tone_name(claim->tone), "text",
					 claim->text);

		if (claim_index < with_examples)
			set_examples(view, claim->findings);
		json_array_append_new(views, view);
	}
	return views;
}

json_t *
view_front(report *run)
{
	report_read_sandboxes(run);

	json_t *page =
		json_pack("{s:s,s:s,s:s,s:s,s:s,s:s}", "title", run->title, "kind", run->kind,
			  "date", run->date, "version", run->version, "conclusion", run->conclusion,
			  "tone", report_tone_name(run->tone));

	assay_json_set(page, "reach", run->boundary);
	if (run->since != NULL)
		json_object_set_new(page, "since",
				    json_pack("{s:s,s:s,s:b}", "text", run->since, "tone",
					      report_tone_name(run->since_tone), "listed",
					      report_shows(run, REPORT_BASELINE)));
	report_each (const struct report_alert, alert, run->alerts)
		json_array_append_new(
			assay_json_ensure(page, "alerts", json_array),
			json_pack("{s:s,s:s}", "title", alert->title, "text", alert->text));
	report_each (const struct report_question, asked, run->questions)
		json_array_append_new(assay_json_ensure(page, "questions", json_array),
				      json_pack("{s:s,s:s}", "missing", asked->missing, "question",
						asked->question));
	report_each (const struct report_offer, offer, run->offers)
		json_array_append_new(assay_json_ensure(page, "offers", json_array),
				      json_pack("{s:s,s:s,s:o}", "title", offer->title, "text",
						offer->text, "facts",
						report_facts_json(offer->schemes)));
	report_each (const struct report_scheme, scheme, run->schemes)
		json_array_append_new(
			assay_json_ensure(page, "schemes", json_array),
			json_pack("{s:s,s:s*}", "id", scheme->id, "notice", scheme->notice));
	report_each (const struct report_summary, summary, run->summaries)
		json_array_append_new(assay_json_ensure(page, "summaries", json_array),
				      json_pack("{s:s,s:o}", "heading", summary->heading,
						"paragraphs", texts_new(summary->paragraphs)));

	/* There is room for examples of each claim of support, but of only the worst of the gaps.
	 */
	json_object_set_new(page, "supported", claims_new(run->supported, SIZE_MAX));
	json_object_set_new(page, "unsupported", claims_new(run->unsupported, 1));
	json_object_set_new(page, "caveats", texts_new(run->caveats));
	json_object_set_new(page, "statements", texts_new(run->statements));
	json_object_set_new(page, "counts", report_facts_json(run->counts));
	json_object_set_new(page, "decision", report_facts_json(run->decision));
	json_object_set_new(page, "examined", facts_new(run->examined));
	json_object_set_new(page, "framing", facts_new(run->framing));
	json_object_set_new(page, "terms", report_facts_json(run->terms));
	return page;
}

static json_t *
request_new(void *run, const void *item)
{
	const struct report_request *request = item;

	return json_pack("{s:o,s:s,s:s,s:s,s:s,s:o,s:s*,s:o,s:s}", "further",
			 texts_new(request->further), "number", request->number, "what",
			 request->what, "label", request->kind_label, "owner", request->owner,
			 "subjects", texts_new(request->row.subjects), "place", request->place,
			 "refs", tables_links(run, report_cell_of_list(request->blocks)),
			 "revisit_when", request->revisit_when);
}

static char *
owner_of(const void *request)
{
	return g_strdup(((const struct report_request *)request)->owner);
}

static json_t *
plan_by_owner(report *run, template_renderer *renderer, const GPtrArray *rows)
{
	g_autoptr(GPtrArray) groups = report_groups(rows, owner_of);
	json_t *owners = json_array();

	report_each (GPtrArray, requests, groups) {
		const struct report_request *first = report_item(requests, 0);

		json_array_append_new(
			owners,
			json_pack("{s:s,s:s,s:o}", "owner", first->owner, "number", first->number,
				  "requests", template_list(renderer, requests, request_new, run)));
	}
	return owners;
}

static json_t *
section_new(report *run, template_renderer *renderer, enum report_section_id id, GHashTable *cited)
{
	const struct report_section *section = &report_sections[id];
	const GPtrArray *rows = report_rows(run, id);
	json_t *part = json_pack("{s:s,s:s,s:s}", "id", section->id, "title", section->title,
				 "introduction",
				 report_length(rows) ? section->introduction : section->none);

	if (id == REPORT_PLAN)
		json_object_set_new(part, "owners", plan_by_owner(run, renderer, rows));
	else if (id == REPORT_EVIDENCE_REQUEST)
		json_object_set_new(part, "asked", plan_by_owner(run, renderer, rows));
	else if (report_length(rows) > 0)
		json_object_set_new(
			part, "table",
			tables_table(run, renderer, id, id == REPORT_SOURCES ? cited : NULL));
	if (id == REPORT_CHAIN)
		json_object_set_new(part, "chains", diagrams_of_chain(run, rows));
	if (id == REPORT_BOUNDARY)
		json_object_set_new(part, "boundaries", diagrams_of_boundary(run, rows));
	return part;
}

json_t *
view_new(report *run, template_renderer *renderer)
{
	g_autoptr(GHashTable) cited = g_hash_table_new(g_str_hash, g_str_equal);
	json_t *page = view_front(run);

	if (report_only_asks(run))
		return page;
	run->most_targets = TABLES_MOST_SHOWN + TABLES_MOST_FOLDED;
	gap_map_add(run, renderer, page, cited);
	report_each (const struct report_request, request, report_rows(run, REPORT_PLAN))
		if (request_index < NEXT_ACTIONS)
			json_array_append_new(assay_json_ensure(page, "next", json_array),
					      request_new(run, request));

	/* The gap map shows a check's first few targets; the list of checks has room for more. */
	for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
		if (report_shows(run, order[i]) || report_length(report_rows(run, order[i])) > 0)
			json_array_append_new(
				assay_json_ensure(page, i < BEFORE_GAP_MAP ? "opening" : "sections",
						  json_array),
				section_new(run, renderer, order[i], cited));
	return page;
}
