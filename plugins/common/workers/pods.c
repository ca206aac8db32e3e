/* What "kubectl get pods" prints. The spec says what was asked for; only the status says what the
 * node resolved. */
#include "pods.h"

#include <assay/text.h>
#include <common/deployed/deployed.h>
#include <common/kube/kube.h>

#include <string.h>

/* A Deployment names each of its ReplicaSets after itself and the hash of the template. */
static json_t *
controller_of(const json_t *metadata)
{
	const char *hash = assay_json_string_at(metadata, "/labels/pod-template-hash");

	assay_json_each (owner, json_object_get(metadata, "ownerReferences")) {
		const char *kind = assay_json_string_or(owner, "kind", "");
		const char *name = assay_json_string_or(owner, "name", "");
		const char *dash = strrchr(name, '-');

		if (!assay_json_true(owner, "controller"))
			continue;
		if (strcmp(kind, "ReplicaSet") == 0 && dash && g_strcmp0(dash + 1, hash) == 0)
			return assay_json_format("Deployment/%.*s", (int)MIN(dash - name, 253),
						 name);
		return assay_json_format("%.253s/%.253s", kind, name);
	}
	return NULL;
}

/* An id with a repository is a digest in the registry. One without is the runtime's own id for an
 * image that came from none. */
static void
read_image_id(json_t *data, const json_t *status)
{
	const char *id = assay_json_string_or(status, "imageID", "");
	const char *scheme = strstr(id, "://");

	if (worker_set_digest(data, scheme ? scheme + 3 : id,
			      strchr(id, '@') ? ASSAY_LIST("index", "manifest")
					      : ASSAY_LIST("config", "manifest", "index")))
		return;

	const char *reason = assay_json_string_at(status, "/state/waiting/reason");

	if (status == NULL)
		worker_set(data, "why", "its pod has no status for it");
	else if (*id)
		worker_set(data, "why", "its imageID holds no SHA-256 digest");
	else
		json_object_set_new(data, "why",
				    assay_json_format("it has no imageID%s%s", reason ? ": " : "",
						      reason ? reason : ""));
}

/* A status shows at most two starts. Where there were more, the pod's own start stands for the
 * first, so that a restart never makes an image look newer than it is. */
static void
read_state(json_t *data, const json_t *resource, const json_t *status)
{
	gint64 previous =
		worker_time(assay_json_string_at(status, "/lastState/terminated/startedAt"));
	gint64 current = 0;
	gint64 restarts = 0;

	for (const char *const *name = ASSAY_LIST("waiting", "terminated", "running"); *name;
	     name++) {
		const json_t *state = json_object_get(json_object_get(status, "state"), *name);

		if (!json_is_object(state))
			continue;
		worker_set(data, "state", *name);
		current = worker_time(assay_json_string(state, "startedAt"));
	}
	assay_json_integer(status, "restartCount", &restarts);

	bool restarted = restarts > 0 || assay_json_at(status, "/lastState/terminated") != NULL;
	bool all_shown = previous > 0 && restarts <= (current > 0);
	gint64 first = restarted ? previous : current;

	if (restarted && !all_shown)
		first = worker_earlier(
			first, worker_time(assay_json_string_at(resource, "/status/startTime")));
	worker_set_time(data, "started", first > 0 ? worker_earlier(first, current) : 0);
	worker_set_time(data, "last_started", MAX(current, previous));
}

/* An init or debug container has shaped its pod, and so counts for as long as that lives. */
static bool
has_ended(const json_t *resource, const struct kube_container *container, const json_t *status)
{
	const json_t *end = assay_json_at(status, "/state/terminated");
	const char *phase = assay_json_string_or(json_object_get(resource, "status"), "phase", "");
	const char *policy = assay_json_string_or(
		container->spec, "restartPolicy",
		assay_json_string_or(json_object_get(resource, "spec"), "restartPolicy", "Always"));
	gint64 code = 1;

	if (g_strv_contains(ASSAY_LIST("Succeeded", "Failed"), phase))
		return true;
	if (end == NULL || container->role != NULL ||
	    json_object_get(container->spec, "restartPolicyRules"))
		return false;
	assay_json_integer(end, "exitCode", &code);
	return strcmp(policy, "Never") == 0 || (strcmp(policy, "OnFailure") == 0 && code == 0);
}

/* The kubelet takes a status's image and imageID from the container's last instance. Between two
 * starts they hold for the next only if the pod still asks for that image, and can have it. */
