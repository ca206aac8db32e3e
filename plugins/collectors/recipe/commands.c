#include "commands.h"

#include "managers.h"
#include "options.h"
#include "pattern.h"

#include <string.h>

/* Programs that work only on what is already there. */
static const char local_programs[] =
	": [ [[ true false test exit return break continue shift wait umask ulimit export local "
	"readonly declare shopt hash type which echo printf pwd cat head tail tee cut tr sort uniq "
	"wc grep egrep fgrep sed jq diff cmp patch ls stat du df file readlink realpath dirname "
	"basename mkdir rmdir mktemp touch cp mv rm ln install chmod chown chgrp truncate sync "
	"sleep yes seq expr date id whoami uname arch nproc getconf getent hostname printenv "
	"gzip gunzip zcat bzip2 bunzip2 xz unxz zstd zip unzip base64 md5sum sha1sum strip ldd "
	"ldconfig setcap useradd usermod userdel groupadd groupmod groupdel adduser addgroup "
	"deluser delgroup passwd chpasswd chsh gpasswd locale-gen localedef update-locale "
	"update-alternatives alternatives update-ca-certificates update-ca-trust fc-cache "
	"lsb_release apt-mark apt-cache dpkg-query dpkg-divert dpkg-architecture dpkg-reconfigure "
	"debconf-set-selections gpgconf gpgv ssh-keygen dos2unix envsubst scanelf";

/* Programs that bring in nothing unless their arguments match. */
static const struct {
	const char *programs;
	const char *unless;
} mostly_local[] = {
	{ "awk gawk mawk", "system|getline|\\| *\"|(^| )-f" },
	{ "tar", "--(to-command|checkpoint-action|rsh-command)" },
	{ "dpkg", "(^| )(-[a-zA-Z]*i[a-zA-Z]*|--install|--unpack)( |$)" },
	{ "rpm", "(^| )(-[a-z]*[iUF]|--install|--upgrade|--import)|://" },
	{ "gpg gpg2 apt-key", "--(recv|receive|fetch|refresh|locate|search)|--auto-key" },
	{ ". source", "^(?!/etc/(os|lsb)-release$|\\S*/bin/activate$)" },
};

/* Programs that run the rest of their command line. */
static const struct wrapper {
	const char *programs;
	const char *valued;
	int operands; /* those that come before the command */
} wrappers[] = {
	{ "sudo doas", "-u -g --user --group" },
	{ "env", "-u -C --unset --chdir" },
	{ "command exec builtin nohup time eatmydata busybox" },
	{ "nice", "-n" },
	{ "xargs", "-n -P -I -d -L -a" },
	{ "timeout", "-s -k --signal --kill-after", 1 },
	{ "gosu su-exec", NULL, 1 },
};

struct walk {
	struct script script;
	struct inputs *inputs;
	fetches *fetches;
};

static void examine(const struct walk *walk, char *const *argv, struct command *command);

static void
examine_all(const struct walk *walk, const GPtrArray *commands)
{
	for (guint i = 0; i < commands->len && *walk->script.budget >= 0; i++) {
		struct command *command = commands->pdata[i];

		walk->inputs->arguments = command->arguments;
		examine(walk, command->argv, command);
	}
	walk->inputs->arguments = NULL;
}

/* outer is the command that runs the text, or NULL. */
static void
examine_text(const struct walk *walk, const char *text, bool stops_on_error,
	     const struct command *outer)
{
	json_auto_t *variables = json_object();
	struct scope scope = { walk->script.scope, variables };
	struct walk inner = *walk;

	inner.script.text = text;
	inner.script.scope = &scope;
	inner.script.stops_on_error = stops_on_error;
	inner.script.depth++;

	g_autoptr(GPtrArray) commands = shell_parse(&inner.script);

	for (guint i = 0; outer != NULL && i < commands->len; i++) {
		struct command *command = commands->pdata[i];

		command->decisive &= outer->decisive;
		*walk->script.budget -= words_cost(outer->arguments);
		if (*walk->script.budget >= 0)
			json_object_update(command->arguments, outer->arguments);
	}
	if (strstr(text, "/dev/tcp/") != NULL)
		inputs_doubt(walk->inputs, "a connection through /dev/tcp");
	examine_all(&inner, commands);
}

/* tool/bin/install is not install(1), though pip and python are themselves in any bin folder. */
static const char *
program_name(const char *path)
{
	const char *name = text_fits("/s?bin/[^/]+$", path) ? strrchr(path, '/') + 1 : path;

	if (text_fits("^(/usr(/local)?)?/s?bin/[^/]+$", path) || manager_find(name) != NULL ||
	    program_is_interpreter(name))
		return name;
	return path;
}

static void
examine_shell(const struct walk *walk, const char *program, char *const *arguments,
	      struct command *command)
{
	bool su = listed("su runuser", program);
	g_autoptr(options) line = options_parse(arguments, su ? "-c --command -s -u -g" : "-o -O");
	const char *operand = options_operand(line, 0);
	const char *text = command->input;

	if (options_has(line, "-c --command"))
		text = su ? options_value(line, "-c --command") : operand;
	else if (operand != NULL && !options_has(line, "-s") && !g_str_equal(operand, "-"))
		text = NULL;

