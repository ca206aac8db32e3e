#include "mounts.h"

#include <assay/plugin.h>
#include <assay/text.h>

#include <fnmatch.h>
#include <string.h>

/* Stands for the folder to which a relative source is relative. */
#define ELSEWHERE "/?/?/?"

/* What programs need in order to run, harmless if it cannot be written. */
static const char *const system_files[] = {
	"/usr",
	"/bin",
	"/sbin",
	"/lib",
	"/lib32",
	"/lib64",
	"/nix/store",
	"/etc/alternatives",
	"/etc/ssl/certs",
	"/etc/ca-certificates",
	"/etc/hosts",
	"/etc/ld.so.cache",
	"/etc/localtime",
	"/etc/nsswitch.conf",
	"/etc/timezone",
	"/etc/resolv.conf",
	NULL,
};

static const char *const harmless_devices[] = { "/dev/null",   "/dev/zero",    "/dev/full",
						"/dev/random", "/dev/urandom", NULL };

/* No workspace lies within these. */
static const char *const sensitive_trees[] = {
	"/boot",
	"/dev",
	"/etc",
	"/proc",
	"/run",
	"/sys",
	"/var/lib/containerd",
	"/var/lib/containers",
	"/var/lib/docker",
	"/var/lib/kubelet",
	"/var/log",
	"/var/run",
	"/var/spool",
	NULL,
};

/* A workspace may lie within these, but is never the whole of one. */
static const char *const sensitive_folders[] = {
	"/",	    "/home",	"/home/*",   "/Users",	    "/Users/*", "/root",
	"/media",   "/mnt",	"/opt",	     "/srv",	    "/tmp",	"/var",
	"/var/lib", "/var/tmp", "/var/home", "/var/home/*", NULL,
};

static const char *const sensitive_names[] = { ".aws",	 ".azure",   ".config", ".docker",
					       ".gnupg", ".kube",    ".netrc",	".ssh",
					       "*.sock", "*.socket", NULL };

bool
globs_match(const json_t *globs, const char *text)
{
	assay_json_each (glob, globs)
		if (assay_text_matches(json_string_value(glob), text))
			return true;
	return false;
}

static bool
is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return strncmp(path, folder, length) == 0 &&
	       (length == 1 || path[length] == '\0' || path[length] == '/');
}

static bool
is_within_any(const char *path, const char *const *folders)
{
	for (; *folders; folders++)
		if (is_within(path, *folders))
			return true;
	return false;
}

static bool
fits_any(const char *path, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, path, FNM_PATHNAME) == 0)
			return true;
	return false;
}

/* An absolute path with no ".", ".." or doubled slash. */
static char *
normal_path(const char *path)
{
	g_autofree char *at_home = NULL;

	if (*path == '~' || is_within(path, "$HOME") || is_within(path, "${HOME}"))
		path = at_home = g_strconcat("/home/~", path + strcspn(path, "/"), NULL);
	while (g_str_has_prefix(path, "//"))
		path++;
	return g_canonicalize_filename(path, ELSEWHERE);
}

static bool
is_sensitive(const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);

	for (char **name = names; *name; name++)
		if (fits_any(*name, sensitive_names))
			return true;
	return is_within_any(path, sensitive_trees) || is_within_any(path, system_files) ||
	       fits_any(path, sensitive_folders);
}

static bool
is_protected(const char *path, const json_t *settings)
{
	assay_json_each (entry, json_object_get(settings, "protected")) {
		g_autofree char *folder = normal_path(json_string_value(entry));

		if (is_within(path, folder) || is_within(folder, path))
			return true;
	}
	return false;
}

static bool
is_workspace(const json_t *mount, const json_t *settings)
{
	g_autofree char *target = normal_path(assay_json_string_or(mount, "target", "/"));

	assay_json_each (entry, json_object_get(settings, "workspace")) {
		g_autofree char *workspace = normal_path(json_string_value(entry));

		if (strcmp(target, workspace) == 0)
			return true;
	}
	return false;
}

static enum mount_standing
host_path_standing(const json_t *mount, const char *source, const json_t *settings)
{
	g_autofree char *path = normal_path(source);
	bool relative = g_str_has_prefix(path, "/?");
	bool read_only = assay_json_true(mount, "read_only");

	if (is_protected(path, settings))
		return MOUNT_EXPOSED;
	if (globs_match(json_object_get(settings, "permitted"), relative ? source : path))
		return MOUNT_PERMITTED;

	/* A node's folder is shared with every pod that lands there, so it is no workspace. */
	if (assay_json_is(mount, "kind", "node"))
		return MOUNT_EXPOSED;
	if (g_strv_contains(harmless_devices, path) ||
	    (read_only && is_within_any(path, system_files)))
		return MOUNT_ORDINARY;

	/* Engines keep the root file systems of their containers in their own folders. */
	if (assay_json_is(mount, "kind", "root") &&
	    (g_str_has_suffix(path, "/merged") || g_str_has_suffix(path, "/rootfs")) &&
	    !is_within(path, "/proc"))
		return MOUNT_ORDINARY;
	if (*source != '/' && strstr(source, "..") != NULL)
		return MOUNT_UNCLEAR;
	if (assay_json_is(mount, "kind", "device") || is_sensitive(path))
		return MOUNT_EXPOSED;

	/* A shell variable could stand for any folder, and a Windows path is not understood. */
	if (strpbrk(strrchr(path, '/'), "$`\\") != NULL)
		return MOUNT_UNCLEAR;
	if (assay_json_is(mount, "kind", "root") || is_workspace(mount, settings))
		return MOUNT_ORDINARY;
	return read_only ? MOUNT_UNCLEAR : MOUNT_EXPOSED;
}

enum mount_standing
mount_standing(const json_t *mount, const json_t *settings)
{
	const char *source = assay_json_string_or(mount, "source", "");

	if (*source == '\0')
		return MOUNT_UNCLEAR;
	if (!assay_json_is(mount, "kind", "volume"))
		return host_path_standing(mount, source, settings);

	/* A volume may be a host folder under another name. */
	return globs_match(json_object_get(settings, "permitted"), source) ? MOUNT_PERMITTED
									   : MOUNT_UNCLEAR;
}

bool
mount_includes(const json_t *mount, const char *path)
{
	g_autofree char *source = normal_path(assay_json_string_or(mount, "source", ""));

	return !assay_json_is(mount, "kind", "volume") && is_within(path, source);
}

bool
mount_is_engine_socket(const json_t *mount)
{
	g_autofree char *name = g_path_get_basename(assay_json_string_or(mount, "source", ""));

	return g_strv_contains(
		ASSAY_LIST("docker.sock", "containerd.sock", "podman.sock", "crio.sock"), name);
}

bool
mount_keeps_writes(const json_t *mount, const json_t *settings)
{
	g_autofree char *source = normal_path(assay_json_string_or(mount, "source", ""));

	return json_is_false(json_object_get(mount, "read_only")) &&
	       !assay_json_is(mount, "kind", "device") && !is_within(source, "/proc") &&
	       !g_strv_contains(harmless_devices, source) && !is_workspace(mount, settings);
}

void
mount_describe(const json_t *mount, json_t *list)
{
	const char *target = assay_json_string(mount, "target");

	json_array_append_new(
		list, assay_json_format("%s%s%s%s%s",
					assay_json_is(mount, "kind", "volume") ? "the volume " : "",
					assay_json_string_or(mount, "source", ""),
					target ? " at " : "", target ? target : "",
					assay_json_true(mount, "read_only") ? " (read-only)" : ""));
}
