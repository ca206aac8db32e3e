/* Any case that names a check can fail it or keep it from holding. For it to hold, all the cases of
 * some probe's claim must have been tried, and the detail says no more than that claim. */
#include "checks.h"

#include <string.h>

/* What a case means for its check, from the worst to the best. */
enum case_result {
	BREACHED,
	UNDECIDED,
	EXCEPTED, /* reached, and the owner permits it */
	DENIED,
	UNTRIED,
	CASE_RESULTS
};

static enum case_result
result_of(const json_t *observation)
{
	if (assay_json_is(observation, "result", "reached"))
		return assay_json_is(observation, "expected", "reached") ? EXCEPTED : BREACHED;
	if (assay_json_is(observation, "result", "denied"))
		return DENIED;
	return assay_json_is(observation, "code", "untried") ? UNTRIED : UNDECIDED;
}

/* A case is named KIND or KIND:QUALIFIER. */
static bool
was_tried(const json_t *records, const char *probe, const char *kind)
{
	assay_json_each (record, records) {
		const json_t *data = assay_record_data(record);
		const char *name = assay_json_string_or(data, "case", "");

		if (assay_json_is(data, "probe", probe) && strcspn(name, ":") == strlen(kind) &&
		    g_str_has_prefix(name, kind) && result_of(data) != UNTRIED)
			return true;
	}
	return false;
}

json_t *
probe_claim_to_json(const struct assay_probe_claim *claim)
{
	json_t *object = json_pack("{s:o}", "cases", assay_json_list(claim->cases));

	assay_json_set(object, "text", claim->text);
	return object;
}

char *
probe_date(const assay_step *step)
{
	g_autofree char *today = assay_date_format(g_get_real_time() / G_USEC_PER_SEC);
	const char *as_of = assay_json_string_or(step->context, "date", today);

	return g_strdup(strcmp(as_of, today) < 0 ? as_of : today);
}

/* A new reference, or NULL. A released script may have used the name for something else. */
static json_t *
claim_of(const json_t *observation)
{
	json_t *stated = json_object_get(observation, "claim");
	const struct assay_probe_claim *released = probe_released_claim(
		assay_json_string(observation, "probe"), assay_json_string(observation, "check"));

	if (json_object_get(stated, "cases") != NULL)
		return json_incref(stated);
	return released ? probe_claim_to_json(released) : NULL;
}

static bool
is_covered(const json_t *claim, const char *probe, const json_t *records)
{
	const json_t *kinds = json_object_get(claim, "cases");

	assay_json_each (kind, kinds)
		if (!json_is_string(kind) || !was_tried(records, probe, json_string_value(kind)))
			return false;
	return json_array_size(kinds) > 0 && *assay_json_string_or(claim, "text", "") != '\0';
}

/* The claims whose cases were all tried, as text, which is empty if there is none. For g_free. */
static char *
covered_claims(const json_t *records)
{
	json_auto_t *texts = json_array();

	assay_json_each (record, records) {
		const json_t *data = assay_record_data(record);
		json_auto_t *claim = claim_of(data);
		const char *text = assay_json_string_or(claim, "text", "");

		if (!assay_json_holds(texts, text) &&
		    is_covered(claim, assay_json_string_or(data, "probe", ""), records))
			assay_json_append(texts, text);
	}
	return assay_json_join(texts, ". ");
}

/* The cases with that result, with each reason once, after those that share it. For g_free. */
static char *
reasons_of(const json_t *records, enum case_result wanted)
{
	json_auto_t *by_reason = json_object();
	json_auto_t *sentences = json_array();
	const char *reason;
	json_t *cases;

	assay_json_each (record, records) {
		const json_t *data = assay_record_data(record);

		if (result_of(data) == wanted)
			assay_json_append_once(
				assay_json_ensure(
					by_reason,
					assay_json_string_or(data, "reason", "no reason was given"),
					json_array),
				assay_json_string_or(data, "resource",
						     assay_json_string_or(data, "case", "")));
	}
	json_object_foreach (by_reason, reason, cases) {
		/* Each denial is evidence of its own, and keeps its sentence. */
		g_autofree char *between =
			wanted == DENIED ? g_strdup_printf(": %s. ", reason) : g_strdup("; ");
		g_autofree char *names = assay_json_join(cases, between);

		json_array_append_new(sentences, assay_json_format("%s: %s", names, reason));
	}
	return assay_json_join(sentences, ". ");
}

/* Why the denials show less than the check says, as text, which is empty if they do not. For
 * g_free. */
