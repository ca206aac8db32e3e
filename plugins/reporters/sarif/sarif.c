/* Writes report.sarif (SARIF 2.1.0): a rule for each requirement, and a result for each workload
 * that keeps one open. */
#include <common/report/markdown.h>
#include <common/report/sandboxes.h>
#include <common/report/sections.h>
#include <common/report/trace.h>

#include <string.h>

#define SCHEMA                                                                                     \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"                      \
	"sarif-schema-2.1.0.json"
#define MOST_LEADS 20

/* For one need. GitHub shows 5,000 results of a run, and refuses more than 25,000. */
#define MOST_WORKLOADS 500
#define MOST_WORKLOAD_RESULTS 20000
#define LONGEST_DESCRIPTION 1000

/* Stands for the repository's root while a path is resolved. */
#define ROOT "/\x01/"

struct log {
	report *run;
	json_t *rules;
	json_t *results;
	json_t *artifacts;   /* by URI */
	GHashTable *changes; /* since the baseline: lists of rows, by SCHEME/ID */
};

/* Even a plain message has links in square brackets and placeholders in braces (3.11.5, 3.11.6). */
static json_t *
message_new(const char *text)
{
	g_autoptr(GString) plain = g_string_new(NULL);

	for (const char *at = text; *at != '\0'; at++) {
		if (strchr("[]\\", *at) != NULL)
			g_string_append_c(plain, '\\');
		else if (strchr("{}", *at) != NULL)
			g_string_append_c(plain, *at);
		g_string_append_c(plain, *at);
	}
	return json_pack("{s:s}", "text", plain->str);
}

/* Some viewers render a plain message as Markdown unless they are given both. */
static json_t *
account_message(const GPtrArray *lines)
{
	g_autofree char *text = report_join(lines, "\n", SIZE_MAX);
	g_autoptr(GString) markdown = g_string_new(NULL);
	json_t *message = message_new(text);

	report_markdown_list(markdown, lines);
	g_string_replace(markdown, "\\{", "{{", 0);
	g_string_replace(markdown, "\\}", "}}", 0);
	assay_json_set(message, "markdown", markdown->str);
	return message;
}

/* A colon is escaped too, or "oci:images" would read as a URI with a scheme. */
static json_t *
location_from(const char *base, const char *path)
{
	g_autofree char *raw = assay_text_unescape(path);
	g_autofree char *escaped = g_uri_escape_string(raw, "/", FALSE);

	if (*escaped == '/')
		return json_pack("{s:s+}", "uri", "file://", escaped);
	return json_pack("{s:s,s:s}", "uri", escaped, "uriBaseId", base);
}

/* Code scanning takes every relative path from the repository's root. */
static json_t *
artifact_location(const struct log *log, const char *path)
{
	const char *folder = assay_json_string_at(log->run->step->context, "/repository/folder");

	if (folder == NULL || *path == '/' || strstr(path, "://") != NULL)
		return location_from("ENGAGEMENT", path);

	g_autofree char *start = g_strconcat(ROOT, folder, NULL);
	g_autofree char *whole = g_canonicalize_filename(path, start);

	return g_str_has_prefix(whole, ROOT) ? location_from("SRCROOT", whole + strlen(ROOT))
					     : location_from("ENGAGEMENT", path);
}

static json_t *
location_new(struct log *log, const struct report_origin *origin)
{
	json_t *file = artifact_location(log, origin->path ?: "");
	json_t *physical = json_pack("{s:o}", "artifactLocation", file);
	json_t *artifact = assay_json_ensure(log->artifacts, report_text(file, "uri"), json_object);

	json_object_set(artifact, "location", file);
	if (origin->sha256 != NULL)
		json_object_set_new(artifact, "hashes",
				    json_pack("{s:s}", "sha-256", origin->sha256));
	json_object_set_new(physical, "region",
			    json_pack("{s:I}", "startLine", (json_int_t)MAX(origin->line, 1)));
	return json_pack("{s:o}", "physicalLocation", physical);
}

