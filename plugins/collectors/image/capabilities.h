/* The security.capability attribute of a file. */
#ifndef IMAGE_CAPABILITIES_H
#define IMAGE_CAPABILITIES_H

#include <glib.h>

/* As "cap_net_admin,cap_net_raw=ep", or "unreadable". NULL if it grants nothing. For g_free. */
char *capabilities_describe(const void *attribute, size_t length);

#endif
