/* A scheme as a table, with a requirement to a row, on one sheet or several. */
#include "import.h"
#include "layout.h"

#include <assay/kit.h>
#include <lib/table/words.h>

#include <string.h>

#define LONGEST_HEADING 80
#define FEW_ROWS 20

/* How a row that asks something starts, where it does not end like a sentence. */
#define ASKS                                                                                       \
	"^\\W*(?:if|please|describe|explain|provide|list|attach|specify|confirm|do|does|is|are|"   \
	"has|have|can|will|how|what|which|who|when|where|why)\\s"

/* One sheet's rows as they are read. */
struct reader {
	assay_step *step;
	const struct layout *layout;
	char *place; /* the file, with the sheet if there are several */
	struct assay_table *table;
	json_t *problems;
	json_t *requirements;
	json_t *lines;	      /* by id */
	json_t *marks;	      /* as for copy_sheet */
	const json_t *parent; /* the last numbered question of this section */
	int followers;
	bool qualified; /* its ids take the sheet's name */
};

struct row {
	size_t index;
	int line;
	const char *id;
	const char *title;
	const char *text;
	const char *answer;
};

static const char *
cell(const struct reader *reader, size_t index, const char *column)
{
	return index < assay_table_rows(reader->table)
		       ? assay_table_cell(reader->table, index, column)
		       : NULL;
}

/* Whether the cell is the one above, merged downwards. */
static bool
continues(const struct reader *reader, size_t index, const char *column)
{
	return index > 0 && cell(reader, index, column) != NULL &&
	       cell(reader, index, column) == cell(reader, index - 1, column);
}

static bool
takes_answers(const struct reader *reader)
{
	return reader->layout->heading.cells[LAYOUT_ANSWER] != NULL ||
	       reader->layout->ticks != NULL;
}

static struct row
row_at(const struct reader *reader, size_t index)
{
	const struct grid_cell *head = reader->layout->heading.cells[LAYOUT_ANSWER];
	struct row row = { index,
			   assay_table_line(reader->table, index),
			   continues(reader, index, "id") ? NULL : cell(reader, index, "id"),
			   cell(reader, index, "title"),
			   cell(reader, index, "text"),
			   cell(reader, index, "answer") };

	if (reader->layout->ticks != NULL)
		row.answer = layout_ticked(reader->layout, row.line);

	/* A section's heading may repeat those of the columns. */
	if (head != NULL && g_strcmp0(row.answer, head->text) == 0)
		row.answer = NULL;
	return row;
}

/* As where a later part of the sheet has the same headings, and some others. */
static bool
repeats_headings(const struct reader *reader, const struct row *row)
{
	const struct grid_cell *const *heads = reader->layout->heading.cells;

	return heads[LAYOUT_ID] && heads[LAYOUT_TITLE] &&
	       g_strcmp0(row->id, heads[LAYOUT_ID]->text) == 0 &&
	       g_strcmp0(row->title, heads[LAYOUT_TITLE]->text) == 0;
}

static bool
asks(const char *text)
{
	return strchr(text, '?') != NULL || g_regex_match_simple(ASKS, text, G_REGEX_CASELESS, 0);
}

static bool
is_sentence(const char *text)
{
	return asks(text) || g_str_has_suffix(text, ".");
}

/* Whether the row has nothing in the columns that only a requirement would fill. */
static bool
is_bare(const struct reader *reader, const struct row *row)
{
	for (const struct assay_table_column *column = &layout_columns[LAYOUT_NEEDS]; column->name;
	     column++)
		if (cell(reader, row->index, column->name) != NULL)
			return false;
	return row->answer == NULL && (row->title == NULL || row->text == NULL);
}

static void
mark(const struct reader *reader, int line, json_t *value)
{
	g_autofree char *key = g_strdup_printf("%d", line);

	json_object_set_new(reader->marks, key, value);
}

static void
note_section(assay_step *step, const char *place, int line, const char *section, const char *why)
{
	g_autofree char *what =
		g_strdup_printf("%s:%d%s%s", place, line, section ? ": " : "", section ?: "");

	assay_unexamined(step, ASSAY_LIST(NULL), what, "%s, so it is taken for a section's heading",
			 why);
}

