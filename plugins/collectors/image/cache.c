/* An entry is a header, the index as it lies in memory, and a digest of those and its own name. */
#include "cache.h"

#include <assay/digest.h>
#include <assay/file.h>

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <openssl/evp.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK 4096 /* the least that a file takes on disk */

struct cache {
	char *folder;
	char *build;
	guint64 limit;
};

struct header {
	char blob_digest[136];
	guint32 entries_length;
	guint32 pool_length;
};

struct stored {
	gint64 used;
	guint64 size;
	char name[NAME_MAX + 1];
};

/* Any other build may index a layer differently, so each has entries of its own. */
static char *
digest_of_this_build(void)
{
	static const char anchor;
	Dl_info self;

	return dladdr(&anchor, &self) ? assay_sha256_file(self.dli_fname, NULL) : NULL;
}

cache *
cache_open(const char *folder, guint64 limit)
{
	g_autofree char *layers = folder ? g_build_filename(folder, "layers", NULL) : NULL;
	struct stat status;

	/* Whoever can write there decides what images are said to hold. */
	if (layers == NULL || g_mkdir_with_parents(layers, 0700) != 0 ||
	    stat(layers, &status) != 0 || status.st_uid != geteuid() ||
	    (status.st_mode & (S_IWGRP | S_IWOTH)) != 0)
		return NULL;

	char *build = digest_of_this_build();
	cache opened = { build ? g_steal_pointer(&layers) : NULL, build, limit };

	return build ? g_memdup2(&opened, sizeof opened) : NULL;
}

static int
newest_first(const void *one, const void *other)
{
	const struct stored *a = one, *b = other;

	return (a->used < b->used) - (a->used > b->used);
}

static void
trim(DIR *folder, guint64 limit)
{
	g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct stored));
	guint64 total = 0;
	struct stat status;

	for (const struct dirent *item; (item = readdir(folder)) != NULL;) {
		if (fstatat(dirfd(folder), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
		    !S_ISREG(status.st_mode))
			continue;

		struct stored file = { status.st_mtim.tv_sec * G_USEC_PER_SEC +
					       status.st_mtim.tv_nsec / 1000,
				       (guint64)MAX(status.st_size, BLOCK) };

		g_strlcpy(file.name, item->d_name, sizeof file.name);
		g_array_append_val(files, file);
	}
	g_array_sort(files, newest_first);
	for (guint i = 0; i < files->len; i++) {
		const struct stored *file = &g_array_index(files, struct stored, i);

		total += file->size;
		if (total > limit)
			unlinkat(dirfd(folder), file->name, 0);
	}
}

void
cache_close(cache *self)
{
	DIR *folder = opendir(self->folder);

	if (folder != NULL) {
		trim(folder, self->limit);
		closedir(folder);
	}
	g_free(self->folder);
	g_free(self->build);
	g_free(self);
}

char *
cache_slot(const cache *self, const char *digest, const char *diff_id)
{
	g_autofree char *key = g_strjoin(" ", self->build, diff_id, digest, NULL);
	g_autofree char *name = assay_sha256(key, strlen(key));

	return g_build_filename(self->folder, name, NULL);
}

bool
cache_lock(const char *slot, int *lock)
{
	g_autofree char *path = g_strconcat(slot, ".lock", NULL);

	*lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (*lock < 0 || flock(*lock, LOCK_EX | LOCK_NB) == 0)
		return true;
	assay_fd_clear(lock);
	return errno != EWOULDBLOCK;
}

/* Removing the file can let two hold the lock at once, but only once the entry is written. */
void
cache_unlock(const char *slot, int lock)
{
	g_autofree char *path = g_strconcat(slot, ".lock", NULL);

	if (lock >= 0)
		unlink(path);
	assay_fd_clear(&lock);
}

static void
seal(const char *slot, const struct header *header, const struct layer *layer, guint8 *sum)
{
	EVP_MD_CTX *digest = EVP_MD_CTX_new();
	const char *name = strrchr(slot, '/');

	if (!EVP_DigestInit_ex(digest, EVP_sha256(), NULL))
		g_error("OpenSSL offers no SHA-256");
	EVP_DigestUpdate(digest, name, strlen(name));
	EVP_DigestUpdate(digest, header, sizeof *header);
	EVP_DigestUpdate(digest, layer->entries->data, layer->entries->len);
	EVP_DigestUpdate(digest, layer->pool->data, layer->pool->len);
	EVP_DigestFinal_ex(digest, sum, NULL);
	EVP_MD_CTX_free(digest);
}

static bool
read_exactly(int fd, void *bytes, size_t length)
{
	return length == 0 || read(fd, bytes, length) == (ssize_t)length;
}

static bool
read_array(int fd, GByteArray *array, guint32 length)
{
	return read_exactly(fd, g_byte_array_set_size(array, length)->data, length);
}

struct layer *
cache_load(const char *slot, char **blob_digest)
{
	assay_autofd int fd = assay_file_open(slot, NULL);
	guint8 stored[SHA256_SIZE], actual[SHA256_SIZE];
	struct header header;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0 || !read_exactly(fd, &header, sizeof header) ||
	    (guint64)status.st_size != sizeof header + sizeof stored +
					       (guint64)header.entries_length + header.pool_length)
		return NULL;

	struct layer *layer = layer_new();
	bool whole = read_array(fd, layer->entries, header.entries_length) &&
		     read_array(fd, layer->pool, header.pool_length) &&
		     read_exactly(fd, stored, sizeof stored);

	if (whole)
		seal(slot, &header, layer, actual);
	if (!whole || memcmp(stored, actual, sizeof stored) != 0) {
		layer_free(layer);
		return NULL;
	}
	futimens(fd, NULL);
	*blob_digest = g_strndup(header.blob_digest, sizeof header.blob_digest);
	return layer;
}

void
cache_store(const char *slot, const struct layer *layer, const char *blob_digest)
{
	struct header header = { .entries_length = layer->entries->len,
				 .pool_length = layer->pool->len };
	g_autofree char *draft = g_strconcat(slot, ".XXXXXX", NULL);
	assay_autofd int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
	guint8 sum[SHA256_SIZE];

	if (fd < 0)
		return;
	g_strlcpy(header.blob_digest, blob_digest, sizeof header.blob_digest);
	seal(slot, &header, layer, sum);
	if (!assay_fd_write(fd, &header, sizeof header) ||
	    !assay_fd_write(fd, layer->entries->data, layer->entries->len) ||
	    !assay_fd_write(fd, layer->pool->data, layer->pool->len) ||
	    !assay_fd_write(fd, sum, sizeof sum) || g_rename(draft, slot) != 0)
		unlink(draft);
}
