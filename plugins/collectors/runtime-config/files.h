/* The files of one step, in whichever formats they are. */
#ifndef RUNTIME_CONFIG_FILES_H
#define RUNTIME_CONFIG_FILES_H

#include <common/survey/survey.h>

/* A format's reader finds this as its survey's "files". */
typedef struct files {
	struct survey *survey;
	const struct format *named_format[2]; /* the one that the step names, or NULL */
	GPtrArray *engines;		      /* of struct engine */
	GPtrArray *held;		      /* of struct held */
	json_t *times;			      /* as for capture_time_note */
} sandbox_files;

/* Returns NULL if the step's settings are wrong. */
struct files *files_new(assay_step *step, GError **error);
void files_free(struct files *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox_files, files_free)

/* A fault fails the step, and the rest is still read. */
void files_read(struct files *files, const assay_input *input);

/* Emits the sandboxes that had to wait for every file. */
bool files_finish(struct files *files, GError **error);

#endif
