#include "register.h"

#include "entry.h"
#include "returned.h"

#include <assay/kit.h>
#include <lib/table/sheets.h>
#include <lib/table/words.h>

#include <string.h>

#define KIND_LIMIT 100

const struct assay_table_column register_columns[] = {
	{ "path", true, ASSAY_LIST("file", "file name", "file path", "location") },
	{ "kind", true, ASSAY_LIST("type", "document kind", "document type", "category") },
	{ "title", false, ASSAY_LIST("document title", "name", "document") },
	{ "status" },
	{ "subject", false, ASSAY_LIST("subjects") },
	{ "covers", false, ASSAY_LIST("requirements") },
	{ "reviewed_by" },
	{ "role" },
	{ "reviewer" },
	{ "conclusion" },
	{ "credential" },
	{ "verified_by" },
	{ "owner", false, ASSAY_LIST("document owner") },
	{ "revision", false, ASSAY_LIST("version", "rev") },
	{ "date", false, ASSAY_LIST("dated", "issued", "issue date", "last updated", "updated") },
	{ "valid_for", false, ASSAY_LIST("validity") },
	{ "valid_until", false,
	  ASSAY_LIST("expires", "expiry", "expiry date", "next review", "review due") },
	{ "environment" },
	{ "applies_to", false, ASSAY_LIST("digest") },
	{ "refresh_when" },
	{ "sanitised", false, ASSAY_LIST("sanitized", "redacted") },
	{ "supplied_by" },
	{ NULL },
};

/* What a client cannot say of their own documents. */
static const char *const assessors_columns[] = { "reviewed_by", OPINION_FIELDS, "valid_for",
						 "valid_until", "supplied_by",	NULL };

static const char *const statuses_in_force[] = { "current",  "approved", "final",    "published",
						 "issued",   "active",	 "inforce",  "supplied",
						 "received", "provided", "complete", NULL };

static const struct {
	const char *word;
	int days;
} units[] = { { "days", 1 }, { "weeks", 7 }, { "months", 30 }, { "years", 365 } };

struct row {
	assay_step *step;
	const assay_input *input;
	const struct assay_table *table;
	json_t *copies;
	bool request;  /* the table is a request, filled in */
	bool returned; /* it is as the client wrote it */
	size_t index;
};

static const char *
value(const struct row *row, const char *column)
{
	if (row->returned && g_strv_contains(assessors_columns, column))
		return NULL;
	return assay_table_value(row->table, row->index, column);
}

static void
copy_values(const struct row *row, json_t *into, const char *const *columns)
{
	for (; *columns; columns++)
		assay_json_set(into, *columns, value(row, *columns));
}

static void
copy_word(const struct row *row, json_t *into, const char *column)
{
	g_autofree char *word = value(row, column) ? assay_table_word(value(row, column)) : NULL;

	assay_json_set(into, column, word);
}

/* The name after a prefix of the row's key, as in "document:architecture"; or NULL. */
static const char *
asked_for(const struct row *row, const char *prefix)
{
	const char *key = row->request ? assay_table_cell(row->table, row->index, "request") : NULL;

	return key && g_str_has_prefix(key, prefix) ? key + strlen(prefix) : NULL;
}

/* An opinion is nothing without its conclusion, so a client's is only an answer. */
static json_t *
kinds_of(const struct row *row)
{
	json_auto_t *named = assay_table_list(row->table, row->index, "kind");
	json_t *kinds = json_array();

	assay_json_append(named,
			  asked_for(row, "opinion:") ? "opinion" : asked_for(row, "document:"));
	assay_json_each (name, named) {
		g_autofree char *kind = assay_table_word(json_string_value(name));

		if (!row->returned || strcmp(kind, "opinion") != 0)
			assay_json_append_once(kinds, kind);
	}
	return kinds;
}

static json_t *
entry_of(const struct row *row, const json_t *kinds, const char *kind)
{
	json_t *entry = json_object();

	assay_json_set(entry, "kind", kind);
	copy_values(row, entry, ASSAY_LIST("title", "reviewed_by"));

	/* "None" in this column covers nothing; only a blank covers all. */
	if (assay_table_cell(row->table, row->index, "covers") != NULL)
		json_object_set_new(entry, "covers",
				    assay_table_list(row->table, row->index, "covers"));
	if (assay_json_is(entry, "kind", "opinion") ||
	    (value(row, "conclusion") && !assay_json_holds(kinds, "opinion"))) {
		assay_json_set(entry, "role", asked_for(row, "opinion:"));
		copy_values(row, entry, ASSAY_LIST(OPINION_FIELDS));
		copy_word(row, entry, "role");
	}
	return entry;
}

