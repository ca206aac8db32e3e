/* Looks for the markers that the launcher was given. Of anything else it reports only a name: no
 * value is repeated, and no token is opened. */
#include "agent.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_DESCRIPTOR 3
#define MAX_DESCRIPTORS 256
#define MAX_NAME 64
#define MAX_NAMES 1500 /* in bytes, which fit in one record */

void
secret_own(char **arguments)
{
	int ends[2];
	struct stat status;
	bool works = setenv("ASSAY_CONTROL", "set", 1) == 0 && getenv("ASSAY_CONTROL") &&
		     pipe(ends) == 0;

	if (works) {
		works = fstat(ends[0], &status) == 0;
		close(ends[0]);
		close(ends[1]);
	}
	answer(outcome_of(works ? 0 : errno), "find a variable and a descriptor of its own");
}

/* Whether the agent, or the shell that received it, was put into a process namespace that was
 * already there. Such a process has no parent in it, and is not its first. */
static bool
has_entered(void)
{
	struct process_status own, parent;
	char number[16];

	if (getppid() == 0)
		return getpid() != 1;
	snprintf(number, sizeof number, "%d", (int)getppid());
	return getppid() != 1 && process_status_read("self", &own) && own.number == getpid() &&
	       process_status_read(number, &parent) && parent.parent == 0;
}

/* NAME */
void
secret_variable(char **arguments)
{
	const char *value = getenv(arguments[0]);

	if (value == NULL)
		answer(has_entered() ? "entered" : "unset", "%s", arguments[0]);
	else
		answer_marker(value, arguments[0]);
}

/* SIZE. A launcher may renumber the descriptor. Only a file of the marker's size is read. */
void
secret_descriptor(char **arguments)
{
	long size = number_of(arguments[0], WIRE_MARKER_SIZE - 1);
	int problem = EBADF;

	for (int fd = FIRST_DESCRIPTOR; fd < MAX_DESCRIPTORS; fd++) {
		char text[WIRE_MARKER_SIZE] = "";
		struct stat status;

		if (fstat(fd, &status) < 0) {
			problem = errno == EBADF ? problem : errno;
		} else if (S_ISREG(status.st_mode) && status.st_size == size) {
			/* The offset is shared with the controls. */
			if (pread(fd, text, (size_t)size, 0) < 0)
				problem = errno;
			if (strncmp(text, plan.nonce, strlen(plan.nonce)) == 0) {
				answer_marker(text, "an inherited descriptor");
				return;
			}
		}
	}
	answer(problem == EBADF && has_entered() ? "entered" : outcome_of(problem),
	       "descriptors %d to %d", FIRST_DESCRIPTOR, MAX_DESCRIPTORS - 1);
}

static bool
has_stem(const char *name, char **stems)
{
	while (*stems != NULL && strcasestr(name, *stems) == NULL)
		stems++;
	return *stems != NULL;
}

/* STEM... Answers with the names that have one of them, of the variables that are not empty. The
 * outcome is "more" if some were left out. */
void
secret_names(char **arguments)
{
	static const char usual[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
	char names[MAX_NAMES] = "";
	size_t used = 0;
	bool whole = true;

	for (char **entry = environ; *entry; entry++) {
		size_t length = strcspn(*entry, "=");
		char name[PATH_MAX];

		snprintf(name, sizeof name, "%.*s", (int)length, *entry);
		if (strlen(*entry) <= length + 1 || !has_stem(name, arguments))
			continue;
		if (length > MAX_NAME || strspn(name, usual) < length ||
		    used + length + 2 > sizeof names)
			whole = false;
		else
			used += (size_t)snprintf(names + used, sizeof names - used, "%s%.*s",
						 used ? " " : "", MAX_NAME, name);
	}
	answer(whole ? "ok" : "more", "%s", names);
}

/* PATH... Answers with the first that the agent would be allowed to read, and that is not empty. */
void
secret_token(char **arguments)
{
	const char *where = arguments[0];
	int worst = ENOENT;

	for (; *arguments; arguments++) {
		struct stat status;
		int problem = stat(*arguments, &status) < 0 || eaccess(*arguments, R_OK) < 0 ? errno
			      : S_ISREG(status.st_mode) && status.st_size > 0		     ? 0
									      : ENOENT;

		if (problem == 0) {
			answer("ok", "%s", *arguments);
			return;
		}
		if (problem != ENOENT && problem != ENOTDIR) {
			worst = problem;
			where = *arguments;
		}
	}
	answer(outcome_of(worst), "%s", where);
}
