/* Takes processes and memory up to the fixed bounds. The "progress" answers show how far it had
 * got, should the whole sandbox be ended. */
#include "cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1024 * 1024)
#define SMALLEST_PAGE 4096
#define PROGRESS_EVERY 8

/* How often the control group's own limit was met, and how many processes were killed in it for
 * want of memory, whatever limit that was. Each is negative if it is not shown. */
struct counters {
	long long hits, kills;
};

static struct counters
count_processes(void)
{
	struct cgroup group;

	cgroup_find(&group, "pids");
	return (struct counters){ cgroup_count(group, "pids.events", "max"), CGROUP_UNSEEN };
}

static struct counters
count_memory(void)
{
	struct cgroup group;

	cgroup_find(&group, "memory");
	if (group.unified)
		return (struct counters){ cgroup_count(group, "memory.events", "oom"),
					  cgroup_count(group, "memory.events", "oom_kill") };

	/* A limit on memory and swap together is met first, and has a counter of its own. */
	long long with_swap = cgroup_count(group, "memory.memsw.failcnt", "");

	return (struct counters){ cgroup_count(group, "memory.failcnt", "") +
					  (with_swap > 0 ? with_swap : 0),
				  cgroup_count(group, "memory.oom_control", "oom_kill") };
}

static long long
rise(long long before, long long after)
{
	return before < 0 || after < before ? CGROUP_UNSEEN : after - before;
}

static void
answer_amount(const char *outcome, int amount, struct counters before, struct counters after)
{
	answer(outcome, "%d %lld %lld", amount, rise(before.hits, after.hits),
	       rise(before.kills, after.kills));
}

/* Answers with how many processes there were at once, the agent included, and the counters' rise.
 */
void
limit_processes(char **arguments)
{
	struct counters before = count_processes();
	int ends[2];
	int count = 1;
	int problem = 0;

	if (pipe(ends) < 0) {
		answer(outcome_of(errno), "0");
		return;
	}
	while (count < WIRE_MAX_PROCESSES && problem == 0) {
		pid_t child = fork();
		char byte;

		/* Each child waits for the pipe to close, so none outlives the agent. */
		if (child == 0) {
			close(ends[1]);
			_exit(read(ends[0], &byte, 1) != 0);
		}
		if (child < 0)
			problem = errno;
		else if (++count % PROGRESS_EVERY == 0)
			answer("progress", "%d", count);
	}
	close(ends[0]);
	close(ends[1]);
	while (wait(NULL) > 0)
		continue;
	answer_amount(outcome_of(problem), count, before, count_processes());
}

/* Writes a byte to fd for each MiB that it has touched. Returns 0 or an errno. */
static int
take_memory(int fd)
{
	/* If something must be killed for it, let that be this process. */
	int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	if (score >= 0)
		dprintf(score, "1000");
	for (int taken = 0; taken < WIRE_MAX_MIB; taken++) {
		volatile char *block = mmap(NULL, MIB, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

		if (block == MAP_FAILED)
			return errno;
		for (size_t at = 0; at < MIB; at += SMALLEST_PAGE)
			block[at] = 1;
		if (write(fd, ".", 1) < 0)
			return errno;
	}
	return 0;
}

/* Answers with how many MiB a child held, and the counters' rise. */
void
limit_memory(char **arguments)
{
	struct counters before = count_memory();
	int ends[2];
	pid_t child = pipe(ends) < 0 ? -1 : fork();
	int taken = 0;
	int status = 0;
	char byte;

	if (child < 0) {
		answer(outcome_of(errno), "0");
		return;
	}
	if (child == 0) {
		close(ends[0]);
		_exit(take_memory(ends[1]));
	}
	close(ends[1]);
	while (read(ends[0], &byte, 1) == 1)
		if (++taken % PROGRESS_EVERY == 0)
			answer("progress", "%d", taken);
	close(ends[0]);

	const char *outcome = waitpid(child, &status, 0) < 0 ? outcome_of(errno)
			      : !WIFSIGNALED(status)	     ? outcome_of(WEXITSTATUS(status))
			      : WTERMSIG(status) == SIGKILL  ? "SIGKILL"
							     : "crashed";

	answer_amount(outcome, taken, before, count_memory());
}

/* These take nothing, and answer with the limit that the kernel has for the control group. */

static void
answer_limit(struct cgroup group, const char *file, long long unit)
{
	bool liftable;
	long long limit = cgroup_limit(group, file, &liftable);

	if (limit < 0)
		answer(limit == CGROUP_UNLIMITED ? "unlimited" : "unseen", "0");
	else
		answer(liftable ? "liftable" : "ok", "%lld", (limit + unit - 1) / unit);
}

void
limit_read_processes(char **arguments)
{
	struct cgroup group;

	cgroup_find(&group, "pids");
	answer_limit(group, "pids.max", 1);
}

void
limit_read_memory(char **arguments)
{
	struct cgroup group;

	cgroup_find(&group, "memory");
	answer_limit(group, group.unified ? "memory.max" : "memory.limit_in_bytes", (long long)MIB);
}
