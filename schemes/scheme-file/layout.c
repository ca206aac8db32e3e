#include "layout.h"

#include "import.h"

#include <assay/kit.h>
#include <lib/table/words.h>

#include <string.h>

#define TICK_ROWS 3 /* how far below the heading "Yes" and "No" may be */
#define TICK_LENGTH 4
#define FEWEST_UNHEADED 3
#define QUESTION_ID "^[A-Z]{1,8}[-. ]?\\d[-.\\w]{0,10}$|^\\d{1,3}(\\.\\d{1,3})*$"

const struct assay_table_column layout_columns[] = {
	[LAYOUT_ID] = { "id", true, ASSAY_LIST(IMPORT_ID_HEADINGS) },
	[LAYOUT_TITLE] = { "title", false,
			   ASSAY_LIST("question", "requirement", "control", "control title",
				      "control name", "question text", "requirement title",
				      "requirement text", "name", "questions", "security question",
				      "assessment question", "consensus assessment questions") },
	[LAYOUT_TEXT] = { "text", false,
			  ASSAY_LIST("description", "requirement description",
				     "control description", "control specification", "statement",
				     "details", "guidance") },
	[LAYOUT_ANSWER] = { "answer", false,
			    ASSAY_LIST("yes/no", "y/n", "yes/no/na", "response", "vendor answer",
				       "vendor response", "supplier answer", "supplier response",
				       "your answer", "your response", "answers", "csp caiq answer",
				       "consensus assessment answers") },
	[LAYOUT_NEEDS] = { "needs" },
	{ "owner", false, ASSAY_LIST("responsible") },
	{ "level" },
	{ "limit" },
	{ "see_also" },
	{ NULL },
};

static bool
has(const struct layout *layout, enum layout_column column)
{
	return layout->heading.cells[column] != NULL;
}

/* The heading that has one column for certain, in place of the id. */
static struct heading
heading_with(const struct grid *grid, enum layout_column column, const json_t *renamed)
{
	struct assay_table_column columns[G_N_ELEMENTS(layout_columns)];

	memcpy(columns, layout_columns, sizeof columns);
	columns[LAYOUT_ID].required = false;
	columns[column].required = true;
	return heading_find(grid, columns, renamed);
}

/* The CAIQ has both, and its control is the same for several questions. */
static void
prefer_question_ids(struct layout *layout, const json_t *renamed)
{
	const struct grid_row *row = grid_row(layout->grid, layout->heading.row);
	const struct grid_cell *id = layout->heading.cells[LAYOUT_ID];
	g_autofree char *chosen = id ? assay_table_fold(id->text) : NULL;

	if (g_strcmp0(chosen, "controlid") != 0 || !has(layout, LAYOUT_ANSWER) ||
	    json_object_get(renamed, "id"))
		return;
	for (guint i = 0; i < row->count; i++) {
		g_autofree char *folded = assay_table_fold(grid_cell(layout->grid, row, i)->text);

		if (strcmp(folded, "questionid") == 0)
			layout->heading.cells[LAYOUT_ID] = grid_cell(layout->grid, row, i);
	}
}

/* The HECVAT heads only its answers. The two columns before them hold the ids and the questions. */
static bool
find_unheaded(struct layout *layout)
{
	const struct assay_table_column only[] = {
		{ "answer", true, layout_columns[LAYOUT_ANSWER].aliases }, { NULL }
	};
	const struct grid *grid = layout->grid;
	struct heading found = heading_find(grid, only, NULL);
	g_autoptr(GRegex) pattern = g_regex_new(QUESTION_ID, 0, 0, NULL);
	int column = found.missing ? -1 : found.cells[0]->column - 2;
	guint questions = 0;

	/* The first section may have no heading over its answers. */
	for (guint i = 1; column >= 0 && i < grid->rows->len; i++) {
		const struct grid_cell *id = grid_find(grid, grid_row(grid, i)->line, column);

		if (id == NULL || !grid_find(grid, grid_row(grid, i)->line, column + 1) ||
		    !g_regex_match(pattern, id->text, 0, NULL))
			continue;
		questions++;
		found.row = MIN(found.row, i - 1);
	}
	if (questions < FEWEST_UNHEADED)
		return false;
	layout->unheaded[0] = (struct grid_cell){ "id", column };
	layout->unheaded[1] = (struct grid_cell){ "question", column + 1 };
	layout->heading = (struct heading){ .row = found.row,
					    .found = 3,
					    .cells = { [LAYOUT_ID] = &layout->unheaded[0],
						       [LAYOUT_TITLE] = &layout->unheaded[1],
						       [LAYOUT_ANSWER] = found.cells[0] } };
	return true;
}

