#ifndef HTML_LOGO_H
#define HTML_LOGO_H

#include <assay/kit.h>

#define LOGO_MOST_BYTES (256 * 1024)

/* A PNG or JPEG file as a data: URL, for g_free. The path is only for messages. */
char *logo_address(GBytes *file, const char *path, GError **error);

#endif
