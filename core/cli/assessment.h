/* An engagement as it is carried out: planned, permitted, checked and run. */
#ifndef CORE_CLI_ASSESSMENT_H
#define CORE_CLI_ASSESSMENT_H

#include "command.h"
#include "plan/engagement.h"
#include "worker/scheduler.h"

#include <assay/run.h>

struct assessment {
	const struct options *options;
	struct engagement *engagement;
	GPtrArray *catalogue; /* of struct plugin */
	GPtrArray *steps;     /* of struct step */
	struct draft *draft;
	struct scheduler scheduler;

	json_t *baseline; /* what an earlier run concluded, or NULL */
	size_t new_gaps;  /* since then, less those that are accepted */
	size_t gone;	  /* how much is no longer examined */
};

/* Finds the plugins and settles the date. */
bool assessment_open(struct assessment *assessment, const struct options *options, GError **error);

/* Takes over the engagement, which may be NULL after an error, and plans its steps. */
bool assessment_plan(struct assessment *assessment, struct engagement *engagement, GError **error);

/* Refuses steps that would start programs without permission. */
bool assessment_permit(const struct assessment *assessment, GError **error);

/* Takes over a draft, which may be NULL after an error, and readies the scheduler for it. */
bool assessment_begin(struct assessment *assessment, struct draft *draft);

/* Calls every step's check function. The scheduler then holds what they emitted. */
bool assessment_check(struct assessment *assessment, GError **error);

/* A set of kinds of plugin is the union of these. */
#define KIND(number) (1U << (number))

/* Leaves the assessment with only the steps of some kinds. */
void assessment_keep(struct assessment *assessment, unsigned kinds);

/* Runs the steps into the assessment's draft. If a prerequisite is unknown, it asks, and runs no
 * mapper. */
bool assessment_run(struct assessment *assessment, GError **error);

/* Stores a step of the core's own, whose records are an array of {type, data}. */
bool assessment_store(struct assessment *assessment, const char *id, const json_t *records,
		      GError **error);

/* What run.json holds for the steps so far, as a new object. */
json_t *assessment_manifest(const struct assessment *assessment);

/* Tells the steps where the stored run is, so that a reporter can read a file that it left there.
 */
void assessment_name_stored_run(struct assessment *assessment, const char *folder);

/* Readies an assessment, whose draft is begun, to run more steps as of the stored run's day. */
void assessment_resume(struct assessment *assessment, assay_run *run);

/* Makes a stored step one that the assessment has done, and links to its records. */
bool assessment_reuse_step(struct assessment *assessment, const char *folder, json_t *step,
			   GError **error);

/* Prints what reporters wrote for the terminal. */
void assessment_print(GString *text);

void assessment_close(struct assessment *assessment);
typedef struct assessment assessment_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(assessment_t, assessment_close)

#endif
