/* Sigstore bundles, versions 0.1 to 0.3. */
#ifndef ATTESTATIONS_BUNDLE_H
#define ATTESTATIONS_BUNDLE_H

#include "claim.h"

#define BUNDLE_MEDIA_TYPE "application/vnd.dev.sigstore.bundle"

/* Whatever is wrong with it becomes the claim's defect. */
raw_claim *bundle_read(const json_t *bundle);

#endif
