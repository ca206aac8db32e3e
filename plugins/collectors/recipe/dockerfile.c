#include "dockerfile.h"

#include <assay/json.h>
#include <assay/plugin.h>
#include <assay/text.h>

#include <string.h>

#define BLANKS " \t\v\f\r"

static const char *const keywords[] = {
	"ADD",	       "ARG",	"CMD",	      "COPY",	 "ENTRYPOINT", "ENV",	"EXPOSE",
	"FROM",	       "LABEL", "MAINTAINER", "ONBUILD", "RUN",	       "SHELL", "STOPSIGNAL",
	"HEALTHCHECK", "USER",	"VOLUME",     "WORKDIR", NULL,
};

struct parser {
	const char *name;
	char **lines;
	int next; /* an index into lines, and so the number of the line last taken */
	dockerfile *file;
};

static void
heredoc_free(void *pointer)
{
	struct heredoc *heredoc = pointer;

	g_free(heredoc->name);
	g_free(heredoc->body);
	g_free(heredoc);
}

static void
instruction_free(void *pointer)
{
	struct instruction *instruction = pointer;

	g_free(instruction->keyword);
	g_free(instruction->rest);
	g_ptr_array_unref(instruction->flags);
	g_ptr_array_unref(instruction->words);
	g_ptr_array_unref(instruction->heredocs);
	g_free(instruction);
}

void
dockerfile_free(dockerfile *file)
{
	g_free(file->syntax);
	g_ptr_array_unref(file->instructions);
	g_free(file);
}

bool
instruction_is(const struct instruction *instruction, const char *keyword)
{
	return g_str_equal(instruction->keyword, keyword);
}

const char *
instruction_flag(const struct instruction *instruction, const char *name)
{
	g_autofree char *prefix = g_strdup_printf("--%s=", name);

	for (guint i = 0; i < instruction->flags->len; i++) {
		const char *flag = instruction->flags->pdata[i];

		if (g_str_has_prefix(flag, prefix))
			return flag + strlen(prefix);
	}
	return NULL;
}

/* Directives count only before the first comment, blank line or instruction. */
static bool
read_directives(struct parser *parser, GError **error)
{
	g_autoptr(GRegex) form = g_regex_new("^\\s*#\\s*(syntax|escape|check)\\s*=\\s*(\\S+)",
					     G_REGEX_CASELESS, 0, NULL);

	for (const char *line; (line = parser->lines[parser->next]); parser->next++) {
		g_autoptr(GMatchInfo) match = NULL;

		if (!g_regex_match(form, line, 0, &match))
			break;

		g_autofree char *key = g_match_info_fetch(match, 1);
		g_autofree char *value = g_match_info_fetch(match, 2);

		if (g_ascii_strcasecmp(key, "escape") == 0) {
			if (!g_str_equal(value, "\\") && !g_str_equal(value, "`"))
				return assay_fail(error, "%s:%d: escape must be \\ or `",
						  parser->name, parser->next + 1);
			parser->file->escape = *value;
		} else if (g_ascii_strcasecmp(key, "syntax") == 0) {
			if (parser->file->syntax != NULL)
				return assay_fail(error,
						  "%s:%d: a second syntax directive; keep one",
						  parser->name, parser->next + 1);
			parser->file->syntax = g_steal_pointer(&value);
			parser->file->syntax_line = parser->next + 1;
		}
	}
	return true;
}

/* Takes the next line that is neither blank nor a comment. */
static const char *
take_line(struct parser *parser)
{
	while (parser->lines[parser->next] != NULL) {
		const char *line = parser->lines[parser->next++];
		char first = line[strspn(line, BLANKS)];

		if (first != '\0' && first != '#')
			return line;
	}
	return NULL;
}

static char *
join_continued(struct parser *parser, const char *line)
{
	GString *whole = g_string_new(NULL);
	char escape = parser->file->escape;

	for (; line != NULL; line = take_line(parser)) {
		size_t end = strlen(line);

		while (end > 0 && strchr(BLANKS, line[end - 1]))
			end--;
		if (end == 0 || line[end - 1] != escape || (end > 1 && line[end - 2] == escape)) {
			g_string_append(whole, line);
			break;
		}
		g_string_append_len(whole, line, (gssize)end - 1);
	}
	return g_strstrip(g_string_free(whole, FALSE));
}

/* Takes a word and the blanks after it, keeping its quotes and escapes only if asked. */
static char *
take_word(const char **text, char escape, bool raw)
{
	GString *word = g_string_new(NULL);
	const char *at = *text;
	char quote = '\0';

	for (; *at != '\0' && (quote || !strchr(BLANKS, *at)); at++) {
		if (*at == escape && quote != '\'' && at[1] != '\0') {
			if (raw)
				g_string_append_c(word, *at);
			at++;
		} else if (quote ? *at == quote : *at == '"' || *at == '\'') {
			quote = quote ? '\0' : *at;
			if (!raw)
				continue;
		}
		g_string_append_c(word, *at);
	}
	*text = at + strspn(at, BLANKS);
	return g_string_free(word, FALSE);
}

