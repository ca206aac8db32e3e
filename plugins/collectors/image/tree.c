#include "tree.h"

#include <assay/file.h>
#include <assay/text.h>

#include <string.h>

#define WHITEOUT ".wh."
#define OPAQUE ".wh..wh..opq"
#define MAX_LINKS 40 /* as in Linux */
#define LIMIT_MIB 384
#define FOLDER_WEIGHT 256 /* of an empty table of children */
#define SET_ID_BITS 06000

struct tree {
	struct node *root;
	GPtrArray *nodes;
	GPtrArray *secrets;
	size_t weight;
	guint16 layers; /* applied so far, counting the one in hand */
};

/* A walk along a path, which may make the folders that it lacks. */
struct walk {
	tree *tree;
	bool making;
	unsigned links;
};

static guint32 seed;

/* FNV-1a from a random start: an image could be made of names that collide under a known one. */
static guint
hash_name(const void *name)
{
	guint32 hash = seed;

	for (const guint8 *byte = name; *byte != '\0'; byte++)
		hash = (hash ^ *byte) * 16777619U;
	return hash;
}

static void
free_node(void *data)
{
	struct node *node = data;

	if (node->children != NULL)
		g_hash_table_unref(node->children);
	g_free(node);
}

/* Marks a node, and the folders above it, as part of the layer in hand. */
static void
touch(const tree *self, struct node *node)
{
	for (; node->touched != self->layers; node = node->parent)
		node->touched = self->layers;
}

/* Puts a node in a folder, in place of any of that name. Its path lies just after it. */
static struct node *
add_node(tree *self, struct node *parent, const char *name, bool folder)
{
	size_t prefix = parent ? strlen(parent->path) + 1 : 0;
	size_t size = sizeof(struct node) + prefix + strlen(name) + 1;
	struct node *node = g_malloc0(size);
	char *path = (char *)(node + 1);

	node->path = path;
	node->parent = parent ? parent : node;
	node->children = folder ? g_hash_table_new(hash_name, g_str_equal) : NULL;
	node->layer = node->born = self->layers - 1;
	touch(self, node);
	if (parent != NULL) {
		g_stpcpy(g_stpcpy(g_stpcpy(path, parent->path), "/"), name);
		g_hash_table_replace(parent->children, path + prefix, node);
	}
	g_ptr_array_add(self->nodes, node);
	self->weight += size + (folder ? FOLDER_WEIGHT : 0);
	return node;
}

tree *
tree_new(void)
{
	tree *self = g_new0(tree, 1);

	while (seed == 0)
		seed = g_random_int();
	self->nodes = g_ptr_array_new_with_free_func(free_node);
	self->secrets = g_ptr_array_new();
	self->root = add_node(self, NULL, "", true);
	return self;
}

void
tree_free(tree *self)
{
	g_ptr_array_unref(self->nodes);
	g_ptr_array_unref(self->secrets);
	g_free(self);
}

static struct node *follow_path(struct walk *walk, struct node *at, const char *path, size_t length,
				bool follow);

static struct node *
follow_name(struct walk *walk, struct node *folder, const char *name, bool follow)
{
	if (*name == '\0' || strcmp(name, ".") == 0)
		return folder;
	if (strcmp(name, "..") == 0)
		return folder->parent;

	struct node *node = g_hash_table_lookup(folder->children, name);

	if (node != NULL && follow && node_kind(node) == ENTRY_SYMLINK) {
		const char *target = layer_text(node->from, node->entry->target);

		return ++walk->links > MAX_LINKS
			       ? NULL
			       : follow_path(walk, folder, target, strlen(target), true);
	}
	if (!walk->making || (node != NULL && node->children != NULL))
		return node;
	return strlen(folder->path) < PATH_MAX ? add_node(walk->tree, folder, name, true) : NULL;
}

static struct node *
follow_path(struct walk *walk, struct node *at, const char *path, size_t length, bool follow)
{
	const char *end = path + length;
	char name[NAME_MAX + 1];

	if (*path == '/')
		at = walk->tree->root;
	while (at != NULL && path < end) {
		size_t part = strcspn(path, "/");

		if (at->children == NULL || part > NAME_MAX)
			return NULL;
		*(char *)mempcpy(name, path, part) = '\0';
		path += part + (path[part] == '/');
		at = follow_name(walk, at, name, follow || path < end);
	}
	return at;
}

struct node *
tree_find(tree *self, struct node *folder, const char *path, bool follow)
{
	return follow_path(&(struct walk){ self }, folder ? folder : self->root, path, strlen(path),
			   follow);
}

/* A whiteout hides only what lower layers put there, wherever it stands in its own. Returns
 * whether the node itself goes. */
static gboolean
hide_lower(void *name, void *value, void *data)
{
	struct node *node = value;
	const tree *self = data;

	if (node->touched != self->layers)
		return TRUE;
	if (node->children != NULL && node->pruned != self->layers) {
		node->pruned = self->layers;
		g_hash_table_foreach_remove(node->children, hide_lower, data);
	}
	return FALSE;
}

