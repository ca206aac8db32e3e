#include "read.h"

#include "formats.h"

#include <assay/plugin.h>
#include <assay/text.h>
#include <common/intoto/intoto.h>
#include <lib/xml/xml.h>

#include <string.h>

#define WRAPPING_LIMIT 4

struct search {
	const char *name;
	bill_visitor *visit;
	void *state;
	size_t found;
};

static const struct shape nothing[] = { { NULL } };

/* What any format, or anything that wraps one, may have at its top. */
static const struct shape document[] = {
	{ "bomFormat" },
	{ "specVersion" },
	{ "metadata", cyclonedx_metadata },
	{ "components", cyclonedx_component, cyclonedx_visit },
	{ "spdxVersion" },
	{ "name" },
	{ "creationInfo" },
	{ "documentDescribes" },
	{ "packages", spdx_package, spdx_visit_package },
	{ "files", nothing, spdx_visit_file },
	{ "relationships", spdx_relationship, spdx_visit_relationship },
	{ "@context" },
	{ "@graph", spdx_element, spdx_visit_element },
	{ "dsseEnvelope" },
	{ "payloadType" },
	{ "payload" },
	{ "signatures", nothing },
	{ "subject" },
	{ "predicate", document },
	{ "Data", document }, /* older cosign's predicate */
	{ "SPDX", document }, /* "docker buildx imagetools inspect" */
	{ "sbom", document }, /* GitHub's export */
	{ NULL },
};

static bool unwrap(bill *sbom, const json_t *value, const char *name, int depth, GError **error);

/* Reads a document that another holds as a string. */
static bool
read_inner(bill *sbom, const char *bytes, size_t length, const char *name, int depth,
	   GError **error)
{
	struct sift sift = { { bytes, bytes + length, 1 }, .name = name, .state = sbom };

	if (!g_utf8_validate_len(bytes, length, NULL))
		return assay_fail(error, "%s: not UTF-8 text", name);
	if (xml_sniff(bytes, length))
		return cyclonedx_read_xml(sbom, bytes, length, name, error);
	if (assay_scanner_peek(&sift.text) != '{')
		return spdx_read_tags(sbom, bytes, name, error);

	json_auto_t *value = sift_value(&sift, document, error);

	if (value != NULL && assay_scanner_peek(&sift.text) != '\0')
		return assay_fail(error, "%s:%d: something follows the document", name,
				  sift.text.line);
	return value != NULL && unwrap(sbom, value, name, depth + 1, error);
}

/* Entries are taken as they are met, before the format is known. Any that other readers of the
 * document would not see, or that lie outside what was signed, must not count. */
static void
note_strays(bill *sbom, const json_t *value, const char *const *own)
{
	for (const struct shape *member = document; member->key != NULL; member++)
		if ((member->visit != NULL || member->members == document) &&
		    json_object_get(value, member->key) && !g_strv_contains(own, member->key))
			sbom->stray = member->key;
}

static bool
conclude(bill *sbom, const json_t *value)
{
	if (cyclonedx_conclude(sbom, value))
		note_strays(sbom, value, ASSAY_LIST("components"));
	else if (!spdx_conclude(sbom, value))
		return false;
	else if (json_object_get(value, "spdxVersion") != NULL)
		note_strays(sbom, value, ASSAY_LIST("packages", "files", "relationships"));
	else
		note_strays(sbom, value, ASSAY_LIST("@graph"));
	return true;
}

