/* What the files of this library share among themselves. */
#ifndef OCI_STORE_H
#define OCI_STORE_H

#include "oci.h"

/* The largest index, manifest or config, as for skopeo and most registries. */
#define OCI_DOCUMENT_LIMIT ((size_t)4 * 1024 * 1024)

/* Sets *error and returns false. */
bool oci_fail(GError **error, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Unchecked bytes from a file, an archive or the network. */
typedef struct oci_stream oci_stream;
struct oci_stream {
	/* Returns a count that may be short, 0 at the end, or -1. */
	gssize (*read)(oci_stream *stream, void *buffer, size_t length, GError **error);
	void (*free)(oci_stream *stream);
};

void oci_stream_free(oci_stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oci_stream, oci_stream_free)

/* The rest of a stream, refused if over limit bytes. A NUL follows the data, uncounted. */
GBytes *oci_stream_load(oci_stream *stream, const char *name, size_t limit, GError **error);

/* Parses a JSON object or array; the errors are OCI_ERROR_MALFORMED. */
json_t *oci_json_parse(GBytes *bytes, const char *name, GError **error);

/* Exactly one of tree and registry is set. */
struct oci_store {
	const oci_ref *ref;
	struct oci_tree *tree;
	struct oci_registry *registry;
	json_t *index;	   /* a layout's index.json, if it lists anything */
	json_t *saved;	   /* the manifest.json of "docker save" */
	size_t kept;	   /* the size of the documents */
	json_t *documents; /* checked indexes and manifests; for the opener's thread only */
};

/* An index or a manifest, checked and borrowed from the store. */
json_t *oci_store_document(oci_store *store, const oci_descriptor *descriptor, GError **error);

/* Fetch an index or a manifest, and return a new descriptor of it as JSON. Only a registry can be
 * asked by tag. */
json_t *oci_store_by_digest(oci_store *store, const char *digest, GError **error);
json_t *oci_store_by_tag(oci_store *store, const char *tag, GError **error);

/* Checks the bytes of a stream, which it takes, against a descriptor. */
oci_blob *oci_blob_new(oci_stream *stream, const oci_descriptor *descriptor);

/* As oci_blob_load, and frees the blob. A NULL blob gives NULL. */
GBytes *oci_blob_take(oci_blob *blob, size_t limit, GError **error);

bool oci_digest_valid(const char *digest);
oci_descriptor *oci_descriptor_parse(const json_t *json, GError **error);
void oci_descriptor_free(oci_descriptor *descriptor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oci_descriptor, oci_descriptor_free)

/* An annotation of a descriptor or manifest, or NULL. */
const char *oci_annotation(const json_t *json, const char *name);

/* Whether a name in a layout or archive is what the user asked for. Docker's short names equal
 * their full ones, and a bare tag matches any repository. */
bool oci_name_matches(const char *stored, const char *wanted);

#endif
