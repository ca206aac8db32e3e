#include "table.h"

#include <string.h>

#define KEY_COLUMNS 2
#define MOST_IN_CELL 6
#define WIDEST_WORD 24
#define WIDEST_TEXT 80 /* a digest fits on one line */

static bool
is_nested(const struct report_column *column, struct report_cell cell)
{
	return column->style == REPORT_FOLDED ||
	       ((column->style == REPORT_LIST || column->style == REPORT_LITERAL) &&
		cell.count > MOST_IN_CELL);
}

static size_t
width_of(const struct report_column *column, const GPtrArray *rows)
{
	bool is_short = (column->style == REPORT_WORD && !column->is_list) ||
			column->style == REPORT_NUMBER;
	size_t widest = is_short ? WIDEST_WORD : WIDEST_TEXT;
	size_t width = strlen(column->title) + 2; /* for the filter's button */

	for (size_t i = 0; i < report_length(rows) && width < widest; i++) {
		g_autofree char *text =
			report_cell_line(report_item(rows, i), column, MOST_IN_CELL);

		width = MAX(width, strlen(text));
	}
	return MIN(width, widest);
}

static void
write_cell(struct sheet *sheet, lxw_col_t index, const struct report_column *column,
	   const struct report_row *row)
{
	struct report_cell cell = report_cell(row, column);
	const char *style = column->style == REPORT_LITERAL ? "literal" : "plain";
	g_autofree char *text =
		cell.count > 0 && is_nested(column, cell)
			? report_count(cell.count, "entry, below", "entries, below")
			: report_cell_join(cell, column->style == REPORT_LIST ? "\n" : ", ",
					   SIZE_MAX);

	if (column->style == REPORT_NUMBER)
		sheet_write_number(sheet, index, g_ascii_strtod(text, NULL));
	else
		sheet_write(sheet, index, text,
			    column->style == REPORT_STATE ? report_tone_name(row->tone) : style);
}

static void
write_row(struct sheet *sheet, const GPtrArray *columns, const struct report_row *row)
{
	for (guint i = 0; i < columns->len; i++)
		write_cell(sheet, (lxw_col_t)i, columns->pdata[i], row);
	sheet_end_row(sheet, false);
	for (guint i = 0; i < columns->len; i++) {
		const struct report_column *column = columns->pdata[i];
		struct report_cell cell = report_cell(row, column);

		for (size_t item = 0; is_nested(column, cell) && item < cell.count; item++) {
			/* A filter on the entry's state or name must keep its items. */
			for (guint key = 0; key < MIN(i, KEY_COLUMNS); key++)
				write_cell(sheet, (lxw_col_t)key, columns->pdata[key], row);
			sheet_write(sheet, (lxw_col_t)i, cell.items[item], "plain");
			sheet_end_row(sheet, true);
		}
	}
}

void
table_add(struct book *book, const char *name, const struct report_column *columns,
	  const GPtrArray *rows)
{
	struct sheet sheet = sheet_new(book, name);
	g_autoptr(GPtrArray) used = report_columns_used(columns, rows);

	for (guint i = 0; i < used->len; i++) {
		const struct report_column *column = used->pdata[i];

		sheet_set_width(&sheet, (lxw_col_t)i, width_of(column, rows));
		sheet_write(&sheet, (lxw_col_t)i, column->title, "header");
	}
	sheet_end_row(&sheet, false);
	report_each (const struct report_row, row, rows)
		write_row(&sheet, used, row);
	sheet_end_table(&sheet, (lxw_col_t)used->len);
}
