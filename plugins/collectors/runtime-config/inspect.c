/* What "docker inspect" and "podman inspect" print for a container. Both print every field, so one
 * that is missing was cut out, and has no default. podman's is Docker's with more fields. */
#include "engine.h"
#include "formats.h"
#include "podman-command.h"

#include <assay/text.h>
#include <common/survey/confinement.h>

#include <string.h>

static const struct assay_field_rule label_fields[] = {
	ASSAY_FIELD_DOUBTS(
		ASSAY_FACT_SECRETS,
		"makes it a Swarm task, whose secrets only \"docker service inspect\" shows",
		"com.docker.swarm.task.id"),
	ASSAY_FIELD_IRRELEVANT("Any other is a note", "*"),
	{ NULL },
};

static const struct assay_field_rule config_fields[] = {
	ASSAY_FIELD_READ("User", "Env", "Image", "CreateCommand", "Secrets"),
	ASSAY_FIELD_PART(0, annotation_fields, "Annotations"),
	ASSAY_FIELD_PART(0, label_fields, "Labels"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "gives it a socket of the host's service manager",
			   "sdNotifySocket"),
	ASSAY_FIELD_DOUBTS(FACTS_LIMITS, "lets it write to its own control group", "SystemdMode"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "ArgsEscaped", "Cmd",
			       "Entrypoint", "Healthcheck", "StartupHealthCheck",
			       "HealthLogDestination", "HealthcheckMaxLogCount",
			       "HealthcheckMaxLogSize", "HealthcheckOnFailureAction", "OnBuild",
			       "Shell", "StopSignal", "StopTimeout", "Timeout", "WorkingDir",
			       "Umask", "sdNotifyMode"),
	ASSAY_FIELD_IRRELEVANT("They connect its terminal", "AttachStderr", "AttachStdin",
			       "AttachStdout", "OpenStdin", "StdinOnce", "Tty"),
	ASSAY_FIELD_IRRELEVANT("Names, notes and files that the engine writes reach nothing",
			       "Hostname", "Domainname", "MacAddress", "ExposedPorts", "Passwd",
			       "Timezone", "ChrootDirs"),
	ASSAY_FIELD_IRRELEVANT("\"Mounts\" and \"NetworkSettings\" show what came of them",
			       "Volumes", "NetworkDisabled"),
	{ NULL },
};

static const struct assay_field_rule asked_mount_fields[] = {
	ASSAY_FIELD_READ("Type", "Source", "Target", "ReadOnly"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS,
					 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("Name", "Options")),
					 "DriverConfig"),
			ASSAY_FIELD_IRRELEVANT("A part is judged as the whole volume", "Labels",
					       "NoCopy", "Subpath")),
		"VolumeOptions"),
	ASSAY_FIELD_IRRELEVANT("A folder is judged with all that is mounted below it",
			       "BindOptions", "Consistency"),
	ASSAY_FIELD_IRRELEVANT("Such mounts hold nothing of the host's", "TmpfsOptions",
			       "ImageOptions"),
	{ NULL },
};