/* Code scanning drops a result that has no file. What is missing belongs in the engagement. */
static json_t *
engagement_location(const struct log *log)
{
	const char *file = assay_json_string_at(log->run->step->context, "/repository/file");

	return json_pack("{s:{s:o,s:{s:i}}}", "physicalLocation", "artifactLocation",
			 file ? location_from("SRCROOT", file)
			      : location_from("RUN", "engagement.cfg"),
			 "region", "startLine", 1);
}

static void
add_locations(struct log *log, json_t *result, const GPtrArray *leads)
{
	g_autoptr(GPtrArray) places = report_places(leads);

	report_each (const struct report_origin, origin, places) {
		json_t *location = location_new(log, origin);

		if (origin_index == 0) {
			json_object_set_new(result, "locations", json_pack("[o]", location));
			continue;
		}
		json_object_set_new(location, "id", json_integer((json_int_t)origin_index));
		json_array_append_new(assay_json_ensure(result, "relatedLocations", json_array),
				      location);
	}
}

static json_t *
add_result(struct log *log, const char *rule, const char *level, json_t *message,
	   const char *identity)
{
	g_autofree char *fingerprint = assay_sha256(identity, strlen(identity));

	/* GitHub follows an alert by this alone. A hash of the line's text would not tell apart
	 * workloads that share a line, and needs a file that a stored run does not have. */
	g_autofree char *line_hash = g_strdup_printf("%.16s:1", fingerprint);
	json_t *result = json_pack("{s:s,s:s,s:s,s:o,s:[o],s:{s:s,s:s}}", "ruleId", rule, "kind",
				   "fail", "level", level, "message", message, "locations",
				   engagement_location(log), "partialFingerprints", "assay/v1",
				   fingerprint, "primaryLocationLineHash", line_hash);

	/* If one result has a state, all must (3.27.24). */
	if (log->run->since != NULL)
		assay_json_set(result, "baselineState", "new");
	json_array_append_new(log->results, result);
	return result;
}

static json_t *
add_rule(struct log *log, const char *id, const char *title, const char *help)
{
	g_autofree char *brief = report_shorten(title, LONGEST_DESCRIPTION);
	g_autofree char *whole = g_strdup_printf("%s: %s", id, title);
	g_autofree char *full = report_shorten(whole, LONGEST_DESCRIPTION);
	json_t *rule =
		json_pack("{s:s,s:o,s:o,s:o}", "id", id, "shortDescription", message_new(brief),
			  "fullDescription", message_new(full), "help", message_new(help));

	json_object_set_new(log->rules, id, rule);
	return rule;
}

static GPtrArray *
lines_of_changes(const GPtrArray *changes)
{
	GPtrArray *lines = report_lines_new();

	report_each (const struct report_since, since, changes)
		g_ptr_array_add(lines, g_strconcat(since->row.state, ": ", since->line, NULL));
	return lines;
}

/* The changes come with the new ones first. */
static const char *
baseline_state(const GPtrArray *changes)
{
	const struct report_since *first = report_item(changes, 0);

	if (first == NULL)
		return "unchanged";
	return first->kind == REPORT_SINCE_NEW ? "new" : "updated";
}

/* A gap of the baseline that this run does not have. Only a mend is a pass. */
static void
add_absent(struct log *log, const GPtrArray *changes)
{
	const struct report_since *first = report_item(changes, 0);
	const char *ref = report_item(first->findings, 0);
	const struct report_finding *finding = ref ? report_find(log->run, ref) : NULL;

	if (ref == NULL || first->was_met || (finding && report_statuses[finding->status].open))
		return;
	if (finding == NULL)
		add_rule(log, ref, *first->title ? first->title : ref,
			 "This run did not judge the requirement.");

	g_autoptr(GPtrArray) lines = lines_of_changes(changes);
	json_t *result = add_result(log, ref, "none", account_message(lines), ref);

	assay_json_set(result, "kind", first->kind == REPORT_SINCE_MENDED ? "pass" : "open");
	assay_json_set(result, "baselineState", "absent");
}

