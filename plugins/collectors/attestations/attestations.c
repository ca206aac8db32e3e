/* The attestations collector: finds signatures and statements, and records each with a verdict. */
#include "describe.h"
#include "unwrap.h"
#include "verify.h"

#include <assay/kit.h>
#include <common/oci/attached.h>
#include <common/oci/follow.h>

#include <string.h>
#include <unistd.h>

#define SIZE_LIMIT (64 * ASSAY_MIB)
#define STORE_LIMIT_GIB 2
#define TAR_MAGIC_AT 257

/* One file or store that is being read. */
struct source {
	assay_step *step;
	const trust_policy *trust;
	const char *name;
	const char *input;
	json_t *image_digests; /* of the step's ref, or of this store; NULL if there is no image */
	json_int_t count;
	gint64 bytes;
};

/* Takes place, an object of the fields that say where the claim was found. */
static void
record_claim(struct source *source, raw_claim *claim, const json_t *image, json_t *place,
	     const char *input, int line)
{
	json_t *record = describe_claim(claim);

	verify_claim(source->trust, claim, image, record);
	json_object_update_new(record, place);
	json_object_set(record, "image_digests", source->image_digests);
	if (json_array_size(source->trust->inputs) > 0)
		json_object_set(record, "checked_with", source->trust->inputs);
	json_object_set(record, "trusted_signers", source->trust->signers);
	assay_emit(source->step, "attestation", record, input, line);
	source->count++;
}

static void
record_search(const struct source *source, const char *note, json_t *listed_in)
{
	json_t *record = json_pack("{s:o,s:O*,s:I}", "location", assay_json_text(source->name),
				   "image_digests", source->image_digests, "count", source->count);

	assay_json_set(record, "note", note);
	json_object_set(record, "trusted_signers", source->trust->signers);
	if (json_object_size(listed_in) > 0)
		json_object_set(record, "listed_in", listed_in);
	assay_emit(source->step, "attestation.search", record, source->input, 0);
}

static void
record_from_file(raw_claim *claim, int line, void *state)
{
	struct source *source = state;

	record_claim(
		source, claim, source->image_digests,
		json_pack("{s:s,s:o}", "found", "file", "location", assay_json_text(source->name)),
		source->input, line);
}

static void
read_file(struct source *source)
{
	g_autoptr(assay_input) input = assay_input_read(source->step, source->name, SIZE_LIMIT);
	g_autoptr(GError) problem = NULL;

	if (input == NULL)
		return;
	source->input = input->id;
	if (unwrap_file(input->bytes, input->length, input->path, record_from_file, source,
			&problem))
		record_search(source, NULL, NULL);
	else
		assay_step_fail(source->step, "%s", problem->message);
}

static void
report_problem(const struct source *source, const char *what, const GError *problem)
{
	if (problem->code == OCI_ERROR_UNREADABLE)
		assay_step_fail(source->step, "%s: %s", what, problem->message);
	else
		assay_unexamined(source->step, NULL, what, "%s", problem->message);
}

/* NULL if the layer could not be had. One that was altered gives a claim with that defect. */
static raw_claim *
load_layer(struct source *source, oci_store *store, const oci_descriptor *layer,
	   const char *location, const char **input)
{
	const assay_host *host = source->step->host;
	g_autoptr(GError) problem = NULL;
	g_autoptr(GBytes) bytes = oci_blob_load(store, layer, SIZE_LIMIT, &problem);

	source->bytes += MIN(layer->size, (gint64)SIZE_LIMIT);
	if (bytes != NULL) {
		g_autofree char *hex =
			assay_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

		*input = host->declare_input(host, location, hex, NULL);
		return unwrap_layer(layer->media_type, bytes,
				    json_object_get(layer->json, "annotations"));
	}
	if (problem->code != OCI_ERROR_CORRUPT) {
		report_problem(source, location, problem);
		return NULL;
	}

	raw_claim *altered = claim_new(unwrap_layer_format(layer->media_type));

	claim_spoil(altered, "it was altered in storage: %s", problem->message);
	return altered;
}

static void
read_layer(struct source *source, oci_store *store, const oci_attachment *attachment,
	   const oci_descriptor *layer)
{
	g_autofree char *location = g_strdup_printf("%s, blob %s", source->name, layer->digest);
	const char *input = source->input;

	if (unwrap_layer_format(layer->media_type) == NULL) {
		assay_unexamined(source->step, ASSAY_LIST(NULL), location,
				 "it is stored beside the image, but its type, %s, is not read",
				 layer->media_type ? layer->media_type : "unstated");
		return;
	}

	g_autoptr(raw_claim) claim = load_layer(source, store, layer, location, &input);
	json_auto_t *image = attachment->attached_to ? json_pack("[s]", attachment->attached_to)
						     : json_incref(source->image_digests);

	if (claim != NULL)
		record_claim(source, claim, image,
			     json_pack("{s:s,s:o,s:s*}", "found", attachment->found, "location",
				       assay_json_text(location), "attached_to",
				       attachment->attached_to),
			     input, 0);
}

static bool
read_attachments(struct source *source, oci_store *store, const GPtrArray *found, GError **error)
{
	for (guint i = 0; i < found->len; i++) {
		const oci_attachment *attachment = found->pdata[i];

		for (guint k = 0; k < attachment->layers->len; k++) {
			if (source->bytes >> 30 >= STORE_LIMIT_GIB)
				return assay_fail(
					error, "%s: its attestations are past the limit of %d GiB",
					source->name, STORE_LIMIT_GIB);
			read_layer(source, store, attachment, attachment->layers->pdata[k]);
		}
	}
	return true;
}

