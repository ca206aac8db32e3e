/* Anthropic's sandbox-runtime, as of 0.0.84: the settings file of its "srt" command. */
#include "sandbox-runtime.h"

#include <assay/text.h>

#include <string.h>

#define UNLESS_DENY ASSAY_LIST("\"deny\"")

const struct assay_field_rule srt_network_fields[] = {
	ASSAY_FIELD_READ("allowedDomains", "deniedDomains", "strictAllowlist",
			 "allowManagedDomainsOnly", "allowUnixSockets", "allowAllUnixSockets",
			 "allowLocalBinding", "httpProxyPort", "socksProxyPort"),
	ASSAY_FIELD_DOUBTS_UNLESS(UNLESS_DENY, FACTS_NETWORK, "may open the network", "default"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS,
			   "allows requests by rules that assay does not read", "allowRead",
			   "allowWrite", "askRead", "askWrite", "ruleCallbacks"),
	ASSAY_FIELD_DOUBTS(FACTS_NETWORK, "opens ports of the host on macOS", "allowLocalPorts"),
	ASSAY_FIELD_DOUBTS(FACTS_NETWORK | ASSAY_FACT_IPC | ASSAY_FACT_BYPASSES,
			   "lets it call services outside the sandbox on macOS", "allowMachLookup"),
	ASSAY_FIELD_IRRELEVANT("it only refuses more", "denyRead", "denyWrite",
			       "deniedResolvedAddresses", "deniedDomainReasons", "filterRequest",
			       "refuseOpaqueTunnels", "requireHostMatch", "stripResponseHeaders",
			       "ambiguousRequestTarget"),
	ASSAY_FIELD_IRRELEVANT("it changes only how allowed traffic is carried", "mitmProxy",
			       "parentProxy", "tlsTerminate", "allowPlaintextHeaderSet"),
	{ NULL },
};

const struct assay_field_rule srt_filesystem_fields[] = {
	ASSAY_FIELD_READ("default", "disabled", "denyRead", "allowRead", "allowWrite", "denyWrite",
			 "allowManagedReadPathsOnly"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "lets it name programs that git then runs outside",
			   "allowGitConfig"),
	{ NULL },
};

const struct assay_field_rule srt_credential_fields[] = {
	ASSAY_FIELD_READ("envVars"),
	ASSAY_FIELD_IRRELEVANT("it hides some credentials, and the rest stay", "files",
			       "allowPlaintextInject", "awsPairs", "sigv4"),
	{ NULL },
};

static const struct assay_field_rule fields[] = {
	ASSAY_FIELD_PART(FACTS_NETWORK | ASSAY_FACT_IPC, srt_network_fields, "network"),
	ASSAY_FIELD_PART(ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_BYPASSES,
			 srt_filesystem_fields, "filesystem"),
	ASSAY_FIELD_PART(FACTS_SECRETS, srt_credential_fields, "credentials"),
	ASSAY_FIELD_READ("default", "enableWeakerNestedSandbox", "enableWeakerNetworkIsolation",
			 "allowAppleEvents"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_MOUNTS | ASSAY_FACT_READ_ONLY_ROOT | ASSAY_FACT_BYPASSES,
			   "lets a command undo the denials of writing",
			   "allowNestedUserNamespaces"),
	ASSAY_FIELD_DOUBTS(FACTS_POLICY, "replaces a program that enforces the sandbox",
			   "bwrapPath", "socatPath", "seccomp"),
	ASSAY_FIELD_DOUBTS(ASSAY_FACT_BYPASSES, "names a program that runs outside the sandbox",
			   "ripgrep"),
	ASSAY_FIELD_IRRELEVANT("it grants nothing on Linux", "$schema", "ignoreViolations",
			       "mandatoryDenySearchDepth", "allowPty", "javaAgentJarPath",
			       "windows", "git"),
	{ NULL },
};

