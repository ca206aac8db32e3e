/* The form that fits a pull-request comment, of which GitHub takes 65,536 characters. */
#include "page.h"

#define LONGEST_TEXT 300
#define LONGEST_NOTICE 1000
#define BODY_ROOM 30000
#define CLOSING_ROOM 50000
#define MOST_FINDINGS 10
#define MOST_CHANGES 8
#define MOST_ACTIONS 3

static void
write_counts(struct page *page)
{
	const char *separator = "\n";

	assay_json_each (group, report_part(page->run, "statuses")) {
		size_t count = json_array_size(json_object_get(group, "findings"));

		if (count == 0)
			continue;
		g_string_append_printf(page->text, "%s%s: **%zu**", separator,
				       report_text(group, "label"), count);
		separator = " · ";
	}
	page_add(page, "\n\n");
	assay_json_each (caveat, report_part(page->run, "caveats"))
		page_add(page, "%s.\n", json_string_value(caveat));
}

static void
write_open_findings(struct page *page)
{
	json_auto_t *open = json_array();

	assay_json_each (group, report_part(page->run, "statuses"))
		if (assay_json_true(group, "open"))
			json_array_extend(open, json_object_get(group, "findings"));
	if (json_array_size(open) > 0)
		page_add(page, "\n## Open findings\n\n");
	assay_json_each (finding, open) {
		if (!page_has_room(page, open, finding_index, MOST_FINDINGS))
			break;
		page_add(page, "- **%s**", report_text(finding, "label"));
		if (json_object_get(finding, "decided") != NULL)
			page_add(page, " (%s)", report_text(finding, "decided"));
		page_add(page, " %s\n", report_text(finding, "heading"));
	}
}

static void
write_changes(struct page *page)
{
	const json_t *changes = report_rows(page->run, REPORT_CHANGES);

	if (json_array_size(changes) > 0)
		page_add(page, "\n## %s\n\n", report_sections[REPORT_CHANGES].title);
	assay_json_each (change, changes) {
		const char *notes = report_text(change, "notes");

		if (!page_has_room(page, changes, change_index, MOST_CHANGES))
			break;
		page_add(page, "- %s %s %s", report_text(change, "state"),
			 report_text(change, "kind"), report_text(change, "name"));
		if (*notes != '\0')
			page_add(page, ": %s", notes);
		page_add(page, "\n");
	}
}

static void
write_actions(struct page *page)
{
	const json_t *plan = report_rows(page->run, REPORT_PLAN);

	if (json_array_size(plan) > 0)
		page_add(page, "\n## Next actions\n\n");
	assay_json_each (request, plan) {
		if (!page_has_room(page, plan, request_index, MOST_ACTIONS))
			break;
		page_add(page, "- %s (owner: %s)\n", report_text(request, "what"),
			 report_text(request, "owner"));
	}
}

void
page_write_brief(struct page *page)
{
	page->longest = LONGEST_TEXT;
	page->room = BODY_ROOM;
	page_opening(page);
	write_counts(page);
	write_open_findings(page);
	write_changes(page);
	write_actions(page);

	page->longest = LONGEST_NOTICE;
	page->room = CLOSING_ROOM;
	page_add(page, "\n## About this summary\n\n");
	page_facts(page, "terms");
	page_notices(page);
}
