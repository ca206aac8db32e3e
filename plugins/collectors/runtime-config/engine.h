/* The settings that Docker, podman and Compose write in the same way. NULL means not set, and an
 * engine is NULL unless its "info" was supplied. */
#ifndef RUNTIME_CONFIG_ENGINE_H
#define RUNTIME_CONFIG_ENGINE_H

#include "engine-info.h"

/* Decides "root" if the engine keeps the host's root from every container, and returns whether it
 * does. userns is the container's own mode. */
bool engine_confines_users(struct reader *reader, const struct engine *engine, const char *userns);

/* Sets the isolation, and casts the doubts that the runtime calls for. Call it before the other
 * facts are read. Without a name it is the engine's default, and without an engine that is runc. */
void engine_set_runtime(struct reader *reader, const struct engine *engine, const char *name);

/* USER[:GROUP], by name or number. An empty one is root. */
void engine_set_user(struct reader *reader, const char *user, bool may_be_mapped);

/* The mode of the process or IPC namespace; of the network. */
void engine_set_namespace(struct reader *reader, enum assay_fact fact, const char *mode);
void engine_set_network(struct reader *reader, const char *mode);

/* Reads a list of security options, which decide the filter and no-new-privileges. */
void engine_read_security(struct reader *reader, const struct engine *engine,
			  const json_t *options);

/* The same for one option that decides neither. */
void engine_read_security_option(struct reader *reader, const char *option);

/* Unlimited swap puts the memory limit in doubt, and an engine that enforces none voids them. */
void engine_read_swap(struct reader *reader, const json_t *root, const char *path);
void engine_check_limits(struct reader *reader, const struct engine *engine);

/* A volume is whatever the arguments of mount(8) make it. */
struct engine_volume {
	const char *name; /* NULL if it is made for this container alone */
	const char *target;
	bool read_only;
	const char *type, *device, *options;
};

void engine_add_volume(struct reader *reader, const struct engine_volume *volume);

/* A device that is asked for by what it can do: a list of words, or of lists of them. */
void engine_add_requested_device(struct reader *reader, const json_t *abilities);

/* A mount written as [SOURCE:]TARGET[:OPTIONS]. */
struct engine_bind {
	char **parts;	    /* private */
	const char *source; /* NULL for an anonymous volume */
	const char *target;
	const char *options;
	bool read_only;
	bool named; /* the source is a volume, not a path */
};

struct engine_bind engine_bind_parse(const char *text);
void engine_bind_clear(struct engine_bind *bind);
#define engine_autobind __attribute__((cleanup(engine_bind_clear)))

/* What follows the last KEY= in a list with commas, "" for the key alone, or NULL. For g_free. */
char *engine_option(const char *options, const char *key);

#endif
