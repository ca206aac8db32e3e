/* libconfig 1.5 accepts several mistakes and then drops or changes settings, and says only
 * "syntax error" of others. This pass over the tokens finds both kinds first. */
#include "config-scan.h"

#include <assay/text.h>

#include <errno.h>
#include <string.h>

#define MAX_DEPTH 64
#define MAX_NAMES 2000 /* libconfig's time grows with the square of a group's size */

struct scan {
	char *at;
	char *comma; /* the last one */
	const char *name;
	GError **error;
	int line;
	int long_string_line; /* where a string first ran over a line end */
	char previous;	      /* the last token: its punctuation, '"' or 'w' for a word */
	int previous_line;
	int depth;
	struct {
		char bracket;
		int line;
		int names;
	} open[MAX_DEPTH + 1];
};

static bool
refuse(const struct scan *scan, int line, const char *problem)
{
	return assay_fail(scan->error, "%s:%d: %s", scan->name, line, problem);
}

static bool
in_list(const struct scan *scan)
{
	return scan->open[scan->depth].bracket != '{';
}

static bool
scan_comment(struct scan *scan)
{
	const char *end = strstr(scan->at + 2, "*/");

	if (end == NULL)
		return refuse(scan, scan->line, "this comment is never closed; end it with */");
	for (; scan->at < end + 2; scan->at++)
		scan->line += *scan->at == '\n';
	return true;
}

static bool
scan_escape(struct scan *scan, const char *start)
{
	const char *at = scan->at;

	if (at == start + 2 && g_ascii_isalpha(start[0]) && start[1] == ':' && at[1] != '\\' &&
	    at[1] != '"')
		return refuse(scan, scan->line,
			      "a backslash starts an escape such as \\t; write / or \\\\ in paths");
	if (g_ascii_strncasecmp(at, "\\x00", 4) == 0)
		return refuse(scan, scan->line, "a string cannot hold \\x00; remove it");
	if (at[1] == 'u' && strspn(at + 2, "0123456789abcdefABCDEF") >= 4)
		return refuse(scan, scan->line,
			      "\\u is not an escape here; type the character itself");
	if (at[1] == '"' || at[1] == '\\')
		scan->at++;
	return true;
}

static bool
scan_string(struct scan *scan)
{
	const char *start = ++scan->at;
	int line = scan->line;

	if (scan->previous == '"' && in_list(scan))
		return refuse(scan, line,
			      "two strings in a list have no comma between them, "
			      "and would be joined into one");
	for (; *scan->at != '"'; scan->at++) {
		if (*scan->at == '\0')
			return refuse(scan, scan->long_string_line ? scan->long_string_line : line,
				      "a string is never closed; look for a missing or stray \"");
		if (*scan->at == '\\' && !scan_escape(scan, start))
			return false;
		if (*scan->at == '\n') {
			scan->line++;
			if (scan->long_string_line == 0)
				scan->long_string_line = line;
		}
	}
	scan->at++;
	return true;
}

static bool
scan_number(const struct scan *scan, const char *word)
{
	const char *digits = word + (*word == '-' || *word == '+');
	bool hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;
	char *end;

	errno = 0;

	gint64 value = g_ascii_strtoll(word, &end, hex ? 16 : 10);
	bool wide = strcmp(end, "L") == 0 || strcmp(end, "LL") == 0;

	if (*end != '\0' && !wide) {
		g_ascii_strtod(word, &end);
		return *end == '\0' ||
		       refuse(scan, scan->line,
			      "dates, versions, durations and sizes are text; put this in quotes");
	}
	if (!hex && digits[0] == '0' && g_ascii_isdigit(digits[1]))
		return refuse(scan, scan->line,
			      "a number with a leading zero would be read as decimal; "
			      "put it in quotes, or drop the zero");
	if (errno == ERANGE || (!wide && (value < G_MININT32 || value > G_MAXINT32)))
		return refuse(scan, scan->line,
			      "this number is too large; end it with L for up to 64 bits, "
			      "or put it in quotes");
	return true;
}

/* Text pasted from a page or a word processor brings these, and nobody can see them. */
static bool
has_unusual_space(const char *word)
{
	for (; *word; word = g_utf8_next_char(word))
		if (g_unichar_isspace(g_utf8_get_char(word)) ||
		    g_unichar_type(g_utf8_get_char(word)) == G_UNICODE_FORMAT)
			return true;
	return false;
}

