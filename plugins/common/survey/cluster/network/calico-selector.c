/* Calico's selector language. "!" binds most tightly, then "&&", then "||". */
#include "selector.h"

#include <string.h>

#define KEY_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_./-"
#define DEPTH_LIMIT 50

struct parser {
	const char *at;
	enum scope scope;
	int depth;
};

/* Moves past some text, if it comes next. A space in it stands for any white space, or none. */
static bool
take(struct parser *parser, const char *text)
{
	const char *at = parser->at += strspn(parser->at, " \t");

	for (; *text; text++)
		if (*text == ' ')
			at += strspn(at, " \t");
		else if (*at++ != *text)
			return false;
	parser->at = at;
	return true;
}

/* A string has no escapes. */
static bool
take_string(struct parser *parser, json_t *values)
{
	if (!take(parser, "'") && !take(parser, "\""))
		return false;

	const char *end = strchr(parser->at, parser->at[-1]);

	if (end == NULL)
		return false;

	g_autofree char *value = g_strndup(parser->at, (size_t)(end - parser->at));

	assay_json_append(values, value);
	parser->at = end + 1;
	return true;
}

static bool
take_set(struct parser *parser, json_t *values)
{
	if (!take(parser, "{"))
		return false;
	while (take_string(parser, values) && take(parser, ","))
		continue;
	return take(parser, "}");
}

static char *
take_key(struct parser *parser)
{
	size_t length = take(parser, "") ? strspn(parser->at, KEY_CHARACTERS) : 0;

	parser->at += length;
	return length ? g_strndup(parser->at - length, length) : NULL;
}

/* Calico gives each pod further labels, for its namespace and its service account. */
static selector *
test_of(const struct parser *parser, enum test test, const char *key, json_t *values)
{
	enum scope scope = parser->scope;

	if (scope == OF_POD && (g_str_has_prefix(key, "pcns.") || g_str_has_prefix(key, "pcsa."))) {
		scope = key[2] == 'n' ? OF_SPACE : OF_ACCOUNT;
		key += strlen("pcns.");
	}
	if (scope != OF_POD)
		return selector_of_label(test, scope,
					 strcmp(key, "projectcalico.org/name") ? key : NAME_KEY,
					 values);
	if (strcmp(key, "projectcalico.org/namespace") == 0)
		return selector_of_label(test, OF_SPACE, NAME_KEY, values);
	if (strcmp(key, "projectcalico.org/serviceaccount") == 0)
		return selector_of_label(test, OF_ACCOUNT, NAME_KEY, values);
	if (strcmp(key, "projectcalico.org/orchestrator") == 0 &&
	    (test == TEST_HAS || assay_json_holds(values, "k8s")))
		return selector_of_label(TEST_HAS, OF_ACCOUNT, NAME_KEY, NULL);
	if (g_str_has_prefix(key, "projectcalico.org/"))
		return selector_new(TEST_UNSURE);
	return selector_of_label(test, scope, key, values);
}

static selector *
parse_comparison(struct parser *parser)
{
	static const struct comparison {
		const char *sign;
		enum test test;
		bool negated;
		bool (*take_values)(struct parser *parser, json_t *values);
	} comparisons[] = {
		{ "==", TEST_IN, false, take_string },
		{ "!=", TEST_IN, true, take_string },
		{ "in", TEST_IN, false, take_set },
		{ "not in", TEST_IN, true, take_set },
		{ "contains", TEST_CONTAINS, false, take_string },
		{ "starts with", TEST_STARTS, false, take_string },
		{ "ends with", TEST_ENDS, false, take_string },
		{ NULL },
	};
	const struct comparison *comparison = comparisons;
	g_autofree char *key = take_key(parser);
	json_auto_t *values = json_array();

	while (comparison->sign && !take(parser, comparison->sign))
		comparison++;
	if (key == NULL || comparison->sign == NULL || !comparison->take_values(parser, values))
		return NULL;

	selector *test = test_of(parser, comparison->test, key, values);

	return comparison->negated ? selector_not(test) : test;
}

static selector *parse_series(struct parser *parser, enum test test);

static selector *
parse_operand(struct parser *parser)
{
	bool of_spaces = parser->scope == OF_SPACE;

	if (take(parser, "all( )"))
		return of_spaces ? selector_of_label(TEST_HAS, OF_SPACE, NAME_KEY, NULL)
				 : selector_new(TEST_ALL);
	if (of_spaces && take(parser, "global( )"))
		return selector_not(selector_of_label(TEST_HAS, OF_SPACE, NAME_KEY, NULL));
	if (take(parser, "has(")) {
		g_autofree char *key = take_key(parser);

		return key && take(parser, ")") ? test_of(parser, TEST_HAS, key, NULL) : NULL;
	}
	if (!take(parser, "("))
		return parse_comparison(parser);
	if (++parser->depth > DEPTH_LIMIT)
		return NULL;

	g_autoptr(selector) inner = parse_series(parser, TEST_ANY);

	parser->depth--;
	return take(parser, ")") ? g_steal_pointer(&inner) : NULL;
}

static selector *
parse_negation(struct parser *parser)
{
	bool negated = false;

	while (take(parser, "!"))
		negated = !negated;

	selector *operand = parse_operand(parser);

	return operand && negated ? selector_not(operand) : operand;
}

static selector *
parse_series(struct parser *parser, enum test test)
{
	g_autoptr(selector) series = selector_new(test);

	do {
		selector *part =
			test == TEST_ANY ? parse_series(parser, TEST_ALL) : parse_negation(parser);

		if (part == NULL)
			return NULL;
		selector_add(series, part);
	} while (take(parser, test == TEST_ANY ? "||" : "&&"));
	return series->parts->len == 1 ? g_ptr_array_steal_index(series->parts, 0)
				       : g_steal_pointer(&series);
}

selector *
selector_parse_calico(const char *text, enum scope scope)
{
	/* A block scalar of YAML ends with a line feed. */
	g_autofree char *trimmed = g_strstrip(g_strdup(text));
	struct parser parser = { trimmed, scope };
	g_autoptr(selector) whole =
		*trimmed ? parse_series(&parser, TEST_ANY) : selector_new(TEST_ALL);

	return *parser.at == '\0' ? g_steal_pointer(&whole) : NULL;
}
