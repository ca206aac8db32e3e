/* The files under Codex's rules/. They are programs in Starlark, but nearly always just calls with
 * literal arguments, which is all that is read. An "allow" rule runs a command outside unasked. */
#include "codex.h"

#include "../syntaxes.h"

#include <assay/text.h>

#include <string.h>

#define DEPTH_LIMIT 8
#define RULES_LIMIT 10000
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* The key of the place at which a file stops being understood. */
#define REST "statement"

const struct assay_field_rule codex_rule_fields[] = {
	ASSAY_FIELD_READ("prefix_rule", "network_rule"),
	ASSAY_FIELD_IRRELEVANT("it only narrows the rules", "host_executable"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY,
			   "is not a rule with literal arguments, or is past the limit of "
			   "" G_STRINGIFY(RULES_LIMIT) " rules, so it may exempt a command",
			   REST),
	{ NULL },
};

/* Each function, and then the parameters that matter, in order. */
static const char *const functions[][4] = {
	{ "prefix_rule", "pattern", "decision" },
	{ "network_rule", "host", "protocol", "decision" },
	{ "host_executable" },
};

static const char *
past_blanks(const char *at)
{
	while (*(at += strspn(at, " \t\r\n")) == '#')
		at += strcspn(at, "\n");
	return at;
}

static bool
take(const char **at, char wanted)
{
	*at = past_blanks(*at);
	return **at == wanted && ++*at;
}

/* Escapes are left as they are, so a decision that has one is not known. */
static json_t *
take_text(const char **at)
{
	const char *quote = *at;
	size_t width = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
	const char *end = quote + width;

	while (*end && strncmp(end, quote, width) != 0)
		end += 1 + (*end == '\\' && end[1] != '\0');
	if (*end == '\0')
		return NULL;
	*at = end + width;
	return json_stringn(quote + width, (size_t)(end - quote) - width);
}

/* A new text or list, or NULL. */
static json_t *
take_value(const char **at, int depth)
{
	*at = past_blanks(*at);
	if (**at == '"' || **at == '\'')
		return take_text(at);
	if (depth == DEPTH_LIMIT || !take(at, '['))
		return NULL;

	json_auto_t *list = json_array();

	while (!take(at, ']'))
		if (json_array_append_new(list, take_value(at, depth + 1)) != 0 ||
		    (!take(at, ',') && **at != ']'))
			return NULL;
	return json_incref(list);
}

/* A new group of a call's arguments by their names, or NULL. */
static json_t *
take_arguments(const char **at, const char *const *function)
{
	json_auto_t *arguments = json_object();

	if (!take(at, '('))
		return NULL;
	for (size_t place = 1; !take(at, ')'); place++) {
		g_autofree char *name = g_strndup(*at, strspn(*at, NAME_CHARACTERS));
		const char *key = place < G_N_ELEMENTS(*functions) ? function[place] : NULL;

		*at += strlen(name);
		if ((*name && !take(at, '=')) ||
		    json_object_set_new(arguments, *name ? name : key ?: "", take_value(at, 0)) ||
		    (!take(at, ',') && **at != ')'))
			return NULL;
	}
	return json_incref(arguments);
}

static bool
take_rule(const char **at, struct assay_document *document, int line)
{
	g_autofree char *name = g_strndup(*at, strspn(*at, NAME_CHARACTERS));

	*at += strlen(name);
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		if (strcmp(name, functions[i][0]) != 0)
			continue;

		json_t *list = json_object_get(document->root, name)
				       ?: assay_document_set(document, document->root, name,
							     json_array(), line);

		return assay_document_append(document, list, take_arguments(at, functions[i]),
					     line) != NULL;
	}
	return false;
}

struct assay_document *
codex_parse_rules(const assay_input *input, GError **error)
{
	if (input->length > SETTINGS_SIZE_LIMIT) {
		assay_file_fail_size(input->path, SETTINGS_SIZE_LIMIT, error);
		return NULL;
	}

	g_autofree char *text = assay_input_text(input, 0, error);

	if (text == NULL)
		return NULL;

	struct assay_document *document = assay_document_new(input->path, json_object());
	const char *at = text, *counted = text;

	for (int line = 1, count = 0; *(at = past_blanks(at)); count++) {
		for (; counted < at; counted++)
			line += *counted == '\n';
		if (count == RULES_LIMIT || !take_rule(&at, document, line)) {
			assay_document_set(document, document->root, REST, json_true(), line);
			break;
		}
	}
	return document;
}

static bool
allows(const struct view_cursor *rule)
{
	const json_t *written = json_object_get(rule->item, "decision");
	const char *decision = written ? json_string_value(written) ?: "" : "allow";

	if (!g_strv_contains(ASSAY_LIST("allow", "prompt", "forbidden", "deny"), decision))
		agent_doubt(rule->view->agent, FACTS_POLICY,
			    "has a decision that assay does not know");
	return strcmp(decision, "allow") == 0;
}

void
codex_read_exemptions(const struct view *rules)
{
	view_each_added (rule, rules, "prefix_rule") {
		const json_t *pattern = json_object_get(rule.item, "pattern");
		const json_t *first = json_array_get(pattern, 0);

		if (allows(&rule))
			agent_exempt(rules->agent,
				     json_string_value(json_array_get(first, 0) ?: first) ?: "",
				     json_array_size(pattern) == 1);
	}
}

void
codex_allow_ruled_hosts(const struct view *rules)
{
	view_each_added (rule, rules, "network_rule")
		if (allows(&rule))
			agent_allow_host(rules->agent, assay_json_string_or(rule.item, "host", ""));
}
