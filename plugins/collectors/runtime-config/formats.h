/* The readers, one to a file. Each emits a "runtime.container" record for every container in an
 * item of its format. Errors have no place; the caller adds it. */
#ifndef RUNTIME_CONFIG_FORMATS_H
#define RUNTIME_CONFIG_FORMATS_H

#include <common/kube/capture.h>
#include <common/kube/kube.h>

bool oci_recognises(const json_t *value);
bool oci_read(const struct capture_item *item, GError **error);

bool inspect_recognises(const json_t *value);
bool inspect_read(const struct capture_item *item, GError **error);

bool compose_recognises(const json_t *value);
bool compose_read(const struct capture_item *item, GError **error);

/* The value is an array of arguments. */
bool bwrap_recognises(const json_t *value);
bool bwrap_read(const struct capture_item *item, GError **error);

/* A new array of the arguments in a file that has them one to a line, ended by NULs or as a shell
 * command. NULL, with no error, if the file is not bwrap's. */
json_t *bwrap_arguments(const assay_input *input, GError **error);

/* This also emits the pod's "runtime.pod" record. */
bool pod_read(const struct capture_item *item, const struct kube_pod *pod, GError **error);

/* The data of that record. */
json_t *pod_extract(const struct kube_pod *pod);

#endif
