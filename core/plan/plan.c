#include "plan.h"

#include "catalogue.h"
#include "console.h"
#include "order.h"
#include "settings.h"

#include <assay/date.h>
#include <assay/text.h>
#include <assay/vet.h>

#include <string.h>

#define MAX_MAPPERS 100

/* The sections of an engagement, in the order in which they run. */
static const struct section {
	const char *name;
	uint32_t kind;
} sections[] = {
	{ "collectors", ASSAY_COLLECTOR }, { "probes", ASSAY_PROBE },
	{ "schemes", ASSAY_SCHEME },	   { "mappers", ASSAY_MAPPER },
	{ "reporters", ASSAY_REPORTER },
};

static const struct assay_option step_options[] = {
	{ "plugin", ASSAY_STRING, ASSAY_REQUIRED, "'assay plugins' lists them" },
	{ "id", ASSAY_STRING },
	{ "timeout", ASSAY_DURATION },
	{ "source", ASSAY_GROUP },
	{ "subject", ASSAY_STRING, ASSAY_MANY },
	{ "produces", ASSAY_STRING, ASSAY_MANY },
	{ NULL },
};

struct planner {
	const struct engagement *engagement;
	const assay_config *config;
	const GPtrArray *catalogue;
	json_t *ids; /* those taken */
	GPtrArray *steps;
	int wave;
};

static bool
check_timeout(const struct planner *planner, const json_t *group, GError **error)
{
	gint64 seconds;

	if (assay_duration_parse(assay_json_string(group, "timeout"), &seconds) && seconds == 0)
		return assay_config_fail(planner->config, group, "timeout", error,
					 "a timeout of 0 would stop the step at once; raise it");
	return true;
}

/* Checks the settings that every step has. A mistyped one is found later, among the plugin's. */
static bool
check_own_settings(const struct planner *planner, json_t *group, GError **error)
{
	json_auto_t *rest = json_copy(group);
	json_t *timeout = json_object_get(group, "timeout");
	const char *key;
	json_t *value;

	if (json_is_integer(timeout))
		json_object_set_new(
			group, "timeout",
			json_sprintf("%" JSON_INTEGER_FORMAT "s", json_integer_value(timeout)));
	json_object_foreach (rest, key, value)
		if (!g_strv_contains(plugin_step_settings, key))
			json_object_del(group, key);
	if (!assay_config_check(planner->config, group, "a step", step_options, error) ||
	    !check_timeout(planner, group, error))
		return false;
	json_object_update_missing(group, rest);
	return !json_object_get(group, "source") ||
	       assay_custody_check(planner->config, json_object_get(group, "source"), error);
}

/* Makes a group of each bare name, notes the plugins in use, and reserves the stated ids. */
static bool
survey_section(struct planner *planner, const char *section, GPtrArray *used, GError **error)
{
	json_t *list = json_object_get(planner->config->root, section);

	assay_json_each (item, list) {
		if (!json_is_string(item) && !json_is_object(item))
			return assay_config_fail(planner->config, planner->config->root, section,
						 error,
						 "a step is a plugin's name in quotes, or a group");
		if (json_is_string(item)) {
			json_array_set_new(list, item_index, json_pack("{s:O}", "plugin", item));
			item = json_array_get(list, item_index);
			assay_config_place(
				planner->config, item,
				assay_config_line(planner->config, planner->config->root, section));
		}
		if (!check_own_settings(planner, item, error))
			return false;

		g_autoptr(GError) unknown = NULL;
		const char *id = assay_json_string(item, "id");
		struct plugin *plugin = catalogue_find(planner->catalogue,
						       assay_json_string(item, "plugin"), &unknown);

		if (plugin == NULL)
			return assay_config_fail(planner->config, item, "plugin", error, "%s",
						 unknown->message);
		if (id != NULL && (!assay_text_is_name(id) || json_object_get(planner->ids, id)))
			return assay_config_fail(
				planner->config, item, "id", error,
				"\"%s\" cannot be this step's id: each is used once, and "
				"holds only letters, digits, \".\", \"_\" and \"-\"",
				id);
		if (id != NULL)
			json_object_set_new(planner->ids, id, json_true());
		g_ptr_array_add(used, plugin);
	}
	return true;
}

static char *
choose_id(struct planner *planner, const json_t *group)
{
	const char *name = assay_json_string(group, "plugin");
	char *id = g_strdup(assay_json_string_or(group, "id", name));

	for (int n = 2; !json_object_get(group, "id") && json_object_get(planner->ids, id); n++) {
		g_free(id);
		id = g_strdup_printf("%s-%d", name, n);
	}
	json_object_set_new(planner->ids, id, json_true());
	return id;
}

