/* What the commands of a RUN instruction bring in. Any program not known to bring in nothing is a
 * doubt. */
#ifndef RECIPE_COMMANDS_H
#define RECIPE_COMMANDS_H

#include "fetch.h"

/* Adds to the inputs of the state's present RUN. The script's scope is only read. */
void commands_examine_script(const struct script *script, fetches *state);

/* The exec form. The script gives all but its text. */
void commands_examine_argv(const GPtrArray *argv, const struct script *script, fetches *state);

#endif