/* next is the token after it. */
static bool
scan_value(const struct scan *scan, const char *word, char next)
{
	if (g_ascii_isdigit(word[*word == '-' || *word == '+']) || *word == '.')
		return scan_number(scan, word);
	if (g_ascii_strcasecmp(word, "true") == 0 || g_ascii_strcasecmp(word, "false") == 0)
		return true;
	if (next == '=' && in_list(scan))
		return refuse(scan, scan->line,
			      "settings within a list need braces: ( { name = ...; } )");
	if (next == '=')
		return refuse(scan, scan->previous_line, "this setting has no value after its =");
	return refuse(scan, scan->line, "put text in quotes, and write true or false for a switch");
}

static bool
scan_word(struct scan *scan)
{
	size_t length = strcspn(scan->at, " \t\n\f\"{}[]()=:;,#/");
	g_autofree char *word = g_strndup(scan->at, MAX(length, 1));

	scan->at += MAX(length, 1);

	char next = scan->at[strspn(scan->at, " \t\n")];
	bool is_value = scan->previous == '=' || in_list(scan);

	if (g_str_has_prefix(word, "@include"))
		return refuse(scan, scan->line,
			      "@include is not supported, since every file must be digested; "
			      "list further files in a step's path");
	if (has_unusual_space(word))
		return refuse(scan, scan->line,
			      "a no-break or invisible space stands outside the quotes; "
			      "retype the spaces on this line");
	if (strstr(word, "\u201c") || strstr(word, "\u201d") || strstr(word, "\u2018") ||
	    *word == '\'')
		return refuse(scan, scan->line, "strings need straight double quotes: \"text\"");
	if (!is_value && (next == '=' || next == ':') &&
	    (!g_ascii_isalpha(*word) || strchr(word, '.') || !g_str_is_ascii(word)) && *word != '*')
		return refuse(scan, scan->line,
			      "a setting's name starts with a letter and holds only ASCII letters, "
			      "digits, - and _; write an id as a value: { id = \"A.5.1\"; }");
	return !is_value || scan_value(scan, word, next);
}

static bool
scan_punctuation(struct scan *scan, char token)
{
	scan->at++;
	if (strchr("{[(", token)) {
		if (scan->open[scan->depth].bracket == '[')
			return refuse(scan, scan->line,
				      "[ ] holds only plain values; use ( ) for a list of groups");
		if (scan->depth == MAX_DEPTH)
			return refuse(scan, scan->line,
				      "nested more than " G_STRINGIFY(MAX_DEPTH) " levels deep");
		scan->depth++;
		scan->open[scan->depth].bracket = token;
		scan->open[scan->depth].line = scan->line;
		scan->open[scan->depth].names = 0;
	} else if (strchr("}])", token) && scan->depth > 0) {
		if (scan->previous == ',' && token != '}')
			*scan->comma = ' ';
		scan->depth--;
	} else if (token == ',') {
		scan->comma = scan->at - 1;
	} else if (token == '=' && ++scan->open[scan->depth].names > MAX_NAMES) {
		return refuse(scan, scan->line,
			      "a group holds at most " G_STRINGIFY(MAX_NAMES) " names; use a list");
	}
	return true;
}

static bool
scan_token(struct scan *scan)
{
	char token = *scan->at;
	bool sound;

	if (token == ':')
		token = '=';
	if (token == '"') {
		sound = scan_string(scan);
	} else if (strchr("{}[]()=;,", token)) {
		sound = scan_punctuation(scan, token);
	} else {
		token = 'w';
		sound = scan_word(scan);
	}
	scan->previous = token;
	scan->previous_line = scan->line;
	return sound;
}

bool
assay_config_scan(char *text, const char *name, GError **error)
{
	struct scan scan = { .at = text, .name = name, .error = error, .line = 1 };

	scan.open[0].bracket = '{';
	while (*scan.at) {
		if (g_ascii_isspace(*scan.at)) {
			scan.line += *scan.at++ == '\n';
		} else if (*scan.at == '#' || strncmp(scan.at, "//", 2) == 0) {
			scan.at += strcspn(scan.at, "\n");
		} else if (!(scan.at[0] == '/' && scan.at[1] == '*' ? scan_comment(&scan)
								    : scan_token(&scan))) {
			if (scan.long_string_line && error && *error &&
			    !strstr((*error)->message, "never closed"))
				assay_fail_within(error, "%s:%d: a \" may be missing here: ", name,
						  scan.long_string_line);
			return false;
		}
	}
	if (scan.depth > 0)
		return refuse(&scan, scan.open[scan.depth].line, "this bracket is never closed");
	return true;
}
