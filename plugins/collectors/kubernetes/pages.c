#include "pages.h"

#include <assay/file.h>

#include <string.h>

#define PAGE_LIMIT 100000
#define LIST_LIMIT_MIB 2048
#define PAGED_ATTEMPTS 2

static void
page_free(void *data)
{
	struct page *page = data;

	g_free(page->sha256);
	g_string_free(page->text, TRUE);
	g_free(page);
}

/* The items of a built-in kind's list do not say what they are. What kubectl last applied repeats
 * the resource, with any credential in it, as one text. */
static void
append_item(GString *text, json_t *item, const struct pages_request *request)
{
	json_t *metadata = json_object_get(item, "metadata");

	assay_json_set(item, "apiVersion", request->version);
	assay_json_set(item, "kind", request->kind);
	json_object_del(metadata, "managedFields");
	json_object_del(json_object_get(metadata, "annotations"),
			"kubectl.kubernetes.io/last-applied-configuration");

	g_autofree char *line = assay_json_dump(item, 0);

	g_string_append(text, line);
}

static bool
is_list(const json_t *answer, const char *kind)
{
	const json_t *items = json_object_get(answer, "items");
	const json_t *next = assay_json_at(answer, "/metadata/continue");

	assay_json_each (item, items)
		if (assay_json_string_at(item, "/metadata/name") == NULL ||
		    strcmp(assay_json_string_or(item, "kind", kind), kind) != 0)
			return false;
	return (json_is_array(items) || json_is_null(items)) &&
	       (next == NULL || json_is_null(next) || json_is_string(next));
}

/* Replaces *token with that of the next page, which is "" after the last. */
static struct page *
fetch_page(api_client *api, const struct pages_request *request, char **token, GError **error)
{
	g_autofree char *escaped = g_uri_escape_string(*token, NULL, FALSE);
	g_autofree char *query = g_strdup_printf("limit=%" G_GINT64_FORMAT "%s%s", request->size,
						 *escaped ? "&continue=" : "", escaped);
	g_autofree char *kind = g_strconcat(request->kind, "List", NULL);
	g_autofree char *sha256 = NULL;
	json_auto_t *answer = api_get(api, request->path, query, kind, &sha256, error);

	if (answer == NULL)
		return NULL;
	if (!is_list(answer, request->kind)) {
		g_set_error(error, API_ERROR, API_ERROR_MALFORMED,
			    "the answer for %s is not a whole %s; check that no proxy alters it",
			    request->path, kind);
		return NULL;
	}

	struct page page = { g_steal_pointer(&sha256),
			     g_string_new("{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[") };

	assay_json_each (item, json_object_get(answer, "items"))
		append_item(g_string_append(page.text, page.count++ ? ",\n" : ""), item, request);
	g_string_append(page.text, "]}\n");
	g_free(*token);
	*token = g_strdup(assay_json_string_at(answer, "/metadata/continue") ?: "");
	return g_memdup2(&page, sizeof page);
}

static bool
fetch_all(api_client *api, const struct pages_request *request, GPtrArray *pages, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *token = g_strdup("");
	size_t size = 0;

	g_ptr_array_set_size(pages, 0);
	while (g_hash_table_add(seen, g_strdup(token)) && pages->len < PAGE_LIMIT &&
	       size <= LIST_LIMIT_MIB * ASSAY_MIB) {
		struct page *page = fetch_page(api, request, &token, error);

		if (page == NULL)
			return false;
		g_ptr_array_add(pages, page);
		size += page->text->len + strlen(token);
		if (*token == '\0')
			return true;
	}
	g_set_error(error, API_ERROR, API_ERROR_MALFORMED,
		    "the pages of %s form a loop, or past the limit of %d pages or %d MiB; "
		    "name fewer \"namespaces\"",
		    request->path, PAGE_LIMIT, LIST_LIMIT_MIB);
	return false;
}

/* An expired token comes with another that goes on from the same name, but at a later moment, and
 * so can miss a resource. The list starts again instead, and in the end without pages. */
GPtrArray *
pages_fetch(api_client *api, const struct pages_request *request, GError **error)
{
	GPtrArray *pages = g_ptr_array_new_with_free_func(page_free);
	struct pages_request whole = *request;

	for (int attempt = 0; attempt < PAGED_ATTEMPTS; attempt++) {
		if (fetch_all(api, request, pages, error) || (*error)->code != API_ERROR_EXPIRED)
			return pages;
		g_clear_error(error);
	}
	whole.size = 0;
	fetch_all(api, &whole, pages, error);
	return pages;
}
