#include "copy.h"

#include <lib/probe/wire.h>

#include <string.h>

/* If nothing deletes it, the copy ends by itself, after the longest that an agent may run. */
#define LIFETIME (WIRE_MAX_SECONDS + 60)

/* A container's first process gets only the signals that it handles. */
#define IDLE "trap 'exit 0' TERM; sleep %d & wait"

#define APPARMOR "container.apparmor.security.beta.kubernetes.io/"

/* Annotations that record what was done to one pod, such as the address that it was given. */
static const char *const records[] = { "kubectl.kubernetes.io/*",
				       "kubernetes.io/config.*",
				       "cni.projectcalico.org/containerID",
				       "cni.projectcalico.org/ipAddrs*",
				       "cni.projectcalico.org/podIP*",
				       "k8s.ovn.org/pod-networks",
				       "k8s.v1.cni.cncf.io/network*-status",
				       "sidecar.istio.io/status",
				       "vpc.amazonaws.com/pod-eni",
				       NULL };

static void
remove_members(json_t *object, const char *const *keys)
{
	for (; *keys; keys++)
		json_object_del(object, *keys);
}

/* What has the pod's "metadata" and "spec", borrowed; or NULL. */
static const json_t *
template_of(const json_t *workload)
{
	for (const char *const *place = ASSAY_LIST("", "/spec/template", "/spec/podTemplate",
						   "/spec/jobTemplate/spec/template", "/template");
	     *place; place++) {
		const json_t *template = assay_json_at(workload, *place);

		if (json_array_size(assay_json_at(template, "/spec/containers")) > 0)
			return template;
	}
	return NULL;
}

static json_t *
choose_container(const json_t *spec, const char *wanted, GError **error)
{
	const json_t *containers = json_object_get(spec, "containers");
	json_auto_t *names = json_array();

	assay_json_each (container, containers) {
		const char *name = assay_json_string_or(container, "name", "");

		if (wanted ? strcmp(wanted, name) == 0 : json_array_size(containers) == 1)
			return json_incref(container);
		assay_json_append(names, name);
	}

	g_autofree char *known = assay_json_join(names, ", ");

	assay_fail(error, "its containers are %s; say which of them to copy", known);
	return NULL;
}

static void
make_idle(json_t *container, bool host_network)
{
	remove_members(container, ASSAY_LIST("args", "lifecycle", "livenessProbe", "readinessProbe",
					     "startupProbe", "resizePolicy", "restartPolicy",
					     "restartPolicyRules"));
	json_object_set_new(container, "command",
			    json_pack("[s,s,o]", "sh", "-c", assay_json_format(IDLE, LIFETIME)));

	/* The probes compare this with the node of their control. */
	json_array_append_new(assay_json_ensure(container, "env", json_array),
			      json_pack("{s:s,s:{s:{s:s}}}", "name", "ASSAY_NODE", "valueFrom",
					"fieldRef", "fieldPath", "spec.nodeName"));

	/* The original holds the node's ports. The rest stay, since a policy may name them. */
	if (host_network)
		json_object_del(container, "ports");
	assay_json_each (port, json_object_get(container, "ports"))
		remove_members(port, ASSAY_LIST("hostPort", "hostIP"));
}

static json_t *
volumes_of(const json_t *container, const json_t *volumes)
{
	json_auto_t *used = json_array();
	json_t *kept = json_array();

	for (const char *const *key = ASSAY_LIST("volumeMounts", "volumeDevices"); *key; key++)
		assay_json_each (mount, json_object_get(container, *key))
			assay_json_append(used, assay_json_string(mount, "name"));
	assay_json_each (volume, volumes)
		if (assay_json_holds(used, assay_json_string_or(volume, "name", "")))
			json_array_append(kept, volume);
	return kept;
}

static void
trim_spec(json_t *spec, json_t *container)
{
	make_idle(container, assay_json_true(spec, "hostNetwork"));
	json_object_set_new(spec, "containers", json_pack("[O]", container));
	json_object_set_new(spec, "volumes",
			    volumes_of(container, json_object_get(spec, "volumes")));

	/* Admission fills in the priority and the overhead, and refuses a pod that states them. */
	remove_members(spec, ASSAY_LIST("initContainers", "ephemeralContainers", "hostname",
					"subdomain", "priority", "preemptionPolicy", "overhead"));
	assay_json_set(spec, "restartPolicy", "Never");
	json_object_set_new(spec, "activeDeadlineSeconds", json_integer(LIFETIME));

	/* With 0, the pod would be forgotten before the kubelet has said that it is gone. */
	json_object_set_new(spec, "terminationGracePeriodSeconds", json_integer(1));
	json_object_set_new(spec, "readinessGates",
			    json_pack("[{s:s}]", "conditionType", "AssayCopyIsNeverReady"));
}

