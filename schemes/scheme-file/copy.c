/* A table's cells as a record, from which a reporter can write the table again. */
#include "layout.h"

#include <assay/kit.h>

#define CELL_LIMIT 100000
#define TEXT_MIB 8
#define COLUMN_LIMIT 250

/* A merged range is written cell by cell. */
static size_t
area_of(const struct grid_cell *cell, int line)
{
	return (size_t)(MAX(cell->last_line, line) - line + 1) *
	       (size_t)(CLAMP(cell->last_column - cell->column, 0, COLUMN_LIMIT) + 1);
}

bool
copy_check(const GPtrArray *grids, const char *name, GError **error)
{
	size_t cells = 0;
	size_t text_size = 0;
	int last_column = 0;

	for (guint i = 0; i < grids->len; i++) {
		const struct grid *grid = grids->pdata[i];

		text_size += grid->text_size;
		for (guint j = 0; j < grid->rows->len; j++) {
			const struct grid_row *row = grid_row(grid, j);

			for (guint k = 0; k < row->count; k++)
				cells += area_of(grid_cell(grid, row, k), row->line);
			last_column =
				MAX(last_column, grid_cell(grid, row, row->count - 1)->column);
		}
	}
	return (cells <= CELL_LIMIT && text_size <= TEXT_MIB * ASSAY_MIB &&
		last_column < COLUMN_LIMIT) ||
	       assay_fail(error,
			  "%s: a copy holds at most %d cells, %d columns and %d MiB of text; name "
			  "one sheet with \"sheet\", or turn off \"copy\"",
			  name, CELL_LIMIT, COLUMN_LIMIT, TEXT_MIB);
}

static json_t *
copy_cell(const struct grid_cell *cell, int line)
{
	json_t *copy = json_pack("{s:i}", "column", cell->column);

	assay_json_set(copy, "text", cell->text);
	if (cell->last_line > line || cell->last_column > cell->column)
		json_object_update_new(
			copy, json_pack("{s:i,s:i}", "last_line", MAX(cell->last_line, line),
					"last_column",
					CLAMP(cell->last_column, cell->column, COLUMN_LIMIT - 1)));
	return copy;
}

json_t *
copy_sheet(const struct layout *layout, const json_t *marks)
{
	const struct grid *grid = layout->grid;
	json_t *sheet = json_object();

	assay_json_set(sheet, "name", grid->sheet);
	if (grid->hidden)
		json_object_set_new(sheet, "hidden", json_true());
	if (layout->read)
		json_object_set_new(sheet, "heading",
				    json_integer(grid_row(grid, layout->heading.row)->line));

	json_t *rows = assay_json_ensure(sheet, "rows", json_array);

	for (guint i = 0; i < grid->rows->len; i++) {
		const struct grid_row *row = grid_row(grid, i);
		g_autofree char *line = g_strdup_printf("%d", row->line);
		json_t *mark = json_object_get(marks, line);
		json_t *copy = json_pack("{s:i,s:[]}", "line", row->line, "cells");

		if (mark != NULL)
			json_object_set(copy, json_is_string(mark) ? "requirement" : "section",
					mark);
		for (guint j = 0; j < row->count; j++)
			json_array_append_new(json_object_get(copy, "cells"),
					      copy_cell(grid_cell(grid, row, j), row->line));
		json_array_append_new(rows, copy);
	}
	return sheet;
}
