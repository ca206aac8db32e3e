#include "bundle.h"

#include <string.h>

#define WITNESS_LIMIT 32

static const char *const versions[] = {
	BUNDLE_MEDIA_TYPE "+json;version=0.1",
	BUNDLE_MEDIA_TYPE "+json;version=0.2",
	BUNDLE_MEDIA_TYPE "+json;version=0.3",
	BUNDLE_MEDIA_TYPE ".v0.3+json",
	NULL,
};

/* Only the first certificate is used: issuers come from the trusted root. */
static void
read_chain(raw_claim *claim, const json_t *certificates)
{
	if (json_array_size(certificates) == 0)
		claim_spoil(claim, "the bundle's certificate chain is empty");
	if (json_array_size(certificates) > WITNESS_LIMIT) {
		claim_spoil(claim, "the certificate chain is longer than %d", WITNESS_LIMIT);
		return;
	}
	assay_json_each (item, certificates) {
		g_autoptr(GBytes) der = crypto_bytes_at(item, "/rawBytes");
		g_autoptr(X509) certificate = crypto_certificate(der);

		if (item_index == 0)
			claim_set_certificate(claim, der);
		else if (certificate != NULL && X509_self_signed(certificate, 0) == 1)
			claim_spoil(claim,
				    "the bundle's certificate chain holds a root certificate, "
				    "which only the trusted root may supply");
	}
}

static void
read_material(raw_claim *claim, const json_t *material)
{
	const json_t *chain = json_object_get(material, "x509CertificateChain");

	if (json_object_get(material, "certificate") != NULL) {
		g_autoptr(GBytes) der = crypto_bytes_at(material, "/certificate/rawBytes");

		claim_set_certificate(claim, der);
	} else if (chain != NULL) {
		read_chain(claim, json_object_get(chain, "certificates"));
	}
	json_array_extend(claim->log_entries, json_object_get(material, "tlogEntries"));
	assay_json_each (stamp,
			 assay_json_at(material, "/timestampVerificationData/rfc3161Timestamps"))
		assay_json_append(claim->timestamps,
				  assay_json_string_or(stamp, "signedTimestamp", ""));
	if (json_array_size(claim->log_entries) + json_array_size(claim->timestamps) >
	    WITNESS_LIMIT)
		claim_spoil(claim, "it has more log entries and timestamps than the limit of %d",
			    WITNESS_LIMIT);
}

static void
read_message_signature(raw_claim *claim, const json_t *signature)
{
	const json_t *stated = json_object_get(signature, "messageDigest");
	const char *algorithm = crypto_algorithm(assay_json_string(stated, "algorithm"));
	g_autoptr(GBytes) digest = crypto_bytes_at(stated, "/digest");

	claim_add_signature(claim, assay_json_string(signature, "signature"));
	if (stated == NULL)
		return;
	if (algorithm == NULL || digest == NULL ||
	    (int)g_bytes_get_size(digest) != EVP_MD_get_size(EVP_get_digestbyname(algorithm))) {
		claim_spoil(claim, "the bundle's message digest is not a SHA-2 digest");
		return;
	}
	claim->algorithm = algorithm;
	claim->digest = g_steal_pointer(&digest);
}

raw_claim *
bundle_read(const json_t *bundle)
{
	raw_claim *read = claim_new("sigstore-bundle");
	const char *version = assay_json_string_or(bundle, "mediaType", "");
	const json_t *envelope = json_object_get(bundle, "dsseEnvelope");
	const json_t *signature = json_object_get(bundle, "messageSignature");

	if (!g_strv_contains(versions, version))
		claim_spoil(read, "the bundle is of an unknown version, \"%.100s\"", version);
	read->needs_proof = strcmp(version, versions[0]) != 0;
	if (envelope != NULL)
		claim_read_envelope(read, envelope);
	else if (signature != NULL)
		read_message_signature(read, signature);
	if (read->signatures->len != 1 || (envelope != NULL && signature != NULL))
		claim_spoil(read, "a bundle must hold exactly one signature");
	read_material(read, json_object_get(bundle, "verificationMaterial"));
	return read;
}
