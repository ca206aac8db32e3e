/* The whole report, as a document to hand over. */
#include "page.h"

#include <common/report/markdown.h>
#include <common/report/trace.h>

#define MOST_ROWS 300
#define MOST_ITEMS 12
#define MOST_LEADS 5

static void
write_summary(struct page *page)
{
	report_each (const struct report_summary, summary, page->run->summaries) {
		page_add(page, "\n## %s\n", summary->heading);
		report_each (const char, paragraph, summary->paragraphs)
			page_add(page, "\n%s\n", paragraph);
	}
	page_add(page, "\n## What the evidence supports\n\n");
	report_each (const struct report_claim, claim, page->run->supported)
		page_add(page, "- %s.\n", claim->text);
	page_add(page, "\n## What fails or is uncertain\n\n");
	report_each (const struct report_claim, claim, page->run->unsupported)
		page_add(page, "- %s.\n", claim->text);
	report_each (const char, caveat, page->run->caveats)
		page_add(page, "- %s.\n", caveat);
	page_add(page, "\n## What was examined\n\n");
	page_facts(page, page->run->examined);
}

static void
write_gap_map(struct page *page)
{
	page_add(page, "\n## Gap map\n\n");
	page_counts(page);
	for (enum report_status status = 0; status < REPORT_STATUSES; status++) {
		const GPtrArray *findings = page->run->by_status[status];

		if (report_length(findings) > 0)
			page_add(page, "\n### %s\n", report_statuses[status].heading);
		report_each (const struct report_finding, finding, findings) {
			g_autoptr(GPtrArray) lines = report_account(page->run, finding, MOST_LEADS);

			page_add(page, "\n#### %s\n\n", finding->heading);
			report_markdown_list(page->text, lines);
		}
	}
}

static void
write_cell(struct page *page, const struct report_row *row, const struct report_column *column)
{
	g_autofree char *text = report_cell_line(row, column, MOST_ITEMS);

	page_add(page, " ");
	if (column->style == REPORT_LITERAL)
		report_markdown_literal(page->text, text);
	else if (column->style == REPORT_STATE && row->tone == REPORT_TONE_BAD)
		page_add(page, "**%s**", text);
	else
		page_add(page, "%s", text);
	page_add(page, " |");
}

static void
write_table(struct page *page, const struct report_column *all, const GPtrArray *rows, size_t count)
{
	g_autoptr(GPtrArray) columns = report_columns_used(all, rows);

	page_add(page, "\n|");
	for (guint i = 0; i < columns->len;) {
		const struct report_column *column = columns->pdata[i];

		if (column->style == REPORT_FOLDED) {
			g_ptr_array_remove_index(columns, i);
			continue;
		}
		page_add(page, " %s |", column->title);
		i++;
	}
	page_add(page, "\n|");
	for (guint i = 0; i < columns->len; i++)
		page_add(page, " --- |");
	for (size_t row = 0; row < count; row++) {
		page_add(page, "\n|");
		for (guint i = 0; i < columns->len; i++)
			write_cell(page, report_item(rows, row), columns->pdata[i]);
	}
	page_add(page, "\n");
}

static void
write_section(struct page *page, enum report_section_id id)
{
	const struct report_section *section = &report_sections[id];
	const GPtrArray *rows = report_rows(page->run, id);
	size_t count = report_length(rows);
	size_t shown = section->whole ? count : MIN(count, MOST_ROWS);
	g_autofree char *omission = report_omission(count - shown);

	page_add(page, "\n## %s\n\n%s\n", section->title,
		 count ? section->introduction : section->none);
	if (count > 0)
		write_table(page, section->columns, rows, shown);
	if (shown < count)
		page_add(page, "\n**%s**\n", omission);
}

void
page_write_full(struct page *page)
{
	page->run->most_targets = MOST_ITEMS;
	page_opening(page);
	if (!report_only_asks(page->run))
		write_summary(page);
	if (report_shows(page->run, REPORT_BASELINE))
		write_section(page, REPORT_BASELINE);
	if (report_length(page->run->findings) > 0)
		write_gap_map(page);
	for (enum report_section_id id = 0; id < REPORT_SECTIONS; id++)
		if (id != REPORT_BASELINE && report_shows(page->run, id))
			write_section(page, id);
	page_add(page, "\n## About this report\n\n");
	page_facts(page, page->run->framing);
	page_facts(page, page->run->terms);
	page_notices(page);
}
