/* Finds the recipes for "assay review". */
#include "recognise.h"

#include <assay/kit.h>
#include <assay/recognise.h>

#include <string.h>

#define HEAD_LIMIT 65536

const char *const recipe_file_names[] = { "Dockerfile*", "Containerfile*", "*.Dockerfile",
					  "*.Containerfile", NULL };

/* Only ARG may come before the first FROM. That tells Dockerfile.dev from Dockerfile.md. */
static bool
starts_as_recipe(const char *text)
{
	g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
	bool continued = false;

	for (char **line = lines; *line; line++) {
		g_strstrip(*line);
		if (**line == '\0' || **line == '#')
			continue;
		if (!continued && g_ascii_strncasecmp(*line, "ARG ", 4) != 0)
			return g_regex_match_simple(
				"^FROM\\s+(--\\S+\\s+)*[^\\s,]+(\\s+AS\\s+\\S+)?"
				"(\\s*[\\\\`])?$",
				*line, G_REGEX_CASELESS, 0);
		continued = g_str_has_suffix(*line, "\\") || g_str_has_suffix(*line, "`");
	}
	return false;
}

/* A file with one of the usual names is a recipe even if it cannot be read, so that the step says
 * what is wrong with it. */
static bool
is_recipe(const char *path)
{
	g_autofree char *raw = assay_text_unescape(path);
	g_autofree char *name = g_path_get_basename(raw);

	if (g_file_test(raw, G_FILE_TEST_IS_DIR))
		return false;
	if (strcmp(name, "Dockerfile") == 0 || strcmp(name, "Containerfile") == 0)
		return true;

	g_autofree char *text = assay_file_head(raw, HEAD_LIMIT, NULL);

	return text != NULL && starts_as_recipe(text);
}

bool
recipe_recognise(assay_step *step, G_GNUC_UNUSED GError **error)
{
	json_auto_t *recipes = json_array();

	for (const char *const *list = ASSAY_LIST("named", "files"); *list; list++)
		assay_json_each (path, json_object_get(step->settings, *list))
			if (is_recipe(json_string_value(path)))
				assay_json_append_once(recipes, json_string_value(path));
	if (json_array_size(recipes) > 0)
		assay_propose(step, json_pack("{s:O}", "path", recipes), recipes);
	return true;
}
