/* A request that has come back from the client. Nothing in it is trusted. */
#ifndef DOCUMENT_RETURNED_H
#define DOCUMENT_RETURNED_H

#include <lib/table/sheets.h>

#define RETURNED_FILE_LIMIT 100

/* Whether a sheet is the one that the reporter "request" writes, whatever became of its headings.
 */
bool returned_is_request(const struct grid *grid);

/* Whether path, which the register gives as written, is a file in the register's folder or below
 * it, once links are followed. The error has no place. */
bool returned_check_path(const char *register_path, const char *written, const char *path,
			 GError **error);

/* Emits a row's "answer" record, unless the row was left blank. paths are its files; absence, if it
 * is not NULL, says why it has none. */
void returned_emit_answer(assay_step *step, const assay_input *input,
			  const struct assay_table *table, size_t row, const json_t *paths,
			  const char *absence);

#endif
