/* What a run concluded, as far as a comparison needs it: its findings, and what each check says of
 * each workload. There may be hundreds of thousands of check records, so little is kept of each. */
#ifndef CORE_COMPARE_STANDING_H
#define CORE_COMPARE_STANDING_H

#include <assay/run.h>

/* From worst to best. */
enum outcome {
	OUTCOME_FAILS,
	OUTCOME_UNKNOWN,
	OUTCOME_HOLDS,
	OUTCOME_ABSENT,
};

/* A set of outcomes has one bit for each that was observed, and one for each that was not. */
#define SEEN(outcome, observed) (1U << ((outcome) + ((observed) ? OUTCOME_ABSENT : 0)))
#define SEEN_EITHER_WAY(outcome) (SEEN(outcome, false) | SEEN(outcome, true))

/* All the records of one check about one workload. */
struct result {
	const char *workload; /* "" if they are about none */
	unsigned seen;
	const char *record; /* the worst as stored, while its run is open; or NULL */
	size_t length;
	const char *file;   /* the first from which one of them came; or NULL */
	const char *target; /* the first in that file; NULL for a replica whose name was not kept */
	GTree *parts;	    /* if they came from several files, a result for each; or NULL */
};

/* A check, for one subject. */
struct control {
	const char *name; /* both, for a reader */
	const char *check;
	const char *subject; /* or "" */
	unsigned seen;
	GPtrArray *results;
	GHashTable *by_workload;
	GStringChunk *names;	 /* those of its standing */
	json_t *failing_digests; /* as a set; their results are together under no workload */
};

struct standing {
	json_t *findings;    /* SCHEME/ID -> data */
	json_t *gaps;	     /* SCHEME/ID -> the data of its "baseline.gap" record */
	GPtrArray *controls; /* in the order of their first records */
	bool failed;	     /* a step failed, so evidence may be missing */

	GHashTable *by_name;
	GHashTable *workloads; /* by target */
	GHashTable *passed;    /* the names of tests; a stored standing does not keep them */
	GStringChunk *names;
};

/* Each name is kept once in names, so that addresses compare. Two standings that are compared must
 * share it, and it must outlast them. */
struct standing *standing_load(assay_run *run, GStringChunk *names, GError **error);

/* The members of a "baseline.standing" record, as a new object; and back again. */
json_t *standing_to_json(const struct standing *standing);
struct standing *standing_from_json(const json_t *data, GStringChunk *names);

void standing_free(struct standing *standing);
typedef struct standing standing_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(standing_t, standing_free)

/* Results that name only a target take the workload that the other standing has for it. */
void standing_align(struct standing *standing, const struct standing *other);

/* Gives all the results for one workload to another. */
void standing_rename(struct standing *standing, const char *from, const char *to);

/* Each of these takes NULL, and gives NULL for what is not there. */
const struct control *standing_control(const struct standing *standing, const char *check,
				       const char *subject);
const struct result *standing_result(const struct control *control, const char *workload);
json_t *standing_fetch(const struct result *result); /* a new reference to its worst record */

enum outcome standing_worst(unsigned seen);
const char *standing_outcome_name(enum outcome outcome);

/* Loops over a GPtrArray, which may be NULL, declaring item as a pointer to a type. */
#define standing_each(type, item, array)                                                           \
	for (guint item##_index = 0, item##_going = 1; item##_going; item##_going = 0)             \
		for (const GPtrArray *item##_all = (array); item##_going; item##_going = 0)        \
			for (__typeof__(type) *(item) = NULL;                                      \
			     item##_all && item##_index < item##_all->len &&                       \
			     ((item) = item##_all->pdata[item##_index]);                           \
			     item##_index++)

#endif
