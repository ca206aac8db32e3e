#include "nsjail-network.h"

#include "protobuf-fields.h"
#include <common/net/net.h>

#include <string.h>

#define EVERYWHERE(ipv6) ((ipv6) ? "::/0" : "0.0.0.0/0")

static const struct assay_field_rule pasta_fields[] = {
	ASSAY_FIELD_READ("nat", "enable_tcp", "enable_udp", "enable_icmp", "ip4_enabled",
			 "ip6_enabled", "map_gw", "tcp_map_out", "udp_map_out"),
	ASSAY_FIELD_IRRELEVANT("They say how it learns of its addresses and resolver", "mask4",
			       "mask6", "enable_ip4_dhcp", "enable_ip6_dhcp", "enable_ip6_ra",
			       "enable_dns", "dns_forward"),
	ASSAY_FIELD_IRRELEVANT("They let connections in, not out", "tcp_map_in", "udp_map_in"),
	{ NULL },
};

static const struct assay_field_rule rule_fields[] = {
	ASSAY_FIELD_READ("direction", "action", "proto", "src_ip", "sport", "dst_ip", "dport",
			 "dport_end", "redirect_ip", "redirect_port"),
	ASSAY_FIELD_IRRELEVANT("It counts only with sport", "sport_end"),
	{ NULL },
};

const struct assay_field_rule nsjail_user_net_fields[] = {
	ASSAY_FIELD_READ("backend"),
	ASSAY_FIELD_PART(NSJAIL_NETWORK, pasta_fields, "pasta"),
	ASSAY_FIELD_PART(NSJAIL_NETWORK, rule_fields, "rule4", "rule6"),
	ASSAY_FIELD_IRRELEVANT("They name its own end of the link", "ip4", "gw4", "ip6", "gw6",
			       "ns_iface"),
	{ NULL },
};

enum action {
	DROP,
	REJECT,
	ALLOW,
	REDIRECT,
	THROUGH_SOCKS,
	THROUGH_CONNECT
};
enum protocol {
	ANY,
	TCP,
	UDP,
	ICMP
};

static const char *const protocols[] = { "ANY", "TCP", "UDP", "ICMP", NULL };

/* As the model writes them. */
static const char *const port_names[] = { NULL, "TCP", "UDP", "other protocols" };

/* One pass over the rules, for one family and protocol. The first rule that fits a packet counts.
 */
struct pass {
	struct reader *reader;
	bool ipv6;
	enum protocol protocol;
	GString *refused;     /* the blocks that are refused on every port */
	double ports_refused; /* no fewer than the ports that are refused at some addresses */
	bool unsure;	      /* other rules may have refused the rest */
};

static void
allow(struct pass *pass, const char *block, bool excepting, double first, double last)
{
	g_autofree char *range = first == 0	 ? g_strdup("")
				 : first == last ? g_strdup_printf(" %.0f", first)
						 : g_strdup_printf(" %.0f-%.0f", first, last);
	g_autofree char *ports = pass->protocol != ANY
					 ? g_strconcat(port_names[pass->protocol], range, NULL)
				 : first != 0 ? g_strdup_printf("TCP%s, UDP%s", range, range)
					      : NULL;

	if (pass->unsure || pass->ports_refused >= NET_LAST_PORT)
		reader_doubt(pass->reader, ASSAY_FACT_EGRESS,
			     "allows what earlier rules, for some sources or ports, may refuse");
	else
		assay_sandbox_add_destination(pass->reader->sandbox, ASSAY_TO_ADDRESSES, block,
					      excepting ? pass->refused->str : NULL, ports);
}

static bool
is_of_family(const char *block, bool ipv6)
{
	g_autoptr(net_set) addresses = net_addresses_parse(block);

	return addresses != NULL && (strchr(block, ':') != NULL) == ipv6;
}

/* nsjail takes an address of zeros for any address, whatever length follows it. */
static bool
is_everywhere(const char *block)
{
	return strspn(block, "0.:") == strcspn(block, "/") || g_str_has_suffix(block, "/0");
}

