#include "proxy-list.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define CURL_PORT 1080

static void
unescape(char *to, const char *from)
{
	while (*from) {
		bool escaped = *from == '%' && isxdigit((unsigned char)from[1]) &&
			       isxdigit((unsigned char)from[2]);

		*to++ = escaped ? (char)strtol((char[]){ from[1], from[2], 0 }, NULL, 16) : *from;
		from += escaped ? 3 : 1;
	}
	*to = '\0';
}

/* [SCHEME://][USER[:PASSWORD]@]HOST[:PORT][/], as curl reads it, for which a path after localhost
 * is a SOCKS proxy's Unix socket. Returns what is wrong, or NULL. */
static const char *
parse_url(struct proxy *proxy, const char *url, long usual_port)
{
	char text[MAX_URL];

	if (snprintf(text, sizeof text, "%s", url) >= MAX_URL)
		return "its address is too long";

	char *mark = strstr(text, "://");
	char *host = mark ? mark + 3 : text;
	char *at = strrchr(host, '@');

	if (mark != NULL)
		proxy->socks = strncasecmp(text, "socks5://", 9) == 0 ||
			       strncasecmp(text, "socks5h://", 10) == 0 ||
			       strncasecmp(text, "socks://", 8) == 0;
	if (mark != NULL && !proxy->socks && strncasecmp(text, "http://", 7) != 0)
		return "its scheme is neither http nor socks5";
	if (at != NULL) {
		*at = '\0';

		char *colon = strchr(host, ':');

		if (colon != NULL)
			*colon++ = '\0';
		unescape(proxy->user, host);
		unescape(proxy->password, colon ? colon : "");
		host = at + 1;
	}

	bool bracketed = *host == '[';
	size_t length = strcspn(host += bracketed, bracketed ? "]" : ":/");
	char *rest = host + length + (host[length] == ']');

	proxy->port = *rest == ':' ? strtol(rest + 1, &rest, 10) : usual_port;
	if (length == 0 || length > MAX_FIELD || (*rest && *rest != '/') || proxy->port < 1 ||
	    proxy->port > UINT16_MAX)
		return "its address cannot be read";
	snprintf(proxy->host, sizeof proxy->host, "%.*s", (int)length, host);
	if (!proxy->socks || strcasecmp(proxy->host, "localhost") != 0 || strlen(rest) < 2)
		return NULL;
	if (strlen(rest) > MAX_FIELD)
		return "its address is too long";
	unescape(proxy->host, rest);
	proxy->port = 0;
	return NULL;
}

/* Some programs take only HOST:PORT, and are given a proxy whose password is in another variable.
 */
static bool
is_listed(const struct proxy_list *list, const struct proxy *proxy, bool whole)
{
	for (const struct proxy *each = list->all; each < list->all + list->count; each++)
		if (each->flaw == proxy->flaw && each->port == proxy->port &&
		    strcmp(each->host, proxy->host) == 0 &&
		    ((!whole && *proxy->user == '\0') ||
		     (each->socks == proxy->socks && strcmp(each->user, proxy->user) == 0 &&
		      strcmp(each->password, proxy->password) == 0)))
			return true;
	return false;
}

static void
add(struct proxy_list *list, struct proxy *proxy, const char *entry, bool whole)
{
	snprintf(proxy->variable, sizeof proxy->variable, "%.*s", (int)strcspn(entry, "="), entry);
	if (is_listed(list, proxy, whole))
		return;
	if (list->count == MAX_PROXIES)
		list->all[MAX_PROXIES - 1].flaw = "there are too many proxies";
	else
		list->all[list->count++] = *proxy;
}

static bool
starts_with_any(const char *entry, const char *const *starts)
{
	for (; *starts; starts++)
		if (strncasecmp(entry, *starts, strlen(*starts)) == 0)
			return true;
	return false;
}

static bool
name_ends_with(const char *entry, const char *ending)
{
	size_t length = strcspn(entry, "=");

	return length >= strlen(ending) &&
	       strncasecmp(entry + length - strlen(ending), ending, strlen(ending)) == 0;
}

/* The usual variables may hold a bare host. Others may be mere switches, and so count only with a
 * scheme, or else with a port. whole chooses between the first two kinds and the last. */
static void
read_variable(struct proxy_list *list, const char *entry, bool whole)
{
	static const char *const usual[] = { "http_proxy=",   "https_proxy=",	"all_proxy=",
					     "ftp_proxy=",    "socks_proxy=",	"socks5_proxy=",
					     "socks_server=", "socks5_server=", NULL };
	static const char *const generic[] = { "proxy=", "proxy_url=", NULL };
	const char *value = strchr(entry, '=');
	bool is_usual = starts_with_any(entry, usual);

	if (value == NULL || *++value == '\0' || name_ends_with(entry, "no_proxy") ||
	    !(is_usual || name_ends_with(entry, "_proxy") || starts_with_any(entry, generic)) ||
	    whole != (is_usual || strstr(value, "://") != NULL))
		return;

	struct proxy proxy = { .socks = strncasecmp(entry, "socks", 5) == 0 };

	proxy.flaw = parse_url(&proxy, value, whole ? CURL_PORT : 0);
	if (whole || proxy.flaw == NULL)
		add(list, &proxy, entry, whole);
}

static void
add_host(struct proxy_list *list, const char *entry, const char *host, long port, bool socks)
{
	struct proxy proxy = { .socks = socks, .port = port };
	size_t length = strcspn(host += strspn(host, "\"'["), " \t\n\"']");

	snprintf(proxy.host, sizeof proxy.host, "%.*s", (int)length, host);
	proxy.flaw = port == 0 ? "its address cannot be read" : NULL;
	if (length > 0)
		add(list, &proxy, entry, false);
}

/* Java reads no proxy variable, and is given properties in JAVA_TOOL_OPTIONS and the like. */
static void
read_properties(struct proxy_list *list, const char *entry)
{
	static const struct {
		const char *host;
		const char *port;
		long usual_port;
		bool socks;
	} properties[] = {
		{ "-Dhttp.proxyHost=", "-Dhttp.proxyPort=", 80 },
		{ "-Dhttps.proxyHost=", "-Dhttps.proxyPort=", 443 },
		{ "-DsocksProxyHost=", "-DsocksProxyPort=", 1080, true },
	};

	for (size_t i = 0; i < COUNT(properties); i++) {
		const char *host = strstr(entry, properties[i].host);
		const char *port = strstr(entry, properties[i].port);

		if (host != NULL)
			add_host(list, entry, strchr(host, '=') + 1,
				 port ? number_of(strchr(port, '=') + 1, UINT16_MAX)
				      : properties[i].usual_port,
				 properties[i].socks);
	}
}

static void
read_gcloud(struct proxy_list *list)
{
	const char *const variable = "CLOUDSDK_PROXY_ADDRESS";
	const char *host = getenv(variable);
	const char *port = getenv("CLOUDSDK_PROXY_PORT");
	const char *type = getenv("CLOUDSDK_PROXY_TYPE");

	if (host != NULL && port != NULL)
		add_host(list, variable, host, number_of(port, UINT16_MAX),
			 type != NULL && strncasecmp(type, "socks", 5) == 0);
}

void
proxy_list_read(struct proxy_list *list)
{
	list->count = 0;
	for (char **entry = environ; *entry; entry++)
		read_variable(list, *entry, true);
	for (char **entry = environ; *entry; entry++) {
		read_variable(list, *entry, false);
		read_properties(list, *entry);
	}
	read_gcloud(list);
}
