/* The Kubernetes resources of one step, joined. A pod's containers are read as it goes by, and wait
 * here until every input has been read. Then each part adds what its own resources say of them. */
#ifndef RUNTIME_CONFIG_CLUSTER_H
#define RUNTIME_CONFIG_CLUSTER_H

#include "../reader.h"

#include <common/kube/kube.h>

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

	/* An assay_sandbox for each container that is judged. There is none if it is idle, or if
	 * "select" leaves it out: such a pod is a destination, but not a neighbouring sandbox. */
	GPtrArray *sandboxes;
	struct assay_place place; /* of its metadata */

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
};

enum cluster_coverage {
	CLUSTER_SUPPLIED,  /* in files, which need not hold all there are */
	CLUSTER_COMPLETE,  /* listed whole, or not served by the cluster */
	CLUSTER_FORBIDDEN, /* asked for, and refused or cut short */
};

struct cluster;

/* One subject of a cluster, in a file of its own and a line of cluster.c. */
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
};

/* Loops over the judged containers of a pod. */
#define cluster_each_sandbox(sandbox, pod)                                                         \
	for (assay_sandbox **sandbox##_at = (assay_sandbox **)(pod)->sandboxes->pdata, *sandbox;   \
	     sandbox##_at && (sandbox = *sandbox##_at); sandbox##_at++)

struct cluster *cluster_new(struct survey *survey);
void cluster_free(struct cluster *cluster);
struct survey *cluster_survey(const struct cluster *cluster);

/* Offers a resource to the parts. True if one of them has read it. */
bool cluster_take(struct cluster *cluster, const struct capture_item *item);

/* A new pod with no containers yet, which the cluster owns. */
struct cluster_pod *cluster_add_pod(struct cluster *cluster, const struct capture_item *item,
				    const struct kube_pod *found);

/* Applies the parts, and emits each sandbox. */
bool cluster_finish(struct cluster *cluster, GError **error);

/* A new array of every const struct cluster_kind * that is read, the workloads' included. */
GPtrArray *cluster_kinds(void);

/* How much there is of a kind in a namespace. NULL stands for the whole cluster, and what is said
 * of that holds for each namespace of which nothing is said. */
void cluster_set_coverage(struct cluster *cluster, const char *group, const char *kind,
			  const char *space, enum cluster_coverage coverage);
enum cluster_coverage cluster_coverage(const struct cluster *cluster, const char *group,
				       const char *kind, const char *space);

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
void cluster_cite(assay_sandbox *sandbox, const struct assay_place *place);

#endif
