#include "workloads.h"

#include "pod-siblings.h"

#include <assay/text.h>

/* Owners can be made to form a ring. */
#define OWNER_LIMIT 16

static const struct cluster_kind kinds[] = {
	{ "", "Pod", "pods", true },
	{ "", "ReplicationController", "replicationcontrollers", true },
	{ "apps", "Deployment", "deployments", true },
	{ "apps", "ReplicaSet", "replicasets", true },
	{ "apps", "StatefulSet", "statefulsets", true },
	{ "apps", "DaemonSet", "daemonsets", true },
	{ "batch", "Job", "jobs", true },
	{ "batch", "CronJob", "cronjobs", true },
	{ NULL },
};

static void
container_free(void *data)
{
	struct cluster_container *container = data;

	for (guint i = 0; container->claims && i < container->claims->len; i++)
		json_decref(g_array_index(container->claims, struct cluster_claim, i).template);
	g_clear_pointer(&container->claims, g_array_unref);
	g_clear_pointer(&container->sharing, pod_sharing_free);
	json_decref(container->secrets);
	assay_sandbox_free(container->sandbox);
	g_free(container);
}

struct cluster_container *
cluster_add_container(struct cluster_pod *pod)
{
	struct cluster_container *container = g_new0(struct cluster_container, 1);

	g_ptr_array_add(pod->containers, container);
	return container;
}

void
workloads_free_pod(void *data)
{
	struct cluster_pod *pod = data;

	json_decref(pod->labels);
	json_decref(pod->ports);
	json_decref(pod->addresses);
	json_decref(pod->claims);
	json_decref(pod->extract);
	g_ptr_array_unref(pod->sandboxes);
	g_ptr_array_unref(pod->containers);
	g_free(pod);
}

static char *
name_in_space_of(const json_t *resource, const char *kind, const char *name)
{
	const char *space =
		assay_json_string_or(json_object_get(resource, "metadata"), "namespace", "");

	return g_strdup_printf("%.253s%s%.253s/%.253s", space, *space ? "/" : "", kind, name);
}

static const char *
controller_of(struct cluster *cluster, const json_t *resource)
{
	assay_json_each (owner, assay_json_at(resource, "/metadata/ownerReferences"))
		if (assay_json_true(owner, "controller") && !assay_json_is(owner, "kind", "Node")) {
			g_autofree char *name =
				name_in_space_of(resource, assay_json_string_or(owner, "kind", ""),
						 assay_json_string_or(owner, "name", ""));

			return cluster_keep(cluster, name);
		}
	return NULL;
}

static bool
is_number(const json_t *value, double number)
{
	return json_is_number(value) && json_number_value(value) == number;
}

/* A Deployment with no replicas can be scaled up at any time, so that is still judged. */
static bool
is_idle(const json_t *resource)
{
	const json_t *status = json_object_get(resource, "status");

	if (g_str_equal(kube_kind(resource), "Pod"))
		return assay_json_is(status, "phase", "Succeeded") ||
		       assay_json_is(status, "phase", "Failed");
	if (cluster_is(resource, "apps", "ReplicaSet"))
		return is_number(assay_json_at(resource, "/spec/replicas"), 0) &&
		       assay_field_is_empty(json_object_get(status, "replicas"));
	assay_json_each (condition, cluster_is(resource, "batch", "Job")
					    ? json_object_get(status, "conditions")
					    : NULL)
		if ((assay_json_is(condition, "type", "Complete") ||
		     assay_json_is(condition, "type", "Failed")) &&
		    assay_json_is(condition, "status", "True"))
			return assay_field_is_empty(json_object_get(status, "active"));
	return false;
}

static bool
makes_one_pod(const json_t *resource)
{
	const json_t *count = assay_json_at(resource, "/spec/replicas")
				      ?: assay_json_at(resource, "/spec/parallelism");

	return g_strv_contains(ASSAY_LIST("Deployment", "Job", "Pod", "ReplicaSet",
					  "ReplicationController", "StatefulSet"),
			       kube_kind(resource)) &&
	       (count == NULL || is_number(count, 1));
}

/* Admission adds the token to a pod as a volume, so a pod without one has none. */
static enum cluster_token
token_of(const json_t *spec, bool admitted)
{
	const json_t *setting = json_object_get(spec, "automountServiceAccountToken");

	if (json_is_true(setting))
		return CLUSTER_TOKEN_HELD;
	return admitted || json_is_false(setting) ? CLUSTER_TOKEN_NONE : CLUSTER_TOKEN_UNKNOWN;
}

static void
read_lists(struct cluster_pod *pod, const json_t *spec)
{
	for (const char *const *list =
		     ASSAY_LIST("initContainers", "containers", "ephemeralContainers");
	     *list; list++)
		assay_json_each (container, json_object_get(spec, *list)) {
			pod->privileged |= assay_json_true(
				json_object_get(container, "securityContext"), "privileged");
			assay_json_each (port, json_object_get(container, "ports"))
				json_array_append(pod->ports = pod->ports ?: json_array(), port);
		}
	assay_json_each (volume, json_object_get(spec, "volumes")) {
		const char *claim = assay_json_string(
			json_object_get(volume, "persistentVolumeClaim"), "claimName");

		pod->uses_node |= json_is_object(json_object_get(volume, "hostPath"));
		if (claim != NULL)
			assay_json_append_once(pod->claims = pod->claims ?: json_array(), claim);
	}
}

static const char *
named(struct cluster *cluster, const json_t *spec, const char *key)
{
	return json_string_length(json_object_get(spec, key)) > 0
		       ? cluster_keep(cluster, assay_json_string(spec, key))
		       : NULL;
}

