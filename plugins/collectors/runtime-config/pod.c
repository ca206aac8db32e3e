/* A Kubernetes pod or pod template. A container's own setting overrides its pod's. */
#include "cluster/cluster.h"
#include "confinement.h"
#include "formats.h"
#include "other-kinds.h"
#include "pod-extract.h"
#include "pod-siblings.h"
#include "unknown-fields.h"

#include <assay/text.h>

#include <string.h>

#define CONTAINER_LIMIT 10000
#define VOLUME_LIMIT 256

#define SECURITY (FACTS_PRIVILEGES | ASSAY_FACT_READ_ONLY_ROOT | POD_SECURITY)
#define CONTAINER (ASSAY_FACTS_ALL | POD_SECURITY | POD_PORTS | POD_PROBES)
#define EVERYTHING (CONTAINER | POD_NAMESPACES | POD_VOLUMES)

#define SHARED_SECURITY_FIELDS                                                                     \
	ASSAY_FIELD_READ("runAsNonRoot", "runAsUser"),                                             \
		ASSAY_FIELD_PART(ASSAY_FACT_SYSCALL_FILTER | POD_SECURITY,                         \
				 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("type", "localhostProfile")),  \
				 "seccompProfile"),                                                \
		ASSAY_FIELD_PART(POD_SECURITY,                                                     \
				 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("type", "localhostProfile")),  \
				 "appArmorProfile"),                                               \
		ASSAY_FIELD_PART(                                                                  \
			POD_SECURITY,                                                              \
			ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("level", "role", "type", "user")),      \
			"seLinuxOptions"),                                                         \
		ASSAY_FIELD_PART(SECURITY, windows_fields, "windowsOptions"),                      \
		ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files",             \
				       "runAsGroup")

static const struct assay_field_rule windows_fields[] = {
	ASSAY_FIELD_READ("hostProcess"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ROOT | ASSAY_FACT_SECRETS, "gives it a Windows account",
			   "gmsaCredentialSpec", "gmsaCredentialSpecName", "runAsUserName"),
	{ NULL },
};

static const struct assay_field_rule container_security_fields[] = {
	ASSAY_FIELD_READ("allowPrivilegeEscalation", "privileged", "procMount",
			 "readOnlyRootFilesystem"),
	ASSAY_FIELD_PART(ASSAY_FACT_CAPABILITIES | POD_SECURITY,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("add", "drop")), "capabilities"),
	SHARED_SECURITY_FIELDS,
	{ NULL },
};

static const struct assay_field_rule pod_security_fields[] = {
	SHARED_SECURITY_FIELDS,
	ASSAY_FIELD_PART(POD_SECURITY, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("name", "value")),
			 "sysctls"),
	ASSAY_FIELD_IRRELEVANT("A mount is judged whoever may open its files", "fsGroup",
			       "fsGroupChangePolicy", "seLinuxChangePolicy", "supplementalGroups",
			       "supplementalGroupsPolicy"),
	{ NULL },
};

static const struct assay_field_rule target_fields[] = {
	ASSAY_FIELD_READ("host"),
	ASSAY_FIELD_IRRELEVANT("They say what is asked of that host", "httpHeaders", "path", "port",
			       "scheme"),
	{ NULL },
};

static const struct assay_field_rule handler_fields[] = {
	ASSAY_FIELD_PART(POD_PROBES, target_fields, "httpGet", "tcpSocket"),
	ASSAY_FIELD_IRRELEVANT("They act within the container, as its own user", "exec", "grpc",
			       "sleep"),
	ASSAY_FIELD_IRRELEVANT("They time a probe", "failureThreshold", "initialDelaySeconds",
			       "periodSeconds", "successThreshold", "terminationGracePeriodSeconds",
			       "timeoutSeconds"),
	{ NULL },
};

static const struct assay_field_rule variable_fields[] = {
	ASSAY_FIELD_READ("name", "value"),
	ASSAY_FIELD_PART(FACTS_SECRETS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_IRRELEVANT(
				 "Only the kind of source is judged", "configMapKeyRef", "fieldRef",
				 "fileKeyRef", "resourceFieldRef", "secretKeyRef")),
			 "valueFrom"),
	{ NULL },
};