static void
redirect(struct pass *pass, const json_t *rule)
{
	struct reader *reader = pass->reader;
	double port = protobuf_number(reader, NSJAIL_NETWORK, rule, "redirect_port", 0);
	const char *to = protobuf_text(reader, NSJAIL_NETWORK, rule, "redirect_ip", "");

	if (!is_of_family(to, pass->ipv6) || strchr(to, '/') || is_everywhere(to) || port == 0) {
		reader_doubt(reader, NSJAIL_NETWORK, "does not give an address with a port");
		return;
	}
	allow(pass, to, false, port, port);
	if (g_str_has_prefix(to, "127.") || strchr("0:", *to) != NULL)
		reader_doubt(reader, ASSAY_FACT_NETWORK, "leads to a port of the host itself");
}

/* Returns whether the rule decides every packet that is left. */
static bool
follow_rule(struct pass *pass, const json_t *rule)
{
	struct reader *reader = pass->reader;
	const unsigned facts = ASSAY_FACT_EGRESS;
	enum protocol protocol = protobuf_enum(reader, facts, rule, "proto", protocols, ANY);
	double first = protobuf_number(reader, facts, rule, "dport", 0);
	double last = protobuf_number(reader, facts, rule, "dport_end", first);
	bool some_sources = *protobuf_text(reader, facts, rule, "src_ip", "") ||
			    protobuf_number(reader, facts, rule, "sport", 0) != 0;
	bool all_ports =
		first == 0 || (first == 1 && last == NET_LAST_PORT && pass->protocol != ANY);
	enum action action = protobuf_enum(
		reader, facts, rule, "action",
		ASSAY_LIST("DROP", "REJECT", "ALLOW", "REDIRECT", "ENCAP_SOCKS5", "ENCAP_CONNECT"),
		ALLOW);

	if (protobuf_enum(reader, facts, rule, "direction",
			  ASSAY_LIST("GUEST_TO_HOST", "HOST_TO_GUEST"), 0) != 0 ||
	    (protocol != ANY && protocol != pass->protocol) || (pass->protocol == ICMP && first))
		return false;

	const char *to = protobuf_text(reader, facts, rule, "dst_ip", EVERYWHERE(pass->ipv6));

	if (!is_of_family(to, pass->ipv6) || first < 0 || first > NET_LAST_PORT ||
	    last > NET_LAST_PORT) {
		reader_doubt(reader, facts, "is in a rule whose address or port cannot be read");
		pass->unsure = true;
		return false;
	}

	bool everywhere = is_everywhere(to);

	if (action == ALLOW)
		allow(pass, everywhere ? EVERYWHERE(pass->ipv6) : to, true, first, last);
	else if (action == REDIRECT)
		redirect(pass, rule);
	else if (action > REDIRECT)
		reader_doubt(reader, facts, "is in a rule that leaves the decision to a proxy");
	if (some_sources)
		pass->unsure |= action != ALLOW;
	else if (action != ALLOW && !all_ports)
		pass->ports_refused += MAX(last - first + 1, 0);
	else if (action != ALLOW && !everywhere)
		g_string_append_printf(pass->refused, "%s%s", pass->refused->len ? " " : "", to);
	return everywhere && all_ports && !some_sources;
}

static void
follow_rules(struct reader *reader, const json_t *user_net, bool ipv6, enum protocol protocol)
{
	const char *name = ipv6 ? "rule6" : "rule4";
	g_autoptr(GString) refused = g_string_new(NULL);
	struct pass pass = { reader, ipv6, protocol, refused };

	assay_json_each (rule,
			 protobuf_get(reader, NSJAIL_NETWORK, user_net, name, ASSAY_FIELD_GROUPS))
		if (follow_rule(&pass, rule))
			return;

	/* What no rule fits is allowed. */
	reader_cite(reader, user_net, name);
	allow(&pass, EVERYWHERE(ipv6), true, 0, 0);
}

