#include <assay/scheme.h>
#include <assay/text.h>
#include <assay/vocabulary.h>

#include <string.h>

#define ANY_TYPE 0

static const char *const kinds[] = {
	"check", "document", "opinion", "test", "record", "any", NULL
};
static const char *const comparisons[] = { "equals",   "one_of",  "matches",
					   "at_least", "at_most", NULL };

static const struct assay_option file_options[] = {
	{ "scheme", ASSAY_GROUP, ASSAY_REQUIRED, "its id, title and revision" },
	{ "requirements", ASSAY_GROUP, ASSAY_REQUIRED | ASSAY_MANY, "a list of groups" },
	{ "vocabulary", ASSAY_GROUP, ASSAY_MANY },
	{ NULL },
};

static const struct assay_option scheme_options[] = {
	{ "id", ASSAY_STRING, ASSAY_REQUIRED, "the SCHEME in SCHEME/ID" },
	{ "title", ASSAY_STRING },
	{ "revision", ASSAY_STRING },
	{ "interpreter", ASSAY_STRING },
	{ "readiness", ASSAY_BOOLEAN },
	{ "notice", ASSAY_STRING },
	{ "reference", ASSAY_STRING },
	{ "reading", ASSAY_INTEGER },
	{ "total", ASSAY_INTEGER },
	{ "counted", ASSAY_STRING },
	{ "assurance", ASSAY_STRING },
	{ "audited", ASSAY_BOOLEAN },
	{ NULL },
};

static const struct assay_option requirement_options[] = {
	{ "id", ASSAY_STRING, ASSAY_REQUIRED, "the ID in SCHEME/ID" },
	{ "title", ASSAY_STRING, ASSAY_REQUIRED, "what it asks, in a line" },
	{ "text", ASSAY_STRING },
	{ "owner", ASSAY_STRING },
	{ "level", ASSAY_STRING },
	{ "limit", ASSAY_STRING },
	{ "see_also", ASSAY_STRING, ASSAY_MANY },
	{ "since", ASSAY_INTEGER },
	{ "needs", ASSAY_GROUP, ASSAY_MANY, NULL, "[]" },
	{ NULL },
};

static const struct assay_option need_options[] = {
	{ "check", ASSAY_STRING },
	{ "basis", ASSAY_STRING, .choices = ASSAY_LIST("configured", "observed", "stated") },
	{ "if_applicable", ASSAY_BOOLEAN },
	{ "since", ASSAY_INTEGER },
	{ "document", ASSAY_STRING },
	{ "opinion", ASSAY_STRING },
	{ "test", ASSAY_STRING },
	{ "title", ASSAY_STRING },
	{ "record", ASSAY_STRING },
	{ "field", ASSAY_STRING },
	{ "equals", ANY_TYPE },
	{ "one_of", ANY_TYPE, ASSAY_MANY },
	{ "matches", ASSAY_STRING },
	{ "at_least", ANY_TYPE },
	{ "at_most", ANY_TYPE },
	{ "any", ASSAY_GROUP, ASSAY_MANY },
	{ "what", ASSAY_STRING },
	{ "owner", ASSAY_STRING },
	{ NULL },
};

static size_t
count_present(const json_t *group, const char *const *keys)
{
	size_t count = 0;

	for (; *keys; keys++)
		count += json_object_get(group, *keys) != NULL;
	return count;
}

const char *
assay_need_kind(const json_t *need)
{
	for (const char *const *kind = kinds; *kind; kind++)
		if (json_object_get(need, *kind) != NULL)
			return *kind;
	return NULL;
}

static bool
check_record_need(const assay_config *config, const json_t *need, GError **error)
{
	const char *field = assay_json_string(need, "field");

	if (!assay_text_is_name(assay_json_string(need, "record")))
		return assay_config_fail(config, need, "record", error,
					 "\"record\" names one record type, such as \"acme.pool\"");
	if (field == NULL || *field != '/')
		return assay_config_fail(config, need, "field", error,
					 "a record need takes \"field\", a JSON pointer such as "
					 "\"/max_age_hours\"");
	if (count_present(need, comparisons) == 0)
		return assay_config_fail(config, need, NULL, error,
					 "a record need takes equals, one_of, matches, at_least or "
					 "at_most");
	if (json_object_get(need, "one_of") &&
	    json_array_size(json_object_get(need, "one_of")) == 0)
		return assay_config_fail(config, need, "one_of", error, "\"one_of\" is empty");
	for (const char *const *key = ASSAY_LIST("at_least", "at_most"); *key; key++) {
		const json_t *bound = json_object_get(need, *key);

		if (bound != NULL && !json_is_number(bound))
			return assay_config_fail(config, need, *key, error,
						 "\"%s\" must be a number", *key);
	}
	return true;
}

