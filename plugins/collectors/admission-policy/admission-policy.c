/* Collects what admission policies ask of images, and records of real refusals. */
#include "kyverno.h"
#include "namespaces.h"
#include "refusal.h"

#include <assay/kit.h>
#include <common/kube/capture.h>

#define FILE_LIMIT (32 * ASSAY_MIB)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY,
	  "policies, namespaces, and events or error messages that show a refusal" },
	{ KYVERNO_VERSION_OPTION, ASSAY_STRING, 0, "the version of Kyverno that applies them" },
	{ "namespace", ASSAY_STRING, 0, "where a pod was refused, if the message does not say" },
	{ "ignore_fields", ASSAY_STRING, ASSAY_MANY,
	  "fields that are newer than assay, and that the owner says are harmless" },
	{ NULL },
};

static const struct {
	const char *kind;
	const char *group;
	void (*read)(const struct capture_item *item, json_t *rules);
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
	json_t *exceptions; /* of {"written", "doubts"} */
	json_t *namespaces; /* the labels of each, by its name */
	size_t recognised;  /* things in the present file */
	size_t refusals;
	bool has_events;
};

/* Takes the references to both arrays. */
static void
emit_refusals(assay_step *step, const assay_input *input, struct findings *findings,
	      json_t *of_images, json_t *of_pods, int line)
{
	json_auto_t *all = json_pack("{s:o,s:o}", "admission.refusal", of_images,
				     "admission.pod-refusal", of_pods);
	const char *type;
	json_t *refusals;

	assay_json_each (data, of_pods)
		if (json_object_get(data, "namespace") == NULL)
			assay_json_copy(data, step->settings, "namespace");
	json_object_foreach (all, type, refusals)
		assay_json_each (data, refusals) {
			gint64 own = json_integer_value(json_object_get(data, "line"));

			json_object_del(data, "line");
			assay_emit(step, type, json_incref(data), input->id, line ? line : own);
			findings->refusals++;
		}
}

