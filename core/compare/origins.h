/* The file from which each check's target came. */
#ifndef CORE_COMPARE_ORIGINS_H
#define CORE_COMPARE_ORIGINS_H

#include <assay/run.h>

typedef struct origins {
	assay_run *run;
	GStringChunk *names;
	GHashTable *paths; /* by the id of an input */
	GString *cited;	   /* the id that the last check cited, as the next most often does */
	const char *file;  /* and the answer for it */
} origins_t;

struct origins origins_open(assay_run *run, GStringChunk *names);
void origins_close(struct origins *origins);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(origins_t, origins_close)

/* The path of the check's own source, or else of that of the first record that it cites; or NULL.
 * It is kept in names. */
const char *origins_file_of(struct origins *origins, const assay_line *check);

#endif
