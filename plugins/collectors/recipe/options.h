/* A program's command line, split into options and operands. */
#ifndef RECIPE_OPTIONS_H
#define RECIPE_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

/* Lists of names, here and below, are separated by spaces: "-r --requirement". */
typedef struct options {
	GPtrArray *names;
	GPtrArray *values; /* one for each name; NULL if it has none */
	GPtrArray *operands;
} options;

/* Reads what follows the program's name. valued lists the options that take a value. */
options *options_parse(char *const *arguments, const char *valued);
void options_free(options *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(options, options_free)

/* Whether one of these was given, and not as NAME=false. */
bool options_has(const options *line, const char *names);

/* The last value given to one of these, and an operand by its place; or NULL. Borrowed. */
const char *options_value(const options *line, const char *names);
const char *options_operand(const options *line, guint index);

/* Whether a list, which may be NULL, holds the word, which may be NULL. */
bool listed(const char *names, const char *word);

#endif
