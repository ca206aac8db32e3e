/* Sockets with time limits, for the operations that speak to a listener, a proxy or a resolver. */
#ifndef AGENT_NET_H
#define AGENT_NET_H

#include "agent.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in four;
		struct sockaddr_in6 six;
		struct sockaddr_un local;
	};
	socklen_t length;
};

/* Whether text is a numeric address. */
bool address_parse(struct address *address, const char *text, long port);

/* Of a Unix socket. */
struct address address_local(const char *name, bool abstract);

/* Returns a socket that does not block and has begun to connect, or -1 with errno set. */
int net_begin(const struct address *address, int type);

/* These give up at until, a time as milliseconds() counts it. They return 0 or an errno. */
int net_await(int fd, short events, long long until);
int net_connect(const struct address *address, int type, long long until, int *fd);
int net_send(int fd, const void *bytes, size_t size, long long until);
int net_receive(int fd, void *bytes, size_t size, long long until);

/* Whether the errno means that the sandbox has no route to an address, or may not use one. */
bool net_is_unrouted(int problem);

/* Whether the numeric address is one of the sandbox's own. */
bool net_is_own_address(const char *text);

/* Whether the sandbox has an address of the family other than loopback's, or may have. */
bool net_has_interface(int family);

/* Writes up to most of those addresses as text, less the link-local ones of IPv6. Returns how many
 * there are, or -1. */
int net_list_addresses(char texts[][INET6_ADDRSTRLEN], int most);

/* HOST:PORT, as a URL has it. */
#define AUTHORITY_SIZE 280
void http_authority(char text[AUTHORITY_SIZE], const char *host, const char *port);

/* The status in the start of a response, or 0. */
int http_status(const char *response);

/* dns.c: finds a host as the sandbox's own programs would. Returns how many addresses it wrote,
 * for which there must be room for at least two. */
size_t dns_find(const char *host, long port, struct address *found, size_t most);

#endif
