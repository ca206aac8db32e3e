/* A rule may fail a sandbox on the facts that are known. It can pass one only if they are all
 * there: the collector's doubt about a fact overrides a pass. */
#include "configured.h"

#include "egress.h"
#include "neighbours.h"
#include "platform.h"
#include "privileges.h"
#include "remedies.h"
#include "sharing.h"

#include <string.h>

typedef const char *remark_getter(const assay_sandbox *sandbox, enum assay_fact fact);

/* The first of a rule's facts, starting with its main one, of which something was said; or 0. */
static enum assay_fact
first_remarked(const assay_sandbox *sandbox, const struct rule *rule, remark_getter *remark)
{
	if (remark(sandbox, rule->fact) != NULL)
		return rule->fact;
	for (unsigned facts = rule->others; facts; facts &= facts - 1)
		if (remark(sandbox, facts & -facts) != NULL)
			return facts & -facts;
	return 0;
}

/* Why a pass cannot rest on the rule's facts. The detail is NULL if it can. */
static struct answer
doubt_about(const assay_sandbox *sandbox, const struct rule *rule)
{
	struct rule relevant = *rule;

	/* Behind a kernel of its own, no capability widens what it can reach. */
	if (rule->bounds_reach && has_own_kernel(sandbox))
		relevant.others &= ~(unsigned)ASSAY_FACT_CAPABILITIES;
	rule = &relevant;

	enum assay_fact fact = first_remarked(sandbox, rule, assay_sandbox_doubt_of);

	if (fact != 0)
		return doubted(sandbox, fact);
	for (unsigned facts = (rule->fact | rule->others) & ASSAY_FACTS_ALL; facts;
	     facts &= facts - 1)
		if (!assay_sandbox_get(sandbox, facts & -facts, NULL))
			return UNKNOWN("The configuration does not contain the settings that this "
				       "check needs");
	return FACT_IS_MISSING;
}

static void
append_remark(struct answer *answer, const char *remark)
{
	g_autofree char *before = answer->detail;

	answer->detail = g_strconcat(before, ". ", remark, NULL);
}

/* Probes measure a flag or a namespace whole. Of the host's files they try only some folders, of
 * secrets only what a launcher passes on, and they go through no other service of a project. */
static bool
doubt_is_beyond_probes(const assay_sandbox *sandbox, const struct rule *rule)
{
	if (rule->decide == judge_host_files)
		return assay_sandbox_doubt_of(sandbox, ASSAY_FACT_MOUNTS) != NULL;
	if (rule->decide == judge_secrets)
		return assay_sandbox_has(sandbox, ASSAY_TRAIT_ENGINE_SECRETS) &&
		       (assay_sandbox_doubt_of(sandbox, ASSAY_FACT_SECRETS) ||
			assay_sandbox_doubt_of(sandbox, ASSAY_FACT_ENVIRONMENT));
	return rule->decide == judge_egress && assay_sandbox_has(sandbox, ASSAY_TRAIT_RELAYS) &&
	       assay_sandbox_doubt_of(sandbox, ASSAY_FACT_EGRESS) != NULL;
}

static struct answer
decide(const struct subject *subject, const struct rule *rule)
{
	const assay_sandbox *sandbox = subject->sandbox;
	struct answer answer = rule->decide(subject, rule);

	/* A rule's own unknown that points at a setting is about that mount, variable or
	 * capability. */
	answer.beyond_probes |= answer.place != NULL && (rule->fact & ASSAY_FACTS_ALL);
	if (answer.detail != NULL && answer.outcome != ASSAY_HOLDS)
		return answer;

	struct answer doubt = doubt_about(sandbox, rule);

	if (doubt.detail == NULL && rule->bounds_reach && subject->control.detail != NULL)
		doubt = at(subject->control.place, UNKNOWN("%s", subject->control.detail));
	if (doubt.detail != NULL) {
		g_free(answer.detail);
		return doubt;
	}

	enum assay_fact word = first_remarked(sandbox, rule, assay_sandbox_word_of);
	enum assay_fact caveat = first_remarked(sandbox, rule, assay_sandbox_caveat_of);

	answer.stated |= word != 0;
	if (word != 0)
		append_remark(&answer, assay_sandbox_word_of(sandbox, word));
	if (caveat != 0)
		append_remark(&answer, assay_sandbox_caveat_of(sandbox, caveat));
	return answer;
}

/* A new reference to the step's settings, with the workspace that the sandbox's format defines. */
static json_t *
settings_for(const assay_step *step, const assay_sandbox *sandbox)
{
	const char *workspace = assay_sandbox_label(sandbox, ASSAY_LABEL_WORKSPACE);

	if (workspace == NULL)
		return json_incref(step->settings);

	json_t *settings = json_deep_copy(step->settings);

	assay_json_append(assay_json_ensure(settings, "workspace", json_array), workspace);
	return settings;
}

