/* What the library's files share. */
#ifndef COMMON_NET_POINTS_H
#define COMMON_NET_POINTS_H

#include "net.h"

/* A number of 192 bits, most significant first. Ports and IPv4 addresses count from zero, and IPv6
 * addresses from 2 to the 128th. */
struct point {
	guint64 top, high, low;
};

struct net_set {
	unsigned references; /* 0 for a constant */
	size_t count;

	/* In ascending order, in pairs: the start of a range, and the point just past its end. */
	const struct point *edges;
};

#define CONSTANT_SET(...)                                                                          \
	{                                                                                          \
		0, G_N_ELEMENTS(((const struct point[]){ __VA_ARGS__ })), (const struct point[])   \
		{                                                                                  \
			__VA_ARGS__                                                                \
		}                                                                                  \
	}

int point_compare(struct point one, struct point other);
net_set *set_of_range(struct point start, struct point end);

#endif
