#include "files.h"

#include "capture-time.h"
#include "engine-info.h"
#include "formats.h"
#include "held.h"
#include "syntaxes.h"

#include <assay/text.h>
#include <common/survey/cluster/other-kinds.h>

struct files *
files_new(assay_step *step, GError **error)
{
	g_autoptr(sandbox_files) files = g_new0(struct files, 1);

	files->engines = g_ptr_array_new_with_free_func(engine_free);
	files->times = json_object();
	files->held = g_ptr_array_new_with_free_func(held_free);
	for (const struct format *const *format = all_formats; *format; format++)
		if (assay_json_is(step->settings, "format", (*format)->name))
			files->named_format[0] = *format;
	files->survey =
		survey_new(step, files->named_format[0] ? files->named_format : all_formats, error);
	if (files->survey == NULL)
		return NULL;
	files->survey->files = files;
	return g_steal_pointer(&files);
}

void
files_free(struct files *files)
{
	g_clear_pointer(&files->survey, survey_free);
	g_ptr_array_unref(files->engines);
	g_ptr_array_unref(files->held);
	json_decref(files->times);
	g_free(files);
}

static bool
read_as(const struct format *format, struct survey *survey, const struct capture_item *item,
	GError **error)
{
	capture_time_note(survey->files->times, item);
	if (format->read != NULL)
		return format->read(survey, item, error);
	if (!json_is_object(item->value))
		return assay_fail(error, "the %s format is a group of settings", format->name);
	return format->read_layers(survey, item, 1, error);
}

static bool
read_item(const struct capture_item *item, void *state, GError **error)
{
	struct survey *survey = state;

	g_hash_table_remove_all(survey->accounts);
	if (engine_info_recognises(item->value))
		return engine_info_read(survey, item, error);
	if (other_kinds_is_kustomization(item->input->path) &&
	    json_object_get(item->value, "kind") == NULL) {
		survey->other_resources++;
		assay_unexamined(
			item->step, NULL, item->input->path,
			"it may change the workloads; supply what \"kustomize build\" prints");
		return true;
	}
	for (const struct format *const *format = all_formats; *format; format++)
		if (survey->files->named_format[0] ? *format == survey->files->named_format[0]
						   : syntaxes_offer(*format, item->value))
			return read_as(*format, survey, item, error);
	return assay_fail(error, "this is not a runtime configuration; supply an OCI config.json, "
				 "docker or podman inspect output, bwrap arguments, Kubernetes "
				 "manifests or a Compose file");
}

static bool
read_file(struct survey *survey, const assay_input *input, GError **error)
{
	assay_step *step = survey->step;

	if (engine_info_is_prose(input->bytes))
		return assay_fail(error,
				  "%s: capture this with \"docker info --format '{{json .}}'\"",
				  input->path);

	const struct format *format = NULL;
	g_autoptr(assay_document) document = syntaxes_parse(
		input, survey->formats, survey->files->named_format[0], &format, error);

	if (*error != NULL)
		return false;
	if (document != NULL) {
		struct capture_item item = { step, input, document->root, document->line,
					     document };

		g_hash_table_remove_all(survey->accounts);
		return read_as(format, survey, &item, error) ||
		       assay_fail_within(error, "%s: ", input->path);
	}

	bool sound = capture_read(step, input, read_item, survey, error);

	other_kinds_report(survey, input->path);
	return sound;
}

void
files_read(struct files *files, const assay_input *input)
{
	g_autoptr(GError) error = NULL;

	if (!read_file(files->survey, input, &error))
		assay_step_fail(files->survey->step, "%s", error->message);
}

bool
files_finish(struct files *files, GError **error)
{
	held_finish(files->survey);
	return survey_finish(files->survey, error);
}
