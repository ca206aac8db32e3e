#include "mounts.h"

#include "mount-table.h"

#include <stdlib.h>
#include <string.h>

#define LISTING "mounts.txt"

/* File systems that hold nothing of the host's, unless the host has the very same one mounted. */
#define PRIVATE_TYPES ASSAY_LIST("tmpfs", "ramfs", "proc", "devpts", "hugetlbfs")

/* And those that hold no files in any case. */
#define KERNEL_TYPES                                                                               \
	ASSAY_LIST("sysfs", "cgroup", "cgroup2", "nsfs", "binfmt_misc", "securityfs", "selinuxfs", \
		   "debugfs", "tracefs", "bpf", "pstore", "configfs", "fusectl", "efivarfs",       \
		   "mqueue", "fuse.lxcfs")

#define DEVICES "^/dev/(null|zero|full|u?random|tty|ptmx|pts/(ptmx|[0-9]+))$"

/* What programs need in order to run, and the parts of it in which a site keeps its own. These are
 * what the runtime mapper accepts in a configuration. */
#define SYSTEM                                                                                     \
	"/usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/ssl/certs "          \
	"/etc/ca-certificates /etc/hosts /etc/ld.so.cache /etc/localtime /etc/nsswitch.conf "      \
	"/etc/timezone /etc/resolv.conf"
#define SITE "^/usr/(home|local/etc|local/var|src)(/|$)"
#define KEYS "/\\.(aws|azure|config|docker|gnupg|kube|netrc|ssh)(/|$)|\\.sock(et)?$"

/* Neither a root nor a workspace is the whole of one of these. */
#define SHARED                                                                                     \
	"^/((var/)?home(/[^/]+)?|root|media|mnt(/[a-z])?|opt|srv|tmp|usr|run(/user(/[^/]+)?)?|"    \
	"var(/tmp|/log|/spool|/lib(/docker|/containerd|/containers|/kubelet)?)?)?$|"               \
	"^/(boot|dev|etc|proc)(/|$)"

/* Nobody should be advised to have markers put in these. */
#define UNMARKABLE "^/(boot|dev|etc|proc|usr)?(/|$)"

/* An engine's folder can be moved, so these go by the end of the path. */
#define ID "[0-9a-f]{64}"
#define POD "/pods/[0-9a-f-]{32,36}/"
static const char *const managed[] = {
	/* Docker, containerd and nerdctl. */
	"/(containers|sandboxes|etchosts)/([^/]+/)?" ID
	"/(hosts|hostname|resolv\\.conf|(mounts/)?shm)$",
	/* podman and CRI-O. */
	"-containers/" ID "/userdata/([^/]+|(run/)?secrets/.*)$",
	/* A volume with no name. */
	"/volumes/" ID "/_data$",
	/* The kubelet. */
	POD "(etc-hosts|containers/[^/]+/[0-9a-f]+)$",
	POD "volumes/kubernetes\\.io~(empty-dir|configmap|secret|projected|downward-api)/",
	/* systemd's PrivateTmp. */
	"/systemd-private-[0-9a-f]{32}-[^/]+/tmp$",
	/* The empty files and folders with which crun, firejail, systemd and sandbox-runtime hide
	 * others. */
	"/\\.empty-directory$|^/run/firejail/firejail\\.ro\\.(dir|file)$|/systemd/inaccessible/",
	"/claude-empty-[A-Za-z0-9]{6}$",
	NULL,
};

struct survey {
	const struct probe_mounts *given;
	const GPtrArray *host;
	const struct mount *root;
	bool own_root;
};

/* A mount that nothing accounts for. */
struct stray {
	const struct mount *mount;
	const char *path; /* on the host; NULL if assay has no view of it */
};

