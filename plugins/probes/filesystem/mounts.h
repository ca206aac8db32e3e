/* Which of the sandbox's mounts are folders of the host that no marker speaks for. */
#ifndef FILESYSTEM_MOUNTS_H
#define FILESYSTEM_MOUNTS_H

#include <lib/probe/bundled.h>

/* Adds a case for each, and keeps a list of all the mounts in the run. Returns false, having done
 * neither, if the table says nothing of what the sandbox may reach. */
bool mounts_survey(assay_probe *probe, const struct probe_mounts *mounts);

#endif
