/* A sandbox policy of NVIDIA OpenShell 0.0.111. It governs the agent's process, inside a container
 * or virtual machine that a compute driver sets up and that the policy does not describe. */
#include "destinations.h"
#include "formats.h"
#include "remedies.h"

#include <assay/text.h>

#include <string.h>

#define DRIVERS "is up to OpenShell's compute driver; supply the container's or pod's configuration"

static const struct assay_field_rule endpoint_fields[] = {
	ASSAY_FIELD_READ("host", "port", "ports", "allowed_ips", "protocol", "enforcement"),
	ASSAY_FIELD_IRRELEVANT("A destination counts whichever requests it may be sent", "access",
			       "allow_encoded_slash", "deny_rules", "graphql_max_body_bytes",
			       "graphql_persisted_queries", "json_rpc", "mcp", "path",
			       "persisted_queries", "rules", "tls"),
	ASSAY_FIELD_IRRELEVANT("The proxy adds these credentials outside the sandbox",
			       "allow_uninspected_credentials", "credential_binding",
			       "credential_signing", "request_body_credential_rewrite",
			       "signing_region", "signing_service", "websocket_credential_rewrite"),
	{ NULL },
};

static const struct assay_field_rule entry_fields[] = {
	ASSAY_FIELD_PART(ASSAY_FACT_EGRESS, endpoint_fields, "endpoints"),
	ASSAY_FIELD_IRRELEVANT("The agent can start a listed program, and use its access",
			       "binaries"),
	ASSAY_FIELD_IRRELEVANT("It is for the logs", "name"),
	{ NULL },
};

static const struct assay_field_rule policy_fields[] = {
	ASSAY_FIELD_READ("version"),
	ASSAY_FIELD_PART(ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_BYPASSES,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_IRRELEVANT(
				 "These paths are the container's, not the host's",
				 "include_workdir", "read_only", "read_write")),
			 "filesystem_policy"),
	ASSAY_FIELD_PART(ASSAY_FACT_BYPASSES, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("compatibility")),
			 "landlock"),
	ASSAY_FIELD_PART(FACTS_PRIVILEGES,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("run_as_user"),
					   ASSAY_FIELD_IRRELEVANT("No check asks about the group",
								  "run_as_group")),
			 "process"),
	ASSAY_FIELD_PART(0,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_PART(ASSAY_FACT_EGRESS, entry_fields, "*")),
			 "network_policies"),
	ASSAY_FIELD_IRRELEVANT("They filter traffic that the policies already allow",
			       "network_middlewares"),
	{ NULL },
};

/* What "openshell policy get --full --output json" prints. */
static const struct assay_field_rule capture_fields[] = {
	ASSAY_FIELD_APART(policy_fields, "policy"),
	ASSAY_FIELD_READ("sandbox", "status"),
	ASSAY_FIELD_IRRELEVANT("They say which revision this is", "active_version",
			       "config_revision", "created_at_ms", "global_policy_version", "hash",
			       "load_error", "loaded_at_ms", "policy_source", "provenance", "scope",
			       "version"),
	{ NULL },
};

static const struct assay_remedy remedies[] = {
	{ ASSAY_FACT_BYPASSES, NULL, "Set landlock.compatibility to \"hard_requirement\"" },
	{ ASSAY_FACT_EGRESS, "*.allowed_ips[*",
	  "Remove the block from allowed_ips, and list only the single addresses that are needed" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "Set host to \"api.example.com\", or whichever exact name is needed, in place of the "
	  "pattern or range" },
	{ 0 },
};

static bool
is_policy(const json_t *value)
{
	return json_object_get(value, "version") != NULL && !json_object_get(value, "kind") &&
	       (json_object_get(value, "filesystem_policy") || json_object_get(value, "landlock") ||
		json_is_object(json_object_get(value, "network_policies")) ||
		assay_json_at(value, "/process/run_as_user"));
}

static bool
is_capture(const json_t *value)
{
	return assay_json_string(value, "scope") && assay_json_string(value, "hash") &&
	       assay_json_at(value, "/policy/version") != NULL;
}

static bool
recognises(const json_t *value)
{
	return is_policy(value) || is_capture(value);
}

