#include "tree.h"
#include "tar.h"

#include <assay/file.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINK_LIMIT 16
#define BLOBS "blobs/sha256"
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

struct oci_tree {
	int fd;
	GHashTable *members; /* NULL for a folder */
	oci_gzip *gzip;
};

struct range {
	oci_stream stream;
	int fd;
	gint64 offset;
	gint64 left;
};

static gssize
read_range(oci_stream *stream, void *buffer, size_t length, GError **error)
{
	struct range *range = (struct range *)stream;
	size_t wanted = (size_t)MIN((gint64)length, range->left);
	ssize_t got = TEMP_FAILURE_RETRY(pread(range->fd, buffer, wanted, range->offset));

	if (got < 0) {
		oci_fail(error, OCI_ERROR_UNREADABLE, "%s", g_strerror(errno));
		return -1;
	}
	range->offset += got;
	range->left -= got;
	return got;
}

static void
free_range(oci_stream *stream)
{
	assay_fd_clear(&((struct range *)stream)->fd);
	g_free(stream);
}

/* Takes fd. */
static oci_stream *
new_range(int fd, gint64 offset, gint64 length)
{
	struct range *range = g_new0(struct range, 1);

	*range = (struct range){ { read_range, free_range }, fd, offset, length };
	return &range->stream;
}

static bool
open_tree(oci_tree *tree, const char *path, GError **error)
{
	struct stat status;
	char magic[2];

	tree->fd = open(path, OPEN_FLAGS);
	if (tree->fd < 0 || fstat(tree->fd, &status) < 0)
		return oci_fail(error, OCI_ERROR_UNREADABLE,
				"%s; check the path and its permissions", g_strerror(errno));
	if (S_ISDIR(status.st_mode))
		return true;
	if (!S_ISREG(status.st_mode))
		return oci_fail(error, OCI_ERROR_UNREADABLE,
				"not a folder or a regular file; save it to one first");
	if (pread(tree->fd, magic, 2, 0) == 2 && memcmp(magic, "\x1f\x8b", 2) == 0)
		tree->gzip = oci_gzip_new(tree->fd, status.st_size);
	tree->members = oci_tar_index(tree->fd, status.st_size, tree->gzip, error);
	return tree->members != NULL;
}

oci_tree *
oci_tree_open(const char *path, GError **error)
{
	oci_tree *tree = g_new0(oci_tree, 1);

	if (open_tree(tree, path, error))
		return tree;
	oci_tree_free(tree);
	return NULL;
}

void
oci_tree_free(oci_tree *tree)
{
	g_clear_pointer(&tree->members, g_hash_table_unref);
	g_clear_pointer(&tree->gzip, oci_gzip_free);
	assay_fd_clear(&tree->fd);
	g_free(tree);
}

static char *
link_target(const oci_tree *tree, const char *path)
{
	char target[PATH_MAX];

	if (tree->members != NULL) {
		const oci_member *member = g_hash_table_lookup(tree->members, path);

		return member ? g_strdup(member->link) : NULL;
	}

	ssize_t length = readlinkat(tree->fd, path, target, sizeof target);

	return length < 0 ? NULL : g_strndup(target, (size_t)length);
}

/* The same file by a path without links or dots, or NULL if the way there leaves the tree. */
static char *
resolve(const oci_tree *tree, const char *path, int links)
{
	if (*path == '/' || links > LINK_LIMIT || strlen(path) >= PATH_MAX)
		return NULL;

	g_autoptr(GString) done = g_string_new(NULL);

	while (*(path += strspn(path, "/"))) {
		g_autofree char *name = g_strndup(path, strcspn(path, "/"));
		size_t folder = done->len;

		path += strlen(name);
		if (strcmp(name, ".") == 0)
			continue;
		if (strcmp(name, "..") == 0) {
			const char *slash = strrchr(done->str, '/');

			if (folder == 0)
				return NULL;
			g_string_truncate(done, slash ? (size_t)(slash - done->str) : 0);
			continue;
		}
		g_string_append_printf(done, "%s%s", folder ? "/" : "", name);

		g_autofree char *target = link_target(tree, done->str);

		if (target != NULL) {
			g_string_truncate(done, folder ? folder + 1 : 0);
			g_string_append_printf(done, "%s%s", target, path);
			return *target == '/' ? NULL : resolve(tree, done->str, links + 1);
		}
	}
	return g_string_free(g_steal_pointer(&done), false);
}

