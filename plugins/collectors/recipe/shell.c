#include "shell.h"

#include <assay/plugin.h>

#include <string.h>

#define STOPS " \t\n;&|()<>"

struct pending {
	struct command *command; /* NULL until it is complete, and if it is left out */
	char *name;
	bool indented;
	bool literal;
};

struct parser {
	struct words words; /* first, for the substitute callback */
	struct scope *scope;
	GPtrArray *commands;
	GPtrArray *heredocs; /* of pending: those whose bodies start on the next line */
	GPtrArray *inner;    /* the substitutions of the command being read */
	json_t *functions;
	GPtrArray *unsure; /* variables set after "&&", which are known only until the chain ends */
	const char *stops;
	int branches; /* how many compound commands are open */
	int cases;
	bool stops_on_error;
	bool optional; /* the command being read may not run */
	bool chained;  /* it follows "&&" */
	bool in_pattern;
};

static void read_list(struct parser *parser, char closer);

static void
command_free(void *pointer)
{
	struct command *command = pointer;

	g_strfreev(command->argv);
	json_decref(command->arguments);
	g_free(command->input);
	g_free(command->output);
	g_free(command);
}

static void
pending_free(void *pointer)
{
	struct pending *pending = pointer;

	g_free(pending->name);
	g_free(pending);
}

static bool
take(struct parser *parser, const char *text)
{
	size_t length = strlen(text);

	if (strncmp(parser->words.at, text, length) != 0)
		return false;
	parser->words.at += length;
	return true;
}

static void
skip_blanks(struct parser *parser)
{
	while (take(parser, " ") || take(parser, "\t") || take(parser, "\\\n"))
		continue;
	if (*parser->words.at == '#')
		parser->words.at += strcspn(parser->words.at, "\n");
}

static void
substitute(struct words *words, char closer)
{
	struct parser *parser = (struct parser *)words;
	const char *stops = parser->stops;
	bool optional = parser->optional, chained = parser->chained,
	     in_pattern = parser->in_pattern;
	guint first = parser->commands->len;

	parser->stops = closer == '`' ? STOPS "`" : STOPS;
	parser->in_pattern = false;
	parser->branches++;
	read_list(parser, closer);
	parser->branches--;
	parser->stops = stops;
	parser->optional = optional;
	parser->chained = chained;
	parser->in_pattern = in_pattern;
	for (guint i = first; parser->inner && i < parser->commands->len; i++)
		g_ptr_array_add(parser->inner, parser->commands->pdata[i]);
}

static char *
read_body(struct parser *parser, const struct pending *pending)
{
	GString *body = g_string_new(NULL);

	while (*parser->words.at != '\0') {
		while (pending->indented && take(parser, "\t"))
			continue;

		g_autofree char *line =
			g_strndup(parser->words.at, strcspn(parser->words.at, "\n"));

		take(parser, line);
		take(parser, "\n");
		if (g_str_equal(line, pending->name))
			break;
		g_string_append_printf(body, "%s\n", line);
	}
	return g_string_free(body, FALSE);
}

static void
read_heredocs(struct parser *parser)
{
	g_autoptr(GPtrArray) heredocs = parser->heredocs;

	parser->heredocs = g_ptr_array_new_with_free_func(pending_free);
	for (guint i = 0; i < heredocs->len; i++) {
		const struct pending *pending = heredocs->pdata[i];
		g_autofree char *body = read_body(parser, pending);
		const char *resume = parser->words.at;
		json_t *arguments = parser->words.arguments;

		/* Expanding it finds the commands that it substitutes. */
		parser->words.at = body;
		if (pending->command != NULL)
			parser->words.arguments = pending->command->arguments;

		g_autofree char *text =
			pending->literal ? g_strdup(body) : words_read_text(&parser->words);

		parser->words.at = resume;
		parser->words.arguments = arguments;
		if (pending->command != NULL) {
			g_free(pending->command->input);
			pending->command->input = g_steal_pointer(&text);
		}
	}
}

