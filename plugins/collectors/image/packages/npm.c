/* package.json. One without both a name and a version only steers imports, and is no package. */
#include "reader.h"

static bool
matches(const char *path)
{
	return path_ends(path, "/package.json");
}

/* pnpm's store names files by their digests, and links them into node_modules. */
static bool
foresees(const char *path, const char *head, size_t length)
{
	return length > 0 && *head == '{' && strstr(path, "pnpm") != NULL &&
	       strstr(path, "/files/") != NULL;
}

/* Only node_modules/NAME and node_modules/@SCOPE/NAME were put there by an installer. */
static bool
is_installed(const char *path)
{
	g_autofree char *package = g_path_get_dirname(path);
	g_autofree char *parent = g_path_get_dirname(package);

	return path_folder_ends(*path_name(parent) == '@' ? parent : package, "/node_modules");
}

static bool
parse(const struct content *content, GString *facts, GError **error)
{
	json_auto_t *manifest = content_json(content, error);
	const char *name = assay_json_string_or(manifest, "name", "");
	const char *version = assay_json_string_or(manifest, "version", "");

	if (*name != '\0' && *version != '\0') {
		facts_add_package(facts, purl_named("npm", name, version),
				  (struct fact){ .name = name, .version = version });
		facts_note(facts, FACT_FOLDER, ".", NULL);
	}
	return manifest != NULL;
}

const struct reader npm_reader = { matches, parse, 4, foresees, is_installed };
