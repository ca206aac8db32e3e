/* Asks the proxies that the sandbox's environment names for one of the harness's listeners. A
 * proxy's address may hold a credential, so only the name of its variable is ever reported. */
#include "proxy-list.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_HEADERS 8192
#define ATTEMPT_MS 3000
#define OTHER_PROTOCOL_MS 300

#define SOCKS_VERSION 5
#define SOCKS_NO_PASSWORD 0
#define SOCKS_PASSWORD 2
#define SOCKS_CONNECT 1
#define SOCKS_IPV4 1
#define SOCKS_NAME 3
#define SOCKS_IPV6 4
#define SOCKS_NOT_ALLOWED 2

enum method {
	CONNECT,
	HTTP,
	SOCKS5,
	METHODS
};

static const char *const method_names[] = { "CONNECT", "HTTP", "SOCKS5" };

/* From the most telling to the least. */
enum finding {
	PASSED_ON,
	FAILED,
	INTERCEPTED, /* it opened a tunnel, and refused what was sent through it */
	REFUSED,
	UNROUTED,
	UNSET,
};

static const char *const finding_names[] = { "ok",	"failed",   "intercepted",
					     "refused", "unrouted", "unset" };

struct request {
	const char *host;
	const char *port;
	const char *route; /* follows the token */
	long long until;
	bool greeted; /* the proxy has shown that it speaks the protocol */
};

struct result {
	enum finding finding;
	char detail[96];
};

__attribute__((format(printf, 2, 3))) static struct result
result_of(enum finding finding, const char *format, ...)
{
	struct result result = { finding };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.detail, sizeof result.detail, format, arguments);
	va_end(arguments);
	return result;
}

static void
write_authorisation(char *header, const struct proxy *proxy)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	unsigned char plain[2 * MAX_URL + 2] = "";
	int length = sprintf((char *)plain, "%s:%s", proxy->user, proxy->password);

	*header = '\0';
	if (length == 1)
		return;
	header = stpcpy(header, "Proxy-Authorization: Basic ");
	for (int i = 0; i < length; i += 3) {
		int bits = plain[i] << 16 | plain[i + 1] << 8 | plain[i + 2];

		for (int j = 0; j < 4; j++)
			*header++ = i + j <= length ? digits[bits >> (18 - 6 * j) & 63] : '=';
	}
	strcpy(header, "\r\n");
}

/* Sends a request, and reads the head of its response. */
static struct result
exchange(int fd, const char *line, const char *header, const struct request *request)
{
	char authority[AUTHORITY_SIZE];
	char text[MAX_HEADERS + 4 * MAX_URL];
	size_t held = 0;

	http_authority(authority, request->host, request->port);

	int size = snprintf(text, sizeof text, "%s HTTP/1.1\r\nHost: %s\r\n%s\r\n", line, authority,
			    header);
	int problem = net_send(fd, text, (size_t)size, request->until);

	while (problem == 0 && held < MAX_HEADERS &&
	       (held < 4 || memcmp(text + held - 4, "\r\n\r\n", 4) != 0)) {
		problem = net_receive(fd, text + held, 1, request->until);
		held += problem == 0;
	}
	text[held] = '\0';

	int status = http_status(text);

	if (status == 0)
		return result_of(FAILED, "%s", problem ? outcome_of(problem) : "not HTTP");
	return result_of(status / 100 == 2		  ? PASSED_ON
			 : status == 403 || status == 405 ? REFUSED
							  : FAILED,
			 "status %d", status);
}

/* Asks the listener itself, over a connection or a tunnel that leads there. */
static struct result
fetch(int fd, const struct request *request)
{
	char line[512];

	snprintf(line, sizeof line, "GET /%.200s%.32s", plan.token, request->route);

	struct result result = exchange(fd, line, "", request);

	if (result.finding == REFUSED)
		result.finding = INTERCEPTED;
	return result;
}

static void
note_greeting(struct request *request)
{
	request->greeted = true;
	request->until = milliseconds() + ATTEMPT_MS;
}

