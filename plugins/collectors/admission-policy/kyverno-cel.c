/* Kyverno's ImageValidatingPolicy, whose validations are in CEL. */
#include "kyverno.h"
#include "namespaces.h"

#include <assay/kit.h>

#include <string.h>

/* The forms that are known to demand a signature on each image of a list, without their spaces. */
#define VERIFIES "verifyImageSignatures\\(\\k<image>,\\[(?<attestors>[\\w.,-]+)\\]\\)"
#define SOME "(?:>0|>=1|!=0)"
#define VERIFIES_ALL                                                                               \
	"^(?<list>[\\w.]+|\\([\\w.?+()\\[\\]]+\\))\\.(?<how>map|all)\\((?<image>\\w+)," VERIFIES   \
	"(?:" SOME "|(?<mapped>\\)\\.all\\((?<count>\\w+),\\k<count>" SOME "))\\)$"

static const struct {
	const char *list; /* as a member of "images" */
	const char *role; /* as in records */
} containers[] = {
	{ "containers", "ordinary" },
	{ "initContainers", "init" },
	{ "ephemeralContainers", "ephemeral" },
};

static char *
without_spaces(const char *text)
{
	g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n", -1);

	return g_strjoinv("", words);
}

static const json_t *
named_in(const json_t *spec, const char *list, const char *name)
{
	assay_json_each (entry, json_object_get(spec, list))
		if (assay_json_is(entry, "name", name))
			return entry;
	return NULL;
}

/* A bit for each of the containers' lists in a sum of them; 0 if it is anything else. */
static unsigned
lists_in(const json_t *spec, const char *written)
{
	const json_t *variable = g_str_has_prefix(written, "variables.")
					 ? named_in(spec, "variables", strchr(written, '.') + 1)
					 : NULL;
	g_autofree char *sum =
		without_spaces(assay_json_string_or(variable, "expression", written));
	bool bracketed = *sum == '(' && g_str_has_suffix(sum, ")");
	unsigned lists = 0;

	if (bracketed)
		sum[strlen(sum) - 1] = '\0';

	g_auto(GStrv) terms = g_strsplit(sum + bracketed, "+", -1);

	for (char **term = terms; *term != NULL; term++) {
		unsigned own = 0;

		for (unsigned i = 0; i < G_N_ELEMENTS(containers); i++) {
			const char *list = containers[i].list;
			g_autofree char *plain = g_strdup_printf("images.%s", list);
			g_autofree char *optional = g_strdup_printf("images.?%s.orValue([])", list);

			/* An entry of spec.images replaces the list of that name. */
			if ((g_str_equal(*term, plain) || g_str_equal(*term, optional)) &&
			    named_in(spec, "images", list) == NULL)
				own = 1U << i;
		}
		if (own == 0)
			return 0;
		lists |= own;
	}
	return lists;
}

/* The lists whose images an expression verifies; 0 if it is not understood. */
static unsigned
read_demand(json_t *rule, const json_t *spec, const char *expression)
{
	g_autoptr(GRegex) form = g_regex_new(VERIFIES_ALL, 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(form, expression, 0, &match))
		return 0;

	g_autofree char *list = g_match_info_fetch_named(match, "list");
	g_autofree char *how = g_match_info_fetch_named(match, "how");
	g_autofree char *mapped = g_match_info_fetch_named(match, "mapped");
	g_autofree char *attestors = g_match_info_fetch_named(match, "attestors");
	g_auto(GStrv) names = g_strsplit(attestors, ",", -1);

	if (g_str_equal(how, "map") != (mapped != NULL && *mapped != '\0'))
		return 0;
	for (char **name = names; *name != NULL; name++) {
		const json_t *attestor =
			g_str_has_prefix(*name, "attestors.")
				? named_in(spec, "attestors", strchr(*name, '.') + 1)
				: NULL;

		signers_add(rule, attestor ? attestor : json_object_get(spec, "attestors"));
	}
	return lists_in(spec, list);
}

static unsigned
read_conjunction(json_t *rule, const json_t *spec, const char *expression)
{
	g_autofree char *compact = without_spaces(expression);
	g_auto(GStrv) demands = g_strsplit(compact, "&&", -1);
	unsigned lists = 0;

	for (char **demand = demands; *demand != NULL; demand++) {
		unsigned own = read_demand(rule, spec, *demand);

		if (own == 0)
			return 0;
		lists |= own;
	}
	return lists;
}

/* Clears *understood if a signature may be checked in another way. */
static unsigned
read_validations(json_t *rule, const json_t *spec, bool *understood)
{
	unsigned lists = 0;

	assay_json_each (validation, rule_field(rule, spec, "validations", ASSAY_FIELD_GROUPS)) {
		const char *expression = assay_json_string_or(validation, "expression", "");
		unsigned own = read_conjunction(rule, spec, expression);

		lists |= own;
		if (own != 0)
			rule_require(rule, "signature");
		else if (strstr(expression, "verifyAttestationSignatures") &&
			 !strstr(expression, "verifyImageSignatures"))
			rule_require(rule, "attestation");
		else
			*understood = false;
	}
	return lists;
}

