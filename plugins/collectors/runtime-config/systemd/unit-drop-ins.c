#include "unit-drop-ins.h"

#include <string.h>

/* systemd's search path, from the folder that wins. */
static const char *const search_path[] = {
	"/etc/systemd/system.control", "/run/systemd/system.control",
	"/run/systemd/transient",      "/run/systemd/generator.early",
	"/etc/systemd/system",	       "/etc/systemd/system.attached",
	"/run/systemd/system",	       "/run/systemd/system.attached",
	"/run/systemd/generator",      "/usr/local/lib/systemd/system",
	"/usr/lib/systemd/system",     "/lib/systemd/system",
	"/run/systemd/generator.late",
};

/* A file's place among the folders of units. */
struct location {
	char *root;   /* what comes before the folder of the search path; or else its own folder */
	size_t rank;  /* in the search path; past its end if it is elsewhere */
	char *folder; /* that holds the unit, or the folder of drop-ins */
	char *owner;  /* a unit's own name, or the name that a drop-in's folder has before ".d" */
};

static void
location_clear(struct location *location)
{
	g_free(location->root);
	g_free(location->folder);
	g_free(location->owner);
}

#define location_auto __attribute__((cleanup(location_clear))) struct location

bool
drop_in_is_in_place(const char *path)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);
	g_autofree char *folder = g_path_get_dirname(whole);

	return g_str_has_suffix(folder, ".service.d") || g_str_has_suffix(folder, "/service.d");
}

bool
drop_in_counts(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	return *name != '.' && g_str_has_suffix(name, ".conf");
}

static struct location
locate(const char *path)
{
	g_autofree char *whole = g_canonicalize_filename(path, NULL);
	struct location location = { 0 };

	if (drop_in_is_in_place(path))
		strrchr(whole, '/')[-2] = '\0';
	location.owner = g_path_get_basename(whole);
	location.folder = g_path_get_dirname(whole);
	while (location.rank < G_N_ELEMENTS(search_path) &&
	       !g_str_has_suffix(location.folder, search_path[location.rank]))
		location.rank++;
	location.root =
		g_strndup(location.folder,
			  strlen(location.folder) - (location.rank < G_N_ELEMENTS(search_path)
							     ? strlen(search_path[location.rank])
							     : 0));
	return location;
}

char *
drop_in_instance(const char *path, const char *template)
{
	location_auto own = locate(path);
	size_t length = strcspn(template, "@") + 1;

	return g_str_has_suffix(template, "@.service") && strcmp(own.owner, template) != 0 &&
			       strncmp(own.owner, template, length) == 0
		       ? g_strdup(own.owner)
		       : NULL;
}

/* "a-b@x.service" also takes the drop-ins of "a-b@.service", "a-.service" and "a-@x.service". The
 * name that wins comes first. */
static void
add_owners(json_t *owners, const char *name)
{
	size_t length = strchr(name, '@') ? strcspn(name, "@") : strlen(name) - strlen(".service");
	bool is_instance = name[length] == '@' && name[length + 1] != '.';
	g_autofree char *prefix = g_strndup(name, length);

	if (assay_json_holds(owners, name))
		return;
	assay_json_append(owners, name);
	if (is_instance) {
		g_autofree char *template = g_strconcat(prefix, "@.service", NULL);

		add_owners(owners, template);
	}
	if (g_str_has_suffix(prefix, "-"))
		prefix[length - 1] = '\0';

	char *dash = strrchr(prefix, '-');

	if (dash != NULL && dash != prefix) {
		g_autofree char *shorter =
			g_strdup_printf("%.*s%s", (int)(dash + 1 - prefix), prefix,
					is_instance ? name + length : ".service");

		add_owners(owners, shorter);
	}
}

/* Of two drop-ins with one name, the lesser replaces the other. -1 if it is another service's. */
static gint64
precedence(const json_t *owners, const struct location *drop_in)
{
	assay_json_each (owner, owners)
		if (strcmp(json_string_value(owner), drop_in->owner) == 0)
			return (strcmp(drop_in->owner, "service") == 0 ? 1000000 : 0) +
			       (gint64)(drop_in->rank * 10000 + owner_index);
	return -1;
}

