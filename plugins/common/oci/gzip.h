/* Reads a gzip file from any offset. A first pass notes the inflater's state at intervals, and
 * later readers start from the nearest. */
#ifndef OCI_GZIP_H
#define OCI_GZIP_H

#include "store.h"

typedef struct oci_gzip oci_gzip;

/* Borrows fd, which holds size bytes. */
oci_gzip *oci_gzip_new(int fd, gint64 size);
void oci_gzip_free(oci_gzip *gzip);

/* The first pass. Free it before calling oci_gzip_range. */
oci_stream *oci_gzip_survey(oci_gzip *gzip);

/* A part of the inflated bytes. Several may be open at once, in different threads. */
oci_stream *oci_gzip_range(oci_gzip *gzip, gint64 offset, gint64 length);

#endif
