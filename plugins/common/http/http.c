#include "http.h"
#include "body.h"
#include "connection.h"
#include "url.h"

#include <string.h>

#define ATTEMPTS 4
#define FIRST_PAUSE_US ((gint64)200 * 1000)
#define PAUSE_LIMIT_S 30
#define REDIRECT_LIMIT 10
#define HELD_BACK ((size_t)64 * 1024)
#define OPENING 256

struct http_client {
	struct http_settings settings;
	GStringChunk *texts;
	GAsyncQueue *idle; /* multi handles, each with the connections that it has open */
};

struct transfer {
	http_response response;
	http_client *http;
	char *url;
	char *accept;
	char *authorisation;
	char **own_headers;
	char *form;
	bool head;
	bool json;
	gint64 size;
	size_t whole;
	int failures;
	CURLM *multi;
	CURL *easy;
	struct curl_slist *headers;
	struct curl_slist *routes;
	GByteArray *buffer;
	size_t taken;			 /* from the buffer */
	gint64 delivered;		 /* to the caller, over all attempts */
	gint64 received;		 /* in this attempt */
	char opening[OPENING + 1];	 /* of this attempt's body */
	char opening_given[OPENING + 1]; /* of what the caller has */
	bool vetted;
	bool done;
	CURLcode result;
	char reason[CURL_ERROR_SIZE];
};

static void
close_multi(void *multi)
{
	curl_multi_cleanup(multi);
}

http_client *
http_new(const struct http_settings *settings)
{
	http_client *http = g_new0(http_client, 1);
	struct http_settings *own = &http->settings;
	const char **texts[] = { &own->peer,	    &own->ca_file,     &own->authorities,
				 &own->server_name, &own->certificate, &own->key,
				 &own->proxy };

	curl_global_init(CURL_GLOBAL_DEFAULT);
	*http = (http_client){ *settings, g_string_chunk_new(256),
			       g_async_queue_new_full(close_multi) };
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (*texts[i] != NULL)
			*texts[i] = g_string_chunk_insert(http->texts, *texts[i]);
	if (own->attempts == 0)
		own->attempts = ATTEMPTS;
	return http;
}

void
http_free(http_client *http)
{
	g_async_queue_unref(http->idle);
	g_string_chunk_free(http->texts);
	g_free(http);
	curl_global_cleanup();
}

G_GNUC_PRINTF(3, 4)
static bool
fail(GError **error, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(HTTP_ERROR, code, format, arguments));
	va_end(arguments);
	return false;
}

static bool
check_scheme(const http_client *http, const char *url, GError **error)
{
	g_autofree char *origin = url_origin(url);

	if (g_str_has_prefix(origin, "https://"))
		return true;
	if (!g_str_has_prefix(origin, "http://"))
		return fail(error, HTTP_ERROR_FAILED,
			    "%s points to an address that is not HTTP or HTTPS",
			    http->settings.peer);
	return http->settings.plain == HTTP_PLAIN_ANYWHERE ||
	       (http->settings.plain == HTTP_PLAIN_LOOPBACK && http_url_is_loopback(url)) ||
	       fail(error, HTTP_ERROR_PLAIN, "%s points to %s, without TLS", http->settings.peer,
		    origin);
}

static size_t
receive(char *bytes, size_t size, size_t count, void *state)
{
	struct transfer *transfer = state;
	gint64 repeated = CLAMP(transfer->delivered - transfer->received, 0, (gint64)count);
	long status = 0;

	if (transfer->received < OPENING)
		memcpy(transfer->opening + transfer->received, bytes,
		       MIN(count, OPENING - (size_t)transfer->received));

	/* A second attempt starts over, and what the caller already has is dropped. */
	curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
	if (status != 200)
		repeated = 0;
	g_byte_array_append(transfer->buffer, (guint8 *)bytes + repeated,
			    (guint)(count - (size_t)repeated));
	transfer->received += (gint64)count;
	return count;
}

