/* Telling the syntax of a file that is not plain JSON or YAML, and the format that is in it. */
#ifndef RUNTIME_CONFIG_SYNTAXES_H
#define RUNTIME_CONFIG_SYNTAXES_H

#include "formats.h"

/* Of a file in TOML, or in JSON with comments. */
#define SETTINGS_SIZE_LIMIT (4 * ASSAY_MIB)

/* Parses a file that one of the formats has in a syntax of its own, in TOML or in JSON with
 * comments, and sets *format. NULL, with no error, if the file is to be read as JSON or YAML. named
 * is true if the step says that the file is of the first format. */
struct assay_document *syntaxes_parse(const assay_input *input, const struct format *const *formats,
				      bool named, const struct format **format, GError **error);

/* Of the formats that have layers, the one whose files have this name, or NULL. */
const struct format *syntaxes_format_by_name(const char *path, const struct format *const *formats);

/* The one document in a file of settings. An error starts with its place. */
struct assay_document *syntaxes_parse_settings(const assay_input *input, enum syntax syntax,
					       GError **error);

/* Whether a JSON or YAML value is of this format. */
bool syntaxes_offer(const struct format *format, const json_t *value);

/* A file that is known to be of a format with layers, by its own parser or else in its syntax. */
struct assay_document *syntaxes_parse_layer(const assay_input *input, const struct format *format,
					    GError **error);

#endif
