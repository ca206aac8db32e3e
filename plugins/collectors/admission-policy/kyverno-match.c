/* Which pods the match and exclude blocks of Kyverno's rules and exceptions select. */
#include "kyverno.h"
#include "namespaces.h"

#include <assay/kit.h>

#define NOT_EVERY_POD "its match block does not clearly select every new pod"

/* Whether a filter selects by nothing but kind, operation and namespace. */
static bool
is_simple(const json_t *filter)
{
	const json_t *resources = json_object_get(filter, "resources");
	bool mistyped = false;

	for (const char *const *key = ASSAY_LIST("kinds", "operations", "namespaces"); *key; key++)
		assay_field_get(resources, *key, ASSAY_FIELD_TEXTS, &mistyped);
	return !mistyped && value_has_only(filter, ASSAY_LIST("resources")) &&
	       value_has_only(resources,
			      ASSAY_LIST("kinds", "operations", "namespaces", "namespaceSelector"));
}

static bool
names_pods(const json_t *filter)
{
	return value_holds_any(assay_json_at(filter, "/resources/kinds"),
			       ASSAY_LIST("Pod", "v1/Pod", "/v1/Pod", "*/Pod", "*"));
}

static bool
may_name_pods(const json_t *filter)
{
	const json_t *kinds = assay_json_at(filter, "/resources/kinds");

	assay_json_each (kind, kinds)
		if (!json_is_string(kind) ||
		    g_regex_match_simple("[*?]|\\bpod\\b", json_string_value(kind),
					 G_REGEX_CASELESS, 0))
			return true;
	return json_array_size(kinds) == 0;
}

static bool
has_operation(const json_t *filter, const char *operation)
{
	const json_t *operations = assay_json_at(filter, "/resources/operations");

	return json_array_size(operations) == 0 || assay_json_holds(operations, operation);
}

static bool
selects_new_pods(const json_t *filter)
{
	return is_simple(filter) && names_pods(filter) && has_operation(filter, "CREATE");
}

static json_t *
namespaces_of(const json_t *filter)
{
	json_t *listed = assay_json_at(filter, "/resources/namespaces");

	return json_array_size(listed) > 0 ? listed : NULL;
}

static const json_t *
selector_of(const json_t *filter)
{
	const json_t *selector = assay_json_at(filter, "/resources/namespaceSelector");

	return json_is_null(selector) ? NULL : selector;
}

/* A new array of a block's filters. Kyverno reads "any" before "all", and both before the rest. */
static json_t *
filters_of(const json_t *block, bool *needs_all)
{
	json_t *any = json_object_get(block, "any");
	json_t *all = json_object_get(block, "all");

	*needs_all = !value_given(any) && json_array_size(all) > 1;
	if (value_given(any) || value_given(all))
		return json_is_array(value_given(any) ? any : all)
			       ? json_incref(value_given(any) ? any : all)
			       : NULL;
	return json_pack("[O]", block);
}

static void
narrow(json_t *rule, const json_t *filter)
{
	if (namespaces_of(filter) != NULL)
		namespaces_limit(rule, namespaces_of(filter));
	if (selector_of(filter) != NULL)
		namespaces_select(rule, selector_of(filter), false);

	/* A debug container arrives by an update. */
	if (!has_operation(filter, "UPDATE"))
		rule_add_to(rule, "may_skip", "ephemeral");
}

static void
match_all(json_t *rule, const json_t *filters)
{
	bool pods = false;

	assay_json_each (filter, filters) {
		pods |= names_pods(filter);
		if (is_simple(filter) && has_operation(filter, "CREATE") &&
		    (names_pods(filter) || !value_given(assay_json_at(filter, "/resources/kinds"))))
			narrow(rule, filter);
		else
			rule_condition(rule, NOT_EVERY_POD);
	}
	if (!pods)
		rule_condition(rule, NOT_EVERY_POD);
}

static void
match_any(json_t *rule, const json_t *filters)
{
	json_auto_t *listed = json_array();
	bool others = false;

	assay_json_each (filter, filters) {
		if (!selects_new_pods(filter) ||
		    (selector_of(filter) != NULL && json_array_size(filters) > 1)) {
			others = true;
		} else if (namespaces_of(filter) == NULL || json_array_size(filters) == 1) {
			narrow(rule, filter);
			return;
		} else {
			json_array_extend(listed, namespaces_of(filter));
			if (!has_operation(filter, "UPDATE"))
				rule_add_to(rule, "may_skip", "ephemeral");
		}
	}
	if (json_array_size(listed) == 0)
		rule_condition(rule, NOT_EVERY_POD);
	else if (others)
		namespaces_doubt(rule, "outside", listed, NOT_EVERY_POD);
	else
		namespaces_limit(rule, listed);
}

