/* What a dev container takes from the project and the machine around it: variables, Compose files
 * and the workspace. file is the content of its devcontainer.json. */
#ifndef RUNTIME_CONFIG_DEVCONTAINER_PROJECT_H
#define RUNTIME_CONFIG_DEVCONTAINER_PROJECT_H

#include "compose-layers.h"

/* Replaces the variables whose meaning is known on any machine. If there is another, the result
 * still has a "$". For g_free. */
char *devcontainer_resolve(const json_t *file, const char *text);

/* Adds the name in each ${localEnv:NAME} within a value to the sandbox's variables. */
void devcontainer_add_host_variables(struct reader *reader, const json_t *value);

/* Reads the files of "dockerComposeFile" as inputs of the step, and returns the dev container's
 * service, borrowed. It opens nothing outside the project. */
json_t *devcontainer_compose(struct reader *reader, compose_layers *layers, const json_t *file,
			     GError **error);

/* Once the mounts are known: finds the workspace, and whether the definition can be edited. */
void devcontainer_read_workspace(struct reader *reader, const json_t *file);

#endif
