/* The settings that Docker, podman and Compose write in the same way. NULL means not set. */
#ifndef RUNTIME_CONFIG_ENGINE_H
#define RUNTIME_CONFIG_ENGINE_H

#include <assay/json.h>

/* USER[:GROUP], by name or number. An empty one is root. */
void engine_set_user(json_t *container, const char *user);

/* The mode of "pid" or "ipc"; of the network. */
void engine_set_namespace(json_t *container, const char *fact, const char *mode);
void engine_set_network(json_t *container, const char *mode);

/* Decides "no_new_privileges" and "syscall_filter" from a list of security options. */
void engine_set_security(json_t *container, const json_t *options);

/* A mount written as [SOURCE:]TARGET[:OPTIONS]. */
struct engine_bind {
	char **parts;	    /* private */
	const char *source; /* NULL for an anonymous volume */
	const char *target;
	bool read_only;
	bool named; /* the source is a volume, not a path */
};

struct engine_bind engine_bind_parse(const char *text);
void engine_bind_clear(struct engine_bind *bind);
#define engine_autobind __attribute__((cleanup(engine_bind_clear)))

#endif
