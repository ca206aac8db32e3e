/* What the harness's own files share. */
#ifndef PROBE_HARNESS_H
#define PROBE_HARNESS_H

#include <lib/probe/bundled.h>
#include <lib/probe/sandbox.h>

enum probe_phase {
	PROBE_BEFORE,
	PROBE_INSIDE,
	PROBE_AFTER,
	PROBE_PHASES
};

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
};

/* What one phase showed of one case. */
struct probe_finding {
	struct assay_probe_reading reading;
	const char *code; /* with flaw, why the launch cannot support a denial; or NULL */
	char *flaw;
	const char *launches[2]; /* record ids */
};

struct probe_case {
	struct assay_probe_case given; /* what the plugin sees and fills in */
	char *name;
	char *resource;
	char *problem;
	bool permitted;
	const char *boundary;
	char *control_outcome;
	char *control_value;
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

	/* Why the agent has never been heard from inside, if a launch was tried. */
	bool arrived;
	char *absence;
};

/* definition.c: refuses kinds and claims that could only mislead. */
bool probe_definition_vet(const assay_probe *probe, GError **error);

/* expect.c: marks the cases that the owner permits. */
bool probe_expect_apply(const assay_probe *probe, GError **error);

/* fixture.c */
bool probe_fixtures_begin(assay_probe *probe, GError **error);
json_t *probe_fixtures_manifest(const assay_probe *probe);
bool probe_fixtures_disturbed(const assay_probe *probe);
void probe_fixtures_remove_folder(const char *path);
void probe_fixtures_remove(assay_probe *probe);

/* image.c: gives an observation the workloads and images that it speaks for. */
void probe_add_scope(const assay_probe *probe, json_t *observation);

/* phase.c: runs every case that was prepared, and fills in its finding for the phase. */
const char *probe_phase_name(enum probe_phase phase);
void probe_phase_run(assay_probe *probe, enum probe_phase phase);

/* records.c: the case's probe.boundary and probe.observation records. */
json_t *probe_boundary_record(const assay_probe *probe, const struct probe_case *item);
json_t *probe_observation_record(const assay_probe *probe, const struct probe_case *item);

#endif
