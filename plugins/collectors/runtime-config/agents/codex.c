/* Codex's config.toml, within the bounds of any requirements.toml. */
#include "codex.h"

#include "../syntaxes.h"

#include <assay/text.h>

#include <string.h>

#define PARENTS_LIMIT 16

enum scope {
	CONFIG = 1,
	REQUIREMENTS = 2,
	RULES = 4,
};

/* From the narrowest to the widest. */
enum mode {
	CUSTOM = -1,
	READ_ONLY,
	WORKSPACE,
	FULL_ACCESS,
};

static const char *const modes[] = { "read-only", "workspace-write", "danger-full-access", NULL };
static const char *const built_in[] = { ":read-only", ":workspace", ":danger-full-access", NULL };

#define REQUIREMENT_KEYS                                                                           \
	"allowed_sandbox_modes", "allowed_permission_profiles", "allowed_approval_policies",       \
		"allowed_web_search_modes", "experimental_network"

struct codex {
	struct agent agent;
	const struct view *config, *required, *rules;
	enum mode mode;		    /* with a profile, the one that it extends */
	const struct view *profile; /* with its parents; NULL if sandbox_mode applies */
};

static enum mode
mode_named(const char *const *names, const char *name)
{
	for (int i = 0; name && names[i]; i++)
		if (strcmp(names[i], name) == 0)
			return i;
	return CUSTOM;
}

static void
choose_profile(struct codex *codex, const char *name)
{
	const struct view *profiles =
		view_in(view_over(codex->config, codex->required), "permissions");

	codex->profile = view_only(profiles, 0);
	for (int depth = 0; name && (codex->mode = mode_named(built_in, name)) == CUSTOM; depth++) {
		const struct view *parent = view_in(profiles, name);

		if (parent->count == 0 || depth == PARENTS_LIMIT) {
			agent_doubt(
				&codex->agent, FACTS_POLICY | ASSAY_FACT_PRIVILEGED,
				"names a profile that is not in these files, or extends itself");
			return;
		}
		codex->profile = view_over(parent, codex->profile);
		name = view_text(parent, "extends");
	}
}

/* The strongest layer that has either key decides, and within it default_permissions. */
static void
choose_mode(struct codex *codex)
{
	const struct view *config = codex->config;
	enum mode mode = view_choice(config, "sandbox_mode", modes);
	const struct layer *of_mode = codex->agent.layer;
	bool opens = mode == FULL_ACCESS ||
		     (mode == WORKSPACE && view_flag(view_in(config, "sandbox_workspace_write"),
						     "network_access", false));
	const char *name = view_text(config, "default_permissions");

	if (name != NULL && (mode == CUSTOM || codex->agent.layer >= of_mode)) {
		if (opens)
			agent_doubt(&codex->agent, FACTS_POLICY,
				    "overrides a wider \"sandbox_mode\" only in some versions");
		choose_profile(codex, name);
	} else if (mode != CUSTOM) {
		codex->mode = view_choice(config, "sandbox_mode", modes);
	} else if ((name = view_text(codex->required, "default_permissions")) != NULL) {
		choose_profile(codex, name);
	} else {
		/* It is read-only until the user has said whether the project is trusted. */
		codex->mode = WORKSPACE;
		view_value(config, "sandbox_mode");
		agent_default(&codex->agent, FACTS_POLICY | ASSAY_FACT_PRIVILEGED);
	}
}

/* Codex falls back to read-only from a mode that is not allowed. With no choice at hand, the widest
 * that is allowed is judged. */
