/* Gemini CLI's settings.json. It either starts itself again in a container, or confines each tool
 * with bubblewrap. */
#include "view.h"

#include <assay/text.h>

#include <string.h>

static const struct assay_field_rule tool_fields[] = {
	ASSAY_FIELD_PART(FACTS_POLICY,
			 ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("enabled", "command", "image",
							    "allowedPaths", "networkAccess")),
			 "sandbox"),
	ASSAY_FIELD_READ("sandboxAllowedPaths", "sandboxNetworkAccess"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "runs programs beside the agent",
			   "discoveryCommand", "callCommand"),
	ASSAY_FIELD_IRRELEVANT("it chooses tools, and leaves their sandbox as it is", "allowed",
			       "confirmationRequired", "core", "disableLLMCorrection", "exclude",
			       "shell", "truncateToolOutputThreshold", "useRipgrep", "autoAccept"),
	{ NULL },
};

static const struct assay_field_rule security_fields[] = {
	ASSAY_FIELD_READ("toolSandboxing", "environmentVariableRedaction"),
	ASSAY_FIELD_IRRELEVANT("it concerns prompts, extensions or signing in", "allowedExtensions",
			       "auth", "autoAddToPolicyByDefault", "blockGitExtensions",
			       "disableAlwaysAllow", "disableYoloMode", "enableConseca",
			       "enablePermanentToolApproval", "folderTrust"),
	{ NULL },
};

static const struct assay_field_rule fields[] = {
	ASSAY_FIELD_PART(FACTS_POLICY | ASSAY_FACT_ISOLATION, tool_fields, "tools"),
	ASSAY_FIELD_PART(FACTS_POLICY, security_fields, "security"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "runs programs beside the agent", "mcpServers",
			   "mcp", "hooks", "agents"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "names files with more rules", "policyPaths",
			   "adminPolicyPaths"),
	ASSAY_FIELD_IRRELEVANT("it concerns the model, the session or the display", "$schema",
			       "general", "output", "ui", "ide", "privacy", "telemetry", "billing",
			       "model", "modelConfigs", "context", "useWriteTodos", "advanced",
			       "experimental", "extensions", "skills", "hooksConfig",
			       "contextManagement", "admin"),
	{ NULL },
};

enum command {
	OFF,
	DOCKER,
	PODMAN,
	RUNSC,
	SEATBELT,
	OTHER,
};

/* What both engines leave to a container. Docker adds three more. */
static const char *const capabilities[] = {
	"CHOWN",   "DAC_OVERRIDE", "FOWNER",  "FSETID", "KILL",	      "NET_BIND_SERVICE",
	"SETFCAP", "SETGID",	   "SETPCAP", "SETUID", "SYS_CHROOT", NULL,
};

/* true finds Docker or podman on Linux. A group that lacks "enabled" is off. */
static enum command
command_of(const struct view *tools)
{
	static const char *const names[] = { "false", "docker", "podman", "runsc", "sandbox-exec" };
	const struct view *group = view_in_if_group(tools, "sandbox");
	const json_t *value = view_value(tools, "sandbox");

	if (group->count > 0)
		value = view_flag(group, "enabled", false)
				? view_value(group, "command") ?: json_true()
				: NULL;

	const char *text = json_string_value(value) ?: "";

	if (assay_field_is_empty(value) || strcmp(text, "0") == 0)
		return OFF;
	if (json_is_true(value) || strcmp(text, "true") == 0 || strcmp(text, "1") == 0)
		return DOCKER;
	for (enum command command = OFF; command < OTHER; command++)
		if (strcmp(text, names[command]) == 0)
			return command;
	return OTHER;
}

static void
share_allowed(const struct view *tools, bool writable)
{
	view_each (path, view_in_if_group(tools, "sandbox"), "allowedPaths")
		agent_share(tools->agent, view_item_text(&path) ?: "", writable);
	view_each (path, tools, "sandboxAllowedPaths")
		agent_share(tools->agent, view_item_text(&path) ?: "", writable);
}

/* sandboxNetworkAccess can give the network back, but cannot take it away. */
static bool
has_network(const struct view *tools)
{
	return view_flag(view_in_if_group(tools, "sandbox"), "networkAccess", true) ||
	       view_flag(tools, "sandboxNetworkAccess", false);
}

static void
read_container(const struct view *tools, enum command command)
{
	struct agent *agent = tools->agent;
	assay_sandbox *sandbox = agent->reader.sandbox;

	agent->remedies = gemini_container_remedies;
	assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION,
			  command == RUNSC ? ASSAY_ISOLATION_USER_SPACE_KERNEL
					   : ASSAY_ISOLATION_SHARED_KERNEL);
	assay_sandbox_set_label(sandbox, ASSAY_LABEL_RUNTIME,
				ASSAY_LIST("", "docker", "podman", "runsc")[command]);
	assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC,
			  ASSAY_NAMESPACE_PRIVATE);
	assay_sandbox_set(sandbox,
			  ASSAY_FACT_PRIVILEGED | ASSAY_FACT_NO_NEW_PRIVILEGES |
				  ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_MEMORY_LIMIT,
			  0);
	for (const char *const *name = capabilities; *name; name++)
		assay_sandbox_add(sandbox, ASSAY_FACT_CAPABILITIES, *name);
	agent_doubt_because(agent,
			    ASSAY_FACT_ROOT | ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_PROCESS_LIMIT,
			    "The image and the engine decide this");
	agent_caveat(agent, ASSAY_FACT_PRIVILEGED | ASSAY_FACT_ISOLATION,
		     "This rests on how Gemini CLI 0.56 starts its container by default. It can "
		     "edit the settings for its next start");
	agent->sockets = true;
	agent_share(agent, "~/.gemini", true);
	agent_share(agent, "/tmp", true);
	agent_share(agent, "~/.config/gcloud", false);
	reader_add_secret(&agent->reader, "the user's Gemini and Google Cloud credentials");
	agent_bypass(agent, FACTS_CONFINEMENT, "it can edit its own settings");
	share_allowed(tools, false);
	assay_sandbox_set_label(sandbox, ASSAY_LABEL_IMAGE,
				view_text(view_in_if_group(tools, "sandbox"), "image"));
	if (has_network(tools))
		assay_sandbox_add_destination(sandbox, ASSAY_TO_ADDRESSES, "0.0.0.0/0", NULL, NULL);
}

