#include "search.h"

#include <assay/kit.h>

#include <math.h>
#include <sqlite3.h>
#include <string.h>

#define TERMS "plugins/reporters/mapping/terms.cfg"
#define VOCABULARY "schemes/vocabulary.cfg"
#define MOST_WORDS 60
#define MOST_SHOWN 4

#define SCHEME_WEIGHT 0.5  /* of a requirement that has the need, against the need's own words */
#define CONTEXT_WEIGHT 0.3 /* of a question's guidance, against the question */
#define LEAST_SHARE 0.35   /* of the best suggestion's score */

/* A text in the index: a need's own words, or a bundled requirement's. */
struct passage {
	json_t *needs;
	char *requirement; /* SCHEME/ID, or NULL */
};

/* Needs and requirements are indexed apart, so that a word's rarity and a text's length are
 * measured among texts of the same kind. */
struct table {
	sqlite3_stmt *insert;
	sqlite3_stmt *select;
};

struct search {
	sqlite3 *database;
	struct table needs;
	struct table requirements;
	GRegex *british; /* the s of "authorise", which the stemmer knows only as a z */
	GArray *passages;
	json_t *meanings;
	json_t *texts; /* each need's own words */
	json_t *ignored;
};

/* How well a passage, or a need, fits the question. */
struct match {
	const char *need;
	double score;
	double borrowed;	  /* from the requirement that fits best */
	const struct match *best; /* that requirement's */
	const char *requirement;
	GString *words;
	size_t shown;
};

static assay_config *
load(const assay_step *step, const char *path, GError **error)
{
	g_autofree char *text = assay_step_data(step, path, error);

	return text ? assay_config_parse(text, strlen(text), path, error) : NULL;
}

/* The words of a text that are worth searching for, among its first so many. For g_strfreev. */
static char **
words_of(const search *index, const char *text, size_t most)
{
	g_auto(GStrv) words = g_str_tokenize_and_fold(text ?: "", "C", NULL);
	GPtrArray *kept = g_ptr_array_new();

	for (size_t i = 0; words[i] && i < most; i++)
		if (json_object_get(index->ignored, words[i]) == NULL)
			g_ptr_array_add(kept, g_strdup(words[i]));
	g_ptr_array_add(kept, NULL);
	return (char **)g_ptr_array_free(kept, FALSE);
}

static void
bind_words(const search *index, sqlite3_stmt *statement, int place, const char *words)
{
	sqlite3_bind_text(statement, place,
			  g_regex_replace_literal(index->british, words, -1, 0, "z", 0, NULL), -1,
			  g_free);
}

static void
add_passage(search *index, const char *text, json_t *needs, char *requirement)
{
	struct passage passage = { needs, requirement };
	sqlite3_stmt *insert = requirement ? index->requirements.insert : index->needs.insert;
	g_auto(GStrv) words = words_of(index, text, SIZE_MAX);
	g_autofree char *kept = g_strjoinv(" ", words);

	sqlite3_bind_int64(insert, 1, index->passages->len);
	bind_words(index, insert, 2, kept);
	sqlite3_step(insert);
	sqlite3_reset(insert);
	g_array_append_val(index->passages, passage);
}

/* As it is written in a cell, for g_free; or NULL. */
static char *
name_of(const json_t *need)
{
	const char *kind = assay_need_kind(need);
	const char *name = kind ? assay_json_string(need, kind) : NULL;

	return name && strcmp(kind, "record") != 0 ? g_strdup_printf("%s: %s", kind, name) : NULL;
}

static void
describe(search *index, const char *need, const char *meaning, const char *more)
{
	json_t *texts = assay_json_ensure(index->texts, need, json_array);

	if (json_array_size(texts) == 0)
		assay_json_append(texts, strchr(need, ' '));
	if (meaning != NULL && json_object_get(index->meanings, need) == NULL) {
		assay_json_set(index->meanings, need, meaning);
		assay_json_append(texts, meaning);
	}
	if (more != NULL)
		assay_json_append_once(texts, more);
}

static void
learn_words(search *index, const json_t *words)
{
	assay_json_each (word, words) {
		g_autofree char *need = name_of(word);

		if (need != NULL)
			describe(index, need,
				 json_object_get(word, "check") ? NULL
								: assay_json_string(word, "what"),
				 assay_json_string(word, "terms"));
	}
}

static void
learn_checks(search *index, assay_step *step)
{
	assay_records_each (record, step, "step") {
		const char *name;
		json_t *check;

		json_object_foreach (assay_json_at(record, "/data/checks"), name, check) {
			g_autofree char *need = g_strconcat("check: ", name, NULL);

			describe(index, need, assay_json_string(check, "summary"),
				 assay_json_string(check, "remedy"));
		}
	}
}

