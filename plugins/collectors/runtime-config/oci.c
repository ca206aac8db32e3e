/* An OCI bundle's config.json, as runc, crun and runsc take it. */
#include "engine.h"
#include "formats.h"

#include <assay/text.h>
#include <common/survey/confinement.h>

#include <string.h>

#define PATHS_LIMIT 4096

#define NAMESPACES                                                                                 \
	(ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC | ASSAY_FACT_MOUNTS | ASSAY_FACT_ROOT)

static const struct assay_field_rule user_fields[] = {
	ASSAY_FIELD_READ("uid"),
	ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files", "gid",
			       "additionalGids", "umask"),
	ASSAY_FIELD_IRRELEVANT("Only Windows reads it", "username"),
	{ NULL },
};

static const struct assay_field_rule process_fields[] = {
	ASSAY_FIELD_READ("env", "noNewPrivileges"),
	ASSAY_FIELD_PART(ASSAY_FACT_ROOT, user_fields, "user"),
	ASSAY_FIELD_PART(ASSAY_FACT_CAPABILITIES,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("ambient", "bounding", "effective",
							    "inheritable", "permitted")),
			 "capabilities"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "args", "commandLine",
			       "cwd", "terminal", "consoleSize"),
	ASSAY_FIELD_IRRELEVANT("They only confine it further, and no pass rests on them",
			       "apparmorProfile", "selinuxLabel", "rlimits"),
	ASSAY_FIELD_IRRELEVANT("They share out processor and disk time", "execCPUAffinity",
			       "ioPriority", "oomScoreAdj", "scheduler"),
	{ NULL },
};

static const struct assay_field_rule memory_fields[] = {
	ASSAY_FIELD_READ("limit", "swap"),
	ASSAY_FIELD_IRRELEVANT("They apply within the limit", "checkBeforeUpdate",
			       "disableOOMKiller", "kernel", "kernelTCP", "reservation",
			       "swappiness", "useHierarchy"),
	{ NULL },
};

static const struct assay_field_rule resource_fields[] = {
	ASSAY_FIELD_READ("unified"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("access", "allow", "major", "minor", "type")),
		"devices"),
	ASSAY_FIELD_PART(ASSAY_FACT_MEMORY_LIMIT, memory_fields, "memory"),
	ASSAY_FIELD_PART(ASSAY_FACT_PROCESS_LIMIT, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("limit")),
			 "pids"),
	ASSAY_FIELD_IRRELEVANT("They limit what no check asks about", "blockIO", "cpu",
			       "hugepageLimits", "network", "rdma"),
	{ NULL },
};

static const struct assay_field_rule linux_fields[] = {
	ASSAY_FIELD_READ("maskedPaths", "readonlyPaths"),
	ASSAY_FIELD_PART(NAMESPACES, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("type", "path")),
			 "namespaces"),
	ASSAY_FIELD_PART(ASSAY_FACT_ROOT,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("containerID", "hostID", "size")),
			 "uidMappings"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("path", "type", "major", "minor"),
				  ASSAY_FIELD_IRRELEVANT("A device is judged whoever may open it",
							 "fileMode", "uid", "gid")),
		"devices"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS | FACTS_LIMITS, resource_fields, "resources"),
	ASSAY_FIELD_PART(ASSAY_FACT_SYSCALL_FILTER, seccomp_fields, "seccomp"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_NETWORK, "gives it network devices of the host",
			   "netDevices"),
	ASSAY_FIELD_IRRELEVANT(
		"A mount is judged whoever may open its files, and with all below it",
		"gidMappings", "mountLabel", "rootfsPropagation"),
	ASSAY_FIELD_IRRELEVANT("Runtimes take only the settings of the sandbox's own namespaces",
			       "sysctl", "timeOffsets"),
	ASSAY_FIELD_IRRELEVANT("They place and schedule it", "cgroupsPath", "intelRdt",
			       "memoryPolicy", "personality"),
	{ NULL },
};