static const struct assay_field_rule variables_fields[] = {
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_ENVIRONMENT,
			   "takes variables from a ConfigMap, which is not read", "configMapRef"),
	ASSAY_FIELD_PART(FACTS_SECRETS, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("name", "optional")),
			 "secretRef"),
	ASSAY_FIELD_IRRELEVANT("It only renames them", "prefix"),
	{ NULL },
};

static const struct assay_field_rule resource_fields[] = {
	ASSAY_FIELD_READ("limits", "requests"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "asks a driver for devices and folders of the node",
			   "claims"),
	{ NULL },
};

static const struct assay_field_rule mount_fields[] = {
	ASSAY_FIELD_READ("name", "mountPath", "readOnly"),
	ASSAY_FIELD_IRRELEVANT("A volume is judged whole, with all that is mounted below it",
			       "devicePath", "mountPropagation", "recursiveReadOnly", "subPath",
			       "subPathExpr"),
	{ NULL },
};

static const struct assay_field_rule container_fields[] = {
	ASSAY_FIELD_READ("name", "image", "targetContainerName"),
	ASSAY_FIELD_PART(SECURITY, container_security_fields, "securityContext"),
	ASSAY_FIELD_PART(FACTS_SECRETS, variable_fields, "env"),
	ASSAY_FIELD_PART(FACTS_SECRETS, variables_fields, "envFrom"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS | FACTS_LIMITS, resource_fields, "resources"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, mount_fields, "volumeMounts", "volumeDevices"),
	ASSAY_FIELD_PART(POD_PORTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("hostPort"),
					   ASSAY_FIELD_IRRELEVANT(
						   "An inbound port gives it no route",
						   "containerPort", "hostIP", "name", "protocol")),
			 "ports"),
	ASSAY_FIELD_PART(POD_PROBES, handler_fields, "livenessProbe", "readinessProbe",
			 "startupProbe"),
	ASSAY_FIELD_PART(
		POD_PROBES,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_PART(POD_PROBES, handler_fields, "postStart", "preStop"),
			ASSAY_FIELD_IRRELEVANT("It only stops it", "stopSignal")),
		"lifecycle"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "args", "command",
			       "imagePullPolicy", "workingDir", "stdin", "stdinOnce", "tty"),
	ASSAY_FIELD_IRRELEVANT("They say how the kubelet restarts it and reports its end",
			       "resizePolicy", "restartPolicy", "restartPolicyRules",
			       "terminationMessagePath", "terminationMessagePolicy"),
	{ NULL },
};

static const struct assay_field_rule claim_fields[] = {
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "gives it a volume or data that was there before",
			   "dataSource", "dataSourceRef", "selector", "volumeName"),
	ASSAY_FIELD_IRRELEVANT("They describe a new, empty volume", "accessModes", "resources",
			       "storageClassName", "volumeAttributesClassName", "volumeMode"),
	{ NULL },
};

static const struct assay_field_rule ephemeral_fields[] = {
	ASSAY_FIELD_PART(
		ASSAY_FACT_MOUNTS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, claim_fields, "spec"),
				  ASSAY_FIELD_IRRELEVANT("It names the claim", "metadata")),
		"volumeClaimTemplate"),
	{ NULL },
};

static const struct assay_field_rule projection_fields[] = {
	ASSAY_FIELD_PART(
		ASSAY_FACT_SECRETS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_IRRELEVANT(
			"Only the kind of source is judged", "clusterTrustBundle", "configMap",
			"downwardAPI", "podCertificate", "secret", "serviceAccountToken")),
		"sources"),
	ASSAY_FIELD_IRRELEVANT("A volume is judged whoever may open its files", "defaultMode"),
	{ NULL },
};

static const struct assay_field_rule volume_fields[] = {
	ASSAY_FIELD_READ("name"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("path", "type")),
			 "hostPath"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("medium", "sizeLimit")), "emptyDir"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, ephemeral_fields, "ephemeral"),
	ASSAY_FIELD_PART(ASSAY_FACT_SECRETS, projection_fields, "projected"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "runs a program on the node to fill a volume",
			   "flexVolume", "gitRepo"),
	ASSAY_FIELD_IRRELEVANT("Only the kind of source is judged", "configMap", "downwardAPI",
			       "image", "secret"),
	ASSAY_FIELD_IRRELEVANT("No such volume passes, whatever is in it", "awsElasticBlockStore",
			       "azureDisk", "azureFile", "cephfs", "cinder", "csi", "fc", "flocker",
			       "gcePersistentDisk", "glusterfs", "iscsi", "nfs",
			       "persistentVolumeClaim", "photonPersistentDisk", "portworxVolume",
			       "quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume"),
	{ NULL },
};

