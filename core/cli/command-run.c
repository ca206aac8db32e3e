#include "assessment.h"
#include "baseline.h"
#include "console.h"
#include "recognition.h"
#include "store/seal.h"
#include "worker/supervisor.h"

#include <assay/kit.h>
#include <assay/vet.h>

#include <string.h>

static bool
check_fail_on(const struct assessment *assessment, char **statuses, GError **error)
{
	g_autofree char *choices = assay_text_join(assay_vet_statuses, "or");

	if (statuses == NULL)
		return true;
	if (*statuses == NULL)
		return assay_fail(error, "--fail-on takes new, gone, open, %s", choices);
	for (char **status = statuses; *status; status++) {
		bool compares = g_strv_contains(ASSAY_LIST("new", "gone"), g_strstrip(*status));

		if (compares && assessment->options->baseline == NULL)
			return assay_fail(error,
					  "--fail-on %s needs an earlier run to compare with; name "
					  "it with --baseline RUN",
					  *status);
		if (!compares && !g_strv_contains(assay_vet_statuses, *status) &&
		    strcmp(*status, "open") != 0)
			return assay_fail(error, "--fail-on takes new, gone, open, %s, not \"%s\"",
					  choices, *status);
	}

	bool has_scheme = false;
	bool has_findings = false;

	step_each (step, assessment->steps) {
		has_scheme |= step->kind == ASSAY_SCHEME;
		has_findings |=
			step->kind == ASSAY_MAPPER && assay_vet_includes(step->produces, "finding");
	}
	if (!has_scheme || !has_findings)
		return assay_fail(error, "--fail-on could never match: this run has no %s",
				  has_scheme ? "mapper that produces findings" : "scheme");
	return true;
}

static bool
is_open(const json_t *finding)
{
	return assay_vet_is_open(assay_json_string(finding, "status")) &&
	       !assay_json_true(finding, "accepted");
}

static bool
count_matches(const struct scheduler *scheduler, const char *const *statuses, size_t *count,
	      GError **error)
{
	json_auto_t *findings =
		statuses ? scheduler_records(scheduler, "finding", error) : json_array();

	assay_json_each (record, findings) {
		const json_t *finding = assay_record_data(record);

		*count += g_strv_contains(statuses, assay_json_string(finding, "status")) ||
			  (g_strv_contains(statuses, "open") && is_open(finding));
	}
	return findings != NULL;
}

/* Says so, and returns true, if --fail-on has this word and there is anything to count. */
static bool
trips(char **fail_on, const char *word, size_t count, const char *what)
{
	if (count == 0 || fail_on == NULL || !g_strv_contains((const char *const *)fail_on, word))
		return false;
	console_note("%s since the baseline, which --fail-on %s matches: %zu", what, word, count);
	return true;
}

static bool
write_manifest(const struct assessment *assessment, EVP_PKEY *key, GError **error)
{
	g_autoptr(GBytes) engagement = engagement_to_store(assessment->engagement);
	json_auto_t *manifest = assessment_manifest(assessment);

	seal_name_signer(manifest, key);

	g_autofree char *text = assay_json_dump(manifest, JSON_INDENT(2));
	g_autofree char *line = g_strconcat(text, "\n", NULL);

	return draft_write(assessment->draft, "engagement.cfg", g_bytes_get_data(engagement, NULL),
			   g_bytes_get_size(engagement), error) &&
	       draft_write(assessment->draft, "run.json", line, strlen(line), error);
}

static bool
prepare(struct assessment *assessment, const struct options *options, char **fail_on,
	GError **error)
{
	if (!assessment_open(assessment, options, error) ||
	    !assessment_plan(assessment, assessment->engagement, error))
		return false;
	if (options->collect_only)
		assessment_keep(assessment, KIND(ASSAY_COLLECTOR) | KIND(ASSAY_PROBE));
	return check_fail_on(assessment, fail_on, error) && baseline_open(assessment, error) &&
	       assessment_permit(assessment, error) && assessment_check(assessment, error) &&
	       assessment_begin(assessment, draft_begin(options->output, error));
}

int
command_run_engagement(const struct options *options, struct engagement *engagement, GError **error)
{
	g_autofree char *listed = options->fail_on ? g_strjoinv(",", options->fail_on) : NULL;
	g_auto(GStrv) fail_on = listed ? g_strsplit(listed, ",", -1) : NULL;
	g_autoptr(EVP_PKEY) key = options->sign ? seal_read_key(options->sign, error) : NULL;
	g_auto(assessment_t) assessment = { .engagement = engagement };
	size_t matches = 0;

	if ((options->sign && key == NULL) || !prepare(&assessment, options, fail_on, error))
		return EXIT_USAGE;
	if (!assessment_run(&assessment, error) ||
	    !count_matches(&assessment.scheduler, (const char *const *)fail_on, &matches, error))
		return EXIT_INCOMPLETE;

	g_autoptr(GString) terminal =
		draft_take_terminal(assessment.draft, assessment.scheduler.done);

	if (!write_manifest(&assessment, key, error) || !seal_write(assessment.draft, key, error) ||
	    supervisor_interrupted() || !draft_commit(assessment.draft, error))
		return EXIT_INCOMPLETE;
	assessment_print(terminal);
	console_note("The run is in %s%s", assessment.draft->destination,
		     assessment.scheduler.incomplete ? ", and is incomplete" : "");
	if (matches > 0)
		console_note("Findings that match --fail-on %s: %zu", listed, matches);
	matches += trips(fail_on, "new", assessment.new_gaps, "New gaps");
	matches += trips(fail_on, "gone", assessment.gone, "No longer examined");
	if (assessment.scheduler.incomplete)
		return EXIT_INCOMPLETE;
	return matches > 0 ? EXIT_MATCHED : EXIT_COMPLETE;
}

int
command_run(const struct options *options, GError **error)
{
	struct engagement *engagement = recognition_load_engagement(options, error);

	return engagement ? command_run_engagement(options, engagement, error) : EXIT_USAGE;
}
