#include "builds.h"

#include <string.h>

void
build_free(void *pointer)
{
	struct build *build = pointer;

	json_decref(build->names);
	json_decref(build->containers);
	json_decref(build->evidence);
	json_decref(build->retest);
	g_free(build);
}

static void
add_name(struct build *build, const char *digest)
{
	if (digest != NULL)
		json_object_set_new(build->names, digest, json_true());
}

static void
take_names(struct build *build, const struct image *image)
{
	add_name(build, image->manifest);
	add_name(build, image->index);
	add_name(build, image->config);
	add_name(build, image->stated);
	build->addressable |= image->manifest || image->index ||
			      (image->stated && g_strcmp0(image->stated, image->config) != 0);
	assay_json_append_once(build->evidence, assay_record_id(image->record));
}

/* A "docker save" archive has no manifest; one from elsewhere that names its config will do. */
static void
borrow_manifests(const struct review *review, struct build *build)
{
	if (build->addressable || build->config == NULL)
		return;
	images_each (image, review)
		if (!image->corrupt && g_strcmp0(image->config, build->config) == 0)
			take_names(build, image);
}

static struct build *
build_new(enum source source, const char *digest, const struct image *image)
{
	struct build *build = g_new0(struct build, 1);

	build->source = source;
	build->digest = digest;
	build->names = json_object();
	build->containers = json_array();
	build->evidence = json_array();
	if (image != NULL) {
		build->image = image;
		build->config = image->config;
		take_names(build, image);
	}
	return build;
}

static const struct image *
container_image(const struct review *review, const json_t *container)
{
	const char *platform = field(container, "platform");
	const char *config = field(container, "config_digest");
	const struct image *found = image_find(review, field(container, "digest"), platform);

	/* An index may have been read for another platform than the one that runs. */
	if (found != NULL && config != NULL && strcmp(config, found->config) != 0)
		found = NULL;
	assay_json_each (alias, assay_json_at(container, "/data/aliases")) {
		const struct image *image = image_find(review, json_string_value(alias), platform);

		if (found == NULL && image != NULL &&
		    (!config || strcmp(config, image->config) == 0))
			found = image;
	}
	return found;
}

/* An index that was read ties its manifests to its own digest, whichever of them was examined. */
static void
follow_indexes(const struct review *review, struct build *build)
{
	images_each (image, review) {
		if (image->corrupt || image->index == NULL)
			continue;

		bool by_index = build_is_named(build, image->index) && build->config == NULL &&
				build->platform != NULL;

		assay_json_each (entry, json_object_get(image->data, "manifests")) {
			const char *digest = assay_json_string(entry, "digest");
			const char *platform = assay_json_string(entry, "platform");

			if (!build_is_named(build, digest) &&
			    !(by_index && platform && platforms_agree(platform, build->platform)))
				continue;
			add_name(build, digest);
			add_name(build, image->index);
			assay_json_append_once(build->evidence, assay_record_id(image->record));
		}
	}
}

static bool
take_indexes(struct build *build, const json_t *indexes)
{
	size_t before = json_object_size(build->names);

	assay_json_each (index, indexes)
		add_name(build, json_string_value(index));
	return json_object_size(build->names) > before;
}

/* An image that is read by its manifest does not know its index; a search for attestations may. */
static void
follow_searches(const struct review *review, struct build *build)
{
	const char *digest;
	json_t *indexes;

	assay_json_each (search, review->searches) {
		for (bool grown = true; grown;) {
			grown = false;
			json_object_foreach (assay_json_at(search, "/data/listed_in"), digest,
					     indexes)
				grown |= build_is_named(build, digest) &&
					 take_indexes(build, indexes);
			if (grown)
				assay_json_append_once(build->evidence, assay_record_id(search));
		}
	}
}

static void
add_container(struct review *review, GHashTable *known, json_t *container)
{
	const struct image *image = container_image(review, container);
	const char *digest = field(container, "digest");
	g_autofree char *key =
		image ? g_strdup_printf("%p", (const void *)image)
		      : g_strconcat(digest, " ", field_or(container, "platform", ""), NULL);
	struct build *build = g_hash_table_lookup(known, key);

	if (build == NULL) {
		build = build_new(FROM_WORKERS, digest, image);
		g_ptr_array_add(review->builds, build);
		build->platform = field(container, "platform");
		g_hash_table_insert(known, g_steal_pointer(&key), build);
	}
	if (build->config == NULL)
		build->config = field(container, "config_digest");
	build->addressable |=
		!assay_json_holds(assay_json_at(container, "/data/digest_kinds"), "config");
	add_name(build, digest);
	assay_json_each (alias, assay_json_at(container, "/data/aliases")) {
		add_name(build, json_string_value(alias));
		build->addressable = true;
	}

	/* Custody belongs to the capture, so one container from each stands for the others. */
	const json_t *last =
		json_array_get(build->containers, json_array_size(build->containers) - 1);

	if (!json_equal(assay_json_at(last, "/source/input"),
			assay_json_at(container, "/source/input")))
		assay_json_append(build->evidence, assay_record_id(container));
	json_array_append(build->containers, container);
}

static void
add_stated(const struct review *review, GPtrArray *builds, enum source source, const char *role)
{
	images_each (image, review) {
		/* If a deployed reference serves another image than was stated, either may run. */
		bool served = source == FROM_DEPLOYED &&
			      g_strcmp0(field(image->record, "role"), role) == 0;

		if (!(served || image_has_role(image, role)) || image_digest(image) == NULL)
			continue;

		const struct image *read =
			image->config ? image : image_find(review, image->stated, NULL);
		struct build *build = build_new(source, image_digest(image), read);

		build->stated = image;
		take_names(build, image);
		g_ptr_array_add(builds, build);
	}
}

