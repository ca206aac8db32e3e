#include "follow.h"

#include <assay/text.h>
#include <common/deployed/deployed.h>

#include <string.h>

#define TRANSPORT "docker://"
#define IMAGE_LIMIT 1000

static const char *
glob_of(const json_t *item)
{
	const char *text = json_string_value(item);

	return text + (g_str_has_prefix(text, TRANSPORT) ? strlen(TRANSPORT) : 0);
}

/* The host that a glob starts with, as a reference would have it; NULL if it has no literal one. */
static char *
host_of(const assay_step *step, const char *glob)
{
	g_autofree char *written = g_ascii_strdown(glob, (gssize)strcspn(glob, "/"));
	g_autofree char *sample = g_strconcat(TRANSPORT, written, "/a/b", NULL);
	g_autoptr(oci_ref) ref = oci_ref_parse(step, "follow", sample, NULL);

	return ref && strcmp(ref->repository, "a/b") == 0 ? g_strdup(ref->host) : NULL;
}

bool
oci_follows(const assay_step *step)
{
	return json_object_get(step->settings, "follow") != NULL;
}

bool
oci_follow_check(const assay_step *step, GError **error)
{
	const json_t *globs = json_object_get(step->settings, "follow");

	if (globs != NULL && json_object_get(step->settings, "ref") != NULL)
		return assay_fail(error, "give either \"ref\" or \"follow\", not both");
	if (globs != NULL && json_array_size(globs) == 0)
		return assay_fail(error,
				  "\"follow\" is empty; list the repositories to fetch from");
	assay_json_each (item, globs) {
		g_autofree char *host = host_of(step, glob_of(item));
		const char *slash = strchr(glob_of(item), '/');

		if (host == NULL || slash == NULL || slash[1] == '\0' || strpbrk(slash, ":@"))
			return assay_fail(
				error, "each glob in \"follow\" is a registry's host, written in "
				       "full, and then repositories without a tag or digest, as "
				       "in \"registry.example/agents/*\"");
	}
	return true;
}

static bool
is_allowed(const assay_step *step, const oci_ref *ref)
{
	assay_json_each (item, json_object_get(step->settings, "follow")) {
		g_autofree char *host = host_of(step, glob_of(item));

		if (strcmp(host, ref->host) == 0 &&
		    assay_text_matches(strchr(glob_of(item), '/') + 1, ref->repository))
			return true;
	}
	return false;
}

/* Docker's id for an image may be the digest of its config, by which no registry serves it. */
static const char *
digest_to_fetch(const json_t *container)
{
	const char *alias = assay_json_string_at(container, "/aliases/0");

	if (alias != NULL && assay_json_holds(json_object_get(container, "digest_kinds"), "config"))
		return alias;
	return assay_json_string(container, "digest");
}

/* The digest in the repository that the container asked for, or NULL if that is not allowed. */
static oci_ref *
locate(const assay_step *step, const char *asked, const char *digest)
{
	g_autofree char *text = g_strconcat(TRANSPORT, asked, NULL);
	g_autoptr(oci_ref) ref = oci_ref_parse(step, "follow", text, NULL);

	if (ref == NULL || !is_allowed(step, ref))
		return NULL;

	g_autofree char *pinned =
		g_strconcat(TRANSPORT, ref->host, "/", ref->repository, "@", digest, NULL);
	g_autoptr(oci_ref) found = oci_ref_parse(step, "follow", pinned, NULL);

	return found && found->digest ? g_steal_pointer(&found) : NULL;
}

static void
followed_free(void *data)
{
	struct oci_followed *followed = data;

	g_clear_pointer(&followed->ref, oci_ref_free);
	g_free(followed->platform);
	g_free(followed);
}

/* The distinct [reference, digest, platform] of what runs, under keys that say the same. */
static json_t *
running_images(assay_step *step, bool by_platform)
{
	json_t *images = json_object();

	assay_records_each (record, step, "deployment.container") {
		const json_t *container = assay_record_data(record);
		const char *digest = digest_to_fetch(container);
		const char *asked = assay_json_string_or(container, "ref", "an unnamed image");
		const char *platform =
			by_platform ? assay_json_string(container, "platform") : NULL;

		if (digest == NULL || !deployed_counts(container))
			continue;

		g_autofree char *key = g_strjoin(" ", asked, digest, platform, NULL);

		json_object_set_new(images, key, json_pack("[s,s,s*]", asked, digest, platform));
	}
	return images;
}

/* Whatever judges a running digest says itself that this one was not read, so no type of record is
 * in doubt. Another step may well follow it. */
static void
report_outside(assay_step *step, json_t *outside)
{
	const char *digest;
	json_t *asked;

	json_object_foreach (outside, digest, asked) {
		if (!json_is_string(asked))
			continue;

		g_autofree char *what =
			g_strdup_printf("%s, running as %s", json_string_value(asked), digest);

		assay_unexamined(
			step, ASSAY_LIST(NULL), what,
			"the step \"%s\" did not fetch it; add its repository to \"follow\"",
			assay_json_string_or(step->context, "step", ""));
	}
}

GPtrArray *
oci_follow(assay_step *step, bool by_platform)
{
	GPtrArray *all = g_ptr_array_new_with_free_func(followed_free);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	json_auto_t *images = running_images(step, by_platform);
	json_auto_t *outside = json_object(); /* by digest; null once it is known to be inside */
	const char *key;
	json_t *image;

	json_object_foreach (images, key, image) {
		const char *digest = assay_json_string_at(image, "/1");
		const char *platform = assay_json_string_at(image, "/2");
		g_autoptr(oci_ref) ref = locate(step, assay_json_string_at(image, "/0"), digest);

		if (ref != NULL || json_object_get(outside, digest) == NULL)
			json_object_set(outside, digest,
					ref ? json_null() : json_array_get(image, 0));
		if (ref == NULL ||
		    !g_hash_table_add(seen, g_strjoin(" ", ref->text, platform, NULL)))
			continue;

		struct oci_followed followed = { g_steal_pointer(&ref), g_strdup(platform) };

		g_ptr_array_add(all, g_memdup2(&followed, sizeof followed));
	}
	report_outside(step, outside);
	if (json_object_size(images) == 0)
		assay_unexamined(
			step, NULL, "the running images",
			"no container reports a digest to follow; that takes a \"kubernetes\" "
			"or \"deployment\" step, while the workers run");
	if (all->len > IMAGE_LIMIT) {
		assay_step_fail(step,
				"%u images run, and a step follows at most %d; narrow \"follow\"",
				all->len, IMAGE_LIMIT);
		g_ptr_array_set_size(all, IMAGE_LIMIT);
	}
	return all;
}
