/* Which other sandboxes each pod can reach. */
#ifndef NETWORK_NEIGHBOURS_H
#define NETWORK_NEIGHBOURS_H

#include "groups.h"

/* Gives the list to the sandboxes of each group that is not on the host's network. */
void neighbours_give(struct cluster *cluster, const struct groups *groups);

#endif
