#include "body.h"

#include <jansson.h>
#include <string.h>

#define BLANKS "\xef\xbb\xbf \t\r\n"

bool
http_body_is_web_page(const char *opening, const char *type, gint64 length, gint64 size)
{
	g_autofree char *start = g_ascii_strdown(opening + strspn(opening, BLANKS), -1);

	if (type != NULL && g_ascii_strncasecmp(type, "text/html", strlen("text/html")) == 0)
		return *start == '<' || (size > 0 && length >= 0 && length != size);

	/* An artifact may itself be a web page, but then it has its descriptor's size. */
	return *start == '<' && (strstr(start, "<html") || strstr(start, "<!doctype html")) &&
	       length != size;
}

bool
http_body_is_unfinished_json(const GByteArray *body)
{
	g_autofree char *text = g_strndup(body->len ? (const char *)body->data : "", body->len);
	const char *start = text + strspn(text, BLANKS);
	json_error_t problem;

	if (*start != '{')
		return true;

	json_auto_t *document =
		json_loads(start, JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK, &problem);

	/* Within a word or an escape, Jansson calls the end a syntax error. */
	return document == NULL &&
	       (json_error_code(&problem) == json_error_premature_end_of_input ||
		((size_t)problem.position == strlen(start) && !g_str_has_suffix(start, "}")));
}
