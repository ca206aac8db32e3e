/* Sections, arranged for page/table.html and page/links.html. Every value returned is new. */
#ifndef HTML_TABLES_H
#define HTML_TABLES_H

#include "template.h"

#include <common/report/sections.h>

/* A cell shows its first few items, and opens to show these many more. */
#define TABLES_MOST_SHOWN 4
#define TABLES_MOST_FOLDED 200

/* {columns, rows, omission}. A row past the limit is kept if its id is in the set cited, which may
 * be NULL. */
json_t *tables_table(report *run, template_renderer *renderer, enum report_section_id id,
		     GHashTable *cited);

/* {links, folded, fold} for the findings that a cell names as SCHEME/ID. */
json_t *tables_links(const report *run, struct report_cell refs);

/* The id of a finding's element. */
json_t *tables_anchor(const struct report_finding *finding);

/* The same for the worst of the findings that a list names as SCHEME/ID; NULL if there is none. */
json_t *tables_worst_anchor(const report *run, const GPtrArray *refs);

/* At most count items, from an index on. */
json_t *tables_texts(struct report_cell cell, size_t from, size_t count);

#endif
