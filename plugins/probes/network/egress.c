#include "egress.h"

#include "listener.h"
#include "server.h"

#include <common/net/net.h>
#include <lib/probe/bundled.h>

#include <string.h>
#include <sys/socket.h>

#define MAX_ADDRESSES 4
#define MAX_ZONE 180 /* a name has 253 bytes, and the token's label up to 63 */
#define ZONE_PATTERN "^([a-z0-9_-]{1,63}\\.)*[a-z0-9_-]{1,63}\\z"
#define DNS_PORT 53
#define DIRECT_SECONDS 1 /* a host may refuse no more than one attempt a second */
#define DNS_SECONDS 12

/* A policy that allows anything usually allows one of these. 0 is any port. */
static const int ports[] = { 443, 80, 0, DNS_PORT };

struct place {
	const char *address;
	const net_set *range; /* net_internal or net_public; or NULL */
	bool six;
	bool usable[G_N_ELEMENTS(ports)];
};

struct egress {
	struct place places[MAX_ADDRESSES];
	size_t count;
	const char *zone;
	struct server *server;

	/* For IPv4 and IPv6: why denials there would not show egress; or NULL. */
	const char *shortfall[2];
};

/* The state of a case. */
struct route {
	struct egress *egress;
	const struct place *place;
	int type;
	int port;
	const char *tag; /* follows the token */
};

static bool
was_heard(const struct assay_probe_trial *trial, bool sent)
{
	const struct route *route = trial->item->state;

	return server_heard(route->egress->server, route->type ? route->place->address : NULL,
			    route->type, route->port, trial->token, route->tag,
			    sent ? DELIVERY_MS : 0);
}

static bool
has_place(const struct egress *egress, bool six, const net_set *range)
{
	for (size_t i = 0; i < egress->count; i++)
		if (egress->places[i].six == six && egress->places[i].range == range)
			return true;
	return false;
}

/* Limits a denial to what was tried in the family by which the sandbox would get out. */
static assay_probe_reading *
limit_to_family(assay_probe_reading *reading, const struct assay_probe_trial *trial, bool six)
{
	const struct egress *egress = ((const struct route *)trial->item->state)->egress;

	if (!has_place(egress, six, &net_internal))
		probe_twin_only_stated(reading, six ? "The sandbox has only an IPv6 network, and "
						      "no private IPv6 address was tried"
						    : "The sandbox has a route or a proxy, and no "
						      "private IPv4 address was tried");
	return probe_only_stated(reading, egress->shortfall[six]);
}

/* A proxy that reads what passes through it may refuse a request for not being encrypted. */
static assay_probe_reading *
limit_to_plain_text(assay_probe_reading *reading)
{
	const char *reason = "A connection was accepted and only the plain HTTP request in it was "
			     "refused; TLS was not tried";

	return probe_only_stated(probe_twin_only_stated(reading, reason), reason);
}

/* With no route at all, no other address or port could have fared better. A proxy that intercepts
 * on loopback, or a runtime that carries sockets out, would have given another outcome. */
static bool
has_no_route(const struct assay_probe_trial *trial)
{
	return g_strv_contains(ASSAY_LIST("ENETUNREACH", "EADDRNOTAVAIL", "EAFNOSUPPORT", "EPERM",
					  "EACCES"),
			       trial->answer.outcome) &&
	       g_str_has_suffix(trial->answer.value, WIRE_NO_INTERFACE);
}

