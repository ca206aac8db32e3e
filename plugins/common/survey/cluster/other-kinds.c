#include "other-kinds.h"

#include <assay/text.h>
#include <common/kube/kube.h>

#include <string.h>

static bool
names_an_image(const json_t *value)
{
	const char *key;
	json_t *member;

	assay_json_each (item, value)
		if (names_an_image(item))
			return true;
	json_object_foreach ((json_t *)value, key, member)
		if ((g_str_equal(key, "image") && json_is_string(member)) || names_an_image(member))
			return true;
	return false;
}

bool
other_kinds_may_run(const json_t *resource)
{
	return !kube_is_policy(resource) && names_an_image(json_object_get(resource, "spec"));
}

bool
other_kinds_is_kustomization(const char *path)
{
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

	return g_str_equal(name, "kustomization.yaml") || g_str_equal(name, "kustomization.yml");
}

void
other_kinds_note(struct survey *survey, const struct capture_item *item)
{
	const char *kind = *kube_kind(item->value) ? kube_kind(item->value) : "unnamed";
	bool runs = other_kinds_may_run(item->value);

	survey->other_resources++;
	if (runs || capture_pass_over(item))
		json_object_set_new(survey->kinds, kind,
				    json_boolean(runs || assay_json_true(survey->kinds, kind)));
}

void
other_kinds_report(struct survey *survey, const char *file)
{
	json_auto_t *inert = json_array();
	const char *kind;
	json_t *runs;

	json_object_foreach (survey->kinds, kind, runs) {
		g_autofree char *what = g_strdup_printf("%s in %s", kind, file);

		if (json_is_true(runs))
			assay_unexamined(survey->step, NULL, what,
					 "it names an image but has no pod template; supply the "
					 "pods that it makes");
		else
			assay_json_append(inert, kind);
	}
	json_object_clear(survey->kinds);
	if (json_array_size(inert) == 0)
		return;

	g_autofree const char **names = assay_json_strings(inert);
	g_autofree char *list = assay_text_join(names, "and");
	g_autofree char *what = g_strdup_printf("%s in %s", list, file);

	assay_unexamined(survey->step, (const char *const[]){ NULL }, what,
			 "only pods and pod templates are read");
}
