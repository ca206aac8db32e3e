#include "console.h"
#include "plan/engagement.h"
#include "plan/proposal.h"
#include "recognition.h"

#include <assay/file.h>
#include <assay/text.h>
#include <assay/withhold.h>

#include <string.h>
#include <sys/stat.h>

#define MOST_NAMED 500 /* for each reason to pass something over */

static bool
check_destination(const char *path, const char *folder, GError **error)
{
	struct stat status;

	if (*path == '\0')
		return assay_fail(error, "--write takes the name of a file");
	if (lstat(path, &status) == 0)
		return assay_fail(
			error, "--write: %s is there already; move it, or name another file", path);
	return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
	       assay_fail(error, "--write: there is no folder %s; make it first", folder);
}

/* A mistyped path must not leave a review that looks whole. */
static bool
check_references(const struct recognition *found, GError **error)
{
	assay_json_each (reference, found->walk.references) {
		g_autofree char *shown = assay_withhold(json_string_value(reference));

		if (!json_object_get(found->settled, shown))
			return assay_fail(
				error,
				"%s: there is no such file or folder, and no plugin takes "
				"it as a reference; 'man assay' gives their forms",
				shown);
	}
	return true;
}

static void
append_exclusion(json_t *sentences, const char *reason, const json_t *paths)
{
	g_autoptr(GString) text = g_string_new(reason);

	assay_json_each (path, paths)
		if (path_index < MOST_NAMED)
			g_string_append_printf(text, "%s %s", path_index ? "," : ":",
					       json_string_value(path));
	if (json_array_size(paths) > MOST_NAMED)
		g_string_append_printf(text, " and %zu more", json_array_size(paths) - MOST_NAMED);
	assay_json_append(sentences, text->str);
}

/* A new array of sentences, starting with what the user asked for by name. */
static json_t *
passed_over(const struct recognition *found)
{
	json_auto_t *strangers = json_array();
	json_t *sentences = json_array();
	const char *reason;
	json_t *paths;

	assay_json_each (path, found->walk.named)
		if (!json_object_get(found->settled, json_string_value(path)))
			json_array_append(strangers, path);
	if (json_array_size(strangers) > 0)
		append_exclusion(sentences, "Named, but not recognised by any plugin", strangers);
	json_object_foreach (found->walk.passed_over, reason, paths)
		append_exclusion(sentences, reason, paths);

	size_t mentioned = json_object_size(found->settled) + json_array_size(strangers);
	size_t all = found->walk.file_count + json_array_size(found->walk.references);

	if (all > mentioned)
		json_array_append_new(sentences,
				      json_sprintf("Other files, which no plugin recognises: %zu",
						   all - mentioned));
	return sentences;
}

static int
report_nothing(const json_t *excluded, GError **error)
{
	assay_json_each (sentence, excluded)
		console_note("Passed over. %s", json_string_value(sentence));
	assay_fail(error,
		   "found no sandbox or image, so nothing was reviewed; 'assay plugins' lists "
		   "what can be read, and 'assay init' starts an engagement by hand");
	return EXIT_INCOMPLETE;
}

static int
review(const struct options *options, const char *text, const char *folder, GError **error)
{
	struct engagement *engagement = engagement_from_text(
		text, options->write ?: "engagement.cfg", folder, options->assignments, error);
	int status = engagement ? command_run_engagement(options, engagement, error) : EXIT_USAGE;

	if (status == EXIT_USAGE || *error != NULL || options->write == NULL)
		return status;
	if (!assay_file_create(options->write, text, strlen(text), error))
		return EXIT_INCOMPLETE;
	console_note("The engagement is in %s", options->write);
	return status;
}

int
command_review(const struct options *options, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(options->write ?: ".");
	g_autoptr(assay_config) template = proposal_template(error);
	g_auto(recognition_t) found = { .walk.folder = folder };

	if (template == NULL ||
	    (options->write && !check_destination(options->write, folder, error)))
		return EXIT_USAGE;
	found.walk.skipped = json_object_get(template->root, "skip");

	/* Once the paths have been walked, a failure is a plugin's and not the user's. */
	if (!recognition_run(&found, options, options->arguments, error))
		return found.walk.files ? EXIT_INCOMPLETE : EXIT_USAGE;
	if (!check_references(&found, error))
		return EXIT_USAGE;

	json_auto_t *excluded = passed_over(&found);

	if (json_array_size(found.steps) == 0)
		return report_nothing(excluded, error);

	g_autofree char *text =
		proposal_write(template, &(struct proposal){ found.steps, found.produced, excluded,
							     options->assignments });

	return review(options, text, folder, error);
}
