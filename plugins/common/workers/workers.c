#include "workers.h"

#include "match.h"

#include <assay/kit.h>
#include <assay/withhold.h>

#include <string.h>

static void
worker_clear(void *data)
{
	struct worker *worker = data;

	json_decref(worker->data);
	g_free(worker->input);
	g_free(worker->group);
	g_free(worker->family);
	g_free(worker->pod);
	g_free(worker->member);
	g_free(worker->last_ref);
}

bool
workers_init(struct workers *workers, assay_step *step, GError **error)
{
	*workers = (struct workers){ g_array_new(FALSE, FALSE, sizeof(struct worker)),
				     json_object(), json_object() };
	g_array_set_clear_func(workers->all, worker_clear);
	workers->selection = kube_selection_new(step, error);
	return workers->selection != NULL;
}

void
workers_clear(struct workers *workers)
{
	g_clear_pointer(&workers->all, g_array_unref);
	g_clear_pointer(&workers->selection, kube_selection_free);
	json_decref(workers->platforms);
	json_decref(workers->images);
}

void
workers_add(struct workers *workers, const struct capture_item *item, json_t *data,
	    const struct worker_place *place)
{
	const char *controller = assay_json_string(data, "controller");
	struct worker worker = { .data = data,
				 .input = g_strdup(item->input->id),
				 .line = item->line };

	if (place == NULL) {
		worker.group = g_strdup(controller);
		worker.pod = g_strdup_printf("%u", workers->all->len);
		worker.family = g_strdup(controller ? controller : worker.pod);
		worker.member = g_strdup("");
	} else {
		/* A node owns all of its static pods, which are no replicas of each other. */
		bool replica = controller != NULL && !g_str_has_prefix(controller, "Node/");
		const char *slash = *place->space ? "/" : "";

		worker.pod = g_strdup(place->pod);
		worker.member = g_strdup(place->member);
		worker.last_ref = assay_withhold_reference(place->last_ref);
		worker.edited = place->edited;
		worker.family = g_strdup(place->family);
		if (replica)
			worker.group = g_strdup_printf("%s (%.253s%s%s)", controller, place->space,
						       slash, place->member);
		json_object_set_new(data, "workload",
				    assay_json_format("%s/%s", worker.family, place->member));
	}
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
	g_autofree char *clean = assay_withhold_reference(ref);

	worker_set(data, "ref", clean);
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
report_left_out(assay_step *step, json_t *left_out, const char *why)
{
	const char *ref;
	json_t *names;

	json_object_foreach (left_out, ref, names) {
		g_autofree char *list = assay_json_some(names);
		g_autofree char *what = g_strdup_printf("%s, in %s", ref, list);

		assay_unexamined(step, (const char *const[]){ NULL }, what, "%s", why);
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
workers_emit(struct workers *workers, assay_step *step)
{
	const json_t *globs = json_object_get(step->settings, "match");
	json_auto_t *outside = json_object();
	json_auto_t *ended = json_object();
	json_auto_t *groups = json_object();
	json_auto_t *first_refs = json_object();
	size_t inside = 0;
	const char *group;
	json_t *first;

	match_apply(workers, json_array_size(globs) > 0 ? globs : NULL);
	for (guint i = 0; i < workers->all->len; i++) {
		const struct worker *worker = &g_array_index(workers->all, struct worker, i);
		const char *ref = assay_json_string(worker->data, "ref");

		add_what_others_show(workers, worker->data);
		if (assay_json_true(worker->data, "outside")) {
			file_under(outside, ref, worker->data);
		} else if (assay_json_true(worker->data, "ended")) {
			file_under(ended,
				   assay_json_string_or(worker->data, "digest",
							ref ? ref : "an unknown image"),
				   worker->data);
		} else {
			inside++;
			note_replica(groups, first_refs, worker);
		}
		assay_emit(step, "deployment.container", json_incref(worker->data), worker->input,
			   worker->line);
	}

	/* A controller whose containers all ask for one reference is told of under that. */
	json_object_foreach (first_refs, group, first)
		if (json_is_string(first))
			json_object_del(groups, group);
	report_replicas(step, groups);
	report_left_out(step, outside,
			"this image is outside the conclusion, since it does not fit \"match\"");
	report_left_out(step, ended, "a container that has ended does not show what runs");
	if (inside == 0)
		assay_unexamined(
			step, ASSAY_LIST("deployment.container"), "the running containers", "%s",
			json_object_size(ended) > 0
				? "every container has ended; take the capture while a worker runs"
			: workers->all->len > 0
				? "no container's image fits \"match\"; check the glob"
				: "the captures show no container");
}
