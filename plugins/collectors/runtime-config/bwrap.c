/* bwrap's arguments. Where they conflict the later one wins, as in bwrap. */
#include "arguments.h"
#include "formats.h"

#include <assay/text.h>
#include <common/survey/confinement.h>

#include <string.h>

enum meaning {
	NOTHING,
	BIND,
	COVER,
	LAYER,
	OVERLAY,
	NAMESPACE,
	ENVIRONMENT,
	CAPABILITY,
	SECCOMP,
	PROC,
	SESSION,
};

static const struct assay_field_rule no_operand[] = {
	ASSAY_FIELD_READ_AS(NAMESPACE, "--unshare-all", "--unshare-pid", "--unshare-ipc",
			    "--unshare-net", "--share-net", "--unshare-user", "--unshare-user-try"),
	ASSAY_FIELD_READ_AS(ENVIRONMENT, "--clearenv"),
	ASSAY_FIELD_READ_AS(SESSION, "--new-session"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL,
			   "lets bwrap go on when a part of the sandbox cannot be made",
			   "--not-a-security-boundary"),
	ASSAY_FIELD_IRRELEVANT("They only confine it further, and no pass rests on them",
			       "--unshare-uts", "--unshare-cgroup", "--unshare-cgroup-try",
			       "--disable-userns", "--assert-userns-disabled", "--die-with-parent"),
	ASSAY_FIELD_IRRELEVANT("They say how bwrap itself behaves", "--as-pid-1", "--level-prefix"),
	{ NULL },
};

static const struct assay_field_rule one_operand[] = {
	ASSAY_FIELD_READ_AS(COVER, "--tmpfs", "--remount-ro"),
	ASSAY_FIELD_READ_AS(LAYER, "--overlay-src"),
	ASSAY_FIELD_READ_AS(OVERLAY, "--tmp-overlay", "--ro-overlay"),
	ASSAY_FIELD_READ_AS(NAMESPACE, "--pidns"),
	ASSAY_FIELD_READ_AS(ENVIRONMENT, "--unsetenv"),
	ASSAY_FIELD_READ_AS(CAPABILITY, "--cap-add", "--cap-drop"),
	ASSAY_FIELD_READ_AS(SECCOMP, "--seccomp", "--add-seccomp-fd"),
	ASSAY_FIELD_READ_AS(PROC, "--proc"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACTS_ALL, "takes more arguments from a descriptor", "--args"),
	ASSAY_FIELD_IRRELEVANT("On the host it is whoever starts bwrap", "--userns", "--userns2",
			       "--uid", "--gid"),
	ASSAY_FIELD_IRRELEVANT("They make empty folders and the usual devices", "--dev", "--mqueue",
			       "--dir", "--perms", "--size"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "--argv0", "--hostname",
			       "--chdir", "--lock-file"),
	ASSAY_FIELD_IRRELEVANT("They only confine it further, and no pass rests on them",
			       "--exec-label", "--file-label"),
	ASSAY_FIELD_IRRELEVANT("Descriptors are always in doubt", "--sync-fd", "--block-fd",
			       "--userns-block-fd", "--info-fd", "--json-status-fd"),
	{ NULL },
};

static const struct assay_field_rule two_operands[] = {
	ASSAY_FIELD_READ_AS(BIND, "--bind", "--bind-try", "--ro-bind", "--ro-bind-try",
			    "--dev-bind", "--dev-bind-try", "--bind-fd", "--ro-bind-fd"),
	ASSAY_FIELD_READ_AS(ENVIRONMENT, "--setenv"),
	ASSAY_FIELD_IRRELEVANT(
		"They give it a copy of a descriptor's data, which is always in doubt", "--file",
		"--bind-data", "--ro-bind-data"),
	ASSAY_FIELD_IRRELEVANT("They act within the sandbox", "--symlink", "--chmod"),
	{ NULL },
};

static const struct assay_field_rule three_operands[] = { ASSAY_FIELD_READ_AS(OVERLAY, "--overlay"),
							  { NULL } };

/* By the number of operands. */
static const struct assay_field_rule *const tables[] = { no_operand, one_operand, two_operands,
							 three_operands, NULL };

struct bwrap {
	struct reader *reader;
	json_t *capabilities; /* these two give the line on which each was added */
	json_t *variables;
	json_t *layers;	  /* the sources of the next overlay */
	const char *text; /* of the file, from the current option on */
	int line;
	bool cleared, dropped_all, has_proc, has_session;
};

/* In these, words[0] is the option, and its operands follow. */

