/* A scheme from an OSCAL catalogue in JSON. Each control and each enhancement is a requirement. */
#include "import.h"

#include <assay/kit.h>

#include <string.h>

#define TEXT_LIMIT 8000
#define NAMESPACE "http://csrc.nist.gov/ns/oscal"
#define INSERT "{{ insert: param,"

/* A parameter's choices may insert other parameters. */
#define INSERT_DEPTH 2

struct catalogue {
	json_t *controls;   /* by id, in the catalogue's order */
	json_t *parameters; /* by id */
};

static bool
index_controls(struct catalogue *catalogue, const json_t *holder, GError **error)
{
	for (const char *const *key = ASSAY_LIST("controls", "groups"); *key; key++)
		if (json_object_get(holder, *key) && !json_is_array(json_object_get(holder, *key)))
			return assay_fail(error, "\"%s\" must be an array", *key);
	assay_json_each (parameter, json_object_get(holder, "params"))
		json_object_set(catalogue->parameters, assay_json_string(parameter, "id"),
				parameter);
	assay_json_each (control, json_object_get(holder, "controls")) {
		const char *id = assay_json_string_or(control, "id", "");

		if (*id == '\0')
			return assay_fail(error, "the control \"%s\" has no id",
					  assay_json_string_or(control, "title", ""));
		if (json_object_get(catalogue->controls, id) != NULL)
			return assay_fail(error, "duplicate id \"%s\"; rename one", id);
		if (json_object_size(catalogue->controls) == IMPORT_REQUIREMENT_LIMIT)
			return assay_fail(error, "a catalogue has at most %d controls",
					  IMPORT_REQUIREMENT_LIMIT);
		json_object_set(catalogue->controls, id, control);
		if (!index_controls(catalogue, control, error))
			return false;
	}
	assay_json_each (group, json_object_get(holder, "groups"))
		if (!index_controls(catalogue, group, error))
			return false;
	return true;
}

/* The value of the first property of that name that has no class, or NULL. */
static const char *
property(const json_t *holder, const char *name)
{
	assay_json_each (item, json_object_get(holder, "props"))
		if (assay_json_is(item, "name", name) && !json_object_get(item, "class"))
			return assay_json_string(item, "value");
	return NULL;
}

/* OSCAL allows both spellings, and revision 4 of SP 800-53 has the capital. A property of another
 * namespace means whatever its owner says. */
static bool
is_withdrawn(const json_t *control)
{
	assay_json_each (item, json_object_get(control, "props"))
		if (assay_json_is(item, "name", "status") &&
		    strcmp(assay_json_string_or(item, "ns", NAMESPACE), NAMESPACE) == 0 &&
		    g_ascii_strcasecmp(assay_json_string_or(item, "value", ""), "withdrawn") == 0)
			return true;
	return false;
}

static void append_prose(const struct catalogue *catalogue, GString *text, const char *prose,
			 int depth);

static void
append_parameter(const struct catalogue *catalogue, GString *text, const char *id, int depth)
{
	const json_t *parameter = json_object_get(catalogue->parameters, id);
	const json_t *values = json_object_get(parameter, "values");
	const json_t *items = values ? values : assay_json_at(parameter, "/select/choice");

	g_string_append_c(text, '[');
	if (json_array_size(items) == 0 || depth == INSERT_DEPTH) {
		append_prose(catalogue, text, assay_json_string_or(parameter, "label", id),
			     INSERT_DEPTH + 1);
		items = NULL;
	}
	for (size_t i = 0; i < json_array_size(items) && text->len < TEXT_LIMIT; i++) {
		if (i > 0)
			g_string_append(text, values ? ", " : " | ");
		append_prose(catalogue, text, json_string_value(json_array_get(items, i)),
			     depth + 1);
	}
	g_string_append_c(text, ']');
}

static void
append_prose(const struct catalogue *catalogue, GString *text, const char *prose, int depth)
{
	while (prose != NULL && *prose != '\0' && text->len < TEXT_LIMIT) {
		const char *end = depth <= INSERT_DEPTH && g_str_has_prefix(prose, INSERT)
					  ? g_strstr_len(prose, 200, "}}")
					  : NULL;

		if (end == NULL) {
			g_string_append_unichar(text, g_utf8_get_char(prose));
			prose = g_utf8_next_char(prose);
			continue;
		}

		g_autofree char *id =
			g_strndup(prose + strlen(INSERT), (size_t)(end - prose) - strlen(INSERT));

		append_parameter(catalogue, text, g_strstrip(id), depth);
		prose = end + 2;
	}
}

