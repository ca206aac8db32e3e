#include "returned.h"

#include <assay/kit.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEY "^(?:document|opinion|test|evidence):\\S+$"
#define QUOTED_LIMIT 300

static bool
is_heading(const struct grid *grid, const char *const *names)
{
	struct assay_table_column columns[HEADING_COLUMN_LIMIT] = { 0 };

	for (size_t i = 0; names[i]; i++)
		columns[i] = (struct assay_table_column){ names[i], true };
	return heading_find(grid, columns, NULL).missing == NULL;
}

bool
returned_is_request(const struct grid *grid)
{
	const struct assay_table_column columns[] = {
		{ "request", true }, { "file" }, { "answer" }, { NULL }
	};
	struct heading heading = heading_find(grid, columns, NULL);
	g_autoptr(GRegex) key = g_regex_new(KEY, 0, 0, NULL);

	if (heading.missing != NULL)
		return false;
	for (guint i = heading.row + 1; i < grid->rows->len; i++) {
		const struct grid_cell *cell =
			grid_find(grid, grid_row(grid, i)->line, heading.cells[0]->column);

		if (cell != NULL && g_regex_match(key, cell->text, 0, NULL))
			return true;
	}
	return is_heading(grid, ASSAY_LIST("request", "what we need", "file", "answer"));
}

static bool
is_within(const char *folder, const char *path)
{
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

	return strncmp(path, folder, length) == 0 && path[length] == '/';
}

bool
returned_check_path(const char *register_path, const char *written, const char *path,
		    GError **error)
{
	g_autofree char *folder = g_path_get_dirname(register_path);
	g_auto(GStrv) parts = g_strsplit_set(written, "/\\", -1);

	/* Before the disk is asked, so that the answer tells nothing of what is on it. */
	if (strchr("/\\", *written) || (g_ascii_isalpha(*written) && written[1] == ':') ||
	    g_strv_contains((const char *const *)parts, ".."))
		return assay_fail(error, "\"%s\" is outside the register's folder", written);

	g_autofree char *real_folder = realpath(folder, NULL);
	g_autofree char *real_register = realpath(register_path, NULL);
	g_autofree char *real = realpath(path, NULL);

	if (real == NULL || real_folder == NULL || !is_within(real_folder, real) ||
	    !g_file_test(real, G_FILE_TEST_IS_REGULAR) || access(real, R_OK) != 0)
		return assay_fail(error, "\"%s\" is not a file inside the register's folder",
				  written);
	return g_strcmp0(real, real_register) != 0 ||
	       assay_fail(error, "\"%s\" is the register itself", written);
}

static void
note_no_evidence(assay_step *step, const assay_input *input, int line, const json_t *answer)
{
	const char *text = assay_json_string_or(answer, "text", "");

	/* A long answer is not cut short, which could leave part of a credential unrecognised. */
	g_autofree char *quoted = g_utf8_strlen(text, -1) > QUOTED_LIMIT
					  ? g_strdup("")
					  : g_strdup_printf(" (\"%s\")", text);
	g_autofree char *what =
		g_strdup_printf("the answer to %s in %s:%d%s",
				assay_json_string_or(answer, "request", "no request"), input->path,
				line, *text ? quoted : "");

	assay_unexamined(step, ASSAY_LIST(NULL), what, "%s, so it is not evidence",
			 assay_json_string(answer, "no_file"));
}

void
returned_emit_answer(assay_step *step, const assay_input *input, const struct assay_table *table,
		     size_t row, const json_t *paths, const char *absence)
{
	const char *text = assay_table_cell(table, row, "answer");
	int line = assay_table_line(table, row);

	if (text == NULL && assay_table_value(table, row, "path") == NULL)
		return;

	json_t *answer = json_object();

	assay_json_set(answer, "request", assay_table_cell(table, row, "request"));
	assay_json_set(answer, "text", text);
	assay_json_set(answer, "owner", assay_table_value(table, row, "owner"));
	assay_json_set(answer, "no_file", absence);
	assay_json_each (path, paths) {
		g_autofree char *digest = assay_sha256_file(json_string_value(path), NULL);

		json_array_append_new(assay_json_ensure(answer, "files", json_array),
				      json_pack("{s:O,s:s*}", "path", path, "sha256", digest));
	}
	if (absence != NULL)
		note_no_evidence(step, input, line, answer);
	assay_emit(step, "answer", answer, input->id, line);
}
