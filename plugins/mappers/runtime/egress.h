/* Where a sandbox can connect: by its list of destinations if it has one, or else by its network.
 */
#ifndef RUNTIME_EGRESS_H
#define RUNTIME_EGRESS_H

#include "rule.h"

struct answer judge_egress(const struct subject *subject, const struct rule *rule);
struct answer judge_internal_network(const struct subject *subject, const struct rule *rule);

/* Whether the sandbox has this list, whole or in part. */
bool egress_is_listed(const assay_sandbox *sandbox, enum assay_fact list);

/* The answer for a sandbox without the list, with the rule's words for a closed or shared network.
 */
struct answer egress_judge_network(const assay_sandbox *sandbox, const struct rule *rule,
				   enum assay_fact list);

/* The first of its destinations that may be on the same machine or an internal network, or NULL. */
const struct assay_item *egress_first_nearby(const assay_sandbox *sandbox);

#endif
