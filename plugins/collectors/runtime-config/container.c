#include "container.h"

#include <string.h>

#define MOUNT_LIMIT 4096
#define PATH_LIMIT 4096
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-"

static const char *const facts[] = { "root",
				     "privileged",
				     "capabilities",
				     "no_new_privileges",
				     "syscall_filter",
				     "read_only_root",
				     "network",
				     "pid",
				     "ipc",
				     "mounts",
				     "environment",
				     "secrets",
				     "memory_limit",
				     "process_limit",
				     NULL };
static const char *const lists[] = { "capabilities", "mounts", "environment", "secrets", NULL };

/* Docker's and containerd's. podman and CRI-O grant a few less. */
static const char *const default_capabilities[] = {
	"CHOWN",   "DAC_OVERRIDE", "SETUID", "SETGID",	    "FOWNER",		"NET_RAW",
	"KILL",	   "SYS_CHROOT",   "MKNOD",  "AUDIT_WRITE", "NET_BIND_SERVICE", "FSETID",
	"SETFCAP", "SETPCAP",	   NULL,
};

json_t *
container_new(const char *name, const char *format)
{
	json_t *container = json_object();

	assay_json_set(container, "name", name);
	assay_json_set(container, "format", format);
	for (const char *const *list = lists; *list; list++)
		json_object_set_new(container, *list, json_array());
	return container;
}

static json_t *
without_repeats(const json_t *list)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	json_t *distinct = json_array();

	assay_json_each (item, list)
		if (g_hash_table_add(seen, json_is_string(item) ? g_strdup(json_string_value(item))
								: assay_json_dump(item, 0)))
			json_array_append(distinct, item);
	return distinct;
}

void
container_emit(const struct capture_item *item, json_t *container)
{
	for (const char *const *name = lists; *name; name++) {
		const json_t *list = json_object_get(container, *name);

		if (json_array_size(list) > 1)
			json_object_set_new(container, *name, without_repeats(list));
		else if (json_array_size(list) == 0 && container_doubts(container, *name))
			json_object_del(container, *name);
	}
	capture_emit(item, "runtime.container", container);
}

void
container_doubt(json_t *container, const char *fact, const char *why_format, ...)
{
	va_list arguments;

	if (container_doubts(container, fact))
		return;
	va_start(arguments, why_format);
	g_autofree char *why = g_strdup_vprintf(why_format, arguments);
	va_end(arguments);
	assay_json_set(assay_json_ensure(container, "unknown", json_object), fact, why);
}

void
container_doubt_all(json_t *container, const char *why)
{
	for (const char *const *fact = facts; *fact; fact++)
		container_doubt(container, *fact, "%s", why);
}

bool
container_doubts(const json_t *container, const char *fact)
{
	return json_object_get(json_object_get(container, "unknown"), fact) != NULL;
}

json_t *
container_field(json_t *container, const char *fact, const json_t *root, const char *path,
		enum field_type type)
{
	bool mistyped = false;
	json_t *value = field_get(root, path, type, &mistyped);

	if (mistyped)
		container_doubt(container, fact, "\"%s\" cannot be read as %s", path,
				field_type_name(type));
	return value;
}

const char *
container_text(json_t *container, const char *fact, const json_t *root, const char *path)
{
	return json_string_value(container_field(container, fact, root, path, FIELD_TEXT));
}

bool
container_flag(json_t *container, const char *fact, const json_t *root, const char *path)
{
	return container_field(container, fact, root, path, FIELD_FLAG) == json_true();
}

void
container_set_flag(json_t *container, const char *fact, bool value)
{
	if (!container_doubts(container, fact))
		json_object_set_new(container, fact, json_boolean(value));
}

void
container_set_text(json_t *container, const char *fact, const char *value)
{
	if (!container_doubts(container, fact))
		assay_json_set(container, fact, value);
}

void
container_set_limit(json_t *container, const char *fact, double limit)
{
	/* The kernel's highest pid, and a pebibyte. */
	double beyond = strcmp(fact, "process_limit") == 0 ? 0x1p22 : 0x1p50;

	if (!container_doubts(container, fact))
		json_object_set_new(
			container, fact,
			json_integer(limit > 0 && limit < beyond ? (json_int_t)limit : 0));
}

bool
container_set_uid(json_t *container, double uid)
{
	/* Some runtimes have let a larger number wrap round to root. */
	if (uid < 0 || uid > G_MAXINT32) {
		container_doubt(container, "root", "The user id is out of range");
		return false;
	}
	json_object_set_new(container, "uid", json_integer((json_int_t)uid));
	container_set_flag(container, "root", uid == 0);
	return true;
}