static const struct assay_field_rule config_fields[] = {
	ASSAY_FIELD_READ("ociVersion"),
	ASSAY_FIELD_PART(FACTS_PRIVILEGES | FACTS_SECRETS, process_fields, "process"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("path", "readonly")), "root"),
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_READ("destination", "options", "source", "type"),
			ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files",
					       "uidMappings", "gidMappings")),
		"mounts"),
	ASSAY_FIELD_PART(ASSAY_FACTS_ALL, linux_fields, "linux"),
	ASSAY_FIELD_PART(0, annotation_fields, "annotations"),
	ASSAY_FIELD_PART(ASSAY_FACTS_ALL,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_DOUBTS(
				 ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT |
					 ASSAY_FACT_NETWORK | FACTS_LIMITS,
				 "runs a program that can change its mounts, network and limits",
				 "prestart", "createRuntime", "createContainer", "startContainer",
				 "poststart", "poststop")),
			 "hooks"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "is for a virtual machine or a system other than Linux",
			   "vm", "windows", "solaris", "freebsd", "zos"),
	ASSAY_FIELD_IRRELEVANT("A name reaches nothing", "hostname", "domainname"),
	{ NULL },
};

/* File systems that a runtime makes afresh, with nothing of the host's files in them. */
static const char *const fresh_types[] = { "tmpfs",  "proc",   "sysfs",	  "devpts",
					   "mqueue", "cgroup", "cgroup2", NULL };

/* What engines write for each container or pod, and bind into it: a pattern for SOURCE:TARGET. An
 * id in the path is not enough, since job runners name their folders in the same way. */
#define ID "/[0-9a-f]{64}/"
#define POD "/pods/[0-9a-f-]{36}/"
static const char engine_files[] =
	"(?:" ID "(?:userdata/)?(hosts|hostname|resolv\\.conf|passwd|group):/etc/\\1"
	"|" ID "(?:userdata|mounts)/shm:/dev/shm"
	"|/(?:containers|sandboxes)" ID "shm:/dev/shm"
	"|" ID "userdata/\\.containerenv:/run/\\.containerenv"
	"|" POD "etc-hosts:/etc/hosts"
	"|" POD "containers/[^/]+/[0-9a-f]+:/dev/termination-log)\\z";

/* The character devices that runtimes allow every container. A minor of -1 is any. */
static const struct device {
	const char *path;
	int major, minor;
} standard_devices[] = {
	{ "/dev/null", 1, 3 },	  { "/dev/zero", 1, 5 },       { "/dev/full", 1, 7 },
	{ "/dev/random", 1, 8 },  { "/dev/urandom", 1, 9 },    { "/dev/tty", 5, 0 },
	{ "/dev/console", 5, 1 }, { "/dev/ptmx", 5, 2 },       { "/dev/pts", 136, -1 },
	{ "/dev/fuse", 10, 229 }, { "/dev/net/tun", 10, 200 },
};

static bool
recognises(const json_t *value)
{
	return json_object_get(value, "ociVersion") != NULL;
}

/* A namespace that is not listed is the host's. */
static enum assay_namespace
namespace_mode(struct reader *reader, unsigned fact, const json_t *config, const char *type)
{
	const json_t *entries =
		reader_get(reader, fact, config, "linux.namespaces", ASSAY_FIELD_GROUPS);
	enum assay_namespace mode = ASSAY_NAMESPACE_HOST;

	assay_json_each (entry, entries) {
		if (g_strcmp0(reader_text(reader, fact, entry, "type"), type) != 0)
			continue;

		const char *path = reader_text(reader, fact, entry, "path");

		if (path != NULL && *path)
			return g_str_has_prefix(path, "/proc/1/") ? ASSAY_NAMESPACE_HOST
								  : ASSAY_NAMESPACE_JOINED;
		mode = ASSAY_NAMESPACE_PRIVATE;
	}
	reader_cite(reader, config, "linux.namespaces");
	return mode;
}

