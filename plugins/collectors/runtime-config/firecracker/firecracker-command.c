#include "firecracker-command.h"

#include "../formats.h"

#include <assay/text.h>

#include <string.h>

enum meaning {
	NOTHING,
	USER,
	NO_FILTER
};

const struct assay_field_rule jailer_options[] = {
	ASSAY_FIELD_READ_AS(USER, "--uid"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, and where", "--id", "--exec-file",
			       "--chroot-base-dir", "--daemonize"),
	ASSAY_FIELD_IRRELEVANT("They only confine the monitor further, and no pass rests on them",
			       "--gid", "--netns", "--new-pid-ns", "--cgroup", "--cgroup-version",
			       "--parent-cgroup", "--resource-limit"),
	{ NULL },
};

const struct assay_field_rule firecracker_options[] = {
	ASSAY_FIELD_READ("--config-file", "--no-api"),
	ASSAY_FIELD_READ_AS(NO_FILTER, "--no-seccomp"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_NO_NEW_PRIVILEGES,
			   "replaces the monitor's filter with one from a file",
			   "--seccomp-filter"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_SECRETS, "fills the metadata service from a file",
			   "--metadata"),
	ASSAY_FIELD_IRRELEVANT("They say how the monitor is named, timed, logged and called",
			       "--api-sock", "--id", "--start-time-us", "--start-time-cpu-us",
			       "--parent-cpu-time-us", "--log-path", "--level", "--module",
			       "--show-level", "--show-log-origin", "--metrics-path",
			       "--boot-timer", "--http-api-max-payload-size", "--mmds-size-limit"),
	ASSAY_FIELD_IRRELEVANT("It says how the same devices are attached", "--enable-pci"),
	{ NULL },
};

static const char *const without_operand[] = { "--daemonize",	    "--new-pid-ns", "--no-api",
					       "--no-seccomp",	    "--show-level", "--boot-timer",
					       "--show-log-origin", "--enable-pci", NULL };

static const char *
word_at(const json_t *words, size_t index)
{
	return json_string_value(json_array_get(words, index));
}

/* A release's programs have their version in their names. */
static bool
is_program(const char *word, const char *name)
{
	const char *base = strrchr(word, '/') ? strrchr(word, '/') + 1 : word;

	return g_str_has_prefix(base, name) &&
	       (base[strlen(name)] == '\0' || g_str_has_prefix(base + strlen(name), "-v"));
}

/* Finds the first option of the jailer or of Firecracker. */
static bool
find_start(const json_t *words, size_t *start, bool *jailed)
{
	const char *word = word_at(words, *start = 0);

	*jailed = true;
	if (word != NULL && *word == '-')
		return assay_field_table_find(jailer_options, word) &&
		       assay_json_holds(words, "--exec-file");
	while ((word = word_at(words, (*start)++)) && !is_program(word, "bwrap")) {
		const char *next = word_at(words, *start);

		*jailed = is_program(word, "jailer");
		if ((*jailed || is_program(word, "firecracker")) && next != NULL &&
		    g_str_has_prefix(next, "--") && next[2] != '\0')
			return true;
	}
	return false;
}

bool
firecracker_is_command(const json_t *value)
{
	size_t start;
	bool jailed, mistyped = false;

	return assay_field_get(value, "", ASSAY_FIELD_TEXTS, &mistyped) != NULL &&
	       find_start(value, &start, &jailed);
}

bool
firecracker_command_hold(struct survey *survey, const struct capture_item *item, GError **error)
{
	json_auto_t *command = json_pack("{s:O,s:[]}", "words", item->value, "lines");
	const char *text = item->input->bytes;
	struct capture_item kept = *item;
	int line = 1;

	if (!firecracker_is_command(item->value))
		return assay_fail(error, "this command starts neither the jailer nor Firecracker");
	assay_json_each (word, item->value) {
		const char *name = json_string_value(word);
		const char *found = *name == '-' ? strstr(text, name) : text;

		for (; found != NULL && text < found; text++)
			line += *text == '\n';
		if (found == NULL)
			text = "";
		json_array_append_new(json_object_get(command, "lines"), json_integer(line));
	}
	kept.value = command;
	held_add(survey, &firecracker_format, &kept);
	return true;
}

