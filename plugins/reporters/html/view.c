#include "view.h"

#include "diagrams.h"
#include "tables.h"

#include <common/report/trace.h>

/* The records that the whole gap map describes are shared out among its needs, so that the page
 * stays light however many requirements and containers there are. */
#define LEAD_BUDGET 5000
#define FEWEST_LEADS 2
#define MOST_LEADS 25

#define NEXT_ACTIONS 3
#define EXAMPLES 3

struct view {
	report *run;
	json_t *page;
	json_t *cited; /* the ids of the inputs to which the gap map links */
	size_t most_leads;
};

static const enum report_section_id order[] = {
	REPORT_CHAIN,	REPORT_BOUNDARY,	 REPORT_CHANGES,       REPORT_RETEST,
	REPORT_PLAN,	REPORT_EVIDENCE_REQUEST, REPORT_DISAGREEMENTS, REPORT_CHECKS,
	REPORT_SOURCES, REPORT_UNTESTED,
};

static json_t *
trace_of(struct view *view, const json_t *ids)
{
	json_t *trace = report_trace(view->run, ids, view->most_leads);
	size_t more = (size_t)json_integer_value(json_object_get(trace, "more"));
	g_autofree char *text = more ? report_count(more, "more record", "more records") : NULL;

	assay_json_set(trace, "more_text", text);
	assay_json_each (lead, json_object_get(trace, "leads"))
		assay_json_each (origin, json_object_get(lead, "origins"))
			if (assay_json_string(origin, "input") != NULL)
				json_object_set_new(view->cited, report_text(origin, "input"),
						    json_true());
	return trace;
}

/* Sets "for" and "against" from the holder's records, less those skipped, and notes all as shown.
 */
static void
add_traces(struct view *view, json_t *holder, const json_t *skipped, json_t *shown)
{
	static const char *const sides[][2] = { { "evidence", "for" },
						{ "counterevidence", "against" } };

	for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
		json_auto_t *ids = json_array();

		assay_json_each (id, json_object_get(holder, sides[i][0])) {
			if (json_object_get(skipped, json_string_value(id)) == NULL)
				json_array_append(ids, id);
			json_object_set_new(shown, json_string_value(id), json_true());
		}
		if (json_array_size(ids) > 0)
			json_object_set_new(holder, sides[i][1], trace_of(view, ids));
	}
}

static void
trace_findings(struct view *view)
{
	size_t needs = 1;

	assay_json_each (finding, view->run->findings)
		needs += json_array_size(json_object_get(finding, "needs"));
	view->most_leads = CLAMP(LEAD_BUDGET / needs, FEWEST_LEADS, MOST_LEADS);
	assay_json_each (finding, view->run->findings) {
		json_auto_t *shown = json_object();

		assay_json_each (need, json_object_get(finding, "needs")) {
			add_traces(view, need, NULL, shown);
			if (assay_json_is(finding, "detail", report_text(need, "detail")))
				json_object_del(need, "detail");
		}
		add_traces(view, finding, shown, shown);
	}
}

/* A filter is offered only if it has a choice to make. */
static void
add_filter(struct view *view, const char *key, const char *label)
{
	json_auto_t *seen = json_object();
	json_auto_t *choices = json_array();

	assay_json_each (finding, view->run->findings) {
		const char *choice = report_text(finding, key);

		if (*choice != '\0' && json_object_get(seen, choice) == NULL)
			assay_json_append(choices, choice);
		json_object_set_new(seen, choice, json_true());
	}
	if (json_object_size(seen) > 1)
		json_array_append_new(
			assay_json_ensure(view->page, "filters", json_array),
			json_pack("{s:s,s:s,s:O}", "key", key, "label", label, "choices", choices));
}

/* Sets key to the first few items, and rest to the number of the others. */
static void
set_examples(json_t *object, const char *key, const char *rest, const json_t *items)
{
	size_t count = json_array_size(items);

	json_object_set_new(object, rest, json_integer((json_int_t)(count - MIN(count, EXAMPLES))));
	json_object_set_new(object, key, tables_slice(items, 0, EXAMPLES));
}

/* There is room to name findings under each claim of support, but under only the worst of the gaps.
 */
static void
add_examples(const report *run)
{
	json_t *worst = json_array_get(report_part(run, "unsupported"), 0);

	assay_json_each (claim, report_part(run, "supported"))
		set_examples(claim, "examples", "others", json_object_get(claim, "findings"));
	set_examples(worst, "examples", "others", json_object_get(worst, "findings"));
}

static void
add_actions(report *run)
{
	assay_json_each (request, report_rows(run, REPORT_PLAN))
		assay_json_each (ref, json_object_get(request, "blocks")) {
			json_t *finding = json_object_get(run->by_ref, json_string_value(ref));

			if (finding != NULL)
				json_array_append(assay_json_ensure(finding, "actions", json_array),
						  request);
		}
	assay_json_each (finding, run->findings)
		set_examples(finding, "actions", "other_actions",
			     json_object_get(finding, "actions"));
}

static json_t *
plan_by_owner(const report *run, const json_t *requests)
{
	json_auto_t *by_name = json_object();
	json_t *owners = json_array();

	assay_json_each (request, requests) {
		const char *name = report_text(request, "owner");
		json_t *owner = assay_json_ensure(by_name, name, json_object);

		if (json_object_size(owner) == 0) {
			assay_json_set(owner, "owner", name);
			json_array_append(owners, owner);
		}
		json_object_set_new(request, "refs",
				    tables_links(run, json_object_get(request, "blocks")));
		json_array_append(assay_json_ensure(owner, "requests", json_array), request);
	}
	return owners;
}

static json_t *
section_new(const struct view *view, enum report_section_id id)
{
	const struct report_section *section = &report_sections[id];
	const json_t *rows = report_rows(view->run, id);
	json_t *part = json_pack("{s:s,s:s,s:s}", "id", section->id, "title", section->title,
				 "introduction",
				 json_array_size(rows) ? section->introduction : section->none);

	if (id == REPORT_PLAN)
		json_object_set_new(part, "owners", plan_by_owner(view->run, rows));
	else if (json_array_size(rows) > 0)
		json_object_set_new(part, "table",
				    tables_table(view->run, section, rows,
						 id == REPORT_SOURCES ? view->cited : NULL));
	if (id == REPORT_CHAIN)
		json_object_set_new(part, "chains", diagrams_of_chain(rows));
	if (id == REPORT_BOUNDARY)
		json_object_set_new(part, "boundaries", diagrams_of_boundary(rows));
	return part;
}

json_t *
view_new(report *run)
{
	json_auto_t *cited = json_object();
	struct view view = { run, json_copy(run->front), cited };
	json_t *sections = assay_json_ensure(view.page, "sections", json_array);

	if (report_only_asks(run))
		return view.page;
	trace_findings(&view);
	add_filter(&view, "scheme", "Scheme");
	add_filter(&view, "owner", "Owner");
	add_examples(run);
	add_actions(run);
	json_object_set(view.page, "findings", run->findings);
	json_object_set_new(view.page, "next",
			    tables_slice(report_rows(run, REPORT_PLAN), 0, NEXT_ACTIONS));

	/* The gap map shows a check's first few targets; the list of checks has room for more. */
	for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
		if (report_shows(run, order[i]) || json_array_size(report_rows(run, order[i])) > 0)
			json_array_append_new(sections, section_new(&view, order[i]));
	return view.page;
}