static bool
unwrap(bill *sbom, const json_t *value, const char *name, int depth, GError **error)
{
	const json_t *envelope = intoto_envelope(value);

	if (depth > WRAPPING_LIMIT || conclude(sbom, value))
		return true;
	if (json_is_string(value))
		return read_inner(sbom, json_string_value(value), json_string_length(value), name,
				  depth, error);
	if (envelope != NULL) {
		g_autoptr(GBytes) payload = intoto_base64(assay_json_string(envelope, "payload"));

		note_strays(sbom, value, ASSAY_LIST(""));
		if (payload == NULL || g_bytes_get_size(payload) == 0)
			return assay_fail(error, "%s: not base64", name);
		return read_inner(sbom, g_bytes_get_data(payload, NULL), g_bytes_get_size(payload),
				  name, depth, error);
	}
	if (json_object_get(value, "subject") && json_object_get(value, "predicate"))
		json_object_set_new(sbom->data, "attested_to", intoto_subjects(value));
	for (const struct shape *member = document; member->key != NULL; member++)
		if (member->members == document && json_object_get(value, member->key)) {
			note_strays(sbom, value, ASSAY_LIST(member->key));
			return unwrap(sbom, json_object_get(value, member->key), name, depth + 1,
				      error);
		}
	return true;
}

/* A document of another kind is passed over: attestations come several to a file. */
static bool
hand_over(struct search *search, bill *sbom, GError **error)
{
	if (json_object_get(sbom->data, "format") == NULL)
		return true;
	if (sbom->stray != NULL)
		return assay_fail(error,
				  "%s: \"%s\" is not part of this SBOM's format, or lies outside "
				  "the SBOM; remove it",
				  search->name, sbom->stray);
	if (sbom->overfull)
		return assay_fail(error, "%s: more than %d entries, the limit", search->name,
				  BILL_ENTRY_LIMIT);
	bill_finish(sbom);
	search->visit(sbom, search->state);
	search->found++;
	return true;
}

static bool
read_document(struct search *search, struct sift *sift, GError **error)
{
	g_autoptr(bill) sbom = bill_new();
	int line = sift->text.line;

	sift->state = sbom;

	json_auto_t *value = sift_value(sift, document, error);
	g_autofree char *inner = g_strdup_printf("%s:%d: the payload", search->name, line);

	sbom->line = line;
	return value != NULL && unwrap(sbom, value, inner, 0, error) &&
	       hand_over(search, sbom, error);
}

/* One document, several in a row as in JSON Lines, or an array of them. */
static bool
read_json(struct search *search, struct sift *sift, GError **error)
{
	bool listed = assay_scanner_peek(&sift->text) == '[';

	sift->text.at += listed;
	while (assay_scanner_peek(&sift->text) == '{') {
		if (!read_document(search, sift, error))
			return false;
		sift->text.at += listed && assay_scanner_peek(&sift->text) == ',';
	}
	if (listed && assay_scanner_peek(&sift->text) == ']') {
		sift->text.at++;
		listed = false;
	}
	return (!listed && assay_scanner_peek(&sift->text) == '\0') ||
	       assay_fail(error, "%s:%d: not valid JSON: a document was expected", search->name,
			  sift->text.line);
}

static bool
read_any(struct search *search, const char *bytes, size_t length, GError **error)
{
	g_autoptr(bill) sbom = bill_new();

	if (xml_sniff(bytes, length))
		return cyclonedx_read_xml(sbom, bytes, length, search->name, error) &&
		       hand_over(search, sbom, error);

	g_autofree char *text = assay_text_decode(bytes, length, search->name, 0, error);

	if (text == NULL)
		return false;

	struct sift sift = { { text, strchr(text, '\0'), 1 }, .name = search->name };

	if (assay_scanner_peek(&sift.text) == '{' || assay_scanner_peek(&sift.text) == '[')
		return read_json(search, &sift, error);
	return spdx_read_tags(sbom, text, search->name, error) && hand_over(search, sbom, error);
}

bool
bills_read(const char *bytes, size_t length, const char *name, bill_visitor *visit, void *state,
	   GError **error)
{
	struct search search = { .name = name, .visit = visit, .state = state };

	if (!read_any(&search, bytes, length, error))
		return false;
	return search.found > 0 ||
	       assay_fail(
		       error,
		       "%s: this holds no SBOM that assay reads; give SPDX 2 (JSON or tag-value), "
		       "SPDX 3 (JSON-LD) or CycloneDX (JSON or XML)",
		       name);
}
