/* The few pages of summary.html, arranged for page/brief.html. */
#ifndef HTML_BRIEF_H
#define HTML_BRIEF_H

#include <common/report/report.h>

/* A new object. Unless scheme is NULL, it lists the gaps and plan of that scheme alone, and counts
 * the rest. Gives NULL if the run has findings, but none of that scheme. */
json_t *brief_new(report *run, const char *scheme, GError **error);

#endif
