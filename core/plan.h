/* Turns an engagement into its steps, in the order in which they run.
 *
 * A step is a JSON object, as run.json stores it:
 *   id, kind, plugin, settings, timeout, custody, consumes, produces, checks
 *   subjects   what its records are about; absent with one unnamed subject
 *   subject    the one subject whose records it sees, if it runs once for each
 *   wave       steps of one wave run side by side, and see only earlier waves
 * and, until it has run:
 *   place      FILE:LINE
 *   missing    inputs that are not there
 *   bases      for each option from the command line, where its paths start
 */
#ifndef CORE_PLAN_H
#define CORE_PLAN_H

#include "engagement.h"

/* The step under which the core stores its own records. */
#define PLAN_CORE_STEP "prerequisites"

/* A new array of steps. Describes the plugins that they use. */
json_t *plan_build(const struct engagement *engagement, json_t *catalogue, int width,
		   GError **error);

/* Sets an error at the step's place and returns false. */
bool plan_fail(const json_t *step, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether a step draws conclusions, and so waits for the prerequisites. */
bool plan_concludes(const json_t *step);

/* order.c: a collector that consumes records runs after those that do not, at "level" 1. */
bool order_is_late_collector(const json_t *step);
void order_collectors(json_t *collectors);

/* order.c: sorts mappers so that producers come first, and sets "level" in each. */
bool order_mappers(json_t *mappers, GError **error);

/* settings.c: validates a group against its plugin's options and moves them into the step,
 * expanding globs. sandbox holds a probe's defaults, or is NULL. */
bool settings_read(const struct engagement *engagement, const json_t *plugin, json_t *group,
		   const json_t *sandbox, json_t *step, GError **error);

/* settings.c: refuses a setting in "sandbox" that no probe takes. */
bool settings_check_sandboxes(const struct engagement *engagement, json_t *catalogue,
			      GError **error);

/* permit.c: refuses steps that would start programs without leave. */
bool permit_steps(const json_t *steps, const json_t *catalogue, const json_t *frame,
		  const char *as_of, bool allow_exec, GError **error);

#endif
