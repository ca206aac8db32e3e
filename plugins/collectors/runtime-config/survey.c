#include "survey.h"

#include "cluster/cluster.h"
#include "engine-info.h"
#include "formats.h"
#include "held.h"
#include "other-kinds.h"
#include "syntaxes.h"
#include "unknown-fields.h"

#include <assay/text.h>

const struct format *const all_formats[] = {
	&oci_format,
	&podman_format,
	&docker_format,
	&compose_format,
	&systemd_format,
	&nsjail_format,
	&firecracker_format, /* before bwrap, which takes any command that starts with sudo */
	&bwrap_format,
	&devcontainer_format,
	&openshell_format,
	&e2b_format,
	&e2b_template_format,
	&daytona_format,
	&agentcore_format,
	&claude_code_format,
	&sandbox_runtime_format,
	&codex_format,
	&gemini_cli_format,

	/* Nearly anything with a "kind" is a resource, so this comes last. */
	&pod_format,
	NULL,
};

struct survey *
survey_new(assay_step *step, const char *name, GError **error)
{
	g_autoptr(sandbox_survey) survey = g_new0(struct survey, 1);

	survey->step = step;
	survey->formats = all_formats;
	survey->cluster = cluster_new(survey);
	survey->named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	survey->engines = g_ptr_array_new_with_free_func(engine_free);
	survey->held = g_ptr_array_new_with_free_func(held_free);
	survey->kinds = json_object();
	survey->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)assay_sandbox_free);
	for (const struct format *const *format = all_formats; *format; format++)
		if (g_strcmp0(name, (*format)->name) == 0) {
			survey->named_format[0] = *format;
			survey->formats = survey->named_format;
		}
	survey->ignored = unknown_fields_ignored(step, survey->formats, error);
	survey->selection = survey->ignored ? kube_selection_new(step, error) : NULL;
	return survey->selection ? g_steal_pointer(&survey) : NULL;
}

void
survey_free(struct survey *survey)
{
	cluster_free(survey->cluster);
	g_clear_pointer(&survey->ignored, g_ptr_array_unref);
	g_clear_pointer(&survey->selection, kube_selection_free);
	g_hash_table_unref(survey->named);
	g_ptr_array_unref(survey->engines);
	g_ptr_array_unref(survey->held);
	json_decref(survey->kinds);
	g_hash_table_unref(survey->accounts);
	g_free(survey);
}

static bool
read_as(const struct format *format, struct survey *survey, const struct capture_item *item,
	GError **error)
{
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
		if (survey->named_format[0] ? *format == survey->named_format[0]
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
	g_autoptr(assay_document) document =
		syntaxes_parse(input, survey->formats, survey->named_format[0], &format, error);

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
survey_read(struct survey *survey, const assay_input *input)
{
	g_autoptr(GError) error = NULL;

	if (!read_file(survey, input, &error))
		assay_step_fail(survey->step, "%s", error->message);
}

bool
survey_finish(struct survey *survey, GError **error)
{
	held_finish(survey);
	cluster_finish(survey->cluster);
	return kube_selection_finish(survey->selection, error);
}