static void
bound_mode(struct codex *codex)
{
	if (view_only(codex->required, REQUIREMENTS)->count == 0)
		return;

	bool chosen = view_value(codex->config, "sandbox_mode") || codex->profile;
	const json_t *allowed =
		view_get(codex->required, "allowed_sandbox_modes", ASSAY_FIELD_TEXTS);

	if (allowed == NULL)
		return;
	if (!assay_json_holds(allowed, modes[READ_ONLY]))
		agent_doubt(&codex->agent, FACTS_POLICY,
			    "lacks \"read-only\", so Codex refuses to start");
	for (enum mode mode = READ_ONLY; !chosen && mode <= FULL_ACCESS; mode++)
		if (assay_json_holds(allowed, modes[mode]) &&
		    (mode != FULL_ACCESS || codex->config->count == 0))
			codex->mode = mode;
	if (codex->profile != NULL && codex->profile->count > 0)
		return;
	if (codex->mode != CUSTOM && !assay_json_holds(allowed, modes[codex->mode]))
		codex->mode = READ_ONLY;
}

/* A list of profiles puts sandbox_mode aside. */
static void
bound_profile(struct codex *codex)
{
	const struct view *allowed = view_in(codex->required, "allowed_permission_profiles");
	const char *chosen = view_text(codex->config, "default_permissions");
	const char *widest = NULL;

	if (allowed->count == 0)
		return;
	assay_json_each (key, view_keys(allowed)) {
		const char *name = json_string_value(key);
		enum mode mode = mode_named(built_in, name);

		if (!view_flag(allowed, name, false))
			continue;
		if (widest == NULL || mode > mode_named(built_in, widest))
			widest = name;
	}
	if (chosen == NULL || !view_flag(allowed, chosen, false))
		chosen = view_text(codex->required, "default_permissions") ?: widest;
	if (chosen == NULL || !view_flag(allowed, chosen, false))
		agent_doubt(&codex->agent, FACTS_POLICY, "does not allow the default profile");
	choose_profile(codex, chosen);
}

static void
share(struct agent *agent, const char *path, bool writable)
{
	agent_share(agent, path, writable);
	if (writable &&
	    g_regex_match_simple("(^|/)\\.codex(/(rules|config\\.toml)?)?/?$|^/etc/codex", path, 0,
				 0))
		agent_bypass(agent, FACTS_CONFINEMENT, "it can edit its own settings");
}

/* A path, or one of Codex's names for some. below is "." or a path within it. */
static void
share_entry(struct agent *agent, const char *name, const char *below, bool writable)
{
	static const char *const minimal[] = { "/bin", "/etc", "/lib", "/sbin", "/usr", NULL };
	const char *path =
		g_str_equal(name, ":root")	  ? "/"
		: g_str_equal(name, ":slash_tmp") ? "/tmp"
		: g_str_equal(name, ":tmpdir")	  ? "/tmp"
		: g_str_equal(name, ":workspace_roots") || g_str_equal(name, ":project_roots")
			? "."
			: name;
	g_autofree char *whole =
		g_str_equal(below, ".") ? g_strdup(path) : g_build_filename(path, below, NULL);

	if (g_str_equal(name, ":minimal"))
		for (const char *const *folder = minimal; *folder; folder++)
			share(agent, *folder, writable);
	else if (*path == ':')
		agent_doubt(agent, ASSAY_FACT_MOUNTS, "names paths that assay does not know");
	else
		share(agent, whole, writable);
}

enum access {
	UNSET = -1,
	READ,
	WRITE,
	DENY,
	NONE
};

static enum access
access_of(const struct view *entries, const char *key)
{
	return view_choice(entries, key, ASSAY_LIST("read", "write", "deny", "none"));
}

static void
read_entries(const struct view *files)
{
	assay_json_each (key, view_keys(files)) {
		const char *name = json_string_value(key);
		const struct view *within = view_in_if_group(files, name);
		enum access access;

		if (g_str_equal(name, "glob_scan_max_depth"))
			continue;
		if (within->count == 0 &&
		    ((access = access_of(files, name)) == READ || access == WRITE))
			share_entry(files->agent, name, ".", access == WRITE);
		assay_json_each (below, view_keys(within))
			if ((access = access_of(within, json_string_value(below))) == READ ||
			    access == WRITE)
				share_entry(files->agent, name, json_string_value(below),
					    access == WRITE);
	}
}

