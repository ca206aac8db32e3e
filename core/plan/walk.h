/* What lies at the paths that a review is given. */
#ifndef CORE_PLAN_WALK_H
#define CORE_PLAN_WALK_H

#include <assay/json.h>

/* Paths are as an engagement in the walk's folder would give them, escaped for JSON. */
struct walk {
	/* Given. */
	const char *folder;    /* where the paths that are found should start */
	const json_t *skipped; /* the names of folders not to enter */
	const json_t *wanted;  /* for each plugin, globs of the names of the files that it wants */

	/* Found. */
	json_t *files;	     /* for each plugin, those below the folders that were named */
	json_t *named;	     /* the files that were named themselves */
	json_t *references;  /* the arguments that name no file */
	json_t *passed_over; /* for each reason, an array of paths */
	size_t file_count;   /* all of them, wanted or not */
};

/* A folder that cannot be read might hold anything, so every plugin is offered it among the files.
 * A link is followed only within the folder that was named: to a file, or as a dot folder. */
void walk_paths(struct walk *walk, char *const *arguments);

void walk_pass_over(struct walk *walk, const char *path, const char *reason);

/* A path from the working folder, as seen from the walk's. For g_free. */
char *walk_rebase(const struct walk *walk, const char *path);

void walk_clear(struct walk *walk);
typedef struct walk walk_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(walk_t, walk_clear)

#endif
