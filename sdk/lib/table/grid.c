#include "grid.h"

#include <assay/file.h>
#include <assay/text.h>

#include <stdlib.h>

struct grid *
grid_new(const char *sheet)
{
	struct grid *grid = g_new0(struct grid, 1);

	grid->sheet = g_strdup(sheet);
	grid->rows = g_array_new(FALSE, FALSE, sizeof(struct grid_row));
	grid->cells = g_array_new(FALSE, FALSE, sizeof(struct grid_cell));
	grid->texts = g_string_chunk_new(65536);
	return grid;
}

void
grid_free(struct grid *grid)
{
	g_free(grid->sheet);
	g_array_unref(grid->rows);
	g_array_unref(grid->cells);
	g_string_chunk_free(grid->texts);
	g_free(grid);
}

/* Pasted text brings no-break and zero-width spaces, and joined files a byte order mark. */
static bool
is_blank(const char *at)
{
	gunichar c = g_utf8_get_char(at);

	return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
}

bool
grid_add(struct grid *grid, int line, int column, const char *text, size_t length, GError **error)
{
	const char *end = text + length;

	while (text < end && is_blank(text))
		text = g_utf8_next_char(text);
	while (text < end && is_blank(g_utf8_prev_char(end)))
		end = g_utf8_prev_char(end);
	grid->text_size += length;
	if (grid->cells->len >= GRID_CELL_LIMIT || grid->text_size > GRID_TEXT_MIB * ASSAY_MIB)
		return assay_fail(error,
				  "a table holds at most %d cells and %d MiB of text; split it",
				  GRID_CELL_LIMIT, GRID_TEXT_MIB);
	if (text >= end)
		return true;
	if (column >= GRID_COLUMN_LIMIT)
		return assay_fail(error, "a table has at most %d columns", GRID_COLUMN_LIMIT);

	struct grid_row row = { .line = line, .first = grid->cells->len };
	struct grid_cell cell = { g_string_chunk_insert_len(grid->texts, text, end - text), column,
				  line, column };

	if (grid->rows->len == 0 || grid_row(grid, grid->rows->len - 1)->line != line)
		g_array_append_val(grid->rows, row);
	grid_row(grid, grid->rows->len - 1)->count++;
	g_array_append_val(grid->cells, cell);
	return true;
}

struct grid_row *
grid_row(const struct grid *grid, guint index)
{
	return &g_array_index(grid->rows, struct grid_row, index);
}

struct grid_cell *
grid_cell(const struct grid *grid, const struct grid_row *row, guint index)
{
	return &g_array_index(grid->cells, struct grid_cell, row->first + index);
}

static int
compare_line(const void *line, const void *row)
{
	return *(const int *)line - ((const struct grid_row *)row)->line;
}

static int
compare_column(const void *column, const void *cell)
{
	return *(const int *)column - ((const struct grid_cell *)cell)->column;
}

struct grid_cell *
grid_find(const struct grid *grid, int line, int column)
{
	const struct grid_row *row = grid->rows->len
					     ? bsearch(&line, grid->rows->data, grid->rows->len,
						       sizeof *row, compare_line)
					     : NULL;

	return row ? bsearch(&column, grid_cell(grid, row, 0), row->count, sizeof(struct grid_cell),
			     compare_column)
		   : NULL;
}