static void
note_exception(struct findings *findings, const struct capture_item *item)
{
	json_t *doubts = json_object();
	json_t *policies = json_array();

	/* The mapper holds these against the rules of other steps. */
	assay_json_each (reference, assay_json_at(item->value, "/spec/policyRefs"))
		assay_json_append_once(policies, assay_json_string_or(reference, "name", ""));
	assay_json_each (entry, assay_json_at(item->value, "/spec/exceptions"))
		assay_json_append_once(policies, assay_json_string_or(entry, "policyName", ""));
	fields_account(doubts, item, exception_fields, item->value);
	capture_emit(item, "admission.exception",
		     json_pack("{s:s,s:o,s:b}", "name",
			       assay_json_string_at(item->value, "/metadata/name") ?: "",
			       "policies", policies, "understood",
			       json_object_get(doubts, "unknown_fields") == NULL));
	json_array_append_new(findings->exceptions,
			      json_pack("{s:O,s:o}", "written", item->value, "doubts", doubts));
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
			readers[i].read(item, rules);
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
	const char *name = assay_json_string_at(item->value, "/metadata/name");
	json_t *labels = assay_json_at(item->value, "/metadata/labels");
	bool known = true;

	findings->recognised++;
	if (json_object_get(item->value, "involvedObject") ||
	    json_object_get(item->value, "regarding") ||
	    assay_json_is(item->value, "kind", "Event")) {
		findings->has_events = true;
		emit_refusals(item->step, item->input, findings, refusals_in_event(item->value),
			      pod_refusals_in_event(item->value), item->line);
	} else if (assay_json_is(item->value, "kind", "PolicyException")) {
		note_exception(findings, item);
	} else if (assay_json_is(item->value, "kind", "Namespace") && name != NULL) {
		json_object_set_new(findings->namespaces, name,
				    labels ? json_incref(labels) : json_object());
	} else if (!read_policy(item, rules, &known, error)) {
		return false;
	}
	if (!known)
		capture_pass_over(item);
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
	return g_regex_match_simple("\\A\\s*(\\{|\\[\\s*[]{])|^(- )?(apiVersion|kind):|^\\{$", text,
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

	/* The API server's own answer to a request that it refuses. */
	json_auto_t *status =
		strlen(text) < ASSAY_MIB ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : NULL;

	if (!is_structured(text)) {
		emit_refusals(step, input, findings, refusals_in_text(text),
			      pod_refusals_in_text(text), 0);
	} else if (assay_json_is(status, "kind", "Status")) {
		emit_refusals(step, input, findings, refusals_in_event(status),
			      pod_refusals_in_event(status), 1);
	} else if (!capture_read(step, input, read_item, findings, error)) {
		return false;
	}
	if (findings->has_events && findings->refusals == 0)
		assay_unexamined(step, ASSAY_LIST(NULL), input->path,
				 "None of these events shows an image or a pod being refused");
	return findings->recognised + findings->refusals > 0 ||
	       assay_fail(error,
			  "%s: this holds no policy or refusal that assay reads; give a "
			  "containers-policy.json, a Kyverno or Sigstore policy, or the events or "
			  "error message of a refusal",
			  input->path);
}

/* An exception with a field that is not known may reach any of Kyverno's rules. */
static void
apply_exception(const json_t *exception, const json_t *rules)
{
	const json_t *doubts = json_object_get(exception, "doubts");

	assay_json_each (found, rules) {
		json_t *rule = json_object_get(found, "data");
		bool named = kyverno_except(rule, json_object_get(exception, "written"));

		assay_json_each (path, named ? json_object_get(doubts, "ignored_fields") : NULL)
			rule_add_to(rule, "ignored_fields", json_string_value(path));
		if (assay_json_is(rule, "engine", "kyverno") &&
		    json_object_get(doubts, "unknown_fields") != NULL)
			assay_json_each (text, json_object_get(doubts, "conditions"))
				rule_condition(rule, "%s", json_string_value(text));
	}
}

static bool
check_settings(const assay_step *step, GError **error)
{
	const char *version = assay_json_string(step->settings, KYVERNO_VERSION_OPTION);

	if (kyverno_minor(version) < 0)
		return assay_fail(error,
				  "\"" KYVERNO_VERSION_OPTION "\" is \"%s\"; give the version of "
				  "Kyverno itself, such as \"1.18.2\", and not that of its chart",
				  version);
	assay_json_each (name, json_object_get(step->settings, "ignore_fields"))
		if (fields_name(json_string_value(name)))
			return assay_fail(error,
					  "\"ignore_fields\" names \"%s\", which assay knows; it "
					  "is only for fields that are newer than assay",
					  json_string_value(name));
	return true;
}

static bool
collect(assay_step *step, GError **error)
{
	json_auto_t *rules = json_array();
	json_auto_t *exceptions = json_array();
	json_auto_t *namespaces = json_object();
	struct findings findings = { rules, exceptions, namespaces };

	if (!check_settings(step, error))
		return false;
	assay_inputs_read(step, "path", FILE_LIMIT, read_file, &findings);
	assay_json_each (exception, exceptions)
		apply_exception(exception, rules);
	assay_json_each (found, rules) {
		json_t *rule = json_object_get(found, "data");

		namespaces_resolve(rule, namespaces);
		rule_finish(rule);
		assay_emit(step, "admission.rule", json_incref(rule),
			   assay_json_string(found, "input"),
			   json_integer_value(json_object_get(found, "line")));
	}
	if (json_array_size(rules) == 0 && json_object_size(namespaces) > 0)
		assay_unexamined(step, ASSAY_LIST(NULL), "Namespaces",
				 "They count only for policies in the same step; add those to "
				 "\"path\"");
	return true;
}

ASSAY_ENTRY(collect)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "admission-policy", .version = PACKAGE_VERSION,
	     .summary = "Reads whether policies enforce image signatures, and real refusals",
	     .options = options,
	     .produces = ASSAY_LIST("admission.rule", "admission.exception", "admission.refusal",
				    "admission.pod-refusal"),
	     .run = collect_entry);
