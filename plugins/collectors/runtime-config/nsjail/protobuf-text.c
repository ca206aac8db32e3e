#include "protobuf-text.h"

#include <assay/json.h>
#include <assay/text.h>

#include <errno.h>
#include <string.h>

#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

struct parser {
	struct assay_document *document;
	const char *const *repeated;
	const char *at;
	int line;
	GError **error;
};

static bool read_fields(struct parser *parser, json_t *message, char end, int depth);

static bool
fail(struct parser *parser, const char *problem)
{
	return assay_fail(parser->error, "%s:%d: %s", parser->document->name, parser->line,
			  problem);
}

/* The next character that is not space or a comment. */
static char
peek(struct parser *parser)
{
	for (;; parser->at++) {
		if (*parser->at == '#')
			parser->at += strcspn(parser->at, "\n");
		if (!g_ascii_isspace(*parser->at) && *parser->at != '\v')
			return *parser->at;
		parser->line += *parser->at == '\n';
	}
}

static bool
take(struct parser *parser, char wanted)
{
	if (peek(parser) != wanted)
		return false;
	parser->at++;
	return true;
}

/* Takes up to so many digits, and returns how many there were. */
static int
take_digits(struct parser *parser, int base, int most, gunichar *value)
{
	int count = 0;

	for (*value = 0; count < most; count++, parser->at++) {
		int digit = g_ascii_xdigit_value(*parser->at);

		if (digit < 0 || digit >= base)
			break;
		*value = *value * (gunichar)base + (gunichar)digit;
	}
	return count;
}

static bool
read_escape(struct parser *parser, GString *text)
{
	static const char letters[] = "abfnrtv\\?'\"", meanings[] = "\a\b\f\n\r\t\v\\?'\"";
	gunichar code;

	if (take_digits(parser, 8, 3, &code) > 0) {
		g_string_append_c(text, (char)code);
		return true;
	}

	char letter = *parser->at;
	int digits = letter == 'u' ? 4 : 8;

	parser->at += letter != '\0';
	if (letter != '\0' && strchr(letters, letter) != NULL)
		g_string_append_c(text, meanings[strchr(letters, letter) - letters]);
	else if (letter == 'x' && take_digits(parser, 16, 2, &code) > 0)
		g_string_append_c(text, (char)code);
	else if ((letter == 'u' || letter == 'U') &&
		 take_digits(parser, 16, digits, &code) == digits && code <= 0x10ffff)
		g_string_append_unichar(text, code);
	else
		return fail(parser, "text has a backslash that starts no escape; write \\\\");
	return true;
}

/* Quotations that follow one another are one text. */
static json_t *
read_text(struct parser *parser)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (char quote; (quote = peek(parser)) == '"' || quote == '\''; parser->at++)
		for (parser->at++; *parser->at != quote;) {
			char next = *parser->at++;

			if (next == '\0' || next == '\n') {
				fail(parser, "a quotation does not end on its line");
				return NULL;
			}
			if (next != '\\')
				g_string_append_c(text, next);
			else if (!read_escape(parser, text))
				return NULL;
		}
	return g_utf8_validate(text->str, -1, NULL) ? json_string(text->str)
						    : assay_json_text(text->str);
}

static json_t *
read_word(struct parser *parser)
{
	bool negative = take(parser, '-');
	bool numeric = g_ascii_isdigit(peek(parser));
	g_autofree char *word = g_strndup(
		parser->at, strspn(parser->at, numeric ? WORD_CHARACTERS "." : WORD_CHARACTERS));
	char *end;

	parser->at += strlen(word);
	if (*word == '\0') {
		fail(parser, "a value is missing, or is text without straight quotes");
		return NULL;
	}
	errno = 0;

	guint64 number = g_ascii_strtoull(word, &end, 0);

	if (numeric && *end == '\0' && errno == 0 && number <= G_MAXINT64)
		return json_integer(negative ? -(gint64)number : (gint64)number);
	if (numeric && *end == '\0' && errno == 0)
		return json_real(negative ? -(double)number : (double)number);
	if (!negative && g_strv_contains(ASSAY_LIST("true", "True", "t"), word))
		return json_true();
	if (!negative && g_strv_contains(ASSAY_LIST("false", "False", "f"), word))
		return json_false();
	return assay_json_format("%s%s", negative ? "-" : "", word);
}

static json_t *
read_value(struct parser *parser, bool after_colon, int depth)
{
	char first = peek(parser);

	if (take(parser, '{') || take(parser, '<')) {
		json_auto_t *message = json_object();

		return read_fields(parser, message, first == '{' ? '}' : '>', depth + 1)
			       ? json_incref(message)
			       : NULL;
	}
	if (!after_colon) {
		fail(parser, "a field's name must be followed by \":\" or \"{\"");
		return NULL;
	}
	return first == '"' || first == '\'' ? read_text(parser) : read_word(parser);
}

/* The field as a list, with the value that it may already have. */
static json_t *
list_of(struct parser *parser, json_t *message, const char *key, int line)
{
	json_t *old = json_object_get(message, key);

	if (json_is_array(old))
		return old;
	return assay_document_set(parser->document, message, key,
				  old ? json_pack("[O]", old) : json_array(), line);
}

static bool
read_list(struct parser *parser, json_t *list, bool after_colon, int depth)
{
	if (take(parser, ']'))
		return true;
	do {
		peek(parser);

		int line = parser->line;

		if (!assay_document_append(parser->document, list,
					   read_value(parser, after_colon, depth), line))
			return false;
	} while (take(parser, ','));
	return take(parser, ']') || fail(parser, "a list lacks a \",\" or its \"]\"");
}

static bool
read_field(struct parser *parser, json_t *message, int depth)
{
	g_autofree char *key = g_strndup(parser->at, strspn(parser->at, WORD_CHARACTERS));
	int line = parser->line;

	if (*key == '\0' || g_ascii_isdigit(*key))
		return fail(parser, "a field's name should be here; comments start with \"#\"");
	parser->at += strlen(key);

	bool colon = take(parser, ':');

	if (take(parser, '['))
		return read_list(parser, list_of(parser, message, key, line), colon, depth);

	json_t *value = read_value(parser, colon, depth);

	if (value == NULL)
		return false;
	if (json_object_get(message, key) != NULL || g_strv_contains(parser->repeated, key))
		return assay_document_append(parser->document, list_of(parser, message, key, line),
					     value, line);
	return assay_document_set(parser->document, message, key, value, line);
}

static bool
read_fields(struct parser *parser, json_t *message, char end, int depth)
{
	if (depth > PROTOBUF_TEXT_DEPTH_LIMIT)
		return fail(parser, "messages are nested more than " G_STRINGIFY(
					    PROTOBUF_TEXT_DEPTH_LIMIT) " deep");
	while (peek(parser) != end) {
		if (*parser->at == '\0')
			return fail(parser, "the file ends within a message; it is cut short");
		if (!read_field(parser, message, depth))
			return false;
		if (!take(parser, ';'))
			take(parser, ',');
	}
	parser->at += end != '\0';
	return true;
}

struct assay_document *
protobuf_text_parse(const char *text, const char *name, const char *const *repeated, GError **error)
{
	if (strlen(text) > PROTOBUF_TEXT_SIZE_LIMIT) {
		assay_file_fail_size(name, PROTOBUF_TEXT_SIZE_LIMIT, error);
		return NULL;
	}

	g_autoptr(assay_document) document = assay_document_new(name, json_object());
	struct parser parser = { document, repeated, text, 1, error };

	return read_fields(&parser, document->root, '\0', 0) ? g_steal_pointer(&document) : NULL;
}
