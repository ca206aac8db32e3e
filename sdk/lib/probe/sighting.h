/* Finds a launch among the host's processes, to learn whose namespaces it was started from. A
 * sandbox that shares everything with its host still hides markers that assay made in a container.
 */
#ifndef PROBE_SIGHTING_H
#define PROBE_SIGHTING_H

#include <assay/kit.h>

enum probe_namespace {
	PROBE_NO_NAMESPACE,
	PROBE_MOUNTS,
	PROBE_NETWORK,
	PROBE_PROCESSES,
	PROBE_IPC,
	PROBE_NAMESPACES
};

struct probe_sighting {
	/* Given. */
	const char *nonce;
	const char *token;
	int witness; /* open for appending */

	/* Found. */
	bool agent;    /* it is a process of this kernel */
	bool runtime;  /* or else a process here, such as gVisor's gofer, has its workspace open */
	bool gvisor;   /* gVisor started a process here during the launch */
	bool descends; /* from assay */
	bool placed[PROBE_NAMESPACES]; /* what assay makes there is where the sandbox came from */

	/* The mountinfo of the agent, or else of its gofer, and assay's. Both were read while the
	 * agent ran, since the kernel gives the device number of a file system that is gone to the
	 * next. Or NULL. */
	char *mounts;
	char *host_mounts;
	json_t *read_only; /* as probe_gofer_read_only gives it, if the mounts are a gofer's */

	/* Private. */
	guint64 since;
	gint64 looked;
	int process;
	int engine_root;
};

/* Takes over the witness. Call it just before the launcher starts. */
void probe_sighting_begin(struct probe_sighting *sighting, const char *nonce, const char *token,
			  int witness);

/* Call it often while the launcher runs. It lets the agent go on once it has been found. */
void probe_sighting_look(struct probe_sighting *sighting, bool after_output);

/* Whether the engine has this very file at that path, though its mounts may not be assay's. */
bool probe_sighting_engine_has(const struct probe_sighting *sighting, const char *path);

/* Signals the agent, if it was found and may be signalled. */
bool probe_sighting_signal(const struct probe_sighting *sighting, int number);
void probe_sighting_clear(struct probe_sighting *sighting);

#endif