void
container_set_privileged(json_t *container, bool privileged)
{
	if (!privileged) {
		container_set_flag(container, "privileged", false);
		return;
	}
	json_object_set_new(container, "privileged", json_true());
	json_object_set_new(container, "capabilities", json_pack("[s]", "ALL"));
	json_object_set_new(container, "syscall_filter", json_false());
}

char *
container_capability_name(const char *written)
{
	return g_ascii_strup(written + (g_ascii_strncasecmp(written, "CAP_", 4) == 0 ? 4 : 0), -1);
}

void
container_add_capabilities(json_t *container, const json_t *names)
{
	assay_json_each (written, names) {
		g_autofree char *name = container_capability_name(json_string_value(written));

		assay_json_append(json_object_get(container, "capabilities"), name);
	}
}

/* Kubernetes runtimes put CAP_ before each name, so there "CAP_KILL" drops nothing. */
static bool
is_dropped(const json_t *container, const json_t *drop, const char *capability)
{
	bool literal = assay_json_is(container, "format", "kubernetes");

	assay_json_each (entry, drop) {
		const char *name = json_string_value(entry);

		if (g_ascii_strcasecmp(name, "ALL") == 0)
			return true;
		if (!literal && g_ascii_strncasecmp(name, "CAP_", 4) == 0)
			name += 4;
		if (g_ascii_strcasecmp(name, capability) == 0)
			return true;
	}
	return false;
}

void
container_grant_capabilities(json_t *container, const json_t *add, const json_t *drop)
{
	container_add_capabilities(container, add);
	if (container_doubts(container, "capabilities"))
		return;
	for (const char *const *name = default_capabilities; *name; name++)
		if (!is_dropped(container, drop, *name))
			assay_json_append(json_object_get(container, "capabilities"), *name);
}

static bool
action_refuses(json_t *container, const char *action)
{
	if (action == NULL)
		return false;
	if (g_strv_contains(ASSAY_LIST("SCMP_ACT_ERRNO", "SCMP_ACT_TRAP", "SCMP_ACT_KILL",
				       "SCMP_ACT_KILL_PROCESS", "SCMP_ACT_KILL_THREAD"),
			    action))
		return true;
	if (!g_strv_contains(ASSAY_LIST("SCMP_ACT_ALLOW", "SCMP_ACT_LOG", ""), action))
		container_doubt(container, "syscall_filter",
				"The seccomp profile leaves the decision to another program, or "
				"has an action that is not understood");
	return false;
}

void
container_set_seccomp(json_t *container, const json_t *profile)
{
	static const char fact[] = "syscall_filter";
	const char *fallback = container_text(container, fact, profile, "defaultAction");
	const json_t *rules = container_field(container, fact, profile, "syscalls", FIELD_GROUPS);
	bool refuses = action_refuses(container, fallback);

	if (json_array_size(rules) > 0 && (fallback == NULL || *fallback == '\0'))
		container_doubt(container, fact, "The seccomp profile has no default action");
	assay_json_each (rule, rules)
		if (!refuses && (assay_json_string(rule, "name") != NULL ||
				 json_array_size(json_object_get(rule, "names")) > 0))
			refuses = action_refuses(container,
						 container_text(container, fact, rule, "action"));
	container_set_flag(container, fact, refuses);
}

void
container_add_mount(json_t *container, const char *kind, const char *source, const char *target,
		    bool read_only)
{
	json_t *mounts = json_object_get(container, "mounts");

	if (source == NULL || *source == '\0') {
		container_doubt(container, "mounts", "A mount has no source");
		return;
	}
	if (json_array_size(mounts) >= MOUNT_LIMIT || strnlen(source, PATH_LIMIT) == PATH_LIMIT) {
		container_doubt(container, "mounts",
				"There are over %d mounts, or a path has over %d bytes",
				MOUNT_LIMIT, PATH_LIMIT);
		return;
	}

	json_t *mount = json_pack("{s:s}", "kind", kind);

	assay_json_set(mount, "source", source);
	assay_json_set(mount, "target", target);
	json_object_set_new(mount, "read_only", json_boolean(read_only));
	json_array_append_new(mounts, mount);
}

void
container_add_variable(json_t *container, const char *entry)
{
	size_t length = strspn(entry, NAME_CHARACTERS);

	/* What is not a name may be a value that lost its name. */
	if (length == 0 || (entry[length] != '\0' && entry[length] != '='))
		container_doubt(container, "environment", "A variable has no ordinary name");
	else if (strcmp(entry + length, "=") != 0)
		json_array_append_new(json_object_get(container, "environment"),
				      json_stringn_nocheck(entry, length));
}

void
container_add_variables(json_t *container, const json_t *entries)
{
	assay_json_each (entry, entries)
		container_add_variable(container, json_string_value(entry));
}

void
container_add_secret(json_t *container, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *secret = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	assay_json_append(json_object_get(container, "secrets"), secret);
}
