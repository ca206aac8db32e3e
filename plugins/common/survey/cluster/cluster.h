/* The Kubernetes resources of one step, joined. A pod's containers are read as it goes by, and wait
 * here until every input has been read. Then each part adds what its own resources say of them. */
#ifndef COMMON_SURVEY_CLUSTER_H
#define COMMON_SURVEY_CLUSTER_H

#include "../reader.h"

#include <common/kube/kube.h>

/* Whether it has a token for the cluster. Of two, the later counts. */
enum cluster_token {
	CLUSTER_TOKEN_NONE,
	CLUSTER_TOKEN_UNKNOWN,
	CLUSTER_TOKEN_HELD,
};

/* A mount of a PersistentVolumeClaim. */
struct cluster_claim {
	const char *name; /* NULL if each pod gets a claim of its own, made from a template */
	json_t *template; /* that claim's spec */
	const char *volume, *target;
	bool read_only;
	bool ephemeral; /* the template is in the pod's own volume */
	struct assay_place place;
};

struct cluster_container {
	assay_sandbox *sandbox;
	const char *name, *role;
	enum cluster_token token; /* at first only from its volumes */
	GArray *claims;		  /* of struct cluster_claim; NULL if none */
	json_t *secrets; /* {"name", "key", "use"} for each Secret that it has; NULL if none */
	bool left_out;	 /* by "select" */
	bool lacks_memory_limit;
	bool unconfined; /* it asks for no profile, which its RuntimeClass may make of no account */
	struct assay_place
		profile_place;	     /* only if it has no seccomp profile: where one would be */
	struct pod_sharing *sharing; /* with its siblings; NULL if it has none */
};

/* A pod or a pod template. Its texts last as long as the cluster. */
struct cluster_pod {
	const char *space; /* "default" if it names none */
	bool space_given;
	const char *kind, *name; /* of the resource in which it lies */
	const char *workload;	 /* NAMESPACE/KIND/NAME of its top controller */
	json_t *labels;		 /* an object, with those that its controller is known to add */
	json_t *ports;		 /* the "ports" items of all its containers; NULL if none */
	json_t *addresses;	 /* status.podIPs; NULL if none */
	const char *account;	 /* "default" if it names none */
	const char *node;	 /* NULL if it is not bound to one */
	bool host_network;
	bool running;	 /* it is a Pod in that phase */
	bool replicated; /* it is a template, of which there may be several pods at once */
	bool idle;	 /* it has finished, or has no replicas, so nothing can reach it */

	bool several;	 /* it is a template that is not known to make one pod at a time */
	bool admitted;	 /* it is a Pod as the API server holds it, with what admission added */
	bool privileged; /* one of its containers is */
	bool uses_node;	 /* it has one of the node's namespaces or folders */
	bool mirror;	 /* it stands for a pod that a kubelet starts without admission */
	const char *runtime_class; /* NULL if it names none */
	enum cluster_token token;  /* unknown if it leaves that to its account */
	struct assay_place class_place, token_place;
	json_t *claims; /* the names of those among its volumes; NULL if none */

	/* Each struct cluster_container, also those that "select" leaves out. None if the whole
	 * pod is idle or left out. */
	GPtrArray *containers;

	/* An assay_sandbox for each container that is judged. There is none if it is idle, or if
	 * "select" leaves it out: such a pod is a destination, but not a neighbouring sandbox. */
	GPtrArray *sandboxes;
	struct assay_place place; /* of its metadata */

	const char *owner; /* NAMESPACE/KIND/NAME of a Pod's own controller, or NULL */
	json_t *extract;   /* its "runtime.pod" record, if it is judged */
	const char *input;
	int line;
};

/* A kind that the kubernetes collector lists. */
struct cluster_kind {
	const char *group; /* "" for the core group */
	const char *kind;
	const char *plural;
	bool namespaced;
	bool everywhere; /* those of other namespaces than the reviewed ones count too */

	/* For a kind that is stored: its table, the facts that rest on it, the path of the field
	 * that decides them, and what else casts doubt. That function may be NULL. */
	const struct assay_field_rule *fields;
	unsigned facts;
	const char *cited;
	void (*check)(struct reader *reader, const json_t *resource);
};

enum cluster_coverage {
	CLUSTER_SUPPLIED,  /* in files, which need not hold all there are */
	CLUSTER_COMPLETE,  /* listed whole, or not served by the cluster */
	CLUSTER_FORBIDDEN, /* asked for, and refused or cut short */
};

