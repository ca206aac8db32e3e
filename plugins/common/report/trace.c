#include "internal.h"

#include <string.h>

#define MOST_ORIGINS 8
#define MOST_FROM_ONE_FILE 3
#define MOST_VISITS 500
#define LONGEST_LEAD 600

static const struct term states[] = {
	{ "fails", NULL, "bad" },	   { "failed", NULL, "bad" },
	{ "adverse", NULL, "bad" },	   { "holds", NULL, "good" },
	{ "passed", NULL, "good" },	   { "unknown", NULL, "doubt" },
	{ "incomplete", NULL, "doubt" },   { "skipped", NULL, "doubt" },
	{ "inconclusive", NULL, "doubt" }, { NULL, NULL, "neutral" },
};

struct search {
	report *run;
	json_t *visited;
	json_t *places;
	json_t *origins;
	bool partial; /* there are more origins than these */
};

static const char *
first_of(const json_t *data, const char *const *keys)
{
	while (*keys != NULL && assay_json_string(data, *keys) == NULL)
		keys++;
	return *keys ? assay_json_string(data, *keys) : NULL;
}

/* Plugins bring their own record types, so this goes by the usual names of fields. */
static char *
describe(const json_t *data)
{
	const char *name = first_of(data, ASSAY_LIST("target", "title", "name", "resource", "what",
						     "path", "ref", "by", "kind"));
	const char *detail = first_of(data, ASSAY_LIST("detail", "reason", "why", "error"));

	if (name != NULL && detail != NULL)
		return g_strdup_printf("%s: %s", name, detail);
	if (name != NULL || detail != NULL)
		return g_strdup(name ? name : detail);

	/* Keys, unlike values, were not made printable when they were read. */
	g_autofree char *whole = assay_json_dump(data, 0);

	return assay_text_printable(whole ? whole : "", false);
}

static json_t *
origin_new(report *run, const json_t *record, const json_t *input)
{
	const json_t *step = json_object_get(run->steps, report_text(record, "step"));
	const json_t *file = assay_record_data(input);
	json_t *origin =
		json_pack("{s:s,s:s,s:s}", "record", report_text(record, "id"), "type",
			  report_text(record, "type"), "step", report_text(record, "step"));
	gint64 line;

	assay_json_set(origin, "input", imports_listed_as(run, input));
	assay_json_copy(origin, file, "path");
	assay_json_copy(origin, file, "sha256");
	assay_json_set(origin, "place", assay_json_string(file, "path"));
	if (file != NULL && assay_json_integer(json_object_get(record, "source"), "line", &line)) {
		json_object_set_new(origin, "line", json_integer(line));
		json_object_set_new(
			origin, "place",
			json_sprintf("%s:%" G_GINT64_FORMAT, report_text(file, "path"), line));
	}
	sources_add_caveats(run, origin, assay_json_string(origin, "input"),
			    json_object_get(file ? file : assay_record_data(step), "custody"));
	return origin;
}

static void
add_origin(struct search *search, const json_t *record, const json_t *input)
{
	json_auto_t *origin = origin_new(search->run, record, input);
	g_autofree char *key =
		g_strconcat(report_text(origin, "place"), " ", report_text(origin, "sha256"), NULL);
	size_t alike = 0;

	if (json_object_get(search->places, key) != NULL)
		return;
	json_object_set_new(search->places, key, json_true());

	/* A list of many workers must not crowd out the recipe or signature that is cited after it.
	 */
	assay_json_each (other, search->origins)
		alike += json_equal(json_object_get(other, "input"),
				    json_object_get(origin, "input"));
	if (alike < MOST_FROM_ONE_FILE && json_array_size(search->origins) < MOST_ORIGINS)
		json_array_append(search->origins, origin);
	else
		search->partial = true;
}

static void
follow(struct search *search, const char *id)
{
	if (id == NULL || json_object_get(search->visited, id) != NULL)
		return;
	if (json_object_size(search->visited) == MOST_VISITS) {
		search->partial = true;
		return;
	}
	json_object_set_new(search->visited, id, json_true());

	const json_t *record = records_fetch(search->run, id);
	const char *cited = assay_json_string_at(record, "/source/input");
	const json_t *input =
		assay_json_is(record, "type", "input") ? record : records_fetch(search->run, cited);

	if (input != NULL)
		add_origin(search, record, input);
	assay_json_each (next, json_object_get(assay_record_data(record), "evidence"))
		follow(search, json_string_value(next));
}

/* A check cites all that it rests on. A file that its text names, or else one with a line, is the
 * likeliest to be the place to look. */
static int
remoteness(const json_t *origin, const char *text)
{
	const char *path = assay_json_string(origin, "path");

	if (path != NULL && strstr(text, path) != NULL)
		return 0;
	return json_object_get(origin, "line") ? 1 : 2;
}

