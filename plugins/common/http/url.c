#include "url.h"
#include "http.h"

#include <arpa/inet.h>
#include <string.h>

char *
url_part(const char *url, CURLUPart part)
{
	g_autoptr(CURLU) parsed = curl_url();
	char *value = NULL;

	if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
		curl_url_get(parsed, part, &value, CURLU_DEFAULT_PORT);

	char *copy = g_ascii_strdown(value ? value : "", -1);

	curl_free(value);
	return copy;
}

char *
url_origin(const char *url)
{
	g_autofree char *scheme = url_part(url, CURLUPART_SCHEME);
	g_autofree char *host = url_part(url, CURLUPART_HOST);
	g_autofree char *port = url_part(url, CURLUPART_PORT);

	return g_strdup_printf("%s://%s:%s", scheme, host, port);
}

bool
http_url_is_loopback(const char *url)
{
	g_autofree char *host = url_part(url, CURLUPART_HOST);
	unsigned char address[4];

	return strcmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
	       (inet_pton(AF_INET, host, address) == 1 && address[0] == 127);
}

char *
url_with(const char *url, CURLUPart part, const char *value)
{
	g_autoptr(CURLU) parsed = curl_url();
	char *joined = NULL;

	if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
	    curl_url_set(parsed, part, value, 0) == CURLUE_OK)
		curl_url_get(parsed, CURLUPART_URL, &joined, 0);

	char *copy = g_strdup(joined ? joined : "");

	curl_free(joined);
	return copy;
}
