/* SHA-256 through OpenSSL, which is several times faster than GLib's. Results are for g_free. */
#ifndef ASSAY_DIGEST_H
#define ASSAY_DIGEST_H

#include <glib.h>
#include <stdbool.h>

/* Lower-case hex. */
char *assay_hex(const void *bytes, size_t length);
char *assay_sha256(const void *bytes, size_t length);

/* Digests a whole file without moving its offset. NULL with errno set on failure. */
char *assay_sha256_fd(int fd);
char *assay_sha256_file(const char *path, GError **error);

/* "sha256:HEX" from that form, bare hex or NAME@sha256:HEX in any letter case; NULL otherwise. */
char *assay_digest_normal(const char *text);

#endif
