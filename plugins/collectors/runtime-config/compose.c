/* A Compose file, as written or as "docker compose config" prints it. */
#include "compose.h"

#include "compose-peers.h"
#include "engine.h"
#include "formats.h"

#include <assay/text.h>
#include <common/survey/confinement.h>

#include <string.h>

#define RESOLVE_IT "supply the output of \"docker compose config\""

/* Every mapping may have these. */
#define EXTENSIONS                                                                                 \
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "changes how podman-compose builds the sandbox",       \
			   "x-podman*"),                                                           \
		ASSAY_FIELD_IRRELEVANT("Compose passes over extensions", "x-*")

static const struct assay_field_rule request_fields[] = {
	ASSAY_FIELD_READ("capabilities"),
	ASSAY_FIELD_IRRELEVANT("Any request gives it a device", "count", "device_ids", "driver",
			       "options"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule resource_fields[] = {
	ASSAY_FIELD_PART(FACTS_LIMITS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("memory", "pids"),
					   ASSAY_FIELD_IRRELEVANT("No check asks about it", "cpus"),
					   EXTENSIONS),
			 "limits"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, request_fields, "devices"),
			ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "can give it devices of the host",
					   "generic_resources"),
			ASSAY_FIELD_IRRELEVANT("They are minimums", "cpus", "memory"), EXTENSIONS),
		"reservations"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule deploy_fields[] = {
	ASSAY_FIELD_PART(FACTS_LIMITS | ASSAY_FACT_MOUNTS, resource_fields, "resources"),
	ASSAY_FIELD_IRRELEVANT("They say where it runs, and how it is replaced", "endpoint_mode",
			       "labels", "mode", "placement", "replicas", "restart_policy",
			       "rollback_config", "update_config"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule hook_fields[] = {
	ASSAY_FIELD_READ("environment", "user"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_PRIVILEGED, "runs a hook in it with full privileges",
			   "privileged"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "command",
			       "working_dir"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule mount_fields[] = {
	ASSAY_FIELD_READ("type", "source", "target", "read_only"),
	ASSAY_FIELD_IRRELEVANT(
		"A folder or volume is judged whole, with all that is mounted below it", "bind",
		"volume", "consistency"),
	ASSAY_FIELD_IRRELEVANT("Such mounts hold nothing of the host's", "tmpfs", "image"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule granted_fields[] = {
	ASSAY_FIELD_READ("source"),
	ASSAY_FIELD_IRRELEVANT("It is judged wherever it is put, and whoever may open it", "target",
			       "uid", "gid", "mode", "permissions"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule attachment_fields[] = {
	ASSAY_FIELD_IRRELEVANT("They set its names and addresses on that network", "aliases",
			       "gw_priority", "interface_name", "ipv4_address", "ipv6_address",
			       "link_local_ips", "mac_address", "priority", "driver_opts"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule service_fields[] = {
	ASSAY_FIELD_READ("cap_add", "cap_drop", "environment", "image", "ipc", "links", "mem_limit",
			 "memswap_limit", "network_mode", "pid", "pids_limit", "platform",
			 "privileged", "read_only", "runtime", "security_opt", "use_api_socket",
			 "user", "userns_mode"),
	ASSAY_FIELD_PART(0, annotation_fields, "annotations"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, mount_fields, "volumes"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, granted_fields, "configs", "devices", "secrets"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, request_fields, "gpus"),
	ASSAY_FIELD_PART(FACTS_LIMITS | ASSAY_FACT_MOUNTS, deploy_fields, "deploy"),
	ASSAY_FIELD_PART(FACTS_PRIVILEGES | FACTS_SECRETS, hook_fields, "post_start", "pre_stop"),
	ASSAY_FIELD_PART(
		0, ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(ASSAY_FACT_NETWORK, attachment_fields, "*")),
		"networks"),
	ASSAY_FIELD_PART(ASSAY_FACTS_ALL, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("file", "service")),
			 "extends"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ENVIRONMENT, "is not read; " RESOLVE_IT, "env_file"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "gives it the volumes of another container",
			   "volumes_from"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "lets it open devices of the host",
			   "device_cgroup_rules"),
	ASSAY_FIELD_DOUBTS(
		ASSAY_FACT_MOUNTS | ASSAY_FACT_ROOT | ASSAY_FACT_PRIVILEGED | FACTS_SECRETS,
		"copies the host's files into it, and can run commands there", "develop"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "connects it to something outside this file",
			   "external_links", "models"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SECRETS, "gives it an account's credentials",
			   "credential_spec"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "leaves the service to another program", "provider"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"\"", "\"default\""), ASSAY_FACTS_ALL,
				  "is for Windows, and these controls are Linux's", "isolation"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "build", "command",
			       "entrypoint", "healthcheck", "init", "working_dir", "pull_policy",
			       "pull_refresh_after"),
	ASSAY_FIELD_IRRELEVANT("They say how the engine starts, logs and stops it", "attach",
			       "container_name", "depends_on", "label_file", "labels", "logging",
			       "profiles", "restart", "scale", "stdin_open", "stop_grace_period",
			       "stop_signal", "tty"),
	ASSAY_FIELD_IRRELEVANT("They limit what no check asks about, or apply within the limits",
			       "blkio_config", "cpu_count", "cpu_percent", "cpu_period",
			       "cpu_quota", "cpu_rt_period", "cpu_rt_runtime", "cpu_shares", "cpus",
			       "cpuset", "mem_reservation", "mem_swappiness", "oom_kill_disable",
			       "oom_score_adj", "shm_size", "storage_opt", "ulimits"),
	ASSAY_FIELD_IRRELEVANT("Its view of control groups is read-only wherever it is placed",
			       "cgroup", "cgroup_parent"),
	ASSAY_FIELD_IRRELEVANT("Names and inbound ports give it no route", "dns", "dns_opt",
			       "dns_search", "domainname", "expose", "extra_hosts", "hostname",
			       "mac_address", "ports", "uts"),
	ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files", "group_add"),
	ASSAY_FIELD_IRRELEVANT("They affect only its own memory and namespaces", "sysctls",
			       "tmpfs"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule external_fields[] = { ASSAY_FIELD_READ("name"),
							   EXTENSIONS,
							   { NULL } };

static const struct assay_field_rule driver_fields[] = {
	ASSAY_FIELD_IRRELEVANT("They size its packets, or only take a route away",
			       "com.docker.network.driver.mtu",
			       "com.docker.network.bridge.enable_icc",
			       "com.docker.network.bridge.enable_ip_masquerade",
			       "com.docker.network.bridge.inhibit_ipv4"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"isolated\""), ASSAY_FACT_EGRESS,
				  "can open a route to its network",
				  "com.docker.network.bridge.gateway_mode_*"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "can bridge its network to another", "*"),
	{ NULL },
};

static const struct assay_field_rule network_fields[] = {
	ASSAY_FIELD_READ("driver", "internal", "name"),
	ASSAY_FIELD_PART(ASSAY_FACT_NETWORK, external_fields, "external"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS, "lets containers from elsewhere join its network",
			   "attachable"),
	ASSAY_FIELD_PART(0, driver_fields, "driver_opts"),
	ASSAY_FIELD_IRRELEVANT("They set the network's addresses", "enable_ipv4", "enable_ipv6",
			       "ipam", "labels"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule volume_fields[] = {
	ASSAY_FIELD_READ("driver_opts"),
	ASSAY_FIELD_IRRELEVANT("No named volume passes, wherever it comes from", "driver",
			       "external", "labels", "name"),
	EXTENSIONS,
	{ NULL },
};

static const struct assay_field_rule supply_fields[] = {
	ASSAY_FIELD_READ("file"),
	ASSAY_FIELD_IRRELEVANT("No secret or config passes, wherever it comes from", "content",
			       "driver", "driver_opts", "environment", "external", "labels", "name",
			       "template_driver"),
	EXTENSIONS,
	{ NULL },
};

/* A definition concerns only the services that use it. */
static const struct assay_field_rule file_fields[] = {
	ASSAY_FIELD_READ("name"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(service_fields, "*")), "services"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(network_fields, "*")), "networks"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(volume_fields, "*")), "volumes"),
	ASSAY_FIELD_APART(ASSAY_FIELD_TABLE(ASSAY_FIELD_APART(supply_fields, "*")), "configs",
			  "secrets"),
	ASSAY_FIELD_IRRELEVANT("The included files are reported as unexamined", "include"),
	ASSAY_FIELD_IRRELEVANT("A service that uses a model says so", "models"),
	ASSAY_FIELD_IRRELEVANT("Compose passes over it", "version"),
	EXTENSIONS,
	{ NULL },
};

/* The settings behind each fact. A service that is only part of its definition can settle a fact by
 * giving the setting, unless Compose would merge that with others. */
static const struct {
	const char *key;
	unsigned facts;
	bool merged;
} settings[] = {
	{ "user", ASSAY_FACT_ROOT },
	{ "privileged", ASSAY_FACT_PRIVILEGED },
	{ "read_only", ASSAY_FACT_READ_ONLY_ROOT },
	{ "network_mode", ASSAY_FACT_NETWORK },
	{ "pid", ASSAY_FACT_PID },
	{ "ipc", ASSAY_FACT_IPC },
	{ "mem_limit", ASSAY_FACT_MEMORY_LIMIT },
	{ "pids_limit", ASSAY_FACT_PROCESS_LIMIT },
	{ "security_opt", FACTS_SECURITY_OPTIONS, true },
	{ "cap_add", ASSAY_FACT_CAPABILITIES, true },
	{ "cap_drop", ASSAY_FACT_CAPABILITIES, true },
	{ "volumes", ASSAY_FACT_MOUNTS, true },
	{ "devices", ASSAY_FACT_MOUNTS, true },
	{ "runtime", ASSAY_FACT_ISOLATION | ASSAY_FACT_MOUNTS | ASSAY_FACT_SYSCALL_FILTER },
	{ "secrets", ASSAY_FACT_SECRETS, true },
};

/* What the services of a file share. */
struct project {
	const json_t *file;
	const struct engine *engine;
	json_t *ways_out, *joined, *neighbours;
	const char *override; /* the name of a file that Compose would lay over this one */
	bool has_doubts;      /* at the top of the file */
};

static bool
recognises(const json_t *value)
{
	return json_object_get(value, "services") != NULL && json_object_get(value, "kind") == NULL;
}

static void
doubt_the_unresolved(struct reader *reader, const json_t *service)
{
	bool partial = compose_is_partial(service);

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
		const json_t *value = json_object_get(service, settings[i].key);

		reader_cite(reader, service, settings[i].key);
		if (partial && (value == NULL || settings[i].merged))
			assay_sandbox_doubt(
				reader->sandbox, settings[i].facts,
				"Part of the service is defined elsewhere; " RESOLVE_IT);
		if (compose_has_variable(value))
			assay_sandbox_doubt(reader->sandbox, settings[i].facts,
					    "\"%s\" holds a variable; " RESOLVE_IT,
					    settings[i].key);
	}
}

/* For g_free. NULL if it is not set. */
static char *
user_of(struct reader *reader, const json_t *owner)
{
	const json_t *user = json_object_get(owner, "user");

	reader_cite(reader, owner, "user");
	if (json_is_integer(user))
		return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(user));

	const char *text = reader_text(reader, ASSAY_FACT_ROOT, owner, "user");

	return text && *text ? g_strdup(text) : NULL;
}

static void
read_user(struct reader *reader, const struct project *project, const json_t *service)
{
	const char *userns = reader_text(reader, ASSAY_FACT_ROOT, service, "userns_mode");

	if (engine_confines_users(reader, project->engine, userns))
		return;
	if (userns != NULL && *userns && strcmp(userns, "host") != 0)
		reader_doubt(reader, ASSAY_FACT_ROOT, "maps its users to others on the host");

	g_autofree char *user = user_of(reader, service);

	engine_set_user(reader, user, false);

	/* A hook is part of the workload, and may have a user of its own. */
	for (const char *const *key = ASSAY_LIST("post_start", "pre_stop"); *key; key++)
		assay_json_each (hook, json_object_get(service, *key)) {
			g_autofree char *other = user_of(reader, hook);

			if (other && assay_sandbox_is(reader->sandbox, ASSAY_FACT_ROOT, false))
				engine_set_user(reader, other, false);
		}
}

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
		assay_sandbox_doubt(reader->sandbox, fact, "\"%s\" does not define %s; " RESOLVE_IT,
				    section, name);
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
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_NETWORK,
				    "A network's name or driver holds a variable; " RESOLVE_IT);
	return name;
}

static void
read_network(struct reader *reader, const json_t *service, const json_t *file)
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
		reader_account_shared(reader, network_fields,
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
	reader_account_shared(reader, volume_fields, volume, fact);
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
		reader_doubt(reader, ASSAY_FACT_MOUNTS, "holds a variable; " RESOLVE_IT);
	else if (path != NULL)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, path, NULL, true);
	reader_account_shared(reader, supply_fields, supply, ASSAY_FACT_MOUNTS);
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

static void
read_files(struct reader *reader, const json_t *service, const json_t *file)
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

static void
read_secrets(struct reader *reader, const json_t *service, const json_t *file)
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

/* A number, or text with a unit such as "96m" or "1GB". */
static void
read_limit(struct reader *reader, enum assay_fact fact, const json_t *service, const char *key,
	   const char *deploy_key)
{
	const json_t *limits =
		reader_get(reader, fact, service, "deploy.resources.limits", ASSAY_FIELD_GROUP);
	bool deployed = json_object_get(limits, deploy_key) != NULL;
	const json_t *value =
		json_object_get(deployed ? limits : service, deployed ? deploy_key : key);

	reader_cite(reader, deployed ? limits : service, deployed ? deploy_key : key);
	if (value == NULL || json_is_null(value) || json_is_number(value)) {
		reader_set_limit(reader, fact, json_number_value(value));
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
		reader_doubt(reader, fact, "cannot be read as a number");
	reader_set_limit(reader, fact, limit);
}

static void
read_privileges(struct reader *reader, const struct project *project, const json_t *service)
{
	const unsigned fact = ASSAY_FACT_CAPABILITIES;
	bool privileged = reader_flag(reader, ASSAY_FACT_PRIVILEGED, service, "privileged");

	confinement_set_privileged(reader, privileged);
	if (!privileged) {
		const json_t *add = reader_get(reader, fact, service, "cap_add", ASSAY_FIELD_TEXTS);

		confinement_add_capabilities(reader, compose_has_variable(add) ? NULL : add);
		confinement_add_defaults(
			reader, reader_get(reader, fact, service, "cap_drop", ASSAY_FIELD_TEXTS),
			false);
	}
	engine_read_security(reader, project->engine,
			     reader_get(reader, FACTS_SECURITY_OPTIONS, service, "security_opt",
					ASSAY_FIELD_TEXTS));
}

/* Annotations may also be a list of KEY=VALUE, which the field table does not enter. */
static void
read_listed_annotations(struct reader *reader, const json_t *service)
{
	reader_each (entry, reader, json_object_get(service, "annotations")) {
		const char *text = json_is_string(entry) ? json_string_value(entry) : "";
		g_autofree char *key = g_strndup(text, strcspn(text, "="));
		const struct assay_field_rule *rule =
			assay_field_table_find(annotation_fields, key);

		if (rule->use == ASSAY_FIELD_IS_DOUBTED)
			reader_doubt(reader, rule->facts, rule->why);
	}
}

static void
add_neighbours(struct reader *reader, const struct project *project, const char *key,
	       const json_t *service)
{
	const char *neighbour = assay_json_string(project->neighbours, key);
	const struct assay_item *mount;

	reader_cite(reader, service, "networks");
	if (neighbour != NULL)
		assay_sandbox_add(reader->sandbox, ASSAY_FACT_NEIGHBOURS, neighbour);
	if (!compose_is_replicated(service))
		return;
	reader_cite(reader, service, "volumes");
	for (size_t i = 0; (mount = assay_sandbox_item(reader->sandbox, ASSAY_FACT_MOUNTS, i)); i++)
		if (!mount->read_only && mount->kind != ASSAY_MOUNT_DEVICE)
			assay_sandbox_add(reader->sandbox, ASSAY_FACT_NEIGHBOURS,
					  "the files of its own replicas");
}

static void
doubt_surroundings(struct reader *reader, const struct project *project, const char *key,
		   const json_t *service)
{
	const char *way_out = assay_json_string(project->ways_out, key);
	const char *platform = reader_text(reader, ASSAY_FACTS_ALL, service, "platform");

	if (platform != NULL && g_str_has_prefix(platform, "windows"))
		reader_doubt(reader, ASSAY_FACTS_ALL, "is not Linux, and these controls are");
	reader_cite_key(reader, json_object_get(project->file, "services"), key);
	if (way_out != NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_EGRESS,
				    "It shares %s, which may pass its traffic on", way_out);
	if (json_object_get(project->joined, key) != NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_MOUNTS | ASSAY_FACT_SECRETS,
				    "Another service joins its process namespace, so it may reach "
				    "that one's files and variables");
	if (project->override != NULL)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACTS_ALL,
				    "Compose lays %s over this file; " RESOLVE_IT,
				    project->override);
	if (project->has_doubts)
		reader_account_shared(reader, file_fields, project->file, ASSAY_FACTS_ALL);
}

static void
read_service(struct reader *reader, const struct project *project, const char *key)
{
	const json_t *file = project->file;
	const json_t *service = json_object_get(json_object_get(file, "services"), key);

	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_IMAGE,
				assay_json_string(service, "image"));
	doubt_the_unresolved(reader, service);
	engine_set_runtime(reader, project->engine,
			   reader_text(reader, ASSAY_FACT_ISOLATION | ASSAY_FACT_SYSCALL_FILTER,
				       service, "runtime"));
	read_user(reader, project, service);
	read_privileges(reader, project, service);
	read_network(reader, service, file);
	engine_set_namespace(reader, ASSAY_FACT_PID,
			     reader_text(reader, ASSAY_FACT_PID, service, "pid"));
	engine_set_namespace(reader, ASSAY_FACT_IPC,
			     reader_text(reader, ASSAY_FACT_IPC, service, "ipc"));
	read_files(reader, service, file);
	read_secrets(reader, service, file);
	read_limit(reader, ASSAY_FACT_MEMORY_LIMIT, service, "mem_limit", "memory");
	read_limit(reader, ASSAY_FACT_PROCESS_LIMIT, service, "pids_limit", "pids");
	engine_check_limits(reader, project->engine);
	engine_read_swap(reader, service, "memswap_limit");
	read_listed_annotations(reader, service);
	reader_account(reader, service_fields, service, ASSAY_FACTS_ALL);
	add_neighbours(reader, project, key, service);
	doubt_surroundings(reader, project, key, service);
}

/* Only its being there is looked at. Compose merges it with a file of any of the default names. */
static const char *
override_beside(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *base = g_path_get_basename(path);
	static const char *const names[] = { "compose.override.yml", "compose.override.yaml",
					     "docker-compose.override.yml",
					     "docker-compose.override.yaml" };

	if (!g_strv_contains(ASSAY_LIST("compose.yaml", "compose.yml", "docker-compose.yaml",
					"docker-compose.yml"),
			     base))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *other = g_build_filename(folder, names[i], NULL);

		if (g_file_test(other, G_FILE_TEST_EXISTS))
			return names[i];
	}
	return NULL;
}

static void
note_doubt(G_GNUC_UNUSED const struct assay_field_doubt *doubt, void *has_doubts)
{
	*(bool *)has_doubts = true;
}

static struct project
project_of(const struct survey *survey, const json_t *file, const char *override)
{
	struct project project = { file,
				   engine_find(survey, false, NULL),
				   compose_ways_out(file),
				   compose_joined_services(file),
				   compose_neighbours(file),
				   override };

	assay_field_table_walk(file_fields, file, 0, note_doubt, &project.has_doubts);
	return project;
}

static void
project_clear(struct project *project)
{
	json_decref(project->ways_out);
	json_decref(project->joined);
	json_decref(project->neighbours);
}

void
compose_read_service(struct reader *reader, const char *key)
{
	struct project project = project_of(reader->survey, reader->item->value, NULL);

	read_service(reader, &project, key);
	project_clear(&project);
}

static bool
read_file(struct survey *survey, const struct capture_item *item, GError **error)
{
	json_t *services = json_object_get(item->value, "services");

	if (json_object_size(services) == 0)
		return assay_fail(error, "\"services\" must be a mapping with a service in it");

	struct project project =
		project_of(survey, item->value, override_beside(item->input->path));
	const char *key;
	json_t *service;

	json_object_foreach (services, key, service) {
		g_autofree char *name = g_strdup_printf(
			"%.4096s/%s", assay_json_string_or(item->value, "name", item->input->path),
			key);
		reader_auto reader = reader_start(survey, item, name, "compose");

		read_service(&reader, &project, key);
		reader_emit(&reader, assay_document_line(item->document, service));
	}
	project_clear(&project);
	if (json_object_get(item->value, "include") != NULL)
		assay_unexamined(item->step, NULL, item->input->path,
				 "the files under \"include\" are not read; " RESOLVE_IT);
	return true;
}

const struct format compose_format = { "compose",
				       NULL,
				       recognises,
				       FORMAT_TABLES(file_fields),
				       read_file,
				       ASSAY_LIST("*.yaml", "*.yml", "compose.y*ml",
						  "compose.*.y*ml", "docker-compose*.y*ml"),
				       .keys = ASSAY_LIST("^services image", "^services build") };