static const struct assay_field_rule spec_fields[] = {
	ASSAY_FIELD_READ("automountServiceAccountToken", "hostIPC", "hostNetwork", "hostPID",
			 "hostUsers", "runtimeClassName", "shareProcessNamespace"),
	ASSAY_FIELD_APART(container_fields, "containers", "initContainers", "ephemeralContainers"),
	ASSAY_FIELD_APART(volume_fields, "volumes"),
	ASSAY_FIELD_PART(SECURITY, pod_security_fields, "securityContext"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS | FACTS_LIMITS, resource_fields, "resources"),
	ASSAY_FIELD_PART(EVERYTHING, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("name")), "os"),
	ASSAY_FIELD_IRRELEVANT(
		"They say where and when it runs", "activeDeadlineSeconds", "affinity", "nodeName",
		"nodeSelector", "overhead", "preemptionPolicy", "priority", "priorityClassName",
		"readinessGates", "restartPolicy", "schedulerName", "schedulingGates",
		"terminationGracePeriodSeconds", "tolerations", "topologySpreadConstraints"),
	ASSAY_FIELD_IRRELEVANT("Names give it no route", "dnsConfig", "dnsPolicy",
			       "enableServiceLinks", "hostAliases", "hostname", "hostnameOverride",
			       "setHostnameAsFQDN", "subdomain"),
	ASSAY_FIELD_IRRELEVANT("Only the node sees these credentials", "imagePullSecrets"),
	ASSAY_FIELD_IRRELEVANT("A container that uses a claim says so", "resourceClaims"),
	ASSAY_FIELD_IRRELEVANT("Any account's token is a secret", "serviceAccount",
			       "serviceAccountName"),
	{ NULL },
};

static const struct assay_field_rule metadata_fields[] = {
	ASSAY_FIELD_PART(0, annotation_fields, "annotations", "labels"),
	ASSAY_FIELD_IRRELEVANT("They name it", "*"),
	{ NULL },
};

/* A Pod, or the template in one of Kubernetes' own controllers. */
static const struct assay_field_rule holder_fields[] = {
	ASSAY_FIELD_READ("apiVersion", "kind", "metadata"),
	ASSAY_FIELD_APART(spec_fields, "spec"),
	ASSAY_FIELD_IRRELEVANT("It says what came of the spec", "status"),
	{ NULL },
};

/* Volumes that are made for the pod, and hold neither secrets nor anything of the node's. */
static const char *const fresh_volumes[] = { "name",	  "emptyDir", "configMap", "downwardAPI",
					     "ephemeral", "image",    NULL };

struct pod {
	struct survey *survey;
	const struct capture_item *item;
	const struct kube_pod *found;
	const json_t *spec;
	json_t *extract;
	json_t *volumes;   /* by name */
	json_t *unmounted; /* those of them that no container names */
	bool volumes_unclear;
	bool has_doubts; /* in some field */
};

static json_t *
inherited(struct reader *reader, unsigned fact, const struct pod *pod, const json_t *spec,
	  const char *path, enum assay_field_type type)
{
	json_t *own = reader_get(reader, fact, spec, path, type);
	bool mistyped = false;

	if (own != NULL || (assay_field_get(pod->spec, path, type, &mistyped) == NULL && !mistyped))
		return own;
	return reader_get(reader, fact, pod->spec, path, type);
}

static void
read_user(struct reader *reader, const struct pod *pod, const json_t *spec)
{
	const unsigned fact = ASSAY_FACT_ROOT;
	bool mapped =
		reader_get(reader, fact, pod->spec, "hostUsers", ASSAY_FIELD_FLAG) == json_false();

	if (mapped) {
		assay_sandbox_set(reader->sandbox, fact, false);
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_USER_NAMESPACE, true);
	}

	bool refused = inherited(reader, fact, pod, spec, "securityContext.runAsNonRoot",
				 ASSAY_FIELD_FLAG) == json_true();

	if (refused && !mapped)
		assay_sandbox_set(reader->sandbox, fact, false);

	const json_t *uid =
		inherited(reader, fact, pod, spec, "securityContext.runAsUser", ASSAY_FIELD_NUMBER);

	if (uid != NULL && reader_set_uid(reader, json_number_value(uid)) && !mapped)
		assay_sandbox_set(reader->sandbox, fact, json_number_value(uid) == 0);
	if (uid == NULL && !mapped && !refused)
		assay_sandbox_doubt(
			reader->sandbox, fact,
			"Neither runAsUser nor runAsNonRoot is set, so the image decides");
}

