/* What the readers of the two syntaxes share. Plugins use assay/yaml.h. */
#ifndef YAML_SYNTAX_H
#define YAML_SYNTAX_H

#include <assay/yaml.h>

struct reading {
	const char *name;
	bool split;
	assay_document_visitor *visit;
	void *state;
	size_t visited;
	bool stopped; /* by the visitor, or by too many faults */
	size_t faults;
	GString *messages; /* of the first few faults */
	GArray *removed;   /* the numbers of the lines that chatter_remove took out, in order */
};

bool reading_visit(struct reading *reading, struct assay_document *document);

/* These note a fault and return false. Reading goes on with the next document or item. */
bool reading_fail(struct reading *reading, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool reading_too_large(struct reading *reading, int line);
bool reading_too_deep(struct reading *reading, int line);

/* A copy of the text without what tools print around their output, in which lines keep their
 * numbers; NULL if there is none of that. A line that means that output is missing is a fault. */
char *chatter_remove(struct reading *reading, const char *text);

/* Whether a line was taken out after the first and before the last. */
bool chatter_between(const struct reading *reading, int first, int last);

void syntax_read_json(struct reading *reading, const char *text);
void syntax_read_yaml(struct reading *reading, const char *text);

struct places_mark {
	guint collections, members, open;
};

struct assay_document_places *places_new(void);
void places_free(struct assay_document_places *places);

/* A collection is noted as a mark, then each of its members, and then itself. A key must last as
 * long as its mapping. */
struct places_mark places_mark(const struct assay_document_places *places);
void places_add_member(struct assay_document_places *places, const char *key, int line);
void places_add_collection(struct assay_document_places *places, const json_t *value, int line,
			   struct places_mark start);

/* For values that have been freed. */
void places_forget(struct assay_document_places *places, struct places_mark since);

/* 0 if the key was not noted. */
int places_key_line(const struct assay_document_places *places, const json_t *mapping,
		    const char *key);

/* Fill in the places of a document that was read from JSON, or built by another parser. */
void syntax_place_json(struct assay_document *document);
void syntax_place_built(struct assay_document *document);

/* The value of a plain YAML scalar without a tag. */
json_t *syntax_plain_scalar(const char *text);

#endif
