/* XLSX: a zip archive of XML parts. They are unpacked into memory, never on to the disk. */
#include "cells.h"
#include "grid.h"

#include <assay/file.h>
#include <assay/json.h>
#include <assay/text.h>

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#define UNPACKED_MIB 256
#define PART_LIMIT 10000
#define LINE_LIMIT 1048576

struct workbook {
	const char *name;
	GHashTable *parts; /* GBytes, by absolute path in lower case */
	size_t unpacked;
	json_t *links;	/* the workbook's relationships: a part's path by id, and by kind */
	json_t *sheets; /* each sheet's relationship id, by name */
	json_t *hidden; /* the names of the sheets that are */
	struct cells cells;
};

struct sheet {
	const struct workbook *workbook;
	struct grid *grid;
	int line;
};

static char *
part_path(const char *written, const char *folder)
{
	g_autofree char *lower = g_ascii_strdown(written, -1);

	return g_canonicalize_filename(g_strdelimit(lower, "\\", '/'), folder);
}

static bool
fail_damaged(const struct workbook *workbook, const char *cause, GError **error)
{
	return assay_fail(error, "%s: not a readable workbook (%s); save it as .xlsx or CSV",
			  workbook->name, cause ? cause : "it is cut short");
}

static bool
unpack_part(struct workbook *workbook, struct archive *archive, const char *path, GError **error)
{
	g_autoptr(GByteArray) bytes = g_byte_array_sized_new(1);
	guint8 block[65536];
	la_ssize_t count;

	while ((count = archive_read_data(archive, block, sizeof block)) > 0) {
		workbook->unpacked += (size_t)count;
		if (workbook->unpacked > UNPACKED_MIB * ASSAY_MIB)
			return assay_fail(error, "%s: it unpacks to more than %d MiB; split it",
					  workbook->name, UNPACKED_MIB);
		g_byte_array_append(bytes, block, (guint)count);
	}
	if (count < 0)
		return fail_damaged(workbook, archive_error_string(archive), error);
	return g_hash_table_insert(workbook->parts, g_strdup(path),
				   g_byte_array_free_to_bytes(g_steal_pointer(&bytes))) ||
	       fail_damaged(workbook, "it holds a part twice", error);
}

static bool
unpack_all(struct workbook *workbook, struct archive *archive, GError **error)
{
	for (int count = 0; count < PART_LIMIT; count++) {
		struct archive_entry *entry;
		int status = archive_read_next_header(archive, &entry);

		if (status == ARCHIVE_EOF)
			return true;
		if (status < ARCHIVE_WARN)
			return fail_damaged(workbook, archive_error_string(archive), error);

		const char *written = archive_entry_pathname(entry);
		g_autofree char *path = part_path(written ? written : "", "/");

		if ((g_str_has_suffix(path, ".xml") || g_str_has_suffix(path, ".rels")) &&
		    !unpack_part(workbook, archive, path, error))
			return false;
	}
	return fail_damaged(workbook, "it has more than " G_STRINGIFY(PART_LIMIT) " parts", error);
}

static bool
unpack(struct workbook *workbook, const char *bytes, size_t length, GError **error)
{
	struct archive *archive = archive_read_new();

	archive_read_support_format_zip_seekable(archive);

	bool unpacked = archive_read_open_memory(archive, bytes, length) == ARCHIVE_OK
				? unpack_all(workbook, archive, error)
				: fail_damaged(workbook, NULL, error);

	archive_read_free(archive);
	return unpacked;
}

/* Each part is read once and then dropped, so that many sheets cannot share one large part. */
static bool
read_part(struct workbook *workbook, const char *path, const char *const *whole, xml_visitor *visit,
	  void *state, GError **error)
{
	GBytes *part = g_hash_table_lookup(workbook->parts, path);
	g_autofree char *name = g_strconcat(workbook->name, path, NULL);
	g_autofree char *absent = g_strconcat("it has no ", path + 1, NULL);

	if (part == NULL)
		return fail_damaged(workbook, absent, error);

	bool read = xml_read(g_bytes_get_data(part, NULL), g_bytes_get_size(part), name, whole,
			     visit, state, error);

	g_hash_table_remove(workbook->parts, path);
	return read;
}

static bool
visit_book(const struct xml_element *element, void *state, GError **error)
{
	struct workbook *workbook = state;
	const char *name = xml_attribute(element, "name");
	const char *from_1904 = xml_attribute(element, "date1904");

	if (xml_is(element, "workbookPr") && from_1904 != NULL)
		workbook->cells.from_1904 = *from_1904 == '1' || *from_1904 == 't';
	if (!xml_is(element, "sheet"))
		return true;
	if (!name || !xml_attribute(element, "id") || json_object_get(workbook->sheets, name) ||
	    json_object_size(workbook->sheets) >= PART_LIMIT)
		return fail_damaged(workbook, "its list of sheets is damaged", error);
	assay_json_set(workbook->sheets, name, xml_attribute(element, "id"));
	if (g_strcmp0(xml_attribute(element, "state") ?: "visible", "visible") != 0)
		assay_json_append(workbook->hidden, name);
	return true;
}

static bool
visit_link(const struct xml_element *element, void *state, GError **error)
{
	struct workbook *workbook = state;
	const char *id = xml_attribute(element, "Id");
	const char *type = xml_attribute(element, "Type");
	const char *target = xml_attribute(element, "Target");

	if (id == NULL || type == NULL || target == NULL || strchr(type, '/') == NULL)
		return true;

	g_autofree char *path = part_path(target, "/xl");

	assay_json_set(workbook->links, id, path);
	assay_json_set(workbook->links, strrchr(type, '/'), path);
	return json_object_size(workbook->links) <= PART_LIMIT ||
	       fail_damaged(workbook, "it has too many parts", error);
}

