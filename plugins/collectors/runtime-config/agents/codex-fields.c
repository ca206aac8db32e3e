#include "codex.h"

#define LISTED (ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS)
#define FILES (ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT)

/* For a profile's network, the proxy's feature and the managed network alike. */
static const struct assay_field_rule network_fields[] = {
	ASSAY_FIELD_READ("enabled", "domains", "allowed_domains", "managed_allowed_domains_only"),
	ASSAY_FIELD_DOUBTS(FACTS_NETWORK, "lets it reach the host's loopback and private addresses",
			   "allow_local_binding"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "lets it use services of the host", "unix_sockets",
			   "allow_unix_sockets", "dangerously_allow_all_unix_sockets"),
	ASSAY_FIELD_DOUBTS(LISTED, "lets a reviewer allow more hosts", "review_domains"),
	ASSAY_FIELD_IRRELEVANT("it only refuses more", "mode", "denied_domains"),
	ASSAY_FIELD_IRRELEVANT("it changes only how allowed traffic is carried", "proxy_url",
			       "socks_url", "http_port", "socks_port", "enable_socks5",
			       "enable_socks5_udp", "transparent_tcp", "allow_upstream_proxy",
			       "dangerously_allow_non_loopback_proxy", "mitm", "header_injections",
			       "credential_broker", "credentials"),
	{ NULL },
};

static const struct assay_field_rule permission_fields[] = {
	ASSAY_FIELD_PART(FACTS_NETWORK, network_fields, "network"),
	ASSAY_FIELD_READ("extends", "workspace_roots", "filesystem"),
	ASSAY_FIELD_IRRELEVANT("it is for people, or only hides more", "description", "deny_read"),
	{ NULL },
};

static const struct assay_field_rule profile_table[] = {
	ASSAY_FIELD_PART(FACTS_POLICY, permission_fields, "*"),
	{ NULL },
};

static const struct assay_field_rule feature_fields[] = {
	ASSAY_FIELD_PART(FACTS_NETWORK, network_fields, "network_proxy"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "replaces bubblewrap with an older sandbox",
			   "use_legacy_landlock"),
	ASSAY_FIELD_DOUBTS(LISTED, "lets the agent's web tool fetch any page", "web_search_request",
			   "web_search"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES,
			   "gives the agent tools that act outside the sandbox", "apps",
			   "connectors", "browser_use*", "computer_use", "js_repl"),
	ASSAY_FIELD_IRRELEVANT("the other features leave the sandbox as it is", "*"),
	{ NULL },
};

static const struct assay_field_rule role_table[] = {
	ASSAY_FIELD_PART(
		FACTS_POLICY,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_DOUBTS(FACTS_POLICY,
						     "gives a subagent settings of its own",
						     "config_file"),
				  ASSAY_FIELD_IRRELEVANT("it only describes the subagent",
							 "description", "nickname_candidates")),
		"*"),
	{ NULL },
};

