/* Runs steps wave by wave, and stores how each ended. */
#ifndef CORE_WORKER_SCHEDULER_H
#define CORE_WORKER_SCHEDULER_H

#include "step.h"
#include "store/draft.h"

struct scheduler {
	json_t *frame;
	json_t *context; /* what every step's context has */
	const char *working_folder;
	const struct draft *draft;
	int width;
	bool checking;
	bool recognising; /* call the plugins' recognise functions, not run */

	json_t *done; /* the steps that have ended, as run.json lists them */
	bool incomplete;
};

/* Runs an array of struct step, setting the error of each and appending to done. A failed step is
 * no error here, except that a check function's refusal is; else it means that the run cannot be
 * stored. */
bool scheduler_run(struct scheduler *scheduler, const GPtrArray *steps, GError **error);

/* A new array of the records of a type so far. */
json_t *scheduler_records(const struct scheduler *scheduler, const char *type, GError **error);

#endif
