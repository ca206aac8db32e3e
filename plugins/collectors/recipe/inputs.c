#include "inputs.h"

#include "mask.h"
#include "words.h"

#include <assay/digest.h>

#include <string.h>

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

json_t *
inputs_add(struct inputs *inputs, const char *kind, const char *name)
{
	g_autofree char *masked = mask_text(name);
	json_t *input = json_pack("{s:s}", "kind", kind);
	const char *argument;
	json_t *unused;

	assay_json_set(input, "name", masked);
	json_object_set_new(input, "pinned", json_false());
	assay_json_set(input, "via", inputs->via);
	*inputs->budget -= 2 * words_cost(inputs->arguments);
	json_object_foreach (*inputs->budget < 0 ? NULL : inputs->arguments, argument, unused)
		assay_json_append(assay_json_ensure(input, "overridable", json_array), argument);
	json_array_append_new(inputs->found, input);
	return input;
}

void
input_pin(json_t *input, const char *how)
{
	json_object_set_new(input, "pinned", json_true());
	assay_json_set(input, "pin", how);
}

void
input_pin_checksum(json_t *input, const char *checksum)
{
	g_autofree char *digest = assay_digest_normal(checksum);

	if (!text_fits("(?i)^(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$",
		       checksum))
		return;
	input_pin(input, "checksum");
	assay_json_set(input, "digest", digest);
}

void
input_set_revision(json_t *input, const char *revision)
{
	json_object_set_new(input, "pinned", json_false());
	json_object_del(input, "pin");
	assay_json_set(input, "version", revision);
	if (text_fits("(?i)^([0-9a-f]{40}|[0-9a-f]{64})$", revision))
		input_pin(input, "commit");
}

json_t *
inputs_add_image(struct inputs *inputs, const char *reference)
{
	json_t *input = inputs_add(inputs, "image", reference);
	const char *at = strrchr(reference, '@');

	if (at != NULL)
		input_pin_checksum(input, at + 1);
	if (assay_json_true(input, "pinned"))
		input_pin(input, "digest");
	else if (!words_known(reference))
		inputs_doubt(inputs, "the image %s, whose variables have no value in \"args\"",
			     assay_json_string(input, "name"));
	return input;
}

json_t *
inputs_add_repository(struct inputs *inputs, const char *url, const char *revision)
{
	json_t *input = inputs_add(inputs, "repository", url);

	input_set_revision(input, revision);
	return input;
}

void
inputs_doubt(struct inputs *inputs, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *masked = mask_text(text);
	g_autofree char *valid = g_utf8_make_valid(masked, -1);

	json_object_set_new(inputs->doubts, valid, json_true());
}