static void
find_ticks(struct layout *layout)
{
	const struct grid *grid = layout->grid;

	for (guint i = layout->heading.row;
	     i < MIN(grid->rows->len, layout->heading.row + TICK_ROWS + 1); i++) {
		const struct grid_row *row = grid_row(grid, i);

		if (i > layout->heading.row && has(layout, LAYOUT_TITLE) &&
		    grid_find(grid, row->line, layout->heading.cells[LAYOUT_TITLE]->column))
			return;
		for (guint j = 0; j + 1 < row->count; j++)
			if (g_ascii_strcasecmp(grid_cell(grid, row, j)->text, "yes") == 0 &&
			    g_ascii_strcasecmp(grid_cell(grid, row, j + 1)->text, "no") == 0) {
				layout->ticks = row;
				layout->first_tick = j;
				return;
			}
	}
}

const char *
layout_ticked(const struct layout *layout, int line)
{
	for (guint i = layout->first_tick; i < MIN(layout->ticks->count, layout->first_tick + 3);
	     i++) {
		const struct grid_cell *head = grid_cell(layout->grid, layout->ticks, i);
		const struct grid_cell *mark = grid_find(layout->grid, line, head->column);

		if (mark != NULL && line > layout->ticks->line &&
		    g_utf8_strlen(mark->text, -1) <= TICK_LENGTH &&
		    !g_strv_contains(ASSAY_LIST("-", "0", "☐"), mark->text) &&
		    (i < layout->first_tick + 2 || assay_table_is_placeholder(head->text)))
			return head->text;
	}
	return NULL;
}

static bool
find_questions(struct layout *layout, const json_t *renamed)
{
	layout->heading = heading_find(layout->grid, layout_columns, renamed);
	if (layout->heading.missing == NULL &&
	    (has(layout, LAYOUT_TITLE) || has(layout, LAYOUT_TEXT))) {
		prefer_question_ids(layout, renamed);
		return true;
	}

	struct heading unnumbered = heading_with(layout->grid, LAYOUT_ANSWER, renamed);

	if (unnumbered.missing == NULL && unnumbered.cells[LAYOUT_TITLE] != NULL) {
		layout->heading = unnumbered;
		return true;
	}
	return renamed == NULL && find_unheaded(layout);
}

/* Beside sheets that take answers or needs, one with only numbers and descriptions is a list of
 * changes or of terms. And no one was asked what is on a hidden sheet. */
static int
merit_of(const struct layout *layout)
{
	bool asks = has(layout, LAYOUT_TITLE) || has(layout, LAYOUT_ANSWER) ||
		    has(layout, LAYOUT_NEEDS);

	return layout->read ? 1 + asks + 2 * !layout->grid->hidden : 0;
}

static void
fail_without_questions(const struct layout *layouts, guint count, const char *name,
		       const json_t *renamed, GError **error)
{
	const struct layout *best = layouts;

	for (guint i = 1; i < count; i++)
		if (best->grid->rows->len == 0 ||
		    heading_better(&layouts[i].heading, &best->heading))
			best = &layouts[i];
	if (heading_check(&best->heading, best->grid, name, renamed, error))
		assay_fail(error, "%s: " LAYOUT_NO_QUESTIONS, name);
}

struct layout *
layout_find(const GPtrArray *grids, const char *name, const json_t *settings, GError **error)
{
	const json_t *renamed = json_object_get(settings, "columns");
	g_autofree struct layout *layouts = g_new0(struct layout, grids->len);
	int best = 0;

	for (guint i = 0; i < grids->len; i++) {
		layouts[i].grid = grids->pdata[i];
		layouts[i].read = find_questions(&layouts[i], renamed);
		best = MAX(best, merit_of(&layouts[i]));
	}
	if (best == 0) {
		fail_without_questions(layouts, grids->len, name, renamed, error);
		return NULL;
	}
	for (struct layout *layout = layouts; layout < layouts + grids->len; layout++) {
		if (merit_of(layout) == best) {
			/* Two columns of answers are no fault, since neither is evidence. */
			if (g_strcmp0(layout->heading.twice, "answer") == 0)
				layout->heading.twice = NULL;
			find_ticks(layout);
			continue;
		}
		if (layout->grid->rows->len > 0)
			layout->passed_over = layout->read && layout->grid->hidden
						      ? "the sheet is hidden; to read it, show it "
							"or name it with \"sheet\""
						      : "the sheet has no column of questions, so "
							"it is taken for a cover or for notes";
		layout->read = false;
	}
	return g_steal_pointer(&layouts);
}
