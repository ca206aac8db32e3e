/* The tables that follow the gap map. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report.h"

enum report_section_id {
	REPORT_PLAN,
	REPORT_EVIDENCE_REQUEST,
	REPORT_CHAIN,
	REPORT_CHANGES,
	REPORT_RETEST,
	REPORT_BOUNDARY,
	REPORT_DISAGREEMENTS,
	REPORT_CHECKS,
	REPORT_SOURCES,
	REPORT_UNTESTED,
	REPORT_SECTIONS,
};

/* How a column is best shown. */
enum report_style {
	REPORT_WORD,	/* a few words */
	REPORT_STATE,	/* a few words, to which the row's "tone" belongs */
	REPORT_PROSE,	/* sentences */
	REPORT_LITERAL, /* paths, versions and digests */
	REPORT_REFS,	/* findings, as SCHEME/ID */
	REPORT_LIST,	/* sentences that are best set one under another */
	REPORT_FOLDED,	/* a long list, which only a format that can hide it need show */
};

struct report_column {
	const char *key; /* of a string, or an array of strings, in each row; NULL ends a list */
	const char *title;
	enum report_style style;
};

struct report_section {
	const char *id;
	const char *title;
	const char *introduction;
	const char *none; /* what to say if there are no rows; NULL to leave the section out */
	const struct report_column *columns;
	json_t *(*read)(report *run);
	bool whole; /* no format may leave out any of its rows */
};

extern const struct report_section report_sections[REPORT_SECTIONS];

/* A section's rows, borrowed, with those that matter most first. They are read when first asked
 * for. A tone is one of bad, doubt, missing, outside, stated, good, neutral and plain. */
json_t *report_rows(report *run, enum report_section_id id);

/* Whether a report that is read from top to bottom should have the section. */
bool report_shows(report *run, enum report_section_id id);

/* A new array of the columns in which some row has something; of all, if there are no rows. */
GPtrArray *report_columns_used(const struct report_column *columns, const json_t *rows);

/* The first most items of a row's cell in one line, for g_free. */
char *report_cell(const json_t *row, const struct report_column *column, size_t most);

/* What to say of rows that a format leaves out, for g_free. */
char *report_omission(size_t count);

#endif