struct cluster;

/* One subject of a cluster, in a file of its own and a line of cluster.c. One that has
 * only stored kinds needs no function but apply. */
struct cluster_part {
	const struct cluster_kind *kinds; /* ends with { NULL } */
	void *(*create)(void);
	void (*destroy)(void *state);

	/* Is offered every resource, pods too, and returns true for one that it has read. The item
	 * is borrowed for the call. To use a field table, read it with a struct reader, keep that
	 * reader's sandbox as notes, and give those to sandbox_copy_remarks later. */
	bool (*take)(void *state, struct cluster *cluster, const struct capture_item *item);

	/* Is called once, in the order of cluster.c, with every struct cluster_pod. */
	void (*apply)(void *state, struct cluster *cluster, const GPtrArray *pods);

	/* For kinds that it keeps in a table of its own: each in turn, and then NULL. Optional. */
	const struct cluster_kind *(*further_kind)(size_t index);
};

#define cluster_each_pod(pod, pods)                                                                \
	for (struct cluster_pod **pod##_at = (struct cluster_pod **)(pods)->pdata, *(pod);         \
	     pod##_at && ((pod) = *pod##_at); pod##_at++)

#define cluster_each_container(container, pod)                                                     \
	for (struct cluster_container **container##_at =                                           \
		     (struct cluster_container **)(pod)->containers->pdata,                        \
				      *(container);                                                \
	     container##_at && ((container) = *container##_at); container##_at++)

/* Loops over the judged containers of a pod. */
#define cluster_each_sandbox(sandbox, pod)                                                         \
	for (assay_sandbox **sandbox##_at = (assay_sandbox **)(pod)->sandboxes->pdata, *(sandbox); \
	     sandbox##_at && ((sandbox) = *sandbox##_at); sandbox##_at++)

struct cluster *cluster_new(struct survey *survey);
void cluster_free(struct cluster *cluster);
struct survey *cluster_survey(const struct cluster *cluster);
struct store *cluster_store(const struct cluster *cluster);

/* Offers a resource to the parts. True if one of them has read it. */
bool cluster_take(struct cluster *cluster, const struct capture_item *item);

/* A new pod with no containers yet, which the cluster owns. */
struct cluster_pod *cluster_add_pod(struct cluster *cluster, const struct capture_item *item,
				    const struct kube_pod *found);

/* A new container with no sandbox yet, which the pod owns. */
struct cluster_container *cluster_add_container(struct cluster_pod *pod);

/* Applies the parts, and emits each sandbox. */
void cluster_finish(struct cluster *cluster);

/* A new array of every const struct cluster_kind * that is read, the workloads' included. */
GPtrArray *cluster_kinds(void);

/* How much there is of a kind in a namespace. NULL stands for the whole cluster, and what is said
 * of that holds for each namespace of which nothing is said. */
void cluster_set_coverage(struct cluster *cluster, const char *group, const char *kind,
			  const char *space, enum cluster_coverage coverage);
enum cluster_coverage cluster_coverage(const struct cluster *cluster, const char *group,
				       const char *kind, const char *space);

/* Notes that some workloads which would have been judged could not be listed. */
void cluster_miss_workloads(struct cluster *cluster);
bool cluster_misses_workloads(const struct cluster *cluster);

/* Whether the table of some kind has a field with this path of keys, at any depth. */
bool cluster_has_field(const char *const *path);

/* Whether a resource is of this group and kind. One without an apiVersion is of any group. */
bool cluster_is(const json_t *resource, const char *group, const char *kind);

/* A copy that lasts as long as the cluster. Equal texts give the same pointer; NULL gives NULL. */
const char *cluster_keep(struct cluster *cluster, const char *text);

/* The same for a resource's namespace, which is "default" if it names none, and for its name. */
const char *cluster_space_of(struct cluster *cluster, const json_t *resource);
const char *cluster_name_of(struct cluster *cluster, const json_t *resource);

/* The place of a key, which need not be there, in a mapping of the item. Its texts last as long as
 * the cluster. An empty key gives the mapping's own place. */
struct assay_place cluster_place(struct cluster *cluster, const struct capture_item *item,
				 const json_t *mapping, const char *key);

/* The same for a path of keys. */
struct assay_place cluster_place_at(struct cluster *cluster, const struct capture_item *item,
				    const json_t *root, const char *path);
void cluster_cite(assay_sandbox *sandbox, const struct assay_place *place);

#endif
