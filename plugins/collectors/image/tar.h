/* Reads a layer's tar into its index, in one pass. */
#ifndef IMAGE_TAR_H
#define IMAGE_TAR_H

#include "layer.h"
#include "stream.h"

#include <stdatomic.h>

/* Returns the index, or NULL. Either way *diff_id gets the stream's digest, by the algorithm that
 * is named ("sha256" or "sha512"), if its end was reached; it is for g_free.
 *
 * The index's weight is taken from *allowance, which threads may share. Reading stops when that is
 * below zero. */
struct layer *tar_read(stream *from, const char *algorithm, atomic_llong *allowance, char **diff_id,
		       GError **error);

#endif
