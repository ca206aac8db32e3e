/* One list of resources, fetched a page at a time and made into what a saved capture would hold. */
#ifndef KUBERNETES_PAGES_H
#define KUBERNETES_PAGES_H

#include "api.h"

struct page {
	char *sha256;  /* of the server's own answer */
	GString *text; /* a List in JSON, with its Nth item on line N */
	size_t count;
};

struct pages_request {
	const char *path;
	const char *version; /* the apiVersion */
	const char *kind;
	gint64 size;
};

/* A new array of struct page, which are all of one moment. If *error is set, it holds those that
 * came before the failure. */
GPtrArray *pages_fetch(api_client *api, const struct pages_request *request, GError **error);

#endif
