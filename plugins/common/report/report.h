/* A run as its reader sees it. Every report format draws on this, so that all say the same.
 *
 * Each text here is one line of valid UTF-8 in which control and text-direction characters are
 * spelt out. A format has only its own syntax left to escape. A text is never NULL unless its
 * comment says so. All that is not called new belongs to the report, and lasts as long.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "findings.h"

#include <assay/kit.h>
#include <assay/raw-record.h>

/* The text of a fact that the engagement does not give. */
#define NOT_STATED "not stated"

struct report_fact {
	const char *label;
	const char *text;
};

/* A reason why the run cannot be relied on. */
struct report_alert {
	const char *kind;
	const char *about; /* tells it from others of its kind */
	const char *title;
	const char *text;
};

struct report_question {
	const char *missing;
	const char *question;
};

/* Schemes of one sort that a clarification request offers. */
struct report_offer {
	const char *title;
	const char *text;
	GPtrArray *schemes; /* facts: each one's name, and who can issue what */
	GPtrArray *plugins; /* their plugins' names */
};

/* Something that the evidence does or does not support. */
struct report_claim {
	enum report_tone tone;
	const char *text; /* without a full stop */
	GPtrArray *findings;
};

/* The assessor's, in their own words. */
struct report_summary {
	const char *heading; /* it names them */
	GPtrArray *paragraphs;
	const char *text; /* all of those in one line */
};

struct report_scheme {
	const char *id;
	const char *notice; /* or NULL */
};

/* Is shown one record of the check with this name. */
typedef void report_check_watcher(void *state, const char *check, enum assay_outcome outcome,
				  assay_raw_record *record);

typedef struct report {
	assay_step *step;

	const char *title;
	const char *kind;
	const char *date;
	const char *version;

	GPtrArray *alerts;	/* show these first */
	GPtrArray *questions;	/* if there are any, there are no findings or rows */
	GPtrArray *offers;	/* these go with the questions */
	const char *conclusion; /* which decision the evidence can support */
	enum report_tone tone;	/* of the conclusion */
	GPtrArray *counts;	/* facts: for each scheme, its requirements by status */
	GPtrArray *supported;	/* claims */
	GPtrArray *unsupported;
	GPtrArray *caveats;    /* texts without a full stop: what else weakens the evidence */
	GPtrArray *statements; /* texts that every report must give */
	GPtrArray *schemes;
	GPtrArray *summaries;

	/* These are set only if the run was compared with a baseline. */
	const char *since; /* a sentence that counts what changed */
	enum report_tone since_tone;
	const char *baseline; /* its digest and signer */

	/* Facts. */
	GPtrArray *decision;
	GPtrArray *examined;
	GPtrArray *framing;
	GPtrArray *terms;

	/* For formats that programs read. The obstacles are the alerts and the questions, all as
	 * alerts. The notices are the facts that must stand beside any findings: the conclusion,
	 * its caveats, the statements and the terms. */
	GPtrArray *obstacles;
	GPtrArray *notices;

	/* Both are NULL until report_read_sandboxes, and if the run has no sandbox. */
	GPtrArray *sandboxes;
	const char *boundary; /* sentences: what it is, and where its workloads can connect */

	GPtrArray *findings; /* in the order of their schemes */
	GPtrArray *by_status[REPORT_STATUSES];

	/* A format that lists only so many targets of a check sets this before it asks for rows.
	 * The others are then only counted. */
	size_t most_targets;

	/* A format that lists every replica sets this before report_read_sandboxes. */
	bool lists_replicas;

	/* A format that wants every check record sets these, to save a second pass. */
	report_check_watcher *watcher;
	void *watcher_state;

	struct report_state *state; /* private */
} report;

report *report_open(assay_step *step);
void report_free(report *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(report, report_free)

/* Whether the report is only a request for clarification. */
bool report_only_asks(const report *run);

/* The finding for a SCHEME/ID, or NULL. */
const struct report_finding *report_find(const report *run, const char *ref);

/* A new list of the open findings that only probes can meet, if none was run. */
GPtrArray *report_unprobed(report *run);

/* Memory that is freed with the report: a zeroed struct, a copy of a text, and a text that was for
 * g_free. A NULL text gives NULL. */
void *report_allocate(report *run, size_t size);
#define report_new(run, type) ((type *)report_allocate(run, sizeof(type)))
const char *report_keep(report *run, const char *text);
const char *report_take(report *run, char *text);

/* A JSON member's text, or "" if it has none. */
const char *report_text(const json_t *object, const char *key);

/* Facts as a new array of {label, text}. */
json_t *report_facts_json(const GPtrArray *facts);

/* "1 source" or "1,200 sources", for g_free. */
char *report_count(size_t count, const char *one, const char *many);

/* At most so many characters, with an ellipsis where text was cut. For g_free. */
char *report_shorten(const char *text, size_t most);

#endif
