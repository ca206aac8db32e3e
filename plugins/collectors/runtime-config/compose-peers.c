#include "compose-peers.h"

#include "engine.h"

#include <string.h>

bool
compose_has_variable(const json_t *value)
{
	const char *key;
	json_t *member;

	json_object_foreach ((json_t *)value, key, member)
		if (compose_has_variable(member))
			return true;
	assay_json_each (item, value)
		if (compose_has_variable(item))
			return true;
	return json_is_string(value) && strchr(json_string_value(value), '$') != NULL;
}

bool
compose_is_partial(const json_t *service)
{
	return json_object_get(service, "extends") != NULL ||
	       (!assay_json_string(service, "image") && !json_object_get(service, "build"));
}

json_t *
compose_network_keys(const json_t *service)
{
	json_t *written = json_object_get(service, "networks");
	json_t *keys = json_array();
	const char *key;
	json_t *unused;

	json_object_foreach (written, key, unused)
		assay_json_append(keys, key);
	assay_json_each (item, written)
		assay_json_append(keys, json_string_value(item));
	if (json_array_size(keys) == 0)
		assay_json_append(keys, "default");
	return keys;
}

bool
compose_network_is_closed(const json_t *network)
{
	const json_t *external = json_object_get(network, "external");

	return assay_json_true(network, "internal") &&
	       (external == NULL || json_is_false(external)) &&
	       g_strv_contains(ASSAY_LIST("bridge", "overlay"),
			       assay_json_string_or(network, "driver", "bridge"));
}

json_t *
compose_joined_services(const json_t *file)
{
	json_t *joined = json_object();
	const char *key;
	json_t *service;

	json_object_foreach (json_object_get(file, "services"), key, service)
		if (g_str_has_prefix(assay_json_string_or(service, "pid", ""), "service:"))
			json_object_set_new(joined, assay_json_string(service, "pid") + 8,
					    json_true());
	return joined;
}

bool
compose_is_replicated(const json_t *service)
{
	return json_number_value(json_object_get(service, "scale")) > 1 ||
	       json_number_value(assay_json_at(service, "/deploy/replicas")) > 1;
}

/* Options can keep the members of a network from each other. */
static bool
connects_its_members(const json_t *network)
{
	return assay_field_is_empty(json_object_get(network, "driver_opts")) &&
	       assay_field_is_empty(json_object_get(network, "external"));
}

json_t *
compose_neighbours(const json_t *file)
{
	json_auto_t *members = json_object();
	json_t *neighbours = json_object();
	const char *key;
	json_t *value;

	json_object_foreach (json_object_get(file, "services"), key, value) {
		if (json_object_get(value, "network_mode") != NULL || compose_is_partial(value))
			continue;

		json_auto_t *networks = compose_network_keys(value);

		assay_json_each (network, networks)
			for (int i = 0; i <= compose_is_replicated(value); i++)
				assay_json_append(assay_json_ensure(members,
								    json_string_value(network),
								    json_array),
						  key);
	}
	json_object_foreach (members, key, value) {
		if (json_array_size(value) < 2 ||
		    !connects_its_members(json_object_get(json_object_get(file, "networks"), key)))
			continue;
		assay_json_each (member, value)
			json_object_set_new(
				neighbours, json_string_value(member),
				assay_json_format(
					"a container of the service %.200s on the network %.200s",
					json_string_value(json_array_get(value, member_index == 0)),
					key));
	}
	return neighbours;
}

#define FOLDER "a mount of"

/* Services, and the networks, volumes, folders and namespaces that join them, by a phrase for each.
 */
struct graph {
	json_t *members;  /* of each thing that is shared */
	json_t *channels; /* of each service */
	json_t *pending;  /* services that lead out, and whose peers are still to be found */
	json_t *written;  /* folders in which some service could make a socket */
};

static void
join(struct graph *graph, const char *service, const char *kind, const char *name)
{
	g_autofree char *channel = g_strdup_printf("%s %.200s", kind, name);

	assay_json_append(assay_json_ensure(graph->members, channel, json_array), service);
	assay_json_append(assay_json_ensure(graph->channels, service, json_array), channel);
}

static void
join_folder(struct graph *graph, const char *service, const struct engine_bind *bind)
{
	g_autofree char *path = g_canonicalize_filename(bind->source, "/");
	const char *name = path + (*bind->source != '/' && path[1] != '\0');
	g_autofree char *channel = g_strdup_printf("%s %.200s", FOLDER, name);

	join(graph, service, FOLDER, name);
	if (!bind->read_only)
		json_object_set_new(graph->written, channel, json_true());
}