static void
map_user(struct reader *reader, const json_t *config, double uid)
{
	const unsigned fact = ASSAY_FACT_ROOT;
	const json_t *ranges =
		reader_get(reader, fact, config, "linux.uidMappings", ASSAY_FIELD_GROUPS);
	bool has_root = json_array_size(ranges) == 0;
	double host_uid = -1;

	assay_json_each (range, ranges) {
		double offset = uid - reader_number(reader, fact, range, "containerID");
		double first = reader_number(reader, fact, range, "hostID");

		has_root |= first == 0;
		if (offset >= 0 && offset < reader_number(reader, fact, range, "size") &&
		    host_uid < 0)
			host_uid = first + offset;
	}
	reader_cite(reader, config, "linux.uidMappings");
	if (host_uid < 0 || host_uid > G_MAXUINT32)
		assay_sandbox_doubt(reader->sandbox, fact,
				    "No mapping shows which host user the uid stands for");
	if (assay_sandbox_doubt_of(reader->sandbox, fact) != NULL)
		return;
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_HOST_UID, (gint64)host_uid);
	assay_sandbox_set(reader->sandbox, fact, host_uid == 0);
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_USER_NAMESPACE, !has_root);
}

static void
read_user(struct reader *reader, const json_t *config)
{
	const unsigned fact = ASSAY_FACT_ROOT;
	enum assay_namespace mode = namespace_mode(reader, fact, config, "user");
	const json_t *written =
		reader_get(reader, fact, config, "process.user.uid", ASSAY_FIELD_NUMBER);
	double uid = json_number_value(written);

	if (written == NULL)
		reader_doubt(reader, fact, "is not set");
	if (written == NULL || !reader_set_uid(reader, uid))
		return;

	/* Rootless podman enters its user namespace first, and cannot set device rules. */
	bool rootless = assay_json_is(json_object_get(config, "annotations"),
				      "io.container.manager", "libpod") &&
			assay_json_at(config, "/linux/resources/devices") == NULL;

	if (mode == ASSAY_NAMESPACE_JOINED)
		assay_sandbox_doubt(reader->sandbox, fact,
				    "It joins a user namespace that was made elsewhere");
	else if (mode == ASSAY_NAMESPACE_PRIVATE)
		map_user(reader, config, uid);
	else if (uid == 0 && rootless)
		assay_sandbox_doubt(
			reader->sandbox, fact,
			"It is uid 0, but podman seems to be rootless, and the file does "
			"not show which host user that is");
	else
		assay_sandbox_set(reader->sandbox, fact, uid == 0);
}

static const struct device *
standard_device(const json_t *entry)
{
	gint64 major = -1, minor = -1;

	assay_json_integer(entry, "major", &major);
	assay_json_integer(entry, "minor", &minor);
	for (size_t i = 0; i < G_N_ELEMENTS(standard_devices); i++)
		if (assay_json_is(entry, "type", "c") && standard_devices[i].major == major &&
		    (standard_devices[i].minor < 0 || standard_devices[i].minor == minor))
			return &standard_devices[i];
	return NULL;
}

/* Later rules override earlier ones. Returns whether they allow every device of some type. */
static bool
read_device_rules(struct reader *reader, const json_t *config)
{
	const unsigned facts = ASSAY_FACT_PRIVILEGED | ASSAY_FACT_MOUNTS;
	const json_t *rules =
		reader_get(reader, facts, config, "linux.resources.devices", ASSAY_FIELD_GROUPS);
	const json_t *opened = NULL;
	bool every = false, closed = false;

	assay_json_each (rule, rules) {
		const char *access = reader_text(reader, facts, rule, "access");
		const char *type = reader_text(reader, facts, rule, "type");
		const json_t *major = reader_get(reader, facts, rule, "major", ASSAY_FIELD_NUMBER);
		bool any_major = major == NULL || json_number_value(major) < 0;
		bool any_type = type == NULL || g_strv_contains(ASSAY_LIST("a", ""), type);

		if (!reader_flag(reader, facts, rule, "allow")) {
			if (any_type && any_major && (!access || strspn(access, "rwm") == 3))
				opened = NULL, every = false, closed = true;
		} else if (g_strcmp0(access, "m") != 0 && standard_device(rule) == NULL) {
			opened = rule;
			every |= any_major || any_type;
		}
	}
	reader_cite(reader, opened ? opened : config, opened ? "allow" : "linux.resources.devices");
	if (opened != NULL)
		reader_doubt(reader, ASSAY_FACT_MOUNTS, "lets it open devices of the host");

	/* With no rule, crun allows every device. A user namespace allows making none. */
	if (!closed && assay_sandbox_find(reader->sandbox, ASSAY_FACT_CAPABILITIES, "MKNOD") &&
	    !assay_sandbox_is(reader->sandbox, ASSAY_FACT_USER_NAMESPACE, true))
		reader_doubt(reader, ASSAY_FACT_MOUNTS,
			     "does not refuse the devices that it can make with MKNOD");
	return every;
}

