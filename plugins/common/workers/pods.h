/* Which images the pods of a cluster run. Errors have no place; the caller adds it. */
#ifndef COMMON_WORKERS_PODS_H
#define COMMON_WORKERS_PODS_H

#include "workers.h"

/* Pods and nodes. Other kinds of resource run nothing themselves, and are passed over. */
bool pods_read(struct workers *workers, const struct capture_item *item, GError **error);

#endif
