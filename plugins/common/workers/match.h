/* Which containers the conclusion is about. */
#ifndef COMMON_WORKERS_MATCH_H
#define COMMON_WORKERS_MATCH_H

#include "workers.h"

/* Marks each container that fits none of the globs: with "drift" if it stands where its siblings
 * fit, and otherwise as "outside". */
void match_apply(struct workers *workers, const json_t *globs);

#endif
