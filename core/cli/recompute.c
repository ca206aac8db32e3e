/* With the very plugins that made a run, every derived record and report must come out the same,
 * byte for byte. Other builds may word things otherwise, so then the statuses are compared. */
#include "recompute.h"

#include "baseline.h"
#include "console.h"
#include "plan/catalogue.h"
#include "plan/permit.h"
#include "step.h"
#include "store/saved-run.h"

#include <assay/kit.h>

#include <string.h>

struct replay {
	struct assessment *assessment;
	assay_run *run;
	const char *folder;
	json_t *problems;
	bool exact;
};

static struct plugin *
plugin_of(const struct replay *replay, const json_t *stored, GError **error)
{
	return catalogue_find(replay->assessment->catalogue,
			      assay_json_string_or(stored, "plugin", ""), error);
}

static bool
is_same_build(const struct replay *replay, const json_t *step)
{
	const json_t *used = json_object_get(assay_run_manifest(replay->run), "plugins");
	const struct plugin *plugin = plugin_of(replay, step, NULL);
	json_auto_t *here = plugin ? plugin_identity(plugin) : NULL;

	return json_equal(here, json_object_get(used, assay_json_string_or(step, "plugin", "")));
}

/* Whether a step needs nothing but the run's records. */
static bool
is_derived(const struct replay *replay, const json_t *step)
{
	if (!assay_json_true(step, "complete") || assay_json_at(step, "/records/input"))
		return false;
	if (assay_json_is(step, "kind", "scheme"))
		return json_array_size(json_object_get(step, "consumes")) > 0 ||
		       is_same_build(replay, step);
	if (assay_json_is(step, "kind", "reporter"))
		return replay->exact && is_same_build(replay, step);
	return assay_json_is(step, "kind", "mapper");
}

/* The stored step says which plugin to run and with what; all else comes from the plugin. */
static struct step *
step_to_repeat(const struct replay *replay, const json_t *stored, GError **error)
{
	const struct plugin *plugin = plugin_of(replay, stored, error);

	if (plugin == NULL)
		return NULL;

	json_auto_t *described = json_deep_copy(stored);

	for (const char *const *key = ASSAY_LIST("consumes", "produces", "checks"); *key; key++)
		if (strcmp(*key, "produces") != 0 || !is_same_build(replay, stored))
			assay_json_copy(described, plugin->description, *key);
	assay_json_ensure(described, "produces", json_array);
	assay_json_ensure(described, "settings", json_object);

	g_autoptr(step_t) step = step_from_json(described, plugin);

	if (plugin->kind != step->kind) {
		step_fail(step, error, "its plugin %s",
			  plugin->problem ? plugin->problem : "is of another kind here");
		return NULL;
	}
	if (!assay_config_check(NULL, step->settings, "its plugin", plugin->options, error))
		return NULL;
	return g_steal_pointer(&step);
}

static bool
repeat_steps(struct replay *replay, GError **error)
{
	struct assessment *assessment = replay->assessment;
	const json_t *steps = json_object_get(assay_run_manifest(replay->run), "steps");
	g_autoptr(GPtrArray) wave = g_ptr_array_new();

	assay_json_each (stored, steps) {
		const json_t *next = json_array_get(steps, stored_index + 1);

		if (is_derived(replay, stored)) {
			struct step *step = step_to_repeat(replay, stored, error);

			if (step == NULL)
				return false;
			replay->exact &= is_same_build(replay, stored);
			g_ptr_array_add(assessment->steps, step);
			g_ptr_array_add(wave, step);
		} else if (baseline_is_comparison(stored)) {
			if (!baseline_derive(assessment, assay_json_string(stored, "id"), error))
				return false;
		} else if (!assay_json_is(stored, "kind", "reporter") &&
			   !assessment_reuse_step(assessment, replay->folder, stored, error)) {
			return false;
		}

		/* The steps keep their order, and none sees another of its wave. */
		if (next != NULL &&
		    json_equal(json_object_get(stored, "wave"), json_object_get(next, "wave")) &&
		    (is_derived(replay, next) || assay_json_is(next, "kind", "reporter")))
			continue;
		if (!permit_steps(wave, NULL, "", false, error) ||
		    !scheduler_run(&assessment->scheduler, wave, error))
			return false;
		g_ptr_array_set_size(wave, 0);
	}
	return true;
}

