#include "page.h"

#include <common/report/markdown.h>

#include <string.h>

void
page_add(struct page *page, const char *markup, ...)
{
	va_list texts;

	va_start(texts, markup);
	for (const char *slot; (slot = strstr(markup, "%s")) != NULL; markup = slot + 2) {
		g_autofree char *text = report_shorten(va_arg(texts, const char *), page->longest);

		g_string_append_len(page->text, markup, slot - markup);
		report_markdown(page->text, text);
	}
	va_end(texts);
	g_string_append(page->text, markup);
}

bool
page_has_room(struct page *page, const GPtrArray *list, size_t index, size_t most)
{
	if (index < most && page->text->len < page->room)
		return true;

	g_autofree char *rest = report_count(report_length(list) - index, "more", "more");

	page_add(page, "- and %s, not shown here\n\n", rest);
	return false;
}

void
page_facts(struct page *page, const GPtrArray *facts)
{
	report_each (const struct report_fact, fact, facts) {
		if (!page_has_room(page, facts, fact_index, SIZE_MAX))
			break;
		page_add(page, "- **%s:** %s\n", fact->label, fact->text);
	}
}

void
page_opening(struct page *page)
{
	const report *run = page->run;

	page_add(page, "# %s\n\n", run->title);
	report_each (const struct report_alert, alert, run->alerts)
		page_add(page, "> **%s.** %s\n\n", alert->title, alert->text);
	page_add(page, "%s, as of %s.\n\n", run->kind, run->date);
	page_facts(page, page->run->decision);

	/* Cut short, the conclusion and the boundary could lose the words that qualify them. */
	page_add(page, "\n**");
	report_markdown(page->text, run->conclusion);
	page_add(page, "**\n");
	if (run->counts != NULL)
		page_add(page, "\n");
	page_facts(page, run->counts);
	if (run->since != NULL)
		page_add(page, "\n**%s**\n", run->since);
	if (run->boundary != NULL) {
		g_string_append_c(page->text, '\n');
		report_markdown(page->text, run->boundary);
		g_string_append_c(page->text, '\n');
	}
	if (report_only_asks(page->run))
		page_add(page, "\n## Questions\n\n");
	report_each (const struct report_question, question, run->questions) {
		if (!page_has_room(page, run->questions, question_index, SIZE_MAX))
			break;
		page_add(page, "- **%s:** %s\n", question->missing, question->question);
	}
	report_each (const struct report_offer, offer, run->offers) {
		page_add(page, "\n## %s\n\n%s\n\n", offer->title, offer->text);
		page_facts(page, offer->schemes);
	}
}

void
page_counts(struct page *page)
{
	page_add(page, "| Status | Findings | Meaning |\n| --- | --: | --- |\n");
	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		g_autofree char *count =
			g_strdup_printf("%zu", report_length(page->run->by_status[status]));

		page_add(page, "| %s | %s | %s |\n", report_statuses[status].label, count,
			 report_statuses[status].meaning);
	}
}

void
page_notices(struct page *page)
{
	const GPtrArray *schemes = page->run->schemes;

	report_each (const struct report_scheme, scheme, schemes) {
		if (!page_has_room(page, schemes, scheme_index, SIZE_MAX))
			break;
		if (scheme->notice != NULL)
			page_add(page, "- **%s:** %s\n", scheme->id, scheme->notice);
	}
	page_add(page, "\n");
	report_each (const char, statement, page->run->statements)
		page_add(page, "%s\n", statement);
}