static void
read_privileges(struct reader *reader, const json_t *config)
{
	const json_t *sets = reader_get(reader, ASSAY_FACT_CAPABILITIES, config,
					"process.capabilities", ASSAY_FIELD_GROUP);

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_CAPABILITIES, true);
	if (sets == NULL)
		reader_doubt(reader, ASSAY_FACT_CAPABILITIES,
			     "is not set, which leaves it to the runtime");
	for (const char *const *set =
		     ASSAY_LIST("effective", "permitted", "bounding", "inheritable", "ambient");
	     *set; set++)
		confinement_add_capabilities(reader, reader_get(reader, ASSAY_FACT_CAPABILITIES,
								sets, *set, ASSAY_FIELD_TEXTS));
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES,
			  reader_flag(reader, ASSAY_FACT_NO_NEW_PRIVILEGES, config,
				      "process.noNewPrivileges"));
	confinement_read_seccomp(reader, reader_get(reader, ASSAY_FACT_SYSCALL_FILTER, config,
						    "linux.seccomp", ASSAY_FIELD_GROUP));

	/* Here the capabilities and the profile are spelt out, privileged or not. */
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_PRIVILEGED,
			  read_device_rules(reader, config) ||
				  assay_json_is(json_object_get(config, "annotations"),
						"io.podman.annotations.privileged", "TRUE"));
}

static bool
is_engine_file(const char *source, const char *target)
{
	if (source == NULL || target == NULL || strchr(target, ':') || strstr(source, ".."))
		return false;

	g_autofree char *mount = g_strconcat(source, ":", target, NULL);

	return g_regex_match_simple(engine_files, mount, G_REGEX_RAW, 0);
}

/* The kernel's own file systems show the host's settings, whichever namespace mounts them. */
static void
read_kernel_mount(struct reader *reader, const json_t *config, const char *type, const char *target)
{
	const json_t *masked = assay_json_at(config, "/linux/maskedPaths");
	const json_t *read_only = assay_json_at(config, "/linux/readonlyPaths");
	bool usual_proc = strcmp(type, "proc") == 0 && g_strcmp0(target, "/proc") == 0;

	if (json_array_size(masked) > PATHS_LIMIT || json_array_size(read_only) > PATHS_LIMIT) {
		assay_sandbox_doubt(reader->sandbox,
				    ASSAY_FACT_WRITABLE_KERNEL_SETTINGS | FACTS_LIMITS,
				    "It has over %d masked or read-only paths", PATHS_LIMIT);
		return;
	}
	if (usual_proc ? confinement_covers_kernel(masked, read_only)
		       : assay_json_holds(read_only, target ? target : "?"))
		return;
	if (usual_proc)
		reader_cite(reader, config, "linux.readonlyPaths");
	if (g_str_has_prefix(type, "cgroup"))
		reader_doubt(reader, FACTS_LIMITS, "lets it write to its own limits");
	else if (strcmp(type, "proc") == 0 || strcmp(type, "sysfs") == 0)
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, true);
}

