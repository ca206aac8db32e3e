/* Writes report.sarif (SARIF 2.1.0): a rule for each requirement, and a result for each open one.
 */
#include <common/report/markdown.h>
#include <common/report/sections.h>
#include <common/report/trace.h>

#include <string.h>

#define SCHEMA                                                                                     \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"                      \
	"sarif-schema-2.1.0.json"
#define MOST_LEADS 20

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
artifact_location(const char *path)
{
	g_autofree char *raw = assay_text_unescape(path);
	g_autofree char *escaped = g_uri_escape_string(raw, "/", FALSE);

	if (*escaped == '/')
		return json_pack("{s:s+}", "uri", "file://", escaped);
	return json_pack("{s:s,s:s}", "uri", escaped, "uriBaseId", "ENGAGEMENT");
}

static json_t *
location_new(struct log *log, const struct report_origin *origin)
{
	json_t *file = artifact_location(origin->path ?: "");
	json_t *physical = json_pack("{s:o}", "artifactLocation", file);
	json_t *artifact = assay_json_ensure(log->artifacts, report_text(file, "uri"), json_object);

	json_object_set(artifact, "location", file);
	if (origin->sha256 != NULL)
		json_object_set_new(artifact, "hashes",
				    json_pack("{s:s}", "sha-256", origin->sha256));
	if (origin->line != 0)
		json_object_set_new(physical, "region",
				    json_pack("{s:I}", "startLine", (json_int_t)origin->line));
	return json_pack("{s:o}", "physicalLocation", physical);
}

/* Code scanning drops a result that has no file. What is missing belongs in the engagement. */
static json_t *
engagement_location(void)
{
	return json_pack("{s:{s:{s:s,s:s},s:{s:i}}}", "physicalLocation", "artifactLocation", "uri",
			 "engagement.cfg", "uriBaseId", "RUN", "region", "startLine", 1);
}

static void
add_locations(struct log *log, json_t *result, const struct report_finding *finding)
{
	g_autoptr(GPtrArray) leads = report_finding_leads(log->run, finding, MOST_LEADS);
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
	json_t *result =
		json_pack("{s:s,s:s,s:s,s:o,s:[o],s:{s:s}}", "ruleId", rule, "kind", "fail",
			  "level", level, "message", message, "locations", engagement_location(),
			  "partialFingerprints", "assay/v1", fingerprint);

	/* If one result has a state, all must (3.27.24). */
	if (log->run->since != NULL)
		assay_json_set(result, "baselineState", "new");
	json_array_append_new(log->results, result);
	return result;
}

static json_t *
add_rule(struct log *log, const char *id, const char *title)
{
	json_t *rule = json_pack("{s:s,s:o}", "id", id, "shortDescription", message_new(title));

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

/* One result stands for all of a requirement's workloads, so it is new if any of them is. */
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
		add_rule(log, ref, *first->title ? first->title : ref);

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

static void
add_finding(struct log *log, const struct report_finding *finding)
{
	const char *ref = finding->ref;
	json_auto_t *properties =
		json_pack("{s:s}", "status", report_statuses[finding->status].name);

	assay_json_set(properties, "owner", finding->owner);
	json_object_set(add_rule(log, ref, finding->title ?: ref), "properties", properties);
	if (!report_statuses[finding->status].open)
		return;

	g_autoptr(GPtrArray) lines = report_account(log->run, finding, MOST_LEADS);
	const GPtrArray *changes = g_hash_table_lookup(log->changes, ref);

	g_ptr_array_extend_and_steal(lines, lines_of_changes(changes));

	json_t *result =
		add_result(log, ref, finding->status == REPORT_CONTROL_GAP ? "error" : "warning",
			   account_message(lines), ref);

	json_object_set(result, "properties", properties);
	if (log->run->since != NULL)
		assay_json_set(result, "baselineState", baseline_state(changes));
	add_locations(log, result, finding);
	if (finding->accepted)
		json_object_set_new(result, "suppressions",
				    json_pack("[{s:s,s:s,s:s}]", "kind", "external", "status",
					      "accepted", "justification",
					      finding->fields[REPORT_FIELD_DECISION] ?: ""));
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
	add_rule(log, "assessor/finding", "A finding of the assessor's own");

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

		add_rule(log, rule, obstacle->title);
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
	json_t *bases = json_pack("{s:{s:o},s:{s:o}}", "ENGAGEMENT", "description",
				  message_new("The folder of the engagement file."), "RUN",
				  "description", message_new("The folder of this report."));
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