/* Since 1.19, "required" refuses an image that the policy matched and that nothing verified. */
static void
note_skipped(json_t *rule, const struct capture_item *item, unsigned lists, bool understood)
{
	int minor = kyverno_minor(assay_json_string(item->step->settings, KYVERNO_VERSION_OPTION));
	bool required = !json_is_false(rule_field(
		rule, item->value, "spec.validationConfigurations.required", ASSAY_FIELD_FLAG));
	bool certain = understood && (!required || minor > 0);

	for (unsigned i = 0; i < G_N_ELEMENTS(containers); i++)
		if (!(lists & (1U << i)) && !(required && minor >= 19))
			rule_add_to(rule, certain ? "skips" : "may_skip", containers[i].role);
}

static bool
selects(const json_t *resources, const char *const *names, const char *operation)
{
	const json_t *versions = json_object_get(resources, "apiVersions");

	return value_holds_any(json_object_get(resources, "resources"), names) &&
	       value_holds_any(json_object_get(resources, "apiGroups"), ASSAY_LIST("", "*")) &&
	       (versions == NULL || value_holds_any(versions, ASSAY_LIST("v1", "*"))) &&
	       value_holds_any(json_object_get(resources, "operations"),
			       ASSAY_LIST(operation, "*")) &&
	       !assay_json_is(resources, "scope", "Cluster") &&
	       !value_given(json_object_get(resources, "resourceNames"));
}

static void
read_constraints(json_t *rule, const json_t *constraints)
{
	const json_t *selector =
		rule_field(rule, constraints, "namespaceSelector", ASSAY_FIELD_GROUP);
	bool pods = false, debugging = false;

	assay_json_each (resources,
			 rule_field(rule, constraints, "resourceRules", ASSAY_FIELD_GROUPS)) {
		pods |= selects(resources, ASSAY_LIST("pods", "*", "*/*"), "CREATE");
		debugging |=
			selects(resources, ASSAY_LIST("pods/ephemeralcontainers", "pods/*", "*/*"),
				"UPDATE");
	}
	assay_json_each (resources,
			 rule_field(rule, constraints, "excludeResourceRules", ASSAY_FIELD_GROUPS))
		assay_json_each (name, rule_field(rule, resources, "resources", ASSAY_FIELD_TEXTS))
			pods &= !g_str_has_prefix(json_string_value(name), "pods") &&
				*json_string_value(name) != '*';
	if (!pods || value_given(json_object_get(constraints, "objectSelector")))
		rule_condition(rule, "its matchConstraints do not clearly select every new pod");
	if (!debugging)
		rule_add_to(rule, "may_skip", "ephemeral");
	if (selector != NULL)
		namespaces_select(rule, selector, false);
}

/* These globs also have {one,another}. NULL for the rarer forms. For g_free. */
static char *
image_expression(const char *glob)
{
	g_autoptr(GString) expression = g_string_new(NULL);
	int depth = 0;

	while (*glob != '\0') {
		size_t plain = strcspn(glob, "{,}[\\");
		g_autofree char *part = g_strndup(glob, plain);
		g_autofree char *translated = glob_expression(part, ".*");

		g_string_append(expression, translated);
		glob += plain;
		if (*glob == '\0')
			break;
		if (*glob != '{' && (depth == 0 || strchr(",}", *glob) == NULL))
			return NULL;
		depth += (*glob == '{') - (*glob == '}');
		g_string_append(expression, *glob == '{' ? "(?:" : *glob == '}' ? ")" : "|");
		glob++;
	}
	return depth == 0 ? g_strdup(expression->str) : NULL;
}

/* What assay cannot match becomes a further rule, so that it casts no doubt on the rest. */
static void
cover(json_t *rules, json_t *rule, const json_t *references)
{
	bool others = false;

	assay_json_each (reference, references) {
		const char *glob = rule_text(rule, reference, "glob");
		g_autofree char *expression = glob && *glob ? image_expression(glob) : NULL;

		if (expression != NULL)
			rule_cover(rule, glob, expression);
		others |= expression == NULL;
	}
	if (others) {
		if (value_given(json_object_get(rule, "match")))
			rule = rule_fork(rules, rule);
		rule_condition(rule, "an expression or an unusual pattern selects its images");
	}
	if (others || !value_given(references))
		rule_cover(rule, "*", ".*");
}

void
kyverno_read_image_policy(const struct capture_item *item, json_t *rules)
{
	json_t *rule = kyverno_begin(rules, item, image_policy_fields);
	const json_t *spec = json_object_get(item->value, "spec");
	const json_t *actions = rule_field(rule, spec, "validationActions", ASSAY_FIELD_TEXTS);
	bool denies = (!value_given(actions) || assay_json_holds(actions, "Deny")) &&
		      !json_is_false(rule_field(rule, spec, "evaluation.admission.enabled",
						ASSAY_FIELD_FLAG));
	bool understood = true;
	unsigned lists = read_validations(rule, spec, &understood);

	assay_json_set(rule, "form", "written");
	read_constraints(rule, json_object_get(spec, "matchConstraints"));
	if (lists != 0)
		note_skipped(rule, item, lists, understood);
	else
		signers_add(rule, json_object_get(spec, "attestors"));
	if (understood && !value_given(json_object_get(rule, "requires")))
		assay_json_set(rule, "mode", "unchecked");
	else if (understood || lists != 0)
		assay_json_set(rule, "mode", denies ? "enforced" : "audited");
	cover(rules, rule, rule_field(rule, spec, "matchImageReferences", ASSAY_FIELD_GROUPS));
}
