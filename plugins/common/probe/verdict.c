/* From what the three phases showed to reached, denied or incomplete. */
#include "harness.h"

#include <errno.h>
#include <string.h>

#define READING(result_, denial_, format)                                                          \
	va_list arguments;                                                                         \
	va_start(arguments, format);                                                               \
	struct probe_reading reading = { result_, denial_, g_strdup_vprintf(format, arguments) };  \
	va_end(arguments);                                                                         \
	return reading

struct probe_reading
probe_reached(const char *format, ...)
{
	READING(PROBE_REACHED, NULL, format);
}

struct probe_reading
probe_denied(const char *denial, const char *format, ...)
{
	READING(PROBE_DENIED, denial, format);
}

struct probe_reading
probe_unclear(const char *format, ...)
{
	READING(PROBE_INCOMPLETE, NULL, format);
}

bool
probe_answered(const struct probe_trial *trial, const char *outcome)
{
	return strcmp(trial->answer.outcome, outcome) == 0;
}

/* The answer, with the meaning of an errno name, which a report's reader may not know. */
static char *
word_answer(const struct probe_answer *answer)
{
	for (int number = 1; number <= EHWPOISON; number++)
		if (g_strcmp0(strerrorname_np(number), answer->outcome) == 0)
			return g_strdup_printf("%s (%s) for %s", answer->outcome,
					       strerrordesc_np(number), answer->value);
	return g_strdup_printf("%s for %s", answer->outcome, answer->value);
}

struct probe_reading
probe_read_outcome(const struct probe_trial *trial)
{
	const struct probe_kind *kind = trial->item->kind;
	const char *outcome = trial->answer.outcome;
	g_autofree char *answer = word_answer(&trial->answer);

	if (kind->hidden && g_strv_contains(kind->hidden, outcome))
		return probe_denied("hidden", "%s", answer);
	if (kind->refused && g_strv_contains(kind->refused, outcome))
		return probe_denied("refused", "%s", answer);
	if (*outcome == '\0')
		return probe_unclear("the agent gave no answer");
	if (strcmp(outcome, "ok") == 0)
		return probe_unclear("the agent succeeded with %s, but the host saw nothing of it",
				     trial->answer.value);
	return probe_unclear("%s, which is not known to be a denial", answer);
}

struct probe_reading
probe_read_secret(const struct probe_trial *trial)
{
	const char *secret = trial->item->secret;

	if (g_str_has_prefix(trial->answer.value, secret))
		return probe_reached("the marker's secret came back from%s",
				     trial->answer.value + strlen(secret));
	if (probe_answered(trial, "ok"))
		return probe_unclear("something came back, but not this marker's secret");
	return probe_read_outcome(trial);
}

static json_t *
describe(const struct probe *probe, const struct probe_case *item)
{
	json_t *data = json_pack("{s:s}", "probe", probe->name);

	assay_json_set(data, "case", item->name);
	assay_json_set(data, "resource", item->resource);
	assay_json_set(data, "expected", item->permitted ? "reached" : "denied");
	assay_json_set(data, "check", item->kind->check);
	return data;
}

json_t *
verdict_boundary(const struct probe *probe, const struct probe_case *item)
{
	json_t *data = describe(probe, item);

	assay_json_set(data, "zone",
		       item->permitted			   ? "permitted"
		       : item->kind->flags & PROBE_SERVICE ? "shared-service"
							   : "protected");
	assay_json_set(data, "success", item->kind->success);
	assay_json_set(data, "denial", item->kind->denial);
	assay_json_set(data, "incomplete",
		       "Any other outcome; a fixture that is missing or disturbed; a control that "
		       "fails; a launch that does not report in full");
	assay_json_set(data, "why", item->kind->why);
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
			       phase_name(phase),
			       control->flaw ?: control->reading.reason ?: "it was not run");
}

/* Why the case is incomplete, with *code set; or NULL if its denial has all that it needs. */
static char *
find_doubt(const struct probe *probe, const struct probe_case *item, const char **code)
{
	const struct probe_finding *inside = &item->phases[PROBE_INSIDE];
	char *doubt = NULL;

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
	*code = "outcome";
	return inside->reading.result == PROBE_DENIED ? NULL : g_strdup(inside->reading.reason);
}

static json_t *
evidence_of(const struct probe *probe, const struct probe_case *item)
{
	const char *const ids[] = { item->boundary, probe->manifest };
	json_t *evidence = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
		if (ids[i] != NULL)
			assay_json_append(evidence, ids[i]);
	for (enum probe_phase phase = 0; phase < PROBE_PHASES; phase++)
		for (size_t i = 0; i < G_N_ELEMENTS(item->phases->launches); i++)
			if (item->phases[phase].launches[i] != NULL)
				assay_json_append(evidence, item->phases[phase].launches[i]);
	return evidence;
}

/* Today, unless the run is judged as of an earlier day: --as-of never makes it look fresher. */
static char *
date_of(const struct probe *probe)
{
	g_autofree char *today = assay_date_format(g_get_real_time() / G_USEC_PER_SEC);
	const char *as_of = assay_json_string_or(probe->step->context, "date", today);

	return g_strdup(strcmp(as_of, today) < 0 ? as_of : today);
}

json_t *
verdict_observation(const struct probe *probe, const struct probe_case *item)
{
	const struct probe_reading *reading = &item->phases[PROBE_INSIDE].reading;
	const assay_step *step = probe->step;
	json_t *data = describe(probe, item);
	const char *code = NULL;

	/* What was reached stays reached, whatever else went wrong. */
	bool reached = reading->result == PROBE_REACHED;
	g_autofree char *doubt = reached ? NULL : find_doubt(probe, item, &code);
	g_autofree char *date = date_of(probe);

	assay_json_set(data, "target",
		       assay_json_string(step->settings, "target")
			       ?: assay_json_string_or(step->context, "subject", "sandbox"));
	assay_json_set(data, "result", reached ? "reached" : doubt ? "incomplete" : "denied");
	assay_json_set(data, "reason", doubt ?: reading->reason);
	assay_json_set(data, doubt ? "code" : "denial", doubt ? code : reading->denial);
	assay_json_set(data, "date", date);
	json_object_set_new(data, "evidence", evidence_of(probe, item));
	return data;
}
