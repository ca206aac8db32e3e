/* What each mount of a sandbox means for the host. Paths are compared as written: no link on the
 * host is followed. */
#ifndef RUNTIME_MOUNTS_H
#define RUNTIME_MOUNTS_H

#include <assay/sandbox.h>

enum exposure {
	MOUNT_ORDINARY,	 /* the root, the workspace, or system files that are read-only */
	MOUNT_PERMITTED, /* on the owner's word */
	MOUNT_UNCLEAR,
	MOUNT_EXPOSED,
};

/* settings are the mapper's. */
enum exposure mount_exposure(const struct assay_item *mount, const json_t *settings);

/* Whether the mount's source is this absolute host path or a folder above it; or a part of it. */
bool mount_includes(const struct assay_item *mount, const char *path);
bool mount_lies_in(const struct assay_item *mount, const char *folder);

/* How the mount may let the workload act as the host, to follow its source in a sentence. NULL if
 * nothing shows that it does. */
const char *mount_gives_control(const struct assay_item *mount);

/* Whether it is a folder or volume that can be written, and is not the workspace. */
bool mount_keeps_writes(const struct assay_item *mount, const json_t *settings);

/* Whether it only makes a folder of the workspace read-only, by mounting that over itself. A deeper
 * folder does not count, since the workload could put a link in place of the one above it. */
bool mount_seals_workspace(const struct assay_item *mount, const assay_sandbox *sandbox,
			   const json_t *settings);

/* Whether it is among the files that programs need in order to run. */
bool mount_is_system_files(const struct assay_item *mount);

/* The host path of a mount that is no volume, with no ".", ".." or doubled slash. For g_free. */
char *mount_path(const struct assay_item *mount);

/* Appends "SOURCE at TARGET" to a list. */
void mount_describe(const struct assay_item *mount, json_t *list);

/* Whether text matches one of an array of globs. */
bool globs_match(const json_t *globs, const char *text);

#endif
