#include "command.h"
#include "console.h"
#include "store/draft.h"
#include "worker/keeper.h"
#include "worker/protocol.h"
#include "worker/supervisor.h"

#include <assay/plugin.h>
#include <assay/text.h>

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define MAX_JOBS 256
#define MANY G_MAXINT
#define RUN_OPTIONS                                                                                \
	"output", "set", "as-of", "fail-on", "allow-exec", "collect-only", "sign", "no-cache",     \
		"jobs", "plugin-dir", "baseline", "baseline-key"

static const struct command {
	const char *name;
	command_function *function;
	const char *usage;
	guint fewest;
	guint most;
	const char *const *takes;
	const char *summary;
} commands[] = {
	{ "review", command_review, "PATH...", 1, MANY, ASSAY_LIST(RUN_OPTIONS, "write"),
	  "Find the sandboxes and images in files, folders or references, and review them" },
	{ "init", command_init, "TEMPLATE [DIR]", 1, 2, ASSAY_LIST(""),
	  "Copy a commented engagement: readiness, questionnaire, image-review, "
	  "boundary-review or cluster-review" },
	{ "check", command_check, "FILE", 1, 1,
	  ASSAY_LIST("set", "as-of", "allow-exec", "plugin-dir"),
	  "Validate an engagement and list its steps, without running them" },
	{ "run", command_run, "FILE|TEMPLATE", 1, 1, ASSAY_LIST(RUN_OPTIONS),
	  "Run an engagement and write its reports" },
	{ "collect", command_collect, "PLUGIN [NAME=VALUE...]", 1, MANY,
	  ASSAY_LIST("as-of", "allow-exec", "no-cache", "jobs", "plugin-dir"),
	  "Run one collector and print its records as JSON Lines" },
	{ "plugins", command_plugins, "[NAME]", 0, 1, ASSAY_LIST("json", "plugin-dir"),
	  "List the plugins, or one plugin's options, record types and checks" },
	{ "explain", command_explain, "RUN SCHEME/ID", 2, 2, ASSAY_LIST(""),
	  "Follow one finding down to its sources" },
	{ "diff", command_diff, "OLD NEW", 2, 2,
	  ASSAY_LIST("as-of", "allow-exec", "jobs", "plugin-dir"),
	  "Compare two runs, or two engagement files as design options" },
	{ "report", command_report, "RUN REPORTER [NAME=VALUE...]...", 2, MANY,
	  ASSAY_LIST("output", "sign", "attach", "baseline", "baseline-key", "jobs", "plugin-dir"),
	  "Render a stored run again" },
	{ "verify", command_verify, "RUN", 1, 1,
	  ASSAY_LIST("key", "recompute", "jobs", "plugin-dir"),
	  "Check a run's digests, signature and conclusions" },
	{ "new-plugin", command_new_plugin, "KIND NAME", 2, 2, ASSAY_LIST(""),
	  "Write a project for a scheme, collector, probe, mapper or reporter" },
};

static struct options options;

static const GOptionEntry all_options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
	  "Write into DIR, which must be absent or empty", "DIR" },
	{ "write", 0, 0, G_OPTION_ARG_FILENAME, &options.write,
	  "Save the review's engagement, for 'assay run'", "FILE" },
	{ "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.assignments,
	  "Give one of the engagement's variables a value", "NAME=VALUE" },
	{ "as-of", 0, 0, G_OPTION_ARG_FILENAME, &options.as_of,
	  "Judge the evidence's age on this day", "YYYY-MM-DD" },
	{ "fail-on", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.fail_on,
	  "Exit 1 on a finding's status, or on \"open\", \"new\" or \"gone\"", "LIST" },
	{ "baseline", 0, 0, G_OPTION_ARG_FILENAME, &options.baseline,
	  "Report what is new, mended and no longer examined since this run", "RUN" },
	{ "baseline-key", 0, 0, G_OPTION_ARG_FILENAME, &options.baseline_key,
	  "Require that this public key signed the baseline", "PUB" },
	{ "allow-exec", 0, 0, G_OPTION_ARG_NONE, &options.allow_exec,
	  "Let the programs that the engagement names start" },
	{ "collect-only", 0, 0, G_OPTION_ARG_NONE, &options.collect_only,
	  "Gather the evidence, and draw no conclusions" },
	{ "sign", 0, 0, G_OPTION_ARG_FILENAME, &options.sign,
	  "Sign what is written with this ECDSA or RSA private key", "KEY" },
	{ "attach", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.attach,
	  "Put this file beside the reports, under the same signature", "FILE" },
	{ "key", 0, 0, G_OPTION_ARG_FILENAME, &options.key,
	  "Require a signature by this public key", "PUB" },
	{ "recompute", 0, 0, G_OPTION_ARG_NONE, &options.recompute,
	  "Derive the findings again from the stored evidence" },
	{ "no-cache", 0, 0, G_OPTION_ARG_NONE, &options.no_cache,
	  "Neither read nor write the cache" },
	{ "jobs", 'j', 0, G_OPTION_ARG_INT, &options.jobs, "Run at most N steps at once", "N" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print JSON" },
	{ "plugin-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.plugin_folders,
	  "Look for plugins here first", "DIR" },
};

