#include "brief.h"

#include "view.h"

#include <common/report/sections.h>
#include <string.h>

#define MOST_GAPS 30
#define MOST_EXPLAINED 8
#define MOST_ENTRIES 10
#define MOST_REQUESTS 20
#define MOST_UNTESTED 6
#define MOST_BLOCKED 4
#define LONGEST_TEXT 360

static void
set_short(json_t *view, const char *key, const char *text)
{
	g_autofree char *shortened = text ? report_shorten(text, LONGEST_TEXT) : NULL;

	assay_json_set(view, key, shortened);
}

static void
set_count(json_t *view, const char *key, size_t count, const char *one, const char *many)
{
	g_autofree char *text = count ? report_count(count, one, many) : NULL;

	assay_json_set(view, key, text);
}

static bool
is_chosen(const struct report_finding *finding, const char *scheme)
{
	return scheme == NULL || strcmp(finding->scheme, scheme) == 0;
}

static char *
scheme_of(const void *finding)
{
	return g_strdup(((const struct report_finding *)finding)->scheme);
}

/* Every scheme is counted, whichever is chosen. */
static json_t *
tally_new(const GPtrArray *findings, const char *scheme)
{
	const struct report_finding *first = report_item(findings, 0);
	size_t counts[REPORT_STATUSES] = { 0 };
	json_t *view = json_pack("{s:s,s:b}", "scheme", first->scheme, "left_out",
				 !is_chosen(first, scheme));

	report_each (const struct report_finding, finding, findings)
		counts[finding->status]++;
	for (enum report_status status = 0; status < REPORT_STATUSES; status++)
		if (counts[status] > 0)
			json_array_append_new(
				assay_json_ensure(view, "counts", json_array),
				json_pack("{s:I,s:s,s:s}", "count", (json_int_t)counts[status],
					  "label", report_statuses[status].label, "tone",
					  report_tone_name(report_statuses[status].tone)));
	return view;
}

static void
set_filter(const report *run, json_t *page, const char *scheme)
{
	json_t *filter = json_pack("{s:s}", "scheme", scheme);
	size_t open = 0;
	size_t failing = 0;

	report_each (const struct report_finding, finding, run->findings) {
		if (is_chosen(finding, scheme))
			continue;
		open += report_statuses[finding->status].open;
		failing += finding->status == REPORT_CONTROL_GAP;
	}
	set_count(filter, "open", open, "open requirement", "open requirements");
	set_count(filter, "failing", failing, "control gap", "control gaps");
	json_object_set_new(page, "filter", filter);
}

static json_t *
gap_new(const struct report_finding *finding, bool explained)
{
	json_t *view = json_pack("{s:s,s:s,s:s*}", "scheme", finding->scheme, "requirement",
				 finding->requirement, "decided", finding->decided);
	g_autofree char *title = report_verdict_title(finding);

	set_short(view, "title", title);
	set_short(view, "detail", explained ? finding->detail : NULL);
	return view;
}

/* Worst first, until there is no more room. Each status counts what it does not list. */
static void
set_gaps(const report *run, json_t *page, const char *scheme)
{
	size_t listed = 0;

	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		const struct report_status_words *words = &report_statuses[status];
		json_auto_t *group = json_pack("{s:s,s:s,s:s,s:[]}", "heading", words->heading,
					       "meaning", words->meaning, "tone",
					       report_tone_name(words->tone), "findings");
		json_t *findings = json_object_get(group, "findings");
		size_t count = 0;

		report_each (const struct report_finding, finding, run->by_status[status]) {
			if (!words->open || !is_chosen(finding, scheme))
				continue;
			count++;
			if (listed++ < MOST_GAPS)
				json_array_append_new(
					findings,
					gap_new(finding, status == REPORT_CONTROL_GAP ||
								 (status == REPORT_INCONCLUSIVE &&
								  listed <= MOST_EXPLAINED)));
		}
		set_count(group, "more", count - json_array_size(findings), "more is", "more are");
		if (count > 0)
			json_array_append(assay_json_ensure(page, "gaps", json_array), group);
	}
}

/* A new list of what a request blocks in the scheme. */
static GPtrArray *
blocked_by(const report *run, const struct report_request *request, const char *scheme)
{
	GPtrArray *refs = g_ptr_array_new();

	report_each (char, ref, request->blocks) {
		const struct report_finding *finding = report_find(run, ref);

		if (finding == NULL || is_chosen(finding, scheme))
			g_ptr_array_add(refs, ref);
	}
	return refs;
}

