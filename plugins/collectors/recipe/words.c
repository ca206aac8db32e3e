#include "words.h"

#include <assay/text.h>
#include <common/redact/redact.h>

#include <string.h>

/* Patterns are tried at every position, so only short values are worth it. */
#define PATTERN_LIMIT 256

#define ITEM_COST 128

void
scope_set(struct scope *scope, const char *name, const char *value, json_t *arguments)
{
	g_autofree char *hidden =
		redact_suspects_name(name) ? g_strdup_printf("${%s}", name) : NULL;
	json_t *variable = json_pack("{s:o*}", "arguments", json_copy(arguments));

	assay_json_set(variable, "value", value && hidden ? hidden : value);
	json_object_set_new(scope->variables, name, variable);
}

void
scope_forget(struct scope *scope, const char *name)
{
	g_autofree char *unknown = g_strdup_printf("${%s}", name);

	scope_set(scope, name, unknown, NULL);
}

static json_t *
scope_find(const struct scope *scope, const char *name)
{
	json_t *variable = NULL;

	for (; scope != NULL && variable == NULL; scope = scope->parent)
		variable = json_object_get(scope->variables, name);
	return variable;
}

bool
scope_get(const struct scope *scope, const char *name, const char **value)
{
	json_t *variable = scope_find(scope, name);

	*value = assay_json_string(variable, "value");
	return variable != NULL;
}

bool
words_known(const char *text)
{
	return strchr(text, '$') == NULL;
}

size_t
words_name_length(const char *text)
{
	size_t length = 0;

	while (g_ascii_isalpha(text[length]) || text[length] == '_' ||
	       (length > 0 && g_ascii_isdigit(text[length])))
		length++;
	return length;
}

gint64
words_cost(const json_t *arguments)
{
	return ITEM_COST * (1 + (gint64)json_object_size(arguments));
}

static bool
spend(struct words *words, size_t amount)
{
	*words->budget -= (gint64)amount;
	return *words->budget >= 0;
}

/* The value, borrowed; NULL if it has none that is known here. */
static const char *
look_up(struct words *words, const char *name)
{
	json_t *variable = scope_find(words->scope, name);
	json_t *arguments = json_object_get(variable, "arguments");
	const char *value = assay_json_string(variable, "value");

	if (!spend(words, (value ? strlen(value) : 0) + (size_t)words_cost(arguments)))
		return NULL;
	json_object_update(words->arguments, arguments);
	return value;
}

/* ${NAME#PATTERN} and its kin. */
static char *
trim(const char *value, const char *pattern, bool prefix, bool longest)
{
	size_t length = strlen(value);

	for (size_t step = 0; step <= length; step++) {
		size_t size = longest ? length - step : step;
		g_autofree char *part = g_strndup(prefix ? value : value + length - size, size);

		if (assay_text_matches(pattern, part))
			return g_strndup(prefix ? value + size : value, length - size);
	}
	return g_strdup(value);
}

/* ${NAME/OLD/NEW}, where OLD is plain text. */
static char *
replace(const char *value, const char *operand, bool all)
{
	g_auto(GStrv) parts = g_strsplit(operand, "/", 2);

	if (parts[0] == NULL || *parts[0] == '\0' || strpbrk(parts[0], "*?[#%"))
		return NULL;

	GString *result = g_string_new(value);

	g_string_replace(result, parts[0], parts[1] ? parts[1] : "", all ? 0 : 1);
	return g_string_free(result, FALSE);
}

/* NULL if the result cannot be known. */
static char *
modify(const char *value, const char *modifier, const char *operand)
{
	bool colon = *modifier == ':';
	bool set = value != NULL && !(colon && *value == '\0');
	char kind = modifier[colon];

	if (value != NULL && !words_known(value))
		return NULL;
	if (kind == '-' || kind == '=')
		return g_strdup(set ? value : operand);
	if (kind == '+')
		return g_strdup(set ? operand : "");
	if (kind == '?' || *modifier == '\0')
		return g_strdup(value);
	if (colon || value == NULL || !words_known(operand) ||
	    strlen(value) + strlen(operand) > PATTERN_LIMIT)
		return NULL;
	if (kind == '/')
		return replace(value, operand, modifier[1] != '\0');
	return trim(value, operand, kind == '#', modifier[1] != '\0');
}

static size_t
modifier_length(const char *text)
{
	if (*text == ':')
		return text[1] != '\0' && strchr("-=+?", text[1]) ? 2 : 1;
	if (*text != '\0' && strchr("#%/", *text))
		return text[1] == *text ? 2 : 1;
	return *text != '\0' && strchr("-=+?", *text);
}