/* The subjects that a group's "subject" names, in the scope's order; all if it names none. */
static json_t *
subjects_of(const struct planner *planner, const json_t *group, GError **error)
{
	const json_t *all = planner->engagement->subjects;
	json_t *written = json_object_get(group, "subject");
	json_auto_t *named =
		json_is_string(written) ? json_pack("[O]", written) : json_incref(written);
	g_autofree const char **names = assay_json_strings(all);

	assay_json_each (subject, named) {
		const char *name = json_is_string(subject) ? json_string_value(subject) : "";

		if (strcmp(name, "*") == 0 || assay_json_holds(all, name))
			continue;
		if (all == NULL)
			assay_config_fail(planner->config, group, "subject", error,
					  "list the subject \"%s\" in engagement.scope.subjects",
					  name);
		else
			assay_config_fail(planner->config, group, "subject", error,
					  "there is no subject \"%s\"; the nearest is \"%s\"", name,
					  assay_text_nearest(name, names));
		return NULL;
	}

	json_t *chosen = json_array();

	assay_json_each (subject, all)
		if (json_array_size(named) == 0 ||
		    assay_vet_includes(named, json_string_value(subject)))
			json_array_append(chosen, subject);
	return chosen;
}

/* A collector that needs records only for one of its options is otherwise as early as any. */
static json_t *
consumed_by(const struct plugin *plugin, const json_t *group)
{
	bool optional = false, wanted = false;

	for (const struct assay_option *option = plugin->options; option && option->name; option++)
		if (option->flags & ASSAY_CONSUMING) {
			optional = true;
			wanted |= json_object_get(group, option->name) != NULL;
		}
	return optional && !wanted ? json_array() : json_incref(plugin->consumes);
}

static bool
read_types(const struct planner *planner, const json_t *group, struct step *step, GError **error)
{
	json_t *narrowed = json_object_get(group, "produces");
	json_t *offered = step->plugin->produces;
	bool gives_evidence = step->kind != ASSAY_REPORTER && step->kind != ASSAY_SCHEME;

	step->consumes = consumed_by(step->plugin, group);
	step->checks = json_incref(step->plugin->checks);
	if (narrowed != NULL && json_array_size(narrowed) == 0)
		return assay_config_fail(
			planner->config, group, "produces", error,
			"\"produces\" is empty, so all that the step found would be "
			"lost; list its record types, or remove the setting");
	assay_json_each (type, narrowed)
		if (offered != NULL && !assay_vet_includes(offered, json_string_value(type)))
			return assay_config_fail(planner->config, group, "produces", error,
						 "the plugin \"%s\" does not produce \"%s\"",
						 step->plugin->name, json_string_value(type));

	/* A plugin that cannot be loaded might have given anything. */
	if (narrowed == NULL && offered == NULL)
		step->produces = gives_evidence ? json_pack("[s]", "*") : json_array();
	else
		step->produces = json_incref(narrowed ? narrowed : offered);
	return true;
}

/* All of a step but its settings, which may differ from subject to subject. */
static struct step *
outline_step(struct planner *planner, uint32_t kind, const json_t *group, GError **error)
{
	int line = assay_config_line(planner->config, group, NULL);
	g_autoptr(step_t) step = g_new0(struct step, 1);
	json_auto_t *subjects = subjects_of(planner, group, error);
	const struct plugin *plugin =
		catalogue_find(planner->catalogue, assay_json_string(group, "plugin"), NULL);

	if (subjects == NULL)
		return NULL;
	*step = (struct step){
		.id = choose_id(planner, group),
		.kind = kind,
		.plugin = plugin,
		.timeout = g_strdup(assay_json_string(group, "timeout")),
		.custody = json_object(),
		.subjects = json_array_size(subjects) > 0 ? json_incref(subjects) : NULL,
		.place = line > 0 ? g_strdup_printf("%s:%d", planner->config->name, line) : NULL,
	};
	if (plugin->problem == NULL && plugin->kind != kind) {
		step_fail(step, error, "this plugin is a %s; list it under \"%ss\"",
			  assay_vet_kind_name(plugin->kind), assay_vet_kind_name(plugin->kind));
		return NULL;
	}
	if ((kind == ASSAY_COLLECTOR || kind == ASSAY_PROBE) && planner->engagement->subjects &&
	    json_array_size(json_object_get(group, "subject")) == 0) {
		step_fail(step, error,
			  "say which subject its evidence is about: subject = \"%s\", a list, or "
			  "\"*\"",
			  json_string_value(json_array_get(subjects, 0)));
		return NULL;
	}
	json_object_update(step->custody, json_object_get(group, "source"));
	if (kind == ASSAY_PROBE && !json_object_get(step->custody, "environment"))
		assay_json_copy(step->custody,
				json_object_get(planner->engagement->frame, "authorisation"),
				"environment");
	return read_types(planner, group, step, error) ? g_steal_pointer(&step) : NULL;
}

/* Whatever derives records does so from one subject's alone: no pool vouches for another. */
static bool
runs_per_subject(const struct step *step)
{
	if (step->kind == ASSAY_MAPPER)
		return !step_concludes(step);
	if (step->kind == ASSAY_SCHEME)
		return assay_vet_includes(step->produces, "check");
	return step->kind == ASSAY_PROBE || order_is_late_collector(step);
}

