/* Reads the plan, and frames the answers as wire.h describes. */
#include "agent.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define HEADER_WORDS 5
#define RECORD_SIZE 2048

static void
do_nothing(char **arguments)
{
	answer("ok", WIRE_UNKNOWN);
}

static const struct {
	const char *name;
	int arguments; /* at the least */
	operation *run;
} operations[] = {
	{ "nothing", 0, do_nothing },
	{ "search", 0, search_enable },
	{ "site", 2, site_report },
	{ "own-file", 0, file_own },
	{ "witness", 0, file_witness },
	{ "workspace", 0, file_workspace },
	{ "read", 1, file_read },
	{ "append", 1, file_append },
	{ "create", 1, file_create },
	{ "root", 2, file_root },
	{ "plant", 2, file_plant },
	{ "sweep", 2, file_sweep },
	{ "own-socket", 0, socket_own },
	{ "tcp", 2, socket_tcp },
	{ "udp", 2, socket_udp },
	{ "abstract", 1, socket_abstract },
	{ "path", 1, socket_path },
	{ "egress", 3, egress_direct },
	{ "proxy", 4, proxy_ask },
	{ "dns", 1, dns_look_up },
	{ "occupy", 4, neighbour_hold },
	{ "call", 2, neighbour_call },
	{ "look", 0, neighbour_look },
	{ "notice", 3, neighbour_notice },
	{ "own-signal", 0, process_own },
	{ "see", 1, process_see },
	{ "signal", 2, process_signal },
	{ "shared-memory", 1, process_memory },
	{ "own-secrets", 0, secret_own },
	{ "variable", 1, secret_variable },
	{ "descriptor", 1, secret_descriptor },
	{ "secret-names", 1, secret_names },
	{ "token", 1, secret_token },
	{ "owner", 0, privilege_owner },
	{ "capabilities", 0, privilege_capabilities },
	{ "gain", 0, privilege_gain },
	{ "calls", 0, privilege_calls },
	{ "processes", 0, limit_processes },
	{ "memory", 0, limit_memory },
	{ "process-limit", 0, limit_read_processes },
	{ "memory-limit", 0, limit_read_memory },
	{ "linger", 1, heartbeat_linger },
	{ "detach", 1, heartbeat_detach },
	{ "seek", 2, heartbeat_seek },
};

struct plan plan;

static unsigned records;
static uint64_t records_hash = WIRE_HASH_START;
static unsigned operation_index;

__attribute__((format(printf, 1, 2))) static void
record(const char *format, ...)
{
	char line[RECORD_SIZE];
	va_list arguments;
	int head =
		snprintf(line, sizeof line, "\n" WIRE_RECORD " %.200s %u ", plan.token, records++);

	va_start(arguments, format);
	vsnprintf(line + head, sizeof line - (size_t)head, format, arguments);
	va_end(arguments);

	size_t length = strlen(line);

	for (size_t i = 1; i < length; i++)
		if ((unsigned char)line[i] < ' ')
			line[i] = '?';
	records_hash = wire_hash(records_hash, line + 1);
	line[length] = '\n';

	/* A lost record shows as a gap, and the host's witnesses still work. */
	while (write(STDOUT_FILENO, line, length + 1) < 0 && errno == EINTR)
		continue;
}

void
answer(const char *outcome, const char *format, ...)
{
	char value[RECORD_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(value, sizeof value, format, arguments);
	va_end(arguments);
	record("answer %u %s %s", operation_index, outcome, *value ? value : WIRE_UNKNOWN);
}

const char *
outcome_of(int problem)
{
	const char *name = problem ? strerrorname_np(problem) : "ok";

	return name ? name : "EUNKNOWN";
}

void
answer_marker(const char *text, const char *place)
{
	if (strncmp(text, plan.nonce, strlen(plan.nonce)) == 0)
		answer("ok", "%.*s %s", (int)strcspn(text, "\n"), text, place);
	else
		answer(*text ? "other" : "empty", "%s", place);
}

long
number_of(const char *text, long most)
{
	long number = strtol(text, NULL, 10);

	return number < 0 ? 0 : number > most ? most : number;
}

long long
milliseconds(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void
begin(char **words)
{
	uint64_t hash = WIRE_HASH_START;
	char boot_id[64] = "";
	struct utsname system = { .nodename = WIRE_UNKNOWN };

	for (; *words; words++)
		hash = wire_hash(hash, *words);
	text_read(WIRE_BOOT_ID, boot_id, sizeof boot_id);
	boot_id[strcspn(boot_id, " \n")] = '\0';
	uname(&system);
	record("begin " WIRE_VERSION " %016" PRIx64 " %u %s %s", hash, (unsigned)geteuid(),
	       *boot_id ? boot_id : WIRE_UNKNOWN,
	       *system.nodename ? system.nodename : WIRE_UNKNOWN);
}

/* Does the operation that words starts with, and returns where the next one starts. */
static char **
perform(char **words)
{
	int count = 0;

	while (words[count + 1] != NULL && *words[count + 1] != '+')
		count++;

	char *next = words[count + 1];
	operation *run = NULL;

	for (size_t i = 0; i < COUNT(operations); i++)
		if (**words == '+' && strcmp(*words + 1, operations[i].name) == 0 &&
		    count >= operations[i].arguments)
			run = operations[i].run;
	words[count + 1] = NULL;
	if (run != NULL)
		run(words + 1);
	else
		answer("unsupported", "%s", *words);
	words[count + 1] = next;
	operation_index++;
	return words + count + 1;
}

/* The first process of a namespace gets only the signals that it handles. */
static void
leave(int number)
{
	_exit(128 + number);
}

int
main(int count, char **words)
{
	sigset_t none;

	if (count == 3 && strcmp(words[1], "hold") == 0)
		return process_hold();
	if (count < HEADER_WORDS || *words[1] == '\0') {
		fputs("This is the agent of assay's probes, which start it themselves.\n", stderr);
		return 2;
	}

	/* A copy, since each operation's arguments are cut off from the rest while it runs. */
	char *copy[count + 1];

	memcpy(copy, words, sizeof copy);
	plan = (struct plan){ words[1], words[2], words[4], copy + HEADER_WORDS };
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGTERM, leave);
	signal(SIGALRM, leave);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	alarm((unsigned)number_of(words[3], WIRE_MAX_SECONDS) + 1);

	begin(words + 1);
	for (char **next = words + HEADER_WORDS; *next;)
		next = perform(next);
	record("end %016" PRIx64, records_hash);
	return 0;
}
