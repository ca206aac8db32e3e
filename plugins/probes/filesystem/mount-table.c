#include "mount-table.h"

#include <string.h>

/* As proc_pid_mountinfo(5) has them. Optional fields follow, then "-", the type, the source and
 * the options of the file system. The source may hold a credential, and is not kept. */
enum {
	ID,
	PARENT,
	DEVICE,
	ROOT,
	POINT,
	OPTIONS,
	OPTIONAL
};

static void
mount_free(gpointer pointer)
{
	struct mount *mount = pointer;

	g_free(mount->device);
	g_free(mount->root);
	g_free(mount->point);
	g_free(mount->type);
	g_ptr_array_unref(mount->layers);
	g_free(mount);
}

static bool
says_read_only(const char *options)
{
	return strcmp(options, "ro") == 0 || g_str_has_prefix(options, "ro,");
}

/* "lowerdir" has a list, in which a backslash escapes a colon. The others name one folder each. */
static void
add_layers(GPtrArray *layers, const char *option)
{
	g_autofree char *value = g_strcompress(strchr(option, '=') + 1);
	g_autoptr(GString) layer = g_string_new(NULL);
	bool listed = g_str_has_prefix(option, "lowerdir=");
	bool escaped = listed || g_str_has_prefix(option, "upperdir=");

	for (const char *at = value;; at++) {
		if (*at != '\0' && !(listed && *at == ':')) {
			at += escaped && *at == '\\' && at[1] != '\0';
			g_string_append_c(layer, *at);
			continue;
		}
		if (layer->len > 0)
			g_ptr_array_add(layers, g_strdup(layer->str));
		if (*at == '\0')
			return;
		g_string_truncate(layer, 0);
	}
}

static GPtrArray *
read_layers(const char *type, const char *options)
{
	GPtrArray *layers = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) all = g_strsplit(strcmp(type, "overlay") == 0 ? options : "", ",", -1);

	for (char **option = all; *option; option++)
		if (g_regex_match_simple("^(lower|upper|data)dir\\+?=", *option, G_REGEX_RAW, 0))
			add_layers(layers, *option);
	return layers;
}

static struct mount *
read_line(const char *line)
{
	g_auto(GStrv) fields = g_strsplit(line, " ", -1);
	guint count = g_strv_length(fields);
	guint dash = OPTIONAL;

	while (dash < count && strcmp(fields[dash], "-") != 0)
		dash++;
	if (dash + 3 >= count)
		return NULL;

	struct mount *mount = g_new(struct mount, 1);

	*mount = (struct mount){
		.id = g_ascii_strtoull(fields[ID], NULL, 10),
		.parent = g_ascii_strtoull(fields[PARENT], NULL, 10),
		.device = g_strdup(fields[DEVICE]),
		.root = g_strcompress(fields[ROOT]),
		.point = g_strcompress(fields[POINT]),
		.type = g_strcompress(fields[dash + 1]),
		.layers = read_layers(fields[dash + 1], fields[dash + 3]),
		.read_only = says_read_only(fields[OPTIONS]) || says_read_only(fields[dash + 3]),
	};

	/* The kernel marks a file that was replaced after it was mounted. */
	if (g_str_has_suffix(mount->root, "//deleted"))
		mount->root[strlen(mount->root) - strlen("//deleted")] = '\0';
	return mount;
}

GPtrArray *
mount_table_read(const char *text)
{
	g_autoptr(GPtrArray) table = g_ptr_array_new_with_free_func(mount_free);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (char **line = lines; *line && **line; line++) {
		struct mount *mount = read_line(*line);

		if (mount == NULL)
			return NULL;
		g_ptr_array_add(table, mount);
	}
	return g_steal_pointer(&table);
}

const char *
path_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (strcmp(path, folder) == 0)
		return "";
	if (strcmp(folder, "/") == 0)
		return *path == '/' ? path : NULL;
	return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length : NULL;
}

static const struct mount *
parent_of(const GPtrArray *table, const struct mount *mount)
{
	for (guint i = 0; i < table->len; i++) {
		const struct mount *each = table->pdata[i];

		if (each->id == mount->parent && each != mount)
			return each;
	}
	return NULL;
}

const struct mount *
mount_table_root(const GPtrArray *table)
{
	for (guint i = 0; i < table->len; i++) {
		const struct mount *each = table->pdata[i];

		if (strcmp(each->point, "/") == 0 && parent_of(table, each) == NULL)
			return each;
	}
	return NULL;
}

/* Whether a mount on the holder, other than the one that leads to the point, lies over the point.
 * One over "/" hides nothing, since a process keeps the root that it had. */
static bool
is_diverted(const GPtrArray *table, const struct mount *holder, const struct mount *way,
	    const char *point)
{
	for (guint i = 0; i < table->len; i++) {
		const struct mount *each = table->pdata[i];
		const char *rest =
			each->parent == holder->id ? path_below(point, each->point) : NULL;

		if (rest != NULL && strcmp(each->point, "/") != 0 && (way == NULL || *rest != '\0'))
			return true;
	}
	return false;
}

bool
mount_is_covered(const GPtrArray *table, const struct mount *mount)
{
	const struct mount *way = NULL;

	for (guint depth = 0; mount != NULL && depth < table->len; depth++) {
		if (is_diverted(table, mount, way, (way ?: mount)->point))
			return true;
		way = mount;
		mount = parent_of(table, mount);
	}
	return false;
}

GPtrArray *
mount_table_locate(const GPtrArray *table, const struct mount *mount)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	size_t shortest = SIZE_MAX;

	for (guint i = 0; i < table->len; i++) {
		const struct mount *each = table->pdata[i];
		const char *rest = path_below(mount->root, each->root);

		if (rest == NULL || strcmp(each->device, mount->device) != 0)
			continue;
		g_ptr_array_insert(paths, strlen(each->root) < shortest ? 0 : -1,
				   g_build_filename(each->point, rest, NULL));
		shortest = MIN(shortest, strlen(each->root));
	}
	return paths;
}