static char *
requirement_of(const void *since)
{
	return g_strdup(report_item(((const struct report_since *)since)->findings, 0) ?: "");
}

static bool
lists(const GPtrArray *texts, const char *text)
{
	report_each (const char, each, texts)
		if (strcmp(each, text) == 0)
			return true;
	return false;
}

/* The finding's meaning and the plan's instructions for it, for g_free. */
static char *
help_for(struct log *log, const struct report_finding *finding)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new();

	g_ptr_array_add(lines, (char *)report_statuses[finding->status].meaning);
	report_each (const struct report_request, request, report_rows(log->run, REPORT_PLAN))
		if (lists(request->blocks, finding->ref))
			g_ptr_array_add(lines, (char *)request->instruction);
	return report_join(lines, "\n", MOST_LEADS);
}

/* The checks that keep the finding open for some workload. Returns false if there is more to it. */
static bool
find_open_checks(struct log *log, const struct report_finding *finding, GPtrArray *checks)
{
	bool all = finding->needs != NULL;

	report_each (const struct report_need, need, finding->needs) {
		if (need->status != finding->status)
			continue;

		enum report_tone tone = report_statuses[need->status].tone;
		size_t before = checks->len;
		size_t more = 0;
		g_autoptr(GPtrArray) leads =
			need->status <= REPORT_INCONCLUSIVE &&
					json_array_size(log->results) < MOST_WORKLOAD_RESULTS
				? report_trace(log->run, need->grounds.evidence, MOST_WORKLOADS,
					       &more)
				: NULL;

		report_each (struct report_lead, lead, leads) {
			if (lead->tone != tone)
				continue;
			if (lead->workload == NULL || (more > 0 && lead_index + 1 == leads->len))
				all = false;
			if (lead->workload != NULL)
				g_ptr_array_add(checks, lead);
		}
		all &= checks->len > before;
	}
	return all && checks->len > 0;
}

static char *
workload_of(const void *lead)
{
	return g_strdup(((const struct report_lead *)lead)->workload);
}

static GPtrArray *
lines_of_workload(const struct report_finding *finding, const GPtrArray *checks)
{
	GPtrArray *lines = report_lines_new();
	const struct report_lead *first = report_item(checks, 0);

	g_ptr_array_add(lines, g_strconcat(report_statuses[finding->status].label, ": ",
					   first->text, NULL));
	report_each (const struct report_lead, lead, checks) {
		if (lead_index > 0)
			g_ptr_array_add(lines, g_strconcat("Also: ", lead->text, NULL));
		report_each (const char, fix, lead->fixes)
			g_ptr_array_add(lines, g_strconcat("Fix ", fix, NULL));
	}
	return lines;
}

static bool
is_accepted(const struct report_finding *finding, const char *workload)
{
	return finding->accepted || (workload && lists(finding->accepted_workloads, workload));
}

/* Takes the lines. workload is NULL for the finding as a whole. */
static void
add_gap(struct log *log, const struct report_finding *finding, const char *workload,
	GPtrArray *taken, const GPtrArray *leads)
{
	g_autoptr(GPtrArray) lines = taken;
	g_autoptr(GPtrArray) changes = g_ptr_array_new();
	g_autofree char *identity = g_strjoin("\n", finding->ref, workload, NULL);

	report_each (struct report_since, since, g_hash_table_lookup(log->changes, finding->ref))
		if (workload == NULL || since->workloads == NULL ||
		    lists(since->workloads, workload))
			g_ptr_array_add(changes, since);
	g_ptr_array_extend_and_steal(lines, lines_of_changes(changes));

	json_t *result = add_result(log, finding->ref,
				    finding->status == REPORT_CONTROL_GAP ? "error" : "warning",
				    account_message(lines), identity);
	json_t *rule = json_object_get(log->rules, finding->ref);
	json_t *properties = json_copy(json_object_get(rule, "properties"));

	assay_json_set(properties, "workload", workload);
	json_object_set_new(result, "properties", properties);
	if (log->run->since != NULL)
		assay_json_set(result, "baselineState", baseline_state(changes));
	add_locations(log, result, leads);
	if (is_accepted(finding, workload))
		json_object_set_new(result, "suppressions",
				    json_pack("[{s:s,s:s,s:s}]", "kind", "external", "status",
					      "accepted", "justification",
					      finding->fields[REPORT_FIELD_DECISION] ?: ""));
}

