/* Takes a planned engagement through its stages. */
#ifndef CORE_STAGES_H
#define CORE_STAGES_H

#include "session.h"

/* Runs the steps into the session's store. If a prerequisite is unknown, it asks, and runs no
 * mapper. */
bool stages_run(struct session *session, GError **error);

/* What run.json holds for the steps so far, as a new object. */
json_t *stages_manifest(const struct session *session);

#endif