static void
list_needs(const search *index, const json_t *needs, json_t *names)
{
	assay_json_each (need, needs) {
		g_autofree char *name = name_of(need);

		if (name != NULL && json_object_get(index->texts, name) != NULL)
			assay_json_append_once(names, name);
		list_needs(index, json_object_get(need, "any"), names);
	}
}

static bool
learn_scheme(search *index, const assay_step *step, const char *path, GError **error)
{
	g_autoptr(assay_config) config = load(step, path, error);

	if (config == NULL)
		return false;
	assay_json_each (requirement, json_object_get(config->root, "requirements")) {
		g_autofree char *text =
			g_strconcat(assay_json_string_or(requirement, "title", ""), " ",
				    assay_json_string(requirement, "text"), NULL);
		json_t *needs = json_array();

		list_needs(index, json_object_get(requirement, "needs"), needs);
		add_passage(index, text, needs,
			    g_strconcat(assay_json_string_at(config->root, "/scheme/id") ?: "", "/",
					assay_json_string(requirement, "id"), NULL));
	}
	return true;
}

static bool
learn_schemes(search *index, const assay_step *step, GError **error)
{
	g_autofree char *folder =
		g_build_filename(assay_json_string_or(step->context, "data", "."), "schemes", NULL);
	g_autoptr(GPtrArray) files = assay_tree_list(folder, error);

	for (guint i = 0; files && i < files->len; i++) {
		g_autofree char *path = g_build_filename("schemes", files->pdata[i], NULL);

		if (g_str_has_suffix(path, "/scheme.cfg") &&
		    !learn_scheme(index, step, path, error))
			return false;
	}
	return files != NULL;
}

static bool
create_table(sqlite3 *database, const char *name, struct table *table)
{
	g_autofree char *create = g_strdup_printf(
		"CREATE VIRTUAL TABLE %s USING fts5(text, tokenize = porter)", name);
	g_autofree char *insert =
		g_strdup_printf("INSERT INTO %s(rowid, text) VALUES (?, ?)", name);
	g_autofree char *select =
		g_strdup_printf("SELECT rowid, -bm25(%s) FROM %s WHERE text MATCH ?", name, name);

	return sqlite3_exec(database, create, NULL, NULL, NULL) == SQLITE_OK &&
	       sqlite3_prepare_v2(database, insert, -1, &table->insert, NULL) == SQLITE_OK &&
	       sqlite3_prepare_v2(database, select, -1, &table->select, NULL) == SQLITE_OK;
}

static bool
open_database(search *index, GError **error)
{
	if (sqlite3_open(":memory:", &index->database) == SQLITE_OK &&
	    sqlite3_exec(index->database, "BEGIN", NULL, NULL, NULL) == SQLITE_OK &&
	    create_table(index->database, "need", &index->needs) &&
	    create_table(index->database, "requirement", &index->requirements))
		return true;
	return assay_fail(error, "cannot search: %s; SQLite must be built with FTS5",
			  sqlite3_errmsg(index->database));
}

search *
search_new(assay_step *step, GError **error)
{
	g_autoptr(search) index = g_new(search, 1);
	g_autoptr(assay_config) terms = load(step, TERMS, error);
	g_autoptr(assay_config) vocabulary = terms ? load(step, VOCABULARY, error) : NULL;
	const char *need;
	json_t *texts;

	*index = (search){ .passages = g_array_new(FALSE, FALSE, sizeof(struct passage)),
			   .british = g_regex_new("(?<=[a-z]{3}[iy])s(?=(e[drs]?|ing|ations?)\\b)",
						  0, 0, NULL),
			   .meanings = json_object(),
			   .texts = json_object(),
			   .ignored = json_object() };
	if (vocabulary == NULL || !open_database(index, error))
		return NULL;

	g_auto(GStrv) ignored =
		g_strsplit(assay_json_string_or(terms->root, "ignored", ""), " ", -1);

	for (char **word = ignored; *word; word++)
		json_object_set_new(index->ignored, *word, json_true());
	learn_checks(index, step);
	learn_words(index, json_object_get(vocabulary->root, "vocabulary"));
	learn_words(index, json_object_get(terms->root, "needs"));
	json_object_foreach (index->texts, need, texts) {
		g_autofree char *text = assay_json_join(texts, " ");

		add_passage(index, text, json_pack("[s]", need), NULL);
	}
	return learn_schemes(index, step, error) ? g_steal_pointer(&index) : NULL;
}

void
search_free(search *index)
{
	for (guint i = 0; i < index->passages->len; i++) {
		json_decref(g_array_index(index->passages, struct passage, i).needs);
		g_free(g_array_index(index->passages, struct passage, i).requirement);
	}
	g_array_unref(index->passages);
	g_regex_unref(index->british);
	sqlite3_finalize(index->needs.insert);
	sqlite3_finalize(index->needs.select);
	sqlite3_finalize(index->requirements.insert);
	sqlite3_finalize(index->requirements.select);
	sqlite3_close(index->database);
	json_decref(index->meanings);
	json_decref(index->texts);
	json_decref(index->ignored);
	g_free(index);
}

