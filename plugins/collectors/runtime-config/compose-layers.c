#include "compose-layers.h"

#include "compose.h"
#include "engine.h"

#include <assay/text.h>

#include <string.h>

struct compose_layers {
	struct reader *reader;
	struct assay_document *document; /* its lines are indexes into places */
	GArray *places;
	GStringChunk *texts;
	GHashTable *targets; /* one more than the index of each mount, by its list and target */
};

/* A file that is being merged. */
struct layer {
	compose_layers *layers;
	struct assay_document *document;
	const char *file, *folder;
};

static int
add_place(compose_layers *layers, const char *file, int line, const char *field)
{
	struct assay_place place = { g_string_chunk_insert_const(layers->texts, file), line,
				     field ? g_string_chunk_insert_const(layers->texts, field)
					   : NULL };

	g_array_append_val(layers->places, place);
	return (int)layers->places->len - 1;
}

static int
cited_place(compose_layers *layers)
{
	const struct reader *reader = layers->reader;

	return add_place(layers, reader->item->input->path, reader->line, reader->field->str);
}

compose_layers *
compose_layers_new(struct reader *reader)
{
	compose_layers *layers = g_new(compose_layers, 1);

	*layers = (compose_layers){ reader,
				    assay_document_new(reader->item->input->path, json_object()),
				    g_array_new(FALSE, FALSE, sizeof(struct assay_place)),
				    g_string_chunk_new(1000),
				    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };

	/* A document starts on line 1. */
	while (add_place(layers, reader->item->input->path, reader->item->line, NULL) < 1)
		;
	return layers;
}

void
compose_layers_free(compose_layers *layers)
{
	assay_document_free(layers->document);
	g_array_unref(layers->places);
	g_string_chunk_free(layers->texts);
	g_hash_table_unref(layers->targets);
	g_free(layers);
}

json_t *
compose_layers_root(const compose_layers *layers)
{
	return layers->document->root;
}

json_t *
compose_layers_set(compose_layers *layers, json_t *mapping, const char *key, json_t *value)
{
	return assay_document_set(layers->document, mapping, key, value, cited_place(layers));
}

/* NULL if the member has another type, for which the reader will doubt it. */
static json_t *
member_of(compose_layers *layers, json_t *mapping, const char *key, json_t *(*make)(void))
{
	json_t *member = json_object_get(mapping, key);

	if (member == NULL || json_is_null(member))
		return compose_layers_set(layers, mapping, key, make());
	return (make == json_array ? json_is_array(member) : json_is_object(member)) ? member
										     : NULL;
}

void
compose_layers_append(compose_layers *layers, json_t *mapping, const char *key, json_t *value)
{
	json_t *list = member_of(layers, mapping, key, json_array);

	if (list != NULL)
		assay_document_append(layers->document, list, value, cited_place(layers));
	else
		json_decref(value);
}

/* A path from the project's folder, as ".", "./a" or "../a". */
static char *
project_path(const char *folder, const char *path)
{
	g_autofree char *whole = g_strconcat(folder, "/", path, NULL);
	g_auto(GStrv) names = g_strsplit(whole, "/", -1);
	GString *result = g_string_new(".");
	size_t depth = 0;

	for (char **name = names; *name; name++) {
		bool up = strcmp(*name, "..") == 0;

		if (up && depth > 0) {
			g_string_truncate(result, (gsize)(strrchr(result->str, '/') - result->str));
			depth--;
		} else if (**name && strcmp(*name, ".") != 0) {
			g_string_append_printf(result, "/%s", *name);
			depth += !up;
		}
	}
	if (strncmp(result->str, "./..", 4) == 0 && strchr("/", result->str[4]))
		g_string_erase(result, 0, 2);
	return g_string_free(result, FALSE);
}

/* A mount that was replaced stays in the list, so that the others keep their places. */
static void
make_way(compose_layers *layers, json_t *list, const char *target)
{
	if (target == NULL || strchr(target, '$') != NULL)
		return;

	char *key = g_strdup_printf("%p %s", (void *)list, target);
	size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(layers->targets, key));

	if (earlier > 0)
		json_array_set_new(list, earlier - 1, json_pack("{s:s}", "type", "tmpfs"));
	g_hash_table_insert(layers->targets, key, GSIZE_TO_POINTER(json_array_size(list) + 1));
}

void
compose_layers_mount(compose_layers *layers, json_t *service, const char *type, const char *source,
		     const char *target, bool read_only)
{
	json_t *list = member_of(layers, service, "volumes", json_array);
	json_t *volumes = member_of(layers, layers->document->root, "volumes", json_object);
	const char *rest = source && g_str_has_prefix(source, PROJECT_FOLDER)
				   ? source + strlen(PROJECT_FOLDER)
				   : NULL;
	g_autofree char *inside = rest && strchr("/", *rest) ? project_path(".", rest) : NULL;

	if (list == NULL)
		return;
	if (source && strcmp(type, "volume") == 0 && volumes && !json_object_get(volumes, source))
		compose_layers_set(layers, volumes, source, json_object());

	json_t *mount = json_pack("{s:s,s:b}", "type", type, "read_only", read_only);

	assay_json_set(mount, "source", inside ? inside : source);
	assay_json_set(mount, "target", target);
	make_way(layers, list, target);
	assay_document_append(layers->document, list, mount, cited_place(layers));
}

