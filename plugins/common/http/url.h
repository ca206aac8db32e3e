/* The parts of a URL by curl's own parser, so that what is judged is what curl will connect to. */
#ifndef COMMON_HTTP_URL_H
#define COMMON_HTTP_URL_H

#include <curl/curl.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

/* In lower case, and "" if the URL has no such part or is not valid. For g_free. */
char *url_part(const char *url, CURLUPart part);

/* SCHEME://HOST:PORT. For g_free. */
char *url_origin(const char *url);

/* The URL with one part set; CURLUPART_URL takes a reference relative to it. "" if that gives no
 * valid URL. For g_free. */
char *url_with(const char *url, CURLUPart part, const char *value);

#endif
