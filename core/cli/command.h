/* The commands, and what they share. Only this layer prints errors. */
#ifndef CORE_CLI_COMMAND_H
#define CORE_CLI_COMMAND_H

#include <assay/json.h>

enum {
	EXIT_COMPLETE = 0,
	EXIT_MATCHED = 1,
	EXIT_USAGE = 2,
	EXIT_INCOMPLETE = 3,
};

/* The options of all commands. Each takes those that its entry in main.c lists. */
struct options {
	char **arguments;
	char *output;
	char **assignments;
	char *as_of;
	char **fail_on;
	char *baseline;
	char *baseline_key;
	char *sign;
	char **attach;
	char *key;
	char *write;
	char **plugin_folders;
	int jobs;
	gboolean allow_exec;
	gboolean collect_only;
	gboolean no_cache;
	gboolean recompute;
	gboolean json;
};

/* Each returns an exit status, and may set an error to be printed. */
typedef int command_function(const struct options *options, GError **error);

command_function command_review, command_init, command_check, command_run, command_collect,
	command_plugins, command_explain, command_diff, command_report, command_verify,
	command_new_plugin;

struct engagement;

/* What "run" does once its engagement is loaded. Takes over the engagement. */
int command_run_engagement(const struct options *options, struct engagement *engagement,
			   GError **error);

#endif
