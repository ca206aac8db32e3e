/* Claude Code's settings.json. The sandbox confines its shell commands, with sandbox-runtime. */
#include "sandbox-runtime.h"

#include <assay/text.h>

#include <string.h>

static const struct assay_field_rule sandbox_fields[] = {
	ASSAY_FIELD_PART(FACTS_NETWORK | ASSAY_FACT_IPC, srt_network_fields, "network"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_BYPASSES,
			 srt_filesystem_fields, "filesystem"),
	ASSAY_FIELD_PART(FACTS_SECRETS, srt_credential_fields, "credentials"),
	ASSAY_FIELD_READ("enabled", "enabledPlatforms", "failIfUnavailable", "excludedCommands",
			 "allowUnsandboxedCommands", "enableWeakerNestedSandbox",
			 "enableWeakerNetworkIsolation", "allowAppleEvents"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "replaces a program that enforces the sandbox",
			   "bwrapPath", "socatPath"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_BYPASSES,
			   "lets a command undo the denials of writing",
			   "allowNestedUserNamespaces"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "names a program that runs outside the sandbox",
			   "ripgrep"),
	ASSAY_FIELD_IRRELEVANT("it does not change what a command can reach",
			       "autoAllowBashIfSandboxed", "ignoreViolations"),
	{ NULL },
};

static const struct assay_field_rule permission_fields[] = {
	ASSAY_FIELD_READ("allow", "deny", "additionalDirectories", "defaultMode",
			 "disableBypassPermissionsMode"),
	ASSAY_FIELD_IRRELEVANT("it only asks or refuses more", "ask", "disableAutoMode",
			       "blockReadsOutsideWorkingDirectories"),
	{ NULL },
};

static const struct assay_field_rule fields[] = {
	ASSAY_FIELD_PART(FACTS_POLICY, sandbox_fields, "sandbox"),
	ASSAY_FIELD_PART(FACTS_POLICY, permission_fields, "permissions"),
	ASSAY_FIELD_READ("env", "allowManagedPermissionRulesOnly"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "runs programs outside the sandbox", "hooks",
			   "statusLine", "subagentStatusLine", "fileSuggestion", "apiKeyHelper",
			   "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh",
			   "otelHeadersHelper", "enabledPlugins", "processWrapper", "sshConfigs"),
	ASSAY_FIELD_DOUBTS(
		FACTS_POLICY, "gives the agent MCP servers, which run outside the sandbox",
		"enableAllProjectMcpServers", "enabledMcpjsonServers", "managedMcpServers"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "names a program that supplies more settings",
			   "policyHelper"),
	ASSAY_FIELD_IRRELEVANT(
		"it limits what may be added, or who may sign in", "allowAllClaudeAiMcps",
		"allowManagedHooksOnly", "allowManagedMcpServersOnly", "allowedChannelPlugins",
		"allowedHttpHookUrls", "allowedMcpServers", "blockedMarketplaces",
		"browserExternalPageTools", "deniedMcpServers", "disableAgentView",
		"disableAllHooks", "disableArtifact", "disableAutoMode",
		"disableBrowserExternalNavigation", "disableBundledSkills",
		"disableClaudeAiConnectors", "disableDeepLinkRegistration",
		"disableMobileSimulatorTools", "disableRemoteControl", "disableSideloadFlags",
		"disableSkillShellExecution", "disableWorkflows", "disabledMcpjsonServers",
		"forceLoginGatewayUrl", "forceLoginMethod", "forceLoginOrgUUID",
		"forceRemoteSettingsRefresh", "httpHookAllowedEnvVars", "minimumVersion",
		"parentSettingsBehavior", "requireCoworkFullVmSandbox", "requiredMaximumVersion",
		"requiredMinimumVersion", "sshHostAllowlist", "strictKnownMarketplaces",
		"strictPluginOnlyCustomization", "wslInheritsWindowsSettings"),
	ASSAY_FIELD_IRRELEVANT(
		"it concerns the model, the session or the display", "$schema", "advisorModel",
		"agent", "agentPushNotifEnabled", "alwaysThinkingEnabled", "askUserQuestionTimeout",
		"attribution", "autoCompactEnabled", "autoConnectIde", "autoInstallIdeExtension",
		"autoMemoryDirectory", "autoMemoryEnabled", "autoMode", "autoScrollEnabled",
		"autoUpdatesChannel", "availableModels", "awaySummaryEnabled", "axScreenReader",
		"channelsEnabled", "claudeMd", "claudeMdExcludes", "cleanupPeriodDays",
		"companyAnnouncements", "defaultShell", "diffTool", "editorMode", "effortLevel",
		"emojiCompletionEnabled", "enableArtifact", "enforceAvailableModels",
		"externalEditorContext", "extraKnownMarketplaces", "fallbackModel", "fastMode",
		"fastModePerSessionOptIn", "feedbackSurveyRate", "fileCheckpointingEnabled",
		"footerLinksRegexes", "includeCoAuthoredBy", "includeGitInstructions",
		"inputNeededNotifEnabled", "language", "model", "modelOverrides", "outputStyle",
		"permissionExplainerEnabled", "plansDirectory", "pluginConfigs",
		"pluginSuggestionMarketplaces", "pluginTrustMessage", "prUrlTemplate",
		"preferredNotifChannel", "prefersReducedMotion", "remoteControlAtStartup",
		"respectGitignore", "respondToBashCommands", "showClearContextOnPlanAccept",
		"showThinkingSummaries", "showTurnDuration", "skillListingBudgetFraction",
		"skillListingMaxDescChars", "skillOverrides", "skipDangerousModePermissionPrompt",
		"skipWebFetchPreflight", "skippedMarketplaces", "skippedPlugins",
		"spinnerTipsEnabled", "spinnerTipsOverride", "spinnerVerbs",
		"syntaxHighlightingDisabled", "teammateDefaultModel", "teammateMode",
		"terminalProgressBarEnabled", "theme", "tui", "useAutoModeDuringPlan", "verbose",
		"viewMode", "vimInsertModeRemaps", "voice", "voiceEnabled",
		"wheelScrollAccelerationEnabled", "workflowKeywordTriggerEnabled",
		"workflowSizeGuideline", "worktree"),
	{ NULL },
};

