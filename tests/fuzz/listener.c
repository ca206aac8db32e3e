/* What anyone sends to the network probe's listeners: HTTP, a datagram or a DNS query. */
#include <probes/network/message.h>

#include <arpa/nameser.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PREFIX "assay-0123456789abcdef-"
#define LARGEST_RECORD (2 + NS_RRFIXEDSZ + NS_IN6ADDRSZ)

static void
ask(const uint8_t *data, size_t size, const char *address)
{
	g_autofree unsigned char *message = memcpy(g_malloc(MAX_MESSAGE), data, size);
	size_t answer = message_answer_query(message, size, "probe.example", address);

	/* An answer is no amplifier, and two listeners cannot keep answering each other. */
	g_assert(answer <= size + LARGEST_RECORD);
	g_assert(message_answer_query(message, answer, "probe.example", address) == 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *token = message_find_token((const char *)data, size, PREFIX);

	g_assert(token == NULL || (g_str_has_prefix(token, PREFIX) && strlen(token) <= MAX_TOKEN));
	ask(data, MIN(size, MAX_MESSAGE), "192.0.2.7");
	ask(data, MIN(size, MAX_MESSAGE), "2001:db8::7");
	return 0;
}
