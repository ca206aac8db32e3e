/* What "docker inspect" and "podman inspect" print for a container. Both print every field, so one
 * that is missing was cut out, and has no default. */
#include "container.h"
#include "engine.h"
#include "formats.h"

#include <assay/text.h>

#include <string.h>

bool
inspect_recognises(const json_t *value)
{
	return json_object_get(value, "HostConfig") != NULL ||
	       (json_object_get(value, "Id") != NULL && json_object_get(value, "Config") != NULL);
}

/* An empty list and an unset limit are printed as null. */
static json_t *
printed(json_t *container, const char *fact, const json_t *group, const char *key,
	enum field_type type)
{
	const json_t *value = json_object_get(group, key);

	if (value == NULL || (json_is_null(value) && (type == FIELD_FLAG || type == FIELD_TEXT)))
		container_doubt(container, fact, "The capture lacks \"%s\"", key);
	return container_field(container, fact, group, key, type);
}

static const char *
printed_text(json_t *container, const char *fact, const json_t *group, const char *key)
{
	return json_string_value(printed(container, fact, group, key, FIELD_TEXT));
}

static bool
printed_flag(json_t *container, const char *fact, const json_t *group, const char *key)
{
	return printed(container, fact, group, key, FIELD_FLAG) == json_true();
}

static bool
text_has(const json_t *value, const char *pointer, const char *part)
{
	const char *text = assay_json_string_at(value, pointer);

	return text != NULL && strstr(text, part) != NULL;
}

/* The value of an option in podman's own command line; "" if it is the last word. */
static const char *
created_with(const json_t *inspect, const char *option)
{
	const json_t *words = assay_json_at(inspect, "/Config/CreateCommand");
	size_t length = strlen(option);

	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = json_string_value(json_array_get(words, i));
		const char *next = json_string_value(json_array_get(words, i + 1));

		if (word == NULL || strncmp(word, option, length) != 0)
			continue;
		if (word[length] == '=')
			return word + length + 1;
		if (word[length] == '\0')
			return next ? next : "";
	}
	return NULL;
}

/* Neither engine says whether it is rootless or remaps users. Its folders and cgroups hint at it.
 */
static bool
may_map_users(const json_t *inspect, bool podman)
{
	if (!podman)
		return text_has(inspect, "/HostnamePath", "/.local/share/") ||
		       assay_text_matches("*/[0-9]*.[0-9]*/containers/*",
					  assay_json_string_or(inspect, "HostnamePath", ""));
	if (json_string_length(assay_json_at(inspect, "/HostConfig/UsernsMode")) > 0)
		return !text_has(inspect, "/HostConfig/UsernsMode", "host");
	return !text_has(inspect, "/StaticDir", "/var/lib/containers/") &&
	       (!text_has(inspect, "/State/CgroupPath", "libpod") ||
		text_has(inspect, "/State/CgroupPath", "user.slice"));
}

static void
read_user(json_t *container, const json_t *inspect, bool podman)
{
	if (assay_json_at(inspect, "/HostConfig/IDMappings/UidMap") != NULL)
		container_doubt(container, "root",
				"Its users are mapped; the OCI config.json shows to which");
	engine_set_user(container, printed_text(container, "root",
						json_object_get(inspect, "Config"), "User"));
	if (assay_json_true(container, "root") && may_map_users(inspect, podman)) {
		json_object_del(container, "root");
		container_doubt(container, "root",
				"It is uid 0, but the engine may be rootless, and the capture does "
				"not show which host user that is");
	}
}

static void
read_capabilities(json_t *container, const json_t *inspect, const json_t *host, bool podman)
{
	static const char fact[] = "capabilities";
	const json_t *add = printed(container, fact, host, "CapAdd", FIELD_TEXTS);
	const json_t *exact = container_field(container, fact, host, "Capabilities", FIELD_TEXTS);

	container_add_capabilities(container, exact);
	if (!podman) {
		container_grant_capabilities(
			container, add, printed(container, fact, host, "CapDrop", FIELD_TEXTS));
		return;
	}
	container_add_capabilities(container, add);
	for (const char *const *key = ASSAY_LIST("EffectiveCaps", "BoundingCaps"); *key; key++)
		container_add_capabilities(container,
					   printed(container, fact, inspect, *key, FIELD_TEXTS));
}

static void
read_namespaces(json_t *container, const json_t *inspect, const json_t *host, bool podman)
{
	const char *network = printed_text(container, "network", host, "NetworkMode");
	const char *ipc = printed_text(container, "ipc", host, "IpcMode");
	const json_t *networks = assay_json_at(inspect, "/NetworkSettings/Networks");

	/* The mode may be a network's id, and networks can be connected later. */
	if (json_object_get(networks, "host") != NULL)
		network = "host";
	else if (json_object_size(networks) > (json_object_get(networks, "none") ? 1U : 0U) &&
		 g_strcmp0(network, "none") == 0)
		network = "bridge";
	engine_set_network(container, network);
	engine_set_namespace(container, "pid", printed_text(container, "pid", host, "PidMode"));

	if (podman && g_strcmp0(created_with(inspect, "--ipc"), "host") == 0)
		ipc = "host";
	else if (podman && ipc != NULL && g_strv_contains(ASSAY_LIST("shareable", ""), ipc))
		container_doubt(container, "ipc",
				"podman reports the host's IPC namespace in the same way; only the "
				"OCI config.json tells them apart");
	engine_set_namespace(container, "ipc", ipc);
}

