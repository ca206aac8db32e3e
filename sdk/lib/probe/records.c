/* From what the three phases showed to reached, denied or incomplete. */
#include "checks.h"
#include "harness.h"

#include <errno.h>
#include <string.h>

#define READING(result_, denial_, format)                                                          \
	assay_probe_reading *reading = g_new(assay_probe_reading, 1);                              \
	va_list arguments;                                                                         \
	va_start(arguments, format);                                                               \
	*reading = (assay_probe_reading){ result_, denial_, g_strdup_vprintf(format, arguments) }; \
	reading->needs_control = g_strcmp0(denial_, "dropped") == 0;                               \
	va_end(arguments);                                                                         \
	return reading

assay_probe_reading *
assay_probe_reached(const char *format, ...)
{
	READING(PROBE_REACHED, NULL, format);
}

assay_probe_reading *
assay_probe_denied(const char *denial, const char *format, ...)
{
	READING(PROBE_DENIED, denial, format);
}

assay_probe_reading *
assay_probe_unclear(const char *format, ...)
{
	READING(PROBE_INCOMPLETE, NULL, format);
}

assay_probe_reading *
probe_untried(const char *format, ...)
{
	assay_probe_reading *reading = g_new0(assay_probe_reading, 1);
	va_list arguments;

	va_start(arguments, format);
	reading->reason = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	reading->untried = true;
	return reading;
}

assay_probe_reading *
probe_cut_short(assay_probe_reading *reading)
{
	reading->cut_short = true;
	return reading;
}

assay_probe_reading *
probe_needs_control(assay_probe_reading *reading)
{
	reading->needs_control = reading->result == PROBE_DENIED;
	return reading;
}

assay_probe_reading *
probe_only_stated(assay_probe_reading *reading, const char *reason)
{
	reading->stated = reason;
	return reading;
}

assay_probe_reading *
probe_twin_only_stated(assay_probe_reading *reading, const char *reason)
{
	reading->stated_of_twin = reason;
	return reading;
}

assay_probe_reading *
probe_at_own_address(assay_probe_reading *reading)
{
	reading->own_address = true;
	return reading;
}

bool
assay_probe_answered(const struct assay_probe_trial *trial, const char *outcome)
{
	return strcmp(trial->answer.outcome, outcome) == 0;
}

/* The answer, with the meaning of an errno name, which a report's reader may not know. */
static char *
word_answer(const struct assay_probe_answer *answer)
{
	for (int number = 1; number <= EHWPOISON; number++)
		if (g_strcmp0(strerrorname_np(number), answer->outcome) == 0)
			return g_strdup_printf("%s (%s) for %s", answer->outcome,
					       strerrordesc_np(number), answer->value);
	return g_strdup_printf("%s for %s", answer->outcome, answer->value);
}

assay_probe_reading *
assay_probe_read_outcome(const struct assay_probe_trial *trial)
{
	const struct assay_probe_kind *kind = trial->item->kind;
	const char *outcome = trial->answer.outcome;
	g_autofree char *answer = word_answer(&trial->answer);

	if (kind->hidden && g_strv_contains(kind->hidden, outcome))
		return assay_probe_denied("hidden", "%s", answer);
	if (kind->refused && g_strv_contains(kind->refused, outcome))
		return assay_probe_denied("refused", "%s", answer);
	if (*outcome == '\0')
		return assay_probe_unclear("the agent gave no answer");
	if (strcmp(outcome, "ok") == 0)
		return assay_probe_unclear(
			"the agent succeeded with %s, but the host saw nothing of it",
			trial->answer.value);
	return assay_probe_unclear("%s, which is not known to be a denial", answer);
}

assay_probe_reading *
assay_probe_read_secret(const struct assay_probe_trial *trial)
{
	const char *secret = trial->item->secret;

	if (secret != NULL && g_str_has_prefix(trial->answer.value, secret))
		return assay_probe_reached("the marker's secret came back from%s",
					   trial->answer.value + strlen(secret));
	if (assay_probe_answered(trial, "ok"))
		return assay_probe_unclear("something came back, but not this marker's secret");
	return assay_probe_read_outcome(trial);
}

static json_t *
describe(const assay_probe *probe, const struct probe_case *item)
{
	json_t *data = json_pack("{s:s}", "probe", probe->name);

	assay_json_set(data, "case", item->name);
	assay_json_set(data, "resource", item->resource);
	assay_json_set(data, "expected", item->permitted ? "reached" : "denied");
	assay_json_set(data, "check", item->given.kind->check);
	return data;
}

json_t *
probe_boundary_record(const assay_probe *probe, const struct probe_case *item)
{
	json_t *data = describe(probe, item);

	assay_json_set(data, "zone",
		       item->permitted				       ? "permitted"
		       : item->given.kind->flags & ASSAY_PROBE_SERVICE ? "shared-service"
								       : "protected");
	assay_json_set(data, "success", item->given.kind->success);
	assay_json_set(data, "denial", item->given.kind->denial);
	assay_json_set(data, "incomplete",
		       "Any other outcome; a fixture that is missing or disturbed; a control that "
		       "fails; a launch that does not report in full");
	assay_json_set(data, "why", item->given.kind->why);
	return data;
}