enum scope {
	USER = 1, /* or a file for --settings, or one whose name does not tell */
	PROJECT = 2,
	MANAGED = 4,
	SEEMS_MANAGED = 8, /* only its keys and its place among the strongest say so */
};

#define ANY_MANAGED (MANAGED | SEEMS_MANAGED)
#define NOT_PROJECT (USER | ANY_MANAGED)

static enum scope
scope_of(const struct layer *layer, bool project_follows, bool unmanaged_follows)
{
	const json_t *value = layer->item->value;

	if (layer_is_at(layer, ".claude/settings.local.json"))
		return PROJECT;
	if (layer_is_at(layer, ".claude/settings.json"))
		return project_follows || g_regex_match_simple(
						  "^/(root|(home|Users)/[^/]+)/\\.claude/[^/]+$",
						  layer->path, G_REGEX_RAW, 0)
			       ? USER
			       : PROJECT;
	if ((layer_is_at(layer, "managed-settings.json") ||
	     layer_is_at(layer, "managed-settings.d/*.json")) &&
	    !layer_is_at(layer, ".claude/managed-settings*"))
		return MANAGED;
	if (!unmanaged_follows &&
	    (assay_json_at(value, "/sandbox/network/allowManagedDomainsOnly") ||
	     assay_json_at(value, "/sandbox/filesystem/allowManagedReadPathsOnly")))
		return SEEMS_MANAGED;
	return USER;
}

/* Managed settings win wherever the list has them. */
static const struct view *
top_of(struct agent *agent)
{
	bool project_follows = false, unmanaged_follows = false;

	for (size_t i = agent->count; i-- > 0;) {
		agent->layers[i].scope =
			scope_of(&agent->layers[i], project_follows, unmanaged_follows);
		unmanaged_follows |= !(agent->layers[i].scope & ANY_MANAGED);
		project_follows |= layer_is_at(&agent->layers[i], ".claude/settings.json");
	}

	const struct view *top = view_top(agent);

	return view_over(view_only(top, ~(unsigned)MANAGED), view_only(top, MANAGED));
}

