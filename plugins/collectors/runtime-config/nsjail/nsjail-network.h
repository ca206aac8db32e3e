/* What an nsjail sandbox can reach. */
#ifndef RUNTIME_CONFIG_NSJAIL_NETWORK_H
#define RUNTIME_CONFIG_NSJAIL_NETWORK_H

#include <common/survey/reader.h>

#define NSJAIL_NETWORK (ASSAY_FACT_NETWORK | ASSAY_FACT_EGRESS)

extern const struct assay_field_rule nsjail_user_net_fields[];

void nsjail_read_network(struct reader *reader, const json_t *config);

#endif