static const struct assay_field_rule host_fields[] = {
	ASSAY_FIELD_READ("Binds", "CapAdd", "CapDrop", "Capabilities", "IDMappings", "IpcMode",
			 "MaskedPaths", "Memory", "MemorySwap", "NetworkMode", "PidMode",
			 "PidsLimit", "Privileged", "ReadonlyPaths", "ReadonlyRootfs", "Runtime",
			 "SecurityOpt", "Tmpfs", "UsernsMode"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, asked_mount_fields, "Mounts"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("PathOnHost"),
					   ASSAY_FIELD_IRRELEVANT(
						   "A device is judged however it may be opened",
						   "PathInContainer", "CgroupPermissions")),
			 "Devices"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("Capabilities"),
				  ASSAY_FIELD_IRRELEVANT("Any request gives it a device", "Count",
							 "DeviceIDs", "Driver", "Options")),
		"DeviceRequests"),
	ASSAY_FIELD_PART(0, annotation_fields, "Annotations"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "lets it open devices of the host",
			   "DeviceCgroupRules"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "gives it the volumes of another container",
			   "VolumesFrom"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ENVIRONMENT, "can give it the variables of another container",
			   "Links"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"\"", "\"local\""), ASSAY_FACT_MOUNTS,
				  "leaves its volumes to a plugin", "VolumeDriver"),
	ASSAY_FIELD_DOUBTS(FACTS_LIMITS, "can replace its limits", "Cgroup", "CgroupConf"),
	ASSAY_FIELD_DOUBTS_UNLESS(
		ASSAY_LIST("\"\"", "\"default\"", "\"enabled\"", "\"no-conmon\"", "\"split\""),
		FACTS_LIMITS, "turns its limits off", "Cgroups"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"\"", "\"default\""), ASSAY_FACTS_ALL,
				  "is for Windows, and these controls are Linux's", "Isolation"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "can override any other setting", "LxcConf"),
	ASSAY_FIELD_IRRELEVANT(
		"They limit what no check asks about, or apply within the limits",
		"BlkioDeviceReadBps", "BlkioDeviceReadIOps", "BlkioDeviceWriteBps",
		"BlkioDeviceWriteIOps", "BlkioWeight", "BlkioWeightDevice", "CpuCount",
		"CpuPercent", "CpuPeriod", "CpuQuota", "CpuRealtimePeriod", "CpuRealtimeRuntime",
		"CpuShares", "CpusetCpus", "CpusetMems", "NanoCpus", "IOMaximumBandwidth",
		"IOMaximumIOps", "MaximumIOBps", "MaximumIOps", "DiskQuota", "StorageOpt",
		"KernelMemory", "KernelMemoryTCP", "MemoryReservation", "MemorySwappiness",
		"OomKillDisable", "OomScoreAdj", "ShmSize", "Ulimits", "IntelRdtClosID"),
	ASSAY_FIELD_IRRELEVANT("Its view of control groups is read-only wherever it is placed",
			       "CgroupParent", "CgroupManager", "CgroupMode", "CgroupnsMode"),
	ASSAY_FIELD_IRRELEVANT("Names and inbound ports give it no route", "Dns", "DnsOptions",
			       "DnsSearch", "ExtraHosts", "HostsFile", "PortBindings",
			       "PublishAllPorts", "UTSMode"),
	ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files", "GroupAdd"),
	ASSAY_FIELD_IRRELEVANT("Engines take only the settings of its own namespaces", "Sysctls"),
	ASSAY_FIELD_IRRELEVANT("They say how the engine starts, logs and removes it", "AutoRemove",
			       "AutoRemoveImage", "ConsoleSize", "ContainerIDFile", "Init",
			       "LogConfig", "RestartPolicy"),
	{ NULL },
};

static const struct assay_field_rule mount_fields[] = {
	ASSAY_FIELD_READ("Type", "Name", "Source", "Destination", "Driver", "Options", "RW"),
	ASSAY_FIELD_IRRELEVANT("A folder is judged whole, with all that is mounted below it",
			       "Mode", "Propagation", "SubPath"),
	{ NULL },
};

static const struct assay_field_rule network_fields[] = {
	ASSAY_FIELD_PART(0,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_IRRELEVANT(
				 "Any network but \"none\" may lead out", "*")),
			 "Networks"),
	ASSAY_FIELD_IRRELEVANT(
		"They describe the networks that are listed", "AdditionalMACAddresses", "Bridge",
		"EndpointID", "Gateway", "GlobalIPv6Address", "GlobalIPv6PrefixLen", "HairpinMode",
		"IPAddress", "IPPrefixLen", "IPv6Gateway", "LinkLocalIPv6Address",
		"LinkLocalIPv6PrefixLen", "MacAddress", "PortMapping", "Ports", "SandboxID",
		"SandboxKey", "SecondaryIPAddresses", "SecondaryIPv6Addresses"),
	{ NULL },
};

