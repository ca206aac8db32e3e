/* Ties files to the packages that list them, and accounts for the rest. */
#ifndef IMAGE_OWNERSHIP_H
#define IMAGE_OWNERSHIP_H

#include "inventory.h"

/* Gives the packages that a node declares their files, but for those that have an owner already.
 * by_purl maps the key of each FACT_PACKAGE to its struct package. */
void ownership_claim(tree *files, struct node *declaring, GHashTable *by_purl);

/* A node's class, as in the schema of image.file. NULL for a folder. */
const char *ownership_class(const struct node *node);

#endif
