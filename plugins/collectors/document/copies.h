/* Copies of documents, kept in the run. */
#ifndef DOCUMENT_COPIES_H
#define DOCUMENT_COPIES_H

#include <assay/step.h>

/* The digest of a file that is about to be opened as an input, for g_free. A copy that still has
 * this digest afterwards is the file that the host digested. None matches that of a file that
 * cannot be read. */
char *copies_digest(const char *path);

/* Copies the open file, unless the object kept shows that the step has done so. Returns the copy's
 * place in the run, which kept owns, or NULL if the step has been failed. */
const char *copies_keep(assay_step *step, json_t *kept, int fd, const char *path,
			const char *digest);

#endif
