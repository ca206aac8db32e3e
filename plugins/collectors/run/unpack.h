/* Unpacks an archive of runs. Nothing in it can reach outside the folder. */
#ifndef RUN_UNPACK_H
#define RUN_UNPACK_H

#include <glib.h>
#include <stdbool.h>

/* Reads a tar, compressed or not, or a zip, into a folder that it makes. */
bool unpack_archive(int fd, const char *folder, GError **error);

#endif