/* Follows no link, so that one made since resolve looked cannot lead outside either. */
static int
open_beneath(int top, const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	int fd = fcntl(top, F_DUPFD_CLOEXEC, 0);

	for (char **name = names; *name && fd >= 0; name++) {
		assay_autofd int folder = fd;
		struct stat status;

		fd = -1;
		if (fstatat(folder, *name, &status, AT_SYMLINK_NOFOLLOW) < 0)
			break;

		/* Merely opening a device can act on it. */
		if (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode))
			fd = openat(folder, *name, OPEN_FLAGS | O_NOFOLLOW);
		else
			errno = ENOENT;
	}
	return fd;
}

static oci_stream *
read_file(oci_tree *tree, const char *path, gint64 *size)
{
	assay_autofd int fd = open_beneath(tree->fd, path);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return NULL;
	if (!S_ISREG(status.st_mode)) {
		errno = ENOENT;
		return NULL;
	}

	oci_stream *stream = new_range(fd, 0, *size = status.st_size);

	fd = -1;
	return stream;
}

static oci_stream *
read_member(oci_tree *tree, const char *path, gint64 *size)
{
	const oci_member *member = g_hash_table_lookup(tree->members, path);

	if (member == NULL) {
		errno = ENOENT;
		return NULL;
	}
	*size = member->size;
	if (tree->gzip != NULL)
		return oci_gzip_range(tree->gzip, member->offset, member->size);

	int fd = fcntl(tree->fd, F_DUPFD_CLOEXEC, 0);

	return fd < 0 ? NULL : new_range(fd, member->offset, member->size);
}

oci_stream *
oci_tree_read(oci_tree *tree, const char *path, gint64 *size, GError **error)
{
	const char *place = tree->members ? "archive" : "layout";
	g_autofree char *real = resolve(tree, path, 0);
	gint64 unwanted;

	if (real == NULL) {
		oci_fail(error, OCI_ERROR_MISSING,
			 "%s leads outside the %s, or into a loop, and was not followed", path,
			 place);
		return NULL;
	}

	oci_stream *stream =
		(tree->members ? read_member : read_file)(tree, real, size ? size : &unwanted);

	if (stream == NULL && (errno == ENOENT || errno == ENOTDIR))
		oci_fail(error, OCI_ERROR_MISSING, "%s is not in the %s", path, place);
	else if (stream == NULL)
		oci_fail(error, OCI_ERROR_UNREADABLE, "%s: %s", path, g_strerror(errno));
	return stream;
}

bool
oci_tree_repeats(const oci_tree *tree, const char *path)
{
	const oci_member *member = tree->members ? g_hash_table_lookup(tree->members, path) : NULL;

	return member != NULL && member->repeated;
}

static void
list_folder(const oci_tree *tree, GPtrArray *names)
{
	assay_autofd int fd = open_beneath(tree->fd, BLOBS);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (folder == NULL)
		return;
	fd = -1;
	for (const struct dirent *entry; (entry = readdir(folder));)
		g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(folder);
}

static void
list_member(void *path, void *member, void *names)
{
	if (g_str_has_prefix(path, BLOBS "/"))
		g_ptr_array_add(names, g_strdup((char *)path + sizeof BLOBS));
}

static int
compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *
oci_tree_blobs(const oci_tree *tree)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	if (tree->members != NULL)
		g_hash_table_foreach(tree->members, list_member, names);
	else
		list_folder(tree, names);
	g_ptr_array_sort(names, compare_names);
	return names;
}