static void
read_nstun(struct reader *reader, const json_t *user_net)
{
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_ENFORCER, "nsjail's user_net");
	for (int ipv6 = 0; ipv6 < 2; ipv6++) {
		bool by_protocol = false;

		assay_json_each (rule, json_object_get(user_net, ipv6 ? "rule6" : "rule4"))
			by_protocol |= json_object_get(rule, "proto") != NULL;
		for (int protocol = by_protocol ? TCP : ANY; protocol <= (by_protocol ? ICMP : ANY);
		     protocol++)
			follow_rules(reader, user_net, ipv6, protocol);
	}
}

static void
read_pasta(struct reader *reader, const json_t *pasta)
{
	g_autoptr(GString) ports = g_string_new(NULL);
	const char *const switches[] = { NULL, "enable_tcp", "enable_udp", "enable_icmp" };
	bool nat = protobuf_flag(reader, NSJAIL_NETWORK, pasta, "nat", true);

	for (int protocol = TCP; nat && protocol <= ICMP; protocol++)
		if (protobuf_flag(reader, NSJAIL_NETWORK, pasta, switches[protocol], true))
			g_string_append_printf(ports, "%s%s", ports->len ? ", " : "",
					       port_names[protocol]);
	for (int ipv6 = 0; ports->len > 0 && ipv6 < 2; ipv6++)
		if (protobuf_flag(reader, NSJAIL_NETWORK, pasta,
				  ipv6 ? "ip6_enabled" : "ip4_enabled", true))
			assay_sandbox_add_destination(reader->sandbox, ASSAY_TO_ADDRESSES,
						      EVERYWHERE(ipv6), NULL, ports->str);

	/* The gateway's address then stands for the host's loopback. */
	if (protobuf_flag(reader, NSJAIL_NETWORK, pasta, "map_gw", true) && ports->len > 0)
		assay_sandbox_set(reader->sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_HOST);
	for (const char *const *name = ASSAY_LIST("tcp_map_out", "udp_map_out"); *name; name++)
		if (strcmp(protobuf_text(reader, NSJAIL_NETWORK, pasta, *name, "none"), "none") !=
		    0)
			reader_doubt(reader, NSJAIL_NETWORK, "leads to ports of the host itself");
}

static void
read_user_net(struct reader *reader, const json_t *config, const json_t *user_net)
{
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_PRIVATE);
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_EGRESS, true);

	const json_t *pasta =
		protobuf_get(reader, NSJAIL_NETWORK, user_net, "pasta", ASSAY_FIELD_GROUP);
	bool routed = json_array_size(protobuf_get(reader, ASSAY_FACT_EGRESS, config,
						   "traffic_rule", ASSAY_FIELD_GROUPS)) > 0;

	if (routed)
		reader_doubt(reader, ASSAY_FACT_EGRESS,
			     "filters with routing rules inside the jail, which are not judged");
	else if (protobuf_enum(reader, NSJAIL_NETWORK, user_net, "backend",
			       ASSAY_LIST("NSTUN", "PASTA"), 0) == 0)
		read_nstun(reader, user_net);
	else if (pasta != NULL)
		read_pasta(reader, pasta);
	if (routed && (pasta != NULL || json_object_get(user_net, "rule4") != NULL ||
		       json_object_get(user_net, "rule6") != NULL))
		reader_doubt(reader, ASSAY_FACT_NETWORK, "may leave a way to the host's own ports");
}

void
nsjail_read_network(struct reader *reader, const json_t *config)
{
	assay_sandbox *sandbox = reader->sandbox;

	if (!protobuf_flag(reader, NSJAIL_NETWORK, config, "clone_newnet", true)) {
		assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_HOST);
		return;
	}
	assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_CLOSED);

	const json_t *user_net =
		protobuf_get(reader, NSJAIL_NETWORK, config, "user_net", ASSAY_FIELD_GROUP);

	if (user_net != NULL)
		read_user_net(reader, config, user_net);
	if (*protobuf_text(reader, NSJAIL_NETWORK, config, "macvlan_iface", "")) {
		if (user_net == NULL)
			assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_PRIVATE);
		reader_doubt(reader, ASSAY_FACT_EGRESS,
			     "puts it on one of the host's networks, whose firewall decides");
	}
}