static void
read_files(struct codex *codex)
{
	struct agent *agent = &codex->agent;
	const struct view *none = view_only(codex->config, 0);
	const struct view *files = view_in(codex->profile ?: none, "filesystem");
	const struct view *roots = view_in(codex->profile ?: none, "workspace_roots");
	const struct view *legacy =
		view_in(codex->profile ? none : codex->config, "sandbox_workspace_write");

	if (codex->mode != CUSTOM && !json_is_string(view_value(files, ":root"))) {
		view_value(codex->config, codex->profile ? "default_permissions" : "sandbox_mode");
		share(agent, "/", false);
	}
	read_entries(files);
	assay_json_each (root, view_keys(roots))
		if (view_flag(roots, json_string_value(root), false))
			share(agent, json_string_value(root),
			      codex->mode != READ_ONLY || files->count);
	if (codex->mode != WORKSPACE)
		return;
	view_each (root, legacy, "writable_roots")
		if (view_item_text(&root) != NULL)
			share(agent, view_item_text(&root), true);
	if (view_value(files, ":slash_tmp") == NULL &&
	    !view_flag(legacy, "exclude_slash_tmp", false)) {
		if (codex->profile != NULL)
			view_value(codex->config, "default_permissions");
		share(agent, "/tmp", true);
	}
	if (view_value(files, ":tmpdir") == NULL &&
	    !view_flag(legacy, "exclude_tmpdir_env_var", false))
		agent_caveat(agent, ASSAY_FACT_MOUNTS, "It can write wherever TMPDIR points");
}

static void
allow_domains(const struct view *network)
{
	const struct view *domains = view_in(network, "domains");

	assay_json_each (name, view_keys(domains))
		if (view_choice(domains, json_string_value(name), ASSAY_LIST("allow", "deny")) == 0)
			agent_allow_host(network->agent, json_string_value(name));
	view_each (name, network, "allowed_domains")
		if (view_item_text(&name) != NULL)
			agent_allow_host(network->agent, view_item_text(&name));
}

/* A feature is true, false or a group with "enabled". */
static bool
has_proxy(const struct view *features)
{
	const json_t *value = view_value(features, "network_proxy");

	return json_is_object(value)
		       ? view_flag(view_in_if_group(features, "network_proxy"), "enabled", false)
		       : view_flag(features, "network_proxy", false);
}

static void
read_network(struct codex *codex)
{
	struct agent *agent = &codex->agent;
	const struct view *features =
		view_in(view_over(codex->config, codex->required), "features");
	const struct view *managed = view_in(codex->required, "experimental_network");
	const struct view *own = codex->profile ? view_in(codex->profile, "network")
						: view_in(codex->config, "sandbox_workspace_write");
	const char *key = codex->profile ? "enabled" : "network_access";
	bool required = view_flag(managed, "enabled", false);
	bool fixed = required && view_flag(managed, "managed_allowed_domains_only", false);
	bool proxy = required || has_proxy(features);
	bool applies = codex->profile != NULL || codex->mode == WORKSPACE;

	if (applies && view_value(own, key) == NULL)
		agent_default(agent, ASSAY_FACT_NETWORK);
	if (!(applies && view_flag(own, key, false)) && !required) {
		agent_state_network(agent, ASSAY_NAMESPACE_CLOSED);
		return;
	}
	agent->sockets = !proxy;
	agent_state_network(agent, proxy ? ASSAY_NAMESPACE_PRIVATE : ASSAY_NAMESPACE_HOST);
	if (proxy)
		allow_domains(managed);
	if (proxy && !fixed) {
		allow_domains(own);
		allow_domains(view_in_any_group(features, "network_proxy"));
		codex_allow_ruled_hosts(codex->rules);
	}
}

