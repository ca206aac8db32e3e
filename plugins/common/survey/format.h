/* What describes a format to the survey. */
#ifndef COMMON_SURVEY_FORMAT_H
#define COMMON_SURVEY_FORMAT_H

#include "reader.h"

/* What a format's files are written in, unless it has a parser of its own. */
enum syntax {
	SYNTAX_JSON_OR_YAML,
	SYNTAX_COMMENTED_JSON, /* those, or JSON with comments and trailing commas */
	SYNTAX_TOML,
};

struct held;

struct format {
	const char *name;

	/* For a syntax of its own: a document from a file's bytes, made with assay_document_new.
	 * NULL, with no error, if they are not of this format; named is true if the step says that
	 * they are. An error starts with its place. */
	struct assay_document *(*parse)(const assay_input *input, bool named, GError **error);

	/* Is offered each value in the format's syntax. NULL if only its own parser finds it. */
	bool (*recognises)(const json_t *value);

	/* The field table of the whole format, and then that of its options, if it has any. */
	const struct assay_field_rule *const *tables;

	/* Emits each sandbox in the item. An error has no place; the caller adds it. If this
	 * is NULL, the item is the only layer for read_layers. */
	bool (*read)(struct survey *survey, const struct capture_item *item, GError **error);

	/* Globs for the files in which "assay review" looks for it, such as "*.yaml". One with a
	 * slash, such as ".codex/config.toml", is matched against the end of the path. */
	const char *const *file_names;

	enum syntax syntax;

	/* Sets of keys, with spaces between, such as "apiVersion kind"; one after "^" must start a
	 * line. A file that matches only a glob such as "*.yaml" is parsed if it has all the keys
	 * of some set, and is then reported if it cannot be. Give these: without them each such
	 * file in a repository is parsed, which is slow. */
	const char *const *keys;

	/* For a format whose files are joined: emits what "read" kept with held_add, once every
	 * input has been read. The list ends with NULL. */
	void (*finish)(struct survey *survey, struct held *const *held);

	/* For a product that merges several files: emits one sandbox from them, weakest first. A
	 * file with one of the file_names, other than by its extension, is then of this format
	 * whatever it holds, and those names are listed weakest first. */
	bool (*read_layers)(struct survey *survey, const struct capture_item *layers, size_t count,
			    GError **error);
};

#define FORMAT_TABLES(...) ((const struct assay_field_rule *const[]){ __VA_ARGS__, NULL })

/* Kubernetes resources, which come from files and from a live cluster alike. */
extern const struct format pod_format;

#endif
