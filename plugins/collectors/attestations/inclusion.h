/* Proof that a transparency log holds an entry: a Merkle path (RFC 9162) to the root hash of a
 * checkpoint that the log has signed (C2SP tlog-checkpoint). */
#ifndef ATTESTATIONS_INCLUSION_H
#define ATTESTATIONS_INCLUSION_H

#include "root.h"

/* proof is a bundle's inclusionProof. Alone, the path shows only that it is consistent. */
bool inclusion_check_path(const json_t *proof, GBytes *entry, GError **error);
bool inclusion_check_checkpoint(const json_t *proof, const root_log *log, GError **error);

#endif
