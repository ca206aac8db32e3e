/* The formats that cosign wrote before Sigstore bundles, and still can. */
#ifndef ATTESTATIONS_LEGACY_H
#define ATTESTATIONS_LEGACY_H

#include "claim.h"

#define LEGACY_SIGNATURE "dev.cosignproject.cosign/signature"

/* An image signature, whose payload becomes a statement like that of the newer format. */
raw_claim *legacy_read_signature(GBytes *payload, const char *signature);

/* Adds the certificate, log promise and timestamp that a layer's annotations hold. */
void legacy_read_annotations(raw_claim *claim, const json_t *annotations);

/* What "cosign download signature" prints. */
raw_claim *legacy_read_download(const json_t *document);

/* What "cosign sign-blob --bundle" and "attest-blob --bundle" wrote. */
raw_claim *legacy_read_blob_bundle(const json_t *document);

#endif
