/* Building a "runtime.container" record, which is the same whatever the format.
 *
 * A fact is a member of the record. Once it is in doubt, a single value is no longer stored for it;
 * a list still grows, since what is in it is known even if the list is not complete.
 */
#ifndef RUNTIME_CONFIG_CONTAINER_H
#define RUNTIME_CONFIG_CONTAINER_H

#include <common/kube/capture.h>
#include <common/yaml/field.h>

json_t *container_new(const char *name, const char *format);

/* Takes the reference to container. */
void container_emit(const struct capture_item *item, json_t *container);

/* Says why a fact is unknown or incomplete. The first reason is kept. */
void container_doubt(json_t *container, const char *fact, const char *why_format, ...)
	G_GNUC_PRINTF(3, 4);
void container_doubt_all(json_t *container, const char *why);
bool container_doubts(const json_t *container, const char *fact);

/* As field_get. A field of the wrong type puts the fact in doubt. */
json_t *container_field(json_t *container, const char *fact, const json_t *root, const char *path,
			enum field_type type);
const char *container_text(json_t *container, const char *fact, const json_t *root,
			   const char *path);
bool container_flag(json_t *container, const char *fact, const json_t *root, const char *path);

void container_set_flag(json_t *container, const char *fact, bool value);
void container_set_text(json_t *container, const char *fact, const char *value);

/* Zero, less than zero and numbers beyond any machine all mean no limit. */
void container_set_limit(json_t *container, const char *fact, double limit);

/* For a user that no namespace maps to another. False, with "root" in doubt, if it is no uid. */
bool container_set_uid(json_t *container, double uid);

/* Privileged mode also gives every capability, and turns seccomp off. Call this after those. */
void container_set_privileged(json_t *container, bool privileged);

/* Capabilities as an engine grants them: its defaults, less drop, with add. */
void container_grant_capabilities(json_t *container, const json_t *add, const json_t *drop);
void container_add_capabilities(json_t *container, const json_t *names);

/* A capability's name in capitals, without CAP_. For g_free. */
char *container_capability_name(const char *written);

/* Decides "syscall_filter" from a seccomp profile in the OCI or Docker layout. */
void container_set_seccomp(json_t *container, const json_t *profile);

/* kind is one of those in the record's schema. target may be NULL. */
void container_add_mount(json_t *container, const char *kind, const char *source,
			 const char *target, bool read_only);

/* Takes NAME or NAME=VALUE and keeps only the name, unless the value is empty. */
void container_add_variable(json_t *container, const char *entry);
void container_add_variables(json_t *container, const json_t *entries);

void container_add_secret(json_t *container, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
