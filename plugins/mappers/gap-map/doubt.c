#include "doubt.h"

#include <string.h>

#define OBSERVATION "probe.observation"

/* The doubt about a scheme step's requirements is kept under a name that no record type has. A step
 * that runs for each subject is NAME@SUBJECT. */
static char *
scheme_key(const json_t *record)
{
	const char *step = assay_json_string(record, "step");

	return g_strdup_printf("requirements of %.*s", (int)strcspn(step, "@"), step);
}

static json_t *
look_up(const json_t *doubted, const char *name)
{
	json_t *cause = json_object_get(doubted, name);

	return cause ? cause : json_object_get(doubted, "*");
}

static json_t *
first_of(json_t *doubted)
{
	return json_object_iter_value(json_object_iter(doubted));
}

const json_t *
doubt_of_type(const struct subject *subject, const char *type)
{
	if (strcmp(type, "check") == 0)
		return first_of(subject->doubted_checks);
	if (strcmp(type, "*") != 0)
		return look_up(subject->doubted_types, type);
	return json_object_size(subject->doubted_types) ? first_of(subject->doubted_types)
							: first_of(subject->doubted_checks);
}

const json_t *
doubt_of_check(const struct subject *subject, const char *check)
{
	return look_up(subject->doubted_checks, check);
}

const json_t *
doubt_of_scheme(const struct subject *subject, const json_t *requirement)
{
	g_autofree char *key = scheme_key(requirement);

	return json_object_get(subject->doubted_types, key);
}

static void
mark(json_t *doubted, const char *name, const json_t *cause)
{
	if (cause != NULL && json_object_get(doubted, name) == NULL)
		json_object_set(doubted, name, (json_t *)cause);
}

/* lost, which may be NULL, is a further cause to doubt observations. */
static const json_t *
doubt_of_any(const struct subject *subject, const json_t *types, const json_t *lost)
{
	assay_json_each (type, types) {
		const char *name = json_is_string(type) ? json_string_value(type) : "*";
		const json_t *cause = doubt_of_type(subject, name);

		if (cause == NULL && strcmp(name, OBSERVATION) == 0)
			cause = lost;
		if (cause != NULL)
			return cause;
	}
	return NULL;
}

/* checks holds the declarations of the step that would have given the types. One that declares
 * none might have given any check. */
static void
mark_types(struct subject *subject, const json_t *types, const json_t *checks, const json_t *cause)
{
	assay_json_each (type, types)
		if (strcmp(json_string_value(type), "check") != 0)
			mark(subject->doubted_types, json_string_value(type), cause);
	if (json_object_size(checks) == 0 &&
	    (assay_json_holds(types, "check") || assay_json_holds(types, "*")))
		mark(subject->doubted_checks, "*", cause);
}

void
doubt_add(struct subject *subject, const json_t *types, const json_t *checks, const json_t *cause)
{
	mark_types(subject, types, NULL, cause);
	assay_json_each (check, checks)
		mark(subject->doubted_checks, json_string_value(check), cause);
}

const json_t *
doubt_affects_of(const struct review *review, const json_t *record)
{
	const json_t *stated = json_object_get(assay_record_data(record), "affects");

	return stated ? stated : json_object_get(review_step_of(review, record), "produces");
}

void
doubt_affected(struct subject *subject, const json_t *record, const json_t *affects)
{
	const json_t *step = review_step_of(subject->review, record);
	json_t *checks = json_object_get(step, "checks");
	const char *name;
	json_t *declared;

	mark_types(subject, affects, checks, record);
	if (assay_json_holds(affects, "check") || assay_json_holds(affects, "*"))
		json_object_foreach (checks, name, declared)
			mark(subject->doubted_checks, name, record);
	if (assay_json_holds(affects, "requirement")) {
		g_autofree char *key = scheme_key(record);

		mark(subject->doubted_types, key, record);
	}
}

/* By step: each failed probe that had listed all its cases, with its "cause", the "checks" on which
 * the cases bear, and the cases that it left "unobserved". The manifest follows the last case. */
