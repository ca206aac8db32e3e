/* What a Compose service is given: the networks, volumes and secrets that the top of its file
 * defines, and its devices and variables. */
#ifndef RUNTIME_CONFIG_COMPOSE_RESOURCES_H
#define RUNTIME_CONFIG_COMPOSE_RESOURCES_H

#include <common/survey/reader.h>

void compose_read_network(struct reader *reader, const json_t *service, const json_t *file);
void compose_read_files(struct reader *reader, const json_t *service, const json_t *file);
void compose_read_secrets(struct reader *reader, const json_t *service, const json_t *file);

/* Whether a mount's source is the project's folder, or one above it: ".", "../.." and so on. */
bool compose_holds_project(const char *source);

/* Once the mounts are known: notes whether the service can edit the file that defines it. */
void compose_read_bypasses(struct reader *reader);

#endif
