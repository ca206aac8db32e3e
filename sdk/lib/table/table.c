#include "cells.h"
#include "dates.h"
#include "sheets.h"

#include <assay/config.h>
#include <assay/file.h>
#include <assay/text.h>
#include <lib/table/words.h>

#include <string.h>

#define ROW_LIMIT 1000000
#define PROBLEMS_SHOWN 50

/* What a spreadsheet shows where it has no value. None may pass for a name or a reason. */
static const char *const broken_values[] = { "#N/A",	"#REF!",   "#NAME?",
					     "#VALUE!", "#DIV/0!", "#NUM!",
					     "#NULL!",	"#SPILL!", CELLS_UNCALCULATED,
					     NULL };

/* As assay_table_fold gives them. */
static const char *const placeholders[] = {
	"na",	       "no",	     "none",	      "nobody",
	"noone",       "notyet",     "notapplicable", "notreviewed",
	"notverified", "unreviewed", "unverified",    "unassigned",
	"unknown",     "pending",    "tba",	      "tbc",
	"tbd",	       "todo",	     "false",	      "null",
	"nil",	       NULL
};

struct assay_table {
	char *name;
	const struct assay_table_column *columns;
	size_t width;
	const json_t *settings;
	const json_t *renamed;
	struct grid *grid;
	json_t *problems; /* if there is such a list, the grid is borrowed */
	struct heading heading;
	GArray *lines;
	GPtrArray *cells; /* width for each line; the grid owns the text */
};

bool
assay_table_check(const struct assay_table_column *columns, const json_t *settings, GError **error)
{
	struct assay_option names[HEADING_COLUMN_LIMIT + 1] = { 0 };
	json_t *renamed = json_object_get(settings, "columns");

	for (size_t i = 0; columns[i].name; i++) {
		g_assert(i < HEADING_COLUMN_LIMIT);
		names[i] = (struct assay_option){ columns[i].name, ASSAY_STRING };
	}
	return renamed == NULL || assay_config_check(NULL, renamed, "\"columns\"", names, error);
}

void
assay_table_free(struct assay_table *table)
{
	g_free(table->name);
	if (table->problems == NULL)
		g_clear_pointer(&table->grid, grid_free);
	g_array_unref(table->lines);
	g_ptr_array_unref(table->cells);
	g_free(table);
}

/* Takes over the grid, and keeps it if its heading is the best so far. */
static bool
consider(struct assay_table *table, struct grid *grid)
{
	struct heading heading = heading_find(grid, table->columns, table->renamed);

	if (table->grid != NULL && table->grid->rows->len > 0 &&
	    !heading_better(&heading, &table->heading)) {
		grid_free(grid);
		return false;
	}
	g_clear_pointer(&table->grid, grid_free);
	table->grid = grid;
	table->heading = heading;
	return true;
}

static bool
consider_sheet(struct grid *grid, void *state, GError **error)
{
	struct assay_table *table = state;
	struct heading heading = heading_find(grid, table->columns, table->renamed);

	if (table->grid == NULL || !heading_convinces(&table->heading) ||
	    !heading_convinces(&heading)) {
		consider(table, grid);
		return true;
	}
	assay_fail(
		error,
		"%s: the sheets \"%s\" and \"%s\" both have the columns; name one with \"sheet\"",
		table->name, table->grid->sheet, grid->sheet);
	grid_free(grid);
	return false;
}

/* The separator is whichever one gives the best heading. */
static bool
read_text(struct assay_table *table, const char *bytes, size_t length, GError **error)
{
	g_autofree char *text =
		assay_text_decode(bytes, length, table->name, ASSAY_TEXT_LEGACY, error);
	char separator = ',';

	if (text == NULL)
		return false;
	for (const char *candidate = ",;\t|"; *candidate; candidate++)
		if (consider(table, csv_sample(text, *candidate, HEADING_ROWS + 1)))
			separator = *candidate;

	struct grid *grid = csv_read(text, separator, table->name, error);

	g_clear_pointer(&table->grid, grid_free);
	return grid != NULL && consider(table, grid);
}

