/* The outcome of one need for one subject, and what it asks for if it is not met. */
#ifndef GAP_MAP_JUDGEMENT_H
#define GAP_MAP_JUDGEMENT_H

#include "strength.h"

/* Past this many records, a finding cites one summary of them. */
#define MAX_CITATIONS 8

/* A need names at most this many things that fail it. */
#define MAX_FAILING 10000

struct target_names;

/* A result of a check, for a target that keeps the need open. */
struct open_result {
	const char *id;
	const struct target_names *names;
	bool fails;
};

struct judgement {
	struct subject *subject;
	enum status status;
	const char *detail;
	json_t *evidence;
	json_t *counterevidence;
	json_t *requests;	    /* each has a "key", on which equal ones merge */
	json_t *branches;	    /* of an "any" */
	json_t *failing;	    /* a set, as for judgement_note_failing; or NULL */
	const json_t *declared;	    /* the declaration of the check that failed */
	const json_t *doubt;	    /* the "unexamined" record that keeps it from being met */
	const json_t *hidden_doubt; /* one that would, but for the control gap */
	GArray *open;		    /* struct open_result; empty for a need that has no targets */
	bool open_elsewhere;	    /* something besides those results keeps it open */
	const json_t *unread;	    /* the document that would meet it, once reviewed; or NULL */
	json_t *applied; /* the decisions that it rests on, as for decisions_note; or NULL */
	struct strength strength; /* of what it rests on */
	bool of_benchmark;	  /* it asks for, or rests on, the results of a benchmark tool */
	bool undecided;		  /* a check that it needs is unknown for some target */
	bool unreviewed; /* it takes on trust something that no one is named as reviewing */
};

/* Judgements are counted references, since needs are shared between requirements. */
struct judgement *judgement_new(struct subject *subject);
struct judgement *judgement_copy(const struct judgement *judgement);
struct judgement *judgement_ref(struct judgement *judgement);
void judgement_unref(struct judgement *judgement);
typedef struct judgement judgement_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(judgement_t, judgement_unref)

void judgement_set(struct judgement *judgement, enum status status, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Adds a request of a kind: change, evidence, opinion or decision. Returns it, borrowed. It
 * merges with those of the same text, unless given another "key". */
json_t *judgement_request(struct judgement *judgement, const char *kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Asks for evidence that was never supplied: by the need's "what", or else by this description. */
void judgement_request_for(struct judgement *judgement, const json_t *need,
			   const char *description);

/* Concludes that the need is met, for the reason given, as far as the evidence's strength allows.
 */
void judgement_meet(struct judgement *judgement, const struct strength *strength,
		    const char *reason);

/* Makes it inconclusive if cause, an "unexamined" record, is not NULL. A control gap stands. */
void judgement_doubt(struct judgement *judgement, const json_t *cause);

/* Names a test or a workload that fails the need, where no check's record names it. A later run is
 * compared by these names. It passes over NULL. */
void judgement_note_failing(struct judgement *judgement, const char *name);

/* Cites an array of ids as its evidence, through a summary of "what" if they are many. */
void judgement_cite(struct judgement *judgement, const GPtrArray *ids, const char *what);

#endif