static const struct assay_field_rule inspect_fields[] = {
	ASSAY_FIELD_READ("Name", "OCIRuntime", "EffectiveCaps", "BoundingCaps", "Rootfs",
			 "HostnamePath", "StaticDir", "ExecIDs"),
	ASSAY_FIELD_PART(ASSAY_FACTS_ALL, config_fields, "Config"),
	ASSAY_FIELD_PART(ASSAY_FACTS_ALL, host_fields, "HostConfig"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, mount_fields, "Mounts"),
	ASSAY_FIELD_PART(ASSAY_FACT_NETWORK, network_fields, "NetworkSettings"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "names a pod, whose volumes and devices it inherits",
			   "Pod"),
	ASSAY_FIELD_DOUBTS_UNLESS(ASSAY_LIST("\"\"", "\"linux\""), ASSAY_FACTS_ALL,
				  "is not Linux, and these controls are", "Platform"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "lists mounts as Docker did before 1.8", "Volumes"),
	ASSAY_FIELD_IRRELEVANT("They are its status", "Id", "Created", "State", "RestartCount",
			       "SizeRootFs", "SizeRw", "Dependencies", "IsInfra", "IsService",
			       "KubeExitCodePropagation", "Namespace", "Node", "lockNumber"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "Path", "Args", "Image",
			       "ImageDigest", "ImageName", "ImageManifestDescriptor"),
	ASSAY_FIELD_IRRELEVANT("They say where the engine keeps its files", "ConmonPidFile",
			       "Driver", "ExecDriver", "GraphDriver", "HostsPath", "LogPath",
			       "OCIConfigPath", "PidFile", "ResolvConfPath", "Storage",
			       "UseImageHostname", "UseImageHosts", "VolumesRW"),
	ASSAY_FIELD_IRRELEVANT("They only confine it further, and no pass rests on them",
			       "AppArmorProfile", "MountLabel", "ProcessLabel"),
	{ NULL },
};

struct inspect {
	struct reader *reader;
	const json_t *all, *config, *host;
	const struct engine *engine;
	struct podman_command command;
	bool podman;
};

static bool
is_inspect(const json_t *value)
{
	return json_object_get(value, "HostConfig") != NULL ||
	       (json_object_get(value, "Id") != NULL && json_object_get(value, "Config") != NULL);
}

static bool
is_podmans(const json_t *value)
{
	return is_inspect(value) && (json_object_get(value, "OCIRuntime") != NULL ||
				     json_object_get(value, "EffectiveCaps") != NULL ||
				     assay_json_at(value, "/Config/CreateCommand") != NULL);
}

/* An empty list and an unset limit are printed as null. */
static json_t *
printed(struct reader *reader, unsigned facts, const json_t *group, const char *key,
	enum assay_field_type type)
{
	const json_t *value = json_object_get(group, key);
	json_t *typed = reader_get(reader, facts, group, key, type);

	if (value == NULL ||
	    (json_is_null(value) && (type == ASSAY_FIELD_FLAG || type == ASSAY_FIELD_TEXT)))
		assay_sandbox_doubt(reader->sandbox, facts, "The capture lacks \"%s\"", key);
	return typed;
}

static const char *
printed_text(struct reader *reader, unsigned facts, const json_t *group, const char *key)
{
	return json_string_value(printed(reader, facts, group, key, ASSAY_FIELD_TEXT));
}

static bool
text_has(const json_t *value, const char *pointer, const char *part)
{
	const char *text = assay_json_string_at(value, pointer);

	return text != NULL && strstr(text, part) != NULL;
}

/* Without the engine's own word, its folders and cgroups hint that it is rootless or remaps. */
static bool
may_map_users(const struct inspect *inspect, const char *userns)
{
	const json_t *all = inspect->all;

	if (inspect->podman && userns != NULL && *userns)
		return strcmp(userns, "host") != 0;
	if (inspect->engine != NULL && inspect->engine->rootless.answer == ENGINE_NO)
		return false;
	if (!inspect->podman)
		return text_has(all, "/HostnamePath", "/.local/share/") ||
		       assay_text_matches("*/[0-9]*.[0-9]*/containers/*",
					  assay_json_string_or(all, "HostnamePath", ""));
	return !text_has(all, "/StaticDir", "/var/lib/containers/") &&
	       (!text_has(all, "/State/CgroupPath", "libpod") ||
		text_has(all, "/State/CgroupPath", "user.slice"));
}

/* The engine's default may have changed since the container was made. */
static void
read_runtime(const struct inspect *inspect)
{
	const char *name = reader_text(inspect->reader, ASSAY_FACT_SYSCALL_FILTER,
				       inspect->podman ? inspect->all : inspect->host,
				       inspect->podman ? "OCIRuntime" : "Runtime");

	if (name != NULL && *name)
		engine_set_runtime(inspect->reader, inspect->engine, name);
	else
		reader_doubt(inspect->reader, ASSAY_FACT_ISOLATION, "is not in the capture");
}

