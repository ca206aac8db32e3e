/* The selection that an OSCAL profile makes. Its imports are not followed: all of them are applied
 * to the one catalogue that the user named. */
#include "import.h"

#include <assay/text.h>

/* Each of these costs a pass over the catalogue. */
#define PASS_LIMIT 1000

struct selector {
	const json_t *controls;
	int passes;
};

static void
choose(json_t *chosen, const json_t *control, bool with_children)
{
	const char *id = assay_json_string(control, "id");

	if (json_is_true(json_object_get(chosen, id)))
		return;
	json_object_set_new(chosen, id, json_boolean(with_children));
	assay_json_each (child, with_children ? json_object_get(control, "controls") : NULL)
		choose(chosen, child, true);
}

static bool
choose_matching(struct selector *selector, json_t *chosen, const char *pattern, bool with_children,
		GError **error)
{
	const char *id;
	json_t *control;

	if (pattern == NULL)
		return assay_fail(error, "a \"matching\" has no \"pattern\"");
	if (++selector->passes > PASS_LIMIT)
		return assay_fail(error, "a profile has at most %d patterns and imports",
				  PASS_LIMIT);
	json_object_foreach ((json_t *)selector->controls, id, control)
		if (assay_text_matches(pattern, id))
			choose(chosen, control, with_children);
	return true;
}

/* To pass over a part of a selection would change which controls are assessed. */
static bool
check_selection(const json_t *selection, GError **error)
{
	const json_t *ids = json_object_get(selection, "with-ids");
	const json_t *matching = json_object_get(selection, "matching");

	if (!json_is_array(ids) && !json_is_array(matching))
		return assay_fail(error, "a selection has no list \"with-ids\" or \"matching\"");
	if (ids != NULL && matching != NULL && json_typeof(ids) != json_typeof(matching))
		return assay_fail(error, "\"with-ids\" and \"matching\" must both be lists");
	if (json_object_get(selection, "with-child-controls") != NULL &&
	    !assay_json_is(selection, "with-child-controls", "yes") &&
	    !assay_json_is(selection, "with-child-controls", "no"))
		return assay_fail(error, "\"with-child-controls\" must be \"yes\" or \"no\"");
	return true;
}

/* A control that must be included and is not there would otherwise vanish from the gap map. */
static bool
choose_listed(struct selector *selector, json_t *chosen, const json_t *selections, bool must_exist,
	      GError **error)
{
	assay_json_each (selection, selections) {
		bool with_children = assay_json_is(selection, "with-child-controls", "yes");

		if (!check_selection(selection, error))
			return false;
		assay_json_each (item, json_object_get(selection, "with-ids")) {
			const char *id = json_is_string(item) ? json_string_value(item) : "";
			const json_t *control = json_object_get(selector->controls, id);

			if (control != NULL)
				choose(chosen, control, with_children);
			else if (must_exist)
				return assay_fail(
					error,
					"it selects \"%s\", which the catalogue lacks; give "
					"the catalogue that it imports as \"path\"",
					id);
		}
		assay_json_each (match, json_object_get(selection, "matching"))
			if (!choose_matching(selector, chosen, assay_json_string(match, "pattern"),
					     with_children, error))
				return false;
	}
	return true;
}

static bool
apply_import(struct selector *selector, const json_t *import, json_t *selected, GError **error)
{
	const json_t *listed = json_object_get(import, "include-controls");
	bool all = json_object_get(import, "include-all") != NULL;
	json_auto_t *included = json_object();
	json_auto_t *excluded = json_object();
	const char *id;
	json_t *mark;

	if (!all && json_array_size(listed) == 0)
		return assay_fail(error,
				  "an import has neither \"include-all\" nor \"include-controls\"");
	if (!choose_matching(selector, included, all ? "*" : "", false, error) ||
	    !choose_listed(selector, included, listed, true, error) ||
	    !choose_listed(selector, excluded, json_object_get(import, "exclude-controls"), false,
			   error))
		return false;
	json_object_foreach (included, id, mark)
		if (json_object_get(excluded, id) == NULL)
			json_object_set(selected, id, mark);
	return true;
}

json_t *
profile_select(const json_t *profile, const json_t *controls, GError **error)
{
	struct selector selector = { controls };
	json_auto_t *selected = json_object();

	assay_json_each (import, json_object_get(profile, "imports"))
		if (!apply_import(&selector, import, selected, error))
			return NULL;
	if (json_object_size(selected) > 0)
		return json_incref(selected);
	assay_fail(error, "it selects none of the catalogue's controls");
	return NULL;
}
