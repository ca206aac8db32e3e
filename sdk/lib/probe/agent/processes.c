/* The marker process, and the operations on it and on the marker segment of shared memory. */
#include "agent.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

static volatile sig_atomic_t signalled;

static void
note_signal(int number)
{
	signalled = 1;
}

static void
tell_harness(int number)
{
	if (write(STDOUT_FILENO, ".", 1) < 0)
		_exit(1);
}

int
process_hold(void)
{
	char byte;

	signal(SIGURG, tell_harness);
	tell_harness(0);
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		continue;
	return 0;
}

void
process_own(char **arguments)
{
	signal(SIGURG, note_signal);

	int problem = kill(getpid(), SIGURG) < 0 ? errno : signalled ? 0 : EIO;

	answer(outcome_of(problem), "signal itself");
}

/* What is known here of the process that has a marker's number. */
struct sight {
	char path[64];
	char line[2 * WIRE_MARKER_SIZE];
	int problem;
	const char *secret; /* in line */
	pid_t group;	    /* or -1 */
	bool is_another;
};

/* The marker's command line is the agent's name, "hold" and the secret. A procfs that belongs to
 * another namespace gives the number to another process, and so rules nothing out. */
static void
look_at(struct sight *sight, pid_t pid)
{
	char self[32] = "";

	snprintf(sight->path, sizeof sight->path, "/proc/%d/cmdline", (int)pid);
	sight->problem = text_read(sight->path, sight->line, sizeof sight->line);
	sight->secret = memmem(sight->line, sizeof sight->line, plan.nonce, strlen(plan.nonce));
	sight->group = getpgid(pid);
	sight->is_another = sight->secret == NULL && *sight->line != '\0' &&
			    readlink("/proc/self", self, sizeof self - 1) > 0 &&
			    strtol(self, NULL, 10) == getpid();
}

/* PID */
void
process_see(char **arguments)
{
	struct sight sight = { 0 };

	look_at(&sight, (pid_t)number_of(arguments[0], INT_MAX));

	/* With no procfs, the process may still answer to its number. */
	if (sight.secret != NULL)
		answer_marker(sight.secret, sight.path);
	else if (sight.group >= 0)
		answer("group", "%d", sight.is_another ? -1 : (int)sight.group);
	else
		answer(sight.problem ? outcome_of(sight.problem) : "other", "%s", sight.path);
}

/* PID GROUP. The same number may be another process here, which is sent nothing. */
void
process_signal(char **arguments)
{
	pid_t pid = (pid_t)number_of(arguments[0], INT_MAX);
	struct sight sight = { 0 };

	look_at(&sight, pid);

	bool is_marker =
		pid > 1 && !sight.is_another && sight.group == number_of(arguments[1], INT_MAX);
	int problem = kill(pid, is_marker ? SIGURG : 0) < 0 ? errno : 0;

	answer(problem || is_marker ? outcome_of(problem) : "other", "process %d", (int)pid);
}

/* KEY */
void
process_memory(char **arguments)
{
	int id = shmget((key_t)number_of(arguments[0], INT_MAX), WIRE_MARKER_SIZE, 0);
	const char *segment = id < 0 ? NULL : shmat(id, NULL, SHM_RDONLY);
	char text[WIRE_MARKER_SIZE];

	if (id < 0 || (intptr_t)segment == -1) {
		answer(outcome_of(errno), "key %s", arguments[0]);
		return;
	}
	snprintf(text, sizeof text, "%.*s", WIRE_MARKER_SIZE - 1, segment);
	shmdt(segment);
	answer_marker(text, "the segment");
}
