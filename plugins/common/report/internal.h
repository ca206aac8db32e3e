/* What the files of this library share, and reporters do not need. */
#ifndef REPORT_INTERNAL_H
#define REPORT_INTERNAL_H

#include "sandboxes.h"
#include "sections.h"
#include "trace.h"

#include <assay/raw-record.h>

struct report_state {
	/* Stored JSON, made printable. */
	json_t *engagement;
	json_t *steps;	 /* records, by step id */
	json_t *imports; /* run.import records, by the STEP+N that starts their steps' ids */
	json_t *seals;	 /* the inputs of those runs, by digest */
	json_t *stale;	 /* lists of the data of "stale" records, by input id */
	json_t *inputs;	 /* those fetched so far, by id */
	json_t *retests; /* what changes call for, each once */

	GHashTable *findings; /* by SCHEME/ID */
	GHashTable *cited;    /* what trace.c has read of records, by id */
	GHashTable *folds;    /* by the id of each check in one */
	GPtrArray *rows[REPORT_SECTIONS];
	bool has_rows[REPORT_SECTIONS];
	GPtrArray *launch_errors;

	/* What is freed with the report. */
	GStringChunk *texts;
	GPtrArray *blocks;
	GPtrArray *lists;
};

/* list.c. The report owns the text, and the list, which is made when its first item comes. */
const char *report_format(report *run, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_add(report *run, GPtrArray **list, const void *item);
void report_add_all(report *run, GPtrArray **list, const GPtrArray *items);

/* records.c. Records are made printable as they are read. */
json_t *records_clean(json_t *value);
json_t *records_load(report *run, const char *type);
json_t *records_input(report *run, const char *id); /* borrowed; or NULL */

/* As assay_records_each. */
#define records_each(record, run, type)                                                            \
	for (__attribute__((cleanup(assay_records_close)))                                         \
	     assay_records record##_all = assay_records_open((run)->step, type);                   \
	     !record##_all.done; record##_all.done = true)                                         \
		for (json_t * (record) = NULL;                                                     \
		     ((record) = records_clean(assay_records_next(&record##_all)));)

/* A string as it is, or the first most strings of an array and then how many more. For g_free. */
char *records_join(const json_t *value, const char *separator, size_t most);

/* A member, kept in the report: a string or else NULL; a string or array in a line, or else ""; and
 * a string or an array's strings as a list. */
const char *records_string(report *run, const json_t *object, const char *key);
const char *records_line(report *run, const json_t *object, const char *key);
GPtrArray *records_list(report *run, const json_t *object, const char *key);

struct report_grounds records_grounds(report *run, const json_t *object);

/* The start of a row, with the record's id and subjects. */
struct report_row records_row(report *run, const json_t *record);

/* wording.c. A term is a value in a record, and its wording for a reader. */
struct term {
	const char *name; /* NULL ends a list, and that entry stands for any other name */
	const char *label;
	enum report_tone tone;
};

const struct term *wording_find(const struct term *terms, const char *name);

/* The term's label; or if it has none, the name itself. */
const char *wording_label(report *run, const struct term *terms, const char *name);

/* "a, b and c"; or with more texts than most, "a, b and 5 more". */
const char *wording_series(report *run, const GPtrArray *texts, size_t most);

/* Sets a row's state and tone. */
void wording_state(report *run, struct report_row *row, const struct term *terms, const char *name);

/* Appends a fact, unless text is NULL. Both texts are copied. */
void wording_fact(report *run, GPtrArray **facts, const char *label, const char *text);

/* findings.c. The second gives the findings, as SCHEME/ID, that need any of these checks. */
void findings_read(report *run);
GPtrArray *findings_needing(report *run, const json_t *checks);

/* trace.c. The origin that the text is most likely about, or NULL if there are none. */
const struct report_origin *trace_nearest(const GPtrArray *origins, const char *text);

/* "FILE:LINE, FIELD" for a check's place, as far as it has those; or NULL. */
const char *trace_word_setting(report *run, const json_t *place);

/* sandboxes.c. A fold is the checks that say the same of several replicas. */
struct fold {
	const char *workload;
	const char *first; /* the id of the check that stands for all */
	size_t count;
	size_t replicas; /* those of them that are no template */
};

/* For a check's id: that of the one that stands for it, and what to call its target. */
const char *sandboxes_first_alike(const report *run, const char *id);
const char *sandboxes_name_target(report *run, const char *id, const char *target);

/* traits.c. Words each sandbox's boundary and reach, and the report's sentence on them. */
void traits_write(report *run);

/* baseline.c. Also gives each open finding the day on which it was first seen. */
void baseline_read(report *run);

/* checks.c */
enum assay_outcome checks_outcome(assay_raw_record *record);

/* front.c. A caveat starts with its count, and is left out if that is 0. The notices
 * repeat the conclusion and the caveats, and must be written again when those change. */
void front_write(report *run);
void front_write_notices(report *run);
void front_add_caveat(report *run, size_t count, const char *one, const char *many);

/* alerts.c. Also lists the obstacles. Returns whether every step ran to its end. */
bool alerts_write(report *run);

/* assessor.c. Reads the summaries, and adds the open findings to the conclusion. */
void assessor_summarise(report *run);

/* An alert quotes a launcher's error, so every other text only refers to it. The first must come
 * before any text is read. The second gives a kept copy, or NULL for NULL. */
void alerts_find_launch_errors(report *run);
const char *alerts_abridge(report *run, const char *text);

/* conclusion.c. The second adds a sentence on something wrong that the findings do not show. The
 * third is given the names of the checks that fail, and reports those that no finding needs. */
void conclusion_write(report *run, bool complete);
void conclusion_qualify(report *run, const char *sentence);
void conclusion_add_failures(report *run, const GPtrArray *checks);

/* plan.c. How many disagreements have evidence against a claim or a setting. */
size_t disagreements_count_contradictions(report *run);

/* imports.c */
void imports_read(report *run);
void imports_summarise(report *run);

/* The id of the input whose row in the sources is this one's. An imported run is declared again
 * for each of its steps, and those that add no custody share the run's row. */
const char *imports_listed_as(const report *run, const json_t *input);

/* The step's id in quotes, and for an imported step the run that it came in. For g_free. */
char *imports_name_step(const report *run, const char *id);

/* maps.c. Adds the probes' launchers to what was examined. */
void boundary_summarise(report *run);

/* sources.c */
void sources_read(report *run);
void sources_summarise(report *run);

/* input is the source's id, or NULL. */
struct report_caveats sources_caveats(report *run, const char *input, const json_t *custody);

/* sections.c. The rows whose tone is bad, then those in doubt, then the good. */
GPtrArray *sections_worst_first(report *run, const GPtrArray *rows);

/* The rows of each section. */
GPtrArray *rows_of_baseline(report *run);
GPtrArray *rows_of_own_findings(report *run);
GPtrArray *rows_of_plan(report *run);
GPtrArray *rows_of_evidence_request(report *run);
GPtrArray *rows_of_chain(report *run);
GPtrArray *rows_of_changes(report *run);
GPtrArray *rows_of_retest(report *run);
GPtrArray *rows_of_workloads(report *run);
GPtrArray *rows_of_boundary(report *run);
GPtrArray *rows_of_checks(report *run);
GPtrArray *rows_of_disagreements(report *run);
GPtrArray *rows_of_sources(report *run);
GPtrArray *rows_of_untested(report *run);

#endif
