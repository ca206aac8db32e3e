/* The findings, arranged for page/gap-map.html. */
#ifndef HTML_GAP_MAP_H
#define HTML_GAP_MAP_H

#include "template.h"

#include <common/report/report.h>

/* Sets findings, statuses, filters and targets in the page. Adds the ids of the sources to which
 * they link to the set cited. */
void gap_map_add(report *run, template_renderer *renderer, json_t *page, GHashTable *cited);

#endif
