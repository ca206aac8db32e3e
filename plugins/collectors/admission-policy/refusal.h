/* Finds refusals of images in what runtimes and admission webhooks say. */
#ifndef ADMISSION_REFUSAL_H
#define ADMISSION_REFUSAL_H

#include <assay/json.h>

/* A new array of the data of admission.refusal records, each also with its "line" in the text. */
json_t *refusals_in_text(const char *text);

/* The same for a Kubernetes event. */
json_t *refusals_in_event(const json_t *event);

/* The same for "admission.pod-refusal": pods that Kubernetes itself refused. */
json_t *pod_refusals_in_text(const char *text);
json_t *pod_refusals_in_event(const json_t *event);

#endif