/* A quick look, since each service is held against every file. */
static bool
may_be_for(const json_t *owners, const char *path)
{
	if (!g_str_has_suffix(path, ".conf"))
		return false;
	assay_json_each (owner, owners)
		if (strcmp(json_string_value(owner), "service") != 0 &&
		    strstr(path, json_string_value(owner)) != NULL)
			return true;
	return strstr(path, ".service.d/") == NULL || strstr(path, "/service.d/") != NULL;
}

/* Whether a unit with the drop-in's root is among the files, so that it is no stray. */
static bool
has_unit_beside(const struct location *drop_in, struct held *const *all)
{
	for (; *all; all++) {
		location_auto other = locate((*all)->input.path);

		if (!drop_in_is_in_place((*all)->input.path) && !strcmp(other.root, drop_in->root))
			return true;
	}
	return false;
}

/* A drop-in that lies beside the unit, but is not among those that were supplied. */
static char *
left_out(const struct location *unit, const json_t *owners, GHashTable *supplied)
{
	assay_json_each (owner, owners) {
		g_autofree char *folder =
			g_strdup_printf("%s/%s.d", unit->folder, json_string_value(owner));
		g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

		for (const char *name; listing && (name = g_dir_read_name(listing));) {
			g_autofree char *path = g_canonicalize_filename(name, folder);

			if (drop_in_counts(name) && !g_hash_table_contains(supplied, path))
				return g_strdup_printf("%s.d/%s", json_string_value(owner), name);
		}
	}
	return NULL;
}

static int
by_name(const void *a, const void *b)
{
	g_autofree char *first = g_path_get_basename((*(struct held *const *)a)->input.path);
	g_autofree char *second = g_path_get_basename((*(struct held *const *)b)->input.path);

	return strcmp(first, second);
}

GPtrArray *
drop_ins_for(const struct held *file, const char *name, struct held *const *all,
	     GHashTable *claimed, char **stray)
{
	location_auto unit = locate(file->input.path);
	json_auto_t *owners = json_array();
	json_auto_t *best = json_object();
	g_autoptr(GHashTable) winners =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) supplied =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *drop_ins = g_ptr_array_new();

	if (g_str_has_suffix(name, ".service"))
		add_owners(owners, name);
	assay_json_append(owners, "service");
	for (struct held *const *each = all; *each; each++) {
		const char *path = (*each)->input.path;

		if (!may_be_for(owners, path) || !drop_in_is_in_place(path))
			continue;

		location_auto own = locate(path);
		g_autofree char *base = g_path_get_basename(path);
		gint64 rank = precedence(owners, &own), least;

		if (rank < 0)
			continue;

		/* A unit that was copied out of its tree still takes that tree's drop-ins. */
		if (strcmp(own.root, unit.root) != 0 && has_unit_beside(&own, all))
			continue;
		if (strcmp(own.root, unit.root) != 0 && own.rank == G_N_ELEMENTS(search_path)) {
			*stray = *stray ?: g_strdup(path);
			continue;
		}
		g_hash_table_add(claimed, *each);
		g_hash_table_add(supplied, g_canonicalize_filename(path, NULL));
		if (assay_json_integer(best, base, &least) && least <= rank)
			continue;
		json_object_set_new(best, base, json_integer(rank));
		g_hash_table_insert(winners, g_steal_pointer(&base), *each);
	}
	*stray = *stray ?: left_out(&unit, owners, supplied);

	GHashTableIter iterator;
	void *winner;

	for (g_hash_table_iter_init(&iterator, winners);
	     g_hash_table_iter_next(&iterator, NULL, &winner);)
		g_ptr_array_add(drop_ins, winner);
	g_ptr_array_sort(drop_ins, by_name);
	return drop_ins;
}
