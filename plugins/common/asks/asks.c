#include "asks.h"

#include <assay/kit.h>

#include <string.h>

#define ASKS "plugins/common/asks/asks.cfg"
#define VOCABULARY "schemes/vocabulary.cfg"
#define NOBODY "The sandbox's owner"

/* For the needs that a person meets, by the start of their keys. */
static const struct stated {
	const char *kind;
	const char *unknown; /* takes the name, where nothing says what it means */
	const char *form;
} stated_kinds[] = {
	{ "document", "your document on %s", "" },
	{ "opinion", "the written opinion of an outside %s",
	  " Say who wrote it, and their qualification." },
	{ "test", "the results of your tests named %s",
	  " Send the test runner's own report, such as JUnit XML." },
};

struct asker {
	assay_step *step;
	const json_t *asks;
	const json_t *rules;
	const json_t *words;
	json_t *things;
};

static assay_config *
load(const assay_step *step, const char *path, GError **error)
{
	g_autofree char *text = assay_step_data(step, path, error);

	return text ? assay_config_parse(text, strlen(text), path, error) : NULL;
}

static const json_t *
find(const json_t *list, const char *key, const char *value)
{
	assay_json_each (item, list)
		if (value != NULL && assay_json_is(item, key, value))
			return item;
	return NULL;
}

/* The one whose glob for the need is longest. */
static const json_t *
ask_for(const struct asker *asker, const char *need)
{
	const json_t *best = NULL;
	size_t longest = 0;

	assay_json_each (ask, asker->asks)
		assay_json_each (glob, json_object_get(ask, "needs"))
			if (json_string_length(glob) > longest &&
			    assay_text_matches(json_string_value(glob), need)) {
				best = ask;
				longest = json_string_length(glob);
			}
	return best;
}

/* The first rule that matches, or NULL. Sets *note, for g_free, if it gives one. */
static const json_t *
apply_rules(const struct asker *asker, const char *what, char **note)
{
	assay_json_each (rule, asker->rules) {
		g_autoptr(GRegex) pattern =
			g_regex_new(assay_json_string_or(rule, "matches", ""), 0, 0, NULL);
		g_autoptr(GMatchInfo) match = NULL;

		if (pattern == NULL || !g_regex_match(pattern, what, 0, &match))
			continue;
		if (assay_json_string(rule, "note") != NULL)
			*note = g_match_info_expand_references(
				match, assay_json_string(rule, "note"), NULL);
		return rule;
	}
	return NULL;
}

/* usual is who owns such a thing, for a request that only names the engagement's owner. */
static json_t *
add_thing(const struct asker *asker, const char *key, const json_t *request, const char *usual)
{
	json_t *thing = assay_json_ensure(asker->things, key, json_object);
	const char *owner = assay_json_string_or(request, "owner", NOBODY);
	bool general =
		strcmp(owner, assay_json_string_or(asker->step->engagement, "owner", NOBODY)) == 0;

	if (json_object_get(thing, "owner") == NULL)
		assay_json_set(thing, "owner", general && usual ? usual : owner);
	for (const char *const *list = ASSAY_LIST("blocks", "subjects"); *list; list++)
		assay_json_each (item, json_object_get(request, *list))
			json_object_set_new(assay_json_ensure(thing, *list, json_object),
					    json_string_value(item), json_true());
	return thing;
}

static json_t *
add_ask(const struct asker *asker, const json_t *ask, const json_t *request)
{
	g_autofree char *key = g_strconcat("evidence:", assay_json_string(ask, "key"), NULL);
	json_t *thing = add_thing(asker, key, request, assay_json_string(ask, "owner"));

	for (const char *const *member = ASSAY_LIST("what", "command", "read_by"); *member;
	     member++)
		assay_json_copy(thing, ask, *member);
	return thing;
}