static void
stop(struct transfer *transfer)
{
	if (transfer->easy != NULL)
		curl_multi_remove_handle(transfer->multi, transfer->easy);
	g_clear_pointer(&transfer->easy, curl_easy_cleanup);
	g_clear_pointer(&transfer->headers, curl_slist_free_all);
	g_clear_pointer(&transfer->routes, curl_slist_free_all);
	g_byte_array_set_size(transfer->buffer, 0);
	transfer->taken = 0;
	transfer->received = 0;
	memset(transfer->opening, 0, sizeof transfer->opening);
	transfer->vetted = false;
	transfer->done = false;
	transfer->result = CURLE_OK;
	transfer->reason[0] = '\0';
}

static void
add_header(struct transfer *transfer, const char *name, const char *value)
{
	g_autofree char *line = value ? g_strconcat(name, ": ", value, NULL) : NULL;

	if (line != NULL)
		transfer->headers = curl_slist_append(transfer->headers, line);
}

static void
start(struct transfer *transfer)
{
	stop(transfer);

	CURL *easy = transfer->easy = curl_easy_init();

	add_header(transfer, "Accept", transfer->accept);
	if (!transfer->response.elsewhere) {
		add_header(transfer, "Authorization", transfer->authorisation);
		for (char **line = transfer->own_headers; line && *line; line++)
			transfer->headers = curl_slist_append(transfer->headers, *line);
	}
	connection_set_up(easy, &transfer->http->settings, transfer->url, &transfer->headers,
			  &transfer->routes);
	curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
	curl_easy_setopt(easy, CURLOPT_USERAGENT, "assay/" PACKAGE_VERSION);
	curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->reason);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
	curl_easy_setopt(easy, CURLOPT_NOBODY, (long)transfer->head);
	if (transfer->form != NULL)
		curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer->form);
	if (transfer->http->settings.compressed)
		curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
	curl_multi_add_handle(transfer->multi, easy);
}

/* The length of the whole body, or -1 while that is not known. */
static gint64
body_length(const struct transfer *transfer)
{
	curl_off_t announced = -1;

	curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
	return transfer->done ? transfer->received : announced;
}

/* Why a body that came with status 200 is not what was asked for; or NULL. */
static const char *
fault_of_body(struct transfer *transfer)
{
	gint64 length = body_length(transfer);
	bool unsized = transfer->json && transfer->size == 0 && transfer->delivered == 0;
	char *type = NULL;

	curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_TYPE, &type);
	if (!transfer->vetted &&
	    http_body_is_web_page(transfer->opening, type, length, transfer->size))
		return "a web page came in place of the data; check for a proxy or a sign-in "
		       "portal";
	if ((length >= 0 && length < transfer->size) ||
	    (unsized && transfer->done && http_body_is_unfinished_json(transfer->buffer)))
		return "the download was cut short; try again";
	if (transfer->delivered > 0 &&
	    memcmp(transfer->opening, transfer->opening_given, OPENING) != 0)
		return "a download broke off, and asking again gave other bytes; try again";
	transfer->vetted = true;
	return NULL;
}

/* Bytes that were given cannot be taken back, so the first are held until they can be judged. */
static size_t
bytes_to_await(const struct transfer *transfer)
{
	if (transfer->delivered > 0)
		return 1;
	if (transfer->whole > 0)
		return transfer->whole + 1;
	return transfer->json ? HTTP_JSON_LIMIT + 1 : HELD_BACK;
}

static void
vet_body(struct transfer *transfer)
{
	const char *fault = transfer->result == CURLE_OK ? fault_of_body(transfer) : NULL;

	if (fault != NULL) {
		g_strlcpy(transfer->reason, fault, sizeof transfer->reason);
		transfer->result = CURLE_PARTIAL_FILE;
		transfer->done = true;
	}
	if (transfer->result != CURLE_OK && (fault != NULL || !transfer->vetted))
		g_byte_array_set_size(transfer->buffer, 0);
	else if (transfer->delivered == 0)
		memcpy(transfer->opening_given, transfer->opening, OPENING);
}

