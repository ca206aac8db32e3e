/* Ed25519ph (RFC 8032), with which cosign signs when its key is Ed25519. OpenSSL offers it only
 * from release 3.2. Only public values pass through here, so timing does not matter. */
#ifndef ATTESTATIONS_ED25519PH_H
#define ATTESTATIONS_ED25519PH_H

#include "crypto.h"

/* digest is the message's SHA-512, and the context is empty. */
bool ed25519ph_verify(const EVP_PKEY *key, GBytes *digest, GBytes *signature);

#endif
