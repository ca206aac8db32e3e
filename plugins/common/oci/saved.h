/* The manifest.json that "docker save" writes. It names files, and holds no registry manifest. */
#ifndef OCI_SAVED_H
#define OCI_SAVED_H

#include "store.h"

/* Finds the image that the store's reference names, and fills in its layers. Returns the
 * descriptor of its config, with a digest only if the file is named after one. */
oci_descriptor *oci_saved_resolve(oci_store *store, const char *platform, const char *digest,
				  GPtrArray *layers, GError **error);

/* Whether manifest.json lists an image with this config. */
bool oci_saved_lists(const oci_store *store, const char *config_digest);

#endif
