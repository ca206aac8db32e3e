/* rpm's headers: two counts, an index of tags and the data to which it points, all big-endian. */
#include "rpm.h"

#define COUNTS_SIZE 8
#define TAG_SIZE 16
#define ALGORITHM_SHA256 8

enum {
	TAG_NAME = 1000,
	TAG_VERSION = 1001,
	TAG_RELEASE = 1002,
	TAG_EPOCH = 1003,
	TAG_ARCH = 1022,
	TAG_FILE_DIGESTS = 1035,
	TAG_SOURCE = 1044,
	TAG_FOLDER_INDEXES = 1116,
	TAG_BASE_NAMES = 1117,
	TAG_FOLDER_NAMES = 1118,
	TAG_DIGEST_ALGORITHM = 5011,
};

struct header {
	const char *index;
	size_t tags;
	const char *data;
	size_t length;
};

static size_t
word(const char *bytes, size_t index)
{
	return bytes_number(bytes + 4 * index, 4, true);
}

/* A tag's data, the number of its items, and the room that is left for them. */
static const char *
find_tag(const struct header *header, size_t tag, size_t *count, size_t *room)
{
	for (size_t i = 0; i < header->tags; i++) {
		const char *entry = header->index + i * TAG_SIZE;

		if (word(entry, 0) == tag && word(entry, 2) < header->length) {
			*count = word(entry, 3);
			*room = header->length - word(entry, 2);
			return header->data + word(entry, 2);
		}
	}
	*count = *room = 0;
	return NULL;
}

static const char *
find_string(const struct header *header, size_t tag)
{
	size_t count, room;
	const char *text = find_tag(header, tag, &count, &room);

	return text != NULL && memchr(text, '\0', room) != NULL ? text : NULL;
}

static GPtrArray *
find_strings(const struct header *header, size_t tag)
{
	GPtrArray *strings = g_ptr_array_new();
	size_t count, room;
	const char *text = find_tag(header, tag, &count, &room);

	for (const char *end; strings->len < count && (end = memchr(text, '\0', room));) {
		g_ptr_array_add(strings, (char *)text);
		room -= (size_t)(end + 1 - text);
		text = end + 1;
	}
	return strings;
}

static const char *
find_words(const struct header *header, size_t tag, size_t *count)
{
	size_t room;
	const char *words = find_tag(header, tag, count, &room);

	*count = MIN(*count, room / 4);
	return words;
}

static size_t
find_word(const struct header *header, size_t tag)
{
	size_t count;
	const char *words = find_words(header, tag, &count);

	return count > 0 ? word(words, 0) : 0;
}

static bool
add_files(const struct header *header, GString *facts)
{
	g_autoptr(GPtrArray) names = find_strings(header, TAG_BASE_NAMES);
	g_autoptr(GPtrArray) folders = find_strings(header, TAG_FOLDER_NAMES);
	g_autoptr(GPtrArray) digests = find_strings(header, TAG_FILE_DIGESTS);
	bool comparable = find_word(header, TAG_DIGEST_ALGORITHM) == ALGORITHM_SHA256 &&
			  digests->len == names->len;
	size_t count;
	const char *indexes = find_words(header, TAG_FOLDER_INDEXES, &count);

	for (size_t i = 0; i < names->len && facts->len <= FACTS_LIMIT; i++) {
		if (i >= count || word(indexes, i) >= folders->len)
			return false;

		g_autofree char *path =
			g_strconcat(folders->pdata[word(indexes, i)], names->pdata[i], NULL);

		facts_note(facts, FACT_FILE, path, comparable ? digests->pdata[i] : NULL);
	}
	return true;
}

static bool
add_package(const struct header *header, GString *facts, GError **error)
{
	const char *name = find_string(header, TAG_NAME);
	const char *version = find_string(header, TAG_VERSION);
	const char *release = find_string(header, TAG_RELEASE);
	const char *arch = find_string(header, TAG_ARCH);

	if (name == NULL || *name == '\0' || version == NULL || release == NULL)
		return assay_fail(error, "a header has no name, version or release");
	/* A trusted key is stored as though it were a package. */
	if (strcmp(name, "gpg-pubkey") == 0 && arch == NULL)
		return true;

	g_autofree char *both = g_strconcat(version, "-", release, NULL);
	g_autofree char *epoch = g_strdup_printf("%zu", find_word(header, TAG_EPOCH));
	struct purl *purl = purl_new("rpm", NULL, name, both);

	purl_qualify(purl, "arch", arch);
	purl_qualify(purl, "epoch", strcmp(epoch, "0") == 0 ? NULL : epoch);

	g_autofree char *full = purl_full_version(purl);

	facts_add_package(facts, purl,
			  (struct fact){ .name = name,
					 .version = full,
					 .arch = arch,
					 .source = find_string(header, TAG_SOURCE) });
	return add_files(header, facts) || assay_fail(error, "a header's list of files is damaged");
}

bool
rpm_header_parse(const char *bytes, size_t length, GString *facts, GError **error)
{
	if (length < COUNTS_SIZE ||
	    (guint64)word(bytes, 0) * TAG_SIZE + word(bytes, 1) > length - COUNTS_SIZE)
		return assay_fail(error, "a header is cut short");

	struct header header = { .index = bytes + COUNTS_SIZE,
				 .tags = word(bytes, 0),
				 .data = bytes + COUNTS_SIZE + word(bytes, 0) * TAG_SIZE,
				 .length = word(bytes, 1) };

	return add_package(&header, facts, error);
}

static bool
matches(const char *path)
{
	return path_ends(path, "/rpm/rpmdb.sqlite") || path_ends(path, "/rpm/Packages") ||
	       path_ends(path, "/rpm/Packages.db");
}

static bool
parse(const struct content *content, GString *facts, GError **error)
{
	if (strcmp(content->bytes, "SQLite format 3") == 0)
		return rpm_sqlite_parse(content, facts, error);
	if (strncmp(content->bytes, "RpmP", 4) == 0)
		return rpm_ndb_parse(content, facts, error);
	return rpm_bdb_parse(content, facts, error);
}

static bool
matches_log(const char *path)
{
	return path_ends(path, "/rpm/rpmdb.sqlite-wal");
}

static bool
parse_log(const struct content *content, GString *facts, GError **error)
{
	return content->length == 0 ||
	       assay_fail(error, "it holds changes that are not yet in rpm's database; end the "
				 "build with \"rpmdb --rebuilddb\"");
}

const struct reader rpm_reader = { matches, parse, 512,
				   .places = ASSAY_LIST("/var/lib/rpm/", "/usr/lib/sysimage/rpm/",
							"/usr/share/rpm/") };
const struct reader rpm_log_reader = { matches_log, parse_log, 512 };
