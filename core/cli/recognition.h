/* Asks the collectors, each in a worker, what they recognise at some paths. */
#ifndef CORE_CLI_RECOGNITION_H
#define CORE_CLI_RECOGNITION_H

#include "command.h"
#include "plan/walk.h"

struct recognition {
	struct walk walk; /* the caller gives its folder and what it skips */
	json_t *steps;	  /* the groups that the plugins propose */
	json_t *produced; /* the record types that those can give */
	json_t *settled;  /* the paths and references that a plugin spoke of, as keys */
};

/* Fails if a plugin does, since it might have recognised anything. */
bool recognition_run(struct recognition *found, const struct options *options,
		     char *const *arguments, GError **error);

/* Loads the engagement that the first argument names. If that turns out to be evidence or a folder,
 * the error points to "assay review". */
struct engagement *recognition_load_engagement(const struct options *options, GError **error);

void recognition_clear(struct recognition *found);
typedef struct recognition recognition_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(recognition_t, recognition_clear)

#endif