/* Only the needs and workloads with the finding's own status have results. Whether a lesser gap
 * beside them is new, or is all that no one has accepted. */
static bool
has_hidden_gap(const struct log *log, const struct report_finding *finding, const GPtrArray *checks)
{
	g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
	bool suppressed = !finding->accepted;

	report_each (const struct report_lead, lead, checks) {
		g_hash_table_add(shown, (char *)lead->workload);
		suppressed = suppressed && is_accepted(finding, lead->workload);
	}
	report_each (const struct report_since, since,
		     g_hash_table_lookup(log->changes, finding->ref))
		report_each (const char, workload, since->workloads)
			if (since->kind == REPORT_SINCE_NEW &&
			    !g_hash_table_contains(shown, workload))
				return true;
	return suppressed;
}

static char *
file_of(const void *lead)
{
	return g_strdup(((const struct report_lead *)lead)->file ?: "");
}

/* Overlays define one workload in several files, and code scanning shows an alert in only one. */
static void
add_workload(struct log *log, const struct report_finding *finding, GPtrArray *checks)
{
	g_autoptr(GPtrArray) files = report_groups(checks, file_of);
	bool placed = true;

	report_each (const struct report_lead, lead, checks)
		placed = placed && lead->file != NULL;
	for (guint i = 0; i < (placed ? files->len : 1); i++) {
		GPtrArray *own = placed ? files->pdata[i] : checks;
		const struct report_lead *first = report_item(own, 0);

		g_ptr_array_set_size(own, (int)MIN(own->len, MOST_LEADS));
		add_gap(log, finding, first->workload, lines_of_workload(finding, own), own);
	}
}

static void
add_finding(struct log *log, const struct report_finding *finding)
{
	g_autofree char *help = help_for(log, finding);
	json_t *rule = add_rule(log, finding->ref, finding->title ?: finding->ref, help);
	json_t *properties = assay_json_ensure(rule, "properties", json_object);
	g_autoptr(GPtrArray) checks = g_ptr_array_new();

	assay_json_set(properties, "status", report_statuses[finding->status].name);
	assay_json_set(properties, "owner", finding->owner);
	if (!report_statuses[finding->status].open)
		return;
	if (!find_open_checks(log, finding, checks) || has_hidden_gap(log, finding, checks)) {
		g_autoptr(GPtrArray) leads = report_finding_leads(log->run, finding, MOST_LEADS);

		add_gap(log, finding, NULL, report_account(log->run, finding, MOST_LEADS), leads);
	}

	g_autoptr(GPtrArray) workloads = report_groups(checks, workload_of);

	report_each (GPtrArray, own, workloads)
		add_workload(log, finding, own);
}

static void
add_own_finding(struct log *log, const struct report_own_finding *finding)
{
	g_autoptr(GPtrArray) lines = report_own_account(finding);
	g_autofree char *identity = g_strjoin("/", "assessor", finding->by, finding->heading, NULL);
	const char *level = finding->informational		   ? "note"
			    : finding->row.tone == REPORT_TONE_BAD ? "error"
								   : "warning";

	if (finding->fixed)
		return;
	add_rule(log, "assessor/finding", "A finding of the assessor's own",
		 "The assessor wrote this finding, and its message gives their account.");

	json_t *result =
		add_result(log, "assessor/finding", level, account_message(lines), identity);

	if (finding->accepted)
		json_object_set_new(
			result, "suppressions",
			json_pack("[{s:s,s:s}]", "kind", "external", "status", "accepted"));
}

