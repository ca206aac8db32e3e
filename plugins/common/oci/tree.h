/* The files of a folder or of an archive. Links are followed only while they stay inside. */
#ifndef OCI_TREE_H
#define OCI_TREE_H

#include "store.h"

typedef struct oci_tree oci_tree;

oci_tree *oci_tree_open(const char *path, GError **error);
void oci_tree_free(oci_tree *tree);

/* Opens a regular file and, unless size is NULL, gives its size. Safe in any thread. */
oci_stream *oci_tree_read(oci_tree *tree, const char *path, gint64 *size, GError **error);

/* Whether an archive holds this name more than once. */
bool oci_tree_repeats(const oci_tree *tree, const char *path);

/* The sorted names in the folder "blobs/sha256". */
GPtrArray *oci_tree_blobs(const oci_tree *tree);

#endif