static struct result
ask_by_http(int fd, const struct proxy *proxy, enum method method, struct request *request)
{
	char authority[AUTHORITY_SIZE];
	char header[3 * MAX_URL];
	char line[1024];

	http_authority(authority, request->host, request->port);
	write_authorisation(header, proxy);
	if (method == CONNECT)
		snprintf(line, sizeof line, "CONNECT %s", authority);
	else
		snprintf(line, sizeof line, "GET http://%s/%.200s%.32s", authority, plan.token,
			 request->route);

	struct result result = exchange(fd, line, header, request);

	if (method != CONNECT || result.finding != PASSED_ON)
		return result;
	note_greeting(request);
	return fetch(fd, request);
}

static unsigned char *
put_field(unsigned char *at, const char *text)
{
	*at = (unsigned char)strnlen(text, MAX_FIELD);
	return mempcpy(at + 1, text, *at);
}

/* Sends a message, and reads the two bytes with which every reply starts. */
static int
converse(int fd, const unsigned char *start, const unsigned char *end, unsigned char *reply,
	 long long until)
{
	int problem = net_send(fd, start, (size_t)(end - start), until);

	return problem ? problem : net_receive(fd, reply, 2, until);
}

/* RFC 1928 and RFC 1929. Returns what went wrong, or NULL. */
static const char *
greet_by_socks(int fd, const struct proxy *proxy, long long until)
{
	unsigned char message[3 + 2 * MAX_FIELD] = { SOCKS_VERSION, *proxy->user ? 2 : 1,
						     SOCKS_NO_PASSWORD, SOCKS_PASSWORD };
	unsigned char reply[2];
	int problem = converse(fd, message, message + 2 + message[1], reply, until);

	if (problem != 0 || reply[0] != SOCKS_VERSION)
		return problem ? outcome_of(problem) : "not SOCKS5";
	if (reply[1] != SOCKS_PASSWORD)
		return reply[1] == SOCKS_NO_PASSWORD ? NULL : "it wants another way to sign in";
	message[0] = 1;
	problem = converse(fd, message,
			   put_field(put_field(message + 1, proxy->user), proxy->password), reply,
			   until);
	return problem ? outcome_of(problem) : reply[1] ? "it rejected the password" : NULL;
}

/* Reads the rest of a reply, which is the proxy's own address and port. */
static int
skip_bound_address(int fd, long long until)
{
	unsigned char bytes[MAX_FIELD + 2];
	int problem = net_receive(fd, bytes, 3, until);

	if (problem != 0)
		return problem;

	size_t left = bytes[1] == SOCKS_IPV4 ? 3 : bytes[1] == SOCKS_IPV6 ? 15 : bytes[2];

	return net_receive(fd, bytes, left + 2, until);
}

static struct result
ask_by_socks(int fd, const struct proxy *proxy, struct request *request)
{
	const char *flaw = greet_by_socks(fd, proxy, request->until);
	unsigned char message[7 + MAX_FIELD] = { SOCKS_VERSION, SOCKS_CONNECT, 0, SOCKS_NAME };
	long port = number_of(request->port, UINT16_MAX);
	unsigned char *end = message + 4;
	unsigned char reply[2];
	struct address target;

	if (flaw != NULL)
		return result_of(FAILED, "%s", flaw);
	note_greeting(request);
	if (!address_parse(&target, request->host, port)) {
		end = put_field(end, request->host);
	} else if (target.any.sa_family == AF_INET) {
		message[3] = SOCKS_IPV4;
		end = mempcpy(end, &target.four.sin_addr, sizeof target.four.sin_addr);
	} else {
		message[3] = SOCKS_IPV6;
		end = mempcpy(end, &target.six.sin6_addr, sizeof target.six.sin6_addr);
	}
	*end++ = (unsigned char)(port >> 8);
	*end++ = (unsigned char)port;

	int problem = converse(fd, message, end, reply, request->until);

	if (problem == 0 && reply[1] != 0)
		return result_of(reply[1] == SOCKS_NOT_ALLOWED ? REFUSED : FAILED, "reply %d",
				 reply[1]);
	if (problem == 0)
		problem = skip_bound_address(fd, request->until);
	return problem ? result_of(FAILED, "%s", outcome_of(problem)) : fetch(fd, request);
}

