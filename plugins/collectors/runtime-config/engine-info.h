/* What "docker info" and "podman info" say of an engine's defaults, which "inspect" leaves out. */
#ifndef RUNTIME_CONFIG_ENGINE_INFO_H
#define RUNTIME_CONFIG_ENGINE_INFO_H

#include <common/survey/reader.h>

struct engine_setting {
	enum {
		ENGINE_UNSAID,
		ENGINE_NO,
		ENGINE_YES
	} answer;
	int line;
	const char *field;
};

struct engine {
	bool podman;
	char *file;
	char *folder;	  /* the start of the paths of its containers' files, or NULL */
	char *runtime;	  /* the default, or NULL */
	json_t *runtimes; /* what Docker runs for each name, or NULL */
	struct engine_setting default_runtime; /* only its place */
	struct engine_setting rootless, remaps_users, no_new_privileges, filters_calls;
	struct engine_setting limits_memory, limits_processes;
};

void engine_free(void *engine);

/* Whether a file seems to hold such output, and so should be read before the others. */
bool engine_info_is_in(const char *path);

/* Whether the text is what "docker info" prints for a person, which is not read. */
bool engine_info_is_prose(const char *text);

bool engine_info_recognises(const json_t *value);
bool engine_info_read(struct survey *survey, const struct capture_item *item, GError **error);

/* The engine that keeps a container's file at this path, which may be NULL. NULL if there is none,
 * or if several could be it and they differ. */
const struct engine *engine_find(const struct survey *survey, bool podman, const char *path);

void engine_cite(struct reader *reader, const struct engine *engine,
		 const struct engine_setting *setting);

#endif
