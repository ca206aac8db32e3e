/* Gives the evidence of stored runs again, as this step's records. */
#ifndef RUN_IMPORT_H
#define RUN_IMPORT_H

#include <assay/kit.h>

/* What lasts from one run to the next. */
struct importer {
	assay_step *step;
	unsigned count;
	json_t *seals;	  /* the digest of each run's SHA256SUMS -> the name of the first with it */
	json_t *subjects; /* the names that the runs give their subjects, an array */
};

/* Verifies the run in a folder, and imports it if it is sound. name is what to call it. */
bool import_run(struct importer *importer, const char *folder, const char *name, GError **error);

#endif