/* "2", "2." and "2.0" head "2.1", and "B" heads "B1". */
static bool
heads(const char *id, const char *next)
{
	size_t length = strlen(id) - (g_str_has_suffix(id, ".0") ? 2 : g_str_has_suffix(id, "."));

	return length > 0 && next != NULL && strncmp(id, next, length) == 0 &&
	       next[length] != '\0' &&
	       (!g_ascii_isalnum(next[length]) ||
		(g_ascii_isalpha(next[length - 1]) && g_ascii_isdigit(next[length])));
}

/* In a catalogue of controls, one with a short name may well have others under it. */
static bool
is_numbered_heading(const struct reader *reader, const struct row *row)
{
	const char *name = row->title ?: row->text;
	size_t next = row->index + 1;

	if (!is_bare(reader, row) || is_sentence(name) || strlen(name) > LONGEST_HEADING)
		return false;
	if (cell(reader, next, "id") == NULL)
		next++; /* a line of introduction */
	return heads(row->id, cell(reader, next, "id")) &&
	       (takes_answers(reader) || strchr(cell(reader, next, "title") ?: "", '?'));
}

/* An id for a question that has none, for g_free; or NULL. */
static char *
make_id(struct reader *reader, const struct row *row)
{
	if (reader->parent == NULL)
		return takes_answers(reader) ? g_strdup_printf("row-%d", row->line) : NULL;

	const char *parent = assay_json_string(reader->parent, "id");
	int count = reader->followers++;

	return count < 26 ? g_strdup_printf("%s-%c", parent, 'a' + count)
			  : g_strdup_printf("%s-%d", parent, count + 1);
}

static bool
take_question(struct reader *reader, const struct row *row, GError **error)
{
	g_autofree char *id = row->id ? g_strdup(row->id) : make_id(reader, row);
	gint64 first;

	if (id == NULL || (row->title == NULL && row->text == NULL))
		return assay_fail(error,
				  "this requirement has no %s; give it one, or name its column "
				  "with \"columns\"",
				  id ? "title" : "id");
	if (assay_json_integer(reader->lines, id, &first))
		return assay_fail(error, "duplicate id \"%s\", first used on line %d; rename one",
				  id, (int)first);

	json_t *requirement = json_pack("{s:i}", "line", row->line);

	json_array_append_new(reader->requirements, requirement);
	json_object_set_new(reader->lines, id, json_integer(row->line));
	assay_json_set(requirement, "id", id);
	assay_json_set(requirement, "title", row->title ?: row->text);
	assay_json_set(requirement, "text", row->title ? row->text : NULL);
	assay_json_set(requirement, "answer", row->answer);
	if (row->id != NULL) {
		reader->parent = requirement;
		reader->followers = 0;
		if (is_numbered_heading(reader, row)) {
			assay_json_set(requirement, "heading_in", reader->place);
			reader->parent = NULL;
		}
	} else if (reader->parent != NULL && json_object_get(requirement, "text") == NULL) {
		json_object_set_new(requirement, "text",
				    assay_json_format("It follows the question: %s",
						      assay_json_string(reader->parent, "title")));
	}
	for (const char *const *column = ASSAY_LIST("owner", "level", "limit"); *column; column++)
		assay_json_set(requirement, *column,
			       assay_table_value(reader->table, row->index, *column));
	if (assay_table_value(reader->table, row->index, "see_also") != NULL)
		json_object_set_new(requirement, "see_also",
				    assay_table_list(reader->table, row->index, "see_also"));
	return needs_parse(assay_table_value(reader->table, row->index, "needs"),
			   assay_json_ensure(requirement, "needs", json_array), error);
}

/* Whether a row with only an id, or with no id, asks nothing. A question may be in either place. */
static bool
is_section(const struct reader *reader, struct row *row)
{
	const char *words = row->title ?: row->text;

	if (cell(reader, row->index, "needs") != NULL || (row->id != NULL && words != NULL))
		return false;
	if (row->id != NULL && asks(row->id)) {
		row->title = g_steal_pointer(&row->id);
		return false;
	}
	if (words == NULL)
		return row->id == NULL || is_bare(reader, row);
	if (!is_bare(reader, row) || strchr(words, '?'))
		return false;

	/* Below a heading, a sentence is an instruction. Below a question it asks for more. */
	return !is_sentence(words) ||
	       (reader->parent == NULL && takes_answers(reader) && !asks(words));
}