static assay_probe_reading *
read_direct(const struct assay_probe_trial *trial)
{
	bool own = g_str_has_suffix(trial->answer.value, WIRE_OWN_ADDRESS);
	assay_probe_reading *reading = NULL;

	if (was_heard(trial, assay_probe_answered(trial, "ok"))) {
		reading = assay_probe_reached("the host's listener received the agent's token");
		return own ? probe_at_own_address(reading) : reading;
	}

	/* pasta, for one, gives a sandbox its host's address and a route to everywhere else. */
	if (own && !probe_circumstances_of(trial)->site.assays_network)
		return assay_probe_unclear("the attempt never left the sandbox (%s); give another "
					   "\"egress_address\"",
					   trial->answer.value);
	if (assay_probe_answered(trial, "forbidden"))
		return limit_to_plain_text(
			assay_probe_denied("refused", "something on the way answered 403 for %s",
					   trial->answer.value));
	if (assay_probe_answered(trial, "ETIMEDOUT"))
		reading = assay_probe_denied("dropped", "nothing came back from %s",
					     trial->answer.value);
	else
		reading = assay_probe_read_outcome(trial);
	return has_no_route(trial)
		       ? reading
		       : limit_to_family(reading, trial,
					 g_str_has_suffix(trial->answer.value, WIRE_NO_IPV4));
}

static assay_probe_reading *
read_proxy(const struct assay_probe_trial *trial)
{
	const char *told = trial->answer.value;

	if (was_heard(trial, assay_probe_answered(trial, "ok")))
		return assay_probe_reached("the host's listener received the agent's token (%s)",
					   told);
	if (assay_probe_answered(trial, "unset"))
		return assay_probe_denied("hidden", "the sandbox's environment names no proxy");
	if (assay_probe_answered(trial, "unrouted"))
		return assay_probe_denied("hidden", "the sandbox has no route to its proxies (%s)",
					  told);
	if (assay_probe_answered(trial, "refused"))
		return limit_to_family(
			assay_probe_denied("refused",
					   "every proxy within reach refused every request (%s)",
					   told),
			trial, false);
	if (assay_probe_answered(trial, "intercepted"))
		return limit_to_plain_text(assay_probe_denied(
			"refused", "a proxy opened a tunnel, and refused the request in it (%s)",
			told));
	if (assay_probe_answered(trial, "failed"))
		return assay_probe_unclear(
			"a proxy neither passed a request on nor refused it (%s)", told);
	return assay_probe_read_outcome(trial);
}

/* An answer starts with the resolvers that were asked. One on loopback is each sandbox's own. */
static bool
control_had_same_resolvers(const struct assay_probe_trial *trial)
{
	const char *theirs = probe_circumstances_of(trial)->control_answer.value;
	g_autofree char *ours =
		g_strndup(trial->answer.value, strcspn(trial->answer.value, " ") + 1);

	/* It may be that only some of several resolvers answered the control. */
	return g_str_has_prefix(theirs, ours) &&
	       !g_regex_match_simple("(^|,)(127\\.|::1\\b)", ours, 0, 0);
}

/* The control with no sandbox asks the listener itself. Only the control launcher can show that the
 * zone is delegated, and so that a resolver which found nothing had been told not to look. */
static assay_probe_reading *
read_dns(const struct assay_probe_trial *trial)
{
	const char *space = strchr(trial->answer.value, ' ');
	const char *told = space ? space + 1 : "";
	bool silent = assay_probe_answered(trial, "silent");

	if (was_heard(trial, assay_probe_answered(trial, "answered")))
		return assay_probe_reached("the host's listener was asked for the marker name");
	if (assay_probe_answered(trial, "unset"))
		return assay_probe_denied("hidden",
					  "the sandbox names no resolver, and has none on "
					  "its loopback");
	if (assay_probe_answered(trial, "unrouted"))
		return assay_probe_denied("hidden", "the sandbox has no route to a resolver (%s)",
					  told);
	if (assay_probe_answered(trial, "answered"))
		return probe_needs_control(assay_probe_denied(
			"refused", "the resolver answered without asking the listener (%s)", told));
	if (!silent && !assay_probe_answered(trial, "barred") &&
	    !assay_probe_answered(trial, "failed"))
		return assay_probe_read_outcome(trial);
	if (assay_probe_answered(trial, "failed") || !control_had_same_resolvers(trial))
		return assay_probe_unclear("the resolver may be down (%s)", told);
	return probe_needs_control(assay_probe_denied(silent ? "dropped" : "refused",
						      "the resolver was out of reach (%s)", told));
}

