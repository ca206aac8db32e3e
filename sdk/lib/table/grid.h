/* The cells of one text file or sheet, before anything is known of its heading. */
#ifndef TABLE_GRID_H
#define TABLE_GRID_H

#include <glib.h>
#include <stdbool.h>

#define GRID_CELL_LIMIT 5000000
#define GRID_COLUMN_LIMIT 16384
#define GRID_TEXT_MIB 128

/* Blank cells, and rows of nothing else, are left out. */
struct grid_cell {
	const char *text;
	int column;	 /* from 0 */
	int last_line;	 /* below its row's line if the cell is merged downwards */
	int last_column; /* past its own if it is merged to the right */
};

struct grid_row {
	int line;
	int width; /* the fields on its line, blank or not; 0 in a sheet */
	guint first;
	guint count;
};

struct grid {
	char *sheet;	/* NULL for a text file */
	bool from_1904; /* the workbook counts its days from then */
	bool hidden;
	GArray *rows;  /* in the order of their lines */
	GArray *cells; /* each row's are together */
	GStringChunk *texts;
	size_t text_size;
};

struct grid *grid_new(const char *sheet);
void grid_free(struct grid *grid);
typedef struct grid grid_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(grid_t, grid_free)

/* Adds a cell of UTF-8, trimmed, to the row at line. Fails, without a place, past the limits. */
bool grid_add(struct grid *grid, int line, int column, const char *text, size_t length,
	      GError **error);

struct grid_row *grid_row(const struct grid *grid, guint index);
struct grid_cell *grid_cell(const struct grid *grid, const struct grid_row *row, guint index);

/* The cell at a place, or NULL. */
struct grid_cell *grid_find(const struct grid *grid, int line, int column);

/* Reads decoded text. csv_sample reads the first rows only, and forgives any quoting. */
struct grid *csv_read(const char *text, char separator, const char *name, GError **error);
struct grid *csv_sample(const char *text, char separator, guint rows);

/* Takes over the grid. Returning false stops the reading. */
typedef bool workbook_visitor(struct grid *grid, void *state, GError **error);

/* Reads the sheets of an XLSX file in order, or only the one named. */
bool workbook_read(const char *bytes, size_t length, const char *name, const char *sheet,
		   workbook_visitor *visit, void *state, GError **error);

#endif
