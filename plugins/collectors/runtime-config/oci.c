/* An OCI bundle's config.json, as runc, crun and runsc take it. */
#include "container.h"
#include "formats.h"

#include <assay/text.h>

#include <string.h>

/* File systems that a runtime makes afresh, with nothing of the host's files in them. */
static const char *const fresh_types[] = { "tmpfs",  "proc",   "sysfs",	  "devpts",
					   "mqueue", "cgroup", "cgroup2", NULL };

/* What engines write for each container, and bind into it. */
static const char *const engine_targets[] = {
	"/etc/hosts", "/etc/hostname",	      "/etc/resolv.conf",   "/etc/passwd", "/etc/group",
	"/dev/shm",   "/dev/termination-log", "/run/.containerenv", NULL,
};

bool
oci_recognises(const json_t *value)
{
	return json_object_get(value, "ociVersion") != NULL;
}

/* A namespace that is not listed is the host's. */
static const char *
namespace_mode(json_t *container, const char *fact, const json_t *config, const char *type)
{
	const char *mode = "host";

	assay_json_each (
		entry, container_field(container, fact, config, "linux.namespaces", FIELD_GROUPS)) {
		if (g_strcmp0(container_text(container, fact, entry, "type"), type) != 0)
			continue;

		const char *path = container_text(container, fact, entry, "path");

		if (path != NULL && *path)
			return g_str_has_prefix(path, "/proc/1/") ? "host" : "joined";
		mode = "private";
	}
	return mode;
}

static double
number(json_t *container, const char *fact, const json_t *root, const char *path)
{
	return json_number_value(container_field(container, fact, root, path, FIELD_NUMBER));
}

static void
map_user(json_t *container, const json_t *config, double uid)
{
	assay_json_each (range, container_field(container, "root", config, "linux.uidMappings",
						FIELD_GROUPS)) {
		double offset = uid - number(container, "root", range, "containerID");
		double host_uid = number(container, "root", range, "hostID") + offset;

		if (offset < 0 || offset >= number(container, "root", range, "size") ||
		    host_uid < 0 || host_uid > G_MAXUINT32 || container_doubts(container, "root"))
			continue;
		json_object_set_new(container, "host_uid", json_integer((json_int_t)host_uid));
		container_set_flag(container, "root", host_uid == 0);
		return;
	}
	container_doubt(container, "root", "No mapping shows which host user the uid stands for");
}

static void
read_user(json_t *container, const json_t *config)
{
	const json_t *uid =
		container_field(container, "root", config, "process.user.uid", FIELD_NUMBER);
	bool mapped = strcmp(namespace_mode(container, "root", config, "user"), "host") != 0;

	if (uid == NULL)
		container_doubt(container, "root", "\"process.user.uid\" is not set");
	if (uid == NULL || !container_set_uid(container, json_number_value(uid)))
		return;
	if (mapped) {
		json_object_del(container, "root");
		map_user(container, config, json_number_value(uid));
	} else if (json_number_value(uid) == 0 &&
		   assay_json_is(json_object_get(config, "annotations"), "io.container.manager",
				 "libpod") &&
		   assay_json_at(config, "/linux/resources/devices") == NULL) {
		/* Rootless podman enters its user namespace first, and cannot set device rules. */
		json_object_del(container, "root");
		container_doubt(
			container, "root",
			"It is uid 0, but podman seems to be rootless, and the file does not "
			"show which host user that is");
	}
}

/* Later rules override earlier ones. */
static bool
allows_every_device(json_t *container, const json_t *config)
{
	bool allowed = false;

	assay_json_each (rule, container_field(container, "privileged", config,
					       "linux.resources.devices", FIELD_GROUPS)) {
		const char *access = container_text(container, "privileged", rule, "access");
		const json_t *major =
			container_field(container, "privileged", rule, "major", FIELD_NUMBER);
		bool allows = container_flag(container, "privileged", rule, "allow");

		if ((major != NULL && json_number_value(major) >= 0) || !g_strcmp0(access, "m"))
			continue;
		if (allows || strcmp(assay_json_string_or(rule, "type", "a"), "a") == 0)
			allowed = allows;
	}
	return allowed;
}

static void
read_privileges(json_t *container, const json_t *config)
{
	const json_t *sets = container_field(container, "capabilities", config,
					     "process.capabilities", FIELD_GROUP);

	if (sets == NULL)
		container_doubt(
			container, "capabilities",
			"\"process.capabilities\" is not set, which leaves it to the runtime");
	for (const char *const *set =
		     ASSAY_LIST("effective", "permitted", "bounding", "inheritable", "ambient");
	     *set; set++)
		container_add_capabilities(container, container_field(container, "capabilities",
								      sets, *set, FIELD_TEXTS));
	container_set_flag(
		container, "no_new_privileges",
		container_flag(container, "no_new_privileges", config, "process.noNewPrivileges"));
	container_set_seccomp(container, container_field(container, "syscall_filter", config,
							 "linux.seccomp", FIELD_GROUP));

	bool privileged = allows_every_device(container, config) ||
			  assay_json_is(json_object_get(config, "annotations"),
					"io.podman.annotations.privileged", "TRUE");

	/* Here the capabilities and the profile are spelt out, privileged or not. */
	container_set_flag(container, "privileged", privileged);
}

