/* Where a store may hold things that bear on an image. Each function appends descriptors, as JSON,
 * to an array of entries like that of a layout's index.json. */
#ifndef OCI_LISTING_H
#define OCI_LISTING_H

#include "store.h"

/* All that a layout lists, and the referrers that "cosign save" writes without listing them. */
void oci_list_layout(oci_store *store, json_t *entries);

/* What a registry's tags serve, to find an index that lists the reference's digest. Returns NULL,
 * or a new text that says how the list falls short. */
char *oci_list_tagged(oci_store *store, json_t *entries);

/* A registry's referrers of a digest, and what it has under the tags that stand in for those. Each
 * is named after such a tag. Adds a GError to problems for each place that cannot be read. */
void oci_list_referrers(oci_store *store, const char *digest, json_t *entries, GPtrArray *problems);

#endif
