#include "syntaxes.h"

#include <assay/text.h>
#include <common/toml/toml.h>

#include <fnmatch.h>
#include <string.h>

static const struct format *
format_of(const json_t *value, enum syntax syntax, const struct format *const *formats, bool named)
{
	for (; *formats; formats++)
		if ((*formats)->syntax == syntax && (named || (*formats)->recognises(value)))
			return *formats;
	return NULL;
}

static struct assay_document *
parse_toml(const char *text, const char *name, const struct format *const *formats, bool named,
	   const struct format **format, GError **error)
{
	g_autoptr(assay_document) document = toml_parse(text, name, error);

	if (document == NULL)
		return NULL;
	*format = format_of(document->root, SYNTAX_TOML, formats, named);
	if (*format != NULL)
		return g_steal_pointer(&document);
	assay_fail(error,
		   "%s: this is TOML, but it has none of the settings of a sandbox that assay "
		   "knows; if it is one, give its \"format\"",
		   name);
	return NULL;
}

/* A capture in which a tool's message has a URL is not JSON with comments. */
static bool
has_comment_line(const char *text)
{
	for (; *text; text = strchrnul(text, '\n')) {
		text += strspn(text, " \t\n");
		if (g_str_has_prefix(text, "//") || g_str_has_prefix(text, "/*"))
			return true;
	}
	return false;
}

static struct assay_document *
parse_commented(const char *text, const char *name, const struct format *const *formats, bool named,
		const struct format **format, GError **error)
{
	g_autofree char *plain = g_strdup(text);

	if (!assay_json_blank_comments(plain) || plain[strspn(plain, " \t\n")] != '{')
		return NULL;

	g_autoptr(assay_document) document = assay_document_parse_json(
		plain, name, named || has_comment_line(text) ? error : NULL);

	if (document == NULL)
		return NULL;
	*format = format_of(document->root, SYNTAX_COMMENTED_JSON, formats, named);
	if (*format != NULL)
		return g_steal_pointer(&document);
	while (*formats && !syntaxes_offer(*formats, document->root))
		formats++;
	if (*formats != NULL && has_comment_line(text))
		assay_fail(error, "%s: the %s format takes no comments; remove them", name,
			   (*formats)->name);
	return NULL;
}

const struct format *
syntaxes_format_by_name(const char *path, const struct format *const *formats)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	for (; *formats; formats++) {
		for (const char *const *glob = (*formats)->file_names;
		     (*formats)->read_layers && glob && *glob; glob++) {
			g_autofree char *anywhere = g_strconcat("*/", *glob, NULL);

			if (**glob != '*' && fnmatch(anywhere, absolute, 0) == 0)
				return *formats;
		}
	}
	return NULL;
}

struct assay_document *
syntaxes_parse_settings(const assay_input *input, enum syntax syntax, GError **error)
{
	if (input->length > SETTINGS_SIZE_LIMIT) {
		assay_fail(error, "%s: this is over the limit of %zu MiB for settings", input->path,
			   SETTINGS_SIZE_LIMIT / ASSAY_MIB);
		return NULL;
	}

	g_autofree char *text = assay_input_text(input, 0, error);

	if (text == NULL)
		return NULL;
	if (syntax == SYNTAX_TOML)
		return toml_parse(text, input->path, error);
	if (syntax == SYNTAX_COMMENTED_JSON)
		assay_json_blank_comments(text);
	return assay_document_parse_json(text, input->path, error);
}

struct assay_document *
syntaxes_parse_layer(const assay_input *input, const struct format *format, GError **error)
{
	struct assay_document *document = format->parse ? format->parse(input, true, error) : NULL;

	return document || *error ? document
				  : syntaxes_parse_settings(input, format->syntax, error);
}

struct assay_document *
syntaxes_parse(const assay_input *input, const struct format *const *formats, bool named,
	       const struct format **format, GError **error)
{
	*format = syntaxes_format_by_name(input->path, formats);
	if (*format != NULL)
		return syntaxes_parse_layer(input, *format, error);
	for (const struct format *const *each = formats; *each; each++) {
		struct assay_document *document =
			(*each)->parse ? (*each)->parse(input, named, error) : NULL;

		*format = *each;
		if (document != NULL || *error != NULL)
			return document;
	}

	bool is_toml =
		named ? formats[0]->syntax == SYNTAX_TOML : g_str_has_suffix(input->path, ".toml");

	if (!is_toml && (input->length > SETTINGS_SIZE_LIMIT ||
			 (named && formats[0]->syntax != SYNTAX_COMMENTED_JSON)))
		return NULL;

	g_autofree char *text = assay_input_text(input, 0, is_toml ? error : NULL);

	if (text == NULL)
		return NULL;
	return (is_toml || (!named && toml_starts(text)) ? parse_toml : parse_commented)(
		text, input->path, formats, named, format, error);
}

bool
syntaxes_offer(const struct format *format, const json_t *value)
{
	return format->syntax != SYNTAX_TOML && format->recognises != NULL &&
	       format->recognises(value);
}
