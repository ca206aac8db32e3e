/* Splits a POSIX shell script into simple commands. Nothing is run, and every branch is taken. */
#ifndef RECIPE_SHELL_H
#define RECIPE_SHELL_H

#include "words.h"

struct command {
	char **argv;	   /* expanded; never empty */
	json_t *arguments; /* a key for each build argument that can change it */
	char *input;	   /* its here-document or here-string, or NULL */
	char *output;	   /* the file to which its output goes, or NULL */

	/* What takes its output, through a pipe or a substitution; what pipes into it. Or NULL. */
	struct command *consumer;
	struct command *producer;

	bool decisive; /* it always runs, and the script fails if it does */
	bool fed;      /* for the caller: a download flows into it */
};

/* A script to read. budget and depth are as in words.h. */
struct script {
	const char *text;
	struct scope *scope; /* takes the script's assignments */
	bool stops_on_error;
	gint64 *budget;
	int depth;
};

/* The commands, each after those whose output it takes. Assignments, the shell's own keywords and
 * calls to the script's functions are left out. */
GPtrArray *shell_parse(const struct script *script);

/* A list that holds one command, as the exec form of RUN gives it. */
GPtrArray *shell_single(const GPtrArray *argv);

#endif
