/* Containers that share a process namespace see each other's files and variables in /proc. One that
 * can write to a shared volume can leave a secret there, or the socket of an engine. */
#include "pod-siblings.h"

/* The key of the process namespace, which no volume's name can be. */
#define PROCESSES "/"

/* What a container has that its siblings lack. */
static const struct asset {
	enum assay_fact fact;
	const char *phrase;
} assets[] = {
	{ ASSAY_FACT_MOUNTS, "may reach the node" },
	{ ASSAY_FACT_SECRETS, "may hold secrets" },
	{ ASSAY_FACT_CLUSTER_RIGHTS, "may have rights in the cluster" },
};

struct pod_sharing {
	json_t *keys, *written; /* of what it shares, and of that to which it can write */
	struct assay_place volumes_place, processes_place;
	bool ended; /* before the pod's main containers start */
};

static bool
controls_node(const assay_sandbox *sandbox)
{
	const struct assay_item *mount;

	for (size_t i = 0; (mount = assay_sandbox_item(sandbox, ASSAY_FACT_MOUNTS, i)); i++)
		if (mount->kind == ASSAY_MOUNT_NODE &&
		    (path_is_root(mount->name) || g_str_has_suffix(mount->name, ".sock")))
			return true;
	return assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, true) ||
	       assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "ALL") != NULL ||
	       assay_sandbox_find(sandbox, ASSAY_FACT_CAPABILITIES, "SYS_ADMIN") != NULL;
}

static bool
has_ended(const struct kube_container *container)
{
	return g_strcmp0(container->role, "init") == 0 &&
	       !assay_json_is(container->spec, "restartPolicy", "Always");
}

static bool
reaches_node(const assay_sandbox *sandbox)
{
	const struct assay_item *mount;

	for (size_t i = 0; (mount = assay_sandbox_item(sandbox, ASSAY_FACT_MOUNTS, i)); i++)
		if (mount->kind == ASSAY_MOUNT_NODE)
			return true;
	return !assay_sandbox_is(sandbox, ASSAY_FACT_PRIVILEGED, false) || controls_node(sandbox) ||
	       assay_sandbox_doubt_of(sandbox, ASSAY_FACT_MOUNTS) != NULL;
}

static bool
has_asset(const assay_sandbox *sandbox, enum assay_fact fact)
{
	if (fact == ASSAY_FACT_MOUNTS)
		return reaches_node(sandbox);
	if (fact == ASSAY_FACT_CLUSTER_RIGHTS)
		return assay_sandbox_item(sandbox, fact, 0) ||
		       assay_sandbox_doubt_of(sandbox, fact);
	return assay_sandbox_item(sandbox, ASSAY_FACT_SECRETS, 0) != NULL ||
	       assay_sandbox_item(sandbox, ASSAY_FACT_ENVIRONMENT, 0) != NULL ||
	       assay_sandbox_doubt_of(sandbox, ASSAY_FACT_SECRETS) != NULL ||
	       assay_sandbox_doubt_of(sandbox, ASSAY_FACT_ENVIRONMENT) != NULL;
}

/* A new array of the keys of what a container shares, or of that to which it can write. */
static json_t *
shared_by(const json_t *spec, const struct kube_container *container, const json_t *targeted,
	  bool writing)
{
	json_t *keys = json_array();

	if (!has_ended(container) &&
	    (!assay_field_is_empty(json_object_get(spec, "shareProcessNamespace")) ||
	     !assay_field_is_empty(json_object_get(container->spec, "targetContainerName")) ||
	     json_object_get(targeted, container->name) != NULL))
		assay_json_append(keys, PROCESSES);
	assay_json_each (mount, json_object_get(container->spec, "volumeMounts"))
		if (!writing || !assay_json_true(mount, "readOnly"))
			assay_json_append(keys, assay_json_string(mount, "name"));
	return keys;
}

json_t *
pod_siblings_targeted(const json_t *spec)
{
	json_t *targeted = NULL;

	assay_json_each (debugger, json_object_get(spec, "ephemeralContainers"))
		json_object_set_new(targeted = targeted ?: json_object(),
				    assay_json_string_or(debugger, "targetContainerName", ""),
				    json_true());
	return targeted;
}

struct pod_sharing *
pod_siblings_note(const struct reader *reader, const json_t *spec,
		  const struct kube_container *container, const json_t *targeted)
{
	struct cluster *cluster = reader->survey->cluster;
	struct pod_sharing sharing = {
		shared_by(spec, container, targeted, false),
		shared_by(spec, container, targeted, true),
		cluster_place(cluster, reader->item, container->spec, "volumeMounts"),
		cluster_place(cluster, reader->item, spec, "shareProcessNamespace"),
		has_ended(container),
	};

	return g_memdup2(&sharing, sizeof sharing);
}

void
pod_sharing_free(struct pod_sharing *sharing)
{
	json_decref(sharing->keys);
	json_decref(sharing->written);
	g_free(sharing);
}

static void
spread(const struct cluster_pod *pod, const struct asset *asset)
{
	struct cluster_container *const *all = (struct cluster_container **)pod->containers->pdata;
	json_auto_t *holders = json_object(); /* for each thing shared, those that have the asset */

	for (guint i = 0; all[i]; i++)
		assay_json_each (key, has_asset(all[i]->sandbox, asset->fact)
					      ? all[i]->sharing->written
					      : NULL)
			json_array_append_new(
				assay_json_ensure(holders, json_string_value(key), json_array),
				json_integer(i));
	for (guint i = 0; all[i]; i++)
		assay_json_each (key, all[i]->sharing->keys)
			assay_json_each (holder, json_object_get(holders, json_string_value(key))) {
				bool volume = !g_str_equal(json_string_value(key), PROCESSES);

				if (json_integer_value(holder) == i)
					continue;
				cluster_cite(all[i]->sandbox,
					     volume ? &all[i]->sharing->volumes_place
						    : &all[i]->sharing->processes_place);
				assay_sandbox_doubt(
					all[i]->sandbox, asset->fact,
					"It shares %s%.253s with the container %.253s, which %s",
					volume ? "the volume " : "its processes",
					volume ? json_string_value(key) : "",
					all[json_integer_value(holder)]->name, asset->phrase);
				break;
			}
}

/* An engine in a sidecar, such as Docker's, commonly takes orders on a loopback port. */
static void
doubt_left_out(const struct cluster_pod *pod)
{
	const struct cluster_container *strong = NULL;

	cluster_each_container (container, pod)
		if (container->left_out && !container->sharing->ended &&
		    controls_node(container->sandbox))
			strong = container;
	if (strong == NULL)
		return;
	cluster_each_sandbox (sandbox, pod) {
		cluster_cite(sandbox, &pod->place);
		assay_sandbox_doubt(sandbox, ASSAY_FACT_MOUNTS,
				    "It shares its network with the container %.253s, which is not "
				    "judged and may control the node",
				    strong->name);
	}
}

void
pod_siblings_doubt(const struct cluster_pod *pod)
{
	if (pod->containers->len > 1)
		doubt_left_out(pod);
	for (size_t i = 0; i < G_N_ELEMENTS(assets) && pod->containers->len > 1; i++)
		spread(pod, &assets[i]);
}