bool
assay_need_check(const assay_config *config, json_t *need, GError **error)
{
	if (!assay_config_check(config, need, "a need", need_options, error))
		return false;
	if (count_present(need, kinds) != 1)
		return assay_config_fail(config, need, NULL, error,
					 "a need is exactly one of check, document, opinion, test, "
					 "record or any; give each its own { }");

	const char *kind = assay_need_kind(need);
	const json_t *value = json_object_get(need, kind);

	if (json_string_length(value) + json_array_size(value) == 0)
		return assay_config_fail(config, need, kind, error, "\"%s\" is empty", kind);
	if (g_ascii_strcasecmp(assay_json_string_or(need, "document", ""), "opinion") == 0)
		return assay_config_fail(
			config, need, kind, error,
			"even an adverse opinion would meet this; ask for one by its "
			"author's role: opinion = \"ROLE\"");
	for (const char *const *key = ASSAY_LIST("basis", "if_applicable"); *key; key++)
		if (strcmp(kind, "check") != 0 && json_object_get(need, *key))
			return assay_config_fail(config, need, *key, error,
						 "\"%s\" goes only with \"check\"", *key);
	if (strcmp(kind, "test") != 0 && json_object_get(need, "title"))
		return assay_config_fail(config, need, "title", error,
					 "\"title\" goes only with \"test\"");
	if (strcmp(kind, "record") == 0)
		return check_record_need(config, need, error);
	if (json_object_get(need, "field") || count_present(need, comparisons) > 0)
		return assay_config_fail(config, need, "field", error,
					 "a field and its comparison go only with \"record\"");
	assay_json_each (branch, value) {
		if (!assay_need_check(config, branch, error))
			return false;
		if (json_object_get(branch, "if_applicable") != NULL)
			return assay_config_fail(config, branch, "if_applicable", error,
						 "\"if_applicable\" cannot be in \"any\", which it "
						 "would meet without evidence");
	}
	return true;
}

static bool
check_requirement(const assay_config *config, json_t *requirement, json_t *seen, GError **error)
{
	if (!assay_config_check(config, requirement, "a requirement", requirement_options, error))
		return false;

	const char *id = assay_json_string(requirement, "id");
	int line = assay_config_line(config, requirement, "id");
	gint64 first;

	if (assay_json_integer(seen, id, &first))
		return assay_config_fail(config, requirement, "id", error,
					 "duplicate id \"%s\", first used on line %d; rename one",
					 id, (int)first);
	assay_json_each (need, json_object_get(requirement, "needs"))
		if (!assay_need_check(config, need, error))
			return false;
	json_object_set_new(seen, id, json_integer(line));
	json_object_set_new(requirement, "line", json_integer(line));
	return true;
}

/* How many of the publication's requirements a selection leaves out. */
static gint64
count_outside(const json_t *scheme)
{
	gint64 total;

	if (!assay_json_integer(json_object_get(scheme, "scheme"), "total", &total))
		return 0;
	return MAX(total, -1) - (gint64)json_array_size(json_object_get(scheme, "requirements"));
}

json_t *
assay_scheme_parse(const char *bytes, size_t length, const char *name, GError **error)
{
	g_autoptr(assay_config) config = assay_config_parse(bytes, length, name, error);
	json_auto_t *seen = json_object();

	if (config == NULL ||
	    !assay_config_check(config, config->root, "a scheme file", file_options, error))
		return NULL;

	json_t *scheme = json_object_get(config->root, "scheme");

	if (!assay_config_check(config, scheme, "\"scheme\"", scheme_options, error))
		return NULL;
	if (!assay_text_is_name(assay_json_string(scheme, "id"))) {
		assay_config_fail(
			config, scheme, "id", error,
			"a scheme's id holds only letters, digits, \".\", \"_\" and \"-\"");
		return NULL;
	}
	if (!assay_vocabulary_check(config, json_object_get(config->root, "vocabulary"), error))
		return NULL;
	assay_json_each (requirement, json_object_get(config->root, "requirements"))
		if (!check_requirement(config, requirement, seen, error))
			return NULL;
	if (count_outside(config->root) < 0) {
		assay_config_fail(
			config, scheme, "total", error,
			"\"total\" counts the whole publication, so it cannot be less than the "
			"number of requirements here");
		return NULL;
	}
	assay_json_set(config->root, "file", name);
	return json_incref(config->root);
}

