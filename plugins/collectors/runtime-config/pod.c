/* A Kubernetes pod or pod template. A container's own setting overrides its pod's. */
#include "container.h"
#include "formats.h"

#include <assay/text.h>

#include <string.h>

/* Volumes that are made for the pod, and hold neither secrets nor anything of the node's. */
static const char *const fresh_volumes[] = { "name",	  "emptyDir", "configMap", "downwardAPI",
					     "ephemeral", "image",    NULL };

struct pod {
	const json_t *spec;
	json_t *volumes;   /* by name */
	json_t *unmounted; /* those of them that no container names */
	bool volumes_unclear;
};

static json_t *
inherited(json_t *container, const char *fact, const struct pod *pod, const json_t *spec,
	  const char *path, enum field_type type)
{
	json_t *own = container_field(container, fact, spec, path, type);

	return own ? own : container_field(container, fact, pod->spec, path, type);
}

static void
read_user(json_t *container, const struct pod *pod, const json_t *spec)
{
	const json_t *uid =
		inherited(container, "root", pod, spec, "securityContext.runAsUser", FIELD_NUMBER);
	bool refused = inherited(container, "root", pod, spec, "securityContext.runAsNonRoot",
				 FIELD_FLAG) == json_true();
	bool mapped = container_field(container, "root", pod->spec, "hostUsers", FIELD_FLAG) ==
		      json_false();

	if (uid != NULL)
		container_set_uid(container, json_number_value(uid));
	if (mapped || (refused && uid == NULL))
		container_set_flag(container, "root", false);
	else if (uid == NULL)
		container_doubt(container, "root",
				"Neither runAsUser nor runAsNonRoot is set, so the image decides");
}

/* These run a kernel of their own, which takes the place of a filter. */
static bool
has_own_kernel(const json_t *container)
{
	const char *runtime = assay_json_string_or(container, "runtime", "");

	return strstr(runtime, "gvisor") || strstr(runtime, "runsc") || strstr(runtime, "kata");
}

static void
read_seccomp(json_t *container, const struct pod *pod, const json_t *spec)
{
	static const char fact[] = "syscall_filter";
	const char *type = json_string_value(inherited(
		container, fact, pod, spec, "securityContext.seccompProfile.type", FIELD_TEXT));

	if (g_strcmp0(type, "RuntimeDefault") == 0)
		container_set_flag(container, fact, true);
	else if (has_own_kernel(container))
		container_doubt(container, fact,
				"Its runtime class handles system calls in a way of its own");
	else if (g_strcmp0(type, "Unconfined") == 0)
		container_set_flag(container, fact, false);
	else if (type == NULL)
		container_doubt(
			container, fact,
			"No seccompProfile is set, so it has none unless the node has a default");
	else
		container_doubt(container, fact, "The seccomp profile is not in the manifest");
}

static void
read_privileges(json_t *container, const struct pod *pod, const json_t *spec)
{
	const json_t *add = container_field(container, "capabilities", spec,
					    "securityContext.capabilities.add", FIELD_TEXTS);
	const json_t *drop = container_field(container, "capabilities", spec,
					     "securityContext.capabilities.drop", FIELD_TEXTS);
	const json_t *escalation =
		container_field(container, "no_new_privileges", spec,
				"securityContext.allowPrivilegeEscalation", FIELD_FLAG);
	bool privileged =
		container_flag(container, "privileged", spec, "securityContext.privileged") ||
		inherited(container, "privileged", pod, spec,
			  "securityContext.windowsOptions.hostProcess", FIELD_FLAG) == json_true();

	container_grant_capabilities(container, add, drop);
	read_seccomp(container, pod, spec);
	container_set_privileged(container, privileged);

	/* Kubernetes says that escalation is always allowed with either of these. */
	container_set_flag(
		container, "no_new_privileges",
		json_is_false(escalation) && !privileged &&
			!assay_json_holds(json_object_get(container, "capabilities"), "SYS_ADMIN"));
}

static void
read_projection(json_t *container, const json_t *volume, const char *name)
{
	assay_json_each (source, container_field(container, "secrets", volume, "projected.sources",
						 FIELD_GROUPS)) {
		if (json_object_get(source, "serviceAccountToken") != NULL)
			container_add_secret(container, "a service account token");
		else if (json_object_get(source, "secret") ||
			 json_object_get(source, "podCertificate"))
			container_add_secret(container, "the secret volume %s", name);
		else
			continue;
		return;
	}
}

