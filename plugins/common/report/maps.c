/* The supply-chain map and the boundary map, as rows. */
#include "internal.h"

#define MOST_LEADS 8
#define MOST_LAUNCHERS 8

static const struct term nodes[] = {
	{ "inputs", "Inputs" }, { "recipe", "Recipe" },	      { "build", "Build" },
	{ "digest", "Digest" }, { "signature", "Signature" }, { "approval", "Approval" },
	{ "tag", "Tag" },	{ "workers", "Workers" },     { NULL },
};

static const struct term link_states[] = {
	{ "verified", "Verified", REPORT_TONE_GOOD },
	{ "claimed", "Only claimed", REPORT_TONE_STATED },
	{ "contradicted", "Contradicted", REPORT_TONE_BAD },
	{ NULL, "Missing", REPORT_TONE_MISSING },
};

static const struct {
	const char *name;
	const char *label;
} zones[REPORT_ZONES] = {
	[REPORT_ZONE_PROTECTED] = { "protected", "Protected" },
	[REPORT_ZONE_SHARED_SERVICE] = { "shared-service", "Shared service" },
	[REPORT_ZONE_UNDECLARED] = { NULL, "Undeclared" },
	[REPORT_ZONE_PERMITTED] = { "permitted", "Permitted" },
};

static const struct term design[] = {
	{ "why", "Why this case" },
	{ "success", "Reached means" },
	{ "denial", "Denied means" },
	{ NULL },
};

static struct report_node
read_node(report *run, const json_t *link, const char *name_key, const char *value_key)
{
	const char *name = records_string(run, link, name_key);

	return (struct report_node){ name, wording_label(run, nodes, name),
				     records_string(run, link, value_key) };
}

GPtrArray *
rows_of_chain(report *run)
{
	GPtrArray *rows = NULL;

	records_each (record, run, "chain.link") {
		const json_t *data = assay_record_data(record);
		struct report_link *link = report_new(run, struct report_link);
		g_autoptr(GPtrArray) leads =
			report_trace(run, records_list(run, data, "evidence"), MOST_LEADS, NULL);
		g_autoptr(GPtrArray) places = report_place_lines(leads);

		link->row = records_row(run, record);
		wording_state(run, &link->row, link_states, assay_json_string(data, "status"));
		link->from = read_node(run, data, "from", "from_label");
		link->to = read_node(run, data, "to", "to_label");
		link->title = report_format(run, "%s → %s", link->from.title, link->to.title);
		link->detail = records_line(run, data, "detail");
		link->findings = findings_needing(run, json_object_get(data, "checks"));
		report_each (const char, place, places)
			report_add(run, &link->places, report_keep(run, place));
		report_add(run, &rows, link);
	}
	return rows;
}

static char *
case_key(const json_t *record)
{
	const json_t *data = assay_record_data(record);
	g_autofree char *subjects =
		records_join(json_object_get(record, "subjects"), ",", SIZE_MAX);

	return g_strjoin("\n", report_text(record, "step"), subjects, report_text(data, "probe"),
			 report_text(data, "case"), NULL);
}

static void
word_result(struct report_case *tried)
{
	/* By result, and then by whether the case is permitted. */
	static const struct {
		const char *state;
		enum report_tone tone;
	} words[][2] = {
		[REPORT_INCOMPLETE] = { { "Incomplete", REPORT_TONE_DOUBT },
					{ "Incomplete", REPORT_TONE_DOUBT } },
		[REPORT_REACHED] = { { "Reached", REPORT_TONE_BAD },
				     { "Reached, as permitted", REPORT_TONE_GOOD } },
		[REPORT_DENIED] = { { "Denied", REPORT_TONE_GOOD },
				    { "Denied, though permitted", REPORT_TONE_DOUBT } },
	};

	tried->row.state = words[tried->result][tried->permitted].state;
	tried->row.tone = words[tried->result][tried->permitted].tone;
}

static enum report_zone
zone_of(const json_t *data)
{
	for (enum report_zone zone = 0; zone < REPORT_ZONES; zone++)
		if (assay_json_is(data, "zone", zones[zone].name))
			return zone;
	return REPORT_ZONE_UNDECLARED;
}

static struct report_case *
read_case(report *run, const json_t *record)
{
	const json_t *data = assay_record_data(record);
	struct report_case *tried = report_new(run, struct report_case);

	*tried = (struct report_case){
		.row = records_row(run, record),
		.name = report_format(run, "%s: %s", report_text(data, "probe"),
				      report_text(data, "case")),
		.step = records_line(run, record, "step"),
		.resource = records_line(run, data, "resource"),
		.zone = zone_of(data),
		.zone_label = zones[zone_of(data)].label,
		.permitted = assay_json_is(data, "expected", "reached"),
		.check = records_string(run, data, "check"),
		.reason = "The case was declared, but nothing was observed.",
	};
	for (const struct term *part = design; part->name; part++)
		if (assay_json_is(record, "type", "probe.boundary") &&
		    *report_text(data, part->name))
			report_add(run, &tried->design,
				   report_format(run, "%s: %s", part->label,
						 report_text(data, part->name)));
	tried->if_incomplete = records_string(run, data, "incomplete");
	return tried;
}