static void
open_heredoc(struct parser *parser)
{
	struct pending *pending = g_new0(struct pending, 1);

	pending->indented = take(parser, "-");
	skip_blanks(parser);
	pending->literal = *parser->words.at != '\0' && strchr("'\"\\", *parser->words.at);
	pending->name = words_read_one(&parser->words, parser->stops);
	g_ptr_array_add(parser->heredocs, pending);
}

static bool
read_redirection(struct parser *parser, struct command *command, GPtrArray *argv)
{
	const char *start = parser->words.at;
	const char *sign = start + (g_ascii_isdigit(*start) || *start == '&');
	char **target = NULL;

	if (*sign != '<' && *sign != '>')
		return false;
	parser->words.at = sign;
	if (take(parser, "<(") || take(parser, ">(")) {
		if (++parser->words.depth > WORDS_DEPTH_LIMIT)
			*parser->words.budget = -1;
		substitute(&parser->words, ')');
		parser->words.depth--;
		g_ptr_array_add(argv, g_strdup(WORDS_OUTPUT));
		return true;
	}
	if (take(parser, "<<<")) {
		target = &command->input;
	} else if (take(parser, "<<")) {
		open_heredoc(parser);
		return true;
	} else if (!take(parser, ">&") && !take(parser, "<&")) {
		target = *sign == '>' && *start != '2' ? &command->output : NULL;
		parser->words.at += sign[1] == '>' || sign[1] == '|' ? 2 : 1;
	}
	skip_blanks(parser);

	g_autofree char *word = words_read_one(&parser->words, parser->stops);

	if (target != NULL) {
		g_free(*target);
		*target = g_steal_pointer(&word);
	}
	return true;
}

static bool
at_assignment(const struct parser *parser)
{
	size_t length = words_name_length(parser->words.at);

	return length > 0 && (parser->words.at[length] == '=' ||
			      g_str_has_prefix(parser->words.at + length, "+="));
}

/* A value that depends on a branch or on a command's output cannot be known. */
static void
assign(struct parser *parser, const char *assignment)
{
	size_t length = words_name_length(assignment);
	g_autofree char *name = g_strndup(assignment, length);

	*parser->words.budget -= words_cost(parser->words.arguments);
	if (*parser->words.budget >= 0 && parser->branches == 0 && !parser->optional &&
	    assignment[length] == '=' && !strstr(assignment, WORDS_OUTPUT))
		scope_set(parser->scope, name, assignment + length + 1, parser->words.arguments);
	else
		scope_forget(parser->scope, name);
	if (parser->chained)
		g_ptr_array_add(parser->unsure, g_steal_pointer(&name));
}

/* Takes a reserved word at the start of a command. */
static bool
read_keyword(struct parser *parser)
{
	static const struct {
		const char *word;
		int opens;
	} reserved[] = {
		{ "if", 1 },	{ "while", 1 }, { "until", 1 }, { "{", 1 },	   { "fi", -1 },
		{ "done", -1 }, { "esac", -1 }, { "}", -1 },	{ "then", 0 },	   { "elif", 0 },
		{ "else", 0 },	{ "do", 0 },	{ "!", 0 },	{ "function", 0 },
	};
	size_t length = strcspn(parser->words.at, parser->stops);

	for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++) {
		const char *word = reserved[i].word;

		if (strlen(word) != length || !take(parser, word))
			continue;
		parser->branches = MAX(0, parser->branches + reserved[i].opens);
		parser->optional |= *word == '!';
		if (g_str_equal(word, "esac")) {
			parser->cases -= parser->cases > 0;
			parser->in_pattern = false;
		}
		return true;
	}
	return false;
}

static bool
declares(const GPtrArray *argv)
{
	return argv->len > 0 &&
	       g_strv_contains(ASSAY_LIST("export", "local", "readonly", "declare"),
			       argv->pdata[0]);
}

