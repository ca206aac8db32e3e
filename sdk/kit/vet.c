#include <assay/scanner.h>
#include <assay/scheme.h>
#include <assay/text.h>
#include <assay/vet.h>

#include <string.h>

#define OPEN_STATUSES 4

const char *const assay_vet_statuses[] = { "control-gap",    "inconclusive",
					   "evidence-gap",   "external-opinion",
					   "documented",     "demonstrated",
					   "not-applicable", NULL };

static const char *const kinds[] = {
	[ASSAY_SCHEME] = "scheme", [ASSAY_COLLECTOR] = "collector", [ASSAY_PROBE] = "probe",
	[ASSAY_MAPPER] = "mapper", [ASSAY_REPORTER] = "reporter",
};

struct field {
	const char *type;
	const char *name;
	enum {
		TEXT,
		OPTIONAL_TEXT,
		OPTIONAL_TEXTS
	} shape;
	const char *const *choices;
};

static const struct field fields[] = {
	{ "check", "check", TEXT },
	{ "check", "outcome", TEXT, ASSAY_LIST("holds", "fails", "unknown") },
	{ "check", "basis", TEXT, ASSAY_LIST("configured", "observed", "stated") },
	{ "check", "target", OPTIONAL_TEXT },
	{ "check", "detail", OPTIONAL_TEXT },
	{ "check", "evidence", OPTIONAL_TEXTS },
	{ "unexamined", "what", TEXT },
	{ "unexamined", "why", TEXT },
	{ "unexamined", "affects", OPTIONAL_TEXTS },
	{ "step", "step", TEXT },
	{ "step", "plugin", TEXT },
	{ "step", "kind", TEXT, ASSAY_LIST("collector", "probe") },
	{ "step", "error", OPTIONAL_TEXT },
	{ "step", "consumes", OPTIONAL_TEXTS },
	{ "step", "produces", OPTIONAL_TEXTS },
	{ "scheme", "id", TEXT },
	{ "requirement", "scheme", TEXT },
	{ "requirement", "id", TEXT },
	{ "finding", "scheme", TEXT },
	{ "finding", "requirement", TEXT },
	{ "finding", "status", TEXT, assay_vet_statuses },
	{ "request", "what", TEXT },
	{ "request", "blocks", OPTIONAL_TEXTS },
	{ "clarification", "missing", TEXT },
	{ "clarification", "question", TEXT },
};

/* Evidence cannot bring its own conclusions: these come only from a plugin of the given kind that
 * names them, never through "*". */
static const struct {
	const char *type;
	const char *kind;
} reserved[] = {
	{ "step", "core" },
	{ "input", "core" },
	{ "baseline.standing", "core" },
	{ "baseline.summary", "core" },
	{ "baseline.change", "core" },
	{ "baseline.gap", "core" },
	{ "scheme", "scheme" },
	{ "requirement", "scheme" },
	{ "finding", "mapper" },
	{ "request", "mapper" },
	{ "clarification", "mapper" },
	{ "disagreement", "mapper" },
};

const char *
assay_vet_kind_name(uint32_t kind)
{
	return kind < G_N_ELEMENTS(kinds) ? kinds[kind] : NULL;
}

bool
assay_vet_is_open(const char *status)
{
	for (size_t i = 0; i < OPEN_STATUSES; i++)
		if (g_strcmp0(status, assay_vet_statuses[i]) == 0)
			return true;
	return false;
}

bool
assay_vet_includes(const json_t *types, const char *type)
{
	return assay_json_holds(types, type) || assay_json_holds(types, "*");
}

static char
plain_letter(char letter)
{
	return letter && strchr("._- ", letter) ? '.' : g_ascii_tolower(letter);
}

/* An edit adds, drops or changes a letter, or swaps two. A number is never edited. */
static bool
is_within(const char *word, const char *name, int edits)
{
	while (*word && plain_letter(*word) == plain_letter(*name))
		word++, name++;
	if (*word == '\0' && *name == '\0')
		return true;
	if (edits-- == 0)
		return false;

	bool in_word = *word && !g_ascii_isdigit(*word);
	bool in_name = *name && !g_ascii_isdigit(*name);

	return (in_word && is_within(word + 1, name, edits)) ||
	       (in_name && is_within(word, name + 1, edits)) ||
	       (*word && *name && (in_word || in_name) && is_within(word + 1, name + 1, edits)) ||
	       (in_word && in_name && word[0] == name[1] && word[1] == name[0] &&
		is_within(word + 2, name + 2, edits));
}

bool
assay_vet_resembles(const char *word, const char *name)
{
	size_t start = 0;

	/* The part between dots in which they first differ says how many edits are a slip. */
	for (size_t i = 0; word[i] && plain_letter(word[i]) == plain_letter(name[i]); i++)
		if (name[i] == '.')
			start = i + 1;

	size_t length = strcspn(name + start, ".");

	return is_within(word, name, length >= 7 ? 2 : length >= 3);
}

