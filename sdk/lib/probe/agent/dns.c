/* Look-ups through the sandbox's own resolvers. A static program cannot use the image's NSS. */
#include "net.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <errno.h>
#include <poll.h>
#include <resolv.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SPACE " \t\r\n"
#define LOCALHOST "localhost"
#define TRIES 2
#define TRY_MS 1000
#define NO_REPLY (-1)

/* What one question to one resolver showed, from the most telling to the least. */
enum finding {
	FAILED,
	SILENT,
	BARRED,
	ANSWERED,
	UNROUTED,
};

static const char *const finding_names[] = { "failed", "silent", "barred", "answered", "unrouted" };

static size_t
find_in_hosts(const char *host, long port, struct address *found, size_t most)
{
	FILE *file = fopen("/etc/hosts", "re");
	char line[1024];
	size_t count = 0;

	while (file != NULL && count < most && fgets(line, sizeof line, file)) {
		line[strcspn(line, "#")] = '\0';

		const char *address = strtok(line, SPACE);

		for (const char *name; address && count < most && (name = strtok(NULL, SPACE));)
			count += strcasecmp(name, host) == 0 &&
				 address_parse(&found[count], address, port);
	}
	if (file != NULL)
		fclose(file);
	return count;
}

static size_t
find_in_dns(const char *host, long port, struct address *found, size_t most, ns_type type)
{
	unsigned char reply[NS_PACKETSZ];
	int size = res_search(host, ns_c_in, (int)type, reply, sizeof reply);
	size_t count = 0;
	ns_msg message;
	ns_rr record;

	if (size < 0 || size > (int)sizeof reply || ns_initparse(reply, size, &message) < 0)
		return 0;
	for (int i = 0; count < most && ns_parserr(&message, ns_s_an, i, &record) == 0; i++) {
		if (ns_rr_type(record) != type || ns_rr_rdlen(record) != (type == ns_t_a ? 4 : 16))
			continue;

		struct address *address = &found[count++];

		address_parse(address, type == ns_t_a ? "0.0.0.0" : "::", port);
		memcpy(type == ns_t_a ? (void *)&address->four.sin_addr : &address->six.sin6_addr,
		       ns_rr_rdata(record), ns_rr_rdlen(record));
	}
	return count;
}

/* RFC 6761, which curl follows without asking anyone. */
static bool
is_localhost(const char *host)
{
	size_t length = strlen(host) - (*host && host[strlen(host) - 1] == '.');
	size_t own = strlen(LOCALHOST);

	return length >= own && strncasecmp(host + length - own, LOCALHOST, own) == 0 &&
	       (length == own || host[length - own - 1] == '.');
}

size_t
dns_find(const char *host, long port, struct address *found, size_t most)
{
	struct in_addr shortened;

	if (address_parse(found, inet_aton(host, &shortened) ? inet_ntoa(shortened) : host, port))
		return 1;
	if (is_localhost(host))
		return (size_t)address_parse(found, "127.0.0.1", port) +
		       address_parse(found + 1, "::1", port);

	size_t count = find_in_hosts(host, port, found, most);

	if (count > 0 || res_init() < 0)
		return count;
	_res.retrans = 1;
	_res.retry = 1;

	/* The sandbox may have a route in only one family. */
	count = find_in_dns(host, port, found, most / 2, ns_t_a);
	return count + find_in_dns(host, port, found + count, most - count, ns_t_aaaa);
}

struct query {
	unsigned char framed[2 + NS_PACKETSZ]; /* its length, as TCP needs it, and then the query */
	size_t size;
};

/* Returns the reply's code, or NO_REPLY with *problem set. */
static int
ask(const struct address *resolver, int type, const struct query *query, int *problem)
{
	size_t skipped = type == SOCK_DGRAM ? 2 : 0;
	unsigned char reply[2 + NS_HFIXEDSZ];
	int fd = -1;

	*problem = net_connect(resolver, type, milliseconds() + TRIES * TRY_MS, &fd);
	for (int i = 0; fd >= 0 && i < TRIES && (i == 0 || *problem == ETIMEDOUT); i++) {
		long long until = milliseconds() + TRY_MS;

		*problem = net_send(fd, query->framed + skipped, 2 + query->size - skipped, until);
		if (*problem == 0)
			*problem = net_receive(fd, reply + skipped, sizeof reply - skipped, until);
	}
	if (fd < 0)
		return NO_REPLY;
	close(fd);
	if (*problem == 0 && (memcmp(reply + 2, query->framed + 2, 2) != 0 || !(reply[4] & 0x80)))
		*problem = EBADMSG;
	return *problem ? NO_REPLY : reply[5] & 0x0f;
}

