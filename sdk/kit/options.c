/* Checks groups of settings against tables of options. */
#include <assay/config.h>
#include <assay/date.h>
#include <assay/digest.h>
#include <assay/plugin.h>
#include <assay/text.h>

#include <string.h>

/* NULL if the value fits the type; else what the type wants. */
static const char *
type_wants(uint32_t type, const json_t *value)
{
	const char *text = json_string_value(value);
	gint64 seconds;

	switch (type) {
	case ASSAY_STRING:
		return text ? NULL : "text in quotes";
	case ASSAY_PATH:
		return text && *text ? NULL : "a path in quotes";
	case ASSAY_INTEGER:
		return json_is_integer(value) ? NULL : "a whole number";
	case ASSAY_BOOLEAN:
		return json_is_boolean(value) ? NULL : "true or false";
	case ASSAY_DATE:
		return assay_date_valid(text) ? NULL : "a date such as \"2026-11-02\"";
	case ASSAY_DURATION:
		return assay_duration_parse(text, &seconds)
			       ? NULL
			       : "a duration such as \"90s\", \"12h\" or \"180d\"";
	case ASSAY_GROUP:
		return json_is_object(value) ? NULL : "a group: { name = value; }";
	default:
		return NULL;
	}
}

static bool
check_value(const assay_config *config, const json_t *group, const struct assay_option *option,
	    const json_t *value, GError **error)
{
	const char *wanted = type_wants(option->type, value);
	const char *text = json_string_value(value);

	if (wanted != NULL)
		return assay_config_fail(config, group, option->name, error, "\"%s\" must be %s",
					 option->name, wanted);
	if (option->choices == NULL || text == NULL || g_strv_contains(option->choices, text))
		return true;

	g_autofree char *choices = assay_text_join(option->choices, "or");

	return assay_config_fail(config, group, option->name, error,
				 "\"%s\" cannot be \"%s\"; it takes %s", option->name, text,
				 choices);
}

static bool
is_blank(const json_t *value)
{
	const char *text = json_string_value(value);

	if (text != NULL)
		return text[strspn(text, " \t\n")] == '\0';
	return value == NULL || (json_is_array(value) && json_array_size(value) == 0);
}

/* A new group from "NAME=VALUE" or a list of those, as other tools take them; else NULL. */
static json_t *
group_of_pairs(json_t *value)
{
	json_auto_t *pairs = json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
	json_auto_t *group = json_object();

	assay_json_each (pair, pairs) {
		g_auto(GStrv) parts =
			g_strsplit(json_is_string(pair) ? json_string_value(pair) : "", "=", 2);

		if (g_strv_length(parts) != 2 || *parts[0] == '\0' ||
		    json_object_get(group, parts[0]))
			return NULL;
		assay_json_set(group, parts[0], parts[1]);
	}
	return json_incref(group);
}

static bool
check_option(const assay_config *config, json_t *group, const char *what,
	     const struct assay_option *option, GError **error)
{
	if (json_object_get(group, option->name) == NULL && option->fallback != NULL)
		json_object_set_new(group, option->name,
				    json_loads(option->fallback, JSON_DECODE_ANY, NULL));

	json_t *value = json_object_get(group, option->name);

	if ((option->flags & ASSAY_REQUIRED) && is_blank(value))
		return assay_config_fail(config, group, option->name, error, "%s needs \"%s\"%s%s",
					 what, option->name, option->summary ? ": " : "",
					 option->summary ? option->summary : "");
	if (value == NULL)
		return true;
	if (config != NULL && option->type == ASSAY_GROUP && !(option->flags & ASSAY_MANY) &&
	    !json_is_object(value)) {
		return json_object_set_new(group, option->name, group_of_pairs(value)) == 0 ||
		       assay_config_fail(config, group, option->name, error,
					 "\"%s\" must be a group: { name = value; }, or a list of "
					 "\"NAME=VALUE\" with each name once",
					 option->name);
	}
	if (!(option->flags & ASSAY_MANY))
		return check_value(config, group, option, value, error);
	if (!json_is_array(value))
		json_object_set_new(group, option->name, json_pack("[O]", value));
	assay_json_each (item, json_object_get(group, option->name))
		if (!check_value(config, group, option, item, error))
			return false;
	return true;
}

bool
assay_config_check(const assay_config *config, json_t *group, const char *what,
		   const struct assay_option *options, GError **error)
{
	g_autoptr(GPtrArray) list = g_ptr_array_new();
	const char *key;
	json_t *value;

	for (const struct assay_option *option = options; option->name; option++)
		g_ptr_array_add(list, (char *)option->name);
	g_ptr_array_add(list, NULL);

	const char *const *names = (const char *const *)list->pdata;

	if (!json_is_object(group))
		return assay_config_fail(config, group, NULL, error,
					 "%s must be a group: { name = value; }", what);
	json_object_foreach (group, key, value) {
		if (*names == NULL)
			return assay_config_fail(config, group, key, error,
						 "%s takes no settings; remove \"%s\"", what, key);
		if (!g_strv_contains(names, key))
			return assay_config_fail(config, group, key, error,
						 "%s has no setting \"%s\"; the nearest is \"%s\"",
						 what, key, assay_text_nearest(key, names));
	}
	for (const struct assay_option *option = options; option->name; option++)
		if (!check_option(config, group, what, option, error))
			return false;
	return true;
}

const struct assay_option *
assay_custody_options(void)
{
	static const struct assay_option options[] = {
		{ "owner", ASSAY_STRING },
		{ "revision", ASSAY_STRING },
		{ "date", ASSAY_DATE },
		{ "valid_for", ASSAY_DURATION },
		{ "environment", ASSAY_STRING },
		{ "applies_to", ASSAY_STRING, ASSAY_MANY },
		{ "refresh_when", ASSAY_STRING },
		{ "sanitised", ASSAY_STRING },
		{ "supplied_by", ASSAY_STRING },
		{ "collected", ASSAY_DATE },
		{ NULL },
	};

	return options;
}

bool
assay_custody_check(const assay_config *config, json_t *custody, GError **error)
{
	if (!assay_config_check(config, custody, "source", assay_custody_options(), error))
		return false;
	assay_json_each (item, json_object_get(custody, "applies_to")) {
		g_autofree char *digest = assay_digest_normal(json_string_value(item));

		if (digest == NULL)
			return assay_config_fail(
				config, custody, "applies_to", error,
				"\"applies_to\" must be a digest, sha256: and 64 hex digits; "
				"\"%s\" identifies nothing",
				json_string_value(item));
		json_string_set(item, digest);
	}
	return true;
}