/* A new array of globs outside which a block selects nothing; NULL if there are none. */
static json_t *
bounds_of(const json_t *block)
{
	bool needs_all, mistyped = false;
	json_auto_t *filters = filters_of(block, &needs_all);
	json_auto_t *bounds = json_array();

	assay_json_each (filter, filters) {
		json_t *listed = assay_field_get(filter, "resources.namespaces", ASSAY_FIELD_TEXTS,
						 &mistyped);

		if (!value_given(listed) && !needs_all)
			return NULL;
		json_array_extend(bounds, listed);
	}
	return json_array_size(bounds) > 0 ? json_incref(bounds) : NULL;
}

static void
doubt_within(json_t *rule, const json_t *block, const char *why)
{
	json_auto_t *bounds = bounds_of(block);

	if (bounds != NULL)
		namespaces_doubt(rule, "in", bounds, why);
	else
		rule_condition(rule, "%s", why);
}

static void
exclude(json_t *rule, const json_t *block)
{
	const char *why = "it excludes resources by more than their namespace";
	bool needs_all;
	json_auto_t *filters = filters_of(block, &needs_all);

	if (filters == NULL || needs_all) {
		doubt_within(rule, block, why);
		return;
	}
	assay_json_each (filter, filters) {
		bool whole = is_simple(filter) && has_operation(filter, "CREATE") &&
			     (names_pods(filter) ||
			      !value_given(assay_json_at(filter, "/resources/kinds")));

		/* The API server fills in an empty block. */
		if (value_has_only(filter, ASSAY_LIST("")) || !may_name_pods(filter) ||
		    !(has_operation(filter, "CREATE") || has_operation(filter, "UPDATE")))
			continue;
		if (whole && namespaces_of(filter) && !selector_of(filter))
			namespaces_except(rule, namespaces_of(filter));
		else if (whole && selector_of(filter) && !namespaces_of(filter))
			namespaces_select(rule, selector_of(filter), true);
		else
			doubt_within(rule, filter, why);
	}
}

void
kyverno_match(json_t *rule, const json_t *written)
{
	bool needs_all;
	json_auto_t *filters = filters_of(json_object_get(written, "match"), &needs_all);

	(needs_all ? match_all : match_any)(rule, filters);
	if (value_given(json_object_get(written, "exclude")))
		exclude(rule, json_object_get(written, "exclude"));
}

/* A namespaced policy is NAMESPACE/NAME, but a file need not say where it will be installed. */
static bool
names_rule(const json_t *entry, const json_t *rule)
{
	g_autofree char *policy =
		g_path_get_basename(assay_json_string_or(entry, "policyName", ""));
	const json_t *names = json_object_get(entry, "ruleNames");

	if (!assay_json_is(rule, "policy", policy))
		return false;
	assay_json_each (name, names)
		if (!json_is_string(name) ||
		    assay_text_matches(json_string_value(name),
				       assay_json_string_or(rule, "rule", "")))
			return true;
	return json_array_size(names) == 0;
}

/* Kyverno heeds exceptions only if it was installed to, so one gives a doubt and no failure. */
bool
kyverno_except(json_t *rule, const json_t *exception)
{
	const char *kind = assay_json_string_or(rule, "kind", "");
	g_autofree char *why = g_strdup_printf(
		"the exception \"%s\" lifts it for some resources",
		assay_json_string_or(json_object_get(exception, "metadata"), "name", ""));
	bool named = false;

	if (!assay_json_is(rule, "engine", "kyverno"))
		return false;
	assay_json_each (reference, assay_json_at(exception, "/spec/policyRefs"))
		named |= assay_json_is(rule, "policy",
				       assay_json_string_or(reference, "name", "")) &&
			 g_str_has_suffix(kind, assay_json_string_or(reference, "kind", ""));
	assay_json_each (entry, assay_json_at(exception, "/spec/exceptions"))
		named |=
			!g_str_has_suffix(kind, "ImageValidatingPolicy") && names_rule(entry, rule);
	if (named)
		doubt_within(rule, assay_json_at(exception, "/spec/match"), why);
	return named;
}
