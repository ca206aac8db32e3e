/* A Kubernetes pod or pod template. A container's own setting overrides its pod's. */
#include "../confinement.h"
#include "../format.h"
#include "../unknown-fields.h"
#include "other-kinds.h"
#include "parts.h"
#include "pod-fields.h"
#include "pod-siblings.h"

#include <assay/text.h>

#include <string.h>

#define CONTAINER_LIMIT 10000
#define VOLUME_LIMIT 256

/* Volumes that are made for the pod, and hold neither secrets nor anything of the node's. */
static const char *const fresh_volumes[] = { "name",	    "emptyDir", "configMap",
					     "downwardAPI", "image",	NULL };

struct pod {
	struct survey *survey;
	const struct capture_item *item;
	const struct kube_pod *found;
	struct cluster_pod *joined;
	struct cluster_container *container; /* the one that is being read */
	const json_t *spec;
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

	pod->container->unconfined =
		pod->joined->runtime_class && g_strcmp0(type, "Unconfined") == 0;
	if (type == NULL || pod->container->unconfined)
		pod->container->profile_place =
			cluster_place_at(pod->survey->cluster, pod->item, spec,
					 "securityContext.seccompProfile.type");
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

/* use is the variable or folder that it fills. */
static void
note_secret(const struct pod *pod, const char *name, const char *key, const char *use)
{
	struct cluster_container *container = pod->container;

	container->secrets = container->secrets ?: json_array();
	json_array_append_new(container->secrets,
			      json_pack("{s:s*,s:s*,s:s*}", "name", name, "key", key, "use", use));
}

/* A token with no audience is for the API server. With one, that server's settings decide. */
static enum cluster_token
token_for(const char *audience)
{
	if (*audience == '\0' || g_str_has_prefix(audience, "https://kubernetes.default.svc"))
		return CLUSTER_TOKEN_HELD;
	return g_strv_contains(ASSAY_LIST("api://AzureADTokenExchange", "istio-ca",
					  "pods.eks.amazonaws.com", "sigstore", "sts.amazonaws.com",
					  "vault"),
			       audience)
		       ? CLUSTER_TOKEN_NONE
		       : CLUSTER_TOKEN_UNKNOWN;
}

static void
read_projection(struct reader *reader, const struct pod *pod, const json_t *volume,
		const char *name)
{
	reader_each (
		source, reader,
		reader_get(reader, CREDENTIALS, volume, "projected.sources", ASSAY_FIELD_GROUPS)) {
		const json_t *token = json_object_get(source, "serviceAccountToken");

		if (token != NULL) {
			reader_add_secret(reader, "a service account token");
			pod->container->token =
				MAX(pod->container->token,
				    token_for(assay_json_string_or(token, "audience", "")));
		}
		if (json_object_get(source, "secret") ||
		    json_object_get(source, "podCertificate")) {
			reader_add_secret(reader, "the secret volume %s", name);
			note_secret(pod, assay_json_string_at(source, "/secret/name"), NULL, name);
		}

		/* Its signer may be one that the API server trusts for clients. */
		if (json_object_get(source, "podCertificate"))
			pod->container->token = MAX(pod->container->token, CLUSTER_TOKEN_UNKNOWN);
	}
}

/* What lies behind it is settled once the step's claims and volumes have been read. */
static void
add_claim(const struct pod *pod, const json_t *source, struct cluster_claim claim)
{
	struct cluster *cluster = pod->survey->cluster;
	struct cluster_container *container = pod->container;

	claim.name = cluster_keep(cluster, claim.name);
	claim.volume = cluster_keep(cluster, claim.volume);
	claim.target = cluster_keep(cluster, claim.target);
	claim.place = cluster_place(cluster, pod->item, source, "");
	json_incref(claim.template);
	container->claims = container->claims ?: g_array_new(FALSE, FALSE, sizeof claim);
	g_array_append_val(container->claims, claim);
}

/* A StatefulSet or a Sandbox makes a claim from it, which replaces any volume of that name. */
static const json_t *
claim_template(const struct pod *pod, const char *name)
{
	assay_json_each (template, assay_json_at(pod->item->value, "/spec/volumeClaimTemplates"))
		if (assay_json_is(json_object_get(template, "metadata"), "name", name))
			return template;
	return NULL;
}

static void
read_volume(struct reader *reader, const struct pod *pod, const char *name, const json_t *mount)
{
	const json_t *template = claim_template(pod, name);
	json_t *volume = template ? NULL : json_object_get(pod->volumes, name);
	bool read_only = reader_flag(reader, ASSAY_FACT_MOUNTS, mount, "readOnly");
	const char *target = reader_text(reader, ASSAY_FACT_MOUNTS, mount, "mountPath");
	const char *kind;
	json_t *source;

	if (json_object_size(volume) > VOLUME_LIMIT ||
	    json_array_size(assay_json_at(volume, "/projected/sources")) > VOLUME_LIMIT) {
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_MOUNTS | CREDENTIALS,
				    "A volume has over %d sources", VOLUME_LIMIT);
		return;
	}
	if (path_is_root(target) && !read_only)
		reader_doubt(reader, ASSAY_FACT_READ_ONLY_ROOT, "covers the root");
	if (template != NULL) {
		add_claim(pod, template,
			  (struct cluster_claim){ NULL, json_object_get(template, "spec"), name,
						  target, read_only });
		reader_account_shared(reader, claim_spec_fields, json_object_get(template, "spec"),
				      ASSAY_FACT_MOUNTS);
	} else if (volume == NULL) {
		reader_add_mount(reader, ASSAY_MOUNT_VOLUME, name, target, read_only);
	}
	json_object_foreach (volume, kind, source) {
		if (json_is_null(source) || g_strv_contains(fresh_volumes, kind) ||
		    assay_field_table_find(pod_volume_fields, kind) == NULL)
			continue;
		reader_cite_key(reader, volume, kind);
		if (strcmp(kind, "hostPath") == 0)
			reader_add_mount(
				reader, ASSAY_MOUNT_NODE,
				reader_text(reader, ASSAY_FACT_MOUNTS, volume, "hostPath.path"),
				target, read_only);
		else if (strcmp(kind, "projected") == 0)
			read_projection(reader, pod, volume, name);
		else if (strcmp(kind, "persistentVolumeClaim") == 0)
			add_claim(pod, source,
				  (struct cluster_claim){
					  assay_json_string_or(source, "claimName", ""), NULL, name,
					  target,
					  read_only || assay_json_true(source, "readOnly") });
		else if (strcmp(kind, "ephemeral") == 0)
			add_claim(pod, source,
				  (struct cluster_claim){
					  NULL, assay_json_at(source, "/volumeClaimTemplate/spec"),
					  name, target, read_only, .ephemeral = true });
		else if (strcmp(kind, "secret") == 0 ||
			 assay_json_is(source, "driver", "secrets-store.csi.k8s.io"))
			reader_add_secret(reader, "the secret volume %s", name);
		else
			reader_add_mount(reader, ASSAY_MOUNT_VOLUME, name, target, read_only);
		if (strcmp(kind, "secret") == 0)
			note_secret(pod, assay_json_string(source, "secretName"), NULL, target);
	}
	if (pod->has_doubts)
		reader_account_shared(reader, pod_volume_fields, volume,
				      ASSAY_FACT_MOUNTS | CREDENTIALS);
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
read_variable(struct reader *reader, const struct pod *pod, const json_t *variable)
{
	const char *name = assay_json_string_or(variable, "name", "");
	const json_t *value = json_object_get(variable, "value");
	const json_t *from = reader_get(reader, ASSAY_FACT_ENVIRONMENT, variable, "valueFrom",
					ASSAY_FIELD_GROUP);
	const json_t *secret = json_object_get(from, "secretKeyRef");

	reader_cite(reader, variable, "name");
	if (secret != NULL)
		note_secret(pod, assay_json_string(secret, "name"),
			    assay_json_string(secret, "key"), name);
	if (secret != NULL)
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

	reader_flag(reader, CREDENTIALS, pod->spec, "automountServiceAccountToken");
	reader_text(reader, CREDENTIALS, pod->spec, "serviceAccountName");
	assay_json_each (variable, reader_get(reader, fact, spec, "env", ASSAY_FIELD_GROUPS))
		read_variable(reader, pod, variable);
	reader_each (source, reader,
		     reader_get(reader, fact, spec, "envFrom", ASSAY_FIELD_GROUPS)) {
		const json_t *secret = json_object_get(source, "secretRef");

		if (secret == NULL)
			continue;
		reader_add_secret(reader, "the secret %s",
				  assay_json_string_or(secret, "name", "unnamed"));
		note_secret(pod, assay_json_string(secret, "name"), NULL, NULL);
	}
}

/* A resource with a slash in its name comes from a device plugin, which can mount what it likes. */
static void
read_devices(struct reader *reader, const json_t *spec, const char *path)
{
	json_t *amounts = reader_get(reader, ASSAY_FACT_MOUNTS, spec, path, ASSAY_FIELD_GROUP);
	const char *name;
	json_t *amount;

	json_object_foreach (amounts, name, amount) {
		if (strchr(name, '/') == NULL || kube_quantity(amount) == 0)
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

		limit = memory && !json_is_null(memory) ? kube_quantity(memory) : 0;
		reader_cite(reader, limit == 0 ? spec : owners[i], "resources.limits.memory");
	}
	if (limit < 0)
		reader_doubt(reader, fact, "is not a quantity");
	reader_set_limit(reader, fact, limit);
	pod->container->lacks_memory_limit = limit == 0;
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

	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_NAMESPACE,
				pod->joined->space_given ? pod->joined->space : NULL);
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_ROLE, entry->role);
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_IMAGE,
				assay_json_string(entry->spec, "image"));
	if (g_strcmp0(system, "windows") == 0)
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACTS_ALL,
				    "It is a Windows pod, and these controls are Linux's");
	reader_text(reader, ASSAY_FACT_ISOLATION | ASSAY_FACT_SYSCALL_FILTER, pod->spec,
		    "runtimeClassName");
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
	reader_account(reader, pod_container_fields, entry->spec, CONTAINER);
	if (kube_is_workload(pod->item->value))
		reader_account_shared(reader, pod_holder_fields, pod->found->holder, EVERYTHING);
	reader_account_shared(reader, pod_metadata_fields, pod->found->metadata, 0);
	reader_account_shared(reader, pod_spec_fields, pod->spec, EVERYTHING);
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

	pod_extract_doubt(pod->joined->extract, doubt->facts, sentence, ignored);
}