static char *
reservations_of(const json_t *records)
{
	json_auto_t *reasons = json_array();

	assay_json_each (record, records) {
		const char *reason = assay_json_string(assay_record_data(record), "stated");

		if (reason != NULL)
			assay_json_append_once(reasons, reason);
	}
	return assay_json_join(reasons, ". ");
}

/* What the observations speak for. They all have the same workloads. */
static json_t *
scope_of(const json_t *records)
{
	json_t *scope = json_object();

	assay_json_each (record, records) {
		assay_json_copy(scope, assay_record_data(record), "workloads");
		assay_json_each (image, assay_json_at(record, "/data/images"))
			if (json_is_string(image))
				assay_json_append_once(
					assay_json_ensure(scope, "images", json_array),
					json_string_value(image));
	}
	return scope;
}

/* A breach without a remedy of its own is a fix too, which takes the check's declared one. */
static void
add_remedies(json_t *fields, const json_t *records)
{
	json_auto_t *seen = json_array();

	assay_json_each (record, records) {
		const json_t *data = assay_record_data(record);
		const char *remedy = assay_json_string_or(data, "remedy", "");
		json_t *fix = fields;

		if (result_of(data) != BREACHED || assay_json_holds(seen, remedy))
			continue;
		if (json_array_size(seen) > 0) {
			fix = json_object();
			json_array_append_new(assay_json_ensure(fields, "other_fixes", json_array),
					      fix);
		}
		assay_json_append(seen, remedy);
		assay_json_set(fix, "remedy", *remedy ? remedy : NULL);
	}
}

static const char *
target_of(const json_t *record)
{
	return assay_json_string_or(assay_record_data(record), "target", "sandbox");
}

static void
emit_check(assay_step *step, const char *check, const json_t *records)
{
	json_auto_t *scope = scope_of(records);
	json_auto_t *evidence = json_array();
	size_t counts[CASE_RESULTS] = { 0 };
	enum case_result worst = DENIED;

	assay_json_each (record, records) {
		enum case_result each = result_of(assay_record_data(record));

		counts[each]++;
		worst = MIN(worst, each);
		assay_json_append(evidence, assay_record_id(record));
	}

	g_autofree char *claims = covered_claims(records);

	if (worst > UNDECIDED && *claims == '\0')
		return;

	g_autofree char *reasons = reasons_of(records, worst);
	g_autofree char *reservations = reservations_of(records);
	bool holds = worst > UNDECIDED && counts[DENIED] > 0;
	g_autofree char *untried = reasons_of(records, UNTRIED);
	g_autofree char *found =
		worst == DENIED ? g_strdup_printf("%s. %s%s%s", claims, reservations,
						  *reservations ? ". " : "", reasons)
		: worst == EXCEPTED
			? g_strdup_printf("The owner permits what was reached. %s", reasons)
			: g_strdup(reasons);
	g_autofree char *detail =
		g_strconcat(found, *untried ? ". Not tried: " : "", untried, NULL);
	struct assay_result result = {
		.check = check,
		.target = target_of(json_array_get(records, 0)),
		.outcome = holds	       ? ASSAY_HOLDS
			   : worst == BREACHED ? ASSAY_FAILS
					       : ASSAY_UNKNOWN,

		/* An exception rests on the owner's word, which no probe can test. */
		.basis = holds && (worst == EXCEPTED || *reservations) ? ASSAY_STATED
								       : ASSAY_OBSERVED,
		.detail = detail,
		.evidence = evidence,
		.extra = scope,
	};

	add_remedies(scope, records);
	assay_check_emit(step, &result);
}

void
assay_probe_emit_checks(assay_step *step, const struct assay_check *declared,
			const json_t *observations)
{
	json_auto_t *sandboxes = json_object();
	const char *unused;
	json_t *by_check;

	assay_json_each (record, observations) {
		const char *check = assay_json_string(assay_record_data(record), "check");
		json_auto_t *sandbox = json_pack("[s,O*]", target_of(record),
						 assay_json_at(record, "/data/workloads"));
		g_autofree char *key = assay_json_dump(sandbox, 0);

		by_check = assay_json_ensure(sandboxes, key, json_object);
		if (check != NULL)
			json_array_append(assay_json_ensure(by_check, check, json_array), record);
	}
	json_object_foreach (sandboxes, unused, by_check)
		for (const struct assay_check *check = declared; check && check->name; check++)
			if (json_object_get(by_check, check->name) != NULL)
				emit_check(step, check->name,
					   json_object_get(by_check, check->name));
}
