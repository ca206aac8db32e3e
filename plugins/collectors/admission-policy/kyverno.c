/* Kyverno's ClusterPolicy and Policy, and its ImageValidatingPolicy. */
#include "rule.h"

#include <assay/plugin.h>

#include <string.h>

#define HUB "docker\\.io/"

/* The one form of CEL that is known to demand a signature on every container's image. */
#define VERIFIES_ALL                                                                               \
	"^\\s*images\\.containers\\.map\\(\\s*(\\w+)\\s*,\\s*verifyImageSignatures\\(\\s*\\1\\s*," \
	"\\s*\\[[\\w.,\\s-]+\\]\\s*\\)\\s*\\)\\.all\\(\\s*(\\w+)\\s*,\\s*\\2\\s*>\\s*0\\s*\\)\\s*" \
	"$"

/* Kyverno sees "nginx" as docker.io/nginx, without the "library/" of a full reference. */
static char *
image_expression(json_t *rule, const char *glob)
{
	if (strpbrk(glob, "{[") != NULL) {
		rule_condition(rule, "the pattern %s has variables or alternatives", glob);
		return NULL;
	}

	char *expression = glob_expression(glob, ".*");

	if (!g_str_has_prefix(expression, HUB))
		return expression;

	g_autofree char *literal = expression;

	return g_strconcat(HUB "(?:library/)?", literal + strlen(HUB), NULL);
}

static void
cover(json_t *rule, const char *glob)
{
	g_autofree char *expression = image_expression(rule, glob);

	rule_cover(rule, glob, expression ? expression : ".*");
}

static bool
holds_any(const json_t *list, const char *const *words)
{
	for (; *words != NULL; words++)
		if (assay_json_holds(list, *words))
			return true;
	return false;
}

/* Whether a group gives nothing but these members. */
static bool
has_only(const json_t *group, const char *const *keys)
{
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)group, key, value)
		if (value_given(value) && !g_strv_contains(keys, key))
			return false;
	return json_is_object(group);
}

/* Whether a filter selects by nothing but kind, operation and namespace. */
static bool
is_simple(const json_t *filter)
{
	const json_t *resources = json_object_get(filter, "resources");
	bool mistyped = false;

	field_get(resources, "namespaces", FIELD_TEXTS, &mistyped);
	return !mistyped && has_only(filter, ASSAY_LIST("resources")) &&
	       has_only(resources, ASSAY_LIST("kinds", "operations", "namespaces"));
}

static bool
selects_new_pods(const json_t *filter)
{
	const json_t *operations = assay_json_at(filter, "/resources/operations");

	return is_simple(filter) &&
	       holds_any(assay_json_at(filter, "/resources/kinds"),
			 ASSAY_LIST("Pod", "v1/Pod", "*")) &&
	       (!value_given(operations) || assay_json_holds(operations, "CREATE"));
}

/* A new array of filters of which any one is enough; NULL if the block cannot be put so. */
static json_t *
alternatives(const json_t *block)
{
	json_t *any = json_object_get(block, "any");
	json_t *all = json_object_get(block, "all");

	if (json_is_array(any) && has_only(block, ASSAY_LIST("any")))
		return json_incref(any);
	if (json_array_size(all) == 1 && has_only(block, ASSAY_LIST("all")))
		return json_incref(all);
	return value_given(any) || value_given(all) ? NULL : json_pack("[O]", block);
}

static void
read_match(json_t *rule, const json_t *block)
{
	json_auto_t *filters = alternatives(block);
	json_auto_t *namespaces = json_array();

	assay_json_each (filter, filters) {
		json_t *listed = assay_json_at(filter, "/resources/namespaces");

		if (!selects_new_pods(filter))
			continue;
		if (!value_given(listed))
			return;
		json_array_extend(namespaces, listed);
	}
	if (value_given(namespaces))
		json_object_set(rule, "namespaces", namespaces);
	else
		rule_condition(rule, "its match block does not plainly select every new pod");
}

static void
except_namespaces(json_t *rule, json_t *namespaces)
{
	json_array_extend(assay_json_ensure(rule, "except_namespaces", json_array), namespaces);
}

static void
read_exclude(json_t *rule, const json_t *block)
{
	json_auto_t *filters = alternatives(block);
	bool understood = filters != NULL;

	assay_json_each (filter, filters) {
		json_t *namespaces = assay_json_at(filter, "/resources/namespaces");

		/* The API server fills in an empty block. */
		if (has_only(filter, ASSAY_LIST("")))
			continue;
		if (is_simple(filter) && value_given(namespaces))
			except_namespaces(rule, namespaces);
		else
			understood = false;
	}
	if (!understood)
		rule_condition(rule, "it excludes resources by more than their namespace");
}

