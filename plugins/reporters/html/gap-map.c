#include "gap-map.h"

#include "evidence.h"
#include "tables.h"
#include "targets.h"

#define WORDED_ACTIONS 3

/* A row of another section that names a finding, and the next such row. */
struct mention {
	const void *row;
	const struct mention *next;
};

/* Each array gives the first mention of a finding, by its index. */
struct gap_map {
	struct evidence_budget budget;
	bool lists_targets;
	const struct mention **requests;
	const struct mention **links;
	const struct mention **cases;
};

/* A new list of the ids that no need of the finding cites; the others are shown with their need. */
static GPtrArray *
own_ids(GHashTable *shown, const GPtrArray *ids)
{
	GPtrArray *own = g_ptr_array_new();

	report_each (char, id, ids)
		if (g_hash_table_add(shown, id))
			g_ptr_array_add(own, id);
	return own;
}

static void
mark_shown(GHashTable *shown, const GPtrArray *ids)
{
	report_each (char, id, ids)
		g_hash_table_add(shown, id);
}

static void
grounds_clear(struct report_grounds *grounds)
{
	g_ptr_array_unref(grounds->evidence);
	g_ptr_array_unref(grounds->counterevidence);
}

/* For grounds_clear. */
static struct report_grounds
own_grounds(const struct report_finding *finding)
{
	g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
	struct report_grounds own;

	report_each (const struct report_need, need, finding->needs) {
		mark_shown(shown, need->grounds.evidence);
		mark_shown(shown, need->grounds.counterevidence);
	}
	own.evidence = own_ids(shown, finding->grounds.evidence);
	own.counterevidence = own_ids(shown, finding->grounds.counterevidence);
	return own;
}

static void
set_grounds(struct gap_map *map, json_t *view, const struct report_finding *finding,
	    const struct report_grounds *grounds, bool of_check)
{
	bool by_target = of_check && map->lists_targets;

	json_object_set_new(view, "for",
			    evidence_new(&map->budget, finding, grounds->evidence, by_target));
	json_object_set_new(
		view, "against",
		evidence_new(&map->budget, finding, grounds->counterevidence, by_target));
}

static json_t *
status_new(enum report_status status)
{
	const struct report_status_words *words = &report_statuses[status];

	return json_pack("{s:s,s:s,s:s,s:b}", "status", words->name, "label", words->label, "tone",
			 report_tone_name(words->tone), "open", words->open);
}

static json_t *
need_new(const struct report_need *need)
{
	json_t *view = status_new(need->status);

	assay_json_set(view, "heading", need->heading);
	assay_json_set(view, "detail", need->detail);
	report_each (const struct report_need, branch, need->branches)
		json_array_append_new(assay_json_ensure(view, "branches", json_array),
				      need_new(branch));
	return view;
}

static json_t *
needs_new(struct gap_map *map, const struct report_finding *finding)
{
	json_t *views = json_array();

	report_each (const struct report_need, need, finding->needs) {
		json_t *view = need_new(need);

		if (g_strcmp0(finding->detail, need->detail) == 0)
			json_object_del(view, "detail");
		set_grounds(map, view, finding, &need->grounds, need->check != NULL);
		json_array_append_new(views, view);
	}
	return views;
}

static json_t *
facts_new(const struct report_finding *finding)
{
	json_t *facts = json_array();

	for (enum report_field field = 0; field < REPORT_FIELDS; field++)
		if (finding->fields[field] != NULL)
			json_array_append_new(facts, json_pack("{s:s,s:s}", "label",
							       report_field_labels[field], "text",
							       finding->fields[field]));
	return facts;
}

static void
add_checks(json_t *checks, const GPtrArray *needs)
{
	report_each (const struct report_need, need, needs) {
		if (need->check != NULL)
			assay_json_append_once(checks, need->check);
		add_checks(checks, need->branches);
	}
}

/* A finding concerns its own owner, and whoever is asked to do something about it. */
static void
set_actions(const struct gap_map *map, json_t *view, const struct report_finding *finding)
{
	json_t *owners = assay_json_ensure(view, "owners", json_array);
	size_t count = 0;

	assay_json_append(owners, finding->fields[REPORT_FIELD_OWNER]);
	for (const struct mention *at = map->requests[finding->index]; at; at = at->next) {
		const struct report_request *request = at->row;
		const char *list = count++ < WORDED_ACTIONS ? "actions" : "other_actions";

		assay_json_append_once(owners, request->owner);
		json_array_append_new(
			assay_json_ensure(view, list, json_array),
			json_pack("{s:s,s:s}", "number", request->number, "what", request->what));
	}
}

/* A fleet repeats its links and cases, so each is named once for each result. */
static void
add_place(json_t *view, enum report_section_id map, const char *name, const struct report_row *row)
{
	json_t *places = assay_json_ensure(view, report_sections[map].id, json_array);
	g_autofree char *text = g_strdup_printf("%s (%s)", name, row->state);

	assay_json_append_once(places, text);
}

static void
set_places(const struct gap_map *map, json_t *view, const struct report_finding *finding)
{
	for (const struct mention *at = map->links[finding->index]; at; at = at->next) {
		const struct report_link *link = at->row;

		add_place(view, REPORT_CHAIN, link->title, &link->row);
	}
	for (const struct mention *at = map->cases[finding->index]; at; at = at->next) {
		const struct report_case *tried = at->row;

		add_place(view, REPORT_BOUNDARY, tried->name, &tried->row);
	}
}

