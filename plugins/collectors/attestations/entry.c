#include "entry.h"

#include <assay/text.h>
#include <common/intoto/intoto.h>

#include <string.h>

/* Where each kind of entry keeps things, as JSON pointers below its "spec". */
static const struct layout {
	const char *kind;
	const char *version;
	bool of_payload; /* the hash is of an envelope's payload, not of what is signed */
	const char *hash;
	const char *signers; /* an array, or the only one; what follows is within each */
	const char *signature;
	const char *verifier;
	bool encoded_twice;
} layouts[] = {
	{ "hashedrekord", "0.0.1", false, "/data/hash", "/signature", "/content",
	  "/publicKey/content" },
	{ "hashedrekord", "0.0.2", false, "/hashedRekordV002/data", "/hashedRekordV002/signature",
	  "/content", "/verifier" },
	{ "dsse", "0.0.1", true, "/payloadHash", "/signatures", "/signature", "/verifier" },
	{ "dsse", "0.0.2", true, "/dsseV002/payloadHash", "/dsseV002/signatures", "/content",
	  "/verifier" },
	/* This kind leaves out the signature, which the log checked before it took the entry. */
	{ "intoto", "0.0.1", true, "/content/payloadHash", "", NULL, "/publicKey" },
	{ "intoto", "0.0.2", true, "/content/payloadHash", "/content/envelope/signatures", "/sig",
	  "/publicKey", true },
};

/* Rekor 1 writes a hash in hex, and Rekor 2 in base64. */
static char *
logged_digest(const json_t *hash, const char *algorithm)
{
	g_autoptr(GBytes) digest = crypto_bytes_at(hash, "/digest");

	return digest ? crypto_digest_text(algorithm, digest)
		      : g_strconcat(algorithm, ":", assay_json_string(hash, "value"), NULL);
}

static bool
same_content(const json_t *hash, const struct layout *layout, const raw_claim *claim)
{
	const char *algorithm = crypto_algorithm(assay_json_string(hash, "algorithm"));
	GBytes *content = layout->of_payload ? claim->payload : claim->message;
	g_autoptr(GBytes) digest = NULL;

	if (algorithm != NULL && content != NULL)
		digest = crypto_hash(algorithm, content);
	else if (algorithm != NULL && !layout->of_payload && claim->digest != NULL)
		digest = g_bytes_ref(claim->digest);
	else
		return false;

	g_autofree char *logged = logged_digest(hash, algorithm);
	g_autofree char *actual = crypto_digest_text(algorithm, digest);

	return strcmp(logged, actual) == 0;
}

static bool
same_signature(const json_t *signer, const struct layout *layout, GBytes *signature)
{
	if (layout->signature == NULL)
		return true;

	g_autoptr(GBytes) once = crypto_bytes_at(signer, layout->signature);
	g_autoptr(GBytes) twice =
		once && layout->encoded_twice ? intoto_base64(g_bytes_get_data(once, NULL)) : NULL;
	GBytes *logged = twice ? twice : once;

	return logged != NULL && g_bytes_equal(logged, signature);
}

static bool
same_verifier(const json_t *verifier, const struct signing *signing)
{
	g_autoptr(GBytes) encoded = crypto_bytes_at(verifier, "");

	if (encoded == NULL)
		encoded = crypto_bytes_at(verifier, "/x509Certificate/rawBytes");
	if (encoded == NULL)
		encoded = crypto_bytes_at(verifier, "/publicKey/rawBytes");

	g_autoptr(X509) certificate = crypto_certificate(encoded);

	if (signing->certificate != NULL)
		return certificate != NULL && X509_cmp(certificate, signing->certificate) == 0;

	g_autoptr(EVP_PKEY) key =
		certificate ? X509_get_pubkey(certificate) : crypto_public_key(encoded);

	return key != NULL && EVP_PKEY_eq(key, signing->key) == 1;
}

static bool
check_spec(const json_t *spec, const struct layout *layout, const struct signing *signing,
	   GError **error)
{
	json_t *listed = assay_json_at(spec, layout->signers);
	json_auto_t *signers =
		json_is_array(listed) ? json_incref(listed) : json_pack("[O*]", listed);
	const char *other = "signature";

	if (!same_content(assay_json_at(spec, layout->hash), layout, signing->claim))
		return assay_fail(error, "the log entry does not match: it records other content");
	assay_json_each (signer, signers) {
		bool signature = same_signature(signer, layout, signing->signature);
		bool verifier = same_verifier(assay_json_at(signer, layout->verifier), signing);

		if (signature && verifier)
			return true;
		if (!verifier)
			other = signature ? "certificate or public key"
					  : "signature, and another certificate or public key";
	}
	return assay_fail(error, "the log entry does not match: it records another %s", other);
}

bool
entry_check(GBytes *body, const struct signing *signing, GError **error)
{
	json_auto_t *entry = intoto_parse(body, "the log entry", error);

	if (entry == NULL)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		if (assay_json_is(entry, "kind", layouts[i].kind) &&
		    assay_json_is(entry, "apiVersion", layouts[i].version))
			return check_spec(json_object_get(entry, "spec"), &layouts[i], signing,
					  error);
	return assay_fail(error, "the log entry is of an unknown kind, %.40s %.40s",
			  assay_json_string_or(entry, "kind", ""),
			  assay_json_string_or(entry, "apiVersion", ""));
}
