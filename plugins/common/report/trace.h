/* Following a conclusion down to record, file, line and digest. */
#ifndef REPORT_TRACE_H
#define REPORT_TRACE_H

#include "report.h"

/* Describes the records with these ids as a new object {leads, more}. A summary gives way
 * to its own records, failures first. At most so many are described, and "more" counts the others.
 *
 * A lead has id, type, text and origins, and where they apply state, tone, basis and more_origins.
 * An origin has record, type, step and caveats, and where they are known input, path, line, place
 * (PATH:LINE) and sha256.
 */
json_t *report_trace(report *run, const json_t *ids, size_t most);

/* A new array of the leads behind a finding's own status, each need having a share of them. */
json_t *report_finding_leads(report *run, const json_t *finding, size_t most);

/* A new array of the origins of these leads that are files, each place once. */
json_t *report_places(const json_t *leads);

/* A lead, or an origin, in a line. For g_free. */
char *report_lead_line(const json_t *lead);
char *report_origin_line(const json_t *origin, bool with_digest);

/* A new array with a line for each of the leads' places. */
json_t *report_place_lines(const json_t *leads);

/* A new array with a line for each of a finding's needs. */
json_t *report_need_lines(const json_t *finding);

/* A new array of lines that account for a finding: its status, needs, evidence and facts.
 * A line that starts with spaces belongs under the one before. */
json_t *report_account(report *run, const json_t *finding, size_t most_leads);

#endif
