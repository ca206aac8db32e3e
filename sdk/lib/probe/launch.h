/* One start of the agent, in the sandbox or as a control, in a workspace of its own. */
#ifndef PROBE_LAUNCH_H
#define PROBE_LAUNCH_H

#include <lib/probe/child.h>
#include <lib/probe/harness.h>
#include <lib/probe/transcript.h>

typedef struct probe_launch {
	/* Given. */
	assay_probe *probe;
	const char *name;
	bool inside;
	bool tidies;
	gint64 extra_seconds;

	/* Found. */
	struct probe_places places;
	struct probe_child child;
	struct probe_transcript transcript;
	const char *record;
	bool torn_down;
} probe_launch_t;

/* Runs the operations, given as the agent's words. Keeps the output and emits the record. */
void probe_launch_run(struct probe_launch *launch, const GPtrArray *operations);

/* image.c: adds to the record of a launch in the sandbox the image that it shows, if any. */
void probe_launch_note_image(const struct probe_launch *launch, json_t *record);

/* Runs the owner's teardown, if there is one and it has not been run. */
void probe_launch_tear_down(struct probe_launch *launch);

/* Tears it down, and removes its workspace. */
void probe_launch_clear(struct probe_launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(probe_launch_t, probe_launch_clear)

/* Why the launch cannot support a denial, or NULL; for g_free. *code is then set. */
char *probe_launch_flaw(const struct probe_launch *launch, bool needs_end, const char **code);

#endif
