#include <common/toml/toml.h>

#include <assay/text.h>
#include <common/toml/parser.h>

#include <string.h>

#define KEY_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-. \t"

struct building {
	struct toml_builder builder;
	struct assay_document *document;
	GError **error;
};

/* Past the text that starts with the quotation mark at this place. */
static const char *
text_end(const char *at)
{
	char mark = *at;
	bool is_long = at[1] == mark && at[2] == mark;

	for (at += is_long ? 3 : 1; *at != '\0' && (is_long || *at != '\n'); at++) {
		if (*at == mark && !is_long)
			return at + 1;
		if (*at == mark && at[1] == mark && at[2] == mark)
			return at + strspn(at, (const char[]){ mark, '\0' });
		at += mark == '"' && at[0] == '\\' && at[1] != '\0';
	}
	return at;
}

static const char *
key_end(const char *at)
{
	while (at += strspn(at, KEY_CHARACTERS), *at == '"' || *at == '\'')
		at = text_end(at);
	return at;
}

bool
toml_starts(const char *text)
{
	while (text += strspn(text, " \t\n"), *text == '#')
		text = strchrnul(text, '\n');

	/* Docker and podman start a capture with such log lines. */
	if (g_str_has_prefix(text, "time=") || g_str_has_prefix(text, "level="))
		return false;
	if (*text != '[')
		return *text != '=' && *text != '-' && *key_end(text) == '=';

	/* ["word"] and [1] are JSON. */
	text += strspn(text, "[");
	if (!g_ascii_isalpha(*text) && *text != '_')
		return false;
	text = key_end(text);
	return *text == ']' && strchr("#\n", text[strspn(text, "] \t")]) != NULL;
}

/* toml++ limits the nesting of arrays and inline tables, but recurses once for each part of a
 * dotted key. Returns the start of the first part that is over the limit, or NULL. */
static const char *
find_deep_key(const char *text)
{
	int parts = 1;

	while (*(text += strcspn(text, "\"'#.,=\n")) != '\0') {
		if (*text == '"' || *text == '\'')
			text = text_end(text);
		else if (*text == '#')
			text = strchrnul(text, '\n');
		else if ((parts = *text++ == '.' ? parts + 1 : 1) > TOML_KEY_PARTS_LIMIT)
			return text;
	}
	return NULL;
}

static int
line_at(const char *text, const char *place)
{
	int line = 1;

	for (; text < place; text++)
		line += *text == '\n';
	return line;
}

static bool
add(struct toml_builder *builder, json_t *parent, const char *key, json_t *value, int line,
    int depth)
{
	const struct building *building = (struct building *)builder;
	struct assay_document *document = building->document;

	if (depth > ASSAY_DOCUMENTS_DEPTH_LIMIT) {
		json_decref(value);
		return assay_fail(building->error, "%s:%d: nesting is over the limit of %d levels",
				  document->name, line, ASSAY_DOCUMENTS_DEPTH_LIMIT);
	}
	return (key ? assay_document_set(document, parent, key, value, line)
		    : assay_document_append(document, parent, value, line)) != NULL ||
	       assay_fail(building->error, "%s:%d: this value cannot be read", document->name,
			  line);
}

static void
fail(struct toml_builder *builder, int line, const char *problem)
{
	const struct building *building = (struct building *)builder;
	const char *detail = strstr(problem, ": ");
	g_autofree char *said = g_strdup(detail ? detail + 2 : problem);
	char *quotation = strstr(said, ", saw ");

	/* toml++ quotes the text at the fault, which may be a secret. A key that is there twice is
	 * worth naming. */
	if (quotation == NULL && !g_str_has_prefix(said, "cannot ") &&
	    !g_str_has_prefix(said, "expected "))
		quotation = strchr(said, '\'');
	if (quotation != NULL)
		*quotation = '\0';
	assay_fail(building->error, "%s:%d: not valid TOML: %s", building->document->name,
		   MAX(line, 1), *said ? g_strchomp(said) : "this value cannot be read");
}

struct assay_document *
toml_parse(const char *text, const char *name, GError **error)
{
	g_autoptr(assay_document) document = assay_document_new(name, json_object());
	struct building building = { { add, fail }, document, error };
	const char *deep = find_deep_key(text);

	if (strlen(text) > TOML_SIZE_LIMIT)
		assay_fail(error, "%s: this is over the limit of %zu MiB for TOML", name,
			   TOML_SIZE_LIMIT / ASSAY_MIB);
	else if (deep != NULL)
		assay_fail(error, "%s:%d: this key is over the limit of %d parts", name,
			   line_at(text, deep), TOML_KEY_PARTS_LIMIT);
	else if (toml_build(text, document->root, &building.builder))
		return g_steal_pointer(&document);
	return NULL;
}
