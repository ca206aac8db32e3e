/* The host's functions in terms of GLib and Jansson.
 *
 * A function here without a GError reports its failure to the host, which fails the step. The
 * plugin may carry on: what it can still read is kept, and can still show a control gap.
 */
#ifndef ASSAY_STEP_H
#define ASSAY_STEP_H

#include <assay/json.h>
#include <assay/plugin.h>

typedef struct assay_step {
	const assay_host *host;
	json_t *settings;
	json_t *engagement;
	json_t *context;
	GStringChunk *ids; /* private */
} assay_step;

typedef bool assay_step_function(assay_step *step, GError **error);

int32_t assay_step_enter(const assay_host *host, assay_step_function *function);

/* Defines FUNCTION_entry, for a descriptor's run or check, from an assay_step_function. */
#define ASSAY_ENTRY(function)                                                                      \
	static int32_t function##_entry(const assay_host *host)                                    \
	{                                                                                          \
		return assay_step_enter(host, function);                                           \
	}

void assay_step_fail(assay_step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
void assay_step_warn(assay_step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether this is the check function's pass, not the run. */
bool assay_step_checking(const assay_step *step);

/* For a path within an option that is not an ASSAY_PATH, such as "oci:DIR": where to open it.
 * It differs from path only if the value came from the command line. For g_free. */
char *assay_step_resolve(const assay_step *step, const char *option, const char *path);

/* A file below the installed data folder, as text. */
char *assay_step_data(const assay_step *step, const char *path, GError **error);

/* Stores a record, taking the reference to data. input may be NULL and line 0. Returns the id,
 * which lasts as long as the step, or NULL. A NULL data, as from a failed json_pack, fails. */
const char *assay_emit(assay_step *step, const char *type, json_t *data, const char *input,
		       gint64 line);

/* affects is as in the ABI: ASSAY_LIST("type"), or NULL for all that the step produces. */
void assay_unexamined(assay_step *step, const char *const *affects, const char *what,
		      const char *why_format, ...) G_GNUC_PRINTF(4, 5);

/* An input that was read whole. A NUL follows its bytes. */
typedef struct assay_input {
	const char *id;
	char *path;
	const char *bytes;
	size_t length;
	GBytes *storage; /* private */
} assay_input;

assay_input *assay_input_read(assay_step *step, const char *path, size_t limit);
void assay_input_free(assay_input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assay_input, assay_input_free)

/* The input decoded as by assay_text_decode, and parsed as by assay_json_parse. */
char *assay_input_text(const assay_input *input, unsigned flags, GError **error);
json_t *assay_input_json(const assay_input *input, unsigned flags, GError **error);

typedef bool assay_input_reader(assay_step *step, const assay_input *input, void *state,
				GError **error);

/* Reads each file that a path option names. One that fails fails the step; the rest are read. */
void assay_inputs_read(assay_step *step, const char *option, size_t limit,
		       assay_input_reader *reader, void *state);

/* Writes one output file whole. */
bool assay_output_write(assay_step *step, const char *name, const void *bytes, size_t length,
			GError **error);
bool assay_output_json(assay_step *step, const char *name, const json_t *value, GError **error);

/* The state of an assay_records_each loop. */
typedef struct assay_records {
	assay_step *step;
	assay_cursor *cursor;
	json_t *current;
	bool done;
} assay_records;

assay_records assay_records_open(assay_step *step, const char *type);
json_t *assay_records_next(assay_records *records);
void assay_records_close(assay_records *records);

/* Loops over whole records of a type, declaring record. Each is freed at the next turn. */
#define assay_records_each(record, step, type)                                                     \
	for (__attribute__((cleanup(assay_records_close)))                                         \
	     assay_records record##_all = assay_records_open(step, type);                          \
	     !record##_all.done; record##_all.done = true)                                         \
		for (json_t * (record) = NULL; ((record) = assay_records_next(&record##_all));)

/* A new array of all the records of a type; one record by id, or NULL. */
json_t *assay_records_load(assay_step *step, const char *type);
json_t *assay_record_fetch(assay_step *step, const char *id);

const char *assay_record_id(const json_t *record);
json_t *assay_record_data(const json_t *record);

/* Whether a record is about a subject. One that names no subjects is about all. */
bool assay_record_covers(const json_t *record, const char *subject);

#endif
