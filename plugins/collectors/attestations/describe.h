/* What a claim says, in the fields of an "attestation" record. */
#ifndef ATTESTATIONS_DESCRIBE_H
#define ATTESTATIONS_DESCRIBE_H

#include "claim.h"

/* A new record with everything but the verdict and the place. */
json_t *describe_claim(const raw_claim *claim);

#endif
