/* The report, arranged for the templates in page/. */
#ifndef HTML_VIEW_H
#define HTML_VIEW_H

#include "template.h"

#include <common/report/report.h>

/* A new object with what comes before the findings, which the summary has too. */
json_t *view_front(report *run);

/* A new object, whose long lists the renderer draws from the report as it comes to them. */
json_t *view_new(report *run, template_renderer *renderer);

#endif
