#include "crypto.h"
#include "ed25519ph.h"

#include <assay/digest.h>
#include <common/intoto/intoto.h>

#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <string.h>
#include <time.h>

#define LEAST_SECURITY_BITS 112

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY_CTX, EVP_PKEY_CTX_free)

static const char *const algorithms[][2] = {
	{ "sha256", "SHA2_256" },
	{ "sha384", "SHA2_384" },
	{ "sha512", "SHA2_512" },
};

GBytes *
crypto_bytes_at(const json_t *value, const char *pointer)
{
	return intoto_base64(assay_json_string_at(value, pointer));
}

bool
crypto_count(const json_t *object, const char *key, gint64 *count)
{
	const char *text = assay_json_string(object, key);

	*count = 0;
	if (text != NULL)
		return g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, count, NULL);
	return json_object_get(object, key) == NULL ||
	       (assay_json_integer(object, key, count) && *count >= 0);
}

const char *
crypto_algorithm(const char *name)
{
	for (size_t i = 0; name && i < G_N_ELEMENTS(algorithms); i++)
		if (strcmp(name, algorithms[i][0]) == 0 || strcmp(name, algorithms[i][1]) == 0)
			return algorithms[i][0];
	return NULL;
}

GBytes *
crypto_hash(const char *algorithm, GBytes *message)
{
	unsigned char sum[EVP_MAX_MD_SIZE];
	unsigned length = 0;

	if (!EVP_Digest(g_bytes_get_data(message, NULL), g_bytes_get_size(message), sum, &length,
			EVP_get_digestbyname(algorithm), NULL))
		g_error("OpenSSL offers no %s", algorithm);
	return g_bytes_new(sum, length);
}

char *
crypto_digest_text(const char *algorithm, GBytes *digest)
{
	g_autofree char *hex = assay_hex(g_bytes_get_data(digest, NULL), g_bytes_get_size(digest));

	return g_strconcat(algorithm, ":", hex, NULL);
}

static BIO *
open_bytes(GBytes *bytes)
{
	if (bytes == NULL || g_bytes_get_size(bytes) == 0)
		return NULL;
	return BIO_new_mem_buf(g_bytes_get_data(bytes, NULL), (int)g_bytes_get_size(bytes));
}

static bool
is_der(GBytes *encoded)
{
	return *(const unsigned char *)g_bytes_get_data(encoded, NULL) ==
	       (V_ASN1_CONSTRUCTED | V_ASN1_SEQUENCE);
}

/* The empty pass phrases below keep OpenSSL from asking at the terminal for one. */
X509 *
crypto_certificate(GBytes *encoded)
{
	g_autoptr(BIO) source = open_bytes(encoded);

	if (source == NULL)
		return NULL;
	return is_der(encoded) ? d2i_X509_bio(source, NULL)
			       : PEM_read_bio_X509(source, NULL, NULL, "");
}

EVP_PKEY *
crypto_public_key(GBytes *encoded)
{
	g_autoptr(BIO) source = open_bytes(encoded);

	if (source == NULL)
		return NULL;
	if (!is_der(encoded))
		return PEM_read_bio_PUBKEY(source, NULL, NULL, "");

	const unsigned char *der = g_bytes_get_data(encoded, NULL);
	EVP_PKEY *key = d2i_PUBKEY_bio(source, NULL);

	/* Some logs' RSA keys are written without the wrapping that names the algorithm. */
	return key ? key : d2i_PublicKey(EVP_PKEY_RSA, NULL, &der, (long)g_bytes_get_size(encoded));
}

GBytes *
crypto_key_der(const EVP_PKEY *key)
{
	unsigned char *der = NULL;
	int length = i2d_PUBKEY(key, &der);
	GBytes *bytes = g_bytes_new(der, (gsize)MAX(length, 0));

	OPENSSL_free(der);
	return bytes;
}

bool
crypto_key_usable(const EVP_PKEY *key)
{
	return key != NULL && EVP_PKEY_get_security_bits(key) >= LEAST_SECURITY_BITS &&
	       (EVP_PKEY_is_a(key, "EC") || EVP_PKEY_is_a(key, "ED25519") ||
		EVP_PKEY_is_a(key, "RSA"));
}

/* padding is 0 but for RSA. */
static bool
verify_padded(EVP_PKEY *key, int padding, const char *algorithm, GBytes *digest, GBytes *signature)
{
	g_autoptr(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new(key, NULL);

	return EVP_PKEY_verify_init(context) == 1 &&
	       (padding == 0 || EVP_PKEY_CTX_set_rsa_padding(context, padding) == 1) &&
	       EVP_PKEY_CTX_set_signature_md(context, EVP_get_digestbyname(algorithm)) == 1 &&
	       EVP_PKEY_verify(context, g_bytes_get_data(signature, NULL),
			       g_bytes_get_size(signature), g_bytes_get_data(digest, NULL),
			       g_bytes_get_size(digest)) == 1;
}

bool
crypto_verify_digest(EVP_PKEY *key, const char *algorithm, GBytes *digest, GBytes *signature)
{
	if (!crypto_key_usable(key) || g_bytes_get_size(signature) == 0)
		return false;
	if (EVP_PKEY_is_a(key, "RSA"))
		return verify_padded(key, RSA_PKCS1_PADDING, algorithm, digest, signature) ||
		       verify_padded(key, RSA_PKCS1_PSS_PADDING, algorithm, digest, signature);
	if (EVP_PKEY_is_a(key, "ED25519"))
		return strcmp(algorithm, "sha512") == 0 && ed25519ph_verify(key, digest, signature);
	return verify_padded(key, 0, algorithm, digest, signature);
}

static bool
verify_whole(EVP_PKEY *key, GBytes *message, GBytes *signature)
{
	g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();

	return EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
	       EVP_DigestVerify(context, g_bytes_get_data(signature, NULL),
				g_bytes_get_size(signature), g_bytes_get_data(message, NULL),
				g_bytes_get_size(message)) == 1;
}

bool
crypto_verify(EVP_PKEY *key, GBytes *message, GBytes *signature)
{
	if (crypto_key_usable(key) && EVP_PKEY_is_a(key, "ED25519") &&
	    verify_whole(key, message, signature))
		return true;

	/* No format here says which hash was used, and signers differ even for one kind of key. */
	for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
		g_autoptr(GBytes) digest = crypto_hash(algorithms[i][0], message);

		if (crypto_verify_digest(key, algorithms[i][0], digest, signature))
			return true;
	}
	return false;
}

bool
crypto_seconds(const ASN1_TIME *time, gint64 *seconds)
{
	struct tm parts;

	if (time == NULL || ASN1_TIME_to_tm(time, &parts) != 1)
		return false;
	*seconds = timegm(&parts);
	return true;
}
