#include "compare.h"
#include "console.h"
#include "stages.h"
#include "stored.h"

#include <assay/plugin.h>

#include <stdio.h>

/* Runs an engagement without its reporters. The run lasts as long as the session. */
static assay_run *
run_option(struct session *session, const struct options *options, const char *path, GError **error)
{
	if (!session_open(session, options, error) ||
	    !session_plan(session, engagement_load(path, NULL, error), error))
		return NULL;
	session_keep(session, ASSAY_LIST("reporter"), false);
	if (!session_permit(session, error) || !session_check(session, error) ||
	    !session_begin(session, store_begin_temporary(error)) || !stages_run(session, error))
		return NULL;

	json_auto_t *manifest = stages_manifest(session);

	return assay_run_attach(session->store->folder, manifest);
}

static assay_run *
open_side(struct session *session, const struct options *options, const char *path, GError **error)
{
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return run_option(session, options, path, error);
	return stored_open(path, error);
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
	g_auto(session_t) first = { 0 };
	g_auto(session_t) second = { 0 };
	g_autoptr(assay_run) old = open_side(&first, options, options->arguments[0], error);
	g_autoptr(assay_run) new =
		old ? open_side(&second, options, options->arguments[1], error) : NULL;
	size_t changes = 0;

	if (new == NULL)
		return EXIT_USAGE;
	introduce("Old:", options->arguments[0], old);
	introduce("New:", options->arguments[1], new);
	if (!compare_runs(old, new, &changes, error))
		return EXIT_INCOMPLETE;
	if (changes == 0)
		puts("\nNo control, scope or finding differs.");
	if (first.pipeline.incomplete || second.pipeline.incomplete)
		return EXIT_INCOMPLETE;
	return changes > 0 ? EXIT_MATCHED : EXIT_COMPLETE;
}
