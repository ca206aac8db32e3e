/* The day on which each open gap was first seen. */
#ifndef CORE_COMPARE_AGES_H
#define CORE_COMPARE_AGES_H

#include "standing.h"

/* The data of the "baseline.gap" record for SCHEME/ID as a new object, or NULL if it has no gap.
 * earlier is the same from the run before, or NULL; what that lacks was first seen today. After a
 * failed step, the days of gaps that are out of sight are kept for the next run. */
json_t *ages_of_finding(const struct standing *standing, const char *name, const json_t *earlier,
			const char *today);

#endif
