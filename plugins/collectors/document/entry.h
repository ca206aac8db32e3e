/* One document, whether a step or a register's row describes it. */
#ifndef DOCUMENT_ENTRY_H
#define DOCUMENT_ENTRY_H

#include <assay/step.h>

#define OPINION_FIELDS "role", "reviewer", "conclusion", "credential", "verified_by"

/* An entry holds the fields of a "document" record. The error has no place. */
bool entry_check(const json_t *entry, GError **error);

bool entry_is_adverse(const json_t *entry);

/* Digests the file and emits its record, unless it is empty. custody is laid over the step's, and
 * subjects narrows the step's; either may be NULL. copies is as for copies_keep, or NULL to keep
 * none. Returns false if the file cannot be read, which fails the step. */
bool entry_emit(assay_step *step, const json_t *entry, const char *path, const json_t *custody,
		const json_t *subjects, json_t *copies);

#endif
