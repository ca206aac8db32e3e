/* gVisor shows a sandbox the host's files only through its gofer, a process of the host that has a
 * mount for the root and for each bind mount, at the paths that the sandbox uses. */
#ifndef PROBE_GOFER_H
#define PROBE_GOFER_H

#include <assay/kit.h>

/* The name under which runsc starts it. */
#define PROBE_GOFER "runsc-gofer"

/* The gofer's own mounts are writable, since gVisor's kernel enforces "ro". This is a new array of
 * the mount points that are read-only in its configuration. It is empty if that cannot be read. */
json_t *probe_gofer_read_only(int pid);

#endif