/* Runs until there are bytes to give, or the transfer has ended. */
static void
pump(struct transfer *transfer)
{
	size_t awaited = bytes_to_await(transfer);

	while (!transfer->done && transfer->buffer->len < awaited) {
		int running = 0, queued;

		curl_multi_perform(transfer->multi, &running);

		const CURLMsg *message = curl_multi_info_read(transfer->multi, &queued);

		transfer->done = running == 0;
		if (transfer->done)
			transfer->result = message ? message->data.result : CURLE_FAILED_INIT;
		else if (transfer->buffer->len < awaited)
			curl_multi_poll(transfer->multi, NULL, 0, 1000, NULL);
	}
	curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &transfer->response.status);
	if (transfer->response.status == 200 && !transfer->head)
		vet_body(transfer);
}

static bool
is_passing_trouble(const struct transfer *transfer)
{
	long status = transfer->response.status;

	switch (transfer->result) {
	case CURLE_OK:
		return status == 408 || status == 429 || status == 500 ||
		       (status >= 502 && status <= 504);
	case CURLE_COULDNT_CONNECT:
	case CURLE_GOT_NOTHING:
	case CURLE_HTTP2:
	case CURLE_HTTP2_STREAM:
	case CURLE_OPERATION_TIMEDOUT:
	case CURLE_PARTIAL_FILE:
	case CURLE_RECV_ERROR:
	case CURLE_SEND_ERROR:
		return true;
	default:
		return false;
	}
}

/* How many seconds a server that is in passing trouble wants to be left alone. */
static gint64
pause_asked(const struct transfer *transfer)
{
	curl_off_t asked = 0;

	curl_easy_getinfo(transfer->easy, CURLINFO_RETRY_AFTER, &asked);
	return is_passing_trouble(transfer) ? MAX(asked, 0) : 0;
}

/* If another attempt is worth making, waits for as long as is polite. */
static bool
pause_for_retry(struct transfer *transfer)
{
	gint64 asked = pause_asked(transfer);

	if (!is_passing_trouble(transfer) ||
	    transfer->failures + 1 >= transfer->http->settings.attempts || asked > PAUSE_LIMIT_S)
		return false;

	gint64 usual = FIRST_PAUSE_US << transfer->failures++;

	g_usleep((gulong)MAX(usual, asked * G_USEC_PER_SEC));
	return true;
}

static bool
fail_transfer(const struct transfer *transfer, GError **error)
{
	g_autofree char *origin = url_origin(transfer->url);
	const char *reason =
		*transfer->reason ? transfer->reason : curl_easy_strerror(transfer->result);

	if (pause_asked(transfer) > PAUSE_LIMIT_S)
		return fail(
			error, HTTP_ERROR_QUOTA,
			"%s gave HTTP %ld with a Retry-After of %" G_GINT64_FORMAT
			" s, which is longer than the %d s that assay will wait; try again then",
			origin, transfer->response.status, pause_asked(transfer), PAUSE_LIMIT_S);
	return fail(error,
		    transfer->result == CURLE_SSL_CONNECT_ERROR		 ? HTTP_ERROR_NOT_TLS
		    : transfer->result == CURLE_PEER_FAILED_VERIFICATION ? HTTP_ERROR_UNTRUSTED
									 : HTTP_ERROR_FAILED,
		    "%s: %s", origin, reason);
}

/* Asks for the current URL until there is an answer to keep, or no more attempts. */
static bool
attempt(struct transfer *transfer, GError **error)
{
	do {
		start(transfer);
		pump(transfer);
	} while ((transfer->buffer->len == 0 || transfer->response.status != 200) &&
		 pause_for_retry(transfer));
	return (pause_asked(transfer) <= PAUSE_LIMIT_S &&
		(transfer->result == CURLE_OK || transfer->buffer->len > 0)) ||
	       fail_transfer(transfer, error);
}