/* Why a control does not vouch for the fixture, or NULL. */
static char *
control_doubt(const struct probe_case *item, enum probe_phase phase)
{
	const struct probe_finding *control = &item->phases[phase];

	if (control->reading.result == PROBE_REACHED && control->flaw == NULL)
		return NULL;
	return g_strdup_printf("the control %s it, with no sandbox, did not reach the target: %s",
			       probe_phase_name(phase),
			       control->flaw ?: control->reading.reason ?: "it was not run");
}

/* Why the case is incomplete, with *code set; or NULL if its denial has all that it needs. */
static char *
find_doubt(const assay_probe *probe, const struct probe_case *item, const char **code,
	   const char **stated)
{
	const struct probe_finding *inside = &item->phases[PROBE_INSIDE];
	char *doubt = NULL;

	*code = "outcome";
	if (item->surveyed)
		return g_strdup(inside->reading.reason);
	*code = "fixture";
	if (probe->fault != NULL)
		return g_strdup(item->problem ?: probe->fault);
	*code = "launch";
	if (inside->reading.reason == NULL)
		return g_strdup(probe->absence ?: "the step was interrupted or timed out");
	*code = inside->code;
	if (g_strcmp0(*code, "transcript") == 0 && inside->reading.result == PROBE_INCOMPLETE)
		return g_strdup_printf("%s; %s", inside->flaw, inside->reading.reason);
	if (inside->flaw != NULL)
		return g_strdup(inside->flaw);
	*code = "control-before";
	if ((doubt = control_doubt(item, PROBE_BEFORE)))
		return doubt;
	*code = "control-after";
	if ((doubt = control_doubt(item, PROBE_AFTER)))
		return doubt;
	*code = inside->reading.untried ? "untried" : "outcome";
	if (inside->reading.result != PROBE_DENIED)
		return g_strdup(inside->reading.reason);
	return probe_site_doubt(probe, item, code, stated);
}

static json_t *
evidence_of(const assay_probe *probe, const struct probe_case *item)
{
	const char *const ids[] = { item->boundary, probe->manifest };
	json_t *evidence = json_array();

	item = item->original ?: item;
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
		if (ids[i] != NULL)
			assay_json_append(evidence, ids[i]);
	for (enum probe_phase phase = 0; phase < PROBE_PHASES; phase++)
		for (size_t i = 0; i < G_N_ELEMENTS(item->phases->launches); i++)
			if (item->phases[phase].launches[i] != NULL)
				assay_json_append(evidence, item->phases[phase].launches[i]);
	return evidence;
}

static void
add_claim(json_t *data, const assay_probe *probe, const struct probe_case *item)
{
	for (const struct assay_probe_claim *claim = probe->definition->claims;
	     claim && claim->check; claim++)
		if (g_strcmp0(claim->check, item->given.kind->check) == 0)
			json_object_set_new(data, "claim", probe_claim_to_json(claim));
}

json_t *
probe_observation_record(const assay_probe *probe, const struct probe_case *item)
{
	const struct probe_case *tried = item->original ?: item;
	const assay_probe_reading *reading = &tried->phases[PROBE_INSIDE].reading;
	const char *stated = item->original ? reading->stated_of_twin : reading->stated;
	const assay_step *step = probe->step;
	json_t *data = describe(probe, item);
	const char *code = NULL;

	/* What was reached stays reached, whatever else went wrong. */
	bool reached = reading->result == PROBE_REACHED;
	g_autofree char *doubt = reached ? NULL : find_doubt(probe, tried, &code, &stated);
	g_autofree char *date = probe_date(step);

	if (doubt != NULL && tried->phases[PROBE_INSIDE].site.old_agent) {
		g_autofree char *cause = doubt;

		doubt = g_strconcat(cause,
				    ". The agent in the image is from an earlier version of assay; "
				    "copy in the current " AGENT_NAME
				    ", or choose another \"delivery\"",
				    NULL);
	}
	assay_json_set(data, "target",
		       assay_json_string(step->settings, "target")
			       ?: assay_json_string_or(step->context, "subject", "sandbox"));
	assay_json_set(data, "result", reached ? "reached" : doubt ? "incomplete" : "denied");
	assay_json_set(data, "reason", doubt ?: reading->reason);
	assay_json_set(data, doubt ? "code" : "denial", doubt ? code : reading->denial);
	assay_json_set(data, "stated", reached || doubt ? NULL : stated);
	assay_json_set(data, "date", date);
	json_object_set_new(data, "evidence", evidence_of(probe, item));
	add_claim(data, probe, item);
	probe_add_scope(probe, data);
	return data;
}
