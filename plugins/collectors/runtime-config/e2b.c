/* A sandbox at E2B, as its API stood in August 2026: the request that creates one, an answer that
 * describes one, or the e2b.toml of a template (CLI 2.17). Tokens are in fields that are not read.
 */
#include "destinations.h"
#include "formats.h"
#include "hosted.h"
#include "remedies.h"

#include <assay/text.h>

#define CAPTURE_IT "supply the answer to GET /sandboxes/ID, or the request that creates it"

static const struct assay_field_rule network_fields[] = {
	ASSAY_FIELD_READ("allowOut", "denyOut"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS,
			   "sends its traffic through a proxy, which may reach private addresses",
			   "egressProxy"),
	ASSAY_FIELD_IRRELEVANT("They are about inbound requests", "allowPublicTraffic",
			       "maskRequestHost"),
	ASSAY_FIELD_IRRELEVANT("They add headers outside the sandbox, and allow nothing", "rules"),
	{ NULL },
};

static const struct assay_field_rule volume_fields[] = { ASSAY_FIELD_READ("name", "path"),
							 { NULL } };

static const struct assay_field_rule request_fields[] = {
	ASSAY_FIELD_READ("templateID", "allow_internet_access", "envVars", "iam", "mcp"),
	ASSAY_FIELD_PART(ASSAY_FACT_EGRESS, network_fields, "network"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, volume_fields, "volumeMounts"),
	ASSAY_FIELD_IRRELEVANT("They say how long it lasts, and who may command it", "autoPause",
			       "autoPauseMemory", "autoResume", "metadata", "secure", "timeout"),
	{ NULL },
};

static const struct assay_field_rule answer_fields[] = {
	ASSAY_FIELD_READ("templateID", "sandboxID", "allowInternetAccess", "lifecycle", "memoryMB"),
	ASSAY_FIELD_PART(ASSAY_FACT_EGRESS, network_fields, "network"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS, volume_fields, "volumeMounts"),
	ASSAY_FIELD_IRRELEVANT("They are the caller's credentials, not the workload's",
			       "envdAccessToken", "trafficAccessToken"),
	ASSAY_FIELD_IRRELEVANT("They are its status and size", "alias", "clientID", "cpuCount",
			       "diskSizeMB", "domain", "endAt", "envdVersion", "metadata",
			       "startedAt", "state"),
	{ NULL },
};

static const struct assay_field_rule template_fields[] = {
	ASSAY_FIELD_READ("template_id", "memory_mb"),
	ASSAY_FIELD_IRRELEVANT("They say what runs, not what confines it", "cpu_count",
			       "dockerfile", "ready_cmd", "start_cmd", "team_id", "template_name"),
	{ NULL },
};

static const struct assay_remedy remedies[] = {
	{ ASSAY_FACT_EGRESS, "network.allowOut[*",
	  "Remove the entry from network.allowOut, and list only the names or addresses that are "
	  "needed" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "Set allow_internet_access to false in the request that creates the sandbox, and list "
	  "the destinations that it needs in network.allowOut" },
	{ ASSAY_FACT_ENVIRONMENT | ASSAY_FACT_BYPASSES, NULL,
	  "Remove the variable from envVars" USE_A_PROXY },
	{ ASSAY_FACT_SECRETS, NULL, "Remove iam.tokens from the request that creates the sandbox" },
	{ 0 },
};

static bool
is_sandbox(const json_t *value)
{
	return assay_json_string(value, "templateID") != NULL &&
	       (json_object_get(value, "sandboxID") || json_object_get(value, "envVars") ||
		json_object_get(value, "allow_internet_access") ||
		json_object_get(value, "autoPause") || json_object_get(value, "timeout") ||
		json_object_get(value, "network"));
}

static bool
is_template(const json_t *value)
{
	return assay_json_string(value, "template_id") && assay_json_string(value, "dockerfile");
}

/* An allowed entry beats a denied one, and what is in neither list is allowed. Internal addresses
 * are refused before both. */
static void
read_egress(struct reader *reader, const json_t *sandbox, const char *switch_name)
{
	const unsigned fact = ASSAY_FACT_EGRESS;
	bool closed =
		json_is_false(reader_get(reader, fact, sandbox, switch_name, ASSAY_FIELD_FLAG));
	g_autoptr(GString) denied = g_string_new(INTERNAL_BLOCKS);

	assay_sandbox_set(reader->sandbox, fact, true);
	reader_each (entry, reader,
		     reader_get(reader, fact, sandbox, "network.denyOut", ASSAY_FIELD_TEXTS)) {
		closed |= g_str_equal(json_string_value(entry), "0.0.0.0/0");
		if (destination_is_addresses(json_string_value(entry)))
			g_string_append_printf(denied, " %s", json_string_value(entry));
		else
			reader_doubt(reader, fact, "is not an address or a block of addresses");
	}
	reader_cite(reader, sandbox, switch_name);
	if (!closed && assay_sandbox_doubt_of(reader->sandbox, fact) == NULL)
		destination_add(reader, "0.0.0.0/0", denied->str, NULL);
	reader_each (entry, reader,
		     reader_get(reader, fact, sandbox, "network.allowOut", ASSAY_FIELD_TEXTS)) {
		const char *text = json_string_value(entry);

		destination_add(reader, text, INTERNAL_BLOCKS, NULL);
		if (destination_is_addresses(text))
			continue;

		/* So that the name resolves, E2B allows its default resolver, on every port. */
		destination_add(reader, "8.8.8.8", NULL, NULL);
		assay_sandbox_add_destination(reader->sandbox, ASSAY_TO_RESOLVER,
					      "the public resolver at 8.8.8.8", NULL, NULL);
	}
}

