/* Container images where they are kept: OCI layouts, archives and registries. Nothing is unpacked
 * to disk, and no byte is vouched for until it has matched the digest that names it.
 *
 * Link with $(OCI). README.md in this folder describes what users see.
 */
#ifndef OCI_OCI_H
#define OCI_OCI_H

#include <assay/step.h>

#define OCI_ERROR g_quark_from_static_string("assay-oci")

/* Every error from this library has one of these codes. */
enum {
	OCI_ERROR_REFERENCE,  /* the reference is mistyped, or names no image or several */
	OCI_ERROR_MISSING,    /* something that the image names is not in the store */
	OCI_ERROR_CORRUPT,    /* bytes do not match the digest or size that names them */
	OCI_ERROR_MALFORMED,  /* not what the format requires, or past a limit */
	OCI_ERROR_UNREADABLE, /* the disk, the network or the sign-in failed */
};

/* Rows for the option table of every plugin that opens a store. */
/* clang-format off */
#define OCI_STORE_OPTIONS                                                                          \
	{ "ca_file", ASSAY_PATH, 0, "PEM certificates of a private registry's authority" },        \
	{ "auth_file", ASSAY_PATH, 0, "Registry credentials, in place of Docker's and podman's" }, \
	{ "plain_http", ASSAY_BOOLEAN, 0, "Talk to the registry without TLS", "false" }
/* clang-format on */

typedef enum {
	OCI_BARE_PATH, /* a layout or an archive, told from its content when it is opened */
	OCI_LAYOUT,
	OCI_ARCHIVE,
	OCI_DOCKER_ARCHIVE,
	OCI_REGISTRY,
} oci_transport;

/* A reference as skopeo writes it. What does not apply, or was not given, is NULL. */
typedef struct oci_ref {
	oci_transport transport;
	char *text;	  /* as written */
	char *path;	  /* where to open it */
	char *host;	  /* with its port */
	char *repository; /* in full, such as "library/debian" */
	char *tag;	  /* "latest" for a registry, if there is neither tag nor digest */
	char *digest;	  /* outranks the tag */
} oci_ref;

/* Parses text, the value of the step's named option, and resolves a relative path as that option
 * requires. It opens nothing, so it suits a plugin's check function. */
oci_ref *oci_ref_parse(const assay_step *step, const char *option, const char *text,
		       GError **error);
void oci_ref_free(oci_ref *ref);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oci_ref, oci_ref_free)

/* What a reference leads to. Once open, it may be used from several threads at once. */
typedef struct oci_store oci_store;

/* Reads the step's OCI_STORE_OPTIONS. The store keeps ref, which must outlive it. */
oci_store *oci_store_open(const assay_step *step, const oci_ref *ref, GError **error);
void oci_store_free(oci_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oci_store, oci_store_free)

/* Whether its blobs come over the network. */
bool oci_store_is_remote(const oci_store *store);

/* Names a blob. The layers of an old-style "docker save" archive have a member and no digest:
 * only the config's diff_ids vouch for them, and the caller must check those. */
typedef struct oci_descriptor {
	char *digest;	  /* "sha256:HEX" or "sha512:HEX" */
	char *member;	  /* a path within the archive */
	char *media_type; /* may be NULL; tell compression from the bytes */
	gint64 size;	  /* -1 if not known */
	json_t *json;	  /* as its manifest or index has it, for annotations; may be NULL */
} oci_descriptor;

/* One image. What is not known is NULL. */
typedef struct oci_image {
	char *index_digest;    /* the outermost index; a layout's own index.json is not one */
	json_t *index_digests; /* every index on the way to the manifest, outermost first */
	json_t *siblings;      /* [{digest, platform}] of every image that those indexes list */
	char *manifest_digest; /* an old-style "docker save" archive has none */
	char *config_digest;
	char *platform; /* OS/ARCHITECTURE[/VARIANT] */
	json_t *manifest;
	json_t *config;
	GPtrArray *layers;   /* of oci_descriptor, lowest first */
	GPtrArray *diff_ids; /* of digests; as many as there are layers */
} oci_image;

/* Finds the one image that the store's reference names, checking each index, the manifest and the
 * config. platform may be NULL. So may digest, which serves only to choose among several images:
 * the one found need not have it. If several remain, the error lists them.
 *
 * image must start zeroed. After a failure it holds the digests met so far, as they were claimed,
 * so that a corrupt image can still be named. */
bool oci_image_resolve(oci_store *store, const char *platform, const char *digest, oci_image *image,
		       GError **error);
void oci_image_clear(oci_image *image);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oci_image, oci_image_clear)

/* A blob being read. Each belongs to one thread at a time, and must not outlive its store. */
typedef struct oci_blob oci_blob;

oci_blob *oci_blob_open(oci_store *store, const oci_descriptor *descriptor, GError **error);
void oci_blob_free(oci_blob *blob);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oci_blob, oci_blob_free)

/* Gives the next bytes as stored, hashing them on the way, and fills the buffer unless the blob
 * ends first. Returns their count, or -1. It returns 0 only at the end of a blob that matched its
 * digest and size, so nothing read may be trusted until then. */
gssize oci_blob_read(oci_blob *blob, void *buffer, size_t length, GError **error);

/* Reads and checks whatever is left. */
bool oci_blob_finish(oci_blob *blob, GError **error);

/* The digest of the bytes that were really there, once the end was reached; else NULL. */
const char *oci_blob_digest(const oci_blob *blob);

/* A whole blob, checked, and refused if over limit bytes. A NUL follows the data, uncounted. */
GBytes *oci_blob_load(oci_store *store, const oci_descriptor *descriptor, size_t limit,
		      GError **error);

#endif
