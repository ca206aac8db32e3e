/* A Compose file, as written or as "docker compose config" prints it. */
#include "container.h"
#include "engine.h"
#include "formats.h"

#include <assay/text.h>

#include <string.h>

#define RESOLVE_IT "supply the output of \"docker compose config\""

/* The settings behind each fact. A service that is only part of its definition can settle a fact by
 * giving the setting, unless Compose would merge that with others. */
static const struct {
	const char *key;
	const char *fact;
	bool merged;
} settings[] = {
	{ "user", "root" },
	{ "privileged", "privileged" },
	{ "read_only", "read_only_root" },
	{ "network_mode", "network" },
	{ "pid", "pid" },
	{ "ipc", "ipc" },
	{ "mem_limit", "memory_limit" },
	{ "pids_limit", "process_limit" },
	{ "security_opt", "syscall_filter" },
	{ "security_opt", "no_new_privileges", true },
	{ "cap_add", "capabilities", true },
	{ "cap_drop", "capabilities", true },
	{ "volumes", "mounts", true },
	{ "devices", "mounts", true },
	{ "secrets", "secrets", true },
};

bool
compose_recognises(const json_t *value)
{
	return json_object_get(value, "services") != NULL && json_object_get(value, "kind") == NULL;
}

static bool
has_variable(const json_t *value)
{
	const char *key;
	json_t *member;

	json_object_foreach ((json_t *)value, key, member)
		if (has_variable(member))
			return true;
	assay_json_each (item, value)
		if (has_variable(item))
			return true;
	return json_is_string(value) && strchr(json_string_value(value), '$') != NULL;
}

static void
doubt_the_unresolved(json_t *container, const json_t *service)
{
	bool partial = json_object_get(service, "extends") != NULL ||
		       (!assay_json_string(service, "image") && !json_object_get(service, "build"));

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
		const json_t *value = json_object_get(service, settings[i].key);

		if (partial && (value == NULL || settings[i].merged))
			container_doubt(container, settings[i].fact,
					"Part of the service is defined elsewhere; " RESOLVE_IT);
		if (has_variable(value))
			container_doubt(container, settings[i].fact,
					"\"%s\" holds a variable; " RESOLVE_IT, settings[i].key);
	}
}

static void
read_user(json_t *container, const json_t *service)
{
	const json_t *user = json_object_get(service, "user");

	if (json_is_integer(user))
		container_set_uid(container, json_number_value(user));
	else if (json_is_string(user) && json_string_length(user) == 0)
		engine_set_user(container, NULL);
	else
		engine_set_user(container, container_text(container, "root", service, "user"));
}

/* A network or volume as the top of the file defines it; NULL if that is left to the defaults. */
static const json_t *
definition(json_t *container, const char *fact, const json_t *file, const char *section,
	   const char *name)
{
	const json_t *value =
		json_object_get(container_field(container, fact, file, section, FIELD_GROUP), name);

	if (value == NULL ? strcmp(name, "default") != 0
			  : !json_is_object(value) && !json_is_null(value))
		container_doubt(container, fact, "\"%s\" does not define %s; " RESOLVE_IT, section,
				name);
	return value;
}

/* The engine's own name for a network, which older files give under "external". */
static const char *
engine_name(json_t *container, const json_t *network, const char *key)
{
	const json_t *external = json_object_get(network, "external");
	const char *name = container_text(container, "network", network, "name");

	if (json_is_object(external))
		name = container_text(container, "network", external, "name");
	if (name == NULL && external != NULL && !json_is_false(external))
		name = key;
	if (name != NULL && strchr(name, '$') != NULL)
		container_doubt(container, "network",
				"A network's name holds a variable; " RESOLVE_IT);
	return name;
}

static json_t *
network_names(json_t *container, const json_t *service)
{
	json_t *written = json_object_get(service, "networks");
	json_t *names = json_array();
	const char *key;
	json_t *unused;

	json_object_foreach (written, key, unused)
		assay_json_append(names, key);
	if (!json_is_object(written))
		json_array_extend(names, container_field(container, "network", service, "networks",
							 FIELD_TEXTS));
	if (json_array_size(names) == 0)
		assay_json_append(names, "default");
	return names;
}

