/* Makes the finding on one requirement from its needs and from what people decided. */
#ifndef GAP_MAP_FINDING_H
#define GAP_MAP_FINDING_H

#include "review.h"

/* records are the "requirement" records of one SCHEME/ID: a scheme with logic of its own gives one
 * for each subject. What the finding asks for goes into plan; see requests.h. */
void finding_emit(struct review *review, const char *name, const json_t *records, json_t *plan);

#endif
