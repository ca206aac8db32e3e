/* Whether one sandbox can reach another's ports or files. */
#ifndef RUNTIME_NEIGHBOURS_H
#define RUNTIME_NEIGHBOURS_H

#include "rule.h"

/* Goes through all the sandboxes for the folders and volumes in which each can write. */
GHashTable *neighbours_find_writers(assay_step *step);

struct answer judge_neighbours(const struct subject *subject, const struct rule *rule);

#endif
