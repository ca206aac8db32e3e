#include "internal.h"

#include <string.h>

#define MOST_ORIGINS 8
#define MOST_FROM_ONE_FILE 3
#define MOST_VISITS 500
#define LONGEST_LEAD 600

static const struct term states[] = {
	{ "fails", NULL, REPORT_TONE_BAD },	     { "failed", NULL, REPORT_TONE_BAD },
	{ "adverse", NULL, REPORT_TONE_BAD },	     { "holds", NULL, REPORT_TONE_GOOD },
	{ "passed", NULL, REPORT_TONE_GOOD },	     { "unknown", NULL, REPORT_TONE_DOUBT },
	{ "incomplete", NULL, REPORT_TONE_DOUBT },   { "skipped", NULL, REPORT_TONE_DOUBT },
	{ "inconclusive", NULL, REPORT_TONE_DOUBT }, { NULL, NULL, REPORT_TONE_NEUTRAL },
};

/* What is kept of a record that something cites. */
struct cited {
	const char *id;
	const char *type; /* NULL if it is not in the run */
	const char *step;
	const char *input; /* the id of its file, or NULL */
	gint64 line;
	GPtrArray *evidence;
	struct report_lead *lead; /* once it has been described */
};

/* A walk from one record down to its files. */
struct search {
	report *run;
	GHashTable *visited;
	GHashTable *places;
	GPtrArray *origins;
	GPtrArray *further;
	bool partial; /* there are more origins than these */
	const struct report_lead *lead;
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

static struct cited *
cited_of(report *run, const char *id)
{
	struct cited *cited = g_hash_table_lookup(run->state->cited, id);

	if (cited != NULL)
		return cited;

	json_auto_t *record = records_clean(assay_record_fetch(run->step, id));
	const json_t *source = json_object_get(record, "source");
	const json_t *data = assay_record_data(record);

	cited = report_new(run, struct cited);
	cited->id = report_keep(run, id);
	cited->type = records_string(run, record, "type");
	cited->step = records_line(run, record, "step");
	cited->input = assay_json_is(record, "type", "input")
			       ? cited->id
			       : records_string(run, source, "input");
	assay_json_integer(source, "line", &cited->line);
	if (json_is_array(json_object_get(data, "evidence")))
		cited->evidence = records_list(run, data, "evidence");
	g_hash_table_insert(run->state->cited, (char *)cited->id, cited);
	return cited;
}

/* A list of many workers must not crowd out the recipe or signature that is cited after it. */
static bool
has_room(const struct search *search, const char *input)
{
	size_t alike = 0;

	report_each (const struct report_origin, other, search->origins)
		alike += input != NULL && g_strcmp0(other->input, input) == 0;
	return alike < MOST_FROM_ONE_FILE && search->origins->len < MOST_ORIGINS;
}

/* input is the record of the file, or NULL. */
static void
add_origin(struct search *search, const struct cited *record, const json_t *input)
{
	report *run = search->run;
	const json_t *file = assay_record_data(input);
	const json_t *step = assay_record_data(json_object_get(run->state->steps, record->step));
	struct report_origin origin = { .type = record->type,
					.step = record->step,
					.line = file ? record->line : 0,
					.input = imports_listed_as(run, input),
					.path = assay_json_string(file, "path"),
					.sha256 = assay_json_string(file, "sha256") };

	/* A failing setting has a line of its own, which is not where its sandbox starts. */
	if (search->lead->line > 0 && g_strcmp0(origin.path, search->lead->file) == 0)
		origin.line = search->lead->line;

	g_autofree char *place = origin.line ? g_strdup_printf("%s:%" G_GINT64_FORMAT,
							       origin.path ?: "", origin.line)
					     : g_strdup(origin.path);

	if (!g_hash_table_add(search->places, g_strconcat(place ?: "", " ", origin.sha256, NULL)))
		return;

	struct report_origin *kept = report_new(run, struct report_origin);

	*kept = origin;
	kept->place = report_keep(run, place);
	if (!has_room(search, origin.input)) {
		report_add(run, &search->further, kept);
		return;
	}
	kept->caveats =
		sources_caveats(run, origin.input, json_object_get(file ?: step, "custody")).texts;
	g_ptr_array_add(search->origins, kept);
}

static void
follow(struct search *search, const char *id)
{
	if (g_hash_table_contains(search->visited, id))
		return;
	if (g_hash_table_size(search->visited) == MOST_VISITS) {
		search->partial = true;
		return;
	}
	g_hash_table_add(search->visited, (char *)id);

	const struct cited *record = cited_of(search->run, id);
	const json_t *input = records_input(search->run, record->input);

	if (input != NULL)
		add_origin(search, record, input);
	report_each (const char, next, record->evidence)
		follow(search, next);
}

enum distance {
	NAMED,
	WITH_LINE,
	OTHER,
	DISTANCES,
};

/* A check cites all that it rests on. A file that its text names, or else one with a line, is the
 * likeliest to be the place to look. */
static enum distance
distance_of(const struct report_origin *origin, const char *text)
{
	if (origin->path != NULL && strstr(text, origin->path) != NULL)
		return NAMED;
	return origin->line ? WITH_LINE : OTHER;
}

const struct report_origin *
trace_nearest(const GPtrArray *origins, const char *text)
{
	const struct report_origin *nearest = NULL;

	report_each (const struct report_origin, origin, origins)
		if (nearest == NULL || distance_of(origin, text) < distance_of(nearest, text))
			nearest = origin;
	return nearest;
}

static void
add_origins(report *run, struct report_lead *lead, const struct cited *record)
{
	g_autoptr(GHashTable) visited = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) origins = g_ptr_array_new();
	struct search search = { run, visited, places, origins, .lead = lead };