static void
add_mount(struct bwrap *bwrap, const char *source, const char *target, bool read_only)
{
	reader_add_mount(bwrap->reader, path_is_root(target) ? ASSAY_MOUNT_ROOT : ASSAY_MOUNT_BIND,
			 source, target, read_only);
}

static void
cover(struct bwrap *bwrap, const char *target, bool read_only)
{
	if (path_is_root(target))
		assay_sandbox_set(bwrap->reader->sandbox, ASSAY_FACT_READ_ONLY_ROOT, read_only);
}

static void
on_bind(struct bwrap *bwrap, const char *const *words)
{
	bool read_only = g_str_has_prefix(words[0], "--ro-");

	if (g_str_has_suffix(words[0], "-fd"))
		reader_doubt(bwrap->reader, ASSAY_FACT_MOUNTS, "gives a mount by its descriptor");
	else
		add_mount(bwrap, words[1], words[2], read_only);

	/* A source that need only be tried may be absent, which leaves the root as it was. */
	if (!read_only || !g_str_has_suffix(words[0], "-try"))
		cover(bwrap, words[2], read_only);
}

static void
on_overlay(struct bwrap *bwrap, const char *const *words)
{
	bool kept = strcmp(words[0], "--overlay") == 0;
	const char *target = words[kept ? 3 : 1];

	assay_json_each (layer, bwrap->layers)
		add_mount(bwrap, json_string_value(layer), target, true);
	json_array_clear(bwrap->layers);
	if (kept)
		add_mount(bwrap, words[1], target, false);
	cover(bwrap, target, strcmp(words[0], "--ro-overlay") == 0);
}

static void
on_namespace(struct bwrap *bwrap, const char *name)
{
	assay_sandbox *sandbox = bwrap->reader->sandbox;
	bool all = strcmp(name, "--unshare-all") == 0;

	if (all || strcmp(name, "--unshare-pid") == 0)
		assay_sandbox_set(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_PRIVATE);
	if (all || strcmp(name, "--unshare-ipc") == 0)
		assay_sandbox_set(sandbox, ASSAY_FACT_IPC, ASSAY_NAMESPACE_PRIVATE);
	if (all || g_str_has_prefix(name, "--unshare-user"))
		assay_sandbox_set(sandbox, ASSAY_FACT_USER_NAMESPACE, true);
	if (all || g_str_has_suffix(name, "-net"))
		assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK,
				  strcmp(name, "--share-net") ? ASSAY_NAMESPACE_CLOSED
							      : ASSAY_NAMESPACE_HOST);
	if (strcmp(name, "--pidns") == 0 &&
	    !assay_sandbox_is(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_PRIVATE))
		assay_sandbox_set(sandbox, ASSAY_FACT_PID, ASSAY_NAMESPACE_JOINED);
}

static void
on_environment(struct bwrap *bwrap, const char *const *words)
{
	if (strcmp(words[0], "--clearenv") == 0) {
		bwrap->cleared = true;
		json_object_clear(bwrap->variables);
	} else if (strcmp(words[0], "--setenv") == 0 && *words[2]) {
		json_object_set_new(bwrap->variables, words[1], json_integer(bwrap->line));
	} else {
		json_object_del(bwrap->variables, words[1]);
	}
}

static void
on_capability(struct bwrap *bwrap, const char *const *words)
{
	g_autofree char *name = capability_name(words[1]);

	if (strcmp(words[0], "--cap-add") == 0) {
		json_object_set_new(bwrap->capabilities, name, json_integer(bwrap->line));
	} else if (strcmp(name, "ALL") == 0) {
		bwrap->dropped_all = true;
		json_object_clear(bwrap->capabilities);
		assay_sandbox_set(bwrap->reader->sandbox, ASSAY_FACT_CAPABILITIES, true);
	} else {
		json_object_del(bwrap->capabilities, name);
	}
}

static void
act(struct bwrap *bwrap, enum meaning meaning, const char *const *words)
{
	if (meaning == BIND)
		on_bind(bwrap, words);
	else if (meaning == COVER)
		cover(bwrap, words[1], strcmp(words[0], "--remount-ro") == 0);
	else if (meaning == LAYER)
		assay_json_append(bwrap->layers, words[1]);
	else if (meaning == OVERLAY)
		on_overlay(bwrap, words);
	else if (meaning == NAMESPACE)
		on_namespace(bwrap, words[0]);
	else if (meaning == ENVIRONMENT)
		on_environment(bwrap, words);
	else if (meaning == CAPABILITY)
		on_capability(bwrap, words);
	else if (meaning == SECCOMP)
		reader_doubt(bwrap->reader, ASSAY_FACT_SYSCALL_FILTER,
			     "takes the filter from a descriptor, so it cannot be read");
	bwrap->has_proc |= meaning == PROC;
	bwrap->has_session |= meaning == SESSION;
}