static void
read_sockets(const struct view *network)
{
	struct agent *agent = network->agent;

	agent->sockets = view_flag(network, "allowAllUnixSockets", false);
	if (agent->sockets) {
		assay_sandbox_set(agent->reader.sandbox, ASSAY_FACT_SYSCALL_FILTER, false);
		agent_doubt(agent, FACTS_NETWORK | ASSAY_FACT_PID | ASSAY_FACT_BYPASSES,
			    "lets it use any service that has a socket on the host");
	}
	view_each_added (socket, network, "allowUnixSockets") {
		const char *path = view_item_text(&socket);

		if (path == NULL)
			continue;
		assay_sandbox_add_mount(agent->reader.sandbox, ASSAY_MOUNT_BIND, path, NULL, false);
		agent_doubt(agent, FACTS_NETWORK | ASSAY_FACT_BYPASSES,
			    "lets it use a service of the host on macOS");
	}
}

void
srt_read_process(const struct view *settings)
{
	struct agent *agent = settings->agent;
	const struct view *network = view_in(settings, "network");

	agent_state_confined(agent, ASSAY_NAMESPACE_HOST);
	agent_doubt_because(agent, ASSAY_FACT_CAPABILITIES,
			    "If root starts it, it has every capability within a user namespace");
	read_sockets(network);
	reader_add_secret(&agent->reader,
			  view_value(view_in(settings, "credentials"), "envVars")
				  ? "its launcher's environment, but for the variables listed"
				  : "its launcher's whole environment");
	if (view_flag(settings, "enableWeakerNestedSandbox", false))
		assay_sandbox_add_mount(agent->reader.sandbox, ASSAY_MOUNT_BIND, "/proc", NULL,
					false);
	if (view_flag(settings, "enableWeakerNetworkIsolation", false))
		agent_caveat(agent, ASSAY_FACT_NETWORK,
			     "On macOS, data can leave through the system's trust service");
	if (view_flag(network, "allowLocalBinding", false))
		agent_caveat(agent, ASSAY_FACT_NETWORK,
			     "On macOS, it can reach every port of the host's loopback");
	for (const char *const *key = ASSAY_LIST("httpProxyPort", "socksProxyPort"); *key; key++)
		if (view_value(network, *key) != NULL)
			agent_doubt(agent, ASSAY_FACT_EGRESS | ASSAY_FACT_NEIGHBOURS,
				    "leaves the filtering to another proxy");
}

json_t *
srt_denied_hosts(const struct view *settings)
{
	json_t *denied = json_object();

	view_each_added (host, view_in(settings, "network"), "deniedDomains")
		json_object_set_new(denied, view_item_text(&host) ?: "", json_true());
	return denied;
}

void
srt_allow_host(struct agent *agent, const json_t *denied, const char *host)
{
	if (host != NULL && !json_object_get(denied, host) && !json_object_get(denied, "*"))
		agent_allow_host(agent, host);
}

/* An entry is a path, or a group that marks one as no pattern. */
static const char *
path_at(const struct view_cursor *cursor)
{
	return assay_json_string(cursor->item, "path") ?: view_item_text(cursor);
}

bool
srt_hides_everything(const struct view *settings)
{
	view_each_added (entry, view_in(settings, "filesystem"), "denyRead")
		if (g_strcmp0(path_at(&entry), "/") == 0)
			return true;
	return false;
}

void
srt_share_paths(const struct view *settings, const char *key, bool writable)
{
	view_each_added (entry, view_in(settings, "filesystem"), key)
		if (path_at(&entry) != NULL)
			agent_share(settings->agent, path_at(&entry), writable);
}

static bool
lies_in(const char *path, const char *folder)
{
	g_autofree char *normal = g_canonicalize_filename(folder, "/");
	size_t length = strlen(normal);

	return strncmp(path, normal, length) == 0 && (length == 1 || strchr("/", path[length]));
}