static void
read_memory(struct reader *reader, const json_t *root, const char *key)
{
	double size = reader_number(reader, ASSAY_FACT_MEMORY_LIMIT, root, key);

	if (size > 0)
		reader_set_limit(reader, ASSAY_FACT_MEMORY_LIMIT, size * ASSAY_MIB);
	else
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_MEMORY_LIMIT,
				    "The size of its memory is not given");
}

static void
read_request(struct reader *reader, const json_t *request)
{
	read_egress(reader, request, "allow_internet_access");
	hosted_read_variables(reader, request, "envVars", "E2B_API_KEY");
	reader_cite(reader, request, "iam.tokens");
	if (!assay_field_is_empty(assay_json_at(request, "/iam/tokens")))
		reader_add_secret(reader, "workload identity tokens");
	reader_cite(reader, request, "mcp");
	if (!assay_field_is_empty(json_object_get(request, "mcp")))
		reader_doubt(reader, ASSAY_FACT_SECRETS,
			     "starts MCP servers in it, whose settings often hold keys");
	reader_account(reader, request_fields, request, ASSAY_FACTS_ALL);
}

static void
read_answer(struct reader *reader, const json_t *answer)
{
	/* A listing, and the answer to a creation, leave the network out whatever it is. */
	if (json_object_get(answer, "allowInternetAccess") || json_object_get(answer, "network") ||
	    json_object_get(answer, "lifecycle"))
		read_egress(reader, answer, "allowInternetAccess");
	else
		assay_sandbox_doubt(reader->sandbox, ASSAY_FACT_EGRESS | ASSAY_FACT_MOUNTS,
				    "This answer does not have all its settings; " CAPTURE_IT);
	assay_sandbox_doubt(reader->sandbox, FACTS_SECRETS,
			    "Only the request that creates it shows its variables");
	reader_account(reader, answer_fields, answer, ASSAY_FACTS_ALL);
}

static void
finish(struct reader *reader, const char *template)
{
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_WORKLOAD, template);
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_RUNTIME, "Firecracker");
	assay_sandbox_set(reader->sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_VIRTUAL_MACHINE);
	hosted_finish(reader, "E2B");
	assay_sandbox_advise(reader->sandbox, remedies);
	reader_emit(reader, reader->item->line);
}

static bool
read_sandbox(struct survey *survey, const struct capture_item *item, GError **error)
{
	const json_t *sandbox = item->value;
	const char *template = assay_json_string(sandbox, "templateID");

	if (template == NULL)
		return assay_fail(error, "this has no \"templateID\"; " CAPTURE_IT);

	reader_auto reader = reader_start(
		survey, item, assay_json_string_or(sandbox, "sandboxID", item->input->path), "e2b");
	g_autofree char *workload = g_strdup_printf("e2b/%.253s", template);

	hosted_read_volumes(&reader, sandbox, "volumeMounts", "name", "path");
	read_memory(&reader, sandbox, "memoryMB");
	(json_object_get(sandbox, "sandboxID") ? read_answer : read_request)(&reader, sandbox);
	finish(&reader, workload);
	return true;
}

static bool
read_template(struct survey *survey, const struct capture_item *item, GError **error)
{
	if (!is_template(item->value))
		return assay_fail(error, "an e2b.toml needs \"template_id\" and \"dockerfile\"");

	reader_auto reader = reader_start(survey, item, item->input->path, "e2b-template");

	assay_sandbox_doubt(reader.sandbox, ASSAY_FACT_EGRESS | ASSAY_FACT_MOUNTS | FACTS_SECRETS,
			    "A template holds no policy, and by default a sandbox can reach the "
			    "whole internet; " CAPTURE_IT);
	read_memory(&reader, item->value, "memory_mb");
	reader_account(&reader, template_fields, item->value, ASSAY_FACTS_ALL);
	finish(&reader, NULL);
	return true;
}

const struct format e2b_format = {
	.name = "e2b",
	.recognises = is_sandbox,
	.tables = FORMAT_TABLES(answer_fields, request_fields),
	.read = read_sandbox,
	.file_names = ASSAY_LIST("*.json"),
	.keys = ASSAY_LIST("templateID sandboxID", "templateID envVars",
			   "templateID allow_internet_access", "templateID autoPause",
			   "templateID timeout", "templateID network"),
};

const struct format e2b_template_format = {
	.name = "e2b-template",
	.recognises = is_template,
	.tables = FORMAT_TABLES(template_fields),
	.read = read_template,
	.file_names = ASSAY_LIST("e2b.toml", "e2b.*.toml", "*.toml"),
	.keys = ASSAY_LIST("template_id dockerfile"),
	.syntax = SYNTAX_TOML,
};