/* Returns a new array of the image's digests, or NULL if there is no image. */
static json_t *
read_store(struct source *source, const oci_ref *ref, GError **error)
{
	assay_step *step = source->step;
	g_autoptr(oci_store) store = oci_store_open(step, ref, error);
	g_auto(oci_attachments) attached = { 0 };

	if (store == NULL ||
	    !oci_attachments_find(store, assay_json_string(step->settings, "platform"), &attached,
				  error))
		return NULL;
	source->input = step->host->declare_input(step->host, source->name, NULL, NULL);
	source->image_digests =
		json_array_size(attached.image_digests) ? attached.image_digests : NULL;
	for (guint i = 0; i < attached.problems->len; i++)
		report_problem(source, source->name, attached.problems->pdata[i]);
	if (!read_attachments(source, store, attached.found, error))
		return NULL;
	if (attached.note != NULL)
		assay_step_warn(step, "%s: %s", source->name, attached.note);
	record_search(source, attached.note, attached.listed_in);
	return json_incref(source->image_digests);
}

static json_t *
read_reference(assay_step *step, const trust_policy *trust, const oci_ref *ref)
{
	struct source source = { step, trust, ref->text };
	g_autoptr(GError) problem = NULL;
	json_t *image_digests = read_store(&source, ref, &problem);

	if (problem != NULL)
		assay_step_fail(step, "%s", problem->message);
	return image_digests;
}

static void
read_running(assay_step *step, const trust_policy *trust)
{
	g_autoptr(GPtrArray) running = oci_follow(step, false);

	for (guint i = 0; i < running->len; i++) {
		const oci_ref *ref = ((struct oci_followed *)running->pdata[i])->ref;
		struct source source = { step, trust, ref->text };
		g_autoptr(GError) problem = NULL;

		json_decref(read_store(&source, ref, &problem));
		if (problem != NULL)
			report_problem(&source, ref->text, problem);
	}
}

/* Whether a path is a folder, or a tar or gzip file. */
static bool
holds_image(const char *path)
{
	assay_autofd int fd = assay_file_open(path, NULL);
	char start[TAR_MAGIC_AT + 6] = { 0 };

	if (fd < 0 || read(fd, start, sizeof start) < 0)
		return g_file_test(path, G_FILE_TEST_IS_DIR);
	return memcmp(start, "\x1f\x8b", 2) == 0 ||
	       (memchr(start, '\0', 100) && memcmp(start + TAR_MAGIC_AT, "ustar", 5) == 0);
}

static bool
parse_reference(const assay_step *step, oci_ref **ref, GError **error)
{
	const char *text = assay_json_string(step->settings, "ref");

	if (oci_follows(step))
		return oci_follow_check(step, error);
	if (text == NULL && json_object_get(step->settings, "path") == NULL)
		return assay_fail(error, "give \"path\" for files, or \"ref\" for an image");
	return text == NULL || (*ref = oci_ref_parse(step, "ref", text, error)) != NULL;
}

static bool
check(assay_step *step, GError **error)
{
	g_autoptr(oci_ref) ref = NULL;

	return parse_reference(step, &ref, error) && trust_check_settings(step->settings, error);
}

static bool
run(assay_step *step, GError **error)
{
	g_autoptr(oci_ref) ref = NULL;

	if (!parse_reference(step, &ref, error) || !trust_check_settings(step->settings, error))
		return false;

	g_autoptr(trust_policy) trust = trust_load(step);
	json_auto_t *image_digests = ref ? read_reference(step, trust, ref) : NULL;

	if (oci_follows(step))
		read_running(step, trust);
	assay_json_each (item, json_object_get(step->settings, "path")) {
		char *path = (char *)json_string_value(item);

		if (holds_image(path))
			json_decref(read_reference(step, trust,
						   &(oci_ref){ OCI_BARE_PATH, path, path }));
		else
			read_file(&(struct source){ step, trust, path, NULL, image_digests });
	}
	return true;
}

ASSAY_ENTRY(check)
ASSAY_ENTRY(run)

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_MANY, "Files of signatures, attestations or provenance" },
	{ "ref", ASSAY_STRING, 0, "An image, beside which they are stored" },
	OCI_FOLLOW_OPTION,
	{ "platform", ASSAY_STRING, 0, "The only platform of an index to look at" },
	{ "key", ASSAY_PATH, ASSAY_MANY, "PEM public keys of the signers to trust" },
	{ "trusted_root", ASSAY_PATH, 0, "Sigstore's trusted_root.json" },
	{ "identity", ASSAY_STRING, ASSAY_MANY, "The keyless signers to trust, written exactly" },
	{ "identity_glob", ASSAY_STRING, ASSAY_MANY, "The same, as globs" },
	{ "issuer", ASSAY_STRING, 0, "The OIDC issuer that must vouch for them" },
	{ "artifact", ASSAY_PATH, 0, "The file that they must be about" },
	OCI_STORE_OPTIONS,
	{ NULL },
};

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "attestations", .version = PACKAGE_VERSION,
	     .summary = "Finds signatures, provenance and other attestations, and verifies them "
			"offline",
	     .options = options, .consumes = ASSAY_LIST("deployment.container"),
	     .produces = ASSAY_LIST("attestation", "attestation.search"), .check = check_entry,
	     .run = run_entry);
