/* What a workload is allowed to do: its user, its capabilities and its limits. */
#ifndef RUNTIME_PRIVILEGES_H
#define RUNTIME_PRIVILEGES_H

#include "rule.h"

struct answer judge_flag(const struct subject *subject, const struct rule *rule);
struct answer judge_user(const struct subject *subject, const struct rule *rule);
struct answer judge_privileged(const struct subject *subject, const struct rule *rule);
struct answer judge_capabilities(const struct subject *subject, const struct rule *rule);
struct answer judge_root(const struct subject *subject, const struct rule *rule);
struct answer judge_limits(const struct subject *subject, const struct rule *rule);

/* Why the workload may be able to act as the host. The detail is NULL if nothing shows that. */
struct answer control_of_host(const assay_sandbox *sandbox);

/* The mount of a container engine's socket, or NULL. */
const struct assay_item *engine_socket(const assay_sandbox *sandbox);

/* Another process's files, variables and sockets are within reach through /proc. */
bool sees_other_processes(const assay_sandbox *sandbox);

#endif
