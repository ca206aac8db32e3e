/* Matching text against regular expressions, each compiled once. */
#ifndef RECIPE_PATTERN_H
#define RECIPE_PATTERN_H

#include <glib.h>
#include <stdbool.h>

bool text_is_url(const char *text);

/* Whether a regular expression, which must be a constant, matches anywhere in the text. */
bool text_fits(const char *pattern, const char *text);

/* The same, giving the match and its groups for g_strfreev; or NULL. */
char **text_groups(const char *pattern, const char *text);

#endif