/* Reads "180d", "6 months" or a bare number of days. -1 if it is none of these. */
static gint64
days_of(const char *text)
{
	char *unit;
	gint64 count = g_ascii_strtoll(text, &unit, 10);
	gint64 seconds;

	if (assay_duration_parse(text, &seconds) && *unit != 'm')
		return seconds / ASSAY_DAY;
	if (!g_ascii_isdigit(*text) || count > G_MAXINT16)
		return -1;
	unit += strspn(unit, " ");
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (g_ascii_strncasecmp(unit, units[i].word, strlen(unit)) == 0)
			return count * units[i].days;
	return -1;
}

/* Custody knows only a length of time, so a last day becomes one; the shorter of the two holds. */
static bool
read_validity(const struct row *row, json_t *custody, GError **error)
{
	const char *length = value(row, "valid_for");
	const json_t *defaults = json_object_get(row->step->context, "custody");
	const char *date =
		assay_json_string_or(custody, "date", assay_json_string(defaults, "date"));
	gint64 days = length ? days_of(length) : G_MAXINT64;
	json_auto_t *dates = json_object();
	gint64 first;
	gint64 last;
	gint64 seconds;

	if (days < 0)
		return assay_table_fail(
			row->table, row->index, error,
			"\"%s\" is not a length of time; write it like 180d or 6 months", length);
	if (length == NULL &&
	    assay_duration_parse(assay_json_string(defaults, "valid_for"), &seconds))
		days = seconds / ASSAY_DAY;
	if (value(row, "valid_until") &&
	    !assay_table_day(row->table, row->index, "valid_until", dates, error))
		return false;
	if (assay_time_parse(date, &first) &&
	    assay_time_parse(assay_json_string(dates, "valid_until"), &last))
		days = MIN(days, (last - first) / ASSAY_DAY);
	if (days < 0)
		return assay_table_fail(
			row->table, row->index, error,
			"the document expires before its own date; correct one of them");
	if (days != G_MAXINT64)
		json_object_set_new(custody, "valid_for",
				    json_sprintf("%" G_GINT64_FORMAT "d", days));
	return true;
}

static json_t *
custody_of(const struct row *row, GError **error)
{
	json_auto_t *custody = json_object();

	copy_values(row, custody,
		    ASSAY_LIST("owner", "revision", "environment", "refresh_when", "sanitised",
			       "supplied_by"));
	if (value(row, "applies_to") != NULL)
		json_object_set_new(custody, "applies_to",
				    assay_table_list(row->table, row->index, "applies_to"));
	if (!assay_table_day(row->table, row->index, "date", custody, error) ||
	    !read_validity(row, custody, error))
		return NULL;
	return json_incref(custody);
}

/* Appends those of the step's subjects that the row names. */
static bool
choose_subjects(const struct row *row, json_t *chosen, GError **error)
{
	const json_t *known = assay_json_at(row->step->engagement, "/scope/subjects");
	json_auto_t *named = assay_table_list(row->table, row->index, "subject");

	if (json_array_size(named) == 0)
		return assay_fail(error,
				  "name the row's subjects, or leave the cell blank for all");
	assay_json_each (name, named)
		if (!assay_json_holds(known, json_string_value(name)) &&
		    strcmp(json_string_value(name), "*") != 0)
			return assay_fail(error, "the engagement has no subject \"%s\"",
					  json_string_value(name));
	assay_json_each (subject, json_object_get(row->step->context, "subjects"))
		if (assay_json_holds(named, json_string_value(subject)) ||
		    assay_json_holds(named, "*"))
			json_array_append(chosen, subject);
	return true;
}

/* Why the row supplies no document, for g_free; or NULL. */
static char *
absence_of(const struct row *row)
{
	const char *path = value(row, "path");
	const char *status = assay_table_cell(row->table, row->index, "status");
	g_autofree char *folded = status ? assay_table_fold(status) : NULL;

	if (folded != NULL && !g_strv_contains(statuses_in_force, folded))
		return g_strdup_printf("its status is \"%s\", not \"current\"", status);
	if (path == NULL)
		return g_strdup("the row names no file");
	return strstr(path, "://") ? g_strdup("the row gives a link, and assay fetches nothing")
				   : NULL;
}

