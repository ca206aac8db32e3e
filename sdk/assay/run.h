/* Reading a stored run; docs/runs.md describes the format. */
#ifndef ASSAY_RUN_H
#define ASSAY_RUN_H

#include <assay/json.h>

#define ASSAY_RUN_FORMAT 1

/* The records of a run's steps, mapped into memory and not parsed. */
typedef struct assay_run assay_run;

/* Opens a finished run through its run.json, refusing a format newer than this kit's. */
assay_run *assay_run_open(const char *folder, GError **error);

/* Opens a run that is still being made. manifest is what run.json would hold so far. */
assay_run *assay_run_attach(const char *folder, json_t *manifest);

void assay_run_free(assay_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assay_run, assay_run_free)

/* What run.json holds, borrowed. */
json_t *assay_run_manifest(const assay_run *run);

/* One record as stored. The text lasts as long as the run, and has no NUL at its end. */
typedef struct assay_line {
	const char *text;
	size_t length;
	char type[128];
} assay_line;

/* A place in a run. Zero it, then set what should be matched. */
typedef struct assay_run_cursor {
	const char *type;    /* NULL for any */
	const char *subject; /* NULL for any */
	size_t step;
	size_t offset;
} assay_run_cursor;

/* Returns 1, 0 at the end, or -1 with an error. */
int assay_run_next(assay_run *run, assay_run_cursor *cursor, assay_line *line, GError **error);

/* Finds a record by id, if it is about subject (NULL for any). */
bool assay_run_find(assay_run *run, const char *id, const char *subject, assay_line *line);

/* The same, parsed: a new array of the records of a type (NULL for all); one record or NULL. */
json_t *assay_run_load(assay_run *run, const char *type, GError **error);
json_t *assay_run_fetch(assay_run *run, const char *id);

/* What SHA256SUMS should hold for the files now in a folder. Links and devices are errors. */
char *assay_run_sums(const char *folder, GError **error);

/* Holds a folder against its SHA256SUMS and, if key_path names a PEM public key, that file against
 * its signature. Returns a new array with a sentence for each problem, empty if there is none. NULL
 * with an error means that the key could not be used. */
json_t *assay_run_verify(const char *folder, const char *key_path, GError **error);

#endif
