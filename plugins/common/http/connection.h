/* Where a request goes, and whom it trusts. */
#ifndef COMMON_HTTP_CONNECTION_H
#define COMMON_HTTP_CONNECTION_H

#include "http.h"

#include <curl/curl.h>

/* Gives a handle its URL, its proxy and its TLS settings. It may add to the two lists, which must
 * last as long as the handle; the caller sets the headers. */
void connection_set_up(CURL *easy, const struct http_settings *settings, const char *url,
		       struct curl_slist **headers, struct curl_slist **routes);

#endif