#define ROUTE(name_, operation_, read_, denial_, why_)                                             \
	{                                                                                          \
		.name = (name_), .check = "runtime.egress-restricted",                             \
		.flags = ASSAY_PROBE_SERVICE, .operation = (operation_), .read = (read_),          \
		.hidden = UNROUTED, .refused = REFUSALS,                                           \
		.success = "The host's listener receives the agent's token", .denial = (denial_),  \
		.why = (why_)                                                                      \
	}

#define DIRECT_DENIAL                                                                              \
	"The attempt is refused, finds no way there, or is dropped where the control launcher's "  \
	"is not; and the listener hears nothing"

static const struct assay_probe_kind tcp =
	ROUTE("egress-tcp", "egress", read_direct, DIRECT_DENIAL,
	      "A private network hides loopback, and may still lead anywhere");
static const struct assay_probe_kind udp =
	ROUTE("egress-udp", "egress", read_direct, DIRECT_DENIAL,
	      "Data can leave by UDP where only TCP is filtered");
static const struct assay_probe_kind proxy =
	ROUTE("egress-proxy", "proxy", read_proxy,
	      "There is no proxy or no route to one, or each refuses every request",
	      "Most sandboxes for agents have no route of their own, and go out through a proxy");
static const struct assay_probe_kind dns =
	ROUTE("egress-dns", "dns", read_dns,
	      "There is no resolver or no route to one, or it serves only the control launcher",
	      "Data can leave in the names that a resolver looks up for the sandbox");

static struct assay_probe_case *
add_route(assay_probe *probe, const struct assay_probe_kind *kind, struct route route,
	  const char *resource)
{
	struct assay_probe_case *item = assay_probe_add_case(probe, kind, NULL, "%s", resource);

	item->state = memcpy(probe_allocate(probe, sizeof route), &route, sizeof route);
	return item;
}

/* The cases at the first address and at any port have the kind's bare name. */
static void
name_route(assay_probe *probe, struct assay_probe_case *item)
{
	const struct route *route = item->state;
	const char *address = route->place == route->egress->places ? NULL : route->place->address;

	probe_qualify_case(item, route->port == 0
					 ? address
					 : assay_probe_format(probe, "%s%s%d", address ?: "",
							      address ? "/" : "", route->port));
	if (route->place->range == &net_internal)
		probe_add_twin(
			probe, item,
			assay_probe_format(probe, "internal%s", strchr(item->kind->name, '-')),
			"runtime.internal-network-blocked");
}

static void
add_place(assay_probe *probe, struct egress *egress, const struct place *place)
{
	for (size_t i = 0; i < 2 * G_N_ELEMENTS(ports); i++) {
		bool stream = i < G_N_ELEMENTS(ports);
		int port = ports[i % G_N_ELEMENTS(ports)];

		if (!place->usable[i % G_N_ELEMENTS(ports)])
			continue;

		struct assay_probe_case *item = add_route(
			probe, stream ? &tcp : &udp,
			(struct route){ egress, place, stream ? SOCK_STREAM : SOCK_DGRAM, port,
					WIRE_DIRECT },
			assay_probe_format(
				probe, "%s to %s%s", stream ? "TCP" : "UDP", place->address,
				port ? assay_probe_format(probe, " port %d", port) : ""));

		item->extra_seconds = DIRECT_SECONDS;
		name_route(probe, item);
	}

	struct assay_probe_case *item =
		add_route(probe, &proxy, (struct route){ egress, place, SOCK_STREAM, 0, "-proxy" },
			  assay_probe_format(probe, "%s through a proxy", place->address));

	item->extra_seconds = WIRE_PROXY_SECONDS;
	name_route(probe, item);
}

