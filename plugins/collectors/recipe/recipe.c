/* Collects the stages and outside inputs of Dockerfiles. */
#include "build.h"
#include "recognise.h"

#include <assay/kit.h>

static const struct assay_option options[] = {
	{ "path", ASSAY_PATH, ASSAY_REQUIRED | ASSAY_MANY, "Dockerfiles or Containerfiles" },
	{ "args", ASSAY_GROUP, 0, "the build arguments that were used, each as NAME=VALUE" },
	{ "target", ASSAY_STRING, 0, "the stage that was built, if not the last" },
	{ NULL },
};

static bool
check(assay_step *step, GError **error)
{
	const char *name;
	json_t *value;

	/* As a number, 3.10 would be 3.1. */
	json_object_foreach (json_object_get(step->settings, "args"), name, value)
		if (!json_is_string(value))
			return assay_fail(error, "in \"args\", put the value of %s in quotes",
					  name);
	return true;
}

static void
emit_all(assay_step *step, const assay_input *input, const char *type, const json_t *entries,
	 const char *recipe)
{
	assay_json_each (data, entries) {
		assay_json_set(data, "recipe", recipe);
		assay_emit(step, type, json_incref(data), input->id,
			   json_integer_value(json_object_get(data, "line")));
	}
}

static void
report_doubt(assay_step *step, const assay_input *input, const json_t *doubt)
{
	bool used = assay_json_true(doubt, "used");
	g_autofree char *what = assay_json_join(json_object_get(doubt, "what"), "; ");
	g_autofree char *place =
		g_strdup_printf("%s:%" JSON_INTEGER_FORMAT, input->path,
				json_integer_value(json_object_get(doubt, "line")));

	assay_unexamined(step, used ? ASSAY_LIST("recipe.input") : ASSAY_LIST(NULL), place,
			 "assay cannot tell what this brings into the build: %s. %s", what,
			 used ? "Have someone review it" : "The image does not need this stage");
}

static bool
read_recipe(assay_step *step, const assay_input *input, void *state, GError **error)
{
	g_autofree char *text = assay_input_text(input, ASSAY_TEXT_LEGACY, error);
	g_autoptr(dockerfile) file = text ? dockerfile_parse(text, input->path, error) : NULL;
	json_auto_t *build =
		file ? build_follow(file, input->path, json_object_get(step->settings, "args"),
				    assay_json_string(step->settings, "target"), error)
		     : NULL;

	if (build == NULL)
		return false;

	json_t *recipe = json_object_get(build, "recipe");

	assay_json_set(recipe, "path", input->path);

	const char *id = assay_emit(step, "recipe", json_incref(recipe), input->id, 0);

	emit_all(step, input, "recipe.stage", json_object_get(build, "stages"), id);
	emit_all(step, input, "recipe.input", json_object_get(build, "inputs"), id);
	assay_json_each (doubt, json_object_get(build, "doubts"))
		report_doubt(step, input, doubt);
	return true;
}

static bool
collect(assay_step *step, GError **error)
{
	assay_inputs_read(step, "path", DOCKERFILE_LIMIT, read_recipe, NULL);
	return true;
}

ASSAY_ENTRY(check)
ASSAY_ENTRY(collect)
ASSAY_ENTRY(recipe_recognise)

ASSAY_PLUGIN(.kind = ASSAY_COLLECTOR, .name = "recipe", .version = PACKAGE_VERSION,
	     .summary = "Lists what a Dockerfile takes from outside, and whether it is pinned",
	     .options = options, .produces = ASSAY_LIST("recipe", "recipe.stage", "recipe.input"),
	     .check = check_entry, .run = collect_entry, .file_names = recipe_file_names,
	     .recognise = recipe_recognise_entry);
