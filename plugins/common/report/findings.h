/* A finding and its needs, in a reader's words. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "list.h"

#include <stdbool.h>

/* How something is coloured and marked. */
enum report_tone {
	REPORT_TONE_NONE,
	REPORT_TONE_BAD,
	REPORT_TONE_DOUBT,
	REPORT_TONE_MISSING,
	REPORT_TONE_OUTSIDE,
	REPORT_TONE_STATED,
	REPORT_TONE_GOOD,
	REPORT_TONE_NEUTRAL,
	REPORT_TONE_PLAIN,
};

/* The word by which formats name their styles: "bad", "doubt" and so on, or "" for none. */
const char *report_tone_name(enum report_tone tone);

/* Worst first, which is the order of every report. */
enum report_status {
	REPORT_CONTROL_GAP,
	REPORT_INCONCLUSIVE,
	REPORT_EVIDENCE_GAP,
	REPORT_EXTERNAL_OPINION,
	REPORT_DOCUMENTED,
	REPORT_DEMONSTRATED,
	REPORT_NOT_APPLICABLE,
	REPORT_STATUSES,
};

struct report_status_words {
	const char *name; /* in records */
	const char *label;
	const char *heading; /* over a list of such findings */
	enum report_tone tone;
	bool open; /* the requirement is neither met nor set aside */
	const char *meaning;
};

extern const struct report_status_words report_statuses[REPORT_STATUSES];

/* The records that something rests on, as lists of their ids. */
struct report_grounds {
	GPtrArray *evidence;
	GPtrArray *counterevidence;
};

struct report_need {
	enum report_status status;
	const char *check; /* its name, or NULL if the need is of another kind */
	const char *heading;
	const char *detail;
	struct report_grounds grounds;
	GPtrArray *branches; /* needs, of which any one would do */
};

/* What is said of a finding under a label, in this order. */
enum report_field {
	REPORT_FIELD_FIRST_SEEN,
	REPORT_FIELD_DECISION,
	REPORT_FIELD_REVIEW,
	REPORT_FIELD_LOCATION,
	REPORT_FIELD_ACTION,
	REPORT_FIELD_OWNER,
	REPORT_FIELD_LIMIT,
	REPORT_FIELD_REVISIT,
	REPORT_FIELDS,
};

extern const char *const report_field_labels[REPORT_FIELDS];

struct report_finding {
	size_t index; /* among the report's findings */
	const char *scheme;
	const char *requirement;
	const char *ref;     /* SCHEME/ID */
	const char *heading; /* the ref and the title */
	enum report_status status;
	bool accepted;		       /* it is a gap, which its owner accepts */
	bool reviewed;		       /* someone is named as having reviewed what is stated */
	GPtrArray *accepted_workloads; /* if only some are */
	struct report_grounds grounds;
	GPtrArray *needs; /* those that decide it first */

	/* Each of these is NULL if the finding has none. */
	const char *title;
	const char *detail;
	const char *owner;
	const char *decided; /* a word for the decision */
	const char *decision_reason;
	const char *fields[REPORT_FIELDS];
};

/* A title says what should be so, and without its status beside it reads as a pass. This is the
 * title after "Not met: " or "Not established: " if the finding is open. For g_free; NULL if it has
 * none. */
char *report_verdict_title(const struct report_finding *finding);

#endif