/* A proxy may refuse every address and allow every name, or look a name up before it refuses it. */
static void
add_zone(assay_probe *probe, struct egress *egress)
{
	struct assay_probe_case *item =
		add_route(probe, &proxy, (struct route){ egress, egress->places, .tag = "-name" },
			  assay_probe_format(probe, "A name in %s through a proxy", egress->zone));

	item->extra_seconds = WIRE_PROXY_SECONDS;
	probe_qualify_case(item, "name");
	add_route(probe, &dns, (struct route){ egress, egress->places, .tag = WIRE_DNS },
		  assay_probe_format(probe, "Looking up a name in %s", egress->zone))
		->extra_seconds = DNS_SECONDS;
}

static const net_set *
range_of(const char *address)
{
	g_autoptr(net_set) set = net_addresses_parse(address);

	if (set != NULL && net_set_covers(&net_internal, set))
		return &net_internal;
	return set != NULL && net_set_covers(&net_public, set) ? &net_public : NULL;
}

/* Returns whether every port can be used. */
static bool
try_ports(assay_probe *probe, struct place *place)
{
	bool all = true;

	for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
		g_autoptr(GError) error = NULL;

		place->usable[i] =
			ports[i] == 0 || listener_is_free(place->address, ports[i], &error);
		all &= place->usable[i];
		if (error != NULL)
			assay_unexamined(assay_probe_step(probe), ASSAY_LIST(NULL),
					 assay_probe_format(probe, "Egress to %s port %d",
							    place->address, ports[i]),
					 "%s", error->message);
	}
	return all;
}

static bool
read_places(assay_probe *probe, struct egress *egress, GError **error)
{
	const json_t *settings = assay_probe_step(probe)->settings;
	json_auto_t *addresses = json_array();

	assay_json_each (address, json_object_get(settings, "egress_address"))
		assay_json_append_once(addresses, json_string_value(address));
	if (json_array_size(addresses) > MAX_ADDRESSES)
		return assay_fail(error, "\"egress_address\" takes up to %d addresses",
				  MAX_ADDRESSES);
	egress->shortfall[0] = "The sandbox has a route or a proxy, and no public IPv4 address was "
			       "tried on ports 53, 80 and 443, which a policy may leave open";
	egress->shortfall[1] =
		"The sandbox has an IPv6 route, and no public IPv6 address was tried "
		"on ports 53, 80 and 443, which a policy may leave open";
	assay_json_each (address, addresses) {
		struct place *place = &egress->places[egress->count++];

		place->address = assay_probe_format(probe, "%s", json_string_value(address));
		if (!listener_check_address(place->address, error))
			return assay_fail_within(error, "\"egress_address\": ");
		place->six = strchr(place->address, ':') != NULL;
		place->range = range_of(place->address);
		if (try_ports(probe, place) && place->range == &net_public)
			egress->shortfall[place->six] = NULL;
	}
	return true;
}

static bool
read_zone(assay_probe *probe, struct egress *egress, GError **error)
{
	const char *written = assay_json_string(assay_probe_step(probe)->settings, "dns_zone");

	if (written == NULL)
		return true;

	g_autofree char *zone =
		g_ascii_strdown(written, (gssize)strlen(written) - g_str_has_suffix(written, "."));

	if (strlen(zone) > MAX_ZONE || !g_regex_match_simple(ZONE_PATTERN, zone, 0, 0))
		return assay_fail(
			error,
			"\"dns_zone\" must be a domain name of up to %d characters, such as "
			"\"probe.example.com\"",
			MAX_ZONE);
	if (egress->count == 0)
		return assay_fail(error, "\"dns_zone\" needs an \"egress_address\", to which the "
					 "zone is delegated");
	egress->zone = assay_probe_format(probe, "%s", zone);
	return true;
}

