/* What to change in the settings of coding agents. */
#include "../remedies.h"
#include "agent.h"

/* What every product's sandbox puts right, once it is turned on. */
#define CONFINING                                                                                  \
	(ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_MOUNTS | ASSAY_FACT_NO_NEW_PRIVILEGES |  \
	 ASSAY_FACT_SYSCALL_FILTER | ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_BYPASSES)

const struct assay_remedy agent_remedies[] = {
	{ ASSAY_FACT_ISOLATION, NULL,
	  "The sandbox has no setting for a separate kernel, so run the agent in a virtual "
	  "machine, or in a container under gVisor or Kata Containers" },
	{ FACTS_LIMITS, NULL,
	  "The sandbox has no setting for limits, so start the agent in a control group that has "
	  "them, for example with systemd-run --user --scope -p MemoryMax=2G -p TasksMax=512" },
	{ 0 },
};

/* Claude Code has these settings too, within the group "sandbox". */
/* clang-format off */
#define SRT_REMEDIES(IN) \
	{ ASSAY_FACT_BYPASSES, "*allowAppleEvents", \
	  "Set " IN "allowAppleEvents to false" }, \
	{ ANY_FACT, "*filesystem.disabled", \
	  "Set " IN "filesystem.disabled to false" }, \
	{ ASSAY_FACT_SYSCALL_FILTER, "*allowAllUnixSockets", \
	  "Set " IN "network.allowAllUnixSockets to false" }, \
	{ ASSAY_FACT_MOUNTS, "*allowUnixSockets[*", \
	  "Remove the socket from " IN "network.allowUnixSockets" }, \
	{ ASSAY_FACT_MOUNTS, "*enableWeakerNestedSandbox", \
	  "Set " IN "enableWeakerNestedSandbox to false" }, \
	{ ASSAY_FACT_MOUNTS, "*denyRead", \
	  "Add \"/\" to " IN "filesystem.denyRead, and add \".\", \"/usr\", \"/bin\", " \
	  "\"/lib\" and \"/lib64\" to " IN "filesystem.allowRead, along with the folder in " \
	  "which the sandbox's own program is installed and those of any other tools" }, \
	{ ASSAY_FACT_MOUNTS, "*allowWrite", \
	  "Commands can always write in /tmp/claude. Empty it after each session, and name " \
	  "/tmp/claude under \"permitted\"" IN_THE_ENGAGEMENT }, \
	{ ASSAY_FACT_BYPASSES, "*allowWrite[*", \
	  "Add \"~/.srt-settings.json\" to " IN "filesystem.denyWrite" }, \
	{ ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT, "*allowWrite[*", \
	  "Remove the path from " IN "filesystem.allowWrite" OR_PERMIT }, \
	{ ASSAY_FACT_MOUNTS, "*allowRead[*", \
	  "Remove the path from " IN "filesystem.allowRead" OR_PERMIT }, \
	{ ASSAY_FACT_EGRESS, "*allowedDomains[*", \
	  "Remove the entry from " IN "network.allowedDomains, and list only the names of the " \
	  "hosts that are needed" }, \
	{ ASSAY_FACT_IPC, NULL, \
	  "The sandbox has no setting for an IPC namespace, so start the program in one of " \
	  "its own, for example in a container" }, \
	{ ASSAY_FACT_SECRETS, NULL, \
	  "The sandbox has no setting that clears the environment, so start the program with " \
	  "\"env -i\" and only the variables that it needs. Hide each secret that remains " \
	  "with an entry in " IN "credentials.envVars, such as {\"name\": \"GH_TOKEN\", " \
	  "\"mode\": \"deny\"}" }
/* clang-format on */

const struct assay_remedy srt_remedies[] = {
	{ ANY_FACT, "*default", "Set default to \"deny\"" },
	SRT_REMEDIES(""),
	{ 0 },
};

