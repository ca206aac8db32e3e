#include "config-scan.h"

#include <assay/config.h>
#include <assay/text.h>

#include <libconfig.h>
#include <string.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(config_t, config_destroy)

/* Jansson shares its booleans, so a place is known by its container and key. */
static char *
place_key(const json_t *container, const char *key)
{
	return g_strdup_printf("%p/%s", (const void *)container, key ? key : "");
}

static void
remember_line(const assay_config *config, const json_t *container, const char *key, int line)
{
	g_hash_table_insert(config->lines, place_key(container, key), GINT_TO_POINTER(line));
}

void
assay_config_place(const assay_config *config, const json_t *group, int line)
{
	remember_line(config, group, NULL, line);
}

static json_t *
convert_scalar(const config_setting_t *setting)
{
	switch (config_setting_type(setting)) {
	case CONFIG_TYPE_STRING:
		return json_string(config_setting_get_string(setting));
	case CONFIG_TYPE_BOOL:
		return json_boolean(config_setting_get_bool(setting));
	case CONFIG_TYPE_FLOAT:
		return json_real(config_setting_get_float(setting));
	default:
		return json_integer(config_setting_get_int64(setting));
	}
}

static json_t *
convert(assay_config *config, const config_setting_t *setting, int line, GError **error)
{
	/* libconfig gives a string in a list the line of the token after it. */
	if (config_setting_name(setting) || config_setting_is_aggregate(setting))
		line = MAX((int)config_setting_source_line(setting), 1);
	if (!config_setting_is_aggregate(setting)) {
		json_t *scalar = convert_scalar(setting);

		if (scalar == NULL)
			assay_fail(error,
				   "%s:%d: this value is neither UTF-8 text nor a finite number",
				   config->name, line);
		return scalar;
	}

	json_auto_t *container = config_setting_is_group(setting) ? json_object() : json_array();

	remember_line(config, container, NULL, line);
	for (int i = 0; i < config_setting_length(setting); i++) {
		const config_setting_t *member = config_setting_get_elem(setting, (unsigned)i);
		const char *key = config_setting_name(member);
		json_t *value = convert(config, member, line, error);

		if (value == NULL)
			return NULL;
		if (key == NULL) {
			json_array_append_new(container, value);
			continue;
		}
		json_object_set_new(container, key, value);
		remember_line(config, container, key, (int)config_setting_source_line(member));
	}
	return json_incref(container);
}

static void
report_syntax(const config_t *parsed, const char *text, const char *name, GError **error)
{
	int line = config_error_line(parsed);

	for (int i = 1; i < line && strchr(text, '\n'); i++)
		text = strchr(text, '\n') + 1;

	g_autofree char *whole = g_strndup(text, strcspn(text, "\n"));
	g_autofree char *start =
		g_utf8_substring(g_strstrip(whole), 0, MIN(g_utf8_strlen(whole, -1), 120));

	assay_fail(error,
		   "%s:%d: %s, at or just before: %s\n"
		   "Settings read name = value; and the items of a list need commas between them.",
		   name, line, config_error_text(parsed), start);
}

assay_config *
assay_config_parse(const char *bytes, size_t length, const char *name, GError **error)
{
	g_autofree char *decoded = assay_text_decode(bytes, length, name, 0, error);

	if (decoded == NULL || !assay_config_scan(decoded, name, error))
		return NULL;

	/* A last comment without a line end is a syntax error to libconfig. */
	g_autofree char *text = g_strconcat(decoded, "\n", NULL);
	g_autoptr(assay_config) config = g_new0(assay_config, 1);
	g_auto(config_t) parsed = { 0 };

	config->name = g_strdup(name);
	config->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	config_init(&parsed);
	if (!config_read_string(&parsed, text)) {
		report_syntax(&parsed, text, name, error);
		return NULL;
	}
	config->root = convert(config, config_root_setting(&parsed), 1, error);
	return config->root ? g_steal_pointer(&config) : NULL;
}

void
assay_config_free(assay_config *config)
{
	g_free(config->name);
	json_decref(config->root);
	g_hash_table_unref(config->lines);
	g_free(config);
}

int
assay_config_line(const assay_config *config, const json_t *group, const char *key)
{
	if (config == NULL)
		return 0;

	g_autofree char *place = place_key(group, key);
	int line = GPOINTER_TO_INT(g_hash_table_lookup(config->lines, place));

	return line == 0 && key != NULL ? assay_config_line(config, group, NULL) : line;
}

bool
assay_config_fail(const assay_config *config, const json_t *group, const char *key, GError **error,
		  const char *format, ...)
{
	int line = assay_config_line(config, group, key);
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (line == 0)
		return assay_fail(error, "%s", message);
	return assay_fail(error, "%s:%d: %s", config->name, line, message);
}
