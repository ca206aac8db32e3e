/* Where the questions are in a table's sheets. */
#ifndef SCHEME_FILE_LAYOUT_H
#define SCHEME_FILE_LAYOUT_H

#include <lib/table/sheets.h>

#define LAYOUT_NO_QUESTIONS                                                                        \
	"no row has both an id and a title; if their headings are unusual, name them with "        \
	"\"columns\""

/* The first of layout_columns. */
enum layout_column {
	LAYOUT_ID,
	LAYOUT_TITLE,
	LAYOUT_TEXT,
	LAYOUT_ANSWER,
	LAYOUT_NEEDS
};

extern const struct assay_table_column layout_columns[];

struct layout {
	const struct grid *grid;
	struct heading heading;
	bool read;		      /* it holds questions */
	const char *passed_over;      /* why not, if it is not blank */
	const struct grid_row *ticks; /* the row that heads columns "Yes" and "No"; or NULL */
	guint first_tick;	      /* the cell "Yes" in that row */
	struct grid_cell unheaded[2]; /* stand for headings that the sheet lacks */
};

/* A layout for each grid, for g_free. At least one is read, or else it fails. */
struct layout *layout_find(const GPtrArray *grids, const char *name, const json_t *settings,
			   GError **error);

/* The answer on a line where columns are ticked: the heading of the one that is. Or NULL. */
const char *layout_ticked(const struct layout *layout, int line);

/* copy.c. The data of a "questionnaire.sheet" record, without its scheme. marks holds, by line, the
 * id of a requirement or true for a section's heading. */
json_t *copy_sheet(const struct layout *layout, const json_t *marks);

/* Whether the sheets are within the limits of a copy. */
bool copy_check(const GPtrArray *grids, const char *name, GError **error);

#endif
