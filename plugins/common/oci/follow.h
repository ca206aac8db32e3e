/* The images that running containers name, for a step that has "follow" in place of "ref". */
#ifndef OCI_FOLLOW_H
#define OCI_FOLLOW_H

#include "oci.h"

/* A row for the option table. The plugin must consume "deployment.container". */
#define OCI_FOLLOW_OPTION                                                                          \
	{                                                                                          \
		"follow", ASSAY_STRING, ASSAY_MANY | ASSAY_CONSUMING,                              \
			"Globs of HOST/REPOSITORY, from which each running digest may be fetched"  \
	}

struct oci_followed {
	oci_ref *ref;	/* by digest, in a registry */
	char *platform; /* of the workers that run it, or NULL */
};

bool oci_follows(const assay_step *step);

/* Validates the option, if it is set. */
bool oci_follow_check(const assay_step *step, GError **error);

/* A new array of the distinct struct oci_followed that the globs allow. What runs outside them is
 * reported as unexamined. Without by_platform, no platform is given. */
GPtrArray *oci_follow(assay_step *step, bool by_platform);

#endif
