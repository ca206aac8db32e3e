/* Reading a document into a sandbox. Whatever looks at a field also cites it, so a fact that is set
 * next keeps that field as its place. */
#ifndef COMMON_SURVEY_READER_H
#define COMMON_SURVEY_READER_H

#include "survey.h"

#include <assay/fields.h>
#include <assay/sandbox.h>
#include <common/kube/capture.h>

/* The groups of facts that field tables name. */
#define FACTS_SECURITY_OPTIONS                                                                     \
	(ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_NO_NEW_PRIVILEGES |                                \
	 ASSAY_FACT_WRITABLE_KERNEL_SETTINGS)
#define FACTS_LIMITS (ASSAY_FACT_MEMORY_LIMIT | ASSAY_FACT_PROCESS_LIMIT)
#define FACTS_SECRETS (ASSAY_FACT_ENVIRONMENT | ASSAY_FACT_SECRETS)
#define FACTS_PRIVILEGES                                                                           \
	(ASSAY_FACT_ROOT | ASSAY_FACT_PRIVILEGED | ASSAY_FACT_CAPABILITIES |                       \
	 ASSAY_FACT_NO_NEW_PRIVILEGES | ASSAY_FACT_SYSCALL_FILTER)

struct reader {
	struct survey *survey;
	const struct capture_item *item;
	assay_sandbox *sandbox;
	GString *field; /* the one last cited */
	int line;	/* and its line */

	/* For a document that was put together from several: the struct assay_place that each of
	 * its lines stands for. A place without a field has the document's own name for it. */
	const GArray *places;
};

/* Every list starts empty and complete. */
struct reader reader_start(struct survey *survey, const struct capture_item *item, const char *name,
			   const char *format);
void reader_emit(struct reader *reader, int line);

/* To keep its sandbox, take that first with g_steal_pointer. */
void reader_clear(struct reader *reader);
#define reader_auto __attribute__((cleanup(reader_clear))) struct reader

/* By a path of keys, which need not be there; by one key, which may hold dots; by an index. */
void reader_cite(struct reader *reader, const json_t *root, const char *path);
void reader_cite_key(struct reader *reader, const json_t *mapping, const char *key);
void reader_cite_item(struct reader *reader, const json_t *list, size_t index);

/* For an option of a command, which is in no document. */
void reader_cite_option(struct reader *reader, int line, const char *name);

/* Loops over a list's items, citing each. */
#define reader_each(item, reader, list)                                                            \
	assay_json_each (item, list)                                                               \
		if (reader_cite_item(reader, item##_array, item##_index), true)

/* As assay_field_get. A field of the wrong type puts the facts in doubt. */
json_t *reader_get(struct reader *reader, unsigned facts, const json_t *root, const char *path,
		   enum assay_field_type type);
const char *reader_text(struct reader *reader, unsigned facts, const json_t *root,
			const char *path);
bool reader_flag(struct reader *reader, unsigned facts, const json_t *root, const char *path);
double reader_number(struct reader *reader, unsigned facts, const json_t *root, const char *path);

/* Doubts facts with a sentence that starts with the field last cited. */
void reader_doubt(struct reader *reader, unsigned facts, const char *predicate);

/* Casts the doubts of a field table. Call it after the reading, so that a failure that the known
 * fields show still stands. */
void reader_account(struct reader *reader, const struct assay_field_rule *table,
		    const json_t *value, unsigned facts);

/* The same for a part that many sandboxes of an item share, which is walked only once. */
void reader_account_shared(struct reader *reader, const struct assay_field_rule *table,
			   const json_t *value, unsigned facts);

/* Copies each doubt, with its place, and each word of the owner, from a sandbox that stands for a
 * resource on which this one rests. */
void sandbox_copy_remarks(assay_sandbox *sandbox, const assay_sandbox *notes);

/* The handler with which those walk; its state is the reader. */
assay_field_doubt_handler reader_cast_doubt;

/* The same for the field last cited, which is in no table. nearest may be NULL. */
void reader_meet_unknown(struct reader *reader, unsigned facts, const char *nearest);

/* Zero, less than zero and numbers beyond any machine all mean no limit. */
void reader_set_limit(struct reader *reader, enum assay_fact fact, double limit);
void sandbox_set_limit(assay_sandbox *sandbox, enum assay_fact fact, double limit);

/* False, with "root" in doubt, if it is no uid. */
bool reader_set_uid(struct reader *reader, double uid);

/* Takes NAME or NAME=VALUE and keeps only the name, unless the value is empty. */
void reader_add_variable(struct reader *reader, const char *entry);
void reader_add_variables(struct reader *reader, const json_t *entries);

void reader_add_secret(struct reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A mount that covers the root also decides whether that is read-only. */
void reader_add_mount(struct reader *reader, enum assay_mount_kind kind, const char *source,
		      const char *target, bool read_only);

/* Writes the name of the field at a path of keys, and returns its line. A field that is not there
 * has the line of the last key on its path that is. */
int field_locate(struct assay_document *document, const json_t *root, const char *path,
		 GString *field);

/* Extends the name of a field, as far as it can be shown. */
void field_append_key(GString *field, const char *key);

bool path_is_root(const char *path);

#endif
