#include <assay/file.h>
#include <assay/text.h>

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void
assay_fd_clear(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

int
assay_file_open(const char *path, GError **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		assay_fail(error, "%s: %s; check the path and its permissions", path,
			   g_strerror(errno));
	else if (S_ISDIR(status.st_mode))
		assay_fail(error, "%s: this is a folder; name a file in it, or use a glob", path);
	else if (!S_ISREG(status.st_mode))
		assay_fail(error, "%s: not a regular file; save it to one first", path);
	else
		return fd;
	assay_fd_clear(&fd);
	return -1;
}

bool
assay_file_fail_size(const char *name, size_t limit, GError **error)
{
	g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);

	return assay_fail(error, "%s: larger than the limit of %s for such a file; split it", name,
			  size);
}

GBytes *
assay_fd_read(int fd, const char *name, size_t limit, GError **error)
{
	struct stat status;
	size_t expected = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
	g_autoptr(GString) bytes = g_string_sized_new(expected <= limit ? expected : 0);
	char chunk[65536];

	while (expected <= limit && bytes->len <= limit) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));

		if (got == 0)
			return g_string_free_to_bytes(g_steal_pointer(&bytes));
		if (got < 0) {
			assay_fail(error, "%s: %s", name, g_strerror(errno));
			return NULL;
		}
		g_string_append_len(bytes, chunk, got);
	}
	assay_file_fail_size(name, limit, error);
	return NULL;
}

GBytes *
assay_file_read(const char *path, size_t limit, GError **error)
{
	assay_autofd int fd = assay_file_open(path, error);

	return fd < 0 ? NULL : assay_fd_read(fd, path, limit, error);
}

bool
assay_fd_write(int fd, const void *bytes, size_t length)
{
	for (const char *at = bytes; length > 0;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, length));

		if (written < 0)
			return false;
		at += written;
		length -= (size_t)written;
	}
	return true;
}

bool
assay_file_create(const char *path, const void *bytes, size_t length, GError **error)
{
	assay_autofd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0 || !assay_fd_write(fd, bytes, length))
		return assay_fail(error, "cannot write %s: %s", path, g_strerror(errno));
	return true;
}

static bool
list_below(const char *top, const char *within, GPtrArray *paths, GError **error)
{
	g_autofree char *folder = g_build_filename(top, within, NULL);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, error);

	if (entries == NULL)
		return false;
	for (const char *name; (name = g_dir_read_name(entries));) {
		g_autofree char *relative = g_build_filename(within, name, NULL);
		g_autofree char *path = g_build_filename(folder, name, NULL);
		struct stat status;

		if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
			g_ptr_array_add(paths, g_steal_pointer(&relative));
		else if (!list_below(top, relative, paths, error))
			return false;
	}
	return true;
}

static int
compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *
assay_tree_list(const char *folder, GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	if (!list_below(folder, "", paths, error))
		return NULL;
	g_ptr_array_sort(paths, compare_paths);
	return g_steal_pointer(&paths);
}

static int
remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)remove(path);
	return 0;
}

void
assay_tree_remove(const char *folder)
{
	nftw(folder, remove_entry, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