/* The API server writes these into a Job's template, unless that has them already. */
static void
add_job_labels(struct cluster_pod *pod, const json_t *resource)
{
	if (!cluster_is(resource, "batch", "Job") || *pod->name == '\0' ||
	    json_is_true(assay_json_at(resource, "/spec/manualSelector")))
		return;
	for (const char *const *key = ASSAY_LIST("job-name", "batch.kubernetes.io/job-name"); *key;
	     key++)
		if (json_object_get(pod->labels, *key) == NULL)
			assay_json_set(pod->labels, *key, pod->name);
}

struct cluster_pod *
workloads_new_pod(struct cluster *cluster, const struct capture_item *item,
		  const struct kube_pod *found)
{
	const json_t *resource = item->value, *spec = found->spec;
	const json_t *metadata = json_object_get(resource, "metadata"),
		     *status = json_object_get(resource, "status");
	const json_t *labels = json_object_get(found->metadata, "labels");
	g_autofree char *workload = kube_workload(resource, found);
	bool single = g_str_equal(kube_kind(resource), "Pod");
	bool admitted =
		single && assay_json_string(metadata, "uid") && assay_json_string(status, "phase");
	struct cluster_pod pod = {
		.space = cluster_space_of(cluster, resource),
		.space_given = json_string_length(json_object_get(metadata, "namespace")) > 0,
		.kind = cluster_keep(cluster, kube_kind(resource)),
		.name = cluster_name_of(cluster, resource),
		.workload = cluster_keep(cluster, workload),
		.labels = json_is_object(labels) ? json_copy((json_t *)labels) : json_object(),
		.addresses = json_incref(json_object_get(status, "podIPs")),
		.account = named(cluster, spec, "serviceAccountName") ?: named(cluster, spec, "serviceAccount") ?: cluster_keep(cluster, "default"),
		.node = named(cluster, spec, "nodeName"),
		.host_network = assay_json_true(spec, "hostNetwork"),
		.running = single && assay_json_is(status, "phase", "Running"),
		.replicated = !single,
		.idle = is_idle(resource),
		.several = !makes_one_pod(resource),
		.admitted = admitted,
		.uses_node = assay_json_true(spec, "hostNetwork") || assay_json_true(spec, "hostPID") || assay_json_true(spec, "hostIPC"),
		.mirror = assay_json_is(assay_json_at(metadata, "/ownerReferences/0"), "kind", "Node"),
		.runtime_class = named(cluster, spec, "runtimeClassName"),
		.token = token_of(spec, admitted),
		.class_place = cluster_place(cluster, item, spec, "runtimeClassName"),
		.token_place = cluster_place(cluster, item, spec, "automountServiceAccountToken"),
		.containers = g_ptr_array_new_null_terminated(1, container_free, TRUE),
		.sandboxes = g_ptr_array_new_null_terminated(1, NULL, TRUE),
		.place = cluster_place(cluster, item, found->holder, "metadata"),
		.owner = single ? controller_of(cluster, resource) : NULL,
		.input = cluster_keep(cluster, item->input->id),
		.line = item->line,
	};

	read_lists(&pod, spec);
	add_job_labels(&pod, resource);
	return g_memdup2(&pod, sizeof pod);
}

/* The controller of each resource that was supplied, or NULL. Both are kept by the cluster. */
static void *
create(void)
{
	return g_hash_table_new(NULL, NULL);
}

static bool
take(void *owners, struct cluster *cluster, const struct capture_item *item)
{
	if (g_str_equal(kube_kind(item->value), "Pod") ||
	    json_object_get(item->value, "spec") == NULL)
		return false;

	g_autofree char *name = name_in_space_of(item->value, kube_kind(item->value),
						 cluster_name_of(cluster, item->value));

	g_hash_table_insert(owners, (void *)cluster_keep(cluster, name),
			    (void *)controller_of(cluster, item->value));
	return false;
}

/* Where a pod's own controller was not supplied, the one above that is told from its name. */
static void
fold(GHashTable *owners, struct cluster_pod *pod)
{
	const char *above;

	if (g_hash_table_lookup(owners, pod->owner) != NULL)
		pod->workload = pod->owner;
	for (int i = 0; i < OWNER_LIMIT && (above = g_hash_table_lookup(owners, pod->workload));
	     i++)
		pod->workload = above;
	if (pod->extract != NULL)
		assay_json_set(pod->extract, "workload", pod->workload);
	cluster_each_container (container, pod) {
		g_autofree char *name = g_strconcat(pod->workload, "/", container->name, NULL);

		assay_sandbox_set_label(container->sandbox, ASSAY_LABEL_WORKLOAD, name);
	}
}

static void
apply(void *owners, struct cluster *cluster, const GPtrArray *pods)
{
	json_auto_t *idle = json_array();

	cluster_each_pod (pod, pods) {
		fold(owners, pod);
		if (pod->idle)
			json_array_append_new(idle,
					      assay_json_format("%.253s/%.253s/%.253s", pod->space,
								pod->kind, pod->name));
	}
	if (json_array_size(idle) == 0)
		return;

	g_autofree char *names = assay_json_some(idle);

	assay_unexamined(cluster_survey(cluster)->step, ASSAY_LIST(NULL), names,
			 "a finished pod or Job, and a ReplicaSet with no replicas, run nothing "
			 "and are not judged");
}

const struct cluster_part workloads_part = { kinds, create, (GDestroyNotify)g_hash_table_unref,
					     take, apply };