static void merge(const struct layer *layer, json_t *into, json_t *from, bool are_volumes);

/* What stands for a value until its members are merged into it. */
static json_t *
shell_of(json_t *value)
{
	return json_is_object(value)  ? json_object()
	       : json_is_array(value) ? json_array()
				      : json_incref(value);
}

static json_t *
rebased_volume(const struct layer *layer, json_t *list, const char *text)
{
	engine_autobind struct engine_bind bind = engine_bind_parse(text);

	make_way(layer->layers, list, strchr(text, '$') ? NULL : bind.target);
	if (bind.source == NULL || *bind.source != '.' || strchr(text, '$') != NULL)
		return json_string(text);

	g_autofree char *source = project_path(layer->folder, bind.source);

	return assay_json_format("%s%s", source, text + strlen(bind.source));
}

static void
merge_item(const struct layer *layer, json_t *list, json_t *item, int line, bool is_volume)
{
	const char *source = assay_json_string(item, "source");

	if (is_volume && json_is_object(item))
		make_way(layer->layers, list, assay_json_string(item, "target"));

	json_t *copy =
		assay_document_append(layer->layers->document, list,
				      is_volume && json_is_string(item)
					      ? rebased_volume(layer, list, json_string_value(item))
					      : shell_of(item),
				      add_place(layer->layers, layer->file, line, NULL));

	merge(layer, copy, item, false);
	if (is_volume && assay_json_is(item, "type", "bind") && source != NULL &&
	    !strchr("/~", *source) && !strpbrk(source, "$:\\")) {
		g_autofree char *path = project_path(layer->folder, source);

		assay_json_set(copy, "source", path);
	}
}

/* Variables, networks and annotations may be a mapping in one file and a list in another. Only
 * their names are read. */
static void
append_keys(const struct layer *layer, json_t *list, json_t *mapping, int place)
{
	const char *key;
	json_t *unused;

	json_object_foreach (mapping, key, unused)
		assay_document_append(layer->layers->document, list, json_string(key), place);
}

static void
merge_member(const struct layer *layer, json_t *mapping, const char *key, json_t *value, int line)
{
	struct assay_document *document = layer->layers->document;
	json_auto_t *earlier = json_incref(json_object_get(mapping, key));
	int place = add_place(layer->layers, layer->file, line, NULL);
	json_t *member = earlier;

	if (earlier != NULL && json_is_null(value))
		return;
	if (json_is_array(earlier) && json_is_object(value)) {
		append_keys(layer, earlier, value, place);
		return;
	}
	if (!(json_is_array(earlier) && json_is_array(value)) &&
	    !(json_is_object(earlier) && json_is_object(value)))
		member = assay_document_set(document, mapping, key, shell_of(value), place);
	if (json_is_object(earlier) && json_is_array(value))
		append_keys(layer, member, earlier, place);
	merge(layer, member, value, strcmp(key, "volumes") == 0);
}

static void
merge(const struct layer *layer, json_t *into, json_t *from, bool are_volumes)
{
	const char *key;
	json_t *value;

	json_object_foreach (from, key, value)
		merge_member(layer, into, key, value,
			     assay_document_key_line(layer->document, from, key));
	assay_json_each (item, from)
		merge_item(layer, into, item,
			   assay_document_item_line(layer->document, from, item_index),
			   are_volumes);
}

static bool
merge_document(struct assay_document *document, void *state, GError **error)
{
	struct layer *layer = state;

	if (!json_is_object(document->root) || layer->document != NULL)
		return assay_fail(error, "%s:%d: a Compose file must be one mapping", layer->file,
				  document->line);
	layer->document = document;
	merge(layer, layer->layers->document->root, document->root, false);
	return true;
}

bool
compose_layers_add_file(compose_layers *layers, const assay_input *input, const char *folder,
			GError **error)
{
	struct layer layer = { layers, NULL, input->path, folder };
	g_autofree char *text = assay_input_text(input, 0, error);

	if (text == NULL)
		return false;

	/* The values no longer show their tags. */
	if (json_object_size(layers->document->root) > 0 &&
	    (strstr(text, "!reset") != NULL || strstr(text, "!override") != NULL))
		reader_doubt(layers->reader, ASSAY_FACTS_ALL,
			     "uses !reset or !override to take settings away; name the output of "
			     "\"docker compose config\" in its place");
	return assay_documents_parse(text, input->path, 0, merge_document, &layer, error);
}

void
compose_layers_read(compose_layers *layers, const char *key)
{
	struct reader reader = *layers->reader;
	struct capture_item item = *reader.item;

	item.document = layers->document;
	item.value = layers->document->root;
	reader.item = &item;
	reader.places = layers->places;
	compose_read_service(&reader, key);

	/* They are kept by the addresses of values that are about to go. */
	g_hash_table_remove_all(reader.survey->accounts);
}
