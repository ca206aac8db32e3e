/* Comparing a run with an earlier one. That adds two steps of the core's own between the mappers
 * and the reporters: one keeps what the baseline concluded, and the other is derived from that. */
#ifndef CORE_CLI_BASELINE_H
#define CORE_CLI_BASELINE_H

#include "assessment.h"

/* Verifies the run that --baseline names, if any, and sets the assessment's baseline. */
bool baseline_open(struct assessment *assessment, GError **error);

/* Stores both steps, if the assessment has a baseline, and sets its counts. */
bool baseline_compare(struct assessment *assessment, GError **error);

/* Whether a step of run.json is the second; and whether it is either. */
bool baseline_is_comparison(const json_t *step);
bool baseline_owns(const json_t *step);

/* Stores the second step again under an id, from the steps so far. */
bool baseline_derive(struct assessment *assessment, const char *id, GError **error);

#endif
