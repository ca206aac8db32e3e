#include "survey.h"

#include "cluster/cluster.h"
#include "cluster/other-kinds.h"
#include "unknown-fields.h"

struct survey *
survey_new(assay_step *step, const struct format *const *formats, GError **error)
{
	g_autoptr(sandbox_survey) survey = g_new0(struct survey, 1);

	survey->step = step;
	survey->formats = formats;
	survey->cluster = cluster_new(survey);
	survey->named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	survey->kinds = json_object();
	survey->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)assay_sandbox_free);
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
	json_decref(survey->kinds);
	g_hash_table_unref(survey->accounts);
	g_free(survey);
}

static bool
read_resource(const struct capture_item *item, void *state, GError **error)
{
	struct survey *survey = state;

	g_hash_table_remove_all(survey->accounts);
	return pod_format.read(survey, item, error);
}

void
survey_read_resources(struct survey *survey, const assay_input *input)
{
	g_autoptr(GError) error = NULL;
	bool sound = capture_read(survey->step, input, read_resource, survey, &error);

	other_kinds_report(survey, input->path);
	if (!sound)
		assay_step_fail(survey->step, "%s", error->message);
}

bool
survey_finish(struct survey *survey, GError **error)
{
	cluster_finish(survey->cluster);
	return kube_selection_finish(survey->selection, error);
}
