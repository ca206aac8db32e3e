/* One start of the agent, in the sandbox or as a control, in a workspace of its own. */
#ifndef PROBE_LAUNCH_H
#define PROBE_LAUNCH_H

#include <lib/probe/child.h>
#include <lib/probe/harness.h>
#include <lib/probe/transcript.h>

/* The index of each operation in a plan. */
enum {
	PROBE_WITNESS,
	PROBE_SITE,
	PROBE_OWN,
	PROBE_SEARCH,
	PROBE_FIRST_CASE
};

typedef struct probe_launch {
	/* Given. */
	assay_probe *probe;
	const char *name;
	const struct probe_sandbox *sandbox; /* whose launcher starts it; NULL for none */
	bool tidies;
	bool sought; /* the agent waits to be found among the host's processes */
	gint64 extra_seconds;

	/* Found. */
	struct probe_places places;
	struct probe_child child;
	struct probe_transcript transcript;
	struct probe_sighting sighting;
	GPtrArray *plan;
	json_t *draft; /* of the record */
	const char *record;
	bool torn_down;
} probe_launch_t;

/* The words with which every plan's operations start. */
GPtrArray *probe_launch_preamble(const struct probe_launch *launch, bool searches);

/* Starts the operations, given as the agent's words. */
void probe_launch_start(struct probe_launch *launch, const GPtrArray *operations);

/* Reads the output so far as the transcript. */
void probe_launch_read(struct probe_launch *launch);

/* Waits for the end, keeps the output and emits the record. */
void probe_launch_finish(struct probe_launch *launch);

/* site.c: where it ran, and whether the case's marker is shown to be in the sandbox's way. */
struct probe_site probe_launch_site(const struct probe_launch *launch);
bool probe_launch_is_placed(const struct probe_launch *launch, const struct assay_probe_case *item);

/* neighbour.c: starts the launch that holds markers, and aims the cases at them. Returns why it
 * could not, for g_free; or NULL. */
char *probe_neighbour_start(struct probe_launch *holder);
struct probe_neighbour probe_neighbour_describe(const struct probe_launch *holder);

/* Whether it is shown to have held them until this call. */
bool probe_neighbour_outlasted(struct probe_launch *holder);
void probe_neighbour_end(struct probe_launch *holder);

/* image.c: adds to the record of a launch in the sandbox the image that it shows, if any. */
void probe_launch_note_image(const struct probe_launch *launch, json_t *record);

/* survey.c: keeps the mounts of a launch in the sandbox, if the probe has a surveyor. */
void probe_launch_note_mounts(const struct probe_launch *launch);

/* Runs the owner's teardown, if there is one and it has not been run. */
void probe_launch_tear_down(struct probe_launch *launch);

/* Tears it down, and removes its workspace. */
void probe_launch_clear(struct probe_launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(probe_launch_t, probe_launch_clear)

/* Why the launch cannot support a denial, or NULL; for g_free. *code is then set. */
char *probe_launch_flaw(const struct probe_launch *launch, bool needs_end, const char **code);

#endif
