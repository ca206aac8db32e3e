/* A copy of one container of a workload's pod: confined as that is, but doing none of its work. */
#ifndef COMMON_POD_COPY_H
#define COMMON_POD_COPY_H

#include <common/pod-copy/kubectl.h>

/* The label whose value is the copy's own name. */
#define POD_COPY_LABEL "assay-copy"

/* Reads the workload, which is KIND/NAME or a pod's name, and returns a Pod of the given name.
 * container may be NULL if the pod has only one. */
json_t *pod_copy_make(const struct kubectl *kubectl, const char *workload, const char *container,
		      const char *name, GError **error);

/* Readies a copy to be started. Fails if a Service would send it traffic all the same. */
bool pod_copy_set_apart(const struct kubectl *kubectl, json_t *pod, GError **error);

#endif
