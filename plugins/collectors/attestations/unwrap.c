#include "unwrap.h"
#include "bundle.h"
#include "legacy.h"

#include <assay/text.h>
#include <common/intoto/intoto.h>

#include <string.h>

#define WRAPPER_DEPTH 4
#define BUILDX_PROVENANCE "buildx.build.provenance"
#define LEAST_SIGNATURE 64
#define LONGEST_SIGNATURE 1024

/* How skopeo and podman start a signature that they store as a file. */
static const char stored_signature[] = "\0sigstore-json\n";

/* Where Cloud Build, GitHub and npm put what they hand out. */
static const char *const wrappers[] = {
	"/provenance_summary/provenance", "/envelope", "/attestations", "/attestation", "/bundle",
};

static const char *const layer_formats[][2] = {
	{ BUNDLE_MEDIA_TYPE, "sigstore-bundle" },
	{ "application/vnd.dsse.envelope.v1+json", "dsse" },
	{ "application/vnd.dev.cosign.simplesigning.v1+json", "simple-signing" },
	{ "application/vnd.in-toto", "statement" },
};

struct walk {
	unwrap_visitor *visit;
	void *state;
	int line;
};

static void
deliver(const struct walk *walk, raw_claim *read)
{
	walk->visit(read, walk->line, walk->state);
	claim_free(read);
}

/* The claim that a document is as a whole, or NULL. */
static raw_claim *
read_document(const json_t *document)
{
	raw_claim *read = NULL;

	if (json_object_get(document, "dsseEnvelope") ||
	    g_str_has_prefix(assay_json_string_or(document, "mediaType", ""), BUNDLE_MEDIA_TYPE))
		return bundle_read(document);
	if (json_object_get(document, "Base64Signature"))
		return legacy_read_download(document);
	if (json_object_get(document, "base64Signature"))
		return legacy_read_blob_bundle(document);
	if (intoto_envelope(document)) {
		read = claim_new("dsse");
		claim_read_envelope(read, document);
	} else if (intoto_is_statement(document)) {
		read = claim_new("statement");
		read->statement = json_incref((json_t *)document);
	}
	return read;
}

/* buildx writes a bare predicate, or one for each platform, beside the image's digest. */
static bool
read_buildx(const struct walk *walk, json_t *metadata)
{
	const char *digest = assay_json_string_or(metadata, "containerimage.digest", "");
	const char *hex = g_str_has_prefix(digest, "sha256:") ? strchr(digest, ':') + 1 : "";
	bool found = false;
	const char *key;
	json_t *predicate;

	json_object_foreach (metadata, key, predicate) {
		if (!g_str_has_prefix(key, BUILDX_PROVENANCE) || !json_is_object(predicate))
			continue;

		raw_claim *read = claim_new("buildx-metadata");

		read->statement =
			json_pack("{s:s,s:[{s:O*,s:{s:s}}],s:O}", "predicateType",
				  json_object_get(predicate, "buildDefinition")
					  ? "https://slsa.dev/provenance/v1"
					  : "https://slsa.dev/provenance/v0.2",
				  "subject", "name", json_object_get(metadata, "image.name"),
				  "digest", "sha256", hex, "predicate", predicate);
		deliver(walk, read);
		found = true;
	}
	return found;
}

/* "buildx bake" has the same for each of its targets. */
static bool
read_bake(const struct walk *walk, json_t *targets)
{
	bool found = false;
	const char *name;
	json_t *target;

	json_object_foreach (targets, name, target)
		found |= read_buildx(walk, target);
	return found;
}

/* Returns whether every part of it was understood. */
static bool
read_value(const struct walk *walk, json_t *value, int depth)
{
	raw_claim *read = read_document(value);

	if (read != NULL) {
		deliver(walk, read);
		return true;
	}
	for (size_t i = 0; depth < WRAPPER_DEPTH && i < G_N_ELEMENTS(wrappers); i++) {
		json_t *within = assay_json_at(value, wrappers[i]);
		bool understood = true;

		if (within == NULL)
			continue;
		if (!json_is_array(within))
			return read_value(walk, within, depth + 1);
		assay_json_each (item, within)
			understood &= read_value(walk, item, depth + 1);
		return understood;
	}
	return read_buildx(walk, value) || read_bake(walk, value);
}

