/* What the containers of a pod can reach through each other. */
#ifndef COMMON_SURVEY_POD_SIBLINGS_H
#define COMMON_SURVEY_POD_SIBLINGS_H

#include "cluster.h"

/* A new set of the containers that a debug container has joined; NULL if there are none. */
json_t *pod_siblings_targeted(const json_t *spec);

struct pod_sharing *pod_siblings_note(const struct reader *reader, const json_t *spec,
				      const struct kube_container *container,
				      const json_t *targeted);
void pod_sharing_free(struct pod_sharing *sharing);

/* Call it when all else is known of the containers. */
void pod_siblings_doubt(const struct cluster_pod *pod);

#endif
