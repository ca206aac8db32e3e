/* What shows that a network plugin enforces policies. The API server stores them regardless. */
#ifndef NETWORK_ENFORCERS_H
#define NETWORK_ENFORCERS_H

#include "policy.h"

/* Each set of dialects has a bit for each enum dialect. */
struct enforcers {
	GHashTable *nodes;  /* the dialects that are shown to be enforced on each node */
	unsigned somewhere; /* and on any */
	unsigned installed; /* the dialects that the plugins which were seen can enforce */

	/* From Cilium's ConfigMap. */
	bool cilium_off, cilium_always, cilium_only;
	struct assay_place cilium_place;
};

void enforcers_init(struct enforcers *enforcers);
void enforcers_clear(struct enforcers *enforcers);

/* Is offered every resource. Returns true if it has read all that matters of one. */
bool enforcers_take(struct enforcers *enforcers, struct cluster *cluster,
		    const struct capture_item *item);

/* The dialects that are shown to be enforced where a pod runs. */
unsigned enforcers_of(const struct enforcers *enforcers, const struct cluster_pod *pod);

#endif
