#include "claim.h"

#include <common/intoto/intoto.h>

#include <string.h>

#define SIGNATURE_LIMIT 16

raw_claim *
claim_new(const char *format)
{
	raw_claim *made = g_new0(raw_claim, 1);

	made->format = format;
	made->signatures = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	made->log_entries = json_array();
	made->timestamps = json_array();
	return made;
}

void
claim_free(raw_claim *claim)
{
	g_free(claim->defect);
	json_decref(claim->statement);
	g_ptr_array_unref(claim->signatures);
	g_bytes_unref(claim->message);
	g_bytes_unref(claim->payload);
	g_bytes_unref(claim->envelope);
	g_bytes_unref(claim->digest);
	X509_free(claim->certificate);
	json_decref(claim->log_entries);
	json_decref(claim->timestamps);
	g_free(claim);
}

void
claim_spoil(raw_claim *claim, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (claim->defect == NULL)
		claim->defect = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

void
claim_add_signature(raw_claim *claim, const char *base64)
{
	if (claim->signatures->len == SIGNATURE_LIMIT) {
		claim_spoil(claim, "it has more signatures than the limit of %d", SIGNATURE_LIMIT);
		return;
	}

	GBytes *signature = intoto_base64(base64);

	if (signature == NULL)
		claim_spoil(claim, "the signature is %s", base64 ? "not valid base64" : "missing");
	g_ptr_array_add(claim->signatures, signature ? signature : g_bytes_new(NULL, 0));
}

void
claim_set_certificate(raw_claim *claim, GBytes *encoded)
{
	X509_free(claim->certificate);
	claim->certificate = crypto_certificate(encoded);
	if (claim->certificate == NULL)
		claim_spoil(claim, "the signing certificate cannot be read");
}

/* DSSE signs the type with the payload, so that neither can be passed off as something else. */
static GBytes *
encode_for_signing(const char *type, GBytes *payload)
{
	GString *message = g_string_new(NULL);
	size_t length = g_bytes_get_size(payload);

	g_string_printf(message, "DSSEv1 %zu %s %zu ", strlen(type), type, length);
	g_string_append_len(message, g_bytes_get_data(payload, NULL), (gssize)length);
	return g_string_free_to_bytes(message);
}

void
claim_read_envelope(raw_claim *claim, const json_t *envelope)
{
	const char *type = assay_json_string_or(envelope, "payloadType", "");
	g_autoptr(GError) problem = NULL;

	assay_json_each (signature, json_object_get(envelope, "signatures"))
		claim_add_signature(claim, assay_json_string(signature, "sig"));
	claim->payload = crypto_bytes_at(envelope, "/payload");
	if (claim->payload == NULL) {
		claim_spoil(claim, "the envelope's payload is not valid base64");
		return;
	}
	claim->statement = intoto_statement_parse(claim->payload, &problem);
	claim->message = encode_for_signing(type, claim->payload);
	if (!intoto_is_payload_type(type))
		claim_spoil(claim, "the envelope's payload type is \"%.100s\", not in-toto's",
			    type);
	else if (problem != NULL)
		claim_spoil(claim, "%s", problem->message);
}

json_t *
claim_subjects(const raw_claim *claim)
{
	if (claim->digest == NULL)
		return intoto_subjects(claim->statement);

	g_autofree char *digest = crypto_digest_text(claim->algorithm, claim->digest);

	return json_pack("[s]", digest);
}
