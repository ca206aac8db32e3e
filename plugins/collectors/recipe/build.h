/* Follows a Dockerfile as a builder would, to find its stages and what each takes from outside. */
#ifndef RECIPE_BUILD_H
#define RECIPE_BUILD_H

#include "dockerfile.h"

#include <assay/json.h>

#define BUILD_STAGE_LIMIT 1000

/* Gives a new object with the data of the records, less their "recipe":
 *
 *   {"recipe": {...}, "stages": [...], "inputs": [...], "doubts": [{"line", "what": [...],
 * "used"}]}
 *
 * arguments, an object of strings, and target may be NULL. Errors start with name. */
json_t *build_follow(const dockerfile *file, const char *name, const json_t *arguments,
		     const char *target, GError **error);

#endif
