/* Reading one layer: from its blob or the cache, but always holding the blob against its digest. */
#ifndef IMAGE_READING_H
#define IMAGE_READING_H

#include "cache.h"

#include <common/oci/oci.h>

#include <stdatomic.h>

enum reading_state {
	READING_VERIFIED,
	READING_CORRUPT,
	READING_MISSING,
	READING_UNREADABLE,
};

/* What the readings of one image share, across threads. */
struct readings_shared {
	oci_store *store;
	cache *cache; /* may be NULL */
	bool ahead;   /* whether each may have a second thread */
	atomic_llong allowance;
	atomic_ullong bytes_read;
};

struct reading {
	const oci_descriptor *descriptor;
	const char *diff_id;
	enum reading_state state;
	char *problem;	     /* unless it is verified */
	struct layer *layer; /* if it is */
};

/* Sets the state. Unless patient, it returns false at once if another process is reading the same
 * layer into the cache. */
bool reading_run(struct reading *reading, struct readings_shared *shared, bool patient);

void reading_free(struct reading *reading);

#endif