static void
read_network(json_t *container, const json_t *service, const json_t *file)
{
	const char *mode = container_text(container, "network", service, "network_mode");
	json_auto_t *names = mode ? NULL : network_names(container, service);
	bool closed = true;

	assay_json_each (name, names) {
		const char *key = json_string_value(name);
		const json_t *network = definition(container, "network", file, "networks", key);
		const json_t *external = json_object_get(network, "external");

		if (g_strcmp0(engine_name(container, network, key), "host") == 0 ||
		    assay_json_is(network, "driver", "host"))
			mode = "host";
		closed &= (external == NULL || json_is_false(external)) &&
			  assay_json_true(network, "internal");
	}
	engine_set_network(container, mode ? mode : closed ? "none" : "bridge");
}

/* A volume's driver can be told to bind a host folder. */
static void
add_volume(json_t *container, const json_t *file, const char *name, const char *target,
	   bool read_only)
{
	const json_t *volume = definition(container, "mounts", file, "volumes", name);
	const char *device = container_text(container, "mounts", volume, "driver_opts.device");

	if (device != NULL && *device == '/' && !strchr(device, '$'))
		container_add_mount(container, "bind", device, target, read_only);
	else
		container_add_mount(container, "volume", name, target, read_only);
}

static void
read_volume(json_t *container, const json_t *entry, const json_t *file)
{
	engine_autobind struct engine_bind bind = { 0 };

	if (has_variable(entry))
		return;
	if (json_is_string(entry)) {
		bind = engine_bind_parse(json_string_value(entry));
	} else {
		bind.source = container_text(container, "mounts", entry, "source");
		bind.target = container_text(container, "mounts", entry, "target");
		bind.read_only = container_flag(container, "mounts", entry, "read_only");
		bind.named = !assay_json_is(entry, "type", "bind");
		if (bind.target == NULL || assay_json_string(entry, "type") == NULL)
			container_doubt(container, "mounts", "A volume lacks its type or target");
	}
	if (bind.source != NULL && bind.named)
		add_volume(container, file, bind.source, bind.target, bind.read_only);
	else if (bind.source != NULL || assay_json_is(entry, "type", "bind"))
		container_add_mount(container, "bind", bind.source, bind.target, bind.read_only);
}

/* An entry is a name, or a mapping with that as its source. */
static const char *
source_of(const json_t *entry)
{
	return json_is_string(entry) ? json_string_value(entry)
				     : assay_json_string_or(entry, "source", "unnamed");
}

static void
read_files(json_t *container, const json_t *service, const json_t *file)
{
	container_set_flag(container, "read_only_root",
			   container_flag(container, "read_only_root", service, "read_only"));
	assay_json_each (entry,
			 container_field(container, "mounts", service, "volumes", FIELD_LIST))
		read_volume(container, entry, file);
	assay_json_each (entry,
			 container_field(container, "mounts", service, "devices", FIELD_LIST)) {
		g_autofree char *path = g_strndup(source_of(entry), strcspn(source_of(entry), ":"));

		container_add_mount(container, "device", path, NULL, false);
	}
	assay_json_each (entry,
			 container_field(container, "mounts", service, "configs", FIELD_LIST))
		container_add_mount(container, "volume", source_of(entry), NULL, true);
	if (container_flag(container, "mounts", service, "use_api_socket"))
		container_add_mount(container, "bind", "/var/run/docker.sock", NULL, false);
	for (const char *const *key = ASSAY_LIST("volumes_from", "device_cgroup_rules"); *key;
	     key++)
		if (json_array_size(
			    container_field(container, "mounts", service, *key, FIELD_LIST)))
			container_doubt(container, "mounts", "\"%s\" is not followed", *key);
}

