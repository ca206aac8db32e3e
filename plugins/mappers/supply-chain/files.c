/* The files that differ between two images. */
#include "changes.h"

#include <string.h>

/* What counts as a change. A time or a layer does not. */
static const struct {
	const char *name;
	const char *const *keys;
} aspects[] = {
	{ "kind", ASSAY_LIST("kind") },	    { "content", ASSAY_LIST("sha256", "device") },
	{ "mode", ASSAY_LIST("mode") },	    { "owner", ASSAY_LIST("uid", "gid") },
	{ "target", ASSAY_LIST("target") }, { "capabilities", ASSAY_LIST("capabilities") },
};

static bool
is_folder(const json_t *file)
{
	return assay_json_is(assay_record_data(file), "kind", "directory");
}

/* Runtimes create a folder that no layer lists as root's, with mode 755. */
static json_t *
file_parse(const struct line *line)
{
	json_t *file = line_parse(line);

	if (is_folder(file) && field(file, "mode") == NULL)
		json_object_update_new(
			assay_record_data(file),
			json_pack("{s:s,s:i,s:i}", "mode", "0755", "uid", 0, "gid", 0));
	return file;
}

static bool
is_plain_folder(const json_t *file)
{
	const json_t *data = assay_record_data(file);

	return is_folder(file) && g_ascii_strtoull(field(file, "mode"), NULL, 8) == 0755 &&
	       json_integer_value(json_object_get(data, "uid")) == 0 &&
	       json_integer_value(json_object_get(data, "gid")) == 0;
}

static json_t *
differences(const json_t *before, const json_t *after)
{
	json_t *names = json_array();

	for (size_t i = 0; i < G_N_ELEMENTS(aspects); i++) {
		for (const char *const *key = aspects[i].keys; *key; key++) {
			const json_t *old = json_object_get(assay_record_data(before), *key);
			const json_t *new = json_object_get(assay_record_data(after), *key);

			if ((old || new) && !json_equal(old, new))
				assay_json_append_once(names, aspects[i].name);
		}
	}
	return names;
}

static char *
describe(const json_t *file)
{
	const json_t *data = assay_record_data(file);
	GString *text = g_string_new(field_or(file, "kind", "file"));
	gint64 uid, gid;

	if (field(file, "target") != NULL)
		g_string_append_printf(text, " to %s", field(file, "target"));
	if (field(file, "device") != NULL)
		g_string_append_printf(text, " %s", field(file, "device"));
	if (field(file, "mode") != NULL)
		g_string_append_printf(text, ", mode %s", field(file, "mode"));
	if (assay_json_integer(data, "uid", &uid) && assay_json_integer(data, "gid", &gid))
		g_string_append_printf(text, ", owner %" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, uid,
				       gid);
	if (field(file, "capabilities") != NULL)
		g_string_append_printf(text, ", %s", field(file, "capabilities"));
	if (field(file, "sha256") != NULL)
		g_string_append_printf(text, ", sha256:%.12s", field(file, "sha256"));
	return g_string_free(text, file == NULL);
}

static const char *
privilege_of(const json_t *file)
{
	const json_t *data = assay_record_data(file);

	if (assay_json_true(data, "setuid"))
		return "It is setuid";
	if (assay_json_true(data, "setgid"))
		return "It is setgid";
	if (field(file, "device") != NULL)
		return "It is a device";
	return field(file, "capabilities") ? "It has file capabilities" : NULL;
}

/* Why the file needs a look whatever its package did, or NULL. */
static const char *
why_notable(const struct changes *changes, const json_t *before, const json_t *after)
{
	const char *purl = field_or(after, "package", field(before, "package"));

	if (privilege_of(after) != NULL)
		return privilege_of(after);
	if (assay_json_true(assay_record_data(after), "altered"))
		return "It is not what its package installed";
	if (assay_json_is(assay_record_data(after), "class", "unexplained"))
		return "It is a program that belongs to no package";
	if (purl != NULL && json_object_get(changes->changed, purl) == NULL)
		return after ? "It changed, though its package did not"
			     : "It is gone, though its package is still installed";
	return NULL;
}

