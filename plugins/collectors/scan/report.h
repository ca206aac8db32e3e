/* Scanners' reports, in one form. */
#ifndef SCAN_REPORT_H
#define SCAN_REPORT_H

#include <assay/json.h>

/* From the lowest; NULL ends the list. */
extern const char *const severities[];

bool report_recognised(const json_t *document);

/* Gives {"scan": DATA, "findings": [DATA...], "doubts": [SENTENCE...]} for a recognised document,
 * with no finding's status set yet. Errors have no place. */
json_t *report_read(const json_t *document, GError **error);

/* Sets a member to a time in its normal form, if it can be read. */
void time_set(json_t *data, const char *key, const char *written);

#endif
