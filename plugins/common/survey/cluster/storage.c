/* What lies behind a pod's claims: a folder of the node, storage that others use too, or a volume
 * that was made for it alone. */
#include "parts.h"

#include <string.h>

#define MOUNTS ASSAY_FACT_MOUNTS

const struct assay_field_rule claim_spec_fields[] = {
	ASSAY_FIELD_READ("accessModes", "dataSource", "dataSourceRef", "selector",
			 "storageClassName", "volumeName"),
	ASSAY_FIELD_IRRELEVANT("They give its size and speed", "resources",
			       "volumeAttributesClassName", "volumeMode"),
	{ NULL },
};

static const struct assay_field_rule claim_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(MOUNTS, claim_spec_fields, "spec"),
	{ NULL },
};

static const struct assay_field_rule volume_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_PART(
		MOUNTS,
		ASSAY_FIELD_TABLE(
			ASSAY_FIELD_READ("claimRef", "csi", "hostPath", "local",
					 "storageClassName"),
			ASSAY_FIELD_DOUBTS(MOUNTS, "runs a program on the node to fill a volume",
					   "flexVolume"),
			ASSAY_FIELD_IRRELEVANT("They count as storage that is not the node's",
					       "awsElasticBlockStore", "azureDisk", "azureFile",
					       "cephfs", "cinder", "fc", "flocker",
					       "gcePersistentDisk", "glusterfs", "iscsi", "nfs",
					       "photonPersistentDisk", "portworxVolume", "quobyte",
					       "rbd", "scaleIO", "storageos", "vsphereVolume"),
			ASSAY_FIELD_IRRELEVANT(
				"They say how and where it is used, not what is in it",
				"accessModes", "capacity", "mountOptions", "nodeAffinity",
				"persistentVolumeReclaimPolicy", "volumeAttributesClassName",
				"volumeMode")),
		"spec"),
	{ NULL },
};

static const struct assay_field_rule class_fields[] = {
	RESOURCE_FIELDS,
	ASSAY_FIELD_READ("provisioner"),
	ASSAY_FIELD_IRRELEVANT("They say how a new volume is made and kept", "allowVolumeExpansion",
			       "allowedTopologies", "mountOptions", "parameters", "reclaimPolicy",
			       "volumeBindingMode"),
	{ NULL },
};

enum {
	CLAIM,
	VOLUME,
	CLASS
};

static const struct cluster_kind kinds[] = {
	[CLAIM] = { "", "PersistentVolumeClaim", "persistentvolumeclaims", true,
		    .fields = claim_fields, .facts = MOUNTS, .cited = "spec" },
	[VOLUME] = { "", "PersistentVolume", "persistentvolumes", .fields = volume_fields,
		     .facts = MOUNTS, .cited = "spec" },
	[CLASS] = { "storage.k8s.io", "StorageClass", "storageclasses", .fields = class_fields,
		    .facts = MOUNTS, .cited = "provisioner" },
	{ NULL },
};

struct storage {
	struct cluster *cluster;
	GHashTable *reserved; /* the volume that names a claim, by NAMESPACE/NAME */
	json_t *waiting;      /* the set of classes that have a volume which is not bound */
	json_t *numbered;  /* the names of the claims that end with a number, by NAMESPACE/STEM */
	GHashTable *users; /* a struct users for each claim, likewise */
};

struct users {
	const struct cluster_pod *pod, *template; /* the first of each */
	bool several;
	size_t sandboxes;
};

/* A provisioner names a volume after its claim's uid, and so it does any folder that it makes. */
static bool
is_provisioned(const struct stored *volume, const char *folder)
{
	const char *uid = assay_json_string_at(volume->value, "/spec/claimRef/uid");

	return uid != NULL && *uid && g_str_has_suffix(volume->name, uid) &&
	       (folder == NULL || (strstr(folder, uid) && !strstr(folder, "..")));
}

static bool
is_shared(const struct storage *storage, const struct cluster_pod *pod,
	  const struct cluster_claim *claim, size_t *sandboxes)
{
	g_autofree char *key = claim->name ? g_strconcat(pod->space, "/", claim->name, NULL) : NULL;
	const struct users *users = key ? g_hash_table_lookup(storage->users, key) : NULL;

	*sandboxes = users ? users->sandboxes : 0;
	return users != NULL && users->several;
}

static void
add_unclear(assay_sandbox *sandbox, const struct cluster_claim *claim)
{
	cluster_cite(sandbox, &claim->place);
	assay_sandbox_add_mount(sandbox, ASSAY_MOUNT_VOLUME, claim->volume, claim->target,
				claim->read_only);
}

