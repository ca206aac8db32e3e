/* Capabilities, seccomp profiles and the masks on /proc, which several formats write alike. */
#ifndef COMMON_SURVEY_CONFINEMENT_H
#define COMMON_SURVEY_CONFINEMENT_H

#include "reader.h"

/* Privileged mode also gives every capability, turns seccomp off and unmasks /proc. */
void confinement_set_privileged(struct reader *reader, bool privileged);

/* A capability's name in capitals, without CAP_. For g_free. */
char *capability_name(const char *written);

void confinement_add_capabilities(struct reader *reader, const json_t *names);

/* Adds the capabilities that engines grant by default, less those in drop. Kubernetes runtimes put
 * CAP_ before each name, so there it is literal: "CAP_KILL" drops nothing. */
void confinement_add_defaults(struct reader *reader, const json_t *drop, bool literal);

/* Decides the filter from a seccomp profile in the OCI or Docker layout. */
extern const struct assay_field_rule seccomp_fields[];
void confinement_read_seccomp(struct reader *reader, const json_t *profile);

/* Whether lists of masked and read-only paths cover the files through which root controls the
 * kernel. */
bool confinement_covers_kernel(const json_t *masked, const json_t *read_only);

/* Casts the doubts that a runtime's name calls for. Call it before the facts are read. name may
 * be NULL. */
void confinement_read_runtime(struct reader *reader, const char *name);

/* Sets the isolation that a runtime's name stands for, or doubts it if the name is unfamiliar. */
void confinement_set_runtime(assay_sandbox *sandbox, const char *name);

/* The annotations that runtimes, device plugins and common admission hooks act on. */
extern const struct assay_field_rule annotation_fields[];

#endif
