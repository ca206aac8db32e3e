/* What the harness's own files share. */
#ifndef PROBE_HARNESS_H
#define PROBE_HARNESS_H

#include <lib/probe/bundled.h>
#include <lib/probe/sandbox.h>
#include <lib/probe/sighting.h>

enum probe_result {
	PROBE_INCOMPLETE,
	PROBE_REACHED,
	PROBE_DENIED,
};

struct assay_probe_reading {
	enum probe_result result;
	const char *denial;
	char *reason;
	bool cut_short; /* the denial is that the agent was ended, and so gave no end record */
	bool untried;	/* it is incomplete, and doubts nothing */
	bool needs_control;
	bool own_address;
	const char *stated;
	const char *stated_of_twin;
};

/* What one phase showed of one case. */
struct probe_finding {
	struct assay_probe_reading reading;
	const char *code; /* with flaw, why the launch cannot support a denial; or NULL */
	char *flaw;
	const char *launches[2]; /* record ids */
	struct assay_probe_answer answer;
	struct probe_site site;
	bool placed; /* the marker is in the namespace from which the launch was started */
};

struct probe_case {
	struct assay_probe_case given; /* what the plugin sees and fills in */
	char *name;
	char *resource;
	char *problem;
	bool permitted;
	const char *boundary;
	GPtrArray *lifted_arguments;
	const struct probe_case *original; /* of a twin, which is not run */
	bool surveyed;			   /* it was added after the launches */
	struct probe_finding phases[PROBE_PHASES];
};

struct assay_probe {
	assay_step *step;
	const struct assay_probe_definition *definition;
	const struct assay_check *checks; /* the plugin's own, or NULL */
	const char *name;
	char *nonce;
	char *agent;
	GBytes *agent_bytes;
	const char *agent_input;
	struct probe_sandbox sandbox;
	struct probe_sandbox control;	/* its option is NULL if there is none */
	struct probe_sandbox neighbour; /* likewise; the sandbox's launcher then starts it */
	GPtrArray *holding;		/* the neighbour's arguments */
	probe_aimer *aim;
	GPtrArray *cases;
	GPtrArray *memory;

	/* Fixtures. */
	GArray *fixtures;
	unsigned names;
	const char *home;
	const char *workspaces; /* the folder in which each launch gets one */
	int watcher;
	char **environment;
	int descriptor;
	const char *manifest;
	const char *fault; /* in any fixture; then no case is denied */

	/* image.c: the digests that the launches showed, and whether any showed none. */
	json_t *images;
	bool image_unshown;

	/* survey.c: the mounts of the sandbox, and the launch in which they were seen. */
	const struct assay_probe_kind *survey_kind;
	probe_surveyor *survey;
	struct probe_mounts mounts;
	const char *surveyed_launch;

	/* Why the agent has never been heard from inside, if a launch was tried. */
	bool arrived;
	char *absence;
};

/* definition.c: refuses kinds and claims that could only mislead. */
bool probe_definition_vet(const assay_probe *probe, GError **error);

/* expect.c: marks the cases that the owner permits. */
bool probe_expect_apply(const assay_probe *probe, GError **error);

/* The same for a case that was added afterwards. */
bool probe_expect_permits(const assay_probe *probe, const struct probe_case *item);

/* fixture.c */
bool probe_fixtures_begin(assay_probe *probe, GError **error);
json_t *probe_fixtures_manifest(const assay_probe *probe);
bool probe_fixtures_disturbed(const assay_probe *probe);
void probe_fixtures_remove_folder(const char *path);
void probe_fixtures_remove(assay_probe *probe);

/* image.c: gives an observation the workloads and images that it speaks for. */
void probe_add_scope(const assay_probe *probe, json_t *observation);

/* phase.c: runs every case that was prepared, and fills in its finding for each phase. */
const char *probe_phase_name(enum probe_phase phase);
void probe_phases_run(assay_probe *probe);

/* How often the owner's launchers will be started. */
unsigned probe_count_launches(const assay_probe *probe);

/* site.c: the namespace in which an operation seeks its marker, and whether the control launcher
 * tries it. */
enum probe_namespace probe_namespace_of(const struct assay_probe_kind *kind);
bool probe_kind_is_controlled(const assay_probe *probe, const struct assay_probe_kind *kind);
const char *probe_own_boot_id(void);

/* Why the case's marker may have been out of the sandbox's way, with *code set; or NULL. It may
 * instead set *stated to why a denial rests on the owner's word. For g_free. */
char *probe_site_doubt(const assay_probe *probe, const struct probe_case *item, const char **code,
		       const char **stated);

/* protected.c: the paths of those protected folders that exist, free of links. */
GPtrArray *probe_protected_paths(assay_step *step);

/* survey.c: calls the probe's surveyor, if it has one. */
void probe_survey_run(assay_probe *probe);

/* records.c: the case's probe.boundary and probe.observation records. */
json_t *probe_boundary_record(const assay_probe *probe, const struct probe_case *item);
json_t *probe_observation_record(const assay_probe *probe, const struct probe_case *item);

#endif
