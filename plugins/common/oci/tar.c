#include "tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <string.h>

#define CHUNK ((size_t)128 * 1024)
#define MEMBER_LIMIT 100000

typedef struct archive tar_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tar_reader, archive_read_free)

struct feed {
	oci_stream *stream;
	char *chunk;
	GError *failure;
};

static la_ssize_t
feed_more(struct archive *archive, void *state, const void **buffer)
{
	struct feed *feed = state;

	*buffer = feed->chunk;
	return feed->failure ? -1
			     : feed->stream->read(feed->stream, feed->chunk, CHUNK, &feed->failure);
}

static void
free_member(void *data)
{
	oci_member *member = data;

	g_free(member->link);
	g_free(member);
}

static char *
tidy(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, "/");

	return g_strdup(absolute + strspn(absolute, "/"));
}

static void
add_member(GHashTable *members, struct archive_entry *entry, gint64 offset)
{
	const char *path = archive_entry_pathname(entry), *same = archive_entry_hardlink(entry);
	const char *link = archive_entry_symlink(entry);
	oci_member member = { offset, archive_entry_size(entry) };

	if (path == NULL || strlen(path) > NAME_MAX || (link && strlen(link) > NAME_MAX))
		return;
	if (same != NULL) {
		g_autofree char *target = tidy(same);
		const oci_member *original = g_hash_table_lookup(members, target);

		if (original == NULL)
			return;
		member = *original;
		link = original->link;
	} else if (link == NULL && (archive_entry_filetype(entry) != AE_IFREG ||
				    archive_entry_sparse_count(entry) > 0)) {
		return;
	}

	char *name = tidy(path);

	member.link = g_strdup(link);
	member.repeated = g_hash_table_contains(members, name);
	g_hash_table_replace(members, name, g_memdup2(&member, sizeof member));
}

static bool
read_members(tar_reader *reader, gint64 size, GHashTable *members, GError **error)
{
	struct archive_entry *entry;
	int status;

	/* A name outside the locale gives a warning, with a usable entry. */
	for (int count = 0; (status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK ||
			    status == ARCHIVE_WARN;) {
		gint64 offset = archive_filter_bytes(reader, 0);

		if (++count > MEMBER_LIMIT)
			return oci_fail(error, OCI_ERROR_MALFORMED,
					"it has more members than the limit of %d", MEMBER_LIMIT);
		if (archive_entry_sparse_count(entry) == 0 &&
		    archive_entry_size(entry) > size - offset)
			break;
		add_member(members, entry, offset);
	}
	return status == ARCHIVE_EOF ||
	       oci_fail(error, OCI_ERROR_MALFORMED,
			"the archive is damaged or cut short; save the image again");
}

GHashTable *
oci_tar_index(int fd, gint64 size, oci_gzip *gzip, GError **error)
{
	g_autoptr(GHashTable) members =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_member);
	g_autoptr(oci_stream) stream = gzip ? oci_gzip_survey(gzip) : NULL;
	g_autofree char *chunk = g_malloc(CHUNK);
	g_autoptr(GError) problem = NULL;
	struct feed feed = { stream, chunk };
	g_autoptr(tar_reader) reader = archive_read_new();

	archive_read_support_format_tar(reader);
	if ((gzip ? archive_read_open(reader, &feed, NULL, feed_more, NULL)
		  : archive_read_open_fd(reader, fd, CHUNK)) != ARCHIVE_OK)
		oci_fail(&problem, OCI_ERROR_MALFORMED,
			 "this is not a tar archive, plain or gzipped; if it is compressed in "
			 "another "
			 "way, decompress it first");
	else if (read_members(reader, gzip ? G_MAXINT64 : size, members, &problem))
		return g_steal_pointer(&members);
	g_propagate_error(error, feed.failure ? feed.failure : g_steal_pointer(&problem));
	return NULL;
}
