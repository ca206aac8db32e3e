#include "sheet.h"

#include <string.h>

/* Excel's limit is in UTF-16 units, of which a character may take two. */
#define CELL_LIMIT 32767
#define LONGEST_CELL 16000
#define MOST_IN_CELL 6
#define PAPER_A4 9

static const struct {
	const char *style;
	lxw_color_t ink;
	lxw_color_t fill;
	bool bold;
} styles[] = {
	{ "header", LXW_COLOR_WHITE, 0x1F2A37, true },
	{ "title", 0, 0, true },
	{ "label", 0, 0xF1F3F5, true },
	{ "bad", 0x9B1C1C, 0xFDE8E8, true },
	{ "doubt", 0x7A4B00, 0xFEF3D6, true },
	{ "missing", 0x5B2A9D, 0xF0E9FC, true },
	{ "outside", 0x174EA6, 0xE5EEFC, true },
	{ "stated", 0x0B5C63, 0xE0F3F4 },
	{ "good", 0x17603A, 0xE3F5EA },
};

static const double widths[] = {
	[REPORT_WORD] = 20, [REPORT_STATE] = 20, [REPORT_PROSE] = 56,  [REPORT_LITERAL] = 44,
	[REPORT_REFS] = 40, [REPORT_LIST] = 64,	 [REPORT_FOLDED] = 72,
};

static void
note(struct book *book, lxw_error error)
{
	if (book->error == LXW_NO_ERROR)
		book->error = error;
}

static lxw_format *
format_new(struct book *book, const char *style)
{
	lxw_format *format = workbook_add_format(book->workbook);

	format_set_text_wrap(format);
	format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
	if (g_str_equal(style, "title"))
		format_set_font_size(format, 16);
	if (g_str_equal(style, "literal")) {
		format_set_font_name(format, "Consolas");
		format_set_font_family(format, 3);
		format_set_font_size(format, 10);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
		if (!g_str_equal(style, styles[i].style))
			continue;
		if (styles[i].ink != 0)
			format_set_font_color(format, styles[i].ink);
		if (styles[i].fill != 0)
			format_set_bg_color(format, styles[i].fill);
		if (styles[i].bold)
			format_set_bold(format);
	}
	return format;
}

/* A string cell that starts like a formula becomes one when edited, unless it is formatted as text.
 */
static lxw_format *
format_for(struct book *book, const char *style, const char *text)
{
	bool guarded = *text != '\0' && strchr("=+-@", *text) != NULL;
	g_autofree char *key = g_strconcat(style, guarded ? "@" : "", NULL);
	lxw_format *format = g_hash_table_lookup(book->formats, key);

	if (format == NULL) {
		format = format_new(book, style);
		if (guarded)
			format_set_num_format_index(format, 49);
		g_hash_table_insert(book->formats, g_steal_pointer(&key), format);
	}
	return format;
}

/* Spreadsheets read _xHHHH_ as a character's code, and libxlsxwriter does not escape it. */
static GString *
cell_text(const char *text)
{
	g_autofree char *cut = report_shorten(text, LONGEST_CELL);
	GString *cell = g_string_new(NULL);

	for (const char *at = cut; *at != '\0'; at++) {
		size_t digits =
			g_str_has_prefix(at, "_x") ? strspn(at + 2, "0123456789abcdefABCDEF") : 0;

		if (digits > 0 && digits <= 4 && at[2 + digits] == '_')
			g_string_append(cell, "_x005F");
		g_string_append_c(cell, *at);
	}
	return cell;
}

void
book_write(struct book *book, lxw_worksheet *sheet, size_t row, size_t column, const char *text,
	   const char *style)
{
	g_autoptr(GString) cell = cell_text(text);
	g_autofree char *fitted = report_shorten(cell->str, CELL_LIMIT);

	note(book, worksheet_write_string(sheet, (lxw_row_t)row, (lxw_col_t)column, fitted,
					  format_for(book, style, text)));
}

lxw_worksheet *
book_add_sheet(struct book *book, const char *name)
{
	lxw_worksheet *sheet = workbook_add_worksheet(book->workbook, name);

	g_assert(sheet != NULL);
	worksheet_set_paper(sheet, PAPER_A4);
	worksheet_set_landscape(sheet);
	worksheet_fit_to_pages(sheet, 1, 0);
	return sheet;
}

static const char *
style_of(const struct report_column *column, const json_t *row)
{
	if (column->style == REPORT_STATE)
		return assay_json_string_or(row, "tone", "plain");
	return column->style == REPORT_LITERAL ? "literal" : "plain";
}

/* Returns the last row that it used. */
static size_t
write_cell(struct book *book, lxw_worksheet *sheet, size_t at, size_t index,
	   const struct report_column *column, const json_t *row)
{
	const json_t *value = json_object_get(row, column->key);
	lxw_row_col_options folded = { .level = 1 };

	if (column->style == REPORT_FOLDED ||
	    (column->style == REPORT_LIST && json_array_size(value) > MOST_IN_CELL)) {
		assay_json_each (item, value) {
			book_write(book, sheet, ++at, index, json_string_value(item), "plain");
			note(book, worksheet_set_row_opt(sheet, (lxw_row_t)at, LXW_DEF_ROW_HEIGHT,
							 NULL, &folded));
		}
		return at;
	}

	g_autofree char *text =
		report_join(value, column->style == REPORT_LIST ? "\n" : ", ", SIZE_MAX);

	if (g_str_equal(column->key, "number"))
		note(book, worksheet_write_number(sheet, (lxw_row_t)at, (lxw_col_t)index,
						  g_ascii_strtod(text, NULL),
						  format_for(book, "plain", text)));
	else
		book_write(book, sheet, at, index, text, style_of(column, row));
	return at;
}

void
book_add_table(struct book *book, const char *name, const struct report_column *columns,
	       const json_t *rows)
{
	lxw_worksheet *sheet = book_add_sheet(book, name);
	g_autoptr(GPtrArray) used = g_ptr_array_new();
	size_t last = 0;

	for (const struct report_column *column = columns; column->key; column++) {
		lxw_col_t index = (lxw_col_t)used->len;
		double width = g_str_equal(column->key, "number") ? 7 : widths[column->style];

		if (json_array_size(rows) > 0 && !report_column_used(column, rows))
			continue;
		note(book, worksheet_set_column(sheet, index, index, width, NULL));
		book_write(book, sheet, 0, index, column->title, "header");
		g_ptr_array_add(used, (void *)column);
	}
	assay_json_each (row, rows) {
		size_t at = ++last;

		for (guint i = 0; i < used->len; i++) {
			size_t reached = write_cell(book, sheet, at, i, used->pdata[i], row);

			last = MAX(last, reached);
		}
	}
	worksheet_freeze_panes(sheet, 1, 0);
	worksheet_outline_settings(sheet, LXW_TRUE, LXW_FALSE, LXW_TRUE, LXW_FALSE);
	note(book, worksheet_repeat_rows(sheet, 0, 0));
	note(book, worksheet_autofilter(sheet, 0, 0, (lxw_row_t)last, (lxw_col_t)(used->len - 1)));
}
