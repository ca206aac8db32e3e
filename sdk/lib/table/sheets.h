/* For the bundled plugins that must see a file's sheets before they know which columns to read. */
#ifndef TABLE_SHEETS_H
#define TABLE_SHEETS_H

#include "heading.h"

/* A new list of grids: each sheet of a workbook, or the one that the settings name, or the one of a
 * text file, whose separator the columns decide. Together they keep to the limits of one. */
GPtrArray *sheets_read(const char *bytes, size_t length, const char *name,
		       const struct assay_table_column *columns, const json_t *settings,
		       GError **error);

/* The rows below a heading. All but name must outlast the table. A row with a fault is left
 * out, and the fault appended to problems. A formula's error is no fault in the column "answer",
 * which is free text, or in a row that has nothing else. */
struct assay_table *sheets_table(const struct grid *grid, const struct heading *heading,
				 const char *name, const struct assay_table_column *columns,
				 const json_t *settings, json_t *problems);

/* Whether the array of problems is empty. If not, the error lists them. */
bool sheets_check_problems(const json_t *problems, const char *name, GError **error);

#endif