	follow(&search, record->id);
	if (origins->len == 0)
		add_origin(&search, record, NULL);
	for (enum distance distance = 0; distance < DISTANCES; distance++)
		report_each (const struct report_origin, origin, origins)
			if (distance_of(origin, lead->text) == distance)
				report_add(run, &lead->origins, origin);
	lead->further = search.further;
	lead->more_origins = search.partial;
}

static enum assay_basis
basis_of(const json_t *data)
{
	if (assay_json_is(data, "basis", assay_basis_name(ASSAY_OBSERVED)))
		return ASSAY_OBSERVED;
	return assay_json_is(data, "basis", assay_basis_name(ASSAY_CONFIGURED)) ? ASSAY_CONFIGURED
										: ASSAY_STATED;
}

const char *
trace_word_setting(report *run, const json_t *place)
{
	const char *file = records_string(run, place, "file");
	const char *field = records_string(run, place, "field");
	gint64 line;

	if (file != NULL && assay_json_integer(place, "line", &line))
		file = report_format(run, "%s:%" G_GINT64_FORMAT, file, line);
	return file && field ? report_format(run, "%s, %s", file, field) : file ?: field;
}

static void
add_fix(report *run, struct report_lead *lead, const json_t *fix)
{
	const char *setting = trace_word_setting(run, json_object_get(fix, "place"));
	const char *remedy = records_string(run, fix, "remedy");

	if (setting != NULL && remedy != NULL)
		report_add(run, &lead->fixes, report_format(run, "%s: %s", setting, remedy));
	else if (setting != NULL || remedy != NULL)
		report_add(run, &lead->fixes, setting ?: remedy);
}

static void
add_fixes(report *run, struct report_lead *lead, const json_t *check)
{
	lead->workload = records_string(run, check, "workload");
	lead->file = records_string(run, json_object_get(check, "place"), "file");
	assay_json_integer(json_object_get(check, "place"), "line", &lead->line);

	/* Where nothing fails, a place alone is only where to look. */
	if (assay_json_is(check, "outcome", "fails") || assay_json_string(check, "remedy") != NULL)
		add_fix(run, lead, check);
	assay_json_each (other, json_object_get(check, "other_fixes"))
		add_fix(run, lead, other);
}

