/* Do workers ask for the image by digest? */
#include "map.h"
#include "questions.h"

#include <string.h>

char *
digest_asked_for(const json_t *container)
{
	return assay_digest_normal(field_or(container, "ref_digest", field(container, "ref")));
}

static const struct build *
build_running(const struct review *review, const json_t *container)
{
	builds_each (build, review)
		if (build->source == FROM_WORKERS &&
		    build_is_named(build, field_or(container, "digest", "")))
			return build;
	return NULL;
}

/* The references by digest that could replace a tag, as a new string. */
static json_t *
word_remedy(const struct review *review, const json_t *container, const char *ref)
{
	const struct build *build = build_running(review, container);
	const char *running = field(container, "digest");
	const char *tag = strchr(strrchr(ref, '/') ?: ref, ':');
	g_autofree char *name = g_strndup(ref, tag ? (size_t)(tag - ref) : strlen(ref));

	/* An engine may report the digest of the config, by which no image can be pulled. */
	if (running == NULL ||
	    assay_json_holds(assay_json_at(container, "/data/digest_kinds"), "config"))
		return assay_json_format("Set the image to %s@DIGEST, with the digest that its "
					 "registry gives for the reviewed image",
					 name);
	if (build == NULL || build->reviewed == NULL || build->match != DIFFERENT)
		return assay_json_format("Set the image to %s@%s, which is what runs now", name,
					 running);

	/* Of several images, the reviewed one may not be meant for this container. */
	const char *reviewed = review->builds->len == 1
				       ? build->reviewed->index ?: build->reviewed->manifest
				       : NULL;

	if (reviewed == NULL)
		return assay_json_format("Set the image to %s@%s, which is what runs now, once "
					 "that has been reviewed",
					 name, running);
	return assay_json_format("Set the image to %s@%s, which is the reviewed image. To keep "
				 "what runs now, review it and use %s@%s",
				 name, reviewed, name, running);
}

/* The setting that names a container's image, as a new object. */
static json_t *
place_of(const struct review *review, const json_t *container)
{
	const char *name = field_or(container, "name", "");
	const char *role = field(container, "role");
	json_t *place = json_object();

	if (assay_json_string_at(container, "/source/input") != NULL)
		assay_json_set(place, "file", review_source(review, container));
	assay_json_copy(place, json_object_get(container, "source"), "line");
	json_object_set_new(
		place, "field",
		assay_json_is(assay_record_data(container), "format", "kubernetes")
			? assay_json_format("spec.%s%s[name=%s].image", role ?: "",
					    role ? "Containers" : "containers",
					    strrchr(name, '/') ? strrchr(name, '/') + 1 : name)
			: json_string("Config.Image"));
	return place;
}

static void
judge_container(struct review *review, const json_t *container)
{
	g_auto(answer_t) answer = { .basis = ASSAY_CONFIGURED,
				    .workload = field(container, "workload") };
	g_autofree char *digest = digest_asked_for(container);
	const char *ref = field(container, "ref");
	const char *policy = field(container, "pull_policy");

	answer_cite(&answer, container);
	if (ref == NULL)
		answer_set(&answer, UNSEEN, "The record does not say what it asked for");
	else if (digest != NULL)
		answer_set(&answer, PROVED, "It asks for %s", ref);
	else
		answer_set(&answer, BROKEN, "It asks for %s, a tag that can move%s%s", ref,
			   policy ? "; its pull policy is " : "", policy ? policy : "");
	if (answer.state == BROKEN)
		answer.extra = json_pack("{s:o,s:o}", "place", place_of(review, container),
					 "remedy", word_remedy(review, container, ref));
	review_check(review, "image.pinned", field(container, "name"), &answer);
	map_label(review, "tag", ref);
}

/* The path of a local copy does not show how workers ask for the image. */
static void
judge_reference(struct review *review, const struct image *image)
{
	g_auto(answer_t) answer = { .basis = ASSAY_STATED };
	const char *ref = field(image->record, "ref");

	map_label(review, "tag", ref);
	if (ref == NULL || !assay_json_is(image->data, "origin", "registry"))
		return;
	answer_cite(&answer, image->record);
	if (strchr(ref, '@') != NULL)
		answer_set(&answer, PROVED, "The deployed image is named by digest");
	else
		answer_set(&answer, BROKEN, "The deployed image is named by a tag, which can move");
	review_check(review, "image.pinned", ref, &answer);
}

void
pinned_judge(struct review *review)
{
	size_t count = json_array_size(review->containers);
	g_autofree char *workers = g_strdup_printf("%zu container%s", count, count == 1 ? "" : "s");

	map_label(review, "workers", count > 0 ? workers : NULL);
	assay_json_each (container, review->containers)
		judge_container(review, container);
	images_each (image, review)
		if (count == 0 && image_has_role(image, "deployed"))
			judge_reference(review, image);
}