static bool
read_stored_signature(const struct walk *walk, const char *bytes, size_t length, const char *name,
		      GError **error)
{
	g_autoptr(GBytes) text = g_bytes_new_static(bytes, length);
	json_auto_t *stored = intoto_parse(text, name, error);
	g_autoptr(GBytes) payload = crypto_bytes_at(stored, "/payload");
	const char *type = assay_json_string(stored, "mimeType");

	if (stored == NULL)
		return false;
	if (payload == NULL || unwrap_layer_format(type) == NULL)
		return assay_fail(error, "%s: this holds no signature of a known type", name);
	deliver(walk, unwrap_layer(type, payload, json_object_get(stored, "annotations")));
	return true;
}

/* A file of nothing but a signature in base64. */
static bool
read_detached(const struct walk *walk, char *text)
{
	g_autoptr(GBytes) signature = intoto_base64(text);
	size_t length = signature ? g_bytes_get_size(signature) : 0;

	if (length < LEAST_SIGNATURE || length > LONGEST_SIGNATURE)
		return false;

	raw_claim *read = claim_new("detached");

	claim_add_signature(read, text);
	deliver(walk, read);
	return true;
}

/* The same as OpenSSL writes it, for bytes that are not text. JSON that was saved in some other
 * encoding is not taken for one. */
static bool
read_binary(const struct walk *walk, const char *bytes, size_t length)
{
	if (length > LONGEST_SIGNATURE ||
	    (length > 0 && strchr("{[", *bytes) && memmem(bytes, length, "\":", 2)))
		return false;

	g_autofree char *encoded = g_base64_encode((const guchar *)bytes, length);

	return read_detached(walk, encoded);
}

bool
unwrap_file(const char *bytes, size_t length, const char *name, unwrap_visitor *visit, void *state,
	    GError **error)
{
	const size_t marker = sizeof stored_signature - 1;
	struct walk walk = { visit, state };
	int strange = 0;

	if (length > marker && memcmp(bytes, stored_signature, marker) == 0)
		return read_stored_signature(&walk, bytes + marker, length - marker, name, error);

	g_autofree char *text = assay_text_decode(bytes, length, name, 0, error);

	if (text == NULL ? read_binary(&walk, bytes, length)
			 : read_detached(&walk, g_strchomp(text))) {
		g_clear_error(error);
		return true;
	}
	if (text == NULL)
		return false;

	json_auto_t *documents = intoto_documents(text, name, error);

	g_clear_pointer(&text, g_free);
	assay_json_each (document, documents) {
		walk.line = (int)json_integer_value(json_object_get(document, "line"));
		if (!read_value(&walk, json_object_get(document, "value"), 0) && strange == 0)
			strange = walk.line;
	}
	if (strange > 0)
		return assay_fail(
			error,
			"%s:%d: this is not a Sigstore bundle, a DSSE envelope, an in-toto "
			"statement, or provenance from Cloud Build or buildx",
			name, strange);
	return documents != NULL;
}

const char *
unwrap_layer_format(const char *media_type)
{
	for (size_t i = 0; media_type && i < G_N_ELEMENTS(layer_formats); i++)
		if (g_str_has_prefix(media_type, layer_formats[i][0]))
			return layer_formats[i][1];
	return NULL;
}

raw_claim *
unwrap_layer(const char *media_type, GBytes *bytes, const json_t *annotations)
{
	const char *format = unwrap_layer_format(media_type);
	g_autoptr(GError) problem = NULL;
	raw_claim *read;

	if (strcmp(format, "simple-signing") == 0) {
		read = legacy_read_signature(bytes,
					     assay_json_string(annotations, LEGACY_SIGNATURE));
	} else {
		json_auto_t *document = intoto_parse(bytes, "the layer", &problem);

		read = read_document(document);
	}
	if (read == NULL) {
		read = claim_new(format);
		claim_spoil(read, "%s",
			    problem ? problem->message : "the layer is not what its type says");
	}
	if (strcmp(read->format, "dsse") == 0)
		read->envelope = g_bytes_ref(bytes);
	if (strcmp(read->format, "sigstore-bundle") != 0)
		legacy_read_annotations(read, annotations);
	return read;
}
