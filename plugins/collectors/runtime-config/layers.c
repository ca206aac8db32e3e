#include "layers.h"

#include "files.h"
#include "syntaxes.h"

#include <assay/text.h>

/* The format that a file's name or keys show, or NULL. A layer may have no telling key at all. */
static const struct format *
format_shown(const assay_input *input)
{
	const struct format *format = NULL;
	g_autoptr(GError) error = NULL;
	g_autoptr(assay_document) document =
		syntaxes_parse(input, all_formats, false, &format, &error);

	if (document != NULL)
		return format;
	document = syntaxes_parse_settings(input, SYNTAX_JSON_OR_YAML, NULL);
	for (const struct format *const *each = all_formats; document && *each; each++)
		if (syntaxes_offer(*each, document->root))
			return *each;
	return syntaxes_format_by_name(input->path, all_formats);
}

static const struct format *
common_format(const GPtrArray *inputs, GError **error)
{
	const struct format *common = NULL;
	const assay_input *first = inputs->pdata[0];

	for (guint i = 0; i < inputs->len; i++) {
		const assay_input *input = inputs->pdata[i];
		const struct format *format = format_shown(input);

		if (format != NULL && common != NULL && format != common) {
			assay_fail(error,
				   "%s is in the %s format and %s in the %s format; give each "
				   "product's \"layers\" a step of its own",
				   first->path, common->name, input->path, format->name);
			return NULL;
		}
		if (format != NULL && common == NULL)
			common = format, first = input;
	}
	if (common != NULL)
		return common;

	/* A syntax error is the likelier cause, and says more. */
	g_autoptr(assay_document) document = syntaxes_parse_settings(
		first, g_str_has_suffix(first->path, ".toml") ? SYNTAX_TOML : SYNTAX_COMMENTED_JSON,
		error);

	if (document != NULL)
		assay_fail(error, "none of the \"layers\" shows which product it is for; give "
				  "their \"format\"");
	return NULL;
}

static bool
read_inputs(struct survey *survey, const GPtrArray *inputs, GError **error)
{
	const struct format *format =
		survey->files->named_format[0] ?: common_format(inputs, error);
	g_autoptr(GPtrArray) documents =
		g_ptr_array_new_with_free_func((GDestroyNotify)assay_document_free);
	struct capture_item layers[LAYERS_LIMIT];

	if (format == NULL)
		return false;
	if (format->read_layers == NULL)
		return assay_fail(error,
				  "the %s format has no layers; put the files under \"path\"",
				  format->name);
	for (guint i = 0; i < inputs->len; i++) {
		const assay_input *input = inputs->pdata[i];
		struct assay_document *document = syntaxes_parse_layer(input, format, error);

		if (document == NULL)
			return false;
		g_ptr_array_add(documents, document);
		if (!json_is_object(document->root))
			return assay_fail(error, "%s: a layer must be a group of settings",
					  input->path);
		layers[i] = (struct capture_item){ survey->step, input, document->root,
						   document->line, document };
	}
	g_hash_table_remove_all(survey->accounts);
	return format->read_layers(survey, layers, inputs->len, error);
}

void
layers_read(struct survey *survey, const json_t *paths)
{
	g_autoptr(GPtrArray) inputs =
		g_ptr_array_new_with_free_func((GDestroyNotify)assay_input_free);
	g_autoptr(GError) error = NULL;

	if (json_array_size(paths) > LAYERS_LIMIT) {
		assay_step_fail(survey->step, "\"layers\" is over the limit of %d files",
				LAYERS_LIMIT);
		return;
	}
	assay_json_each (path, paths) {
		assay_input *input = assay_input_read(survey->step, json_string_value(path),
						      SETTINGS_SIZE_LIMIT);

		if (input == NULL)
			return;
		g_ptr_array_add(inputs, input);
	}
	if (inputs->len > 0 && !read_inputs(survey, inputs, &error))
		assay_step_fail(survey->step, "%s", error->message);
}
