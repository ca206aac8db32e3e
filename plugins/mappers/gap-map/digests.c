#include "digests.h"

#include "brief.h"
#include "doubt.h"

#include <common/custody/custody.h>

/* As much of a digest as a person compares. */
#define SHORT "%.19s"

/* latest has, by the digest of each capture, the latest start of a container in it. */
static void
note_start(const struct review *review, json_t *latest, const json_t *record)
{
	const char *file = assay_json_string(review_input_of(review, record), "sha256");
	const char *started = assay_json_string(assay_record_data(record), "last_started");

	if (file != NULL && g_strcmp0(started, assay_json_string(latest, file)) > 0)
		assay_json_set(latest, file, started);
}

/* By digest, since other steps may have read the same file. */
static void
date_captures(struct review *review, const json_t *latest)
{
	const char *id;
	json_t *input;

	json_object_foreach (review->inputs, id, input) {
		const char *time =
			assay_json_string(latest, assay_json_string_or(input, "sha256", ""));

		if (time != NULL)
			assay_json_set(assay_json_ensure(input, "custody", json_object),
				       CUSTODY_LATEST, time);
	}
}

void
digests_load(struct review *review)
{
	json_auto_t *latest = json_object();

	for (const char *const *type = DEPLOYED_TYPES; *type; type++) {
		assay_records_each (record, review->step, *type) {
			note_start(review, latest, record);
			review_each_subject (subject, review, record)
				deployed_take(&subject->deployed, record);
		}
	}
	assay_records_each (record, review->step, "runtime.capture")
		note_start(review, latest, record);
	date_captures(review, latest);
	assay_records_each (record, review->step, "input") {
		g_autofree char *digest =
			assay_digest_normal(assay_json_string(assay_record_data(record), "sha256"));

		/* The reviewed image is an input too, but no configuration. */
		review_each_subject (subject, review, record)
			if (digest != NULL &&
			    json_object_get(subject->deployed.images, digest) == NULL)
				assay_json_append(
					assay_json_ensure(subject->files, digest, json_array),
					assay_record_id(record));
	}
}

/* An input is its whole step's, so only the records that came of it say which subjects it is about,
 * and whether it is a configuration at all. */
static void
load_input_subjects(struct review *review)
{
	const char *const *others = ASSAY_LIST("test.result", "decision", "requirement",
					       "assessor.summary", "assessor.finding");
	json_auto_t *excluded = json_object();
	const char *input;
	json_t *unused;

	review->input_subjects = json_object();
	brief_each (brief, review, "*", NULL) {
		const json_t *record = brief->common->record;

		input = assay_json_string_at(record, "/source/input");
		if (input == NULL)
			continue;
		if (g_strv_contains(others, assay_json_string(record, "type")))
			json_object_set_new(excluded, input, json_true());
		review_each_subject (subject, review, record)
			assay_json_append_once(
				assay_json_ensure(review->input_subjects, input, json_array),
				subject->name);
	}
	json_object_foreach (excluded, input, unused)
		json_object_del(review->input_subjects, input);
}

static bool
is_configuration(const struct subject *subject, const char *digest)
{
	struct review *review = subject->review;

	assay_json_each (id, json_object_get(subject->files, digest)) {
		if (review->input_subjects == NULL)
			load_input_subjects(review);
		if (assay_json_holds(json_object_get(review->input_subjects, json_string_value(id)),
				     subject->name))
			return true;
	}
	return false;
}

const char *
digests_mismatch(struct subject *subject, const json_t *applies_to, bool aliases)
{
	json_auto_t *listed = json_is_string(applies_to) ? json_pack("[O]", applies_to)
							 : json_incref((json_t *)applies_to);
	json_auto_t *images = json_array();
	const char *unknown = NULL;
	bool names_file = false;

	assay_json_each (item, listed) {
		g_autofree char *digest = assay_digest_normal(json_string_value(item));

		if (digest == NULL)
			continue;
		if (is_configuration(subject, digest)) {
			names_file = true;
			continue;
		}
		assay_json_append(images, digest);
		if (json_object_get(subject->deployed.images, digest) == NULL)
			unknown = review_keep(subject->review, digest);
	}

	const char *first = json_string_value(json_array_get(images, 0));
	const char *uncovered = deployed_uncovered(&subject->deployed, images);

	if (first == NULL)
		return names_file ? NULL : "applies to something that is not a SHA-256 digest";
	if (uncovered != NULL)
		return review_format(subject->review,
				     "applies to " SHORT ", not to the deployed image " SHORT,
				     first, uncovered);
	if (json_object_size(subject->deployed.running) > 0 && (aliases || unknown == NULL))
		return NULL;
	return review_format(subject->review,
			     "applies to " SHORT ", which is neither a current configuration nor "
			     "known to be the deployed image",
			     unknown ? unknown : first);
}

/* All else in it is borrowed. */
static void
free_narrowed(void *pointer)
{
	struct subject *narrowed = pointer;

	json_decref(narrowed->deployed.running);
	g_hash_table_unref(narrowed->cited);
	g_free(narrowed);
}

struct subject *
digests_narrow(struct subject *subject, const char *digest)
{
	if (digest == NULL)
		return subject;
	if (subject->narrowed == NULL)
		subject->narrowed =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_narrowed);

	struct subject *narrowed = g_hash_table_lookup(subject->narrowed, digest);

	if (narrowed == NULL) {
		narrowed = g_memdup2(subject, sizeof *subject);
		narrowed->deployed.running = deployed_running_as(&subject->deployed, digest);
		narrowed->cited = g_hash_table_new(g_str_hash, g_str_equal);
		g_hash_table_insert(subject->narrowed, g_strdup(digest), narrowed);
	}
	return json_object_size(narrowed->deployed.running) > 0 ? narrowed : subject;
}

bool
digests_name_an_image(const struct subject *subject, const json_t *applies_to)
{
	g_autofree char *digest = assay_digest_normal(json_string_value(applies_to));

	assay_json_each (item, applies_to)
		if (digests_name_an_image(subject, item))
			return true;
	return digest != NULL && json_object_get(subject->deployed.images, digest) != NULL;
}

const json_t *
digests_doubt(const struct subject *subject)
{
	const json_t *cause = doubt_of_type(subject, "deployment.container");

	return cause ? cause : doubt_of_type(subject, "image.identity");
}
