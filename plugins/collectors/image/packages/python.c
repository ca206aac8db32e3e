/* Python's installed distributions: wheels' METADATA and RECORD, and the older egg-info. */
#include "reader.h"

#include <assay/digest.h>

static bool
matches(const char *path)
{
	return path_ends(path, ".dist-info/METADATA") || path_ends(path, ".egg-info/PKG-INFO") ||
	       path_ends(path, ".egg/EGG-INFO/PKG-INFO") || path_ends(path, ".egg-info");
}

static bool
parse(const struct content *content, GString *facts, GError **error)
{
	char *cursor = content_text(content, error);
	const char *field[2];

	if (cursor == NULL)
		return false;
	text_next_stanza(&cursor, ASSAY_LIST("Name", "Version"), field);
	if (field[0] == NULL)
		return assay_fail(error, "it names no package");
	facts_add_package(facts, purl_new("pypi", NULL, field[0], field[1]),
			  (struct fact){ .name = field[0], .version = field[1] });
	if (path_ends(content->path, "/METADATA"))
		facts_note(facts, FACT_LIST, "RECORD", NULL);
	else if (path_ends(content->path, ".egg-info/PKG-INFO"))
		facts_note(facts, FACT_LIST, "installed-files.txt", NULL);
	else if (path_ends(content->path, "/PKG-INFO"))
		facts_note(facts, FACT_FOLDER, "..", NULL);
	facts_note(facts, FACT_FILE, "", NULL);
	return true;
}

static bool
matches_list(const char *path)
{
	return path_ends(path, ".dist-info/RECORD") ||
	       path_ends(path, ".egg-info/installed-files.txt");
}

/* RECORD has "sha256=" and URL-safe base64 without padding, though some tools write hex. */
static char *
hex_digest(char *text)
{
	if (!g_str_has_prefix(text, "sha256="))
		return NULL;
	text += strlen("sha256=");
	if (strlen(text) == 64)
		return g_ascii_strdown(text, -1);

	g_autofree char *padded =
		g_strconcat(g_strdelimit(g_strdelimit(text, "-", '+'), "_", '/'), "=", NULL);
	gsize length;
	g_autofree guchar *sum = g_base64_decode(padded, &length);

	return length == 32 ? assay_hex(sum, length) : NULL;
}

/* A row is PATH,DIGEST,SIZE. Only the path can hold a comma, and it is then quoted. */
static void
add_record(char *row, GString *facts)
{
	char *size = strrchr(row, ',');
	char *digest = size ? memrchr(row, ',', (size_t)(size - row)) : NULL;

	if (digest == NULL || digest == row)
		return;
	*size = *digest++ = '\0';

	g_autoptr(GString) path = g_string_new(NULL);
	g_autofree char *sum = hex_digest(digest);
	bool quoted = *row == '"';

	for (const char *letter = row + quoted; *letter != '\0'; letter++) {
		if (quoted && *letter == '"' && *++letter != '"')
			break;
		g_string_append_c(path, *letter);
	}
	if (*path->str != '/')
		g_string_prepend(path, "../");
	facts_note(facts, FACT_FILE, path->str, sum);
}

static bool
parse_list(const struct content *content, GString *facts, GError **error)
{
	char *cursor = content_text(content, error);
	bool record = path_ends(content->path, "/RECORD");

	for (char *line; cursor != NULL && (line = text_next_line(&cursor)) != NULL;) {
		if (record)
			add_record(line, facts);
		else
			facts_note(facts, FACT_FILE, line, NULL);
	}
	return cursor != NULL;
}

const struct reader python_reader = { matches, parse, 16 };
const struct reader python_list_reader = { matches_list, parse_list, 64 };