/* What narrows a policy of any kind. */
static void
read_common(json_t *rule, const json_t *policy)
{
	const json_t *spec = json_object_get(policy, "spec");
	const char *kind = assay_json_string_or(policy, "kind", "");
	const char *namespace = rule_text(rule, policy, "metadata.namespace");

	if (g_strcmp0(rule_text(rule, spec, "failurePolicy"), "Ignore") == 0 ||
	    g_strcmp0(rule_text(rule, spec, "webhookConfiguration.failurePolicy"), "Ignore") == 0)
		rule_condition(rule, "failurePolicy is Ignore, so an error admits the image");
	if (value_given(json_object_get(spec, "matchConditions")) ||
	    value_given(assay_json_at(spec, "/webhookConfiguration/matchConditions")))
		rule_condition(rule, "it has matchConditions");
	if (!g_str_equal(kind, "Policy") && !g_str_has_prefix(kind, "Namespaced"))
		return;
	if (namespace == NULL || json_object_get(rule, "namespaces") != NULL)
		rule_condition(rule, "it applies only in the namespace where it is installed");
	else
		json_object_set_new(rule, "namespaces", json_pack("[s]", namespace));
}

static json_t *
begin_rule(json_t *rules, const json_t *policy, const json_t *written)
{
	json_t *rule = rule_add(rules, "kyverno", assay_json_string_at(policy, "/metadata/name"));

	assay_json_set(rule, "rule", assay_json_string(written, "name"));
	read_match(rule, json_object_get(written, "match"));
	if (value_given(json_object_get(written, "exclude")))
		read_exclude(rule, json_object_get(written, "exclude"));
	if (value_given(json_object_get(written, "preconditions")) ||
	    value_given(json_object_get(written, "imageExtractors")))
		rule_condition(rule, "it has preconditions or image extractors");
	if (g_strcmp0(rule_text(rule, policy, "spec.applyRules"), "One") == 0 &&
	    written != assay_json_at(policy, "/spec/rules/0"))
		rule_condition(rule, "applyRules is One, so an earlier rule may pre-empt it");
	read_common(rule, policy);
	return rule;
}

static const char *
mode_of(const char *action)
{
	if (action == NULL || g_ascii_strcasecmp(action, "audit") == 0)
		return "audited";
	return g_ascii_strcasecmp(action, "enforce") == 0 ? "enforced" : "unknown";
}

/* An override can lift enforcement in some namespaces, or bring it, which makes a further rule. */
static void
read_overrides(json_t *rules, json_t *rule, const json_t *overrides)
{
	json_auto_t *enforcing = json_array();
	bool enforced = assay_json_is(rule, "mode", "enforced");

	assay_json_each (override, overrides) {
		json_t *namespaces = rule_field(rule, override, "namespaces", FIELD_TEXTS);
		bool plain = value_given(namespaces) &&
			     has_only(override, ASSAY_LIST("action", "namespaces"));

		if (g_str_equal(mode_of(rule_text(rule, override, "action")), "enforced"))
			json_array_extend(enforcing, plain ? namespaces : NULL);
		else if (plain)
			except_namespaces(rule, namespaces);
		else
			rule_condition(rule, "it only audits in namespaces that labels select");
	}
	if (!enforced && value_given(enforcing)) {
		json_t *further = json_deep_copy(rule);

		if (json_object_get(rule, "namespaces") != NULL)
			rule_condition(further, "its match block limits the namespaces too");
		json_object_set(further, "namespaces", enforcing);
		assay_json_set(further, "mode", "enforced");
		json_array_append_new(rules, further);
	}
}

static void
set_mode(json_t *rules, json_t *rule, const json_t *policy, const json_t *own)
{
	const char *action = rule_text(rule, own, "failureAction");
	const json_t *overrides =
		rule_field(rule, policy, "spec.validationFailureActionOverrides", FIELD_GROUPS);

	if (!value_given(json_object_get(rule, "requires"))) {
		assay_json_set(rule, "mode", "unchecked");
	} else if (json_is_false(rule_field(rule, policy, "spec.admission", FIELD_FLAG))) {
		assay_json_set(rule, "mode", "audited");
	} else {
		assay_json_set(
			rule, "mode",
			mode_of(action ? action
				       : rule_text(rule, policy, "spec.validationFailureAction")));
		if (action == NULL || assay_json_is(rule, "mode", "enforced"))
			read_overrides(rules, rule, overrides);
	}
}

/* Before attestors, a key or an identity stood in the entry itself. */
static bool
asks_signature(json_t *rule, const json_t *entry)
{
	assay_json_each (attestor, rule_field(rule, entry, "attestors", FIELD_GROUPS))
		if (value_given(rule_field(rule, attestor, "entries", FIELD_GROUPS)))
			return true;
	return !value_given(json_object_get(entry, "attestations")) &&
	       (rule_text(rule, entry, "key") || rule_text(rule, entry, "subject"));
}

