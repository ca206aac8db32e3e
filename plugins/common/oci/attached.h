/* Finds what is stored beside an image: signatures, attestations and other artifacts. */
#ifndef OCI_ATTACHED_H
#define OCI_ATTACHED_H

#include "oci.h"

/* A manifest that is about an image. Nobody signs that link, so it shows only where to look. */
typedef struct oci_attachment {
	char *digest;
	char *attached_to; /* an index or a manifest; NULL if the store does not say */
	const char *found; /* "referrer", "tag", "index" or "layout" */
	GPtrArray *layers; /* of oci_descriptor */
} oci_attachment;

typedef struct oci_attachments {
	json_t *image_digests; /* the indexes and manifests for which they were sought */
	json_t *listed_in;     /* by each of those digests, the indexes that list it */
	GPtrArray *found;      /* of oci_attachment */
	GPtrArray *problems;   /* a GError for each place that could not be read */
	char *note;	       /* how the search for an enclosing index fell short, or NULL */
} oci_attachments;

/* Looks beside every index and manifest that the store's reference names, and beside the indexes
 * that list those. platform, which may be NULL, leaves out the manifests of other platforms.
 * attachments must start zeroed. */
bool oci_attachments_find(oci_store *store, const char *platform, oci_attachments *attachments,
			  GError **error);
void oci_attachments_clear(oci_attachments *attachments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oci_attachments, oci_attachments_clear)

#endif