static bool
read_array(struct instruction *instruction)
{
	json_auto_t *array = *instruction->rest == '['
				     ? json_loads(instruction->rest, JSON_ALLOW_NUL, NULL)
				     : NULL;

	assay_json_each (item, array)
		if (!json_is_string(item))
			return false;
	assay_json_each (item, array)
		g_ptr_array_add(instruction->words, g_strdup(json_string_value(item)));
	return array != NULL;
}

static void
read_arguments(struct instruction *instruction, const char *text, char escape)
{
	while (g_str_has_prefix(text, "--")) {
		g_autofree char *flag = take_word(&text, '\\', false);

		if (g_str_equal(flag, "--"))
			break;
		g_ptr_array_add(instruction->flags, g_steal_pointer(&flag));
	}
	instruction->rest = g_strdup(text);
	instruction->exec = read_array(instruction);
	while (!instruction->exec && *text != '\0')
		g_ptr_array_add(instruction->words, take_word(&text, escape, true));
}

static bool
read_heredoc(struct parser *parser, struct instruction *instruction, const char *opener,
	     GError **error)
{
	bool indented = *opener == '-';
	const char *quoted = opener + indented;
	g_autofree char *name = take_word(&quoted, '\\', false);
	g_autoptr(GString) body = g_string_new(NULL);

	while (parser->lines[parser->next] != NULL) {
		const char *line = parser->lines[parser->next++];

		line += indented ? strspn(line, "\t") : 0;
		if (g_str_equal(line, name)) {
			struct heredoc *heredoc = g_new(struct heredoc, 1);

			*heredoc = (struct heredoc){ g_steal_pointer(&name), g_strdup(body->str) };
			g_ptr_array_add(instruction->heredocs, heredoc);
			return true;
		}
		g_string_append(body, line);
		g_string_append_c(body, '\n');
	}
	return assay_fail(error,
			  "%s:%d: the here-document is never closed; end it with \"%s\" on a line, "
			  "with no blanks",
			  parser->name, instruction->line, name);
}

static bool
read_heredocs(struct parser *parser, struct instruction *instruction, GError **error)
{
	GPtrArray *words = instruction->words;
	bool may_shift = strstr(instruction->rest, "$((") != NULL;

	if (instruction->exec ||
	    !g_strv_contains(ASSAY_LIST("ADD", "COPY", "ONBUILD", "RUN"), instruction->keyword))
		return true;
	for (guint i = 0; i < words->len; i++) {
		const char *word = words->pdata[i];

		word += strspn(word, "0123456789");
		if (!g_str_has_prefix(word, "<<") || strchr(word + 2, '<'))
			continue;

		/* Blanks may come before the name, but in arithmetic that is a shift. */
		bool apart = g_str_equal(word, "<<") || g_str_equal(word, "<<-");

		if (apart && (++i == words->len || may_shift))
			continue;

		g_autofree char *opener = g_strconcat(word + 2, apart ? words->pdata[i] : "", NULL);

		if (!read_heredoc(parser, instruction, opener, error))
			return false;
	}
	return true;
}

static bool
read_instruction(struct parser *parser, const char *first_line, GError **error)
{
	int line = parser->next;
	g_autofree char *text = join_continued(parser, first_line);
	size_t length = strcspn(text, BLANKS);
	struct instruction *instruction = g_new0(struct instruction, 1);

	instruction->keyword = g_ascii_strup(text, (gssize)length);
	instruction->line = line;
	instruction->flags = g_ptr_array_new_with_free_func(g_free);
	instruction->words = g_ptr_array_new_with_free_func(g_free);
	instruction->heredocs = g_ptr_array_new_with_free_func(heredoc_free);
	g_ptr_array_add(parser->file->instructions, instruction);

	if (parser->file->instructions->len > DOCKERFILE_INSTRUCTION_LIMIT)
		return assay_fail(error, "%s:%d: more than %d instructions, the limit",
				  parser->name, line, DOCKERFILE_INSTRUCTION_LIMIT);

	/* The word is not quoted back: in a file of another kind it could be a secret. */
	if (!g_strv_contains(keywords, instruction->keyword))
		return assay_fail(
			error,
			"%s:%d: this is not a Dockerfile instruction; check its spelling, "
			"and whether the line before should end in %c",
			parser->name, line, parser->file->escape);
	read_arguments(instruction, text + length + strspn(text + length, BLANKS),
		       parser->file->escape);
	return read_heredocs(parser, instruction, error);
}

dockerfile *
dockerfile_parse(const char *text, const char *name, GError **error)
{
	g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
	g_autoptr(dockerfile) file = g_new0(dockerfile, 1);
	struct parser parser = { .name = name, .lines = lines, .file = file };

	file->escape = '\\';
	file->instructions = g_ptr_array_new_with_free_func(instruction_free);
	if (g_str_has_prefix(text, "#!"))
		parser.next++;
	if (!read_directives(&parser, error))
		return NULL;
	for (const char *line; (line = take_line(&parser));)
		if (!read_instruction(&parser, line, error))
			return NULL;
	if (file->instructions->len == 0) {
		assay_fail(error, "%s:1: there are no instructions; give a Dockerfile", name);
		return NULL;
	}
	return g_steal_pointer(&file);
}
