/* A Compose project that is put together from several places: files that are laid over one another,
 * and settings that were written in another format. Every value remembers where it came from. */
#ifndef RUNTIME_CONFIG_COMPOSE_LAYERS_H
#define RUNTIME_CONFIG_COMPOSE_LAYERS_H

#include <common/survey/reader.h>

/* In the source of a mount, this stands for the project's folder. */
#define PROJECT_FOLDER "/<project>"

typedef struct compose_layers compose_layers;

/* The reader is borrowed, and is the one that reads the result. */
compose_layers *compose_layers_new(struct reader *reader);
void compose_layers_free(compose_layers *layers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(compose_layers, compose_layers_free)

/* Merges a file as "docker compose -f" does. Its relative paths start in folder, which is itself
 * relative to the project. Errors start with their place. */
bool compose_layers_add_file(compose_layers *layers, const assay_input *input, const char *folder,
			     GError **error);

/* The whole project so far, borrowed. */
json_t *compose_layers_root(const compose_layers *layers);

/* These take the reference to value, which comes from the field that the reader last cited. The
 * first returns it, borrowed. The second makes the list if there is none. */
json_t *compose_layers_set(compose_layers *layers, json_t *mapping, const char *key, json_t *value);
void compose_layers_append(compose_layers *layers, json_t *mapping, const char *key, json_t *value);

/* Adds a mount of type "bind" or "volume", in place of any with the same target. */
void compose_layers_mount(compose_layers *layers, json_t *service, const char *type,
			  const char *source, const char *target, bool read_only);

/* Reads one service into the reader's sandbox. */
void compose_layers_read(compose_layers *layers, const char *key);

#endif