json_t *
search_meanings(const search *index)
{
	return index->meanings;
}

/* The words are letters and digits only, so none is part of the query's syntax. */
static void
look_up_in(const search *index, sqlite3_stmt *select, const char *phrase, double weight,
	   struct match *matches)
{
	g_autofree char *query = g_strdup_printf("\"%s\"", phrase);

	bind_words(index, select, 1, query);
	while (sqlite3_step(select) == SQLITE_ROW) {
		struct match *match = &matches[sqlite3_column_int(select, 0)];

		match->score += weight * sqlite3_column_double(select, 1);
		if (match->words == NULL)
			match->words = g_string_new(NULL);
		if (strchr(phrase, ' ') == NULL && match->shown++ < MOST_SHOWN)
			g_string_append_printf(match->words, "%s%s", match->words->len ? ", " : "",
					       query);
	}
	sqlite3_reset(select);
}

static void
look_up_once(search *index, const char *phrase, double weight, json_t *seen, struct match *matches)
{
	if (json_object_get(seen, phrase) != NULL)
		return;
	json_object_set_new(seen, phrase, json_true());
	look_up_in(index, index->needs.select, phrase, weight, matches);
	look_up_in(index, index->requirements.select, phrase, weight, matches);
}

/* Looks up each word, and each pair that are neighbours once the ignored words are gone. */
static void
look_up_all(search *index, const char *text, double weight, json_t *seen, struct match *matches)
{
	g_auto(GStrv) words = words_of(index, text, MOST_WORDS);

	for (size_t i = 0; words[i]; i++) {
		look_up_once(index, words[i], weight, seen, matches);
		if (i > 0) {
			g_autofree char *pair = g_strconcat(words[i - 1], " ", words[i], NULL);

			look_up_once(index, pair, weight, seen, matches);
		}
	}
}

/* The needs' own passages come first. Each gains from the best requirement that has the need. */
static void
share_out(const search *index, struct match *matches)
{
	g_autoptr(GHashTable) by_need = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < index->passages->len; i++) {
		const struct passage *passage = &g_array_index(index->passages, struct passage, i);

		matches[i].requirement = passage->requirement;
		if (passage->requirement == NULL) {
			matches[i].need = json_string_value(json_array_get(passage->needs, 0));
			g_hash_table_insert(by_need, (char *)matches[i].need, &matches[i]);
			continue;
		}
		assay_json_each (name, passage->needs) {
			struct match *need = g_hash_table_lookup(by_need, json_string_value(name));
			double share = SCHEME_WEIGHT * matches[i].score /
				       sqrt((double)json_array_size(passage->needs));

			if (share > need->borrowed) {
				need->borrowed = share;
				need->best = &matches[i];
			}
		}
	}
}

static double
total(const struct match *match)
{
	return match->score + match->borrowed;
}

static int
best_first(const void *one, const void *other)
{
	double a = total(*(const struct match *const *)one);
	double b = total(*(const struct match *const *)other);

	return (a < b) - (a > b);
}

static json_t *
reason_for(const struct match *match)
{
	if (match->best == NULL)
		return assay_json_format("Matches %s.", match->words->str);
	if (match->words == NULL)
		return assay_json_format("%s needs it, and matches %s.", match->best->requirement,
					 match->best->words->str);
	return assay_json_format("Matches %s; %s needs it.", match->words->str,
				 match->best->requirement);
}

json_t *
search_suggest(search *index, const char *question, const char *context, size_t most)
{
	g_autofree struct match *matches = g_new0(struct match, index->passages->len);
	g_autoptr(GPtrArray) ranked = g_ptr_array_new();
	json_auto_t *seen = json_object();
	json_t *suggestions = json_array();

	look_up_all(index, question, 1, seen, matches);
	look_up_all(index, context, CONTEXT_WEIGHT, seen, matches);
	share_out(index, matches);
	for (guint i = 0; i < index->passages->len; i++)
		if (matches[i].need != NULL && total(&matches[i]) > 0)
			g_ptr_array_add(ranked, &matches[i]);
	g_ptr_array_sort(ranked, best_first); /* stable */
	for (guint i = 0; i < MIN(ranked->len, most); i++) {
		const struct match *match = ranked->pdata[i];

		if (total(match) >= LEAST_SHARE * total(ranked->pdata[0]))
			json_array_append_new(suggestions,
					      json_pack("{s:s,s:o}", "need", match->need, "reason",
							reason_for(match)));
	}
	for (guint i = 0; i < index->passages->len; i++)
		if (matches[i].words != NULL)
			g_string_free(matches[i].words, TRUE);
	return suggestions;
}
