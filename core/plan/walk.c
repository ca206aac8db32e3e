#include "walk.h"

#include <assay/text.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_DEPTH 200

/* One glob of one plugin. Few names get as far as fnmatch, which is slow. */
struct wish {
	const char *glob;
	size_t head; /* the lengths of its plain start and end */
	size_t tail;
	size_t length;
	json_t *files;
};

struct descent {
	struct walk *walk;
	GArray *wishes;
	GString *path; /* of the entry at hand, for the engagement */
	char *root;    /* the real path of the folder that was named */
	size_t start;  /* where in path the way from there begins */
	bool linked;   /* the way leads through a link */
};

void
walk_pass_over(struct walk *walk, const char *path, const char *reason)
{
	assay_json_append(assay_json_ensure(walk->passed_over, reason, json_array), path);
}

static GArray *
wishes_new(struct walk *walk)
{
	GArray *wishes = g_array_new(FALSE, FALSE, sizeof(struct wish));
	const char *plugin;
	json_t *globs;

	json_object_foreach ((json_t *)walk->wanted, plugin, globs) {
		json_t *files = assay_json_ensure(walk->files, plugin, json_array);

		assay_json_each (item, globs) {
			const char *glob = json_string_value(item);
			struct wish wish = { glob, strcspn(glob, "*?[\\"), 0, strlen(glob), files };

			while (wish.tail < wish.length &&
			       !strchr("*?]\\", glob[wish.length - wish.tail - 1]))
				wish.tail++;
			g_array_append_val(wishes, wish);
		}
	}
	return wishes;
}

static bool
wish_fits(const struct wish *wish, const char *name, size_t length)
{
	if (length < wish->tail || g_ascii_strncasecmp(name, wish->glob, wish->head) != 0 ||
	    g_ascii_strcasecmp(name + length - wish->tail,
			       wish->glob + wish->length - wish->tail) != 0)
		return false;
	return (*wish->glob == '*' && wish->tail + 1 == wish->length) ||
	       fnmatch(wish->glob, name, FNM_CASEFOLD) == 0;
}

/* A NULL name fits every wish. */
static void
offer(struct descent *descent, const char *name)
{
	size_t length = name ? strlen(name) : 0;
	const json_t *served = NULL;

	descent->walk->file_count++;
	for (guint i = 0; i < descent->wishes->len; i++) {
		const struct wish *wish = &g_array_index(descent->wishes, struct wish, i);

		if (wish->files != served && (name == NULL || wish_fits(wish, name, length))) {
			json_array_append_new(wish->files, assay_json_text(descent->path->str));
			served = wish->files;
		}
	}
}

static bool
lies_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return strcmp(folder, "/") == 0 ||
	       (strncmp(path, folder, length) == 0 && strchr("/", path[length]) != NULL);
}

static void descend(struct descent *descent, int parent, const char *name, int depth);

/* A folder within the tree is reached under its own name anyway. But a tool knows its dot folder by
 * that name, so such a link is followed too, unless it leads upwards or lies behind another. */
static void
visit_linked_folder(struct descent *descent, const char *name, const char *link, const char *target,
		    int depth)
{
	if (*name != '.' || descent->linked || lies_within(link, target) ||
	    assay_json_holds(descent->walk->skipped, name))
		return;
	descent->linked = true;
	descend(descent, AT_FDCWD, target, depth + 1);
	descent->linked = false;
}

static void
visit_link(struct descent *descent, const char *name, int depth)
{
	g_autofree char *link =
		g_build_filename(descent->root, descent->path->str + descent->start, NULL);
	g_autofree char *target = realpath(link, NULL);

	if (target == NULL)
		walk_pass_over(descent->walk, descent->path->str, "Links that lead nowhere");
	else if (!lies_within(target, descent->root))
		walk_pass_over(descent->walk, descent->path->str, "Links that lead outside");
	else if (g_file_test(target, G_FILE_TEST_IS_REGULAR))
		offer(descent, name);
	else if (g_file_test(target, G_FILE_TEST_IS_DIR))
		visit_linked_folder(descent, name, link, target, depth);
}