const struct assay_remedy claude_code_remedies[] = {
	{ CONFINING, "sandbox.enabled",
	  "Set sandbox.enabled to true, sandbox.failIfUnavailable to true and "
	  "sandbox.allowUnsandboxedCommands to false" },
	{ ASSAY_FACT_BYPASSES | ASSAY_FACT_EGRESS, "sandbox.excludedCommands[*",
	  "Remove the command from sandbox.excludedCommands" },
	{ ASSAY_FACT_BYPASSES, "sandbox.allowUnsandboxedCommands",
	  "Set sandbox.allowUnsandboxedCommands to false" },
	{ ASSAY_FACT_BYPASSES, "sandbox.failIfUnavailable",
	  "Set sandbox.failIfUnavailable to true" },
	{ ASSAY_FACT_BYPASSES, "sandbox.enabledPlatforms",
	  "Remove sandbox.enabledPlatforms, so that the sandbox is on everywhere" },
	{ ASSAY_FACT_BYPASSES | ASSAY_FACT_EGRESS, "permissions.defaultMode",
	  "Set permissions.defaultMode to \"default\"" },
	{ ASSAY_FACT_EGRESS, "permissions.allow[*",
	  "Remove the rule from permissions.allow, and allow each host that is needed with a rule "
	  "such as \"WebFetch(domain:example.com)\"" },
	{ ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT, "permissions.allow[*",
	  "Remove the rule from permissions.allow, since it also lets commands write to that "
	  "path" },
	{ ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT, "permissions.additionalDirectories[*",
	  "Remove the folder from permissions.additionalDirectories" OR_PERMIT },
	{ ASSAY_FACT_ENVIRONMENT, NULL, "Remove the variable from env" USE_A_PROXY },
	SRT_REMEDIES("sandbox."),
	{ 0 },
};

const struct assay_remedy codex_unconfined_remedies[] = {
	{ CONFINING | ASSAY_FACT_IPC, "allowed_sandbox_modes",
	  "Set allowed_sandbox_modes to [\"read-only\", \"workspace-write\"]" },
	{ CONFINING | ASSAY_FACT_IPC, "*default_permissions",
	  "Set default_permissions to \":workspace\"" },
	{ CONFINING | ASSAY_FACT_IPC, NULL, "Set sandbox_mode to \"workspace-write\"" },
	{ 0 },
};

#define OWN_PROFILE                                                                                \
	"set default_permissions to \"workspace-only\", "                                          \
	"permissions.workspace-only.filesystem.\":minimal\" to \"read\" and "                      \
	"permissions.workspace-only.filesystem.\":workspace_roots\" to \"write\". Also give "      \
	"\"read\" to the folder in which Codex is installed, unless that is under /usr"

const struct assay_remedy codex_remedies[] = {
	{ ASSAY_FACT_MOUNTS, "*sandbox_mode",
	  "Remove sandbox_mode from every layer, since each mode can read the whole disk. "
	  "Then " OWN_PROFILE },
	{ ASSAY_FACT_MOUNTS, "*default_permissions",
	  "The built-in profiles can read the whole disk, so define one that extends none of "
	  "them: " OWN_PROFILE },
	{ ASSAY_FACT_MOUNTS, "*:minimal",
	  "\":minimal\" lets commands read /etc. If no secret there is readable by the agent's "
	  "user, name /etc under \"permitted\"" IN_THE_ENGAGEMENT,
	  "/etc" },
	{ ASSAY_FACT_MOUNTS, "*exclude_slash_tmp",
	  "Set sandbox_workspace_write.exclude_slash_tmp to true in config.toml" },
	{ ANY_FACT, "*writable_roots[*",
	  "Remove the path from sandbox_workspace_write.writable_roots" OR_PERMIT },
	{ ANY_FACT, "permissions.*.filesystem.*",
	  "Remove the path from the profile's filesystem table" OR_PERMIT },
	{ ANY_FACT, "permissions.*.workspace_roots.*",
	  "Remove the path from the profile's workspace_roots" OR_PERMIT },
	{ ASSAY_FACT_NETWORK, "*network_access",
	  "Set sandbox_workspace_write.network_access to false" },
	{ ASSAY_FACT_NETWORK, NULL,
	  "Set features.network_proxy to true, and list the hosts that are needed in the profile's "
	  "network.domains" },
	{ ASSAY_FACT_BYPASSES | ASSAY_FACT_EGRESS, "prefix_rule*",
	  "Remove the prefix_rule, or change its decision to \"forbidden\"" },
	{ ASSAY_FACT_EGRESS, "network_rule*",
	  "Remove the network_rule, and write one for each host that is needed" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "Remove the entry from the allowed domains, and list only the names of the hosts that "
	  "are needed" },
	{ ASSAY_FACT_BYPASSES, "allowed_approval_policies",
	  "Set allowed_approval_policies to [\"never\"]" },
	{ ASSAY_FACT_BYPASSES, "*approval_policy",
	  "Set approval_policy to \"never\" in config.toml" },
	{ ASSAY_FACT_BYPASSES, "*mcp_servers.*",
	  "Remove the server from mcp_servers, or give it enabled = false" },
	{ ASSAY_FACT_SECRETS, NULL,
	  "Set shell_environment_policy.inherit to \"core\" in config.toml" },
	{ ASSAY_FACT_ENVIRONMENT, NULL,
	  "Remove the variable from shell_environment_policy" USE_A_PROXY },
	{ 0 },
};