/* Whether a claim that is not yet bound can only be given a new volume. */
static bool
will_be_provisioned(const struct storage *storage, const json_t *spec, assay_sandbox *sandbox)
{
	const char *name = assay_json_string(spec, "storageClassName");
	const struct stored *class = stored_find(storage->cluster, &kinds[CLASS], NULL, name);

	if (class != NULL)
		stored_cite(sandbox, class);
	if (name ? !*name || json_object_get(storage->waiting, name)
		 : json_object_size(storage->waiting) > 0)
		return false;

	/* These are the names that manuals give a class whose volumes are made by hand. */
	return class ? !assay_json_is(class->value, "provisioner", "kubernetes.io/no-provisioner")
		     : name == NULL ||
			       !g_strv_contains(ASSAY_LIST("manual", "local-storage"), name);
}

/* What the cluster refused to list may be a volume with the node's /proc or /dev/shm in it. */
static void
doubt_unlisted(const struct storage *storage, const struct cluster_pod *pod,
	       const struct cluster_claim *claim, assay_sandbox *sandbox)
{
	for (const struct cluster_kind *kind = kinds; kind->kind; kind++)
		if (stored_coverage(storage->cluster, kind, kind->namespaced ? pod->space : NULL) ==
		    CLUSTER_FORBIDDEN) {
			cluster_cite(sandbox, &claim->place);
			assay_sandbox_doubt(
				sandbox, MOUNTS | ASSAY_FACT_PID | ASSAY_FACT_IPC,
				"Its volume %.253s may be a folder of the node, since the "
				"cluster's %s could not be listed",
				claim->volume, kind->plural);
		}
}

static void
read_claim(const struct storage *storage, const struct cluster_pod *pod,
	   const struct cluster_claim *claim, assay_sandbox *sandbox)
{
	const struct stored *stored =
		stored_find(storage->cluster, &kinds[CLAIM], pod->space, claim->name);
	const json_t *spec = stored ? json_object_get(stored->value, "spec") : claim->template;
	const char *bound = assay_json_string_or(spec, "volumeName", "");
	g_autofree char *key = g_strconcat(pod->space, "/", claim->name, NULL);
	const struct stored *volume =
		*bound ? stored_find(storage->cluster, &kinds[VOLUME], NULL, bound)
		       : g_hash_table_lookup(storage->reserved, key);
	const char *folder =
		volume ? assay_json_string_at(volume->value, "/spec/hostPath/path")
				 ?: assay_json_string_at(volume->value, "/spec/local/path")
		       : NULL;
	size_t sandboxes;
	bool shared = is_shared(storage, pod, claim, &sandboxes);

	if (stored != NULL)
		stored_cite(sandbox, stored);
	if (volume != NULL)
		stored_cite(sandbox, volume);
	else
		doubt_unlisted(storage, pod, claim, sandbox);
	if (folder != NULL && !is_provisioned(volume, folder)) {
		assay_sandbox_add_mount(sandbox, ASSAY_MOUNT_NODE, folder, claim->target,
					claim->read_only);
		return;
	}

	bool fresh = volume ? is_provisioned(volume, folder)
			    : spec && !*bound && will_be_provisioned(storage, spec, sandbox);

	for (const char *const *origin = ASSAY_LIST("dataSource", "dataSourceRef", "selector");
	     *origin; origin++)
		fresh &= assay_field_is_empty(json_object_get(spec, *origin));
	if (!fresh || shared ||
	    (claim->name &&
	     assay_json_holds(json_object_get(spec, "accessModes"), "ReadWriteMany"))) {
		add_unclear(sandbox, claim);
		if (volume == NULL && !fresh)
			assay_sandbox_take_word(sandbox, MOUNTS,
						"The volume behind its claim was not supplied, and "
						"is taken not to be a folder of the node");
		if (shared && sandboxes > 1 && !claim->read_only) {
			g_autofree char *others = g_strdup_printf(
				"the sandboxes that mount the claim %.253s too", claim->name);

			assay_sandbox_add(sandbox, ASSAY_FACT_NEIGHBOURS, others);
		}
		return;
	}

	g_autofree char *caveat = g_strdup_printf(
		"Its volume %.253s is storage of its own, whose contents were not examined",
		claim->volume);

	assay_sandbox_caveat(sandbox, MOUNTS, caveat);
	if (volume == NULL)
		assay_sandbox_take_word(
			sandbox, MOUNTS,
			"A claim that is not yet bound is taken to get a new volume");
	else if (stored_coverage(storage->cluster, &(struct cluster_kind){ "", "Pod" },
				 pod->space) != CLUSTER_COMPLETE)
		assay_sandbox_take_word(sandbox, MOUNTS,
					"No pod outside the files is taken to mount its claim");
}

