/* A format's own "recognises" is for files that someone chose, and takes too much of what else lies
 * in a repository. So a file that was only found must also have the format's name or keys. */
#include "recognise.h"

#include "engine-info.h"
#include "keys.h"
#include "syntaxes.h"

#include <assay/recognise.h>
#include <assay/text.h>
#include <common/kube/kube.h>
#include <common/survey/cluster/other-kinds.h>

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define HEAD_LIMIT 65536
#define MOST_FILE_NAMES 127

const char *recognise_file_names[MOST_FILE_NAMES + 1];

/* A plugin's descriptor is constant, and cannot be put together from the formats'. */
__attribute__((constructor)) static void
gather_file_names(void)
{
	size_t count = 0;

	for (const struct format *const *format = all_formats; *format; format++) {
		for (const char *const *glob = (*format)->file_names; glob && *glob; glob++) {
			const char *name = strrchr(*glob, '/') ? strrchr(*glob, '/') + 1 : *glob;

			g_assert(count < MOST_FILE_NAMES);
			if (!g_strv_contains(recognise_file_names, name))
				recognise_file_names[count++] = name;
		}
	}
}

/* How much a file's name and keys suggest a format. */
enum likeness {
	UNLIKE,
	POSSIBLE, /* it is worth parsing */
	LIKELY,	  /* it is reported if it cannot be parsed */
	BY_NAME,  /* only this format uses the name */
};

static enum likeness
likeness_of(const struct format *format, const char *path, bool named, const struct keys *keys)
{
	const char *extension = strrchr(path, '.') ?: "";
	bool usual = named;

	for (const char *const *glob = format->file_names; glob && *glob; glob++) {
		if (g_str_has_prefix(*glob, "*.") && !strpbrk(*glob + 2, "./*"))
			usual |= g_ascii_strcasecmp(extension, *glob + 1) == 0;
		else if (recognise_path_fits(*glob, path))
			return BY_NAME;
	}
	if (usual && keys_suggest(keys, format))
		return LIKELY;
	return named || (usual && format->keys == NULL) ? POSSIBLE : UNLIKE;
}

bool
recognise_path_fits(const char *glob, const char *path)
{
	const char *tail = path + strlen(path);
	size_t glob_length = strlen(glob);

	if (tail > path && tail[-1] != glob[glob_length - 1] &&
	    !strchr("*?]", glob[glob_length - 1]))
		return false;
	for (const char *slash = glob; slash != NULL; slash = strchr(slash + 1, '/')) {
		tail -= slash != glob && tail > path;
		while (tail > path && tail[-1] != '/')
			tail--;
	}
	return fnmatch(glob, tail, FNM_PATHNAME) == 0;
}

/* Helm's values and some pipelines have "services" too. */
static bool
is_surely_compose(const json_t *value)
{
	const char *key;
	json_t *member;
	bool runs = false;

	json_object_foreach (json_object_get(value, "services"), key, member)
		runs |= assay_json_string(member, "image") || json_object_get(member, "build");
	json_object_foreach ((json_t *)value, key, member)
		runs &= g_str_has_prefix(key, "x-") ||
			assay_field_table_find(compose_format.tables[0], key) != NULL;
	return runs;
}

static void
add_path(const struct definition *file, json_t *paths, const char *path)
{
	g_autofree char *real = path ? g_canonicalize_filename(path, file->folder) : NULL;

	if (real != NULL)
		assay_json_append(paths, real);
}

/* assay does not run Kustomize. One that could change a workload joins the manifests, where it
 * leaves the evidence incomplete. Its patches look like manifests, but are only fragments. */
static bool
note_kustomization(struct definition *file, const json_t *value)
{
	bool changes = false;
	const char *key;
	json_t *member;

	for (const char *const *list = ASSAY_LIST("resources", "bases"); *list; list++)
		assay_json_each (base, json_object_get(value, *list))
			add_path(file, file->bases, json_string_value(base));
	assay_json_each (patch, json_object_get(value, "patches"))
		add_path(file, file->parts, assay_json_string(patch, "path"));
	assay_json_each (patch, json_object_get(value, "patchesStrategicMerge"))
		add_path(file, file->parts, json_string_value(patch));
	json_object_foreach ((json_t *)value, key, member)
		changes |= !g_strv_contains(
			ASSAY_LIST("apiVersion", "kind", "metadata", "resources", "bases", "images",
				   "configMapGenerator", "secretGenerator", "generatorOptions"),
			key);
	return changes;
}

