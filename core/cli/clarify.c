#include "clarify.h"

#include <assay/step.h>

#include <string.h>

static bool
is_stated(const json_t *group, const char *key)
{
	const char *text = assay_json_string_or(group, key, "");

	return text[strspn(text, " \t\n")] != '\0';
}

static void
ask(json_t *questions, const char *missing, json_t *question)
{
	json_auto_t *entry = json_pack("{s:s,s:o}", "missing", missing, "question", question);

	assay_json_each (asked, questions)
		if (json_equal(asked, entry))
			return;
	json_array_append(questions, entry);
}

static bool
a_scheme_failed(const GPtrArray *steps)
{
	step_each (step, steps)
		if (step->kind == ASSAY_SCHEME && step->error != NULL)
			return true;
	return false;
}

static void
ask_about_schemes(const GPtrArray *steps, const json_t *schemes, json_t *questions)
{
	bool has_target = false;

	assay_json_each (record, schemes) {
		const json_t *scheme = assay_record_data(record);

		if (json_is_false(json_object_get(scheme, "readiness")))
			continue;
		has_target = true;
		if (!is_stated(scheme, "revision"))
			ask(questions, "revision",
			    assay_json_format(
				    "Which revision of %s will the assessor use? "
				    "Requirements change from one to the next.",
				    assay_json_string_or(scheme, "title",
							 assay_json_string(scheme, "id"))));
	}

	/* A scheme that was named and could not be read is a failed step, not an open question. */
	if (!has_target && !a_scheme_failed(steps))
		ask(questions, "scheme",
		    json_string(
			    "Which named scheme, in which revision, must the sandbox be assessed "
			    "against? Ask whoever wants the assessment for its title and the "
			    "requirements that apply. None of the schemes that come with assay "
			    "certifies "
			    "\"code isolation\" as such."));
}

bool
clarify_applies(const struct scheduler *scheduler)
{
	return assay_json_is(scheduler->frame, "purpose", "readiness");
}

json_t *
clarify_questions(const struct scheduler *scheduler, const GPtrArray *steps, GError **error)
{
	if (!clarify_applies(scheduler))
		return json_array();

	const json_t *scope = json_object_get(scheduler->frame, "scope");
	json_auto_t *schemes = scheduler_records(scheduler, "scheme", error);
	json_t *questions = schemes ? json_array() : NULL;

	if (schemes == NULL)
		return NULL;
	ask_about_schemes(steps, schemes, questions);
	if (!is_stated(scope, "workflow") && !is_stated(scope, "boundary") &&
	    !is_stated(scope, "environment"))
		ask(questions, "scope",
		    json_string("What is to be assessed: which workflow, which boundary and which "
				"environment? What is left out?"));
	if (!is_stated(scheduler->frame, "assessor"))
		ask(questions, "assessor",
		    json_string(
			    "Who will assess it, and whose word will the requester accept? What "
			    "counts as enough evidence is that assessor's decision."));
	return questions;
}
