#include "pattern.h"

static GRegex *
compiled(const char *pattern)
{
	static GHashTable *cache;

	if (cache == NULL)
		cache = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_contains(cache, pattern))
		g_hash_table_insert(cache, (char *)pattern,
				    g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
	return g_hash_table_lookup(cache, pattern);
}

bool
text_fits(const char *pattern, const char *text)
{
	return text != NULL && g_regex_match(compiled(pattern), text, 0, NULL);
}

char **
text_groups(const char *pattern, const char *text)
{
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(compiled(pattern), text, 0, &match) ? g_match_info_fetch_all(match)
								 : NULL;
}

bool
text_is_url(const char *text)
{
	return text_fits("^[a-zA-Z][a-zA-Z0-9+]*://", text);
}
