/* What each mount of a container means for the host. Paths are compared as written: no link on the
 * host is followed. */
#ifndef RUNTIME_MOUNTS_H
#define RUNTIME_MOUNTS_H

#include <assay/json.h>

enum mount_standing {
	MOUNT_ORDINARY,	 /* the root, the workspace, or system files that are read-only */
	MOUNT_PERMITTED, /* on the owner's word */
	MOUNT_UNCLEAR,
	MOUNT_EXPOSED,
};

/* settings are the mapper's. */
enum mount_standing mount_standing(const json_t *mount, const json_t *settings);

/* Whether the mount's source is this absolute host path, or a folder above it. */
bool mount_includes(const json_t *mount, const char *path);

bool mount_is_engine_socket(const json_t *mount);

/* Whether it is a folder or volume that can be written, and is not the workspace. */
bool mount_keeps_writes(const json_t *mount, const json_t *settings);

/* Appends "SOURCE at TARGET" to a list. */
void mount_describe(const json_t *mount, json_t *list);

/* Whether text matches one of an array of globs. */
bool globs_match(const json_t *globs, const char *text);

#endif
