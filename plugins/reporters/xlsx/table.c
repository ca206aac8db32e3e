#include "table.h"

#include <string.h>

#define KEY_COLUMNS 2
#define MOST_IN_CELL 6
#define WIDEST_WORD 24
#define WIDEST_TEXT 64

static bool
is_nested(const struct report_column *column, const json_t *value)
{
	return column->style == REPORT_FOLDED ||
	       ((column->style == REPORT_LIST || column->style == REPORT_LITERAL) &&
		json_array_size(value) > MOST_IN_CELL);
}

static size_t
width_of(const struct report_column *column, const json_t *rows)
{
	size_t widest = column->style == REPORT_WORD ? WIDEST_WORD : WIDEST_TEXT;
	size_t width = strlen(column->title) + 2; /* for the filter's button */

	for (size_t i = 0; i < json_array_size(rows) && width < widest; i++) {
		g_autofree char *text = report_cell(json_array_get(rows, i), column, MOST_IN_CELL);

		width = MAX(width, strlen(text));
	}
	return MIN(width, widest);
}

static void
write_cell(struct sheet *sheet, lxw_col_t index, const struct report_column *column,
	   const json_t *row)
{
	const json_t *value = json_object_get(row, column->key);
	const char *style = column->style == REPORT_LITERAL ? "literal" : "plain";
	size_t count = json_array_size(value);
	g_autofree char *text =
		count > 0 && is_nested(column, value)
			? report_count(count, "entry, below", "entries, below")
			: report_join(value, column->style == REPORT_LIST ? "\n" : ", ", SIZE_MAX);

	if (g_str_equal(column->key, "number"))
		sheet_write_number(sheet, index, g_ascii_strtod(text, NULL));
	else
		sheet_write(sheet, index, text,
			    column->style == REPORT_STATE ? report_text(row, "tone") : style);
}

static void
write_row(struct sheet *sheet, const GPtrArray *columns, const json_t *row)
{
	for (guint i = 0; i < columns->len; i++)
		write_cell(sheet, (lxw_col_t)i, columns->pdata[i], row);
	sheet_end_row(sheet, false);
	for (guint i = 0; i < columns->len; i++) {
		const struct report_column *column = columns->pdata[i];
		const json_t *value = json_object_get(row, column->key);

		assay_json_each (item, is_nested(column, value) ? value : NULL) {
			/* A filter on the entry's state or name must keep its items. */
			for (guint key = 0; key < MIN(i, KEY_COLUMNS); key++)
				write_cell(sheet, (lxw_col_t)key, columns->pdata[key], row);
			if (json_is_string(item))
				sheet_write(sheet, (lxw_col_t)i, json_string_value(item), "plain");
			sheet_end_row(sheet, true);
		}
	}
}

void
table_add(struct book *book, const char *name, const struct report_column *columns,
	  const json_t *rows)
{
	struct sheet sheet = sheet_new(book, name);
	g_autoptr(GPtrArray) used = report_columns_used(columns, rows);

	for (guint i = 0; i < used->len; i++) {
		const struct report_column *column = used->pdata[i];

		sheet_set_width(&sheet, (lxw_col_t)i, width_of(column, rows));
		sheet_write(&sheet, (lxw_col_t)i, column->title, "header");
	}
	sheet_end_row(&sheet, false);
	assay_json_each (row, rows)
		write_row(&sheet, used, row);
	sheet_end_table(&sheet, (lxw_col_t)used->len);
}
