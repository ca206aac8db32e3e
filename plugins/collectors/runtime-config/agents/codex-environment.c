/* Which variables Codex passes on to a command. */
#include "codex.h"

#include <string.h>

static void
allow_variable(struct agent *agent, const char *pattern)
{
	g_autofree char *name = g_ascii_strup(pattern ?: "*", -1);

	if (strspn(name, "*") == strlen(name))
		reader_add_secret(&agent->reader, "its launcher's whole environment");
	else if (strpbrk(name, "*?") != NULL)
		agent_doubt(agent, ASSAY_FACT_ENVIRONMENT, "passes on every variable that it fits");
	else
		reader_add_variable(&agent->reader, name);
}

void
codex_read_environment(const struct view *policy)
{
	struct agent *agent = policy->agent;
	const struct view *filters = view_in(policy, "filters");
	const struct view *set = view_in(policy, "set");
	bool listed = false;

	assay_json_each (name, view_keys(set))
		if (view_value(set, json_string_value(name)) != NULL)
			reader_add_variable(&agent->reader, json_string_value(name));
	if (view_choice(policy, "inherit", ASSAY_LIST("all", "core", "none")) > 0)
		return;
	view_each (pattern, policy, "include_only") {
		allow_variable(agent, view_item_text(&pattern));
		listed = true;
	}
	assay_json_each (pattern, view_keys(filters)) {
		if (view_choice(filters, json_string_value(pattern),
				ASSAY_LIST("include", "exclude")))
			continue;
		allow_variable(agent, json_string_value(pattern));
		listed = true;
	}
	if (listed && agent->count > 1 && filters->count > 0 && view_value(policy, "include_only"))
		agent_doubt(agent, ASSAY_FACT_ENVIRONMENT, "and \"filters\" replace each other");

	bool filtered = filters->count > 0 || view_value(policy, "exclude") != NULL ||
			!view_flag(policy, "ignore_default_excludes", true);

	view_value(policy, "inherit");
	if (!listed)
		reader_add_secret(&agent->reader,
				  filtered
					  ? "its launcher's environment, but for the names excluded"
					  : "its launcher's whole environment");
}
