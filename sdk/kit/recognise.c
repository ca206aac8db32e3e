#include <assay/file.h>
#include <assay/recognise.h>
#include <assay/text.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

void
assay_propose(assay_step *step, json_t *settings, const json_t *covers)
{
	assay_emit(step, "recognised",
		   json_pack("{s:o,s:O}", "settings", settings, "covers", covers), NULL, 0);
}

void
assay_pass_over(assay_step *step, const char *path, const char *reason)
{
	assay_unexamined(step, NULL, path, "%s", reason);
}

char *
assay_file_head(const char *path, size_t limit, GError **error)
{
	assay_autofd int fd = assay_file_open(path, error);

	if (fd < 0)
		return NULL;

	g_autofree char *bytes = g_malloc(limit + 1);
	ssize_t length = TEMP_FAILURE_RETRY(read(fd, bytes, limit));

	if (length < 0) {
		assay_fail(error, "%s: %s", path, g_strerror(errno));
		return NULL;
	}
	bytes[length] = '\0';

	/* Most files are plain, and a review may look at tens of thousands. */
	unsigned char high = 0;

	for (ssize_t i = 0; i < length; i++)
		high |= (unsigned char)bytes[i];
	if (high < 0x80 && strlen(bytes) == (size_t)length)
		return g_steal_pointer(&bytes);
	return assay_text_decode(bytes, (size_t)length, path, ASSAY_TEXT_LEGACY, NULL)
		       ?: g_utf8_make_valid(bytes, length);
}
