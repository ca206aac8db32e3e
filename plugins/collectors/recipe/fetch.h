/* Downloads and git repositories, and what later pins them within the same RUN. */
#ifndef RECIPE_FETCH_H
#define RECIPE_FETCH_H

#include "inputs.h"
#include "shell.h"

typedef struct fetches {
	struct inputs *inputs;
	GHashTable *files;  /* a downloaded file's path to its input */
	GHashTable *clones; /* a repository's folder to its input */
	char *folder;	    /* where "cd" has led, below a made-up start */
} fetches;

fetches *fetches_new(struct inputs *inputs);
void fetches_free(fetches *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(fetches, fetches_free)

/* Examines a command if the program is one of those handled here, and says whether it was. */
bool fetches_examine(fetches *state, const char *program, char *const *arguments,
		     struct command *command);

/* Notes that a file is executed. True if it is an unpinned download, whose input says enough. */
bool fetches_execute(fetches *state, const char *path);

/* Whether a program runs the code that it is given. */
bool program_is_shell(const char *program);
bool program_is_interpreter(const char *program);

#endif