static int
type_of(int folder, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type;
	if (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return DT_REG; /* whoever wants it will say why it cannot be read */
	return IFTODT(status.st_mode);
}

static int
by_name(const void *one, const void *other)
{
	return strcmp(*(char *const *)one + 1, *(char *const *)other + 1);
}

/* The sorted names, each after a byte that holds its type. NULL if they cannot all be read. */
static GPtrArray *
list_entries(DIR *folder)
{
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
	const struct dirent *entry;

	while (errno = 0, (entry = readdir(folder)) != NULL)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			g_ptr_array_add(
				entries,
				g_strconcat((char[]){ (char)type_of(dirfd(folder), entry), 0 },
					    entry->d_name, NULL));
	if (errno != 0)
		return NULL;
	g_ptr_array_sort(entries, by_name);
	return g_steal_pointer(&entries);
}

static bool
is_stored_run(const GPtrArray *entries)
{
	int marks = 0;

	for (guint i = 0; i < entries->len; i++) {
		const char *name = (char *)entries->pdata[i] + 1;

		marks += strcmp(name, "run.json") == 0 || strcmp(name, "SHA256SUMS") == 0 ||
			 strcmp(name, "records") == 0;
	}
	return marks == 3;
}

static void
visit(struct descent *descent, int folder, int type, const char *name, int depth)
{
	GString *path = descent->path;
	size_t length = path->len;

	if (length > 0 && path->str[length - 1] != '/')
		g_string_append_c(path, '/');
	g_string_append(path, name);
	if (type == DT_DIR && assay_json_holds(descent->walk->skipped, name))
		walk_pass_over(descent->walk, path->str, "Dependencies and version control");
	else if (type == DT_DIR)
		descend(descent, folder, name, depth + 1);
	else if (type == DT_LNK)
		visit_link(descent, name, depth);
	else if (type == DT_REG)
		offer(descent, name);
	else
		descent->walk->file_count++;
	g_string_truncate(path, length);
}

static void
descend(struct descent *descent, int parent, const char *name, int depth)
{
	int fd = depth > MAX_DEPTH
			 ? -1
			 : openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	g_autoptr(GPtrArray) entries = folder ? list_entries(folder) : NULL;

	if (entries == NULL)
		offer(descent, NULL);
	else if (is_stored_run(entries))
		walk_pass_over(descent->walk, *descent->path->str ? descent->path->str : ".",
			       "Earlier runs of assay");
	else
		for (guint i = 0; i < entries->len; i++)
			visit(descent, fd, *(char *)entries->pdata[i],
			      (char *)entries->pdata[i] + 1, depth);
	if (folder != NULL)
		closedir(folder);
	else if (fd >= 0)
		close(fd);
}

char *
walk_rebase(const struct walk *walk, const char *path)
{
	g_autofree char *from = realpath(walk->folder, NULL);
	g_autofree char *here = realpath(".", NULL);
	g_autoptr(GString) way = g_string_new(NULL);

	while (g_str_has_prefix(path, "./"))
		path += 1 + strspn(path + 1, "/");
	if (g_path_is_absolute(path) || from == NULL || here == NULL || strcmp(from, here) == 0)
		return g_strdup(*path ? path : ".");
	while (!lies_within(here, from)) {
		*MAX(strrchr(from, '/'), from + 1) = '\0';
		g_string_append(way, "../");
	}
	if (strcmp(from, "/") == 0)
		g_string_assign(way, here);
	else if (here[strlen(from)] != '\0')
		g_string_append(way, here + strlen(from) + 1);
	return g_build_filename(way->str, strcmp(path, ".") == 0 ? "" : path, NULL);
}

static void
walk_folder(struct walk *walk, GArray *wishes, const char *root, const char *shown)
{
	g_autoptr(GString) path = g_string_new(strcmp(shown, ".") == 0 ? "" : shown);
	struct descent descent = { walk, wishes, path, (char *)root, path->len };

	descend(&descent, AT_FDCWD, root, 0);
}

void
walk_paths(struct walk *walk, char *const *arguments)
{
	walk->files = json_object();
	walk->named = json_array();
	walk->references = json_array();
	walk->passed_over = json_object();

	g_autoptr(GArray) wishes = wishes_new(walk);

	for (; *arguments; arguments++) {
		g_autofree char *real = realpath(*arguments, NULL);
		g_autofree char *shown = walk_rebase(walk, *arguments);

		if (real != NULL && g_file_test(real, G_FILE_TEST_IS_DIR)) {
			walk_folder(walk, wishes, real, shown);
		} else if (g_file_test(*arguments, G_FILE_TEST_EXISTS)) {
			json_array_append_new(walk->named, assay_json_text(shown));
			walk->file_count++;
		} else {
			assay_json_append_once(walk->references, *arguments);
		}
	}
}

void
walk_clear(struct walk *walk)
{
	json_decref(walk->files);
	json_decref(walk->named);
	json_decref(walk->references);
	json_decref(walk->passed_over);
}
