#include "assessment.h"
#include "assignments.h"
#include "baseline.h"
#include "console.h"
#include "delivery.h"
#include "plan/catalogue.h"
#include "store/saved-run.h"

#include <assay/file.h>
#include <assay/text.h>

#include <string.h>

/* A reporter starts from the settings that it had in the run, under an id that no step there has.
 */
static json_t *
reporter_group(const json_t *steps, const char *plugin, size_t number)
{
	json_t *group = json_pack("{s:s}", "plugin", plugin);

	assay_json_each (step, steps) {
		if (assay_json_is(step, "kind", "reporter") &&
		    assay_json_is(step, "plugin", plugin))
			json_object_update_missing(group, json_object_get(step, "settings"));
		else if (!assay_json_is(step, "kind", "reporter") &&
			 g_str_has_prefix(assay_json_string(step, "id"), plugin))
			json_object_set_new(group, "id",
					    json_sprintf("%s-report-%zu", plugin, number));
	}
	return group;
}

static struct engagement *
engagement_of_reporters(struct assessment *assessment, const json_t *manifest, GError **error)
{
	json_auto_t *groups = json_array();
	json_auto_t *typed = json_array();
	const struct plugin *plugin = NULL;

	for (char **word = assessment->options->arguments + 1; *word; word++) {
		if (plugin != NULL && strchr(*word, '=')) {
			if (!assignments_add(json_array_get(typed, json_array_size(typed) - 1),
					     plugin, *word, error))
				return NULL;
			continue;
		}
		if ((plugin = catalogue_load(assessment->catalogue, *word, error)) == NULL)
			return NULL;
		json_array_append_new(groups, reporter_group(json_object_get(manifest, "steps"),
							     *word, json_array_size(groups) + 1));
		json_array_append_new(typed, json_object());
	}
	assay_json_each (group, groups)
		json_object_update(group, json_array_get(typed, group_index));
	return engagement_from_json(json_pack("{s:O,s:O*}", "reporters", groups, "engagement",
					      json_object_get(manifest, "engagement")));
}

static bool
render(struct assessment *assessment, assay_run *run, const char *folder, GError **error)
{
	assessment_resume(assessment, run);
	assay_json_each (step, json_object_get(assay_run_manifest(run), "steps"))
		if (!assay_json_is(step, "kind", "reporter") &&
		    !(assessment->baseline && baseline_owns(step)) &&
		    !assessment_reuse_step(assessment, folder, step, error))
			return false;
	if (!baseline_compare(assessment, error) ||
	    !scheduler_run(&assessment->scheduler, assessment->steps, error))
		return false;

	g_autofree char *records = g_build_filename(assessment->draft->folder, "records", NULL);

	assay_tree_remove(records);
	return true;
}

int
command_report(const struct options *options, GError **error)
{
	const char *folder = options->arguments[0];
	bool sealed = options->sign != NULL || options->attach != NULL;

	if (sealed && options->output == NULL) {
		assay_fail(error, "--sign and --attach need a folder to write into; give -o DIR");
		return EXIT_USAGE;
	}

	g_autoptr(EVP_PKEY) key = options->sign ? seal_read_key(options->sign, error) : NULL;
	g_autoptr(assay_run) run =
		options->sign && key == NULL ? NULL : saved_run_open(folder, error);
	g_auto(assessment_t) assessment = { 0 };

	if (run == NULL || !assessment_open(&assessment, options, error))
		return EXIT_USAGE;
	assessment_name_stored_run(&assessment, folder);
	if (!assessment_plan(&assessment,
			     engagement_of_reporters(&assessment, assay_run_manifest(run), error),
			     error) ||
	    !baseline_open(&assessment, error) || !assessment_permit(&assessment, error) ||
	    !assessment_check(&assessment, error) ||
	    !assessment_begin(&assessment, options->output ? draft_begin(options->output, error)
							   : draft_begin_temporary(error)))
		return EXIT_USAGE;
	if (!render(&assessment, run, folder, error))
		return EXIT_INCOMPLETE;

	g_autoptr(GString) terminal =
		draft_take_terminal(assessment.draft, assessment.scheduler.done);

	if (!delivery_attach(assessment.draft, options, error))
		return EXIT_USAGE;
	if (sealed && !delivery_seal(assessment.draft, folder, run, key, error))
		return EXIT_INCOMPLETE;

	g_autoptr(GPtrArray) files = assay_tree_list(assessment.draft->folder, error);

	if (files == NULL || (options->output && !draft_commit(assessment.draft, error)))
		return EXIT_INCOMPLETE;
	if (options->output == NULL && files->len > 0) {
		assay_fail(error, "say where %s should go, with -o DIR", (char *)files->pdata[0]);
		return EXIT_USAGE;
	}
	assessment_print(terminal);
	for (guint i = 0; i < files->len; i++)
		console_note("Wrote %s/%s", options->output, (char *)files->pdata[i]);
	if (!assay_json_true(assay_run_manifest(run), "complete"))
		console_note("The run in %s is incomplete", folder);
	return assessment.scheduler.incomplete ||
			       !assay_json_true(assay_run_manifest(run), "complete")
		       ? EXIT_INCOMPLETE
		       : EXIT_COMPLETE;
}
