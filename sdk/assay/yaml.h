/* The JSON or YAML documents in an input, as Jansson values with their lines. pkg-config:
 * assay-yaml.
 *
 * The syntax is told from the content. YAML is read as Kubernetes reads it: a plain yes is true and
 * 0644 is octal. Keys are always text. Duplicate keys, unknown tags and unrendered templates are
 * errors, and empty documents are skipped. An integer too large for 64 bits arrives as a real, and
 * in JSON so does every other number of that document. In the sections of a Compose file, a value
 * tagged !override is itself, and one tagged !reset is null. In those of a CloudFormation template,
 * a function such as !Ref or !Sub arrives in its long form.
 */
#ifndef ASSAY_YAML_H
#define ASSAY_YAML_H

#include <assay/file.h>
#include <assay/step.h>

/* The limits: of a file, for assay_inputs_read; then of one document or item of a split list. */
#define ASSAY_DOCUMENTS_FILE_LIMIT (256 * ASSAY_MIB)
#define ASSAY_DOCUMENTS_SIZE_LIMIT (32 * ASSAY_MIB)
#define ASSAY_DOCUMENTS_VALUE_LIMIT 1000000
#define ASSAY_DOCUMENTS_DEPTH_LIMIT 200

/* After so many faults, the rest of a file is not read. */
#define ASSAY_DOCUMENTS_FAULT_LIMIT 1000

/* Visit each mapping in a document that is a list, or in a document's "items", as a document of
 * its own, so that a long list is never held whole. What remains is visited after them. */
#define ASSAY_DOCUMENTS_SPLIT_LISTS 0x1U

/* Only this library makes one, so it can grow. */
struct assay_document {
	const char *name; /* of the file */
	json_t *root;	  /* never to be changed: aliases share their values */
	int line;
	size_t taken;	  /* how many mappings were split from it and visited already */
	const char *json; /* its text if it is JSON; otherwise NULL */
	size_t json_length;

	/* Private. */
	struct assay_document_places *places;
	bool linked;
	GHashTable *lines;
};
typedef struct assay_document assay_document;

/* The document is borrowed for the call; take a reference to whatever should outlast it. Returning
 * false, with an error, ends the reading. */
typedef bool assay_document_visitor(struct assay_document *document, void *state, GError **error);

/* Visits each document in order. A document or split item with a fault is left out, the others are
 * visited, and the result is false. So it is for a file with no document, or with a tool's error
 * line. What tools ordinarily print around their output is passed over. Errors start with
 * NAME:LINE. */
bool assay_documents_read(const assay_input *input, unsigned flags, assay_document_visitor *visit,
			  void *state, GError **error);

/* The same for decoded text. */
bool assay_documents_parse(const char *text, const char *name, unsigned flags,
			   assay_document_visitor *visit, void *state, GError **error);

/* The line on which a mapping or list within the document starts; for anything else, the
 * document's own. */
int assay_document_line(struct assay_document *document, const json_t *value);

/* The line of one key or item. If there is no such, that of the mapping or list. */
int assay_document_key_line(struct assay_document *document, const json_t *mapping,
			    const char *key);
int assay_document_item_line(struct assay_document *document, const json_t *list, size_t index);

/* Appends the way from the root to a mapping or list, such as "spec.containers[0]". */
void assay_document_append_path(struct assay_document *document, const json_t *value,
				GString *path);

/* A document that the caller owns, with which a parser of another syntax gives its values their
 * lines. It takes the reference to root, a mapping or a list. The limits are the parser's to keep.
 */
struct assay_document *assay_document_new(const char *name, json_t *root);
void assay_document_free(struct assay_document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assay_document, assay_document_free)

/* Add a key, in place of any that is there, or an item to such a document, in any order. They take
 * the reference to value and return it, borrowed; NULL if it is NULL or the key is not UTF-8. A
 * mapping or list starts on the line of its own key or item. */
json_t *assay_document_set(struct assay_document *document, json_t *mapping, const char *key,
			   json_t *value, int line);
json_t *assay_document_append(struct assay_document *document, json_t *list, json_t *value,
			      int line);

/* The one JSON document in decoded text, for the caller to free. Errors start with NAME:LINE. */
struct assay_document *assay_document_parse_json(const char *text, const char *name,
						 GError **error);

/* Overwrites the comments and trailing commas of JSON with spaces, so that lines keep their
 * numbers. Returns whether there were any. A comment that never ends is left, as a fault. */
bool assay_json_blank_comments(char *text);

#endif
