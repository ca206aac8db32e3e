#include "assessment.h"
#include "clarify.h"
#include "console.h"
#include "plan/catalogue.h"
#include "plan/plan.h"
#include "recognition.h"

/* Each check that some installed plugin can give, for mappers that advise on what to add. */
static json_t *
offered_checks(const GPtrArray *catalogue, int width)
{
	json_t *offered = json_object();

	catalogue_describe(catalogue, width);
	for (guint i = 0; i < catalogue->len; i++) {
		const struct plugin *plugin = catalogue->pdata[i];
		const char *check;
		json_t *declared;

		json_object_foreach (plugin->checks, check, declared)
			assay_json_set(offered, check, plugin->name);
	}
	return offered;
}

static void
list_steps(const GPtrArray *steps)
{
	step_each (step, steps) {
		g_autofree char *subjects = assay_json_join(step->subjects, ", ");
		g_autofree char *line =
			g_strdup_printf("%-10s %-24s %-20s %s", step_kind_name(step), step->id,
					step->plugin->name, subjects);

		console_print("%s", g_strchomp(line));
	}
	fflush(stdout);
}

int
command_check(const struct options *options, GError **error)
{
	g_auto(assessment_t) assessment = { 0 };
	g_autoptr(GError) refusal = NULL;

	if (!assessment_open(&assessment, options, error) ||
	    !assessment_plan(&assessment, recognition_load_engagement(options, error), error))
		return EXIT_USAGE;
	json_object_set_new(assessment.scheduler.context, "offered_checks",
			    offered_checks(assessment.catalogue, options->jobs));
	if (!assessment_check(&assessment, error))
		return EXIT_USAGE;

	json_auto_t *questions = clarify_questions(&assessment.scheduler, assessment.steps, error);

	list_steps(assessment.steps);
	if (!assessment_permit(&assessment, &refusal))
		console_warning("%s", refusal->message);
	step_each (step, assessment.steps)
		if (step->error != NULL)
			console_error("%s: step \"%s\" would fail: %s", step->place, step->id,
				      step->error);
	assay_json_each (question, questions)
		console_warning("the %s is not known, so a run would only ask: %s",
				assay_json_string(question, "missing"),
				assay_json_string(question, "question"));
	if (assessment.scheduler.incomplete || questions == NULL || json_array_size(questions) > 0)
		return EXIT_INCOMPLETE;
	console_note("%s is sound; nothing ran", options->arguments[0]);
	return EXIT_COMPLETE;
}
