#include "assignments.h"
#include "catalogue.h"
#include "console.h"
#include "stored.h"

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
engagement_of_reporters(struct session *session, const json_t *manifest, GError **error)
{
	json_auto_t *groups = json_array();
	json_auto_t *typed = json_array();
	const json_t *plugin = NULL;

	for (char **word = session->options->arguments + 1; *word; word++) {
		if (plugin != NULL && strchr(*word, '=')) {
			if (!assignments_add(json_array_get(typed, json_array_size(typed) - 1),
					     plugin, *word, error))
				return NULL;
			continue;
		}
		if ((plugin = catalogue_find(session->catalogue, *word, error)) == NULL)
			return NULL;

		json_auto_t *names = json_pack("[s]", *word);

		catalogue_describe(session->catalogue, names, 1);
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
render(struct session *session, assay_run *run, const char *folder, GError **error)
{
	stored_resume(session, run);
	assay_json_each (step, json_object_get(assay_run_manifest(run), "steps"))
		if (!assay_json_is(step, "kind", "reporter") &&
		    !stored_lend(session, folder, step, error))
			return false;
	if (!pipeline_run(&session->pipeline, session->steps, error))
		return false;

	g_autofree char *records = g_build_filename(session->store->folder, "records", NULL);

	assay_tree_remove(records);
	return true;
}

int
command_report(const struct options *options, GError **error)
{
	const char *folder = options->arguments[0];
	g_autoptr(assay_run) run = stored_open(folder, error);
	g_auto(session_t) session = { 0 };

	if (run == NULL || !session_open(&session, options, error) ||
	    !session_plan(&session,
			  engagement_of_reporters(&session, assay_run_manifest(run), error),
			  error) ||
	    !session_permit(&session, error) || !session_check(&session, error) ||
	    !session_begin(&session, options->output ? store_begin(options->output, error)
						     : store_begin_temporary(error)))
		return EXIT_USAGE;
	if (!render(&session, run, folder, error))
		return EXIT_INCOMPLETE;

	g_autoptr(GString) terminal = store_take_terminal(session.store, session.steps);
	g_autoptr(GPtrArray) files = assay_tree_list(session.store->folder, error);

	if (files == NULL || (options->output && !store_commit(session.store, error)))
		return EXIT_INCOMPLETE;
	if (options->output == NULL && files->len > 0) {
		assay_fail(error, "say where %s should go, with -o DIR", (char *)files->pdata[0]);
		return EXIT_USAGE;
	}
	session_print(terminal);
	for (guint i = 0; i < files->len; i++)
		console_note("Wrote %s/%s", options->output, (char *)files->pdata[i]);
	if (!assay_json_true(assay_run_manifest(run), "complete"))
		console_note("The run in %s is incomplete", folder);
	return session.pipeline.incomplete || !assay_json_true(assay_run_manifest(run), "complete")
		       ? EXIT_INCOMPLETE
		       : EXIT_COMPLETE;
}