bool
assay_vet_may_read(const json_t *step, const char *type)
{
	return assay_vet_includes(json_object_get(step, "consumes"), type) ||
	       g_strv_contains(ASSAY_LIST("step", "input", "unexamined"), type);
}

static bool
vet_type(const json_t *step, const char *type, GError **error)
{
	const json_t *produces = json_object_get(step, "produces");

	if (!assay_text_is_name(type))
		return assay_fail(error,
				  "a type holds only letters, digits, \".\", \"_\" and \"-\"");
	for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
		if (strcmp(type, reserved[i].type) == 0 &&
		    (!assay_json_is(step, "kind", reserved[i].kind) ||
		     !assay_json_holds(produces, type)))
			return assay_fail(error,
					  "only a %s step that declares this type may give it",
					  reserved[i].kind);
	if (strcmp(type, "unexamined") != 0 && !assay_vet_includes(produces, type))
		return assay_fail(error, "the type is not among those that the step produces");
	return true;
}

static bool
vet_field(const struct field *field, const json_t *data, GError **error)
{
	const json_t *value = json_object_get(data, field->name);

	if (value == NULL && field->shape != TEXT)
		return true;
	if (field->shape == OPTIONAL_TEXTS) {
		g_autofree const char **texts = assay_json_strings(value);

		if (!json_is_array(value) ||
		    g_strv_length((char **)texts) != json_array_size(value))
			return assay_fail(error, "\"%s\" must be an array of strings", field->name);
		return true;
	}
	if (!json_is_string(value))
		return assay_fail(error, "\"%s\" must be a string", field->name);
	if (field->choices == NULL || g_strv_contains(field->choices, json_string_value(value)))
		return true;

	g_autofree char *choices = assay_text_join(field->choices, "or");

	return assay_fail(error, "\"%s\" must be %s", field->name, choices);
}

static bool
vet_needs(json_t *requirement, GError **error)
{
	json_t *needs = json_object_get(requirement, "needs");

	if (needs != NULL && !json_is_array(needs))
		return assay_fail(error, "\"needs\" must be an array");
	assay_json_each (need, needs)
		if (!assay_need_check(NULL, need, error))
			return false;
	return true;
}

bool
assay_vet_record(const json_t *step, const json_t *about, const char *type, json_t *data,
		 GError **error)
{
	const json_t *checks = json_object_get(step, "checks");

	/* A step that stands in for others says how each of those ended, as the core does for it.
	 */
	bool ends_a_part = strcmp(type, "step") == 0 && json_object_get(about, "part") != NULL;

	if (!ends_a_part && !vet_type(step, type, error))
		return false;
	if (!json_is_object(data))
		return assay_fail(error, "its data must be a JSON object");
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		if (strcmp(fields[i].type, type) == 0 && !vet_field(&fields[i], data, error))
			return false;
	if (strcmp(type, "check") == 0 && json_object_size(checks) > 0 &&
	    !json_object_get(checks, assay_json_string(data, "check")))
		return assay_fail(
			error, "the step does not declare the check \"%s\"; the nearest is \"%s\"",
			assay_json_string(data, "check"),
			assay_json_nearest_key(checks, assay_json_string(data, "check")));
	return strcmp(type, "requirement") != 0 || vet_needs(data, error);
}

static bool
is_quoted(const struct assay_member *member, const char *text)
{
	return member->length == strlen(text) + 2 &&
	       memcmp(member->value + 1, text, member->length - 2) == 0;
}

static bool
is_list_of_strings(const struct assay_member *member)
{
	assay_scanner scanner = { member->value, member->value + member->length };

	if (!assay_scanner_take(&scanner, '['))
		return false;
	while (assay_scanner_peek(&scanner) == '"' && assay_scanner_string(&scanner, NULL))
		assay_scanner_take(&scanner, ',');
	return assay_scanner_take(&scanner, ']');
}

static bool
fits_field(const struct field *field, const struct assay_member *member)
{
	if (member == NULL)
		return field->shape != TEXT;
	if (field->shape == OPTIONAL_TEXTS)
		return is_list_of_strings(member);

	const char *const *choice = field->choices;

	while (choice != NULL && *choice != NULL && !is_quoted(member, *choice))
		choice++;
	return *member->value == '"' && (choice == NULL || *choice != NULL);
}

bool
assay_vet_text(const json_t *step, const char *type, const char *text, size_t length)
{
	const json_t *checks = json_object_get(step, "checks");
	assay_members members;

	if (strcmp(type, "requirement") == 0 || !vet_type(step, type, NULL) ||
	    !assay_scanner_members(text, length, &members))
		return false;
	for (const struct field *field = fields; field < fields + G_N_ELEMENTS(fields); field++)
		if (*field->type == *type && strcmp(field->type, type) == 0 &&
		    !fits_field(field, assay_members_find(&members, field->name)))
			return false;
	if (strcmp(type, "check") != 0 || json_object_size(checks) == 0)
		return true;

	const struct assay_member *name = assay_members_find(&members, "check");

	return !memchr(name->value, '\\', name->length) &&
	       json_object_getn(checks, name->value + 1, name->length - 2) != NULL;
}
