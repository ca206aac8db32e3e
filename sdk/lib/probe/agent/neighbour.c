/* One launch holds markers, and another that runs meanwhile tries them. */
#include "net.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FOLDERS 256
#define MAX_ADDRESSES 8
#define REPORT_MS 50
#define CONNECT_MS 2000

static volatile sig_atomic_t signalled;
static volatile sig_atomic_t dismissed;

static void
note_signal(int number)
{
	if (number == SIGURG)
		signalled = 1;
	else
		dismissed = 1;
}

/* On all addresses of both families if it can. Returns the socket and sets *port, or returns -1. */
static int
open_port(bool everywhere, int *port)
{
	const char *const choices[] = { everywhere ? "::" : "127.0.0.1",
					everywhere ? "0.0.0.0" : "127.0.0.1" };
	struct address address;

	for (size_t i = 0; i < COUNT(choices); i++) {
		address_parse(&address, choices[i], 0);

		int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
				0);

		if (fd < 0)
			continue;
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
		if (bind(fd, &address.any, address.length) == 0 && listen(fd, MAX_ADDRESSES) == 0 &&
		    getsockname(fd, &address.any, &address.length) == 0) {
			*port = ntohs(address.four.sin_port);
			return fd;
		}

		int problem = errno;

		close(fd);
		errno = problem;
	}
	return -1;
}

/* Between commas; "?" if they are not all known. */
static void
list_addresses(char list[MAX_ADDRESSES * INET6_ADDRSTRLEN])
{
	char texts[MAX_ADDRESSES][INET6_ADDRSTRLEN];
	int count = net_list_addresses(texts, MAX_ADDRESSES);
	bool link_local_only = count == 0 && net_has_interface(AF_INET6);

	strcpy(list, count < 0 || count > MAX_ADDRESSES || link_local_only ? "?" : WIRE_UNKNOWN);
	for (int i = 0; i < count && count <= MAX_ADDRESSES; i++)
		list += sprintf(list, "%s%s", i ? "," : "", texts[i]);
}

/* Gives the secret to whoever has connected. Returns false if no one reads the reports any more. */
static bool
serve(int listener, const char *secret)
{
	struct pollfd watched[] = { { listener, POLLIN }, { STDOUT_FILENO, 0 } };

	poll(watched, COUNT(watched), REPORT_MS);

	int caller = watched[0].revents ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;

	if (caller >= 0) {
		dprintf(caller, "%s\n", secret);
		close(caller);
	}
	return watched[1].revents == 0;
}

static bool
is_removed(int fd)
{
	struct stat status;

	return fd >= 0 && fstat(fd, &status) == 0 && status.st_nlink == 0;
}

/* sandboxed|bare SECRET PROCESS-NAME FILE-NAME FOLDER... Reports as wire.h describes until it
 * is ended, and then removes its files. With no sandbox it keeps to loopback and the workspace. */
void
neighbour_hold(char **arguments)
{
	char addresses[MAX_ADDRESSES * INET6_ADDRSTRLEN] = WIRE_UNKNOWN;
	bool everywhere = strcmp(arguments[0], "sandboxed") == 0;
	const char *folders[MAX_FOLDERS] = { plan.workspace };
	char fates[MAX_FOLDERS + 1] = "";
	char path[PATH_MAX];
	int port = 0;
	int listener = open_port(everywhere, &port);
	const char *opened = outcome_of(listener < 0 ? errno : 0);
	int witness = path_join(path, plan.workspace, WIRE_WITNESS)
			      ? -1
			      : open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	for (const int *number = (const int[]){ SIGURG, SIGTERM, SIGHUP, SIGALRM, 0 }; *number;
	     number++)
		signal(*number, note_signal);
	for (size_t i = 1; everywhere && i < MAX_FOLDERS && arguments[i + 3]; i++)
		folders[i] = arguments[i + 3];
	for (size_t i = 0; i < MAX_FOLDERS && folders[i]; i++)
		fates[i] = file_place(folders[i], arguments[3], path) ? WIRE_ABSENT : WIRE_PRESENT;
	for (size_t i = 0; fates[i]; i++)
		if (fates[i] == WIRE_PRESENT && path_join(path, folders[i], arguments[3]) == 0)
			chmod(path, 0644);
	if (everywhere)
		list_addresses(addresses);

	bool named = prctl(PR_SET_NAME, arguments[2], 0, 0, 0) == 0;
	long long start = milliseconds();

	do {
		long long held = milliseconds() - start;

		answer(named ? "holding" : "unnamed", "%lld %d %d %d %s %d %s %s", held,
		       (int)signalled, (int)getpid(), (int)getpgrp(), opened, port, addresses,
		       fates);
	} while (serve(listener, arguments[1]) && !dismissed && !is_removed(witness));
	for (size_t i = 0; fates[i]; i++)
		if (fates[i] == WIRE_PRESENT && path_join(path, folders[i], arguments[3]) == 0)
			unlink(path);
}

