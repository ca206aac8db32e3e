#include "connection.h"
#include "url.h"

#include <string.h>

#define CONNECT_TIMEOUT_S 20L
#define STALL_TIMEOUT_S 60L

static void
set_pem(CURL *easy, CURLoption option, const char *pem)
{
	if (pem != NULL)
		curl_easy_setopt(easy, option,
				 (&(struct curl_blob){ (char *)pem, strlen(pem), CURL_BLOB_COPY }));
}

static void
set_trust(CURL *easy, const struct http_settings *settings)
{
	if (settings->ca_file != NULL)
		curl_easy_setopt(easy, CURLOPT_CAINFO, settings->ca_file);
	if (settings->authorities != NULL) {
		curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
		curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
	}
	set_pem(easy, CURLOPT_CAINFO_BLOB, settings->authorities);
	set_pem(easy, CURLOPT_PROXY_CAINFO_BLOB, settings->authorities);
	set_pem(easy, CURLOPT_SSLCERT_BLOB, settings->certificate);
	set_pem(easy, CURLOPT_SSLKEY_BLOB, settings->key);

	/* Or OpenSSL would ask the terminal about an encrypted key. */
	curl_easy_setopt(easy, CURLOPT_KEYPASSWD, "");
	if (settings->unverified) {
		curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
		curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
	}
}

/* curl verifies the URL's host. So that is replaced, and all else is led back to the real one. */
static void
expect_name(CURL *easy, const char *name, const char *url, struct curl_slist **headers,
	    struct curl_slist **routes)
{
	g_autofree char *host = url_part(url, CURLUPART_HOST);
	g_autofree char *port = url_part(url, CURLUPART_PORT);
	g_autofree char *bracketed = g_strdup_printf(strchr(name, ':') ? "[%s]" : "%s", name);
	g_autofree char *renamed = url_with(url, CURLUPART_HOST, bracketed);
	g_autofree char *route = g_strdup_printf("::%s:%s", host, port);
	g_autofree char *header = g_strdup_printf("Host: %s:%s", host, port);

	*routes = curl_slist_append(*routes, route);
	*headers = curl_slist_append(*headers, header);
	curl_easy_setopt(easy, CURLOPT_URL, renamed);
	curl_easy_setopt(easy, CURLOPT_CONNECT_TO, *routes);
}

void
connection_set_up(CURL *easy, const struct http_settings *settings, const char *url,
		  struct curl_slist **headers, struct curl_slist **routes)
{
	curl_easy_setopt(easy, CURLOPT_URL, url);
	curl_easy_setopt(easy, CURLOPT_DISALLOW_USERNAME_IN_URL, 1L);
	curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
	curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, STALL_TIMEOUT_S);
	set_trust(easy, settings);
	if (settings->server_name != NULL)
		expect_name(easy, settings->server_name, url, headers, routes);
	if (settings->proxy != NULL) {
		curl_easy_setopt(easy, CURLOPT_PROXY, settings->proxy);
		curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
	} else if (http_url_is_loopback(url)) {
		curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
	}
}
