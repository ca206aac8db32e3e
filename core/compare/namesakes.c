#include "namesakes.h"

#include <string.h>

/* A probe's results come from no file. */
#define FROM_FILES                                                                                 \
	(SEEN(OUTCOME_FAILS, false) | SEEN(OUTCOME_UNKNOWN, false) | SEEN(OUTCOME_HOLDS, false))

static int
by_file(const void *one, const void *other, void *unused)
{
	return strcmp(one, other);
}

static void
add_part(GTree *parts, struct result more)
{
	struct result *part = g_tree_lookup(parts, more.file);

	more.seen &= FROM_FILES;
	if (part == NULL) {
		g_tree_insert(parts, (char *)more.file, g_memdup2(&more, sizeof more));
		return;
	}
	if (standing_worst(more.seen) < standing_worst(part->seen)) {
		part->record = more.record;
		part->length = more.length;
	}
	part->seen |= more.seen;
}

static void
take_part(struct result *result, const struct result *more)
{
	if (result->file == NULL) {
		result->file = more->file;
		result->target = more->target;
	} else if (result->parts == NULL && result->file != more->file) {
		GTree *parts = g_tree_new_full(by_file, NULL, NULL, g_free);

		add_part(parts, *result);
		result->parts = parts;
	}
	if (result->parts != NULL)
		add_part(result->parts, *more);
}

void
namesakes_take(struct result *result, const struct result *more)
{
	if (more->parts == NULL) {
		if (more->file != NULL)
			take_part(result, more);
		return;
	}
	if (result->parts == NULL) {
		GTree *parts = g_tree_new_full(by_file, NULL, NULL, g_free);

		if (result->file != NULL)
			add_part(parts, *result);
		result->file = more->file;
		result->parts = parts;
	}
	for (GTreeNode *node = g_tree_node_first(more->parts); node; node = g_tree_node_next(node))
		take_part(result, g_tree_node_value(node));
}

/* A replica has a name of its own. What a file defines has the workload's name, or the file's. */
static bool
has_replicas(const struct result *part, const char *workload)
{
	return part->target != workload && part->target != part->file;
}

GArray *
namesakes_of(const struct result *result)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct namesake));

	if (result->parts == NULL) {
		if (result->file != NULL)
			g_array_append_vals(
				all, &(struct namesake){ result, result->seen & FROM_FILES }, 1);
		return all;
	}
	for (GTreeNode *node = g_tree_node_first(result->parts); node;
	     node = g_tree_node_next(node)) {
		const struct result *part = g_tree_node_value(node);

		g_array_append_vals(all,
				    &(struct namesake){ part, part->seen,
							has_replicas(part, result->workload) },
				    1);
	}
	return all;
}

guint
namesakes_count(const struct result *result)
{
	g_autoptr(GArray) all = result->parts ? namesakes_of(result) : NULL;
	guint count = 0;

	for (guint i = 0; all != NULL && i < all->len; i++)
		count += !g_array_index(all, struct namesake, i).replicas;
	return MAX(count, 1);
}

static int
by_outcome(const void *one, const void *other)
{
	const struct namesake *a = one;
	const struct namesake *b = other;

	return a->replicas - b->replicas
		       ?: (int)standing_worst(a->seen) - (int)standing_worst(b->seen);
}

static struct namesake
item_of(const GArray *all, guint index)
{
	return index < all->len ? g_array_index(all, struct namesake, index)
				: (struct namesake){ NULL };
}

GArray *
namesakes_pair(const struct result *old, const struct result *new)
{
	g_autoptr(GArray) before = namesakes_of(old);
	g_autoptr(GArray) after = namesakes_of(new);
	g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(struct namesake));
	g_autoptr(GArray) arrived = g_array_new(FALSE, FALSE, sizeof(struct namesake));
	GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct namesake_pair));

	for (guint i = 0, j = 0; i < before->len || j < after->len;) {
		struct namesake_pair pair = { item_of(before, i), item_of(after, j) };
		int order = pair.old.part == NULL ? 1
			    : pair.new.part == NULL
				    ? -1
				    : strcmp(pair.old.part->file, pair.new.part->file);

		if (order == 0)
			g_array_append_val(pairs, pair);
		else if (order < 0)
			g_array_append_val(left, pair.old);
		else
			g_array_append_val(arrived, pair.new);
		i += order <= 0;
		j += order >= 0;
	}
	g_array_sort(left, by_outcome);
	g_array_sort(arrived, by_outcome);
	for (guint i = 0; i < MAX(left->len, arrived->len); i++) {
		struct namesake_pair pair = { item_of(left, i), item_of(arrived, i) };

		/* Files of replicas come and go with a rollout. */
		if (!(pair.new.part ? pair.new : pair.old).replicas)
			g_array_append_val(pairs, pair);
	}
	return pairs;
}
