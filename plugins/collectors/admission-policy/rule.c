#include "rule.h"

#include <assay/kit.h>

#include <string.h>

#define LIST_LIMIT 50
#define ANY_SIGNER "it accepts a signature from anyone"

json_t *
rule_add(json_t *rules, const char *engine, const char *policy)
{
	json_t *rule =
		json_pack("{s:s,s:s,s:i,s:[],s:[],s:s,s:[]}", "engine", engine, "set", engine,
			  "precedence", 0, "scope", "match", "mode", "unknown", "requires");

	assay_json_set(rule, "policy", policy ? policy : "an unnamed policy");
	json_array_append_new(rules, rule);
	return rule;
}

static void
add_to(json_t *rule, const char *key, const char *text)
{
	json_t *list = assay_json_ensure(rule, key, json_array);

	if (json_array_size(list) < LIST_LIMIT)
		assay_json_append_once(list, text);
}

void
rule_require(json_t *rule, const char *what)
{
	add_to(rule, "requires", what);
}

void
rule_cover(json_t *rule, const char *scope, const char *expression)
{
	assay_json_append(json_object_get(rule, "scope"), scope);
	if (expression != NULL)
		json_array_append_new(json_object_get(rule, "match"),
				      assay_json_format("^%s$", expression));
}

void
rule_condition(json_t *rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	add_to(rule, "conditions", text);
}

json_t *
rule_field(json_t *rule, const json_t *root, const char *path, enum field_type type)
{
	bool mistyped = false;
	json_t *value = field_get(root, path, type, &mistyped);

	if (mistyped)
		rule_condition(rule, "%s is not %s", path, field_type_name(type));
	return value;
}

const char *
rule_text(json_t *rule, const json_t *root, const char *path)
{
	return json_string_value(rule_field(rule, root, path, FIELD_TEXT));
}

static void
add_signer(json_t *rule, const char *key, const char *text)
{
	const char *const *named = ASSAY_LIST("keyPath", "keyPaths", "kms", "subject",
					      "subjectRegExp", "subjectEmail");
	const char *const *written =
		ASSAY_LIST("keyData", "keyDatas", "publicKeys", "key", "data", "cert", "value");

	if (text != NULL && g_strv_contains(named, key)) {
		add_to(rule, "signers", text);
		if (text[strspn(text, "^.*+$")] == '\0' && *text != '\0')
			rule_condition(rule, ANY_SIGNER);
	} else if (text != NULL && g_strv_contains(written, key)) {
		g_autofree char *hex = assay_sha256(text, strlen(text));
		g_autofree char *name = g_strdup_printf("the key whose text is sha256:%s", hex);

		add_to(rule, "signers", name);
	}
}

static bool
names_identity(const json_t *keyless)
{
	const json_t *identities = json_object_get(keyless, "identities");

	/* Any one of them admits an image, and an issuer alone vouches for all its users. */
	assay_json_each (identity, identities)
		if (!names_identity(identity))
			return false;
	return json_array_size(identities) > 0 || *assay_json_string_or(keyless, "subject", "") ||
	       *assay_json_string_or(keyless, "subjectRegExp", "") ||
	       *assay_json_string_or(keyless, "subjectExpression", "");
}

void
rule_add_signers(json_t *rule, const json_t *value)
{
	const char *key;
	json_t *member;

	assay_json_each (item, value)
		rule_add_signers(rule, item);
	json_object_foreach ((json_t *)value, key, member) {
		if (g_str_equal(key, "keyless") && json_is_object(member) &&
		    !names_identity(member))
			rule_condition(rule, ANY_SIGNER);
		add_signer(rule, key, json_string_value(member));
		assay_json_each (item, member) {
			add_signer(rule, key, json_string_value(item));
			if (g_str_equal(key, "entries") && !value_given(item))
				rule_condition(rule, ANY_SIGNER);
		}
		if (!g_strv_contains(ASSAY_LIST("conditions", "policy", "rekor", "ctlog"), key))
			rule_add_signers(rule, member);
	}
}

void
rule_finish(json_t *rule)
{
	g_autofree char *wanted = assay_json_join(json_object_get(rule, "requires"), " and ");
	g_autoptr(GString) detail = g_string_new(NULL);

	if (assay_json_is(rule, "mode", "enforced"))
		g_string_printf(detail, "Refuses an image that lacks the required %s.", wanted);
	else if (assay_json_is(rule, "mode", "audited"))
		g_string_printf(detail, "Reports, but admits, an image that lacks the required %s.",
				wanted);
	else if (assay_json_is(rule, "mode", "rejected"))
		g_string_assign(detail, "Refuses every image.");
	else if (assay_json_is(rule, "mode", "unchecked"))
		g_string_assign(detail, "Checks no signature.");
	else
		g_string_assign(detail, "assay cannot tell what this requires.");
	if (assay_json_string(rule, "detail") != NULL)
		g_string_append_printf(detail, " %s", assay_json_string(rule, "detail"));
	assay_json_set(rule, "detail", detail->str);
}

char *
glob_expression(const char *glob, const char *star)
{
	GString *expression = g_string_new(NULL);

	while (*glob != '\0') {
		size_t stars = strspn(glob, "*");
		size_t plain = strcspn(glob, "*?");
		g_autofree char *escaped = g_regex_escape_string(glob, (int)plain);

		g_string_append(expression, plain	? escaped
					    : stars > 1 ? ".*"
					    : stars	? star
							: ".");
		glob += MAX(1, plain + stars);
	}
	return g_string_free(expression, FALSE);
}

bool
value_given(const json_t *value)
{
	if (json_is_array(value) || json_is_object(value))
		return json_array_size(value) + json_object_size(value) > 0;
	return value != NULL && !json_is_null(value);
}
