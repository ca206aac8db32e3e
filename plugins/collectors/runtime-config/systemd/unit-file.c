#include "unit-file.h"

#include <assay/plugin.h>

#include <string.h>

#define SPACE " \t\n\r"
#define KEY_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_"

/* Not g_strstrip, which also takes form feeds for space. */
static char *
strip(char *text)
{
	size_t length = strlen(text += strspn(text, SPACE));

	while (length > 0 && strchr(SPACE, text[length - 1]) != NULL)
		text[--length] = '\0';
	return text;
}

/* What cannot be a directive's name may be part of a secret, and is not kept. */
static void
add_assignment(json_t *list, json_t *section, int header, char *text, int line)
{
	char *equals = strchr(text, '=');
	const char *key = "", *value = "";

	if (equals != NULL) {
		*equals = '\0';
		key = strip(text);
		value = strip(equals + 1);
	}
	if (!g_ascii_isalpha(*key) || key[strspn(key, KEY_CHARACTERS)] != '\0')
		key = value = "";
	json_array_append_new(list, json_pack("{s:O,s:i,s:s,s:s,s:i}", "section", section, "header",
					      header, "key", key, "value", value, "line", line));
}

static bool
is_continued(const GString *line)
{
	size_t count = 0;

	while (count < line->len && line->str[line->len - count - 1] == '\\')
		count++;
	return count % 2 == 1;
}

json_t *
unit_file_parse(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GString) whole = g_string_new(NULL);
	json_auto_t *section = json_string("");
	json_t *list = json_array();
	int start = 0, header = 0;

	for (int i = 0; lines[i] != NULL; i++) {
		char first = lines[i][strspn(lines[i], SPACE)];

		/* A comment neither continues nor ends a line that is continued. */
		if (first != '#' && first != ';') {
			start = whole->len ? start : i + 1;
			g_string_append(whole, lines[i]);
			if (is_continued(whole))
				whole->str[whole->len - 1] = ' ';
			else
				first = '\0';
		}
		if (first != '\0' && lines[i + 1] != NULL)
			continue;

		char *line = strip(whole->str);

		if (*line == '[' && line[strlen(line) - 1] == ']') {
			json_decref(section);
			section = json_stringn(line + 1, strlen(line) - 2);
			header = start;
		} else if (*line != '\0') {
			add_assignment(list, section, header, line, start);
		}
		g_string_truncate(whole, 0);
	}
	return list;
}

json_t *
unit_show_parse(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	json_auto_t *section = json_string("");
	json_t *units = json_array(), *unit = NULL;

	for (int i = 0; lines[i] != NULL; i++) {
		char *line = strip(lines[i]);

		if (*line == '\0')
			unit = NULL;
		if (*line == '\0' || *line == '#')
			continue;
		if (unit == NULL)
			json_array_append_new(units, unit = json_array());
		add_assignment(unit, section, 0, line, i + 1);
	}
	return units;
}

/* Returns how many characters after the backslash it took; 0 if it is no escape. */
static size_t
append_escape(GString *word, const char *at)
{
	static const char letters[] = "abfnrtvs\\\"' ;$`", meanings[] = "\a\b\f\n\r\t\v \\\"' ;$`";
	size_t skipped = !g_ascii_isdigit(*at);
	size_t count = *at == 'x' ? 2 : *at == 'u' ? 4 : *at == 'U' ? 8 : skipped ? 0 : 3;
	g_autofree char *digits = g_strndup(at + (*at ? skipped : 0), count);
	guint64 code;

	if (*at != '\0' && strchr(letters, *at) != NULL) {
		/* "\;" is a word of a command, where ";" would end it. */
		if (*at == ';')
			g_string_append_c(word, '\\');
		g_string_append_c(word, meanings[strchr(letters, *at) - letters]);
		return 1;
	}
	if (strlen(digits) < count ||
	    !g_ascii_string_to_unsigned(digits, skipped ? 16 : 8, 1, count > 3 ? 0x10ffff : 0xff,
					&code, NULL))
		return 0;
	if (count > 3)
		g_string_append_unichar(word, (gunichar)code);
	else
		g_string_append_c(word, (char)code);
	return skipped + count;
}

char **
unit_split_words(const char *value)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autoptr(GString) word = g_string_new(NULL);

	while (*(value += strspn(value, SPACE)) != '\0') {
		char quote = '\0';

		for (; *value && (quote || !strchr(SPACE, *value)); value++) {
			size_t taken = *value == '\\' ? append_escape(word, value + 1) : 0;

			if (*value == '\\' && taken == 0)
				return NULL;
			if (taken > 0)
				value += taken;
			else if (quote ? *value == quote : *value == '"' || *value == '\'')
				quote = quote ? '\0' : *value;
			else
				g_string_append_c(word, *value);
		}
		if (quote != '\0')
			return NULL;
		g_strv_builder_add(words, word->str);
		g_string_truncate(word, 0);
	}
	return g_strv_builder_end(words);
}

int
unit_parse_flag(const char *value)
{
	g_autofree char *word = g_ascii_strdown(value, -1);

	if (g_strv_contains(ASSAY_LIST("1", "yes", "y", "true", "t", "on"), word))
		return 1;
	return g_strv_contains(ASSAY_LIST("0", "no", "n", "false", "f", "off"), word) ? 0 : -1;
}

double
unit_parse_size(const char *value)
{
	static const char units[] = "BKMGTPE";
	size_t length = strspn(value, G_CSET_DIGITS);

	if (length == 0)
		return -1;
	if (value[length] == '.')
		length += 1 + strspn(value + length + 1, G_CSET_DIGITS);

	g_autofree char *number = g_strndup(value, length);
	const char *suffix = value + length + strspn(value + length, " ");
	const char *unit = *suffix ? strchr(units, *suffix) : units;

	if (unit == NULL || strlen(suffix) > 1)
		return -1;
	return g_ascii_strtod(number, NULL) * (double)(1ULL << 10 * (unit - units));
}
