/* The option "layers": several files of one product, read as one sandbox. */
#ifndef RUNTIME_CONFIG_LAYERS_H
#define RUNTIME_CONFIG_LAYERS_H

#include <common/survey/survey.h>

#define LAYERS_LIMIT 64

/* A layer that cannot be read fails the step and gives no sandbox, since it could undo what the
 * others say. */
void layers_read(struct survey *survey, const json_t *paths);

#endif