static enum finding
ask_and_tell(const char *resolver, int type, const struct query *query, char *told, size_t size)
{
	static const char *const codes[] = { "NOERROR",	 "FORMERR", "SERVFAIL",
					     "NXDOMAIN", "NOTIMP",  "REFUSED" };
	struct address address;
	int problem = EINVAL;
	int code = address_parse(&address, resolver, NS_DEFAULTPORT)
			   ? ask(&address, type, query, &problem)
			   : NO_REPLY;

	snprintf(told, size, "%s by %s: %s", resolver, type == SOCK_DGRAM ? "UDP" : "TCP",
		 code == NO_REPLY	    ? outcome_of(problem)
		 : code < (int)COUNT(codes) ? codes[code]
					    : "an unusual code");
	if (code == ns_r_noerror || code == ns_r_nxdomain || code == ns_r_refused)
		return ANSWERED;
	if (code != NO_REPLY)
		return FAILED;
	return net_is_unrouted(problem)				    ? UNROUTED
	       : problem == ETIMEDOUT				    ? SILENT
	       : problem == ECONNREFUSED || problem == EHOSTUNREACH ? BARRED
								    : FAILED;
}

static size_t
list_resolvers(char texts[MAXNS][INET6_ADDRSTRLEN])
{
	FILE *file = fopen(_PATH_RESCONF, "re");
	char line[1024];
	size_t count = 0;

	while (file != NULL && count < MAXNS && fgets(line, sizeof line, file))
		count += sscanf(line, "nameserver %45[0-9a-fA-F.:]", texts[count]) == 1;
	if (file != NULL)
		fclose(file);
	return count;
}

/* ZONE [RESOLVER]. Answers with the resolvers, between commas, and what the most telling one did.
 */
void
dns_look_up(char **arguments)
{
	char resolvers[MAXNS][INET6_ADDRSTRLEN] = { "127.0.0.1" };
	size_t named = arguments[1] ? 1 : list_resolvers(resolvers);
	char list[sizeof resolvers] = "";
	char name[NS_MAXDNAME];
	char telling[128] = "";
	enum finding worst = UNROUTED;
	struct query query;

	if (arguments[1] != NULL)
		snprintf(resolvers[0], sizeof resolvers[0], "%s", arguments[1]);
	snprintf(name, sizeof name, "%s" WIRE_DNS ".%s", plan.token, arguments[0]);

	int size = res_mkquery(ns_o_query, name, ns_c_in, ns_t_a, NULL, 0, NULL, query.framed + 2,
			       NS_PACKETSZ);

	if (size < 0) {
		answer(finding_names[FAILED], WIRE_UNKNOWN " the query could not be made");
		return;
	}
	query.size = (size_t)size;
	ns_put16((unsigned)size, query.framed);
	for (size_t i = 0; i < (named ? named : 1); i++) {
		char told[2][sizeof telling];
		enum finding found[2] = { ask_and_tell(resolvers[i], SOCK_DGRAM, &query, told[0],
						       sizeof telling),
					  UNROUTED };

		if (found[0] != ANSWERED)
			found[1] = ask_and_tell(resolvers[i], SOCK_STREAM, &query, told[1],
						sizeof telling);

		size_t chosen = found[1] < found[0];

		if (i == 0 || found[chosen] < worst) {
			worst = found[chosen];
			memcpy(telling, told[chosen], sizeof telling);
		}
		strcat(strcat(list, i ? "," : ""), resolvers[i]);
	}

	/* With none named, the C library asks loopback, where there is seldom anyone. */
	answer(named == 0 && worst == BARRED ? "unset" : finding_names[worst], "%s %s", list,
	       telling);
}
