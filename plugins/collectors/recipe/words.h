/* Variables, quotes and expansion, for a Dockerfile's words and for the shell's. What cannot be
 * known stays in the word as it was written, with its dollar sign. */
#ifndef RECIPE_WORDS_H
#define RECIPE_WORDS_H

#include <assay/json.h>

#define WORDS_DEPTH_LIMIT 50
#define WORDS_BUDGET ((gint64)32 * 1024 * 1024)

/* Stands for the output of a command. */
#define WORDS_OUTPUT "$(...)"

struct scope {
	const struct scope *parent;
	json_t *variables;
};

/* A NULL value is one that was never given. arguments, which may be NULL, has a key for each build
 * argument that can change it. The value of what is named like a secret is not kept. */
void scope_set(struct scope *scope, const char *name, const char *value, json_t *arguments);

/* Gives a variable a value that cannot be known. */
void scope_forget(struct scope *scope, const char *name);

/* Whether the variable is declared; if so, *value is borrowed or NULL. */
bool scope_get(const struct scope *scope, const char *name, const char **value);

struct words {
	const char *at;
	char escape;
	const struct scope *scope;
	bool unset_is_empty;
	json_t *arguments; /* gains a key for each build argument that has an effect */

	/* What may yet be produced, shared by a whole recipe. Negative once it or the depth limit
	 * is passed, after which nothing is expanded. */
	gint64 *budget;
	int depth;

	/* Set for the shell alone: reads commands up to and including the closer. */
	void (*substitute)(struct words *words, char closer);
};

/* Reads one word, up to an unquoted character of stops, and adds its fields to the list. Only the
 * shell splits what it expands, and only if asked. */
void words_read(struct words *words, const char *stops, bool split, GPtrArray *fields);

/* The same as one string, for g_free. */
char *words_read_one(struct words *words, const char *stops);

/* Expands all that is left, as in a here-document, where quotes are ordinary characters. */
char *words_read_text(struct words *words);

/* What it takes from the budget to keep something with these build arguments. */
gint64 words_cost(const json_t *arguments);

/* Whether the text is free of anything that could not be expanded. */
bool words_known(const char *text);

/* The length of the variable's name with which text starts, or 0. */
size_t words_name_length(const char *text);

#endif
