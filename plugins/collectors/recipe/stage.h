/* What the instructions within one stage do. */
#ifndef RECIPE_STAGE_H
#define RECIPE_STAGE_H

#include "dockerfile.h"
#include "fetch.h"

/* What all the stages of a recipe share. */
struct build {
	const dockerfile *file;
	const json_t *arguments;
	struct scope globals;
	json_t *names; /* a stage's name to its index */
	size_t stage_count;
	gint64 budget;
};

/* What runs a script. Zeroed, it is /bin/sh. */
struct runner {
	bool foreign; /* it is no POSIX shell */
	bool stops_on_error;
};

struct stage {
	struct build *build;
	json_t *data;
	struct scope scope;
	json_t *needs; /* the indices of the stages that it takes layers or files from */
	struct runner shell;
	fetches *fetches;
	const char *user; /* within data, or an earlier stage's */
	bool has_triggers;
	bool needs_any; /* it names a stage or image through an unknown variable */
};

/* Expands text as the Dockerfile's own syntax does, adding to inputs->arguments. For g_free. */
char *build_expand(struct build *build, const struct scope *scope, const char *text,
		   bool unset_is_empty, struct inputs *inputs);

/* Acts on an ARG instruction. */
void build_declare(struct build *build, struct scope *scope, const struct instruction *instruction,
		   struct inputs *inputs);

/* Acts on any instruction but FROM, and adds it to the stage's data. */
void stage_follow(struct stage *stage, const struct instruction *instruction,
		  struct inputs *inputs);

#endif