const struct assay_field_rule codex_config_fields[] = {
	ASSAY_FIELD_READ("sandbox_mode", "default_permissions", "approval_policy", "mcp_servers",
			 "web_search", "profile", "profiles"),
	ASSAY_FIELD_PART(FACTS_POLICY, profile_table, "permissions"),
	ASSAY_FIELD_PART(FACTS_POLICY, feature_fields, "features"),
	ASSAY_FIELD_PART(FACTS_POLICY, role_table, "agents"),
	ASSAY_FIELD_PART(
		FACTS_NETWORK | FILES,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("network_access", "writable_roots",
						   "exclude_slash_tmp", "exclude_tmpdir_env_var")),
		"sandbox_workspace_write"),
	ASSAY_FIELD_PART(
		FACTS_SECRETS,
		ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("inherit", "ignore_default_excludes", "exclude",
						   "include_only", "filters", "set"),
				  ASSAY_FIELD_DOUBTS(FACTS_SECRETS, "runs the user's shell profile",
						     "experimental_use_profile")),
		"shell_environment_policy"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "runs programs or tools outside the sandbox",
			   "notify", "hooks", "plugins", "apps", "browser_use", "computer_use"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "may leave its own settings open to editing",
			   "allow_symlinked_codex_home"),
	ASSAY_FIELD_IRRELEVANT("it changes who answers a request, or when", "approvals_reviewer",
			       "auto_review", "projects"),
	ASSAY_FIELD_IRRELEVANT(
		"it concerns the model, the session or the display", "allow_login_shell",
		"description", "analytics", "apps_mcp_product_sku", "audio",
		"background_terminal_max_timeout", "chatgpt_base_url",
		"check_for_update_on_startup", "cli_auth_credentials_store", "cloud", "code_mode",
		"commit_attribution", "compact_prompt", "daybreak", "desktop",
		"developer_instructions", "disable_paste_burst", "disable_response_storage",
		"experimental_compact_prompt_file", "experimental_realtime_*",
		"experimental_thread_store*", "experimental_use_unified_exec_tool", "feedback",
		"file_opener", "forced_chatgpt_workspace_id", "forced_login_method",
		"ghost_snapshot", "goals", "hide_agent_reasoning", "history",
		"include_apps_instructions", "include_collaboration_mode_instructions",
		"include_environment_context*", "include_permissions_instructions", "instructions",
		"js_repl_node_module_dirs", "js_repl_node_path", "log_dir", "marketplaces",
		"mcp_enterprise_managed_auth", "mcp_oauth_*", "mcp_optional_startup_grace_ms",
		"memories", "model", "model_*", "notice", "openai_base_url", "orchestrator",
		"oss_provider", "otel", "personality", "plan_mode_reasoning_effort",
		"preferred_auth_method", "project_doc_fallback_filenames", "project_doc_max_bytes",
		"project_root_markers", "realtime", "responses", "responses_api_metadata",
		"review_model", "rollout_trace", "service_tier", "show_raw_agent_reasoning",
		"skills", "sqlite_home", "suppress_unstable_features_warning",
		"thread_unload_delay_secs", "tool_output_token_limit", "tool_suggest", "tools",
		"tui", "windows", "windows_wsl_setup_acknowledged"),
	{ NULL },
};

const struct assay_field_rule codex_requirement_fields[] = {
	ASSAY_FIELD_READ("allowed_sandbox_modes", "allowed_permission_profiles",
			 "allowed_approval_policies", "allowed_web_search_modes",
			 "default_permissions", "mcp_servers"),
	ASSAY_FIELD_PART(FACTS_POLICY, profile_table, "permissions"),
	ASSAY_FIELD_PART(FACTS_POLICY, feature_fields, "features"),
	ASSAY_FIELD_PART(FACTS_NETWORK, network_fields, "experimental_network"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "allows other modes on some hosts",
			   "remote_sandbox_config"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "names a server that supplies more settings",
			   "config_server"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "runs programs outside the sandbox", "hooks"),
	ASSAY_FIELD_IRRELEVANT(
		"it limits something other than the sandbox", "rules", "apps", "plugins",
		"marketplaces", "allowed_approvals_reviewers", "allowed_login_methods",
		"allowed_chatgpt_workspaces", "allowed_model_providers", "allow_managed_hooks_only",
		"allow_browser_and_computer_use", "allow_appshots", "allow_local",
		"allow_remote_control", "allow_login_shell", "browser_use", "computer_use",
		"in_app_browser", "application", "auto_review", "enforce_residency",
		"additional_developer_instructions", "guardian_policy_config",
		"guardian_extra_policy", "models", "model_*", "otel", "windows", "feedback",
		"check_for_update_on_startup", "cli_auth_credentials_store", "chatgpt_base_url",
		"sqlite_home", "log_dir", "unsafe_enforce_sqlite_journal_mode"),
	{ NULL },
};
