/* A workbook whose cells are all text. */
#ifndef XLSX_SHEET_H
#define XLSX_SHEET_H

#include <common/report/sections.h>

#include <xlsxwriter.h>

struct book {
	lxw_workbook *workbook;
	GHashTable *formats; /* by style */
	lxw_error error;     /* the first that any call gave */
};

/* style is a report's tone, "header", "title", "label", "literal" or "plain". */
void book_write(struct book *book, lxw_worksheet *sheet, size_t row, size_t column,
		const char *text, const char *style);

/* Adds a sheet that prints one page wide. */
lxw_worksheet *book_add_sheet(struct book *book, const char *name);

/* Adds a sheet with a frozen header and filters. The items of a long list go in rows of their own,
 * which can be collapsed. */
void book_add_table(struct book *book, const char *name, const struct report_column *columns,
		    const json_t *rows);

#endif
