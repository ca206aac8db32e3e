/* Descriptors, and the errors of this library. */
#include "store.h"

#include <string.h>

bool
oci_fail(GError **error, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(OCI_ERROR, code, format, arguments));
	va_end(arguments);
	return false;
}

json_t *
oci_json_parse(GBytes *bytes, const char *name, GError **error)
{
	g_autoptr(GError) problem = NULL;
	json_t *value = assay_json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
					 name, ASSAY_JSON_BIG_NUMBERS, &problem);

	if (value == NULL)
		oci_fail(error, OCI_ERROR_MALFORMED, "%s", problem->message);
	return value;
}

/* Digests become paths and URLs, so nothing but these two forms may pass. */
bool
oci_digest_valid(const char *digest)
{
	size_t length = digest == NULL			      ? 0
			: g_str_has_prefix(digest, "sha256:") ? 64
			: g_str_has_prefix(digest, "sha512:") ? 128
							      : 0;

	return length > 0 && strspn(digest + 7, "0123456789abcdef") == length &&
	       digest[7 + length] == '\0';
}

oci_descriptor *
oci_descriptor_parse(const json_t *json, GError **error)
{
	const char *digest = assay_json_string(json, "digest");
	gint64 size = -1;

	if (!oci_digest_valid(digest)) {
		oci_fail(error, OCI_ERROR_MALFORMED,
			 "a descriptor has \"%.150s\" where a sha256 or sha512 digest belongs",
			 digest ? digest : "");
		return NULL;
	}
	if (!assay_json_integer(json, "size", &size) || size < 0) {
		oci_fail(error, OCI_ERROR_MALFORMED, "the descriptor of %s has no valid size",
			 digest);
		return NULL;
	}

	oci_descriptor *descriptor = g_new0(oci_descriptor, 1);

	descriptor->digest = g_strdup(digest);
	descriptor->media_type = g_strdup(assay_json_string(json, "mediaType"));
	descriptor->size = size;
	descriptor->json = json_incref((json_t *)json);
	return descriptor;
}

void
oci_descriptor_free(oci_descriptor *descriptor)
{
	g_free(descriptor->digest);
	g_free(descriptor->member);
	g_free(descriptor->media_type);
	json_decref(descriptor->json);
	g_free(descriptor);
}

const char *
oci_annotation(const json_t *json, const char *name)
{
	return assay_json_string(json_object_get(json, "annotations"), name);
}
