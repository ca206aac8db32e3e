/* Typed access to Jansson values. Every reader accepts NULL, and treats a value of the wrong type
 * as absent. Every writer escapes bytes that are not UTF-8, where Jansson would drop the field. */
#ifndef ASSAY_JSON_H
#define ASSAY_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Loops over an array's items, declaring item. */
#define assay_json_each(item, array)                                                               \
	for (size_t item##_index = 0, item##_going = 1; item##_going; item##_going = 0)            \
		for (json_t *item##_array = (json_t *)(array), *(item) = NULL;                     \
		     ((item) = json_array_get(item##_array, item##_index)); item##_index++)

/* If an integer does not fit 64 bits, read every number as a real and do not refuse. */
#define ASSAY_JSON_BIG_NUMBERS 0x1U

/* Parses decoded text, refusing duplicate keys. Errors give name and the line. */
json_t *assay_json_parse(const char *text, size_t length, const char *name, unsigned flags,
			 GError **error);

/* Compact text in insertion order, or indented with JSON_INDENT(n) as flags. For g_free. */
char *assay_json_dump(const json_t *value, size_t flags);

/* The value at an RFC 6901 pointer such as "/spec/containers/0", borrowed. */
json_t *assay_json_at(const json_t *value, const char *pointer);

const char *assay_json_string_at(const json_t *value, const char *pointer);
const char *assay_json_string(const json_t *object, const char *key);
const char *assay_json_string_or(const json_t *object, const char *key, const char *fallback);
bool assay_json_integer(const json_t *object, const char *key, gint64 *value);
bool assay_json_boolean(const json_t *object, const char *key, bool *value);
bool assay_json_true(const json_t *object, const char *key);

/* Whether the member is this string; whether the array holds this string. */
bool assay_json_is(const json_t *object, const char *key, const char *text);
bool assay_json_holds(const json_t *array, const char *text);

/* An array's strings as a NULL-terminated list. Free only the list, with g_free. */
const char **assay_json_strings(const json_t *array);
char *assay_json_join(const json_t *array, const char *separator);

/* The first few of an array's strings or an object's keys, as "a, b, c and 4 more". For g_free. */
char *assay_json_some(const json_t *names);

/* A new string from which the bytes can be had back, as a file's name needs. NULL gives NULL. */
json_t *assay_json_text(const char *bytes);

/* A new string. This and the writers below keep valid UTF-8 just as it is. */
json_t *assay_json_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A new array from a NULL-terminated list, which may itself be NULL. */
json_t *assay_json_list(const char *const *texts);

/* A NULL text leaves the member out, as an unknown field must be. */
void assay_json_set(json_t *object, const char *key, const char *text);
void assay_json_append(json_t *array, const char *text);
void assay_json_append_once(json_t *array, const char *text);

/* Shares the member of that name, if there is one. */
void assay_json_copy(json_t *to, const json_t *from, const char *key);

/* The member, borrowed; first made with json_array or json_object if it is absent. */
json_t *assay_json_ensure(json_t *object, const char *key, json_t *(*make)(void));

/* The key of an object that takes the fewest edits to reach from word; NULL if it has none. */
const char *assay_json_nearest_key(const json_t *object, const char *word);

#endif