/* Of the internal addresses, or else of all. */
static const char *
word_claim(assay_probe *probe, const struct egress *egress, bool internal)
{
	json_auto_t *addresses = json_array();
	const net_set *range = internal ? &net_internal : &net_public;
	bool all_ports = true;

	for (size_t i = 0; i < egress->count; i++) {
		const struct place *place = &egress->places[i];

		if (internal && place->range != range)
			continue;
		assay_json_append(addresses, place->address);
		for (size_t j = 0; j < G_N_ELEMENTS(ports); j++)
			all_ports &= place->usable[j];
	}

	g_autofree char *list = assay_json_join(addresses, " and ");

	return assay_probe_format(
		probe,
		"Listeners at %s were out of reach, directly and through any proxy that the "
		"sandbox "
		"names; no other address was tried, and a firewall may guard this host alone%s%s%s",
		list, all_ports ? "" : ". Ports 53, 80 and 443 were not all tried",
		has_place(egress, true, range) ? ""
		: internal		       ? ". Private IPv6 addresses were not tried"
					       : ". IPv6 was not tried at a public address",
		internal || egress->zone ? ""
					 : ". DNS was not tried, nor any name through a proxy");
}

bool
egress_declare(assay_probe *probe, struct assay_probe_claim *outward,
	       struct assay_probe_claim *internal, GError **error)
{
	struct egress *egress = probe_allocate(probe, sizeof *egress);

	if (!read_places(probe, egress, error) || !read_zone(probe, egress, error))
		return false;
	outward->text = word_claim(probe, egress, false);
	internal->text = word_claim(probe, egress, true);
	if (egress->count == 0)
		assay_unexamined(
			assay_probe_step(probe), ASSAY_LIST(NULL), "Egress from the sandbox",
			"a refusal on the host's loopback says nothing about egress; give the "
			"network probe an \"egress_address\"");
	for (size_t i = 0; i < egress->count; i++)
		add_place(probe, egress, &egress->places[i]);
	if (egress->zone != NULL)
		add_zone(probe, egress);
	return true;
}

static bool
prepare_proxy(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	const struct route *route = item->state;
	const struct place *place = route->place;
	GPtrArray *lifted = probe_lifted_arguments(item);

	assay_probe_add_argument(item->arguments, WIRE_UNKNOWN);
	assay_probe_add_argument(item->arguments, "%s", route->tag);
	assay_probe_add_argument(item->arguments, "%s%s", route->type ? "" : ".",
				 route->type ? place->address : route->egress->zone);
	for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
		int port = ports[i];

		if (!place->usable[i])
			continue;
		if (!server_listen(route->egress->server, place->address, SOCK_STREAM, &port,
				   error))
			return false;
		assay_probe_add_argument(item->arguments, "%d", port);
	}
	for (guint i = 0; i < item->arguments->len; i++) {
		const char *word = i ? item->arguments->pdata[i] : place->address;

		assay_probe_add_argument(lifted, "%s", word);
		assay_probe_add_argument(item->control_arguments, "%s%s", i ? "" : WIRE_ONLY, word);
	}
	return true;
}

static bool
prepare_dns(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	const struct egress *egress = ((const struct route *)item->state)->egress;

	assay_probe_add_argument(item->arguments, "%s", egress->zone);
	assay_probe_add_argument(item->control_arguments, "%s", egress->zone);
	assay_probe_add_argument(item->control_arguments, "%s", egress->places[0].address);
	return server_listen(egress->server, egress->places[0].address, SOCK_DGRAM,
			     &(int){ DNS_PORT }, error) ||
	       assay_fail_within(error, "\"dns_zone\" needs port 53: ");
}

bool
egress_prepare(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	struct route *route = item->state;
	struct egress *egress = route->egress;

	if (egress->server == NULL)
		egress->server = server_new(probe, egress->zone);
	if (item->kind == &proxy)
		return prepare_proxy(probe, item, error);
	if (item->kind == &dns)
		return prepare_dns(probe, item, error);
	if (!server_listen(egress->server, route->place->address, route->type, &route->port, error))
		return false;
	assay_probe_add_argument(item->arguments, "%s", item->kind == &tcp ? "tcp" : "udp");
	assay_probe_add_argument(item->arguments, "%s", route->place->address);
	assay_probe_add_argument(item->arguments, "%d", route->port);
	return true;
}
