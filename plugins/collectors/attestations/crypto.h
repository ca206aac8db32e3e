/* The few things that every part of verification asks of OpenSSL. */
#ifndef ATTESTATIONS_CRYPTO_H
#define ATTESTATIONS_CRYPTO_H

#include <assay/json.h>

#include <openssl/evp.h>
#include <openssl/x509v3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)

/* The base64 string at a JSON pointer, decoded; NULL if there is none, or it is not base64. */
GBytes *crypto_bytes_at(const json_t *value, const char *pointer);

/* An integer that protobuf's JSON may write as a string, or leave out if it is zero. */
bool crypto_count(const json_t *object, const char *key, gint64 *count);

/* "sha256", "sha384" or "sha512" for these names or Sigstore's, such as SHA2_256; else NULL. */
const char *crypto_algorithm(const char *name);

GBytes *crypto_hash(const char *algorithm, GBytes *message);

/* ALGORITHM:HEX, for g_free. */
char *crypto_digest_text(const char *algorithm, GBytes *digest);

/* These read DER or PEM, and give NULL for anything else, NULL included. */
X509 *crypto_certificate(GBytes *encoded);
EVP_PKEY *crypto_public_key(GBytes *encoded);

GBytes *crypto_key_der(const EVP_PKEY *key);

/* Whether a key is ECDSA, Ed25519 or RSA, and as strong as RSA with 2,048 bits. */
bool crypto_key_usable(const EVP_PKEY *key);

/* Whether a signature is a usable key's on a message, with any SHA-2 hash from 256 bits up. */
bool crypto_verify(EVP_PKEY *key, GBytes *message, GBytes *signature);

/* The same for a message known only by its digest. */
bool crypto_verify_digest(EVP_PKEY *key, const char *algorithm, GBytes *digest, GBytes *signature);

bool crypto_seconds(const ASN1_TIME *time, gint64 *seconds);

#endif