static void
read_mount(struct reader *reader, const json_t *config, const json_t *mount)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;
	const char *type = reader_text(reader, fact, mount, "type");
	const char *target = reader_text(reader, fact, mount, "destination");
	const json_t *options = reader_get(reader, fact, mount, "options", ASSAY_FIELD_TEXTS);
	const char *source = reader_text(reader, fact, mount, "source");
	bool bind = type == NULL || g_strv_contains(ASSAY_LIST("bind", "rbind", "none", ""), type);
	bool read_only = false;

	assay_json_each (entry, options) {
		const char *option = json_string_value(entry);

		bind |= g_strv_contains(ASSAY_LIST("bind", "rbind"), option);
		if (g_strv_contains(ASSAY_LIST("ro", "rro", "rw", "rrw"), option))
			read_only = g_str_has_suffix(option, "ro");
	}
	if (path_is_root(target))
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT,
				    "A mount covers the root");
	if (bind && !is_engine_file(source, target)) {
		reader_add_mount(reader, ASSAY_MOUNT_BIND, source, target, read_only);
	} else if (!bind && !g_strv_contains(fresh_types, type)) {
		g_autofree char *joined = assay_json_join(options, ",");

		engine_add_volume(reader, &(struct engine_volume){ source, target, read_only, type,
								   source, joined });
	} else if (!bind && !read_only) {
		reader_cite(reader, mount, "options");
		read_kernel_mount(reader, config, type, target);
	}
}

/* The path is only what the device is called inside; its numbers say what it is. */
static void
read_device(struct reader *reader, const json_t *entry)
{
	const char *path = reader_text(reader, ASSAY_FACT_MOUNTS, entry, "path");
	const struct device *standard = standard_device(entry);
	g_autofree char *numbers = g_strdup_printf(
		"the device %.1s %.0f:%.0f", assay_json_string_or(entry, "type", "?"),
		json_number_value(json_object_get(entry, "major")),
		json_number_value(json_object_get(entry, "minor")));
	bool misnamed = assay_json_is(entry, "type", "b") ||
			json_number_value(json_object_get(entry, "major")) == 1;

	for (size_t i = 0; i < G_N_ELEMENTS(standard_devices); i++)
		misnamed |= g_strcmp0(standard_devices[i].path, path) == 0;
	if (standard != NULL)
		reader_add_mount(reader, ASSAY_MOUNT_DEVICE, standard->path, NULL, false);
	else
		reader_add_mount(reader, ASSAY_MOUNT_DEVICE, misnamed ? numbers : path,
				 misnamed ? path : NULL, false);
}

static void
read_files(struct reader *reader, const json_t *config)
{
	const unsigned fact = ASSAY_FACT_MOUNTS;
	bool read_only = reader_flag(reader, ASSAY_FACT_READ_ONLY_ROOT, config, "root.readonly");

	if (json_object_get(config, "root") == NULL)
		reader_doubt(reader, ASSAY_FACT_READ_ONLY_ROOT, "is not set");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT, read_only);
	reader_add_mount(reader, ASSAY_MOUNT_ROOT, reader_text(reader, fact, config, "root.path"),
			 "/", read_only);
	if (namespace_mode(reader, fact, config, "mount") != ASSAY_NAMESPACE_PRIVATE)
		assay_sandbox_doubt(reader->sandbox, fact | ASSAY_FACT_READ_ONLY_ROOT,
				    "It has no mount namespace of its own");
	assay_json_each (mount, reader_get(reader, fact, config, "mounts", ASSAY_FIELD_GROUPS))
		read_mount(reader, config, mount);
	assay_json_each (device,
			 reader_get(reader, fact, config, "linux.devices", ASSAY_FIELD_GROUPS))
		read_device(reader, device);
}

/* A cgroup v2 file that is set by name overrides the older field. */
static void
read_limit(struct reader *reader, enum assay_fact fact, const json_t *config, const char *path,
	   const char *file)
{
	const json_t *files =
		reader_get(reader, fact, config, "linux.resources.unified", ASSAY_FIELD_GROUP);
	const char *text = assay_json_string(files, file);
	double limit = reader_number(reader, fact, config, path);

	if (json_object_get(files, file) != NULL)
		reader_cite_key(reader, files, file);
	if (text == NULL && json_object_get(files, file) != NULL)
		reader_doubt(reader, fact, "cannot be read as text");
	reader_set_limit(reader, fact, text ? g_ascii_strtod(text, NULL) : limit);
}

