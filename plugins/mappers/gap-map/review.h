/* What the gap map knows of the run: its steps, and for each subject the evidence. */
#ifndef GAP_MAP_REVIEW_H
#define GAP_MAP_REVIEW_H

#include "glob-index.h"

#include <assay/kit.h>
#include <common/deployed/deployed.h>

/* The design's order: a finding takes the first that any of its needs has. */
enum status {
	CONTROL_GAP,
	INCONCLUSIVE,
	EVIDENCE_GAP,
	EXTERNAL_OPINION,
	DOCUMENTED,
	DEMONSTRATED,
	NOT_APPLICABLE,
};

struct review {
	assay_step *step;
	json_t *steps;	     /* step id -> its "step" record */
	json_t *inputs;	     /* record id -> its data */
	json_t *declared;    /* check name -> its declaration */
	GPtrArray *subjects; /* struct subject */
	GHashTable *subjects_by_name;
	GStringChunk *strings;

	/* documents.c */
	json_t *documents;	/* an array of the records */
	json_t *patterns;	/* each in a "covers" -> whether it names a requirement */
	GHashTable *covered_by; /* a requirement's data -> the patterns that name it */

	/* strength.c */
	json_t *stale;	       /* the data of each "stale" record, by input and subject */
	GHashTable *strengths; /* one of each; NULL until needed */

	json_t *input_subjects; /* digests.c: input id -> the subjects that it configures; or NULL
				 */
	GHashTable *targets;	/* checks.c: a name -> struct numbered_target */
	GPtrArray *other_names; /* checks.c: struct target_names that no numbered target has */
	json_t *record_fields;	/* need-record.c: record type -> the fields that needs compare */
	GHashTable *common;	/* brief.c: text -> struct brief_common; NULL until needed */
};

/* Every json_t here is an object, keyed as noted. Lists hold whole records. */
struct subject {
	struct review *review;
	const char *name;
	guint index;
	bool named; /* false for the one subject of an engagement that lists none */

	json_t *decisions; /* SCHEME/ID -> list */
	json_t *requests;  /* check name -> list of "check.request" */

	/* documents.c: each is keyed by a review_normal_name. */
	json_t *documents; /* kind -> shelf */
	json_t *opinions;  /* role -> shelf */
	json_t *misplaced; /* role -> as documents_misplaced */

	/* doubt.c: each maps a name, or "*", to the "unexamined" record that puts it in doubt. */
	json_t *doubted_types;
	json_t *doubted_checks;

	/* digests.c */
	struct deployed deployed;
	json_t *files;	      /* each input's digest -> the ids of such inputs */
	GHashTable *narrowed; /* a running digest -> struct subject, or NULL until it is needed */

	/* checks.c: a workload that is configured, and whether there is any other. */
	const char *workload;
	bool many_workloads;

	GHashTable *ids;   /* brief.c: record type -> the ids of those about the subject */
	GHashTable *cited; /* strength.c: record id -> struct strength */

	/* Each is NULL until it is needed. */
	GHashTable *checks;	/* checks.c: check name -> struct check */
	json_t *workers;	/* scope.c: a container's name -> the digest that it runs */
	json_t *runners;	/* scope.c: a digest -> the workloads that run it */
	GArray *tests;		/* need-test.c: struct test */
	glob_index *test_names; /* need-test.c: in the same order */
	GHashTable *records;	/* need-record.c: record type -> struct records */
	GHashTable *judgements; /* need.c: a need's text -> struct judgement */
};

void review_open(struct review *review, assay_step *step);
void review_close(struct review *review);
typedef struct review review_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(review_t, review_close)

/* Loops over the subjects that a record is about, declaring subject. */
#define review_each_subject(subject, review, record)                                               \
	for (struct subject * (subject) = NULL;                                                    \
	     ((subject) = review_next_subject(review, record, subject));)
struct subject *review_next_subject(const struct review *review, const json_t *record,
				    const struct subject *previous);

/* Text that lasts as long as the review. Equal texts have one address. NULL gives NULL. */
const char *review_keep(struct review *review, const char *text);
const char *review_format(struct review *review, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A document's kind or an opinion's role as they are compared, so that "Threat model" is
 * "threat-model". As for review_keep, equal ones have one address. */
const char *review_normal_name(struct review *review, const char *text);

/* The data of the "step" record of the step that gave a record. */
const json_t *review_step_of(const struct review *review, const json_t *record);

/* The data of the "input" record that a record came from, or NULL. */
const json_t *review_input_of(const struct review *review, const json_t *record);

/* The source, with its line if it has one. */
const char *review_place_of(struct review *review, const json_t *record);

/* What a reader would call the source of a record: its file, or else its step. */
const char *review_source_of(const struct review *review, const json_t *record);

/* Appends to an array the needs in a list, and the branches of each "any" among them. */
void review_flatten_needs(const json_t *needs, json_t *flat);

const char *status_name(enum status status);
bool status_is_met(enum status status);

#endif
