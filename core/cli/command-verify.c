#include "console.h"
#include "delivery.h"
#include "recompute.h"

#include <assay/text.h>

static void
print_success(const struct options *options, const json_t *manifest)
{
	const char *folder = options->arguments[0];
	g_autofree char *signature = g_build_filename(folder, "SHA256SUMS.sig", NULL);

	console_print("%s: every file matches SHA256SUMS.", folder);
	if (options->key != NULL)
		console_print("The signature is that of %s.", options->key);
	else if (g_file_test(signature, G_FILE_TEST_EXISTS))
		console_print(
			"The signature was not checked; give the sender's public key with --key.");
	else
		console_print("The run is not signed, so nothing shows who made it.");
	if (assay_json_string(manifest, "run") != NULL)
		console_print("These are reports of the run whose SHA256SUMS has the digest %.64s.",
			      assay_json_string(manifest, "run"));
	if (options->recompute && assay_json_true(manifest, "collect_only"))
		console_print("It only collected evidence, so it has no findings to derive again.");
	else if (options->recompute)
		console_print("Its findings follow from its stored evidence.");
	if (!assay_json_true(manifest, "complete"))
		console_print("The run itself is incomplete; its reports say why.");
}

int
command_verify(const struct options *options, GError **error)
{
	const char *folder = options->arguments[0];
	g_auto(assessment_t) assessment = { 0 };
	g_autoptr(GError) failure = NULL;

	if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
		assay_fail(error, "%s is not a folder; name a run, unpacked", folder);
		return EXIT_USAGE;
	}

	json_auto_t *problems = assay_run_verify(folder, options->key, error);

	if (problems == NULL || !assessment_open(&assessment, options, error))
		return EXIT_USAGE;

	json_auto_t *delivery = delivery_read(folder);
	g_autoptr(assay_run) run = delivery ? NULL : assay_run_open(folder, &failure);

	if (delivery != NULL && options->recompute) {
		assay_fail(
			error,
			"%s has only reports; use --recompute on the run from which they were made",
			folder);
		return EXIT_USAGE;
	}
	if (failure != NULL || (options->recompute && json_array_size(problems) == 0 &&
				!recompute(&assessment, run, folder, problems, &failure))) {
		/* Trouble on this machine says nothing against the run. */
		if (run != NULL && (assessment.draft == NULL || assessment.scheduler.incomplete ||
				    draft_lacks_room(failure))) {
			assay_fail(
				error,
				"the files of %s match SHA256SUMS, but its findings could not be "
				"derived again: %s",
				folder, failure->message);
			return EXIT_INCOMPLETE;
		}
		assay_json_append(problems, failure->message);
	}
	assay_json_each (problem, problems)
		console_print("%s: %s", folder, json_string_value(problem));
	if (json_array_size(problems) > 0) {
		fflush(stdout);
		assay_fail(error, "%s does not verify", folder);
		return EXIT_MATCHED;
	}
	print_success(options, delivery ?: assay_run_manifest(run));
	return EXIT_COMPLETE;
}