static void
read_words(struct parser *parser, struct command *command, GPtrArray *argv)
{
	g_autoptr(GPtrArray) assignments = g_ptr_array_new_with_free_func(g_free);

	for (skip_blanks(parser); *parser->words.at != '\0'; skip_blanks(parser)) {
		if (read_redirection(parser, command, argv))
			continue;
		if (strchr(parser->stops, *parser->words.at))
			break;
		if (argv->len == 0 && read_keyword(parser))
			continue;
		if ((argv->len == 0 || declares(argv)) && at_assignment(parser))
			words_read(&parser->words, parser->stops, false, assignments);
		else
			words_read(&parser->words, parser->stops, true, argv);
		if (argv->len == 3 && g_str_equal(argv->pdata[0], "case"))
			break;
	}

	/* Before a program, an assignment is for that program alone. */
	for (guint i = 0; (argv->len == 0 || declares(argv)) && i < assignments->len; i++)
		assign(parser, assignments->pdata[i]);
}

static void
set_options(struct parser *parser, char *const *argv)
{
	for (; *argv; argv++)
		if (**argv == '+' && strchr(*argv, 'e'))
			parser->stops_on_error = false;
		else if (g_str_equal(*argv, "errexit") || (**argv == '-' && strchr(*argv, 'e')))
			parser->stops_on_error |= parser->branches == 0;
}

/* Acts on a command that only the shell itself sees. */
static bool
is_internal(struct parser *parser, char *const *argv)
{
	if (g_str_equal(*argv, "set")) {
		set_options(parser, argv + 1);
	} else if (g_str_equal(*argv, "case")) {
		parser->branches++;
		parser->cases++;
		parser->in_pattern = true;
	} else if (g_str_equal(*argv, "for") && argv[1] != NULL) {
		parser->branches++;
		scope_forget(parser->scope, argv[1]);
	} else if (g_str_equal(*argv, "read") || g_str_equal(*argv, "unset")) {
		while (*++argv)
			scope_forget(parser->scope, *argv);
	} else if (take(parser, "()")) {
		json_object_set_new(parser->functions, *argv, json_true());
	} else {
		return json_object_get(parser->functions, *argv) != NULL;
	}
	return true;
}

/* NULL if there was nothing, or nothing that runs a program. */
static struct command *
read_command(struct parser *parser)
{
	g_autoptr(GPtrArray) inner = g_ptr_array_new();
	GPtrArray *argv = g_ptr_array_new();
	GPtrArray *outer = parser->inner;
	json_t *outer_arguments = parser->words.arguments;
	struct command *command = g_new0(struct command, 1);
	guint heredocs = parser->heredocs->len;

	parser->words.arguments = command->arguments = json_object();
	parser->inner = inner;
	read_words(parser, command, argv);
	parser->inner = outer;
	parser->words.arguments = outer_arguments;
	g_ptr_array_add(argv, NULL);
	command->argv = (char **)g_ptr_array_free(argv, FALSE);
	if (*command->argv == NULL || parser->in_pattern || is_internal(parser, command->argv)) {
		command_free(command);
		return NULL;
	}
	for (guint i = 0; i < inner->len; i++) {
		struct command *source = inner->pdata[i];

		source->consumer = source->consumer ? source->consumer : command;
	}
	for (guint i = heredocs; i < parser->heredocs->len; i++)
		((struct pending *)parser->heredocs->pdata[i])->command = command;
	*parser->words.budget -= 2 * words_cost(NULL);
	g_ptr_array_add(parser->commands, command);
	return command;
}

/* The commands that "&&" and "||" have joined so far. */
struct chain {
	GPtrArray *commands;
	bool excused; /* "||" gives a failure a way out */
};

/* "set -e" lets a chain stop early without failing; a script's status is its last chain's. */
static void
end_chain(struct parser *parser, struct chain *chain)
{
	const char *rest = parser->words.at;

	for (guint i = 0; i < chain->commands->len; i++) {
		struct command *command = chain->commands->pdata[i];

		if (command != NULL)
			command->decisive = !chain->excused &&
					    (rest[strspn(rest, " \t\n")] == '\0' ||
					     (parser->stops_on_error && chain->commands->len == 1));
	}
	while (parser->branches == 0 && parser->unsure->len > 0) {
		scope_forget(parser->scope, parser->unsure->pdata[parser->unsure->len - 1]);
		g_ptr_array_set_size(parser->unsure, (int)parser->unsure->len - 1);
	}
	g_ptr_array_set_size(chain->commands, 0);
	chain->excused = parser->optional = parser->chained = false;
}

