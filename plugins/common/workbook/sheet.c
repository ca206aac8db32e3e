#include "sheet.h"

#include <common/report/report.h>

#include <string.h>

/* Excel's limit is in UTF-16 units, of which a character may take two. */
#define CELL_LIMIT 32767
#define LONGEST_CELL 16000
#define LINE_POINTS 15
#define MOST_LINES 6 /* the rest of a longer text shows when its cell is selected */
#define PAPER_A4 9
#define PAGE_CHARACTERS 220 /* as many as can be read across a printed page */

static const struct {
	const char *style;
	lxw_color_t ink;
	lxw_color_t fill;
	bool bold;
} styles[] = {
	{ "header", LXW_COLOR_WHITE, 0x1F2A37, true },
	{ "title", 0, 0, true },
	{ "label", 0, 0xF1F3F5, true },
	{ "input", 0, 0xFFFBE6 },
	{ "input-date", 0, 0xFFFBE6 },
	{ "bad", 0x9B1C1C, 0xFDE8E8, true },
	{ "doubt", 0x7A4B00, 0xFEF3D6, true },
	{ "missing", 0x5B2A9D, 0xF0E9FC, true },
	{ "outside", 0x174EA6, 0xE5EEFC, true },
	{ "stated", 0x0B5C63, 0xE0F3F4 },
	{ "good", 0x17603A, 0xE3F5EA },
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

	if (g_str_equal(style, "line"))
		return format;
	format_set_text_wrap(format);
	format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
	if (g_str_equal(style, "title"))
		format_set_font_size(format, 13);
	if (g_str_equal(style, "number"))
		format_set_align(format, LXW_ALIGN_CENTER);
	if (g_str_has_prefix(style, "input")) {
		/* As text, a revision such as 1.10 stays that, and an answer is never a formula. */
		format_set_num_format(format, g_str_equal(style, "input") ? "@" : "yyyy-mm-dd");
		format_set_align(format, LXW_ALIGN_LEFT);
	}
	format_set_border(format, LXW_BORDER_THIN);
	format_set_border_color(format, 0xD9DDE3);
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

struct sheet
sheet_new(struct book *book, const char *name)
{
	g_autofree char *allowed = g_strdup(name);

	for (int number = 1; *allowed == '\0' ||
			     workbook_validate_sheet_name(book->workbook, allowed) != LXW_NO_ERROR;
	     number++) {
		g_free(allowed);
		allowed = g_strdup_printf("Sheet %d", number);
	}

	lxw_worksheet *worksheet = workbook_add_worksheet(book->workbook, allowed);

	g_assert(worksheet != NULL);
	worksheet_set_paper(worksheet, PAPER_A4);
	worksheet_set_landscape(worksheet);
	worksheet_fit_to_pages(worksheet, 1, 0);
	worksheet_outline_settings(worksheet, LXW_TRUE, LXW_FALSE, LXW_TRUE, LXW_FALSE);
	return (struct sheet){ .book = book, .worksheet = worksheet, .lines = 1 };
}

void
sheet_set_width(struct sheet *sheet, lxw_col_t column, size_t width)
{
	g_assert(column < SHEET_COLUMNS);
	sheet->widths[column] = width;
	note(sheet->book,
	     worksheet_set_column(sheet->worksheet, column, column, (double)width + 3, NULL));
}

/* Not every program fits a row to its wrapped text on opening a file. */
static size_t
lines_for(const char *text, size_t width)
{
	size_t lines = 0;

	for (const char *end; *text != '\0'; text = end + (*end != '\0')) {
		end = strchrnul(text, '\n');
		lines += ((size_t)g_utf8_strlen(text, end - text) + width - 1) / width;
	}
	return lines;
}

void
sheet_write(struct sheet *sheet, lxw_col_t column, const char *text, const char *style)
{
	g_autoptr(GString) cell = cell_text(text);
	g_autofree char *fitted = report_shorten(cell->str, CELL_LIMIT);
	size_t lines = g_str_equal(style, "line") ? 1 : lines_for(fitted, sheet->widths[column]);

	sheet->lines = MAX(sheet->lines, lines);
	note(sheet->book, worksheet_write_string(sheet->worksheet, sheet->row, column, fitted,
						 format_for(sheet->book, style, text)));
}

void
sheet_merge(struct sheet *sheet, lxw_col_t column, lxw_row_t last_row, lxw_col_t last_column,
	    const char *text, const char *style)
{
	size_t own = sheet->widths[column];

	note(sheet->book,
	     worksheet_merge_range(sheet->worksheet, sheet->row, column, last_row, last_column, "",
				   format_for(sheet->book, style, "")));
	for (lxw_col_t other = column + 1; other <= last_column; other++)
		sheet->widths[column] += sheet->widths[other];
	sheet->widths[column] *= last_row - sheet->row + 1;
	sheet_write(sheet, column, text, style);
	sheet->widths[column] = own;
}

void
sheet_start_table(struct sheet *sheet, const struct sheet_column *columns)
{
	for (lxw_col_t i = 0; columns[i].heading; i++) {
		sheet_set_width(sheet, i, columns[i].width);
		sheet_write(sheet, i, columns[i].heading, "header");
	}
	sheet_end_row(sheet, false);
}

void
sheet_add_row(struct sheet *sheet, const struct sheet_column *columns, const char *const *texts)
{
	for (lxw_col_t i = 0; columns[i].heading; i++) {
		g_autofree char *text = assay_text_printable(texts[i] ?: "", true);

		sheet_write(sheet, i, text, columns[i].style);
	}
	sheet_end_row(sheet, false);
}

void
sheet_add_notes(struct book *book, const char *name, const char *const *notes)
{
	static const struct sheet_column columns[] = { { "", 22, "label" },
						       { "", 100, "plain" },
						       { NULL } };
	struct sheet sheet = sheet_new(book, name);

	for (lxw_col_t i = 0; columns[i].heading; i++)
		sheet_set_width(&sheet, i, columns[i].width);
	for (; *notes; notes += 2)
		sheet_add_row(&sheet, columns, notes);
}

void
sheet_write_number(struct sheet *sheet, lxw_col_t column, double number)
{
	note(sheet->book, worksheet_write_number(sheet->worksheet, sheet->row, column, number,
						 format_for(sheet->book, "number", "")));
}

void
sheet_end_row(struct sheet *sheet, bool nested)
{
	lxw_row_col_options options = { .level = nested };
	size_t points = MIN(sheet->lines, MOST_LINES) * LINE_POINTS + 3;

	note(sheet->book,
	     worksheet_set_row_opt(sheet->worksheet, sheet->row++, (double)points, NULL, &options));
	sheet->lines = 1;
}

void
sheet_end_table(struct sheet *sheet, lxw_col_t columns)
{
	size_t width = 0;

	for (lxw_col_t column = 0; column < columns; column++)
		width += sheet->widths[column];
	worksheet_fit_to_pages(sheet->worksheet, (uint16_t)(1 + width / PAGE_CHARACTERS), 0);
	worksheet_freeze_panes(sheet->worksheet, 1, 0);
	note(sheet->book, worksheet_repeat_rows(sheet->worksheet, 0, 0));
	note(sheet->book,
	     worksheet_autofilter(sheet->worksheet, 0, 0, sheet->row - 1, columns - 1));
}
