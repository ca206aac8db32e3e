/* Sections, arranged for page/table.html and page/links.html. Every value returned is new. */
#ifndef HTML_TABLES_H
#define HTML_TABLES_H

#include <common/report/sections.h>

/* {columns, rows, omission}. A row past the limit is kept if cited has its id as a key. */
json_t *tables_table(const report *run, const struct report_section *section, const json_t *rows,
		     const json_t *cited);

/* {links, more} for the findings that a SCHEME/ID, or an array of them, names. */
json_t *tables_links(const report *run, json_t *refs);

/* At most count items, from an index on. */
json_t *tables_slice(const json_t *items, size_t from, size_t count);

#endif