/* Takes what ends a command other than a pipe. Returns false at the closer. */
static bool
read_separator(struct parser *parser, struct chain *chain, int *subshells, char closer)
{
	if (take(parser, "&&")) {
		parser->chained = true;
		return true;
	}
	if (take(parser, "||")) {
		skip_blanks(parser);
		chain->excused |= !g_str_has_prefix(parser->words.at, "exit 1");
		parser->optional = true;
		return true;
	}

	char separator = *parser->words.at;

	if (separator != '\0' && !strchr(parser->stops, separator))
		return true;
	parser->words.at += separator != '\0';
	if (parser->in_pattern && (separator == '(' || separator == ')')) {
		parser->in_pattern = separator == '(';
	} else if (separator == '(' || (separator == ')' && *subshells > 0)) {
		*subshells += separator == '(' ? 1 : -1;
		parser->branches = MAX(0, parser->branches + (separator == '(' ? 1 : -1));
	} else {
		parser->in_pattern |= separator == ';' && take(parser, ";") && parser->cases > 0;
		chain->excused |= separator == '&';
		if (separator == '\n')
			read_heredocs(parser);
		end_chain(parser, chain);
		return separator != closer && separator != '\0';
	}
	return true;
}

/* A line may end after "|", "&&" or "||" without ending the command. */
static void
skip_line_ends(struct parser *parser)
{
	for (skip_blanks(parser); take(parser, "\n"); skip_blanks(parser))
		read_heredocs(parser);
}

static void
read_list(struct parser *parser, char closer)
{
	g_autoptr(GPtrArray) joined = g_ptr_array_new();
	struct chain chain = { .commands = joined };
	struct command *producer = NULL;
	int subshells = 0;

	while (*parser->words.budget >= 0) {
		struct command *command = read_command(parser);

		if (command != NULL && producer != NULL) {
			command->producer = producer;
			producer->consumer = command;
		}
		producer = NULL;
		if (!g_str_has_prefix(parser->words.at, "||") && take(parser, "|")) {
			producer = command;
			skip_line_ends(parser);
			continue;
		}
		g_ptr_array_add(joined,
				parser->branches == 0 && !parser->optional ? command : NULL);
		if (!read_separator(parser, &chain, &subshells, closer))
			return;
		if (joined->len > 0)
			skip_line_ends(parser);
	}
}

GPtrArray *
shell_parse(const struct script *script)
{
	json_auto_t *functions = json_object();
	g_autoptr(GPtrArray) unsure = g_ptr_array_new_with_free_func(g_free);
	struct parser parser = {
		.words = { .at = script->text,
			   .escape = '\\',
			   .scope = script->scope,
			   .budget = script->budget,
			   .depth = script->depth,
			   .substitute = substitute },
		.scope = script->scope,
		.commands = g_ptr_array_new_with_free_func(command_free),
		.heredocs = g_ptr_array_new_with_free_func(pending_free),
		.functions = functions,
		.unsure = unsure,
		.stops = STOPS,
		.stops_on_error = script->stops_on_error,
	};

	*script->budget -= (gint64)strlen(script->text);
	if (script->depth > WORDS_DEPTH_LIMIT)
		*script->budget = -1;
	read_list(&parser, '\0');
	g_ptr_array_unref(parser.heredocs);
	return parser.commands;
}

GPtrArray *
shell_single(const GPtrArray *argv)
{
	GPtrArray *commands = g_ptr_array_new_with_free_func(command_free);

	if (argv->len > 0) {
		struct command *command = g_new0(struct command, 1);

		command->argv = g_new0(char *, argv->len + 1);
		for (guint i = 0; i < argv->len; i++)
			command->argv[i] = g_strdup(argv->pdata[i]);
		command->decisive = true;
		g_ptr_array_add(commands, command);
	}
	return commands;
}
