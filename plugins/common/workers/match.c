#include "match.h"

#include <assay/kit.h>

#include <string.h>

static bool
any_matches(const json_t *globs, const char *text)
{
	assay_json_each (glob, globs)
		if (assay_text_matches(json_string_value(glob), text))
			return true;
	return false;
}

static bool
is_id(const char *ref)
{
	return g_str_has_prefix(ref, "sha256:") ||
	       (strlen(ref) >= 12 && ref[strspn(ref, "0123456789abcdef")] == '\0');
}

/* Engines spell one reference in several ways, and a container must not drop out of the conclusion
 * for that: each spelling of its name is tried, with its tag and without. */
static bool
is_inside(const json_t *globs, const char *ref)
{
	/* An image that is asked for by its id could be any. */
	if (globs == NULL || ref == NULL || any_matches(globs, ref) || is_id(ref))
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

/* By family, the pods that have a container which fits, each with the names of those that do not.
 */
static json_t *
index_fitting_pods(const struct workers *workers)
{
	json_t *families = json_object();

	for (int pass = 0; pass < 2; pass++)
		for (guint i = 0; i < workers->all->len; i++) {
			const struct worker *worker =
				&g_array_index(workers->all, struct worker, i);
			bool outside = assay_json_true(worker->data, "outside");

			if (assay_json_true(worker->data, "ended"))
				continue;
			if (pass == 0 && !outside)
				assay_json_ensure(
					assay_json_ensure(families, worker->family, json_object),
					worker->pod, json_object);
			else if (pass == 1 && outside)
				json_object_set_new(
					json_object_get(json_object_get(families, worker->family),
							worker->pod),
					worker->member, json_true());
		}
	return families;
}

/* A sidecar is what "match" is there to leave out, and every replica that fits has it too. known
 * holds the answers so far. */
static bool
is_sidecar(json_t *pods, const struct worker *worker, json_t *known)
{
	json_t *answers = assay_json_ensure(known, worker->family, json_object);
	bool everywhere = true;
	const char *pod;
	json_t *others;

	if (json_object_get(answers, worker->member) != NULL)
		return assay_json_true(answers, worker->member);
	json_object_foreach (pods, pod, others)
		everywhere &= json_object_get(others, worker->member) != NULL;
	json_object_set_new(answers, worker->member, json_boolean(everywhere));
	return everywhere;
}

/* Why a container that does not fit must be judged all the same, as a new string, or NULL. */
static json_t *
drift_of(const json_t *globs, json_t *pods, const struct worker *worker, json_t *known)
{
	const char *ref = assay_json_string(worker->data, "ref");

	if (worker->last_ref != NULL && !is_id(worker->last_ref) &&
	    is_inside(globs, worker->last_ref))
		return assay_json_format("it asks for %s, and last started from %s", ref,
					 worker->last_ref);
	if (pods == NULL && worker->edited)
		return assay_json_format("it asks for %s, and may have asked for another image "
					 "before its pod was changed",
					 ref);
	if (pods == NULL)
		return NULL;
	if (assay_json_is(worker->data, "role", "ephemeral"))
		return assay_json_format("it is a debug container, with %s, added to a worker",
					 ref);
	if (is_sidecar(pods, worker, known))
		return NULL;
	return assay_json_format("it asks for %s, unlike other replicas of %s", ref,
				 worker->family);
}

void
match_apply(struct workers *workers, const json_t *globs)
{
	for (guint i = 0; i < workers->all->len; i++) {
		json_t *data = g_array_index(workers->all, struct worker, i).data;

		if (!is_inside(globs, assay_json_string(data, "ref")))
			json_object_set_new(data, "outside", json_true());
	}

	json_auto_t *families = index_fitting_pods(workers);
	json_auto_t *known = json_object();

	for (guint i = 0; i < workers->all->len; i++) {
		const struct worker *worker = &g_array_index(workers->all, struct worker, i);

		if (!assay_json_true(worker->data, "outside") ||
		    assay_json_true(worker->data, "ended"))
			continue;

		json_t *drift =
			drift_of(globs, json_object_get(families, worker->family), worker, known);

		if (drift != NULL) {
			json_object_set_new(worker->data, "drift", drift);
			json_object_del(worker->data, "outside");
		}
	}
}
