/* A consultancy's logo, for embedding in the page. */
#ifndef HTML_LOGO_H
#define HTML_LOGO_H

#include <assay/kit.h>

/* A PNG or JPEG file as a data URL, for g_free. Anything else is refused. */
char *logo_read(const char *path, GError **error);

#endif
