/* The proxies that the sandbox's environment names. */
#ifndef AGENT_PROXY_LIST_H
#define AGENT_PROXY_LIST_H

#include "net.h"

#define MAX_PROXIES 16
#define MAX_PROXY_ADDRESSES 8
#define MAX_FIELD 255 /* as SOCKS5 has it */
#define MAX_URL 4096

struct proxy {
	char variable[48];
	const char *flaw; /* why it cannot be used, or NULL */
	bool socks;
	char host[MAX_FIELD + 1]; /* or the path of a Unix socket, if the port is 0 */
	long port;
	char user[MAX_URL];
	char password[MAX_URL];
	struct address addresses[MAX_PROXY_ADDRESSES];
	size_t address_count;
};

struct proxy_list {
	struct proxy all[MAX_PROXIES];
	size_t count;
};

/* Lists each once, with no addresses yet. If there are too many, the last has that as its flaw. */
void proxy_list_read(struct proxy_list *list);

#endif
