#include "order.h"

#include <assay/text.h>

struct graph {
	struct step **steps;
	size_t count;
	bool *before; /* [a * count + b]: a runs before b, directly or not */
};

static bool *
precedes(const struct graph *graph, size_t a, size_t b)
{
	return &graph->before[a * graph->count + b];
}

static void
add_edge(const struct graph *graph, size_t from, size_t to)
{
	if (*precedes(graph, from, to))
		return;
	for (size_t a = 0; a < graph->count; a++)
		for (size_t b = 0; b < graph->count; b++)
			if ((a == from || *precedes(graph, a, from)) &&
			    (b == to || *precedes(graph, to, b)))
				*precedes(graph, a, b) = true;
}

static const char *
named_type_between(const struct graph *graph, size_t from, size_t to)
{
	assay_json_each (type, graph->steps[from]->produces)
		if (assay_text_is_name(json_string_value(type)) &&
		    assay_json_holds(graph->steps[to]->consumes, json_string_value(type)))
			return json_string_value(type);
	return NULL;
}

static bool
connect_named(const struct graph *graph, GError **error)
{
	for (size_t from = 0; from < graph->count; from++) {
		for (size_t to = 0; to < graph->count; to++) {
			const char *type = from == to ? NULL : named_type_between(graph, from, to);

			if (type != NULL && *precedes(graph, to, from))
				return step_fail(
					graph->steps[to], error,
					"the mappers form a cycle: this one needs \"%s\" records "
					"from "
					"\"%s\", which in turn waits for it; remove one of them",
					type, graph->steps[from]->id);
			if (type != NULL)
				add_edge(graph, from, to);
		}
	}
	return true;
}

/* "*" means "whatever can come first", so it never makes a cycle. */
static void
connect_wildcards(const struct graph *graph, bool concluding)
{
	for (size_t to = graph->count; to-- > 0;) {
		if (step_concludes(graph->steps[to]) != concluding)
			continue;
		for (size_t from = 0; from < graph->count; from++)
			if (from != to && !*precedes(graph, to, from) &&
			    (assay_json_holds(graph->steps[to]->consumes, "*") ||
			     assay_json_holds(graph->steps[from]->produces, "*")))
				add_edge(graph, from, to);
	}
}

bool
order_mappers(const GPtrArray *mappers, GError **error)
{
	size_t count = mappers->len;
	g_autofree bool *before = g_new0(bool, count *count);
	struct graph graph = { (struct step **)mappers->pdata, count, before };

	if (!connect_named(&graph, error))
		return false;
	connect_wildcards(&graph, true);
	connect_wildcards(&graph, false);

	/* A step has more steps before it than any of those has, so the count is a valid wave. */
	for (size_t a = 0; a < count; a++)
		for (size_t b = 0; b < count; b++)
			graph.steps[b]->wave += *precedes(&graph, a, b);
	return true;
}

bool
order_is_late_collector(const struct step *step)
{
	return step->kind == ASSAY_COLLECTOR && json_array_size(step->consumes) > 0;
}

static bool
consumes_by_option(const struct step *step)
{
	for (const struct assay_option *option = step->plugin->options; option->name; option++)
		if (option->flags & ASSAY_CONSUMING)
			return true;
	return false;
}

void
order_collectors(const GPtrArray *collectors)
{
	step_each (step, collectors)
		step->wave = !order_is_late_collector(step) ? 0 : consumes_by_option(step) ? 1 : 2;
}