static void
read_seccomp(struct reader *reader, const struct pod *pod, const json_t *spec)
{
	const unsigned fact = ASSAY_FACT_SYSCALL_FILTER;
	const char *type = json_string_value(inherited(
		reader, fact, pod, spec, "securityContext.seccompProfile.type", ASSAY_FIELD_TEXT));

	if (type == NULL)
		assay_sandbox_doubt(
			reader->sandbox, fact,
			"No seccompProfile is set, so it has none unless the node has a default");
	else if (g_strv_contains(ASSAY_LIST("RuntimeDefault", "Unconfined"), type))
		assay_sandbox_set(reader->sandbox, fact, strcmp(type, "RuntimeDefault") == 0);
	else
		assay_sandbox_doubt(reader->sandbox, fact,
				    "The seccomp profile is not in the manifest");
}

static void
read_privileges(struct reader *reader, const struct pod *pod, const json_t *spec)
{
	const unsigned fact = ASSAY_FACT_CAPABILITIES, kernel = ASSAY_FACT_WRITABLE_KERNEL_SETTINGS;
	bool privileged =
		inherited(reader, ASSAY_FACT_PRIVILEGED, pod, spec,
			  "securityContext.windowsOptions.hostProcess",
			  ASSAY_FIELD_FLAG) == json_true() ||
		reader_flag(reader, ASSAY_FACT_PRIVILEGED, spec, "securityContext.privileged");

	confinement_set_privileged(reader, privileged);
	if (!privileged) {
		confinement_add_capabilities(reader, reader_get(reader, fact, spec,
								"securityContext.capabilities.add",
								ASSAY_FIELD_TEXTS));
		confinement_add_defaults(reader,
					 reader_get(reader, fact, spec,
						    "securityContext.capabilities.drop",
						    ASSAY_FIELD_TEXTS),
					 true);
		read_seccomp(reader, pod, spec);
	}

	const char *proc = reader_text(reader, kernel, spec, "securityContext.procMount");

	if (proc != NULL && !g_strv_contains(ASSAY_LIST("", "Default"), proc))
		assay_sandbox_set(reader->sandbox, kernel, true);

	/* Kubernetes says that escalation is always allowed with either of these. */
	bool allowed = privileged || assay_sandbox_find(reader->sandbox, fact, "SYS_ADMIN");
	const json_t *escalation =
		reader_get(reader, ASSAY_FACT_NO_NEW_PRIVILEGES, spec,
			   "securityContext.allowPrivilegeEscalation", ASSAY_FIELD_FLAG);

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES,
			  json_is_false(escalation) && !allowed);
}

static void
read_projection(struct reader *reader, const json_t *volume, const char *name)
{
	reader_each (source, reader,
		     reader_get(reader, ASSAY_FACT_SECRETS, volume, "projected.sources",
				ASSAY_FIELD_GROUPS)) {
		if (json_object_get(source, "serviceAccountToken") != NULL)
			reader_add_secret(reader, "a service account token");
		else if (json_object_get(source, "secret") ||
			 json_object_get(source, "podCertificate"))
			reader_add_secret(reader, "the secret volume %s", name);
		else
			continue;
		return;
	}
}

