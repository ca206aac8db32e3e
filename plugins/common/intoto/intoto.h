/* Unwraps in-toto statements from DSSE envelopes and Sigstore bundles. It verifies nothing: what
 * comes out is only a claim. Link with plugins/common/libintoto.la. */
#ifndef INTOTO_INTOTO_H
#define INTOTO_INTOTO_H

#include <assay/json.h>

/* Parses decoded text that holds one JSON value, or several in a row as JSON Lines does. Returns a
 * new array of {"line": N, "value": VALUE}; the items of a top-level array are listed singly. */
json_t *intoto_documents(const char *text, const char *name, GError **error);

/* Parses one value from bytes as stored. This and the above refuse text that holds so many values
 * that it would take over about 500 MB. NULL bytes are an error. */
json_t *intoto_parse(GBytes *bytes, const char *name, GError **error);

/* Decodes base64 in either alphabet, padded or not. Unlike GLib's decoder, it gives NULL for
 * anything else, and for NULL. A NUL follows the data, uncounted. */
GBytes *intoto_base64(const char *text);

/* Whether an envelope's payloadType is in-toto's, which may name the kind of predicate too. */
bool intoto_is_payload_type(const char *type);

bool intoto_is_statement(const json_t *document);

/* The DSSE envelope that a document is, or that it holds as a Sigstore bundle; else NULL. */
json_t *intoto_envelope(const json_t *document);

/* Parses an envelope's decoded payload, which must be a statement. */
json_t *intoto_statement_parse(GBytes *payload, GError **error);

/* Adds a digest set such as {"sha256": "HEX"} to an array as "sha256:HEX", in lower case. A value
 * that is not hex, or has the wrong length for its algorithm, identifies nothing and is left out.
 */
void intoto_digests_add(json_t *digests, const json_t *set);

/* A new array of the digests of all a statement's subjects, in order. */
json_t *intoto_subjects(const json_t *statement);

#endif