/* What is in the brackets of a rule for this tool, as new text. "" if it has none, and NULL if it
 * is for another tool. */
static char *
rule_for(const char *tool, const char *rule)
{
	const char *rest = rule && g_str_has_prefix(rule, tool) ? rule + strlen(tool) : NULL;

	if (rest == NULL || (*rest != '\0' && (*rest != '(' || !g_str_has_suffix(rest, ")"))))
		return NULL;
	return *rest ? g_strndup(rest + 1, strlen(rest) - 2) : g_strdup("");
}

static bool
denies_tool(const struct view *permissions, const char *tool)
{
	view_each_added (rule, permissions, "deny")
		if (g_strcmp0(view_item_text(&rule), tool) == 0)
			return true;
	return false;
}

/* Whether it starts in a mode that the setting under the key has not turned off. */
static bool
starts_in(const struct view *permissions, const char *mode, const char *key)
{
	return view_choice(permissions, key, ASSAY_LIST("disable")) < 0 &&
	       g_strcmp0(view_text(permissions, "defaultMode"), mode) == 0;
}

static bool
skips_prompts(const struct view *permissions)
{
	return starts_in(permissions, "bypassPermissions", "disableBypassPermissionsMode");
}

/* The web tool runs outside the sandbox, whose lists do not bind it. A rule for a domain opens that
 * to commands too, in the layers with these scopes. */
static void
allow_fetches(const struct view *permissions, const json_t *denied, unsigned for_commands)
{
	struct agent *agent = permissions->agent;
	bool refused = denies_tool(permissions, "WebFetch");

	view_each_added (rule, permissions, "allow") {
		g_autofree char *what = rule_for("WebFetch", view_item_text(&rule));
		const char *domain =
			what && g_str_has_prefix(what, "domain:") ? what + strlen("domain:") : NULL;

		if (what != NULL && !refused)
			agent_allow_host(agent, domain ?: "*");
		else if (agent->layer->scope & for_commands)
			srt_allow_host(agent, denied, domain);
	}
	if (refused)
		return;
	if (skips_prompts(permissions))
		agent_allow_host(agent, "*");
	agent_caveat(agent, ASSAY_FACT_NETWORK,
		     "The agent's own web tools are not confined, and follow its permission rules");
}

/* The rules that count. The mode is no rule, and any layer can set it. */
static const struct view *
rules_of(const struct view *top)
{
	bool managed = view_flag(view_only(top, MANAGED), "allowManagedPermissionRulesOnly", false);

	return view_only(view_in(top, "permissions"), managed ? MANAGED : ~0U);
}

static void
read_network(const struct view *top)
{
	struct agent *agent = top->agent;
	const struct view *network = view_in(view_in(top, "sandbox"), "network");
	const struct view *permissions = view_in(top, "permissions");
	json_auto_t *denied = srt_denied_hosts(view_in(top, "sandbox"));
	bool managed = view_flag(view_only(network, ANY_MANAGED), "allowManagedDomainsOnly", false);
	bool strict =
		managed || view_flag(view_only(network, NOT_PROJECT), "strictAllowlist", false);
	unsigned scopes = managed ? ANY_MANAGED : ~0U;

	if (!strict)
		agent_doubt(agent, ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS,
			    "is not set in user or managed settings, so a prompt decides on hosts "
			    "that are not listed");
	agent_state_network(agent, ASSAY_NAMESPACE_PRIVATE);
	view_each_added (host, view_only(network, scopes), "allowedDomains")
		srt_allow_host(agent, denied, view_item_text(&host));
	if (!strict && skips_prompts(permissions))
		srt_allow_host(agent, denied, "*");
	allow_fetches(rules_of(top), denied, scopes);
	if (!denies_tool(rules_of(top), "WebFetch") && view_value(top, "disableAutoMode") == NULL &&
	    starts_in(permissions, "auto", "disableAutoMode"))
		agent_doubt(agent, ASSAY_FACT_EGRESS,
			    "leaves it to a model which pages the agent's web tool may fetch");
}

