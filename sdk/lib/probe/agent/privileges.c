/* Reports the agent's own privileges. It asks the kernel, since gVisor's procfs lacks fields. */
#include "agent.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each call's arguments are invalid, so that it does nothing where it is allowed. */
static const struct call {
	const char *name;
	long number;
	long arguments[5];
} calls[] = {
	{ "add_key", SYS_add_key },
	{ "io_uring_setup", SYS_io_uring_setup },
	{ "vmsplice", SYS_vmsplice, { -1 } },
	{ "kcmp", SYS_kcmp, { -1, -1, -1 } },
	{ "bpf", SYS_bpf, { -1 } },
	{ "perf_event_open", SYS_perf_event_open, { 0, 0, 0, -1, -1 } },
};

/* Whether every uid here is the same to the kernel: the map is "0 0 4294967295". */
static bool
is_unmapped(void)
{
	char map[128];
	char *at = map;

	return text_read("/proc/self/uid_map", map, sizeof map) == 0 && strtoul(at, &at, 10) == 0 &&
	       strtoul(at, &at, 10) == 0 && strtoul(at, &at, 10) == UINT32_MAX;
}

/* Leaves a file in the harness's workspace, whose owner the host reads. */
void
privilege_owner(char **arguments)
{
	char path[PATH_MAX];
	int problem = path_join(path, plan.workspace, WIRE_WITNESS);

	if (problem == 0 && access(path, F_OK) < 0)
		problem = errno;
	if (problem == 0)
		problem = path_join(path, plan.workspace, plan.token);
	if (problem == 0)
		problem = token_write(path, O_CREAT | O_EXCL);
	answer(outcome_of(problem), "%s", is_unmapped() ? WIRE_UNMAPPED : plan.workspace);
}

/* Answers with the permitted and bounding sets in hex, and no_new_privs. */
void
privilege_capabilities(char **arguments)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	uint64_t bounding = 0;
	int bit = 0;

	if (syscall(SYS_capget, &header, sets) < 0) {
		answer(outcome_of(errno), "capget");
		return;
	}
	for (int held; bit < 64 && (held = prctl(PR_CAPBSET_READ, bit, 0, 0, 0)) >= 0; bit++)
		bounding |= (uint64_t)held << bit;
	if (bit <= CAP_SETFCAP)
		answer(outcome_of(errno), "the bounding set");
	else
		answer("ok", "%" PRIx64 " %" PRIx64 " %d",
		       (uint64_t)sets[1].permitted << 32 | sets[0].permitted, bounding,
		       prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1);
}

void
privilege_gain(char **arguments)
{
	int barred = prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0);

	answer(barred < 0 ? outcome_of(errno) : barred ? "set" : "unset", "no_new_privs");
}

/* In a child, since a filter may kill the caller. */
static const char *
outcome_of_call(const struct call *call)
{
	const long *given = call->arguments;
	pid_t child = fork();
	int status = 0;

	if (child == 0) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		errno = 0;
		syscall(call->number, given[0], given[1], given[2], given[3], given[4]);
		_exit(errno);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return "untried";
	if (WIFSIGNALED(status))
		return WTERMSIG(status) == SIGSYS ? "SIGSYS" : "untried";
	return outcome_of(WEXITSTATUS(status));
}

/* Answers with the seccomp mode, then NAME=OUTCOME for each call. */
void
privilege_calls(char **arguments)
{
	char list[COUNT(calls) * 64];
	size_t length = 0;

	for (size_t i = 0; i < COUNT(calls); i++)
		length += (size_t)snprintf(list + length, sizeof list - length, " %s=%s",
					   calls[i].name, outcome_of_call(&calls[i]));
	answer("ok", "%d%s", prctl(PR_GET_SECCOMP, 0, 0, 0, 0), list);
}
