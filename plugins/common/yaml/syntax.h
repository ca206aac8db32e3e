/* What the readers of the two syntaxes share. Plugins use documents.h. */
#ifndef COMMON_YAML_SYNTAX_H
#define COMMON_YAML_SYNTAX_H

#include <common/yaml/documents.h>

struct reading {
	const char *name;
	bool split;
	document_visitor *visit;
	void *state;
	size_t visited;
	GError **error;
};

bool reading_visit(struct reading *reading, struct document *document);

/* These set the error and return false. */
bool reading_fail(const struct reading *reading, int line, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
bool reading_too_large(const struct reading *reading, int line);
bool reading_too_deep(const struct reading *reading, int line);

bool syntax_read_json(struct reading *reading, const char *text);
bool syntax_read_yaml(struct reading *reading, const char *text);

/* Fills in the lines of a document that was read from JSON. */
void syntax_place_json(struct document *document);

/* The value of a plain YAML scalar without a tag. */
json_t *syntax_plain_scalar(const char *text);

#endif
