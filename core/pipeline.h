/* Runs steps wave by wave, and stores how each ended. */
#ifndef CORE_PIPELINE_H
#define CORE_PIPELINE_H

#include "store.h"

struct pipeline {
	const json_t *catalogue;
	json_t *frame;
	json_t *context; /* what every step's context has */
	const char *working_folder;
	const struct store *store;
	int width;
	bool checking;

	json_t *done; /* the steps that have ended, each with "complete", "error" and "records" */
	bool incomplete;
};

/* Runs the steps of an array from plan_build, appending to done. A failed step is no error here,
 * except that a check function's refusal is; else it means that the run cannot be stored. */
bool pipeline_run(struct pipeline *pipeline, const json_t *steps, GError **error);

/* A new array of the records of a type so far. */
json_t *pipeline_records(const struct pipeline *pipeline, const char *type, GError **error);

/* clarify.c: a new array with a question for each unknown prerequisite of a readiness review. */
json_t *clarify_questions(const struct pipeline *pipeline, GError **error);

#endif
