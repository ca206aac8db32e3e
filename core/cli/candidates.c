#include "candidates.h"

#include "plan/catalogue.h"
#include "plan/settings.h"

#include <assay/step.h>

#include <string.h>

static int
audited_first(const void *one, const void *other)
{
	const json_t *first = *(json_t *const *)one, *second = *(json_t *const *)other;

	return assay_json_true(second, "audited") - assay_json_true(first, "audited")
		       ?: strcmp(assay_json_string(first, "plugin"),
				 assay_json_string(second, "plugin"));
}

/* A check function has no side effects, and a scheme's emits its records. */
static void
ask_plugin(struct scheduler *scheduler, const struct plugin *plugin)
{
	g_autoptr(engagement_t) engagement = engagement_from_json(json_object());
	g_autoptr(GPtrArray) steps = step_array_new();
	json_auto_t *no_settings = json_object();
	struct step *step = step_new_bare(plugin, json_incref(plugin->produces));

	g_ptr_array_add(steps, step);
	if (settings_read(engagement, no_settings, NULL, step, NULL))
		scheduler_run(scheduler, steps, NULL);
}

static json_t *
scheme_records(const struct assessment *assessment)
{
	struct draft *draft = draft_begin_temporary(NULL);
	json_auto_t *frame = json_object();
	json_auto_t *done = json_array();
	json_auto_t *context = json_copy(assessment->scheduler.context);
	struct scheduler scheduler = {
		frame,	     context,	 assessment->scheduler.working_folder,
		draft,	     .width = 1, .checking = true,
		.done = done
	};

	if (draft == NULL)
		return NULL;
	json_object_set_new(context, "allow_exec", json_false());
	catalogue_describe(assessment->catalogue, assessment->scheduler.width);
	for (guint i = 0; i < assessment->catalogue->len; i++) {
		const struct plugin *plugin = assessment->catalogue->pdata[i];

		if (plugin->kind == ASSAY_SCHEME && plugin->has_check)
			ask_plugin(&scheduler, plugin);
	}

	json_t *records = scheduler_records(&scheduler, "scheme", NULL);

	draft_free(draft);
	return records;
}

json_t *
candidates_list(const struct assessment *assessment)
{
	json_auto_t *records = scheme_records(assessment);
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	json_t *candidates = json_array();

	assay_json_each (record, records) {
		const json_t *scheme = assay_record_data(record);
		const char *plugin = assay_json_string(record, "step");
		const char *assurance = assay_json_string(scheme, "assurance");

		if (assurance != NULL && !json_is_false(json_object_get(scheme, "readiness")))
			g_ptr_array_add(found,
					json_pack("{s:s,s:s,s:s*,s:s,s:b}", "plugin", plugin,
						  "title",
						  assay_json_string_or(scheme, "title", plugin),
						  "revision", assay_json_string(scheme, "revision"),
						  "assurance", assurance, "audited",
						  assay_json_true(scheme, "audited")));
	}
	g_ptr_array_sort(found, audited_first);
	for (guint i = 0; i < found->len; i++)
		json_array_append_new(candidates, found->pdata[i]);
	return candidates;
}
