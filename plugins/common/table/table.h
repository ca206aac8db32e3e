/* Tables as people save them: CSV, TSV and XLSX, told apart by content. docs/tables.md says what
 * is accepted. A plugin links libtable.la and libxml.la, and puts TABLE_OPTIONS among its options.
 */
#ifndef COMMON_TABLE_H
#define COMMON_TABLE_H

#include <assay/step.h>

/* The largest file that a plugin should pass. */
#define TABLE_LIMIT ((size_t)64 * 1024 * 1024)

/* clang-format off */
#define TABLE_OPTIONS \
	{ "columns", ASSAY_GROUP, 0, "other headings for a table's columns: { NAME = \"Heading\"; }" }, \
	{ "sheet", ASSAY_STRING, 0, "the sheet to read, if several of a workbook would do" }, \
	{ "date_order", ASSAY_STRING, 0, "how to read a date such as 03/04/2026", NULL, \
	  ASSAY_LIST("day-first", "month-first") }
/* clang-format on */

/* A column that the plugin reads; at least one is required. Headings match whatever their case,
 * spacing and punctuation. */
struct table_column {
	const char *name;	    /* NULL ends the array */
	bool required;		    /* the heading must be there; its cells may still be blank */
	const char *const *aliases; /* other headings, best first; or NULL */
};

/* The rows below the heading that are not wholly blank, numbered from 0. */
struct table;

/* Checks the TABLE_OPTIONS in a step's settings. table_read does so too. */
bool table_check(const struct table_column *columns, const json_t *settings, GError **error);

/* Reads a file's bytes as saved. columns and settings (which may be NULL) must outlast the table.
 * Every error starts with name, and with the line where there is one. */
struct table *table_read(const char *bytes, size_t length, const char *name,
			 const struct table_column *columns, const json_t *settings,
			 GError **error);
void table_free(struct table *table);
typedef struct table table_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table_t, table_free)

/* Warns, in the run only, of headings that match no column: one may be a mistyped limit. */
void table_warn_unread(const struct table *table, assay_step *step);

/* A word as headings are compared: in lower case, without accents, spaces or punctuation. */
char *table_fold(const char *text);

size_t table_rows(const struct table *table);

/* Where a row starts, from 1: its line in a text file, or its number in a sheet. */
int table_line(const struct table *table, size_t row);

/* A cell as trimmed UTF-8, borrowed. NULL if it is blank or the table lacks the column. */
const char *table_cell(const struct table *table, size_t row, const char *column);

/* Whether text is NULL, or what people write in place of a value, such as "TBD", "n/a" or "no". */
bool table_is_placeholder(const char *text);

/* As table_cell, but NULL too for a placeholder. Use it wherever having a value counts for
 * something, as the name of a reviewer does. */
const char *table_value(const struct table *table, size_t row, const char *column);

/* Text as a kind or role is written, for g_free: "Network policy" gives "network-policy". */
char *table_word(const char *text);

/* A new array of a cell's items, which commas, semicolons or line breaks separate. */
json_t *table_list(const struct table *table, size_t row, const char *column);

/* Sets *date, for g_free, to YYYY-MM-DD, or YYYY-MM-DDThh:mm:ssZ if the cell has a time of day
 * (taken as UTC unless it has a zone). A blank cell gives NULL and true. A date that is ambiguous
 * or unreadable is an error that quotes it. */
bool table_date(const struct table *table, size_t row, const char *column, char **date,
		GError **error);

/* Sets the member of into that has the column's name to the cell's YYYY-MM-DD, if it has a value.
 */
bool table_day(const struct table *table, size_t row, const char *column, json_t *into,
	       GError **error);

/* As table_date, for a date that is not in a table, such as one in JSON. The error has no place. */
char *table_date_parse(const char *text, const json_t *settings, GError **error);

/* Sets an error that starts with the file and the row's line, and returns false. */
bool table_fail(const struct table *table, size_t row, GError **error, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

#endif