static bool
resume(struct transfer *transfer, GError **error)
{
	if (!pause_for_retry(transfer))
		return fail_transfer(transfer, error);
	return attempt(transfer, error) &&
	       (transfer->response.status == 200 ||
		fail(error, HTTP_ERROR_FAILED,
		     "a download broke off, and asking again gave HTTP %ld",
		     transfer->response.status));
}

gssize
http_response_read(http_response *response, void *buffer, size_t length, GError **error)
{
	struct transfer *transfer = (struct transfer *)response;

	if (transfer->taken == transfer->buffer->len) {
		g_byte_array_set_size(transfer->buffer, 0);
		transfer->taken = 0;
		pump(transfer);
		if (transfer->buffer->len == 0 && transfer->result != CURLE_OK &&
		    !resume(transfer, error))
			return -1;
	}
	length = MIN(length, transfer->buffer->len - transfer->taken);
	if (length > 0)
		memcpy(buffer, transfer->buffer->data + transfer->taken, length);
	transfer->taken += length;
	transfer->delivered += (gint64)length;
	return (gssize)length;
}

void
http_response_free(http_response *response)
{
	struct transfer *transfer = (struct transfer *)response;

	stop(transfer);
	g_async_queue_push(transfer->http->idle, transfer->multi);
	g_byte_array_unref(transfer->buffer);
	g_free(transfer->url);
	g_free(transfer->accept);
	g_free(transfer->authorisation);
	g_strfreev(transfer->own_headers);
	g_free(transfer->form);
	g_free(transfer);
}

char *
http_response_header(const http_response *response, const char *name)
{
	CURL *easy = ((const struct transfer *)response)->easy;
	g_autoptr(GString) values = g_string_new(NULL);
	struct curl_header *header;

	for (size_t i = 0; curl_easy_header(easy, name, i, CURLH_HEADER, -1, &header) == CURLHE_OK;
	     i++)
		g_string_append_printf(values, "%s%s", i ? ", " : "", header->value);
	return values->len ? g_strdup(values->str) : NULL;
}

/* Where a redirect leads, or NULL if this is none. */
static char *
redirect_target(const struct transfer *transfer)
{
	g_autofree char *location = http_response_header(&transfer->response, "Location");

	if (transfer->response.status / 100 != 3 || transfer->form != NULL || location == NULL ||
	    transfer->http->settings.no_redirects)
		return NULL;
	return url_with(transfer->url, CURLUPART_URL, location);
}

static bool
follow(struct transfer *transfer, GError **error)
{
	g_autofree char *home = url_origin(transfer->url);

	for (int hops = 0; hops <= REDIRECT_LIMIT; hops++) {
		g_autofree char *origin = url_origin(transfer->url);

		transfer->response.elsewhere |= strcmp(origin, home) != 0;
		if (!check_scheme(transfer->http, transfer->url, error) ||
		    !attempt(transfer, error))
			return false;

		char *target = redirect_target(transfer);

		if (target == NULL)
			return true;
		g_free(transfer->url);
		transfer->url = target;
	}
	return fail(error, HTTP_ERROR_FAILED, "%s redirects more than %d times", home,
		    REDIRECT_LIMIT);
}

http_response *
http_send(http_client *http, const http_request *request, GError **error)
{
	struct transfer *transfer = g_new0(struct transfer, 1);
	g_autoptr(http_response) response = &transfer->response;

	transfer->http = http;
	transfer->url = g_strdup(request->url);
	transfer->accept = g_strdup(request->accept);
	transfer->authorisation = g_strdup(request->authorisation);
	transfer->own_headers = g_strdupv((char **)request->headers);
	transfer->form = g_strdup(request->form);
	transfer->head = request->head;
	transfer->json = request->json;
	transfer->size = request->size;
	transfer->whole = request->whole;
	transfer->buffer = g_byte_array_new();
	transfer->multi = g_async_queue_try_pop(http->idle);
	if (transfer->multi == NULL)
		transfer->multi = curl_multi_init();
	return follow(transfer, error) ? g_steal_pointer(&response) : NULL;
}