/* Reads a reference such as AB12, and returns what follows it. */
static const char *
read_reference(const char *text, int *line, int *column)
{
	char *end;

	for (*column = 0; g_ascii_isupper(*text) && *column <= GRID_COLUMN_LIMIT; text++)
		*column = *column * 26 + *text - 'A' + 1;
	*column -= 1;

	guint64 number = g_ascii_strtoull(text, &end, 10);

	*line = (int)MIN(number, LINE_LIMIT + 1);
	return end;
}

static bool
take_row(struct sheet *sheet, const struct xml_element *row, GError **error)
{
	int previous = sheet->line++;
	int column = -1;
	int ignored;

	if (xml_attribute(row, "r") != NULL)
		read_reference(xml_attribute(row, "r"), &sheet->line, &ignored);
	if (sheet->line <= previous || sheet->line > LINE_LIMIT)
		return assay_fail(error, "the rows are out of order; save the workbook again");
	xml_each (cell, row, "c") {
		g_autofree char *text = cells_text(&sheet->workbook->cells, cell, error);

		previous = column++;
		if (xml_attribute(cell, "r") != NULL)
			read_reference(xml_attribute(cell, "r"), &ignored, &column);
		if (text != NULL && column <= previous)
			return assay_fail(error,
					  "the cells are out of order; save the workbook again");
		if (!text || !grid_add(sheet->grid, sheet->line, column, text, strlen(text), error))
			return false;
	}
	return true;
}

static void
take_merge(struct grid *grid, const char *range)
{
	int line;
	int column;
	const char *rest = read_reference(range, &line, &column);
	struct grid_cell *cell = grid_find(grid, line, column);

	if (cell != NULL && *rest == ':')
		read_reference(rest + 1, &cell->last_line, &cell->last_column);
}

static bool
visit_sheet(const struct xml_element *element, void *state, GError **error)
{
	struct sheet *sheet = state;

	if (xml_is(element, "mergeCell") && xml_attribute(element, "ref"))
		take_merge(sheet->grid, xml_attribute(element, "ref"));
	if (!xml_is(element, "row") || !xml_is(element->parent, "sheetData"))
		return true;
	return take_row(sheet, element, error) ||
	       assay_fail_within(error, "%s:%d: ", sheet->workbook->name, sheet->line);
}

static struct grid *
read_sheet(struct workbook *workbook, const char *name, const char *link, GError **error)
{
	g_autoptr(grid_t) grid = grid_new(name);
	struct sheet sheet = { workbook, grid };

	grid->from_1904 = workbook->cells.from_1904;
	grid->hidden = assay_json_holds(workbook->hidden, name);
	if (!read_part(workbook, assay_json_string_or(workbook->links, link, "/sheet"),
		       (const char *const[]){ "row", NULL }, visit_sheet, &sheet, error))
		return NULL;
	return g_steal_pointer(&grid);
}

static bool
read_common_parts(struct workbook *workbook, GError **error)
{
	if (!read_part(workbook, "/xl/workbook.xml", NULL, visit_book, workbook, error) ||
	    !read_part(workbook, "/xl/_rels/workbook.xml.rels", NULL, visit_link, workbook, error))
		return false;

	const char *strings = assay_json_string_or(workbook->links, "/sharedStrings", "");
	const char *styles = assay_json_string_or(workbook->links, "/styles", "");

	return (!g_hash_table_contains(workbook->parts, strings) ||
		read_part(workbook, strings, (const char *const[]){ "si", NULL },
			  cells_visit_string, &workbook->cells, error)) &&
	       (!g_hash_table_contains(workbook->parts, styles) ||
		read_part(workbook, styles, NULL, cells_visit_style, &workbook->cells, error));
}

static bool
read_sheets(struct workbook *workbook, const char *only, workbook_visitor *visit, void *state,
	    GError **error)
{
	json_auto_t *passed_over = json_array();
	const char *name;
	json_t *link;

	json_object_foreach (workbook->sheets, name, link) {
		if (only != NULL && g_ascii_strcasecmp(only, name) != 0) {
			json_array_append_new(passed_over, assay_json_format("\"%s\"", name));
			continue;
		}

		struct grid *grid = read_sheet(workbook, name, json_string_value(link), error);

		if (grid == NULL || !visit(grid, state, error))
			return false;
	}
	if (json_array_size(passed_over) < json_object_size(workbook->sheets))
		return true;

	g_autofree char *names = assay_json_join(passed_over, ", ");

	return only ? assay_fail(error, "%s: there is no sheet \"%s\", only %s", workbook->name,
				 only, names)
		    : fail_damaged(workbook, "it has no sheet", error);
}

bool
workbook_read(const char *bytes, size_t length, const char *name, const char *sheet,
	      workbook_visitor *visit, void *state, GError **error)
{
	g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)g_bytes_unref);
	json_auto_t *links = json_object();
	json_auto_t *sheets = json_object();
	json_auto_t *hidden = json_array();
	struct workbook workbook = {
		.name = name, .parts = parts, .links = links, .sheets = sheets, .hidden = hidden
	};

	cells_init(&workbook.cells);

	bool read = unpack(&workbook, bytes, length, error) &&
		    read_common_parts(&workbook, error) &&
		    read_sheets(&workbook, sheet, visit, state, error);

	cells_clear(&workbook.cells);
	return read;
}
