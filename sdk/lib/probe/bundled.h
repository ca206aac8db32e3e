/* What bundled probes use beyond assay/probe.h. It follows the agent's inner workings, and so is
 * not installed. */
#ifndef PROBE_BUNDLED_H
#define PROBE_BUNDLED_H

#include <lib/probe/wire.h>

#include <assay/probe.h>

#include <sys/types.h>

gint64 probe_get_deadline(const assay_probe *probe);
const char *probe_get_agent(const assay_probe *probe);

/* Whether the sandbox is meant to have a workspace. */
bool probe_has_workspace(const assay_probe *probe);

/* The absolute paths that the launcher and the bundle name, other than the workspace. */
const GPtrArray *probe_named_paths(const assay_probe *probe);

/* The agent's argument by which it knows the host's own root, where it writes nothing. */
void probe_add_host_root(GPtrArray *arguments);

/* Zeroed memory that lasts as long as the probe. */
void *probe_allocate(assay_probe *probe, size_t size);

/* Lists a file that the agent may make. Its name must hold the nonce. */
void probe_foresee_file(assay_probe *probe, const char *folder, const char *name);

/* Whether the step has been told to stop. */
bool probe_interrupted(void);

/* Marks a denial which is that the agent was ended, and so gave no end record. Returns reading. */
assay_probe_reading *probe_cut_short(assay_probe_reading *reading);

/* Incomplete, because the case cannot be tried in this sandbox. If the launches were sound, the
 * check is decided as if the case had not been run, and names it as a limit. */
assay_probe_reading *probe_untried(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The state of a case that assay_probe_add_folder_cases added. */
struct probe_folder {
	const char *written; /* NULL if none was named, and the probe's own folder stands in */
	const char *path;    /* absolute and free of links, once located */
	const char *part;    /* below it, which the launcher names and no marker is in; or NULL */
};

/* The host's view of a process that the agent set beating in a workspace. */
struct probe_heartbeat {
	gint64 beats;
	bool finished; /* it ran for as long as it was told to */
	bool alive;
};

/* Takes a moment if the process seems to have ended. No beats means that it never started, or
 * that its workspace is not the host's. */
struct probe_heartbeat probe_take_pulse(const char *workspace);

#endif
