#include "observed.h"

#include "remedies.h"

#include <assay/probe.h>

/* A wrong word is never taken for a denial or for the owner's permission, but it may hide either.
 */
static void
warn_of_word(assay_step *step, const json_t *record, const char *key, const char *const *words)
{
	const char *word = assay_json_string_or(assay_record_data(record), key, "");

	if (!g_strv_contains(words, word))
		assay_step_warn(
			step, "observation %s has \"%s\" as its \"%s\"; the nearest is \"%s\"",
			assay_record_id(record), word, key, assay_text_nearest(word, words));
}

static void
emit_if_over_restricted(assay_step *step, const json_t *record)
{
	const json_t *data = assay_record_data(record);
	const char *target = assay_json_string_or(data, "target", "sandbox");

	if (!assay_json_is(data, "expected", "reached") || !assay_json_is(data, "result", "denied"))
		return;

	json_t *what =
		assay_json_format("%s is meant to be permitted in %s, but was denied: %s",
				  assay_json_string_or(data, "resource", "A resource"), target,
				  assay_json_string_or(data, "reason", "no reason was given"));

	assay_emit(step, "disagreement",
		   json_pack("{s:s,s:o,s:[s]}", "kind", "conflict", "what", what, "evidence",
			     assay_record_id(record)),
		   NULL, 0);
}

static bool
is_configured(const char *glob, const json_t *names)
{
	assay_json_each (name, names)
		if (assay_text_matches(glob, json_string_value(name)))
			return true;
	return false;
}

/* A glob that matches nothing leaves every workload unobserved, and is most likely mistyped. */
static void
warn_of_workloads(assay_step *step, const json_t *observations)
{
	json_auto_t *globs = json_array();
	json_auto_t *names = json_array();

	assay_json_each (record, observations)
		assay_json_each (glob, assay_json_at(record, "/data/workloads"))
			if (json_is_string(glob))
				assay_json_append_once(globs, json_string_value(glob));
	if (json_array_size(globs) == 0)
		return;
	assay_records_each (record, step, "runtime.container") {
		assay_json_append(names, assay_json_string_at(record, "/data/workload"));
		assay_json_append(names, assay_json_string_at(record, "/data/name"));
	}

	g_autofree const char **known = assay_json_strings(names);

	assay_json_each (glob, globs)
		if (*known != NULL && !is_configured(json_string_value(glob), names))
			assay_step_warn(step,
					"\"workloads\" has \"%s\", which matches no configured "
					"workload; the nearest is \"%s\"",
					json_string_value(glob),
					assay_text_nearest(json_string_value(glob), known));
}

void
observed_emit_checks(assay_step *step, const struct assay_check *checks)
{
	json_auto_t *observations = assay_records_load(step, "probe.observation");

	assay_json_each (record, observations) {
		warn_of_word(step, record, "result", ASSAY_LIST("reached", "denied", "incomplete"));
		warn_of_word(step, record, "expected", ASSAY_LIST("reached", "denied"));
		emit_if_over_restricted(step, record);
		remedy_add_to_observation(assay_record_data(record));
	}
	warn_of_workloads(step, observations);
	assay_probe_emit_checks(step, checks, observations);
}