static void
doubt_next_start(json_t *data, const json_t *status)
{
	const char *digest = assay_json_string(data, "digest");
	const char *ref = assay_json_string(data, "ref");
	const char *last = assay_json_string(status, "image");
	const char *reason =
		assay_json_string_or(assay_json_at(status, "/state/waiting"), "reason", "");
	bool between =
		assay_json_is(data, "state", "waiting") ||
		(assay_json_is(data, "state", "terminated") && !json_object_get(data, "role"));
	bool pulling =
		strstr(reason, "Image") != NULL || strcmp(reason, "RegistryUnavailable") == 0;

	if (digest == NULL || ref == NULL || !between ||
	    assay_json_is(data, "ref_digest", digest) ||
	    (!pulling && last != NULL && deployed_same_reference(ref, last)))
		return;
	json_object_set_new(
		data, "why",
		assay_json_format("it is waiting for %s%s%s; its imageID is that of its last start",
				  ref, *reason ? ": " : "", reason));
	assay_json_set(data, "last_digest", digest);
	json_object_del(data, "digest");
	json_object_del(data, "digest_kinds");
}

static void
add_container(struct workers *workers, const struct capture_item *item, const struct kube_pod *pod,
	      const struct kube_container *container, const json_t *status)
{
	g_autofree char *family = kube_workload(item->value, pod);
	gint64 generation = json_integer_value(json_object_get(pod->metadata, "generation"));
	gint64 restarts = json_integer_value(json_object_get(status, "restartCount"));
	struct worker_place place = { assay_json_string_or(pod->metadata, "namespace", ""),
				      pod->name,
				      container->name,
				      assay_json_string(status, "image"),
				      family,
				      generation > 1 && restarts > 0 };
	g_autofree char *node = g_strndup(assay_json_string(pod->spec, "nodeName"), 253);
	json_t *data = json_pack("{s:o, s:s, s:s*}", "name",
				 assay_json_format("%s/%s", pod->name, container->name), "format",
				 "kubernetes", "role", container->role);

	worker_set_ref(data, assay_json_string(container->spec, "image"));
	read_image_id(data, status);
	worker_set(data, "worker", node);
	json_object_set_new(data, "platform",
			    worker_platform(json_object_get(pod->spec, "nodeSelector"),
					    "kubernetes.io/os", "kubernetes.io/arch", ""));
	read_state(data, item->value, status);
	if (has_ended(item->value, container, status))
		json_object_set_new(data, "ended", json_true());
	else
		doubt_next_start(data, status);
	worker_set(data, "pull_policy", assay_json_string(container->spec, "imagePullPolicy"));
	json_object_set_new(data, "controller", controller_of(pod->metadata));
	workers_add(workers, item, data, &place);
}

/* The statuses of all three kinds of container, by name. A name has several only by mistake. */
static json_t *
index_statuses(const json_t *resource)
{
	json_t *index = json_object();

	for (const char *const *list = ASSAY_LIST("initContainerStatuses", "containerStatuses",
						  "ephemeralContainerStatuses");
	     *list; list++)
		assay_json_each (status,
				 json_object_get(json_object_get(resource, "status"), *list))
			json_array_append(
				assay_json_ensure(index,
						  assay_json_string_or(status, "name", "unnamed"),
						  json_array),
				status);
	return index;
}

static bool
read_pod(struct workers *workers, const struct capture_item *item, const struct kube_pod *pod,
	 GError **error)
{
	bool mistyped = false;
	g_autoptr(GArray) containers = kube_containers(pod->spec, &mistyped);
	json_auto_t *statuses = index_statuses(item->value);
	const char *name;
	json_t *list;
	g_autofree char *workload = kube_workload(item->value, pod);

	workers->pods++;
	if (!kube_selects_pod(workers->selection, workload,
			      assay_json_string(pod->metadata, "namespace"),
			      json_object_get(pod->metadata, "labels")))
		return true;
	for (guint i = 0; i < containers->len; i++) {
		const struct kube_container *container =
			&g_array_index(containers, struct kube_container, i);

		list = json_object_get(statuses, container->name);

		size_t last = json_array_size(list) - (list != NULL);

		if (kube_selects_container(workers->selection, container->name, container->role))
			add_container(workers, item, pod, container, json_array_get(list, last));
		json_array_remove(list, last);
	}

	/* What the node reports is there, even if the spec no longer asks for it. */
	json_object_foreach (statuses, name, list)
		assay_json_each (status, list)
			add_container(workers, item, pod, &(struct kube_container){ status, name },
				      status);
	if (mistyped)
		return assay_fail(error, "%s: each list of containers must hold only mappings",
				  pod->name);
	return true;
}

bool
pods_read(struct workers *workers, const struct capture_item *item, GError **error)
{
	const json_t *resource = item->value;
	const char *name = assay_json_string_at(resource, "/metadata/name");
	const json_t *node = assay_json_at(resource, "/status/nodeInfo");

	if (name != NULL && node != NULL) {
		json_object_set_new(workers->platforms, name,
				    worker_platform(node, "operatingSystem", "architecture", ""));
		return true;
	}
	if (strcmp(kube_kind(resource), "Pod") != 0) {
		capture_pass_over(item);
		workers->passed_over++;
		return true;
	}

	g_autoptr(GPtrArray) pods = kube_pods(resource, error);

	return pods != NULL && read_pod(workers, item, pods->pdata[0], error);
}