static void
read_user(const struct inspect *inspect)
{
	struct reader *reader = inspect->reader;
	const char *userns = reader_text(reader, ASSAY_FACT_ROOT, inspect->host, "UsernsMode");

	if (engine_confines_users(reader, inspect->engine, userns))
		return;
	if (assay_json_at(inspect->host, "/IDMappings/UidMap") != NULL ||
	    inspect->command.maps_users || (userns != NULL && strchr(userns, ':') != NULL))
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ROOT,
				    "Its users are mapped; the OCI config.json shows to which");
	engine_set_user(reader, printed_text(reader, ASSAY_FACT_ROOT, inspect->config, "User"),
			may_map_users(inspect, userns));
}

static void
read_capabilities(const struct inspect *inspect)
{
	const unsigned fact = ASSAY_FACT_CAPABILITIES;
	struct reader *reader = inspect->reader;

	confinement_add_capabilities(
		reader, reader_get(reader, fact, inspect->host, "Capabilities", ASSAY_FIELD_TEXTS));
	confinement_add_capabilities(
		reader, printed(reader, fact, inspect->host, "CapAdd", ASSAY_FIELD_TEXTS));
	if (!inspect->podman) {
		confinement_add_defaults(
			reader, printed(reader, fact, inspect->host, "CapDrop", ASSAY_FIELD_TEXTS),
			false);
		return;
	}
	for (const char *const *key = ASSAY_LIST("EffectiveCaps", "BoundingCaps"); *key; key++)
		confinement_add_capabilities(
			reader, printed(reader, fact, inspect->all, *key, ASSAY_FIELD_TEXTS));
}

static void
read_privileges(const struct inspect *inspect)
{
	const unsigned kernel = ASSAY_FACT_WRITABLE_KERNEL_SETTINGS;
	struct reader *reader = inspect->reader;
	const json_t *host = inspect->host;
	bool privileged = printed(reader, ASSAY_FACT_PRIVILEGED, host, "Privileged",
				  ASSAY_FIELD_FLAG) == json_true();

	confinement_set_privileged(reader, privileged);
	if (!privileged)
		read_capabilities(inspect);
	engine_read_security(
		reader, inspect->engine,
		printed(reader, ASSAY_FACT_NO_NEW_PRIVILEGES | ASSAY_FACT_SYSCALL_FILTER | kernel,
			host, "SecurityOpt", ASSAY_FIELD_TEXTS));

	/* Null stands for the engine's own lists. */
	const json_t *masked = reader_get(reader, kernel, host, "MaskedPaths", ASSAY_FIELD_TEXTS);
	const json_t *read_only =
		reader_get(reader, kernel, host, "ReadonlyPaths", ASSAY_FIELD_TEXTS);

	if (read_only != NULL && !confinement_covers_kernel(masked, read_only))
		assay_sandbox_set(reader->sandbox, kernel, true);
	if (!assay_field_is_empty(json_object_get(inspect->all, "ExecIDs")))
		assay_sandbox_caveat(reader->sandbox, ASSAY_FACT_ROOT | ASSAY_FACT_PRIVILEGED,
				     "The commands that were started in it with \"exec\" may have "
				     "another user and more privileges");
}

static void
read_namespaces(const struct inspect *inspect)
{
	struct reader *reader = inspect->reader;
	const json_t *networks = reader_get(reader, ASSAY_FACT_NETWORK, inspect->all,
					    "NetworkSettings.Networks", ASSAY_FIELD_GROUP);
	const char *network =
		printed_text(reader, ASSAY_FACT_NETWORK, inspect->host, "NetworkMode");

	/* The mode may be a network's id, and networks can be connected later. */
	if (json_object_get(networks, "host") != NULL)
		network = "host";
	else if (json_object_size(networks) > (json_object_get(networks, "none") ? 1U : 0U) &&
		 g_strcmp0(network, "none") == 0)
		network = "bridge";
	engine_set_network(reader, inspect->command.network ? inspect->command.network : network);
	engine_set_namespace(reader, ASSAY_FACT_PID,
			     printed_text(reader, ASSAY_FACT_PID, inspect->host, "PidMode"));

	const char *ipc = printed_text(reader, ASSAY_FACT_IPC, inspect->host, "IpcMode");

	if (g_strcmp0(inspect->command.ipc, "host") == 0)
		ipc = "host";
	else if (inspect->podman && ipc && g_strv_contains(ASSAY_LIST("shareable", ""), ipc))
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_IPC,
				    "podman reports the host's IPC namespace in the same way; only "
				    "the OCI config.json tells them apart");
	engine_set_namespace(reader, ASSAY_FACT_IPC, ipc);
}

