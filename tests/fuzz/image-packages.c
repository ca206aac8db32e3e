/* One file, under each name that has a reader. Its index must not depend on how it arrives. */
#include <collectors/image/inspect.h>
#include <collectors/image/packages/rpm.h>
#include <collectors/image/redact.h>

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const paths[] = {
	"/lib/dpkg/status",
	"/lib/dpkg/status.d/a.md5sums",
	"/lib/dpkg/info/a.list",
	"/lib/dpkg/diversions",
	"/lib/apk/db/installed",
	"/rpm/Packages",
	"/a.dist-info/METADATA",
	"/a.dist-info/RECORD",
	"/package.json",
	"/conda-meta/a.json",
	"/specifications/a.gemspec",
	"/a-1.jar",
	"/etc/os-release",
	"/etc/passwd",
	"/.env",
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

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *bytes = (const char *)data;
	struct layer *whole = inspect("/a", bytes, size, size);
	struct layer *cut = inspect("/a", bytes, size, 1 + size % 61);
	g_autoptr(GString) facts = g_string_new(NULL);
	g_autofree char *text = g_strndup(bytes, size);

	g_assert(whole->pool->len == cut->pool->len &&
		 memcmp(whole->pool->data, cut->pool->data, cut->pool->len) == 0);
	layer_free(whole);
	layer_free(cut);
	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
		layer_free(inspect(paths[i], bytes, size, size));
	rpm_header_parse(bytes, size, facts, NULL);
	g_free(redact_history(text, NULL));
	return 0;
}
