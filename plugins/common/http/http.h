/* HTTP requests whose answers are read as streams, with retries and careful redirects.
 *
 * Link with plugins/common/libhttp.la. */
#ifndef COMMON_HTTP_HTTP_H
#define COMMON_HTTP_HTTP_H

#include <glib.h>
#include <stdbool.h>

#define HTTP_ERROR g_quark_from_static_string("assay-http")

/* The remedy for all but the first depends on the caller's options, so the caller adds it. */
enum {
	HTTP_ERROR_FAILED,
	HTTP_ERROR_NOT_TLS,   /* the TLS handshake was answered with something else */
	HTTP_ERROR_UNTRUSTED, /* the server's certificate did not verify */
	HTTP_ERROR_PLAIN,     /* an address has no TLS, and the settings require it */
	HTTP_ERROR_QUOTA,     /* the server asked for a longer pause than is worth waiting */
};

typedef enum {
	HTTP_PLAIN_NEVER,
	HTTP_PLAIN_LOOPBACK,
	HTTP_PLAIN_ANYWHERE,
} http_plain;

/* All but the first may be left zero. */
struct http_settings {
	const char *peer; /* for messages, such as "the registry" */
	http_plain plain;
	const char *ca_file;	 /* takes the place of the system's bundle of authorities */
	const char *authorities; /* in PEM; no others are trusted then */
	bool unverified;	 /* accept any certificate */
	const char *server_name; /* to expect in the certificate, in place of the URL's host */
	const char *certificate; /* the client's, in PEM, with its key */
	const char *key;
	const char *proxy; /* for every address, in place of what the environment says */
	bool no_redirects; /* a redirect is an answer like any other */
	bool compressed;   /* ask for gzip; not for requests that state a size */
	int attempts;	   /* 4 by default */
};

/* Settings and idle connections. It may be used from several threads at once. */
typedef struct http_client http_client;

/* The settings are copied. */
http_client *http_new(const struct http_settings *settings);
void http_free(http_client *http);

/* How much of a JSON body is awaited, so as to tell whether it is whole. */
#define HTTP_JSON_LIMIT ((size_t)4 * 1024 * 1024)

typedef struct http_request {
	const char *url;
	const char *accept;
	const char *authorisation;  /* sent only to the scheme, host and port of url */
	const char *const *headers; /* as "Name: value", and likewise */
	const char *form;	    /* makes it a POST, which follows no redirect */
	bool head;		    /* makes it a HEAD */

	/* What a body with status 200 must be like. Any other, and any web page, is a failed
	 * download. */
	bool json;
	gint64 size; /* 0 if not known */

	/* For a body that may differ each time it is asked for. Up to so many bytes are awaited, so
	 * that a download which breaks off is replaced and never continued. */
	size_t whole;
} http_request;

typedef struct http_response {
	long status;
	bool elsewhere; /* it came from another origin, after a redirect */
} http_response;

/* Returns once the headers are in, whatever the status. Errors name hosts and never whole URLs,
 * whose queries can be credentials. */
http_response *http_send(http_client *http, const http_request *request, GError **error);
void http_response_free(http_response *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(http_response, http_response_free)

/* Gives the next bytes of the body. Returns a count that may be short, 0 at the end, or -1. */
gssize http_response_read(http_response *response, void *buffer, size_t length, GError **error);

/* The values of a header, joined by commas; NULL if there is none. */
char *http_response_header(const http_response *response, const char *name);

/* Whether a URL's host is this machine by its very spelling. */
bool http_url_is_loopback(const char *url);

#endif