/* A controller makes a claim from its template only if there is none of that name yet. */
static void
read_claims(const struct storage *storage, const struct cluster_pod *pod,
	    const struct cluster_claim *claim, assay_sandbox *sandbox)
{
	g_autofree char *name = claim->name ? NULL
				: claim->ephemeral
					? g_strconcat(pod->name, "-", claim->volume, NULL)
					: g_strconcat(claim->volume, "-", pod->name, NULL);
	g_autofree char *stem = g_strconcat(pod->space, "/", name, NULL);
	bool alone = g_str_equal(pod->kind, claim->ephemeral ? "Pod" : "Sandbox");
	bool numbered = !claim->ephemeral && g_str_equal(pod->kind, "StatefulSet");
	struct cluster_claim made = *claim;

	if (alone && stored_find(storage->cluster, &kinds[CLAIM], pod->space, name))
		made.name = name;
	read_claim(storage, pod, &made, sandbox);
	assay_json_each (each, name && numbered ? json_object_get(storage->numbered, stem) : NULL) {
		made.name = json_string_value(each);
		read_claim(storage, pod, &made, sandbox);
	}
}

static void
index_claim(struct storage *storage, const struct stored *claim)
{
	const char *dash = strrchr(claim->name, '-');

	if (dash == NULL || dash[1 + strspn(dash + 1, G_CSET_DIGITS)] != '\0')
		return;

	g_autofree char *stem =
		g_strdup_printf("%s/%.*s", claim->space, (int)(dash - claim->name), claim->name);

	assay_json_append(assay_json_ensure(storage->numbered, stem, json_array), claim->name);
}

/* A controller's template and the one pod that it has made are a single user. */
static void
count_user(struct storage *storage, const struct cluster_pod *pod, const char *name)
{
	g_autofree char *key = g_strconcat(pod->space, "/", name, NULL);
	struct users *users = g_hash_table_lookup(storage->users, key);

	if (users == NULL)
		g_hash_table_insert(storage->users, g_steal_pointer(&key),
				    users = g_new0(struct users, 1));

	const struct cluster_pod *first = users->pod ?: users->template;
	bool another = first != NULL && (first->workload != pod->workload ||
					 (users->pod && users->pod != pod && !pod->replicated));

	users->several |= another || pod->several;
	if (pod->sandboxes->len > 0)
		users->sandboxes += (users->sandboxes == 0 || another) + pod->several;
	if (pod->replicated)
		users->template = users->template ?: pod;
	else
		users->pod = users->pod ?: pod;
}

static void
index_volume(struct storage *storage, const struct stored *volume)
{
	const json_t *claim = assay_json_at(volume->value, "/spec/claimRef");

	if (json_is_object(claim))
		g_hash_table_insert(storage->reserved,
				    g_strconcat(assay_json_string_or(claim, "namespace", "default"),
						"/", assay_json_string_or(claim, "name", "?"),
						NULL),
				    (void *)volume);

	/* One that is reserved by name alone may be waiting for the claim of a template. */
	if (json_object_get(claim, "uid") == NULL)
		json_object_set_new(storage->waiting,
				    assay_json_string_at(volume->value, "/spec/storageClassName")
					    ?: "",
				    json_true());
}

static void
apply(G_GNUC_UNUSED void *state, struct cluster *cluster, const GPtrArray *pods)
{
	g_autoptr(GHashTable) reserved =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) users =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	json_auto_t *waiting = json_object();
	json_auto_t *numbered = json_object();
	struct storage storage = { cluster, reserved, waiting, numbered, users };

	stored_each (claim, stored_all(cluster, &kinds[CLAIM], NULL))
		index_claim(&storage, claim);
	stored_each (volume, stored_all(cluster, &kinds[VOLUME], NULL))
		index_volume(&storage, volume);
	cluster_each_pod (pod, pods)
		assay_json_each (name, pod->idle ? NULL : pod->claims)
			count_user(&storage, pod, json_string_value(name));
	cluster_each_pod (pod, pods)
		cluster_each_container (container, pod)
			for (guint i = 0; container->claims && i < container->claims->len; i++)
				read_claims(
					&storage, pod,
					&g_array_index(container->claims, struct cluster_claim, i),
					container->sandbox);
}

const struct cluster_part storage_part = { kinds, .apply = apply };
