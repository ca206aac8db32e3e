#include "transfer.h"

struct body {
	oci_stream stream;
	http_response *response;
};

bool
oci_transfer_fail(GError **error, const GError *problem)
{
	static const char *const remedies[] = {
		[HTTP_ERROR_FAILED] = "",
		[HTTP_ERROR_NOT_TLS] = "; if the registry has no TLS, set plain_http",
		[HTTP_ERROR_UNTRUSTED] =
			"; if its authority is a private one, give that as ca_file",
		[HTTP_ERROR_PLAIN] = "; set plain_http to allow that",
		[HTTP_ERROR_QUOTA] = ", or sign in for a larger quota",
	};

	return oci_fail(error, OCI_ERROR_UNREADABLE, "%s%s", problem->message,
			problem->domain == HTTP_ERROR ? remedies[problem->code] : "");
}

static gssize
read_body(oci_stream *stream, void *buffer, size_t length, GError **error)
{
	g_autoptr(GError) problem = NULL;
	gssize count =
		http_response_read(((struct body *)stream)->response, buffer, length, &problem);

	if (count < 0)
		oci_transfer_fail(error, problem);
	return count;
}

static void
free_body(oci_stream *stream)
{
	http_response_free(((struct body *)stream)->response);
	g_free(stream);
}

oci_stream *
oci_transfer_stream(http_response *response)
{
	struct body *body = g_new(struct body, 1);

	*body = (struct body){ { read_body, free_body }, response };
	return &body->stream;
}

GBytes *
oci_transfer_load(http_response *response, const char *name, size_t limit, GError **error)
{
	struct body body = { { read_body }, response };

	return oci_stream_load(&body.stream, name, limit, error);
}
