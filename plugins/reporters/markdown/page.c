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
page_has_room(struct page *page, const json_t *list, size_t index, size_t most)
{
	if (index < most && page->text->len < page->room)
		return true;

	g_autofree char *rest = report_count(json_array_size(list) - index, "more", "more");

	page_add(page, "- and %s, not shown here\n\n", rest);
	return false;
}

void
page_facts(struct page *page, const char *part)
{
	const json_t *facts = report_part(page->run, part);

	assay_json_each (fact, facts) {
		if (!page_has_room(page, facts, fact_index, SIZE_MAX))
			break;
		page_add(page, "- **%s:** %s\n", report_text(fact, "label"),
			 report_text(fact, "text"));
	}
}

void
page_opening(struct page *page)
{
	const json_t *front = page->run->front;
	const json_t *questions = json_object_get(front, "questions");

	page_add(page, "# %s\n\n", report_text(front, "title"));
	assay_json_each (alert, json_object_get(front, "alerts"))
		page_add(page, "> **%s.** %s\n\n", report_text(alert, "title"),
			 report_text(alert, "text"));
	page_add(page, "%s, as of %s.\n\n", report_text(front, "kind"), report_text(front, "date"));
	page_facts(page, "decision");
	page_add(page, "\n**%s**\n", report_text(front, "conclusion"));
	if (report_only_asks(page->run))
		page_add(page, "\n## Questions\n\n");
	assay_json_each (question, questions) {
		if (!page_has_room(page, questions, question_index, SIZE_MAX))
			break;
		page_add(page, "- **%s:** %s\n", report_text(question, "missing"),
			 report_text(question, "question"));
	}
}

void
page_counts(struct page *page)
{
	page_add(page, "| Status | Findings | Meaning |\n| --- | --: | --- |\n");
	assay_json_each (group, report_part(page->run, "statuses")) {
		g_autofree char *count =
			g_strdup_printf("%zu", json_array_size(json_object_get(group, "findings")));

		page_add(page, "| %s | %s | %s |\n", report_text(group, "label"), count,
			 report_text(group, "meaning"));
	}
}

void
page_notices(struct page *page)
{
	const json_t *schemes = report_part(page->run, "schemes");

	assay_json_each (scheme, schemes) {
		if (!page_has_room(page, schemes, scheme_index, SIZE_MAX))
			break;
		if (assay_json_string(scheme, "notice") != NULL)
			page_add(page, "- **%s:** %s\n", report_text(scheme, "id"),
				 report_text(scheme, "notice"));
	}
	page_add(page, "\n");
	assay_json_each (statement, report_part(page->run, "standing"))
		page_add(page, "%s\n", json_string_value(statement));
}
