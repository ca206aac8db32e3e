#include <assay/text.h>

#include <fnmatch.h>
#include <stdint.h>
#include <string.h>

bool
assay_fail(GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_set_error_literal(error, ASSAY_ERROR, 0, message);
	return false;
}

bool
assay_fail_within(GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *prefix = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_prefix_error(error, "%s", prefix);
	return false;
}

/* Names the encoding that a file's first bytes show, or NULL for an 8-bit one. */
static const char *
wide_encoding(const unsigned char *bytes, size_t length)
{
	if (length >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe)
		return "UTF-16LE";
	if (length >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff)
		return "UTF-16BE";
	if (length >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
		return "UTF-16LE";
	if (length >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3])
		return "UTF-16BE";
	return NULL;
}

static size_t
line_at(const char *start, const char *place)
{
	size_t line = 1;

	for (; start < place; start++)
		line += *start == '\n';
	return line;
}

static char *
with_plain_line_ends(const char *text, size_t length)
{
	char *plain = g_strndup(length ? text : "", length);
	char *to = strchr(plain, '\r');

	if (to == NULL)
		return plain;
	for (const char *from = to; *from; from++) {
		if (*from != '\r')
			*to++ = *from;
		else if (from[1] != '\n')
			*to++ = '\n';
	}
	*to = '\0';
	return plain;
}

char *
assay_text_decode(const char *bytes, size_t length, const char *name, unsigned flags,
		  GError **error)
{
	const char *encoding = wide_encoding((const unsigned char *)bytes, length);
	g_autofree char *converted = NULL;
	const char *bad;

	if (encoding == NULL && (flags & ASSAY_TEXT_LEGACY) &&
	    !g_utf8_validate_len(bytes, length, NULL))
		encoding = "WINDOWS-1252";
	if (encoding != NULL) {
		gsize read = 0;
		gsize written = 0;

		converted =
			g_convert(bytes, (gssize)length, "UTF-8", encoding, &read, &written, NULL);
		if (converted == NULL || read != length) {
			assay_fail(error, "%s: byte %zu is not valid %s; save the file as UTF-8",
				   name, read + 1, encoding);
			return NULL;
		}
		bytes = converted;
		length = written;
	}
	if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
		bytes += 3;
		length -= 3;
	}
	if (length > 0 && !g_utf8_validate_len(bytes, length, &bad)) {
		assay_fail(error, "%s:%zu: %s; save the file as UTF-8 text", name,
			   line_at(bytes, bad),
			   *bad ? "this line is not valid UTF-8" : "this line holds a NUL byte");
		return NULL;
	}
	return with_plain_line_ends(bytes, length);
}

static bool
reads_as_escape(const char *at, const char *end)
{
	return end - at >= 4 && at[0] == '\\' && at[1] == 'x' && g_ascii_isxdigit(at[2]) &&
	       g_ascii_isxdigit(at[3]);
}

char *
assay_text_escape(const char *bytes, gssize length)
{
	size_t size = length < 0 ? strlen(bytes) : (size_t)length;
	const char *end = bytes + size;

	if (size == 0)
		return g_strdup("");
	if (!memchr(bytes, '\\', size) && g_utf8_validate_len(bytes, size, NULL))
		return g_strndup(bytes, size);

	GString *text = g_string_sized_new(size + 8);

	while (bytes < end) {
		const char *valid;

		g_utf8_validate_len(bytes, (gsize)(end - bytes), &valid);
		for (; bytes < valid; bytes++) {
			if (reads_as_escape(bytes, end))
				g_string_append(text, "\\x5c");
			else
				g_string_append_c(text, *bytes);
		}
		if (bytes < end)
			g_string_append_printf(text, "\\x%02x", (unsigned char)*bytes++);
	}
	return g_string_free(text, FALSE);
}

char *
assay_text_unescape(const char *text)
{
	const char *end = text + strlen(text);
	GString *bytes = g_string_new(NULL);

	while (text < end) {
		if (reads_as_escape(text, end)) {
			g_string_append_c(bytes, (char)(g_ascii_xdigit_value(text[2]) * 16 +
							g_ascii_xdigit_value(text[3])));
			text += 4;
		} else {
			g_string_append_c(bytes, *text++);
		}
	}
	return g_string_free(bytes, FALSE);
}

static bool
acts_on_display(gunichar c)
{
	return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe ||
	       c == 0xffff;
}

char *
assay_text_printable(const char *text, bool keep_lines)
{
	g_autofree char *valid =
		g_utf8_validate(text, -1, NULL) ? NULL : assay_text_escape(text, -1);
	GString *shown = g_string_new(NULL);

	for (const char *at = valid ? valid : text; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		if (!acts_on_display(c) || (c == '\n' && keep_lines))
			g_string_append_unichar(shown, c);
		else if (c == '\n' || c == '\t')
			g_string_append_c(shown, ' ');
		else
			g_string_append_printf(shown, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
	}
	return g_string_free(shown, FALSE);
}

static size_t
edit_distance(const char *from, const char *to)
{
	size_t width = strlen(to);
	g_autofree size_t *row = g_new(size_t, width + 1);

	for (size_t j = 0; j <= width; j++)
		row[j] = j;
	for (size_t i = 0; from[i]; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= width; j++) {
			size_t replace =
				diagonal + (g_ascii_tolower(from[i]) != g_ascii_tolower(to[j - 1]));

			diagonal = row[j];
			row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[width];
}

const char *
assay_text_nearest(const char *word, const char *const *names)
{
	const char *nearest = NULL;
	size_t fewest = SIZE_MAX;

	for (; *names; names++) {
		size_t edits = edit_distance(word, *names);

		if (edits < fewest) {
			fewest = edits;
			nearest = *names;
		}
	}
	return nearest;
}

char *
assay_text_join(const char *const *words, const char *conjunction)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; words[i]; i++) {
		if (i > 0 && words[i + 1])
			g_string_append(text, ", ");
		else if (i > 0)
			g_string_append_printf(text, " %s ", conjunction);
		g_string_append(text, words[i]);
	}
	return g_string_free(text, FALSE);
}

bool
assay_text_matches(const char *glob, const char *text)
{
	return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}

bool
assay_text_is_name(const char *text)
{
	if (text == NULL || !g_ascii_isalnum(*text) || strlen(text) > 100)
		return false;
	for (; *text; text++)
		if (!g_ascii_isalnum(*text) && !strchr("._-", *text))
			return false;
	return true;
}
