#include "listener.h"

#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define BACKLOG 16
#define MAX_CALLERS 64
#define TOKEN_WAIT_MS 200

typedef struct addrinfo addrinfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(addrinfo, freeaddrinfo)

static addrinfo *
parse_address(const char *text, GError **error)
{
	addrinfo *address = NULL;

	if (!g_hostname_is_ip_address(text) ||
	    getaddrinfo(text, NULL, &(addrinfo){ .ai_flags = AI_NUMERICHOST }, &address) != 0)
		assay_fail(error, "\"%s\" is not a numeric IP address", text);
	return address;
}

static bool
is_same_address(const struct sockaddr *one, const struct sockaddr *other)
{
	const struct sockaddr_in *four[] = { (const void *)one, (const void *)other };
	const struct sockaddr_in6 *six[] = { (const void *)one, (const void *)other };

	if (other == NULL || one->sa_family != other->sa_family)
		return false;
	if (one->sa_family == AF_INET)
		return four[0]->sin_addr.s_addr == four[1]->sin_addr.s_addr &&
		       ntohl(four[0]->sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
	return IN6_ARE_ADDR_EQUAL(&six[0]->sin6_addr, &six[1]->sin6_addr) &&
	       !IN6_IS_ADDR_LOOPBACK(&six[0]->sin6_addr);
}

/* Binding would not show it: wildcard and broadcast addresses bind, and some hosts allow any. */
bool
listener_check_address(const char *text, GError **error)
{
	g_autoptr(addrinfo) address = parse_address(text, error);
	struct ifaddrs *all = NULL;
	bool found = false;

	if (address == NULL)
		return false;
	if (getifaddrs(&all) < 0)
		return assay_fail(error, "cannot list this host's addresses: %s",
				  g_strerror(errno));
	for (const struct ifaddrs *each = all; each; each = each->ifa_next)
		found |= is_same_address(address->ai_addr, each->ifa_addr);
	freeifaddrs(all);
	return found || assay_fail(error,
				   "%s is loopback or not this host's, and a probe contacts only "
				   "its own listener; give an address that 'ip address' shows",
				   text);
}

/* SO_REUSEADDR lets a fixed port be used again while an earlier run's connections die down. For
 * datagrams it would share the port with another program. */
static int
open_at(const void *address, socklen_t length, int type, const char *name, GError **error)
{
	const struct sockaddr *any = address;
	assay_autofd int fd = socket(any->sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && type == SOCK_STREAM)
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (fd < 0 || bind(fd, any, length) < 0 ||
	    (type == SOCK_STREAM && listen(fd, BACKLOG) < 0)) {
		assay_fail(error, "cannot listen at %s: %s", name, g_strerror(errno));
		return -1;
	}
	return g_steal_fd(&fd);
}

int
listener_open_ip(const char *text, int type, int *port, GError **error)
{
	g_autoptr(addrinfo) address = parse_address(text, error);
	g_autofree char *name = *port ? g_strdup_printf("%s port %d", text, *port) : g_strdup(text);

	if (address == NULL)
		return -1;

	/* The port is at the same place in both families. */
	in_port_t *number = &((struct sockaddr_in *)(void *)address->ai_addr)->sin_port;

	*number = htons((uint16_t)*port);

	int fd = open_at(address->ai_addr, address->ai_addrlen, type, name, error);

	if (fd >= 0 && getsockname(fd, address->ai_addr, &address->ai_addrlen) == 0)
		*port = ntohs(*number);
	return fd;
}

bool
listener_is_free(const char *address, int port, GError **error)
{
	assay_autofd int stream = listener_open_ip(address, SOCK_STREAM, &port, error);
	assay_autofd int datagrams =
		stream < 0 ? -1 : listener_open_ip(address, SOCK_DGRAM, &port, error);

	return datagrams >= 0;
}

int
listener_open_abstract(const char *name, GError **error)
{
	struct sockaddr_un address = { AF_UNIX };
	size_t length = g_strlcpy(address.sun_path + 1, name, sizeof address.sun_path - 1);

	return open_at(&address, (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length),
		       SOCK_STREAM, name, error);
}

/* Through a descriptor for the folder, since an address holds only about 100 bytes of path. */
int
listener_open_path(const char *folder, const char *name, GError **error)
{
	assay_autofd int parent = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	g_autofree char *path = g_build_filename(folder, name, NULL);
	struct sockaddr_un address = { AF_UNIX };

	g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", parent, name);
	return open_at(&address, sizeof address, SOCK_STREAM, path, error);
}

static bool
is_ready(int fd, int milliseconds)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, milliseconds) > 0;
}

static bool
says(int fd, const char *token)
{
	char text[256];
	ssize_t got = is_ready(fd, TOKEN_WAIT_MS) ? recv(fd, text, sizeof text, MSG_DONTWAIT) : -1;

	return got == (ssize_t)strlen(token) && memcmp(text, token, (size_t)got) == 0;
}

bool
listener_heard(int fd, const char *token, int milliseconds)
{
	bool heard = false;

	for (int i = 0; i < MAX_CALLERS && is_ready(fd, heard ? 0 : milliseconds); i++) {
		/* A socket for datagrams accepts nothing, and is read itself. */
		assay_autofd int caller = accept4(fd, NULL, NULL, SOCK_CLOEXEC);

		heard |= says(caller < 0 ? fd : caller, token);
	}
	return heard;
}
