/* The kinds of network policy that are evaluated. */
#ifndef NETWORK_KINDS_H
#define NETWORK_KINDS_H

#include "policy.h"

#define CALICO "projectcalico.org"
#define CALICO_STORE "crd." CALICO

/* NetworkPolicy, and then the SandboxTemplate from which agent-sandbox makes one. */
extern const struct policy_kind network_policy_kind, template_kind;

extern const struct policy_kind admin_policy_kind, baseline_policy_kind, cluster_policy_kind;
extern const struct policy_kind cilium_kind, cilium_clusterwide_kind;

/* Calico has each of its kinds in two groups. It keeps them in the second, and its own API server
 * shows them in the first. Tiers and sets of addresses are read as policies that govern nothing. */
extern const struct policy_kind calico_kinds[2], calico_global_kinds[2], calico_tier_kinds[2],
	calico_set_kinds[2], calico_global_set_kinds[2];

/* Gives Calico's policies their tiers and the addresses of the sets that they select. spaces has
 * the labels of each namespace. */
void calico_join(struct cluster *cluster, const GPtrArray *policies, const json_t *spaces);

#endif