/* Such a file lies in a folder named by the id of the container or its pod. */
static bool
is_engine_file(const char *source, const char *target)
{
	if (source == NULL || target == NULL || !g_strv_contains(engine_targets, target) ||
	    strstr(source, "..") != NULL)
		return false;
	for (const char *at = strchr(source, '/'); at; at = strchr(at + 1, '/')) {
		size_t length = strspn(at + 1, "0123456789abcdef-");

		if ((length == 64 || length == 36) && at[length + 1] == '/')
			return true;
	}
	return false;
}

static void
read_mount(json_t *container, const json_t *mount)
{
	const char *type = container_text(container, "mounts", mount, "type");
	const char *source = container_text(container, "mounts", mount, "source");
	const char *target = container_text(container, "mounts", mount, "destination");
	bool bind = type == NULL || g_strv_contains(ASSAY_LIST("bind", "rbind", "none", ""), type);
	bool read_only = false;

	assay_json_each (entry,
			 container_field(container, "mounts", mount, "options", FIELD_TEXTS)) {
		const char *option = json_string_value(entry);

		bind |= g_strv_contains(ASSAY_LIST("bind", "rbind"), option);
		if (g_strv_contains(ASSAY_LIST("ro", "rro", "rw", "rrw"), option))
			read_only = g_str_has_suffix(option, "ro");
	}
	if (bind ? is_engine_file(source, target) : g_strv_contains(fresh_types, type))
		return;
	container_add_mount(container, bind ? "bind" : "volume", source, target, read_only);
}

static void
read_files(json_t *container, const json_t *config)
{
	bool read_only = container_flag(container, "read_only_root", config, "root.readonly");

	if (json_object_get(config, "root") == NULL)
		container_doubt(container, "read_only_root", "\"root\" is not set");
	container_set_flag(container, "read_only_root", read_only);
	container_add_mount(container, "root",
			    container_text(container, "mounts", config, "root.path"), "/",
			    read_only);
	if (strcmp(namespace_mode(container, "mounts", config, "mount"), "private") != 0)
		container_doubt(container, "mounts", "It has no mount namespace of its own");
	assay_json_each (mount,
			 container_field(container, "mounts", config, "mounts", FIELD_GROUPS)) {
		read_mount(container, mount);
		if (assay_json_is(mount, "destination", "/")) {
			json_object_del(container, "read_only_root");
			container_doubt(container, "read_only_root", "A mount covers the root");
		}
	}
	assay_json_each (
		device, container_field(container, "mounts", config, "linux.devices", FIELD_GROUPS))
		container_add_mount(container, "device",
				    container_text(container, "mounts", device, "path"), NULL,
				    false);
}

/* A cgroup v2 file that is set by name overrides the older field. */
static void
read_limit(json_t *container, const char *fact, const json_t *config, const char *path,
	   const char *file)
{
	const json_t *files =
		container_field(container, fact, config, "linux.resources.unified", FIELD_GROUP);
	const char *text = assay_json_string(files, file);
	double limit = number(container, fact, config, path);

	if (text == NULL && json_object_get(files, file) != NULL)
		container_doubt(container, fact, "\"%s\" cannot be read as text", file);
	container_set_limit(container, fact, text ? g_ascii_strtod(text, NULL) : limit);
}

bool
oci_read(const struct capture_item *item, GError **error)
{
	const json_t *config = item->value;
	const json_t *process = json_object_get(config, "process");
	const json_t *platform = json_object_get(config, "linux");

	if (!json_is_object(process) || !json_is_object(platform))
		return assay_fail(error, "this OCI file lacks \"process\" or \"linux\"; supply the "
					 "whole config.json of a Linux container");

	json_t *container = container_new(item->input->path, "oci");

	read_user(container, config);
	read_privileges(container, config);
	read_files(container, config);
	for (const char *const *type = ASSAY_LIST("network", "pid", "ipc"); *type; type++)
		container_set_text(container, *type,
				   namespace_mode(container, *type, config, *type));
	container_add_variables(container, container_field(container, "environment", config,
							   "process.env", FIELD_TEXTS));
	read_limit(container, "memory_limit", config, "linux.resources.memory.limit", "memory.max");
	read_limit(container, "process_limit", config, "linux.resources.pids.limit", "pids.max");
	container_emit(item, container);
	return true;
}