static bool
read_grid(struct assay_table *table, const char *bytes, size_t length, workbook_visitor *visit,
	  void *state, GError **error)
{
	if (length >= 4 && memcmp(bytes, "\xd0\xcf\x11\xe0", 4) == 0)
		return assay_fail(error,
				  "%s: this is an old or password-protected workbook; save it as "
				  ".xlsx without a password, or as CSV",
				  table->name);
	if (length >= 4 && memcmp(bytes, "PK\x03\x04", 4) == 0)
		return workbook_read(bytes, length, table->name,
				     assay_json_string(table->settings, "sheet"), visit, state,
				     error);
	return read_text(table, bytes, length, error);
}

/* As where two exports were joined, or a heading starts each printed page. */
static bool
repeats_heading(const struct assay_table *table, const struct grid_row *row)
{
	const struct grid_row *heading = grid_row(table->grid, table->heading.row);

	for (guint i = 0; i < row->count && row->count == heading->count; i++) {
		const struct grid_cell *cell = grid_cell(table->grid, row, i);
		const struct grid_cell *above = grid_cell(table->grid, heading, i);

		if (cell->column != above->column || strcmp(cell->text, above->text) != 0)
			return false;
	}
	return row->count == heading->count;
}

/* As under the heading of a table in Markdown. */
static bool
is_rule(const struct grid *grid, const struct grid_row *row)
{
	for (guint i = 0; i < row->count; i++) {
		const char *text = grid_cell(grid, row, i)->text;

		if (text[strspn(text, "-=:")] != '\0')
			return false;
	}
	return true;
}

/* Takes over a row's fault. Returns whether the reading goes on. */
static bool
put_up_with(struct assay_table *table, GError *problem, GError **error)
{
	if (table->problems == NULL) {
		g_propagate_error(error, problem);
		return false;
	}
	assay_json_append(table->problems, problem->message);
	g_error_free(problem);
	return true;
}

static bool
is_broken(const struct assay_table *table, const struct grid_row *row, size_t column,
	  const struct grid_cell *cell)
{
	return cell != NULL && *cell->text == '#' && g_strv_contains(broken_values, cell->text) &&
	       !(table->problems &&
		 (row->count == 1 || strcmp(table->columns[column].name, "answer") == 0));
}

/* above holds each column's latest cell, which may be merged down into this row. */
static bool
take_row(struct assay_table *table, const struct grid_row *row, const struct grid_cell **above,
	 GError **error)
{
	int width = grid_row(table->grid, table->heading.row)->width;
	size_t index = table->lines->len;
	GError *problem = NULL;

	g_array_append_val(table->lines, row->line);
	if (index == ROW_LIMIT)
		assay_table_fail(table, index, &problem, "a table has at most %d rows; split it",
				 ROW_LIMIT);
	else if (width > 0 && grid_cell(table->grid, row, row->count - 1)->column >= width)
		assay_table_fail(table, index, &problem,
				 "this row has more cells than the %d of the heading; put quotes "
				 "around a cell that holds the separator",
				 width);
	for (size_t i = 0; i < table->width; i++) {
		const struct grid_cell *head = table->heading.cells[i];
		const struct grid_cell *cell =
			head ? grid_find(table->grid, row->line, head->column) : NULL;

		if (cell == NULL && above[i] != NULL && above[i]->last_line >= row->line)
			cell = above[i];
		if (problem == NULL && is_broken(table, row, i, cell))
			assay_table_fail(
				table, index, &problem,
				"\"%s\" holds %s in place of a value; correct the formula, "
				"and save the file from a spreadsheet program",
				head->text, cell->text);
		above[i] = cell;
		g_ptr_array_add(table->cells, cell ? (char *)cell->text : NULL);
	}
	if (problem == NULL)
		return true;
	g_array_set_size(table->lines, (guint)index);
	g_ptr_array_set_size(table->cells, (int)(index * table->width));
	return put_up_with(table, problem, error) && index < ROW_LIMIT;
}

