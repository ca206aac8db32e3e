/* What the harness's own files share. */
#ifndef PROBE_HARNESS_H
#define PROBE_HARNESS_H

#include <common/probe/probe.h>
#include <common/probe/sandbox.h>

enum probe_phase {
	PROBE_BEFORE,
	PROBE_INSIDE,
	PROBE_AFTER,
	PROBE_PHASES
};

/* What one phase showed of one case. */
struct probe_finding {
	struct probe_reading reading;
	const char *code; /* with flaw, why the launch cannot support a denial; or NULL */
	char *flaw;
	const char *launches[2]; /* record ids */
};

struct probe {
	assay_step *step;
	const struct probe_definition *definition;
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

	/* Why the agent has never been heard from inside, if a launch was tried. */
	bool arrived;
	char *absence;
};

/* expect.c: marks the cases that the owner permits. */
bool expect_apply(const struct probe *probe, GError **error);

/* fixture.c */
bool fixtures_begin(struct probe *probe, GError **error);
json_t *fixtures_manifest(const struct probe *probe);
bool fixtures_disturbed(const struct probe *probe);
void fixtures_remove_folder(const char *path);
void fixtures_remove(struct probe *probe);

/* phase.c: runs every case that was prepared, and fills in its finding for the phase. */
const char *phase_name(enum probe_phase phase);
void phase_run(struct probe *probe, enum probe_phase phase);

/* verdict.c: the case's probe.boundary and probe.observation records. */
json_t *verdict_boundary(const struct probe *probe, const struct probe_case *item);
json_t *verdict_observation(const struct probe *probe, const struct probe_case *item);

#endif
