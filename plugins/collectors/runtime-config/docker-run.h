/* The options of "docker run", read as the settings of the Compose service that they amount to. A
 * "$" in one is a variable whose value is not known. */
#ifndef RUNTIME_CONFIG_DOCKER_RUN_H
#define RUNTIME_CONFIG_DOCKER_RUN_H

#include "compose-layers.h"

/* The options that are not read as they are in podman's CreateCommand. */
extern const struct assay_field_rule docker_run_options[];

struct docker_run {
	struct reader *reader;
	compose_layers *layers;
	json_t *service;
};

/* Applies one option, such as "--mount", that comes from the field last cited. */
void docker_run_apply(const struct docker_run *run, const char *name, const char *value);

/* The first applies a list of options. The second adds what a service cannot say, and is for when
 * the service has been read. written is the list in the document, from which words was made. */
void docker_run_read(const struct docker_run *run, const json_t *written, const json_t *words);
void docker_run_finish(struct reader *reader, const json_t *written, const json_t *words);

#endif