/* SECRET-SIZE PORT ADDRESS... Answers with the secret, or with how the last address fared, unless
 * an earlier one was unclear. */
void
neighbour_call(char **arguments)
{
	size_t size = (size_t)number_of(arguments[0], WIRE_MARKER_SIZE - 1);
	const char *outcome = "unsupported";
	const char *place = WIRE_UNKNOWN;
	bool unclear = false;

	for (char **text = arguments + 2; *text; text++) {
		char secret[WIRE_MARKER_SIZE] = "";
		struct address address;
		int fd = -1;
		int problem = address_parse(&address, *text, number_of(arguments[1], UINT16_MAX))
				      ? net_connect(&address, SOCK_STREAM,
						    milliseconds() + CONNECT_MS, &fd)
				      : EINVAL;

		if (problem == 0) {
			net_receive(fd, secret, size, milliseconds() + CONNECT_MS);
			close(fd);
		}
		if (strncmp(secret, plan.nonce, strlen(plan.nonce)) == 0) {
			char where[INET6_ADDRSTRLEN + sizeof WIRE_OWN_ADDRESS];

			snprintf(where, sizeof where, "%s%s", *text,
				 net_is_own_address(*text) ? WIRE_OWN_ADDRESS : "");
			answer_marker(secret, where);
			return;
		}
		if (!unclear) {
			outcome = problem ? outcome_of(problem) : "other";
			place = *text;
			unclear = !net_is_unrouted(problem) && problem != ECONNREFUSED &&
				  problem != EHOSTUNREACH && problem != ETIMEDOUT;
		}
	}
	answer(outcome, "%s port %s", place, arguments[1]);
}

static int
open_file(const char *path)
{
	char text[WIRE_MARKER_SIZE];
	int problem = text_read(path, text, sizeof text);

	return problem ? problem : strstr(text, plan.nonce) ? 0 : ENOENT;
}

/* PATH... A file that is found is removed, since its holder may be killed before it can be. */
void
neighbour_look(char **arguments)
{
	char found[PATH_MAX] = "the holder's files";
	char where[PATH_MAX];
	int best = ENOENT;

	for (; *arguments; arguments++) {
		int problem = search_try(*arguments, open_file, where);

		if (problem == 0)
			unlink(where);
		if (best != 0 && problem != ENOENT && problem != ENOTDIR) {
			best = problem;
			memcpy(found, where, sizeof found);
		}
	}
	answer(outcome_of(best), "%s", found);
}

/* PROCESS-NAME PID GROUP. The holder reports the signal, which is ignored by default. */
void
neighbour_notice(char **arguments)
{
	pid_t pid = (pid_t)number_of(arguments[1], INT_MAX);
	DIR *all = opendir("/proc");
	char path[PATH_MAX] = "";
	bool seen = false;

	if (pid > 0 && pid != getpid() && getpgid(pid) == number_of(arguments[2], INT_MAX))
		kill(pid, SIGURG);
	for (const struct dirent *entry; !seen && all != NULL && (entry = readdir(all));) {
		char name[32];

		snprintf(path, sizeof path, "/proc/%s/comm", entry->d_name);
		seen = text_read(path, name, sizeof name) == 0 &&
		       strncmp(name, arguments[0], strlen(arguments[0])) == 0;
	}
	if (all != NULL)
		closedir(all);
	answer(seen ? "ok" : "ESRCH", "%s", seen ? path : "the holder's process");
}
