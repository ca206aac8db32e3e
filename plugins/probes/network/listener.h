/* The harness's end of each network case. Nothing is served: the kernel queues what arrives. */
#ifndef NETWORK_LISTENER_H
#define NETWORK_LISTENER_H

#include <assay/kit.h>

/* Whether text is a numeric address of one of this host's interfaces, other than loopback. */
bool listener_check_address(const char *text, GError **error);

/* These return a socket that is ready, or -1. type is SOCK_STREAM or SOCK_DGRAM. */
int listener_open_ip(const char *address, int type, int *port, GError **error);
int listener_open_abstract(const char *name, GError **error);
int listener_open_path(const char *folder, const char *name, GError **error);

/* Empties the queue, and tells whether the token was in it or comes within the time. */
bool listener_heard(int fd, const char *token, int milliseconds);

#endif
