/* The formats, one to a file. Adding one takes that file and a line in survey.c. */
#ifndef RUNTIME_CONFIG_FORMATS_H
#define RUNTIME_CONFIG_FORMATS_H

#include "reader.h"

struct format {
	const char *name;

	/* For a syntax other than JSON or YAML: a new value from a file's bytes. NULL, with no
	 * error, if they are not of this format; named is true if the step says that they are. */
	json_t *(*parse)(const assay_input *input, bool named, GError **error);

	bool (*recognises)(const json_t *value);

	/* The field table of the whole format, and then that of its options, if it has any. */
	const struct assay_field_rule *const *tables;

	/* Emits each sandbox in the item. An error has no place; the caller adds it. */
	bool (*read)(struct survey *survey, const struct capture_item *item, GError **error);

	/* Globs for the files in which "assay review" looks for it, such as "*.yaml". One with a
	 * slash, such as ".codex/config.toml", is matched against the end of the path. */
	const char *const *file_names;
};

#define FORMAT_TABLES(...) ((const struct assay_field_rule *const[]){ __VA_ARGS__, NULL })

extern const struct format bwrap_format, compose_format, docker_format, oci_format, pod_format,
	podman_format;

/* All of them, and then NULL. The first that recognises an item reads it. */
extern const struct format *const all_formats[];

#endif
