/* Which images an engine's containers run. Errors have no place; the caller adds it. */
#ifndef DEPLOYMENT_ENGINE_H
#define DEPLOYMENT_ENGINE_H

#include <common/workers/workers.h>

/* Docker's and podman's inspect output, for a container or an image. */
bool engine_recognises(const json_t *value);
bool engine_read(struct workers *workers, const struct capture_item *item, GError **error);

#endif
