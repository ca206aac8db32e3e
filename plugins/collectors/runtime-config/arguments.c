/* The ways in which people save a command. */
#include "arguments.h"

#include <assay/text.h>

#include <string.h>

#define ARGUMENTS_LIMIT (4 * ASSAY_MIB)

static bool
starts_command(const char *word, const char *const *programs)
{
	const char *slash = strrchr(word, '/');
	g_autofree char *program = g_strdup(slash ? slash + 1 : word);
	char *version = strstr(program, "-v");

	if (version != NULL && g_ascii_isdigit(version[2]))
		*version = '\0';
	return (g_str_has_prefix(word, "--") && g_ascii_isalpha(word[2])) ||
	       g_strv_contains(programs, program) ||
	       g_strv_contains(ASSAY_LIST("exec", "sudo", "env", "nice", "prlimit", "setpriv",
					  "systemd-run", "timeout"),
			       program);
}

bool
arguments_are_bwraps(const json_t *value)
{
	assay_json_each (word, value)
		if (!json_is_string(word))
			return false;
	return json_array_size(value) > 0 &&
	       starts_command(json_string_value(json_array_get(value, 0)), ASSAY_LIST("bwrap"));
}

static json_t *
split_at_nuls(const assay_input *input)
{
	json_t *words = json_array();

	for (size_t at = 0; at < input->length; at += strlen(input->bytes + at) + 1)
		assay_json_append(words, input->bytes + at);
	return words;
}

/* A script's comments, and the lines that set the shell's options. */
static const char *
skip_preamble(const char *text)
{
	while (*(text += strspn(text, " \t\n")) == '#' || g_str_has_prefix(text, "set -"))
		text += strcspn(text, "\n");
	return text;
}

/* With one argument to a line, neither the program nor an option has a space after it. */
static bool
is_shell_command(char **lines)
{
	for (char **line = lines; *line; line++) {
		g_autofree char *bare = g_strstrip(g_strdup(*line));

		if (strcmp(bare, "--") == 0)
			break;
		if ((line == lines || g_str_has_prefix(bare, "--")) && strpbrk(bare, " \t\\"))
			return true;
	}
	return false;
}

static json_t *
split_arguments(const char *const *programs, const assay_input *input, bool named, GError **error)
{
	if (input->length > ARGUMENTS_LIMIT)
		return NULL;
	if (strlen(input->bytes) < input->length && !strpbrk(input->bytes, " \n") &&
	    (named || starts_command(input->bytes, programs)))
		return split_at_nuls(input);

	g_autofree char *text = assay_input_text(input, 0, NULL);
	const char *start = text ? skip_preamble(text) : "";
	g_autofree char *first = g_strndup(start, strcspn(start, " \t\n"));

	if (named ? strchr("[{", *first) != NULL : !starts_command(first, programs))
		return NULL;

	g_auto(GStrv) lines = g_strsplit(start, "\n", -1);
	g_auto(GStrv) words = NULL;

	if (!is_shell_command(lines)) {
		char **last = lines + g_strv_length(lines) - 1;

		/* An empty line is an empty argument, but nothing follows the last line's end. */
		if (**last == '\0')
			g_clear_pointer(last, g_free);
		for (char **line = lines; *line; line++)
			g_strstrip(*line);
		return assay_json_list((const char *const *)lines);
	}

	/* GLib's own message quotes the text, which may hold a secret. */
	if (g_shell_parse_argv(start, NULL, &words, NULL))
		return assay_json_list((const char *const *)words);
	assay_fail(error, "%s: the command ends within a quotation or after a backslash",
		   input->path);
	return NULL;
}

struct assay_document *
arguments_parse_with(const char *const *programs, const assay_input *input, bool named,
		     GError **error)
{
	json_t *words = split_arguments(programs, input, named, error);

	return words ? assay_document_new(input->path, words) : NULL;
}

struct assay_document *
arguments_parse(const assay_input *input, bool named, GError **error)
{
	return arguments_parse_with(ASSAY_LIST("bwrap"), input, named, error);
}