static bool
deployment_was_sought(const struct review *review)
{
	return images_have_role(review, "deployed") ||
	       review_sought(review, "deployment.container") ||
	       review_doubts(review, "image.identity");
}

static void
find_names(void *build, void *review)
{
	borrow_manifests(review, build);
	follow_indexes(review, build);
	follow_searches(review, build);
}

void
builds_load(struct review *review)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	review->builds = g_ptr_array_new_null_terminated(1, build_free, TRUE);
	review->served = g_ptr_array_new_with_free_func(build_free);
	assay_json_each (container, review->containers)
		if (field(container, "digest") != NULL)
			add_container(review, known, container);
	add_stated(review, review->builds->len > 0 ? review->served : review->builds, FROM_DEPLOYED,
		   "deployed");
	if (review->builds->len == 0 && !deployment_was_sought(review))
		add_stated(review, review->builds, FROM_REVIEWED, "reviewed");
	g_ptr_array_foreach(review->builds, find_names, review);
	g_ptr_array_foreach(review->served, find_names, review);
}

struct build *
build_asked_for(const struct review *review, const char *digest, const char *platform)
{
	struct build *build = build_new(FROM_WORKERS, digest, image_find(review, digest, platform));

	build->platform = platform;
	build->addressable = true;
	add_name(build, digest);
	find_names(build, (void *)review);
	return build;
}

bool
build_is_named(const struct build *build, const char *digest)
{
	return digest != NULL && json_object_get(build->names, digest) != NULL;
}

/* Whether the holder's index lists the image. */
static bool
lists(const struct image *holder, const struct image *image)
{
	assay_json_each (entry, json_object_get(holder->data, "manifests"))
		if (image_names(image, assay_json_string(entry, "digest")))
			return true;
	return false;
}

/* Whether the build is known to be a manifest of an index that also lists the image. */
static bool
is_sibling(const struct review *review, const struct build *build, const struct image *image)
{
	images_each (holder, review)
		assay_json_each (entry, json_object_get(holder->data, "manifests"))
			if (build_is_named(build, assay_json_string(entry, "digest")) &&
			    lists(holder, image))
				return true;
	return false;
}

/* Workers that report an index, and not their platform, may run any image that it lists. */
static bool
may_be_sibling(const struct build *build, const struct image *image)
{
	return build->source == FROM_WORKERS && build->platform == NULL && build->image != NULL &&
	       g_strcmp0(build->digest, build->image->index) == 0 && lists(build->image, image);
}

enum match
build_compare(const struct review *review, const struct build *build, const struct image *image)
{
	const struct image *read = image->config ? image : image_find(review, image->stated, NULL);

	if (build_is_named(build, image->stated) || build_is_named(build, image->manifest) ||
	    (read != NULL && build_is_named(build, read->config)))
		return SAME;
	if (may_be_sibling(build, image))
		return UNDECIDED;
	if (read != NULL)
		return build->config || is_sibling(review, build, read) ? DIFFERENT : UNDECIDED;

	/* Every name under which the build is served is known, and the digest is none of them. */
	return image->stated && build->image && build->image->manifest ? DIFFERENT : UNDECIDED;
}

static enum coverage
digest_coverage(const struct review *review, const struct build *build, const char *digest)
{
	if (build_is_named(build, digest))
		return COVERS_BUILD;

	const struct image *image = image_find(review, digest, NULL);

	if (image != NULL && build->config != NULL)
		return !image->corrupt && strcmp(image->config, build->config) == 0 ? COVERS_COPY
										    : COVERS_OTHER;
	if (!build->addressable)
		return COVERS_PERHAPS;
	return build->match == UNDECIDED && build->reviewed && image_names(build->reviewed, digest)
		       ? COVERS_PERHAPS
		       : COVERS_OTHER;
}

enum coverage
build_coverage(const struct review *review, const struct build *build, const json_t *digests)
{
	enum coverage best = COVERS_OTHER;

	assay_json_each (digest, digests) {
		enum coverage coverage = digest_coverage(review, build, json_string_value(digest));

		best = MAX(best, coverage);
	}
	return best;
}

struct answer
build_answer(const struct build *build, enum assay_basis basis)
{
	return (struct answer){ .state = UNSEEN,
				.basis = build->source == FROM_REVIEWED ? ASSAY_STATED : basis,
				.digest = build->digest,
				.evidence = json_copy(build->evidence),
				.background = json_array_size(build->evidence) };
}

void
build_doubt_name(const struct build *build, struct answer *answer)
{
	if (answer->state == PROVED && build->image != NULL && build->image->corrupt)
		answer_set(answer, UNPROVED,
			   "%s, but the image's contents do not match that digest", answer->detail);
}

bool
build_was_read(const struct build *build)
{
	return build->image != NULL && !image_has_role(build->image, "found");
}

bool
build_examined(const struct build *build, struct answer *answer)
{
	if (build->image != NULL && build->image->examined)
		return true;
	if (!build_was_read(build))
		answer_set(answer, UNSEEN,
			   "No image with this digest was read; add an image step for it");
	else
		answer_set(answer, UNSEEN, "The image's contents could not all be read");
	return false;
}
