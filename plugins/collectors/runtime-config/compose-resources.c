#include "compose-resources.h"

#include "compose-fields.h"
#include "compose-peers.h"
#include "engine.h"

#include <string.h>

/* A network, volume or secret as the top of the file defines it; NULL if that is left to the
 * defaults. */
static const json_t *
definition(struct reader *reader, unsigned fact, const json_t *file, const char *section,
	   const char *name)
{
	bool mistyped = false;
	const json_t *value =
		json_object_get(assay_field_get(file, section, ASSAY_FIELD_GROUP, &mistyped), name);

	if (mistyped || (value == NULL ? strcmp(name, "default") != 0
				       : !json_is_object(value) && !json_is_null(value)))
		assay_sandbox_doubt(reader->sandbox, fact,
				    "\"%s\" does not define %s; " COMPOSE_RESOLVE_IT, section,
				    name);
	return value;
}

/* The engine's own name for a network, which older files give under "external". */
static const char *
engine_name(struct reader *reader, const json_t *network, const char *key)
{
	const json_t *external = json_object_get(network, "external");
	const char *name = reader_text(reader, ASSAY_FACT_NETWORK,
				       json_is_object(external) ? external : network, "name");

	if (name == NULL && external != NULL && !json_is_false(external))
		name = key;
	if (strchr(name ? name : "", '$') ||
	    compose_has_variable(json_object_get(network, "driver")))
		assay_sandbox_doubt(
			reader->sandbox, ASSAY_FACT_NETWORK,
			"A network's name or driver holds a variable; " COMPOSE_RESOLVE_IT);
	return name;
}

void
compose_read_network(struct reader *reader, const json_t *service, const json_t *file)
{
	const unsigned fact = ASSAY_FACT_NETWORK;
	const json_t *written = json_object_get(service, "networks");
	const char *mode = reader_text(reader, fact, service, "network_mode");
	json_auto_t *keys = mode ? NULL : compose_network_keys(service);
	bool closed = true;

	if (!json_is_object(written))
		reader_get(reader, fact, service, "networks", ASSAY_FIELD_TEXTS);
	assay_json_each (entry, keys) {
		const char *key = json_string_value(entry);
		const json_t *network = definition(reader, fact, file, "networks", key);

		if (g_strcmp0(engine_name(reader, network, key), "host") == 0 ||
		    assay_json_is(network, "driver", "host"))
			mode = "host";
		closed &= compose_network_is_closed(network);
	}
	reader_cite(reader, service, written && keys ? "networks" : "network_mode");
	engine_set_network(reader, mode ? mode : closed ? "none" : "bridge");
	if (mode == NULL && closed)
		assay_sandbox_caveat(
			reader->sandbox, ASSAY_FACT_EGRESS,
			"An internal network can still reach the host's own services at "
			"its gateway address, unless its gateway mode is \"isolated\"");
	if (mode == NULL && closed)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_NEIGHBOURS,
				    "It can reach whatever else is on its internal network");
	assay_json_each (entry, keys)
		reader_account_shared(reader, compose_network_fields,
				      json_object_get(json_object_get(file, "networks"),
						      json_string_value(entry)),
				      fact);
}

/* A volume's driver can be told to bind a host folder. */
static void
add_volume(struct reader *reader, const json_t *file, const struct engine_bind *bind)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;
	const json_t *volume = definition(reader, fact, file, "volumes", bind->source);
	struct engine_volume options = { bind->source, bind->target, bind->read_only };

	if (!assay_field_is_empty(json_object_get(volume, "driver_opts"))) {
		options.type = reader_text(reader, fact, volume, "driver_opts.type");
		options.options = reader_text(reader, fact, volume, "driver_opts.o");
		options.device = reader_text(reader, fact, volume, "driver_opts.device");
	}
	engine_add_volume(reader, &options);
	reader_account_shared(reader, compose_volume_fields, volume, fact);
}

static void
read_volume(struct reader *reader, const json_t *entry, const json_t *file)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;
	engine_autobind struct engine_bind bind = { 0 };
	const char *type = assay_json_string_or(entry, "type", "");

	if (compose_has_variable(entry) || g_strv_contains(ASSAY_LIST("tmpfs", "image"), type))
		return;
	if (json_is_string(entry)) {
		bind = engine_bind_parse(json_string_value(entry));
	} else {
		bind.target = reader_text(reader, fact, entry, "target");
		bind.read_only = reader_flag(reader, fact, entry, "read_only");
		bind.source = reader_text(reader, fact, entry, "source");
		bind.named = strcmp(type, "bind") != 0;
		if (bind.target == NULL || !g_strv_contains(ASSAY_LIST("bind", "volume"), type))
			assay_sandbox_doubt(
				reader->sandbox, fact,
				"A volume lacks its target, or a type that is understood");
	}
	if (bind.source != NULL && bind.named)
		add_volume(reader, file, &bind);
	else if (bind.source != NULL || strcmp(type, "bind") == 0)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, bind.source, bind.target,
				 bind.read_only);
}

/* An entry is a name, or a mapping with that as its source. */
static const char *
source_of(const json_t *entry)
{
	return json_is_string(entry) ? json_string_value(entry)
				     : assay_json_string_or(entry, "source", "unnamed");
}

