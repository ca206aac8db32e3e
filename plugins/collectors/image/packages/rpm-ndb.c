/* rpm's own database format: pages of slots, each pointing to a blob. It is little-endian. */
#include "rpm.h"

#define PAGE 4096
#define FIRST_SLOT 32
#define BLOCK 16 /* the size of a slot and of a blob's head, and the unit of offsets */

static guint64
word(const char *bytes, size_t index)
{
	return bytes_number(bytes + 4 * index, 4, false);
}

/* The blob of a slot that is in use, or NULL if that is not where the slot says. */
static const char *
find_blob(const struct content *content, const char *slot)
{
	guint64 offset = word(slot, 2) * BLOCK;

	if (offset + BLOCK > content->length)
		return NULL;

	const char *blob = content->bytes + offset;

	return memcmp(blob, "BlbS", 4) == 0 && word(blob, 1) == word(slot, 1) &&
			       offset + BLOCK + word(blob, 3) <= content->length
		       ? blob
		       : NULL;
}

bool
rpm_ndb_parse(const struct content *content, GString *facts, GError **error)
{
	guint64 end = content->length < FIRST_SLOT ? 0 : word(content->bytes, 3) * PAGE;
	guint64 total = 0;

	if (end == 0 || end > content->length || word(content->bytes, 1) != 0)
		return assay_fail(error, "the database is cut short, or of an unknown version");
	for (size_t offset = FIRST_SLOT; offset < end; offset += BLOCK) {
		const char *slot = content->bytes + offset;
		bool sound = memcmp(slot, "Slot", 4) == 0;

		if (sound && word(slot, 2) == 0)
			continue;

		const char *blob = sound ? find_blob(content, slot) : NULL;

		total += blob ? word(blob, 3) : 0;
		if (blob == NULL || total > content->length)
			return assay_fail(error, "the slot at byte %zu is damaged", offset);
		if (!rpm_header_parse(blob + BLOCK, word(blob, 3), facts, error))
			return false;
	}
	return true;
}
