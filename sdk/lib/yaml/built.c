/* Documents that the parsers of other syntaxes build. The lines of each mapping or list are kept in
 * a value of the same shape, and become places when one is first asked for. */
#include <lib/yaml/syntax.h>

static void
release(void *value)
{
	json_decref(value);
}

struct assay_document *
assay_document_new(const char *name, json_t *root)
{
	struct assay_document document = {
		.name = g_strdup(name),
		.root = root,
		.line = 1,
		.lines = g_hash_table_new_full(NULL, NULL, release, release),
	};

	return g_memdup2(&document, sizeof document);
}

void
assay_document_free(struct assay_document *document)
{
	if (document == NULL)
		return;
	g_clear_pointer(&document->places, places_free);
	g_hash_table_unref(document->lines);
	json_decref(document->root);
	g_free((char *)document->json);
	g_free((char *)document->name);
	g_free(document);
}

/* The table holds a reference to the collection, so that no other can take its address. */
static json_t *
lines_to_change(struct assay_document *document, json_t *collection)
{
	json_t *lines = g_hash_table_lookup(document->lines, collection);

	g_clear_pointer(&document->places, places_free);
	document->linked = false;
	if (lines == NULL) {
		lines = json_is_array(collection) ? json_array() : json_object();
		g_hash_table_insert(document->lines, json_incref(collection), lines);
	}
	return lines;
}

json_t *
assay_document_set(struct assay_document *document, json_t *mapping, const char *key, json_t *value,
		   int line)
{
	if (json_object_set_new(mapping, key, value) != 0)
		return NULL;
	json_object_set_new(lines_to_change(document, mapping), key, json_integer(line));
	return value;
}

json_t *
assay_document_append(struct assay_document *document, json_t *list, json_t *value, int line)
{
	if (json_array_append_new(list, value) != 0)
		return NULL;

	json_t *lines = lines_to_change(document, list);

	/* The parser may have emptied the list since, or added to it without lines. */
	while (json_array_size(lines) >= json_array_size(list))
		json_array_remove(lines, json_array_size(lines) - 1);
	while (json_array_size(lines) < json_array_size(list) - 1)
		json_array_append_new(lines, json_null());
	json_array_append_new(lines, json_integer(line));
	return value;
}

static int
line_or(const json_t *noted, int otherwise)
{
	return json_is_integer(noted) ? (int)json_integer_value(noted) : otherwise;
}

static void
place_value(struct assay_document *document, json_t *value, int line)
{
	if (!json_is_object(value) && !json_is_array(value))
		return;

	const json_t *lines = g_hash_table_lookup(document->lines, value);
	struct places_mark start = places_mark(document->places);
	const char *key;
	size_t index;
	json_t *member;

	json_object_foreach (value, key, member) {
		int own = line_or(json_object_get(lines, key), line);

		places_add_member(document->places, key, own);
		place_value(document, member, own);
	}
	json_array_foreach (value, index, member) {
		int own = line_or(json_array_get(lines, index), line);

		places_add_member(document->places, NULL, own);
		place_value(document, member, own);
	}
	places_add_collection(document->places, value, line, start);
}

void
syntax_place_built(struct assay_document *document)
{
	document->places = places_new();
	place_value(document, document->root, document->line);
}
