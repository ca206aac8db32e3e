/* The entries of an allow list, as destinations. */
#ifndef RUNTIME_CONFIG_DESTINATIONS_H
#define RUNTIME_CONFIG_DESTINATIONS_H

#include <common/survey/reader.h>

#define INTERNAL_BLOCKS "10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16"

/* Whether text is one address or a block of them. */
bool destination_is_addresses(const char *text);

/* Adds an address, a block or a DNS name, which may have wildcards. Anything else puts egress in
 * doubt, and is not quoted. except and ports are as for assay_sandbox_add_destination. */
void destination_add(struct reader *reader, const char *text, const char *except,
		     const char *ports);

#endif
