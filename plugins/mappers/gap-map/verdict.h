/* The outcome of one need for one subject, and what it asks for if it is not met. */
#ifndef GAP_MAP_VERDICT_H
#define GAP_MAP_VERDICT_H

#include "standing.h"

/* Past this many records, a finding cites one summary of them. */
#define VERDICT_CITATIONS 8

struct verdict {
	struct subject *subject;
	enum status status;
	const char *detail;
	json_t *evidence;
	json_t *counterevidence;
	json_t *asks;		  /* requests to be, each with a "key" on which equal ones merge */
	json_t *branches;	  /* of an "any" */
	const json_t *declared;	  /* the declaration of the check that failed */
	const json_t *doubt;	  /* the "unexamined" record that keeps it from being met */
	struct standing standing; /* of what it rests on */
	bool unreviewed; /* it takes on trust something that no one is named as reviewing */
};

/* Verdicts are counted references, since needs are shared between requirements. */
struct verdict *verdict_new(struct subject *subject);
struct verdict *verdict_ref(struct verdict *verdict);
void verdict_unref(struct verdict *verdict);
typedef struct verdict verdict_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(verdict_t, verdict_unref)

void verdict_set(struct verdict *verdict, enum status status, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Adds a request of a kind: change, evidence, opinion or decision. Returns it, borrowed. It
 * merges with those of the same text, unless given another "key". */
json_t *verdict_ask(struct verdict *verdict, const char *kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Asks for evidence that was never supplied: by the need's "what", or else by this description. */
void verdict_ask_for(struct verdict *verdict, const json_t *need, const char *description);

/* Concludes that the need is met, for the reason given, as far as the evidence's standing allows.
 */
void verdict_meet(struct verdict *verdict, const struct standing *standing, const char *reason);

/* Makes it inconclusive if cause, an "unexamined" record, is not NULL. A control gap stands. */
void verdict_doubt(struct verdict *verdict, const json_t *cause);

/* Cites an array of ids as its evidence, through a summary of "what" if they are many. */
void verdict_cite(struct verdict *verdict, json_t *ids, const char *what);

#endif