/* The actions keep the numbers that they have in the full report. */
static void
set_plan(report *run, json_t *page, const char *scheme)
{
	json_t *plan = assay_json_ensure(page, "plan", json_array);
	size_t count = 0;
	size_t others = 0;

	report_each (const struct report_request, request, report_rows(run, REPORT_PLAN)) {
		g_autoptr(GPtrArray) refs = blocked_by(run, request, scheme);

		if (refs->len == 0 && request->blocks != NULL) {
			others++;
		} else if (count++ < MOST_REQUESTS) {
			g_autofree char *blocks = report_join(refs, ", ", MOST_BLOCKED);
			json_t *view = json_pack("{s:s,s:s,s:s}", "number", request->number,
						 "owner", request->owner, "blocks", blocks);

			set_short(view, "what", request->what);
			json_array_append_new(plan, view);
		}
	}
	set_count(page, "more_actions", count - json_array_size(plan), "more action is",
		  "more actions are");
	set_count(page, "other_actions", others, "action is", "actions are");
}

static void
word_own_finding(json_t *view, const void *row)
{
	const struct report_own_finding *finding = row;
	g_autofree char *heading = report_shorten(finding->heading, LONGEST_TEXT);
	g_autofree char *text = g_strdup_printf("%s (by %s)", heading, finding->by);
	g_autofree char *note = g_strconcat("Recommendation: ", finding->recommendation, NULL);

	assay_json_set(view, "text", text);
	set_short(view, "note", note);
}

static void
word_since(json_t *view, const void *row)
{
	set_short(view, "text", ((const struct report_since *)row)->line);
}

/* The first rows of a section, whichever scheme is chosen. */
static void
add_list(report *run, json_t *page, enum report_section_id id,
	 void (*word)(json_t *view, const void *row))
{
	const GPtrArray *rows = report_rows(run, id);
	size_t shown = MIN(report_length(rows), MOST_ENTRIES);

	if (shown == 0)
		return;

	json_t *list = json_pack("{s:s}", "title", report_sections[id].title);

	for (size_t i = 0; i < shown; i++) {
		const struct report_row *row = rows->pdata[i];
		json_t *view = json_pack("{s:s,s:s}", "state", row->state, "tone",
					 report_tone_name(row->tone));

		word(view, row);
		json_array_append_new(assay_json_ensure(list, "entries", json_array), view);
	}
	set_count(list, "more", rows->len - shown, "more is", "more are");
	json_array_append_new(assay_json_ensure(page, "lists", json_array), list);
}

static void
set_untested(report *run, json_t *page)
{
	const GPtrArray *rows = report_rows(run, REPORT_UNTESTED);
	json_t *views = assay_json_ensure(page, "untested", json_array);
	size_t count = 0;

	/* The scope, which the page gives whole, names what it excludes. */
	report_each (const struct report_untested, surface, rows) {
		if (surface->excluded || count++ >= MOST_UNTESTED)
			continue;

		json_t *view = json_object();

		set_short(view, "what", surface->what);
		set_short(view, "why", surface->why);
		json_array_append_new(views, view);
	}
	set_count(page, "more_untested", count - json_array_size(views), "more untested surface is",
		  "more untested surfaces are");
}

static bool
check_scheme(const GPtrArray *by_scheme, const char *scheme, GError **error)
{
	g_autoptr(GPtrArray) names = report_lines_new();

	report_each (const GPtrArray, findings, by_scheme) {
		if (is_chosen(report_item(findings, 0), scheme))
			return true;
		g_ptr_array_add(names, scheme_of(report_item(findings, 0)));
	}

	g_autofree char *list = report_join(names, ", ", SIZE_MAX);

	return names->len == 0 ||
	       assay_fail(error, "the run has no findings for the scheme \"%s\"; choose from: %s",
			  scheme, list);
}

json_t *
brief_new(report *run, const char *scheme, GError **error)
{
	g_autoptr(GPtrArray) by_scheme = report_groups(run->findings, scheme_of);

	if (!check_scheme(by_scheme, scheme, error))
		return NULL;

	json_t *page = view_front(run);

	/* The summary is too short to need this link. */
	json_object_del(json_object_get(page, "since"), "listed");
	json_object_set_new(page, "brief", json_true());
	report_each (const GPtrArray, findings, by_scheme)
		json_array_append_new(assay_json_ensure(page, "tallies", json_array),
				      tally_new(findings, scheme));
	if (scheme != NULL && by_scheme->len > 0)
		set_filter(run, page, scheme);
	add_list(run, page, REPORT_OWN_FINDINGS, word_own_finding);
	add_list(run, page, REPORT_BASELINE, word_since);
	set_gaps(run, page, scheme);
	set_plan(run, page, scheme);
	set_untested(run, page);
	return page;
}
