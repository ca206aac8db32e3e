#include "engagement.h"

#include "catalogue.h"
#include "variables.h"

#include <assay/file.h>
#include <assay/text.h>
#include <assay/withhold.h>

#include <string.h>

#define ANY_TYPE 0
#define TEMPLATE_FILE "engagement.cfg"

static const struct assay_option file_options[] = {
	{ "engagement", ASSAY_GROUP, 0, NULL, "{}" },
	{ "variables", ASSAY_GROUP },
	{ "sandbox", ASSAY_GROUP, ASSAY_MANY },
	{ "schemes", ANY_TYPE, ASSAY_MANY },
	{ "collectors", ANY_TYPE, ASSAY_MANY },
	{ "probes", ANY_TYPE, ASSAY_MANY },
	{ "mappers", ANY_TYPE, ASSAY_MANY },
	{ "reporters", ANY_TYPE, ASSAY_MANY },
	{ NULL },
};

static const struct assay_option frame_options[] = {
	{ "name", ASSAY_STRING },
	{ "purpose", ASSAY_STRING, 0, NULL, "\"review\"", ASSAY_LIST("readiness", "review") },
	{ "decision", ASSAY_STRING },
	{ "owner", ASSAY_STRING },
	{ "assessor", ASSAY_STRING },
	{ "scope", ASSAY_GROUP },
	{ "authorisation", ASSAY_GROUP },
	{ "trigger", ASSAY_STRING },
	{ "hypothesis", ASSAY_STRING },
	{ "consequence", ASSAY_STRING },
	{ "tradeoff", ASSAY_STRING },
	{ "reading", ASSAY_INTEGER },
	{ "eligible_reviewers", ASSAY_STRING, ASSAY_MANY },
	{ "handling", ASSAY_STRING },
	{ "retention", ASSAY_STRING },
	{ NULL },
};

static const struct assay_option scope_options[] = {
	{ "workflow", ASSAY_STRING },
	{ "boundary", ASSAY_STRING },
	{ "environment", ASSAY_STRING },
	{ "excluded", ASSAY_STRING, ASSAY_MANY },
	{ "exceptions", ASSAY_STRING, ASSAY_MANY },
	{ "selection", ASSAY_STRING },
	{ "subjects", ASSAY_STRING, ASSAY_MANY },
	{ NULL },
};

static const struct assay_option authorisation_options[] = {
	{ "by", ASSAY_STRING, ASSAY_REQUIRED, "who permits the probes" },
	{ "environment", ASSAY_STRING },
	{ "until", ASSAY_DATE, ASSAY_REQUIRED, "the last day on which probes may run" },
	{ NULL },
};

static bool
check_member(const assay_config *config, const json_t *parent, const char *key,
	     const struct assay_option *options, GError **error)
{
	g_autofree char *what = g_strdup_printf("\"%s\"", key);
	json_t *group = json_object_get(parent, key);

	return group == NULL || assay_config_check(config, group, what, options, error);
}

static bool
read_subjects(struct engagement *engagement, GError **error)
{
	const json_t *scope = json_object_get(engagement->frame, "scope");
	json_t *subjects = json_object_get(scope, "subjects");
	json_auto_t *seen = json_array();

	assay_json_each (subject, subjects) {
		const char *name = json_string_value(subject);

		if (!assay_text_is_name(name) || assay_json_holds(seen, name))
			return assay_config_fail(
				engagement->config, scope, "subjects", error,
				"\"%s\" cannot be a subject: each is listed once, and holds only "
				"letters, digits, \".\", \"_\" and \"-\"",
				name);
		json_array_append(seen, subject);
	}
	engagement->subjects = json_array_size(subjects) ? subjects : NULL;
	return true;
}

static bool
read_frame(struct engagement *engagement, char *const *assignments, GError **error)
{
	const assay_config *config = engagement->config;

	if (!assay_config_check(config, config->root, "an engagement file", file_options, error) ||
	    !variables_expand(engagement, assignments, error))
		return false;
	engagement->frame = json_object_get(config->root, "engagement");
	assay_withhold_settings(engagement->frame);
	return check_member(config, config->root, "engagement", frame_options, error) &&
	       check_member(config, engagement->frame, "scope", scope_options, error) &&
	       check_member(config, engagement->frame, "authorisation", authorisation_options,
			    error) &&
	       read_subjects(engagement, error);
}

static struct engagement *
engagement_new(const char *folder)
{
	struct engagement *engagement = g_new0(struct engagement, 1);

	engagement->folder = g_canonicalize_filename(folder, NULL);
	engagement->overrides = json_object();
	engagement->secrets = json_array();
	engagement->typed = g_hash_table_new(NULL, NULL);
	engagement->unset = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return engagement;
}

