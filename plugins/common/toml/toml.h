/* TOML as a document with its lines. This needs the yaml library. */
#ifndef COMMON_TOML_H
#define COMMON_TOML_H

#include <assay/yaml.h>

#define TOML_SIZE_LIMIT (4 * ASSAY_MIB)
#define TOML_KEY_PARTS_LIMIT 32

/* Whether the first line that is no comment is a table's header, or a key with an equals sign. */
bool toml_starts(const char *text);

/* From decoded text. Dates and times arrive as text, and so do inf and nan. Errors start with
 * NAME:LINE, and never quote a value. */
struct assay_document *toml_parse(const char *text, const char *name, GError **error);

#endif
