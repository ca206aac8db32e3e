#include "keys.h"

#include <string.h>

#define LONGEST_KEY 63

struct keys {
	GHashTable *known;
	GHashTable *found;
	guint64 lengths[256]; /* by a known key's last letter, a bit for its length */
};

struct keys *
keys_new(void)
{
	struct keys *keys = g_new0(struct keys, 1);

	keys->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	keys->found = g_hash_table_new(g_str_hash, g_str_equal);
	for (const struct format *const *format = all_formats; *format; format++) {
		g_autofree char *all =
			(*format)->keys ? g_strjoinv(" ", (char **)(*format)->keys) : g_strdup("");
		g_auto(GStrv) words = g_strsplit(all, " ", -1);

		for (char **word = words; *word; word++) {
			const char *key = *word + (**word == '^');
			size_t length = strlen(key);

			g_assert(length > 0 && length < LONGEST_KEY);
			keys->lengths[(guchar)key[length - 1]] |= (guint64)1 << length;
			g_hash_table_add(keys->known, g_strdup(*word));
		}
	}
	return keys;
}

void
keys_free(struct keys *keys)
{
	g_hash_table_unref(keys->found);
	g_hash_table_unref(keys->known);
	g_free(keys);
}

static void
note_word(struct keys *keys, const char *word)
{
	char *known = g_hash_table_lookup(keys->known, word);

	if (known != NULL)
		g_hash_table_add(keys->found, known);
}

static void
note_key(struct keys *keys, const char *text, const char *end)
{
	while (end > text &&
	       (end[-1] == '"' || end[-1] == ' ' || end[-1] == '\'' || end[-1] == '\t'))
		end--;
	if (end == text || keys->lengths[(guchar)end[-1]] == 0)
		return;

	const char *start = end;

	while (start > text && (g_ascii_isalnum(start[-1]) || start[-1] == '_' || start[-1] == '-'))
		start--;

	size_t length = (size_t)(end - start);
	char word[LONGEST_KEY + 1];

	if (length >= LONGEST_KEY || !(keys->lengths[(guchar)end[-1]] >> length & 1))
		return;
	word[0] = '^';
	memcpy(word + 1, start, length);
	word[length + 1] = '\0';
	note_word(keys, word + 1);
	start -= start > text && strchr("\"'", start[-1]) != NULL;
	if (start == text || start[-1] == '\n')
		note_word(keys, word);
}

void
keys_scan(struct keys *keys, const char *text)
{
	g_hash_table_remove_all(keys->found);
	for (const char *at = text; (at = strpbrk(at, ":={]")) != NULL; at++)
		note_key(keys, text, at);
}

static bool
has_all(const struct keys *keys, const char *set)
{
	char word[LONGEST_KEY + 1];

	for (size_t length; *set; set += length + (set[length] == ' ')) {
		length = strcspn(set, " ");
		g_strlcpy(word, set, length + 1);
		if (!g_hash_table_contains(keys->found, word))
			return false;
	}
	return true;
}

bool
keys_suggest(const struct keys *keys, const struct format *format)
{
	if (g_hash_table_size(keys->found) == 0)
		return false;
	for (const char *const *set = format->keys; set && *set; set++)
		if (has_all(keys, *set))
			return true;
	return false;
}
