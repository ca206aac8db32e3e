/* Following a conclusion down to record, file, line and digest. */
#ifndef REPORT_TRACE_H
#define REPORT_TRACE_H

#include "report.h"

#include <assay/check.h>

/* Where a record came from. */
struct report_origin {
	const char *type; /* of the record that cites the file */
	const char *step;
	GPtrArray *caveats;
	gint64 line; /* or 0 */

	/* These are NULL if it came from no file. */
	const char *input; /* the id of its row in the sources */
	const char *path;
	const char *place; /* PATH:LINE, or the path alone */
	const char *sha256;
};

/* A cited record, described. */
struct report_lead {
	const char *id;
	const char *type;
	const char *text;
	const char *state; /* its outcome or result, or NULL */
	enum report_tone tone;
	enum assay_basis basis;
	const char *basis_name; /* as the record has it, or NULL */
	const char *workload;	/* of a check, or NULL */
	GPtrArray *fixes;	/* texts: each setting that makes a check fail, with its remedy */
	const char *file;	/* that of the first such setting, or NULL */
	gint64 line;
	GPtrArray *origins; /* starting with those that the text is most likely about */
	GPtrArray *further; /* origins for which there was no room, without their caveats */
	bool more_origins;  /* there are others, which were not followed */
};

/* Each function below gives a new list, or a line for g_free. */

/* The leads for the records with these ids. A summary gives way to its own records, failures first.
 * At most so many are described. more, unless it is NULL, is set to the number of the others. */
GPtrArray *report_trace(report *run, const GPtrArray *ids, size_t most, size_t *more);

/* The leads behind a finding's own status, each need having a share of them. */
GPtrArray *report_finding_leads(report *run, const struct report_finding *finding, size_t most);

/* The origins of these leads that are files, each place once. */
GPtrArray *report_places(const GPtrArray *leads);

char *report_lead_line(const struct report_lead *lead);
char *report_origin_line(const struct report_origin *origin, bool with_digest);

/* A line for each of the leads' places. */
GPtrArray *report_place_lines(const GPtrArray *leads);

/* A line for each of a finding's needs. */
GPtrArray *report_need_lines(const struct report_finding *finding);

/* The lines that account for a finding: its status, needs, evidence and fields. A line that starts
 * with spaces belongs under the one before. */
GPtrArray *report_account(report *run, const struct report_finding *finding, size_t most_leads);

#endif
