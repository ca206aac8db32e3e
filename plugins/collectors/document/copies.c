#include "copies.h"

#include <assay/kit.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define EXTENSION_LIMIT 10

char *
copies_digest(const char *path)
{
	/* A name that is not UTF-8 reaches a plugin escaped. */
	g_autofree char *raw = assay_text_unescape(path);
	char *digest = assay_sha256_file(g_file_test(path, G_FILE_TEST_EXISTS) ? path : raw, NULL);

	return digest ? digest : g_strdup("unread");
}

/* Named by content, two documents cannot collide. The extension lets a reader open the copy. */
static char *
name_of(const char *path, const char *digest)
{
	const char *dot = strrchr(path, '.');
	size_t length = dot ? strspn(dot + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS) : 0;
	bool plain = length > 0 && length <= EXTENSION_LIMIT && dot[length + 1] == '\0';
	g_autofree char *extension = g_ascii_strdown(plain ? dot : "", -1);

	return g_strconcat(digest, extension, NULL);
}

/* Returns what went wrong, or NULL. */
static const char *
pour(int from, int to, const char *digest)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guchar block[65536];
	ssize_t count;

	for (off_t at = 0; (count = pread(from, block, sizeof block, at)) > 0; at += count) {
		g_checksum_update(checksum, block, count);
		if (!assay_fd_write(to, block, (size_t)count))
			return g_strerror(errno);
	}
	if (count < 0)
		return g_strerror(errno);
	return strcmp(g_checksum_get_string(checksum), digest) ? "it changed while it was read"
							       : NULL;
}

const char *
copies_keep(assay_step *step, json_t *kept, int fd, const char *path, const char *digest)
{
	g_autofree char *name = name_of(path, digest);

	if (json_object_get(kept, name) != NULL)
		return assay_json_string(kept, name);
	json_object_set_new(kept, name, json_null());

	assay_autofd int copy = step->host->open_output(step->host, name);

	if (copy < 0)
		return NULL;

	const char *problem = pour(fd, copy, digest);

	if (problem != NULL) {
		assay_step_fail(step, "cannot copy %s: %s", path, problem);
		return NULL;
	}
	json_object_set_new(
		kept, name,
		assay_json_format("files/%s/%s", assay_json_string(step->context, "step"), name));
	return assay_json_string(kept, name);
}
