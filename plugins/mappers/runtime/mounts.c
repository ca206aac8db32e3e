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

/* The parts of those in which a site keeps its own settings, data and programs' sources. */
static const char *const site_files[] = { "/usr/home", "/usr/local/etc", "/usr/local/var",
					  "/usr/src", NULL };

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

/* Where WSL, Docker Desktop and macOS show the whole of a disk. */
static const char *const disk_roots[] = { "/mnt/[a-z]", "/host_mnt/[a-z]",	"/host_mnt",
					  "/private",	"/System/Volumes/Data", NULL };

static const char *const sensitive_names[] = { ".aws",	 ".azure",   ".config", ".docker",
					       ".gnupg", ".kube",    ".netrc",	".ssh",
					       "*.sock", "*.socket", NULL };

/* Where engines and service managers listen. Whoever can connect there can act as the host, and a
 * read-only mount does not stop a connection. A "*" is one name. */
static const char *const control_places[] = {
	"/run/docker",
	"/run/docker.sock",
	"/run/containerd",
	"/run/podman",
	"/run/crio",
	"/run/k3s",
	"/run/k0s",
	"/run/buildkit",
	"/run/dbus",
	"/run/systemd/private",
	"/run/libvirt",
	"/run/incus",
	"/run/lxd",
	"/run/cri-dockerd",
	"/run/host-services",
	"/run/screen",
	"/nix/var/nix/daemon-socket",
	"/tmp/.X11-unix",
	"/tmp/tmux-*",
	"/var/snap/docker",
	"/home/*/.lima",
	"/home/*/.local/share/containers",
	"/Users/*/.lima",
	"/Users/*/.orbstack",
	"/Users/*/.local/share/containers",
	"/run/user/*",
	"/tmp/podman-run-*",
	"/var/lib/docker",
	"/var/lib/containerd",
	"/var/lib/containers",
	"/var/lib/kubelet",
	"/var/lib/lxd",
	"/var/lib/incus",
	"/var/snap/lxd",
	"/var/snap/microk8s",
	"/home/*/.docker",
	"/home/*/.colima",
	"/home/*/.rd",
	"/Users/*/.docker",
	"/Users/*/.colima",
	"/Users/*/.rd",
	"/root/.docker",
	"/proc/*/root",
	NULL,
};

/* What the host runs, or takes its orders from. */
static const char *const control_files[] = { "/etc",  "/boot",	    "/proc", "/sys",
					     "/root", "/var/spool", NULL };

/* A user's shell and session run what is in these, or in the folders above them. */
#define AT_HOME(name) "/home/*" name, "/Users/*" name
static const char *const start_up_files[] = {
	"/",
	"/home",
	"/Users",
	"/var",
	"/run",
	"/var/run",
	AT_HOME(""),
	AT_HOME("/.*rc"),
	AT_HOME("/.*profile"),
	AT_HOME("/.zshenv"),
	AT_HOME("/.gitconfig"),
	AT_HOME("/.ssh"),
	AT_HOME("/.ssh/*"),
	AT_HOME("/.config"),
	AT_HOME("/.config/autostart"),
	AT_HOME("/.config/systemd"),
	AT_HOME("/.local"),
	AT_HOME("/.local/bin"),
	AT_HOME("/bin"),
	AT_HOME("/Library"),
	AT_HOME("/Library/LaunchAgents"),
	NULL,
};

/* Devices that compute, or that give it something of its own. Any other may be a disk or memory. */
static const char *const bounded_devices[] = {
	"a GPU",      "/dev/nvidia*", "/dev/nvidia-caps/*", "/dev/dri",
	"/dev/dri/*", "/dev/kfd",     "/dev/accel*",	    "/dev/kvm",
	"/dev/fuse",  "/dev/net/tun", "/dev/snd",	    "/dev/snd/*",
	"/dev/shm",   "/dev/shm/*",   "/dev/mqueue",	    "nvidia.com/gpu=*",
	NULL,
};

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
	else if (is_within(path, "$XDG_RUNTIME_DIR") || is_within(path, "${XDG_RUNTIME_DIR}"))
		path = at_home = g_strconcat("/run/user/~", path + strcspn(path, "/"), NULL);
	while (g_str_has_prefix(path, "//"))
		path++;
	return g_canonicalize_filename(path, ELSEWHERE);
}