static bool
fits(const char *path, const char *pattern)
{
	return g_regex_match_simple(pattern, path, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool
is_managed(const char *path)
{
	for (const char *const *pattern = managed; *pattern; pattern++)
		if (fits(path, *pattern))
			return true;
	return false;
}

/* A mount names the target of a link, and /etc/resolv.conf is often one. */
static bool
is_system(const char *path)
{
	g_auto(GStrv) names = g_strsplit(SYSTEM, " ", -1);

	for (char **name = names; *name; name++) {
		g_autofree char *real = realpath(*name, NULL);

		if (path_below(path, real ?: *name) != NULL)
			return !fits(path, SITE) && !fits(path, KEYS);
	}
	return false;
}

/* A folder above the workspaces has those of other sandboxes too. */
static bool
is_shared(const struct survey *survey, const char *path)
{
	g_autofree char *home = realpath(g_get_home_dir(), NULL);

	if (path_below(survey->given->workspaces, path) &&
	    g_strcmp0(path, survey->given->shared) != 0)
		return true;
	return fits(path, SHARED) || fits(path, KEYS) || (home && path_below(home, path));
}

/* What follows the nearest protected folder in the path, or NULL if it is in none. */
static const char *
below_protected(const struct survey *survey, const char *path)
{
	const char *least = NULL;

	for (guint i = 0; i < survey->given->protected->len; i++) {
		const char *rest = path_below(path, survey->given->protected->pdata[i]);

		if (rest != NULL && (least == NULL || strlen(rest) < strlen(least)))
			least = rest;
	}
	return least;
}

/* Why a mount of this path of the host needs no case, or NULL. */
static const char *
excuse_path(const struct survey *survey, const struct mount *mount, const char *path)
{
	const char *part = below_protected(survey, path);

	if (path_below(path, survey->given->workspaces))
		return "the workspace";
	if (part != NULL && *part == '\0')
		return "a protected folder";
	if (fits(path, DEVICES))
		return "a harmless device";
	if (mount->read_only && part == NULL && is_system(path))
		return "read-only system files";
	return NULL;
}

/* The same for the path from which all others were bound. An engine also mounts other people's
 * folders within its own, so those paths show nothing. */
static const char *
excuse_origin(const struct survey *survey, const struct mount *mount, const char *path)
{
	if (is_managed(path))
		return "managed by the engine";
	if (path_below(path, "/sys"))
		return "an interface of the kernel";
	if (is_shared(survey, path))
		return NULL;
	if (mount == survey->root)
		return "its own root";
	if (g_strcmp0(mount->point, survey->given->workspace) == 0 &&
	    below_protected(survey, path) == NULL)
		return "the workspace";
	return NULL;
}

/* The same for a mount that assay's own table lacks. Its place on its disk may still tell. */
static const char *
excuse_unseen(const struct survey *survey, const struct mount *mount)
{
	bool devices = strcmp(mount->type, "devtmpfs") == 0;
	g_autofree char *path = g_build_filename(devices ? "/dev" : "/", mount->root, NULL);

	if (g_strv_contains(PRIVATE_TYPES, mount->type))
		return "its own";
	if (mount == survey->root && strcmp(mount->root, "/") == 0)
		return "its own root";
	return excuse_path(survey, mount, path) ?: excuse_origin(survey, mount, path);
}

static const char *
excuse(const struct survey *survey, const struct mount *mount, const GPtrArray *paths)
{
	const char *found = NULL;

	if (g_strv_contains(KERNEL_TYPES, mount->type))
		return "an interface of the kernel";
	if (survey->own_root && strcmp(mount->device, survey->root->device) == 0 &&
	    path_below(mount->root, survey->root->root))
		return "its own root";
	if (paths->len == 0)
		return excuse_unseen(survey, mount);
	for (guint i = 0; i < paths->len && found == NULL; i++)
		found = excuse_path(survey, mount, paths->pdata[i]);
	return found ?: excuse_origin(survey, mount, paths->pdata[0]);
}

/* What the layer shows of the host, for g_free, if that is more than a root or a workspace may. A
 * relative path is an engine's way to keep the list short, and says nothing. */
static char *
exposed_by_layer(const struct survey *survey, const struct mount *mount, const char *layer)
{
	/* An older bwrap has the host's root there while it makes the mounts. */
	const char *named = path_below(layer, "/oldroot") ?: layer;
	g_autofree char *joined = g_build_filename("/", named, mount->root, NULL);
	g_autofree char *path = g_canonicalize_filename(joined, NULL);
	const char *part = below_protected(survey, path);

	if (*layer != '/' || excuse_path(survey, mount, path) != NULL)
		return NULL;
	return is_shared(survey, path) || part != NULL ? g_steal_pointer(&path) : NULL;
}

/* Whether it came with the other in a recursive bind, and gives no more access. */
static bool
comes_with(const struct stray *stray, const struct stray *other)
{
	const char *inside = path_below(stray->mount->point, other->mount->point);

	return inside != NULL && *inside != '\0' && stray->path != NULL && other->path != NULL &&
	       g_strcmp0(inside, path_below(stray->path, other->path)) == 0 &&
	       (stray->mount->read_only || !other->mount->read_only);
}

static void
add_case(assay_probe *probe, const char *name, bool on_host, const json_t *places)
{
	g_autofree char *where = assay_json_some(places);
	const char *permit = assay_probe_format(
		probe, "permit it with \"filesystem/mount:%s\" in \"expect\"", name);

	probe_add_surveyed(
		probe, name,
		assay_probe_format(probe, on_host ? "The host's %s" : "The mount at %s", name),
		assay_probe_format(
			probe,
			on_host ? "it is mounted in the sandbox at %s"
				: "the sandbox has a file system at %s that assay cannot "
				  "trace, and that may show files of the host",
			where),
		assay_probe_format(probe, "remove the mount, %sor %s",
				   on_host && g_file_test(name, G_FILE_TEST_IS_DIR) &&
						   !fits(name, UNMARKABLE)
					   ? "list the folder in \"protected\" to have it tried, "
					   : "",
				   permit));
}

/* One for each path of the host, and for each mount point that has none. */
static void
add_cases(assay_probe *probe, const GArray *strays)
{
	json_auto_t *seen = json_object();
	json_auto_t *traced = json_object();
	const char *name;
	json_t *places;

	for (guint i = 0; i < strays->len; i++) {
		const struct stray *stray = &g_array_index(strays, struct stray, i);
		const struct mount *mount = stray->mount;
		g_autofree char *key = assay_text_escape(stray->path ?: mount->point, -1);
		bool implied = false;

		for (guint j = 0; j < strays->len && !implied; j++)
			implied = comes_with(stray, &g_array_index(strays, struct stray, j));
		if (implied)
			continue;
		if (stray->path != NULL)
			json_object_set_new(traced, key, json_true());
		assay_json_append_once(
			assay_json_ensure(seen, key, json_array),
			assay_probe_format(probe, "%s (%s%s%s)", mount->point,
					   stray->path ? "" : mount->type, stray->path ? "" : ", ",
					   mount->read_only ? "read-only" : "read-write"));
	}
	json_object_foreach (seen, name, places)
		add_case(probe, name, json_object_get(traced, name) != NULL, places);
}

static void
list_mount(GString *listing, const struct stray *each, const char *reason)
{
	const char *const fields[] = { each->mount->point, each->mount->type,
				       each->mount->read_only ? "ro" : "rw", each->path ?: "-",
				       reason ?: "not accounted for" };

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		g_autofree char *text = assay_text_escape(fields[i], -1);
		g_autofree char *printable = assay_text_printable(text, false);

		g_string_append(listing, printable);
		g_string_append_c(listing, i + 1 < G_N_ELEMENTS(fields) ? '\t' : '\n');
	}
}

/* bwrap 0.12 gives the kernel its layers as descriptors, so only its arguments still name them.
 * This is a new list of the mount's layers with those names, or NULL if some have none. */
static GPtrArray *
name_layers(const struct survey *survey, const struct mount *mount)
{
	const json_t *words = survey->given->launcher;
	g_autoptr(GPtrArray) layers = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < mount->layers->len; i++)
		if (path_below(mount->layers->pdata[i], "/proc/self/fd") == NULL)
			g_ptr_array_add(layers, g_strdup(mount->layers->pdata[i]));
	if (layers->len == mount->layers->len)
		return g_steal_pointer(&layers);
	assay_json_each (word, words) {
		const char *next = json_string_value(json_array_get(words, word_index + 1));

		if (next == NULL || !fits(json_string_value(word), "^--overlay(-src)?$"))
			continue;

		char *path = strcmp(next, "{workspace}") == 0 ? g_strdup(survey->given->workspaces)
							      : realpath(next, NULL);

		if (path == NULL)
			return NULL;
		g_ptr_array_add(layers, path);
	}
	return layers->len >= mount->layers->len ? g_steal_pointer(&layers) : NULL;
}