static json_t *
annotations_for(const char *container, json_t *annotations)
{
	json_t *kept = json_object();
	const char *key;
	json_t *value;

	json_object_foreach (annotations, key, value) {
		bool dropped = g_str_has_prefix(key, APPARMOR) &&
			       strcmp(key + strlen(APPARMOR), container) != 0;

		for (const char *const *record = records; *record; record++)
			dropped |= assay_text_matches(*record, key);
		if (!dropped)
			json_object_set(kept, key, value);
	}
	return kept;
}

json_t *
pod_copy_make(const struct kubectl *kubectl, const char *workload, const char *container,
	      const char *name, GError **error)
{
	g_autofree char *typed = g_strconcat(strchr(workload, '/') ? "" : "pod/", workload, NULL);
	json_auto_t *source =
		kubectl_call(kubectl, ASSAY_LIST("get", "--output=json", "--", typed), NULL, error);
	const json_t *template = template_of(source);
	json_t *spec = json_object_get(template, "spec");
	json_auto_t *chosen = spec ? choose_container(spec, container, error) : NULL;

	if (source != NULL && spec == NULL)
		assay_fail(error, "it is neither a pod nor has a template for one");
	if (chosen == NULL) {
		assay_fail_within(error, "cannot copy %s: ", typed);
		return NULL;
	}
	trim_spec(spec, chosen);

	json_t *labels = json_copy(assay_json_at(template, "/metadata/labels")) ?: json_object();

	assay_json_set(labels, POD_COPY_LABEL, name);
	return json_pack("{s:s,s:s,s:{s:s,s:s*,s:o,s:o},s:O}", "apiVersion", "v1", "kind", "Pod",
			 "metadata", "name", name, "namespace",
			 assay_json_string_at(source, "/metadata/namespace"), "labels", labels,
			 "annotations",
			 annotations_for(assay_json_string_or(chosen, "name", ""),
					 assay_json_at(template, "/metadata/annotations")),
			 "spec", spec);
}

static bool
sends_to_unready(const json_t *service, const json_t *labels)
{
	json_t *selector = assay_json_at(service, "/spec/selector");
	const char *key;
	json_t *value;

	json_object_foreach (selector, key, value)
		if (!json_equal(value, json_object_get(labels, key)))
			return false;
	return json_object_size(selector) > 0 &&
	       assay_json_true(json_object_get(service, "spec"), "publishNotReadyAddresses");
}

/* A controller adopts any pod with its labels that has no controller, and then deletes one as
 * surplus. So the copy is given one that does nothing: its service account, which has to exist for
 * the pod to start, and so never has it collected as garbage. */
bool
pod_copy_set_apart(const struct kubectl *kubectl, json_t *pod, GError **error)
{
	const char *account = assay_json_string_at(pod, "/spec/serviceAccountName") ?: "default";
	json_t *metadata = json_object_get(pod, "metadata");
	json_auto_t *listed = kubectl_call(
		kubectl, ASSAY_LIST("get", "--output=json", "serviceaccounts,services"), NULL,
		error);

	assay_json_each (item, json_object_get(listed, "items")) {
		const char *name = assay_json_string_at(item, "/metadata/name") ?: "";

		if (sends_to_unready(item, json_object_get(metadata, "labels")))
			return assay_fail(
				error,
				"the Service %s would send traffic to a copy, because it "
				"publishes addresses that are not ready; probe the workload "
				"in a namespace without that Service",
				name);
		if (assay_json_is(item, "kind", "ServiceAccount") && strcmp(name, account) == 0)
			json_object_set_new(metadata, "ownerReferences",
					    json_pack("[{s:s,s:s,s:s,s:s,s:b}]", "apiVersion", "v1",
						      "kind", "ServiceAccount", "name", name, "uid",
						      assay_json_string_at(item, "/metadata/uid"),
						      "controller", true));
	}
	return listed != NULL &&
	       (json_object_get(metadata, "ownerReferences") != NULL ||
		assay_fail(error, "its service account %s does not exist", account));
}
