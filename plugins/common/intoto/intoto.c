#include "intoto.h"

#include <assay/text.h>

#include <string.h>

#define VALUE_LIMIT 3000000
#define SPACE " \t\r\n"
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_\r\n"

static int
count_lines(const char *from, const char *to)
{
	int lines = 0;

	while ((from = memchr(from, '\n', (size_t)(to - from)))) {
		from++;
		lines++;
	}
	return lines;
}

/* Counts brackets and commas outside strings, which is about one for each value. */
static bool
check_size(const char *text, size_t length, const char *name, GError **error)
{
	bool quoted = false;
	size_t values = 0;

	for (size_t i = 0; i < length; i++) {
		if (text[i] == '"')
			quoted = !quoted;
		else if (text[i] == '\\')
			i++;
		else if (!quoted)
			values += text[i] == ',' || text[i] == '{' || text[i] == '[';
	}
	return values <= VALUE_LIMIT ||
	       assay_fail(error, "%s: more JSON values than the limit of %d", name, VALUE_LIMIT);
}

json_t *
intoto_parse(GBytes *bytes, const char *name, GError **error)
{
	size_t length = 0;
	const char *text = bytes ? g_bytes_get_data(bytes, &length) : "";

	if (!check_size(text, length, name, error))
		return NULL;
	return assay_json_parse(text, length, name, ASSAY_JSON_BIG_NUMBERS, error);
}

static json_t *
load_next(const char *text, size_t length, json_error_t *problem)
{
	const size_t flags = JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK;
	json_t *value = json_loadb(text, length, flags, problem);

	if (value == NULL && json_error_code(problem) == json_error_numeric_overflow)
		value = json_loadb(text, length, flags | JSON_DECODE_INT_AS_REAL, problem);
	return value;
}

json_t *
intoto_documents(const char *text, const char *name, GError **error)
{
	json_auto_t *documents = json_array();
	const char *end = text + strlen(text), *counted = text;
	int line = 1;

	if (!check_size(text, (size_t)(end - text), name, error))
		return NULL;
	while (*(text += strspn(text, SPACE))) {
		json_error_t problem;
		json_auto_t *value = load_next(text, (size_t)(end - text), &problem);

		line += count_lines(counted, text);
		counted = text;
		if (value == NULL) {
			assay_fail(error, "%s:%d: not valid JSON: %s", name,
				   line + MAX(problem.line, 1) - 1, problem.text);
			return NULL;
		}

		json_auto_t *values =
			json_is_array(value) ? json_incref(value) : json_pack("[O]", value);

		assay_json_each (item, values)
			json_array_append_new(documents,
					      json_pack("{s:i,s:O}", "line", line, "value", item));
		text += problem.position;
	}
	if (json_array_size(documents) == 0) {
		assay_fail(error, "%s: the file is empty, where JSON was expected", name);
		return NULL;
	}
	return g_steal_pointer(&documents);
}

GBytes *
intoto_base64(const char *text)
{
	if (text == NULL)
		return NULL;

	size_t length = strspn(text, BASE64), kept = 0;

	if (text[length + strspn(text + length, "=\r\n")] != '\0')
		return NULL;

	char *plain = g_malloc0(length + 4);

	for (const char *at = text; at < text + length; at++)
		if (*at != '\r' && *at != '\n')
			plain[kept++] = (char)(*at == '-' ? '+' : *at == '_' ? '/' : *at);
	if (kept % 4 == 1) {
		g_free(plain);
		return NULL;
	}
	while (kept % 4 != 0)
		plain[kept++] = '=';
	if (kept > 0)
		g_base64_decode_inplace(plain, &kept);
	plain[kept] = '\0';
	return g_bytes_new_take(plain, kept);
}

bool
intoto_is_payload_type(const char *type)
{
	return g_str_equal(type, "application/vnd.in-toto+json") ||
	       g_pattern_match_simple("application/vnd.in-toto.?*+json", type);
}

bool
intoto_is_statement(const json_t *document)
{
	return g_str_has_prefix(assay_json_string_or(document, "_type", ""),
				"https://in-toto.io/Statement/");
}

json_t *
intoto_envelope(const json_t *document)
{
	json_t *within = json_object_get(document, "dsseEnvelope");

	if (json_is_object(within))
		return within;
	if (json_object_get(document, "payloadType") && json_object_get(document, "payload"))
		return (json_t *)document;
	return NULL;
}

json_t *
intoto_statement_parse(GBytes *payload, GError **error)
{
	json_auto_t *statement = intoto_parse(payload, "the envelope's payload", error);

	if (statement != NULL && !intoto_is_statement(statement)) {
		assay_fail(error, "the envelope's payload is not an in-toto statement");
		return NULL;
	}
	return g_steal_pointer(&statement);
}

static bool
identifies(const char *algorithm, const char *hex)
{
	static const struct {
		const char *name;
		size_t length;
	} known[] = { { "sha1", 40 }, { "sha256", 64 }, { "sha384", 96 }, { "sha512", 128 } };
	size_t length = hex ? strlen(hex) : 0;

	if (length == 0 || strspn(hex, "0123456789abcdefABCDEF") != length ||
	    !assay_text_is_name(algorithm) || strchr(algorithm, '.'))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
		if (strcmp(algorithm, known[i].name) == 0)
			return length == known[i].length;
	return true;
}

void
intoto_digests_add(json_t *digests, const json_t *set)
{
	const char *algorithm;
	json_t *value;

	json_object_foreach ((json_t *)set, algorithm, value) {
		if (!identifies(algorithm, json_string_value(value)))
			continue;

		g_autofree char *hex = g_ascii_strdown(json_string_value(value), -1);

		json_array_append_new(digests, assay_json_format("%s:%s", algorithm, hex));
	}
}

json_t *
intoto_subjects(const json_t *statement)
{
	json_t *digests = json_array();

	assay_json_each (subject, json_object_get(statement, "subject"))
		intoto_digests_add(digests, json_object_get(subject, "digest"));
	return digests;
}