/* A volume that the pod does not define comes from a StatefulSet's claim template. */
static void
read_volume(struct reader *reader, const struct pod *pod, const char *name, const json_t *mount)
{
	json_t *volume = json_object_get(pod->volumes, name);
	bool read_only = reader_flag(reader, ASSAY_FACT_MOUNTS, mount, "readOnly");
	const char *target = reader_text(reader, ASSAY_FACT_MOUNTS, mount, "mountPath");
	const char *kind;
	json_t *source;

	if (json_object_size(volume) > VOLUME_LIMIT ||
	    json_array_size(assay_json_at(volume, "/projected/sources")) > VOLUME_LIMIT) {
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_MOUNTS | ASSAY_FACT_SECRETS,
				    "A volume has over %d sources", VOLUME_LIMIT);
		return;
	}
	if (volume == NULL)
		reader_add_mount(reader, ASSAY_MOUNT_VOLUME, name, target, read_only);
	else if (path_is_root(target) && !read_only)
		reader_doubt(reader, ASSAY_FACT_READ_ONLY_ROOT, "covers the root");
	json_object_foreach (volume, kind, source) {
		if (json_is_null(source) || g_strv_contains(fresh_volumes, kind) ||
		    assay_field_table_find(volume_fields, kind) == NULL)
			continue;
		reader_cite_key(reader, volume, kind);
		if (strcmp(kind, "hostPath") == 0)
			reader_add_mount(
				reader, ASSAY_MOUNT_NODE,
				reader_text(reader, ASSAY_FACT_MOUNTS, volume, "hostPath.path"),
				target, read_only);
		else if (strcmp(kind, "projected") == 0)
			read_projection(reader, volume, name);
		else if (strcmp(kind, "secret") == 0 ||
			 assay_json_is(source, "driver", "secrets-store.csi.k8s.io"))
			reader_add_secret(reader, "the secret volume %s", name);
		else
			reader_add_mount(reader, ASSAY_MOUNT_VOLUME, name, target, read_only);
	}
	if (pod->has_doubts)
		reader_account_shared(reader, volume_fields, volume,
				      ASSAY_FACT_MOUNTS | ASSAY_FACT_SECRETS);
}

static void
read_files(struct reader *reader, const struct pod *pod, const json_t *spec)
{
	const char *name;
	json_t *unused;

	assay_sandbox_set(reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT,
			  reader_flag(reader, ASSAY_FACT_READ_ONLY_ROOT, spec,
				      "securityContext.readOnlyRootFilesystem"));
	if (pod->volumes_unclear) {
		reader_cite(reader, pod->spec, "volumes");
		reader_doubt(reader, ASSAY_FACT_MOUNTS,
			     "is not a list of volumes with distinct names");
	}
	for (const char *const *key = ASSAY_LIST("volumeMounts", "volumeDevices"); *key; key++)
		assay_json_each (mount, reader_get(reader, ASSAY_FACT_MOUNTS, spec, *key,
						   ASSAY_FIELD_GROUPS))
			read_volume(reader, pod, assay_json_string_or(mount, "name", ""), mount);

	/* A debugging container could mount these later. The first container answers for them. */
	json_object_foreach (pod->unmounted, name, unused)
		read_volume(reader, pod, name, NULL);
	json_object_clear(pod->unmounted);
}

static void
read_variable(struct reader *reader, const json_t *variable)
{
	const char *name = assay_json_string_or(variable, "name", "");
	const json_t *value = json_object_get(variable, "value");
	const json_t *from = reader_get(reader, ASSAY_FACT_ENVIRONMENT, variable, "valueFrom",
					ASSAY_FIELD_GROUP);

	reader_cite(reader, variable, "name");
	if (json_object_get(from, "secretKeyRef") != NULL)
		reader_add_secret(reader, "a secret in the variable %s", name);
	else if (from != NULL ? !json_object_get(from, "fieldRef") &&
					!json_object_get(from, "resourceFieldRef")
			      : value && (!json_is_string(value) || json_string_length(value) > 0))
		reader_add_variable(reader, name);
}