/* The command's usual output has a heading that is no part of the policy. */
static struct assay_document *
refuse_heading(const assay_input *input, G_GNUC_UNUSED bool named, GError **error)
{
	if ((g_str_has_prefix(input->bytes, "Version:   ") ||
	     g_str_has_prefix(input->bytes, "Scope:   ")) &&
	    strstr(input->bytes, "\nHash:   ") != NULL)
		assay_fail(error,
			   "%s: capture this with \"openshell policy get NAME --full --output "
			   "json\", or remove the lines above \"---\"",
			   input->path);
	return NULL;
}

static void
read_process(struct reader *reader, const json_t *policy)
{
	assay_sandbox *sandbox = reader->sandbox;
	const json_t *written = assay_json_at(policy, "/process/run_as_user");
	g_autofree char *user = json_is_integer(written)
					? assay_json_dump(written, JSON_ENCODE_ANY)
					: g_strdup(reader_text(reader, ASSAY_FACT_ROOT, policy,
							       "process.run_as_user"));
	guint64 uid;

	reader_cite(reader, policy, "process.run_as_user");
	if (user != NULL && g_ascii_string_to_unsigned(user, 10, 1, G_MAXUINT32 - 1, &uid, NULL))
		reader_set_uid(reader, (double)uid);
	else if (user != NULL && *user && strcmp(user, "sandbox") != 0)
		reader_doubt(reader, ASSAY_FACTS_ALL,
			     "is neither \"sandbox\" nor a uid above 0, so OpenShell would not use "
			     "this policy");
	assay_sandbox_set(sandbox, ASSAY_FACT_ROOT | ASSAY_FACT_PRIVILEGED, false);
	assay_sandbox_set(sandbox, ASSAY_FACT_NO_NEW_PRIVILEGES | ASSAY_FACT_SYSCALL_FILTER, true);
	assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK, ASSAY_NAMESPACE_PRIVATE);
	assay_sandbox_caveat(sandbox, FACTS_PRIVILEGES | ASSAY_FACT_NETWORK,
			     "That is OpenShell's default for the agent's process; its supervisor "
			     "in the same container runs as root");
}

/* As "TCP 80, TCP 443". For g_free. */
static char *
ports_of(struct reader *reader, const json_t *endpoint)
{
	const unsigned fact = ASSAY_FACT_EGRESS;
	json_auto_t *ports = json_array();
	GString *text = g_string_new(NULL);

	json_array_append(ports, reader_get(reader, fact, endpoint, "port", ASSAY_FIELD_NUMBER));
	json_array_extend(ports, reader_get(reader, fact, endpoint, "ports", ASSAY_FIELD_LIST));
	assay_json_each (port, ports)
		if (!json_is_integer(port) || json_integer_value(port) < 0 ||
		    json_integer_value(port) > G_MAXUINT16)
			reader_doubt(reader, fact, "has something other than a port's number");
		else if (json_integer_value(port) > 0)
			g_string_append_printf(text, "%sTCP %d", text->len ? ", " : "",
					       (int)json_integer_value(port));
	return g_string_free(text, FALSE);
}

static void
read_endpoint(struct reader *reader, const json_t *endpoint)
{
	const unsigned fact = ASSAY_FACT_EGRESS;
	g_autofree char *ports = ports_of(reader, endpoint);
	const char *protocol = reader_text(reader, fact, endpoint, "protocol");
	const json_t *blocks = reader_get(reader, fact, endpoint, "allowed_ips", ASSAY_FIELD_TEXTS);
	const char *host = reader_text(reader, fact, endpoint, "host") ?: "";

	if (*host)
		destination_add(reader, host, NULL, ports);
	else if (json_array_size(blocks) > 0)
		assay_sandbox_add_destination(reader->sandbox, ASSAY_TO_RESOLVER,
					      "the proxy's resolver, for any name", NULL, NULL);

	/* For an exact name, the blocks only bound what that one name may resolve to. */
	if (*host == '\0' || strchr(host, '*') != NULL)
		reader_each (block, reader, blocks)
			destination_add(reader, json_string_value(block), NULL, ports);
	if (protocol != NULL && *protocol && strcmp(protocol, "tcp") != 0 &&
	    !assay_json_is(endpoint, "enforcement", "enforce"))
		assay_sandbox_caveat(reader->sandbox, fact,
				     "Some of its rules for requests are only logged, because "
				     "\"enforcement\" is \"audit\" by default");
}

