/* Finds what a selector may match without trying it on everything. The index is a table with an
 * array of things for each key. */
#ifndef NETWORK_LABEL_INDEX_H
#define NETWORK_LABEL_INDEX_H

#include "selector.h"

/* The key under which everything is filed. */
#define KEY_EVERY "*"

/* For g_free. A NULL value is one that is not known. */
char *label_index_key(enum scope scope, const char *key, const char *value);

/* These add keys, for g_free: that of one label if the thing may have it, and those of the name and
 * the labels of its namespace. */
void label_index_add_key(GPtrArray *keys, const struct labelled *thing, enum scope scope,
			 const char *key);
void label_index_add_space_keys(GPtrArray *keys, const struct labelled *thing);

GHashTable *label_index_new(void);
void label_index_file(GHashTable *index, void *thing, const GPtrArray *keys);

/* Never NULL. */
const GPtrArray *label_index_under(GHashTable *index, const char *key);

/* Adds the keys, for g_free, of as few things as it can, among which are all that a selector may
 * match. space narrows that to one namespace, unless it is NULL. */
void label_index_narrow(GHashTable *index, const selector *chosen, const char *space,
			GPtrArray *keys);

#endif
