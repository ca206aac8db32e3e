/* Collects what bills of materials claim. */
#include "read.h"

#include <assay/kit.h>

struct source {
	assay_step *step;
	const assay_input *input;
};

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY,
	  "SPDX or CycloneDX files, or attestations that hold them" },
	{ NULL },
};

static void
emit(const bill *sbom, void *state)
{
	const struct source *source = state;
	const assay_input *input = source->input;

	assay_json_set(sbom->data, "path", input->path);

	const char *id = assay_emit(source->step, "sbom", json_incref(sbom->data), input->id, 0);

	for (guint i = 0; id != NULL && i < sbom->entries->len; i++) {
		const struct entry *entry = &g_array_index(sbom->entries, struct entry, i);
		json_t *data = bill_package(sbom, entry);

		assay_json_set(data, "sbom", id);
		assay_emit(source->step, "sbom.package", data, input->id, entry->line);
	}
	if (json_array_size(json_object_get(sbom->data, "describes")) == 0 &&
	    json_array_size(json_object_get(sbom->data, "attested_to")) == 0)
		assay_unexamined(
			source->step, ASSAY_LIST(NULL), input->path,
			"This SBOM names no image digest, so it cannot be tied to an image "
			"except by comparing contents");
}

static bool
read_file(assay_step *step, const assay_input *input, void *state, GError **error)
{
	struct source source = { step, input };

	return bills_read(input->bytes, input->length, input->path, emit, &source, error);
}

static bool
collect(assay_step *step, GError **error)
{
	assay_inputs_read(step, "path", SBOM_LIMIT, read_file, NULL);
	return true;
}

ASSAY_ENTRY(collect)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "sbom", .version = PACKAGE_VERSION,
	     .summary = "Reads SPDX and CycloneDX bills of materials", .options = options,
	     .produces = ASSAY_LIST("sbom", "sbom.package"), .run = collect_entry);
