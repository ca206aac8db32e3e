#include "label-index.h"

#include "policy.h"

#include <string.h>

/* A key of the index is "SCOPE KEY=VALUE", or "SCOPE KEY" for the things in which that label's
 * value is not known. The second stands for every label of a namespace that was not supplied. */
#define UNKNOWN_SPACE "1"

char *
label_index_key(enum scope scope, const char *key, const char *value)
{
	return g_strdup_printf("%d %s%s%s", scope, key, value ? "=" : "", value ?: "");
}

void
label_index_add_key(GPtrArray *keys, const struct labelled *thing, enum scope scope,
		    const char *key)
{
	const char *value;

	if (labelled_find(thing, scope, key, &value) != NO)
		g_ptr_array_add(keys, label_index_key(scope, key, value));
}

void
label_index_add_space_keys(GPtrArray *keys, const struct labelled *thing)
{
	const char *key;
	json_t *unused;

	label_index_add_key(keys, thing, OF_SPACE, NAME_KEY);
	if (thing->space != NULL && thing->space_labels == NULL)
		g_ptr_array_add(keys, g_strdup(UNKNOWN_SPACE));
	json_object_foreach ((json_t *)thing->space_labels, key, unused)
		if (strcmp(key, NAME_KEY) != 0)
			label_index_add_key(keys, thing, OF_SPACE, key);
}

GHashTable *
label_index_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_ptr_array_unref);
}

void
label_index_file(GHashTable *index, void *thing, const GPtrArray *keys)
{
	each_of (const char, key, keys) {
		GPtrArray *filed = g_hash_table_lookup(index, key);

		if (filed == NULL)
			g_hash_table_insert(index, g_strdup(key), filed = g_ptr_array_new());
		g_ptr_array_add(filed, thing);
	}
}

const GPtrArray *
label_index_under(GHashTable *index, const char *key)
{
	static const GPtrArray none = { 0 };

	return g_hash_table_lookup(index, key) ?: &none;
}

struct narrowing {
	GHashTable *index;
	GPtrArray *keys; /* the best so far */
	size_t count;
};

static void
try_test(const selector *test, void *state)
{
	struct narrowing *best = state;
	bool of_name = strcmp(test->key, NAME_KEY) == 0;

	if (test->test != TEST_IN || (test->scope == OF_ACCOUNT && !of_name))
		return;

	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	size_t count = 0;

	g_ptr_array_add(keys, label_index_key(test->scope, test->key, NULL));
	if (test->scope == OF_SPACE && !of_name)
		g_ptr_array_add(keys, g_strdup(UNKNOWN_SPACE));
	assay_json_each (value, test->values)
		g_ptr_array_add(keys,
				label_index_key(test->scope, test->key, json_string_value(value)));
	each_of (const char, key, keys)
		count += label_index_under(best->index, key)->len;
	if (count >= best->count)
		return;
	g_clear_pointer(&best->keys, g_ptr_array_unref);
	best->keys = g_steal_pointer(&keys);
	best->count = count;
}

void
label_index_narrow(GHashTable *index, const selector *chosen, const char *space, GPtrArray *keys)
{
	g_autoptr(selector) within = space ? selector_equals(OF_SPACE, NAME_KEY, space) : NULL;
	struct narrowing best = { index, NULL, label_index_under(index, KEY_EVERY)->len };

	if (within != NULL)
		try_test(within, &best);
	selector_visit_required(chosen, try_test, &best);
	if (best.keys != NULL)
		g_ptr_array_extend_and_steal(keys, best.keys);
	else
		g_ptr_array_add(keys, g_strdup(KEY_EVERY));
}
