#include "workers.h"

#include <assay/kit.h>

#include <string.h>

/* How many containers or digests a message names before it counts the rest. */

static void
worker_clear(void *data)
{
	struct worker *worker = data;

	json_decref(worker->data);
	g_free(worker->input);
	g_free(worker->group);
}

void
workers_init(struct workers *workers)
{
	*workers = (struct workers){ g_array_new(FALSE, FALSE, sizeof(struct worker)),
				     json_object(), json_object() };
	g_array_set_clear_func(workers->all, worker_clear);
}

void
workers_clear(struct workers *workers)
{
	g_array_unref(workers->all);
	json_decref(workers->platforms);
	json_decref(workers->images);
}

void
workers_add(struct workers *workers, const struct capture_item *item, json_t *data,
	    const char *member)
{
	const char *controller = assay_json_string(data, "controller");
	struct worker worker = { data, g_strdup(item->input->id), item->line,
				 controller ? g_strjoin(" ", controller, member, NULL) : NULL };

	g_array_append_val(workers->all, worker);
}

void
worker_set(json_t *data, const char *key, const char *text)
{
	assay_json_set(data, key, text != NULL && *text ? text : NULL);
}

void
worker_set_ref(json_t *data, const char *ref)
{
	g_autofree char *digest = ref ? assay_digest_normal(ref) : NULL;

	worker_set(data, "ref", ref);
	worker_set(data, "ref_digest", digest);
}

gint64
worker_time(const char *text)
{
	gint64 seconds;

	/* Engines give the year 1 to a container that has never started. */
	return assay_time_parse(text, &seconds) ? MAX(seconds, 0) : 0;
}

gint64
worker_earlier(gint64 one, gint64 other)
{
	return one == 0 || other == 0 ? one + other : MIN(one, other);
}

void
worker_set_time(json_t *data, const char *key, gint64 time)
{
	g_autofree char *utc = time > 0 ? assay_time_format(time) : NULL;

	worker_set(data, key, utc);
}

void
worker_add_alias(json_t *data, const char *digest)
{
	g_autofree char *normal = digest ? assay_digest_normal(digest) : NULL;

	if (normal != NULL && !assay_json_is(data, "digest", normal))
		assay_json_append_once(assay_json_ensure(data, "aliases", json_array), normal);
}

bool
worker_set_digest(json_t *data, const char *text, const char *const *kinds)
{
	g_autofree char *digest = text ? assay_digest_normal(text) : NULL;

	if (digest == NULL)
		return false;
	worker_set(data, "digest", digest);
	json_object_set_new(data, "digest_kinds", assay_json_list(kinds));
	return true;
}

json_t *
worker_platform(const json_t *object, const char *os, const char *architecture, const char *variant)
{
	os = assay_json_string_or(object, os, "");
	architecture = assay_json_string_or(object, architecture, "");
	variant = assay_json_string_or(object, variant, "");
	if (*os == '\0' || *architecture == '\0')
		return NULL;
	return assay_json_format("%s/%s%s%s", os, architecture, *variant ? "/" : "", variant);
}

static bool
any_matches(const json_t *globs, const char *text)
{
	assay_json_each (glob, globs)
		if (assay_text_matches(json_string_value(glob), text))
			return true;
	return false;
}

/* Engines spell one reference in several ways, and a container must not drop out of the conclusion
 * for that: each spelling of its name is tried, with its tag and without. */
static bool
is_inside(const json_t *globs, const char *ref)
{
	/* An image that is asked for by its id could be any. */
	if (globs == NULL || ref == NULL || any_matches(globs, ref) ||
	    g_str_has_prefix(ref, "sha256:") ||
	    (strlen(ref) >= 12 && ref[strspn(ref, "0123456789abcdef")] == '\0'))
		return true;

	const char *name = ref;

	for (const char *const *hub = ASSAY_LIST("docker.io/", "library/"); *hub; hub++)
		name += g_str_has_prefix(name, *hub) ? strlen(*hub) : 0;

	g_autofree char *bare = g_strndup(name, strcspn(name, "@"));
	char *tag = strrchr(bare, ':');

	if (tag != NULL && strchr(tag, '/') == NULL)
		*tag++ = '\0';
	else
		tag = NULL;
	for (const char *const *hub = ASSAY_LIST("", "docker.io/", "docker.io/library/"); *hub;
	     hub++) {
		g_autofree char *untagged = g_strconcat(*hub, bare, NULL);
		g_autofree char *tagged = g_strconcat(untagged, ":", tag ? tag : "latest", NULL);

		/* Only a name without a registry's host belongs to the default registry. */
		if (**hub && strchr(bare, '/') && strcspn(bare, ".:") < strcspn(bare, "/"))
			break;
		if (any_matches(globs, untagged) || any_matches(globs, tagged))
			return true;
	}
	return false;
}

