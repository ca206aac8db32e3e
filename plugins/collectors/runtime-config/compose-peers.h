/* What the services of one Compose file can do for one another. A service with no route of its own
 * still has one if it shares an internal network or a volume with a service that does. */
#ifndef RUNTIME_CONFIG_COMPOSE_PEERS_H
#define RUNTIME_CONFIG_COMPOSE_PEERS_H

#include <assay/json.h>

/* A new object that gives, for each service that may get out through another, a phrase for what
 * they share. */
json_t *compose_ways_out(const json_t *file);

/* A new object whose keys are the services whose process namespace another joins. */
json_t *compose_joined_services(const json_t *file);

/* A new object that gives, for each service that can reach another's ports, a phrase for one. */
json_t *compose_neighbours(const json_t *file);

/* Whether a service runs as more than one container. */
bool compose_is_replicated(const json_t *service);

/* A new array of the keys of the networks that a service without "network_mode" is on. */
json_t *compose_network_keys(const json_t *service);

/* Whether a network's definition keeps its members from the outside. */
bool compose_network_is_closed(const json_t *network);

/* Whether the rest of a service's definition is in another file or service. */
bool compose_is_partial(const json_t *service);

bool compose_has_variable(const json_t *value);

#endif
