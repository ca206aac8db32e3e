#include "import.h"

#include <assay/text.h>
#include <lib/xml/xml.h>

#include <string.h>

static bool
has_line(const char *text, const char *pattern)
{
	return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0);
}

/* A library, or other YAML that should get the error which fits it. */
static bool
is_yaml(const char *path, const char *text)
{
	if (g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml"))
		return has_line(text, "^[\"']?\\w++[\"']?:(\\s|$)");
	return has_line(text, "^urn:\\s") && has_line(text, "^objects:\\s");
}

enum import_form
import_form(const assay_input *input)
{
	g_autofree char *text = assay_input_text(input, ASSAY_TEXT_LEGACY, NULL);

	if (xml_sniff(input->bytes, input->length))
		return IMPORT_XML;
	if (text != NULL && text[strspn(text, " \t\n")] == '{')
		return IMPORT_JSON;
	if (text != NULL && is_yaml(input->path, text))
		return IMPORT_YAML;

	/* The name counts too, so that a damaged scheme file gets the error that fits it. */
	if (g_str_has_suffix(input->path, ".cfg") ||
	    (text && has_line(text, "^[ \\t]*+(scheme|requirements)\\s*+[=:]\\s*+[({]")))
		return IMPORT_CONFIG;
	return IMPORT_TABLE;
}

bool
import_describe(json_t *head, const json_t *from, GError **error)
{
	const char *own = assay_json_string(head, "revision");
	const char *given = assay_json_string(from, "revision");

	if (own != NULL && given != NULL && strcmp(own, given) != 0)
		return assay_fail(error,
				  "the revision is given as \"%s\", but the scheme states \"%s\"; "
				  "supply the right file, or correct the revision",
				  given, own);
	for (const char *const *key =
		     ASSAY_LIST("id", "title", "revision", "interpreter", "notice");
	     *key; key++)
		assay_json_copy(head, from, *key);
	return true;
}
