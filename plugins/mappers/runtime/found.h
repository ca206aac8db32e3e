/* The items of a sandbox that decide a check, gathered so that its answer can name them. */
#ifndef RUNTIME_FOUND_H
#define RUNTIME_FOUND_H

#include "rule.h"

struct found {
	json_t *names;	   /* NULL while there are none */
	GPtrArray *places; /* one for each name */
};

void found_clear(struct found *found);
#define found_auto __attribute__((cleanup(found_clear))) struct found

/* Returns the list to which the item's name is to be added. */
json_t *found_at(struct found *found, const struct assay_item *item);

/* An answer that lists the names after some words, and has the place of the first. */
struct answer naming(enum assay_outcome outcome, const char *before, const struct found *found);

#endif
