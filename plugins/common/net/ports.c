#include "points.h"

#include <string.h>

/* Port 0 is no port, so each protocol starts where the one before it ends. */
#define PORT(protocol, port)                                                                       \
	{                                                                                          \
		0, 0, (guint64)(protocol)*NET_LAST_PORT + (guint64)(port)-1                        \
	}

const net_set net_every_port = CONSTANT_SET(PORT(NET_TCP, 1), PORT(NET_PORTLESS, 2));
const net_set net_numbered_ports = CONSTANT_SET(PORT(NET_TCP, 1), PORT(NET_PORTLESS, 1));
const net_set net_dns_ports =
	CONSTANT_SET(PORT(NET_TCP, 53), PORT(NET_TCP, 54), PORT(NET_UDP, 53), PORT(NET_UDP, 54),
		     PORT(NET_SCTP, 53), PORT(NET_SCTP, 54));

static const char *const names[] = { "TCP", "UDP", "SCTP", "other protocols" };

bool
net_protocol_parse(const char *name, enum net_protocol *protocol)
{
	for (*protocol = NET_TCP; *protocol < NET_PORTLESS; ++*protocol)
		if (strcmp(name, names[*protocol]) == 0)
			return true;
	return false;
}

const char *
net_protocol_name(enum net_protocol protocol)
{
	return names[protocol];
}

net_set *
net_ports_range(enum net_protocol protocol, gint64 first, gint64 last)
{
	if (first < 1 || first > last || last > NET_LAST_PORT)
		return NULL;
	return set_of_range((struct point)PORT(protocol, first),
			    (struct point)PORT(protocol, last + 1));
}

net_set *
net_ports_of(enum net_protocol protocol)
{
	return net_ports_range(protocol, 1, protocol == NET_PORTLESS ? 1 : NET_LAST_PORT);
}

static net_set *
parse_entry(const char *entry)
{
	if (strcmp(entry, names[NET_PORTLESS]) == 0)
		return net_ports_of(NET_PORTLESS);

	g_auto(GStrv) words = g_strsplit_set(entry, " -", 3);
	enum net_protocol protocol;
	gint64 first, last;

	if (words[0] == NULL || !net_protocol_parse(words[0], &protocol))
		return NULL;
	if (words[1] == NULL)
		return net_ports_of(protocol);
	if (!g_ascii_string_to_signed(words[1], 10, 1, NET_LAST_PORT, &first, NULL) ||
	    !g_ascii_string_to_signed(words[2] ?: words[1], 10, 1, NET_LAST_PORT, &last, NULL))
		return NULL;
	return net_ports_range(protocol, first, last);
}

net_set *
net_ports_parse(const char *text)
{
	if (text == NULL)
		return net_set_ref(&net_every_port);

	g_auto(GStrv) entries = g_strsplit(text, ",", -1);
	g_autoptr(GPtrArray) ranges = net_sets_new();

	for (char **entry = entries; *entry; entry++) {
		net_set *range = parse_entry(g_strstrip(*entry));

		if (range == NULL)
			return NULL;
		g_ptr_array_add(ranges, range);
	}
	return net_sets_union(ranges);
}

char *
net_ports_format(const net_set *ports)
{
	if (net_set_covers(ports, &net_every_port))
		return NULL;

	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < ports->count; i += 2)
		for (unsigned at = (unsigned)ports->edges[i].low; at < ports->edges[i + 1].low;) {
			unsigned protocol = at / NET_LAST_PORT, base = protocol * NET_LAST_PORT;
			unsigned first = at - base + 1;
			unsigned last =
				MIN((unsigned)ports->edges[i + 1].low - base, NET_LAST_PORT);

			g_string_append_printf(text, "%s%s", text->len ? ", " : "",
					       names[protocol]);
			if (protocol != NET_PORTLESS && last - first + 1 < NET_LAST_PORT)
				g_string_append_printf(text, first < last ? " %u-%u" : " %u", first,
						       last);
			at = base + last;
		}
	return g_string_free(text, FALSE);
}

void
net_ports_add_starts(const net_set *ports, GPtrArray *starts)
{
	for (size_t i = 0; i < ports->count; i += 2)
		g_ptr_array_add(starts,
				set_of_range(ports->edges[i],
					     (struct point){ 0, 0, ports->edges[i].low + 1 }));
}