static void
read_rows(struct reader *reader)
{
	for (size_t index = 0; index < assay_table_rows(reader->table); index++) {
		struct row row = row_at(reader, index);
		g_autoptr(GError) problem = NULL;

		if (row.id == NULL && continues(reader, index, "title") &&
		    !cell(reader, index, "needs"))
			continue;
		if (repeats_headings(reader, &row))
			continue;
		if (is_section(reader, &row)) {
			const char *name = row.id ?: row.title ?: row.text;

			note_section(reader->step, reader->place, row.line, name,
				     "the row lacks an id or a title");
			if (name != NULL) {
				mark(reader, row.line, json_true());
				reader->parent = NULL;
			}
		} else if (!take_question(reader, &row, &problem)) {
			json_array_append_new(reader->problems,
					      assay_json_format("%s:%d: %s", reader->place,
								row.line, problem->message));
		}
	}
}

static void
read_sheet(struct reader *reader, size_t *rows)
{
	const struct layout *layout = reader->layout;
	g_autoptr(GError) problem = NULL;

	if (layout->passed_over != NULL)
		assay_unexamined(reader->step, ASSAY_LIST(NULL), reader->place, "%s",
				 layout->passed_over);
	if (!layout->read)
		return;
	if (!heading_check(&layout->heading, layout->grid, reader->place, NULL, &problem)) {
		assay_json_append(reader->problems, problem->message);
		return;
	}
	reader->table = sheets_table(layout->grid, &layout->heading, reader->place, layout_columns,
				     reader->step->settings, reader->problems);
	*rows += assay_table_rows(reader->table);
	if (*rows <= IMPORT_REQUIREMENT_LIMIT)
		read_rows(reader);
}

/* Whether two sheets' rows are one question, which both sheets show. */
static bool
is_repeat(const json_t *one, const json_t *other)
{
	for (const char *const *key = ASSAY_LIST("title", "needs"); *key; key++)
		if (!json_equal(json_object_get(one, *key), json_object_get(other, *key)))
			return false;
	return !json_object_get(one, "answer") || !json_object_get(other, "answer") ||
	       json_equal(json_object_get(one, "answer"), json_object_get(other, "answer"));
}

/* Sheets that each count from 1 use one id for different questions. */
static void
find_clashes(struct reader *readers, guint count)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) clashing = g_hash_table_new(NULL, NULL);

	for (int pass = 0; pass < 2; pass++)
		for (struct reader *reader = readers; reader < readers + count; reader++)
			assay_json_each (requirement, reader->requirements) {
				char *id = (char *)assay_json_string(requirement, "id");
				json_t *first = g_hash_table_lookup(firsts, id);

				if (first == NULL)
					g_hash_table_insert(firsts, id, requirement);
				else if (!is_repeat(first, requirement))
					g_hash_table_add(clashing, first);
				reader->qualified |= g_hash_table_contains(clashing, first);
			}
}

static void
join_sheet(const struct reader *reader, bool several, json_t *by_id, json_t *requirements)
{
	const char *sheet = reader->layout->grid->sheet;
	g_autofree char *prefix =
		reader->qualified ? g_strdelimit(assay_table_word(sheet), "/", '-') : NULL;

	assay_json_each (requirement, reader->requirements) {
		int line = (int)json_integer_value(json_object_get(requirement, "line"));

		if (prefix != NULL)
			json_object_set_new(
				requirement, "id",
				assay_json_format("%s:%s", prefix,
						  assay_json_string(requirement, "id")));

		const char *id = assay_json_string(requirement, "id");
		json_t *first = json_object_get(by_id, id);

		mark(reader, line, json_string(id));
		assay_json_set(requirement, "sheet", several ? sheet : NULL);
		if (first == NULL) {
			json_object_set(by_id, id, requirement);
			json_array_append(requirements, requirement);
		} else if (is_repeat(first, requirement)) {
			json_object_update_missing(first, requirement);
		} else {
			json_array_append_new(
				reader->problems,
				assay_json_format("%s:%d: duplicate id \"%s\", first used on the "
						  "sheet \"%s\"; rename one",
						  reader->place, line, id,
						  assay_json_string(first, "sheet")));
		}
	}
}

