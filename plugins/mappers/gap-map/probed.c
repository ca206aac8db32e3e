#include "probed.h"

#include <string.h>

/* Where the advice goes on after "run the ", or NULL. */
static const char *
probe_in(const char *advice)
{
	const char *words =
		advice ? strstr(advice, "run the ") ?: strstr(advice, "Run the ") : NULL;

	return words && strstr(words, " probe") ? words + strlen("run the ") : NULL;
}

/* The id of a probe's step whose plugin's name starts the words, or of any for NULL; or NULL. */
static const char *
find_step(const struct subject *subject, const char *words)
{
	const char *id;
	json_t *record;

	json_object_foreach (subject->review->steps, id, record) {
		const json_t *step = assay_record_data(record);

		if (!assay_json_is(step, "kind", "probe") ||
		    !assay_record_covers(record, subject->name))
			continue;

		g_autofree char *name =
			g_strconcat(assay_json_string_or(step, "plugin", ""), " probe", NULL);

		if (words == NULL || g_str_has_prefix(words, name))
			return id;
	}
	return NULL;
}

bool
probed_as_advised(const struct subject *subject, const char *advice)
{
	return probe_in(advice) != NULL && find_step(subject, probe_in(advice)) != NULL;
}

const char *
probed_trim(const struct subject *subject, const char *advice)
{
	const char *offer = advice ? strstr(advice, ", or run the ") : NULL;

	if (offer == NULL || !probed_as_advised(subject, advice))
		return advice;
	return review_format(subject->review, "%.*s", (int)(offer - advice), advice);
}

/* A probe says what it left out, and which setting would bring it in. */
static bool
ask_for_what_was_left(struct judgement *judgement, const char *step)
{
	bool asked = false;

	assay_records_each (record, judgement->subject->review->step, "unexamined") {
		const json_t *data = assay_record_data(record);

		if (!assay_json_is(record, "step", step) || assay_json_true(data, "failed"))
			continue;
		json_object_set_new(judgement_request(judgement, "evidence", "%s was not tried: %s",
						      assay_json_string(data, "what"),
						      assay_json_string(data, "why")),
				    "evidence", json_pack("[s]", assay_record_id(record)));
		asked = true;
	}
	return asked;
}

bool
probed_ask(struct judgement *judgement, const char *advice, const char *fact)
{
	const char *probe = probe_in(advice);
	const char *step = probe ? find_step(judgement->subject, probe) : NULL;

	if (find_step(judgement->subject, NULL) == NULL)
		return false;
	if (probe == NULL)
		judgement_request(judgement, "evidence",
				  "Supply records from the runtime which show that %s. None of the "
				  "probes that ran tries this.",
				  fact);
	else if (step == NULL)
		judgement_request(judgement, "evidence", "Also run the %s", probe);
	else if (!ask_for_what_was_left(judgement, step))
		judgement_request(judgement, "evidence",
				  "Extend the probes so that they show, for every workload, that "
				  "%s. This needs the %s",
				  fact, probe);
	return true;
}