#define SANDBOX_FLAGS(flags)                                                                       \
	"Gemini CLI has no setting for this, so add " flags                                        \
	" to the variable SANDBOX_FLAGS, which it passes to the engine"
#define NO_NEW_USER                                                                                \
	". Unless SANDBOX_SET_UID_GID is false, the container may need to start as root and add "  \
	"a user, which this prevents"

const struct assay_remedy gemini_container_remedies[] = {
	{ ASSAY_FACT_CAPABILITIES, NULL, SANDBOX_FLAGS("--cap-drop=ALL") NO_NEW_USER },
	{ ASSAY_FACT_NO_NEW_PRIVILEGES, NULL, SANDBOX_FLAGS("--security-opt=no-new-privileges") },
	{ ASSAY_FACT_READ_ONLY_ROOT, NULL, SANDBOX_FLAGS("--read-only") NO_NEW_USER },
	{ FACTS_LIMITS, NULL, SANDBOX_FLAGS("--memory=2g --pids-limit=512") },
	{ ASSAY_FACT_EGRESS, "tools.sandboxNetworkAccess",
	  "Set tools.sandboxNetworkAccess to false" },
	{ ASSAY_FACT_EGRESS, NULL,
	  "Set tools.sandbox.enabled to true and tools.sandbox.networkAccess to false, keeping the "
	  "engine's name in tools.sandbox.command. The CLI then needs a proxy to reach its model, "
	  "which the variable GEMINI_SANDBOX_PROXY_COMMAND starts" },
	{ ASSAY_FACT_MOUNTS, "*llowedPaths[*", "Remove the path from the allowed paths" OR_PERMIT },
	{ ASSAY_FACT_MOUNTS | ASSAY_FACT_SECRETS, NULL,
	  "Gemini CLI has no setting that keeps ~/.gemini, ~/.config/gcloud, the temporary folder "
	  "and its API key out of the container, so run it as a separate user, with a TMPDIR of "
	  "its own and credentials that allow only calls to the model" },
	{ 0 },
};

const struct assay_remedy gemini_seatbelt_remedies[] = {
	{ ASSAY_FACT_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_IPC | ASSAY_FACT_MOUNTS |
		  ASSAY_FACT_SECRETS,
	  NULL,
	  "Set tools.sandbox to \"docker\", since the default Seatbelt profile restricts only "
	  "writing" },
	{ 0 },
};

const struct assay_remedy gemini_host_remedies[] = {
	{ ASSAY_FACT_MOUNTS | ASSAY_FACT_BYPASSES, "security.toolSandboxing",
	  "Gemini CLI has no setting that keeps a confined tool from reading the host's files or "
	  "asking for more access, so run the CLI itself in a container or virtual machine that "
	  "has only the project" },
	{ CONFINING | ASSAY_FACT_IPC, NULL, "Set security.toolSandboxing to true" },
	{ ASSAY_FACT_SECRETS, NULL, "Set security.environmentVariableRedaction.enabled to true" },
	{ 0 },
};

const struct assay_remedy gemini_remedies[] = {
	{ ASSAY_FACT_ISOLATION, NULL,
	  "Set tools.sandbox to {\"enabled\": true, \"command\": \"runsc\"}, which needs Linux "
	  "with Docker and gVisor" },
	{ ASSAY_FACT_BYPASSES, NULL,
	  "Gemini CLI has no setting that makes ~/.gemini read-only, so put tools.sandbox in its "
	  "system settings (on Linux, /etc/gemini-cli/settings.json), which override the files "
	  "that it can edit" },
	{ 0 },
};