static char *
expand_variable(struct words *words, bool braced)
{
	g_autofree char *name = g_strndup(words->at, words_name_length(words->at));
	const char *value = look_up(words, name);
	char *result = NULL;

	words->at += strlen(name);
	if (braced) {
		g_autofree char *modifier = g_strndup(words->at, modifier_length(words->at));

		words->at += strlen(modifier);

		g_autofree char *operand = words_read_one(words, "}");

		words->at += *words->at == '}';
		if (*name != '\0' && (*modifier != '\0' || *operand == '\0'))
			result = modify(value, modifier, operand);
	} else {
		result = g_strdup(value);
	}
	if (result == NULL && value == NULL && words->unset_is_empty)
		return g_strdup("");
	return result ? result : g_strdup_printf("${%s}", name);
}

/* Passes over $((...)), unless a command may be hidden in it. */
static bool
skip_arithmetic(struct words *words)
{
	const char *at = words->at;
	int open = 0;

	if (!g_str_has_prefix(at, "(("))
		return false;
	do {
		if (*at == '\0' || *at == '`' || g_str_has_prefix(at, "$(") ||
		    (open == 1 && *at != '(' && *at != ')'))
			return false;
		open += (*at == '(') - (*at == ')');
		at++;
	} while (open > 0);
	words->at = at;
	return true;
}

/* Reads what starts with a dollar sign or a backquote. */
static char *
expand(struct words *words)
{
	char first = *words->at++;

	if (words->substitute && first == '$' && skip_arithmetic(words))
		return g_strdup(WORDS_OUTPUT);
	if (words->substitute && g_str_has_prefix(words->at - 1, WORDS_OUTPUT)) {
		words->at += strlen(WORDS_OUTPUT) - 1;
	} else if (words->substitute && (first == '`' || *words->at == '(')) {
		words->at += first == '$';
		words->substitute(words, first == '`' ? '`' : ')');
	} else if (*words->at == '{') {
		words->at++;
		return expand_variable(words, true);
	} else {
		return words_name_length(words->at) ? expand_variable(words, false) : g_strdup("$");
	}
	return g_strdup(WORDS_OUTPUT);
}

static bool
at_expansion(const struct words *words)
{
	return *words->at == '$' || (*words->at == '`' && words->substitute);
}

/* A word being read. */
struct field {
	GString *text;
	bool started; /* so that "" is a field */
	GPtrArray *list;
};

static void
field_end(struct field *field)
{
	if (field->started || field->text->len > 0)
		g_ptr_array_add(field->list, g_strdup(field->text->str));
	g_string_truncate(field->text, 0);
	field->started = false;
}

static void
add_expansion(struct words *words, struct field *field, bool split)
{
	if (++words->depth > WORDS_DEPTH_LIMIT)
		*words->budget = -1;
	if (*words->budget < 0) {
		words->at += strlen(words->at);
		return;
	}

	g_autofree char *value = expand(words);

	words->depth--;
	for (const char *at = value; *at != '\0'; at++)
		if (split && g_ascii_isspace(*at) && spend(words, ITEM_COST))
			field_end(field);
		else
			g_string_append_c(field->text, *at);
}

/* Reads up to and including a closing quote, or to the end if quote is NUL. */
static void
add_quoted(struct words *words, struct field *field, char quote)
{
	field->started = true;
	while (*words->at != '\0' && *words->at != quote) {
		char next = words->at[1];

		if (quote != '\'' && *words->at == words->escape && next != '\0' &&
		    (next == words->escape || next == quote || strchr("$`\n", next))) {
			if (next != '\n')
				g_string_append_c(field->text, next);
			words->at += 2;
		} else if (quote != '\'' && at_expansion(words)) {
			add_expansion(words, field, false);
		} else {
			g_string_append_c(field->text, *words->at++);
		}
	}
	words->at += *words->at != '\0';
}

void
words_read(struct words *words, const char *stops, bool split, GPtrArray *fields)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct field field = { .text = text, .list = fields };

	while (*words->at != '\0' && !strchr(stops, *words->at)) {
		if (*words->at == words->escape && words->at[1] != '\0') {
			if (words->at[1] != '\n')
				g_string_append_c(text, words->at[1]);
			words->at += 2;
		} else if (*words->at == '"' || *words->at == '\'') {
			add_quoted(words, &field, *words->at++);
		} else if (at_expansion(words)) {
			add_expansion(words, &field, split);
		} else {
			g_string_append_c(text, *words->at++);
		}
	}
	field_end(&field);
}

char *
words_read_one(struct words *words, const char *stops)
{
	g_autoptr(GPtrArray) fields = g_ptr_array_new();

	words_read(words, stops, false, fields);
	return fields->len > 0 ? fields->pdata[0] : g_strdup("");
}

char *
words_read_text(struct words *words)
{
	struct field field = { .text = g_string_new(NULL) };

	add_quoted(words, &field, '\0');
	return g_string_free(field.text, FALSE);
}