static void
read_mount(json_t *container, const json_t *mount)
{
	const char *type = container_text(container, "mounts", mount, "Type");
	const char *name = container_text(container, "mounts", mount, "Name");
	const char *target = container_text(container, "mounts", mount, "Destination");
	bool read_only =
		container_field(container, "mounts", mount, "RW", FIELD_FLAG) == json_false();
	bool named = name != NULL && *name && g_strcmp0(type, "bind") != 0;

	/* An anonymous volume is made empty for the container, and named by a random id. */
	if (g_strcmp0(type, "tmpfs") == 0 || (named && strspn(name, "0123456789abcdef") == 64))
		return;
	container_add_mount(container, named ? "volume" : "bind",
			    named ? name : container_text(container, "mounts", mount, "Source"),
			    target, read_only);
}

static void
read_files(json_t *container, const json_t *inspect, const json_t *host)
{
	bool read_only = printed_flag(container, "read_only_root", host, "ReadonlyRootfs");
	const char *root = container_text(container, "mounts", inspect, "Rootfs");

	container_set_flag(container, "read_only_root", read_only);
	if (root != NULL && *root)
		container_add_mount(container, "root", root, "/", read_only);
	assay_json_each (mount, printed(container, "mounts", inspect, "Mounts", FIELD_GROUPS))
		read_mount(container, mount);
	assay_json_each (entry, container_field(container, "mounts", host, "Binds", FIELD_TEXTS)) {
		engine_autobind struct engine_bind bind =
			engine_bind_parse(json_string_value(entry));

		if (bind.source != NULL && !bind.named)
			container_add_mount(container, "bind", bind.source, bind.target,
					    bind.read_only);
	}
	assay_json_each (device,
			 container_field(container, "mounts", host, "Devices", FIELD_GROUPS))
		container_add_mount(container, "device",
				    container_text(container, "mounts", device, "PathOnHost"), NULL,
				    false);
	if (json_array_size(json_object_get(host, "DeviceCgroupRules")) > 0)
		container_doubt(container, "mounts", "Device rules let it open the host's devices");
}

static void
read_secrets(json_t *container, const json_t *inspect)
{
	const json_t *config = json_object_get(inspect, "Config");

	container_add_variables(container,
				printed(container, "environment", config, "Env", FIELD_TEXTS));
	assay_json_each (secret,
			 container_field(container, "secrets", config, "Secrets", FIELD_GROUPS))
		container_add_secret(container, "the secret %s",
				     assay_json_string_or(secret, "Name", "unnamed"));
	if (created_with(inspect, "--secret") && json_object_get(config, "Secrets") == NULL)
		container_add_secret(container, "a podman secret");
	if (created_with(inspect, "--preserve-fds") || created_with(inspect, "--preserve-fd"))
		container_add_secret(container, "its launcher's open descriptors");
}

bool
inspect_read(const struct capture_item *item, GError **error)
{
	const json_t *inspect = item->value;
	const json_t *host = json_object_get(inspect, "HostConfig");
	const char *name = assay_json_string_or(inspect, "Name", item->input->path);
	bool podman = json_object_get(inspect, "OCIRuntime") != NULL ||
		      json_object_get(inspect, "EffectiveCaps") != NULL;

	if (!json_is_object(host))
		return assay_fail(error, "this inspect output has no \"HostConfig\"; inspect the "
					 "container, not its image");

	json_t *container = container_new(name + (*name == '/' && json_object_get(inspect, "Name")),
					  podman ? "podman" : "docker");
	const char *image = assay_json_string_or(json_object_get(inspect, "Config"), "Image", "");

	assay_json_set(container, "image", *image ? image : NULL);
	assay_json_set(
		container, "runtime",
		assay_json_string_or(inspect, "OCIRuntime", assay_json_string(host, "Runtime")));
	read_user(container, inspect, podman);
	read_capabilities(container, inspect, host, podman);
	engine_set_security(container, printed(container, "no_new_privileges", host, "SecurityOpt",
					       FIELD_TEXTS));
	container_set_privileged(container,
				 printed_flag(container, "privileged", host, "Privileged"));
	read_namespaces(container, inspect, host, podman);
	read_files(container, inspect, host);
	read_secrets(container, inspect);
	container_set_limit(container, "memory_limit",
			    json_number_value(printed(container, "memory_limit", host, "Memory",
						      FIELD_NUMBER)));
	container_set_limit(container, "process_limit",
			    json_number_value(printed(container, "process_limit", host, "PidsLimit",
						      FIELD_NUMBER)));
	container_emit(item, container);
	return true;
}
