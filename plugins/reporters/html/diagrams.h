/* Where things go in the two drawn maps. Each function takes a section's rows, and gives a new
 * array with a drawing for each subject, for page/chain.html or page/boundary.html. */
#ifndef HTML_DIAGRAMS_H
#define HTML_DIAGRAMS_H

#include <common/report/sections.h>

json_t *diagrams_of_chain(const report *run, const GPtrArray *rows);
json_t *diagrams_of_boundary(const report *run, const GPtrArray *rows);

#endif
