/* Building the data of admission.rule records. Each engine's reader adds them to an array. */
#ifndef ADMISSION_RULE_H
#define ADMISSION_RULE_H

#include <common/yaml/field.h>

/* Adds a rule that covers nothing yet and whose mode is unknown, and lends it. */
json_t *rule_add(json_t *rules, const char *engine, const char *policy);

void rule_require(json_t *rule, const char *what);

/* Adds a scope as written, with its regular expression, which gets its anchors here. */
void rule_cover(json_t *rule, const char *scope, const char *expression);

/* Notes something that narrows the rule and that cannot be evaluated. */
void rule_condition(json_t *rule, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* As field_get, but a value of the wrong type becomes a condition. */
json_t *rule_field(json_t *rule, const json_t *root, const char *path, enum field_type type);
const char *rule_text(json_t *rule, const json_t *root, const char *path);

/* Adds the keys and identities that are named anywhere within a value. A key that is written out
 * is given by its SHA-256. */
void rule_add_signers(json_t *rule, const json_t *value);

/* Writes the rule's detail, before any caveat that is there. */
void rule_finish(json_t *rule);

/* A regular expression for a glob, in which one "*" is star and more are anything. For g_free. */
char *glob_expression(const char *glob, const char *star);

/* Whether a value is there, and is not null or an empty list or group. */
bool value_given(const json_t *value);

bool containers_read(const json_t *policy, const char *path, json_t *rules, GError **error);
void kyverno_read_policy(const json_t *policy, json_t *rules);
void kyverno_read_image_policy(const json_t *policy, json_t *rules);
void sigstore_read(const json_t *policy, json_t *rules);

#endif
