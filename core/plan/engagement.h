/* An engagement file: its variables filled in, and all but its steps validated. */
#ifndef CORE_PLAN_ENGAGEMENT_H
#define CORE_PLAN_ENGAGEMENT_H

#include <assay/config.h>

struct engagement {
	assay_config *config;
	GBytes *bytes;	   /* as saved */
	char *folder;	   /* absolute; what its paths are relative to */
	char *file;	   /* its name in that folder; NULL if it is not saved there */
	json_t *frame;	   /* the "engagement" group, borrowed */
	json_t *subjects;  /* scope.subjects, borrowed; NULL for the one unnamed subject */
	json_t *overrides; /* what --set gave */
	json_t *secrets;   /* the values that are credentials, though their form does not show it */
	GHashTable *typed; /* the strings that start with a value from the command line */
	GHashTable *unset; /* group -> a variable that it uses and that is empty */
};

/* name is a file or else a template. assignments are NAME=VALUE, and may be NULL. */
struct engagement *engagement_load(const char *name, char *const *assignments, GError **error);

/* The same for the text of a file that is not saved, whose paths start from folder. */
struct engagement *engagement_from_text(const char *text, const char *name, const char *folder,
					char *const *assignments, GError **error);

/* One made from the command line, whose paths are relative to the working folder. Takes the
 * reference to root. */
struct engagement *engagement_from_json(json_t *root);

/* The file as a run keeps it, which is without credentials. */
GBytes *engagement_to_store(const struct engagement *engagement);

/* The "folder" and any "file", as paths from the root of the Git repository that holds them. A new
 * object, or NULL if there is no such repository. */
json_t *engagement_in_repository(const struct engagement *engagement);

void engagement_free(struct engagement *engagement);
typedef struct engagement engagement_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(engagement_t, engagement_free)

/* The folder of a template, for g_free; or an error that lists them. */
char *engagement_template(const char *name, GError **error);

#endif
