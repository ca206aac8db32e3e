#include "pod-fields.h"

#include "../confinement.h"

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

const struct assay_field_rule pod_container_fields[] = {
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
		CREDENTIALS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_IRRELEVANT(
			"Only the kind of source is judged", "clusterTrustBundle", "configMap",
			"downwardAPI", "podCertificate", "secret", "serviceAccountToken")),
		"sources"),
	ASSAY_FIELD_IRRELEVANT("A volume is judged whoever may open its files", "defaultMode"),
	{ NULL },
};

const struct assay_field_rule pod_volume_fields[] = {
	ASSAY_FIELD_READ("name"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("path", "type")),
			 "hostPath"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("medium", "sizeLimit")), "emptyDir"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, ephemeral_fields, "ephemeral"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("claimName", "readOnly")),
			 "persistentVolumeClaim"),
	ASSAY_FIELD_PART(CREDENTIALS, projection_fields, "projected"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS, "runs a program on the node to fill a volume",
			   "flexVolume", "gitRepo"),
	ASSAY_FIELD_IRRELEVANT("Only the kind of source is judged", "configMap", "downwardAPI",
			       "image", "secret"),
	ASSAY_FIELD_IRRELEVANT("No such volume passes, whatever is in it", "awsElasticBlockStore",
			       "azureDisk", "azureFile", "cephfs", "cinder", "csi", "fc", "flocker",
			       "gcePersistentDisk", "glusterfs", "iscsi", "nfs",
			       "photonPersistentDisk", "portworxVolume", "quobyte", "rbd",
			       "scaleIO", "storageos", "vsphereVolume"),
	{ NULL },
};

const struct assay_field_rule pod_spec_fields[] = {
	ASSAY_FIELD_READ("automountServiceAccountToken", "hostIPC", "hostNetwork", "hostPID",
			 "hostUsers", "runtimeClassName", "serviceAccount", "serviceAccountName",
			 "shareProcessNamespace"),
	ASSAY_FIELD_APART(pod_container_fields, "containers", "initContainers",
			  "ephemeralContainers"),
	ASSAY_FIELD_APART(pod_volume_fields, "volumes"),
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
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS,
			   "asks a driver for devices, which may join it to more networks",
			   "resourceClaims"),
	{ NULL },
};

const struct assay_field_rule pod_metadata_fields[] = {
	ASSAY_FIELD_PART(0, annotation_fields, "annotations", "labels"),
	ASSAY_FIELD_IRRELEVANT("They name it", "*"),
	{ NULL },
};

/* A Pod, or the template in one of Kubernetes' own controllers. */
const struct assay_field_rule pod_holder_fields[] = {
	ASSAY_FIELD_READ("apiVersion", "kind", "metadata"),
	ASSAY_FIELD_APART(pod_spec_fields, "spec"),
	ASSAY_FIELD_IRRELEVANT("It says what came of the spec", "status"),
	{ NULL },
};
