/* SPDX 2 and 3 in JSON. */
#include "formats.h"

#include <string.h>

static const struct shape reference[] = { { "referenceType" }, { "referenceLocator" }, { NULL } };
static const struct shape annotation[] = { { "comment" }, { NULL } };

const struct shape spdx_package[] = {
	{ "SPDXID" },
	{ "name" },
	{ "versionInfo" },
	{ "primaryPackagePurpose" },
	{ "checksums" },
	{ "attributionTexts" },
	{ "externalRefs", reference },
	{ "annotations", annotation },
	{ NULL },
};

const struct shape spdx_relationship[] = {
	{ "spdxElementId" },
	{ "relationshipType" },
	{ "relatedSpdxElement" },
	{ NULL },
};

const struct shape spdx_element[] = {
	{ "type" },
	{ "spdxId" },
	{ "name" },
	{ "software_packageVersion" },
	{ "software_packageUrl" },
	{ "software_primaryPurpose" },
	{ "externalIdentifier" },
	{ "verifiedUsing" },
	{ "rootElement" },
	{ "specVersion" },
	{ "created" },
	{ NULL },
};

/* Trivy writes "ImageID: sha256:..." as an attribution, or lately as an annotation. */
static void
note_remark(GString *digests, const char *remark)
{
	const char *colon = remark ? strstr(remark, ": ") : NULL;
	g_autofree char *label = colon ? g_strndup(remark, (gsize)(colon - remark)) : NULL;

	digests_note(digests, label, colon ? colon + 2 : NULL);
}

/* The text of one member, in the first item whose other member says that it is a purl. */
static const char *
find_purl(const json_t *items, const char *type_key, const char *type, const char *key)
{
	assay_json_each (item, items)
		if (assay_json_is(item, type_key, type))
			return assay_json_string(item, key);
	return NULL;
}

void
spdx_visit_package(const json_t *package, int line, void *state)
{
	g_autoptr(GString) digests = g_string_new(NULL);

	assay_json_each (checksum, json_object_get(package, "checksums"))
		digests_note(digests, assay_json_string(checksum, "algorithm"),
			     assay_json_string(checksum, "checksumValue"));
	assay_json_each (text, json_object_get(package, "attributionTexts"))
		note_remark(digests, json_string_value(text));
	assay_json_each (remark, json_object_get(package, "annotations"))
		note_remark(digests, assay_json_string(remark, "comment"));

	/* The reference's category has two spellings, and its type says enough. */
	bill_add(state, &(struct entry){
				.id = assay_json_string(package, "SPDXID"),
				.name = assay_json_string(package, "name"),
				.version = assay_json_string(package, "versionInfo"),
				.purl = find_purl(json_object_get(package, "externalRefs"),
						  "referenceType", "purl", "referenceLocator"),
				.purpose = assay_json_string(package, "primaryPackagePurpose"),
				.digests = digests->str,
				.line = line,
			});
}

void
spdx_visit_file(const json_t *file, int line, void *state)
{
	((bill *)state)->files++;
}

void
spdx_visit_relationship(const json_t *relationship, int line, void *state)
{
	const char *document = "SPDXRef-DOCUMENT";

	if (assay_json_is(relationship, "relationshipType", "DESCRIBES") &&
	    assay_json_is(relationship, "spdxElementId", document))
		bill_add_root(state, assay_json_string(relationship, "relatedSpdxElement"));
	else if (assay_json_is(relationship, "relationshipType", "DESCRIBED_BY") &&
		 assay_json_is(relationship, "relatedSpdxElement", document))
		bill_add_root(state, assay_json_string(relationship, "spdxElementId"));
}

static void
add_element(bill *sbom, const json_t *element, int line)
{
	g_autoptr(GString) digests = g_string_new(NULL);
	const char *purl = find_purl(json_object_get(element, "externalIdentifier"),
				     "externalIdentifierType", "packageUrl", "identifier");

	assay_json_each (hash, json_object_get(element, "verifiedUsing"))
		digests_note(digests, assay_json_string(hash, "algorithm"),
			     assay_json_string(hash, "hashValue"));
	bill_add(sbom, &(struct entry){
			       .id = assay_json_string(element, "spdxId"),
			       .name = assay_json_string(element, "name"),
			       .version = assay_json_string(element, "software_packageVersion"),
			       .purl = assay_json_string_or(element, "software_packageUrl", purl),
			       .purpose = assay_json_string(element, "software_primaryPurpose"),
			       .digests = digests->str,
			       .line = line,
		       });
}

void
spdx_visit_element(const json_t *element, int line, void *state)
{
	bill *sbom = state;

	if (assay_json_is(element, "type", "software_Package")) {
		add_element(sbom, element, line);
	} else if (assay_json_is(element, "type", "software_File")) {
		sbom->files++;
	} else if (assay_json_is(element, "type", "Tool")) {
		bill_add_tool(sbom, assay_json_string(element, "name"), NULL);
	} else if (assay_json_is(element, "type", "CreationInfo")) {
		assay_json_set(sbom->data, "version", assay_json_string(element, "specVersion"));
		assay_json_set(sbom->data, "created", assay_json_string(element, "created"));
	} else if (assay_json_is(element, "type", "SpdxDocument") ||
		   assay_json_is(element, "type", "software_Sbom")) {
		assay_json_set(sbom->data, "name", assay_json_string(element, "name"));
		assay_json_each (root, json_object_get(element, "rootElement"))
			bill_add_root(sbom, json_string_value(root));
	}
}

static bool
is_version_3(const json_t *document)
{
	const json_t *context = json_object_get(document, "@context");
	g_autofree char *text = context ? assay_json_dump(context, 0) : NULL;

	return json_object_get(document, "@graph") && text && strstr(text, "spdx.org/rdf/3.");
}

bool
spdx_conclude(bill *sbom, const json_t *document)
{
	const char *version = assay_json_string_or(document, "spdxVersion", "");
	const json_t *creation = json_object_get(document, "creationInfo");

	if (g_str_has_prefix(version, "SPDX-2."))
		assay_json_set(sbom->data, "version", version + strlen("SPDX-"));
	else if (!is_version_3(document))
		return false;
	assay_json_set(sbom->data, "format", "spdx");
	assay_json_set(sbom->data, "name", assay_json_string(document, "name"));
	assay_json_set(sbom->data, "created", assay_json_string(creation, "created"));
	assay_json_each (creator, json_object_get(creation, "creators"))
		if (json_is_string(creator) &&
		    g_str_has_prefix(json_string_value(creator), "Tool: "))
			bill_add_tool(sbom, json_string_value(creator) + strlen("Tool: "), NULL);
	assay_json_each (root, json_object_get(document, "documentDescribes"))
		bill_add_root(sbom, json_string_value(root));
	return true;
}