static void
print_help(FILE *stream)
{
	fputs("Usage: assay COMMAND [OPTION...] [ARGUMENT...]\n\n"
	      "Assesses the sandboxes in which AI agents run code. It never certifies one.\n\n",
	      stream);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(stream, "  %s %s\n      %s\n", commands[i].name, commands[i].usage,
			commands[i].summary);
	fputs("\n'assay COMMAND --help' gives a command's options, and --version the version.\n\n"
	      "Exit status: 0 complete, whatever was found; 1 --fail-on matched, diff found a "
	      "change\n"
	      "or verify failed; 2 bad usage or a bad engagement; 3 incomplete.\n",
	      stream);
}

/* GLib would read -j4 as the options -j and -4. */
static char **
detach_values(char *const *arguments)
{
	GPtrArray *words = g_ptr_array_new();
	bool ended = false;

	for (const char *word; (word = *arguments) != NULL; arguments++) {
		ended |= strcmp(word, "--") == 0;
		if (!ended && (g_str_has_prefix(word, "-j") || g_str_has_prefix(word, "-o")) &&
		    word[2] != '\0') {
			g_ptr_array_add(words, g_strndup(word, 2));
			word += 2;
		}
		g_ptr_array_add(words, g_strdup(word));
	}
	g_ptr_array_add(words, NULL);
	return (char **)g_ptr_array_free(words, FALSE);
}

static bool
parse_options(const struct command *command, char *const *arguments, GError **error)
{
	g_auto(GStrv) words = detach_values(arguments);
	g_autoptr(GOptionContext) parser = g_option_context_new(command->usage);
	g_autofree char *program = g_strconcat("assay ", command->name, NULL);

	g_set_prgname(program);
	g_option_context_set_summary(parser, command->summary);
	for (size_t i = 0; i < G_N_ELEMENTS(all_options); i++)
		if (g_strv_contains(command->takes, all_options[i].long_name))
			g_option_context_add_main_entries(
				parser, (const GOptionEntry[]){ all_options[i], { NULL } }, NULL);
	g_option_context_add_main_entries(
		parser,
		(const GOptionEntry[]){ { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
					  &options.arguments },
					{ NULL } },
		NULL);
	options.jobs = (int)MIN(g_get_num_processors(), MAX_JOBS);
	if (!g_option_context_parse_strv(parser, &words, error))
		return assay_fail_within(error, "see '%s --help': ", program);
	if (options.arguments == NULL)
		options.arguments = g_new0(char *, 1);

	guint given = g_strv_length(options.arguments);

	if (given < command->fewest || given > command->most)
		return assay_fail(error, "usage: %s [OPTION...] %s", program, command->usage);
	if (options.jobs < 1 || options.jobs > MAX_JOBS)
		return assay_fail(error, "-j takes a number from 1 to %d", MAX_JOBS);
	if (options.output != NULL && *options.output == '\0')
		return assay_fail(error, "-o takes the name of a folder");
	return true;
}

static const struct command *
find_command(const char *name, GError **error)
{
	const char *names[G_N_ELEMENTS(commands) + 1] = { NULL };

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (strcmp(commands[i].name, name) == 0)
			return &commands[i];
		names[i] = commands[i].name;
	}
	assay_fail(error,
		   "there is no command \"%s\"; the nearest is \"%s\", and --help lists them", name,
		   assay_text_nearest(name, names));
	return NULL;
}

static int
dispatch(char *const *arguments, GError **error)
{
	const char *first = arguments[0];

	if (first == NULL || g_strv_contains(ASSAY_LIST("--help", "-h", "help"), first)) {
		print_help(first ? stdout : stderr);
		return first ? EXIT_COMPLETE : EXIT_USAGE;
	}
	if (strcmp(first, "--version") == 0) {
		printf("assay %s (plugin ABI level %d)\n", PACKAGE_VERSION, ASSAY_ABI_LEVEL);
		return EXIT_COMPLETE;
	}

	const struct command *command = find_command(first, error);

	if (command == NULL || !parse_options(command, arguments, error))
		return EXIT_USAGE;
	supervisor_catch_signals();

	int status = command->function(&options, error);

	/* Whatever a command was doing then, a full disk is no fault of its arguments. */
	return status == EXIT_USAGE && draft_lacks_room(*error) ? EXIT_INCOMPLETE : status;
}

int
main(int count, char **arguments)
{
	if (count == 3 && strcmp(arguments[1], WORKER_FLAG) == 0)
		return keeper_main(arguments[2]);

	g_autoptr(GError) error = NULL;

	/* Only the character set: globs must sort, and messages read, the same everywhere. */
	setlocale(LC_CTYPE, "C.UTF-8");

	int status = dispatch(arguments + 1, &error);

	if (error != NULL)
		console_error("%s", error->message);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		console_error("cannot write to standard output");
		status = EXIT_INCOMPLETE;
	}
	if (supervisor_interrupted()) {
		signal(supervisor_interrupted(), SIG_DFL);
		raise(supervisor_interrupted());
	}
	return status;
}
