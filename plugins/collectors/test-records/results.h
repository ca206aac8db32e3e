/* The results in one file, and the reader of each format. */
#ifndef TEST_RECORDS_RESULTS_H
#define TEST_RECORDS_RESULTS_H

#include <assay/json.h>
#include <assay/table.h>
#include <lib/xml/xml.h>

/* In place of a name that a file does not give. */
#define UNNAMED "unnamed"

enum outcome {
	PASSED,
	FAILED,
	SKIPPED,
	INCONCLUSIVE
};

struct result {
	const char *name;
	enum outcome outcome;
	int line;		  /* 0 if not known */
	const char *detail;	  /* these three may be NULL */
	const char *date;	  /* anything that starts with YYYY-MM-DD */
	const json_t *applies_to; /* an array of digests */
	const char *title;	  /* these two are NULL unless it is from a benchmark */
	const char *benchmark;	  /* its revision */
	bool stated;		  /* a person typed the result */
};

struct results {
	const char *file;
	GArray *all;
	char *unfinished; /* why the run cannot be taken as whole, or NULL */

	/* Private. */
	GStringChunk *texts;
	size_t text_size;
	GHashTable *held;
};

struct results *results_new(const char *file);
void results_free(struct results *results);
typedef struct results results_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_free)

/* Keeps a copy, with only the start of a long detail. Fails when the file holds too much. */
bool results_add(struct results *results, struct result result, GError **error);

/* Notes that the run was cut short or contradicts itself. The first reason is kept. */
void results_doubt(struct results *results, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A format's word for an outcome. NULL ends a list of them. */
struct outcome_word {
	const char *word;
	enum outcome outcome;
};

/* A word that is NULL or not in the list is inconclusive. */
enum outcome results_outcome(const struct outcome_word *words, const char *word);

/* Each reader leaves what it has read so far, even when it fails. */
bool tap_read(struct results *results, char *text, GError **error);
bool sarif_read(struct results *results, const json_t *log, GError **error);
bool kube_bench_read(struct results *results, const json_t *document, GError **error);
bool docker_bench_read(struct results *results, const json_t *document, GError **error);
bool manual_read(struct results *results, const struct assay_table *table, GError **error);

bool kube_bench_sniff(const json_t *document);
bool docker_bench_sniff(const json_t *document);
extern const struct assay_table_column manual_columns[];

/* These take each element of a file in turn: "testcase" and "rule-result" whole. listed starts
 * empty, and g_frees its values; in it JUnit's reader counts the cases of each open suite. */
bool junit_visit(struct results *results, const struct xml_element *element, GHashTable *listed,
		 GError **error);
bool xccdf_visit(struct results *results, const struct xml_element *element, GError **error);

#endif