/* In a rule, "//" starts a path from the root, and "/" one from the project. */
static void
share_edits(const struct view *permissions)
{
	view_each_added (rule, permissions, "allow") {
		const char *text = view_item_text(&rule);
		g_autofree char *path = rule_for("Edit", text) ?: rule_for("Write", text);

		if (path != NULL)
			agent_share(permissions->agent, path + (*path == '/'), true);
	}
	view_each_added (folder, permissions, "additionalDirectories")
		if (view_item_text(&folder) != NULL)
			agent_share(permissions->agent, view_item_text(&folder), true);
}

static void
read_files(const struct view *top)
{
	struct agent *agent = top->agent;
	const struct view *sandbox = view_in(top, "sandbox");
	const struct view *files = view_in(sandbox, "filesystem");
	const struct view *managed = view_only(files, MANAGED);

	/* Once managed settings have file rules, no other layer can lift them. */
	if (view_flag(managed->count ? managed : view_only(files, NOT_PROJECT), "disabled",
		      false)) {
		agent_share(agent, "/", true);
		agent_bypass(agent, FACTS_CONFINEMENT, "it can edit its own settings");
		return;
	}
	if (srt_hides_everything(sandbox)) {
		agent_doubt(agent, ASSAY_FACT_READ_ONLY_ROOT,
			    "may put an empty folder at its root");
		srt_share_paths(view_flag(managed, "allowManagedReadPathsOnly", false)
					? view_only(sandbox, MANAGED)
					: sandbox,
				"allowRead", false);
	} else {
		view_value(files, "denyRead");
		agent_share(agent, "/", false);
	}
	srt_share_paths(sandbox, "allowWrite", true);
	share_edits(view_in(top, "permissions"));
	view_value(files, "allowWrite");
	agent_share(agent, "/tmp/claude", true);
}

static void
read_exemptions(const struct view *sandbox)
{
	view_each_added (entry, sandbox, "excludedCommands") {
		const char *pattern = view_item_text(&entry) ?: "";
		g_autofree char *name = g_strndup(pattern, strcspn(pattern, " \t:"));
		const char *rest = pattern + strlen(name);

		agent_exempt(sandbox->agent, name, rest[strspn(rest, " :*")] == '\0');
	}
}

/* The agent's other tools run outside the sandbox, and a rule lets it use them unasked. */
static void
read_other_tools(const struct view *rules)
{
	bool refused = denies_tool(rules, "Edit") && denies_tool(rules, "Write");

	view_each_added (rule, rules, "allow") {
		const char *text = view_item_text(&rule) ?: "";
		g_autofree char *path = rule_for("Edit", text) ?: rule_for("Write", text);

		if (g_str_has_prefix(text, "mcp__"))
			agent_doubt(
				rules->agent, FACTS_POLICY,
				"lets the agent use an MCP server, which runs outside the sandbox");
		else if (!refused && path != NULL && (*path == '\0' || strcmp(path, "*") == 0))
			agent_doubt(rules->agent, FACTS_POLICY,
				    "names no path, so the agent's file tools, which are not "
				    "confined, may write outside the project unasked");
	}
}