/* Docker up to 27 calls itself back to connect the sandbox's own network namespace. */
static bool
is_dockers_hook(const json_t *hooks)
{
	const json_t *hook = json_array_get(hooks, 0);
	const char *path = assay_json_string_or(hook, "path", "");

	return json_array_size(hooks) == 1 &&
	       g_strcmp0(assay_json_string_at(hook, "/args/0"), "libnetwork-setkey") == 0 &&
	       (assay_text_matches("/proc/[0-9]*/exe", path) || g_str_has_suffix(path, "/dockerd"));
}

static void
cast_doubt(const struct assay_field_doubt *doubt, void *reader)
{
	if (doubt->why == NULL || strcmp(doubt->key, "prestart") != 0 ||
	    !is_dockers_hook(json_object_get(doubt->parent, doubt->key)))
		reader_cast_doubt(doubt, reader);
}

/* Any runtime can run a bundle. An engine that made it has its files in its own folder. */
static void
read_runtime(struct reader *reader, const json_t *config)
{
	const char *root = assay_json_string_at(config, "/root/path");
	const struct engine *engine =
		root && *root ? engine_find(reader->survey, true, root) : NULL;

	assay_json_each (mount, json_object_get(config, "mounts"))
		if (engine == NULL && assay_json_is(mount, "destination", "/etc/hostname"))
			engine = engine_find(reader->survey, false,
					     assay_json_string_or(mount, "source", "?"));
	if (engine == NULL || engine->runtime == NULL || engine->folder == NULL) {
		assay_sandbox_doubt(
			reader->sandbox, ASSAY_FACT_ISOLATION,
			"A config.json does not name its runtime; supply the engine's "
			"\"info\" output with it, or the container's \"inspect\" output");
		return;
	}
	engine_set_runtime(reader, engine, NULL);
	assay_sandbox_take_word(reader->sandbox, ASSAY_FACT_ISOLATION,
				"This assumes that it was not started with another runtime");
}

static bool
read_config(struct survey *survey, const struct capture_item *item, GError **error)
{
	const json_t *config = item->value;

	if (!json_is_object(json_object_get(config, "process")) ||
	    !json_is_object(json_object_get(config, "linux")))
		return assay_fail(error, "this OCI file lacks \"process\" or \"linux\"; supply the "
					 "whole config.json of a Linux container");

	reader_auto own = reader_start(survey, item, item->input->path, "oci");
	struct reader *reader = &own;

	read_runtime(reader, config);
	read_user(reader, config);
	read_privileges(reader, config);
	read_files(reader, config);
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NETWORK,
			  namespace_mode(reader, ASSAY_FACT_NETWORK, config, "network"));
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_PID,
			  namespace_mode(reader, ASSAY_FACT_PID, config, "pid"));
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_IPC,
			  namespace_mode(reader, ASSAY_FACT_IPC, config, "ipc"));
	reader_add_variables(reader, reader_get(reader, ASSAY_FACT_ENVIRONMENT, config,
						"process.env", ASSAY_FIELD_TEXTS));
	assay_sandbox_caveat(
		reader->sandbox, ASSAY_FACT_SECRETS,
		"The file does not show descriptors that are passed with --preserve-fds");
	read_limit(reader, ASSAY_FACT_MEMORY_LIMIT, config, "linux.resources.memory.limit",
		   "memory.max");
	read_limit(reader, ASSAY_FACT_PROCESS_LIMIT, config, "linux.resources.pids.limit",
		   "pids.max");
	engine_read_swap(reader, config, "linux.resources.memory.swap");
	assay_field_table_walk(config_fields, config, ASSAY_FACTS_ALL, cast_doubt, reader);
	reader_emit(reader, item->line);
	return true;
}

const struct format oci_format = { "oci",
				   NULL,
				   recognises,
				   FORMAT_TABLES(config_fields),
				   read_config,
				   ASSAY_LIST("*.json"),
				   .keys = ASSAY_LIST("ociVersion") };