static struct report_lead *
lead_of(report *run, struct cited *cited)
{
	if (cited->lead != NULL)
		return cited->lead;

	struct report_lead *lead = cited->lead = report_new(run, struct report_lead);

	lead->id = cited->id;
	lead->type = cited->type ?: "";
	if (cited->type == NULL) {
		lead->text = "This record is cited, but is not in the run.";
		return lead;
	}

	json_auto_t *record = records_clean(assay_record_fetch(run->step, cited->id));
	json_t *data = assay_record_data(record);
	const char *state = first_of(data, ASSAY_LIST("outcome", "result", "conclusion", "change"));

	assay_json_set(data, "target", sandboxes_name_target(run, cited->id, NULL));

	g_autofree char *whole = describe(data);

	lead->text = report_take(run, report_shorten(alerts_abridge(run, whole), LONGEST_LEAD));
	lead->state = report_keep(run, state);
	lead->tone = state ? wording_find(states, state)->tone : REPORT_TONE_NONE;
	lead->basis = basis_of(data);
	lead->basis_name = records_string(run, data, "basis");
	if (strcmp(cited->type, "check") == 0)
		add_fixes(run, lead, data);
	add_origins(run, lead, cited);
	return lead;
}

/* Returns how many records the id stands for. */
static size_t
add_leads(report *run, GPtrArray *leads, const char *id, size_t most)
{
	struct cited *record = cited_of(run, id);

	if (!g_strv_contains(ASSAY_LIST("check.summary", "evidence.summary"), record->type ?: "")) {
		struct report_lead *lead =
			lead_of(run, cited_of(run, sandboxes_first_alike(run, id)));

		if (g_hash_table_contains(run->state->folds, id) &&
		    g_ptr_array_find(leads, lead, NULL))
			return 0;
		g_ptr_array_add(leads, lead);
		return 1;
	}

	size_t count = 0;

	report_each (const char, member, record->evidence) {
		if (strcmp(sandboxes_first_alike(run, member), member) != 0)
			continue;
		count++;
		if (leads->len < most)
			g_ptr_array_add(leads, lead_of(run, cited_of(run, member)));
	}
	return count;
}

GPtrArray *
report_trace(report *run, const GPtrArray *ids, size_t most, size_t *more)
{
	GPtrArray *leads = g_ptr_array_new();
	size_t total = 0;

	report_each (const char, id, ids)
		total += leads->len < most ? add_leads(run, leads, id, most) : 1;
	if (more != NULL)
		*more = total - leads->len;
	return leads;
}

/* Of a check's many targets, those that hold do not account for a gap. */
static bool
accounts_for(const struct report_lead *lead, const struct report_finding *finding)
{
	return !report_statuses[finding->status].open || lead->tone != REPORT_TONE_GOOD;
}

static void
take_leads(report *run, const struct report_finding *finding, const GPtrArray *ids, size_t most,
	   GPtrArray *chosen)
{
	g_autoptr(GPtrArray) leads = report_trace(run, ids, most, NULL);
	bool selective = false;

	report_each (const struct report_lead, lead, leads)
		selective |= accounts_for(lead, finding);
	report_each (struct report_lead, lead, leads)
		if ((!selective || accounts_for(lead, finding)) &&
		    !g_ptr_array_find(chosen, lead, NULL))
			g_ptr_array_add(chosen, lead);
}

GPtrArray *
report_finding_leads(report *run, const struct report_finding *finding, size_t most)
{
	GPtrArray *leads = g_ptr_array_new();
	size_t deciding = 0;

	report_each (const struct report_need, need, finding->needs)
		deciding += need->status == finding->status;
	if (deciding == 0) {
		take_leads(run, finding, finding->grounds.evidence, most, leads);
		return leads;
	}

	report_each (const struct report_need, need, finding->needs)
		if (need->status == finding->status && leads->len < most)
			take_leads(run, finding, need->grounds.evidence, MAX(1, most / deciding),
				   leads);
	return leads;
}

GPtrArray *
report_places(const GPtrArray *leads)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *places = g_ptr_array_new();

	report_each (const struct report_lead, lead, leads)
		report_each (struct report_origin, origin, lead->origins)
			if (origin->place != NULL && g_hash_table_add(seen, (char *)origin->place))
				g_ptr_array_add(places, origin);
	return places;
}