/* A volume that the pod does not define comes from a StatefulSet's claim template. */
static void
read_volume(json_t *container, const json_t *volume, const char *name, const json_t *mount)
{
	const char *target = container_text(container, "mounts", mount, "mountPath");
	bool read_only = container_flag(container, "mounts", mount, "readOnly");
	const char *kind;
	json_t *source;

	if (volume == NULL)
		container_add_mount(container, "volume", name, target, read_only);
	json_object_foreach ((json_t *)volume, kind, source) {
		if (json_is_null(source) || g_strv_contains(fresh_volumes, kind))
			continue;
		if (strcmp(kind, "hostPath") == 0)
			container_add_mount(container, "node", assay_json_string(source, "path"),
					    target, read_only);
		else if (strcmp(kind, "projected") == 0)
			read_projection(container, volume, name);
		else if (strcmp(kind, "secret") == 0 ||
			 assay_json_is(source, "driver", "secrets-store.csi.k8s.io"))
			container_add_secret(container, "the secret volume %s", name);
		else
			container_add_mount(container, "volume", name, target, read_only);
	}
}

static void
read_files(json_t *container, const struct pod *pod, const json_t *spec)
{
	const char *name;
	json_t *volume;

	container_set_flag(container, "read_only_root",
			   container_flag(container, "read_only_root", spec,
					  "securityContext.readOnlyRootFilesystem"));
	if (pod->volumes_unclear)
		container_doubt(container, "mounts",
				"\"volumes\" is not a list of volumes with distinct names");
	for (const char *const *key = ASSAY_LIST("volumeMounts", "volumeDevices"); *key; key++)
		assay_json_each (mount,
				 container_field(container, "mounts", spec, *key, FIELD_GROUPS)) {
			name = assay_json_string_or(mount, "name", "");
			read_volume(container, json_object_get(pod->volumes, name), name, mount);
		}

	/* A debugging container could mount these later. The first container answers for them. */
	json_object_foreach (pod->unmounted, name, volume)
		read_volume(container, volume, name, NULL);
	json_object_clear(pod->unmounted);
}

static void
read_variable(json_t *container, const json_t *variable)
{
	const char *name = assay_json_string_or(variable, "name", "");
	const json_t *value = json_object_get(variable, "value");
	const json_t *from =
		container_field(container, "environment", variable, "valueFrom", FIELD_GROUP);

	if (json_object_get(from, "secretKeyRef") != NULL)
		container_add_secret(container, "a secret in the variable %s", name);
	else if (from != NULL ? !json_object_get(from, "fieldRef") &&
					!json_object_get(from, "resourceFieldRef")
			      : value && (!json_is_string(value) || json_string_length(value) > 0))
		container_add_variable(container, name);
}

static void
read_secrets(json_t *container, const struct pod *pod, const json_t *spec)
{
	const json_t *token = container_field(container, "secrets", pod->spec,
					      "automountServiceAccountToken", FIELD_FLAG);

	if (token == NULL)
		container_doubt(
			container, "secrets",
			"It gets a service account token unless the account says otherwise; "
			"set automountServiceAccountToken to false");
	else if (json_is_true(token))
		container_add_secret(container, "a service account token");
	assay_json_each (variable,
			 container_field(container, "environment", spec, "env", FIELD_GROUPS))
		read_variable(container, variable);
	assay_json_each (source,
			 container_field(container, "environment", spec, "envFrom", FIELD_GROUPS)) {
		const json_t *secret = json_object_get(source, "secretRef");

		if (secret != NULL)
			container_add_secret(container, "the secret %s",
					     assay_json_string_or(secret, "name", "unnamed"));
		else
			container_doubt(container, "environment",
					"Variables come from a ConfigMap, which is not read");
	}
}