json_t *
trace_nearest_first(const json_t *origins, const char *text)
{
	json_t *sorted = json_array();

	for (int rank = 0; rank <= 2; rank++)
		assay_json_each (origin, origins)
			if (remoteness(origin, text) == rank)
				json_array_append(sorted, origin);
	return sorted;
}

static void
add_origins(report *run, json_t *lead, const json_t *record)
{
	json_auto_t *visited = json_object();
	json_auto_t *places = json_object();
	json_auto_t *origins = json_array();
	struct search search = { run, visited, places, origins };

	follow(&search, assay_record_id(record));
	if (json_array_size(search.origins) == 0)
		add_origin(&search, record, NULL);
	json_object_set_new(lead, "origins",
			    trace_nearest_first(origins, report_text(lead, "text")));
	if (search.partial)
		json_object_set_new(lead, "more_origins", json_true());
}

static json_t *
lead_of(report *run, const char *id)
{
	json_t *lead = assay_json_ensure(run->leads, id, json_object);
	const json_t *record = records_fetch(run, id);
	const json_t *data = assay_record_data(record);

	if (json_object_size(lead) > 0)
		return lead;
	assay_json_set(lead, "id", id);
	if (record == NULL) {
		assay_json_set(lead, "text", "This record is cited, but is not in the run.");
		return lead;
	}

	const char *state = first_of(data, ASSAY_LIST("outcome", "result", "conclusion", "change"));
	g_autofree char *whole = describe(data);
	g_autofree char *text = report_shorten(whole, LONGEST_LEAD);

	assay_json_copy(lead, record, "type");
	assay_json_set(lead, "basis", assay_json_string(data, "basis"));
	assay_json_set(lead, "text", text);
	if (state != NULL)
		wording_set(lead, "state", states, state);
	add_origins(run, lead, record);
	return lead;
}

/* Returns how many records the id stands for. */
static size_t
add_leads(report *run, json_t *leads, const char *id, size_t most)
{
	const json_t *record = records_fetch(run, id);
	const json_t *members = json_object_get(assay_record_data(record), "evidence");

	if (!assay_json_is(record, "type", "check.summary") &&
	    !assay_json_is(record, "type", "evidence.summary")) {
		json_array_append(leads, lead_of(run, id));
		return 1;
	}
	for (size_t i = 0; i < json_array_size(members) && json_array_size(leads) < most; i++)
		if (json_is_string(json_array_get(members, i)))
			json_array_append(
				leads, lead_of(run, json_string_value(json_array_get(members, i))));
	return json_array_size(members);
}

json_t *
report_trace(report *run, const json_t *ids, size_t most)
{
	json_t *leads = json_array();
	size_t total = 0;

	assay_json_each (id, ids)
		if (json_is_string(id))
			total += json_array_size(leads) < most
					 ? add_leads(run, leads, json_string_value(id), most)
					 : 1;
	return json_pack("{s:o,s:I}", "leads", leads, "more",
			 (json_int_t)(total - json_array_size(leads)));
}

/* Of a check's many targets, those that hold do not account for a gap. */
static bool
accounts_for(const json_t *lead, const json_t *finding)
{
	return !assay_json_true(finding, "open") || !assay_json_is(lead, "tone", "good");
}

static void
take_leads(report *run, const json_t *finding, const json_t *ids, size_t most, json_t *chosen)
{
	json_auto_t *trace = report_trace(run, ids, most);
	json_t *leads = json_object_get(trace, "leads");
	bool selective = false;

	assay_json_each (lead, leads)
		selective |= accounts_for(lead, finding);
	assay_json_each (lead, leads)
		if (!selective || accounts_for(lead, finding))
			json_object_set(chosen, report_text(lead, "id"), lead);
}

json_t *
report_finding_leads(report *run, const json_t *finding, size_t most)
{
	json_auto_t *needs = json_array();
	json_auto_t *chosen = json_object();
	json_t *leads = json_array();
	const char *id;
	json_t *lead;

	assay_json_each (need, json_object_get(finding, "needs"))
		if (assay_json_is(need, "status", report_text(finding, "status")))
			json_array_append(needs, need);
	assay_json_each (need, needs)
		take_leads(run, finding, json_object_get(need, "evidence"),
			   MAX(1, most / json_array_size(needs)), chosen);
	if (json_array_size(needs) == 0)
		take_leads(run, finding, json_object_get(finding, "evidence"), most, chosen);
	json_object_foreach (chosen, id, lead)
		if (json_array_size(leads) < most)
			json_array_append(leads, lead);
	return leads;
}

json_t *
report_places(const json_t *leads)
{
	json_auto_t *seen = json_object();
	json_t *places = json_array();

	assay_json_each (lead, leads)
		assay_json_each (origin, json_object_get(lead, "origins")) {
			const char *place = assay_json_string(origin, "place");

			if (place == NULL || json_object_get(seen, place) != NULL)
				continue;
			json_object_set_new(seen, place, json_true());
			json_array_append(places, origin);
		}
	return places;
}
