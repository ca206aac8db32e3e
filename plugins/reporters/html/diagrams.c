#include "diagrams.h"

#include "tables.h"

#include <string.h>

#define MARGIN 2
#define NODE_HEIGHT 78
#define ARROW_GAP 3

/* The boundary map's rows; its columns are fixed, and are in the template. */
#define MAP_TOP 34
#define ZONE_HEADING 30
#define ZONE_GAP 12

static const struct layout {
	const char *name;
	int case_height;
	size_t longest_case;
	size_t longest_resource;
} layouts[] = {
	{ "wide", 26, 32, 66 },
	{ "narrow", 56, 34, 36 },
};

/* The chain winds down the page, so many nodes to a row. */
static const struct shape {
	const char *name;
	int per_row;
	int node_width;
	int across; /* the gaps between nodes */
	int down;
	size_t characters; /* in a line of a label */
} shapes[] = {
	{ "wide", 4, 180, 116, 76, 23 },
	{ "narrow", 1, 316, 0, 58, 42 },
};

static char *
subjects_of(const void *row)
{
	return report_join(((const struct report_row *)row)->subjects, ", ", SIZE_MAX);
}

static void
set_shortened(json_t *object, const char *key, const char *text, size_t most)
{
	g_autofree char *shortened = report_shorten(text, most);

	assay_json_set(object, key, shortened);
}

struct point {
	int x;
	int y;
};

static struct point
centre_of(const struct shape *shape, size_t index)
{
	int row = (int)index / shape->per_row;
	int place = (int)index % shape->per_row;
	int column = row % 2 ? shape->per_row - 1 - place : place;

	return (struct point){
		MARGIN + column * (shape->node_width + shape->across) + shape->node_width / 2,
		MARGIN + row * (NODE_HEIGHT + shape->down) + NODE_HEIGHT / 2,
	};
}

/* Breaks after punctuation if that leaves the first line at least half full. */
static const char *
second_line(const char *label, size_t characters)
{
	if ((size_t)g_utf8_strlen(label, -1) <= characters)
		return strchr(label, '\0');

	const char *end = g_utf8_offset_to_pointer(label, (glong)characters);

	for (const char *at = end; at > label + characters / 2; at--)
		if (strchr(" /,", at[-1]) != NULL)
			return at;
	return end;
}

static json_t *
node_new(const struct shape *shape, size_t index, const char *name, const char *label)
{
	struct point centre = centre_of(shape, index);
	const char *rest = second_line(label, shape->characters);
	json_t *node = json_pack("{s:i,s:i,s:i,s:i,s:s,s:s,s:s%}", "x",
				 centre.x - shape->node_width / 2, "y", centre.y - NODE_HEIGHT / 2,
				 "width", shape->node_width, "height", NODE_HEIGHT, "name", name,
				 "label", label, "first", label, (size_t)(rest - label));

	set_shortened(node, "second", rest, shape->characters);
	return node;
}

/* A link is drawn about its middle, pointing right, and then turned. */
static json_t *
link_new(const report *run, const struct shape *shape, size_t index, const struct report_link *row)
{
	struct point from = centre_of(shape, index);
	struct point to = centre_of(shape, index + 1);
	bool down = from.x == to.x;
	int across = to.x > from.x ? 0 : 180;
	json_t *link =
		json_pack("{s:i,s:i,s:i,s:i,s:b}", "x", (from.x + to.x) / 2, "y",
			  (from.y + to.y) / 2, "angle", down ? 90 : across, "reach",
			  (down ? shape->down : shape->across) / 2 - ARROW_GAP, "down", down);

	json_object_set_new(link, "anchor", tables_worst_anchor(run, row->findings));
	assay_json_set(link, "state", row->row.state);
	assay_json_set(link, "tone", report_tone_name(row->row.tone));
	assay_json_set(link, "detail", row->detail);
	return link;
}

static json_t *
chain_new(const report *run, const struct shape *shape, const GPtrArray *rows)
{
	size_t count = report_length(rows);
	json_t *nodes = json_array();
	json_t *links = json_array();

	report_each (const struct report_link, row, rows) {
		const struct report_link *next = report_item(rows, row_index + 1);
		const char *value = row->to.value ?: next ? next->from.value : NULL;

		if (row_index == 0)
			json_array_append_new(
				nodes, node_new(shape, 0, row->from.title, row->from.value ?: ""));
		json_array_append_new(nodes,
				      node_new(shape, row_index + 1, row->to.title, value ?: ""));
		json_array_append_new(links, link_new(run, shape, row_index, row));
	}
	return json_pack("{s:s,s:i,s:i,s:o,s:o}", "shape", shape->name, "width",
			 2 * MARGIN + shape->per_row * (shape->node_width + shape->across) -
				 shape->across,
			 "height", centre_of(shape, count).y + NODE_HEIGHT / 2 + MARGIN, "nodes",
			 nodes, "links", links);
}

