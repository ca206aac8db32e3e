/* A user's own scheme: a scheme file, a table or an OSCAL catalogue, with any mappings. */
#include "import.h"

#include <assay/kit.h>

#include <string.h>

#define NAME_LIMIT 100

static json_t *
read_scheme(assay_step *step, const assay_input *input, json_t *omitted, GError **error)
{
	enum import_form form = import_form(input);
	const char *profile_path = assay_json_string(step->settings, "profile");
	g_autoptr(assay_input) profile =
		profile_path ? assay_input_read(step, profile_path, IMPORT_LIMIT) : NULL;

	if (profile_path != NULL && profile == NULL)
		return NULL;
	if (form == IMPORT_JSON)
		return catalogue_read(step, input, profile, omitted, error);
	if (form == IMPORT_XML || profile != NULL) {
		assay_fail(error, "%s: %s; supply an OSCAL catalogue in JSON", input->path,
			   form == IMPORT_XML ? "XML is not read"
					      : "a profile selects only from OSCAL");
		return NULL;
	}
	if (form == IMPORT_YAML)
		return library_read(input, error);
	if (form == IMPORT_CONFIG)
		return assay_scheme_parse(input->bytes, input->length, input->path, error);
	return questionnaire_read(step, input, error);
}

/* The step's id if the user chose one, or else the file's name made into an id. */
static char *
default_id(const assay_step *step, const char *path)
{
	const char *step_id = assay_json_string(step->context, "step");
	g_autofree char *base = g_path_get_basename(path);
	const char *dot = strrchr(base, '.');
	g_autofree char *stem = g_strndup(base, dot ? (size_t)(dot - base) : strlen(base));
	g_autofree char *ascii = g_str_to_ascii(stem, "C");
	GString *id = g_string_new(NULL);

	for (const char *at = ascii; *at && id->len < NAME_LIMIT; at++)
		if (g_ascii_isalnum(*at) || id->len > 0)
			g_string_append_c(id,
					  g_ascii_isalnum(*at) || strchr("._", *at) ? *at : '-');
	if (id->len == 0 || !g_str_has_prefix(step_id, "scheme-file"))
		g_string_assign(id, step_id);
	return g_string_free(id, FALSE);
}

static char *
id_of(const assay_step *step, const char *path, const json_t *head)
{
	const char *given =
		assay_json_string_or(step->settings, "scheme", assay_json_string(head, "id"));

	return given ? g_strdup(given) : default_id(step, path);
}

static bool
describe(const assay_step *step, const char *path, json_t *head, GError **error)
{
	g_autofree char *id = id_of(step, path, head);

	if (!import_describe(head, step->settings, error))
		return assay_fail_within(error, "%s: ", path);
	assay_json_set(head, "id", id);
	return assay_text_is_name(assay_json_string(head, "id")) ||
	       assay_fail(error,
			  "\"%s\" cannot be a scheme's id, which holds only letters, digits, "
			  "\".\", \"_\" and \"-\"",
			  assay_json_string(head, "id"));
}

static bool
load(assay_step *step, GError **error)
{
	g_autoptr(assay_input) input =
		assay_input_read(step, assay_json_string(step->settings, "path"), IMPORT_LIMIT);
	json_auto_t *omitted = json_object();
	json_auto_t *scheme = input ? read_scheme(step, input, omitted, error) : NULL;

	if (scheme == NULL)
		return false;
	if (json_array_size(json_object_get(scheme, "requirements")) == 0)
		return assay_fail(error, "%s: it holds no requirement", input->path);

	/* A requirement with only some of its needs could be met, so without its mapping there is
	 * no scheme. */
	if (json_object_get(step->settings, "mapping") != NULL) {
		g_autoptr(assay_input) mapping = assay_input_read(
			step, assay_json_string(step->settings, "mapping"), IMPORT_LIMIT);
		g_autofree char *id = id_of(step, input->path, json_object_get(scheme, "scheme"));

		if (mapping == NULL || !mapping_apply(mapping, id, scheme, omitted, error))
			return false;
	}
	if (!describe(step, input->path, json_object_get(scheme, "scheme"), error))
		return false;
	questionnaire_finish(step, input, scheme);
	assay_scheme_emit(step, scheme, input->id);
	return true;
}

ASSAY_ENTRY(load)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED,
	  "a scheme file, a table, an OSCAL catalogue in JSON or a CISO Assistant library" },
	{ "profile", ASSAY_PATH, 0, "an OSCAL profile that selects from the catalogue" },
	{ "mapping", ASSAY_PATH, 0, "a file or table that adds needs to the requirements" },
	{ "scheme", ASSAY_STRING, 0, "the SCHEME in SCHEME/ID" },
	{ "title", ASSAY_STRING, 0, "the scheme's name" },
	{ "revision", ASSAY_STRING, 0, "its revision, if the file does not state it" },
	{ "interpreter", ASSAY_STRING, 0, "whose reading of the scheme this is" },
	{ "copy", ASSAY_BOOLEAN, 0,
	  "keep a table's cells in the run, to give it back with the findings", "false" },
	ASSAY_TABLE_OPTIONS,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_SCHEME, .name = "scheme-file", .version = PACKAGE_VERSION,
	     .summary = "Your own scheme: a scheme file, a table or an OSCAL catalogue",
	     .options = options,
	     .produces = ASSAY_LIST("scheme", "requirement", "questionnaire.sheet"),
	     .check = load_entry, .run = load_entry);
