/* Sets of IP addresses, and sets of ports. Both are a net_set, which is never changed once made.
 * A set that is returned is the caller's, for net_set_unref, and one that is given is borrowed. */
#ifndef COMMON_NET_NET_H
#define COMMON_NET_NET_H

#include <glib.h>
#include <stdbool.h>

typedef struct net_set net_set;

extern const net_set net_nothing;

net_set *net_set_ref(const net_set *set);
void net_set_unref(net_set *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(net_set, net_set_unref)

net_set *net_set_union(const net_set *one, const net_set *other);
net_set *net_set_intersection(const net_set *one, const net_set *other);
net_set *net_set_difference(const net_set *one, const net_set *other);

/* These replace *set, which may be NULL for nothing. */
void net_set_add(net_set **set, const net_set *more);
void net_set_remove(net_set **set, const net_set *less);

/* A new array that owns its sets, and the union of one. For many sets, it is quicker than adding
 * them in turn. */
GPtrArray *net_sets_new(void);
net_set *net_sets_union(const GPtrArray *sets);

bool net_set_is_empty(const net_set *set);
bool net_set_overlaps(const net_set *one, const net_set *other);
bool net_set_covers(const net_set *whole, const net_set *part);

/* How many unbroken ranges it has. */
size_t net_set_ranges(const net_set *set);

/* Addresses. The internal ones are private, link-local or shared (100.64.0.0/10). The public ones
 * are the other unicast addresses, those for documentation included. */
extern const net_set net_anywhere, net_ipv4, net_ipv6, net_internal, net_link_local, net_public;

/* One address, or a block such as "10.0.0.0/8". Bits past the prefix are dropped. NULL if it is
 * neither. */
net_set *net_addresses_parse(const char *text);

/* A block without some others, which have spaces between them. except may be NULL. */
net_set *net_addresses_parse_except(const char *block, const char *except);

/* The fewest blocks that make up a set, as a new array of text. */
GPtrArray *net_addresses_blocks(const net_set *set);

/* Whether its IPv4 addresses, or its IPv6 ones, are more than a block of that prefix holds. */
bool net_addresses_exceed(const net_set *set, unsigned ipv4_prefix, unsigned ipv6_prefix);
bool net_addresses_are_one(const net_set *set);

/* What permission to reach a set comes to. An IPv4 address that is written as IPv6 counts as
 * itself, and so does one that NAT64 leads to. */
net_set *net_addresses_reached(const net_set *set);

/* Ports. Every other protocol counts as one port, so that ICMP is neither lost nor taken for one.
 */
enum net_protocol {
	NET_TCP,
	NET_UDP,
	NET_SCTP,
	NET_PORTLESS,
};

#define NET_LAST_PORT 65535

extern const net_set net_every_port, net_numbered_ports, net_dns_ports;

/* False unless it is "TCP", "UDP" or "SCTP". */
bool net_protocol_parse(const char *name, enum net_protocol *protocol);
const char *net_protocol_name(enum net_protocol protocol);

/* NULL unless 1 <= first <= last <= NET_LAST_PORT. */
net_set *net_ports_range(enum net_protocol protocol, gint64 first, gint64 last);
net_set *net_ports_of(enum net_protocol protocol);

/* Text such as "TCP 80, UDP 1000-2000, SCTP, other protocols", in which NULL stands for every port.
 * Parsing gives NULL for any other text. */
net_set *net_ports_parse(const char *text);
char *net_ports_format(const net_set *ports);

/* Adds to an array the first port of each range, as a set of its own. */
void net_ports_add_starts(const net_set *ports, GPtrArray *starts);

#endif
