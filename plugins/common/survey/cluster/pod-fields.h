/* The field tables of a Kubernetes pod. */
#ifndef COMMON_SURVEY_POD_FIELDS_H
#define COMMON_SURVEY_POD_FIELDS_H

#include "../reader.h"
#include "pod-extract.h"

/* What an unknown field doubts, by where it lies. */
#define CREDENTIALS (ASSAY_FACT_SECRETS | ASSAY_FACT_CLUSTER_RIGHTS)
#define SECURITY (FACTS_PRIVILEGES | ASSAY_FACT_READ_ONLY_ROOT | POD_SECURITY)
#define CONTAINER                                                                                  \
	(ASSAY_FACTS_ALL | ASSAY_FACT_CLUSTER_RIGHTS | POD_SECURITY | POD_PORTS | POD_PROBES)
#define EVERYTHING (CONTAINER | POD_NAMESPACES | POD_VOLUMES)

extern const struct assay_field_rule pod_container_fields[], pod_holder_fields[],
	pod_metadata_fields[], pod_spec_fields[], pod_volume_fields[];

#endif
