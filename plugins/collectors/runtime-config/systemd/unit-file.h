/* The syntax of systemd's unit files, and of what "systemctl show" prints. */
#ifndef RUNTIME_CONFIG_UNIT_FILE_H
#define RUNTIME_CONFIG_UNIT_FILE_H

#include <assay/file.h>
#include <assay/json.h>

#define UNIT_FILE_SIZE_LIMIT (1 * ASSAY_MIB)
#define UNIT_SHOW_SIZE_LIMIT (16 * ASSAY_MIB)

/* Each returns a new list of assignments, which are mappings of "section", "key", "value",
 * "line" and "header", which is the line of the section's name. A line that assigns nothing has an
 * empty key and value. */
json_t *unit_file_parse(const char *text);

/* Here the section is always "", and the units are a list of such lists. */
json_t *unit_show_parse(const char *text);

/* A value's words, without their quotes and escapes. NULL if a quotation does not end, or an escape
 * is not understood. For g_strfreev. */
char **unit_split_words(const char *value);

/* 1 or 0 for systemd's ways of writing true and false; otherwise -1. */
int unit_parse_flag(const char *value);

/* A size such as "512M" or "1.5G" in bytes; otherwise -1. */
double unit_parse_size(const char *value);

#endif
