#include "step.h"

#include <assay/text.h>
#include <assay/vet.h>

GPtrArray *
step_array_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
}

/* The members that a step owns. */
static const size_t texts[] = {
	offsetof(struct step, id),	offsetof(struct step, timeout),
	offsetof(struct step, subject), offsetof(struct step, place),
	offsetof(struct step, problem), offsetof(struct step, error),
};
static const size_t values[] = {
	offsetof(struct step, settings), offsetof(struct step, custody),
	offsetof(struct step, consumes), offsetof(struct step, produces),
	offsetof(struct step, checks),	 offsetof(struct step, subjects),
	offsetof(struct step, missing),	 offsetof(struct step, bases),
};

struct step *
step_new_bare(const struct plugin *plugin, json_t *produces)
{
	struct step *step = g_new(struct step, 1);

	*step = (struct step){
		.id = g_strdup(plugin->name),
		.kind = plugin->kind,
		.plugin = plugin,
		.timeout = g_strdup(STEP_DEFAULT_TIMEOUT),
		.custody = json_object(),
		.consumes = json_array(),
		.produces = produces,
		.checks = json_object(),
	};
	return step;
}

struct step *
step_copy(const struct step *step)
{
	struct step *copy = g_memdup2(step, sizeof *step);

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		G_STRUCT_MEMBER(char *, copy, texts[i]) =
			g_strdup(G_STRUCT_MEMBER(char *, step, texts[i]));
	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		json_incref(G_STRUCT_MEMBER(json_t *, step, values[i]));
	return copy;
}

void
step_free(struct step *step)
{
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(G_STRUCT_MEMBER(char *, step, texts[i]));
	for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
		json_decref(G_STRUCT_MEMBER(json_t *, step, values[i]));
	g_free(step);
}

json_t *
step_to_json(const struct step *step)
{
	return json_pack("{s:s,s:s,s:s,s:O*,s:O*,s:O*,s:O*,s:s*,s:i,s:s*,s:O*}", "id", step->id,
			 "kind", step_kind_name(step), "plugin", step->plugin->name, "subjects",
			 step->subjects, "custody", step->custody, "consumes", step->consumes,
			 "produces", step->produces, "subject", step->subject, "wave", step->wave,
			 "timeout", step->timeout, "settings", step->settings);
}

struct step *
step_from_json(const json_t *object, const struct plugin *plugin)
{
	return step_copy(&(struct step){
		.id = (char *)assay_json_string(object, "id"),
		.kind = plugin_kind_named(assay_json_string(object, "kind")),
		.plugin = plugin,
		.settings = json_object_get(object, "settings"),
		.timeout = (char *)assay_json_string(object, "timeout"),
		.custody = json_object_get(object, "custody"),
		.consumes = json_object_get(object, "consumes"),
		.produces = json_object_get(object, "produces"),
		.checks = json_object_get(object, "checks"),
		.subjects = json_object_get(object, "subjects"),
		.subject = (char *)assay_json_string(object, "subject"),
		.wave = (int)json_integer_value(json_object_get(object, "wave")),
	});
}

const char *
step_kind_name(const struct step *step)
{
	return assay_vet_kind_name(step->kind);
}

bool
step_fail(const struct step *step, GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return assay_fail(error, "%s%sstep \"%s\": %s", step->place ? step->place : "",
			  step->place ? ": " : "", step->id, message);
}

bool
step_concludes(const struct step *step)
{
	return assay_json_holds(step->produces, "finding") ||
	       assay_json_holds(step->produces, "request");
}
