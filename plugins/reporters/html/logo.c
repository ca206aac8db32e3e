/* SVG is not taken, since it can hold scripts and links. The file is not decoded: only its header
 * is read, so that a small file cannot ask the reader's browser for a vast picture. */
#include "logo.h"

#include <string.h>

#define MOST_PIXELS 4096

struct size {
	guint32 width;
	guint32 height;
};

static guint32
big_endian(const guint8 *bytes, size_t count)
{
	guint32 number = 0;

	while (count-- > 0)
		number = number << 8 | *bytes++;
	return number;
}

/* A PNG file has its signature, the chunk IHDR first, and the chunk IEND last. */
static bool
measure_png(const guint8 *bytes, size_t length, struct size *size)
{
	static const char start[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
	size_t at = sizeof start - 1;

	if (length < at + 8 || memcmp(bytes, start, at) != 0)
		return false;
	*size = (struct size){ big_endian(bytes + at, 4), big_endian(bytes + at + 4, 4) };
	return memmem(bytes, length, "\0\0\0\0IEND", 8) != NULL;
}

/* A JPEG file is a series of segments, each with a marker and a length. The frame's header, whose
 * marker is C0 to C2 in the kinds that browsers show, has the size. D9 ends the file. */
static bool
measure_jpeg(const guint8 *bytes, size_t length, struct size *size)
{
	if (length < 2 || big_endian(bytes, 2) != 0xffd8)
		return false;
	for (size_t at = 2; at + 9 <= length && bytes[at] == 0xff;) {
		guint8 marker = bytes[at + 1];

		if (marker >= 0xc0 && marker <= 0xc2) {
			*size = (struct size){ big_endian(bytes + at + 7, 2),
					       big_endian(bytes + at + 5, 2) };
			return memmem(bytes + at, length - at, "\xff\xd9", 2) != NULL;
		}
		at += marker == 0xff ? 1 : 2 + big_endian(bytes + at + 2, 2);
	}
	return false;
}

char *
logo_address(GBytes *file, const char *path, GError **error)
{
	struct size size;
	gsize length;
	const guint8 *bytes = g_bytes_get_data(file, &length);
	const char *type = measure_png(bytes, length, &size)	? "png"
			   : measure_jpeg(bytes, length, &size) ? "jpeg"
								: NULL;

	if (type == NULL) {
		assay_fail(error, "the logo %s is not a complete PNG or JPEG file; save it as one",
			   path);
		return NULL;
	}
	if (MIN(size.width, size.height) == 0 || MAX(size.width, size.height) > MOST_PIXELS) {
		assay_fail(error, "the logo %s is %u by %u pixels; give one of 1 to %d each way",
			   path, size.width, size.height, MOST_PIXELS);
		return NULL;
	}

	g_autofree char *encoded = g_base64_encode(bytes, length);

	return g_strdup_printf("data:image/%s;base64,%s", type, encoded);
}