/* The rest of a normal path, from the root of the disk that it is on. */
static const char *
on_its_disk(const char *path)
{
	for (const char *const *root = disk_roots; *root; root++) {
		const char *rest = path;

		if (fnmatch(*root, path, FNM_PATHNAME | FNM_LEADING_DIR) != 0)
			continue;
		for (const char *slash = *root; (slash = strchr(slash, '/')); slash++)
			rest += 1 + strcspn(rest + 1, "/");
		return *rest ? rest : "/";
	}
	return path;
}

static bool
has_sensitive_name(const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);

	for (char **name = names; *name; name++)
		if (fits_any(*name, sensitive_names))
			return true;
	return false;
}

static bool
is_sensitive(const char *path)
{
	return has_sensitive_name(path) || is_within_any(path, sensitive_trees) ||
	       is_within_any(path, system_files) ||
	       fits_any(on_its_disk(path), sensitive_folders) ||
	       is_within_any(path, ASSAY_LIST("/private/etc", "/private/var/run"));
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
is_workspace(const struct assay_item *mount, const json_t *settings)
{
	g_autofree char *target = normal_path(mount->target ? mount->target : "/");

	assay_json_each (entry, json_object_get(settings, "workspace")) {
		g_autofree char *workspace = normal_path(json_string_value(entry));

		if (strcmp(target, workspace) == 0)
			return true;
	}
	return false;
}

/* Engines keep the root file systems of their containers in their own folders. */
static bool
is_engines_root(const struct assay_item *mount, const char *path)
{
	return mount->kind == ASSAY_MOUNT_ROOT && !is_within(path, "/proc") &&
	       (g_str_has_suffix(path, "/merged") || g_str_has_suffix(path, "/rootfs"));
}

enum exposure
mount_exposure(const struct assay_item *mount, const json_t *settings)
{
	const json_t *permitted = json_object_get(settings, "permitted");
	const char *source = mount->name;

	/* A volume may be a host folder under another name. */
	if (mount->kind == ASSAY_MOUNT_VOLUME)
		return globs_match(permitted, source) ? MOUNT_PERMITTED : MOUNT_UNCLEAR;

	g_autofree char *path = normal_path(source);

	if (is_protected(path, settings))
		return MOUNT_EXPOSED;
	if (globs_match(permitted, g_str_has_prefix(path, "/?") ? source : path))
		return MOUNT_PERMITTED;

	/* A node's folder is shared with every pod that lands there, so it is no workspace. */
	if (mount->kind == ASSAY_MOUNT_NODE)
		return MOUNT_EXPOSED;
	if (g_strv_contains(harmless_devices, path) || is_engines_root(mount, path))
		return MOUNT_ORDINARY;
	if (mount->read_only && is_within_any(path, system_files) && !has_sensitive_name(path))
		return is_within_any(path, site_files) ? MOUNT_UNCLEAR : MOUNT_ORDINARY;
	if (*source != '/' && strstr(source, "..") != NULL)
		return MOUNT_UNCLEAR;
	if (mount->kind == ASSAY_MOUNT_DEVICE || is_sensitive(path))
		return MOUNT_EXPOSED;

	/* A shell variable could stand for any folder, and a Windows path is not understood. */
	if (strpbrk(strrchr(path, '/'), "$`\\") != NULL ||
	    (g_ascii_isalpha(*source) && source[1] == ':'))
		return MOUNT_UNCLEAR;
	if (mount->kind == ASSAY_MOUNT_ROOT || is_workspace(mount, settings))
		return MOUNT_ORDINARY;
	return mount->read_only ? MOUNT_UNCLEAR : MOUNT_EXPOSED;
}

bool
mount_includes(const struct assay_item *mount, const char *path)
{
	g_autofree char *source = normal_path(mount->name);

	return mount->kind != ASSAY_MOUNT_VOLUME && is_within(path, source);
}

bool
mount_lies_in(const struct assay_item *mount, const char *folder)
{
	g_autofree char *source = normal_path(mount->name);

	return mount->kind != ASSAY_MOUNT_VOLUME && is_within(source, folder);
}

/* Whether a path is a place that fits the pattern, a folder above one or a part of one. */
static bool
overlaps(char *const *names, const char *pattern)
{
	for (; *names && *pattern; names++) {
		char wanted[64];

		g_strlcpy(wanted, pattern + 1, strcspn(pattern + 1, "/") + 1);
		pattern += strlen(wanted) + 1;
		if (fnmatch(wanted, *names, 0) != 0)
			return false;
	}
	return true;
}

static bool
may_hold_a_socket(const char *path)
{
	g_auto(GStrv) names = g_strsplit(path + (is_within(path, "/var/run") ? 5 : 1), "/", -1);
	const char *last = strrchr(path, '/') + 1;

	for (const char *const *place = control_places; *place; place++)
		if (overlaps(names, *place))
			return true;
	return fits_any(last, ASSAY_LIST("*.sock", "*.socket")) || strpbrk(last, "$`\\") != NULL;
}

const char *
mount_gives_control(const struct assay_item *mount)
{
	g_autofree char *path = normal_path(mount->name);

	if (mount->kind == ASSAY_MOUNT_VOLUME || is_engines_root(mount, path) ||
	    g_strv_contains(harmless_devices, path))
		return NULL;
	if (mount->kind == ASSAY_MOUNT_DEVICE || is_within(path, "/dev"))
		return fits_any(*mount->name == '/' ? path : mount->name, bounded_devices)
			       ? NULL
			       : "may be a disk, memory or a socket of the host";
	if (mount->kind != ASSAY_MOUNT_FILES && may_hold_a_socket(on_its_disk(path)))
		return "can hold the socket of a container engine or another service";
	if (!mount->read_only &&
	    (is_within_any(path, control_files) || is_within_any(path, system_files) ||
	     (mount->kind == ASSAY_MOUNT_FILES && fits_any(on_its_disk(path), start_up_files))))
		return "lets it change what the host runs";
	return NULL;
}

bool
mount_keeps_writes(const struct assay_item *mount, const json_t *settings)
{
	g_autofree char *source = normal_path(mount->name);

	return !mount->read_only && mount->kind != ASSAY_MOUNT_DEVICE &&
	       !is_within(source, "/proc") && !g_strv_contains(harmless_devices, source) &&
	       !is_workspace(mount, settings);
}

static bool
is_entry_of(const char *path, const char *folder, const char *name)
{
	g_autofree char *normal = normal_path(path);
	g_autofree char *parent = normal_path(folder);
	g_autofree char *entry = g_build_filename(parent, name, NULL);

	return strcmp(normal, entry) == 0;
}

bool
mount_seals_workspace(const struct assay_item *mount, const assay_sandbox *sandbox,
		      const json_t *settings)
{
	if (!mount->read_only || mount->kind != ASSAY_MOUNT_BIND || mount->target == NULL ||
	    strstr(mount->name, "..") != NULL)
		return false;

	g_autofree char *name = g_path_get_basename(mount->name);
	const struct assay_item *other;

	for (size_t i = 0; (other = assay_sandbox_item(sandbox, ASSAY_FACT_MOUNTS, i)); i++)
		if (other->kind == ASSAY_MOUNT_BIND && is_workspace(other, settings) &&
		    mount_exposure(other, settings) == MOUNT_ORDINARY &&
		    is_entry_of(mount->name, other->name, name) &&
		    is_entry_of(mount->target, other->target ?: "/", name))
			return strpbrk(name, "$`\\") == NULL;
	return false;
}

bool
mount_is_system_files(const struct assay_item *mount)
{
	g_autofree char *path = normal_path(mount->name);

	return mount->kind != ASSAY_MOUNT_VOLUME && is_within_any(path, system_files);
}

char *
mount_path(const struct assay_item *mount)
{
	return normal_path(mount->name);
}

void
mount_describe(const struct assay_item *mount, json_t *list)
{
	json_array_append_new(
		list, assay_json_format("%s%s%s%s%s",
					mount->kind == ASSAY_MOUNT_VOLUME ? "the volume " : "",
					mount->name, mount->target ? " at " : "",
					mount->target ? mount->target : "",
					mount->read_only ? " (read-only)" : ""));
}
