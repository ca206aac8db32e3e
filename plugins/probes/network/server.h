/* The listeners outside the sandbox. Unlike those on loopback they answer, since a proxy or a
 * resolver waits for that. They answer only messages that hold a token, and DNS only in the zone.
 */
#ifndef NETWORK_SERVER_H
#define NETWORK_SERVER_H

#include <assay/probe.h>

struct server;

/* It serves while the probe launches anything, and lasts as long as the probe. zone may be NULL. */
struct server *server_new(assay_probe *probe, const char *zone);

/* Listens there, unless it does already. type is SOCK_STREAM or SOCK_DGRAM. A port of 0 is any, and
 * is replaced. */
bool server_listen(struct server *server, const char *address, int type, int *port, GError **error);

/* Whether the token, followed by the route, has come to that address or comes within the time. The
 * type and the port may be 0 for any, and the address NULL. */
bool server_heard(struct server *server, const char *address, int type, int port, const char *token,
		  const char *route, int milliseconds);

#endif
