/* Kubernetes resources that hold no pod. Those known to start none lie outside the conclusion; any
 * other may stand for pods that are missing. */
#ifndef COMMON_SURVEY_OTHER_KINDS_H
#define COMMON_SURVEY_OTHER_KINDS_H

#include "../reader.h"

void other_kinds_note(struct survey *survey, const struct capture_item *item);

/* Reports those of one file, and forgets them. */
void other_kinds_report(struct survey *survey, const char *file);

/* Whether a resource without a pod template names an image all the same. */
bool other_kinds_may_run(const json_t *resource);

/* Kustomize knows its file by name, so the file need not have a kind. */
bool other_kinds_is_kustomization(const char *path);

#endif
