/* A workbook whose cells hold text, written from the top of each sheet down. */
#ifndef WORKBOOK_SHEET_H
#define WORKBOOK_SHEET_H

#include <assay/step.h>

#include <xlsxwriter.h>

#define SHEET_COLUMNS 256

struct book {
	lxw_workbook *workbook;
	GHashTable *formats; /* by style */
	lxw_error error;     /* the first that any call gave */
};

struct sheet {
	struct book *book;
	lxw_worksheet *worksheet;
	size_t widths[SHEET_COLUMNS]; /* in characters */
	lxw_row_t row;
	size_t lines; /* that the row needs so far */
};

/* A column of a table whose headings are known beforehand. */
struct sheet_column {
	const char *heading; /* NULL ends a list */
	size_t width;
	const char *style;
};

typedef void book_filler(struct book *book, void *state);

/* Writes a workbook among the step's outputs. */
bool book_write(assay_step *step, const char *name, const char *title, book_filler *fill,
		void *state, GError **error);

/* Adds a sheet. If Excel would not allow the name, it gets a number instead. */
struct sheet sheet_new(struct book *book, const char *name);

/* Call this before writing in the column. */
void sheet_set_width(struct sheet *sheet, lxw_col_t column, size_t width);

/* style is a report's tone, "header", "title", "label", "literal" or "plain"; or "input" or
 * "input-date" for a cell that the reader fills in; or "line" for text that runs on over the
 * empty cells beside it. */
void sheet_write(struct sheet *sheet, lxw_col_t column, const char *text, const char *style);
void sheet_write_number(struct sheet *sheet, lxw_col_t column, double number);

/* As sheet_write, over a range that ends in this row and column. */
void sheet_merge(struct sheet *sheet, lxw_col_t column, lxw_row_t last_row, lxw_col_t last_column,
		 const char *text, const char *style);

/* Sets the widths, and writes the row of headings. */
void sheet_start_table(struct sheet *sheet, const struct sheet_column *columns);

/* Writes a row with a text, or NULL, for each column. Control characters are spelt out. */
void sheet_add_row(struct sheet *sheet, const struct sheet_column *columns,
		   const char *const *texts);

/* Adds a sheet of advice, from a NULL-terminated list of labels, each followed by its text. */
void sheet_add_notes(struct book *book, const char *name, const char *const *notes);

/* A nested row can be collapsed into the last one that is not. */
void sheet_end_row(struct sheet *sheet, bool nested);

/* Freezes the first row, and gives it filters over the rows written. */
void sheet_end_table(struct sheet *sheet, lxw_col_t columns);

#endif