/* Returns whether one of the volumes is a place of the host that may hold a socket. */
static bool
join_volumes(struct graph *graph, const char *key, const json_t *service)
{
	bool reaches_host = false;

	assay_json_each (entry, json_object_get(service, "volumes")) {
		engine_autobind struct engine_bind bind =
			engine_bind_parse(json_is_string(entry) ? json_string_value(entry) : "");

		if (!json_is_string(entry)) {
			bind.source = assay_json_string(entry, "source");
			bind.named = !assay_json_is(entry, "type", "bind");
			bind.read_only = assay_json_true(entry, "read_only");
		}
		if (bind.source != NULL && bind.named) {
			join(graph, key, "the volume", bind.source);
		} else if (bind.source != NULL) {
			reaches_host |= *bind.source != '.' || strstr(bind.source, "..") != NULL;
			join_folder(graph, key, &bind);
		}
	}
	assay_json_each (entry, json_object_get(service, "volumes_from")) {
		const char *from = json_is_string(entry) ? json_string_value(entry) : "";
		g_autofree char *name = g_strndup(from, strcspn(from, ":"));

		join(graph, key, "a namespace or the volumes of", name);
		reaches_host |= strcmp(name, "container") == 0;
	}
	return reaches_host;
}

/* Returns whether the service has a route of its own, or may have. */
static bool
join_service(struct graph *graph, const char *key, const json_t *service, const json_t *file)
{
	const char *mode = assay_json_string(service, "network_mode");
	json_auto_t *networks = mode ? NULL : compose_network_keys(service);
	bool open = join_volumes(graph, key, service) ||
		    (mode && strcmp(mode, "none") != 0 && !g_str_has_prefix(mode, "service:")) ||
		    assay_json_is(service, "pid", "host");

	join(graph, key, "a namespace or the volumes of", key);
	for (const char *const *name = ASSAY_LIST("network_mode", "pid", "ipc"); *name; name++)
		if (g_str_has_prefix(assay_json_string_or(service, *name, ""), "service:"))
			join(graph, key, "a namespace or the volumes of",
			     assay_json_string(service, *name) + 8);
	for (const char *const *name = ASSAY_LIST("privileged", "cap_add", "devices",
						  "use_api_socket", "provider", "models");
	     *name; name++)
		open |= !assay_field_is_empty(json_object_get(service, *name));
	assay_json_each (network, networks) {
		join(graph, key, "the network", json_string_value(network));
		open |= !compose_network_is_closed(json_object_get(
			json_object_get(file, "networks"), json_string_value(network)));
	}
	return open;
}

static void
spread(struct graph *graph, const char *channel, const char *from, json_t *ways)
{
	json_auto_t *members = json_incref(json_object_get(graph->members, channel));

	if (g_str_has_prefix(channel, FOLDER) && json_object_get(graph->written, channel) == NULL)
		return;
	json_object_del(graph->members, channel);
	assay_json_each (member, members) {
		const char *key = json_string_value(member);

		if (strcmp(key, from) == 0 || json_object_get(ways, key) != NULL)
			continue;
		json_object_set_new(ways, key, assay_json_format("%s with %.200s", channel, from));
		json_array_append(graph->pending, member);
	}
}

json_t *
compose_ways_out(const json_t *file)
{
	json_auto_t *members = json_object();
	json_auto_t *channels = json_object();
	json_auto_t *pending = json_array();
	json_auto_t *written = json_object();
	struct graph graph = { members, channels, pending, written };
	const char *stranger = json_object_get(file, "include") ? "an included service" : NULL;
	json_t *ways = json_object();
	const char *key;
	json_t *service;

	json_object_foreach (json_object_get(file, "services"), key, service) {
		if (join_service(&graph, key, service, file))
			assay_json_append(pending, key);
		if (compose_is_partial(service) ||
		    compose_has_variable(json_object_get(service, "networks")))
			stranger = key;
	}
	assay_json_each (open, pending)
		assay_json_each (channel, json_object_get(channels, json_string_value(open)))
			spread(&graph, json_string_value(channel), json_string_value(open), ways);

	/* A service that is not all there may be on any network, and have any volume. */
	json_auto_t *remaining = stranger ? json_copy(members) : NULL;

	json_object_foreach (remaining, key, service)
		if (g_str_has_prefix(key, "the "))
			spread(&graph, key, stranger, ways);
	return ways;
}
