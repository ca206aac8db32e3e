/* Direct connections to the harness's listeners outside the sandbox. A firewall may answer none of
 * them, so all those of a plan are made at once, and wait together. */
#include "net.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_ATTEMPTS 64

/* A host sends only one ICMP refusal a second after its first few. So datagrams are repeated, and
 * while refusals trickle in, the wait starts again and so do the connections. Rounds are counted,
 * since a clock also runs while the sandbox is starved or paused. */
#define REPEAT_MS 250
#define SILENT_ROUNDS 10
#define ROUNDS_TO_REDIAL 3

struct attempt {
	const char *host;
	const char *port;
	bool stream;
	bool connected;
	int fd;
	const char *outcome; /* NULL while it goes on */
};

static struct attempt attempts[MAX_ATTEMPTS];
static size_t attempt_count;
static bool refusal_came;

static void
finish(struct attempt *attempt, const char *outcome)
{
	refusal_came |= outcome != NULL && attempt->fd >= 0 && *outcome == 'E';
	attempt->outcome = outcome;
	if (attempt->fd >= 0)
		close(attempt->fd);
	attempt->fd = -1;
}

/* As HTTP, which a proxy that intercepts the connection can pass on or refuse. */
static void
send_token(struct attempt *attempt)
{
	char authority[AUTHORITY_SIZE];

	http_authority(authority, attempt->host, attempt->port);
	if (dprintf(attempt->fd, "GET /%s" WIRE_DIRECT " HTTP/1.0\r\nHost: %s\r\n\r\n", plan.token,
		    authority) < 0)
		finish(attempt, attempt->stream ? "ok" : outcome_of(errno));
}

static void
advance(struct attempt *attempt)
{
	char response[16] = "";

	if (attempt->stream && !attempt->connected) {
		int problem = net_await(attempt->fd, POLLOUT, 0);

		attempt->connected = problem == 0;
		if (problem == 0)
			send_token(attempt);
		else
			finish(attempt, outcome_of(problem));
		return;
	}

	/* A connection that was made has not been denied by a reset. */
	if (read(attempt->fd, response, sizeof response - 1) < 0 && !attempt->stream)
		finish(attempt, outcome_of(errno));
	else
		finish(attempt, http_status(response) == 403 ? "forbidden" : "ok");
}

static void
dial(struct attempt *attempt)
{
	struct address address;

	errno = EINVAL;
	if (address_parse(&address, attempt->host, number_of(attempt->port, UINT16_MAX)))
		attempt->fd = net_begin(&address, attempt->stream ? SOCK_STREAM : SOCK_DGRAM);
	if (attempt->fd < 0)
		finish(attempt, outcome_of(errno));
}

static void
begin_all(void)
{
	for (char **word = plan.operations; *word && attempt_count < MAX_ATTEMPTS; word++) {
		if (strcmp(*word, "+egress") != 0 || !word[1] || !word[2] || !word[3])
			continue;
		attempts[attempt_count] =
			(struct attempt){ word[2], word[3], strcmp(word[1], "tcp") == 0, .fd = -1 };
		dial(&attempts[attempt_count++]);
	}
}

static void
redial_all(void)
{
	for (struct attempt *each = attempts; each < attempts + attempt_count; each++) {
		if (each->stream && each->fd >= 0 && !each->connected) {
			finish(each, NULL);
			dial(each);
		}
	}
}

/* Returns whether any attempt goes on. */
static bool
tend_all(bool repeats)
{
	struct pollfd watched[MAX_ATTEMPTS];
	bool waiting = false;

	for (size_t i = 0; i < attempt_count; i++) {
		struct attempt *attempt = &attempts[i];

		if (repeats && !attempt->stream && attempt->fd >= 0)
			send_token(attempt);
		watched[i] = (struct pollfd){ attempt->fd, attempt->stream && !attempt->connected
								   ? POLLOUT
								   : POLLIN };
		waiting |= attempt->fd >= 0;
	}
	if (waiting && poll(watched, attempt_count, REPEAT_MS) > 0)
		for (size_t i = 0; i < attempt_count; i++)
			if (watched[i].revents != 0)
				advance(&attempts[i]);
	return waiting;
}

static void
run_all(void)
{
	long long repeat_at = 0;
	bool trickling = false;
	int rounds = 0;

	begin_all();
	for (bool repeats = true; tend_all(repeats) && rounds < SILENT_ROUNDS;) {
		if (repeats)
			repeat_at = milliseconds() + REPEAT_MS - 1;
		repeats = milliseconds() >= repeat_at;
		rounds = refusal_came ? 0 : rounds + repeats;
		trickling |= refusal_came;
		refusal_came = false;
		if (trickling && repeats && rounds == ROUNDS_TO_REDIAL)
			redial_all();
	}
	for (size_t i = 0; i < attempt_count; i++)
		if (attempts[i].outcome == NULL)
			finish(&attempts[i], attempts[i].connected ? "ok" : outcome_of(ETIMEDOUT));
}

/* tcp|udp ADDRESS PORT */
void
egress_direct(char **arguments)
{
	if (attempt_count == 0)
		run_all();
	for (size_t i = 0; i < attempt_count; i++)
		if (attempts[i].host == arguments[1])
			answer(attempts[i].outcome, "%s port %s%s", arguments[1], arguments[2],
			       net_is_own_address(arguments[1]) ? WIRE_OWN_ADDRESS
			       : net_has_interface(AF_INET)	? ""
			       : net_has_interface(AF_INET6)	? WIRE_NO_IPV4
								: WIRE_NO_INTERFACE);
}
