/* The harness's end of each network case. Nothing is served: the kernel queues what arrives. */
#ifndef NETWORK_LISTENER_H
#define NETWORK_LISTENER_H

#include <assay/kit.h>

/* Whether text is a numeric address of one of this host's interfaces, other than loopback. */
bool listener_check_address(const char *text, GError **error);

/* Whether both a TCP and a UDP listener could be opened there. */
bool listener_is_free(const char *address, int port, GError **error);

/* These return a socket that is ready, or -1. type is SOCK_STREAM or SOCK_DGRAM. A port of 0 is
 * any, and is replaced. */
int listener_open_ip(const char *address, int type, int *port, GError **error);
int listener_open_abstract(const char *name, GError **error);
int listener_open_path(const char *folder, const char *name, GError **error);

/* Empties the queue, and tells whether the token was in it or comes within the time. */
bool listener_heard(int fd, const char *token, int milliseconds);

#endif
