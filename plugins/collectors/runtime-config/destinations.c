#include "destinations.h"

#include <arpa/inet.h>
#include <string.h>

bool
destination_is_addresses(const char *text)
{
	size_t length = strcspn(text, "/");
	g_autofree char *address = g_strndup(text, length);
	bool six = strchr(address, ':') != NULL;
	struct in6_addr bytes;

	return inet_pton(six ? AF_INET6 : AF_INET, address, &bytes) == 1 &&
	       (text[length] == '\0' ||
		g_ascii_string_to_unsigned(text + length + 1, 10, 0, six ? 128 : 32, NULL, NULL));
}

static bool
is_name(const char *text)
{
	size_t length = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "*._-");

	return length > 0 && length <= 253 && text[length] == '\0';
}

void
destination_add(struct reader *reader, const char *text, const char *except, const char *ports)
{
	if (destination_is_addresses(text))
		assay_sandbox_add_destination(reader->sandbox, ASSAY_TO_ADDRESSES, text, except,
					      ports);
	else if (is_name(text))
		assay_sandbox_add_destination(reader->sandbox, ASSAY_TO_NAME, text, NULL, ports);
	else
		reader_doubt(reader, ASSAY_FACT_EGRESS,
			     "is not an address, a block of addresses or a DNS name");
}
