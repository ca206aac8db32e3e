/* Reading a configuration in which an unset field has a default, so that a field of the wrong type
 * must not be taken for an unset one. */
#ifndef COMMON_YAML_FIELD_H
#define COMMON_YAML_FIELD_H

#include <assay/json.h>

enum field_type {
	FIELD_FLAG,
	FIELD_NUMBER, /* a whole one, for json_number_value: it may be a real */
	FIELD_TEXT,
	FIELD_LIST,
	FIELD_TEXTS, /* a list of text */
	FIELD_GROUP,
	FIELD_GROUPS, /* a list of groups */
};

/* The value at a path of keys such as "spec.hostPID", borrowed; the root itself for "". NULL if it
 * is absent or null. If it, or a group on the way, has the wrong type, the result is NULL and
 * *mistyped is set; it is never cleared. */
json_t *field_get(const json_t *root, const char *path, enum field_type type, bool *mistyped);

/* "true or false", "a list" and so on. */
const char *field_type_name(enum field_type type);

#endif
