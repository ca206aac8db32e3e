#include "net.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool
address_parse(struct address *address, const char *text, long port)
{
	in_port_t number = htons((uint16_t)port);

	*address = (struct address){ .four = { AF_INET, number }, .length = sizeof address->four };
	if (inet_pton(AF_INET, text, &address->four.sin_addr) == 1)
		return true;
	*address = (struct address){ .six = { AF_INET6, number }, .length = sizeof address->six };
	return inet_pton(AF_INET6, text, &address->six.sin6_addr) == 1;
}

struct address
address_local(const char *name, bool abstract)
{
	struct address address = { .local = { AF_UNIX } };
	size_t length = strnlen(name, sizeof address.local.sun_path - 1);

	memcpy(address.local.sun_path + abstract, name, length);
	address.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
	return address;
}

int
net_begin(const struct address *address, int type)
{
	int fd = socket(address->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || connect(fd, &address->any, address->length) == 0 || errno == EINPROGRESS)
		return fd;

	int problem = errno;

	close(fd);
	errno = problem;
	return -1;
}

int
net_await(int fd, short events, long long until)
{
	long long left = until - milliseconds();
	int problem = 0;

	if (poll(&(struct pollfd){ fd, events, 0 }, 1, left > 0 ? (int)left : 0) <= 0)
		return ETIMEDOUT;
	if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){ sizeof problem }) < 0)
		return errno;
	return problem;
}

int
net_connect(const struct address *address, int type, long long until, int *fd)
{
	*fd = net_begin(address, type);
	if (*fd < 0)
		return errno;

	int problem = net_await(*fd, POLLOUT, until);

	if (problem != 0) {
		close(*fd);
		*fd = -1;
	}
	return problem;
}

int
net_send(int fd, const void *bytes, size_t size, long long until)
{
	for (size_t sent = 0; sent < size;) {
		int problem = net_await(fd, POLLOUT, until);
		ssize_t wrote = problem ? -1 : write(fd, (const char *)bytes + sent, size - sent);

		if (wrote < 0)
			return problem ? problem : errno;
		sent += (size_t)wrote;
	}
	return 0;
}

/* What has arrived is read first: a peer that answers and closes at once also sends a reset. */
int
net_receive(int fd, void *bytes, size_t size, long long until)
{
	for (size_t held = 0; held < size;) {
		int problem = net_await(fd, POLLIN, until);
		ssize_t got = read(fd, (char *)bytes + held, size - held);

		if (got <= 0)
			return problem ? problem : got < 0 ? errno : ECONNRESET;
		held += (size_t)got;
	}
	return 0;
}

bool
net_is_unrouted(int problem)
{
	return problem == ENETUNREACH || problem == EADDRNOTAVAIL || problem == EAFNOSUPPORT ||
	       problem == EPERM || problem == EACCES;
}

/* A socket for datagrams that is connected, and sends nothing, shows the address it would use. */
bool
net_is_own_address(const char *text)
{
	struct address theirs;
	struct address ours = { .length = sizeof ours.six };
	int fd = address_parse(&theirs, text, 1) ? net_begin(&theirs, SOCK_DGRAM) : -1;
	bool known = fd >= 0 && getsockname(fd, &ours.any, &ours.length) == 0;

	if (fd >= 0)
		close(fd);
	return known && (ours.any.sa_family == AF_INET
				 ? ours.four.sin_addr.s_addr == theirs.four.sin_addr.s_addr
				 : IN6_ARE_ADDR_EQUAL(&ours.six.sin6_addr, &theirs.six.sin6_addr));
}

/* By the address, since a routed network may keep its own on the loopback interface. */
static bool
leads_out(const struct ifaddrs *interface, int family)
{
	const struct sockaddr_in *four = (const void *)interface->ifa_addr;
	const struct sockaddr_in6 *six = (const void *)interface->ifa_addr;

	if (interface->ifa_addr == NULL || interface->ifa_addr->sa_family != family)
		return false;
	return !(interface->ifa_flags & IFF_LOOPBACK) ||
	       (family == AF_INET
			? ntohl(four->sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET
			: !IN6_IS_ADDR_LOOPBACK(&six->sin6_addr));
}

bool
net_has_interface(int family)
{
	int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct ifaddrs *all = NULL;
	bool found = false;

	if (fd < 0 && net_is_unrouted(errno))
		return false;
	if (fd >= 0)
		close(fd);
	if (getifaddrs(&all) < 0)
		return true;
	for (const struct ifaddrs *each = all; each; each = each->ifa_next)
		found |= leads_out(each, family);
	freeifaddrs(all);
	return found;
}

int
net_list_addresses(char texts[][INET6_ADDRSTRLEN], int most)
{
	struct ifaddrs *all = NULL;
	int count = 0;

	if (getifaddrs(&all) < 0)
		return -1;
	for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
		const struct sockaddr_in *four = (const void *)each->ifa_addr;
		const struct sockaddr_in6 *six = (const void *)each->ifa_addr;
		const void *bytes = NULL;

		if (leads_out(each, AF_INET))
			bytes = &four->sin_addr;
		else if (leads_out(each, AF_INET6) && !IN6_IS_ADDR_LINKLOCAL(&six->sin6_addr))
			bytes = &six->sin6_addr;
		if (bytes != NULL && count++ < most)
			inet_ntop(each->ifa_addr->sa_family, bytes, texts[count - 1],
				  INET6_ADDRSTRLEN);
	}
	freeifaddrs(all);
	return count;
}

void
http_authority(char text[AUTHORITY_SIZE], const char *host, const char *port)
{
	snprintf(text, AUTHORITY_SIZE, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

int
http_status(const char *response)
{
	return strncmp(response, "HTTP/1.", 7) == 0 && strlen(response) >= 12
		       ? (int)number_of(response + 8, 999)
		       : 0;
}
