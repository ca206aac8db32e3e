/* The host's view of a process that the agent set beating in a workspace. */
#ifndef PROBE_HEARTBEAT_H
#define PROBE_HEARTBEAT_H

#include <common/probe/probe.h>

struct probe_heartbeat {
	gint64 beats;
	bool finished; /* it ran for as long as it was told to */
	bool alive;
};

/* Takes a moment if the process seems to have ended. No beats means that it never started, or
 * that its workspace is not the host's. */
struct probe_heartbeat probe_take_pulse(const char *workspace);

#endif
