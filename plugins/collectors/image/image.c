/* The image collector: finds one image, verifies it and lists what it holds. */
#include "recognise.h"
#include "survey.h"

#include <assay/kit.h>
#include <common/oci/follow.h>

#include <string.h>

#define CONTENTS ASSAY_LIST("image.file", "image.package", "image.secret")

typedef struct survey survey_t;

static void
survey_clear(struct survey *survey)
{
	inventory_clear(&survey->inventory);
	g_clear_pointer(&survey->nodes, g_ptr_array_unref);
	g_clear_pointer(&survey->files, tree_free);
	stack_clear(&survey->stack);
	config_clear(&survey->config);
	json_decref(survey->problems);
	json_decref(survey->found);
	oci_image_clear(&survey->image);
	g_clear_pointer(&survey->store, oci_store_free);
	g_clear_pointer(&survey->ref, oci_ref_free);
	g_free(survey->stated);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(survey_t, survey_clear)

static void
survey_init(struct survey *survey, assay_step *step)
{
	survey->step = step;
	survey->role = assay_json_string(step->settings, "role");
	survey->platform = assay_json_string(step->settings, "platform");
	survey->problems = json_array();
}

static bool
read_settings(struct survey *survey, assay_step *step, GError **error)
{
	const char *ref = assay_json_string_or(step->settings, "ref", "");
	const char *digest = assay_json_string_or(step->settings, "digest", "");

	survey_init(survey, step);
	survey->stated = assay_digest_normal(digest);
	if (oci_follows(step) && (*digest != '\0' || strcmp(survey->role, "deployed") != 0))
		return assay_fail(error, "\"follow\" reads the images that run; remove \"digest\" "
					 "and \"role\"");
	if (oci_follows(step))
		return oci_follow_check(step, error);
	if (*digest != '\0' && survey->stated == NULL)
		return assay_fail(error, "\"digest\" must be sha256: and 64 hex digits, not \"%s\"",
				  digest);
	if (*ref == '\0')
		return survey->stated != NULL ||
		       assay_fail(error, "name the image with \"ref\", \"digest\" or both");
	survey->ref = oci_ref_parse(step, "ref", ref, error);
	if (survey->ref != NULL && survey->stated == NULL)
		survey->stated = g_strdup(survey->ref->digest);
	return survey->ref != NULL;
}

/* What is corrupt or missing is a finding about the image. What cannot be read fails the step. */
static void
note_problem(struct survey *survey, enum reading_state state, const char *part, const char *why)
{
	g_autofree char *what = g_strdup_printf("%s of %s", part, survey->ref->text);

	json_array_append_new(survey->problems, assay_json_format("%s: %s", part, why));
	survey->corrupt |= state == READING_CORRUPT;
	if (state == READING_UNREADABLE)
		assay_step_fail(survey->step, "%s: %s", what, why);
	else
		assay_unexamined(survey->step, CONTENTS, what, "%s", why);
}

static void
note_layer_problem(struct survey *survey, enum reading_state state, guint index, const char *why)
{
	g_autofree char *part = g_strdup_printf("layer %u", index);

	note_problem(survey, state, part, why);
}

static void
read_contents(struct survey *survey)
{
	const GPtrArray *readings = survey->stack.readings;
	g_autoptr(GError) error = NULL;
	bool whole = true;

	for (guint i = 0; i < readings->len; i++) {
		const struct reading *reading = readings->pdata[i];

		if (reading->state != READING_VERIFIED) {
			note_layer_problem(survey, reading->state, i, reading->problem);
			whole = false;
		}
	}
	survey->files = tree_new();
	for (guint i = 0; whole && i < readings->len; i++) {
		whole = tree_apply(survey->files, ((struct reading *)readings->pdata[i])->layer,
				   &error);
		if (!whole)
			note_layer_problem(survey, READING_UNREADABLE, i, error->message);
	}
	if (whole) {
		survey->nodes = tree_list(survey->files);
		inventory_take(&survey->inventory, survey->files, survey->nodes);
	}
}

static void
examine(struct survey *survey)
{
	g_autoptr(GError) error = NULL;

	if (!config_read(&survey->config, survey->image.config, survey->image.layers->len, &error))
		note_problem(survey, READING_UNREADABLE, "the config", error->message);
	g_clear_error(&error);
	if (stack_read(survey->step, survey->store, &survey->image, &survey->stack, &error))
		read_contents(survey);
	else
		note_problem(survey, READING_UNREADABLE, "the contents", error->message);
}

static bool
is_stated_image(const struct survey *survey, const oci_image *image)
{
	return survey->stated == NULL || g_strcmp0(survey->stated, image->manifest_digest) == 0 ||
	       g_strcmp0(survey->stated, image->config_digest) == 0 ||
	       assay_json_holds(image->index_digests, survey->stated);
}

static void
declare_input(struct survey *survey)
{
	const oci_image *image = &survey->image;
	const assay_host *host = survey->step->host;
	g_autofree char *digest = assay_digest_normal(
		image->manifest_digest ? image->manifest_digest : image->config_digest);

	survey->input = host->declare_input(host, survey->ref->text,
					    digest ? digest + strlen("sha256:") : NULL, NULL);
}

/* An image whose manifest or config is corrupt or missing can still be named, and reported. */
static bool
is_reportable(const struct survey *survey, const GError *error)
{
	const oci_image *image = &survey->image;

	return g_error_matches(error, OCI_ERROR, OCI_ERROR_CORRUPT) ||
	       (g_error_matches(error, OCI_ERROR, OCI_ERROR_MISSING) &&
		(image->index_digest || image->manifest_digest || image->config_digest));
}

static bool
resolve(struct survey *survey, oci_image *image, GError **error)
{
	return oci_image_resolve(survey->store, survey->platform, survey->stated, image, error);
}

/* A source may still hold what a tag used to name. For the deployed image that would hide the
 * move, since workers get what the tag names now. */
static bool
resolve_by_digest(struct survey *survey)
{
	oci_image stated = { 0 };

	if (survey->ref->digest != NULL || strcmp(survey->role, "deployed") == 0)
		return false;
	survey->ref->digest = survey->stated;

	bool held = resolve(survey, &stated, NULL) && is_stated_image(survey, &stated);

	survey->ref->digest = NULL;
	oci_image_clear(held ? &survey->image : &stated);
	if (held)
		survey->image = stated;
	return held;
}

static bool
read_image(struct survey *survey, GError **error)
{
	g_autoptr(GError) problem = NULL;

	survey->store = oci_store_open(survey->step, survey->ref, error);
	if (survey->store == NULL)
		return false;
	if (!resolve(survey, &survey->image, &problem) && !is_reportable(survey, problem)) {
		g_propagate_error(error, g_steal_pointer(&problem));
		return false;
	}
	if (!is_stated_image(survey, &survey->image)) {
		survey->found = identity_digests(&survey->image);
		survey->mismatched = problem != NULL || !resolve_by_digest(survey);
	}
	declare_input(survey);
	if (problem != NULL) {
		note_problem(survey,
			     problem->code == OCI_ERROR_CORRUPT ? READING_CORRUPT : READING_MISSING,
			     "the contents", problem->message);
	} else if (survey->mismatched) {
		g_autofree char *why = g_strdup_printf(
			"the reference leads to an image that %s does not name; supply that image",
			survey->stated);

		note_problem(survey, READING_MISSING, "the contents", why);
	} else {
		examine(survey);
	}
	return true;
}

/* listed has the config digests whose contents were given, since records name an image by that. */
static void
read_followed(assay_step *step, struct oci_followed *followed, json_t *listed)
{
	g_auto(survey_t) survey = { .ref = g_steal_pointer(&followed->ref) };
	g_autoptr(GError) error = NULL;

	survey_init(&survey, step);
	survey.stated = g_strdup(survey.ref->digest);
	if (followed->platform != NULL)
		survey.platform = followed->platform;
	if (!read_image(&survey, &error)) {
		if (error->code == OCI_ERROR_UNREADABLE)
			assay_step_fail(step, "%s", error->message);
		else
			assay_unexamined(step, NULL, survey.ref->text, "%s", error->message);
		return;
	}
	identity_emit(&survey);
	if (survey.nodes != NULL && json_object_get(listed, survey.image.config_digest))
		return;
	if (survey.nodes != NULL)
		json_object_set_new(listed, survey.image.config_digest, json_true());
	contents_emit(&survey);
}

static bool
read_running(assay_step *step)
{
	g_autoptr(GPtrArray) running = oci_follow(step, true);
	json_auto_t *listed = json_object();

	for (guint i = 0; i < running->len; i++)
		read_followed(step, running->pdata[i], listed);
	return true;
}

static bool
check(assay_step *step, GError **error)
{
	g_auto(survey_t) survey = { 0 };

	return read_settings(&survey, step, error);
}

static bool
collect(assay_step *step, GError **error)
{
	g_auto(survey_t) survey = { 0 };

	if (!read_settings(&survey, step, error) || (survey.ref && !read_image(&survey, error)))
		return false;
	if (oci_follows(step))
		return read_running(step);
	identity_emit(&survey);
	contents_emit(&survey);
	return true;
}

static const struct assay_option options[] = {
	{ "ref", ASSAY_STRING, 0,
	  "The image: oci:DIR[:TAG], oci-archive:FILE, docker-archive:FILE, "
	  "docker://HOST/REPO[:TAG|@DIGEST] or a path" },
	OCI_FOLLOW_OPTION,
	{ "role", ASSAY_STRING, 0, "Its part in the review", "\"deployed\"",
	  ASSAY_LIST("reviewed", "deployed", "base", "rollback") },
	{ "digest", ASSAY_STRING, 0, "The digest of its index, manifest or config" },
	{ "platform", ASSAY_STRING, 0, "OS/ARCHITECTURE[/VARIANT], to choose within an index" },
	{ "cache_mib", ASSAY_INTEGER, 0, "The most that the layer cache may hold; 0 turns it off",
	  "512" },
	OCI_STORE_OPTIONS,
	{ NULL },
};

ASSAY_ENTRY(check)
ASSAY_ENTRY(collect)
ASSAY_ENTRY(image_recognise)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "image", .version = PACKAGE_VERSION,
	     .summary = "Verifies a container image, and lists its files, packages and secrets",
	     .options = options, .consumes = ASSAY_LIST("deployment.container"),
	     .produces = ASSAY_LIST("image.identity", "image.file", "image.package",
				    "image.secret"),
	     .check = check_entry, .run = collect_entry, .file_names = image_file_names,
	     .recognise = image_recognise_entry);