static void
read_secrets(struct reader *reader, const struct pod *pod, const json_t *spec)
{
	const unsigned fact = ASSAY_FACT_ENVIRONMENT;
	const json_t *token = reader_get(reader, ASSAY_FACT_SECRETS, pod->spec,
					 "automountServiceAccountToken", ASSAY_FIELD_FLAG);

	if (token == NULL)
		assay_sandbox_doubt(
			reader->sandbox, ASSAY_FACT_SECRETS,
			"It gets a service account token unless the account says otherwise; "
			"set automountServiceAccountToken to false");
	else if (json_is_true(token))
		reader_add_secret(reader, "a service account token");
	assay_json_each (variable, reader_get(reader, fact, spec, "env", ASSAY_FIELD_GROUPS))
		read_variable(reader, variable);
	reader_each (source, reader, reader_get(reader, fact, spec, "envFrom", ASSAY_FIELD_GROUPS))
		if (json_object_get(source, "secretRef") != NULL)
			reader_add_secret(reader, "the secret %s",
					  assay_json_string_or(json_object_get(source, "secretRef"),
							       "name", "unnamed"));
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

/* A resource with a slash in its name comes from a device plugin, which can mount what it likes. */
static void
read_devices(struct reader *reader, const json_t *spec, const char *path)
{
	json_t *amounts = reader_get(reader, ASSAY_FACT_MOUNTS, spec, path, ASSAY_FIELD_GROUP);
	const char *name;
	json_t *amount;

	json_object_foreach (amounts, name, amount) {
		if (strchr(name, '/') == NULL || quantity(amount) == 0)
			continue;
		reader_cite_key(reader, amounts, name);
		if (strstr(name, "gpu") != NULL)
			reader_add_mount(reader, ASSAY_MOUNT_DEVICE, "a GPU", NULL, false);
		else
			reader_doubt(reader, ASSAY_FACT_MOUNTS,
				     "asks a plugin for devices and folders of the node");
	}
}

static void
read_limits(struct reader *reader, const struct pod *pod, const json_t *spec)
{
	const unsigned fact = ASSAY_FACT_MEMORY_LIMIT;
	const json_t *owners[] = { spec, pod->spec };
	double limit = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(owners) && limit == 0; i++) {
		const json_t *memory = json_object_get(
			reader_get(reader, fact, owners[i], "resources.limits", ASSAY_FIELD_GROUP),
			"memory");

		limit = memory && !json_is_null(memory) ? quantity(memory) : 0;
		reader_cite(reader, limit == 0 ? spec : owners[i], "resources.limits.memory");
	}
	if (limit < 0)
		reader_doubt(reader, fact, "is not a quantity");
	reader_set_limit(reader, fact, limit);
	assay_sandbox_cite(reader->sandbox, NULL, 0, NULL);
	assay_sandbox_doubt(
		reader->sandbox, ASSAY_FACT_PROCESS_LIMIT,
		"The node sets the process limit (podPidsLimit); a pod does not show it");
	read_devices(reader, spec, "resources.limits");
	read_devices(reader, spec, "resources.requests");
}

static void
read_container(struct reader *reader, const struct pod *pod, const struct kube_container *entry)
{
	static const struct {
		enum assay_fact fact;
		const char *key;
	} namespaces[] = { { ASSAY_FACT_NETWORK, "hostNetwork" },
			   { ASSAY_FACT_PID, "hostPID" },
			   { ASSAY_FACT_IPC, "hostIPC" } };
	const char *system = reader_text(reader, ASSAY_FACTS_ALL, pod->spec, "os.name");

	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_ROLE, entry->role);
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_IMAGE,
				assay_json_string(entry->spec, "image"));
	if (g_strcmp0(system, "windows") == 0)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACTS_ALL,
				    "It is a Windows pod, and these controls are Linux's");
	confinement_read_runtime(reader, reader_text(reader, ASSAY_FACT_SYSCALL_FILTER, pod->spec,
						     "runtimeClassName"));
	read_user(reader, pod, entry->spec);
	read_privileges(reader, pod, entry->spec);
	for (size_t i = 0; i < G_N_ELEMENTS(namespaces); i++)
		assay_sandbox_set(
			reader->sandbox, namespaces[i].fact,
			reader_flag(reader, namespaces[i].fact, pod->spec, namespaces[i].key)
				? ASSAY_NAMESPACE_HOST
				: ASSAY_NAMESPACE_PRIVATE);
	read_files(reader, pod, entry->spec);
	read_secrets(reader, pod, entry->spec);
	read_limits(reader, pod, entry->spec);
	if (!pod->has_doubts)
		return;
	reader_account(reader, container_fields, entry->spec, CONTAINER);
	if (kube_is_workload(pod->item->value))
		reader_account_shared(reader, holder_fields, pod->found->holder, EVERYTHING);
	reader_account_shared(reader, metadata_fields, pod->found->metadata, 0);
	reader_account_shared(reader, spec_fields, pod->spec, EVERYTHING);
}

