/* One file, given to each reader of text or to each reader of binary files. */
#include <collectors/image/inspect.h>
#include <collectors/image/packages/rpm.h>
#include <common/redact/redact.h>

#include <stdint.h>

#define HISTORY_SIZE 2048

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const text_paths[] = {
	"/lib/dpkg/status",	 "/lib/dpkg/status.d/a.md5sums",
	"/lib/dpkg/info/a.list", "/lib/dpkg/diversions",
	"/lib/apk/db/installed", "/a.dist-info/METADATA",
	"/a.dist-info/RECORD",	 "/package.json",
	"/conda-meta/a.json",	 "/specifications/a.gemspec",
	"/etc/os-release",	 "/etc/passwd",
};

static struct layer *
inspect(const char *path, const char *bytes, size_t size, size_t piece)
{
	g_autoptr(inspector) files = inspector_new();
	struct layer *layer = layer_new();
	struct entry entry = { 0 };

	inspector_begin(files, path, size);
	for (size_t at = 0; at < size; at += piece)
		inspector_feed(files, bytes + at, MIN(piece, size - at));
	inspector_end(files, layer, &entry);
	return layer;
}

/* What is found in a program, or of a key, must not depend on the pieces in which it arrives. */
static void
compare_pieces(const char *bytes, size_t size)
{
	struct layer *whole = inspect("/a", bytes, size, size);
	struct layer *cut = inspect("/a", bytes, size, 1 + size % 509);

	g_assert(whole->pool->len == cut->pool->len &&
		 memcmp(whole->pool->data, cut->pool->data, cut->pool->len) == 0);
	layer_free(whole);
	layer_free(cut);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *bytes = (const char *)data;
	g_autoptr(GString) facts = g_string_new(NULL);
	g_autofree char *history = g_strndup(bytes, MIN(size, HISTORY_SIZE));

	compare_pieces(bytes, size);
	if (memchr(bytes, '\0', size) != NULL) {
		layer_free(inspect("/rpm/Packages", bytes, size, size));
		layer_free(inspect("/a-1.jar", bytes, size, size));
		rpm_header_parse(bytes, size, facts, NULL);
		return 0;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(text_paths); i++)
		layer_free(inspect(text_paths[i], bytes, size, size));
	g_free(redact_history(history, NULL));
	return 0;
}
