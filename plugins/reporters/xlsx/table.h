/* A section of the report as a sheet. */
#ifndef XLSX_TABLE_H
#define XLSX_TABLE_H

#include <common/report/sections.h>
#include <common/workbook/sheet.h>

/* Leaves out columns that no row uses. The items of a long list go in rows of their own. */
void table_add(struct book *book, const char *name, const struct report_column *columns,
	       const GPtrArray *rows);

#endif
