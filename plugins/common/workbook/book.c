#include "sheet.h"

#include <common/report/report.h>

#define LARGEST_WORKBOOK (1024 * ASSAY_MIB)

/* The library would take the clock's time, and also takes a time of 0 to mean that. */
static void
set_properties(struct book *book, const assay_step *step, const char *whole_title)
{
	g_autofree char *title = report_shorten(whole_title, 200);
	gint64 created = 0;

	assay_time_parse(assay_json_string(step->context, "time"), &created);

	lxw_doc_properties properties = { .title = title, .created = (time_t)MAX(created, 1) };

	book->error = workbook_set_properties(book->workbook, &properties);
}

bool
book_write(assay_step *step, const char *name, const char *title, book_filler *fill, void *state,
	   GError **error)
{
	g_autoptr(GHashTable) formats =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *scratch = g_strdup(report_text(step->context, "scratch"));
	g_autofree char *path = g_build_filename(scratch, "book.xlsx", NULL);
	lxw_workbook_options options = { .tmpdir = scratch };
	struct book book = { workbook_new_opt(path, &options), formats };

	if (book.workbook == NULL)
		return assay_fail(error, "%s could not be started", name);
	set_properties(&book, step, title);
	fill(&book, state);

	lxw_error closed = workbook_close(book.workbook);

	if (book.error != LXW_NO_ERROR || closed != LXW_NO_ERROR)
		return assay_fail(error, "cannot write %s: %s", name,
				  lxw_strerror(book.error ? book.error : closed));

	g_autoptr(GBytes) bytes = assay_file_read(path, LARGEST_WORKBOOK, error);

	return bytes != NULL && assay_output_write(step, name, g_bytes_get_data(bytes, NULL),
						   g_bytes_get_size(bytes), error);
}
