/* Holds bytes against the digest and size that name them. */
#include "store.h"

#include <assay/digest.h>

#include <openssl/evp.h>
#include <string.h>

#define CHUNK ((size_t)64 * 1024)

struct oci_blob {
	oci_stream *stream;
	EVP_MD_CTX *hash;
	const char *algorithm;
	char *name;
	char *wanted; /* NULL if only the caller can check it */
	char *actual;
	gint64 size;
	gint64 count;
	GError *failure; /* repeated by every later read */
};

void
oci_stream_free(oci_stream *stream)
{
	stream->free(stream);
}

static bool
fail_too_large(const char *name, size_t limit, GError **error)
{
	g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);

	return oci_fail(error, OCI_ERROR_MALFORMED, "%s is larger than the limit of %s", name,
			size);
}

GBytes *
oci_stream_load(oci_stream *stream, const char *name, size_t limit, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	g_autofree char *chunk = g_malloc(CHUNK);
	gssize got;

	while ((got = stream->read(stream, chunk, CHUNK, error)) > 0) {
		if (bytes->len + (size_t)got > limit) {
			fail_too_large(name, limit, error);
			return NULL;
		}
		g_string_append_len(bytes, chunk, got);
	}
	return got < 0 ? NULL : g_string_free_to_bytes(g_steal_pointer(&bytes));
}

oci_blob *
oci_blob_new(oci_stream *stream, const oci_descriptor *descriptor)
{
	oci_blob *blob = g_new0(oci_blob, 1);
	bool wide = descriptor->digest && g_str_has_prefix(descriptor->digest, "sha512:");

	blob->stream = stream;
	blob->algorithm = wide ? "sha512" : "sha256";
	blob->name = g_strdup(descriptor->digest ? descriptor->digest : descriptor->member);
	blob->wanted = g_strdup(descriptor->digest);
	blob->size = descriptor->size;
	blob->hash = EVP_MD_CTX_new();
	if (!EVP_DigestInit_ex(blob->hash, wide ? EVP_sha512() : EVP_sha256(), NULL))
		g_error("OpenSSL offers no %s", blob->algorithm);
	return blob;
}

void
oci_blob_free(oci_blob *blob)
{
	oci_stream_free(blob->stream);
	EVP_MD_CTX_free(blob->hash);
	g_clear_error(&blob->failure);
	g_free(blob->name);
	g_free(blob->wanted);
	g_free(blob->actual);
	g_free(blob);
}

static void
judge_end(oci_blob *blob)
{
	unsigned char sum[EVP_MAX_MD_SIZE];
	unsigned length = 0;

	EVP_DigestFinal_ex(blob->hash, sum, &length);

	g_autofree char *hex = assay_hex(sum, length);

	blob->actual = g_strconcat(blob->algorithm, ":", hex, NULL);
	if (blob->wanted && strcmp(blob->wanted, blob->actual) != 0)
		oci_fail(&blob->failure, OCI_ERROR_CORRUPT,
			 "%s does not match its digest: its bytes are %s", blob->name,
			 blob->actual);
	else if (blob->size >= 0 && blob->count != blob->size)
		oci_fail(&blob->failure, OCI_ERROR_CORRUPT,
			 "%s has %" G_GINT64_FORMAT
			 " bytes, where its descriptor says %" G_GINT64_FORMAT,
			 blob->name, blob->count, blob->size);
}

static size_t
read_some(oci_blob *blob, char *buffer, size_t length)
{
	gssize got = blob->stream->read(blob->stream, buffer, length, &blob->failure);

	if (got == 0)
		judge_end(blob);
	if (got <= 0)
		return 0;
	EVP_DigestUpdate(blob->hash, buffer, (size_t)got);
	blob->count += got;

	/* Waiting for the end would let a registry send bytes for ever. */
	if (blob->size >= 0 && blob->count > blob->size)
		oci_fail(&blob->failure, OCI_ERROR_CORRUPT,
			 "%s does not match its digest: it is longer than the %" G_GINT64_FORMAT
			 " bytes that its descriptor gives",
			 blob->name, blob->size);
	return (size_t)got;
}

gssize
oci_blob_read(oci_blob *blob, void *buffer, size_t length, GError **error)
{
	size_t filled = 0;

	while (filled < length && blob->actual == NULL && blob->failure == NULL)
		filled += read_some(blob, (char *)buffer + filled, length - filled);
	if (blob->failure == NULL)
		return (gssize)filled;
	g_propagate_error(error, g_error_copy(blob->failure));
	return -1;
}

bool
oci_blob_finish(oci_blob *blob, GError **error)
{
	g_autofree char *chunk = g_malloc(4 * CHUNK);
	gssize got;

	while ((got = oci_blob_read(blob, chunk, 4 * CHUNK, error)) > 0)
		;
	return got == 0;
}

const char *
oci_blob_digest(const oci_blob *blob)
{
	return blob->actual;
}

struct checked_stream {
	oci_stream stream;
	oci_blob *blob;
};

static gssize
read_checked(oci_stream *stream, void *buffer, size_t length, GError **error)
{
	return oci_blob_read(((struct checked_stream *)stream)->blob, buffer, length, error);
}

GBytes *
oci_blob_take(oci_blob *blob, size_t limit, GError **error)
{
	g_autoptr(oci_blob) owned = blob;
	struct checked_stream checked = { { read_checked }, owned };

	if (owned == NULL)
		return NULL;
	if (owned->size > (gint64)limit) {
		fail_too_large(owned->name, limit, error);
		return NULL;
	}
	return oci_stream_load(&checked.stream, owned->name, limit, error);
}

GBytes *
oci_blob_load(oci_store *store, const oci_descriptor *descriptor, size_t limit, GError **error)
{
	return oci_blob_take(oci_blob_open(store, descriptor, error), limit, error);
}
