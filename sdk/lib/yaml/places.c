/* Where the values of a document are. Text and flags are shared between places, so a place is
 * always named by the mapping or list that holds it. */
#include <lib/yaml/syntax.h>

#include <string.h>

struct member {
	const char *key; /* Jansson's own copy; NULL in a list */
	int line;
};

struct collection {
	int line;
	guint first, count; /* among the members */
	guint latest;	    /* readers mostly ask in order, so a search starts here */

	/* How the root of the document numbered "visit" leads to it. */
	guint visit;
	const json_t *parent;
	const char *key;
	size_t index;
};

struct assay_document_places {
	GHashTable *positions; /* by value: 1 more than its index among the collections */
	GArray *collections;
	GArray *members;
	GArray *open; /* the members of collections that have not ended yet */
	guint visit;
};

struct assay_document_places *
places_new(void)
{
	struct assay_document_places places = {
		g_hash_table_new(NULL, NULL),
		g_array_new(FALSE, FALSE, sizeof(struct collection)),
		g_array_new(FALSE, FALSE, sizeof(struct member)),
		g_array_new(FALSE, FALSE, sizeof(struct member)),
	};

	return g_memdup2(&places, sizeof places);
}

void
places_free(struct assay_document_places *places)
{
	g_hash_table_unref(places->positions);
	g_array_unref(places->collections);
	g_array_unref(places->members);
	g_array_unref(places->open);
	g_free(places);
}

struct places_mark
places_mark(const struct assay_document_places *places)
{
	return (struct places_mark){ places->collections->len, places->members->len,
				     places->open->len };
}

void
places_forget(struct assay_document_places *places, struct places_mark since)
{
	g_array_set_size(places->collections, since.collections);
	g_array_set_size(places->members, since.members);
	g_array_set_size(places->open, since.open);
}

void
places_add_member(struct assay_document_places *places, const char *key, int line)
{
	g_array_append_vals(places->open, &(struct member){ key, line }, 1);
}

void
places_add_collection(struct assay_document_places *places, const json_t *value, int line,
		      struct places_mark start)
{
	struct collection collection = { line, places->members->len,
					 places->open->len - start.open };

	if (collection.count > 0)
		g_array_append_vals(places->members,
				    &g_array_index(places->open, struct member, start.open),
				    collection.count);
	g_array_set_size(places->open, start.open);
	g_array_append_val(places->collections, collection);
	g_hash_table_insert(places->positions, (void *)value,
			    GUINT_TO_POINTER(places->collections->len));
}

static struct collection *
collection_of(const struct assay_document_places *places, const json_t *value)
{
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(places->positions, value));

	if (position == 0 || position > places->collections->len ||
	    !(json_is_object(value) || json_is_array(value)))
		return NULL;
	return &g_array_index(places->collections, struct collection, position - 1);
}

int
places_key_line(const struct assay_document_places *places, const json_t *mapping, const char *key)
{
	struct collection *collection = collection_of(places, mapping);

	for (guint i = 0; collection && i < collection->count; i++) {
		guint at = (collection->latest + i) % collection->count;
		const struct member *member =
			&g_array_index(places->members, struct member, collection->first + at);

		if (g_strcmp0(member->key, key) == 0) {
			collection->latest = at;
			return member->line;
		}
	}
	return 0;
}

static struct assay_document_places *
places_of(struct assay_document *document)
{
	if (document->places == NULL)
		(document->json ? syntax_place_json : syntax_place_built)(document);
	return document->places;
}

int
assay_document_line(struct assay_document *document, const json_t *value)
{
	const struct collection *collection =
		value == document->root ? NULL : collection_of(places_of(document), value);

	return collection ? collection->line : document->line;
}

int
assay_document_key_line(struct assay_document *document, const json_t *mapping, const char *key)
{
	int line = places_key_line(places_of(document), mapping, key);

	return line ? line : assay_document_line(document, mapping);
}

int
assay_document_item_line(struct assay_document *document, const json_t *list, size_t index)
{
	const struct assay_document_places *places = places_of(document);
	const struct collection *collection = collection_of(places, list);

	if (collection == NULL || index >= collection->count)
		return assay_document_line(document, list);
	return g_array_index(places->members, struct member, collection->first + index).line;
}

/* A value that aliases share is reached by its first path. */
static void
link_parents(struct assay_document_places *places, json_t *value, const json_t *parent,
	     const char *key, size_t index)
{
	if (!json_is_object(value) && !json_is_array(value))
		return;

	struct collection *collection = collection_of(places, value);
	json_t *member;

	if (collection == NULL || collection->visit == places->visit)
		return;
	collection->visit = places->visit;
	collection->parent = parent;
	collection->key = key;
	collection->index = index;
	json_object_foreach (value, key, member)
		link_parents(places, member, value, key, 0);
	json_array_foreach (value, index, member)
		link_parents(places, member, value, NULL, index);
}

void
assay_document_append_path(struct assay_document *document, const json_t *value, GString *path)
{
	struct assay_document_places *places = places_of(document);

	if (!document->linked) {
		document->linked = true;
		places->visit++;
		link_parents(places, document->root, NULL, NULL, 0);
	}

	const struct collection *collection = collection_of(places, value);
	size_t start = path->len;

	if (collection == NULL || collection->visit != places->visit || !collection->parent)
		return;
	assay_document_append_path(document, collection->parent, path);
	if (collection->key == NULL) {
		g_string_append_printf(path, "[%zu]", collection->index);
		return;
	}
	if (path->len > start)
		g_string_append_c(path, '.');
	g_string_append(path, collection->key);
}