/* Its default profile, permissive-open, restricts only writing. */
static void
read_seatbelt(const struct view *tools)
{
	struct agent *agent = tools->agent;
	assay_sandbox *sandbox = agent->reader.sandbox;

	agent->remedies = gemini_seatbelt_remedies;
	assay_sandbox_set(sandbox, ASSAY_FACT_ISOLATION, ASSAY_ISOLATION_SHARED_KERNEL);
	assay_sandbox_set_label(sandbox, ASSAY_LABEL_RUNTIME, "Seatbelt");
	assay_sandbox_set(sandbox, ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC,
			  ASSAY_NAMESPACE_HOST);
	assay_sandbox_set(sandbox, FACTS_LIMITS, 0);
	agent->sockets = true;
	agent_share(agent, "/", false);
	agent_share(agent, "~/.gemini", true);
	reader_add_secret(&agent->reader, "its launcher's whole environment");
	agent_bypass(agent, FACTS_CONFINEMENT, "it can edit its own settings");
	agent_doubt_because(agent, FACTS_PRIVILEGES, "It runs as whoever starts the agent");
	share_allowed(tools, true);
}

static void
read_host_process(const struct view *top)
{
	struct agent *agent = top->agent;
	const struct view *security = view_in(top, "security");

	agent->remedies = gemini_host_remedies;
	if (view_flag(security, "toolSandboxing", false)) {
		agent_state_confined(agent, ASSAY_NAMESPACE_PRIVATE);
		agent_state_network(agent, ASSAY_NAMESPACE_CLOSED);
		agent->sockets = true;
		agent_share(agent, "/", false);
		agent_bypass(agent, FACTS_CONFINEMENT, "it can ask for more paths and the network");
	} else {
		command_of(view_in(top, "tools"));
		agent_state_unconfined(agent);
	}
	if (view_flag(view_in(security, "environmentVariableRedaction"), "enabled", false))
		agent_doubt(agent, FACTS_SECRETS, "withholds only the variables that look secret");
	else
		reader_add_secret(&agent->reader, "its launcher's whole environment");
}

static bool
read_layers(struct survey *survey, const struct capture_item *layers, size_t count,
	    G_GNUC_UNUSED GError **error)
{
	static const struct product product = {
		&gemini_cli_format, "Gemini CLI 0.56", ".gemini",
		"another layer, a flag or a variable such as GEMINI_SANDBOX", gemini_remedies
	};
	struct agent agent;

	agent_start(&agent, survey, &product, layers, count);

	const struct view *top = view_top(&agent);
	const struct view *tools = view_in(top, "tools");
	enum command command = command_of(tools);

	if (command == OFF)
		read_host_process(top);
	else if (command == SEATBELT)
		read_seatbelt(tools);
	else if (command != OTHER)
		read_container(tools, command);
	else
		agent_doubt(&agent, ASSAY_FACTS_ALL | ASSAY_FACT_BYPASSES,
			    "is not docker, podman, runsc or sandbox-exec, so these settings do "
			    "not show the sandbox");
	agent_finish(&agent, NULL);
	return true;
}

static bool
recognises(const json_t *value)
{
	/* A few keys of each group that no other format has there. */
	static const char *const telling[] = {
		"/tools/sandboxNetworkAccess",
		"/tools/sandboxAllowedPaths",
		"/tools/useRipgrep",
		"/security/toolSandboxing",
		"/security/folderTrust",
		"/security/auth/selectedType",
		"/security/environmentVariableRedaction",
		"/security/disableYoloMode",
		"/general/devtools",
		"/general/vimMode",
		"/general/preferredEditor",
		"/general/checkpointing",
		"/general/defaultApprovalMode",
		"/general/previewFeatures",
		"/general/sessionRetention",
		"/context/fileName",
		"/context/fileFiltering",
		"/privacy/usageStatisticsEnabled",
		"/experimental/enableAgents",
		"/experimental/extensionReloading",
		"/ui/hideBanner",
		"/ui/hideTips",
		"/hooks/BeforeTool",
		"/hooks/AfterTool",
		"/tools/sandbox",
		NULL,
	};

	for (const char *const *pointer = telling; *pointer; pointer++)
		if (assay_json_at(value, *pointer) != NULL)
			return json_object_get(value, "kind") == NULL;
	return strstr(assay_json_string_or(value, "$schema", ""), "gemini-cli") != NULL;
}

const struct format gemini_cli_format = {
	.name = "gemini-cli",
	.recognises = recognises,
	.tables = FORMAT_TABLES(fields),
	.file_names = ASSAY_LIST(".gemini/settings.json", "gemini-cli/system-defaults.json",
				 "gemini-cli/settings.json", "*.json"),
	.syntax = SYNTAX_COMMENTED_JSON,
	.keys = ASSAY_LIST("toolSandboxing", "sandboxNetworkAccess", "tools sandbox",
			   "general vimMode", "general devtools experimental",
			   "general preferredEditor", "security folderTrust",
			   "security auth selectedType"),
	.read_layers = read_layers,
};
