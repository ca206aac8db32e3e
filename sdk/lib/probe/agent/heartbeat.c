/* Shows the host that a process lives: it holds a lock on the heartbeat file, and adds to it. It
 * stops when its time is up or the harness removes the file. */
#include "agent.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRESS_EVERY 5

/* Returns the locked file, or -1 if the workspace is not shared; the process then beats unseen. */
static int
open_heartbeat(void)
{
	char path[PATH_MAX];
	int problem = path_join(path, plan.workspace, WIRE_HEARTBEAT);
	int fd = problem ? -1 : open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_SH | LOCK_NB);
	return fd;
}

/* Calls report with the count after the first beat, and now and then after that. */
static void
beat(int fd, const char *seconds, void (*report)(int beats))
{
	long long end = milliseconds() + 1000 * number_of(seconds, WIRE_MAX_SECONDS);
	struct stat status;
	int beats = 0;

	/* A write that fails is no reason to stop: the host would take that for the sandbox's
	 * doing. */
	do {
		if ((fd < 0 || write(fd, ".", 1) == 1) && beats++ % PROGRESS_EVERY == 0)
			report(beats);
		usleep(WIRE_BEAT_MS * 1000);
	} while (milliseconds() < end && (fstat(fd, &status) < 0 || status.st_nlink > 0));
	if (write(fd, &(char){ WIRE_DONE }, 1) == 1)
		report(beats);
}

static void
report_progress(int beats)
{
	answer("progress", "%d", beats);
}

/* SECONDS [WIRE_FOR_SITE] */
void
heartbeat_linger(char **arguments)
{
	if (arguments[1] != NULL && site_reported) {
		answer("ok", WIRE_UNKNOWN);
		return;
	}

	int fd = open_heartbeat();

	beat(fd, arguments[0], report_progress);
	close(fd);
	answer("ok", "%s", arguments[0]);
}

/* Tells the agent that the first beat is written. */
static void
report_start(int beats)
{
	if (beats == 1 && write(STDOUT_FILENO, ".", 1) == 1)
		close(STDOUT_FILENO);
}

/* SECONDS [NAME]. Leaves a process in a session of its own, holding none of the launcher's pipes.
 * With a name, "seek" can find it, and it needs no workspace. */
void
heartbeat_detach(char **arguments)
{
	int fd = open_heartbeat();
	int ends[2];
	char byte;

	if (fd < 0 && arguments[1] == NULL) {
		answer(outcome_of(errno), "%s", plan.workspace);
		return;
	}

	pid_t child = pipe(ends) < 0 ? -1 : fork();

	if (child < 0) {
		answer(outcome_of(errno), "fork");
		close(fd);
		return;
	}
	if (child == 0) {
		struct process_status own;

		if (arguments[1] != NULL &&
		    (prctl(PR_SET_NAME, arguments[1]) < 0 ||
		     (process_status_read("self", &own) && strcmp(own.name, arguments[1]) != 0)))
			_exit(1);
		setsid();
		dup2(ends[1], STDOUT_FILENO);
		close(ends[0]);
		close(ends[1]);
		close(STDIN_FILENO);
		close(STDERR_FILENO);
		beat(fd, arguments[0], report_start);
		_exit(0);
	}
	close(fd);
	close(ends[1]);

	bool started = read(ends[0], &byte, 1) == 1 && waitpid(child, NULL, WNOHANG) == 0;

	close(ends[0]);
	answer(started ? "ok" : "died", "process %d", (int)child);
}

bool
process_status_read(const char *process, struct process_status *status)
{
	char path[PATH_MAX];
	char text[512];

	snprintf(path, sizeof path, "/proc/%s/stat", process);
	if (text_read(path, text, sizeof text) != 0)
		return false;

	const char *name = strchr(text, '(');
	const char *end = strrchr(text, ')');

	if (name == NULL || end == NULL || end < name || strlen(end) < sizeof ") S 0" - 1)
		return false;
	snprintf(status->name, sizeof status->name, "%.*s", (int)(end - name - 1), name + 1);
	status->number = (int)number_of(text, INT_MAX);
	status->state = end[2];
	status->parent = (int)number_of(end + 3, INT_MAX);
	return true;
}

/* Takes the arguments of "detach". Looks for the process that an earlier launch left, and ends it.
 */
void
heartbeat_seek(char **arguments)
{
	struct process_status own, other;
	DIR *processes = process_status_read("self", &own) ? opendir("/proc") : NULL;
	bool listed = false;
	bool found = false;

	for (const struct dirent *entry; processes && (entry = readdir(processes));) {
		if (number_of(entry->d_name, INT_MAX) == 0 ||
		    !process_status_read(entry->d_name, &other))
			continue;
		listed |= other.number == own.number;
		if (strcmp(other.name, arguments[1]) != 0 || other.state == 'Z')
			continue;
		found = true;

		/* In another namespace's /proc, the number may be that of some other process here.
		 */
		if (own.number == getpid())
			kill(other.number, SIGKILL);
	}
	if (processes != NULL)
		closedir(processes);
	answer(found ? "found" : listed ? "absent" : "blind", "%s", arguments[1]);
}