static json_t *
load_failed_probes(struct review *review)
{
	json_auto_t *causes = json_object();
	json_t *probes = json_object();

	assay_records_each (record, review->step, "unexamined")
		if (assay_json_true(assay_record_data(record), "failed"))
			json_object_set(causes, assay_json_string(record, "step"), record);
	if (json_object_size(causes) == 0)
		return probes;
	assay_records_each (record, review->step, "probe.manifest") {
		const char *step = assay_json_string(record, "step");

		if (json_object_get(causes, step) != NULL &&
		    assay_json_is(review_step_of(review, record), "kind", "probe"))
			json_object_set_new(probes, step,
					    json_pack("{s:O,s:[],s:{}}", "cause",
						      json_object_get(causes, step), "checks",
						      "unobserved"));
	}
	for (const char *const *type = ASSAY_LIST("probe.boundary", OBSERVATION); *type; type++) {
		assay_records_each (record, review->step, *type) {
			json_t *probe = json_object_get(probes, assay_json_string(record, "step"));
			json_t *unobserved = json_object_get(probe, "unobserved");
			const json_t *data = assay_record_data(record);
			const char *name = assay_json_string_or(data, "case", "");

			if (probe != NULL && assay_json_string(data, "check") != NULL)
				assay_json_append_once(json_object_get(probe, "checks"),
						       assay_json_string(data, "check"));
			if (strcmp(*type, OBSERVATION) == 0)
				json_object_del(unobserved, name);
			else
				json_object_set_new(unobserved, name, json_true());
		}
	}
	return probes;
}

/* Such a probe doubts the checks of its own cases. A step that gives other checks from observations
 * cannot be told apart so finely, and is doubted if any observation was lost. */
static const json_t *
lost_observations(const struct subject *subject, json_t *probes, const json_t *declared)
{
	const char *id;
	json_t *probe;

	json_object_foreach (probes, id, probe) {
		const json_t *cause = json_object_get(probe, "cause");
		bool gives_its_checks = false;

		assay_json_each (check, json_object_get(probe, "checks"))
			gives_its_checks |=
				json_object_get(declared, json_string_value(check)) != NULL;
		if (!gives_its_checks && assay_record_covers(cause, subject->name) &&
		    json_object_size(json_object_get(probe, "unobserved")) > 0)
			return cause;
	}
	return NULL;
}

static void
pass_through(struct subject *subject, const json_t *step, json_t *failed_probes)
{
	const json_t *consumes = json_object_get(step, "consumes");
	json_t *checks = json_object_get(step, "checks");
	const json_t *lost = lost_observations(subject, failed_probes, checks);
	const json_t *cause = doubt_of_any(subject, consumes, lost);
	json_auto_t *reached = json_object();
	const char *name;
	json_t *declared;

	json_object_foreach (checks, name, declared) {
		const json_t *rests_on = json_object_get(declared, "rests_on");

		mark(reached, name, doubt_of_any(subject, rests_on ? rests_on : consumes, lost));
	}
	json_object_update_missing(subject->doubted_checks, reached);
	mark_types(subject, json_object_get(step, "produces"), checks, cause);
}

static void
take_unexamined(struct review *review, const json_t *record, const json_t *failed_probes)
{
	const json_t *probe = json_object_get(failed_probes, assay_json_string(record, "step"));
	json_auto_t *affects = json_copy((json_t *)doubt_affects_of(review, record));

	if (!assay_json_true(assay_record_data(record), "failed"))
		probe = NULL;
	for (size_t i = json_array_size(affects); probe != NULL && i-- > 0;)
		if (g_strcmp0(json_string_value(json_array_get(affects, i)), OBSERVATION) == 0)
			json_array_remove(affects, i);
	review_each_subject (subject, review, record) {
		doubt_affected(subject, record, affects);
		doubt_add(subject, NULL, json_object_get(probe, "checks"), record);
	}
}

void
doubt_load(struct review *review)
{
	json_auto_t *failed_probes = load_failed_probes(review);
	const char *id;
	json_t *each;

	assay_records_each (record, review->step, "unexamined")
		take_unexamined(review, record, failed_probes);

	/* Steps come in the order in which they ran, so one pass carries doubt all the way. */
	json_object_foreach (review->steps, id, each)
		review_each_subject (subject, review, each)
			pass_through(subject, assay_record_data(each), failed_probes);

	/* For needs about the records themselves, and last so that it reaches no check. */
	json_object_foreach (failed_probes, id, each)
		review_each_subject (subject, review, json_object_get(each, "cause"))
			mark(subject->doubted_types, OBSERVATION, json_object_get(each, "cause"));
}
