/* What "docker inspect" and "podman inspect" print. */
#include "engine.h"

#include <assay/digest.h>
#include <assay/text.h>

/* An image has one for each repository that it came from. */
#define ALIAS_LIMIT 256

bool
engine_recognises(const json_t *value)
{
	return json_object_get(value, "Id") != NULL || json_object_get(value, "State") != NULL;
}

static json_t *
controller_of(const json_t *labels)
{
	const char *swarm = assay_json_string(labels, "com.docker.swarm.service.name");
	const char *project = assay_json_string(labels, "com.docker.compose.project");
	const char *service = assay_json_string(labels, "com.docker.compose.service");
	const char *unit = assay_json_string(labels, "PODMAN_SYSTEMD_UNIT");

	if (swarm != NULL)
		return assay_json_format("Swarm/%s", swarm);
	if (project != NULL && service != NULL)
		return assay_json_format("Compose/%s/%s", project, service);
	return unit ? assay_json_format("systemd/%s", unit) : NULL;
}

/* podman's id for an image is its config digest. So is Docker's, except with the containerd store,
 * where it is the digest of the index or the manifest. */
static void
read_digests(json_t *data, const json_t *inspect, bool podman)
{
	const char *id = assay_json_string(inspect, "Image");
	const json_t *manifest = json_object_get(inspect, "ImageManifestDescriptor");

	if (!worker_set_digest(data, assay_json_string(inspect, "ImageDigest"),
			       ASSAY_LIST("index", "manifest")) &&
	    !worker_set_digest(data, id,
			       podman ? ASSAY_LIST("config")
				      : ASSAY_LIST("config", "manifest", "index"))) {
		worker_set(data, "why",
			   json_string_length(json_object_get(inspect, "Rootfs")) > 0
				   ? "it runs from a folder, not an image"
				   : "its engine reports no image id");
		return;
	}

	g_autofree char *config = podman ? assay_digest_normal(id) : NULL;

	assay_json_set(data, "config_digest", config);
	worker_add_alias(data, id);
	worker_add_alias(data, assay_json_string(manifest, "digest"));
	json_object_set_new(data, "platform",
			    worker_platform(json_object_get(manifest, "platform"), "os",
					    "architecture", "variant"));
}

/* An engine shows only the latest start, but a container keeps the image with which it was made.
 * After a restart, its making stands for the first start. */
static void
read_starts(json_t *data, const json_t *inspect, const json_t *state)
{
	gint64 latest = worker_time(assay_json_string(state, "StartedAt"));
	gint64 ended = worker_time(assay_json_string(state, "FinishedAt"));
	gint64 ended_before = ended < latest ? ended : 0;
	gint64 made = worker_time(assay_json_string(inspect, "Created"));
	gint64 restarts = 0;

	assay_json_integer(inspect, "RestartCount", &restarts);
	worker_set_time(data, "started",
			restarts > 0 || ended_before > 0 ? worker_earlier(made, ended_before)
							 : latest);
	worker_set_time(data, "last_started", latest);
}

/* The engine itself starts a stopped container again, with the same image, if its policy is
 * "always". One that was only created has yet to run. */
static bool
has_ended(const json_t *inspect, const json_t *state)
{
	const char *status = assay_json_string_or(state, "Status", "");
	const char *policy = assay_json_string_at(inspect, "/HostConfig/RestartPolicy/Name");

	return g_strv_contains(ASSAY_LIST("dead", "removing"), status) ||
	       (g_strv_contains(ASSAY_LIST("exited", "stopped"), status) &&
		g_strcmp0(policy, "always") != 0);
}

static void
read_container(struct workers *workers, const struct capture_item *item)
{
	const json_t *inspect = item->value;
	const json_t *config = json_object_get(inspect, "Config");
	const json_t *state = json_object_get(inspect, "State");
	const json_t *labels = json_object_get(config, "Labels");
	g_autofree char *id = g_strndup(assay_json_string(inspect, "Id"), 12);
	const char *name = assay_json_string_or(inspect, "Name", id ? id : "unnamed");
	bool podman = json_object_get(inspect, "ImageName") != NULL;
	json_t *data = json_object();

	assay_json_set(data, "name", name + (*name == '/'));
	assay_json_set(data, "format", podman ? "podman" : "docker");
	worker_set_ref(data, assay_json_string_or(config, "Image",
						  assay_json_string(inspect, "ImageName")));
	read_digests(data, inspect, podman);
	worker_set(data, "worker", id);
	worker_set(data, "state", assay_json_string(state, "Status"));
	if (has_ended(inspect, state))
		json_object_set_new(data, "ended", json_true());
	read_starts(data, inspect, state);
	worker_set(data, "pull_policy", assay_json_string(labels, "io.containers.autoupdate"));
	json_object_set_new(data, "controller", controller_of(labels));
	workers_add(workers, item, data, NULL);
}

static bool
read_image(struct workers *workers, const struct capture_item *item, GError **error)
{
	const json_t *inspect = item->value;
	const json_t *layers = assay_json_at(inspect, "/RootFS/Layers");
	const json_t *digests = json_object_get(inspect, "RepoDigests");
	g_autofree char *digest = assay_digest_normal(assay_json_string_or(inspect, "Id", ""));
	g_autofree const char **tags = assay_json_strings(json_object_get(inspect, "RepoTags"));

	if (digest == NULL)
		return assay_fail(error, "this image's \"Id\" is not a whole SHA-256 digest");
	if (json_array_size(digests) > ALIAS_LIMIT)
		return assay_fail(error, "\"RepoDigests\" is over the limit of %d", ALIAS_LIMIT);

	json_t *data = json_pack("{s:s, s:o}", "digest", digest, "tags", assay_json_list(tags));

	assay_json_each (alias, digests)
		worker_add_alias(data, json_string_value(alias));
	if (json_is_object(json_object_get(inspect, "RootFS")))
		json_object_set_new(data, "layers",
				    json_integer((json_int_t)json_array_size(layers)));
	json_object_set_new(data, "platform",
			    worker_platform(inspect, "Os", "Architecture", "Variant"));
	json_object_set(workers->images, digest, data);
	capture_emit(item, "deployment.image", data);
	return true;
}

bool
engine_read(struct workers *workers, const struct capture_item *item, GError **error)
{
	if (json_object_get(item->value, "RepoTags") || json_object_get(item->value, "RootFS"))
		return read_image(workers, item, error);
	if (!json_is_object(json_object_get(item->value, "State")) &&
	    !json_is_object(json_object_get(item->value, "Config")))
		return assay_fail(error,
				  "this is not the inspect output of a container; \"ps\" does "
				  "not show enough");
	read_container(workers, item);
	return true;
}
