#include "ownership.h"

#include "packages/reader.h"

struct claim {
	tree *files;
	struct node *root;	/* of the system that the package is part of */
	GHashTable *diversions; /* facts, by the path that is diverted */
	const struct package *package;
	unsigned layer; /* the last in which the package manager wrote its files */
};

static bool
has_digest(const struct node *node, const char *hex)
{
	for (size_t i = 0; i < SHA256_SIZE; i++, hex += 2)
		if (!g_ascii_isxdigit(hex[0]) || !g_ascii_isxdigit(hex[1]) ||
		    node->entry->sha256[i] !=
			    g_ascii_xdigit_value(hex[0]) * 16 + g_ascii_xdigit_value(hex[1]))
			return false;
	return true;
}

/* Without a digest to compare, content that came after the package cannot be the package's. */
static void
own(const struct claim *claim, struct node *node, const char *sha256)
{
	if (node == NULL || node->children != NULL || node->owner != NULL)
		return;
	node->owner = claim->package;
	if (sha256 != NULL && node_kind(node) == ENTRY_FILE)
		node->altered = !has_digest(node, sha256);
	else
		node->altered = node->born > claim->layer;
}

/* A node_modules within holds other packages. */
static void
own_below(void *name, void *value, void *claim)
{
	struct node *node = value;

	own(claim, node, NULL);
	if (node->children == NULL || node->listed || g_strcmp0(name, "node_modules") == 0)
		return;
	node->listed = true;
	g_hash_table_foreach(node->children, own_below, claim);
}

static struct node *
find(const struct claim *claim, struct node *stating, const char *path)
{
	const struct fact *diversion = g_hash_table_lookup(claim->diversions, path);

	if (diversion != NULL && strcmp(diversion->name, claim->package->stated.name) != 0)
		path = diversion->value;
	if (*path == '\0')
		return stating;
	return tree_find(claim->files, *path == '/' ? claim->root : stating->parent,
			 path + strspn(path, "/"), false);
}

static void
follow_list(struct claim claim, struct node *list)
{
	const char *cursor = node_facts(list);
	struct fact fact;

	list->listed = true;
	claim.layer = MAX(claim.layer, list->layer);
	while (facts_next(&cursor, &fact))
		if (fact.kind == FACT_FILE)
			own(&claim, find(&claim, list, fact.key), fact.value);
}

static void
follow_fact(struct claim *claim, struct node *declaring, const struct fact *fact)
{
	struct node *node = find(claim, declaring, fact->key);

	if (node == NULL)
		return;
	if (fact->kind == FACT_FILE)
		own(claim, node, fact->value);
	else if (fact->kind == FACT_FOLDER)
		own_below(NULL, node, claim);
	else if (fact->kind == FACT_LIST && node->children == NULL && !node->listed)
		follow_list(*claim, node);
}

/* An image may hold a whole other system, as a chroot, with a database of its own. */
static struct node *
root_of(tree *files, const struct node *declaring)
{
	const char *const *place = reader_at(declaring->entry->reader)->places;

	for (; place != NULL && *place != NULL; place++) {
		const char *end = g_strrstr(declaring->path, *place);
		g_autofree char *root =
			end ? g_strndup(declaring->path, (gsize)(end - declaring->path)) : NULL;

		if (root != NULL)
			return tree_find(files, NULL, root, true);
	}
	return NULL;
}

static GHashTable *
load_diversions(tree *files, const struct node *declaring)
{
	GHashTable *diversions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	const struct node *node = tree_find(files, declaring->parent, "diversions", true);
	const char *cursor = node ? node_facts(node) : "";
	struct fact fact;

	while (facts_next(&cursor, &fact))
		if (fact.kind == FACT_DIVERSION)
			g_hash_table_replace(diversions, (char *)fact.key,
					     g_memdup2(&fact, sizeof fact));
	return diversions;
}

void
ownership_claim(tree *files, struct node *declaring, GHashTable *by_purl)
{
	g_autoptr(GHashTable) diversions = load_diversions(files, declaring);
	struct claim claim = { files, root_of(files, declaring), diversions };
	const char *cursor = node_facts(declaring);
	struct fact fact;

	while (facts_next(&cursor, &fact)) {
		if (fact.kind == FACT_PACKAGE) {
			claim.package = g_hash_table_lookup(by_purl, fact.key);
			claim.layer = claim.package ? claim.package->layer : 0;
		} else if (claim.package != NULL && fact.kind != FACT_PROBLEM) {
			follow_fact(&claim, declaring, &fact);
		}
	}
}

/* For a file that no package lists, the first row with a part that its path holds. */
static const struct {
	const char *class;
	const char *const *parts;
} places[] = {
	{ "database", ASSAY_LIST("/lib/dpkg/", "/lib/apk/", "/lib/rpm/", "/sysimage/rpm/",
				 "/share/rpm/", "/conda-meta/", "/var/lib/apt/", "/var/lib/dnf/") },
	{ "cache", ASSAY_LIST("/__pycache__/", "/var/cache/", "/.cache/", "/.npm/") },
	{ "generated",
	  ASSAY_LIST("/etc/alternatives/", "/etc/ssl/certs/", "/etc/ld.so.cache", "/var/log/",
		     "/var/lib/systemd/", "/var/lib/pam/", "/var/lib/ucf/", "/usr/lib/locale/",
		     "/usr/share/mime/", "/node_modules/.") },
};

static const char *
class_by_place(const struct node *node)
{
	const char *target = layer_text(node->from, node->entry->target);

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
		for (const char *const *part = places[i].parts; *part != NULL; part++)
			if (strstr(node->path, *part) != NULL)
				return places[i].class;
	if (path_ends(node->path, ".pyc"))
		return "cache";
	if (g_str_has_prefix(target, "/etc/alternatives/"))
		return "generated";
	return g_str_has_prefix(node->path, "/etc/") ? "configuration" : "data";
}

const char *
ownership_class(const struct node *node)
{
	if (node->children != NULL)
		return NULL;
	/* Builders make these executable, as points on which a runtime mounts its own. */
	if (node->owner == NULL && !node->entry->program &&
	    g_strv_contains(ASSAY_LIST("/etc/hostname", "/etc/hosts", "/etc/resolv.conf"),
			    node->path))
		return "configuration";
	/* No other place excuses a program: a cache is as good a place to hide one as any. */
	if (node_is_executable(node) && (node->owner == NULL || node->altered))
		return "unexplained";
	return node->owner ? "packaged" : class_by_place(node);
}