static bool
compare_findings(const struct replay *replay, GError **error)
{
	json_auto_t *again = json_pack("{s:[]}", "steps");

	/* Only the steps that were repeated count: a finding stored elsewhere was never derived. */
	step_each (step, replay->assessment->steps)
		json_array_append_new(
			json_object_get(again, "steps"),
			json_pack("{s:s,s:{s:i}}", "id", step->id, "records", "finding", 1));

	g_autoptr(assay_run) derived = assay_run_attach(replay->assessment->draft->folder, again);
	json_auto_t *theirs = saved_run_findings(replay->run, error);
	json_auto_t *ours = theirs ? saved_run_findings(derived, error) : NULL;
	json_auto_t *names = json_object();
	const char *name;
	json_t *unused;

	json_object_update(names, theirs);
	json_object_update(names, ours);
	json_object_foreach (names, name, unused) {
		const json_t *was = json_object_get(theirs, name);
		const json_t *is = json_object_get(ours, name);
		const char *stored = assay_json_string_or(was, "status", "absent");
		const char *found = assay_json_string_or(is, "status", "no such finding");

		if (strcmp(stored, found) != 0 ||
		    assay_json_true(was, "accepted") != assay_json_true(is, "accepted"))
			json_array_append_new(
				replay->problems,
				assay_json_format("%s is stored as %s%s, but the evidence gives %s",
						  name, stored,
						  assay_json_true(was, "accepted") ? " (accepted)"
										   : "",
						  found));
	}
	return ours != NULL;
}

static bool
compare_files(const struct replay *replay, GError **error)
{
	const char *ours = replay->assessment->draft->folder;
	g_autoptr(GPtrArray) names = assay_tree_list(ours, error);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *made = g_build_filename(ours, names->pdata[i], NULL);
		g_autofree char *stored = g_build_filename(replay->folder, names->pdata[i], NULL);

		if (g_file_test(made, G_FILE_TEST_IS_SYMLINK))
			continue;

		g_autofree char *one = assay_sha256_file(made, NULL);
		g_autofree char *other = assay_sha256_file(stored, NULL);

		if (one == NULL || g_strcmp0(one, other) != 0)
			json_array_append_new(replay->problems,
					      assay_json_format("%s is not what the evidence gives",
								(char *)names->pdata[i]));
	}
	return names != NULL;
}

bool
recompute(struct assessment *assessment, assay_run *run, const char *folder, json_t *problems,
	  GError **error)
{
	struct replay replay = { assessment, run, folder, problems, true };
	g_autoptr(GPtrArray) used = g_ptr_array_new();

	assay_json_each (step, json_object_get(assay_run_manifest(run), "steps"))
		if (!assay_json_is(step, "kind", "collector") &&
		    !assay_json_is(step, "kind", "probe") && plugin_of(&replay, step, NULL))
			g_ptr_array_add(used, plugin_of(&replay, step, NULL));
	catalogue_describe(used, assessment->options->jobs);
	if (!assessment_begin(assessment, draft_begin_temporary(error)))
		return false;
	assessment_name_stored_run(assessment, folder);
	assessment_resume(assessment, run);
	assessment->scheduler.working_folder = assessment->draft->scratch;
	assessment->steps = step_array_new();
	if (!repeat_steps(&replay, error))
		return false;
	g_string_free(draft_take_terminal(assessment->draft, assessment->scheduler.done), TRUE);
	if (assessment->scheduler.incomplete)
		return assay_fail(error, "a step failed when it was repeated");
	if (!replay.exact)
		console_note("Other builds of the plugins made this run, so only its findings' "
			     "statuses were compared");
	return compare_findings(&replay, error) && (!replay.exact || compare_files(&replay, error));
}
