/* conda-meta: one JSON file for each package of an environment. */
#include "reader.h"

static bool
matches(const char *path)
{
	return path_ends(path, ".json") && path_folder_ends(path, "/conda-meta");
}

/* A channel's address may hold a token, so only its name is kept. */
static char *
channel_name(const json_t *meta)
{
	g_auto(GStrv) parts = g_strsplit_set(assay_json_string_or(meta, "channel", ""), "/", 32);
	guint first = g_strv_length(parts) > 2 && *parts[1] == '\0' ? 3 : 0;

	for (guint i = g_strv_length(parts); i-- > first;)
		if (*parts[i] != '\0' && !assay_json_is(meta, "subdir", parts[i]))
			return i > 0 && strcmp(parts[i - 1], "t") == 0
				       ? NULL
				       : g_strndup(parts[i], strcspn(parts[i], "?"));
	return NULL;
}

static void
add_file(GString *facts, const char *path, const char *sha256)
{
	g_autofree char *relative = path ? g_strconcat("../", path, NULL) : NULL;

	if (relative != NULL)
		facts_note(facts, FACT_FILE, relative, sha256);
}

static bool
parse(const struct content *content, GString *facts, GError **error)
{
	json_auto_t *meta = content_json(content, error);
	const char *name = assay_json_string_or(meta, "name", "");
	const char *version = assay_json_string(meta, "version");

	if (*name == '\0')
		return meta != NULL && assay_fail(error, "it names no package");

	g_autofree char *channel = channel_name(meta);
	struct purl *purl = purl_new("conda", NULL, name, version);

	purl_qualify(purl, "build", assay_json_string(meta, "build"));
	purl_qualify(purl, "channel", channel);
	purl_qualify(purl, "subdir", assay_json_string(meta, "subdir"));
	facts_add_package(facts, purl,
			  (struct fact){ .name = name, .version = version, .source = channel });
	assay_json_each (file, assay_json_at(meta, "/paths_data/paths"))
		add_file(facts, assay_json_string(file, "_path"),
			 assay_json_string(file, "sha256_in_prefix"));
	assay_json_each (file, json_object_get(meta, "files"))
		add_file(facts, json_string_value(file), NULL);
	return true;
}

const struct reader conda_reader = { matches, parse, 64 };
