/* Holds a questionnaire's answers against the findings. An answer never changes a status. */
#ifndef GAP_MAP_ANSWERS_H
#define GAP_MAP_ANSWERS_H

#include "judgement.h"

/* Logs a disagreement if the answer in a requirement's record claims that it is met, and the
 * judgement that decides the finding SCHEME/ID is a control gap. */
void answers_log(const char *finding, const json_t *record, const struct judgement *deciding);

#endif
