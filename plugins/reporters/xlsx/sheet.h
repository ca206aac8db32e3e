/* A workbook whose cells hold text, written from the top of each sheet down. */
#ifndef XLSX_SHEET_H
#define XLSX_SHEET_H

#include <glib.h>
#include <stdbool.h>
#include <xlsxwriter.h>

#define SHEET_COLUMNS 16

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

/* Adds a sheet. The name must be one that Excel allows. */
struct sheet sheet_new(struct book *book, const char *name);

/* Call this before writing in the column. */
void sheet_set_width(struct sheet *sheet, lxw_col_t column, size_t width);

/* style is a report's tone, "header", "title", "label", "literal" or "plain". */
void sheet_write(struct sheet *sheet, lxw_col_t column, const char *text, const char *style);
void sheet_write_number(struct sheet *sheet, lxw_col_t column, double number);

/* A nested row can be collapsed into the last one that is not. */
void sheet_end_row(struct sheet *sheet, bool nested);

/* Freezes the first row, and gives it filters over the rows written. */
void sheet_end_table(struct sheet *sheet, lxw_col_t columns);

#endif
