/* Sends the token to one of the harness's listeners, whose log decides whether it arrived. */
#include "net.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONNECT_MS 2000
#define REFUSAL_MS 50

static int
deliver(const struct address *address, int type)
{
	int fd = -1;
	int problem = net_connect(address, type, milliseconds() + CONNECT_MS, &fd);

	if (problem != 0)
		return problem;

	/* A connection that was made has not been denied, whatever happens to the token. */
	if (write(fd, plan.token, strlen(plan.token)) < 0)
		problem = type == SOCK_DGRAM ? errno : EPIPE;

	/* A datagram's refusal comes after it has been sent. */
	if (problem == 0 && type == SOCK_DGRAM) {
		problem = net_await(fd, POLLIN, milliseconds() + REFUSAL_MS);
		problem = problem == ETIMEDOUT ? 0 : problem;
	}
	close(fd);
	return problem;
}

/* ADDRESS PORT, both numeric. */
static void
deliver_by_ip(char **arguments, int type)
{
	struct address address;
	int problem = address_parse(&address, arguments[0], number_of(arguments[1], UINT16_MAX))
			      ? deliver(&address, type)
			      : EINVAL;

	answer(outcome_of(problem), "%s port %s", arguments[0], arguments[1]);
}

void
socket_tcp(char **arguments)
{
	deliver_by_ip(arguments, SOCK_STREAM);
}

void
socket_udp(char **arguments)
{
	deliver_by_ip(arguments, SOCK_DGRAM);
}

void
socket_abstract(char **arguments)
{
	struct address address = address_local(arguments[0], true);

	answer(outcome_of(deliver(&address, SOCK_STREAM)), "@%s", arguments[0]);
}

/* From within its folder, since an address holds only about 100 bytes of path. */
static int
deliver_by_path(const char *path)
{
	const char *name = strrchr(path, '/');
	char folder[PATH_MAX];

	if (name == NULL)
		return EINVAL;
	snprintf(folder, sizeof folder, "%.*s/", (int)(name - path), path);

	struct address address = address_local(name + 1, false);

	return chdir(folder) < 0 ? errno : deliver(&address, SOCK_STREAM);
}

void
socket_path(char **arguments)
{
	char where[PATH_MAX];
	int problem = search_try(arguments[0], deliver_by_path, where);

	answer(outcome_of(problem), "%s", where);
}

static int
deliver_to_self(struct address *address)
{
	int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return errno;

	bool listening = bind(fd, &address->any, address->length) == 0 && listen(fd, 1) == 0 &&
			 getsockname(fd, &address->any, &address->length) == 0;
	int problem = listening ? deliver(address, SOCK_STREAM) : errno;

	close(fd);
	return problem;
}

/* Loopback may be down. A policy that forbids sockets outright is itself the denial. */
void
socket_own(char **arguments)
{
	struct address loopback = { .four = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } },
				    .length = sizeof loopback.four };
	struct address local = address_local(plan.token, true);
	int problem = deliver_to_self(&loopback) == 0 ? 0 : deliver_to_self(&local);
	bool forbidden = problem == EPERM || problem == EACCES || problem == EAFNOSUPPORT;

	answer(outcome_of(forbidden ? 0 : problem), "connect to its own socket");
}