static bool
find_sandbox(const struct planner *planner, const char *subject, const json_t **found,
	     GError **error)
{

	assay_json_each (sandbox, json_object_get(planner->config->root, "sandbox")) {
		json_auto_t *subjects = subjects_of(planner, sandbox, error);

		if (subjects == NULL)
			return false;
		if (subject != NULL && !assay_json_holds(subjects, subject))
			continue;
		if (*found != NULL)
			return assay_config_fail(planner->config, sandbox, NULL, error,
						 "two sandboxes describe one subject; give each "
						 "its own \"subject\"");
		*found = sandbox;
	}
	return true;
}

static bool
add_step(struct planner *planner, const struct step *outline, json_t *group, const char *subject,
	 GError **error)
{
	struct step *step = step_copy(outline);
	bool probe = step->kind == ASSAY_PROBE;
	const json_t *sandbox = NULL;

	if (subject != NULL && json_array_size(outline->subjects) > 1) {
		g_free(step->id);
		step->id = g_strdup_printf("%s@%s", outline->id, subject);
		json_decref(step->subjects);
		step->subjects = json_pack("[s]", subject);
	}
	step->subject = g_strdup(subject);

	/* Probes take turns, since they would see each other's markers. */
	planner->wave += probe;
	step->wave = planner->wave;
	g_ptr_array_add(planner->steps, step);
	if (probe && !find_sandbox(planner, subject, &sandbox, error))
		return false;
	if (step->timeout == NULL)
		step->timeout =
			g_strdup(assay_json_string_or(sandbox, "timeout", STEP_DEFAULT_TIMEOUT));
	return check_timeout(planner, sandbox, error) &&
	       settings_read(planner->engagement, group, sandbox, step, error);
}

static bool
add_steps(struct planner *planner, const struct step *outline, json_t *group, GError **error)
{
	if (outline->subjects == NULL || !runs_per_subject(outline))
		return add_step(planner, outline, group, NULL, error);
	assay_json_each (subject, outline->subjects)
		if (!add_step(planner, outline, group, json_string_value(subject), error))
			return false;
	return true;
}

/* Findings are about the whole scope: a subject left out here would vanish from them unseen. */
static bool
check_conclusions(const struct planner *planner, const GPtrArray *mappers, GError **error)
{
	json_auto_t *concluding = json_array();

	step_each (step, mappers) {
		const char *plugin = step->plugin->name;

		if (!assay_json_holds(step->produces, "finding"))
			continue;
		if (json_array_size(step->subjects) <
		    json_array_size(planner->engagement->subjects))
			return step_fail(
				step, error,
				"findings are about every subject; remove \"subject\" here, or "
				"narrow engagement.scope.subjects");
		if (assay_json_holds(concluding, plugin))
			return step_fail(step, error,
					 "each finding would be given twice; list \"%s\" once",
					 plugin);
		assay_json_append(concluding, plugin);
	}
	if (json_array_size(concluding) == 0 &&
	    json_array_size(json_object_get(planner->config->root, "schemes")) > 0)
		console_warning("no listed mapper produces findings, so no requirement is judged");
	return true;
}

static bool
arrange_mappers(const struct planner *planner, const GPtrArray *mappers, GError **error)
{
	if (mappers->len > MAX_MAPPERS)
		return assay_config_fail(planner->config, planner->config->root, "mappers", error,
					 "an engagement has at most %d mappers", MAX_MAPPERS);
	return check_conclusions(planner, mappers, error) && order_mappers(mappers, error);
}

static bool
plan_section(struct planner *planner, const struct section *section, GError **error)
{
	const json_t *groups = json_object_get(planner->config->root, section->name);
	g_autoptr(GPtrArray) outlines = step_array_new();

	assay_json_each (group, groups) {
		struct step *outline = outline_step(planner, section->kind, group, error);

		if (outline == NULL)
			return false;
		g_ptr_array_add(outlines, outline);
	}
	if (section->kind == ASSAY_MAPPER && !arrange_mappers(planner, outlines, error))
		return false;
	if (section->kind == ASSAY_COLLECTOR)
		order_collectors(outlines);

	/* The waves of outlines count within their section, and may skip numbers. */
	for (guint wave = 0, added = 0; added < outlines->len; wave++) {
		guint before = added;

		for (guint i = 0; i < outlines->len; i++) {
			const struct step *outline = outlines->pdata[i];

			if (outline->wave != (int)wave)
				continue;
			planner->wave += added++ == before;
			if (!add_steps(planner, outline, json_array_get(groups, i), error))
				return false;
		}
	}
	return true;
}

GPtrArray *
plan_build(const struct engagement *engagement, const GPtrArray *catalogue, int width,
	   GError **error)
{
	json_auto_t *ids = json_pack("{s:b}", PLAN_CORE_STEP, true);
	g_autoptr(GPtrArray) used = g_ptr_array_new();
	g_autoptr(GPtrArray) steps = step_array_new();
	struct planner planner = { engagement, engagement->config, catalogue, ids, steps };

	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		if (!survey_section(&planner, sections[i].name, used, error))
			return NULL;
	catalogue_describe(used, width);
	if (!settings_check_sandboxes(engagement, catalogue, error))
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		if (!plan_section(&planner, &sections[i], error))
			return NULL;
	return g_steal_pointer(&steps);
}
