/* What transparency logs and timestamp authorities say about a signature. */
#ifndef ATTESTATIONS_WITNESS_H
#define ATTESTATIONS_WITNESS_H

#include "entry.h"
#include "root.h"

/* Checks every log entry and timestamp of the claim. There must be an entry, and a time that one
 * of them vouches for. Appends those times to times (of gint64), and to checked what held. */
bool witness_check(const trusted_root *root, const struct signing *signing, GArray *times,
		   json_t *checked, GError **error);

#endif