/* Tools keep their own settings in the same shape, such as a kubeconfig, but give them no name. */
static bool
note_resource(struct definition *file, const json_t *value)
{
	const char *version = assay_json_string(value, "apiVersion");
	g_autoptr(GPtrArray) pods = kube_pods(value, NULL);

	if (version != NULL && g_str_has_prefix(version, "kustomize.config.k8s.io/"))
		return note_kustomization(file, value);
	if (pods == NULL)
		assay_json_append(file->workloads, file->path);
	for (guint i = 0; pods && i < pods->len; i++)
		assay_json_append(file->workloads, ((struct kube_pod *)pods->pdata[i])->name);
	if (pods == NULL || pods->len > 0)
		return true;

	/* What an unknown kind starts is for the reader to doubt. */
	if (version != NULL && other_kinds_may_run(value))
		assay_json_append(file->workloads, file->path);
	return version != NULL && assay_json_string(value, "kind") != NULL &&
	       assay_json_at(value, "/metadata/name") != NULL;
}

static void
note_services(struct definition *file, const json_t *value)
{
	json_t *files = json_object_get(value, "dockerComposeFile");
	const char *name;
	json_t *service;

	json_object_foreach (json_object_get(value, "services"), name, service)
		assay_json_append(file->workloads, name);
	if (files != NULL && assay_json_string(value, "service") != NULL)
		assay_json_append(file->workloads, assay_json_string(value, "service"));
	add_path(file, file->parts, json_string_value(files));
	assay_json_each (path, files)
		add_path(file, file->parts, json_string_value(path));
}

/* Many programs take options, and keep them in such a file. */
static bool
is_surely_bwrap(const json_t *words)
{
	assay_json_each (word, words)
		if (g_regex_match_simple("(^|/)bwrap$|^--(unshare-|(ro-|dev-)?bind$)",
					 json_string_value(word) ?: "", 0, 0))
			return true;
	return false;
}

struct sighting {
	struct definition *file;
	const struct keys *keys;
	bool named;
	bool engine;
};

static void
consider(struct sighting *sighting, const struct format *format, const json_t *value)
{
	struct definition *file = sighting->file;
	enum likeness likeness = likeness_of(format, file->called, sighting->named, sighting->keys);

	/* A command has no keys, and Firecracker's is told by its program. */
	if (format == &firecracker_format && json_is_array(value))
		likeness = LIKELY;
	if (likeness == UNLIKE || (format == &pod_format && !note_resource(file, value)) ||
	    (format == &bwrap_format && !is_surely_bwrap(value)) ||
	    (format == &compose_format && likeness != BY_NAME && !is_surely_compose(value)))
		return;
	if (format == &compose_format || format == &devcontainer_format)
		note_services(file, value);
	if (file->format == NULL)
		file->format = format;
}

static bool
visit(struct assay_document *document, void *state, G_GNUC_UNUSED GError **error)
{
	struct sighting *sighting = state;
	const struct format *const *format = all_formats;

	if (other_kinds_is_kustomization(sighting->file->path) &&
	    !(json_object_get(document->root, "apiVersion") &&
	      json_object_get(document->root, "kind"))) {
		if (note_kustomization(sighting->file, document->root))
			sighting->file->format = &pod_format;
		return true;
	}
	if (engine_info_recognises(document->root)) {
		sighting->engine = true;
		return true;
	}
	while (*format != NULL && !syntaxes_offer(*format, document->root))
		format++;
	if (*format != NULL)
		consider(sighting, *format, document->root);
	return true;
}

/* Tells the format as the step will. Returns whether the whole file could be parsed. */
static bool
parse(struct sighting *sighting, const char *raw)
{
	g_autoptr(GBytes) bytes = assay_file_read(raw, ASSAY_DOCUMENTS_FILE_LIMIT, NULL);
	assay_input input = { .path = (char *)sighting->file->path };
	const struct format *format = NULL;
	g_autoptr(GError) error = NULL;

	if (bytes == NULL)
		return false;
	input.bytes = g_bytes_get_data(bytes, &input.length) ?: "";

	g_autoptr(assay_document) document =
		syntaxes_parse(&input, all_formats, false, &format, &error);

	if (document != NULL)
		consider(sighting, format, document->root);
	if (document != NULL || error != NULL)
		return error == NULL;
	return assay_documents_read(&input, ASSAY_DOCUMENTS_SPLIT_LISTS, visit, sighting, &error);
}