static void
read_network(struct reader *reader, const json_t *policy)
{
	const unsigned fact = ASSAY_FACT_EGRESS;
	json_t *entries = reader_get(reader, fact, policy, "network_policies", ASSAY_FIELD_GROUP);
	const char *key;
	json_t *entry;

	assay_sandbox_set(reader->sandbox, fact, true);
	assay_sandbox_set_label(reader->sandbox, ASSAY_LABEL_ENFORCER, "OpenShell's proxy");
	json_object_foreach (entries, key, entry)
		assay_json_each (endpoint,
				 reader_get(reader, fact, entry, "endpoints", ASSAY_FIELD_GROUPS))
			read_endpoint(reader, endpoint);
	reader_cite(reader, policy, "network_policies");
	assay_sandbox_add_destination(reader->sandbox, ASSAY_TO_NAME, "inference.local", NULL,
				      "TCP 443");
}

static void
read_bypasses(struct reader *reader, const json_t *policy)
{
	const unsigned fact = ASSAY_FACT_BYPASSES;
	const char *mode = reader_text(reader, fact, policy, "landlock.compatibility");

	if (g_strcmp0(mode, "hard_requirement") != 0)
		assay_sandbox_add(reader->sandbox, fact,
				  "its file rules are dropped where the kernel lacks Landlock");
	assay_sandbox_doubt(reader->sandbox, fact,
			    "A blocked request can become a proposal to widen the policy, and the "
			    "gateway's settings say who approves it");
}

static void
doubt_the_driver(struct reader *reader, const json_t *policy)
{
	assay_sandbox *sandbox = reader->sandbox;

	reader_cite(reader, policy, "filesystem_policy");
	reader_add_mount(reader, ASSAY_MOUNT_VOLUME, "or folder that its driver may mount", NULL,
			 false);
	assay_sandbox_take_word(sandbox, ASSAY_FACT_MOUNTS,
				"This assumes that its driver gives it no socket or device of the "
				"host");
	assay_sandbox_doubt(sandbox, ASSAY_FACT_READ_ONLY_ROOT,
			    "Its file rules need Landlock, and the root itself " DRIVERS);
	assay_sandbox_doubt(sandbox,
			    ASSAY_FACT_PID | ASSAY_FACT_IPC | FACTS_LIMITS | FACTS_SECRETS |
				    ASSAY_FACT_ISOLATION | ASSAY_FACT_NEIGHBOURS,
			    "This " DRIVERS);
}

static bool
read_policy(struct survey *survey, const struct capture_item *item, GError **error)
{
	bool captured = is_capture(item->value);
	const json_t *policy = captured ? json_object_get(item->value, "policy") : item->value;

	if (json_integer_value(json_object_get(policy, "version")) != 1)
		return assay_fail(error, "an OpenShell policy must have \"version: 1\", which is "
					 "the only version that assay reads");

	reader_auto reader = reader_start(
		survey, item, assay_json_string_or(item->value, "sandbox", item->input->path),
		"openshell");

	read_process(&reader, policy);
	read_network(&reader, policy);
	read_bypasses(&reader, policy);
	reader_account(&reader, policy_fields, policy, ASSAY_FACTS_ALL);
	if (captured) {
		reader_account(&reader, capture_fields, item->value, ASSAY_FACTS_ALL);
		if (!g_strv_contains(ASSAY_LIST("effective", "loaded"),
				     reader_text(&reader, 0, item->value, "status") ?: ""))
			reader_doubt(&reader, ASSAY_FACTS_ALL,
				     "does not say that this revision is in force");
	}
	assay_sandbox_take_word(reader.sandbox, ASSAY_FACT_EGRESS,
				"This assumes that no provider, approval or later update adds a "
				"destination");
	doubt_the_driver(&reader, policy);
	assay_sandbox_advise(reader.sandbox, remedies);
	reader_emit(&reader, item->line);
	return true;
}

const struct format openshell_format = {
	.name = "openshell",
	.parse = refuse_heading,
	.recognises = recognises,
	.tables = FORMAT_TABLES(policy_fields, capture_fields),
	.read = read_policy,
	.file_names = ASSAY_LIST("*.yaml", "*.yml", "*.json"),
	.keys = ASSAY_LIST("version network_policies", "version filesystem_policy",
			   "version landlock", "version run_as_user"),
};