static void
index_volumes(struct pod *pod, const GArray *containers)
{
	assay_json_each (volume, assay_field_get(pod->spec, "volumes", ASSAY_FIELD_GROUPS,
						 &pod->volumes_unclear)) {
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

static void
doubt_extract(const struct assay_field_doubt *doubt, void *state)
{
	struct pod *pod = state;
	g_autoptr(GString) field = g_string_new(NULL);
	bool ignored;

	pod->has_doubts = true;
	if (doubt->why != NULL)
		return;
	assay_document_append_path(pod->item->document, doubt->parent, field);
	field_append_key(field, doubt->key);

	g_autofree char *sentence = unknown_field_meet(pod->survey, pod->item->input->path,
						       field->str, doubt->nearest, &ignored);

	pod_extract_doubt(pod->extract, doubt->facts, sentence, ignored);
}

static void
emit_extract(struct pod *pod, const GArray *containers, const char *workload)
{
	pod->extract = pod_extract(pod->found, workload);
	if (kube_is_workload(pod->item->value))
		assay_field_table_walk(holder_fields, pod->found->holder, EVERYTHING, doubt_extract,
				       pod);
	assay_field_table_walk(metadata_fields, pod->found->metadata, 0, doubt_extract, pod);
	assay_field_table_walk(spec_fields, pod->spec, EVERYTHING, doubt_extract, pod);
	assay_field_table_walk(volume_fields, json_object_get(pod->spec, "volumes"), POD_VOLUMES,
			       doubt_extract, pod);
	for (guint i = 0; i < containers->len; i++)
		assay_field_table_walk(container_fields,
				       g_array_index(containers, struct kube_container, i).spec,
				       CONTAINER, doubt_extract, pod);
	capture_emit(pod->item, "runtime.pod", g_steal_pointer(&pod->extract));
}

static bool
read_pod(struct survey *survey, const struct capture_item *item, const struct kube_pod *found,
	 GError **error)
{
	bool mistyped = false;
	g_autoptr(GArray) containers = kube_containers(found->spec, &mistyped);
	g_autofree char *workload = kube_workload(item->value, found);
	g_autofree struct reader *readers = g_new(struct reader, containers->len);
	json_auto_t *volumes = json_object();
	json_auto_t *unmounted = json_object();
	struct pod pod = { survey, item, found, found->spec, NULL, volumes, unmounted };

	if (containers->len > CONTAINER_LIMIT)
		return assay_fail(error, "%s has over %d containers, which is the limit",
				  found->name, CONTAINER_LIMIT);
	index_volumes(&pod, containers);
	emit_extract(&pod, containers, workload);
	for (guint i = 0; i < containers->len; i++) {
		const struct kube_container *entry =
			&g_array_index(containers, struct kube_container, i);
		g_autofree char *name = g_strconcat(found->name, "/", entry->name, NULL);
		g_autofree char *lasting = g_strconcat(workload, "/", entry->name, NULL);

		readers[i] = reader_start(survey, item, name, "kubernetes");
		assay_sandbox_set_label(readers[i].sandbox, ASSAY_LABEL_WORKLOAD, lasting);
		read_container(&readers[i], &pod, entry);
	}
	pod_siblings_doubt(found->spec, containers, readers);

	struct cluster_pod *joined = cluster_add_pod(survey->cluster, item, found);

	for (guint i = 0; i < containers->len; i++) {
		g_ptr_array_add(joined->sandboxes, g_steal_pointer(&readers[i].sandbox));
		reader_clear(&readers[i]);
	}
	if (mistyped)
		return assay_fail(error, "%s: each list of containers must hold only mappings",
				  found->name);
	return true;
}

static bool
read_resource(struct survey *survey, const struct capture_item *item, GError **error)
{
	g_autoptr(GPtrArray) pods = kube_pods(item->value, error);
	bool sound = pods != NULL;

	if (cluster_take(survey->cluster, item))
		survey->other_resources++;
	else if (sound && pods->len == 0)
		other_kinds_note(survey, item);
	for (guint i = 0; pods && i < pods->len; i++)
		sound &= read_pod(survey, item, pods->pdata[i], sound ? error : NULL);
	return sound;
}

const struct format pod_format = { "kubernetes",
				   NULL,
				   kube_is_resource,
				   FORMAT_TABLES(holder_fields),
				   read_resource,
				   ASSAY_LIST("*.yaml", "*.yml", "*.json"),
				   .keys = ASSAY_LIST("apiVersion kind") };
