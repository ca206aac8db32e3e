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

	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		size_t count = report_length(page->run->by_status[status]);

		if (count == 0)
			continue;
		g_string_append_printf(page->text, "%s%s: **%zu**", separator,
				       report_statuses[status].label, count);
		separator = " · ";
	}
	page_add(page, "\n\n");
	report_each (const char, caveat, page->run->caveats)
		page_add(page, "- %s.\n", caveat);
}

static void
write_since(struct page *page)
{
	const GPtrArray *rows = report_rows(page->run, REPORT_BASELINE);

	if (report_length(rows) > 0)
		page_add(page, "\n## %s\n\n", report_sections[REPORT_BASELINE].title);
	report_each (const struct report_since, since, rows) {
		if (!page_has_room(page, rows, since_index, MOST_FINDINGS))
			break;
		page_add(page, "- **%s** %s\n", since->row.state, since->line);
	}
}

static void
write_open_findings(struct page *page)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();

	for (enum report_status status = 0; status < REPORT_STATUSES; status++)
		if (report_statuses[status].open && page->run->by_status[status] != NULL)
			g_ptr_array_extend(open, page->run->by_status[status], NULL, NULL);
	if (open->len > 0)
		page_add(page, "\n## Open findings\n\n");
	report_each (const struct report_finding, finding, open) {
		if (!page_has_room(page, open, finding_index, MOST_FINDINGS))
			break;
		page_add(page, "- **%s**", report_statuses[finding->status].label);
		if (finding->decided != NULL)
			page_add(page, " (%s)", finding->decided);
		page_add(page, " %s\n", finding->heading);
	}
}

static void
write_own_work(struct page *page)
{
	const GPtrArray *findings = report_rows(page->run, REPORT_OWN_FINDINGS);

	report_each (const struct report_summary, summary, page->run->summaries) {
		if (!page_has_room(page, page->run->summaries, summary_index, MOST_ACTIONS))
			break;
		page_add(page, "\n## %s\n\n%s\n", summary->heading, summary->text);
	}
	if (report_length(findings) > 0)
		page_add(page, "\n## %s\n\n", report_sections[REPORT_OWN_FINDINGS].title);
	report_each (const struct report_own_finding, finding, findings) {
		if (!page_has_room(page, findings, finding_index, MOST_FINDINGS))
			break;
		page_add(page, "- **%s** %s (by %s)\n", finding->row.state, finding->heading,
			 finding->by);
	}
}

static void
write_changes(struct page *page)
{
	const GPtrArray *changes = report_rows(page->run, REPORT_CHANGES);

	if (report_length(changes) > 0)
		page_add(page, "\n## %s\n\n", report_sections[REPORT_CHANGES].title);
	report_each (const struct report_change, change, changes) {
		if (!page_has_room(page, changes, change_index, MOST_CHANGES))
			break;
		page_add(page, "- %s %s %s", change->row.state, change->kind, change->name);
		if (*change->notes != '\0')
			page_add(page, ": %s", change->notes);
		page_add(page, "\n");
	}
}

static void
write_actions(struct page *page)
{
	const GPtrArray *plan = report_rows(page->run, REPORT_PLAN);

	if (report_length(plan) > 0)
		page_add(page, "\n## Next actions\n\n");
	report_each (const struct report_request, request, plan) {
		if (!page_has_room(page, plan, request_index, MOST_ACTIONS))
			break;
		page_add(page, "- %s (owner: %s)\n", request->what, request->owner);
	}
}

void
page_write_brief(struct page *page)
{
	page->longest = LONGEST_TEXT;
	page->room = BODY_ROOM;
	page_opening(page);
	write_counts(page);
	write_since(page);
	write_open_findings(page);
	write_own_work(page);
	write_changes(page);
	write_actions(page);

	page->longest = LONGEST_NOTICE;
	page->room = CLOSING_ROOM;
	page_add(page, "\n## About this summary\n\n");
	if (page->run->baseline != NULL)
		page_add(page, "- **Baseline:** %s\n", page->run->baseline);
	page_facts(page, page->run->terms);
	page_notices(page);
}
