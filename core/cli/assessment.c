#include "assessment.h"

#include "baseline.h"
#include "candidates.h"
#include "clarify.h"
#include "console.h"
#include "plan/catalogue.h"
#include "plan/permit.h"
#include "plan/plan.h"
#include "store/recorder.h"

#include <assay/date.h>
#include <assay/plugin.h>
#include <assay/text.h>
#include <assay/withhold.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define LAST_SECOND 253402300799 /* of the year 9999 */

static bool
read_clock(json_t *context, const char *as_of, GError **error)
{
	const char *fixed = g_getenv("SOURCE_DATE_EPOCH");
	gint64 now = g_get_real_time() / G_USEC_PER_SEC;

	if (fixed && *fixed && !g_ascii_string_to_signed(fixed, 10, 0, LAST_SECOND, &now, NULL))
		return assay_fail(error, "SOURCE_DATE_EPOCH must be seconds since 1970, not \"%s\"",
				  fixed);
	if (as_of != NULL && !assay_date_valid(as_of))
		return assay_fail(error, "--as-of takes a date such as 2026-11-02, not \"%s\"",
				  as_of);

	g_autofree char *today = assay_date_format(now);
	g_autofree char *time = assay_time_format(now);

	assay_json_set(context, "date", as_of ? as_of : today);
	assay_json_set(context, "time", time);
	return true;
}

bool
assessment_open(struct assessment *assessment, const struct options *options, GError **error)
{
	g_autofree char *data = catalogue_data_folder();
	g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "assay", NULL);
	g_autofree char *here = g_get_current_dir();
	json_t *context =
		json_pack("{s:s,s:i,s:b,s:o}", "version", PACKAGE_VERSION, "threads", options->jobs,
			  "allow_exec", options->allow_exec, "terminal", console_describe());

	assay_json_set(context, "data", data);
	json_object_set_new(context, "start_folder", assay_json_text(here));
	if (!options->no_cache && g_path_is_absolute(cache))
		assay_json_set(context, "cache", cache);
	assessment->options = options;
	assessment->scheduler.context = context;
	assessment->scheduler.width = options->jobs;
	assessment->catalogue = catalogue_scan(options->plugin_folders, error);

	return assessment->catalogue != NULL && read_clock(context, options->as_of, error);
}

bool
assessment_plan(struct assessment *assessment, struct engagement *engagement, GError **error)
{
	assessment->engagement = engagement;
	if (engagement == NULL)
		return false;
	assessment->scheduler.frame = engagement->frame;
	assessment->scheduler.working_folder = engagement->folder;
	json_object_set_new(assessment->scheduler.context, "repository",
			    engagement_in_repository(engagement));
	assessment->steps =
		plan_build(engagement, assessment->catalogue, assessment->options->jobs, error);
	return assessment->steps != NULL;
}

bool
assessment_permit(const struct assessment *assessment, GError **error)
{
	return permit_steps(assessment->steps, assessment->scheduler.frame,
			    assay_json_string(assessment->scheduler.context, "date"),
			    assessment->options->allow_exec, error);
}

bool
assessment_begin(struct assessment *assessment, struct draft *draft)
{
	g_clear_pointer(&assessment->draft, draft_free);
	json_decref(assessment->scheduler.done);
	assessment->draft = draft;
	assessment->scheduler.draft = draft;
	assessment->scheduler.done = json_array();
	assessment->scheduler.checking = false;
	assessment->scheduler.incomplete = false;
	return draft != NULL;
}

bool
assessment_check(struct assessment *assessment, GError **error)
{
	if (!assessment_begin(assessment, draft_begin_temporary(error)))
		return false;
	assessment->scheduler.checking = true;
	return scheduler_run(&assessment->scheduler, assessment->steps, error);
}

/* A new array that borrows the steps of some kinds. */
static GPtrArray *
steps_of(const struct assessment *assessment, unsigned kinds)
{
	GPtrArray *steps = g_ptr_array_new();

	step_each (step, assessment->steps)
		if (kinds & KIND(step->kind))
			g_ptr_array_add(steps, step);
	return steps;
}

void
assessment_keep(struct assessment *assessment, unsigned kinds)
{
	for (guint i = assessment->steps->len; i-- > 0;)
		if (!(kinds & KIND(((struct step *)assessment->steps->pdata[i])->kind)))
			g_ptr_array_remove_index(assessment->steps, i);
}

bool
assessment_store(struct assessment *assessment, const char *id, const json_t *records,
		 GError **error)
{
	const struct step step = { .id = (char *)id };
	g_auto(recorder_t) recorder = { 0 };

	if (!recorder_open(&recorder, assessment->draft->folder, &step, NULL, error))
		return false;
	assay_json_each (record, records)
		if (!recorder_add(&recorder, assay_json_string(record, "type"),
				  json_incref(json_object_get(record, "data")), error))
			return false;
	json_array_append_new(assessment->scheduler.done,
			      json_pack("{s:s,s:s,s:b,s:O}", "id", id, "kind", "core", "complete",
					true, "records", recorder.counts));
	return true;
}

