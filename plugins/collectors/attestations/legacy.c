#include "legacy.h"

#include <assay/digest.h>
#include <common/intoto/intoto.h>

#include <string.h>

static const char *const payload_types[] = {
	"cosign container image signature",
	"atomic container signature",
	NULL,
};

raw_claim *
legacy_read_signature(GBytes *payload, const char *signature)
{
	raw_claim *read = claim_new("simple-signing");
	json_auto_t *document = intoto_parse(payload, "", NULL);
	const json_t *critical = json_object_get(document, "critical");
	const char *digest = assay_json_string_at(critical, "/image/docker-manifest-digest");
	g_auto(GStrv) parts = g_strsplit(digest ? digest : "", ":", 2);

	claim_add_signature(read, signature);
	if (g_strv_length(parts) != 2 ||
	    !g_strv_contains(payload_types, assay_json_string_or(critical, "type", ""))) {
		claim_spoil(read, "the signed payload is not that of an image signature");
		return read;
	}
	read->message = g_bytes_ref(payload);
	read->statement = json_pack(
		"{s:s,s:[{s:O*,s:{s:s},s:O*}]}", "predicateType", CLAIM_IMAGE_SIGNATURE, "subject",
		"name", assay_json_at(critical, "/identity/docker-reference"), "digest", parts[0],
		parts[1], "annotations", json_object_get(document, "optional"));
	return read;
}

/* The log's id in base64, where the older format has hex. */
static char *
log_id(const char *hex)
{
	g_autofree char *digest = assay_digest_normal(hex);
	long length = 0;
	unsigned char *bytes = digest ? OPENSSL_hexstr2buf(strchr(digest, ':') + 1, &length) : NULL;
	char *encoded = g_base64_encode(bytes, (gsize)length);

	OPENSSL_free(bytes);
	return encoded;
}

static void
add_promise(raw_claim *claim, const json_t *promise)
{
	const json_t *entry = json_object_get(promise, "Payload");
	g_autofree char *id = log_id(assay_json_string(entry, "logID"));

	json_array_append_new(claim->log_entries,
			      json_pack("{s:O*,s:O*,s:O*,s:{s:s},s:{s:O*}}", "canonicalizedBody",
					json_object_get(entry, "body"), "integratedTime",
					json_object_get(entry, "integratedTime"), "logIndex",
					json_object_get(entry, "logIndex"), "logId", "keyId", id,
					"inclusionPromise", "signedEntryTimestamp",
					json_object_get(promise, "SignedEntryTimestamp")));
}

static void
add_timestamp(raw_claim *claim, const json_t *stamp)
{
	assay_json_append(claim->timestamps,
			  assay_json_string_or(stamp, "SignedRFC3161Timestamp", ""));
}

/* NULL if the annotation is absent or empty. */
static GBytes *
annotation(const json_t *annotations, const char *name)
{
	const char *text = assay_json_string_or(annotations, name, "");

	return *text ? g_bytes_new(text, strlen(text)) : NULL;
}

void
legacy_read_annotations(raw_claim *claim, const json_t *annotations)
{
	g_autoptr(GBytes) certificate = annotation(annotations, "dev.sigstore.cosign/certificate");
	g_autoptr(GBytes) promise = annotation(annotations, "dev.sigstore.cosign/bundle");
	g_autoptr(GBytes) stamp = annotation(annotations, "dev.sigstore.cosign/rfc3161timestamp");
	json_auto_t *promise_json = intoto_parse(promise, "", NULL);
	json_auto_t *stamp_json = intoto_parse(stamp, "", NULL);

	if (certificate != NULL)
		claim_set_certificate(claim, certificate);
	if (promise != NULL)
		add_promise(claim, promise_json);
	if (stamp != NULL)
		add_timestamp(claim, stamp_json);
}

raw_claim *
legacy_read_download(const json_t *document)
{
	g_autoptr(GBytes) payload = crypto_bytes_at(document, "/Payload");
	g_autoptr(GBytes) certificate = crypto_bytes_at(document, "/Cert/Raw");
	raw_claim *read =
		legacy_read_signature(payload, assay_json_string(document, "Base64Signature"));

	if (certificate != NULL)
		claim_set_certificate(read, certificate);
	if (json_is_object(json_object_get(document, "Bundle")))
		add_promise(read, json_object_get(document, "Bundle"));
	if (json_is_object(json_object_get(document, "RFC3161Timestamp")))
		add_timestamp(read, json_object_get(document, "RFC3161Timestamp"));
	return read;
}

raw_claim *
legacy_read_blob_bundle(const json_t *document)
{
	g_autoptr(GBytes) content = crypto_bytes_at(document, "/base64Signature");
	g_autoptr(GBytes) signer = crypto_bytes_at(document, "/cert");
	json_auto_t *envelope = intoto_parse(content, "", NULL);
	raw_claim *read = claim_new(envelope ? "dsse" : "detached");

	if (envelope != NULL)
		claim_read_envelope(read, envelope);
	else
		claim_add_signature(read, assay_json_string(document, "base64Signature"));

	/* After signing with a key, "cert" holds that key. */
	read->certificate = crypto_certificate(signer);
	if (json_is_object(json_object_get(document, "rekorBundle")))
		add_promise(read, json_object_get(document, "rekorBundle"));
	return read;
}
