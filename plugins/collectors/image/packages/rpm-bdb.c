/* A Berkeley DB hash file, in the byte order of the machine that wrote it. Its pages hold pairs of
 * items, a key and a value; a long value lies in a chain of overflow pages. */
#include "rpm.h"

#define HASH_MAGIC 0x061561
#define SMALLEST_PAGE 512

enum { /* offsets in the first page, then in any page, then in an item */
	AT_MAGIC = 12,
	AT_PAGE_SIZE = 20,
	AT_LAST_PAGE = 32,
	AT_NEXT_PAGE = 16,
	AT_ITEM_COUNT = 20,
	AT_USED_BYTES = 22,
	AT_PAGE_TYPE = 25,
	AT_BODY = 26,
	AT_FIRST_OVERFLOW = 4,
};

enum {
	PAGE_OLD_HASH = 2,
	PAGE_OVERFLOW = 7,
	PAGE_HASH = 13,
	ITEM_INLINE = 1,
	ITEM_OVERFLOW = 3,
};

struct database {
	const char *bytes;
	bool big_endian;
	size_t page_size;
	size_t pages;
	size_t overflows; /* followed so far; more than there are pages means a loop */
};

static size_t
number(const struct database *database, const char *bytes, size_t width)
{
	return bytes_number(bytes, width, database->big_endian);
}

static bool
read_overflow(struct database *database, size_t next, GString *value)
{
	while (next != 0) {
		if (next >= database->pages || ++database->overflows > database->pages)
			return false;

		const char *page = database->bytes + next * database->page_size;
		size_t used = number(database, page + AT_USED_BYTES, 2);

		if (page[AT_PAGE_TYPE] != PAGE_OVERFLOW || used > database->page_size - AT_BODY)
			return false;
		g_string_append_len(value, page + AT_BODY, (gssize)used);
		next = number(database, page + AT_NEXT_PAGE, 4);
	}
	return true;
}

static bool
read_value(struct database *database, const char *item, size_t length, GString *value)
{
	g_string_truncate(value, 0);
	if (*item == ITEM_INLINE)
		return g_string_append_len(value, item + 1, (gssize)length - 1) != NULL;
	return *item == ITEM_OVERFLOW && length >= AT_FIRST_OVERFLOW + 4 &&
	       read_overflow(database, number(database, item + AT_FIRST_OVERFLOW, 4), value);
}

/* Items fill a page from its end, so each stops where the one before it starts. */
static bool
read_page(struct database *database, const char *page, GString *facts, GError **error)
{
	g_autoptr(GString) value = g_string_new(NULL);
	size_t count = number(database, page + AT_ITEM_COUNT, 2), end = database->page_size;

	if (count % 2 != 0 || AT_BODY + 2 * count > end)
		return assay_fail(error, "a page's index is damaged");
	for (size_t i = 0; i < count; i += 2) {
		size_t key = number(database, page + AT_BODY + 2 * i, 2);
		size_t item = number(database, page + AT_BODY + 2 * i + 2, 2);

		if (item >= key || key + 5 > end ||
		    !read_value(database, page + item, key - item, value))
			return assay_fail(error, "a record is damaged");
		/* Record 0 is a counter. */
		if (number(database, page + key + 1, 4) != 0 &&
		    !rpm_header_parse(value->str, value->len, facts, error))
			return false;
		end = item;
	}
	return true;
}

bool
rpm_bdb_parse(const struct content *content, GString *facts, GError **error)
{
	struct database database = { .bytes = content->bytes };

	if (content->length >= SMALLEST_PAGE)
		database.big_endian = number(&database, database.bytes + AT_MAGIC, 4) != HASH_MAGIC;
	if (content->length < SMALLEST_PAGE ||
	    number(&database, database.bytes + AT_MAGIC, 4) != HASH_MAGIC)
		return assay_fail(error, "it is not an SQLite, NDB or Berkeley DB database");
	database.page_size = number(&database, database.bytes + AT_PAGE_SIZE, 4);
	database.pages = number(&database, database.bytes + AT_LAST_PAGE, 4) + 1;
	if (database.page_size < SMALLEST_PAGE ||
	    database.pages > content->length / database.page_size)
		return assay_fail(error, "the database is cut short");
	for (size_t i = 1; i < database.pages; i++) {
		const char *page = database.bytes + i * database.page_size;

		if ((page[AT_PAGE_TYPE] == PAGE_HASH || page[AT_PAGE_TYPE] == PAGE_OLD_HASH) &&
		    !read_page(&database, page, facts, error))
			return false;
	}
	return true;
}
