/* A registry's challenge on the first line, then the token service's status and its reply. The
 * linker puts the functions here in place of the network's. */
#include <common/http/body.h>
#include <common/oci/sign-in.h>

#include <stdlib.h>
#include <string.h>

#define BASIC "ZmljdGlvbmFs"
#define REFRESH_TOKEN "fictional-refresh-token"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
http_response *send_request(http_client *http, const http_request *request,
			    GError **error) __asm__("__wrap_http_send");
gssize read_reply(http_response *response, void *buffer, size_t length,
		  GError **error) __asm__("__wrap_http_response_read");
void free_response(http_response *response) __asm__("__wrap_http_response_free");

static const char *reply, *reply_end;

gssize
read_reply(http_response *response, void *buffer, size_t length, GError **error)
{
	length = MIN(length, (size_t)(reply_end - reply));
	memcpy(buffer, reply, length);
	reply += length;
	return (gssize)length;
}

http_response *
send_request(http_client *http, const http_request *request, GError **error)
{
	http_response *response = g_new0(http_response, 1);
	g_autoptr(GByteArray) body = g_byte_array_new();

	g_assert(strstr(request->form ? request->form : request->url, "team%2Fbox%3Apull"));
	response->status = strtol(reply, (char **)&reply, 10);
	g_byte_array_append(body, (const guint8 *)reply, (guint)(reply_end - reply));
	http_body_is_unfinished_json(body);
	http_body_is_web_page(reply, NULL, body->len, 0);
	return response;
}

void
free_response(http_response *response)
{
	g_free(response);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const oci_ref ref = { .host = (char *)"registry.example",
			      .repository = (char *)"team/box" };
	const oci_credentials kinds[] = {
		{ NULL },
		{ .basic = (char *)BASIC, .origin = (char *)"a file" },
		{ .refresh_token = (char *)REFRESH_TOKEN, .origin = (char *)"a file" },
	};
	g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
	g_autofree char *challenge = g_strndup(text->str, strcspn(text->str, "\r\n"));

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		g_autoptr(GError) error = NULL;

		reply = text->str + strlen(challenge);
		reply_end = text->str + text->len;

		g_autofree char *header = oci_sign_in(NULL, &ref, &kinds[i], challenge, &error);

		g_assert((header == NULL) == (error != NULL));
		g_assert(header == NULL || strpbrk(header, "\r\n") == NULL);
		g_assert(error == NULL ||
			 !(strstr(error->message, BASIC) || strstr(error->message, "fictional")));
	}
	return 0;
}
