/* There may be hundreds of thousands of checks, so none is parsed here. A stored record has its
 * members in a fixed order, and a quotation mark within a string is escaped. */
#include "origins.h"

#include <assay/step.h>

#include <string.h>

struct origins
origins_open(assay_run *run, GStringChunk *names)
{
	return (struct origins){ run, names,
				 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
				 g_string_new(NULL) };
}

void
origins_close(struct origins *origins)
{
	g_hash_table_unref(origins->paths);
	g_string_free(origins->cited, TRUE);
}

/* The id that follows a mark, for g_free; or NULL. */
static char *
id_after(const char *text, size_t length, const char *mark)
{
	const char *at = memmem(text, length, mark, strlen(mark));
	const char *id = at ? at + strlen(mark) : NULL;
	const char *end = id ? memchr(id, '"', length - (size_t)(id - text)) : NULL;

	return end ? g_strndup(id, (size_t)(end - id)) : NULL;
}

static const char *
source_of(struct origins *origins, const assay_line *line)
{
	static const char mark[] = ",\"data\":";
	const char *data = memmem(line->text, line->length, mark, strlen(mark));
	g_autofree char *input =
		data ? id_after(line->text, (size_t)(data - line->text), "\"source\":{\"input\":\"")
		     : NULL;

	if (input != NULL && !g_hash_table_contains(origins->paths, input)) {
		json_auto_t *record = assay_run_fetch(origins->run, input);
		const char *path = assay_json_string(assay_record_data(record), "path");

		g_hash_table_insert(origins->paths, g_strdup(input),
				    path ? g_string_chunk_insert_const(origins->names, path)
					 : NULL);
	}
	return input ? g_hash_table_lookup(origins->paths, input) : NULL;
}

const char *
origins_file_of(struct origins *origins, const assay_line *check)
{
	const char *own = source_of(origins, check);
	g_autofree char *cited =
		own ? NULL : id_after(check->text, check->length, "\"evidence\":[\"");
	assay_line line;

	if (cited == NULL)
		return own;
	if (strcmp(cited, origins->cited->str) != 0) {
		g_string_assign(origins->cited, cited);
		origins->file = assay_run_find(origins->run, cited, NULL, &line)
					? source_of(origins, &line)
					: NULL;
	}
	return origins->file;
}