/* A value that requirements do not allow gives way to the first that they do. */
static const json_t *
bounded(struct codex *codex, const char *key, const char *bound)
{
	const json_t *allowed = view_get(codex->required, bound, ASSAY_FIELD_LIST);
	const json_t *value = view_value(codex->config, key);

	assay_json_each (item, allowed)
		if (json_equal(item, value) || (json_is_object(item) && json_is_object(value)))
			return value;
	if (json_array_size(allowed) == 0)
		return value;
	view_value(codex->required, bound);

	/* With no value set, the default applies if it is allowed. */
	if (value == NULL &&
	    (assay_json_holds(allowed, "on-request") || assay_json_holds(allowed, "cached")))
		return NULL;
	return json_array_get(allowed, 0);
}

static bool
may_ask(const json_t *policy)
{
	const json_t *granular = json_object_get(policy, "granular");
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)granular, key, value)
		if (!json_is_false(value) && strcmp(key, "mcp_elicitations") != 0)
			return true;
	return granular ? !json_is_false(json_object_get(granular, "sandbox_approval"))
			: g_strcmp0(json_string_value(policy), "never") != 0;
}

static void
read_ways_out(struct codex *codex)
{
	struct agent *agent = &codex->agent;
	const struct view *servers = view_in(codex->config, "mcp_servers");
	const struct view *permitted = view_in(codex->required, "mcp_servers");

	if (may_ask(bounded(codex, "approval_policy", "allowed_approval_policies")))
		agent_bypass(agent, FACTS_CONFINEMENT, "it can ask to run a command outside");
	codex_read_exemptions(codex->rules);
	assay_json_each (key, view_keys(servers)) {
		const char *name = json_string_value(key);

		if ((permitted->count == 0 || view_value(permitted, name) != NULL) &&
		    view_flag(view_in(servers, name), "enabled", true) && view_value(servers, name))
			agent_bypass(agent, FACTS_CONFINEMENT,
				     "the MCP server %.100s runs outside it", name);
	}

	const json_t *search = bounded(codex, "web_search", "allowed_web_search_modes");
	const char *mode = search ? json_string_value(search) ?: "" : "cached";

	if (g_str_equal(mode, "cached"))
		agent_caveat(agent, ASSAY_FACT_NETWORK,
			     "The agent's own web search is not confined, and uses a cache");
	else if (!g_str_equal(mode, "disabled"))
		agent_doubt(agent, ASSAY_FACT_EGRESS, "lets the agent's web tool fetch any page");
	agent_caveat(agent, ASSAY_FACT_BYPASSES | ASSAY_FACT_NETWORK,
		     "An \"allow\" rule in a file under rules/ that was not given would exempt a "
		     "command, and requirements cannot prevent that");
}

static const struct assay_field_rule *
table_of(const struct layer *layer)
{
	if (layer->scope == RULES)
		return codex_rule_fields;
	return layer->scope == REQUIREMENTS ? codex_requirement_fields : codex_config_fields;
}

static void
sort_layers(struct codex *codex)
{
	struct agent *agent = &codex->agent;

	for (struct layer *layer = agent->layers; layer < agent->layers + agent->count; layer++)
		if (layer_is_at(layer, "*.rules"))
			layer->scope = RULES;
		else if (layer_is_at(layer, "*requirements.toml") ||
			 (!layer_is_at(layer, "*config.toml") &&
			  agent_has_any(layer->item->value, ASSAY_LIST(REQUIREMENT_KEYS))))
			layer->scope = REQUIREMENTS;
	codex->config = view_only(view_top(agent), CONFIG);
	codex->rules = view_only(view_top(agent), RULES);
	codex->required = view_only(view_top(agent), REQUIREMENTS);

	const char *profile = view_text(codex->config, "profile");

	if (profile == NULL)
		return;
	agent_doubt(agent, FACTS_POLICY,
		    "selects a profile in a way that only older versions accept");
	codex->config =
		view_over(codex->config, view_in(view_in(codex->config, "profiles"), profile));
}