static void
read_required(json_t *rule, const json_t *root, const char *path)
{
	if (json_is_false(rule_field(rule, root, path, FIELD_FLAG)))
		rule_condition(rule, "required is false, so an image may go unverified");
}

static void
read_verification(json_t *rule, const json_t *entry)
{
	assay_json_each (glob, rule_field(rule, entry, "imageReferences", FIELD_TEXTS))
		cover(rule, json_string_value(glob));
	if (rule_text(rule, entry, "image") != NULL)
		cover(rule, assay_json_string(entry, "image"));
	assay_json_each (glob, rule_field(rule, entry, "skipImageReferences", FIELD_TEXTS)) {
		g_autofree char *expression = image_expression(rule, json_string_value(glob));

		if (expression != NULL)
			json_array_append_new(assay_json_ensure(rule, "except", json_array),
					      assay_json_format("^%s$", expression));
	}
	if (asks_signature(rule, entry))
		rule_require(rule, "signature");
	if (value_given(json_object_get(entry, "attestations")))
		rule_require(rule, "attestation");
	read_required(rule, entry, "required");
	rule_add_signers(rule, entry);
}

void
kyverno_read_policy(const json_t *policy, json_t *rules)
{
	assay_json_each (written, assay_json_at(policy, "/spec/rules")) {
		const json_t *entries = json_object_get(written, "verifyImages");
		const json_t *validate = json_object_get(written, "validate");
		const char *image =
			assay_json_string_at(validate, "/pattern/spec/containers/0/image");

		assay_json_each (entry, entries) {
			json_t *rule = begin_rule(rules, policy, written);

			read_verification(rule, entry);
			set_mode(rules, rule, policy, entry);
		}
		if (json_array_size(entries) > 0)
			continue;

		json_t *rule = begin_rule(rules, policy, written);

		cover(rule, "*");
		if (image != NULL && g_str_has_prefix(image, "*@"))
			rule_require(rule, "digest");
		if (!value_given(entries))
			set_mode(rules, rule, policy, validate);
	}
}

static void
read_constraints(json_t *rule, const json_t *constraints)
{
	if (has_only(constraints, ASSAY_LIST("resourceRules", "matchPolicy")))
		assay_json_each (resources, json_object_get(constraints, "resourceRules"))
			if (holds_any(json_object_get(resources, "resources"),
				      ASSAY_LIST("pods", "*")) &&
			    holds_any(json_object_get(resources, "apiGroups"),
				      ASSAY_LIST("", "*")) &&
			    holds_any(json_object_get(resources, "operations"),
				      ASSAY_LIST("CREATE", "*")) &&
			    !value_given(json_object_get(resources, "resourceNames")))
				return;
	rule_condition(rule, "its matchConstraints do not plainly select every new pod");
}

/* False if a signature may be checked in a way that is not understood. */
static bool
read_validations(json_t *rule, const json_t *spec)
{
	bool understood = true;

	assay_json_each (validation, rule_field(rule, spec, "validations", FIELD_GROUPS)) {
		const char *expression = assay_json_string_or(validation, "expression", "");

		if (g_regex_match_simple(VERIFIES_ALL, expression, 0, 0))
			rule_require(rule, "signature");
		else if (strstr(expression, "verifyAttestationSignatures") &&
			 !strstr(expression, "verifyImageSignatures"))
			rule_require(rule, "attestation");
		else
			understood = false;
	}
	return understood || assay_json_holds(json_object_get(rule, "requires"), "signature");
}

void
kyverno_read_image_policy(const json_t *policy, json_t *rules)
{
	json_t *rule = rule_add(rules, "kyverno", assay_json_string_at(policy, "/metadata/name"));
	const json_t *spec = json_object_get(policy, "spec");
	const json_t *references = rule_field(rule, spec, "matchImageReferences", FIELD_GROUPS);
	const json_t *actions = rule_field(rule, spec, "validationActions", FIELD_TEXTS);
	bool admits =
		json_is_false(rule_field(rule, spec, "evaluation.admission.enabled", FIELD_FLAG));

	assay_json_each (reference, references) {
		const char *glob = rule_text(rule, reference, "glob");

		if (glob == NULL)
			rule_condition(rule, "an expression selects its images");
		cover(rule, glob ? glob : "*");
	}
	if (!value_given(references))
		cover(rule, "*");
	read_constraints(rule, json_object_get(spec, "matchConstraints"));
	read_common(rule, policy);
	rule_add_signers(rule, json_object_get(spec, "attestors"));
	read_required(rule, spec, "validationConfigurations.required");
	if (!read_validations(rule, spec) || !value_given(actions))
		return;
	if (!value_given(json_object_get(rule, "requires")))
		assay_json_set(rule, "mode", "unchecked");
	else
		assay_json_set(rule, "mode",
			       assay_json_holds(actions, "Deny") && !admits ? "enforced"
									    : "audited");
}
