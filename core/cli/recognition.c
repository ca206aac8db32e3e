#include "recognition.h"

#include "assessment.h"
#include "console.h"
#include "plan/catalogue.h"

#include <assay/recognise.h>
#include <assay/text.h>

#include <string.h>

#define RECOGNISED "recognised"
#define HEAD_LIMIT 65536

static int
by_name(const void *one, const void *other)
{
	return strcmp((*(struct plugin *const *)one)->name, (*(struct plugin *const *)other)->name);
}

/* The globs of each plugin that takes part, as a new object. */
static json_t *
wanted_files(GPtrArray *catalogue, int width)
{
	json_t *wanted = json_object();

	g_ptr_array_sort(catalogue, by_name);
	catalogue_describe(catalogue, width);
	for (guint i = 0; i < catalogue->len; i++) {
		const struct plugin *plugin = catalogue->pdata[i];

		if (plugin->problem != NULL)
			console_warning("the plugin \"%s\" %s, so it cannot say what it recognises",
					plugin->name, plugin->problem);
		else if (plugin->file_names != NULL)
			json_object_set(wanted, plugin->name, plugin->file_names);
	}
	return wanted;
}

static struct step *
step_for(const struct plugin *plugin, const struct walk *walk)
{
	struct step *step = step_new_bare(plugin, json_pack("[s]", RECOGNISED));
	g_autofree char *here = walk_rebase(walk, ".");

	step->settings =
		json_pack("{s:O,s:O,s:O}", "files", json_object_get(walk->files, plugin->name),
			  "named", walk->named, "references", walk->references);
	if (strcmp(here, ".") != 0)
		step->bases = json_pack("{s:o}", "references", assay_json_text(here));
	return step;
}

static bool
ask_plugins(struct assessment *assessment, const struct walk *walk, GError **error)
{
	json_auto_t *frame = json_object();
	g_autofree char *folder = g_canonicalize_filename(walk->folder, NULL);

	assessment->steps = step_array_new();
	for (guint i = 0; i < assessment->catalogue->len; i++) {
		const struct plugin *plugin = assessment->catalogue->pdata[i];

		if (json_object_get(walk->files, plugin->name) != NULL)
			g_ptr_array_add(assessment->steps, step_for(plugin, walk));
	}
	if (!assessment_begin(assessment, draft_begin_temporary(error)))
		return false;
	json_object_set_new(assessment->scheduler.context, "allow_exec", json_false());
	assessment->scheduler.recognising = true;
	assessment->scheduler.frame = frame;
	assessment->scheduler.working_folder = folder;
	if (!scheduler_run(&assessment->scheduler, assessment->steps, error))
		return false;
	step_each (step, assessment->steps)
		if (step->error != NULL)
			return assay_fail(error,
					  "the plugin \"%s\" could not say what it recognises: %s",
					  step->id, step->error);
	return true;
}

static void
take_proposal(struct recognition *found, const struct plugin *plugin, const json_t *data)
{
	json_t *group = json_pack("{s:s}", "plugin", plugin->name);

	json_object_update_missing(group, json_object_get(data, "settings"));
	json_array_append_new(found->steps, group);
	assay_json_each (type, plugin->produces)
		assay_json_append_once(found->produced, json_string_value(type));
	assay_json_each (path, json_object_get(data, "covers"))
		json_object_set_new(found->settled, json_string_value(path), json_true());
}

static bool
take_answers(struct recognition *found, const struct assessment *assessment, GError **error)
{
	json_auto_t *proposals = scheduler_records(&assessment->scheduler, RECOGNISED, error);
	json_auto_t *declined =
		proposals ? scheduler_records(&assessment->scheduler, "unexamined", error) : NULL;

	assay_json_each (record, proposals)
		take_proposal(found,
			      catalogue_find(assessment->catalogue,
					     assay_json_string(record, "step"), NULL),
			      json_object_get(record, "data"));
	assay_json_each (record, declined) {
		const char *what = assay_json_string_at(record, "/data/what");

		walk_pass_over(&found->walk, what, assay_json_string_at(record, "/data/why"));
		json_object_set_new(found->settled, what, json_true());
	}
	return declined != NULL;
}

bool
recognition_run(struct recognition *found, const struct options *options, char *const *arguments,
		GError **error)
{
	g_auto(assessment_t) assessment = { 0 };

	found->steps = json_array();
	found->produced = json_array();
	found->settled = json_object();
	if (!assessment_open(&assessment, options, error))
		return false;

	json_auto_t *wanted = wanted_files(assessment.catalogue, options->jobs);

	found->walk.wanted = wanted;
	walk_paths(&found->walk, arguments);
	found->walk.wanted = NULL;
	return ask_plugins(&assessment, &found->walk, error) &&
	       take_answers(found, &assessment, error);
}

/* Asking every plugin takes a moment, which a slip in an engagement should not cost. */
static bool
may_be_evidence(const char *path)
{
	g_autofree char *head = assay_file_head(path, HEAD_LIMIT, NULL);

	return head != NULL &&
	       !g_regex_match_simple(
		       "\\b(engagement|schemes|collectors|probes|mappers|reporters)\\s*=", head, 0,
		       0);
}

static bool
advise(const struct options *options, const char *path, const GError *cause, GError **error)
{
	g_auto(recognition_t) found = { .walk.folder = "." };
	g_autofree char *quoted = g_shell_quote(path);
	const char *typed = path[strcspn(path, " \t'\"\\$&;|<>()*?")] ? quoted : path;

	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return assay_fail(error, "%s\nTo review what is in the folder: assay review %s",
				  cause->message, typed);
	if (!may_be_evidence(path) ||
	    !recognition_run(&found, options, (char *[]){ (char *)path, NULL }, NULL) ||
	    json_array_size(found.steps) == 0)
		return assay_fail(error, "%s", cause->message);
	return assay_fail(error,
			  "%s is evidence for the plugin \"%s\", not an engagement file. To review "
			  "it: assay review %s",
			  path, assay_json_string(json_array_get(found.steps, 0), "plugin"), typed);
}

struct engagement *
recognition_load_engagement(const struct options *options, GError **error)
{
	g_autoptr(GError) cause = NULL;
	struct engagement *engagement =
		engagement_load(options->arguments[0], options->assignments, &cause);

	if (engagement == NULL)
		advise(options, options->arguments[0], cause, error);
	return engagement;
}

void
recognition_clear(struct recognition *found)
{
	walk_clear(&found->walk);
	json_decref(found->steps);
	json_decref(found->produced);
	json_decref(found->settled);
}
