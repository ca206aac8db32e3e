#include "points.h"

#include <arpa/inet.h>
#include <string.h>

/* The first two bytes of an IPv4 address, and the first two or four of an IPv6 one. */
#define V4(a, b)                                                                                   \
	{                                                                                          \
		0, 0, (guint64)(a) << 24 | (b) << 16                                               \
	}
#define V6(a)                                                                                      \
	{                                                                                          \
		1, (guint64)(a) << 48, 0                                                           \
	}
#define V6_END                                                                                     \
	{                                                                                          \
		2, 0, 0                                                                            \
	}
#define NAT64 G_GUINT64_CONSTANT(0x0064ff9b00000000)
#define IPV4_SIZE (G_GUINT64_CONSTANT(1) << 32)

const net_set net_anywhere = CONSTANT_SET(V4(0, 0), V4(256, 0), V6(0), V6_END);
const net_set net_ipv4 = CONSTANT_SET(V4(0, 0), V4(256, 0));
const net_set net_ipv6 = CONSTANT_SET(V6(0), V6_END);
const net_set net_internal = CONSTANT_SET(
	V4(10, 0), V4(11, 0), V4(100, 64), V4(100, 128), V4(169, 254), V4(169, 255), V4(172, 16),
	V4(172, 32), V4(192, 168), V4(192, 169), V6(0xfc00), V6(0xfe00), V6(0xfe80), V6(0xfec0));
const net_set net_link_local = CONSTANT_SET(V4(169, 254), V4(169, 255), V6(0xfe80), V6(0xfec0));
const net_set net_public =
	CONSTANT_SET(V4(1, 0), V4(10, 0), V4(11, 0), V4(100, 64), V4(100, 128), V4(127, 0),
		     V4(128, 0), V4(169, 254), V4(169, 255), V4(172, 16), V4(172, 32), V4(192, 168),
		     V4(192, 169), V4(224, 0), V6(0x2000), V6(0x4000));

/* ::ffff:0:0/96 (RFC 4291), 64:ff9b::/96 (RFC 6052) and 64:ff9b:1::/48 (RFC 8215). */
static const net_set mapped = CONSTANT_SET({ 1, 0, 0xffff * IPV4_SIZE }, { 1, 0, IPV4_SIZE << 16 });
static const net_set translated = CONSTANT_SET({ 1, NAT64, 0 }, { 1, NAT64, IPV4_SIZE });
static const net_set translated_locally =
	CONSTANT_SET({ 1, NAT64 | 0x10000, 0 }, { 1, NAT64 | 0x20000, 0 });

static struct point
power_of_two(unsigned bits)
{
	guint64 bit = G_GUINT64_CONSTANT(1) << bits % 64;

	return (struct point){ bits / 64 == 2 ? bit : 0, bits / 64 == 1 ? bit : 0,
			       bits < 64 ? bit : 0 };
}

static struct point
plus(struct point one, struct point other)
{
	struct point sum;
	bool carry = __builtin_add_overflow(one.low, other.low, &sum.low);

	sum.top = one.top + other.top + __builtin_add_overflow(one.high, other.high, &sum.high);
	sum.top += __builtin_add_overflow(sum.high, carry, &sum.high);
	return sum;
}

static struct point
negated(struct point point)
{
	return plus((struct point){ ~point.top, ~point.high, ~point.low }, power_of_two(0));
}

static struct point
rounded_down(struct point point, unsigned bits)
{
	struct point mask = negated(power_of_two(bits));

	return (struct point){ point.top & mask.top, point.high & mask.high, point.low & mask.low };
}

net_set *
net_addresses_parse(const char *text)
{
	size_t length = strcspn(text, "/");
	char address[INET6_ADDRSTRLEN];
	guint64 words[2];
	guint32 word;
	struct point start;

	if (length >= sizeof address)
		return NULL;
	g_strlcpy(address, text, length + 1);
	if (inet_pton(AF_INET, address, &word) == 1)
		start = (struct point){ 0, 0, ntohl(word) };
	else if (inet_pton(AF_INET6, address, words) == 1)
		start = (struct point){ 1, GUINT64_FROM_BE(words[0]), GUINT64_FROM_BE(words[1]) };
	else
		return NULL;

	unsigned width = start.top ? 128 : 32;
	guint64 prefix = width;

	if (text[length] &&
	    !g_ascii_string_to_unsigned(text + length + 1, 10, 0, width, &prefix, NULL))
		return NULL;
	start = rounded_down(start, width - (unsigned)prefix);
	return set_of_range(start, plus(start, power_of_two(width - (unsigned)prefix)));
}

