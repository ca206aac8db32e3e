#include "destinations.h"

#include <common/net/net.h>

#include <string.h>

bool
destination_is_addresses(const char *text)
{
	g_autoptr(net_set) addresses = net_addresses_parse(text);

	return addresses != NULL;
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
