/* Every target of every check, arranged for page/targets.html. Targets with the same results are
 * listed together, so that each name is in the page once however many checks there are. */
#ifndef HTML_TARGETS_H
#define HTML_TARGETS_H

#include <common/report/report.h>

/* A new array of {count, names, outcomes}, worst first; or NULL if there are no replicas,
 * and few enough targets for a need to name them all. Call it before anything else asks for the
 * rows of REPORT_CHECKS. */
json_t *targets_new(report *run, size_t few);

#endif
