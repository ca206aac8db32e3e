/* How old a capture of running sandboxes may be. A manifest has no times, and so no age. */
#ifndef RUNTIME_CONFIG_CAPTURE_TIME_H
#define RUNTIME_CONFIG_CAPTURE_TIME_H

#include <common/kube/capture.h>

/* times maps the id of each input to the latest start of a sandbox in it. */
void capture_time_note(json_t *times, const struct capture_item *item);

/* Emits a "runtime.capture" record for each. */
void capture_time_emit(assay_step *step, json_t *times);

#endif
