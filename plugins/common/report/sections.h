/* The tables that follow the gap map. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report.h"
#include "rows.h"

#include <stddef.h>

enum report_section_id {
	REPORT_BASELINE,
	REPORT_OWN_FINDINGS,
	REPORT_PLAN,
	REPORT_EVIDENCE_REQUEST,
	REPORT_CHAIN,
	REPORT_CHANGES,
	REPORT_RETEST,
	REPORT_WORKLOADS, /* it has rows only after report_read_sandboxes */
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
	REPORT_NUMBER,	/* digits */
	REPORT_STATE,	/* a few words, to which the row's tone belongs */
	REPORT_PROSE,	/* sentences */
	REPORT_LITERAL, /* paths, versions and digests */
	REPORT_REFS,	/* findings, as SCHEME/ID */
	REPORT_LIST,	/* sentences that are best set one under another */
	REPORT_FOLDED,	/* a long list, which only a format that can hide it need show */
};

struct report_column {
	const char *title; /* NULL ends a list */
	enum report_style style;
	size_t offset; /* of its member in a row */
	bool is_list;
};

/* The column for a member of a struct, which must be a text or a list of texts. */
#define REPORT_COLUMN(type, member, title, style)                                                  \
	{                                                                                          \
		title, style, offsetof(struct type, member), \
	  _Generic(((struct type *)NULL)->member, GPtrArray *: true, const char *: false)                                     \
	}

/* What a row has in a column. A text that is not empty is one item. */
struct report_cell {
	const char *const *items;
	size_t count;
	size_t total; /* with those that were not kept */
};

struct report_section {
	const char *id;
	const char *title;
	const char *introduction;
	const char *none; /* what to say if there are no rows; NULL to leave the section out */
	const struct report_column *columns;
	GPtrArray *(*read)(report *run);
	bool whole; /* no format may leave out any of its rows */
};

extern const struct report_section report_sections[REPORT_SECTIONS];

/* A section's rows, of its own kind in rows.h, with those that matter most first. They are read
 * when first asked for. */
GPtrArray *report_rows(report *run, enum report_section_id id);

/* Whether a report that is read from top to bottom should have the section. */
bool report_shows(report *run, enum report_section_id id);

/* A new list of the columns in which some row has something; of all, if there are no rows. */
GPtrArray *report_columns_used(const struct report_column *columns, const GPtrArray *rows);

struct report_cell report_cell(const struct report_row *row, const struct report_column *column);
struct report_cell report_cell_of_list(const GPtrArray *texts);

/* The first most items of a cell and then how many more, for g_free. The second parts them as the
 * column's style suggests. */
char *report_cell_join(struct report_cell cell, const char *separator, size_t most);
char *report_cell_line(const struct report_row *row, const struct report_column *column,
		       size_t most);

/* What to say of rows that a format leaves out, for g_free. */
char *report_omission(size_t count);

#endif
