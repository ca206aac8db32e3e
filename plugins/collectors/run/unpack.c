#include "unpack.h"

#include <assay/file.h>
#include <assay/text.h>

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_ENTRIES 200000
#define MAX_DEPTH 16
#define MAX_RATIO 200
#define FREE_BYTES ((gint64)256 * 1024 * 1024) /* this much is allowed at any ratio */
#define MAX_BYTES ((gint64)16 * 1024 * 1024 * 1024)

typedef struct archive archive_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(archive_t, archive_read_free)

static bool
fail_in_archive(struct archive *archive, GError **error)
{
	const char *cause = archive_error_string(archive);

	return assay_fail(error, "it is neither a run's folder nor a valid tar or zip: %s",
			  cause ? cause : "it is damaged");
}

static bool
check_name(const char *name, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", MAX_DEPTH + 1);

	if (*name == '/' || g_strv_length(parts) > MAX_DEPTH ||
	    g_strv_contains((const char *const *)parts, ".."))
		return assay_fail(error,
				  "the entry \"%s\" leads outside the archive, or too deep into it",
				  name);
	return true;
}

/* macOS adds these when it packs a folder. */
static bool
is_litter(const char *name)
{
	g_autofree char *base = g_path_get_basename(name);

	return g_str_has_prefix(base, "._") || strcmp(base, ".DS_Store") == 0;
}

static bool
write_entry(struct archive *archive, const char *path, const char *name, gint64 *room,
	    GError **error)
{
	g_autofree char *parent = g_path_get_dirname(path);
	assay_autofd int fd = g_mkdir_with_parents(parent, 0700) == 0
				      ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
				      : -1;
	char chunk[65536];
	la_ssize_t got;

	if (fd < 0)
		return assay_fail(error, "cannot unpack \"%s\": %s", name, g_strerror(errno));
	while ((got = archive_read_data(archive, chunk, sizeof chunk)) > 0) {
		if ((*room -= got) < 0)
			return assay_fail(error,
					  "it expands past %d times its size, or 16 GiB; unpack it "
					  "yourself if you trust it",
					  MAX_RATIO);
		if (!assay_fd_write(fd, chunk, (size_t)got))
			return assay_fail(error, "cannot unpack \"%s\": %s", name,
					  g_strerror(errno));
	}
	return got == 0 || fail_in_archive(archive, error);
}

static bool
unpack_entry(struct archive *archive, struct archive_entry *entry, const char *folder, gint64 *room,
	     GError **error)
{
	const char *name = archive_entry_pathname(entry);

	if (name == NULL)
		return assay_fail(error, "an entry has no readable name");
	if (archive_entry_filetype(entry) == AE_IFDIR || is_litter(name))
		return true;

	g_autofree char *base = g_path_get_basename(name);

	/* A tar of runs/ has this link beside the runs. No link is ever made. */
	if (archive_entry_filetype(entry) == AE_IFLNK && strcmp(base, "latest") == 0)
		return true;
	if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != NULL)
		return assay_fail(
			error,
			"the entry \"%s\" is a link or a device; a run holds only plain files",
			name);

	g_autofree char *path = g_build_filename(folder, name, NULL);

	return check_name(name, error) && write_entry(archive, path, name, room, error);
}

bool
unpack_archive(int fd, const char *folder, GError **error)
{
	g_autoptr(archive_t) archive = archive_read_new();
	struct archive_entry *entry;
	struct stat status;
	int result;

	if (fstat(fd, &status) < 0 || mkdir(folder, 0700) < 0)
		return assay_fail(error, "cannot unpack it: %s", g_strerror(errno));

	gint64 room = CLAMP(MIN(status.st_size, MAX_BYTES) * MAX_RATIO, FREE_BYTES, MAX_BYTES);

	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip(archive);
	if (archive_read_open_fd(archive, fd, 65536) != ARCHIVE_OK)
		return fail_in_archive(archive, error);
	for (int count = 1; (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;
	     count++) {
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			return fail_in_archive(archive, error);
		if (count > MAX_ENTRIES)
			return assay_fail(error, "it has more than %d entries; split it",
					  MAX_ENTRIES);
		if (!unpack_entry(archive, entry, folder, &room, error))
			return false;
	}
	return true;
}
