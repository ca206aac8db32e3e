/* A mapping adds needs to requirements that someone else wrote. */
#include "import.h"

#include <assay/kit.h>
#include <assay/vocabulary.h>
#include <lib/table/sheets.h>
#include <lib/table/words.h>

#define PROBLEM_LIMIT 200

static const struct assay_table_column columns[] = {
	{ "id", true, ASSAY_LIST(IMPORT_ID_HEADINGS, "requirement", "control") },
	{ "needs", true },
	{ "owner" },
	{ "limit" },
	{ "expected_answer" },
	{ "scheme_id" },
	{ NULL },
};

static const struct assay_option file_options[] = {
	{ "scheme", ASSAY_GROUP },
	{ "requirements", ASSAY_GROUP, ASSAY_REQUIRED | ASSAY_MANY, "a list of groups" },
	{ "vocabulary", ASSAY_GROUP, ASSAY_MANY },
	{ NULL },
};

static const struct assay_option scheme_options[] = {
	{ "id", ASSAY_STRING },		 { "title", ASSAY_STRING },  { "revision", ASSAY_STRING },
	{ "interpreter", ASSAY_STRING }, { "notice", ASSAY_STRING }, { NULL },
};

static const struct assay_option entry_options[] = {
	{ "id", ASSAY_STRING, ASSAY_REQUIRED, "the id of an imported requirement" },
	{ "needs", ASSAY_GROUP, ASSAY_MANY },
	{ "title", ASSAY_STRING },
	{ "owner", ASSAY_STRING },
	{ "limit", ASSAY_STRING },
	{ "expected_answer", ASSAY_STRING, .choices = ASSAY_LIST("yes", "no") },
	{ NULL },
};

struct mapper {
	const char *name;
	json_t *scheme;
	json_t *by_id;
	const json_t *omitted;
};

/* People write AC-6(10) for what OSCAL calls ac-6.10. */
static char *
oscal_id(const char *label)
{
	g_autofree char *lower = g_ascii_strdown(label, -1);
	GString *id = g_string_new(NULL);

	for (const char *at = lower; *at; at++)
		if (*at != ')' && *at != ' ')
			g_string_append_c(id, *at == '(' ? '.' : *at);
	return g_string_free(id, FALSE);
}

static bool
fail_unknown(const struct mapper *mapper, const char *id, GError **error)
{
	g_autoptr(GPtrArray) ids = g_ptr_array_new();

	assay_json_each (requirement, json_object_get(mapper->scheme, "requirements"))
		g_ptr_array_add(ids, (char *)assay_json_string(requirement, "id"));
	g_ptr_array_add(ids, NULL);
	return assay_fail(error, "the scheme has no requirement \"%s\"; the nearest is \"%s\"", id,
			  assay_text_nearest(id, (const char *const *)ids->pdata));
}

static bool
apply_entry(const struct mapper *mapper, const json_t *entry, GError **error)
{
	const char *id = assay_json_string_or(entry, "id", "");
	g_autofree char *other = oscal_id(id);
	json_t *requirement = json_object_get(mapper->by_id, id);

	if (requirement == NULL)
		requirement = json_object_get(mapper->by_id, other);
	if (requirement == NULL)
		return json_object_get(mapper->omitted, id) ||
		       json_object_get(mapper->omitted, other) || fail_unknown(mapper, id, error);
	json_array_extend(assay_json_ensure(requirement, "needs", json_array),
			  json_object_get(entry, "needs"));
	for (const char *const *key = ASSAY_LIST("title", "owner", "limit", "expected_answer");
	     *key; key++)
		assay_json_copy(requirement, entry, *key);
	return true;
}

static bool
add_vocabulary(json_t *scheme, const assay_config *config, GError **error)
{
	json_t *words = json_object_get(config->root, "vocabulary");

	if (words == NULL)
		return true;
	if (!assay_vocabulary_check(config, words, error))
		return false;
	json_array_extend(assay_json_ensure(scheme, "vocabulary", json_array), words);
	return assay_vocabulary_check(NULL, json_object_get(scheme, "vocabulary"), error) ||
	       assay_fail_within(error, "%s, with the scheme that it maps: ", config->name);
}

