#include "plugin.h"

#include <assay/digest.h>
#include <assay/text.h>
#include <assay/vet.h>

#include <string.h>

const char *const plugin_step_settings[] = { "plugin",	"id",	    "timeout", "source",
					     "subject", "produces", NULL };

static const char *const types[] = {
	[ASSAY_STRING] = "text", [ASSAY_INTEGER] = "integer", [ASSAY_BOOLEAN] = "boolean",
	[ASSAY_PATH] = "path",	 [ASSAY_DATE] = "date",	      [ASSAY_DURATION] = "duration",
	[ASSAY_GROUP] = "group",
};

const char *
plugin_type_name(uint32_t type)
{
	return type < G_N_ELEMENTS(types) ? types[type] : NULL;
}

uint32_t
plugin_kind_named(const char *name)
{
	uint32_t kind = ASSAY_REPORTER;

	while (kind > 0 && g_strcmp0(name, assay_vet_kind_name(kind)) != 0)
		kind--;
	return kind;
}

struct plugin *
plugin_new(const char *name, const char *path)
{
	struct plugin *plugin = g_new0(struct plugin, 1);

	plugin->name = g_strdup(name);
	plugin->path = assay_text_escape(path, -1);
	plugin->options = g_new0(struct assay_option, 1);
	return plugin;
}

void
plugin_free(struct plugin *plugin)
{
	for (const struct assay_option *option = plugin->options; option->name; option++) {
		g_free((void *)option->fallback);
		g_free((void *)option->choices);
	}
	json_decref(plugin->description);
	g_free(plugin->options);
	g_free(plugin->problem);
	g_free(plugin->path);
	g_free(plugin->name);
	g_free(plugin);
}

static struct assay_option
read_option(const json_t *described)
{
	const json_t *fallback = json_object_get(described, "default");
	const json_t *choices = json_object_get(described, "choices");
	struct assay_option option = {
		.name = assay_json_string_or(described, "name", ""),
		.summary = assay_json_string(described, "summary"),
		.flags = (assay_json_true(described, "required") ? ASSAY_REQUIRED : 0) |
			 (assay_json_true(described, "many") ? ASSAY_MANY : 0) |
			 (assay_json_true(described, "program") ? ASSAY_PROGRAM : 0) |
			 (assay_json_true(described, "consuming") ? ASSAY_CONSUMING : 0),
		.fallback = fallback ? assay_json_dump(fallback, 0) : NULL,
		.choices = choices ? assay_json_strings(choices) : NULL,
	};

	for (uint32_t type = ASSAY_STRING; type < G_N_ELEMENTS(types); type++)
		if (assay_json_is(described, "type", types[type]))
			option.type = type;
	return option;
}

void
plugin_describe(struct plugin *plugin, json_t *description)
{
	const json_t *options = json_object_get(description, "options");

	plugin->description = json_incref(description);
	plugin->kind = plugin_kind_named(assay_json_string(description, "kind"));
	plugin->version = assay_json_string(description, "version");
	plugin->summary = assay_json_string(description, "summary");
	plugin->consumes = json_object_get(description, "consumes");
	plugin->produces = json_object_get(description, "produces");
	plugin->checks = json_object_get(description, "checks");
	plugin->has_check = assay_json_true(description, "has_check");
	plugin->file_names = json_object_get(description, "file_names");
	g_free(plugin->options);
	plugin->options = g_new0(struct assay_option, json_array_size(options) + 1);
	assay_json_each (option, options)
		plugin->options[option_index] = read_option(option);
}

const struct assay_option *
plugin_option(const struct plugin *plugin, const char *name)
{
	for (const struct assay_option *option = plugin->options; option->name; option++)
		if (strcmp(option->name, name) == 0)
			return option;
	return NULL;
}

json_t *
plugin_to_json(const struct plugin *plugin)
{
	json_t *object = json_pack("{s:s,s:s}", "name", plugin->name, "path", plugin->path);

	assay_json_set(object, "problem", plugin->problem);
	json_object_update_missing(object, plugin->description);
	return object;
}

json_t *
plugin_identity(const struct plugin *plugin)
{
	g_autofree char *path = assay_text_unescape(plugin->path);
	g_autofree char *sha256 = assay_sha256_file(path, NULL);

	return json_pack("{s:s*,s:s*}", "version", plugin->version, "sha256", sha256);
}