static void
read_ways_out(const struct view *top)
{
	struct agent *agent = top->agent;
	const struct view *sandbox = view_in(top, "sandbox");
	const struct view *managed = view_only(sandbox, MANAGED);

	/* A repository cannot exempt commands from a sandbox that managed settings require. */
	bool required = !view_flag(managed, "allowUnsandboxedCommands", true) ||
			view_flag(view_in(managed, "network"), "allowManagedDomainsOnly", false);

	view_each_added (entry, view_only(sandbox, required ? PROJECT : 0), "excludedCommands")
		agent_doubt(agent, FACTS_POLICY, "exempts a command in versions before 2.1.282");
	read_exemptions(required ? view_only(sandbox, NOT_PROJECT) : sandbox);
	if (view_flag(sandbox, "allowUnsandboxedCommands", true))
		agent_bypass(agent, FACTS_CONFINEMENT, "it can ask to run a command outside");
	if (!view_flag(sandbox, "failIfUnavailable", false))
		agent_bypass(agent, FACTS_CONFINEMENT,
			     "commands run outside it if it cannot start");
	if (view_flag(view_only(sandbox, NOT_PROJECT), "allowAppleEvents", false))
		agent_bypass(agent, FACTS_CONFINEMENT, "on macOS it can start programs outside");
	if (skips_prompts(view_in(top, "permissions")))
		agent_bypass(
			agent, FACTS_CONFINEMENT,
			"its file tools, which are not confined, can edit its settings unasked");

	const json_t *platforms =
		view_get(view_only(sandbox, NOT_PROJECT), "enabledPlatforms", ASSAY_FIELD_TEXTS);

	if (platforms != NULL &&
	    !(assay_json_holds(platforms, "linux") && assay_json_holds(platforms, "macos") &&
	      assay_json_holds(platforms, "wsl") && assay_json_holds(platforms, "windows")))
		agent_bypass(agent, FACTS_CONFINEMENT,
			     "it is off on the platforms that are not listed");
	agent_caveat(agent, ASSAY_FACT_BYPASSES,
		     "Only shell commands are confined; the agent's other tools follow its "
		     "permission rules");
	read_other_tools(rules_of(top));
	if (required)
		agent_caveat(agent, ASSAY_FACT_NETWORK | ASSAY_FACT_BYPASSES,
			     "Managed settings cannot keep a user's own settings from excluding "
			     "commands");
}

static bool
read_layers(struct survey *survey, const struct capture_item *layers, size_t count,
	    G_GNUC_UNUSED GError **error)
{
	static const struct product product = { &claude_code_format, "Claude Code 2.1", ".claude",
						"another layer or a flag", claude_code_remedies };
	struct agent agent;

	agent_start(&agent, survey, &product, layers, count);

	const struct view *top = top_of(&agent);
	const struct view *variables = view_in(top, "env");

	if (view_flag(view_in(top, "sandbox"), "enabled", false)) {
		srt_read_process(view_in(top, "sandbox"));
		read_ways_out(top);
		read_network(top);
		read_files(top);
	} else {
		agent_state_unconfined(&agent);
		view_value(view_in(view_in(top, "sandbox"), "credentials"), "envVars");
		reader_add_secret(&agent.reader, "its launcher's whole environment");
	}
	assay_json_each (name, view_keys(variables))
		if (view_value(variables, json_string_value(name)) != NULL)
			reader_add_variable(&agent.reader, json_string_value(name));
	agent_finish(&agent, NULL);
	return true;
}

static bool
recognises(const json_t *value)
{
	const json_t *sandbox = json_object_get(value, "sandbox");
	const json_t *permissions = json_object_get(value, "permissions");

	if (json_object_get(value, "kind") != NULL)
		return false;
	return strstr(assay_json_string_or(value, "$schema", ""), "claude-code-settings") ||
	       agent_has_any(sandbox,
			     ASSAY_LIST("excludedCommands", "allowUnsandboxedCommands",
					"autoAllowBashIfSandboxed", "failIfUnavailable")) ||
	       agent_has_any(value,
			     ASSAY_LIST("enabledPlugins", "enableAllProjectMcpServers",
					"allowManagedHooksOnly", "includeCoAuthoredBy",
					"allowManagedPermissionRulesOnly", "apiKeyHelper")) ||
	       (json_object_get(sandbox, "enabled") && agent_has_only(sandbox, sandbox_fields)) ||
	       (agent_has_only(value, fields) &&
		(json_is_object(sandbox) || agent_has_only(permissions, permission_fields) ||
		 agent_has_any(json_object_get(value, "hooks"),
			       ASSAY_LIST("PreToolUse", "PostToolUse", "UserPromptSubmit"))));
}

const struct format claude_code_format = {
	.name = "claude-code",
	.recognises = recognises,
	.tables = FORMAT_TABLES(fields),
	.file_names = ASSAY_LIST(".claude/settings.json", ".claude/settings.local.json",
				 "managed-settings.json", "managed-settings.d/*.json", "*.json"),
	.keys = ASSAY_LIST("sandbox excludedCommands", "sandbox allowUnsandboxedCommands",
			   "sandbox autoAllowBashIfSandboxed", "sandbox failIfUnavailable",
			   "sandbox enabled allowedDomains", "sandbox enabled permissions"),
	.read_layers = read_layers,
};