static struct definition *
definition_new(const char *path, const char *raw)
{
	struct definition *file = g_new0(struct definition, 1);
	g_autofree char *parent = g_path_get_dirname(raw);
	g_autofree char *name = g_path_get_basename(raw);
	g_autofree char *folder = realpath(parent, NULL);

	file->path = path;
	file->folder = g_build_filename(folder ?: parent, "/", NULL);
	file->real = g_strconcat(file->folder, name, NULL);
	file->called = g_canonicalize_filename(raw, NULL);
	file->workloads = json_array();
	file->parts = json_array();
	file->covers = json_array();
	file->bases = json_array();
	file->overlays = json_array();
	return file;
}

static void
definition_free(void *data)
{
	struct definition *file = data;

	json_decref(file->workloads);
	json_decref(file->parts);
	json_decref(file->covers);
	json_decref(file->bases);
	json_decref(file->overlays);
	g_free(file->folder);
	g_free(file->real);
	g_free(file->called);
	g_free(file);
}

/* The format that a file is most like, and how much. */
static enum likeness
likest(const char *path, bool named, const struct keys *keys, const struct format **best)
{
	enum likeness most = UNLIKE;

	for (const struct format *const *format = all_formats; *format; format++) {
		enum likeness likeness = likeness_of(*format, path, named, keys);

		if (likeness > most) {
			most = likeness;
			*best = *format;
		}
	}
	return most;
}

/* A new definition, or NULL if the file is none. here is the working folder. */
static struct definition *
examine(const char *here, const char *path, bool named, struct keys *keys)
{
	g_autofree char *raw = assay_text_unescape(path);
	g_autofree char *whole = *raw == '/' ? g_strdup(raw) : g_strconcat(here, "/", raw, NULL);
	g_autofree char *head = assay_file_head(raw, HEAD_LIMIT, NULL);
	const struct format *suspect = NULL;

	/* Few files are longer. Text in UTF-16 shrinks to half when it is converted. */
	if (head != NULL && strlen(head) > HEAD_LIMIT / 4) {
		g_free(head);
		head = assay_file_head(raw, SETTINGS_SIZE_LIMIT, NULL);
	}
	keys_scan(keys, head ?: "");

	enum likeness likeness = likest(whole, named, keys, &suspect);

	if (head != NULL && likeness == UNLIKE && !other_kinds_is_kustomization(path))
		return NULL;

	struct definition *file = definition_new(path, raw);
	struct sighting sighting = { file, keys, named };

	file->named = named;
	file->broken = head == NULL || !parse(&sighting, raw);
	if (file->format == NULL && !sighting.engine &&
	    (likeness == BY_NAME || (likeness == LIKELY && file->broken)))
		file->format = suspect;
	if (file->broken && other_kinds_is_kustomization(path))
		file->format = &pod_format;
	if (file->format != NULL || sighting.engine || head == NULL)
		return file;
	definition_free(file);
	return NULL;
}

/* Takes over the file. Of two ways to one file, that which gives it a product's name is kept. */
static void
add_once(GPtrArray *definitions, GHashTable *seen, struct definition *file)
{
	struct definition *earlier = g_hash_table_lookup(seen, file->real);

	if (earlier != NULL && (syntaxes_format_by_name(earlier->called, all_formats) ||
				!syntaxes_format_by_name(file->called, all_formats))) {
		definition_free(file);
		return;
	}
	g_hash_table_replace(seen, file->real, file);
	if (earlier != NULL)
		g_ptr_array_remove(definitions, earlier);
	g_ptr_array_add(definitions, file);
}

bool
recognise_sandboxes(assay_step *step, G_GNUC_UNUSED GError **error)
{
	g_autoptr(GPtrArray) definitions = g_ptr_array_new_with_free_func(definition_free);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(keys_t) keys = keys_new();
	g_autofree char *here = g_get_current_dir();

	for (const char *const *list = ASSAY_LIST("named", "files"); *list; list++) {
		assay_json_each (path, json_object_get(step->settings, *list)) {
			struct definition *file = examine(here, json_string_value(path),
							  strcmp(*list, "named") == 0, keys);

			if (file != NULL)
				add_once(definitions, seen, file);
		}
	}
	joining_propose(step, definitions);
	return true;
}
