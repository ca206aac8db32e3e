#include "seal.h"

#include <assay/digest.h>
#include <assay/file.h>
#include <assay/run.h>
#include <assay/text.h>

#include <openssl/pem.h>
#include <string.h>

#define PASSPHRASE "ASSAY_KEY_PASSPHRASE"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)

EVP_PKEY *
seal_read_key(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = assay_file_read(path, ASSAY_MIB, error);

	if (bytes == NULL)
		return NULL;

	g_autofree char *passphrase = g_strdup(g_getenv(PASSPHRASE));
	g_autoptr(BIO) source =
		BIO_new_mem_buf(g_bytes_get_data(bytes, NULL), (int)g_bytes_get_size(bytes));
	g_autoptr(EVP_PKEY) key =
		PEM_read_bio_PrivateKey(source, NULL, NULL, passphrase ? passphrase : "");

	g_unsetenv(PASSPHRASE);
	if (key == NULL)
		assay_fail(error,
			   "%s is not a PEM private key, or " PASSPHRASE " does not unlock it",
			   path);
	else if (!EVP_PKEY_is_a(key, "EC") && !EVP_PKEY_is_a(key, "RSA"))
		assay_fail(error, "%s: runs are signed with an ECDSA or RSA key", path);
	else
		return g_steal_pointer(&key);
	return NULL;
}

static bool
write_signature(const struct draft *draft, EVP_PKEY *key, const char *sums, GError **error)
{
	g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
	size_t length = (size_t)EVP_PKEY_get_size(key);
	g_autofree unsigned char *signature = g_malloc(length);

	if (EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) != 1 ||
	    EVP_DigestSign(context, signature, &length, (const unsigned char *)sums,
			   strlen(sums)) != 1)
		return assay_fail(error, "OpenSSL could not sign with this key");
	return draft_write(draft, "SHA256SUMS.sig", signature, length, error);
}

bool
seal_write(const struct draft *draft, EVP_PKEY *key, GError **error)
{
	g_autofree char *sums = assay_run_sums(draft->folder, error);

	return sums != NULL && draft_write(draft, "SHA256SUMS", sums, strlen(sums), error) &&
	       (key == NULL || write_signature(draft, key, sums, error));
}

/* The public key in DER, as "openssl pkey -pubout -outform DER" gives it. */
static GBytes *
public_half(EVP_PKEY *key)
{
	int length = MAX(i2d_PUBKEY(key, NULL), 0);
	unsigned char *bytes = g_malloc((size_t)length);

	i2d_PUBKEY(key, &(unsigned char *){ bytes });
	return g_bytes_new_take(bytes, (size_t)length);
}

void
seal_name_signer(json_t *manifest, EVP_PKEY *key)
{
	if (key == NULL)
		return;

	g_autoptr(GBytes) bytes = public_half(key);
	g_autofree char *text =
		g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

	assay_json_set(manifest, "signer", text);
}

static EVP_PKEY *
key_of_signer(const json_t *manifest, const char *key_path)
{
	if (key_path == NULL) {
		gsize length;
		g_autofree guchar *bytes =
			g_base64_decode(assay_json_string_or(manifest, "signer", ""), &length);

		return d2i_PUBKEY(NULL, &(const unsigned char *){ bytes }, (long)length);
	}

	g_autoptr(GBytes) file = assay_file_read(key_path, ASSAY_MIB, NULL);
	g_autofree char *pem = file ? assay_text_decode(g_bytes_get_data(file, NULL),
							g_bytes_get_size(file), key_path, 0, NULL)
				    : NULL;
	g_autoptr(BIO) source = BIO_new_mem_buf(pem ?: "", -1);

	return PEM_read_bio_PUBKEY(source, NULL, NULL, "");
}

static bool
is_signed_by(const char *folder, EVP_PKEY *key)
{
	g_autofree char *path = g_build_filename(folder, "SHA256SUMS", NULL);
	g_autofree char *beside = g_strconcat(path, ".sig", NULL);
	g_autoptr(GBytes) sums = assay_file_read(path, 64 * ASSAY_MIB, NULL);
	g_autoptr(GBytes) signature = assay_file_read(beside, ASSAY_MIB, NULL);
	g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();

	return key != NULL && sums != NULL && signature != NULL &&
	       EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
	       EVP_DigestVerify(context, g_bytes_get_data(signature, NULL),
				g_bytes_get_size(signature), g_bytes_get_data(sums, NULL),
				g_bytes_get_size(sums)) == 1;
}

bool
seal_find_signer(const char *folder, const json_t *manifest, const char *key_path, char **signer,
		 GError **error)
{
	*signer = NULL;
	if (key_path == NULL && json_object_get(manifest, "signer") == NULL)
		return true;

	g_autoptr(EVP_PKEY) key = key_of_signer(manifest, key_path);

	if (!is_signed_by(folder, key))
		return assay_fail(error,
				  "%s does not verify: SHA256SUMS.sig is missing, or is not the "
				  "signature of the key that %s names",
				  folder, key_path ?: "run.json");

	g_autoptr(GBytes) bytes = public_half(key);
	g_autofree char *hex = assay_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

	*signer = g_strconcat("sha256:", hex, NULL);
	return true;
}