/* An anonymous volume is made empty for the container, and named by a random id. */
static void
read_mount(struct reader *reader, const json_t *mount)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;
	const char *type = reader_text(reader, fact, mount, "Type");
	const char *name = reader_text(reader, fact, mount, "Name");
	const char *driver = reader_text(reader, fact, mount, "Driver");
	const char *target = reader_text(reader, fact, mount, "Destination");
	bool read_only = reader_get(reader, fact, mount, "RW", ASSAY_FIELD_FLAG) == json_false();
	g_autofree char *options =
		assay_json_join(reader_get(reader, fact, mount, "Options", ASSAY_FIELD_TEXTS), ",");
	const char *source = reader_text(reader, fact, mount, "Source");

	if (g_strcmp0(type, "tmpfs") == 0 || g_strcmp0(type, "image") == 0)
		return;
	if (name == NULL || *name == '\0' || g_strcmp0(type, "bind") == 0)
		reader_add_mount(reader, ASSAY_MOUNT_BIND, source, target, read_only);
	else if (strspn(name, "0123456789abcdef") != 64 || name[64] != '\0' ||
		 (driver != NULL && *driver && strcmp(driver, "local") != 0))
		reader_add_mount(reader, ASSAY_MOUNT_VOLUME, name, target, read_only);
	podman_add_volume_options(reader, options, target, read_only);
}

/* Only what was asked for shows the options with which Docker made a volume. */
static void
read_asked_mount(struct reader *reader, const json_t *mount)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;
	const char *type = reader_text(reader, fact, mount, "Type");
	const char *driver = reader_text(reader, fact, mount, "VolumeOptions.DriverConfig.Name");
	const json_t *options = reader_get(reader, fact, mount,
					   "VolumeOptions.DriverConfig.Options", ASSAY_FIELD_GROUP);
	struct engine_volume volume = {
		.target = reader_text(reader, fact, mount, "Target"),
		.read_only = reader_flag(reader, fact, mount, "ReadOnly"),
		.type = reader_text(reader, fact, options, "type"),
		.options = reader_text(reader, fact, options, "o"),
		.device = reader_text(reader, fact, options, "device"),
	};
	const char *source = reader_text(reader, fact, mount, "Source");

	if (g_strcmp0(type, "bind") == 0) {
		reader_add_mount(reader, ASSAY_MOUNT_BIND, source, volume.target, volume.read_only);
	} else if (g_strcmp0(type, "volume") == 0 || g_strcmp0(type, "cluster") == 0) {
		volume.name = source && *source ? source : NULL;
		if (volume.name == NULL && driver && *driver && strcmp(driver, "local") != 0)
			volume.name = driver;
		reader_cite(reader, options, "device");
		engine_add_volume(reader, &volume);
	} else if (g_strcmp0(type, "tmpfs") != 0 && g_strcmp0(type, "image") != 0) {
		reader_cite(reader, mount, "Type");
		reader_doubt(reader, fact, "is a kind of mount that is not understood");
	}
}

static void
read_bind(const struct inspect *inspect, const char *text)
{
	engine_autobind struct engine_bind bind = engine_bind_parse(text);

	/* Docker lists a volume here only if it was asked for by name. podman lists them all. */
	if (bind.source != NULL && !(bind.named && inspect->podman))
		reader_add_mount(inspect->reader,
				 bind.named ? ASSAY_MOUNT_VOLUME : ASSAY_MOUNT_BIND, bind.source,
				 bind.target, bind.read_only);
}

