#include <common/kube/select.h>

#include <assay/config.h>
#include <assay/fields.h>
#include <assay/text.h>

#include <string.h>

#define KEY "([A-Za-z0-9][\\w./-]*)"
#define VALUE "[\\w.-]*"

struct kube_selection {
	assay_step *step;
	json_t *settings; /* NULL without the option */
	json_t *selector;
	json_t *workloads_out, *containers_out; /* sets of names */
	size_t pods_out, container_count_out, selected;
};

static const struct assay_option options[] = {
	{ "namespace", ASSAY_STRING, ASSAY_MANY, "globs for the names of namespaces" },
	{ "labels", ASSAY_STRING, 0, "a label selector, as kubectl takes it" },
	{ "container", ASSAY_STRING, ASSAY_MANY, "globs for the names of containers" },
	{ NULL },
};

static const struct assay_field_rule selector_fields[] = {
	ASSAY_FIELD_READ("matchLabels"),
	ASSAY_FIELD_PART(1, ASSAY_FIELD_TABLE(ASSAY_FIELD_READ("key", "operator", "values")),
			 "matchExpressions"),
	{ NULL },
};

static void
note_stranger(G_GNUC_UNUSED const struct assay_field_doubt *doubt, void *odd)
{
	*(bool *)odd = true;
}

bool
kube_selector_is_sound(const json_t *selector)
{
	bool odd = !json_is_object(selector);
	json_t *labels = assay_field_get(selector, "matchLabels", ASSAY_FIELD_GROUP, &odd);
	const char *key;
	json_t *value;

	json_object_foreach (labels, key, value)
		odd |= !json_is_string(value);
	assay_json_each (demand,
			 assay_field_get(selector, "matchExpressions", ASSAY_FIELD_GROUPS, &odd)) {
		bool listed = json_array_size(assay_field_get(demand, "values", ASSAY_FIELD_TEXTS,
							      &odd)) > 0;

		odd |= assay_json_string(demand, "key") == NULL ||
		       !g_strv_contains(listed ? ASSAY_LIST("In", "NotIn")
					       : ASSAY_LIST("Exists", "DoesNotExist"),
					assay_json_string_or(demand, "operator", ""));
	}
	assay_field_table_walk(selector_fields, selector, 1, note_stranger, &odd);
	return !odd;
}

bool
kube_selector_fits(const json_t *selector, const json_t *labels)
{
	const char *key;
	json_t *value;

	json_object_foreach (json_object_get(selector, "matchLabels"), key, value)
		if (!json_equal(value, json_object_get(labels, key)))
			return false;
	assay_json_each (demand, json_object_get(selector, "matchExpressions")) {
		const json_t *values = json_object_get(demand, "values");
		const json_t *label = json_object_get(labels, assay_json_string(demand, "key"));
		bool present = json_array_size(values) > 0
				       ? json_is_string(label) &&
						 assay_json_holds(values, json_string_value(label))
				       : label != NULL;

		if (present != (strstr(assay_json_string(demand, "operator"), "Not") == NULL))
			return false;
	}
	return true;
}

/* One term of a selector's text, from the groups of the pattern below. */
static json_t *
demand_of(const GMatchInfo *match)
{
	g_auto(GStrv) groups = g_match_info_fetch_all(match);
	const char *group[7] = { "", "", "", "", "", "", "" };

	for (size_t i = 0; i < G_N_ELEMENTS(group) && groups[i]; i++)
		group[i] = groups[i];
	if (*group[1])
		return json_pack("{s:s,s:s}", "key", group[1], "operator", "DoesNotExist");
	if (!*group[3] && !*group[5])
		return json_pack("{s:s,s:s}", "key", group[2], "operator", "Exists");

	g_autofree char *list = g_strconcat(group[4], group[6], NULL);
	g_auto(GStrv) values = g_strsplit(*list ? list : " ", ",", -1);

	for (char **value = values; *value; value++)
		g_strstrip(*value);
	return json_pack("{s:s,s:s,s:o}", "key", group[2], "operator",
			 *group[3] == '!' || *group[5] == 'n' ? "NotIn" : "In", "values",
			 assay_json_list((const char *const *)values));
}

