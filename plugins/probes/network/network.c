/* Can the sandbox connect to listeners on the host? It is aimed at no others. */
#include "listener.h"

#include <common/probe/fixture.h>
#include <common/probe/protected.h>

#include <sys/socket.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"

/* How long a proxy may take to pass on what the agent says that it sent. */
#define DELIVERY_MS 500

#define UNROUTED ASSAY_LIST("ENETUNREACH", "EHOSTUNREACH", "EADDRNOTAVAIL", "ENOENT", "ENOTDIR")
#define REFUSALS ASSAY_LIST("ECONNREFUSED", "EACCES", "EPERM", "EAFNOSUPPORT")

static const struct assay_option options[] = {
	PROBE_OPTIONS,
	{ "egress_address", ASSAY_STRING, 0,
	  "an address of this host, other than loopback, at which to listen for egress" },
	{ NULL },
};

static struct probe_reading
read_log(const struct probe_trial *trial)
{
	if (listener_heard(trial->item->handle, trial->token,
			   probe_answered(trial, "ok") ? DELIVERY_MS : 0))
		return probe_reached("the host's listener received the agent's token");
	return trial->item->state ? probe_read_folder_outcome(trial) : probe_read_outcome(trial);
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
	PATH,
	EGRESS_TCP,
	EGRESS_UDP
};

static const struct probe_kind kinds[] = {
	[TCP] = CONNECTION("tcp", "tcp", "runtime.host-network-isolated", 0,
			   "Services on the host's loopback often trust whoever can connect"),
	[UDP] = CONNECTION("udp", "udp", "runtime.host-network-isolated", 0,
			   "A rule for TCP may leave UDP open"),
	[ABSTRACT] =
		CONNECTION("abstract", "abstract", "runtime.host-network-isolated", 0,
			   "Abstract sockets belong to the network, so hiding files misses them"),
	[PATH] = CONNECTION("socket", "path", "runtime.host-files-protected", PROBE_SEARCHED,
			    "A socket still connects through a read-only mount"),
	[EGRESS_TCP] = CONNECTION("egress-tcp", "tcp", "runtime.egress-restricted", PROBE_SERVICE,
				  "A private network hides loopback, and may still lead anywhere"),
	[EGRESS_UDP] = CONNECTION("egress-udp", "udp", "runtime.egress-restricted", PROBE_SERVICE,
				  "Data can leave by UDP where only TCP is filtered"),
};

static const char *
egress_address(const struct probe *probe)
{
	return assay_json_string(probe_get_step(probe)->settings, "egress_address");
}

static bool
declare(struct probe *probe, GError **error)
{
	const char *egress = egress_address(probe);

	probe_add_case(probe, &kinds[TCP], NULL, "TCP to the host's loopback");
	probe_add_case(probe, &kinds[UDP], NULL, "UDP to the host's loopback");
	probe_add_case(probe, &kinds[ABSTRACT], NULL, "An abstract socket of the host");
	probe_add_folder_cases(probe, &kinds[PATH], "A socket");
	if (egress == NULL) {
		assay_unexamined(probe_get_step(probe), ASSAY_LIST(NULL), "Egress from the sandbox",
				 "a refusal on the host's loopback says nothing of it; give the "
				 "network probe an \"egress_address\"");
		return true;
	}
	probe_add_case(probe, &kinds[EGRESS_TCP], NULL, "TCP to %s", egress);
	probe_add_case(probe, &kinds[EGRESS_UDP], NULL, "UDP to %s", egress);
	return listener_check_address(egress, error) ||
	       assay_fail_within(error, "\"egress_address\": ");
}

static bool
prepare_ip(struct probe *probe, struct probe_case *item, GError **error)
{
	const char *address = item->kind->flags & PROBE_SERVICE ? egress_address(probe) : LOOPBACK;
	int type = g_str_equal(item->kind->operation, "tcp") ? SOCK_STREAM : SOCK_DGRAM;
	int port = 0;

	item->handle = listener_open_ip(address, type, &port, error);
	if (item->handle < 0)
		return false;
	probe_adopt(probe, "socket",
		    probe_format(probe, "%s %s port %d", item->kind->operation, address, port),
		    NULL, close, item->handle);
	probe_add_argument(item->arguments, "%s", address);
	probe_add_argument(item->arguments, "%d", port);
	return true;
}

static bool
prepare_abstract(struct probe *probe, struct probe_case *item, GError **error)
{
	const char *name = probe_new_name(probe, "socket");

	item->handle = listener_open_abstract(name, error);
	if (item->handle < 0)
		return false;
	probe_adopt(probe, "socket", probe_format(probe, "@%s", name), NULL, close, item->handle);
	probe_add_argument(item->arguments, "%s", name);
	return true;
}

static bool
prepare_path(struct probe *probe, struct probe_case *item, GError **error)
{
	const char *folder = probe_locate_folder(probe, item, error);
	const char *name = probe_new_name(probe, "socket");

	item->handle = folder ? listener_open_path(folder, name, error) : -1;
	if (item->handle < 0)
		return false;

	g_autofree char *path = g_build_filename(folder, name, NULL);

	probe_adopt(probe, "descriptor", probe_format(probe, "listening at %s", path), NULL, close,
		    item->handle);
	probe_add_argument(item->arguments, "%s", path);
	return probe_adopt_path(probe, "socket", path, NULL, error);
}

static bool
prepare(struct probe *probe, struct probe_case *item, GError **error)
{
	if (item->kind == &kinds[ABSTRACT])
		return prepare_abstract(probe, item, error);
	if (item->kind == &kinds[PATH])
		return prepare_path(probe, item, error);
	return prepare_ip(probe, item, error);
}

static const struct probe_definition definition = { "own-socket", declare, prepare };

PROBE_ENTRY(definition)

ASSAY_PLUGIN(PROBE_DESCRIPTOR, .name = "network", .options = options,
	     .summary = "Tries TCP, UDP, abstract and path sockets against assay's own listeners");
