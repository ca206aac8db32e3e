/* Finds where the members of a tar file lie, so that each can be read in place. */
#ifndef OCI_TAR_H
#define OCI_TAR_H

#include "gzip.h"

typedef struct oci_member {
	gint64 offset; /* of its data, within the inflated archive */
	gint64 size;
	char *link; /* where a symbolic link leads; else NULL */
	bool repeated;
} oci_member;

/* A table from tidy relative paths to the oci_member of each file and symbolic link. gzip is NULL
 * for a plain tar file. */
GHashTable *oci_tar_index(int fd, gint64 size, oci_gzip *gzip, GError **error);

#endif
