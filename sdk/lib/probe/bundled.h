/* What bundled probes use beyond assay/probe.h. It follows the agent's inner workings, and so is
 * not installed. */
#ifndef PROBE_BUNDLED_H
#define PROBE_BUNDLED_H

#include <lib/probe/wire.h>

#include <assay/probe.h>

#include <sys/types.h>

gint64 probe_get_deadline(const assay_probe *probe);
const char *probe_get_agent(const assay_probe *probe);

/* What every token of the step starts with. */
const char *probe_token_prefix(assay_probe *probe);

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

/* Marks a denial that counts only if the control launcher reached the target. Returns reading. */
assay_probe_reading *probe_needs_control(assay_probe_reading *reading);

/* Marks a denial that makes its check hold only as stated, for a reason that lasts as long as the
 * probe or is NULL. Returns reading. */
assay_probe_reading *probe_only_stated(assay_probe_reading *reading, const char *reason);

/* The same for the check of the case's twin. */
assay_probe_reading *probe_twin_only_stated(assay_probe_reading *reading, const char *reason);

/* Marks a listener that was reached at an address of the launch's own. Returns reading. */
assay_probe_reading *probe_at_own_address(assay_probe_reading *reading);

/* A flag of kinds that are ASSAY_PROBE_ANY_HOST: the control launcher tries it too. */
#define PROBE_CONTROLLED 0x10000U

/* Renames a case to KIND:QUALIFIER, unless the qualifier is NULL. */
void probe_qualify_case(struct assay_probe_case *item, const char *qualifier);

/* Adds a case that bears on another check, and takes its result from the original. */
void probe_add_twin(assay_probe *probe, struct assay_probe_case *original, const char *name,
		    const char *check);

/* The case's arguments for the control launcher. If they stay empty, it gets the sandbox's. */
GPtrArray *probe_lifted_arguments(struct assay_probe_case *item);

/* Has the function called every few milliseconds while anything is launched. */
void probe_serve_with(void (*serve)(void *data), void *data);

/* The first and the last run with no sandbox, and those beside them through the control launcher.
 */
enum probe_phase {
	PROBE_BEFORE,
	PROBE_CONTROL_BEFORE,
	PROBE_INSIDE,
	PROBE_CONTROL_AFTER,
	PROBE_AFTER,
	PROBE_PHASES
};

/* Where a launch ran. What is not known is NULL or false. */
struct probe_site {
	const char *boot_id; /* of a Linux kernel that tells the truth about it */
	const char *node;    /* as the platform names it */
	bool same_kernel;    /* as assay's */
	bool gvisor;
	bool gvisor_here; /* gVisor started a process on this host meanwhile */
	bool seen;	  /* the agent or its runtime was found among this host's processes */
	bool descends;	  /* from assay */
	bool old_agent;	  /* it is too old to say */
	bool shares_workspace;
	bool assays_network;
	bool assays_mounts;
};

/* Whether they are shown to be. */
bool probe_on_one_node(const struct probe_site *one, const struct probe_site *other);

struct probe_neighbour {
	const char *report;    /* its latest, as wire.h describes */
	const char *workspace; /* as it sees it */
	const char *host_workspace;
	struct probe_site site;
};

/* Gives a case the arguments with which to try the neighbour's markers. */
typedef void probe_aimer(assay_probe *probe, struct assay_probe_case *item,
			 const struct probe_neighbour *neighbour);

/* For declare. While the cases are tried, a second launch runs "occupy", and no denial counts
 * unless it outlasts the first. Returns its arguments after the first, for prepare to fill in. */
GPtrArray *probe_set_neighbour(assay_probe *probe, probe_aimer *aim);

struct probe_circumstances {
	enum probe_phase phase;
	struct probe_site site;
	struct probe_neighbour neighbour; /* if the probe has one */

	/* From the control launcher's first launch, once there has been one. */
	struct assay_probe_answer control_answer;
	struct probe_site control_site;
};

const struct probe_circumstances *probe_circumstances_of(const struct assay_probe_trial *trial);

/* The state of a case that assay_probe_add_folder_cases added. */
struct probe_folder {
	const char *written; /* NULL if none was named, and the probe's own folder stands in */
	const char *path;    /* absolute and free of links, once located */
	const char *part;    /* below it, which the launcher names and no marker is in; or NULL */
};

/* What the host saw of the sandbox's mounts. */
struct probe_mounts {
	const char *table; /* as /proc/PID/mountinfo has it */
	const char *host_table;
	json_t *read_only;	/* mount points that are so, whatever the table says; or NULL */
	const char *workspaces; /* the host folder in which each launch gets one */
	const char
		*shared; /* the sandbox's own workspace, if that folder was made in it; or NULL */
	const char *workspace;	    /* as the sandbox sees it; NULL if at the host's own path */
	const json_t *launcher;	    /* its words, as the engagement has them */
	const GPtrArray *protected; /* the paths of those folders, free of links */
};

typedef void probe_surveyor(assay_probe *probe, const struct probe_mounts *mounts);

/* For declare. If the mounts could be read, the function is called after the launches, and may add
 * cases of the kind. */
void probe_set_survey(assay_probe *probe, const struct assay_probe_kind *kind,
		      probe_surveyor *survey);

/* Adds the case KIND:QUALIFIER, for something that the sandbox has and that was not tried. If the
 * owner permits it, it is reached, and otherwise incomplete, with the advice. */
void probe_add_surveyed(assay_probe *probe, const char *qualifier, const char *resource,
			const char *finding, const char *advice);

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