static enum effect
effect_of_file(const char *path, const json_t *after, const json_t *fields)
{
	enum effect effect = effect_of_path(path);

	if (privilege_of(after) != NULL)
		return EFFECT_PRIVILEGE;
	if (effect != EFFECT_DATA && effect != EFFECT_SOFTWARE)
		return effect;
	if (after == NULL)
		return EFFECT_REMOVAL;
	if (assay_json_holds(fields, "mode") || assay_json_holds(fields, "owner") ||
	    is_folder(after))
		return assay_json_holds(fields, "content") ? EFFECT_PRIVILEGE : EFFECT_ACCESS;
	return assay_json_true(assay_record_data(after), "executable") ? EFFECT_SOFTWARE : effect;
}

static void
emit_file(struct changes *changes, const json_t *before, const json_t *after)
{
	const json_t *either = after ? after : before;
	json_auto_t *fields = before && after ? differences(before, after) : NULL;

	/* An ordinary folder that comes or goes with its files would only repeat them. */
	if (fields ? json_array_size(fields) == 0 : is_plain_folder(either))
		return;

	const char *path = field_or(either, "path", "");
	const char *purl = field_or(after, "package", field(before, "package"));
	const char *notable = why_notable(changes, before, after);
	json_t *change = change_new(changes, "file", path, before, after);
	g_autofree char *old = describe(before);
	g_autofree char *new = describe(after);

	assay_json_set(change, "before", old);
	assay_json_set(change, "after", new);
	if (fields != NULL)
		json_object_set(change, "fields", fields);
	if (purl != NULL)
		assay_json_set(change, "package",
			       assay_json_string_or(changes->packages, purl, purl));
	else
		assay_json_set(change, "category", field(either, "class"));
	if (notable != NULL)
		json_object_set_new(change, "notable", json_true());
	assay_json_set(change, "detail", notable);
	change_emit(changes, change, effect_of_file(path, after, fields));
}

/* Whether two records read the same from the path on, which follows the name of their image. */
static bool
same_text(const struct line *one, const struct line *other)
{
	const char *data = line_find(one, "\"data\":{\"role\":");
	const char *tail = data ? line_find(one, "\",\"path\":") : NULL;
	size_t length = tail ? one->length - (size_t)(tail - one->text) : 0;

	return tail != NULL && length < other->length &&
	       memcmp(tail, other->text + other->length - length, length) == 0;
}

/* A place in one image's files. Its record is parsed only if it is needed. */
struct side {
	GArray *lines;
	guint at;
	json_t *file;
	char *path; /* as bytes, by which the records are ordered */
};

static const struct line *
side_line(const struct side *side)
{
	return side->at < side->lines->len ? &g_array_index(side->lines, struct line, side->at)
					   : NULL;
}

static void
side_parse(struct side *side)
{
	if (side->file != NULL || side_line(side) == NULL)
		return;
	side->file = file_parse(side_line(side));
	side->path = assay_text_unescape(field_or(side->file, "path", ""));
}

static void
side_advance(struct side *side)
{
	g_clear_pointer(&side->file, json_decref);
	g_clear_pointer(&side->path, g_free);
	side->at++;
}

/* Both lists are in the order of their paths, and nearly all of their records are alike. */
void
changes_of_files(struct changes *changes)
{
	g_autoptr(GArray) old = image_lines(changes->review, changes->before, "image.file");
	g_autoptr(GArray) new = image_lines(changes->review, changes->after, "image.file");
	struct side before = { old };
	struct side after = { new };

	while (side_line(&before) || side_line(&after)) {
		int order = 0;

		if (!side_line(&before) || !side_line(&after) ||
		    !same_text(side_line(&before), side_line(&after))) {
			side_parse(&before);
			side_parse(&after);
			order = !before.path  ? 1
				: !after.path ? -1
					      : strcmp(before.path, after.path);
			emit_file(changes, order <= 0 ? before.file : NULL,
				  order >= 0 ? after.file : NULL);
		}
		if (order <= 0)
			side_advance(&before);
		if (order >= 0)
			side_advance(&after);
	}
}
