/* A finished run, for the commands that read one. */
#ifndef CORE_STORED_H
#define CORE_STORED_H

#include "session.h"

#include <assay/run.h>

/* Opens a run, refusing it if its manifest or records no longer match SHA256SUMS. */
assay_run *stored_open(const char *folder, GError **error);

/* "SCHEME/ID" of a finding's data, for g_free. */
char *stored_finding_name(const json_t *finding);

/* A new object from SCHEME/ID to each finding's data. */
json_t *stored_findings(assay_run *run, GError **error);

/* Readies a session, whose store is begun, to run more steps as of the stored run's day. */
void stored_resume(struct session *session, assay_run *run);

/* Makes a stored step one that the session has done, lending its records through a link. */
bool stored_lend(struct session *session, const char *folder, json_t *step, GError **error);

#endif
