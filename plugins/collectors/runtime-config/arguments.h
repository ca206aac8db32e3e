#ifndef RUNTIME_CONFIG_ARGUMENTS_H
#define RUNTIME_CONFIG_ARGUMENTS_H

#include <assay/yaml.h>

/* A list of the arguments in a file that has them one to a line, ended by NULs or as a shell
 * command. NULL, with no error, if the file is not bwrap's. If it is named as such, any program may
 * start it. */
struct assay_document *arguments_parse(const assay_input *input, bool named, GError **error);

/* The same for a command of one of these programs, whose names may end in a version. */
struct assay_document *arguments_parse_with(const char *const *programs, const assay_input *input,
					    bool named, GError **error);

bool arguments_are_bwraps(const json_t *value);

#endif