static json_t *
add_stated(const struct asker *asker, const struct stated *stated, const char *key, const char *own,
	   const json_t *request)
{
	const char *name = strchr(key, ':') + 1;
	const json_t *word = find(asker->words, stated->kind, name);
	json_t *thing = add_thing(asker, key, request, assay_json_string(word, "owner"));
	bool test = strcmp(stated->kind, "test") == 0;
	g_autofree char *spaced = g_strdelimit(g_strdup(name), test ? "" : "-", ' ');
	g_autoptr(GString) what = g_string_new(*own ? own : assay_json_string(word, "what"));

	if (what->len == 0)
		g_string_replace(g_string_assign(what, stated->unknown), "%s", spaced, 1);
	what->str[0] = g_ascii_toupper(what->str[0]);
	if (json_object_get(thing, "what") == NULL)
		json_object_set_new(thing, "what",
				    assay_json_format("%s.%s", what->str, stated->form));
	assay_json_set(thing, "read_by", test ? "test-records" : NULL);
	return thing;
}

/* The thing that would meet a need such as "document:architecture", or NULL. is_first says that
 * nothing has been supplied for it yet. */
static json_t *
add_need(const struct asker *asker, const char *need, const char *own, const json_t *request,
	 bool is_first)
{
	const json_t *ask = ask_for(asker, need);

	/* Policies and the like show nothing without the workloads that they apply to. */
	if (is_first && assay_json_string(ask, "with") != NULL)
		add_ask(asker, find(asker->asks, "key", assay_json_string(ask, "with")), request);
	for (size_t i = 0; ask == NULL && strchr(need, ':') && i < G_N_ELEMENTS(stated_kinds); i++)
		if (g_str_has_prefix(need, stated_kinds[i].kind))
			return add_stated(asker, &stated_kinds[i], need, own, request);
	return ask ? add_ask(asker, ask, request) : NULL;
}

/* What another author's plugin asks for is in that author's words. */
static json_t *
add_as_written(const struct asker *asker, const json_t *request)
{
	const char *what = assay_json_string_or(request, "what", "");
	g_autofree char *digest = assay_sha256(what, strlen(what));
	g_autofree char *key = g_strdup_printf("evidence:%.8s", digest);
	json_t *thing = add_thing(asker, assay_json_string_or(request, "key", key), request, NULL);

	assay_json_copy(thing, request, "what");
	return thing;
}

static void
add_note(json_t *thing, const char *note)
{
	if (note != NULL)
		assay_json_append_once(assay_json_ensure(thing, "notes", json_array), note);
}

static void
take_request(const struct asker *asker, const json_t *request)
{
	g_autofree char *note = NULL;
	const json_t *rule = apply_rules(asker, assay_json_string_or(request, "what", ""), &note);
	const json_t *ask = find(asker->asks, "key", assay_json_string(rule, "ask"));
	json_t *needs = json_object_get(request, "needs");
	const char *need;
	json_t *own;

	if (assay_json_true(rule, "omit"))
		return;
	if (ask != NULL) {
		add_note(add_ask(asker, ask, request), note);
		return;
	}
	if (needs == NULL && rule == NULL)
		add_as_written(asker, request);
	json_object_foreach (needs, need, own) {
		json_t *thing =
			add_need(asker, need, json_string_value(own) ?: "", request, rule == NULL);

		if (thing == NULL)
			add_as_written(asker, request);
		else
			add_note(thing, note);
	}
}

json_t *
asks_gather(assay_step *step, GError **error)
{
	g_autoptr(assay_config) asks = load(step, ASKS, error);
	g_autoptr(assay_config) vocabulary = asks ? load(step, VOCABULARY, error) : NULL;

	if (vocabulary == NULL)
		return NULL;

	struct asker asker = { step, json_object_get(asks->root, "asks"),
			       json_object_get(asks->root, "rules"),
			       json_object_get(vocabulary->root, "vocabulary"), json_object() };

	assay_records_each (record, step, "request")
		if (!assay_json_is(assay_record_data(record), "kind", "change") &&
		    !assay_json_is(assay_record_data(record), "kind", "decision"))
			take_request(&asker, assay_record_data(record));
	return asker.things;
}