static bool
take_rows(struct assay_table *table, GError **error)
{
	const struct grid_cell *above[HEADING_COLUMN_LIMIT] = { NULL };

	for (guint i = table->heading.row + 1; i < table->grid->rows->len; i++) {
		const struct grid_row *row = grid_row(table->grid, i);

		if (!repeats_heading(table, row) && !is_rule(table->grid, row) &&
		    !take_row(table, row, above, error))
			return false;
	}
	return true;
}

static struct assay_table *
table_new(const char *name, const struct assay_table_column *columns, const json_t *settings)
{
	struct assay_table *table = g_new(struct assay_table, 1);

	*table = (struct assay_table){ .name = g_strdup(name),
				       .columns = columns,
				       .settings = settings,
				       .renamed = json_object_get(settings, "columns"),
				       .lines = g_array_new(FALSE, FALSE, sizeof(int)),
				       .cells = g_ptr_array_new() };
	while (columns[table->width].name != NULL)
		table->width++;
	return table;
}

struct assay_table *
assay_table_read(const char *bytes, size_t length, const char *name,
		 const struct assay_table_column *columns, const json_t *settings, GError **error)
{
	g_autoptr(assay_table) table = table_new(name, columns, settings);

	if (!assay_table_check(columns, settings, error) ||
	    !read_grid(table, bytes, length, consider_sheet, table, error) ||
	    !heading_check(&table->heading, table->grid, name, table->renamed, error) ||
	    !take_rows(table, error))
		return NULL;
	return g_steal_pointer(&table);
}

struct pile {
	const char *name;
	GPtrArray *grids;
	size_t cells;
	size_t text_size;
};

static bool
keep_sheet(struct grid *grid, void *state, GError **error)
{
	struct pile *pile = state;

	g_ptr_array_add(pile->grids, grid);
	pile->cells += grid->cells->len;
	pile->text_size += grid->text_size;
	return (pile->cells <= GRID_CELL_LIMIT && pile->text_size <= GRID_TEXT_MIB * ASSAY_MIB) ||
	       assay_fail(error,
			  "%s: its sheets hold more than %d cells or %d MiB of text; name one with "
			  "\"sheet\"",
			  pile->name, GRID_CELL_LIMIT, GRID_TEXT_MIB);
}

GPtrArray *
sheets_read(const char *bytes, size_t length, const char *name,
	    const struct assay_table_column *columns, const json_t *settings, GError **error)
{
	g_autoptr(assay_table) table = table_new(name, columns, settings);
	g_autoptr(GPtrArray) grids = g_ptr_array_new_with_free_func((GDestroyNotify)grid_free);

	if (!assay_table_check(columns, settings, error) ||
	    !read_grid(table, bytes, length, keep_sheet, &(struct pile){ name, grids }, error))
		return NULL;
	if (table->grid != NULL)
		g_ptr_array_add(grids, g_steal_pointer(&table->grid));
	return g_steal_pointer(&grids);
}

struct assay_table *
sheets_table(const struct grid *grid, const struct heading *heading, const char *name,
	     const struct assay_table_column *columns, const json_t *settings, json_t *problems)
{
	struct assay_table *table = table_new(name, columns, settings);

	table->grid = (struct grid *)grid;
	table->heading = *heading;
	table->problems = problems;
	take_rows(table, NULL);
	return table;
}

bool
sheets_check_problems(const json_t *problems, const char *name, GError **error)
{
	size_t count = json_array_size(problems);
	g_autoptr(GString) list = g_string_new(NULL);

	if (count > 1)
		g_string_printf(list, "%s has %zu problems:", name, count);
	for (size_t i = 0; i < MIN(count, PROBLEMS_SHOWN); i++)
		g_string_append_printf(list, "%s%s", count > 1 ? "\n  " : "",
				       json_string_value(json_array_get(problems, i)));
	if (count > PROBLEMS_SHOWN)
		g_string_append_printf(list, "\n  and %zu more", count - PROBLEMS_SHOWN);
	return count == 0 || assay_fail(error, "%s", list->str);
}