/* Only some files are kept from being written, and srt's own settings are not among them. */
static void
read_own_file(const struct view *files)
{
	struct agent *agent = files->agent;
	g_autofree char *name = g_path_get_basename(agent->layers->path);
	bool at_home = strcmp(name, ".srt-settings.json") == 0;

	view_each (entry, files, "denyWrite") {
		const char *path = path_at(&entry) ?: "";
		g_autofree char *last = g_path_get_basename(path);

		if (strcmp(last, name) == 0 || (*path == '/' && lies_in(agent->layers->path, path)))
			return;
	}
	view_each (entry, files, "allowWrite") {
		const char *path = path_at(&entry) ?: "";

		if (at_home && g_strv_contains(ASSAY_LIST("~", "~/", "~/.srt-settings.json"), path))
			agent_bypass(agent, FACTS_CONFINEMENT, "it can edit its own settings");
		else if (*path == '/' ? lies_in(agent->layers->path, path)
				      : *path == '~' || !at_home)
			agent_doubt(agent, ASSAY_FACT_BYPASSES,
				    "lets it edit its own settings if they lie there; name them in "
				    "\"denyWrite\"");
	}
}

static void
read_files(const struct view *settings)
{
	struct agent *agent = settings->agent;
	const struct view *files = view_in(settings, "filesystem");
	const char *const *choices = ASSAY_LIST("deny", "allow");

	if (view_flag(files, "disabled", false) ||
	    view_choice(view_value(files, "default") ? files : settings, "default", choices) == 1) {
		agent_share(agent, "/", true);
		agent_bypass(agent, FACTS_CONFINEMENT, "it can edit its own settings");
		return;
	}
	if (srt_hides_everything(settings)) {
		agent_doubt(agent, ASSAY_FACT_READ_ONLY_ROOT, "puts an empty folder at its root");
		srt_share_paths(settings, "allowRead", false);
	} else {
		view_value(files, "denyRead");
		agent_share(agent, "/", false);
	}
	srt_share_paths(settings, "allowWrite", true);
	view_value(files, "allowWrite");
	agent_share(agent, "/tmp/claude", true);
	read_own_file(files);
}

static bool
read_settings(struct survey *survey, const struct capture_item *item, GError **error)
{
	static const struct product product = { &sandbox_runtime_format, "sandbox-runtime 0.0.84",
						NULL, "the program that starts it", srt_remedies };
	struct agent agent;

	if (!json_is_object(item->value))
		return assay_fail(error, "sandbox-runtime's settings must be a group");
	agent_start(&agent, survey, &product, item, 1);

	const struct view *settings = view_top(&agent);
	const struct view *network = view_in(settings, "network");

	srt_read_process(settings);
	read_files(settings);
	if (view_flag(settings, "allowAppleEvents", false))
		agent_bypass(&agent, FACTS_CONFINEMENT, "on macOS it can start programs outside");
	if (view_choice(settings, "default", ASSAY_LIST("deny", "allow")) == 1)
		agent_doubt(&agent, FACTS_POLICY & ~FACTS_NETWORK, "restricts only the network");

	json_auto_t *denied = srt_denied_hosts(settings);

	if (view_value(network, "allowedDomains") == NULL)
		agent_doubt(
			&agent, FACTS_NETWORK,
			"is missing, so srt refuses the file and its library leaves the network "
			"open");
	agent_state_network(&agent, ASSAY_NAMESPACE_PRIVATE);
	view_each (host, network, "allowedDomains")
		srt_allow_host(&agent, denied, view_item_text(&host));
	agent_finish(&agent, NULL);
	return true;
}

static bool
recognises(const json_t *value)
{
	return agent_has_any(json_object_get(value, "network"),
			     ASSAY_LIST("allowedDomains", "deniedDomains")) ||
	       agent_has_any(json_object_get(value, "filesystem"),
			     ASSAY_LIST("denyRead", "allowWrite", "denyWrite"));
}

const struct format sandbox_runtime_format = {
	.name = "sandbox-runtime",
	.recognises = recognises,
	.tables = FORMAT_TABLES(fields),
	.read = read_settings,
	.file_names = ASSAY_LIST(".srt-settings.json", "srt-settings.json", "*.json"),
	.keys = ASSAY_LIST("network allowedDomains filesystem allowWrite"),
};