const char *
firecracker_command_config(const struct held *command)
{
	const json_t *words = json_object_get(command->item.value, "words");

	assay_json_each (word, words)
		if (strcmp(json_string_value(word), "--config-file") == 0)
			return word_at(words, word_index + 1);
	return NULL;
}

static void
read_user(struct reader *reader, const char *operand)
{
	guint64 uid;

	if (!g_ascii_string_to_unsigned(operand, 10, 0, G_MAXINT32, &uid, NULL)) {
		reader_doubt(reader, ASSAY_FACT_ROOT | ASSAY_FACT_CAPABILITIES,
			     "is not followed by a uid; expand any variable");
		return;
	}
	reader_set_uid(reader, (double)uid);
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_ROOT, uid == 0);
	if (uid != 0)
		return;
	assay_sandbox_add(reader->sandbox, ASSAY_FACT_CAPABILITIES, "ALL");
	reader_doubt(reader, ASSAY_FACT_CAPABILITIES,
		     "leaves the monitor root's capabilities on the host");
}

/* Returns how many words the option takes up. */
static size_t
read_option(struct reader *reader, const struct assay_field_rule *table, const char *name,
	    const char *operand)
{
	const struct assay_field_rule *rule = assay_field_table_find(table, name);
	bool has_operand = operand != NULL && !g_str_has_prefix(operand, "--");

	if (rule == NULL) {
		reader_meet_unknown(reader, ASSAY_FACTS_ALL,
				    assay_field_tables_nearest(FORMAT_TABLES(table), name));
		return 1 + has_operand;
	}
	if (rule->use == ASSAY_FIELD_IS_DOUBTED)
		reader_doubt(reader, rule->facts, rule->why);
	if (rule->meaning == NO_FILTER)
		assay_sandbox_set(reader->sandbox,
				  ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_NO_NEW_PRIVILEGES, false);
	if (g_strv_contains(without_operand, name))
		return 1;
	if (!has_operand)
		reader_doubt(reader, FIRECRACKER_MONITOR, "lacks its operand");
	else if (rule->meaning == USER)
		read_user(reader, operand);
	return 1 + has_operand;
}

void
firecracker_command_read(struct reader *reader, const struct held *command)
{
	const json_t *words = json_object_get(command->item.value, "words");
	const json_t *lines = json_object_get(command->item.value, "lines");
	const unsigned filter = ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_NO_NEW_PRIVILEGES;
	bool jailed;
	size_t at;

	find_start(words, &at, &jailed);
	held_cite(reader, command, 1, "--no-seccomp");
	assay_sandbox_set(reader->sandbox, filter, true);

	const struct assay_field_rule *table = jailed ? jailer_options : firecracker_options;

	for (const char *word; (word = word_at(words, at));) {
		bool is_option = g_str_has_prefix(word, "--") && !strpbrk(word, " \t");

		held_cite(reader, command, (int)json_integer_value(json_array_get(lines, at)),
			  is_option ? word : "the command");
		if (strcmp(word, "--") == 0 && table == jailer_options) {
			table = firecracker_options;
			at++;
		} else if (is_option) {
			at += read_option(reader, table, word, word_at(words, at + 1));
		} else if (at++, *word && (strcmp(word, "&") != 0 || word_at(words, at))) {
			assay_sandbox_doubt(reader->sandbox, FIRECRACKER_MONITOR,
					    "The command has words that are not its options; give "
					    "it alone, with its variables expanded");
		}
	}
	held_cite(reader, command, 1, "--uid");
	if (!assay_sandbox_get(reader->sandbox, ASSAY_FACT_ROOT, NULL))
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_ROOT | ASSAY_FACT_CAPABILITIES,
				    "Without the jailer's --uid, the monitor runs as whoever "
				    "starts it");
	assay_sandbox_caveat(reader->sandbox, filter,
			     "This is the monitor's default, which debug and GNU builds of "
			     "Firecracker lack");
	assay_sandbox_caveat(reader->sandbox, FIRECRACKER_MONITOR,
			     "This is said of the monitor on the host, not of users in the guest");
}
