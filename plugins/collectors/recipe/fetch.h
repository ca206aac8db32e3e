/* Downloads and git repositories, and what later pins them within the same stage. */
#ifndef RECIPE_FETCH_H
#define RECIPE_FETCH_H

#include "inputs.h"
#include "shell.h"

typedef struct fetches {
	struct inputs *inputs;
	GHashTable *files;  /* a downloaded file's path to its input */
	GHashTable *clones; /* a repository's folder to its input */
	char *workdir;	    /* below a made-up start, while the base image's is not known */
	char *folder;	    /* where "cd" has led from there */
} fetches;

/* parent is that of the stage which this one starts from, or NULL. */
fetches *fetches_new(const fetches *parent);
void fetches_free(fetches *state);

void fetches_set_workdir(fetches *state, const char *path);

/* Comes before the commands of each RUN. The inputs that they add must outlast the stage. */
void fetches_begin_run(fetches *state, struct inputs *inputs);

/* Examines a command if the program is one of those handled here, and says whether it was. */
bool fetches_examine(fetches *state, const char *program, char *const *arguments,
		     struct command *command);

/* Notes that a file is executed. True if it is an unpinned download, whose input says enough. */
bool fetches_execute(fetches *state, const char *path);

/* Whether a program runs the code that it is given. */
bool program_is_shell(const char *program);
bool program_is_interpreter(const char *program);

#endif