	if (command->fed && (text == NULL || g_str_equal(text, WORDS_OUTPUT)))
		return;
	if (text != NULL)
		examine_text(walk, text, options_has(line, "-e"), command);
	else if (operand == NULL || !fetches_execute(walk->fetches, operand))
		inputs_doubt(walk->inputs, "%s %s", program, operand ? operand : "and its input");
}

static void
examine_interpreter(const struct walk *walk, const char *program, char *const *arguments,
		    struct command *command)
{
	char *const *first = arguments;

	while (*first != NULL && text_fits("^-[BEIOsSu]+$", *first))
		first++;
	if (listed("-m", *first) && first[1] != NULL) {
		if (manager_find(first[1]) != NULL)
			examine(walk, first + 1, command);
		else if (!listed("venv compileall ensurepip", first[1]) ||
			 g_strv_contains((const char *const *)first, "--upgrade-deps"))
			inputs_doubt(walk->inputs, "%s -m %s", program, first[1]);
		return;
	}

	bool file = *first != NULL && **first != '-';

	if (command->fed && (*first == NULL || listed("- " WORDS_OUTPUT, *first)))
		return;
	if (!file || !fetches_execute(walk->fetches, *first))
		inputs_doubt(walk->inputs, "%s %s", program, file ? *first : "and its code");
}

/* Examines a command that another runs with further arguments, which cannot be known. */
static void
examine_open_ended(const struct walk *walk, char *const *argv, size_t count,
		   struct command *command)
{
	g_autofree char **longer = g_new0(char *, count + 2);

	memcpy(longer, argv, count * sizeof *argv);
	longer[count] = WORDS_OUTPUT;
	if (count > 0)
		examine(walk, longer, command);
}

static void
examine_find(const struct walk *walk, char *const *arguments, struct command *command)
{
	for (char *const *at = arguments; *at != NULL; at++) {
		size_t count = 0;

		if (!listed("-exec -execdir -ok", *at))
			continue;
		while (at[count + 1] != NULL && !listed("; + {}", at[count + 1]))
			count++;
		if (count == 0)
			inputs_doubt(walk->inputs, "what find runs");
		examine_open_ended(walk, at + 1, count, command);
		at += count;
	}
}

static bool
examine_wrapper(const struct walk *walk, const char *program, char *const *at,
		struct command *command)
{
	const struct wrapper *wrapper = wrappers;

	while (!listed(wrapper->programs, program))
		if (++wrapper == wrappers + G_N_ELEMENTS(wrappers))
			return false;
	if (listed("command", program) && listed("-v -V", *at))
		return true;
	for (int operands = wrapper->operands; *at != NULL; at++) {
		if (listed("env", program) && text_fits("^(-S|--split-string)", *at))
			return false;
		if (listed(wrapper->valued, *at) && at[1] != NULL)
			at++;
		else if (**at != '-' && !text_fits("^\\w+=", *at) && operands-- == 0)
			break;
	}
	if (listed("xargs", program))
		examine_open_ended(walk, at, g_strv_length((char **)at), command);
	else if (*at != NULL)
		examine(walk, at, command);
	else if (listed("sudo doas", program))
		return false;
	return true;
}

static bool
is_local(const char *program, char *const *arguments)
{
	if (listed(local_programs, program))
		return true;
	if (strpbrk(program, "/$") == NULL && *arguments != NULL && arguments[1] == NULL &&
	    (listed("--version -version --help", *arguments) ||
	     (listed("-v -V", *arguments) && listed("node npm yarn pip python python3", program))))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(mostly_local); i++)
		if (listed(mostly_local[i].programs, program)) {
			g_autofree char *line = g_strjoinv(" ", (char **)arguments);

			return !text_fits(mostly_local[i].unless, line);
		}
	return false;
}

static void
examine_program(const struct walk *walk, char *const *argv, struct command *command)
{
	const char *program = program_name(*argv);
	const struct manager *manager = manager_find(program);
	char *const *arguments = argv + 1;

	walk->inputs->via = program;
	if (is_local(program, arguments) ||
	    fetches_examine(walk->fetches, program, arguments, command) ||
	    examine_wrapper(walk, program, arguments, command))
		return;
	if (manager != NULL) {
		manager_examine(manager, arguments, walk->inputs);
	} else if (listed("find", program)) {
		examine_find(walk, arguments, command);
	} else if (listed("eval", program) && !command->fed) {
		g_autofree char *text = g_strjoinv(" ", (char **)arguments);

		examine_text(walk, text, false, command);
	} else if (program_is_shell(program) || listed("su runuser", program)) {
		examine_shell(walk, program, arguments, command);
	} else if (program_is_interpreter(program)) {
		examine_interpreter(walk, program, arguments, command);
	} else if (!fetches_execute(walk->fetches, *argv)) {
		inputs_doubt(walk->inputs, "%s", program);
	}
}

static void
examine(const struct walk *walk, char *const *argv, struct command *command)
{
	struct walk deeper = *walk;

	if (++deeper.script.depth > WORDS_DEPTH_LIMIT)
		*walk->script.budget = -1;
	else
		examine_program(&deeper, argv, command);
}

void
commands_examine_script(const struct script *script, fetches *state)
{
	struct walk walk = { *script, state->inputs, state };

	examine_text(&walk, script->text, script->stops_on_error, NULL);
}

void
commands_examine_argv(const GPtrArray *argv, const struct script *script, fetches *state)
{
	g_autoptr(GPtrArray) commands = shell_single(argv);
	struct walk walk = { *script, state->inputs, state };

	examine_all(&walk, commands);
}