static bool
store_questions(struct assessment *assessment, const json_t *questions, GError **error)
{
	json_auto_t *records = json_array();

	assay_json_each (question, questions) {
		json_array_append_new(
			records, json_pack("{s:s,s:O}", "type", "clarification", "data", question));
		console_warning("no findings until the %s is known",
				assay_json_string(question, "missing"));
	}
	assessment->scheduler.incomplete = true;
	return assessment_store(assessment, PLAN_CORE_STEP, records, error);
}

/* Runs every step but the reporters. */
static bool
conclude(struct assessment *assessment, GError **error)
{
	struct scheduler *scheduler = &assessment->scheduler;
	bool may_ask = !assessment->options->collect_only && clarify_applies(scheduler);
	unsigned late = KIND(ASSAY_REPORTER) | (may_ask ? KIND(ASSAY_MAPPER) : 0);
	g_autoptr(GPtrArray) first = steps_of(assessment, ~late);

	if (!scheduler_run(scheduler, first, error))
		return false;
	if (!may_ask)
		return true;

	json_auto_t *questions = clarify_questions(scheduler, first, error);
	g_autoptr(GPtrArray) mappers = steps_of(assessment, KIND(ASSAY_MAPPER));

	assay_json_each (question, questions)
		if (assay_json_is(question, "missing", "scheme"))
			json_object_set_new(question, "candidates", candidates_list(assessment));
	if (json_array_size(questions) > 0)
		return store_questions(assessment, questions, error);
	return questions != NULL && scheduler_run(scheduler, mappers, error);
}

bool
assessment_run(struct assessment *assessment, GError **error)
{
	g_autoptr(GPtrArray) reporters = steps_of(assessment, KIND(ASSAY_REPORTER));

	return conclude(assessment, error) && baseline_compare(assessment, error) &&
	       scheduler_run(&assessment->scheduler, reporters, error);
}

static json_t *
plugins_used(const struct assessment *assessment)
{
	json_t *plugins = json_object();

	step_each (step, assessment->steps)
		if (json_object_get(plugins, step->plugin->name) == NULL)
			json_object_set_new(plugins, step->plugin->name,
					    plugin_identity(step->plugin));
	return plugins;
}

json_t *
assessment_manifest(const struct assessment *assessment)
{
	const struct engagement *engagement = assessment->engagement;
	const json_t *context = assessment->scheduler.context;
	json_t *overrides = json_deep_copy(engagement->overrides);
	json_t *steps = json_deep_copy(assessment->scheduler.done);

	assay_withhold_settings(overrides);
	assay_withhold_settings(steps);
	return json_pack("{s:i,s:s,s:O,s:O,s:b,s:b,s:O,s:O*,s:o,s:o,s:o}", "format",
			 ASSAY_RUN_FORMAT, "assay", PACKAGE_VERSION, "date",
			 json_object_get(context, "date"), "time", json_object_get(context, "time"),
			 "complete", !assessment->scheduler.incomplete, "collect_only",
			 assessment->options->collect_only, "engagement", engagement->frame,
			 "repository", json_object_get(context, "repository"), "set", overrides,
			 "plugins", plugins_used(assessment), "steps", steps);
}

void
assessment_name_stored_run(struct assessment *assessment, const char *folder)
{
	g_autofree char *path = g_canonicalize_filename(folder, NULL);

	json_object_set_new(assessment->scheduler.context, "stored_run", assay_json_text(path));
}

void
assessment_resume(struct assessment *assessment, assay_run *run)
{
	json_t *manifest = assay_run_manifest(run);

	assay_json_copy(assessment->scheduler.context, manifest, "date");
	assay_json_copy(assessment->scheduler.context, manifest, "time");
	json_object_del(assessment->scheduler.context, "repository");
	assay_json_copy(assessment->scheduler.context, manifest, "repository");
	assessment->scheduler.frame = assay_json_ensure(manifest, "engagement", json_object);
}

bool
assessment_reuse_step(struct assessment *assessment, const char *folder, json_t *step,
		      GError **error)
{
	g_autofree char *name =
		g_strconcat("records/", assay_json_string(step, "id"), ".jsonl", NULL);
	g_autofree char *relative = g_build_filename(folder, name, NULL);
	g_autofree char *target = g_canonicalize_filename(relative, NULL);
	g_autofree char *link = g_build_filename(assessment->draft->folder, name, NULL);

	if (symlink(target, link) < 0)
		return assay_fail(error, "cannot link to %s: %s", relative, g_strerror(errno));
	json_array_append(assessment->scheduler.done, step);
	return true;
}

void
assessment_print(GString *text)
{
	fwrite(text->str, 1, text->len, stdout);
	fflush(stdout);
}

void
assessment_close(struct assessment *assessment)
{
	g_clear_pointer(&assessment->draft, draft_free);
	g_clear_pointer(&assessment->engagement, engagement_free);
	json_decref(assessment->baseline);
	json_decref(assessment->scheduler.context);
	json_decref(assessment->scheduler.done);
	g_clear_pointer(&assessment->steps, g_ptr_array_unref);
	g_clear_pointer(&assessment->catalogue, g_ptr_array_unref);
}
