/* What the name of an environment variable says of its value. */
#ifndef COMMON_VARIABLES_H
#define COMMON_VARIABLES_H

#include <stdbool.h>

/* Every name of a secret has one of these in it, in capitals or not. */
#define VARIABLE_SECRET_STEMS "TOKEN", "SECRET", "PASS", "CREDENTIAL", "KEY"

bool variable_names_a_secret(const char *name);

#endif
