/* Whether an entry of Rekor, the transparency log, is about a given signature. */
#ifndef ATTESTATIONS_ENTRY_H
#define ATTESTATIONS_ENTRY_H

#include "claim.h"

/* One of a claim's signatures, once it is known whose it is. All is borrowed. */
struct signing {
	const raw_claim *claim;
	GBytes *signature;
	EVP_PKEY *key;
	X509 *certificate; /* NULL if the key is trusted for itself */
};

/* Holds what the entry's body records against the content, the signature and the signer. */
bool entry_check(GBytes *body, const struct signing *signing, GError **error);

#endif