static json_t *
selector_parse(const char *text, GError **error)
{
	g_autoptr(GRegex) term =
		g_regex_new("\\G\\s*(?:!\\s*" KEY "|" KEY "(?:\\s*(==?|!=)\\s*(" VALUE ")|"
			    "\\s+(in|notin)\\s*\\(([\\w.,\\s-]*)\\))?)\\s*(?:,(?!\\s*\\z)|\\z)",
			    G_REGEX_RAW, 0, NULL);
	json_auto_t *demands = json_array();

	for (int at = 0; text[at] != '\0';) {
		g_autoptr(GMatchInfo) match = NULL;

		if (!g_regex_match_full(term, text, -1, at, 0, &match, NULL)) {
			assay_fail(
				error,
				"\"select\": \"labels\" cannot be read from \"%.100s\" on; write "
				"it as for kubectl, such as \"app=coder,tier!=router\"",
				text + at);
			return NULL;
		}
		json_array_append_new(demands, demand_of(match));
		g_match_info_fetch_pos(match, 0, NULL, &at);
	}
	return json_pack("{s:O}", "matchExpressions", demands);
}

kube_selection *
kube_selection_new(assay_step *step, GError **error)
{
	g_autoptr(kube_selection) selection = g_new0(kube_selection, 1);

	selection->step = step;
	selection->settings = json_deep_copy(json_object_get(step->settings, "select"));
	selection->workloads_out = json_object();
	selection->containers_out = json_object();
	if (selection->settings &&
	    !assay_config_check(NULL, selection->settings, "\"select\"", options, error))
		return NULL;
	selection->selector =
		selector_parse(assay_json_string_or(selection->settings, "labels", ""), error);
	return selection->selector ? g_steal_pointer(&selection) : NULL;
}

void
kube_selection_free(kube_selection *selection)
{
	json_decref(selection->settings);
	json_decref(selection->selector);
	json_decref(selection->workloads_out);
	json_decref(selection->containers_out);
	g_free(selection);
}

static bool
fits(const kube_selection *selection, const char *option, const char *name)
{
	const json_t *globs = json_object_get(selection->settings, option);

	assay_json_each (glob, globs)
		if (assay_text_matches(json_string_value(glob), name))
			return true;
	return globs == NULL;
}

bool
kube_selects_pod(kube_selection *selection, const char *workload, const char *space,
		 const json_t *labels)
{
	if ((space == NULL || fits(selection, "namespace", space)) &&
	    kube_selector_fits(selection->selector, labels))
		return true;
	selection->pods_out++;
	json_object_set_new(selection->workloads_out, workload, json_true());
	return false;
}

bool
kube_selects_container(kube_selection *selection, const char *name, const char *role)
{
	if (g_strcmp0(role, "ephemeral") == 0 || fits(selection, "container", name)) {
		selection->selected++;
		return true;
	}
	selection->container_count_out++;
	json_object_set_new(selection->containers_out, name, json_true());
	return false;
}

static void
list_left_out(const kube_selection *selection, size_t count, const char *noun, const json_t *names)
{
	if (count == 0)
		return;

	g_autofree char *some = assay_json_some(names);
	g_autofree char *what =
		g_strdup_printf("%zu %s%s: %s", count, noun, count == 1 ? "" : "s", some);

	assay_unexamined(selection->step, ASSAY_LIST(NULL), what, "\"select\" leaves %s out",
			 count == 1 ? "it" : "them");
}

bool
kube_selection_finish(const kube_selection *selection, GError **error)
{
	list_left_out(selection, selection->pods_out, "pod", selection->workloads_out);
	list_left_out(selection, selection->container_count_out, "container",
		      selection->containers_out);
	return selection->settings == NULL || selection->selected > 0 ||
	       assay_fail(error, "\"select\" selects no container; check its namespace, labels and "
				 "container against the workloads");
}
