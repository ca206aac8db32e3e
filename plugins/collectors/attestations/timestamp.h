/* RFC 3161 timestamps. */
#ifndef ATTESTATIONS_TIMESTAMP_H
#define ATTESTATIONS_TIMESTAMP_H

#include "root.h"

/* Checks that a TimeStampResp, which may be NULL, is a trusted authority's and is about the given
 * bytes. Gives the time that it states. */
bool timestamp_check(const trusted_root *root, GBytes *response, GBytes *stamped, gint64 *time,
		     GError **error);

#endif
