#include "diagrams.h"

#include <string.h>

#define MARGIN 2
#define NODE_HEIGHT 78
#define ARROW_GAP 3

/* The boundary map's rows; its columns are fixed, and are in the template. */
#define MAP_TOP 34
#define ZONE_HEADING 30
#define CASE_HEIGHT 26
#define ZONE_GAP 12
#define LONGEST_CASE 32
#define LONGEST_RESOURCE 66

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

static json_t *
by_subject(const json_t *rows)
{
	json_t *groups = json_object();

	assay_json_each (row, rows) {
		g_autofree char *name =
			report_join(json_object_get(row, "subjects"), ", ", SIZE_MAX);

		json_array_append(assay_json_ensure(groups, name, json_array), row);
	}
	return groups;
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
link_new(const struct shape *shape, size_t index, const json_t *row)
{
	struct point from = centre_of(shape, index);
	struct point to = centre_of(shape, index + 1);
	bool down = from.x == to.x;
	int across = to.x > from.x ? 0 : 180;
	json_t *link =
		json_pack("{s:i,s:i,s:i,s:i,s:b}", "x", (from.x + to.x) / 2, "y",
			  (from.y + to.y) / 2, "angle", down ? 90 : across, "reach",
			  (down ? shape->down : shape->across) / 2 - ARROW_GAP, "down", down);

	for (const char *const *key = ASSAY_LIST("state", "tone", "detail"); *key; key++)
		assay_json_copy(link, row, *key);
	return link;
}

static json_t *
chain_new(const struct shape *shape, const json_t *rows)
{
	size_t count = json_array_size(rows);
	json_t *nodes = json_array();
	json_t *links = json_array();

	assay_json_each (row, rows) {
		const json_t *next = json_array_get(rows, row_index + 1);

		if (row_index == 0)
			json_array_append_new(nodes, node_new(shape, 0, report_text(row, "from"),
							      report_text(row, "from_label")));
		json_array_append_new(
			nodes, node_new(shape, row_index + 1, report_text(row, "to"),
					assay_json_string_or(row, "to_label",
							     report_text(next, "from_label"))));
		json_array_append_new(links, link_new(shape, row_index, row));
	}
	return json_pack("{s:s,s:i,s:i,s:o,s:o}", "shape", shape->name, "width",
			 2 * MARGIN + shape->per_row * (shape->node_width + shape->across) -
				 shape->across,
			 "height", centre_of(shape, count).y + NODE_HEIGHT / 2 + MARGIN, "nodes",
			 nodes, "links", links);
}

/* Links that do not join up are drawn apart, never as one chain. */
static json_t *
unbroken_runs(const json_t *rows)
{
	json_t *runs = json_array();

	assay_json_each (row, rows) {
		const json_t *previous = row_index ? json_array_get(rows, row_index - 1) : NULL;

		if (!assay_json_is(previous, "to", report_text(row, "from")))
			json_array_append_new(runs, json_array());
		json_array_append(json_array_get(runs, json_array_size(runs) - 1), row);
	}
	return runs;
}

json_t *
diagrams_of_chain(const json_t *rows)
{
	json_auto_t *groups = by_subject(rows);
	json_t *figures = json_array();
	const char *subject;
	json_t *own;

	json_object_foreach (groups, subject, own) {
		json_auto_t *runs = unbroken_runs(own);

		assay_json_each (links, runs)
			json_array_append_new(figures,
					      json_pack("{s:s,s:[o,o]}", "subject", subject,
							"drawings", chain_new(&shapes[0], links),
							chain_new(&shapes[1], links)));
	}
	return figures;
}

/* The rows come worst first, so where a fleet repeats a case its worst result is the one drawn. */
static json_t *
cases_in_zone(const json_t *rows, const char *zone, int top)
{
	json_auto_t *seen = json_object();
	json_t *cases = json_array();

	assay_json_each (row, rows) {
		if (!assay_json_is(row, "zone", zone) ||
		    json_object_get(seen, report_text(row, "case")))
			continue;

		int y = top + ZONE_HEADING + (int)json_array_size(cases) * CASE_HEIGHT +
			CASE_HEIGHT / 2;
		json_t *line = json_pack("{s:i,s:b}", "y", y, report_text(row, "result"), true);

		json_object_set_new(seen, report_text(row, "case"), json_true());
		set_shortened(line, "case", report_text(row, "case"), LONGEST_CASE);
		set_shortened(line, "resource", report_text(row, "resource"), LONGEST_RESOURCE);
		for (const char *const *key = ASSAY_LIST("result", "tone", "reason"); *key; key++)
			assay_json_copy(line, row, *key);
		json_array_append_new(cases, line);
	}
	return cases;
}

static json_t *
boundary_new(const char *subject, const json_t *rows)
{
	json_t *zones = json_array();
	int top = MAP_TOP;

	for (const char *const *zone =
		     ASSAY_LIST("Protected", "Shared service", "Undeclared", "Permitted");
	     *zone; zone++) {
		json_auto_t *cases = cases_in_zone(rows, *zone, top);
		int height =
			ZONE_HEADING + (int)json_array_size(cases) * CASE_HEIGHT + ZONE_GAP / 2;

		if (json_array_size(cases) == 0)
			continue;
		json_array_append_new(zones, json_pack("{s:s,s:i,s:i,s:O}", "name", *zone, "y", top,
						       "height", height, "cases", cases));
		top += height + ZONE_GAP;
	}
	return json_pack("{s:s,s:i,s:i,s:o}", "subject", subject, "height", top, "inner",
			 top - 2 * MARGIN, "zones", zones);
}

json_t *
diagrams_of_boundary(const json_t *rows)
{
	json_auto_t *groups = by_subject(rows);
	json_t *figures = json_array();
	const char *subject;
	json_t *own;

	json_object_foreach (groups, subject, own)
		json_array_append_new(figures, boundary_new(subject, own));
	return figures;
}