static void
white_out(tree *self, struct node *folder, const char *name)
{
	struct node *node =
		folder && folder->children ? g_hash_table_lookup(folder->children, name) : NULL;

	if (node != NULL && hide_lower(NULL, node, self))
		g_hash_table_remove(folder->children, name);
}

static void
describe(const tree *self, struct node *node, const struct layer *layer, const struct entry *entry)
{
	node->from = layer;
	node->entry = entry;
	node->mode = entry->mode;
	node->capabilities = entry->capabilities ? layer_text(layer, entry->capabilities) : NULL;
	node->layer = self->layers - 1;
}

/* Runtimes differ on whose mode a hard link has, so it gets the privileges of both entries. */
static void
share_content(struct node *link, const struct node *target)
{
	link->from = target->from;
	link->entry = target->entry;
	link->mode = target->mode | (link->mode & SET_ID_BITS);
	if (link->capabilities == NULL)
		link->capabilities = target->capabilities;
}

static bool
place(tree *self, struct node *folder, const char *name, const struct layer *layer,
      const struct entry *entry, GError **error)
{
	struct node *old = g_hash_table_lookup(folder->children, name), *target = NULL;
	bool is_folder = entry->kind == ENTRY_DIRECTORY;

	if (entry->kind == ENTRY_HARD_LINK) {
		target = tree_find(self, NULL, layer_text(layer, entry->target), false);
		if (target == NULL || target->children != NULL)
			return assay_fail(error, "it is a hard link to %s, where there is no file",
					  layer_text(layer, entry->target));
	}

	struct node *node =
		is_folder && old && old->children ? old : add_node(self, folder, name, is_folder);

	describe(self, node, layer, entry);
	node->touched = self->layers;
	if (target != NULL)
		share_content(node, target);
	if (!is_folder && old != NULL && old->children == NULL) {
		node->earlier = old;
		if (node_same_content(node, old))
			node->born = old->born;
	}
	if (node->entry->secret != 0)
		g_ptr_array_add(self->secrets, node);
	return true;
}

static bool
apply_entry(tree *self, const struct layer *layer, const struct entry *entry, GError **error)
{
	const char *path = layer_text(layer, entry->path), *name = strrchr(path, '/') + 1;
	bool opaque = strcmp(name, OPAQUE) == 0;
	struct walk walk = { self, opaque || !g_str_has_prefix(name, WHITEOUT) };
	struct node *folder = follow_path(&walk, self->root, path, (size_t)(name - path), true);

	if (!walk.making) {
		white_out(self, folder, name + strlen(WHITEOUT));
		return true;
	}
	if (folder == NULL)
		return assay_fail(error,
				  "its path has a loop of links, or a name that is too long");
	touch(self, folder);
	if (opaque)
		hide_lower(NULL, folder, self);
	return opaque || *name == '\0' || place(self, folder, name, layer, entry, error);
}

bool
tree_apply(tree *self, const struct layer *layer, GError **error)
{
	self->layers++;
	for (size_t i = 0; i < layer_count(layer); i++) {
		const struct entry *entry = layer_entry(layer, i);

		if (!apply_entry(self, layer, entry, error))
			return assay_fail_within(error, "%.300s: ", layer_text(layer, entry->path));
		if (self->weight > LIMIT_MIB * ASSAY_MIB)
			return assay_fail(error,
					  "the image's tree of files is over the limit of %d MiB",
					  LIMIT_MIB);
	}
	return true;
}

static void
gather(void *name, void *value, void *list)
{
	const struct node *node = value;

	g_ptr_array_add(list, value);
	if (node->children != NULL)
		g_hash_table_foreach(node->children, gather, list);
}

static int
by_path(const void *one, const void *other)
{
	return strcmp((*(struct node *const *)one)->path, (*(struct node *const *)other)->path);
}

GPtrArray *
tree_list(const tree *self)
{
	GPtrArray *list = g_ptr_array_sized_new(self->nodes->len);

	g_hash_table_foreach(self->root->children, gather, list);
	g_ptr_array_sort(list, by_path);
	return list;
}

const GPtrArray *
tree_secrets(const tree *self)
{
	return self->secrets;
}

enum entry_kind
node_kind(const struct node *node)
{
	return node->entry ? node->entry->kind : ENTRY_DIRECTORY;
}

bool
node_is_executable(const struct node *node)
{
	return node_kind(node) == ENTRY_FILE && (node->entry->program || (node->mode & 0111) != 0);
}

bool
node_same_content(const struct node *one, const struct node *other)
{
	return one->entry != NULL && other->entry != NULL && node_kind(one) == node_kind(other) &&
	       memcmp(one->entry->sha256, other->entry->sha256, SHA256_SIZE) == 0 &&
	       strcmp(layer_text(one->from, one->entry->target),
		      layer_text(other->from, other->entry->target)) == 0;
}

const char *
node_facts(const struct node *node)
{
	return node->entry ? layer_text(node->from, node->entry->facts) : "";
}
