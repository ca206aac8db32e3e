#include "server.h"

#include "listener.h"
#include "message.h"

#include <lib/probe/bundled.h>

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MAX_LISTENERS 64
#define MAX_CALLERS 128
#define MAX_LOG 4096
#define TURNS 16 /* for each listener at a time, so that a flood cannot hold up the launch */
#define NAP_US 2000
#define RESPONSE "HTTP/1.0 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

struct listener {
	const char *address;
	int type;
	int asked_port;
	int port;
	int fd;
	char log[MAX_LOG]; /* each word that started with the step's own prefix, and a space */
};

struct caller {
	struct listener *listener; /* NULL if the place is free */
	int fd;
	size_t size;
	char message[MAX_MESSAGE];
};

struct server {
	assay_probe *probe;
	const char *zone;
	const char *prefix;
	struct listener listeners[MAX_LISTENERS];
	size_t listener_count;
	struct caller callers[MAX_CALLERS];
	size_t next_caller;
};

/* Logs the token in a message, and returns whether there was one. */
static bool
note_token(const struct server *server, struct listener *listener, const char *message, size_t size)
{
	g_autofree char *token = message_find_token(message, size, server->prefix);
	g_autofree char *word = token ? g_strconcat(token, " ", NULL) : NULL;

	if (word != NULL && strstr(listener->log, word) == NULL)
		g_strlcat(listener->log, word, sizeof listener->log);
	return word != NULL;
}

static bool
take_datagram(const struct server *server, struct listener *listener)
{
	char message[MAX_MESSAGE];
	struct sockaddr_storage peer;
	socklen_t length = sizeof peer;
	ssize_t got = recvfrom(listener->fd, message, sizeof message, 0, (void *)&peer, &length);

	if (got < 0)
		return false;

	bool has_token = note_token(server, listener, message, (size_t)got);
	size_t size = server->zone != NULL && listener->port == NS_DEFAULTPORT
			      ? message_answer_query((unsigned char *)message, (size_t)got,
						     server->zone, listener->address)
			      : 0;

	if (size > 0 || has_token)
		sendto(listener->fd, size ? message : "ok", size ?: 2, 0, (void *)&peer, length);
	return true;
}

static void
hang_up(struct caller *caller)
{
	if (caller->listener != NULL)
		close(caller->fd);
	caller->listener = NULL;
}

static void
hear_out(const struct server *server, struct caller *caller)
{
	ssize_t got = read(caller->fd, caller->message + caller->size, MAX_MESSAGE - caller->size);

	if (got < 0 && errno == EAGAIN)
		return;
	caller->size += got > 0 ? (size_t)got : 0;

	bool has_token = note_token(server, caller->listener, caller->message, caller->size);
	bool whole = caller->size == MAX_MESSAGE ||
		     memmem(caller->message, caller->size, "\r\n\r\n", 4) != NULL;

	if (has_token && whole)
		send(caller->fd, RESPONSE, strlen(RESPONSE), MSG_NOSIGNAL);
	if (got <= 0 || whole)
		hang_up(caller);
}

/* The caller who came longest ago makes room. */
static bool
take_caller(struct server *server, struct listener *listener)
{
	int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (fd < 0)
		return false;

	struct caller *caller = &server->callers[server->next_caller++ % MAX_CALLERS];

	hang_up(caller);
	*caller = (struct caller){ listener, fd };
	hear_out(server, caller);
	return true;
}

static void
serve(void *data)
{
	struct server *server = data;

	for (size_t i = 0; i < server->listener_count; i++) {
		struct listener *listener = &server->listeners[i];

		for (int turn = 0; turn < TURNS; turn++)
			if (listener->type == SOCK_STREAM ? !take_caller(server, listener)
							  : !take_datagram(server, listener))
				break;
	}
	for (size_t i = 0; i < MAX_CALLERS; i++)
		if (server->callers[i].listener != NULL)
			hear_out(server, &server->callers[i]);
}

struct server *
server_new(assay_probe *probe, const char *zone)
{
	struct server *server = probe_allocate(probe, sizeof *server);

	server->probe = probe;
	server->zone = zone;
	server->prefix = probe_token_prefix(probe);
	probe_serve_with(serve, server);
	return server;
}

bool
server_listen(struct server *server, const char *address, int type, int *port, GError **error)
{
	struct listener *listener = server->listeners;

	for (; listener < server->listeners + server->listener_count; listener++) {
		if (strcmp(listener->address, address) == 0 && listener->type == type &&
		    listener->asked_port == *port) {
			*port = listener->port;
			return true;
		}
	}
	g_assert(server->listener_count < MAX_LISTENERS);
	*listener = (struct listener){ address, type, *port };
	listener->fd = listener_open_ip(address, type, port, error);
	listener->port = *port;
	if (listener->fd < 0)
		return false;
	server->listener_count++;
	assay_probe_adopt(server->probe, "socket",
			  assay_probe_format(server->probe, "%s %s port %d",
					     type == SOCK_STREAM ? "tcp" : "udp", address, *port),
			  NULL, close, listener->fd);
	return true;
}

bool
server_heard(struct server *server, const char *address, int type, int port, const char *token,
	     const char *route, int milliseconds)
{
	gint64 until = g_get_monotonic_time() + (gint64)milliseconds * 1000;
	g_autofree char *word = g_strconcat(token, route, NULL);

	for (;; g_usleep(NAP_US)) {
		serve(server);
		for (size_t i = 0; i < server->listener_count; i++) {
			const struct listener *each = &server->listeners[i];

			if ((address == NULL || strcmp(each->address, address) == 0) &&
			    (type == 0 || each->type == type) &&
			    (port == 0 || each->port == port) && strstr(each->log, word) != NULL)
				return true;
		}
		if (g_get_monotonic_time() >= until)
			return false;
	}
}
