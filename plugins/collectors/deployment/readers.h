/* The formats. Errors have no place; the caller adds it. */
#ifndef DEPLOYMENT_READERS_H
#define DEPLOYMENT_READERS_H

#include "workers.h"

/* Pods and nodes. Other kinds of resource run nothing themselves, and are passed over. */
bool pods_read(struct workers *workers, const struct capture_item *item, GError **error);

/* Docker's and podman's inspect output, for a container or an image. */
bool engine_recognises(const json_t *value);
bool engine_read(struct workers *workers, const struct capture_item *item, GError **error);

#endif