static void
make_extract(struct pod *pod, const GArray *containers)
{
	pod->joined->extract = pod_extract(pod->found, pod->joined->workload);
	pod_extract_locate(pod->joined->extract, pod->found, pod->item->input->path,
			   pod->item->document);
	if (kube_is_workload(pod->item->value))
		assay_field_table_walk(pod_holder_fields, pod->found->holder, EVERYTHING,
				       doubt_extract, pod);
	assay_field_table_walk(pod_metadata_fields, pod->found->metadata, 0, doubt_extract, pod);
	assay_field_table_walk(pod_spec_fields, pod->spec, EVERYTHING, doubt_extract, pod);
	assay_field_table_walk(pod_volume_fields, json_object_get(pod->spec, "volumes"),
			       POD_VOLUMES, doubt_extract, pod);
	for (guint i = 0; i < containers->len; i++)
		assay_field_table_walk(pod_container_fields,
				       g_array_index(containers, struct kube_container, i).spec,
				       CONTAINER, doubt_extract, pod);
}

static void
read_containers(struct pod *pod, const GArray *containers)
{
	struct survey *survey = pod->survey;
	json_auto_t *targeted = pod_siblings_targeted(pod->spec);

	index_volumes(pod, containers);
	make_extract(pod, containers);
	for (guint i = 0; i < containers->len; i++) {
		const struct kube_container *entry =
			&g_array_index(containers, struct kube_container, i);
		g_autofree char *name = g_strconcat(pod->found->name, "/", entry->name, NULL);
		reader_auto reader = reader_start(survey, pod->item, name, "kubernetes");

		pod->container = cluster_add_container(pod->joined);
		pod->container->name = cluster_keep(survey->cluster, entry->name);
		pod->container->role = entry->role;
		read_container(&reader, pod, entry);
		if (containers->len > 1)
			pod->container->sharing =
				pod_siblings_note(&reader, pod->spec, entry, targeted);
		pod->container->left_out =
			!kube_selects_container(survey->selection, entry->name, entry->role);
		if (!pod->container->left_out)
			g_ptr_array_add(pod->joined->sandboxes, reader.sandbox);
		pod->container->sandbox = g_steal_pointer(&reader.sandbox);
	}
	if (pod->joined->sandboxes->len == 0)
		g_clear_pointer(&pod->joined->extract, json_decref);
}