/* A register's paths start from its own folder, and may have been typed on Windows. */
static char *
path_of(const struct row *row, const char *file)
{
	g_autofree char *written = g_strdelimit(g_strdup(file), "\\", '/');
	g_autofree char *folder = g_path_get_dirname(row->input->path);

	if (g_path_is_absolute(written) || strcmp(folder, ".") == 0)
		return g_steal_pointer(&written);
	return g_build_filename(folder, written, NULL);
}

/* An adverse opinion stands whatever its row says of its file, which the register then stands for.
 */
static void
take_absence(const struct row *row, const json_t *entry, const json_t *subjects, const char *why)
{
	g_autofree char *what = g_strdup_printf(
		"the document \"%s\" in %s:%d",
		assay_json_string_or(entry, "title", assay_json_string(entry, "kind")),
		row->input->path, assay_table_line(row->table, row->index));

	assay_unexamined(row->step, ASSAY_LIST(NULL), what, "%s, so it counts as not supplied",
			 why);
	if (entry_is_adverse(entry))
		entry_emit(row->step, entry, row->input->path, NULL, subjects, row->copies);
}

/* Emits a document for each of the row's kinds. path is NULL if absence says why. */
static bool
take_file(const struct row *row, const json_t *entries, const char *path, const char *absence,
	  const json_t *custody, const json_t *subjects, GError **error)
{
	assay_json_each (entry, entries)
		if (path == NULL)
			take_absence(row, entry, subjects, absence);
		else if (!entry_emit(row->step, entry, path, custody, subjects, row->copies))
			return assay_table_fail(
				row->table, row->index, error,
				"this row names that file; paths start from the register's folder");
	return true;
}

/* One answer may come with several files. A client's path is followed only inside its folder. */
static bool
take_answer(const struct row *row, const json_t *entries, const char *absence,
	    const json_t *custody, const json_t *subjects, GError **error)
{
	g_auto(GStrv) files = g_strsplit_set(absence ? "" : value(row, "path"), ";\n", -1);
	json_auto_t *paths = json_array();
	g_autoptr(GError) refusal = NULL;

	if (g_strv_length(files) > RETURNED_FILE_LIMIT)
		return assay_table_fail(row->table, row->index, error,
					"a row names at most %d files", RETURNED_FILE_LIMIT);
	for (char **file = files; *file; file++) {
		g_autofree char *path = *g_strstrip(*file) ? path_of(row, *file) : NULL;

		if (path != NULL && row->returned &&
		    !returned_check_path(row->input->path, *file, path, &refusal))
			break;
		assay_json_append(paths, path);
	}
	if (refusal != NULL) {
		json_array_clear(paths);
		absence = refusal->message;
		assay_step_warn(row->step, "%s:%d: %s, so it counts as not supplied",
				row->input->path, assay_table_line(row->table, row->index),
				absence);
	}
	assay_json_each (path, paths)
		if (!take_file(row, entries, json_string_value(path), NULL, custody, subjects,
			       error))
			return false;
	assay_json_each (entry, entries)
		if (absence != NULL && (!row->request || entry_is_adverse(entry)))
			take_absence(row, entry, subjects, absence);
	if (row->request)
		returned_emit_answer(row->step, row->input, row->table, row->index, paths, absence);
	return true;
}

static bool
take_row(const struct row *row, GError **error)
{
	bool narrowed = json_object_get(row->step->context, "subjects") &&
			assay_table_cell(row->table, row->index, "subject");
	json_auto_t *subjects = narrowed ? json_array() : NULL;
	json_auto_t *kinds = kinds_of(row);
	json_auto_t *entries = json_array();
	json_auto_t *custody = custody_of(row, error);
	g_autofree char *absence = absence_of(row);
	g_autoptr(GError) problem = NULL;

	if (custody == NULL)
		return false;
	if (json_array_size(kinds) > KIND_LIMIT)
		return assay_table_fail(row->table, row->index, error,
					"a row names at most %d kinds", KIND_LIMIT);
	assay_json_each (kind, kinds)
		json_array_append_new(entries, entry_of(row, kinds, json_string_value(kind)));

	/* A request also asks for what is no document. In a register, a kind is missing. */
	if (json_array_size(kinds) == 0 && !row->request && !row->returned)
		json_array_append_new(entries, json_object());
	assay_json_each (entry, entries)
		if (!entry_check(entry, &problem))
			break;
	if (problem != NULL || !assay_custody_check(NULL, custody, &problem) ||
	    (narrowed && !choose_subjects(row, subjects, &problem)))
		return assay_table_fail(row->table, row->index, error, "%s", problem->message);
	if (narrowed && json_array_size(subjects) == 0)
		return true;
	if (row->request || row->returned)
		return take_answer(row, entries, absence, custody, subjects, error);

	g_autofree char *path = absence ? NULL : path_of(row, value(row, "path"));

	return take_file(row, entries, path, absence, custody, subjects, error);
}