/* Reads a quantity such as "512Mi" or "1e9"; less than zero if it is none. */
static double
quantity(const json_t *value)
{
	static const char *const suffixes[] = { "",   "",  "k",	 "Ki", "M",  "Mi", "G",
						"Gi", "T", "Ti", "P",  "Pi", "E",  "Ei" };
	const char *text = json_string_value(value);
	char *suffix;

	if (text == NULL)
		return json_is_number(value) ? json_number_value(value) : -1;

	double decimal = g_ascii_strtod(text, &suffix);
	double binary = decimal;

	if (suffix == text)
		return -1;
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i += 2) {
		if (strcmp(suffix, suffixes[i]) == 0)
			return decimal;
		if (strcmp(suffix, suffixes[i + 1]) == 0)
			return binary;
		decimal *= 1000;
		binary *= 1024;
	}
	return strcmp(suffix, "m") == 0 ? g_ascii_strtod(text, NULL) / 1000 : -1;
}

static void
read_limits(json_t *container, const struct pod *pod, const json_t *spec)
{
	const json_t *owners[] = { spec, pod->spec };
	double limit = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(owners) && limit == 0; i++) {
		const json_t *memory =
			json_object_get(container_field(container, "memory_limit", owners[i],
							"resources.limits", FIELD_GROUP),
					"memory");

		limit = memory && !json_is_null(memory) ? quantity(memory) : 0;
	}
	if (limit < 0)
		container_doubt(container, "memory_limit", "The memory limit is not a quantity");
	container_set_limit(container, "memory_limit", limit);
	container_doubt(container, "process_limit",
			"The node sets the process limit (podPidsLimit); a pod does not show it");
}

static json_t *
read_container(const char *pod_name, const struct pod *pod, const struct kube_container *entry)
{
	static const struct {
		const char *fact, *key;
	} namespaces[] = { { "network", "hostNetwork" },
			   { "pid", "hostPID" },
			   { "ipc", "hostIPC" } };
	g_autofree char *name = g_strconcat(pod_name, "/", entry->name, NULL);
	g_autofree char *runtime = g_strndup(assay_json_string(pod->spec, "runtimeClassName"), 253);
	json_t *container = container_new(name, "kubernetes");

	assay_json_set(container, "role", entry->role);
	assay_json_set(container, "image", assay_json_string(entry->spec, "image"));
	assay_json_set(container, "runtime", runtime);
	if (assay_json_is(json_object_get(pod->spec, "os"), "name", "windows"))
		container_doubt_all(container,
				    "It is a Windows pod, and these controls are Linux's");
	read_user(container, pod, entry->spec);
	read_privileges(container, pod, entry->spec);
	for (size_t i = 0; i < G_N_ELEMENTS(namespaces); i++)
		container_set_text(
			container, namespaces[i].fact,
			container_flag(container, namespaces[i].fact, pod->spec, namespaces[i].key)
				? "host"
				: "private");
	read_files(container, pod, entry->spec);
	read_secrets(container, pod, entry->spec);
	read_limits(container, pod, entry->spec);
	return container;
}

static void
index_volumes(struct pod *pod, const GArray *containers)
{
	assay_json_each (volume,
			 field_get(pod->spec, "volumes", FIELD_GROUPS, &pod->volumes_unclear)) {
		const char *name = assay_json_string_or(volume, "name", "");

		pod->volumes_unclear |= json_object_get(pod->volumes, name) != NULL;
		json_object_set(pod->volumes, name, volume);
	}
	json_object_update(pod->unmounted, pod->volumes);
	for (guint i = 0; i < containers->len; i++)
		assay_json_each (
			mount,
			json_object_get(g_array_index(containers, struct kube_container, i).spec,
					"volumeMounts"))
			json_object_del(pod->unmounted, assay_json_string_or(mount, "name", ""));
}

bool
pod_read(const struct capture_item *item, const struct kube_pod *found, GError **error)
{
	bool mistyped = false;
	g_autoptr(GArray) containers = kube_containers(found->spec, &mistyped);
	json_auto_t *volumes = json_object();
	json_auto_t *unmounted = json_object();
	struct pod pod = { found->spec, volumes, unmounted, false };

	index_volumes(&pod, containers);
	capture_emit(item, "runtime.pod", pod_extract(found));
	for (guint i = 0; i < containers->len; i++)
		container_emit(
			item, read_container(found->name, &pod,
					     &g_array_index(containers, struct kube_container, i)));
	if (mistyped)
		return assay_fail(error, "%s: each list of containers must hold only mappings",
				  found->name);
	return true;
}