/* A questionnaire has columns of its own, which matter only if the needs may be among them. */
static void
warn_unread(const struct reader *reader)
{
	size_t rows = assay_table_rows(reader->table);
	size_t taken = json_array_size(reader->requirements);
	bool mapped =
		json_object_get(reader->step->settings, "mapping") != NULL || takes_answers(reader);

	for (size_t row = 0; row < rows; row++)
		mapped |= cell(reader, row, "needs") != NULL;
	if (!mapped)
		assay_table_warn_unread(reader->table, reader->step);
	if (rows > FEW_ROWS && taken < rows / 3 && !assay_step_checking(reader->step))
		assay_step_warn(reader->step,
				"%s: only %zu of %zu rows are read as requirements; if the wrong "
				"columns were chosen, name them with \"columns\"",
				reader->place, taken, rows);
}

static json_t *
read_sheets(assay_step *step, const char *path, const struct layout *layouts, guint count,
	    json_t *problems)
{
	g_autofree struct reader *readers = g_new(struct reader, count);
	json_t *scheme = json_pack("{s:{},s:[],s:[]}", "scheme", "requirements", "sheets");
	json_auto_t *by_id = json_object();
	size_t rows = 0;

	for (guint i = 0; i < count; i++) {
		readers[i] = (struct reader){
			.step = step,
			.layout = &layouts[i],
			.place = count > 1 ? g_strdup_printf("%s[%s]", path, layouts[i].grid->sheet)
					   : g_strdup(path),
			.problems = problems,
			.requirements = json_array(),
			.lines = json_object(),
			.marks = json_object()
		};
		read_sheet(&readers[i], &rows);
	}
	if (rows > IMPORT_REQUIREMENT_LIMIT)
		json_array_append_new(problems,
				      assay_json_format("%s: a scheme has at most %d rows", path,
							IMPORT_REQUIREMENT_LIMIT));
	find_clashes(readers, count);
	for (struct reader *reader = readers; reader < readers + count; reader++) {
		join_sheet(reader, count > 1, by_id, json_object_get(scheme, "requirements"));
		if (assay_json_true(step->settings, "copy"))
			json_array_append_new(json_object_get(scheme, "sheets"),
					      copy_sheet(reader->layout, reader->marks));
		if (reader->table != NULL)
			warn_unread(reader);
		g_clear_pointer(&reader->table, assay_table_free);
		g_free(reader->place);
		json_decref(reader->requirements);
		json_decref(reader->lines);
		json_decref(reader->marks);
	}
	return scheme;
}

json_t *
questionnaire_read(assay_step *step, const assay_input *input, GError **error)
{
	g_autoptr(GPtrArray) grids = sheets_read(input->bytes, input->length, input->path,
						 layout_columns, step->settings, error);
	g_autofree struct layout *layouts =
		grids ? layout_find(grids, input->path, step->settings, error) : NULL;

	if (layouts == NULL ||
	    (assay_json_true(step->settings, "copy") && !copy_check(grids, input->path, error)))
		return NULL;

	json_auto_t *problems = json_array();
	json_auto_t *scheme = read_sheets(step, input->path, layouts, grids->len, problems);

	if (!sheets_check_problems(problems, input->path, error))
		return NULL;
	if (json_array_size(json_object_get(scheme, "requirements")) == 0) {
		assay_fail(error, "%s: " LAYOUT_NO_QUESTIONS, input->path);
		return NULL;
	}
	return json_incref(scheme);
}

void
questionnaire_finish(assay_step *step, const assay_input *input, json_t *scheme)
{
	json_auto_t *headings = json_object();
	json_t *kept = json_array();

	assay_json_each (requirement, json_object_get(scheme, "requirements")) {
		const char *place = assay_json_string(requirement, "heading_in");

		if (place == NULL || json_array_size(json_object_get(requirement, "needs")) > 0) {
			json_object_del(requirement, "heading_in");
			json_array_append(kept, requirement);
			continue;
		}
		note_section(step, place,
			     (int)json_integer_value(json_object_get(requirement, "line")),
			     assay_json_string(requirement, "title"),
			     "the row asks nothing and the next is numbered under it");
		json_object_set_new(headings, assay_json_string(requirement, "id"), json_true());
	}
	json_object_set_new(scheme, "requirements", kept);
	assay_json_each (sheet, json_object_get(scheme, "sheets")) {
		assay_json_each (row, json_object_get(sheet, "rows"))
			if (json_object_get(headings,
					    assay_json_string_or(row, "requirement", ""))) {
				json_object_del(row, "requirement");
				json_object_set_new(row, "section", json_true());
			}
		assay_json_set(sheet, "scheme", assay_json_string_at(scheme, "/scheme/id"));
		assay_emit(step, "questionnaire.sheet", json_incref(sheet), input->id, 0);
	}
}