static bool
apply_config(const struct mapper *mapper, const assay_input *input, GError **error)
{
	g_autoptr(assay_config) config =
		assay_config_parse(input->bytes, input->length, input->path, error);
	g_autoptr(GError) problem = NULL;

	if (config == NULL ||
	    !assay_config_check(config, config->root, "a mapping", file_options, error) ||
	    !add_vocabulary(mapper->scheme, config, error))
		return false;

	json_t *head = json_object_get(config->root, "scheme");
	json_t *own = json_object_get(mapper->scheme, "scheme");

	if (head != NULL && !assay_config_check(config, head, "\"scheme\"", scheme_options, error))
		return false;
	if (!import_describe(own, head, &problem))
		return assay_config_fail(config, head, "revision", error, "%s", problem->message);
	assay_json_each (entry, json_object_get(config->root, "requirements")) {
		if (!assay_config_check(config, entry, "a requirement", entry_options, error))
			return false;
		assay_json_each (need, json_object_get(entry, "needs"))
			if (!assay_need_check(config, need, error))
				return false;
		if (!apply_entry(mapper, entry, &problem))
			return assay_config_fail(config, entry, "id", error, "%s",
						 problem->message);
	}
	return true;
}

static bool
apply_row(const struct mapper *mapper, const struct assay_table *table, size_t row, GError **error)
{
	const char *written = assay_table_cell(table, row, "expected_answer");
	g_autofree char *expected = written ? assay_table_fold(written) : NULL;
	json_auto_t *entry = json_object();

	if (expected != NULL && !g_strv_contains(ASSAY_LIST("yes", "no"), expected))
		return assay_fail(error, "the expected answer is yes or no, not \"%s\"", written);
	assay_json_set(entry, "id", assay_table_cell(table, row, "id"));
	assay_json_set(entry, "owner", assay_table_value(table, row, "owner"));
	assay_json_set(entry, "limit", assay_table_value(table, row, "limit"));
	assay_json_set(entry, "expected_answer", expected);
	return needs_parse(assay_table_value(table, row, "needs"),
			   assay_json_ensure(entry, "needs", json_array), error) &&
	       apply_entry(mapper, entry, error);
}

static bool
apply_table(const struct mapper *mapper, const assay_input *input, GError **error)
{
	g_autoptr(assay_table) table =
		assay_table_read(input->bytes, input->length, input->path, columns, NULL, error);
	json_auto_t *problems = json_array();
	size_t others = 0;

	if (table == NULL)
		return false;
	for (size_t row = 0; row < assay_table_rows(table); row++) {
		const char *name = assay_table_cell(table, row, "scheme_id");
		g_autoptr(GError) problem = NULL;

		if (name != NULL && g_ascii_strcasecmp(name, mapper->name) != 0)
			others++;
		else if (!apply_row(mapper, table, row, &problem))
			json_array_append_new(problems,
					      assay_json_format("%s:%d: %s", input->path,
								assay_table_line(table, row),
								problem->message));

		/* Each unknown id is compared with all the others. */
		if (json_array_size(problems) == PROBLEM_LIMIT)
			break;
	}
	if (others > 0 && others == assay_table_rows(table))
		return assay_fail(error,
				  "%s: no row has the scheme id \"%s\"; correct that column, or "
				  "the step's \"scheme\"",
				  input->path, mapper->name);
	return sheets_check_problems(problems, input->path, error);
}

bool
mapping_apply(const assay_input *input, const char *name, json_t *scheme, const json_t *omitted,
	      GError **error)
{
	json_auto_t *by_id = json_object();
	struct mapper mapper = { name, scheme, by_id, omitted };

	assay_json_each (requirement, json_object_get(scheme, "requirements"))
		json_object_set(by_id, assay_json_string(requirement, "id"), requirement);
	return import_form(input) == IMPORT_CONFIG ? apply_config(&mapper, input, error)
						   : apply_table(&mapper, input, error);
}