static void
cite(struct bwrap *bwrap, const char *name)
{
	const char *found = strstr(bwrap->text, name);

	for (; found && bwrap->text < found + strlen(name); bwrap->text++)
		bwrap->line += *bwrap->text == '\n';
	if (found == NULL)
		bwrap->text = "";

	g_autofree char *bare = g_strndup(name, strcspn(name, " "));

	reader_cite_option(bwrap->reader, bwrap->line, bare);
}

static bool
is_bwrap(const char *word)
{
	return strcmp(word, "bwrap") == 0 || g_str_has_suffix(word, "/bwrap");
}

static bool
is_option(const char *word)
{
	for (const struct assay_field_rule *const *table = tables; *table; table++)
		if (assay_field_table_find(*table, word) != NULL)
			return true;
	return false;
}

/* Whether a shell would make more or fewer operands of these than one for each. */
static bool
may_expand(const char *word)
{
	const char *call = g_strrstr(word, "$(");
	const char *tick = strchr(word, '`');

	return (call && !strchr(call, ')')) || (tick && tick == strrchr(word, '`')) ||
	       strstr(word, "[@]") || strstr(word, "$@") || strstr(word, "{,") ||
	       strstr(word, ",}");
}

/* What follows the options could hide more of them, or a second sandbox. */
static void
read_command(struct bwrap *bwrap, const char *const *words)
{
	/* A redirection can stand among the options, where it looks like the command. */
	bool redirects = *words != NULL && strpbrk(*words, "<>") != NULL;

	for (const char *const *word = words; redirects && *word && strcmp(*word, "--") != 0;
	     word++)
		if (is_option(*word))
			assay_sandbox_doubt(bwrap->reader->sandbox, ASSAY_FACTS_ALL,
					    "Options follow a redirection; put that last");
	if (*words != NULL && strpbrk(*words, "$`") != NULL)
		assay_sandbox_doubt(bwrap->reader->sandbox, ASSAY_FACTS_ALL,
				    "A shell variable may hold more options; expand it");
	for (; *words; words++)
		if (is_bwrap(*words))
			assay_sandbox_doubt(bwrap->reader->sandbox, ASSAY_FACTS_ALL,
					    "bwrap is named twice; give each sandbox its own file");
}

static bool
read_options(struct bwrap *bwrap, const char **words, GError **error)
{
	for (; *words; words++) {
		const char *name = *words;
		const struct assay_field_rule *rule = NULL;
		const char *given[4] = { name };
		size_t operands = 0;

		if (*name == '\0' || *name == '#')
			continue;
		if (*name != '-' || strcmp(name, "--") == 0)
			break;
		cite(bwrap, name);
		while (tables[operands] && !(rule = assay_field_table_find(tables[operands], name)))
			operands++;

		/* How many operands it has is not known, so only the next option can end them. */
		if (rule == NULL) {
			reader_meet_unknown(
				bwrap->reader, ASSAY_FACTS_ALL,
				assay_field_tables_nearest(tables, bwrap->reader->field->str));
			while (words[1] != NULL && !g_str_has_prefix(words[1], "--"))
				words++;
			continue;
		}
		for (size_t i = 1; i <= operands; i++)
			if ((given[i] = *++words) == NULL)
				return assay_fail(error,
						  "%s needs %zu more; the arguments are cut short",
						  name, operands - i + 1);
		for (size_t i = 1; i <= operands; i++)
			if (may_expand(given[i]))
				reader_doubt(bwrap->reader, ASSAY_FACTS_ALL,
					     "has an operand that a shell would expand; expand it");
		if (rule->use == ASSAY_FIELD_IS_DOUBTED)
			reader_doubt(bwrap->reader, rule->facts, rule->why);
		act(bwrap, rule->meaning, given);
	}
	read_command(bwrap, words);
	return true;
}

/* A fact that no option has decided by now has this value, and would be changed by that option. */
static void
set_default(struct bwrap *bwrap, enum assay_fact fact, gint64 value, const char *option)
{
	reader_cite_option(bwrap->reader, bwrap->reader->item->line, option);
	if (!assay_sandbox_get(bwrap->reader->sandbox, fact, NULL))
		assay_sandbox_set(bwrap->reader->sandbox, fact, value);
}