/* Compose gives a secret or a config that is a file by binding it. Returns whether it is one. */
static bool
add_supplied_file(struct reader *reader, const json_t *file, const char *section, const char *name)
{
	const json_t *supply = json_object_get(json_object_get(file, section), name);
	const char *path = reader_text(reader, ASSAY_FACT_MOUNTS, supply, "file");

	if (path != NULL && strchr(path, '$') != NULL)
		reader_doubt(reader, ASSAY_FACT_MOUNTS, "holds a variable; " COMPOSE_RESOLVE_IT);
	else if (path != NULL)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, path, NULL, true);
	reader_account_shared(reader, compose_supply_fields, supply, ASSAY_FACT_MOUNTS);
	return path != NULL;
}

static void
read_devices(struct reader *reader, const json_t *service)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;

	reader_each (entry, reader,
		     reader_get(reader, fact, service, "devices", ASSAY_FIELD_LIST)) {
		g_autofree char *path = g_strndup(source_of(entry), strcspn(source_of(entry), ":"));

		if (!compose_has_variable(entry))
			reader_add_mount(reader, ASSAY_MOUNT_DEVICE, path, NULL, false);
	}
	reader_each (request, reader,
		     reader_get(reader, fact, service, "deploy.resources.reservations.devices",
				ASSAY_FIELD_GROUPS))
		engine_add_requested_device(reader, json_object_get(request, "capabilities"));
	reader_cite(reader, service, "gpus");
	if (!assay_field_is_empty(json_object_get(service, "gpus")))
		reader_add_mount(reader, ASSAY_MOUNT_DEVICE, "a GPU", NULL, false);
}

void
compose_read_files(struct reader *reader, const json_t *service, const json_t *file)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT,
			  reader_flag(reader, ASSAY_FACT_READ_ONLY_ROOT, service, "read_only"));
	reader_each (entry, reader, reader_get(reader, fact, service, "volumes", ASSAY_FIELD_LIST))
		read_volume(reader, entry, file);
	read_devices(reader, service);
	reader_each (entry, reader, reader_get(reader, fact, service, "configs", ASSAY_FIELD_LIST))
		if (!add_supplied_file(reader, file, "configs", source_of(entry)))
			reader_add_mount(reader, ASSAY_MOUNT_VOLUME, source_of(entry), NULL, true);
	if (reader_flag(reader, fact, service, "use_api_socket"))
		reader_add_mount(reader, ASSAY_MOUNT_BIND, "/var/run/docker.sock", NULL, false);
}

/* Of a service, or of one of its hooks. */
static void
read_environment(struct reader *reader, const json_t *owner)
{
	json_t *environment = json_object_get(owner, "environment");
	const char *name;
	json_t *value;

	json_object_foreach (environment, name, value) {
		reader_cite_key(reader, environment, name);
		if (!json_is_string(value) || json_string_length(value) > 0)
			reader_add_variable(reader, name);
	}
	if (!json_is_object(environment))
		reader_add_variables(reader, reader_get(reader, ASSAY_FACT_ENVIRONMENT, owner,
							"environment", ASSAY_FIELD_TEXTS));
}

void
compose_read_secrets(struct reader *reader, const json_t *service, const json_t *file)
{
	read_environment(reader, service);

	/* Docker does this only on its own default bridge. */
	for (const char *const *key = ASSAY_LIST("links", "external_links"); *key; key++) {
		reader_cite(reader, service, *key);
		if (!assay_field_is_empty(json_object_get(service, *key)) &&
		    json_object_get(service, "network_mode") != NULL)
			reader_doubt(reader, ASSAY_FACT_ENVIRONMENT,
				     "can give it the variables of another container");
	}
	for (const char *const *key = ASSAY_LIST("post_start", "pre_stop"); *key; key++)
		assay_json_each (hook, reader_get(reader, FACTS_PRIVILEGES | FACTS_SECRETS, service,
						  *key, ASSAY_FIELD_GROUPS))
			read_environment(reader, hook);
	reader_each (entry, reader,
		     reader_get(reader, ASSAY_FACT_SECRETS, service, "secrets", ASSAY_FIELD_LIST)) {
		reader_add_secret(reader, "the secret %s", source_of(entry));
		add_supplied_file(reader, file, "secrets", source_of(entry));
	}
}

bool
compose_holds_project(const char *source)
{
	return *source == '.' && source[strspn(source, "./")] == '\0';
}

/* Mounting the file again, read-only, is no guard: Compose also reads an override and .env. */
void
compose_read_bypasses(struct reader *reader)
{
	static const struct assay_remedy remedies[] = {
		{ ASSAY_FACT_BYPASSES, NULL,
		  "End this entry of volumes with :ro, or mount only a subfolder that does not "
		  "hold the Compose file" },
		{ 0 },
	};
	assay_sandbox *sandbox = reader->sandbox;
	g_autofree char *base = g_path_get_basename(reader->item->input->path);
	g_autofree char *own = g_strconcat("./", base, NULL);
	const struct assay_item *mount;

	for (size_t i = 0; (mount = assay_sandbox_item(sandbox, ASSAY_FACT_MOUNTS, i)); i++) {
		if (mount->kind != ASSAY_MOUNT_BIND || mount->read_only ||
		    (!compose_holds_project(mount->name) && strcmp(mount->name, own) != 0))
			continue;
		assay_sandbox_cite(sandbox, mount->place.file, mount->place.line,
				   mount->place.field);
		assay_sandbox_add(
			sandbox, ASSAY_FACT_BYPASSES,
			"it can edit its own Compose file, which applies at the next start");
		assay_sandbox_advise(sandbox, remedies);
		return;
	}
}