static void
append_part(const struct catalogue *catalogue, GString *text, const json_t *part)
{
	for (int i = 0; i < 2; i++) {
		const char *words =
			i == 0 ? property(part, "label") : assay_json_string(part, "prose");

		if (words != NULL && text->len > 0 && text->len < TEXT_LIMIT)
			g_string_append_c(text, ' ');
		append_prose(catalogue, text, words, 0);
	}
	assay_json_each (item, json_object_get(part, "parts"))
		append_part(catalogue, text, item);
}

static json_t *
requirement_of(const struct catalogue *catalogue, const char *id, const json_t *control)
{
	json_t *requirement = json_pack("{s:s,s:s,s:[]}", "id", id, "title",
					assay_json_string_or(control, "title", id), "needs");
	g_autoptr(GString) text = g_string_new(NULL);

	assay_json_each (part, json_object_get(control, "parts"))
		if (assay_json_is(part, "name", "statement"))
			append_part(catalogue, text, part);
	if (text->len >= TEXT_LIMIT)
		g_string_append(text, " [shortened]");
	assay_json_set(requirement, "text", text->len ? text->str : NULL);
	return requirement;
}

/* The model of that name that a file holds. */
static json_t *
read_model(const assay_input *input, const char *model, const char *remedy, GError **error)
{
	json_auto_t *root = assay_input_json(input, 0, error);

	if (root != NULL && !json_is_object(json_object_get(root, model)))
		assay_fail(error, "%s: this JSON holds no OSCAL \"%s\"; %s", input->path, model,
			   remedy);
	return json_is_object(json_object_get(root, model))
		       ? json_incref(json_object_get(root, model))
		       : NULL;
}

/* Returns the ids that the profile selects. */
static json_t *
apply_profile(assay_step *step, const assay_input *input, struct catalogue *catalogue, json_t *head,
	      GError **error)
{
	json_auto_t *profile = read_model(input, "profile", "a catalogue goes in \"path\"", error);

	if (profile == NULL)
		return NULL;
	assay_json_set(head, "title", assay_json_string_at(profile, "/metadata/title"));
	assay_json_each (setting, assay_json_at(profile, "/modify/set-parameters"))
		assay_json_copy(json_object_get(catalogue->parameters,
						assay_json_string_or(setting, "param-id", "")),
				setting, "values");
	if (assay_json_at(profile, "/modify/alters") != NULL)
		assay_unexamined(step, ASSAY_LIST(NULL), input->path,
				 "its changes to the controls' text (alters) are not applied");

	json_t *selected = profile_select(profile, catalogue->controls, error);

	if (selected == NULL)
		assay_fail_within(error, "%s: ", input->path);
	return selected;
}

json_t *
catalogue_read(assay_step *step, const assay_input *input, const assay_input *profile,
	       json_t *omitted, GError **error)
{
	json_auto_t *model =
		read_model(input, "catalog",
			   "a profile goes in \"profile\", with its catalogue as \"path\"", error);
	json_auto_t *controls = json_object();
	json_auto_t *parameters = json_object();
	json_auto_t *scheme = json_pack("{s:{},s:[]}", "scheme", "requirements");
	json_t *head = json_object_get(scheme, "scheme");
	struct catalogue catalogue = { controls, parameters };
	const char *id;
	json_t *control;

	if (model == NULL)
		return NULL;
	if (!index_controls(&catalogue, model, error)) {
		assay_fail_within(error, "%s: ", input->path);
		return NULL;
	}
	assay_json_set(head, "title", assay_json_string_at(model, "/metadata/title"));
	assay_json_set(head, "revision", assay_json_string_at(model, "/metadata/version"));

	json_auto_t *selected =
		profile ? apply_profile(step, profile, &catalogue, head, error) : NULL;

	if (profile != NULL && selected == NULL)
		return NULL;
	json_object_foreach (controls, id, control) {
		if ((selected && !json_object_get(selected, id)) || is_withdrawn(control))
			json_object_set_new(omitted, id, json_true());
		else
			json_array_append_new(json_object_get(scheme, "requirements"),
					      requirement_of(&catalogue, id, control));
	}
	return json_incref(scheme);
}
