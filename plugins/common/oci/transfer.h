/* The HTTP library in this one's terms: its streams, its errors and its options. */
#ifndef OCI_TRANSFER_H
#define OCI_TRANSFER_H

#include "store.h"

#include <common/http/http.h>

/* Sets *error from an error of the HTTP library, with the remedy. Returns false. */
bool oci_transfer_fail(GError **error, const GError *problem);

/* The body as a stream, which takes the response. */
oci_stream *oci_transfer_stream(http_response *response);

/* The rest of the body, as by oci_stream_load. */
GBytes *oci_transfer_load(http_response *response, const char *name, size_t limit, GError **error);

#endif
