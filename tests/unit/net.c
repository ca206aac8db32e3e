/* Sets of addresses and ports. */
#include <common/net/net.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void
assert_blocks(net_set *taken, const char *wanted)
{
	g_autoptr(net_set) set = taken;
	g_autoptr(GPtrArray) blocks = net_addresses_blocks(set);
	g_autofree char *text = g_strjoinv(" ", (char **)blocks->pdata);

	assert_string_equal(text, wanted);
}

static void
blocks_are_read_and_written(void **state)
{
	assert_blocks(net_addresses_parse("10.1.2.3/8"), "10.0.0.0/8");
	assert_blocks(net_addresses_parse("255.255.255.255"), "255.255.255.255/32");
	assert_blocks(net_addresses_parse("2001:DB8::1/65"), "2001:db8::/65");
	assert_blocks(net_set_ref(&net_anywhere), "0.0.0.0/0 ::/0");
	assert_blocks(net_set_ref(&net_internal),
		      "10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 "
		      "172.16.0.0/12 192.168.0.0/16 fc00::/7 fe80::/10");
	assert_blocks(net_addresses_parse_except("::/0", "::/2 c000::/3 10.0.0.0/8"),
		      "4000::/2 8000::/2 e000::/3");
	assert_false(net_set_overlaps(&net_internal, &net_public));
	for (const char *const *text = (const char *const[]){ "", "10/8", "10.0.0.0/33", "::/129",
							      "1.2.3.4/", "1.2.3.4/-1", "010.0.0.1",
							      " 1.2.3.4", "example.com", NULL };
	     *text; text++)
		assert_null(net_addresses_parse(*text));
	assert_null(net_addresses_parse_except("0.0.0.0/0", "10.0.0.0/8 private"));
}

static bool
exceeds(const char *one, const char *other)
{
	g_autoptr(net_set) set = net_addresses_parse(one);
	g_autoptr(net_set) more = net_addresses_parse(other);

	net_set_add(&set, more);
	return net_addresses_exceed(set, 8, 16);
}

static void
sizes_are_exact(void **state)
{
	assert_false(exceeds("11.0.0.0/9", "13.0.0.0/9"));
	assert_false(exceeds("11.0.0.0/8", "11.1.1.1"));
	assert_true(exceeds("11.0.0.0/8", "13.1.1.1"));
	assert_false(exceeds("11.0.0.0/8", "2001::/16"));
	assert_true(exceeds("2001::/16", "2600::1"));
	assert_true(exceeds("::/0", "::/0"));
}

static net_set *
reached(const char *block)
{
	g_autoptr(net_set) set = net_addresses_parse(block);
	g_autoptr(net_set) all = net_addresses_reached(set);

	return net_set_intersection(all, &net_ipv4);
}

static void
ipv4_is_found_within_ipv6(void **state)
{
	g_autoptr(net_set) wide = reached("::/8");
	g_autoptr(net_set) local = reached("64:ff9b:1:2::/96");

	assert_blocks(reached("::ffff:0:0/96"), "0.0.0.0/0");
	assert_blocks(reached("::ffff:10.0.0.0/104"), "10.0.0.0/8");
	assert_blocks(reached("64:ff9b::203.0.113.0/120"), "203.0.113.0/24");
	assert_blocks(reached("2001:db8::/32"), "");
	assert_true(net_addresses_exceed(wide, 1, 0));
	assert_false(net_set_overlaps(wide, &net_internal));
	assert_true(net_addresses_exceed(local, 1, 0));
}

static void
assert_ports(const char *text, const char *wanted)
{
	g_autoptr(net_set) ports = net_ports_parse(text);
	g_autofree char *written = net_ports_format(ports);

	assert_string_equal(written ?: "all", wanted);
}

static void
ports_are_read_and_written(void **state)
{
	assert_ports(NULL, "all");
	assert_ports("UDP 53, TCP 81-90,TCP 80", "TCP 80-90, UDP 53");
	assert_ports("TCP 65535, UDP 1-65535, SCTP 1", "TCP 65535, UDP, SCTP 1");
	assert_ports("SCTP, other protocols", "SCTP, other protocols");
	assert_ports("TCP, UDP, SCTP, other protocols", "all");
	assert_null(net_ports_parse("TCP 0"));
	assert_null(net_ports_parse("TCP 9-8"));
	assert_null(net_ports_parse("TCP http"));
	assert_null(net_ports_parse("TCP 80,"));
}

/* Bit n stands for port n + 1. */
static net_set *
ports_from(guint32 bits)
{
	g_autoptr(GPtrArray) ports = net_sets_new();

	for (int bit = 0; bit < 32; bit++)
		if (bits >> bit & 1)
			g_ptr_array_add(ports, net_ports_range(NET_TCP, bit + 1, bit + 1));
	return net_sets_union(ports);
}

static void
assert_bits(net_set *taken, guint32 bits)
{
	g_autoptr(net_set) set = taken;
	g_autoptr(net_set) wanted = ports_from(bits);
	g_autofree char *text = net_ports_format(set), *wanted_text = net_ports_format(wanted);

	assert_string_equal(text, wanted_text);
	assert_int_equal(net_set_ranges(set), __builtin_popcount(bits & ~(bits << 1)));
}

static void
arithmetic_agrees_with_that_of_bits(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 500; round++) {
		guint32 a = g_rand_int(random) >> round % 32, b = g_rand_int(random) >> round % 31;
		g_autoptr(net_set) one = ports_from(a);
		g_autoptr(net_set) other = ports_from(b);

		assert_bits(net_set_union(one, other), a | b);
		assert_bits(net_set_intersection(one, other), a & b);
		assert_bits(net_set_difference(one, other), a & ~b);
		assert_int_equal(net_set_overlaps(one, other), (a & b) != 0);
		assert_int_equal(net_set_covers(one, other), (b & ~a) == 0);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(blocks_are_read_and_written),
		cmocka_unit_test(sizes_are_exact),
		cmocka_unit_test(ipv4_is_found_within_ipv6),
		cmocka_unit_test(ports_are_read_and_written),
		cmocka_unit_test(arithmetic_agrees_with_that_of_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
