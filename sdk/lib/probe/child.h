/* Runs launchers, none of which is trusted to end, to be brief or to leave nothing behind. */
#ifndef PROBE_CHILD_H
#define PROBE_CHILD_H

#include <assay/kit.h>

struct probe_child {
	/* Given. */
	char **environment;
	GBytes *input;	/* or NULL */
	int descriptor; /* to pass as number 3, or -1 */
	gint64 seconds;
	bool tidies; /* it still gets a moment after an interruption */

	/* Optional. Called often while it runs, and at once when it has written something. */
	void (*watch)(void *data, bool after_output);
	void *data;

	/* Found. */
	GString *out;
	GString *err;
	char *ended;	/* how, as in "exited with status 1" */
	bool by_itself; /* it started, and did not have to be stopped */
	double elapsed;
	gint64 started; /* on the monotonic clock */
	struct probe_running *running;
};

/* Catches SIGTERM, and makes this process inherit whatever the launchers leave. */
void probe_children_begin(void);

/* Gives what was left a moment to finish, then ends it. */
void probe_children_end(void);

/* Runs words, which are not NULL-terminated, without a shell and in a session of their own. */
void probe_child_run(struct probe_child *child, const GPtrArray *words);

/* The same in parts, so that several can run at once. probe_child_tend waits for a moment, and
 * returns whether the child still runs. */
void probe_child_start(struct probe_child *child, const GPtrArray *words);
bool probe_child_tend(struct probe_child *child);
void probe_child_wait(struct probe_child *child);

/* Stops one that has done its part. */
void probe_child_dismiss(struct probe_child *child);
void probe_child_clear(struct probe_child *child);

#endif
