#include "tables.h"

#define MOST_ROWS 500
#define MOST_LINKS 12
#define MOST_SHOWN 4
#define MOST_FOLDED 200

static json_t *
as_array(json_t *value)
{
	return json_is_string(value) ? json_pack("[O]", value) : json_incref(value);
}

json_t *
tables_slice(const json_t *items, size_t from, size_t count)
{
	json_t *part = json_array();

	for (size_t i = from; i < MIN(from + count, json_array_size(items)); i++)
		json_array_append(part, json_array_get(items, i));
	return part;
}

static void
set_count(json_t *object, const char *key, size_t total, size_t shown, const char *one,
	  const char *many)
{
	g_autofree char *text = total > shown ? report_count(total - shown, one, many) : NULL;

	assay_json_set(object, key, text);
}

json_t *
tables_links(const report *run, json_t *refs)
{
	json_auto_t *all = as_array(refs);
	json_auto_t *shown = tables_slice(all, 0, MOST_LINKS);
	json_t *links = json_object();

	assay_json_each (ref, shown) {
		const json_t *finding = json_object_get(run->by_ref, json_string_value(ref));

		json_array_append_new(assay_json_ensure(links, "links", json_array),
				      json_pack("{s:O,s:s*}", "ref", ref, "anchor",
						assay_json_string(finding, "anchor")));
	}
	set_count(links, "more", json_array_size(all), MOST_LINKS, "more", "more");
	return links;
}

/* The first few items are shown, and the others open on request. */
static void
set_items(json_t *cell, const json_t *items, size_t shown)
{
	size_t total = json_array_size(items);

	json_object_set_new(cell, "items", tables_slice(items, 0, shown));
	json_object_set_new(cell, "folded", tables_slice(items, shown, MOST_FOLDED));
	if (shown > 0)
		set_count(cell, "fold", total, shown, "more", "more");
	set_count(cell, "omitted", total, shown + MOST_FOLDED, "more", "more");
}

static json_t *
heading_new(const struct report_column *column)
{
	static const char *const classes[] = {
		[REPORT_WORD] = "word",	    [REPORT_STATE] = "state",	  [REPORT_PROSE] = "prose",
		[REPORT_REFS] = "refs",	    [REPORT_LITERAL] = "literal", [REPORT_LIST] = "prose",
		[REPORT_FOLDED] = "folded",
	};

	return json_pack("{s:s,s:s}", "title", column->title, "class", classes[column->style]);
}

static json_t *
cell_new(const report *run, const struct report_column *column, const json_t *row)
{
	json_t *value = json_object_get(row, column->key);
	json_t *cell = heading_new(column);
	g_autofree char *line = report_cell(row, column, MOST_LINKS);

	if (column->style == REPORT_STATE)
		json_object_set_new(
			cell, "state",
			json_pack("{s:s,s:s}", "label", line, "tone", report_text(row, "tone")));
	else if (column->style == REPORT_REFS)
		json_object_set_new(cell, "refs", tables_links(run, value));
	else if (column->style == REPORT_FOLDED)
		set_items(cell, value, 0);
	else if (json_is_array(value) &&
		 (column->style == REPORT_LIST || column->style == REPORT_LITERAL))
		set_items(cell, value, MOST_SHOWN);
	else
		assay_json_set(cell, "text", line);
	return cell;
}

json_t *
tables_table(const report *run, const struct report_section *section, const json_t *rows,
	     const json_t *cited)
{
	g_autoptr(GPtrArray) used = report_columns_used(section->columns, rows);
	json_t *table = json_pack("{s:s}", "title", section->title);
	json_t *shown = assay_json_ensure(table, "rows", json_array);

	for (guint i = 0; i < used->len; i++)
		json_array_append_new(assay_json_ensure(table, "columns", json_array),
				      heading_new(used->pdata[i]));
	assay_json_each (row, rows) {
		bool is_cited = json_object_get(cited, report_text(row, "id")) != NULL;

		if (row_index >= MOST_ROWS && !section->whole && !is_cited)
			continue;

		json_t *cells = json_array();

		for (guint i = 0; i < used->len; i++)
			json_array_append_new(cells, cell_new(run, used->pdata[i], row));
		json_array_append_new(shown, json_pack("{s:o,s:s*}", "cells", cells, "anchor",
						       is_cited ? report_text(row, "id") : NULL));
	}

	size_t omitted = json_array_size(rows) - json_array_size(shown);
	g_autofree char *omission = omitted ? report_omission(omitted) : NULL;

	assay_json_set(table, "omission", omission);
	return table;
}