static void
add_what_others_show(const struct workers *workers, json_t *data)
{
	const json_t *image =
		json_object_get(workers->images, assay_json_string_or(data, "digest", ""));
	json_t *platform = json_object_get(image, "platform");

	if (assay_json_is(data, "format", "kubernetes"))
		platform = json_object_get(workers->platforms,
					   assay_json_string_or(data, "worker", ""));
	if (platform != NULL)
		json_object_set(data, "platform", platform);
	assay_json_each (alias, json_object_get(image, "aliases"))
		worker_add_alias(data, json_string_value(alias));
}

static void
report_outside(assay_step *step, json_t *outside)
{
	const char *ref;
	json_t *names;

	json_object_foreach (outside, ref, names) {
		g_autofree char *list = assay_json_some(names);
		g_autofree char *what = g_strdup_printf("%s, in %s", ref, list);

		assay_unexamined(
			step, (const char *const[]){ NULL }, what,
			"this image is outside the conclusion, since it does not fit \"match\"");
	}
}

static void
report_replicas(assay_step *step, json_t *groups)
{
	const char *group, *digest;
	json_t *digests, *names;

	json_object_foreach (groups, group, digests) {
		if (json_object_size(digests) < 2)
			continue;

		json_t *builds = json_array();
		json_auto_t *parts = json_array();

		json_object_foreach (digests, digest, names) {
			g_autofree char *list = assay_json_some(names);

			json_array_append_new(builds, json_pack("{s:s, s:O}", "digest", digest,
								"containers", names));
			json_array_append_new(parts, assay_json_format("%.19s (%s)", digest, list));
		}

		g_autofree char *summary = assay_json_some(parts);

		assay_emit(step, "deployment.replicas",
			   json_pack("{s:s, s:o}", "group", group, "builds", builds), NULL, 0);
		assay_step_warn(step, "the replicas of %s differ: %s", group, summary);
	}
}

static void
file_under(json_t *index, const char *key, const json_t *data)
{
	json_array_append(assay_json_ensure(index, key, json_array), json_object_get(data, "name"));
}

/* Replicas share a reference or, in the middle of a rollout, only a controller. */
static void
note_replica(json_t *groups, json_t *first_refs, const struct worker *worker)
{
	const char *ref = assay_json_string(worker->data, "ref");
	const char *digest = assay_json_string(worker->data, "digest");

	if (ref == NULL || digest == NULL)
		return;
	file_under(assay_json_ensure(groups, ref, json_object), digest, worker->data);
	if (worker->group == NULL)
		return;
	file_under(assay_json_ensure(groups, worker->group, json_object), digest, worker->data);
	if (json_object_get(first_refs, worker->group) == NULL)
		assay_json_set(first_refs, worker->group, ref);
	else if (!assay_json_is(first_refs, worker->group, ref))
		json_object_set_new(first_refs, worker->group, json_null());
}

void
workers_emit(struct workers *workers, assay_step *step, const json_t *globs)
{
	json_auto_t *outside = json_object();
	json_auto_t *groups = json_object();
	json_auto_t *first_refs = json_object();
	size_t inside = 0;
	const char *group;
	json_t *first;

	for (guint i = 0; i < workers->all->len; i++) {
		const struct worker *worker = &g_array_index(workers->all, struct worker, i);
		const char *ref = assay_json_string(worker->data, "ref");

		add_what_others_show(workers, worker->data);
		if (is_inside(globs, ref)) {
			inside++;
			note_replica(groups, first_refs, worker);
		} else {
			json_object_set_new(worker->data, "outside", json_true());
			file_under(outside, ref, worker->data);
		}
		assay_emit(step, "deployment.container", json_incref(worker->data), worker->input,
			   worker->line);
	}

	/* A controller whose containers all ask for one reference is told of under that. */
	json_object_foreach (first_refs, group, first)
		if (json_is_string(first))
			json_object_del(groups, group);
	report_replicas(step, groups);
	report_outside(step, outside);
	if (inside == 0)
		assay_unexamined(step, ASSAY_LIST("deployment.container"), "the running containers",
				 "%s",
				 workers->all->len > 0
					 ? "no container's image fits \"match\"; check the glob"
					 : "the captures show no container");
}
