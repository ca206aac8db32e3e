/* The far side of a job. The supervisor starts "assay --worker", which is the keeper; the keeper
 * forks the runner, which loads the plugin. Both write JSON Lines to WORKER_CONTROL_FD. */
#ifndef CORE_WORKER_H
#define CORE_WORKER_H

#include <assay/json.h>
#include <assay/plugin.h>

#define WORKER_FLAG "--worker"

#define WORKER_JOB_FD 3	    /* the job, as JSON */
#define WORKER_CONTROL_FD 4 /* messages to the supervisor */
#define WORKER_JANITOR_FD 5 /* held open for as long as the run's files may be written */
#define WORKER_FDS 6

/* Seconds between SIGTERM and SIGKILL. */
#define WORKER_GRACE 5

int keeper_main(const char *parent_pid);
int runner_main(void);

/* Sends {kind: value}, taking the reference to value. */
void worker_send(const char *kind, json_t *value);

/* Calls a plugin's run or check with the host's table. Returns the "end" message. */
json_t *host_call(const json_t *job, int32_t (*function)(const assay_host *host));

/* Copies a plugin's descriptor into *plugin and describes it as JSON. */
json_t *descriptor_read(const struct assay_plugin *theirs, struct assay_plugin *plugin,
			GError **error);

#endif
