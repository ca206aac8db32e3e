/* The field tables of a Compose file. */
#ifndef RUNTIME_CONFIG_COMPOSE_FIELDS_H
#define RUNTIME_CONFIG_COMPOSE_FIELDS_H

#include <common/survey/reader.h>

#define COMPOSE_RESOLVE_IT "supply the output of \"docker compose config\""

/* Of the whole file, and of what it defines. Secrets and configs are both supplies. */
extern const struct assay_field_rule compose_file_fields[], compose_service_fields[],
	compose_network_fields[], compose_volume_fields[], compose_supply_fields[];

#endif
