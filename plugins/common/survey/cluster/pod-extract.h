/* The "runtime.pod" record: what the Pod Security Standards read of a pod. */
#ifndef COMMON_SURVEY_POD_EXTRACT_H
#define COMMON_SURVEY_POD_EXTRACT_H

#include <assay/yaml.h>
#include <common/kube/kube.h>

/* The parts of a pod that those standards judge. Its field table has these beside the facts. */
enum pod_part {
	POD_NAMESPACES = 1 << 24,
	POD_SECURITY = 1 << 25,
	POD_VOLUMES = 1 << 26,
	POD_PORTS = 1 << 27,
	POD_PROBES = 1 << 28,
};

json_t *pod_extract(const struct kube_pod *pod, const char *workload);

/* Adds the file, and the line of each field that the extract has kept. */
void pod_extract_locate(json_t *extract, const struct kube_pod *pod, const char *file,
			struct assay_document *document);

/* Notes in the record that a field which is not known lies in some parts. If the owner has set it
 * aside, passes there are stated; otherwise they are withheld. */
void pod_extract_doubt(json_t *extract, unsigned parts, const char *sentence, bool set_aside);

#endif
