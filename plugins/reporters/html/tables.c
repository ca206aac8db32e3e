#include "tables.h"

#define MOST_ROWS 500
#define MOST_LINKS 12

struct table {
	const report *run;
	const struct report_column **columns; /* ended by NULL */
	size_t span;			      /* how many of them have a heading */
};

struct shown_row {
	const struct report_row *row;
	bool is_cited;
};

json_t *
tables_texts(struct report_cell cell, size_t from, size_t count)
{
	json_t *part = json_array();

	for (size_t i = from; i < cell.count && i - from < count; i++)
		assay_json_append(part, cell.items[i]);
	return part;
}

static void
set_more(json_t *object, const char *key, size_t total, size_t shown)
{
	g_autofree char *text = total > shown ? report_count(total - shown, "more", "more") : NULL;

	assay_json_set(object, key, text);
}

json_t *
tables_anchor(const struct report_finding *finding)
{
	return json_sprintf("finding-%zu", finding->index + 1);
}

json_t *
tables_worst_anchor(const report *run, const GPtrArray *refs)
{
	const struct report_finding *worst = NULL;

	report_each (const char, ref, refs) {
		const struct report_finding *finding = report_find(run, ref);

		if (finding != NULL && (worst == NULL || finding->status < worst->status))
			worst = finding;
	}
	return worst ? tables_anchor(worst) : NULL;
}

json_t *
tables_links(const report *run, struct report_cell refs)
{
	json_t *links = json_object();

	for (size_t i = 0; i < refs.count; i++) {
		const struct report_finding *finding = report_find(run, refs.items[i]);

		json_array_append_new(
			assay_json_ensure(links, i < MOST_LINKS ? "links" : "folded", json_array),
			json_pack("{s:s,s:o*}", "ref", refs.items[i], "anchor",
				  finding ? tables_anchor(finding) : NULL));
	}
	set_more(links, "fold", refs.total, MOST_LINKS);
	return links;
}

/* The first few items are shown, and the others open on request. */
static void
set_items(json_t *view, struct report_cell cell, size_t shown)
{
	json_object_set_new(view, "items", tables_texts(cell, 0, shown));
	json_object_set_new(view, "folded", tables_texts(cell, shown, TABLES_MOST_FOLDED));
	if (shown > 0)
		set_more(view, "fold", cell.total, shown);
	set_more(view, "omitted", cell.total, shown + TABLES_MOST_FOLDED);
}

static json_t *
heading_new(const struct report_column *column)
{
	static const char *const classes[] = {
		[REPORT_WORD] = "word",	  [REPORT_STATE] = "state",	[REPORT_PROSE] = "prose",
		[REPORT_REFS] = "refs",	  [REPORT_LITERAL] = "literal", [REPORT_LIST] = "prose",
		[REPORT_NUMBER] = "word",
	};

	return json_pack("{s:s,s:s}", "title", column->title, "class", classes[column->style]);
}

static json_t *
cell_new(const report *run, const struct report_column *column, const struct report_row *row)
{
	struct report_cell cell = report_cell(row, column);
	json_t *view = heading_new(column);
	g_autofree char *line =
		report_cell_line(row, column, column->style == REPORT_WORD ? SIZE_MAX : MOST_LINKS);

	if (column->style == REPORT_STATE)
		json_object_set_new(
			view, "state",
			json_pack("{s:s,s:s}", "label", line, "tone", report_tone_name(row->tone)));
	else if (column->style == REPORT_REFS)
		json_object_set_new(view, "refs", tables_links(run, cell));
	else if (column->is_list &&
		 (column->style == REPORT_LIST || column->style == REPORT_LITERAL))
		set_items(view, cell, TABLES_MOST_SHOWN);
	else
		assay_json_set(view, "text", line);
	return view;
}

/* A long list has a row to itself, since in a column it would not fit on paper. NULL if empty. */
static json_t *
fold_new(const struct table *table, const struct report_column *column,
	 const struct report_row *row)
{
	struct report_cell cell = report_cell(row, column);

	if (cell.total == 0)
		return NULL;

	json_t *view = json_pack("{s:s,s:i}", "title", column->title, "span", (int)table->span);

	set_items(view, cell, 0);
	return view;
}

static json_t *
row_new(void *state, const void *item)
{
	const struct shown_row *shown = item;
	const struct table *table = state;
	json_t *cells = json_array();
	json_t *folds = json_array();

	for (const struct report_column *const *column = table->columns; *column; column++)
		if ((*column)->style == REPORT_FOLDED)
			json_array_append_new(folds, fold_new(table, *column, shown->row));
		else
			json_array_append_new(cells, cell_new(table->run, *column, shown->row));
	return json_pack("{s:o,s:o,s:s*}", "cells", cells, "folds", folds, "anchor",
			 shown->is_cited ? shown->row->id : NULL);
}

json_t *
tables_table(report *run, template_renderer *renderer, enum report_section_id id, GHashTable *cited)
{
	const struct report_section *section = &report_sections[id];
	const GPtrArray *rows = report_rows(run, id);
	g_autoptr(GPtrArray) used = report_columns_used(section->columns, rows);
	g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func(g_free);
	struct table *table = report_new(run, struct table);
	json_t *headings = json_array();

	*table = (struct table){ run, report_allocate(run, (used->len + 1) * sizeof(void *)) };
	report_each (const struct report_column, column, used) {
		table->columns[column_index] = column;
		if (column->style != REPORT_FOLDED)
			json_array_append_new(headings, heading_new(column));
	}
	table->span = json_array_size(headings);
	report_each (const struct report_row, row, rows) {
		struct shown_row entry = { row, cited && g_hash_table_contains(cited, row->id) };

		if (row_index < MOST_ROWS || section->whole || entry.is_cited)
			g_ptr_array_add(shown, g_memdup2(&entry, sizeof entry));
	}

	size_t omitted = report_length(rows) - shown->len;
	g_autofree char *omission = omitted ? report_omission(omitted) : NULL;

	return json_pack("{s:s,s:o,s:o,s:s*}", "title", section->title, "columns", headings, "rows",
			 template_list(renderer, shown, row_new, table), "omission", omission);
}
