/* Label selectors, and the "select" option, which says which workloads are the agents' sandboxes.
 */
#ifndef COMMON_KUBE_SELECT_H
#define COMMON_KUBE_SELECT_H

#include <assay/step.h>

#define KUBE_SELECT_OPTION                                                                         \
	{                                                                                          \
		"select", ASSAY_GROUP, 0,                                                          \
			"the workloads to judge, by \"namespace\", \"labels\" and \"container\""   \
	}

/* Whether a value is a LabelSelector that Kubernetes would accept, with no other field. */
bool kube_selector_is_sound(const json_t *selector);

/* Whether labels fit a sound selector. */
bool kube_selector_fits(const json_t *selector, const json_t *labels);

typedef struct kube_selection kube_selection;

/* From the step's settings. Without the option, everything is selected. NULL if it is wrong. */
kube_selection *kube_selection_new(assay_step *step, GError **error);
void kube_selection_free(kube_selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kube_selection, kube_selection_free)

/* Each counts what it leaves out. space is NULL if the manifest names none: such a pod could be put
 * in any namespace, so only its labels can leave it out. A debug container is always selected. */
bool kube_selects_pod(kube_selection *selection, const char *workload, const char *space,
		      const json_t *labels);
bool kube_selects_container(kube_selection *selection, const char *name, const char *role);

/* Lists what was left out as unexamined. False if that was everything. */
bool kube_selection_finish(const kube_selection *selection, GError **error);

#endif
