#include "points.h"

const net_set net_nothing = { 0 };

int
point_compare(struct point one, struct point other)
{
	if (one.top != other.top)
		return one.top < other.top ? -1 : 1;
	if (one.high != other.high)
		return one.high < other.high ? -1 : 1;
	return (one.low > other.low) - (one.low < other.low);
}

static net_set *
set_with_room(size_t room, struct point **edges)
{
	net_set *set = g_malloc(sizeof *set + room * sizeof **edges);

	*edges = (struct point *)(set + 1);
	*set = (net_set){ 1, 0, *edges };
	return set;
}

net_set *
set_of_range(struct point start, struct point end)
{
	struct point *edges;
	net_set *set = set_with_room(2, &edges);

	edges[set->count++] = start;
	edges[set->count++] = end;
	return set;
}

net_set *
net_set_ref(const net_set *set)
{
	if (set->references > 0)
		((net_set *)set)->references++;
	return (net_set *)set;
}

void
net_set_unref(net_set *set)
{
	if (set != NULL && set->references > 0 && --set->references == 0)
		g_free(set);
}

/* Which points a result keeps: those in only the first set, in only the second, and in both. */
enum keep {
	KEEP_FIRST = 1 << 1,
	KEEP_SECOND = 1 << 2,
	KEEP_SHARED = 1 << 3,
};

/* Returns how many edges the result has. With nowhere to put them, it stops at the first. */
static size_t
sweep(const net_set *one, const net_set *other, unsigned keep, struct point *edges)
{
	size_t i = 0, j = 0, count = 0;

	while (i < one->count || j < other->count) {
		int order = i == one->count	? 1
			    : j == other->count ? -1
						: point_compare(one->edges[i], other->edges[j]);
		struct point at = order <= 0 ? one->edges[i] : other->edges[j];

		i += order <= 0;
		j += order >= 0;

		/* Past an odd number of its edges, a point is within a set. */
		if ((keep >> (i % 2 + j % 2 * 2)) % 2 == count % 2)
			continue;
		if (edges == NULL)
			return 1;
		edges[count++] = at;
	}
	return count;
}

static net_set *
combine(const net_set *one, const net_set *other, unsigned keep)
{
	struct point *edges;
	net_set *set = set_with_room(one->count + other->count, &edges);

	set->count = sweep(one, other, keep, edges);
	return set;
}

net_set *
net_set_union(const net_set *one, const net_set *other)
{
	if (net_set_is_empty(one))
		return net_set_ref(other);
	return combine(one, other, KEEP_FIRST | KEEP_SECOND | KEEP_SHARED);
}

net_set *
net_set_intersection(const net_set *one, const net_set *other)
{
	return one == other ? net_set_ref(one) : combine(one, other, KEEP_SHARED);
}

net_set *
net_set_difference(const net_set *one, const net_set *other)
{
	return one == other ? net_set_ref(&net_nothing) : combine(one, other, KEEP_FIRST);
}

void
net_set_add(net_set **set, const net_set *more)
{
	g_autoptr(net_set) before = *set;

	*set = net_set_union(before ?: &net_nothing, more);
}

void
net_set_remove(net_set **set, const net_set *less)
{
	g_autoptr(net_set) before = *set;

	*set = net_set_difference(before ?: &net_nothing, less);
}

GPtrArray *
net_sets_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)net_set_unref);
}

static net_set *
union_of(void *const *sets, guint count)
{
	if (count < 2)
		return net_set_ref(count ? *sets : &net_nothing);

	g_autoptr(net_set) first = union_of(sets, count / 2);
	g_autoptr(net_set) second = union_of(sets + count / 2, count - count / 2);

	return net_set_union(first, second);
}

net_set *
net_sets_union(const GPtrArray *sets)
{
	return union_of(sets->pdata, sets->len);
}

bool
net_set_is_empty(const net_set *set)
{
	return set->count == 0;
}

/* How many of a set's edges are at or before a point. */
static size_t
edges_up_to(const net_set *set, struct point point)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (point_compare(set->edges[middle], point) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A small set is often held against a large one, so this searches the larger. */
bool
net_set_overlaps(const net_set *one, const net_set *other)
{
	if (one->count > other->count)
		return net_set_overlaps(other, one);
	for (size_t i = 0; i < one->count; i += 2) {
		size_t next = edges_up_to(other, one->edges[i]);

		if (next % 2 == 1 || (next < other->count &&
				      point_compare(other->edges[next], one->edges[i + 1]) < 0))
			return true;
	}
	return false;
}

bool
net_set_covers(const net_set *whole, const net_set *part)
{
	return sweep(whole, part, KEEP_SECOND, NULL) == 0;
}

size_t
net_set_ranges(const net_set *set)
{
	return set->count / 2;
}