void
assay_table_warn_unread(const struct assay_table *table, assay_step *step)
{
	const struct grid_row *row = grid_row(table->grid, table->heading.row);
	json_auto_t *unread = json_array();

	for (guint i = 0; i < row->count; i++) {
		const struct grid_cell *cell = grid_cell(table->grid, row, i);
		bool read = false;

		for (size_t column = 0; column < table->width; column++)
			read |= table->heading.cells[column] == cell;
		if (!read)
			json_array_append_new(unread, assay_json_format("\"%s\"", cell->text));
	}

	g_autofree char *list = assay_json_join(unread, ", ");

	if (*list != '\0' && !assay_step_checking(step))
		assay_step_warn(step, "%s:%d: these columns are not read: %s", table->name,
				row->line, list);
}

size_t
assay_table_rows(const struct assay_table *table)
{
	return table->lines->len;
}

int
assay_table_line(const struct assay_table *table, size_t row)
{
	return g_array_index(table->lines, int, row);
}

const char *
assay_table_cell(const struct assay_table *table, size_t row, const char *column)
{
	for (size_t i = 0; i < table->width; i++)
		if (strcmp(table->columns[i].name, column) == 0)
			return table->cells->pdata[row * table->width + i];
	g_return_val_if_reached(NULL);
}

bool
assay_table_is_placeholder(const char *text)
{
	g_autofree char *folded = text ? assay_table_fold(text) : NULL;
	const char *at = text;

	while (at && *at && !g_unichar_isalnum(g_utf8_get_char(at)) && *at != '*')
		at = g_utf8_next_char(at);
	return at == NULL || *at == '\0' || g_strv_contains(placeholders, folded);
}

const char *
assay_table_value(const struct assay_table *table, size_t row, const char *column)
{
	const char *cell = assay_table_cell(table, row, column);

	return assay_table_is_placeholder(cell) ? NULL : cell;
}

char *
assay_table_word(const char *text)
{
	g_autofree char *lower = g_utf8_strdown(text, -1);
	GString *word = g_string_new(NULL);

	for (const char *at = lower; *at; at = g_utf8_next_char(at)) {
		if (!g_unichar_isspace(g_utf8_get_char(at)))
			g_string_append_unichar(word, g_utf8_get_char(at));
		else if (word->len > 0 && word->str[word->len - 1] != '-')
			g_string_append_c(word, '-');
	}
	return g_string_free(word, FALSE);
}

json_t *
assay_table_list(const struct assay_table *table, size_t row, const char *column)
{
	const char *cell = assay_table_value(table, row, column);
	g_auto(GStrv) items = g_strsplit_set(cell ? cell : "", ",;\n", -1);
	json_t *list = json_array();

	for (char **item = items; *item; item++)
		if (*g_strstrip(*item) != '\0')
			assay_json_append(list, *item);
	return list;
}

bool
assay_table_date(const struct assay_table *table, size_t row, const char *column, char **date,
		 GError **error)
{
	const char *cell = assay_table_cell(table, row, column);
	g_autoptr(GError) problem = NULL;

	*date = cell ? dates_parse(cell, assay_json_string(table->settings, "date_order"),
				   table->grid->from_1904, &problem)
		     : NULL;
	return problem == NULL || assay_table_fail(table, row, error, "%s", problem->message);
}

bool
assay_table_day(const struct assay_table *table, size_t row, const char *column, json_t *into,
		GError **error)
{
	g_autofree char *date = NULL;

	if (assay_table_value(table, row, column) &&
	    !assay_table_date(table, row, column, &date, error))
		return false;
	if (date != NULL)
		json_object_set_new(into, column, json_stringn(date, strlen("YYYY-MM-DD")));
	return true;
}

char *
assay_table_date_parse(const char *text, const json_t *settings, GError **error)
{
	return dates_parse(text, assay_json_string(settings, "date_order"), false, error);
}

bool
assay_table_fail(const struct assay_table *table, size_t row, GError **error, const char *format,
		 ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return assay_fail(error, "%s:%d: %s", table->name, assay_table_line(table, row), message);
}
