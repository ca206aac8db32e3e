/* The syntax of a Dockerfile, as BuildKit reads it. Nothing is expanded here. */
#ifndef RECIPE_DOCKERFILE_H
#define RECIPE_DOCKERFILE_H

#include <glib.h>
#include <stdbool.h>

#define DOCKERFILE_LIMIT ((size_t)4 * 1024 * 1024)
#define DOCKERFILE_INSTRUCTION_LIMIT 50000

struct heredoc {
	char *name;
	char *body;
};

struct instruction {
	char *keyword; /* in capitals */
	int line;
	GPtrArray *flags; /* such as "--from=build", without quotes */
	char *rest;	  /* what follows the flags, with continued lines joined */
	GPtrArray *words; /* the items of a JSON array, or else rest split at unquoted blanks */
	bool exec;	  /* it was a JSON array */
	GPtrArray *heredocs;
};

typedef struct dockerfile {
	char escape;
	char *syntax; /* the image that a syntax directive names, or NULL */
	int syntax_line;
	GPtrArray *instructions;
} dockerfile;

/* Takes UTF-8 with LF line ends. Errors start with NAME:LINE. */
dockerfile *dockerfile_parse(const char *text, const char *name, GError **error);
void dockerfile_free(dockerfile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dockerfile, dockerfile_free)

bool instruction_is(const struct instruction *instruction, const char *keyword);

/* The value of --NAME=VALUE, borrowed; or NULL. */
const char *instruction_flag(const struct instruction *instruction, const char *name);

#endif
