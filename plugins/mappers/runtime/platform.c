#include "platform.h"

#include "found.h"

bool
has_own_kernel(const assay_sandbox *sandbox)
{
	gint64 isolation;

	return assay_sandbox_get(sandbox, ASSAY_FACT_ISOLATION, &isolation) &&
	       isolation > ASSAY_ISOLATION_SHARED_KERNEL &&
	       !assay_sandbox_word_of(sandbox, ASSAY_FACT_ISOLATION);
}

struct answer
judge_kernel(const struct subject *subject, const struct rule *rule)
{
	const char *runtime = assay_sandbox_label(subject->sandbox, ASSAY_LABEL_RUNTIME);
	g_autofree char *named = runtime ? g_strdup_printf(" (%s)", runtime) : g_strdup("");
	gint64 isolation;

	if (!assay_sandbox_get(subject->sandbox, rule->fact, &isolation))
		return assay_sandbox_doubt_of(subject->sandbox, rule->fact)
			       ? FACT_IS_MISSING
			       : UNKNOWN("The configuration does not show which runtime starts it");
	switch (isolation) {
	case ASSAY_ISOLATION_VIRTUAL_MACHINE:
		return HOLDS("Runs in a virtual machine%s", named);
	case ASSAY_ISOLATION_USER_SPACE_KERNEL:
		return HOLDS("Runs on a user-space kernel%s", named);
	case ASSAY_ISOLATION_SHARED_KERNEL:
		return FAILS("Shares the host's kernel%s", named);
	default:
		return FAILS("Runs as an ordinary process of the host");
	}
}

struct answer
judge_list(const struct subject *subject, const struct rule *rule)
{
	const struct assay_item *item;
	found_auto found = { 0 };

	each_item (item, subject->sandbox, rule->fact)
		assay_json_append(found_at(&found, item), item->name);
	if (found.names != NULL)
		return naming(ASSAY_FAILS, rule->fails, &found);
	return assay_sandbox_get(subject->sandbox, rule->fact, NULL) ? HOLDS("%s", rule->holds)
								     : FACT_IS_MISSING;
}

/* Control of the host is a way out of a sandbox that its list of bypasses does not have. */
struct answer
judge_bypasses(const struct subject *subject, const struct rule *rule)
{
	if (subject->control.detail != NULL &&
	    assay_sandbox_item(subject->sandbox, rule->fact, 0) == NULL)
		return at(subject->control.place, UNKNOWN("%s", subject->control.detail));
	return judge_list(subject, rule);
}

json_t *
refusals_load(assay_step *step)
{
	json_t *refusals = json_object();
	json_auto_t *records = assay_records_load(step, "admission.pod-refusal");
	json_auto_t *spaces = json_object();

	assay_json_each (record, records)
		if (assay_json_true(assay_record_data(record), "covers_privileged"))
			json_object_set(
				refusals,
				assay_json_string_or(assay_record_data(record), "namespace", ""),
				record);
	if (json_object_get(refusals, "") == NULL)
		return refusals;
	assay_records_each (record, step, "runtime.container")
		if (assay_sandbox_traits_in(assay_record_data(record)) & ASSAY_TRAIT_IN_POD)
			json_object_set_new(
				spaces,
				assay_json_string_or(assay_record_data(record), "namespace", ""),
				json_true());

	const char *only =
		json_object_size(spaces) == 1 ? json_object_iter_key(json_object_iter(spaces)) : "";

	if (json_object_get(refusals, only) == NULL)
		json_object_set(refusals, only, json_object_get(refusals, ""));
	if (json_object_size(spaces) > 1)
		json_object_del(refusals, "");
	return refusals;
}

static struct answer
answer_from(const json_t *record)
{
	const json_t *data = assay_record_data(record);
	bool placed = assay_json_string(data, "namespace") != NULL;
	struct answer answer = HOLDS("%s%s",
				     assay_json_is(data, "engine", "pod-security")
					     ? "Pod Security refused a pod at a level that does "
					       "not allow privileged pods"
					     : "A ValidatingAdmissionPolicy refused a privileged "
					       "pod, though it may not apply to every pod",
				     placed ? ""
					    : ". The message names no namespace, so assay assumes "
					      "that it came from this one");

	answer.stated = !placed;
	answer.observation = assay_record_id(record);
	return answer;
}

void
refusals_apply(const json_t *refusals, const assay_sandbox *sandbox, struct answer *answer)
{
	const json_t *record = json_object_get(
		refusals, assay_sandbox_label(sandbox, ASSAY_LABEL_NAMESPACE) ?: "");

	/* A label that lets everything in is about Pod Security, and says nothing of other
	 * policies. */
	if (record == NULL || assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, true) ||
	    (answer->outcome == ASSAY_FAILS &&
	     assay_json_is(assay_record_data(record), "engine", "pod-security")) ||
	    (answer->outcome == ASSAY_HOLDS &&
	     !assay_json_string(assay_record_data(record), "namespace")))
		return;

	/* The collector remarks on a pod that the namespace should not have let in. */
	const char *admitted = assay_sandbox_word_of(sandbox, ASSAY_FACT_BASELINE_ENFORCED);

	g_free(answer->detail);
	*answer = admitted && assay_sandbox_label(sandbox, ASSAY_LABEL_NAMESPACE)
			  ? UNKNOWN("One pod was refused, but the namespace does not refuse every "
				    "privileged pod. %s",
				    admitted)
			  : answer_from(record);
}

void
refusals_emit_checks(assay_step *step, const json_t *refusals)
{
	const char *space;
	json_t *record;

	json_object_foreach ((json_t *)refusals, space, record) {
		struct answer answer = answer_from(record);
		g_autofree char *target =
			g_strconcat("the namespace", *space ? " " : "", space, NULL);

		assay_check_emit(step,
				 &(struct assay_result){
					 "runtime.baseline-enforced", target,
					 .outcome = answer.outcome,
					 .basis = answer.stated ? ASSAY_STATED : ASSAY_OBSERVED,
					 .detail = answer.detail, .record = answer.observation });
		g_free(answer.detail);
	}
}