/* Links that do not join up are drawn apart, never as one chain. */
static GPtrArray *
unbroken_runs(const GPtrArray *rows)
{
	GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	const char *end = NULL;

	report_each (struct report_link, link, rows) {
		if (end == NULL || g_strcmp0(end, link->from.name) != 0)
			g_ptr_array_add(runs, g_ptr_array_new());
		g_ptr_array_add(runs->pdata[runs->len - 1], link);
		end = link->to.name;
	}
	return runs;
}

json_t *
diagrams_of_chain(const report *run, const GPtrArray *rows)
{
	g_autoptr(GPtrArray) groups = report_groups(rows, subjects_of);
	json_t *figures = json_array();

	report_each (const GPtrArray, own, groups) {
		g_autofree char *subject = subjects_of(report_item(own, 0));
		g_autoptr(GPtrArray) runs = unbroken_runs(own);

		report_each (const GPtrArray, links, runs)
			json_array_append_new(
				figures, json_pack("{s:s,s:[o,o]}", "subject", subject, "drawings",
						   chain_new(run, &shapes[0], links),
						   chain_new(run, &shapes[1], links)));
	}
	return figures;
}

static json_t *
case_new(const report *run, const struct layout *layout, const struct report_case *tried, int y)
{
	static const char *const results[] = { [REPORT_INCOMPLETE] = "incomplete",
					       [REPORT_REACHED] = "reached",
					       [REPORT_DENIED] = "denied" };
	const char *result = results[tried->result];
	json_t *line =
		json_pack("{s:i,s:b,s:s,s:s,s:s}", "y", y, result, true, "result", result, "tone",
			  report_tone_name(tried->row.tone), "reason", tried->reason);

	json_object_set_new(line, "anchor", tables_worst_anchor(run, tried->findings));
	set_shortened(line, "case", tried->name, layout->longest_case);
	set_shortened(line, "resource", tried->resource, layout->longest_resource);
	return line;
}

/* The rows come worst first, so where a fleet repeats a case its worst result is the one drawn.
 * Gives NULL if the zone has no case, and otherwise moves top down past it. */
static json_t *
zone_new(const report *run, const struct layout *layout, const GPtrArray *rows,
	 enum report_zone zone, int *top)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	json_auto_t *cases = json_array();
	const char *name = NULL;
	int y = *top;
	int height = ZONE_HEADING;

	report_each (const struct report_case, tried, rows) {
		if (tried->zone != zone || !g_hash_table_add(seen, (char *)tried->name))
			continue;
		json_array_append_new(
			cases, case_new(run, layout, tried, y + height + layout->case_height / 2));
		height += layout->case_height;
		name = tried->zone_label;
	}
	if (name == NULL)
		return NULL;
	height += ZONE_GAP / 2;
	*top += height + ZONE_GAP;
	return json_pack("{s:s,s:i,s:i,s:O}", "name", name, "y", y, "height", height, "cases",
			 cases);
}

static json_t *
boundary_new(const report *run, const struct layout *layout, const GPtrArray *rows)
{
	json_t *zones = json_array();
	int top = MAP_TOP;

	for (enum report_zone zone = 0; zone < REPORT_ZONES; zone++)
		json_array_append_new(zones, zone_new(run, layout, rows, zone, &top));
	return json_pack("{s:i,s:i,s:o}", "height", top, "inner", top - 2 * MARGIN, "zones", zones);
}

json_t *
diagrams_of_boundary(const report *run, const GPtrArray *rows)
{
	g_autoptr(GPtrArray) groups = report_groups(rows, subjects_of);
	json_t *figures = json_array();

	report_each (const GPtrArray, own, groups) {
		g_autofree char *subject = subjects_of(report_item(own, 0));
		json_t *figure = json_pack("{s:s}", "subject", subject);

		for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
			json_object_set_new(figure, layouts[i].name,
					    boundary_new(run, &layouts[i], own));
		json_array_append_new(figures, figure);
	}
	return figures;
}
