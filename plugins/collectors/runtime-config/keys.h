/* A quick look at a file's keys, which spares most files the parser. */
#ifndef RUNTIME_CONFIG_KEYS_H
#define RUNTIME_CONFIG_KEYS_H

#include "formats.h"

struct keys;

/* Gathers the keys of all the formats. */
struct keys *keys_new(void);
void keys_free(struct keys *keys);
typedef struct keys keys_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(keys_t, keys_free)

/* Notes which of them a text has, in place of the last text's. A key is a word before ":", "=", "{"
 * or "]", at any depth, so this works for each syntax, and for a file with a syntax error. */
void keys_scan(struct keys *keys, const char *text);

/* Whether that text has all the keys of one of the format's sets. False if it has no sets. */
bool keys_suggest(const struct keys *keys, const struct format *format);

#endif
