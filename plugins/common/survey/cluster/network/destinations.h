/* What a pod's egress policies let it reach. */
#ifndef NETWORK_DESTINATIONS_H
#define NETWORK_DESTINATIONS_H

#include "flow.h"

/* A new sandbox that holds only a list of destinations, and the remarks about it. A destination
 * that no rule allows, but none denies either, has no place. */
assay_sandbox *destinations_find(const GArray *chain);

/* Gives that list to a sandbox. A destination without a place gets this one. */
void destinations_give(assay_sandbox *sandbox, const assay_sandbox *found,
		       const struct assay_place *place);

/* For a flow that is to find which rules let traffic to or from any pod through. */
enum truth destinations_match_pods(const struct rule *rule, struct traffic *traffic, void *state);

/* Names the place of the doubt about a link. */
void link_cite(assay_sandbox *sandbox, const struct link *link, enum direction direction);

#endif
