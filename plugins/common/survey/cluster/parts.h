/* The subjects of a cluster that rest on stored resources. */
#ifndef COMMON_SURVEY_PARTS_H
#define COMMON_SURVEY_PARTS_H

#include "stored.h"

/* The rows with which the table of every resource starts. */
#define RESOURCE_FIELDS                                                                            \
	ASSAY_FIELD_READ("apiVersion", "kind", "metadata"),                                        \
		ASSAY_FIELD_IRRELEVANT("It says what came of the rest", "status")

extern const struct cluster_part accounts_part, admission_part, agent_sandbox_part, limits_part,
	network_part, rights_part, runtime_class_part, storage_part;

/* The label by which a SandboxTemplate's policy selects its pods, and its value for a name. */
#define AGENT_SANDBOX_TEMPLATE_LABEL "agents.x-k8s.io/sandbox-template-ref-hash"
json_t *agent_sandbox_hash(const char *name);

/* What agent-sandbox's controllers change in a pod template before it is selected or judged. */
void agent_sandbox_adjust(struct cluster_pod *pod, const json_t *resource);

/* As cluster_has_field, for the kinds of network policy. */
bool network_has_field(const char *const *path);

/* The rows for a PersistentVolumeClaim's spec. */
extern const struct assay_field_rule claim_spec_fields[];

/* Whether this is what a kubelet's /configz gives. */
bool limits_is_configz(const json_t *value);

/* A quantity such as "512Mi" or "1e9"; less than zero if it is none. */
double kube_quantity(const json_t *value);

#endif