static void
read_secrets(json_t *container, const json_t *service)
{
	json_t *environment = json_object_get(service, "environment");
	const char *name;
	json_t *value;

	json_object_foreach (environment, name, value)
		if (!json_is_string(value) || json_string_length(value) > 0)
			container_add_variable(container, name);
	if (!json_is_object(environment))
		container_add_variables(container,
					container_field(container, "environment", service,
							"environment", FIELD_TEXTS));
	if (json_object_get(service, "env_file") != NULL)
		container_doubt(container, "environment", "\"env_file\" is not read; " RESOLVE_IT);
	assay_json_each (entry,
			 container_field(container, "secrets", service, "secrets", FIELD_LIST))
		container_add_secret(container, "the secret %s", source_of(entry));
}

/* A number, or text with a unit such as "96m" or "1GB". */
static void
read_limit(json_t *container, const char *fact, const json_t *service, const char *key,
	   const char *deploy_key)
{
	const json_t *limits =
		container_field(container, fact, service, "deploy.resources.limits", FIELD_GROUP);
	const json_t *value = json_object_get(limits, deploy_key);

	if (value == NULL)
		value = json_object_get(service, key);
	if (value == NULL || json_is_null(value) || json_is_number(value)) {
		container_set_limit(container, fact, json_number_value(value));
		return;
	}

	static const char units[] = "kmgt";
	const char *text = json_is_string(value) ? json_string_value(value) : "";
	char *rest;
	double limit = g_ascii_strtod(text, &rest);
	const char *unit = *rest ? strchr(units, g_ascii_tolower(*rest)) : NULL;

	if (unit != NULL)
		limit *= (double)(G_GINT64_CONSTANT(1) << (10 * (unit - units + 1)));
	if (rest == text || rest[strspn(rest + (unit != NULL), "iIbB") + (unit != NULL)] != '\0')
		container_doubt(container, fact, "\"%s\" cannot be read as a number", key);
	container_set_limit(container, fact, limit);
}

static void
read_privileges(json_t *container, const json_t *service)
{
	bool privileged = container_flag(container, "privileged", service, "privileged");
	const json_t *add =
		container_field(container, "capabilities", service, "cap_add", FIELD_TEXTS);

	container_grant_capabilities(
		container, has_variable(add) ? NULL : add,
		container_field(container, "capabilities", service, "cap_drop", FIELD_TEXTS));
	engine_set_security(container, container_field(container, "no_new_privileges", service,
						       "security_opt", FIELD_TEXTS));
	for (const char *const *key = ASSAY_LIST("post_start", "pre_stop"); *key; key++)
		assay_json_each (
			hook, container_field(container, "privileged", service, *key, FIELD_GROUPS))
			if (container_flag(container, "privileged", hook, "privileged"))
				container_doubt(container, "privileged",
						"A hook runs in it with full privileges");
	container_set_privileged(container, privileged);
}

static void
read_service(const struct capture_item *item, const char *key, const json_t *service)
{
	const json_t *file = item->value;
	g_autofree char *name = g_strdup_printf(
		"%.4096s/%s", assay_json_string_or(file, "name", item->input->path), key);
	json_t *container = container_new(name, "compose");

	assay_json_set(container, "image", assay_json_string(service, "image"));
	assay_json_set(container, "runtime", assay_json_string(service, "runtime"));
	doubt_the_unresolved(container, service);
	read_user(container, service);
	read_privileges(container, service);
	read_network(container, service, file);
	for (const char *const *fact = ASSAY_LIST("pid", "ipc"); *fact; fact++)
		engine_set_namespace(container, *fact,
				     container_text(container, *fact, service, *fact));
	read_files(container, service, file);
	read_secrets(container, service);
	read_limit(container, "memory_limit", service, "mem_limit", "memory");
	read_limit(container, "process_limit", service, "pids_limit", "pids");
	container_emit(item, container);
}

bool
compose_read(const struct capture_item *item, GError **error)
{
	json_t *services = json_object_get(item->value, "services");
	const char *key;
	json_t *service;

	if (json_object_size(services) == 0)
		return assay_fail(error, "\"services\" must be a mapping with a service in it");
	json_object_foreach (services, key, service) {
		struct capture_item place = *item;

		place.line = document_line(item->document, service);
		read_service(&place, key, service);
	}
	if (json_object_get(item->value, "include") != NULL)
		assay_unexamined(item->step, NULL, item->input->path,
				 "the files under \"include\" are not read; " RESOLVE_IT);
	return true;
}
