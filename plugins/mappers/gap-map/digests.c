#include "digests.h"

#include "doubt.h"

/* As much of a digest as a person compares. */
#define SHORT "%.19s"

/* names are digests of one image. */
static void
add_image(struct subject *subject, const json_t *names)
{
	assay_json_each (name, names) {
		json_t *known =
			assay_json_ensure(subject->images, json_string_value(name), json_array);

		assay_json_each (alias, names)
			assay_json_append_once(known, json_string_value(alias));
	}
}

static void
take_identity(struct subject *subject, const json_t *identity, bool observed)
{
	json_auto_t *names = json_array();

	for (const char *const *key =
		     ASSAY_LIST("manifest_digest", "index_digest", "config_digest", "digest");
	     *key; key++) {
		g_autofree char *digest = assay_digest_normal(assay_json_string(identity, *key));

		if (digest != NULL)
			assay_json_append_once(names, digest);
	}
	add_image(subject, names);
	if (!assay_json_is(identity, "role", "deployed"))
		return;
	subject->has_deployed = true;
	if (!observed && json_array_size(names) > 0)
		json_object_set_new(subject->deployed, json_string_value(json_array_get(names, 0)),
				    json_true());
}

static void
take_container(struct subject *subject, const json_t *container)
{
	g_autofree char *digest = assay_digest_normal(assay_json_string(container, "digest"));

	if (assay_json_true(container, "outside"))
		return;
	subject->has_deployed = true;
	if (digest == NULL && assay_json_is(container, "state", "running"))
		subject->unidentified = review_keep(
			subject->review, assay_json_string_or(container, "name", "a worker"));
	if (digest == NULL)
		return;

	json_auto_t *names = json_pack("[s]", digest);

	assay_json_each (alias, json_object_get(container, "aliases"))
		assay_json_append(names, json_string_value(alias));
	add_image(subject, names);
	json_object_set_new(subject->deployed, digest, json_true());
}

void
digests_load(struct review *review)
{
	g_autofree bool *observed = g_new0(bool, review->subjects->len);

	assay_records_each (record, review->step, "deployment.container")
		review_each_subject (subject, review, record) {
			take_container(subject, assay_record_data(record));
			observed[subject->index] = json_object_size(subject->deployed) > 0;
		}
	assay_records_each (record, review->step, "image.identity")
		review_each_subject (subject, review, record)
			take_identity(subject, assay_record_data(record), observed[subject->index]);
	assay_records_each (record, review->step, "input") {
		g_autofree char *digest =
			assay_digest_normal(assay_json_string(assay_record_data(record), "sha256"));

		/* The reviewed image is an input too, but no configuration. */
		review_each_subject (subject, review, record)
			if (digest != NULL && json_object_get(subject->images, digest) == NULL)
				assay_json_append(
					assay_json_ensure(subject->files, digest, json_array),
					assay_record_id(record));
	}
}

/* An input is its whole step's, so only the records that came of it say which subjects it is about,
 * and whether it is a configuration at all. */
static void
load_origins(struct review *review)
{
	const char *const *others = ASSAY_LIST("test.result", "decision", "requirement");
	json_auto_t *excluded = json_object();
	const char *input;
	json_t *unused;

	review->origins = json_object();
	assay_records_each (record, review->step, "*") {
		input = json_string_value(assay_json_at(record, "/source/input"));
		if (input == NULL)
			continue;
		if (g_strv_contains(others, assay_json_string(record, "type")))
			json_object_set_new(excluded, input, json_true());
		review_each_subject (subject, review, record)
			assay_json_append_once(
				assay_json_ensure(review->origins, input, json_array),
				subject->name);
	}
	json_object_foreach (excluded, input, unused)
		json_object_del(review->origins, input);
}

static bool
is_configuration(const struct subject *subject, const char *digest)
{
	struct review *review = subject->review;

	assay_json_each (id, json_object_get(subject->files, digest)) {
		if (review->origins == NULL)
			load_origins(review);
		if (assay_json_holds(json_object_get(review->origins, json_string_value(id)),
				     subject->name))
			return true;
	}
	return false;
}

static bool
names_image(const struct subject *subject, const json_t *digests, const char *running)
{
	assay_json_each (alias, json_object_get(subject->images, running))
		if (assay_json_holds(digests, json_string_value(alias)))
			return true;
	return assay_json_holds(digests, running);
}

/* One replica on another build is enough: the evidence says nothing about that one. */
static const char *
uncovered_image(const struct subject *subject, const json_t *digests)
{
	const char *running;
	json_t *unused;

	json_object_foreach (subject->deployed, running, unused)
		if (!names_image(subject, digests, running))
			return running;
	return NULL;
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
		if (json_object_get(subject->images, digest) == NULL)
			unknown = review_keep(subject->review, digest);
	}

	const char *first = json_string_value(json_array_get(images, 0));
	const char *uncovered = uncovered_image(subject, images);

	if (first == NULL)
		return names_file ? NULL : "applies to something that is not a SHA-256 digest";
	if (uncovered != NULL)
		return review_format(subject->review,
				     "applies to " SHORT ", not to the deployed image " SHORT,
				     first, uncovered);
	if (json_object_size(subject->deployed) > 0 && (aliases || unknown == NULL))
		return NULL;
	return review_format(subject->review,
			     "applies to " SHORT ", which is neither a current configuration nor "
			     "known to be the deployed image",
			     unknown ? unknown : first);
}

bool
digests_name_an_image(const struct subject *subject, const json_t *applies_to)
{
	g_autofree char *digest = assay_digest_normal(json_string_value(applies_to));

	assay_json_each (item, applies_to)
		if (digests_name_an_image(subject, item))
			return true;
	return digest != NULL && json_object_get(subject->images, digest) != NULL;
}

const json_t *
digests_doubt(const struct subject *subject)
{
	const json_t *cause = doubt_of_type(subject, "deployment.container");

	return cause ? cause : doubt_of_type(subject, "image.identity");
}