static json_t *
finding_new(void *state, const void *item)
{
	struct gap_map *map = state;
	const struct report_finding *finding = item;
	__attribute__((cleanup(grounds_clear))) struct report_grounds own = own_grounds(finding);
	json_t *view = status_new(finding->status);

	json_object_set_new(view, "anchor", tables_anchor(finding));
	assay_json_set(view, "ref", finding->ref);
	assay_json_set(view, "scheme", finding->scheme);
	assay_json_set(view, "requirement", finding->requirement);
	assay_json_set(view, "title", finding->title);

	/* A finding that a decision meets has the decision's own words as its detail. */
	if (report_statuses[finding->status].open ||
	    finding->fields[REPORT_FIELD_DECISION] == NULL ||
	    !g_str_has_prefix(finding->detail ?: "", finding->fields[REPORT_FIELD_DECISION]))
		assay_json_set(view, "detail", finding->detail);
	assay_json_set(view, "decided", finding->decided);
	json_object_set_new(view, "needs", needs_new(map, finding));
	json_object_set_new(view, "facts", facts_new(finding));
	add_checks(assay_json_ensure(view, "checks", json_array), finding->needs);
	set_grounds(map, view, finding, &own, false);
	set_actions(map, view, finding);
	set_places(map, view, finding);
	return view;
}

static void
cite_finding(const struct gap_map *map, const struct report_finding *finding, GHashTable *cited)
{
	__attribute__((cleanup(grounds_clear))) struct report_grounds own = own_grounds(finding);

	report_each (const struct report_need, need, finding->needs) {
		evidence_cite(&map->budget, need->grounds.evidence, cited);
		evidence_cite(&map->budget, need->grounds.counterevidence, cited);
	}
	evidence_cite(&map->budget, own.evidence, cited);
	evidence_cite(&map->budget, own.counterevidence, cited);
}

/* offset is that of the list of findings in the section's rows. */
static const struct mention **
mentions_in(report *run, enum report_section_id id, size_t offset)
{
	const GPtrArray *rows = report_rows(run, id);
	const struct mention **first =
		report_allocate(run, report_length(run->findings) * sizeof(void *));

	for (size_t i = report_length(rows); i-- > 0;)
		report_each (const char, ref,
			     G_STRUCT_MEMBER(GPtrArray *, rows->pdata[i], offset)) {
			const struct report_finding *finding = report_find(run, ref);

			if (finding == NULL)
				continue;

			struct mention *mention = report_new(run, struct mention);

			*mention = (struct mention){ rows->pdata[i], first[finding->index] };
			first[finding->index] = mention;
		}
	return first;
}

/* A filter is offered only if it has a choice to make. The choices are the keys of an object. */
static void
add_filter(json_t *page, const char *key, const char *label, json_t *choices)
{
	json_auto_t *filter = json_pack("{s:s,s:s,s:[]}", "key", key, "label", label, "choices");
	const char *choice;
	json_t *unused;

	json_object_foreach (choices, choice, unused)
		assay_json_append(json_object_get(filter, "choices"), choice);
	if (json_object_size(choices) > 1)
		json_array_append(assay_json_ensure(page, "filters", json_array), filter);
}

static void
add_filters(report *run, json_t *page)
{
	json_auto_t *schemes = json_object();
	json_auto_t *owners = json_object();

	report_each (const struct report_finding, finding, run->findings) {
		json_object_set_new(schemes, finding->scheme, json_true());
		json_object_set_new(owners, finding->fields[REPORT_FIELD_OWNER], json_true());
	}
	report_each (const struct report_request, request, report_rows(run, REPORT_PLAN))
		json_object_set_new(owners, request->owner, json_true());
	add_filter(page, "scheme", "Scheme", schemes);
	add_filter(page, "owner", "Owner", owners);
}

void
gap_map_add(report *run, template_renderer *renderer, json_t *page, GHashTable *cited)
{
	struct gap_map *map = report_new(run, struct gap_map);
	struct evidence_budget budget = evidence_budget(run);
	json_t *targets = targets_new(run, budget.most_leads);

	*map = (struct gap_map){
		.budget = budget,
		.lists_targets = targets != NULL,
		.requests = mentions_in(run, REPORT_PLAN, offsetof(struct report_request, blocks)),
		.links = mentions_in(run, REPORT_CHAIN, offsetof(struct report_link, findings)),
		.cases = mentions_in(run, REPORT_BOUNDARY, offsetof(struct report_case, findings)),
	};
	json_object_set_new(page, "targets", targets);
	report_each (const struct report_finding, finding, run->findings)
		cite_finding(map, finding, cited);
	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		GPtrArray *findings = run->by_status[status];
		json_t *group = status_new(status);

		assay_json_set(group, "heading", report_statuses[status].heading);
		assay_json_set(group, "meaning", report_statuses[status].meaning);
		json_object_set_new(group, "count",
				    json_integer((json_int_t)report_length(findings)));
		json_object_set_new(group, "findings",
				    template_list(renderer, findings, finding_new, map));
		json_array_append_new(assay_json_ensure(page, "statuses", json_array), group);
	}
	json_object_set_new(page, "findings", json_boolean(report_length(run->findings) > 0));
	add_filters(run, page);
}
