#include "describe.h"
#include "provenance.h"

static const char *const kinds[][2] = {
	{ "https://slsa.dev/provenance/", "provenance" },
	{ "https://spdx.dev/Document", "sbom" },
	{ "https://cyclonedx.org/", "sbom" },
	{ "https://syft.dev/bom", "sbom" },
};

static const char *
kind_of(const raw_claim *claim, const char *predicate_type)
{
	if (claim->statement == NULL)
		return claim->defect == NULL || claim->digest ? "signature" : "other";
	if (g_str_equal(predicate_type, CLAIM_IMAGE_SIGNATURE))
		return "signature";
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_str_has_prefix(predicate_type, kinds[i][0]))
			return kinds[i][1];
	return "other";
}

static void
describe_subjects(json_t *record, const json_t *subjects)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	assay_json_each (subject, subjects) {
		const char *name = assay_json_string_or(subject, "name", "");

		if (*name != '\0' && g_hash_table_add(seen, (char *)name))
			assay_json_append(assay_json_ensure(record, "subject_names", json_array),
					  name);
	}
}

static void
describe_image_signature(json_t *record, const json_t *subject)
{
	const char *reference = assay_json_string_or(subject, "name", "");

	assay_json_set(record, "docker_reference", *reference ? reference : NULL);
	if (json_object_size(json_object_get(subject, "annotations")) > 0)
		assay_json_copy(record, subject, "annotations");
}

json_t *
describe_claim(const raw_claim *claim)
{
	const json_t *subjects = json_object_get(claim->statement, "subject");
	const char *predicate_type = assay_json_string(claim->statement, "predicateType");
	json_t *record = json_pack("{s:s,s:s,s:s*,s:o,s:b}", "kind",
				   kind_of(claim, predicate_type ? predicate_type : ""), "format",
				   claim->format, "predicate_type", predicate_type, "subjects",
				   claim_subjects(claim), "signed", claim->signatures->len > 0);

	describe_subjects(record, subjects);
	if (assay_json_is(record, "kind", "signature"))
		describe_image_signature(record, json_array_get(subjects, 0));
	if (assay_json_is(record, "kind", "provenance"))
		provenance_describe(record, predicate_type,
				    json_object_get(claim->statement, "predicate"));
	return record;
}
