#include "assessment.h"
#include "compare.h"
#include "console.h"
#include "store/saved-run.h"

#include <assay/plugin.h>

#include <stdio.h>

/* Runs an engagement without its reporters. The run lasts as long as the assessment. */
static assay_run *
run_option(struct assessment *assessment, const struct options *options, const char *path,
	   GError **error)
{
	if (!assessment_open(assessment, options, error) ||
	    !assessment_plan(assessment, engagement_load(path, NULL, error), error))
		return NULL;
	assessment_keep(assessment, ~KIND(ASSAY_REPORTER));
	if (!assessment_permit(assessment, error) || !assessment_check(assessment, error) ||
	    !assessment_begin(assessment, draft_begin_temporary(error)) ||
	    !assessment_run(assessment, error))
		return NULL;

	json_auto_t *manifest = assessment_manifest(assessment);

	return assay_run_attach(assessment->draft->folder, manifest);
}

static assay_run *
open_side(struct assessment *assessment, const struct options *options, const char *path,
	  GError **error)
{
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return run_option(assessment, options, path, error);
	return saved_run_open(path, error);
}

static void
introduce(const char *label, const char *path, const assay_run *run)
{
	const json_t *manifest = assay_run_manifest(run);

	console_print(
		"%s %s (%s, as of %s)%s", label, path,
		assay_json_string_or(json_object_get(manifest, "engagement"), "name", "unnamed"),
		assay_json_string_or(manifest, "date", "no stated day"),
		assay_json_true(manifest, "complete")
			? ""
			: ": INCOMPLETE, so differences may be hidden");
}

int
command_diff(const struct options *options, GError **error)
{
	g_auto(assessment_t) first = { 0 };
	g_auto(assessment_t) second = { 0 };
	g_autoptr(assay_run) old = open_side(&first, options, options->arguments[0], error);
	g_autoptr(assay_run) new =
		old ? open_side(&second, options, options->arguments[1], error) : NULL;
	size_t changes = 0;

	if (new == NULL)
		return EXIT_USAGE;
	introduce("Old:", options->arguments[0], old);
	introduce("New:", options->arguments[1], new);
	if (!compare_runs(old, new, first.engagement && second.engagement, &changes, error))
		return EXIT_INCOMPLETE;
	if (changes == 0)
		puts("\nNo control, scope or finding differs.");
	if (first.scheduler.incomplete || second.scheduler.incomplete)
		return EXIT_INCOMPLETE;
	return changes > 0 ? EXIT_MATCHED : EXIT_COMPLETE;
}