char *
engagement_template(const char *name, GError **error)
{
	g_autofree char *data = catalogue_data_folder();
	g_autofree char *folder = g_build_filename(data, "templates", NULL);
	g_autoptr(GPtrArray) files = assay_tree_list(folder, error);
	json_auto_t *names = json_array();

	if (files == NULL)
		return NULL;
	for (guint i = 0; i < files->len; i++) {
		char *slash = strchr(files->pdata[i], '/');

		if (slash != NULL && strcmp(slash + 1, TEMPLATE_FILE) == 0) {
			*slash = '\0';
			assay_json_append(names, files->pdata[i]);
		}
	}
	if (assay_json_holds(names, name))
		return g_build_filename(folder, name, NULL);

	g_autofree char *list = assay_json_join(names, ", ");

	assay_fail(error, "there is no template \"%s\"; the templates are %s", name, list);
	return NULL;
}

/* Sets *folder to where the engagement's paths start. */
static char *
locate(const char *name, char **folder, GError **error)
{
	if (g_file_test(name, G_FILE_TEST_IS_REGULAR) || !assay_text_is_name(name)) {
		*folder = g_path_get_dirname(name);
		return g_strdup(name);
	}

	g_autofree char *template = engagement_template(name, error);

	if (template == NULL) {
		assay_fail_within(error, "%s is not a file, and ", name);
		return NULL;
	}
	*folder = g_strdup(".");
	return g_build_filename(template, TEMPLATE_FILE, NULL);
}

/* Takes over the bytes. */
static struct engagement *
engagement_parse(GBytes *bytes, const char *name, const char *folder, char *const *assignments,
		 GError **error)
{
	g_autoptr(engagement_t) engagement = engagement_new(folder);

	engagement->bytes = bytes;
	engagement->config = assay_config_parse(g_bytes_get_data(bytes, NULL),
						g_bytes_get_size(bytes), name, error);
	if (engagement->config == NULL || !read_frame(engagement, assignments, error))
		return NULL;
	return g_steal_pointer(&engagement);
}

struct engagement *
engagement_load(const char *name, char *const *assignments, GError **error)
{
	g_autofree char *folder = NULL;
	g_autofree char *path = locate(name, &folder, error);
	GBytes *bytes = path ? assay_file_read(path, ASSAY_CONFIG_LIMIT, error) : NULL;

	struct engagement *engagement =
		bytes ? engagement_parse(bytes, name, folder, assignments, error) : NULL;

	if (engagement != NULL && strcmp(path, name) == 0)
		engagement->file = g_path_get_basename(name);
	return engagement;
}

json_t *
engagement_in_repository(const struct engagement *engagement)
{
	const char *folder = engagement->folder;

	for (size_t length = strlen(folder); length > 0; length--) {
		if (folder[length] != '/' && folder[length] != '\0')
			continue;

		g_autofree char *marker = g_strdup_printf("%.*s/.git", (int)length, folder);

		if (!g_file_test(marker, G_FILE_TEST_EXISTS))
			continue;

		const char *below = folder + length + (folder[length] == '/');
		g_autofree char *file =
			engagement->file ? g_build_filename(below, engagement->file, NULL) : NULL;

		return json_pack("{s:o,s:o*}", "folder", assay_json_text(below), "file",
				 file ? assay_json_text(file) : NULL);
	}
	return NULL;
}

struct engagement *
engagement_from_text(const char *text, const char *name, const char *folder,
		     char *const *assignments, GError **error)
{
	return engagement_parse(g_bytes_new_take(g_strdup(text), strlen(text)), name, folder,
				assignments, error);
}

struct engagement *
engagement_from_json(json_t *root)
{
	struct engagement *engagement = engagement_new(".");

	/* An empty file has no lines, so messages about these settings give no place. */
	engagement->config = assay_config_parse("", 0, "", NULL);
	g_hash_table_remove_all(engagement->config->lines);
	json_decref(engagement->config->root);
	engagement->config->root = root;
	engagement->frame = assay_json_ensure(root, "engagement", json_object);
	engagement->subjects = assay_json_at(engagement->frame, "/scope/subjects");
	return engagement;
}

GBytes *
engagement_to_store(const struct engagement *engagement)
{
	g_autofree char *saved =
		assay_text_decode(g_bytes_get_data(engagement->bytes, NULL),
				  g_bytes_get_size(engagement->bytes), "", 0, NULL);
	g_autoptr(GString) text = g_string_new(saved);

	assay_json_each (value, engagement->secrets) {
		g_autofree char *quoted = assay_json_dump(value, 0);

		g_string_replace(text, quoted, "\"[withheld]\"", 0);
	}

	g_autofree char *clean = assay_withhold(text->str);

	return g_strcmp0(clean, saved) == 0 ? g_bytes_ref(engagement->bytes)
					    : g_bytes_new(clean, strlen(clean));
}

void
engagement_free(struct engagement *engagement)
{
	g_clear_pointer(&engagement->config, assay_config_free);
	g_clear_pointer(&engagement->bytes, g_bytes_unref);
	g_hash_table_unref(engagement->typed);
	g_hash_table_unref(engagement->unset);
	json_decref(engagement->overrides);
	json_decref(engagement->secrets);
	g_free(engagement->folder);
	g_free(engagement->file);
	g_free(engagement);
}
