/* Writes a finished run's SHA256SUMS and its signature. */
#ifndef CORE_STORE_SEAL_H
#define CORE_STORE_SEAL_H

#include "draft.h"

#include <openssl/evp.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)

/* Reads an ECDSA or RSA private key in PEM. Its passphrase comes from ASSAY_KEY_PASSPHRASE, which
 * is then taken out of the environment that plugins inherit. */
EVP_PKEY *seal_read_key(const char *path, GError **error);

/* key may be NULL, for no signature. */
bool seal_write(const struct draft *draft, EVP_PKEY *key, GError **error);

/* Adds the public half of the key, which may be NULL, to what run.json will hold. */
void seal_name_signer(json_t *manifest, EVP_PKEY *key);

/* Sets *signer to the fingerprint of the key that signed a run, for g_free, or to NULL if no key is
 * known. That is the PEM public key at key_path, or without one the key that the manifest names. It
 * is an error if the signature is not that key's. */
bool seal_find_signer(const char *folder, const json_t *manifest, const char *key_path,
		      char **signer, GError **error);

#endif
