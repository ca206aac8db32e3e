#include "descriptor.h"

#include "plugin.h"

#include <assay/text.h>
#include <assay/vet.h>

#include <string.h>

/* Members that the plugin has never heard of read as zero. */
static void
copy_sized(void *to, size_t size, const void *from, size_t their_size)
{
	memset(to, 0, size);
	memcpy(to, from, MIN(size, their_size));
}

static bool
describe_options(const struct assay_plugin *plugin, json_t *options, GError **error)
{
	for (const char *at = (const char *)plugin->options; at; at += plugin->option_size) {
		struct assay_option option;

		copy_sized(&option, sizeof option, at, plugin->option_size);
		if (option.name == NULL)
			break;
		if (g_strv_contains(plugin_step_settings, option.name))
			return assay_fail(error, "declares the option \"%s\", which every step has",
					  option.name);
		if (plugin_type_name(option.type) == NULL)
			return assay_fail(error, "gives the option \"%s\" no known type",
					  option.name);

		json_auto_t *fallback =
			option.fallback ? json_loads(option.fallback, JSON_DECODE_ANY, NULL) : NULL;

		if (option.fallback != NULL && fallback == NULL)
			return assay_fail(error,
					  "gives the option \"%s\" a default that is not JSON",
					  option.name);
		json_array_append_new(
			options,
			json_pack("{s:o,s:s,s:b,s:b,s:b,s:o*,s:o*,s:O*,s:o*}", "name",
				  assay_json_text(option.name), "type",
				  plugin_type_name(option.type), "required",
				  option.flags & ASSAY_REQUIRED, "many", option.flags & ASSAY_MANY,
				  "program", option.flags & ASSAY_PROGRAM, "consuming",
				  option.flags & ASSAY_CONSUMING ? json_true() : NULL, "summary",
				  assay_json_text(option.summary), "default", fallback, "choices",
				  option.choices ? assay_json_list(option.choices) : NULL));
	}
	return true;
}

static json_t *
describe_checks(const struct assay_plugin *plugin)
{
	json_t *checks = json_object();

	for (const char *at = (const char *)plugin->checks; at; at += plugin->check_size) {
		struct assay_check check;

		copy_sized(&check, sizeof check, at, plugin->check_size);
		if (check.name == NULL)
			break;

		json_t *entry = json_object();

		assay_json_set(entry, "summary", check.summary);
		assay_json_set(entry, "location", check.location);
		assay_json_set(entry, "action", check.action);
		assay_json_set(entry, "remedy", check.remedy);
		assay_json_set(entry, "evidence", check.evidence);
		if (check.rests_on != NULL)
			json_object_set_new(entry, "rests_on", assay_json_list(check.rests_on));
		json_object_set_new(checks, check.name, entry);
	}
	return checks;
}

json_t *
descriptor_read(const struct assay_plugin *theirs, struct assay_plugin *plugin, GError **error)
{
	copy_sized(plugin, sizeof *plugin, theirs, theirs->size);
	if (plugin->abi_level > ASSAY_ABI_LEVEL) {
		assay_fail(error, "needs ABI level %u, and this assay has level %d; upgrade assay",
			   plugin->abi_level, ASSAY_ABI_LEVEL);
		return NULL;
	}
	if (assay_vet_kind_name(plugin->kind) == NULL || plugin->name == NULL ||
	    plugin->run == NULL) {
		assay_fail(error, "has a descriptor without its size, kind, name or run function");
		return NULL;
	}

	json_auto_t *description = json_object();

	assay_json_set(description, "name", plugin->name);
	assay_json_set(description, "kind", assay_vet_kind_name(plugin->kind));
	assay_json_set(description, "version", plugin->version);
	assay_json_set(description, "summary", plugin->summary);
	json_object_set_new(description, "abi_level", json_integer(plugin->abi_level));
	json_object_set_new(description, "consumes", assay_json_list(plugin->consumes));
	json_object_set_new(description, "produces", assay_json_list(plugin->produces));
	json_object_set_new(description, "checks", describe_checks(plugin));
	json_object_set_new(description, "has_check", json_boolean(plugin->check != NULL));
	if (plugin->kind == ASSAY_COLLECTOR && plugin->recognise != NULL)
		json_object_set_new(description, "file_names", assay_json_list(plugin->file_names));
	if (!describe_options(plugin, assay_json_ensure(description, "options", json_array), error))
		return NULL;
	return json_incref(description);
}