static void
read_files(const struct inspect *inspect)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;
	struct reader *reader = inspect->reader;
	const json_t *host = inspect->host;
	bool read_only = printed(reader, ASSAY_FACT_READ_ONLY_ROOT, host, "ReadonlyRootfs",
				 ASSAY_FIELD_FLAG) == json_true();
	const char *target;
	json_t *unused;

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT, read_only);
	json_object_foreach (reader_get(reader, fact, host, "Tmpfs", ASSAY_FIELD_GROUP), target,
			     unused)
		if (path_is_root(target))
			reader_doubt(reader, ASSAY_FACT_READ_ONLY_ROOT, "covers the root");

	const char *root = reader_text(reader, fact, inspect->all, "Rootfs");

	if (root != NULL && *root)
		reader_add_mount(reader, ASSAY_MOUNT_ROOT, root, "/", read_only);
	assay_json_each (mount, printed(reader, fact, inspect->all, "Mounts", ASSAY_FIELD_GROUPS))
		read_mount(reader, mount);
	assay_json_each (mount, reader_get(reader, fact, host, "Mounts", ASSAY_FIELD_GROUPS))
		read_asked_mount(reader, mount);
	reader_each (entry, reader, reader_get(reader, fact, host, "Binds", ASSAY_FIELD_TEXTS))
		read_bind(inspect, json_string_value(entry));
	assay_json_each (device, reader_get(reader, fact, host, "Devices", ASSAY_FIELD_GROUPS))
		reader_add_mount(reader, ASSAY_MOUNT_DEVICE,
				 reader_text(reader, fact, device, "PathOnHost"), NULL, false);
	reader_each (request, reader,
		     reader_get(reader, fact, host, "DeviceRequests", ASSAY_FIELD_GROUPS))
		engine_add_requested_device(reader, json_object_get(request, "Capabilities"));
	if (inspect->podman)
		assay_sandbox_caveat(reader->sandbox, fact,
				     "podman does not print all the mounts that its own settings "
				     "add; the OCI config.json shows them");
}

static void
read_secrets(const struct inspect *inspect)
{
	struct reader *reader = inspect->reader;

	reader_add_variables(reader, printed(reader, ASSAY_FACT_ENVIRONMENT, inspect->config, "Env",
					     ASSAY_FIELD_TEXTS));
	reader_each (secret, reader,
		     reader_get(reader, ASSAY_FACT_SECRETS, inspect->config, "Secrets",
				ASSAY_FIELD_GROUPS))
		reader_add_secret(reader, "the secret %s",
				  assay_json_string_or(secret, "Name", "unnamed"));
}

static void
read_limit(const struct inspect *inspect, enum assay_fact fact, const char *key)
{
	const json_t *limit =
		printed(inspect->reader, fact, inspect->host, key, ASSAY_FIELD_NUMBER);

	reader_set_limit(inspect->reader, fact, json_number_value(limit));
}

static bool
read_inspect(struct survey *survey, const struct capture_item *item, GError **error)
{
	const json_t *all = item->value;
	const char *name = assay_json_string(all, "Name");
	bool podman = is_podmans(all);

	if (!json_is_object(json_object_get(all, "HostConfig")))
		return assay_fail(error, "this inspect output has no \"HostConfig\"; inspect the "
					 "container, not its image");

	reader_auto reader =
		reader_start(survey, item, name ? name + (*name == '/') : item->input->path,
			     podman ? "podman" : "docker");
	struct inspect inspect = { &reader,
				   all,
				   json_object_get(all, "Config"),
				   json_object_get(all, "HostConfig"),
				   engine_find(survey, podman,
					       assay_json_string(all, podman ? "StaticDir"
									     : "HostnamePath")),
				   .podman = podman };

	assay_sandbox_set_label(reader.sandbox, ASSAY_LABEL_IMAGE,
				assay_json_string(inspect.config, "Image"));
	read_runtime(&inspect);
	if (podman)
		inspect.command = podman_command_scan(inspect.config);
	read_user(&inspect);
	read_privileges(&inspect);
	read_namespaces(&inspect);
	read_files(&inspect);
	read_secrets(&inspect);
	read_limit(&inspect, ASSAY_FACT_MEMORY_LIMIT, "Memory");
	read_limit(&inspect, ASSAY_FACT_PROCESS_LIMIT, "PidsLimit");
	engine_check_limits(&reader, inspect.engine);
	engine_read_swap(&reader, inspect.host, "MemorySwap");
	if (podman)
		podman_command_read(&reader, inspect.config);
	reader_account(&reader, inspect_fields, all, ASSAY_FACTS_ALL);
	reader_emit(&reader, item->line);
	return true;
}

const struct format docker_format = { "docker",
				      NULL,
				      is_inspect,
				      FORMAT_TABLES(inspect_fields),
				      read_inspect,
				      ASSAY_LIST("*.json"),
				      .keys = ASSAY_LIST("HostConfig", "SecurityOptions") };
const struct format podman_format = { "podman",
				      NULL,
				      is_podmans,
				      FORMAT_TABLES(inspect_fields, podman_switches,
						    podman_options),
				      read_inspect,
				      ASSAY_LIST("*.json"),
				      .keys = ASSAY_LIST("HostConfig", "seccompEnabled") };
