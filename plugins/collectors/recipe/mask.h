/* Keeps credentials that a recipe spells out from reaching the records. */
#ifndef RECIPE_MASK_H
#define RECIPE_MASK_H

#include <stdbool.h>

/* Whether a variable or option of this name is likely to hold a secret. */
bool mask_is_secret_name(const char *name);

/* A copy, for g_free, with *** for passwords, tokens and the like. */
char *mask_text(const char *text);

#endif
