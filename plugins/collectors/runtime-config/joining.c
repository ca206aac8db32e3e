/* Which of the files that a review found are read in one step. */
#include "recognise.h"

#include <assay/recognise.h>
#include <assay/text.h>

#include <string.h>

#define MOST_RANKS 16

#define definition_each(file, files)                                                               \
	for (guint file##_index = 0, file##_going = 1; file##_going; file##_going = 0)             \
		for (struct definition * (file) = NULL;                                            \
		     file##_index < (files)->len && ((file) = (files)->pdata[file##_index]);       \
		     file##_index++)

static int
by_name(const void *one, const void *other, G_GNUC_UNUSED void *state)
{
	return strcmp(one, other);
}

/* A new table from names to lists of definitions, whose keys come out in order. */
static GTree *
groups_new(void)
{
	return g_tree_new_full(by_name, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
}

/* Takes over the name. */
static void
groups_add(GTree *groups, char *name, struct definition *file)
{
	GPtrArray *group = g_tree_lookup(groups, name);

	if (group == NULL)
		g_tree_insert(groups, name, group = g_ptr_array_new());
	else
		g_free(name);
	g_ptr_array_add(group, file);
}

#define groups_each(node, groups)                                                                  \
	for (GTreeNode * (node) = g_tree_node_first(groups); (node);                               \
	     (node) = g_tree_node_next(node))

static void
add_paths(json_t *paths, const GPtrArray *files)
{
	definition_each (file, files)
		json_array_append_new(paths, json_string(file->path));
}

static void
propose(assay_step *step, const GPtrArray *files, const GPtrArray *shared)
{
	json_auto_t *paths = json_array();

	if (shared != NULL)
		add_paths(paths, shared);
	add_paths(paths, files);
	definition_each (file, files)
		assay_json_each (overlay, file->overlays)
			assay_json_append_once(paths, json_string_value(overlay));

	json_auto_t *covers = json_copy(paths);

	definition_each (file, files)
		json_array_extend(covers, file->covers);
	assay_propose(step, json_pack("{s:O}", "path", paths), covers);
}

static void
pass_over(assay_step *step, const GPtrArray *files, const char *reason)
{
	definition_each (file, files)
		assay_pass_over(step, file->path, reason);
}

static bool
has_workload(const GPtrArray *manifests)
{
	definition_each (file, manifests)
		if (file->broken || json_array_size(file->workloads) > 0)
			return true;
	return false;
}

/* Whether two folders define one workload, as examples and environments do. Those cannot be meant
 * for one cluster, so the policies of one must not count for the other. */
static bool
has_rivals(const GPtrArray *manifests)
{
	g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);

	definition_each (file, manifests) {
		assay_json_each (workload, file->workloads) {
			char *name = (char *)json_string_value(workload);
			const char *folder = g_hash_table_lookup(folders, name);

			if (folder != NULL && strcmp(folder, file->folder) != 0)
				return true;
			g_hash_table_insert(folders, name, file->folder);
		}
	}
	return false;
}

static void
propose_manifests(assay_step *step, const GPtrArray *manifests, const GPtrArray *shared)
{
	if (has_workload(manifests)) {
		propose(step, manifests, shared);
		return;
	}
	definition_each (file, manifests)
		if (!file->changes_others)
			assay_pass_over(step, file->path,
					"Kubernetes manifests that belong with no workload");
}

/* The manifests of a tree are one step, unless it holds rivals. Then it is taken apart as little as
 * need be, and each part shares the policies that lie in the folders above it. The folders of these
 * manifests all start with the same depth bytes. */
static void
join_tree(assay_step *step, const GPtrArray *manifests, size_t depth, const GPtrArray *above)
{
	if (!has_rivals(manifests)) {
		propose_manifests(step, manifests, above);
		return;
	}

	g_autoptr(GTree) children = groups_new();
	g_autoptr(GPtrArray) shared = g_ptr_array_copy((GPtrArray *)above, NULL, NULL);
	g_autoptr(GPtrArray) rest = g_ptr_array_new();

	definition_each (file, manifests) {
		const char *below = file->folder + depth;

		if (*below == '\0' && !file->broken && json_array_size(file->workloads) == 0)
			g_ptr_array_add(shared, file);
		else
			groups_add(children, g_strndup(below, strcspn(below, "/") + 1), file);
	}
	groups_each (child, children)
		if (!has_rivals(g_tree_node_value(child)))
			g_ptr_array_extend(rest, g_tree_node_value(child), NULL, NULL);

	bool apart = has_rivals(rest);

	if (!apart)
		propose_manifests(step, rest, shared);
	groups_each (child, children)
		if (apart || has_rivals(g_tree_node_value(child)))
			join_tree(step, g_tree_node_value(child),
				  depth + strlen(g_tree_node_key(child)), shared);
}

/* A kustomization goes with each manifest that it changes, however the tree is taken apart. */
static void
note_overlays(const GPtrArray *manifests)
{
	definition_each (overlay, manifests) {
		assay_json_each (base, overlay->bases) {
			const char *path = json_string_value(base);

			definition_each (file, manifests) {
				if (json_array_size(file->workloads) == 0 ||
				    !g_str_has_prefix(file->real, path) ||
				    strchr("/", file->real[strlen(path)]) == NULL)
					continue;
				assay_json_append_once(file->overlays, overlay->path);
				overlay->changes_others = true;
			}
		}
	}
}

/* Where a file stands among its product's layers, or -1 if its name does not tell. A format lists
 * its file_names weakest first. */
static int
rank_of(const struct definition *file)
{
	if (file->format == NULL || file->format->read_layers == NULL)
		return -1;
	for (const char *const *glob = file->format->file_names; *glob; glob++)
		if (**glob != '*' && recognise_path_fits(*glob, file->called))
			return (int)(glob - file->format->file_names);
	return -1;
}

static int
by_strength(const void *first, const void *second)
{
	const struct definition *one = *(void *const *)first, *other = *(void *const *)second;

	return rank_of(one) - rank_of(other) ?: strcmp(one->real, other->real);
}

/* Whether the layers of a product that were named on the command line can be one sandbox's. */
static bool
named_layers_agree(const GPtrArray *layers, const struct format *format)
{
	const char *folders[MOST_RANKS] = { NULL };

	definition_each (file, layers) {
		if (!file->named || file->format != format)
			continue;

		const char **folder = &folders[MIN(rank_of(file), MOST_RANKS - 1)];

		if (*folder != NULL && strcmp(*folder, file->folder) != 0)
			return false;
		*folder = file->folder;
	}
	return true;
}

/* Layers are one sandbox if they were named together, or lie in one folder, with its drop-ins and
 * rules. A managed file elsewhere in a repository may be installed nowhere, so it must lock
 * nothing. */
static char *
stack_of(const struct definition *file, bool with_named)
{
	g_autofree char *folder = g_path_get_dirname(file->real);
	g_autofree char *home =
		g_str_has_suffix(folder, ".d") || g_str_has_suffix(file->real, ".rules")
			? g_path_get_dirname(folder)
			: g_strdup(folder);

	return g_strconcat(file->format->name, with_named ? NULL : home, NULL);
}

static void
join_layers(assay_step *step, const GPtrArray *layers)
{
	g_autoptr(GTree) stacks = groups_new();

	definition_each (file, layers)
		groups_add(stacks,
			   stack_of(file, file->named && named_layers_agree(layers, file->format)),
			   file);
	groups_each (stack, stacks) {
		GPtrArray *files = g_tree_node_value(stack);
		json_auto_t *paths = json_array();

		g_ptr_array_sort(files, by_strength);
		add_paths(paths, files);
		assay_propose(step, json_pack("{s:O}", files->len > 1 ? "layers" : "path", paths),
			      paths);
	}
}

/* What lies in one folder is one step, so that an engine's "info" applies to its captures. */
static void
join_folder(assay_step *step, const GPtrArray *files)
{
	definition_each (file, files) {
		if (file->format != NULL || file->broken) {
			propose(step, files, NULL);
			return;
		}
	}
	pass_over(step, files, "An engine's \"info\" output, without its containers");
}

/* As a glob, the folder fails its step with the reason why it cannot be entered. */
static void
propose_folder(assay_step *step, const struct definition *folder)
{
	json_auto_t *covers = json_pack("[s]", folder->path);

	assay_propose(step, json_pack("{s:[s+]}", "path", *folder->path ? folder->path : ".", "/*"),
		      covers);
}

void
joining_propose(assay_step *step, const GPtrArray *definitions)
{
	g_autoptr(GPtrArray) manifests = g_ptr_array_new();
	g_autoptr(GPtrArray) layers = g_ptr_array_new();
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	g_autoptr(GTree) folders = groups_new();
	g_autoptr(GHashTable) parts = g_hash_table_new(g_str_hash, g_str_equal);

	definition_each (file, definitions)
		assay_json_each (part, file->parts)
			g_hash_table_insert(parts, (char *)json_string_value(part), file);
	definition_each (file, definitions) {
		struct definition *whole = g_hash_table_lookup(parts, file->real);

		/* A dev container reads its Compose files, but judges only its own service. */
		if (whole != NULL && whole->format == &devcontainer_format && !file->broken &&
		    json_equal(file->workloads, whole->workloads)) {
			assay_json_append(whole->covers, file->path);
			continue;
		}
		if (whole != NULL && whole->format == &pod_format && file->format == &pod_format) {
			assay_pass_over(
				step, file->path,
				"Kustomize patches; review what \"kustomize build\" prints");
			continue;
		}
		if (file->broken)
			assay_pass_over(step, file->path, "Could not be read, in whole or in part");
		if (g_file_test(file->real, G_FILE_TEST_IS_DIR))
			propose_folder(step, file);
		else if (file->format == &pod_format)
			g_ptr_array_add(manifests, file);
		else if (rank_of(file) >= 0)
			g_ptr_array_add(layers, file);
		else if (file->format == &systemd_format) /* its drop-ins lie in other folders */
			groups_add(folders, g_strdup(file->format->name), file);
		else
			groups_add(folders, g_strdup(file->folder), file);
	}
	note_overlays(manifests);
	join_tree(step, manifests, 0, none);
	join_layers(step, layers);
	groups_each (folder, folders)
		join_folder(step, g_tree_node_value(folder));
}