/* An engine's or a runtime's view of a pod says nothing of its cluster, and nor does a record of
 * the first release. The kubelet gives every container this variable. */
static bool
is_in_a_cluster(const assay_sandbox *sandbox)
{
	const struct assay_item *mount;

	each_item (mount, sandbox, ASSAY_FACT_MOUNTS)
		if (strstr(mount->target ?: "", "/secrets/kubernetes.io/serviceaccount") != NULL)
			return true;
	return assay_sandbox_has(sandbox, ASSAY_TRAIT_IN_POD) ||
	       assay_sandbox_find(sandbox, ASSAY_FACT_ENVIRONMENT, "KUBERNETES_SERVICE_HOST");
}

static bool
applies_to(const assay_sandbox *sandbox, const struct rule *rule)
{
	return rule->fact < ASSAY_FACT_BYPASSES || assay_sandbox_mentions(sandbox, rule->fact) ||
	       (rule->fact != ASSAY_FACT_BYPASSES && is_in_a_cluster(sandbox));
}

/* By check, the end of its declared advice that offers a probe, unless that has been run. */
static json_t *
offers_of_probes(assay_step *step, const struct assay_check *checks)
{
	json_t *offers = json_object();

	for (const struct assay_check *check = checks; check->name; check++)
		assay_json_set(offers, check->name, strstr(check->evidence, ", or run the "));
	assay_records_each (record, step, "probe.observation")
		json_object_del(offers,
				assay_json_string_or(assay_record_data(record), "check", ""));
	return offers;
}

static json_t *
fields_of(const struct subject *subject, const struct rule *rule, const struct answer *answer,
	  const json_t *offers)
{
	if (answer->outcome == ASSAY_FAILS)
		return remedy_fields(subject->sandbox, rule, answer);

	bool beyond_probes =
		answer->outcome == ASSAY_UNKNOWN &&
		(answer->beyond_probes || doubt_is_beyond_probes(subject->sandbox, rule) ||
		 (rule->bounds_reach && subject->control.detail != NULL));
	json_t *fields = remedy_fields_unfailed(
		subject->sandbox, rule, answer,
		beyond_probes ? NULL : assay_json_string(offers, rule->check));

	if (beyond_probes) {
		fields = fields ?: json_object();
		json_object_set_new(fields, "beyond_probes", json_true());
	}
	return fields;
}

static void
emit_checks(assay_step *step, const assay_sandbox *sandbox, const char *record, GHashTable *writers,
	    const json_t *refusals, const json_t *offers)
{
	json_auto_t *settings = settings_for(step, sandbox);
	struct subject subject = { sandbox, settings, control_of_host(sandbox), writers };

	for (const struct rule *rule = runtime_rules; rule->check; rule++) {
		if (!applies_to(sandbox, rule))
			continue;

		struct answer answer = decide(&subject, rule);

		if (rule->fact == ASSAY_FACT_BASELINE_ENFORCED)
			refusals_apply(refusals, sandbox, &answer);

		json_auto_t *evidence =
			answer.observation ? json_pack("[s]", answer.observation) : NULL;
		json_auto_t *extra = fields_of(&subject, rule, &answer, offers);

		assay_check_emit(
			step,
			&(struct assay_result){
				.check = rule->check,
				.target = assay_sandbox_label(sandbox, ASSAY_LABEL_NAME),
				.workload = assay_sandbox_label(sandbox, ASSAY_LABEL_WORKLOAD),
				.outcome = answer.outcome,
				.basis = answer.stated ? ASSAY_STATED
					 : evidence    ? ASSAY_OBSERVED
						       : ASSAY_CONFIGURED,
				.detail = answer.detail,
				.record = record,
				.evidence = evidence,
				.extra = extra,
			});
		g_free(answer.detail);
		g_clear_pointer(&answer.places, g_ptr_array_unref);
	}
	g_free(subject.control.detail);
}

void
configured_emit_checks(assay_step *step, const struct assay_check *checks)
{
	g_autoptr(GHashTable) writers = neighbours_find_writers(step);
	json_auto_t *refusals = refusals_load(step);
	json_auto_t *offers = offers_of_probes(step, checks);
	bool any = false;

	assay_records_each (record, step, "runtime.container") {
		g_autoptr(assay_sandbox) sandbox =
			assay_sandbox_load(step, assay_record_data(record));

		emit_checks(step, sandbox, assay_record_id(record), writers, refusals, offers);
		any = true;
	}
	if (!any)
		refusals_emit_checks(step, refusals);
}