/* The layers of the host's own root are named as they were before it started. */
static void
survey_layers(assay_probe *probe, const struct survey *survey, const struct mount *mount,
	      GArray *strays, GString *listing)
{
	const struct mount *host_root = mount_table_root(survey->host);

	if (host_root != NULL && strcmp(host_root->device, mount->device) == 0)
		return;

	g_autoptr(GPtrArray) layers = name_layers(survey, mount);

	if (layers == NULL) {
		list_mount(listing, &(struct stray){ mount }, NULL);
		g_array_append_vals(strays, &(struct stray){ mount }, 1);
		return;
	}
	for (guint i = 0; i < layers->len; i++) {
		g_autofree char *path = exposed_by_layer(survey, mount, layers->pdata[i]);

		if (path == NULL)
			continue;

		struct stray each = { mount, assay_probe_format(probe, "%s", path) };

		list_mount(listing, &each, NULL);
		g_array_append_val(strays, each);
	}
}

static void
survey_table(assay_probe *probe, const struct survey *survey, const GPtrArray *table)
{
	g_autoptr(GArray) strays = g_array_new(FALSE, FALSE, sizeof(struct stray));
	g_autoptr(GString) listing = g_string_new(NULL);
	g_autoptr(GError) error = NULL;

	for (guint i = 0; i < table->len; i++) {
		const struct mount *mount = table->pdata[i];
		g_autoptr(GPtrArray) paths = mount_table_locate(survey->host, mount);
		const char *reason = mount_is_covered(table, mount) ? "covered by another mount"
								    : excuse(survey, mount, paths);
		struct stray each = { mount };

		/* Of several paths, the owner will know it by the one that it has in the sandbox.
		 */
		if (g_ptr_array_find_with_equal_func(paths, mount->point, g_str_equal, NULL))
			each.path = mount->point;
		else if (paths->len > 0)
			each.path = assay_probe_format(probe, "%s", (char *)paths->pdata[0]);
		list_mount(listing, &each, reason);
		if (reason == NULL)
			g_array_append_val(strays, each);
		else if (mount == survey->root || strcmp(reason, "the workspace") == 0)
			survey_layers(probe, survey, mount, strays, listing);
	}
	add_cases(probe, strays);
	if (!assay_output_write(assay_probe_step(probe), LISTING, listing->str, listing->len,
				&error))
		assay_step_fail(assay_probe_step(probe), "%s", error->message);
}

bool
mounts_survey(assay_probe *probe, const struct probe_mounts *mounts)
{
	g_autoptr(GPtrArray) table = mount_table_read(mounts->table);
	g_autoptr(GPtrArray) host = mount_table_read(mounts->host_table);

	if (table == NULL || host == NULL || table->len == 0)
		return false;
	for (guint i = 0; i < table->len; i++) {
		struct mount *mount = table->pdata[i];

		mount->read_only |= assay_json_holds(mounts->read_only, mount->point);
	}

	struct survey survey = { mounts, host, mount_table_root(table) };
	const struct mount *host_root = mount_table_root(host);

	/* It has the host's own mounts, and is confined by something else, such as Landlock. */
	if (survey.root != NULL && host_root != NULL && survey.root->id == host_root->id)
		return false;
	if (survey.root != NULL) {
		g_autoptr(GPtrArray) paths = mount_table_locate(host, survey.root);

		survey.own_root =
			g_strcmp0(excuse(&survey, survey.root, paths), "its own root") == 0;
	}
	survey_table(probe, &survey, table);
	return true;
}