static void
state_privileges(struct bwrap *bwrap, bool as_root)
{
	assay_sandbox *sandbox = bwrap->reader->sandbox;
	const char *name;
	json_t *line;

	set_default(bwrap, ASSAY_FACT_SYSCALL_FILTER, false, "--seccomp");
	set_default(bwrap, ASSAY_FACT_NO_NEW_PRIVILEGES, true, "bwrap");
	set_default(bwrap, ASSAY_FACT_PRIVILEGED, false, "bwrap");
	assay_sandbox_doubt(sandbox, ASSAY_FACT_ROOT,
			    "On the host it is whoever starts bwrap, whatever --uid says");

	/* bwrap leaves /proc/sys as it is, which matters only to root. */
	if (bwrap->has_proc && as_root)
		set_default(bwrap, ASSAY_FACT_WRITABLE_KERNEL_SETTINGS, true, "--proc");
	else if (bwrap->has_proc)
		assay_sandbox_caveat(sandbox, ASSAY_FACT_PRIVILEGED,
				     "If root starts bwrap, the sandbox can write to the kernel's "
				     "settings in /proc/sys");
	reader_cite_option(bwrap->reader, bwrap->reader->item->line, "--cap-drop");
	if (!bwrap->dropped_all)
		assay_sandbox_doubt(
			sandbox, ASSAY_FACT_CAPABILITIES,
			"Without --cap-drop ALL it keeps root's capabilities if root starts it");
	json_object_foreach (bwrap->capabilities, name, line) {
		reader_cite_option(bwrap->reader, (int)json_integer_value(line), "--cap-add");
		assay_sandbox_add(sandbox, ASSAY_FACT_CAPABILITIES, name);
	}
}

/* A program that starts bwrap may have set limits, or cleared the environment. */
static void
state_boundary(struct bwrap *bwrap, bool wrapped)
{
	struct reader *reader = bwrap->reader;
	const char *name;
	json_t *line;

	set_default(bwrap, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_SHARED_KERNEL, "bwrap");
	set_default(bwrap, ASSAY_FACT_READ_ONLY_ROOT, false, "--remount-ro");
	set_default(bwrap, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_HOST, "--unshare-net");
	set_default(bwrap, ASSAY_FACT_IPC, ASSAY_NAMESPACE_HOST, "--unshare-ipc");
	set_default(bwrap, ASSAY_FACT_PID, ASSAY_NAMESPACE_HOST, "--unshare-pid");
	if (!bwrap->has_session)
		assay_sandbox_caveat(
			reader->sandbox, ASSAY_FACT_PID,
			"Without --new-session it may be able to type into the terminal "
			"from which it is started");
	json_object_foreach (bwrap->variables, name, line) {
		reader_cite_option(reader, (int)json_integer_value(line), "--setenv");
		reader_add_variable(reader, name);
	}
	reader_cite_option(reader, reader->item->line, "--clearenv");
	if (!bwrap->cleared && !wrapped &&
	    !assay_sandbox_doubt_of(reader->sandbox, ASSAY_FACT_ENVIRONMENT))
		reader_add_secret(reader, "its launcher's whole environment");
	reader_cite_option(reader, reader->item->line, "bwrap");
	assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_SECRETS,
			    "bwrap passes on its launcher's open descriptors");
	if (wrapped)
		assay_sandbox_doubt(reader->sandbox, FACTS_LIMITS,
				    "Any limit is set by the program that starts bwrap");
	assay_sandbox_set(reader->sandbox, FACTS_LIMITS, 0);
}

static bool
read_arguments(struct survey *survey, const struct capture_item *item, GError **error)
{
	g_autofree const char **words = assay_json_strings(item->value);
	reader_auto reader = reader_start(survey, item, item->input->path, "bwrap");
	json_auto_t *capabilities = json_object();
	json_auto_t *variables = json_object();
	json_auto_t *layers = json_array();
	struct bwrap bwrap = { &reader, capabilities, variables, layers, item->input->bytes, 1 };
	bool as_root = false;
	size_t start = 0;

	if (*words == NULL || g_strv_length((char **)words) != json_array_size(item->value))
		return assay_fail(error, "bwrap's arguments must be a list of text");
	if (*words[0] != '-') {
		for (; words[start] != NULL && !is_bwrap(words[start]); start++)
			as_root |= g_str_has_suffix(words[start], "sudo");
		if (words[start++] == NULL)
			return assay_fail(error, "this command does not start bwrap");
	}
	if (!read_options(&bwrap, words + start, error))
		return false;
	state_privileges(&bwrap, as_root);
	state_boundary(&bwrap, start > (strcmp(words[0], "exec") == 0 ? 2U : 1U));
	reader_emit(&reader, item->line);
	return true;
}

const struct format bwrap_format = { "bwrap", arguments_parse, arguments_are_bwraps,
				     tables,  read_arguments,  ASSAY_LIST("*.args") };