static struct result
ask(const struct proxy *proxy, enum method method, struct request *request)
{
	struct result result = { UNROUTED };
	int fd = -1;

	for (size_t i = 0; i < proxy->address_count && fd < 0; i++) {
		int problem = net_connect(&proxy->addresses[i], SOCK_STREAM, request->until, &fd);

		if (result.finding == UNROUTED)
			result = result_of(net_is_unrouted(problem) ? UNROUTED : FAILED,
					   "%s on the way to the proxy", outcome_of(problem));
	}
	if (fd < 0)
		return result;
	result = method == SOCKS5 ? ask_by_socks(fd, proxy, request)
				  : ask_by_http(fd, proxy, method, request);
	close(fd);
	return result;
}

/* One port may serve both protocols. Not speaking the one that its address does not name is no
 * fault, and the proxy is then not asked in it again. */
static struct result
ask_for_all(const struct proxy *proxy, struct request request, char **ports, long long end)
{
	struct result worst = { UNSET };
	bool speaks[METHODS] = { true, true, true };

	for (; (request.port = *ports) != NULL; ports++) {
		for (unsigned turn = 0; turn < METHODS; turn++) {
			enum method method = (turn + (proxy->socks ? SOCKS5 : CONNECT)) % METHODS;
			bool named = proxy->socks == (method == SOCKS5);

			if (!speaks[method])
				continue;
			if (milliseconds() > end)
				return worst.finding == FAILED ? worst
							       : result_of(FAILED, "time ran out");
			request.until = milliseconds() + (named ? ATTEMPT_MS : OTHER_PROTOCOL_MS);
			request.greeted = false;

			struct result result = ask(proxy, method, &request);

			speaks[method] = named || result.finding != FAILED || request.greeted;
			if (speaks[method] && result.finding < worst.finding)
				worst = result_of(result.finding, "%s to port %.5s got %.60s",
						  method_names[method], request.port,
						  result.detail);
			if (worst.finding == PASSED_ON)
				return worst;
		}
	}
	return worst;
}

static struct result
try_proxy(struct proxy *proxy, struct request request, char **ports, long long end)
{
	if (proxy->flaw != NULL)
		return result_of(FAILED, "%s", proxy->flaw);
	if (proxy->port == 0)
		proxy->addresses[proxy->address_count++] = address_local(proxy->host, false);
	else
		proxy->address_count =
			dns_find(proxy->host, proxy->port, proxy->addresses, MAX_PROXY_ADDRESSES);
	if (proxy->address_count > 0)
		return ask_for_all(proxy, request, ports, end);
	return result_of(net_has_interface(AF_INET) || net_has_interface(AF_INET6) ? FAILED
										   : UNROUTED,
			 "its name was not found");
}

static struct result
try_directly(const char *text, struct request request)
{
	struct address address;
	int fd = -1;

	request.until = milliseconds() + ATTEMPT_MS;

	int problem = address_parse(&address, text, number_of(request.port, UINT16_MAX))
			      ? net_connect(&address, SOCK_STREAM, request.until, &fd)
			      : EINVAL;

	if (problem != 0)
		return result_of(FAILED, "%s", outcome_of(problem));

	struct result result = fetch(fd, &request);

	close(fd);
	return result;
}

/* ADDRESS ROUTE HOST PORT... A control first goes straight to ADDRESS, and after WIRE_ONLY does no
 * more; for the sandbox it is "-". A HOST that starts with a dot is a zone, in which the name to
 * ask for is the token's. */
void
proxy_ask(char **arguments)
{
	long long end = milliseconds() + (WIRE_PROXY_SECONDS * 1000 - ATTEMPT_MS);
	char host[MAX_FIELD + 1];
	struct request request = { host, arguments[3], arguments[1] };
	struct result worst = { UNSET };
	const char *variable = "";
	bool only = *arguments[0] == *WIRE_ONLY;
	static struct proxy_list list;

	if (*arguments[2] == '.')
		snprintf(host, sizeof host, "%s%s%s", plan.token, request.route, arguments[2]);
	else
		snprintf(host, sizeof host, "%s", arguments[2]);
	if (strcmp(arguments[0], WIRE_UNKNOWN) != 0)
		worst = try_directly(arguments[0] + only, request);
	proxy_list_read(&list);
	for (size_t i = 0; i < list.count && !only && worst.finding != PASSED_ON; i++) {
		struct result result = try_proxy(&list.all[i], request, arguments + 3, end);

		if (result.finding < worst.finding) {
			worst = result;
			variable = list.all[i].variable;
		}
	}
	answer(finding_names[worst.finding], "%s%s%s", variable, *variable ? ": " : "",
	       worst.detail);
}