static bool
read_pod(struct survey *survey, const struct capture_item *item, const struct kube_pod *found,
	 GError **error)
{
	bool mistyped = false;
	g_autoptr(GArray) containers = kube_containers(found->spec, &mistyped);

	if (containers->len > CONTAINER_LIMIT)
		return assay_fail(error, "%s has over %d containers, which is the limit",
				  found->name, CONTAINER_LIMIT);

	struct cluster_pod *joined = cluster_add_pod(survey->cluster, item, found);
	json_auto_t *volumes = json_object();
	json_auto_t *unmounted = json_object();

	survey->idle_pods += joined->idle;
	if (!joined->idle &&
	    kube_selects_pod(survey->selection, joined->workload,
			     joined->space_given ? joined->space : NULL, joined->labels))
		read_containers(&(struct pod){ survey, item, found, joined, NULL, found->spec,
					       volumes, unmounted },
				containers);
	return !mistyped || assay_fail(error, "%s: each list of containers must hold only mappings",
				       found->name);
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

static bool
recognises(const json_t *value)
{
	return kube_is_resource(value) || limits_is_configz(value);
}

const struct format pod_format = { "kubernetes",
				   NULL,
				   recognises,
				   FORMAT_TABLES(pod_holder_fields),
				   read_resource,
				   ASSAY_LIST("*.yaml", "*.yml", "*.json"),
				   .keys = ASSAY_LIST("apiVersion kind", "kubeletconfig") };
