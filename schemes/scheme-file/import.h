/* The forms in which a user's scheme may come. A scheme in memory is as in assay/scheme.h. */
#ifndef SCHEME_FILE_IMPORT_H
#define SCHEME_FILE_IMPORT_H

#include <assay/table.h>

#define IMPORT_LIMIT ((size_t)32 * 1024 * 1024)
#define IMPORT_REQUIREMENT_LIMIT 50000

/* Other headings for a table's "id" column. */
#define IMPORT_ID_HEADINGS                                                                         \
	"requirement id", "control id", "question id", "ref", "reference", "question no",          \
		"question number", "identifier", "req id", "ref no", "q no", "no", "number", "q#", \
		"#", "item", "cid"

enum import_form {
	IMPORT_CONFIG,
	IMPORT_JSON,
	IMPORT_XML,
	IMPORT_YAML,
	IMPORT_TABLE
};

/* Tells a file's form from its content. */
enum import_form import_form(const assay_input *input);

/* Lays what a mapping or the step says of a scheme over its "scheme" group. A revision can be
 * given, but not changed. from may be NULL. The error has no place. */
bool import_describe(json_t *head, const json_t *from, GError **error);

/* A scheme from a table. The file states nothing of the scheme itself. */
json_t *questionnaire_read(assay_step *step, const assay_input *input, GError **error);

/* Call it after any mapping, once the scheme has its id. It takes out the numbered headings that
 * were given no needs, and emits the copy of the sheets if the step keeps one. */
void questionnaire_finish(assay_step *step, const assay_input *input, json_t *scheme);

/* Appends to needs those that a cell lists, such as "check: runtime.non-root; document: design".
 * The error has no place. */
bool needs_parse(const char *text, json_t *needs, GError **error);

/* A scheme from an OSCAL catalogue, without an id. profile may be NULL. The ids of the controls
 * that are left out are added to the object omitted. */
json_t *catalogue_read(assay_step *step, const assay_input *input, const assay_input *profile,
		       json_t *omitted, GError **error);

/* A scheme from a CISO Assistant library, without an id or a revision. */
json_t *library_read(const assay_input *input, GError **error);

/* The ids that an OSCAL profile selects, as the keys of a new object. controls holds the
 * catalogue's, by id. The error has no place. */
json_t *profile_select(const json_t *profile, const json_t *controls, GError **error);

/* Adds a mapping file's needs to a scheme. An id that is neither in it nor omitted is an error.
 * name is the scheme's id, for a table that maps several schemes. */
bool mapping_apply(const assay_input *input, const char *name, json_t *scheme,
		   const json_t *omitted, GError **error);

#endif
