/* Reads /proc/PID/mountinfo, and finds where a mount of one table lies in another. */
#ifndef FILESYSTEM_MOUNT_TABLE_H
#define FILESYSTEM_MOUNT_TABLE_H

#include <assay/kit.h>

struct mount {
	guint64 id;
	guint64 parent;
	char *device; /* MAJOR:MINOR, which is the same for all mounts of a file system */
	char *root;   /* the folder of that file system which it shows */
	char *point;
	char *type;
	GPtrArray *layers; /* the folders that an overlay is made of, as its maker named them */
	bool read_only;
};

/* A struct mount for each line, or NULL if a line is not understood. */
GPtrArray *mount_table_read(const char *text);

/* The mount at "/", or NULL, as after a chroot into an ordinary folder. */
const struct mount *mount_table_root(const GPtrArray *table);

/* Whether other mounts lie over the whole of it. */
bool mount_is_covered(const GPtrArray *table, const struct mount *mount);

/* The paths at which the table shows what the mount does. The first is through the mount that
 * shows most of the file system, and so is the one from which the others were bound. */
GPtrArray *mount_table_locate(const GPtrArray *table, const struct mount *mount);

/* What follows the folder in the path, which is empty or starts with a slash; or NULL if the path
 * is not within the folder. */
const char *path_below(const char *path, const char *folder);

#endif