/* A client's row can hold no adverse opinion, so one that is not read hides nothing, and need not
 * put the other documents in doubt. */
static void
report_fault(const struct row *row, const char *message)
{
	if (!row->returned) {
		assay_step_fail(row->step, "%s", message);
		return;
	}
	assay_step_warn(row->step, "%s; the row counts as not supplied", message);
	assay_unexamined(row->step, ASSAY_LIST(NULL), row->input->path,
			 "%s; the row counts as not supplied", message);
}

static void
warn_ignored(const struct row *row)
{
	json_auto_t *filled = json_array();

	for (const char *const *column = assessors_columns; *column; column++)
		for (size_t i = 0; i < assay_table_rows(row->table); i++)
			if (assay_table_value(row->table, i, *column))
				assay_json_append_once(filled, *column);

	g_autofree char *list = assay_json_join(filled, ", ");

	if (*list != '\0')
		assay_step_warn(
			row->step,
			"%s is taken to be as the client wrote it, so these columns are ignored: "
			"%s. If you filled them in yourself, set returned = false",
			row->input->path, list);
}

static void
take_rows(struct row *row)
{
	g_autofree char *name = g_path_get_basename(row->input->path);

	/* The client chooses what is in the file, and so could make it look like any register. */
	if (!assay_json_boolean(row->step->settings, "returned", &row->returned))
		row->returned = row->request || g_ascii_strcasecmp(name, "request.xlsx") == 0;
	if (row->returned)
		warn_ignored(row);
	for (; row->index < assay_table_rows(row->table); row->index++) {
		g_autoptr(GError) problem = NULL;

		if (take_row(row, &problem))
			continue;
		report_fault(row, problem->message);
		if (row->request)
			returned_emit_answer(row->step, row->input, row->table, row->index, NULL,
					     problem->message);
	}
}

static bool
read_request(struct row *row, const struct grid *grid, const struct assay_table_column *columns,
	     GError **error)
{
	const json_t *renamed = json_object_get(row->step->settings, "columns");
	struct heading heading = heading_find(grid, columns, renamed);
	json_auto_t *problems = json_array();

	if (!heading_check(&heading, grid, row->input->path, renamed, error))
		return false;

	g_autoptr(assay_table) table = sheets_table(grid, &heading, row->input->path, columns,
						    row->step->settings, problems);

	row->table = table;
	row->request = true;
	take_rows(row);
	assay_json_each (problem, problems)
		report_fault(row, json_string_value(problem));
	row->table = NULL;
	return true;
}

bool
register_read(assay_step *step, const assay_input *input, void *copies, GError **error)
{
	struct assay_table_column columns[G_N_ELEMENTS(register_columns) + 2] = {
		{ "request", true }, { "answer" }
	};

	memcpy(columns + 2, register_columns, sizeof register_columns);
	for (struct assay_table_column *column = columns; column->name; column++)
		column->required &= strcmp(column->name, "kind") != 0;

	g_autoptr(GPtrArray) grids = sheets_read(input->bytes, input->length, input->path, columns,
						 step->settings, NULL);
	struct row row = { step, input, NULL, copies };

	for (guint i = 0; grids && i < grids->len; i++)
		if (returned_is_request(grids->pdata[i]))
			return read_request(&row, grids->pdata[i], columns, error);

	g_autoptr(assay_table) table = assay_table_read(input->bytes, input->length, input->path,
							register_columns, step->settings, error);

	if (table == NULL)
		return false;
	row.table = table;
	assay_table_warn_unread(table, step);
	take_rows(&row);
	return true;
}
