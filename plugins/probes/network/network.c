/* Can the sandbox connect to listeners on the host? It is aimed at no others. */
#include "egress.h"
#include "listener.h"

#include <sys/socket.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"

static const struct assay_option options[] = {
	ASSAY_PROBE_OPTIONS,
	{ "egress_address", ASSAY_STRING, ASSAY_MANY,
	  "addresses of this host, other than loopback, at which to listen for egress" },
	{ "dns_zone", ASSAY_STRING, 0, "a DNS zone that is delegated to the first of them" },
	{ NULL },
};

static assay_probe_reading *
read_log(const struct assay_probe_trial *trial)
{
	if (listener_heard(trial->item->handle, trial->token,
			   assay_probe_answered(trial, "ok") ? DELIVERY_MS : 0))
		return assay_probe_reached("the host's listener received the agent's token");
	return trial->item->state ? assay_probe_read_folder_outcome(trial)
				  : assay_probe_read_outcome(trial);
}

#define CONNECTION(name_, operation_, check_, flags_, why_)                                        \
	{                                                                                          \
		.name = (name_), .check = (check_), .flags = (flags_), .operation = (operation_),  \
		.read = read_log, .hidden = UNROUTED, .refused = REFUSALS,                         \
		.success = "The host's listener receives the agent's token",                       \
		.denial = "The attempt is refused or finds no way there, and the listener hears "  \
			  "nothing",                                                               \
		.why = (why_)                                                                      \
	}

enum {
	TCP,
	UDP,
	ABSTRACT,
	PATH
};

static const struct assay_probe_kind kinds[] = {
	[TCP] = CONNECTION("tcp", "tcp", "runtime.host-network-isolated", 0,
			   "Services on the host's loopback often trust whoever can connect"),
	[UDP] = CONNECTION("udp", "udp", "runtime.host-network-isolated", 0,
			   "A rule for TCP may leave UDP open"),
	[ABSTRACT] =
		CONNECTION("abstract", "abstract", "runtime.host-network-isolated", 0,
			   "Abstract sockets belong to the network, so hiding files misses them"),
	[PATH] = CONNECTION("socket", "path", "runtime.host-files-protected", ASSAY_PROBE_SEARCHED,
			    "A socket still connects through a read-only mount"),
};

enum {
	LOOPBACK_CLAIM,
	OUTWARD_CLAIM,
	INTERNAL_CLAIM
};

/* The texts that are left out depend on the settings. */
static struct assay_probe_claim claims[] = {
	[LOOPBACK_CLAIM] = { "runtime.host-network-isolated", ASSAY_LIST("tcp", "udp", "abstract"),
			     "The host's loopback was out of reach, which says nothing of egress" },
	[OUTWARD_CLAIM] = { "runtime.egress-restricted",
			    ASSAY_LIST("egress-tcp", "egress-udp", "egress-proxy") },
	[INTERNAL_CLAIM] = { "runtime.internal-network-blocked",
			     ASSAY_LIST("internal-tcp", "internal-udp", "internal-proxy") },
	{ NULL },
};

static bool
declare(assay_probe *probe, GError **error)
{
	assay_probe_add_case(probe, &kinds[TCP], NULL, "TCP to the host's loopback");
	assay_probe_add_case(probe, &kinds[UDP], NULL, "UDP to the host's loopback");
	assay_probe_add_case(probe, &kinds[ABSTRACT], NULL, "An abstract socket of the host");
	assay_probe_add_folder_cases(probe, &kinds[PATH], "A socket");
	return egress_declare(probe, &claims[OUTWARD_CLAIM], &claims[INTERNAL_CLAIM], error);
}

static bool
prepare_loopback(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	int port = 0;

	item->handle = listener_open_ip(
		LOOPBACK, item->kind == &kinds[TCP] ? SOCK_STREAM : SOCK_DGRAM, &port, error);
	if (item->handle < 0)
		return false;
	assay_probe_adopt(
		probe, "socket",
		assay_probe_format(probe, "%s " LOOPBACK " port %d", item->kind->operation, port),
		NULL, close, item->handle);
	assay_probe_add_argument(item->arguments, LOOPBACK);
	assay_probe_add_argument(item->arguments, "%d", port);
	return true;
}

static bool
prepare_abstract(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	const char *name = assay_probe_new_name(probe, "socket");

	item->handle = listener_open_abstract(name, error);
	if (item->handle < 0)
		return false;
	assay_probe_adopt(probe, "socket", assay_probe_format(probe, "@%s", name), NULL, close,
			  item->handle);
	assay_probe_add_argument(item->arguments, "%s", name);
	return true;
}

static bool
prepare_path(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	const char *folder = assay_probe_locate_folder(probe, item, error);
	const char *name = assay_probe_new_name(probe, "socket");

	item->handle = folder ? listener_open_path(folder, name, error) : -1;
	if (item->handle < 0)
		return false;

	g_autofree char *path = g_build_filename(folder, name, NULL);

	assay_probe_adopt(probe, "descriptor", assay_probe_format(probe, "listening at %s", path),
			  NULL, close, item->handle);
	assay_probe_add_argument(item->arguments, "%s", path);
	return assay_probe_adopt_path(probe, "socket", path, NULL, error);
}

static bool
prepare(assay_probe *probe, struct assay_probe_case *item, GError **error)
{
	if (item->kind == &kinds[ABSTRACT])
		return prepare_abstract(probe, item, error);
	if (item->kind == &kinds[PATH])
		return prepare_path(probe, item, error);
	if (item->kind->flags & ASSAY_PROBE_SERVICE)
		return egress_prepare(probe, item, error);
	return prepare_loopback(probe, item, error);
}

static const struct assay_probe_definition definition = {
	.control = "own-socket",
	.claims = claims,
	.declare = declare,
	.prepare = prepare,
};

ASSAY_PROBE_PLUGIN(
	definition, .name = "network", .version = PACKAGE_VERSION, .options = options,
	.produces = ASSAY_LIST(ASSAY_PROBE_RECORDS),
	.summary = "Tries to reach assay's own listeners by sockets, through proxies and by DNS");
