/* What surrounds a sandbox: the kernel that it calls, the ways round it, and its cluster. */
#ifndef RUNTIME_PLATFORM_H
#define RUNTIME_PLATFORM_H

#include "rule.h"

/* Whether the configuration shows, without anyone's word, that it has a kernel of its own. */
bool has_own_kernel(const assay_sandbox *sandbox);

struct answer judge_kernel(const struct subject *subject, const struct rule *rule);

/* For a list that must be empty. */
struct answer judge_list(const struct subject *subject, const struct rule *rule);
struct answer judge_bypasses(const struct subject *subject, const struct rule *rule);

/* A new object of the records that show a privileged pod being refused, by namespace. One that
 * names none is under "", and also under the namespace of the sandboxes if they have just one. */
json_t *refusals_load(assay_step *step);

/* Lets a refusal in the sandbox's namespace replace what its configuration shows. */
void refusals_apply(const json_t *refusals, const assay_sandbox *sandbox, struct answer *answer);

/* For when no sandbox is configured. */
void refusals_emit_checks(assay_step *step, const json_t *refusals);

#endif
