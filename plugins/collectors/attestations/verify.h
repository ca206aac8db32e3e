/* Decides whether a claim is verified, and says why. */
#ifndef ATTESTATIONS_VERIFY_H
#define ATTESTATIONS_VERIFY_H

#include "claim.h"
#include "trust.h"

/* Adds the verdict to the record that describes the claim. image is NULL, or the digests of which
 * its subjects must include one. A signature on a file that states no digest takes the artifact's.
 */
void verify_claim(const trust_policy *trust, raw_claim *claim, const json_t *image, json_t *record);

#endif
