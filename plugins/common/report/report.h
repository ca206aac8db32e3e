/* A run as its reader sees it. Every report format draws on this, so that all say the same.
 *
 * Each string here is one line of valid UTF-8 in which control and text-direction characters are
 * spelt out. A format has only its own syntax left to escape.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <assay/kit.h>

typedef struct report {
	assay_step *step;

	/* The front of the report:
	 * - title, kind, date, version
	 * - alerts [{kind, about, title, text}]: why the run cannot be relied on; show these first
	 * - conclusion: which decision the evidence can support; tone goes with it
	 * - questions [{missing, question}]: if there are any, there are no findings or rows
	 * - statuses [{status, label, heading, meaning, tone, open, count, findings}]
	 * - supported, unsupported [{tone, text, findings}]: texts without a full stop
	 * - caveats [text]: what else weakens the evidence, likewise
	 * - decision, examined, framing, terms [{label, text}]
	 * - schemes [{id, title, revision, name, notice}]
	 * - standing [text]: what every report must say
	 */
	json_t *front;

	/* The findings' data in the order of their schemes, with these added: id (the record's),
	 * ref (SCHEME/ID), anchor, label, tone, open, heading (ref and title), decided (a word),
	 * decided_text and facts [{label, text}]. Each need and branch gains label, tone and
	 * heading. */
	json_t *findings;

	json_t *by_ref; /* the same, by SCHEME/ID */

	/* Private. */
	json_t *engagement;
	json_t *steps;	 /* records, by step id */
	json_t *imports; /* run.import records, by the STEP+N that starts their steps' ids */
	json_t *seals;	 /* the inputs of those runs, by digest */
	json_t *stale;	 /* lists of the data of "stale" records, by input id */
	json_t *records; /* those fetched so far, by id */
	json_t *leads;	 /* by record id */
	json_t *rows;	 /* by section id */
} report;

report *report_open(assay_step *step);
void report_free(report *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(report, report_free)

/* A member of the front, borrowed. */
json_t *report_part(const report *run, const char *name);

/* A member's text, or "" if it has none. */
const char *report_text(const json_t *object, const char *key);

/* Whether the report is only a request for clarification. */
bool report_only_asks(const report *run);

/* For formats that programs read, as new arrays. The obstacles are the alerts and the questions,
 * all in the form of alerts. The notices are what must be said beside any findings, as
 * [{label, text}]: the conclusion, its caveats, the terms and the standing statements. */
json_t *report_obstacles(const report *run);
json_t *report_notices(const report *run);

/* "1 source" or "1,200 sources", for g_free. */
char *report_count(size_t count, const char *one, const char *many);

/* At most so many characters, with an ellipsis where text was cut. For g_free. */
char *report_shorten(const char *text, size_t most);

/* A string as it is, or the first most strings of an array and then how many more. For g_free. */
char *report_join(const json_t *value, const char *separator, size_t most);

#endif
