/* Collects what admission policies ask of images, and records of real refusals. */
#include "refusal.h"
#include "rule.h"

#include <assay/kit.h>
#include <common/kube/capture.h>

#define FILE_LIMIT (32 * ASSAY_MIB)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY,
	  "policies, and events or error messages that show a refusal" },
	{ NULL },
};

static const struct {
	const char *kind;
	const char *group;
	void (*read)(const json_t *policy, json_t *rules);
} readers[] = {
	{ "ClusterPolicy", "kyverno.io/", kyverno_read_policy },
	{ "Policy", "kyverno.io/", kyverno_read_policy },
	{ "ImageValidatingPolicy", "policies.kyverno.io/", kyverno_read_image_policy },
	{ "NamespacedImageValidatingPolicy", "policies.kyverno.io/", kyverno_read_image_policy },
	{ "ClusterImagePolicy", "policy.sigstore.dev/", sigstore_read },
};

/* Rules wait until every file is read, since an exception may come after its policy. */
struct findings {
	json_t *rules;	    /* of {"data", "input", "line"} */
	json_t *exceptions; /* the name of a policy to that of an exception to it */
	size_t recognised;  /* things in the present file */
	size_t refusals;
	bool has_events;
};

static void
emit_refusals(assay_step *step, const assay_input *input, struct findings *findings,
	      const json_t *refusals, int line)
{
	assay_json_each (data, refusals) {
		gint64 own = json_integer_value(json_object_get(data, "line"));

		json_object_del(data, "line");
		assay_emit(step, "admission.refusal", json_incref(data), input->id,
			   line ? line : own);
		findings->refusals++;
	}
}

static void
note_exception(struct findings *findings, const json_t *exception)
{
	const char *name = assay_json_string_or(json_object_get(exception, "metadata"), "name", "");

	assay_json_each (reference, assay_json_at(exception, "/spec/policyRefs"))
		assay_json_set(findings->exceptions, assay_json_string_or(reference, "name", ""),
			       name);
	assay_json_each (entry, assay_json_at(exception, "/spec/exceptions")) {
		/* A namespaced policy is NAMESPACE/NAME. */
		g_autofree char *policy =
			g_path_get_basename(assay_json_string_or(entry, "policyName", ""));

		assay_json_set(findings->exceptions, policy, name);
	}
}

/* Sets *known unless the item is of some other kind. */
static bool
read_policy(const struct capture_item *item, json_t *rules, bool *known, GError **error)
{
	const json_t *value = item->value;

	*known = json_object_get(value, "default") || json_object_get(value, "transports");
	if (*known)
		return containers_read(value, item->input->path, rules, error);
	for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
		if (assay_json_is(value, "kind", readers[i].kind) &&
		    g_str_has_prefix(assay_json_string_or(value, "apiVersion", ""),
				     readers[i].group)) {
			readers[i].read(value, rules);
			*known = true;
		}
	return !*known || json_array_size(rules) > 0 ||
	       assay_fail(error, "this policy has no list of rules under \"spec\"");
}

static bool
read_item(const struct capture_item *item, void *state, GError **error)
{
	struct findings *findings = state;
	json_auto_t *rules = json_array();
	bool known = true;

	findings->recognised++;
	if (json_object_get(item->value, "involvedObject") ||
	    json_object_get(item->value, "regarding") ||
	    assay_json_is(item->value, "kind", "Event")) {
		json_auto_t *refusals = refusals_in_event(item->value);

		findings->has_events = true;
		emit_refusals(item->step, item->input, findings, refusals, item->line);
	} else if (assay_json_is(item->value, "kind", "PolicyException")) {
		note_exception(findings, item->value);
	} else if (!read_policy(item, rules, &known, error)) {
		return false;
	}
	findings->recognised -= !known;
	assay_json_each (rule, rules)
		json_array_append_new(findings->rules,
				      json_pack("{s:O,s:s,s:i}", "data", rule, "input",
						item->input->id, "line", item->line));
	return true;
}

static bool
is_structured(const char *text)
{
	return g_regex_match_simple("\\A\\s*(\\{|\\[\\s*[]{])|^(- )?(apiVersion|kind):", text,
				    G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool
read_file(assay_step *step, const assay_input *input, void *state, GError **error)
{
	struct findings *findings = state;
	g_autofree char *text = assay_input_text(input, 0, error);

	findings->recognised = findings->refusals = 0;
	findings->has_events = false;
	if (text == NULL)
		return false;
	if (!is_structured(text)) {
		json_auto_t *refusals = refusals_in_text(text);

		emit_refusals(step, input, findings, refusals, 0);
	} else if (!capture_read(step, input, read_item, findings, error)) {
		return false;
	}
	if (findings->has_events && findings->refusals == 0)
		assay_unexamined(step, ASSAY_LIST(NULL), input->path,
				 "None of these events shows an image being refused");
	return findings->recognised + findings->refusals > 0 ||
	       assay_fail(error,
			  "%s: this holds no policy or refusal that assay reads; give a "
			  "containers-policy.json, a Kyverno or Sigstore policy, or the events or "
			  "error message of a refusal",
			  input->path);
}

static bool
collect(assay_step *step, GError **error)
{
	json_auto_t *rules = json_array();
	json_auto_t *exceptions = json_object();
	struct findings findings = { rules, exceptions };

	assay_inputs_read(step, "path", FILE_LIMIT, read_file, &findings);
	assay_json_each (found, rules) {
		json_t *rule = json_object_get(found, "data");
		const char *exception =
			assay_json_string(exceptions, assay_json_string(rule, "policy"));

		if (exception != NULL && assay_json_is(rule, "engine", "kyverno"))
			rule_condition(rule, "the exception \"%s\" lifts it for some resources",
				       exception);
		rule_finish(rule);
		assay_emit(step, "admission.rule", json_incref(rule),
			   assay_json_string(found, "input"),
			   json_integer_value(json_object_get(found, "line")));
	}
	return true;
}

ASSAY_ENTRY(collect)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "admission-policy", .version = PACKAGE_VERSION,
	     .summary = "Reads whether policies enforce image signatures, and real refusals",
	     .options = options, .produces = ASSAY_LIST("admission.rule", "admission.refusal"),
	     .run = collect_entry);
