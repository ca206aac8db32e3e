/* Separated text, through libcsv. */
#include "grid.h"

#include <assay/text.h>

#include <csv.h>
#include <string.h>

enum quoting {
	STRICT,
	/* A stray quote, as in 5" disk, is text. libcsv may then run cells or rows together, so a
	 * cell that holds both a quote and a separator or line break is refused. */
	FORGIVING,
	UNCHECKED
};

struct reader {
	struct grid *grid;
	char separator;
	enum quoting quoting;
	int line;
	int row_line;
	int column;
	bool between_rows;
	bool misquoted;
	GError *error;
};

static void
on_field(void *bytes, size_t length, void *context)
{
	struct reader *reader = context;
	const char *text = length ? bytes : "";

	if (reader->quoting == FORGIVING && memchr(text, '"', length) &&
	    (memchr(text, reader->separator, length) || memchr(text, '\n', length)))
		reader->misquoted = true;
	if (reader->error == NULL)
		grid_add(reader->grid, reader->row_line, reader->column++, text, length,
			 &reader->error);
}

static void
on_row(int terminator, void *context)
{
	struct reader *reader = context;
	guint rows = reader->grid->rows->len;

	if (rows > 0 && grid_row(reader->grid, rows - 1)->line == reader->row_line)
		grid_row(reader->grid, rows - 1)->width = reader->column;
	reader->column = 0;
	reader->between_rows = true;
}

/* Feeds libcsv a line at a time, since it counts none. */
static void
parse(struct reader *reader, const char *text, guint row_limit)
{
	struct csv_parser parser;

	csv_init(&parser, CSV_REPALL_NL | (reader->quoting == STRICT ? CSV_STRICT : 0));
	csv_set_delim(&parser, (unsigned char)reader->separator);

	/* Its buffer grows by this step. With the usual small one, a long cell takes minutes. */
	csv_set_blk_size(&parser, (size_t)1 << 20);
	reader->grid = grid_new(NULL);
	reader->between_rows = true;
	while (*text && !reader->error && !reader->misquoted &&
	       reader->grid->rows->len <= row_limit) {
		size_t length = strcspn(text, "\n");

		length += text[length] == '\n';
		reader->line++;
		if (reader->between_rows)
			reader->row_line = reader->line;
		reader->between_rows = false;
		if (csv_parse(&parser, text, length, on_field, on_row, reader) != length)
			reader->misquoted = true;
		text += length;
	}
	csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
	if (!reader->misquoted && csv_fini(&parser, on_field, on_row, reader) != 0)
		reader->misquoted = true;
	csv_free(&parser);
}

struct grid *
csv_sample(const char *text, char separator, guint rows)
{
	struct reader reader = { .separator = separator, .quoting = UNCHECKED };

	parse(&reader, text, rows);
	g_clear_error(&reader.error);
	return reader.grid;
}

struct grid *
csv_read(const char *text, char separator, const char *name, GError **error)
{
	struct reader reader = { .separator = separator, .quoting = STRICT };

	parse(&reader, text, G_MAXUINT);
	if (reader.misquoted && reader.error == NULL) {
		grid_free(reader.grid);
		reader = (struct reader){ .separator = separator, .quoting = FORGIVING };
		parse(&reader, text, G_MAXUINT);
	}
	if (!reader.misquoted && reader.error == NULL)
		return reader.grid;
	assay_fail(error, "%s:%d: %s", name, reader.row_line,
		   reader.error
			   ? reader.error->message
			   : "a quote in this row is not closed at the end of its cell; close it, "
			     "and write a quote within a quoted cell as \"\"");
	g_clear_error(&reader.error);
	grid_free(reader.grid);
	return NULL;
}