static void
read_observation(report *run, struct report_case *tried, const json_t *record)
{
	const json_t *data = assay_record_data(record);

	tried->row.id = records_line(run, record, "id");
	if (json_object_get(data, "expected") != NULL)
		tried->permitted = assay_json_is(data, "expected", "reached");
	if (assay_json_is(data, "result", "reached"))
		tried->result = REPORT_REACHED;
	else if (assay_json_is(data, "result", "denied"))
		tried->result = REPORT_DENIED;
	tried->check = records_string(run, data, "check") ?: tried->check;
	tried->target = records_string(run, data, "target");
	tried->reason = records_string(run, data, "reason") ?: "";
}

static char *
subjects_and_name(const void *item)
{
	const struct report_case *tried = item;
	g_autofree char *subjects = report_join(tried->row.subjects, ",", SIZE_MAX);

	return g_strjoin("\n", subjects, tried->name, NULL);
}

/* Where a case was tried more than once, its rows must say in which sandbox and step. */
static void
tell_repeats_apart(report *run, const GPtrArray *rows)
{
	g_autoptr(GPtrArray) distinct = report_groups(rows, subjects_and_name);

	if (distinct->len == report_length(rows))
		return;
	report_each (struct report_case, tried, rows) {
		g_autofree char *step = imports_name_step(run, tried->step);

		tried->sandbox =
			report_format(run, "%s, by the step %s", tried->target ?: "sandbox", step);
	}
}

static char *
check_of(const void *tried)
{
	return g_strdup(((const struct report_case *)tried)->check ?: "");
}

static void
link_findings(report *run, const GPtrArray *rows)
{
	g_autoptr(GPtrArray) by_check = report_groups(rows, check_of);

	report_each (const GPtrArray, cases, by_check) {
		const struct report_case *first = report_item(cases, 0);
		json_auto_t *checks = json_pack("[s*]", first->check);
		GPtrArray *findings = findings_needing(run, checks);

		report_each (struct report_case, tried, cases)
			tried->findings = findings;
	}
}

GPtrArray *
rows_of_boundary(report *run)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	g_autoptr(GHashTable) waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      (GDestroyNotify)g_queue_free);

	/* A merged run holds a case once for each job, so each key has a queue. */
	records_each (record, run, "probe.boundary") {
		g_autofree char *key = case_key(record);
		struct report_case *tried = read_case(run, record);

		if (!g_hash_table_contains(waiting, key))
			g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
		g_queue_push_tail(g_hash_table_lookup(waiting, key), tried);
		g_ptr_array_add(rows, tried);
	}
	records_each (record, run, "probe.observation") {
		g_autofree char *key = case_key(record);
		GQueue *queue = g_hash_table_lookup(waiting, key);
		struct report_case *tried = queue ? g_queue_pop_head(queue) : NULL;

		if (tried == NULL) {
			tried = read_case(run, record);
			g_ptr_array_add(rows, tried);
		}
		read_observation(run, tried, record);
	}
	report_each (struct report_case, tried, rows) {
		word_result(tried);
		if (tried->result == REPORT_INCOMPLETE && tried->if_incomplete != NULL)
			report_add(
				run, &tried->design,
				report_format(run, "Incomplete means: %s", tried->if_incomplete));
	}
	tell_repeats_apart(run, rows);
	link_findings(run, rows);
	return sections_worst_first(run, rows);
}

static void
add_examined(report *run, const char *label, const json_t *texts)
{
	g_autofree char *list = records_join(texts, "; ", MOST_LAUNCHERS);

	if (*list != '\0')
		wording_fact(run, &run->examined, label, list);
}

/* What the probes show is true of what the launcher started, with assay's additions. */
void
boundary_summarise(report *run)
{
	json_auto_t *records = records_load(run, "probe.launch");
	json_auto_t *launchers = json_array();
	json_auto_t *additions = json_array();

	assay_json_each (record, records) {
		const json_t *launch = assay_record_data(record);
		g_autofree char *words =
			records_join(json_object_get(launch, "launcher"), " ", SIZE_MAX);

		if (*words != '\0')
			assay_json_append_once(launchers, words);
		assay_json_each (addition, json_object_get(launch, "added"))
			if (json_is_string(addition))
				assay_json_append_once(additions, json_string_value(addition));
	}
	add_examined(run, "Sandbox started by", launchers);
	add_examined(run, "Added for the probes", additions);
}
