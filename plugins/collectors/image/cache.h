/* The indexes of layers that were read before, in a folder that runs share. The cache only saves
 * time: whatever goes wrong with it, the layer is read again. */
#ifndef IMAGE_CACHE_H
#define IMAGE_CACHE_H

#include "layer.h"

typedef struct cache cache;

/* NULL if folder is NULL or cannot be used. limit is in bytes. Threads may share the cache. */
cache *cache_open(const char *folder, guint64 limit);

/* Removes the entries that were used longest ago, until the rest are within the limit. */
void cache_close(cache *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cache, cache_close)

/* The path of a layer's entry, for g_free. digest may be NULL. */
char *cache_slot(const cache *self, const char *digest, const char *diff_id);

/* Takes a slot's lock without waiting. Returns false only if another holds it. *lock is then -1,
 * as it is where locks do not work. */
bool cache_lock(const char *slot, int *lock);
void cache_unlock(const char *slot, int lock);

/* An index, with the digest of the blob that it was made from, for g_free; or NULL. */
struct layer *cache_load(const char *slot, char **blob_digest);
void cache_store(const char *slot, const struct layer *layer, const char *blob_digest);

#endif
