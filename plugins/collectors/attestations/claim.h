/* One signature or statement, taken out of whatever held it and not yet verified. */
#ifndef ATTESTATIONS_CLAIM_H
#define ATTESTATIONS_CLAIM_H

#include "crypto.h"

#define CLAIM_IMAGE_SIGNATURE "https://sigstore.dev/cosign/sign/v1"

typedef struct raw_claim {
	const char *format; /* as the record has it */
	char *defect;	    /* why it cannot be verified whatever the key; else NULL */
	json_t *statement;  /* NULL for a signature on a file */

	GPtrArray *signatures; /* of GBytes */
	GBytes *message;       /* what they sign; NULL for a file, which is known by its digest */
	GBytes *payload;       /* an envelope's, by which a log knows it */
	GBytes *envelope;      /* as stored, which is what cosign's legacy format timestamps */
	const char *algorithm; /* of digest */
	GBytes *digest;	       /* of a signed file, if the claim states it */

	X509 *certificate;
	json_t *log_entries; /* as a Sigstore bundle has them */
	json_t *timestamps;  /* base64 strings */
	bool needs_proof;    /* a log's promise is not enough in this version of bundle */
} raw_claim;

raw_claim *claim_new(const char *format);
void claim_free(raw_claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(raw_claim, claim_free)

/* Notes a defect, unless there already is one. */
void claim_spoil(raw_claim *claim, const char *format, ...) G_GNUC_PRINTF(2, 3);

void claim_add_signature(raw_claim *claim, const char *base64);

/* Takes a DER or PEM certificate. NULL, as from bad base64, is a defect. */
void claim_set_certificate(raw_claim *claim, GBytes *encoded);

/* Fills in the statement, message and signatures from a DSSE envelope. */
void claim_read_envelope(raw_claim *claim, const json_t *envelope);

/* A new array of the digests that it is about. */
json_t *claim_subjects(const raw_claim *claim);

#endif