/* Few viewers show notifications, so each obstacle is a result as well. */
static json_t *
add_obstacles(struct log *log)
{
	const report *run = log->run;
	json_t *notifications = json_array();

	report_each (const struct report_alert, obstacle, run->obstacles) {
		g_autofree char *rule = g_strconcat("assay/", obstacle->kind, NULL);
		g_autofree char *identity = g_strconcat(rule, "/", obstacle->about, NULL);
		g_autoptr(GPtrArray) lines = report_lines_new();

		g_ptr_array_add(lines, g_strconcat(obstacle->title, ". ", obstacle->text, NULL));

		json_t *message = account_message(lines);

		add_rule(log, rule, obstacle->title,
			 "Resolve what the message describes, and run the review again.");
		add_result(log, rule, "error", message, identity);
		json_array_append_new(notifications,
				      json_pack("{s:s,s:O}", "level", "error", "message", message));
	}
	return json_pack("[{s:b,s:o}]", "executionSuccessful", report_length(run->obstacles) == 0,
			 "toolExecutionNotifications", notifications);
}

static json_t *
values_of(json_t *object)
{
	json_t *values = json_array();
	const char *key;
	json_t *value;

	json_object_foreach (object, key, value)
		json_array_append(values, value);
	return values;
}

static bool
write_report(assay_step *step, GError **error)
{
	g_autoptr(report) run = report_open(step);
	json_auto_t *rules = json_object();
	json_auto_t *results = json_array();
	json_auto_t *artifacts = json_object();
	g_autoptr(GPtrArray) groups =
		report_groups(report_rows(run, REPORT_BASELINE), requirement_of);
	g_autoptr(GHashTable) changes =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct log log = { run, rules, results, artifacts, changes };
	json_t *invocations = add_obstacles(&log);

	/* So that a check which says the same of several replicas is cited once. */
	report_read_sandboxes(run);
	report_each (GPtrArray, group, groups)
		g_hash_table_insert(changes, requirement_of(report_item(group, 0)), group);
	report_each (const struct report_finding, finding, run->findings)
		add_finding(&log, finding);
	report_each (const struct report_own_finding, own, report_rows(run, REPORT_OWN_FINDINGS))
		add_own_finding(&log, own);
	report_each (const GPtrArray, group, groups)
		add_absent(&log, group);

	json_t *tool = json_pack("{s:{s:s,s:s,s:o}}", "driver", "name", "assay", "version",
				 run->version, "rules", values_of(rules));
	json_t *bases = json_pack("{s:{s:o},s:{s:o},s:{s:o}}", "SRCROOT", "description",
				  message_new("The root of the repository."), "ENGAGEMENT",
				  "description", message_new("The folder of the engagement file."),
				  "RUN", "description", message_new("The folder of this report."));
	json_t *properties = json_pack("{s:s,s:s,s:o}", "engagement", run->title, "date", run->date,
				       "notices", report_facts_json(run->notices));
	json_auto_t *document = json_pack(
		"{s:s,s:s,s:[{s:o,s:o,s:O,s:o,s:o,s:o}]}", "$schema", SCHEMA, "version", "2.1.0",
		"runs", "tool", tool, "invocations", invocations, "results", results, "artifacts",
		values_of(artifacts), "originalUriBaseIds", bases, "properties", properties);

	return assay_output_json(step, "report.sarif", document, error);
}

ASSAY_ENTRY(write_report)

ASSAY_PLUGIN(.kind = ASSAY_REPORTER, .name = "sarif", .version = PACKAGE_VERSION,
	     .summary = "Writes report.sarif, for code scanning", .consumes = ASSAY_LIST("*"),
	     .run = write_report_entry);