net_set *
net_addresses_parse_except(const char *block, const char *except)
{
	g_autoptr(net_set) whole = net_addresses_parse(block);

	if (whole == NULL || except == NULL)
		return g_steal_pointer(&whole);

	g_auto(GStrv) words = g_strsplit(except, " ", -1);
	g_autoptr(GPtrArray) holes = net_sets_new();

	for (char **word = words; *word; word++) {
		net_set *hole = **word ? net_addresses_parse(*word) : net_set_ref(&net_nothing);

		if (hole == NULL)
			return NULL;
		g_ptr_array_add(holes, hole);
	}

	g_autoptr(net_set) left_out = net_sets_union(holes);

	return net_set_difference(whole, left_out);
}

static char *
format_block(struct point start, unsigned bits)
{
	guint64 words[] = { GUINT64_TO_BE(start.high), GUINT64_TO_BE(start.low) };
	guint32 word = htonl((guint32)start.low);
	char address[INET6_ADDRSTRLEN];

	if (start.top)
		inet_ntop(AF_INET6, words, address, sizeof address);
	else
		inet_ntop(AF_INET, &word, address, sizeof address);
	return g_strdup_printf("%s/%u", address, (start.top ? 128 : 32) - bits);
}

GPtrArray *
net_addresses_blocks(const net_set *set)
{
	GPtrArray *blocks = g_ptr_array_new_null_terminated(1, g_free, TRUE);

	for (size_t i = 0; i < set->count; i += 2)
		for (struct point at = set->edges[i]; point_compare(at, set->edges[i + 1]) < 0;) {
			unsigned bits = 0;

			while (bits < 128 && point_compare(rounded_down(at, bits + 1), at) == 0 &&
			       point_compare(plus(at, power_of_two(bits + 1)), set->edges[i + 1]) <=
				       0)
				bits++;
			g_ptr_array_add(blocks, format_block(at, bits));
			at = plus(at, power_of_two(bits));
		}
	return blocks;
}

bool
net_addresses_exceed(const net_set *set, unsigned ipv4_prefix, unsigned ipv6_prefix)
{
	struct point sizes[2] = { 0 };

	for (size_t i = 0; i < set->count; i += 2) {
		struct point *size = &sizes[set->edges[i].top != 0];

		*size = plus(*size, plus(set->edges[i + 1], negated(set->edges[i])));
	}
	return point_compare(sizes[0], power_of_two(32 - ipv4_prefix)) > 0 ||
	       point_compare(sizes[1], power_of_two(128 - ipv6_prefix)) > 0;
}

bool
net_addresses_are_one(const net_set *set)
{
	return set->count == 2 && !net_addresses_exceed(set, 32, 128);
}

/* The IPv4 addresses that are the last 32 bits of those of the set in a /96. */
static net_set *
embedded_in(const net_set *set, const net_set *prefix)
{
	g_autoptr(net_set) within = net_set_intersection(set, prefix);
	g_autoptr(GPtrArray) ranges = net_sets_new();
	struct point back = negated(prefix->edges[0]);

	for (size_t i = 0; i < within->count; i += 2)
		g_ptr_array_add(ranges, set_of_range(plus(within->edges[i], back),
						     plus(within->edges[i + 1], back)));
	return net_sets_union(ranges);
}

net_set *
net_addresses_reached(const net_set *set)
{
	if (!net_set_overlaps(set, &net_ipv6))
		return net_set_ref(set);

	/* Mapped addresses never appear in a packet, so a wider block does not let them through. */
	if (net_set_covers(&mapped, set))
		return embedded_in(set, &mapped);
	if (net_set_covers(&translated, set))
		return embedded_in(set, &translated);

	/* A translator drops what is not public. Where a local one puts the address in its prefix
	 * is its own affair, so any range there may be the whole of IPv4. */
	g_autoptr(net_set) local = net_set_intersection(set, &translated_locally);
	g_autoptr(net_set) embedded = net_addresses_exceed(local, 32, 128)
					      ? net_set_ref(&net_ipv4)
					      : embedded_in(set, &translated);
	g_autoptr(net_set) beyond = net_set_intersection(embedded, &net_public);

	return net_set_union(set, beyond);
}