/* With the whole disk writable, Codex does not start bubblewrap at all. */
static bool
writes_everywhere(const struct codex *codex)
{
	const struct view *files = codex->profile ? view_in(codex->profile, "filesystem") : NULL;

	for (const char *const *key = ASSAY_LIST(":root", "/"); files && *key; key++)
		if (g_strcmp0(json_string_value(view_value(files, *key)), "write") == 0 ||
		    assay_json_is(view_value(files, *key), ".", "write"))
			return true;
	view_each (root, view_in(codex->config, "sandbox_workspace_write"), "writable_roots")
		if (files == NULL && codex->mode == WORKSPACE &&
		    g_strcmp0(json_string_value(root.item), "/") == 0)
			return true;
	return false;
}

static void
cite_mode(const struct codex *codex)
{
	const char *key = codex->profile ? "default_permissions" : "sandbox_mode";

	if (view_value(codex->config, key) == NULL &&
	    view_value(codex->required, "allowed_sandbox_modes") == NULL)
		view_value(view_over(codex->config, codex->required), key);
}

static bool
read_layers(struct survey *survey, const struct capture_item *layers, size_t count,
	    G_GNUC_UNUSED GError **error)
{
	static const struct product product = { &codex_format, "Codex 0.177", ".codex",
						"another layer or a flag", codex_remedies };
	struct codex codex = { .mode = CUSTOM };
	struct agent *agent = &codex.agent;

	agent_start(agent, survey, &product, layers, count);
	sort_layers(&codex);
	choose_mode(&codex);
	bound_profile(&codex);
	bound_mode(&codex);
	cite_mode(&codex);
	if (codex.mode == FULL_ACCESS) {
		agent_state_unconfined(agent);
		agent->remedies = codex_unconfined_remedies;
	} else {
		agent_state_confined(agent, ASSAY_NAMESPACE_PRIVATE);
		if (writes_everywhere(&codex))
			agent_bypass(agent, FACTS_CONFINEMENT | FACTS_POWERS,
				     "it can write everywhere, its own settings included");
		read_network(&codex);
		read_files(&codex);
		read_ways_out(&codex);
	}
	codex_read_environment(view_in(codex.config, "shell_environment_policy"));
	agent_finish(agent, table_of);
	return true;
}

/* The files beside its settings that are not TOML. hooks.json has the key "hooks", as they do. */
static struct assay_document *
parse(const assay_input *input, bool named, GError **error)
{
	if (named && g_str_has_suffix(input->path, ".rules"))
		return codex_parse_rules(input, error);
	if (named && g_str_has_suffix(input->path, "hooks.json"))
		return syntaxes_parse_settings(input, SYNTAX_JSON_OR_YAML, error);
	return NULL;
}

static bool
recognises(const json_t *value)
{
	return agent_has_any(value, ASSAY_LIST(REQUIREMENT_KEYS, "sandbox_mode", "approval_policy",
					       "sandbox_workspace_write", "default_permissions",
					       "shell_environment_policy", "model_reasoning_effort",
					       "model_providers")) ||
	       (agent_has_only(value, codex_config_fields) &&
		(agent_has_any(value, ASSAY_LIST("mcp_servers", "model_provider", "web_search")) ||
		 assay_json_string(value, "model") != NULL));
}

const struct format codex_format = {
	.name = "codex",
	.parse = parse,
	.recognises = recognises,
	.tables = FORMAT_TABLES(codex_config_fields, codex_requirement_fields, codex_rule_fields),
	.file_names = ASSAY_LIST(".codex/rules/*.rules", "codex/rules/*.rules", ".codex/hooks.json",
				 "codex/hooks.json", ".codex/config.toml", "codex/config.toml",
				 "codex/managed_config.toml", "codex/requirements.toml",
				 ".codex/requirements.toml", "*.toml"),
	.syntax = SYNTAX_TOML,
	.keys = ASSAY_LIST("sandbox_mode", "default_permissions", "allowed_sandbox_modes",
			   "allowed_permission_profiles"),
	.read_layers = read_layers,
};
