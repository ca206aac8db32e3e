/* The report, arranged for the templates in page/. */
#ifndef HTML_VIEW_H
#define HTML_VIEW_H

#include <common/report/report.h>

/* A new object. It shares, and adds to, what the report holds. */
json_t *view_new(report *run);

#endif