void
assay_scheme_emit(assay_step *step, const json_t *scheme, const char *input)
{
	json_t *head = json_object_get(scheme, "scheme");
	g_autoptr(GError) error = NULL;

	if (!assay_vocabulary_apply(step, scheme, &error)) {
		assay_step_fail(step, "%s", error->message);
		return;
	}
	if (count_outside(scheme) > 0)
		json_object_set_new(head, "outside", json_integer(count_outside(scheme)));
	assay_emit(step, "scheme", json_incref(head), input, 0);
	assay_json_each (requirement, json_object_get(scheme, "requirements")) {
		json_t *data = json_pack("{s:O}", "scheme", json_object_get(head, "id"));
		gint64 line = 0;

		assay_json_integer(requirement, "line", &line);
		json_object_update(data, requirement);
		json_object_del(data, "line");
		assay_emit(step, "requirement", data, input, line);
	}
}

/* Takes the requirements or needs of a later reading out of a list. */
static void
keep_reading(json_t *list, gint64 reading)
{
	for (size_t i = json_array_size(list); i-- > 0;) {
		json_t *item = json_array_get(list, i);
		gint64 since = 1;

		assay_json_integer(item, "since", &since);
		json_object_del(item, "since");
		keep_reading(json_object_get(item, "needs") ?: json_object_get(item, "any"),
			     reading);
		if (since > reading)
			json_array_remove(list, i);
	}
}

/* In the file, "reading" is the newest that there is. In the record it is the one that was chosen.
 */
static bool
choose_reading(const assay_step *step, json_t *scheme, GError **error)
{
	json_t *head = json_object_get(scheme, "scheme");
	json_t *chosen = json_object_get(step->settings, "reading");
	gint64 newest = G_MAXINT;

	if (assay_json_integer(head, "reading", &newest) && chosen == NULL)
		chosen = json_object_get(step->engagement, "reading");

	gint64 reading = json_is_integer(chosen) ? json_integer_value(chosen) : 1;

	if (json_object_del(head, "reading") == 0 && (reading < 1 || reading > newest))
		return assay_fail(error, "\"reading\" must be from 1 to %d", (int)newest);

	/* A technical review has no publication, so its revision is its reading. */
	if (json_is_integer(chosen))
		json_object_set(head, "reading", chosen);
	else if (json_is_false(json_object_get(head, "readiness")))
		reading = g_ascii_strtoll(assay_json_string_or(step->settings, "revision", "1"),
					  NULL, 10);
	keep_reading(json_object_get(scheme, "requirements"), MAX(reading, 1));
	return true;
}

json_t *
assay_scheme_load(assay_step *step, const char *path, GError **error)
{
	g_autofree char *text = assay_step_data(step, path, error);
	json_auto_t *scheme = text ? assay_scheme_parse(text, strlen(text), path, error) : NULL;
	json_t *head = json_object_get(scheme, "scheme");

	if (scheme == NULL || !choose_reading(step, scheme, error))
		return NULL;
	if (json_object_get(step->settings, "revision") != NULL)
		assay_json_copy(head, step->settings, "revision");
	else if (assay_json_is(step->engagement, "purpose", "readiness") &&
		 !json_is_false(json_object_get(head, "readiness")))
		json_object_del(head, "revision");
	return json_incref(scheme);
}

static bool
run_bundled(assay_step *step, GError **error)
{
	g_autofree char *path = g_strdup_printf("schemes/%s/scheme.cfg",
						assay_json_string(step->context, "plugin"));
	json_auto_t *scheme = assay_scheme_load(step, path, error);

	if (scheme == NULL)
		return false;
	assay_scheme_emit(step, scheme, NULL);
	return true;
}

int32_t
assay_scheme_run(const assay_host *host)
{
	return assay_step_enter(host, run_bundled);
}
