/* A pod as the cluster knows it: where it runs, who controls it, and whether it runs at all. */
#ifndef COMMON_SURVEY_WORKLOADS_H
#define COMMON_SURVEY_WORKLOADS_H

#include "cluster.h"

struct cluster_pod *workloads_new_pod(struct cluster *cluster, const struct capture_item *item,
				      const struct kube_pod *found);
void workloads_free_pod(void *data);

/* It names each pod after its top controller, and lists the idle ones. */
extern const struct cluster_part workloads_part;

#endif
